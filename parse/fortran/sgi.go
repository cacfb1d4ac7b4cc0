package fortran

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/internal/sgi"
	"github.com/restructure/restructure/parse/ir"
)

// This file turns SGI's parallel directives into OpenMP's.

// sgiConstructs pairs each name with OpenMP's, the longer of two that start alike first.
var sgiConstructs = [][2]string{
	{"DOACROSS", "parallel do"}, {"PARALLELDO", "parallel do"}, {"PARALLEL", "parallel"}, {"PDO", "do"},
	{"PSECTIONS", "sections"}, {"PSECTION", "sections"}, {"SECTION", "section"}, {"SINGLEPROCESS", "single"},
	{"CRITICALSECTION", "critical"}, {"BARRIER", "barrier"},
}

// translated is a directive whose clauses wait for the end of the routine, since
// some depend on the statements that it governs.
type translated struct {
	sgi.Directive
	stmt *syntax.Statement
	node *ir.OpenMP
	end  bool
	err  error
}

func (b *builder) sgiDirective(stmt *syntax.Statement) {
	if stmt.Source != b.file.Source {
		b.fail(stmt, "SGI's parallel directives cannot be translated in an included file")
	}
	if strings.HasPrefix(stmt.Code, "COPYIN") {
		b.copyIn(stmt, sgi.Items(stmt.Text[len("COPYIN"):]))
		return
	}
	rest, end := strings.CutPrefix(strings.TrimPrefix(stmt.Code, "PAR"), "END")
	i := slices.IndexFunc(sgiConstructs, func(names [2]string) bool { return strings.HasPrefix(rest, names[0]) })
	if i < 0 {
		b.fail(stmt, "this is not one of SGI's parallel directives")
	}
	d := &syntax.Directive{End: end, Words: strings.Fields(sgiConstructs[i][1])}
	t := &translated{Directive: sgi.Directive{Construct: constructName(d), Defaults: b.sgiDefaults}, stmt: stmt, end: end}
	// Every lock becomes the one unnamed lock, since two names may stand for one variable.
	if t.Construct != "critical" {
		t.Clauses, t.err = sgi.Clauses(stmt.Text[len(stmt.Text)-len(rest)+len(sgiConstructs[i][0]):])
	}
	t.node = b.construct(stmt, d)
	b.translated = append(b.translated, t)
}

func (b *builder) translate(at ir.Span, directives ...ir.SpelledDirective) {
	b.file.Translations = append(b.file.Translations, ir.Translation{Span: at, Directives: directives})
}

func linesOf(stmt *syntax.Statement) ir.Span {
	return ir.Span{Source: stmt.Source, Start: stmt.Before, End: stmt.After}
}

func (b *builder) finishTranslations() {
	var dropped []*ir.OpenMP
	for _, t := range b.translated {
		d := ir.SpelledDirective{Construct: t.Construct, End: t.end}
		if t.end {
			t.Defaults = nil
			d.Clauses, _ = t.OpenMP(nil, ir.Fortran)
		} else if t.err == nil {
			d.Clauses, t.err = t.OpenMP(t.node.Body, ir.Fortran)
		}
		switch {
		case t.err != nil && t.Construct != "parallel for":
			bail.Out(spanOf(t.stmt), "%v", t.err)
		case t.err != nil:
			// A loop is as right on one thread, which a part of a region is not.
			b.warn(spanOf(t.stmt), fmt.Sprintf("%v; the loop stays serial", t.err))
			dropped = append(dropped, t.node)
		case !slices.Contains(dropped, t.node):
			b.translate(linesOf(t.stmt), d)
		}
	}
}

// copyIn is an empty region whose clause does the copying. Storage that threads share needs none.
func (b *builder) copyIn(stmt *syntax.Statement, items []string) {
	var copied []string
	for _, item := range items {
		key, _, isElement := strings.Cut(strings.ToUpper(item), "(")
		for _, list := range b.owner.commonLists {
			names := key == "/"+list.storage.Name+"/" || slices.ContainsFunc(list.members, func(sym *symbol) bool { return sym.key == key })
			if names && b.isLocalData(list.storage) && isElement {
				b.fail(stmt, "OpenMP cannot copy in one element: name all of %s", key)
			} else if names && b.isLocalData(list.storage) {
				copied = append(copied, item)
			}
		}
	}
	b.add(&ir.OpenMP{Node: b.directiveNode(stmt), Construct: "parallel"})
	if len(copied) > 0 {
		b.translate(linesOf(stmt), ir.SpelledDirective{Construct: "parallel", Clauses: []ir.SpelledClause{{Name: "copyin", Text: strings.Join(copied, ", ")}}},
			ir.SpelledDirective{Construct: "parallel", End: true})
	}
}

func (r *reader) isLocalData(block *ir.Storage) bool {
	return slices.ContainsFunc(r.options.SGI.LocalData, func(name string) bool {
		return strings.EqualFold(name, block.Name) || strings.EqualFold(name, block.Name+"_")
	})
}

// declareLocalData gives each thread its own copy of the routine's blocks that -Xlocaldata names.
func (b *builder) declareLocalData() {
	for _, list := range b.owner.commonLists {
		if !b.isLocalData(list.storage) {
			continue
		}
		if !b.routine.CanDeclare {
			bail.Out(b.routine.Span, "there is no place in this routine to declare /%s/ THREADPRIVATE", list.storage.Name)
		}
		list.storage.ThreadPrivate = true
		if !slices.Contains(b.owner.declaredPrivate, list.storage) {
			at := b.routine.DeclarationsEnd
			b.translate(ir.Span{Source: b.file.Source, Start: at, End: at},
				ir.SpelledDirective{Construct: "threadprivate", Clauses: []ir.SpelledClause{{Text: "/" + list.storage.Name + "/"}}})
		}
	}
}
