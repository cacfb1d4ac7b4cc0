package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file resolves generic names, operators and assignments to specific procedures, by the types, kinds and ranks
// of the arguments. What it cannot be sure of is opaque.

const assignmentKey = "ASSIGNMENT(=)"

// overload names a specific procedure of a generic interface, in the scope of that interface.
type overload struct {
	home *scope
	key  string
}

// specific is a procedure that a call may stand for. Its interface is nil if that is not in sight.
type specific struct {
	*explicitInterface
	sym *symbol
	// object is set for a binding, and passed is its place among the dummies, or -1.
	object ir.Expr
	passed int
	// through is the binding or the procedure pointer that selects the procedure at run time, or nil.
	through *ir.Field
}

func specificNamed(home *scope, key string) *specific {
	sym, doubtful := home.find(key)
	if sym == nil || doubtful {
		return &specific{passed: -1}
	}
	return &specific{explicitInterface: sym.subprogram().explicit(), sym: sym, passed: -1}
}

// declareGeneric extends what the name was imported as, and leaves that alone.
func (s *scope) declareGeneric(name *syntax.Name) *symbol {
	old := s.symbols[name.Key]
	if old != nil && old.home != s || old != nil && old.is(foreign) {
		delete(s.symbols, name.Key)
	}
	sym := s.local(name)
	if sym.is(generic) {
		return sym
	}
	sym.attrs |= generic
	sym.identity = "__" + s.owner.link + "_GENERIC_" + strings.ToLower(name.Key)
	imported, d := s.searchImports(name.Key)
	if imported != nil {
		*sym = *sym.extendedBy(imported)
	}
	if d == fullDoubt || s.unseen {
		sym.attrs |= partial
	}
	return sym
}

// extendedBy returns a generic name with the meanings of another import added.
func (sym *symbol) extendedBy(other *symbol) *symbol {
	both := *sym
	both.overloads = ir.AppendNew(slices.Clone(sym.overloads), other.overloads...)
	if other.is(foreign | partial) {
		both.attrs |= partial
	}
	if both.derived == nil {
		both.derived = other.derived
	}
	if both.callee == nil && other.is(procedure) {
		both.callee, both.link = other.subprogram(), other.home.symbolOf(other)
		both.attrs |= procedure
	}
	if len(both.overloads) > len(sym.overloads) {
		both.identity += "+" + other.identity
	}
	return &both
}

// addSpecifics adds an interface body, or the procedures that a statement lists, to a generic name.
func (s *scope) addSpecifics(set *symbol, body *unit) {
	var names []*syntax.Name
	switch shape := body.heading.Shape.(type) {
	case *syntax.Heading:
		names = append(names, shape.Name)
	case *syntax.Members:
		for _, member := range shape.Members {
			names = append(names, member.Name)
		}
	case *syntax.Declaration:
		for _, entity := range shape.Entities {
			names = append(names, entity.Name)
		}
	}
	for _, name := range names {
		if name != nil {
			set.overloads = append(set.overloads, overload{s, name.Key})
			s.owner.listedSpecifics = append(s.owner.listedSpecifics, name.Key)
		}
	}
	if s.reader == s.main && (strings.HasPrefix(set.key, "READ(") || strings.HasPrefix(set.key, "WRITE(")) {
		s.postpone(func() { s.markEscaping(set.specifics()) }) // input and output call them
	}
}

func (sym *symbol) specifics() (list []*specific) {
	for _, o := range sym.overloads {
		list = append(list, specificNamed(o.home, o.key))
	}
	if sym.is(partial) {
		list = append(list, &specific{})
	}
	return list
}

func (s *scope) markEscaping(list []*specific) {
	for _, sp := range list {
		if sp.sym != nil {
			s.escaping[sp.sym.home.symbolOf(sp.sym)] = true
		}
	}
}

// genericLevels returns the specifics of a name in s and in each host, in the order in which they are tried.
func (s *scope) genericLevels(key string) (levels [][]*specific) {
	for ; s != nil; s = s.parent {
		switch sym, d := s.own(key); {
		case sym == nil && d == fullDoubt || sym != nil && sym.is(foreign):
			levels = append(levels, []*specific{{}})
		case sym == nil:
		case sym.is(generic):
			levels = append(levels, sym.specifics())
		default:
			return levels
		}
	}
	return levels
}

// genericCall lowers a reference to a generic name, which may also be a type's or an intrinsic's.
func (s *scope) genericCall(c *invocation, name *syntax.Name, sym *symbol, list []syntax.Expr) ir.Expr {
	var entry *intrinsicEntry
	if c.isFunction {
		entry = s.intrinsicNamed(&symbol{key: name.Key})
	}
	isIntrinsic := entry != nil || !c.isFunction && s.isIntrinsicSubroutine(name.Key)
	derived := s.typeNamed(name.Key)
	levels := s.genericLevels(name.Key)
	chosen, isOpen := s.choose(c, levels, !isIntrinsic && derived == nil)
	if chosen != nil {
		return s.callOf(c, chosen)
	}
	standard := &symbol{key: name.Key, name: s.text(name), home: s, attrs: intrinsic}
	switch {
	case isOpen:
	case derived != nil && c.isFunction:
		return s.structureConstructor(c.whole, name, derived, c.args)
	case entry != nil && len(list) >= entry.least && (len(list) <= entry.most || entry.most == 0):
		s.reuse(c.args)
		defer clear(s.lowered)
		return s.intrinsic(c.whole.(*syntax.Apply), standard, entry)
	case isIntrinsic && !c.isFunction:
		return s.implicitCall(c, standard)
	}
	s.markEscaping(slices.Concat(levels...))
	s.escaping[sym.link] = true
	what := "a call of " + s.text(name) + ", whose specific procedure is not in sight or not certain"
	return s.opaqueCall(c.whole, c.unknownResult(), what, c.args)
}

// definedOperation returns the call that an operator or an assignment stands for, or nil if it surely has none.
func (s *scope) definedOperation(c *invocation, key string, operands ...ir.Expr) ir.Expr {
	var bound []*specific
	hasRecord := false
	for i, operand := range operands {
		c.args = append(c.args, actual{value: operand})
		hasRecord = hasRecord || elementOf(operand).Kind == ir.Struct
		specifics, _ := s.boundSpecifics(operand, key)
		for _, sp := range specifics {
			if sp.explicitInterface == nil || sp.passed == i {
				bound = append(bound, sp)
			}
		}
	}
	levels := append([][]*specific{bound}, s.genericLevels(key)...)
	chosen, isOpen := s.choose(c, levels, hasRecord && key != assignmentKey)
	if chosen != nil {
		return s.callOf(c, chosen)
	}
	if !isOpen {
		return nil
	}
	s.markEscaping(slices.Concat(levels...))
	what := strings.ToLower(key) + ", whose definition is not in sight or not certain"
	typed := s.typed(c.whole, c.unknownResult())
	return &ir.OpaqueExpr{Typed: typed, What: what, Function: "operator", Operands: operands}
}

// fit says how well arguments suit a procedure.
type fit uint8

const (
	misfits fit = iota
	mayFit
	fits
)

// choose returns the specific that a call is sure to mean, or else whether it may mean any. With mustChoose the
// name has no other meaning, so in a valid program a lone candidate is the one.
func (s *scope) choose(c *invocation, levels [][]*specific, mustChoose bool) (chosen *specific, isOpen bool) {
	var candidates []*specific
	for _, level := range levels {
		var exact, elemental, possible []*specific
		for _, sp := range withoutRepeats(level) {
			switch f := s.fitOf(c, sp, false); {
			case f == misfits:
			case f == mayFit || len(candidates) > 0:
				possible = append(possible, sp)
			case sp.isElemental:
				elemental = append(elemental, sp)
			default:
				exact = append(exact, sp)
			}
		}
		// A procedure of the very rank comes before an elemental one.
		mayComeFirst := func(sp *specific) bool { return sp.explicitInterface == nil || !sp.isElemental }
		switch {
		case len(exact) == 1:
			return exact[0], true
		case len(exact) == 0 && len(elemental) == 1 && !slices.ContainsFunc(possible, mayComeFirst):
			return s.ifAlsoForElements(c, elemental[0], levels), true
		case len(exact) > 0 || len(elemental) > 0:
			return nil, true
		}
		candidates = append(candidates, possible...)
	}
	if len(candidates) == 1 && mustChoose && candidates[0].explicitInterface != nil {
		return s.ifAlsoForElements(c, candidates[0], levels), true
	}
	return nil, len(candidates) > 0
}

// withoutRepeats drops the procedures that several interfaces list.
func withoutRepeats(list []*specific) (unique []*specific) {
	for _, sp := range list {
		isSame := func(other *specific) bool {
			return other.sym == sp.sym && other.through == sp.through && other.passed == sp.passed
		}
		if sp.explicitInterface == nil || !slices.ContainsFunc(unique, isSame) {
			unique = append(unique, sp)
		}
	}
	return unique
}

// ifAlsoForElements returns nil if a call on arrays, written as a loop, would mean another procedure.
func (s *scope) ifAlsoForElements(c *invocation, chosen *specific, levels [][]*specific) *specific {
	hasArray := slices.ContainsFunc(c.args, func(arg actual) bool { return rankOf(arg.value) > 0 })
	if !chosen.isElemental || !hasArray && (chosen.object == nil || rankOf(chosen.object) == 0) {
		return chosen
	}
	for _, sp := range slices.Concat(levels...) {
		if sp.explicitInterface != nil && !sp.isElemental && s.fitOf(c, sp, true) != misfits {
			return nil
		}
	}
	return chosen
}

// fitOf compares a call with a specific. With asElements, arrays stand for their elements.
func (s *scope) fitOf(c *invocation, sp *specific, asElements bool) fit {
	if sp.explicitInterface == nil {
		return mayFit
	}
	args, ok := sp.associate(c)
	if !ok || c.isFunction != (sp.Result != nil) {
		return misfits
	}
	f := fits
	for i, arg := range args {
		if arg.value == nil {
			continue
		}
		t := arg.value.Type()
		if asElements || sp.isElemental {
			t = t.Element()
		}
		if !suitsAttributes(sp.dummies[i], arg.value) {
			return misfits
		}
		f = min(f, s.argumentFit(sp.dummies[i], t))
	}
	return f
}

// suitsAttributes tells the specific for an allocatable from that for a pointer.
func suitsAttributes(dummy *symbol, arg ir.Expr) bool {
	isAllocatable, isPointer := false, false
	switch arg := arg.(type) {
	case *ir.Ref:
		isAllocatable, isPointer = arg.Var.Allocatable, arg.Var.Pointer
	case *ir.Member:
		isAllocatable, isPointer = arg.Field.Allocatable, arg.Field.Pointer
	}
	switch {
	case dummy == nil:
		return true
	case dummy.is(allocatable):
		return !isPointer
	}
	return !dummy.is(pointer) || dummy.intent == ir.IntentIn || !isAllocatable
}

func (s *scope) argumentFit(dummy *symbol, have *ir.Type) fit {
	if dummy == nil || have.Kind == ir.Unknown {
		return mayFit
	}
	want := dummy.variable().Type
	if s.isAddressType(want.Element()) && s.isAddressType(have.Element()) {
		return mayFit // gfortran 12 tells neither their types nor their ranks apart
	}
	if dummy.hasAssumedRank() {
		return s.typeFit(dummy.elementType(), have.Element())
	}
	if len(want.Dims) != len(have.Dims) {
		return misfits
	}
	return s.typeFit(want.Element(), have.Element())
}

// isAddressType holds for C_PTR and C_FUNPTR.
func (s *scope) isAddressType(t *ir.Type) bool {
	d := s.definitionOf(t)
	return d != nil && d.home.isBuiltin && strings.HasPrefix(d.name, "C_")
}

func (s *scope) typeFit(want, have *ir.Type) fit {
	switch {
	case want.Kind == ir.Unknown || have.Kind == ir.Unknown:
		return mayFit
	case want.Kind == ir.Struct && want.Symbol == "" && have.Kind != ir.Function:
		return fits
	case want.Kind != have.Kind:
		return misfits
	case want.Kind == ir.Struct:
		return s.recordFit(want, have)
	case want.Kind == ir.Function || want.KindUnseen || have.KindUnseen:
		return mayFit
	case want.Kind == ir.Character || want.Size == have.Size:
		return fits
	}
	return misfits
}

func (s *scope) recordFit(want, have *ir.Type) fit {
	if want.Symbol == have.Symbol || want.Polymorphic && slices.Contains(have.Ancestors, want.Symbol) {
		return fits
	}
	a, b := s.definitionOf(want), s.definitionOf(have)
	if b != nil && a.isSequence && b.isSequence && a.name == b.name {
		return mayFit
	}
	return misfits
}
