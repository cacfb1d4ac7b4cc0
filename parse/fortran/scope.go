package fortran

import (
	"cmp"

	"github.com/restructure/restructure/parse/fortran/internal/cpp"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// attrs is a set of facts about a name.
type attrs uint32

const (
	dummy attrs = 1 << iota
	result
	saved
	constant
	inCommon
	procedure
	intrinsic
	// generic names have a meaning that depends on their arguments: generic interfaces and the constructors of
	// derived types. Not all the meanings of a partial one are in sight.
	generic
	partial
	// foreign names may come from a module that is not in sight.
	foreign
	pointer
	// pointee is a Cray pointee or an associate name.
	pointee
	crayPointer
	allocatable
	optional
	byValue
	contiguous
	protected
	coarray
	volatile
	target
	threadPrivate
	namelist
	// used names have been taken for variables.
	used
	// inquired names stand in the expressions of a declaration.
	inquired
)

// symbol is what is known about a name. Declarations come in any order, so its
// variable is built when first needed, and again if a declaration follows.
type symbol struct {
	key, name string
	decl      ir.Span
	home      *scope
	attrs     attrs
	declared  *declaredType
	dims      *deferred
	// fixedType, if set, is the whole type of a name that a construct binds.
	fixedType *ir.Type
	// sharesDims is set if dims are those of a DIMENSION attribute.
	sharesDims bool
	intent     ir.Intent
	// size is set for a STRUCTURE, and derived for a derived type.
	size    *bulk
	derived *derivedType
	// identity is what [ir.Scope] holds for a generic or a foreign name.
	identity string
	// unseenIn names the module that a foreign name may come from, if that is known.
	unseenIn string
	// isUndeclared is set if the name was first met in an expression.
	isUndeclared bool

	v     *ir.Var
	stale bool

	// link is the symbol of a procedure, or of a variable with BIND.
	link string
	// callee gives a procedure its interface. Until that is needed, model is the key in its PROCEDURE statement.
	callee    *subprogram
	model     string
	overloads []overload
	// function is set for a statement function, and bound for one of its dummies.
	function *statementFunction
	bound    ir.Expr
	// group holds the members of a NAMELIST.
	group []*symbol
}

// deferred is a part of a declaration that can be lowered only after them all.
type deferred struct {
	stmt  *syntax.Statement
	items []syntax.Expr
}

func (sym *symbol) is(any attrs) bool { return sym.attrs&any != 0 }

// isVariable also holds for named constants and dummy procedures.
func (sym *symbol) isVariable() bool {
	return sym.function == nil && !sym.is(intrinsic|generic|namelist) && (!sym.is(procedure) || sym.is(dummy|pointer))
}

func (sym *symbol) isArray() bool {
	return sym.dims != nil || sym.fixedType != nil && sym.fixedType.Kind == ir.Array
}

func (sym *symbol) hasAssumedRank() bool {
	if sym.dims == nil {
		return false
	}
	_, ok := sym.dims.items[0].(*syntax.AssumedRank)
	return ok
}

// scope is a unit, a BLOCK, or a construct that binds names.
type scope struct {
	*reader
	unit   *unit
	parent *scope
	// owner is the scope of the unit, where implicitly declared names go.
	owner   *scope
	symbols map[string]*symbol
	// order lists the symbols that were declared here.
	order           []*symbol
	implicit        [26]*declaredType
	saveAll         bool
	lastDeclaration *syntax.Statement
	imports
	specification

	// The rest is used only in owners.
	link string
	// moduleName is the [ir.Routine.Module] of the unit.
	moduleName string
	routine    *ir.Routine
	visible    *ir.Scope
	// model is the unit whose heading has the dummies: this one, or the interface of a MODULE PROCEDURE.
	model     *unit
	result    *symbol
	contained []*subprogram
	// isDeclared is set once the unit's own declarations have been read.
	isDeclared bool
	// listedSpecifics holds the keys of the procedures that its generic interfaces list.
	listedSpecifics []string
	// lends is set for an interface whose dummies are those of a MODULE PROCEDURE.
	lends bool
	// executable is the index of the unit's first executable statement.
	executable int
	names      map[string]bool
	listed     []*symbol
	isListed   map[*symbol]bool
	blocks     []*scope
	labels     labelTable
	macros     map[*cpp.Macro]*ir.Var
	macroOrder []*ir.Var
	// access holds true for PUBLIC names and false for PRIVATE ones; "" is the default.
	access map[string]bool
}

func (r *reader) newScope(u *unit, host *scope) *scope {
	s := &scope{reader: r, unit: u, parent: host, symbols: map[string]*symbol{},
		names: map[string]bool{}, isListed: map[*symbol]bool{}, macros: map[*cpp.Macro]*ir.Var{}, access: map[string]bool{"": true}}
	s.owner, s.model, s.visible = s, u, &ir.Scope{}
	if host != nil {
		s.moduleName = host.owner.moduleName
	}
	if host != nil && !u.isInterface {
		s.implicit = host.implicit
		return s
	}
	integer, real := &declaredType{base: r.types.integer}, &declaredType{base: r.types.real}
	for i := range s.implicit {
		if s.implicit[i] = real; 'I'-'A' <= i && i <= 'N'-'A' {
			s.implicit[i] = integer
		}
	}
	return s
}

// isModule holds for the outermost scope of a module or a submodule.
func (s *scope) isModule() bool { return s == s.owner && s.unit.isModule() }

func (s *scope) nested() *scope {
	return &scope{reader: s.reader, unit: s.unit, parent: s, owner: s.owner, symbols: map[string]*symbol{}, implicit: s.implicit}
}

// local returns the symbol that a declaration in s is about.
func (s *scope) local(name *syntax.Name) *symbol {
	sym := s.symbols[name.Key]
	if sym == nil {
		sym = &symbol{key: name.Key, name: s.text(name), decl: s.node(name).Span, home: s}
		s.symbols[name.Key], s.order = sym, append(s.order, sym)
		s.owner.names[name.Key] = true
	}
	sym.stale = true
	return sym
}

// find returns the declaration of a name that is in sight, and whether an
// unseen module may hide it or supply the name.
func (s *scope) find(key string) (sym *symbol, doubtful bool) {
	sym, d := s.search(key)
	return sym, d == fullDoubt || d == libraryDoubt && sym == nil && intrinsics()[key] == nil
}

func (s *scope) search(key string) (sym *symbol, d doubt) {
	for ; s != nil; s = s.parent {
		sym, doubted := s.own(key)
		if sym != nil {
			return sym, d
		}
		d = max(d, doubted)
	}
	return nil, d
}

// lookup resolves a name, and declares it if nothing has.
func (s *scope) lookup(name *syntax.Name) *symbol {
	sym, doubtful := s.find(name.Key)
	s.owner.names[name.Key] = true
	unseenIn := ""
	if doubtful {
		unseenIn = s.unseenModule(name.Key, map[*scope]bool{})
	}
	switch {
	case sym == nil:
		sym = s.owner.local(name)
		sym.isUndeclared = true
		s.owner.list(sym)
	case doubtful:
		if sym.isVariable() {
			sym.variable().Reachable = true
		}
		s.escaping[sym.link] = true
		s.markEscaping(sym.specifics())
		sym = &symbol{key: name.Key, name: s.text(name), decl: s.node(name).Span, home: s, isUndeclared: true}
		s.symbols[name.Key] = sym
	}
	if doubtful {
		sym.attrs |= foreign
		sym.identity = foreignIdentity(s.owner.link, name.Key)
		sym.unseenIn = unseenIn
	}
	return sym
}

func (s *scope) list(sym *symbol) {
	if !s.isListed[sym] {
		s.isListed[sym], s.listed = true, append(s.listed, sym)
	}
}

// use returns the variable of a symbol that the code of s refers to.
func (s *scope) use(sym *symbol) *ir.Var {
	v := sym.variable()
	sym.attrs |= used
	if s.stmt != nil && isDeclaration(s.stmt.Keyword) {
		sym.attrs |= inquired
		if v.Local != nil { // a host's variable, which is described already
			v.Local.SizesAnother = true
		}
	}
	s.owner.list(sym)
	if home := sym.home.owner; home != s.owner && !home.unit.isModule() && v.Storage != nil {
		v.Reachable = true
	}
	if s.defining != nil {
		s.defining.free = append(s.defining.free, sym)
	}
	s.configurable = s.configurable || v.Configurable || s.folding && v.Type.Element().Setting != ""
	return v
}

// typeRule returns the declared or the implicit type, or nil if there is neither.
func (sym *symbol) typeRule() *declaredType {
	switch {
	case sym.fixedType != nil:
		return &declaredType{base: sym.fixedType.Element()}
	case sym.declared != nil:
		return sym.declared
	case sym.is(crayPointer):
		return &declaredType{base: ir.Int64}
	case sym.is(foreign):
		return &declaredType{base: ir.UnknownType}
	}
	return sym.home.implicit[sym.key[0]-'A']
}

func (sym *symbol) variable() *ir.Var {
	if sym.v == nil {
		sym.v, sym.stale = ir.NewVar(sym.name, ir.UnknownType, ir.Automatic), true
		sym.v.Decl = sym.decl
	}
	if sym.stale {
		sym.stale = false
		sym.describe(sym.v)
	}
	return sym.v
}

func (sym *symbol) describe(v *ir.Var) {
	home := sym.home
	v.Type = sym.fullType()
	if home.isModule() && !sym.is(foreign) || home.lends {
		v.Type = home.portable(v.Type)
	}
	if home.isModule() && !sym.is(foreign) {
		v.Symbol = cmp.Or(sym.link, moduleSymbol(home.link, sym.key))
	}
	if sym.is(pointer|pointee|foreign) && v.Storage != nil {
		v.Storage.Class = ir.Indirect
	}
	v.Intent = sym.intent
	v.Optional, v.Omittable = sym.is(optional|allocatable), sym.is(optional)
	v.Allocatable, v.Pointer = sym.is(allocatable), sym.is(pointer)
	v.Target, v.Contiguous = sym.is(target), sym.is(contiguous)
	v.Reachable = v.Reachable || sym.is(target|coarray)
	v.Unlistable = v.Unlistable || sym.is(pointee|foreign|threadPrivate|protected|coarray)
}

func (sym *symbol) fullType() *ir.Type {
	if sym.fixedType != nil {
		return sym.fixedType
	}
	t := sym.elementType()
	if sym.is(procedure) {
		return &ir.Type{Kind: ir.Function, Elem: t}
	}
	if sym.hasAssumedRank() {
		return ir.UnknownType
	}
	if sym.intent == ir.IntentIn || sym.is(volatile) {
		qualified := *t
		qualified.Const, qualified.Volatile = sym.intent == ir.IntentIn && !sym.is(pointer), sym.is(volatile)
		t = &qualified
	}
	if sym.dims != nil {
		sym.home.within(sym.dims.stmt, func() { t = sym.home.arrayType(t, sym.dims.items) })
		if sym.is(allocatable | pointer) {
			clear(t.Dims) // the shape is deferred, and not assumed
		}
	}
	return t
}

func (sym *symbol) elementType() *ir.Type {
	rule := sym.typeRule()
	if rule == nil {
		return ir.UnknownType
	}
	return sym.home.complete(rule)
}
