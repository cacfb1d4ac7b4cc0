// Package fortran reads fixed-form Fortran into the tree of package ir.
//
// Lines pass through the preprocessor (internal/cpp), are joined into statements
// (internal/card) and parsed one by one (internal/syntax). This package groups
// the statements into program units, resolves names, types expressions, nests
// blocks and lays out storage.
package fortran

import (
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/card"
	"github.com/restructure/restructure/parse/fortran/internal/cpp"
	"github.com/restructure/restructure/parse/fortran/internal/include"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/internal/sgi"
	"github.com/restructure/restructure/parse/ir"
)

// Macro is one -D or -U option.
type Macro struct {
	Name, Value string
	Undefine    bool
}

// Options are the flags of gfortran that change what a file means.
type Options struct {
	IncludeDirs []string
	// Preprocess turns on the preprocessor, which Macros and ForcedIncludes need.
	Preprocess     bool
	Macros         []Macro
	ForcedIncludes []string
	// Predefined holds the compiler's own #define lines. Without them, the usual ones stand in.
	Predefined string
	// Standard is the value of -std=, which decides what is an intrinsic.
	Standard string
	// LineLength is the last column of a statement: 0 for 72, -1 for none.
	LineLength int

	DefaultReal8, DefaultDouble8, DefaultInteger8 bool
	DebugLines                                    ir.DebugLines
	Naming                                        ir.Naming
	// StaticLocals is -fno-automatic, and StackLocals -frecursive.
	StaticLocals, StackLocals bool
	// OpenMP makes code of the lines that start with "C$ ".
	OpenMP bool
	// KeepGoing turns a syntax error into a warning and an unreadable routine.
	KeepGoing bool
	SGI       sgi.Options
	DEC       DEC
	// ShortEnums is -fshort-enums, under which an ENUM is refused.
	ShortEnums bool
}

// Read parses source and the files that it includes. An error is an [*ir.Diagnostic].
func Read(source *ir.Source, options Options) (*ir.File, error) {
	return read(source, options, include.Load)
}

func read(source *ir.Source, options Options, load func(string) ([]byte, error)) (*ir.File, error) {
	r := &reader{
		options:  options,
		file:     &ir.File{Source: source, Language: ir.Fortran, LineLength: max(options.LineLength, 0), DebugLines: options.DebugLines},
		finder:   &include.Finder{Main: source, Dirs: options.IncludeDirs, Load: load, Builtin: builtinHeader},
		types:    newTypes(options),
		commons:  map[string]*ir.Storage{},
		modules:  map[string]*scope{},
		escaping: map[string]bool{},
		weights:  map[*ir.Var]int{},
	}
	r.file.Naming = options.Naming
	r.file.StandardOnly = r.standardYear() != gnuExtension
	r.file.StackLocals = options.StackLocals && !options.StaticLocals
	if options.LineLength == 0 {
		r.file.LineLength = 72
	}
	if fault := bail.CatchAll(r.readFile); fault != nil {
		return nil, fault
	}
	return r.file, nil
}

// reader holds what all the units of a file share.
type reader struct {
	options Options
	file    *ir.File
	finder  *include.Finder
	types   *types
	commons map[string]*ir.Storage
	modules map[string]*scope
	// escaping holds the symbols of the routines that are used as values.
	escaping map[string]bool
	// weights holds the size of each constant's definition, with other constants put in.
	weights map[*ir.Var]int
	// anchors locates the preprocessor's text that may not be copied.
	anchors []int
	// dataSteps counts the work of unrolling the implied DO loops of DATA.
	dataSteps int

	fileHints
	context
}

// context is the state of the expression being lowered.
type context struct {
	stmt *syntax.Statement
	// site is set inside a statement function, to the use being expanded.
	site *ir.Span
	// defining is the statement function whose definition is being read.
	defining *statementFunction
	// comparing is set in the operands of a comparison, from which an address cannot escape.
	comparing bool
	// folding turns inquiries such as KIND(X) into their values.
	folding bool
	// configurable records the use of a configurable constant.
	configurable bool
	// declarations counts the declarations that wait for this one.
	declarations int
}

func (r *reader) readFile() {
	statements := r.readStatements()
	for splitter := (&splitter{statements: statements}); splitter.more(); {
		start, routines, globals, translations := splitter.next, len(r.file.Routines), len(r.file.Globals), len(r.file.Translations)
		fault := bail.Catch(func() { r.readUnit(splitter.unit(syntax.BetweenUnits)) })
		if fault == nil {
			continue
		}
		if !r.options.KeepGoing {
			bail.Fatal(fault.Span, "%s", fault.Message)
		}
		r.warn(fault.Span, fault.Message+"; the routine is left unchanged")
		r.context, r.file.Globals, r.file.Translations = context{}, r.file.Globals[:globals], r.file.Translations[:translations]
		r.file.Routines = append(r.file.Routines[:routines], r.unreadable(splitter.skipUnit(start)))
	}
	r.finishFile()
}

// readStatements reads the lines twice if a directive shows, too late, that
// the conditional lines are code.
func (r *reader) readStatements() []*card.Statement {
	deck := r.readDeck(r.options.OpenMP)
	if deck.HasDirectives && len(deck.Dormant) > 0 {
		deck = r.readDeck(true)
	}
	r.file.HasOpenMP, r.file.DormantLines, r.file.Includes = deck.HasDirectives, deck.Dormant, r.finder.Found
	r.file.Warnings = append(r.file.Warnings, deck.Warnings...)
	if len(deck.Dormant) > 0 {
		r.warn(deck.Dormant[0], `-fopenmp would compile comments that start with "C$ "; `+
			"they are read as comments here, and as code under -mp or -fopenmp")
	}
	statements := deck.Statements()
	if r.options.DEC.Structures {
		respellMembers(statements)
	}
	return statements
}

func (r *reader) readDeck(conditional bool) *card.Deck {
	file := r.file
	file.Reserved, file.Conditionals, r.finder.Found = map[string]bool{}, nil, nil
	deck := card.NewDeck(r.finder, card.Form{LineLength: file.LineLength, Conditional: conditional, DebugLines: file.DebugLines,
		SGI: r.options.SGI.Obeys(sgi.Parallel), DEC: r.options.DEC})
	if !r.options.Preprocess {
		cpp.Raw(file.Source, deck.Add)
		return deck
	}
	p := cpp.New(r.finder, r.options.Predefined, deck.Add)
	for _, macro := range r.options.Macros {
		if macro.Undefine {
			p.Undefine(macro.Name)
		} else {
			p.Define(macro.Name, macro.Value)
		}
	}
	for _, name := range r.options.ForcedIncludes {
		r.finder.Forced(name, p.Read)
	}
	p.Read(file.Source)
	file.Macros = p.Names
	for name := range p.Names {
		file.Reserved[strings.ToUpper(name)] = true
	}
	for _, group := range p.Groups {
		file.Conditionals = append(file.Conditionals, group.Conditional)
	}
	file.Warnings, r.anchors = p.Warnings, p.Anchors
	file.Anchors = p.Anchors
	return deck
}

func (r *reader) finishFile() {
	for _, routine := range r.file.Routines {
		routine.Escapes = r.escaping[routine.Symbol]
		ir.Walk(routine.Body, func(s ir.Stmt) bool {
			if entry, ok := s.(*ir.Entry); ok && r.escaping[entry.Symbol] {
				routine.Escapes = true
			}
			return false
		})
	}
	for _, storage := range r.commons {
		for _, v := range storage.Vars {
			v.Unlistable = v.Unlistable || storage.ThreadPrivate
		}
	}
}

func (r *reader) warn(at ir.Span, message string) {
	r.file.Warnings = append(r.file.Warnings, &ir.Diagnostic{Span: at, Warning: true, Message: message})
}

// node locates a part of the current statement.
func (r *reader) node(e syntax.Expr) ir.Node {
	if r.site != nil {
		return ir.Node{Span: *r.site, Origin: ir.Expanded}
	}
	return r.stmt.Node(e.Where().From, e.Where().To)
}

func (r *reader) typed(e syntax.Expr, t *ir.Type) ir.Typed { return ir.Typed{Node: r.node(e), T: t} }

// text returns a part of the current statement in its own case, without blanks.
func (r *reader) text(e syntax.Expr) string { return r.stmt.Text[e.Where().From:e.Where().To] }

func (r *reader) code(e syntax.Expr) string { return r.stmt.Code[e.Where().From:e.Where().To] }

func (r *reader) fail(at syntax.Expr, format string, args ...any) {
	bail.Out(r.node(at).Span, format, args...)
}

// within runs work on the parts of another statement.
func (r *reader) within(stmt *syntax.Statement, work func()) {
	saved := r.context
	r.context = context{stmt: stmt, declarations: saved.declarations + 1}
	if r.declarations > ir.MaxNesting {
		bail.TooDeep(spanOf(stmt))
	}
	work()
	r.context = saved
}

func spanOf(stmt *syntax.Statement) ir.Span { return stmt.Span(stmt.From, stmt.To) }

func implied(span ir.Span) ir.Node { return ir.Node{Span: span, Origin: ir.Expanded} }
