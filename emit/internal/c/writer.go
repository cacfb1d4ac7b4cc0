// Package c writes C.
//
// An edit replaces the lines of a statement, first breaking any that it shares
// with other code. Text that it keeps stays as it is; the rest is printed from the
// tree, copying whatever still has text of its own.
package c

import (
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// Writer writes the code of one file.
type Writer struct {
	file *ir.File
	// clones holds the names of the file's clones.
	clones  map[string]bool
	layouts map[*ir.Source]*layout
	page    *layout
	helpers helpers
	style
}

// NewWriter returns a Writer for file.
func NewWriter(file *ir.File) *Writer { return &Writer{file: file, clones: map[string]bool{}} }

// load reads the file's layout and habits, which an unchanged file never needs.
func (w *Writer) load() {
	if w.page == nil {
		w.layouts = map[*ir.Source]*layout{}
		w.page = w.layoutOf(w.file.Source)
		w.style = styleOf(w.page, splice.LineEnd(w.file.Source.Text))
	}
}

func (w *Writer) layoutOf(source *ir.Source) *layout {
	if w.layouts[source] == nil {
		w.layouts[source] = layoutOf(string(source.Text))
	}
	return w.layouts[source]
}

// Patches returns the changes that carry out the decisions.
func (w *Writer) Patches(routines []*transform.RoutineResult) []splice.Patch {
	for _, r := range routines {
		for _, clone := range r.Clones {
			w.clones[clone.Name] = true
		}
	}
	patches := w.translations()
	for _, r := range routines {
		if len(r.Edits) > 0 {
			patches = append(patches, w.newUnit(r.Routine).patches(r.Edits)...)
		}
		for _, clone := range r.Clones {
			patches = append(patches, w.newUnit(r.Routine).clone(clone, firstCaller(routines, clone.Name))...)
		}
	}
	return append(w.helpers.patches(), patches...)
}

// Numbering describes #line, which may not stand inside a comment or a continued line.
func (w *Writer) Numbering() splice.Numbering {
	return splice.Numbering{Directive: "#line", Gaps: func(text string) func(int) bool {
		page := layoutOf(text)
		return func(offset int) bool {
			around := page.overlapping(offset, offset)
			return !continues(text[:offset]) && (len(around) == 0 || around[0].kind == code)
		}
	}}
}

// Speller returns a function that spells the expressions of a routine.
func (w *Writer) Speller(r *ir.Routine) func(ir.Expr) string {
	u := w.newUnit(r)
	return func(e ir.Expr) string {
		defer u.namer.EndEdit()
		return u.expr(e)
	}
}

// Statements prints a list as it would stand in a routine.
func (w *Writer) Statements(r *ir.Routine, list []ir.Stmt) string {
	p := w.newUnit(r).newPrinter(ir.Edit{New: list}, 0)
	p.list(list)
	return splice.Join(p.out)
}

// unit writes one routine, or one clone of it.
type unit struct {
	*Writer
	routine    *ir.Routine
	namer      *splice.Namer
	conditions splice.Conditions
	jumps      map[*ir.Label]int
	exits      map[*ir.Label]splice.Exit
	// inScope holds the temporaries that are declared around the edit being printed.
	inScope map[*ir.Var]bool
}

func (w *Writer) newUnit(r *ir.Routine) *unit {
	w.load()
	u := &unit{
		Writer: w, routine: r, conditions: splice.ConditionsOf(w.file, r),
		jumps: ir.CountJumps(r.Body), exits: splice.ExitsOf(r.Body), inScope: map[*ir.Var]bool{},
	}
	// Every word of the routine is avoided: labels, and what only another #if arm declares.
	words := map[string]bool{}
	for _, word := range splice.Words(string(r.Span.Text()) + " " + keywords) {
		words[word] = true
	}
	u.namer = splice.NewNamer(func(name string) bool {
		return words[name] || r.Names[name] || w.file.Reserved[name] || w.clones[name]
	})
	return u
}

const keywords = `asm auto break case char const continue default do double else enum extern float for goto if
inline int long register restrict return short signed sizeof static struct switch typedef typeof union unsigned
void volatile while`

func (u *unit) patches(edits []ir.Edit) []splice.Patch {
	edits = splice.KeepingInUse(u.routine, edits, idleUse)
	var patches []splice.Patch
	if shared := splice.Shared(edits); len(shared) > 0 {
		patches = append(patches, u.declareAtTop(shared))
	}
	return append(patches, u.edits(edits, u.namer.EndEdit)...)
}

// declareAtTop declares temporaries after the brace that opens the routine.
func (u *unit) declareAtTop(vars []*ir.Var) splice.Patch {
	var text strings.Builder
	for _, v := range vars {
		if !u.inScope[v] {
			u.inScope[v] = true
			text.WriteString(u.eol + u.margin(u.step) + u.declaration(unqualified(v.Type), u.namer.Reserve(v, v.Name)) + ";")
		}
	}
	at := u.openingBrace() + 1
	return splice.Patch{Start: at, End: at, Text: text.String()}
}

func (u *unit) openingBrace() int {
	from := u.routine.ParamsSpan.End
	for _, p := range u.page.overlapping(from, u.routine.Span.End) {
		start := max(p.start, from)
		if at := strings.IndexByte(u.page.text[start:p.end], '{'); at >= 0 && p.kind == code {
			return start + at
		}
	}
	return from
}

func (u *unit) name(v *ir.Var) string {
	if !v.Temporary {
		return v.Name
	}
	name, ok := u.namer.Lookup(v)
	if !ok {
		name, _ = u.namer.Name(v, v.Name, "")
	}
	return name
}
