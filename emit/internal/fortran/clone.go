package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// clone returns the patch that puts a copy of the routine after it.
func (u *unit) clone(clone *transform.Clone) splice.Patch {
	var extra []string
	for _, v := range clone.Extra {
		if v.Temporary {
			extra = append(extra, u.reserve(v))
			continue
		}
		prefix, shape := u.shapeOf(v)
		extra, u.declarations = append(extra, v.Name), append(u.declarations, declaration{prefix, v.Name + shape})
	}
	name := u.word(clone.Name)
	first, last := u.deck.lines(u.routine.Span)
	start, end := u.deck.cards[first].begin(), u.deck.cards[last].next()
	patches := slices.Concat(u.repairs(), u.patches(clone.Edits), u.declarationPatches(), []splice.Patch{
		u.reword(first, func(end int) string { return u.cloneHeading(name, extra, clone.ExtraFirst, end) }),
		u.reword(last, func(end int) string { return u.cloneEnd(name, last, end) }),
	})
	text := u.eol + u.comment(u.cloneIndent(first), ir.Marker+" a copy of "+u.routine.Name+" "+clone.Purpose()) + u.eol
	if u.deck.cards[last].eol == "" {
		text = u.eol + text
	}
	copied := string(splice.Apply(u.file.Source.Text, start, end, u.breakLines(patches)))
	return splice.Patch{Start: end, End: end, Text: text + withoutComments(copied, u.deck.cards[first:last])}
}

// withoutComments drops from a copy of some cards the comment lines that only speak to a reader, who has the original.
func withoutComments(copied string, cards []card) string {
	isProse := map[string]bool{}
	for _, c := range cards {
		speaksToTools := c.isHint() || strings.Contains(c.text, "$") || strings.Contains(c.text, ir.Marker)
		if c.kind == comment && strings.TrimSpace(c.text) != "" && !speaksToTools {
			isProse[c.text+c.eol] = true
		}
	}
	lines := slices.Collect(strings.Lines(copied))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return isProse[line] }), "")
}

// cloneIndent returns the indentation of the marker above a copy of the routine on card i.
func (u *unit) cloneIndent(i int) string {
	if !u.file.FreeForm {
		return ""
	}
	return u.deck.cards[i].indent()
}

// reword replaces the statement on card i by what text makes of it, given the
// offset at which it ends.
func (u *unit) reword(i int, text func(end int) string) splice.Patch {
	first, last := u.deck.statementAround(i)
	top, bottom := &u.deck.cards[first], &u.deck.cards[last]
	p := u.newPrinter(ir.Edit{}, top.indent(), top.tabbed())
	p.labelled(top.label(), text(bottom.next()))
	return splice.Patch{Start: top.begin(), End: bottom.next(), Text: splice.Join(p.out)}
}

func (u *unit) cloneHeading(name string, extra []string, extraFirst bool, end int) string {
	r := u.routine
	params := u.deck.flatten(r.ParamsSpan.Start, r.ParamsSpan.End)
	if own := strings.Trim(params, "() \t"); own != "" && extraFirst {
		extra = append(extra, own)
	} else if own != "" {
		extra = slices.Insert(extra, 0, own)
	}
	suffix := u.deck.flatten(r.ParamsSpan.End, end)
	if r.Result != nil && strings.EqualFold(r.Result.Name, r.Name) {
		suffix = u.word("RESULT(") + r.Name + ") " + suffix
	}
	prefix := strings.TrimSpace(u.deck.flatten(r.Span.Start, r.NameSpan.Start))
	length := u.deck.flatten(r.NameSpan.End, r.ParamsSpan.Start)
	return strings.TrimSpace(prefix + " " + name + length + "(" + strings.Join(extra, ", ") + ") " + suffix)
}

func (u *unit) cloneEnd(name string, last, end int) string {
	first, _ := u.deck.statementAround(last)
	switch text := u.deck.flatten(u.deck.cards[first].begin(), end); {
	case squeeze(text) == "END":
		return text
	case u.routine.Result != nil:
		return u.word("END FUNCTION ") + name
	}
	return u.word("END SUBROUTINE ") + name
}

// importClones adds a USE statement for each clone that edits call in another module.
func (u *unit) importClones(edits []ir.Edit) {
	var done []string
	splice.Calls(edits, func(ref *ir.RoutineRef) {
		key := strings.ToUpper(ref.Name)
		original := u.cloned[key]
		if original == nil || original.Module == "" || u.routine.Sees(original) || slices.Contains(done, key) {
			return
		}
		done, u.exported[key] = append(done, key), true
		u.imports = append(u.imports, func(p *printer) {
			p.statement(u.word("USE " + original.Module + ", ONLY: " + ref.Name))
		})
	})
}

// accessPatches keeps each clone of a module procedure private, unless another unit of the file calls it.
func (w *Writer) accessPatches(routines []*transform.RoutineResult) (patches []splice.Patch) {
	for _, r := range routines {
		// A submodule, whose scope lies in its parent's, has no access statements.
		if !slices.Contains(w.file.Modules, r.Routine.Module) || r.Routine.Host != nil ||
			r.Routine.Scope.Host.Host != nil {
			continue
		}
		for _, clone := range r.Clones {
			access := "PRIVATE :: "
			if w.exported[strings.ToUpper(clone.Name)] {
				access = "PUBLIC :: "
			}
			if at := w.containsOf(r.Routine); at >= 0 {
				u := w.newUnit(r.Routine)
				p := u.newPrinter(ir.Edit{}, u.indentAbove(at), u.tabs)
				p.statement(u.word(access + clone.Name))
				patches = append(patches, splice.Patch{Start: at, End: at, Text: splice.Join(p.out)})
			}
		}
	}
	return patches
}

// containsOf returns the offset that follows the declarations of a procedure's module, or -1.
func (w *Writer) containsOf(r *ir.Routine) int {
	first := w.file.Routines[slices.IndexFunc(w.file.Routines, func(other *ir.Routine) bool {
		return other.Scope != nil && other.Scope.Host == r.Scope.Host && other.Span.Source == w.file.Source
	})]
	for i := w.deck.at(first.Span.Start) - 1; i > 0; i-- {
		if c := &w.deck.cards[i]; c.kind == initial && squeeze(c.statement()) == "CONTAINS" {
			for w.deck.cards[i-1].kind == comment {
				i--
			}
			return w.deck.cards[i].begin()
		}
	}
	return -1
}
