// Package lower turns the tree into SSA form, with the n64 calling convention,
// libgfortran's input and output, and libgomp's threads spelled out.
//
// Every variable starts in memory; package opt finds those that need not be.
// What cannot be compiled is reported by a panic with an [*ir.Diagnostic].
package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// Options are the flags that change what code means, or the loops that it has.
type Options struct {
	Roundoff int
	// AssumeAliasing lets dummy arguments overlap, and pointers reach any type.
	AssumeAliasing bool
	// CommonVariables lets several C files define one variable with no value.
	CommonVariables bool
	// CutLoops allows the fission of loops that need too many registers.
	CutLoops bool
	// ZeroLocals is -finit-local-zero.
	ZeroLocals bool
	Runtime    Runtime
	// IsCold, if set, tells the routines and the loops that are to be kept small.
	IsCold func(ir.Span) bool
}

func (o Options) isCold(span ir.Span) bool { return o.IsCold != nil && o.IsCold(span) }

type module struct {
	ssa.Module
	Options
	linked     *deps.Linked
	exceptions ssa.Exceptions
	// symbols holds the objects that other files can name, and taken every name in use.
	symbols  map[string]*ssa.Object
	taken    map[string]int
	storage  map[*ir.Storage]*ssa.Object
	literals map[literalKey]*ssa.Object
	claims   map[string]claim
	// blocks leads back from a static object to its storage in each routine.
	blocks map[*ssa.Object][]*ir.Storage
	// labelNumbers gives the values that labels have in ASSIGN and in GNU C.
	labelNumbers map[*ir.Label]int64
	// pending holds the work that a first use of a private function or variable has asked for.
	pending []func()
}

// unit is the state of one file.
type unit struct {
	*module
	file  *ir.File
	facts *deps.Program
	// private holds the file's own functions by symbol; unlowered, those not yet used.
	private   map[string]*ssa.Object
	unlowered map[string]*ir.Routine
	constants map[*ir.Var]*ssa.Object
	// defined holds the storage of the modules that the file defines.
	defined map[*ir.Storage]bool
	// contained lists the procedures of each host, and inherited gives the host of each variable that they use.
	contained map[*ir.Routine][]*ir.Routine
	inherited map[*ir.Storage]*ir.Routine
	// cells holds the handles of variables, and owners leads back from the storage of each.
	cells       map[cellKey]*ir.Var
	owners      map[*ir.Storage]*ir.Storage
	allocations map[any]*ssa.Object
	helpers     map[helperKey]*ssa.Object
	// tables holds those of types, by name.
	tables map[string]*ssa.Object
}

func (m *module) newUnit(file *ir.File) *unit {
	return &unit{
		module: m, file: file, facts: m.linked.Program(file, m.AssumeAliasing),
		private: map[string]*ssa.Object{}, unlowered: map[string]*ir.Routine{}, constants: map[*ir.Var]*ssa.Object{},
		defined: map[*ir.Storage]bool{}, contained: map[*ir.Routine][]*ir.Routine{},
		inherited: map[*ir.Storage]*ir.Routine{}, cells: map[cellKey]*ir.Var{},
		owners: map[*ir.Storage]*ir.Storage{}, allocations: map[any]*ssa.Object{},
		helpers: map[helperKey]*ssa.Object{}, tables: map[string]*ssa.Object{},
	}
}

// Files lowers the files of one program.
func Files(files []*ir.File, options Options) (_ *ssa.Module, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *ir.Diagnostic:
			err = failure
		default:
			panic(failure)
		}
	}()
	m := &module{
		Options: options, linked: deps.Link(files...), symbols: map[string]*ssa.Object{}, taken: map[string]int{},
		storage: map[*ir.Storage]*ssa.Object{}, literals: map[literalKey]*ssa.Object{}, labelNumbers: map[*ir.Label]int64{},
		blocks: map[*ssa.Object][]*ir.Storage{}, claims: claimsOf(files),
	}
	// One file may turn traps on for all.
	if slices.ContainsFunc(files, func(file *ir.File) bool { return file.WatchesExceptions }) {
		m.exceptions, m.Roundoff = ssa.Watched, 0
	} else if m.Roundoff == 0 {
		m.exceptions = ssa.Quiet
	}
	for _, file := range files {
		m.newUnit(file).lower()
	}
	return &m.Module, nil
}

func refuse(at ir.Span, format string, args ...any) {
	panic(&ir.Diagnostic{Span: at, Message: "the MIPS back end cannot compile " + fmt.Sprintf(format, args...)})
}

func (u *unit) isFortran() bool { return u.file.Language == ir.Fortran }

func (u *unit) linkage(name string) ir.Linkage {
	if link := u.file.Linkage[name]; link != nil {
		return *link
	}
	return ir.Linkage{}
}

func (u *unit) lower() {
	var wanted []*ir.Routine
	for _, r := range u.file.Routines {
		link := u.linkage(r.Name)
		switch isPrivate := r.Private && !u.isFortran() || link.Inline; {
		case r.Unreadable:
			refuse(r.Span, "a routine with a syntax error")
		case r.Host != nil:
			u.contained[r.Host] = append(u.contained[r.Host], r)
		case strings.HasSuffix(r.Symbol, ".inline"), u.givesWay(routineSymbol(r.Symbol), r.Name):
		case isPrivate:
			u.private[r.Symbol], u.unlowered[r.Symbol] = u.newObject(r.Name, ssa.Code), r
			if link.Kept {
				u.function(r.Symbol, r.Name)
			}
		default:
			wanted = append(wanted, r)
		}
	}
	for _, v := range u.file.Globals {
		u.defined[v.Storage] = true
	}
	for _, v := range u.file.Globals {
		switch {
		case v.Storage == nil:
		case hasHandle(v):
			for _, cell := range u.cellVars(v) {
				u.static(cell)
			}
		case u.isFortran() || u.linkage(v.Name).Defined:
			u.static(v)
		}
	}
	for _, t := range u.file.Types {
		if whyUnsupported(t) == "" { // gfortran's code for a user of the module may name it
			u.typeTable(t, ir.Span{Source: u.file.Source})
		}
	}
	u.aliases()
	for _, r := range wanted {
		u.routine(r)
	}
	for len(u.pending) > 0 {
		work := u.pending[0]
		u.pending = u.pending[1:]
		work()
	}
}

// newObject returns an object that only this module can name.
func (m *module) newObject(name string, home ssa.Home) *ssa.Object {
	m.taken[name]++
	o := &ssa.Object{Name: fmt.Sprintf("%s.%d", name, m.taken[name]), Home: home, Escapes: true}
	m.Objects = append(m.Objects, o)
	return o
}

// symbol returns the object with a name that the linker sees.
func (m *module) symbol(name string) *ssa.Object {
	if m.symbols[name] == nil {
		m.symbols[name] = &ssa.Object{Name: name, Home: ssa.External, Exported: true, Escapes: true}
		m.Objects = append(m.Objects, m.symbols[name])
	}
	return m.symbols[name]
}

// function returns the object of a routine that is used.
func (u *unit) function(symbol, name string) *ssa.Object {
	if r := u.unlowered[symbol]; r != nil {
		delete(u.unlowered, symbol)
		u.pending = append(u.pending, func() { u.routine(r) })
	}
	if o := u.private[symbol]; o != nil {
		return o
	}
	o := u.symbol(routineSymbol(symbol))
	o.Weak = o.Weak || u.linkage(name).Weak && o.Home == ssa.External
	return o
}

// definition claims the symbol of a routine or an ENTRY.
func (u *unit) definition(symbol, name string, at ir.Span) *ssa.Object {
	o := u.function(symbol, name)
	if o.Func != nil || o.Home != ssa.External && o.Home != ssa.Code {
		panic(&ir.Diagnostic{Span: at, Message: name + " is defined twice"})
	}
	link := u.linkage(name)
	if o.Home, o.Weak = ssa.Code, link.Weak; link.Unsupported != "" {
		refuse(at, "the attribute %s", link.Unsupported)
	}
	o.NoInline = link.NoInline
	if link.Constructor {
		u.Constructors = append(u.Constructors, o)
	}
	if link.Destructor {
		u.Destructors = append(u.Destructors, o)
	}
	return o
}

func (u *unit) aliases() {
	for _, name := range u.file.Aliases {
		if u.linkage(name).Static {
			u.private[name] = u.newObject(name, ssa.Code)
		}
	}
	for _, name := range u.file.Aliases {
		if !u.givesWay(name, name) {
			u.Aliases = append(u.Aliases, ssa.Alias{Name: u.named(name), Target: u.named(u.linkage(name).Alias).Name})
		}
	}
}

// named returns the object of a global variable or a function of C.
func (u *unit) named(name string) *ssa.Object {
	if i := slices.IndexFunc(u.file.Globals, func(v *ir.Var) bool { return v.Name == name }); i >= 0 {
		return u.static(u.file.Globals[i])
	}
	return u.function(name, name)
}
