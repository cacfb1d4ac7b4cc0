package c

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// firstCaller returns the first routine whose new code, or whose clones' code, names a clone.
func firstCaller(routines []*transform.RoutineResult, name string) *ir.Routine {
	for _, r := range routines {
		edits, calls := r.Edits, false
		for _, clone := range r.Clones {
			edits = slices.Concat(edits, clone.Edits)
		}
		splice.Calls(edits, func(ref *ir.RoutineRef) { calls = calls || ref.Name == name })
		if calls {
			return r.Routine
		}
	}
	return nil
}

// clone returns the patches that put a static copy of the routine after it, and
// a prototype before an earlier caller.
func (u *unit) clone(clone *transform.Clone, caller *ir.Routine) []splice.Patch {
	prototype, definition := u.cloneText(clone)
	end := u.routine.Span.End
	if trailer, ok := u.page.trailer(end); ok {
		end = trailer.end
	}
	patches := []splice.Patch{{Start: end, End: end, Text: u.eol + u.eol + definition}}
	if caller != nil && caller.Span.Start <= u.routine.Span.Start {
		at := u.aboveHeading(caller)
		patches = append(patches, splice.Patch{Start: at, End: at, Text: prototype + u.eol + u.eol})
	}
	return patches
}

// cloneText returns the declaration and the definition of a static copy of the routine.
func (u *unit) cloneText(clone *transform.Clone) (prototype, definition string) {
	r := u.routine
	var names, declarations []string
	for _, v := range clone.Extra {
		u.inScope[v] = true
		names = append(names, u.namer.Reserve(v, v.Name))
		declarations = append(declarations, u.declaration(v.Type, u.name(v)))
	}
	title := u.staticPrefix() + clone.Name + u.page.flatten(r.NameSpan.End, r.ParamsSpan.Start)
	heading := title + u.parameters(declarations)
	prototype = heading + u.page.flatten(r.ParamsSpan.End, u.openingBrace())
	if strings.HasSuffix(prototype, ";") { // an old-style definition
		prototype = title + "()"
		heading = title + u.parameters(names) + u.eol + u.margin(u.step) + strings.Join(declarations, "; ") + ";"
	}
	body := splice.Apply(u.file.Source.Text, r.ParamsSpan.End, r.Span.End, u.patches(clone.Edits))
	note := marker("a copy of " + r.Name + " " + clone.Purpose())
	return prototype + ";", note + u.eol + heading + string(body)
}

// Borrow returns the patches that put clones of other files' routines at the end of the file,
// and their prototypes before their callers. It comes before [Writer.Patches], whose code calls them.
func (w *Writer) Borrow(result *transform.Result) (patches []splice.Patch) {
	if len(result.Borrowed) == 0 {
		return nil
	}
	w.load()
	end := len(w.file.Source.Text)
	insert := func(at int, text string) splice.Patch {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", w.eol)
		return splice.Patch{Start: at, End: at, Text: text}
	}
	var definitions []splice.Patch
	for _, other := range result.Borrowed {
		lender := NewWriter(other.File)
		for _, r := range other.Routines {
			for _, clone := range r.Clones {
				w.clones[clone.Name] = true
				prototype, definition := lender.newUnit(r.Routine).cloneText(clone)
				definitions = append(definitions, insert(end, "\n"+definition+"\n"))
				if caller := firstCaller(result.Routines, clone.Name); caller != nil {
					at := w.newUnit(caller).aboveHeading(caller)
					patches = append(patches, insert(at, prototype+"\n\n"))
				} else {
					patches = append(patches, insert(end, "\n"+prototype+"\n"))
				}
			}
		}
	}
	return append(patches, definitions...)
}

// staticPrefix returns what stands before the routine's name, with its linkage made internal.
func (u *unit) staticPrefix() string {
	prefix := u.page.flatten(u.routine.Span.Start, u.routine.NameSpan.Start)
	if !strings.HasSuffix(prefix, "*") {
		prefix += " "
	}
	if u.routine.Private || slices.Contains(splice.Words(prefix), "static") {
		return prefix
	}
	return "static " + strings.TrimLeft(strings.TrimPrefix(prefix, "extern "), " ")
}

func (u *unit) parameters(extra []string) string {
	span := u.routine.ParamsSpan
	if own := u.page.flatten(span.Start+1, span.End-1); own != "" && own != "void" {
		extra = slices.Concat([]string{own}, extra)
	}
	return "(" + strings.Join(extra, ", ") + ")"
}

// aboveComments returns the start of the comment lines that lead up to an offset.
func (u *unit) aboveComments(offset int) int {
	_, between := u.page.preceding(offset)
	for _, p := range slices.Backward(between) {
		if p.kind != comment || !u.page.startsLine(p.start) || strings.Count(u.page.text[p.end:offset], "\n") > 1 {
			break
		}
		offset = p.start
	}
	return offset
}
