// Package fortran writes Fortran, in fixed or free form.
//
// An edit replaces whole lines. Lines that it keeps stay as they are; the
// rest is printed from the tree, copying whatever still has text of its own.
package fortran

import (
	"maps"
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// Writer writes the code of one file.
type Writer struct {
	file *ir.File
	// dormant holds the offsets of the dollar signs that must be disabled.
	dormant map[int]bool
	// cloned maps the name of each clone to the routine that it copies.
	cloned map[string]*ir.Routine
	// exported holds the names of the clones that are called from outside their module.
	exported map[string]bool
	// routines and macroNames hold the names of the file's routines and macros, in upper case.
	routines, macroNames map[string]bool
	// blocks holds the BLOCK constructs of the file.
	blocks   map[ir.Span]*ir.Block
	decks    map[*ir.Source]*deck
	deck     *deck
	included []includedPatch
	// explainedOptimized is set once a comment has said why code asks whether the compiler optimizes.
	explainedOptimized bool
	helpers            helpers
	style
}

// NewWriter returns a Writer for file.
func NewWriter(file *ir.File) *Writer {
	w := &Writer{file: file, dormant: map[int]bool{}, cloned: map[string]*ir.Routine{}, routines: map[string]bool{},
		exported: map[string]bool{}}
	for _, span := range file.DormantLines {
		if span.Source == file.Source {
			w.dormant[span.Start] = true
		}
	}
	for _, r := range file.Routines {
		w.routines[strings.ToUpper(r.Name)] = true
	}
	return w
}

// load reads the file's lines and habits, which most files never need.
func (w *Writer) load() {
	if w.deck == nil {
		w.deck = readDeck(w.file.Source, w.file, w.dormant)
		w.decks = map[*ir.Source]*deck{w.file.Source: w.deck}
		w.style = styleOf(w.deck, splice.LineEnd(w.file.Source.Text))
		w.macros, w.macroNames = w.file.Macros, map[string]bool{}
		for name := range w.macros {
			w.macroNames[strings.ToUpper(name)] = true
		}
	}
}

func (w *Writer) deckOf(source *ir.Source) *deck {
	if w.decks[source] == nil {
		w.decks[source] = readDeck(source, w.file, nil)
	}
	return w.decks[source]
}

// Patches returns the changes that carry out the decisions.
func (w *Writer) Patches(routines []*transform.RoutineResult) []splice.Patch {
	w.noteClones(routines)
	patches := w.repairs()
	for _, r := range routines {
		if len(r.Edits)+len(r.Routine.SavedByFlag) > 0 || !r.Repairs.IsEmpty() {
			u := w.newUnit(r.Routine)
			repairs, edits := u.repair(r.Repairs), u.patches(r.Edits)
			// An edit repairs the statements that it replaces.
			repairs = slices.DeleteFunc(repairs, func(p splice.Patch) bool {
				overlaps := func(e splice.Patch) bool { return e.Start < p.End && p.Start < e.End }
				return slices.ContainsFunc(edits, overlaps)
			})
			u.written = slices.Concat(repairs, edits)
			// Of the additions at one point, declarations come first and new loops last.
			patches = slices.Concat(patches, u.declarationPatches(), u.written)
		}
		for _, clone := range r.Clones {
			patches = append(patches, w.newUnit(r.Routine).clone(clone))
		}
	}
	return w.breakLines(slices.Concat(patches, w.accessPatches(routines), w.inclusions(), w.helpers.patches()))
}

// repairs translates SGI's directives, and disables the comments that OpenMP would take for code.
func (w *Writer) repairs() []splice.Patch {
	patches := w.translations()
	for _, offset := range slices.Sorted(maps.Keys(w.dormant)) {
		patches = append(patches, splice.Patch{Start: offset, End: offset, Text: " "})
	}
	return patches
}

// Numbering describes the line markers that gfortran obeys even without -cpp.
func (w *Writer) Numbering() splice.Numbering {
	return splice.Numbering{Directive: "#", Gaps: func(text string) func(int) bool {
		return func(offset int) bool {
			return !strings.HasSuffix(text[:offset], "\\\n") && !strings.HasSuffix(text[:offset], "\\\r\n")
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
	p := w.newUnit(r).newPrinter(ir.Edit{New: list}, "", w.tabs)
	p.list(list)
	return splice.Join(p.out)
}

// unit writes one routine, or one clone of it.
type unit struct {
	*Writer
	routine    *ir.Routine
	namer      *splice.Namer
	conditions splice.Conditions
	// variables holds the names of the routine's variables and of the routines
	// that it calls, in upper case.
	variables map[string]bool
	// promoted is set if REAL or DOUBLE PRECISION may not have its usual size.
	promoted bool
	// inSubscript makes expressions compact.
	inSubscript bool

	declarations []declaration
	// specifications print the other statements that go with the declarations.
	specifications []func(*printer)
	// words holds the changes that repairs make inside statements, in order.
	words []splice.Patch
	// headers holds the changes to the DO statements of loops whose text is kept.
	headers []splice.Patch
	// afterCard holds the statements that follow the declarations of a BLOCK, by their last card.
	afterCard map[int][]string
	// written holds the changes to the body, once they are known.
	written []splice.Patch
	// imports print USE statements.
	imports       []func(*printer)
	countsThreads bool
	// called lists the intrinsics that new code has brought into the routine. isShielded is set where they are declared.
	called     []string
	isShielded bool
	// spellings holds how the routine's declarations write each type that has a name.
	spellings map[string]string
	// namesTaken holds the construct names of the source that new code has taken over.
	namesTaken map[string]bool

	labels
}

func (w *Writer) newUnit(r *ir.Routine) *unit {
	w.load()
	u := &unit{Writer: w, routine: r, conditions: splice.ConditionsOf(w.file, r), variables: map[string]bool{},
		namesTaken: map[string]bool{}, afterCard: map[int][]string{}, promoted: w.file.WideReals}
	u.namer = splice.NewNamer(func(name string) bool {
		name = strings.ToUpper(name)
		_, isInScope := r.Scope.Lookup(name)
		return isInScope || r.Names[name] || w.file.Reserved[name] || w.cloned[name] != nil ||
			slices.Contains(writtenIntrinsics, name) || u.conditions.Mentions(name)
	})
	for _, v := range r.Vars {
		if !v.Configurable {
			u.variables[strings.ToUpper(v.Name)] = true
		}
	}
	ir.WalkExprs(r.Body, func(e ir.Expr) bool {
		if ref, ok := e.(*ir.RoutineRef); ok {
			u.variables[strings.ToUpper(ref.Name)] = true
		}
		return true
	})
	u.labels = labelsOf(r)
	if r.Span.Source == w.file.Source {
		first, last := w.deck.lines(r.Span)
		for i := first; i <= last; i++ {
			u.used[w.deck.cards[i].label()] = true // those of unread arms too
		}
	}
	return u
}

// patches applies edits, and notes the declarations that they need.
func (u *unit) patches(edits []ir.Edit) []splice.Patch {
	edits = u.withPlainBounds(splice.KeepingInUse(u.routine, edits, u.idleUse))
	u.allocateInBlocks(edits)
	for _, v := range splice.Shared(edits) {
		u.reserve(v)
	}
	u.declareClones(edits)
	u.importClones(edits)
	u.declareBorrowed(edits, map[string][]*ir.Var{})
	var patches []splice.Patch
	for _, edit := range edits {
		first, last := u.deck.lines(edit.Old.At().Span)
		text := splice.Join(u.edit(edit))
		patches = append(patches, splice.Patch{Start: u.deck.cards[first].begin(), End: u.deck.cards[last].next(),
			Text: text})
		u.namer.EndEdit()
	}
	return patches
}

// declarationPatches comes after all that may need a declaration.
func (u *unit) declarationPatches() []splice.Patch {
	at, text := max(u.routine.DeclarationsEnd, u.deck.cards[0].start), u.declarationText()
	if !u.routine.CanDeclare && text != "" {
		panic("emit: " + u.routine.Name + " has no place for the declarations that its edits need")
	}
	patches := []splice.Patch{{Start: at, End: at, Text: text}}
	if len(u.imports) > 0 {
		patches = slices.Insert(patches, 0, u.importPatch())
	}
	return patches
}

// isMacro reports whether the preprocessor may replace a word.
func (u *unit) isMacro(word string) bool {
	word = strings.ToUpper(word)
	return u.macroNames[word] && !u.variables[word] && !u.routines[word] && u.cloned[word] == nil
}

func (u *unit) mentionsMacro(text string) bool {
	return len(u.macroNames) > 0 && slices.ContainsFunc(splice.Words(text), u.isMacro)
}
