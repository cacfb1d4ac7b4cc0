// Package fortran reads Fortran, in either source form, into the tree of package ir.
//
// Lines pass through the preprocessor (internal/cpp), are joined into statements
// (internal/card) and parsed one by one (internal/syntax). This package groups
// the statements into program units, resolves names, types expressions, nests
// blocks and lays out storage.
package fortran

import (
	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/include"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// Read parses source and the files that it includes. An error is an [*ir.Diagnostic].
func Read(source *ir.Source, options Options) (*ir.File, error) {
	return read(source, options, include.Load)
}

func read(source *ir.Source, options Options, load func(string) ([]byte, error)) (*ir.File, error) {
	for faults := (spoiled{}); ; {
		r, known := newReader(source, options, load), len(faults)
		if fault := bail.CatchAll(func() { r.readFile(faults) }); fault != nil {
			return nil, fault
		}
		if len(faults) == known {
			return r.file, nil
		}
	}
}

func newReader(source *ir.Source, options Options, load func(string) ([]byte, error)) *reader {
	r := &reader{
		source:  source,
		options: options,
		file:    &ir.File{Source: source, Language: ir.Fortran, DebugLines: options.DebugLines},
		finder:  &include.Finder{Main: source, Dirs: options.IncludeDirs, Load: load, Builtin: builtinHeader},
		types:   newTypes(options),
	}
	r.shared = &shared{
		main:     r,
		load:     load,
		commons:  map[string]*ir.Storage{},
		modules:  map[string]*scope{},
		derived:  map[string]*derivedType{},
		parts:    map[partKey]*ir.Field{},
		escaping: map[string]bool{},
		weights:  map[*ir.Var]int{},
		lowered:  map[syntax.Expr]ir.Expr{},
	}
	r.file.Naming = options.Naming
	r.file.StandardOnly = r.standardYear() != gnuExtension
	r.file.StackLocals = options.StackLocals && !options.StaticLocals
	r.file.WideReals, r.file.WideIntegers = options.DefaultReal8, options.DefaultInteger8
	r.setForm()
	return r
}

// reader holds what all the units of a file share. Each file whose modules are used has a reader too.
type reader struct {
	*shared
	source  *ir.Source
	options Options
	file    *ir.File
	finder  *include.Finder
	types   *types
	// isBuiltin is set for a module that the compiler supplies.
	isBuiltin bool
	// anchors locates the preprocessor's text that may not be copied.
	anchors []int
	// dataSteps counts the work of unrolling the implied DO loops of DATA.
	dataSteps int

	fileHints
	context
}

// shared holds what the reader of a file shares with the readers of the modules that it uses.
type shared struct {
	main    *reader
	load    func(string) ([]byte, error)
	commons map[string]*ir.Storage
	// modules holds nil for a module that is not in sight.
	modules map[string]*scope
	// derived holds the derived types by their symbols, and parts the fields of complex numbers.
	derived map[string]*derivedType
	parts   map[partKey]*ir.Field
	// escaping holds the symbols of the routines that are used as values.
	escaping map[string]bool
	// weights holds the size of each constant's definition, with other constants put in.
	weights map[*ir.Var]int
	// sizedByName belongs to [scope.respellSizes], and lowered to [scope.reuse].
	sizedByName []*symbol
	lowered     map[syntax.Expr]ir.Expr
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

func (r *reader) readFile(faults spoiled) {
	statements := r.readStatements()
	for splitter := (&splitter{statements: statements, spoiled: faults}); splitter.more(); {
		start, routines, globals, translations := splitter.next, len(r.file.Routines), len(r.file.Globals), len(r.file.Translations)
		fault := bail.Catch(func() { r.readUnit(splitter.unit(syntax.BetweenUnits)) })
		if fault == nil {
			continue
		}
		if !r.options.KeepGoing {
			bail.Fatal(fault.Span, "%s", fault.Message)
		}
		r.warnUnread(fault)
		splitter.spoil(start, fault)
		r.context, r.file.Globals, r.file.Translations = context{}, r.file.Globals[:globals], r.file.Translations[:translations]
		r.file.Routines = append(r.file.Routines[:routines], r.unreadable(splitter.skipUnit(start)))
	}
	r.finishFile()
	r.scalarize()
}

func (r *reader) finishFile() {
	r.completeDefinitions()
	for _, routine := range r.file.Routines {
		routine.Escapes = r.escaping[routine.Symbol]
		if routine.Host == nil && routine.Escapes {
			routine.Private = false // other files may call it through a type
		}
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

// attempt is [reader.within] for declarations that the file can do without. It reports whether they had no fault.
func (r *reader) attempt(stmt *syntax.Statement, work func()) bool {
	saved := r.context
	fault := bail.CatchAll(func() { r.within(stmt, work) })
	r.context = saved
	return fault == nil
}

func spanOf(stmt *syntax.Statement) ir.Span { return stmt.Span(stmt.From, stmt.To) }

func implied(span ir.Span) ir.Node { return ir.Node{Span: span, Origin: ir.Expanded} }
