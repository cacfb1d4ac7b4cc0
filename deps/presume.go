package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file uses facts that hold today and may not when the output is compiled or called: the values
// of macros and included PARAMETERs, and what all the callers in sight pass. Each goes into the guard.
//
//	DO I = 1, N                      IF (K .EQ. 0) THEN
//	   A(I+K) = A(I) + 1      =>        PARALLEL DO I = 1, N

// stance says what a prover takes as given, beyond the text of the routine.
type stance uint8

const (
	proving stance = iota
	// trustingCallers takes what all the calls agree on.
	trustingCallers
	// presuming also takes the values of configurable constants, and doubtful bounds.
	presuming
	// limitingBins also takes the lengths of inner loops to fit their bins.
	limitingBins
)

// presentValue is the value of a named constant, configurable or not.
func presentValue(a *sym.Atom) (sym.Poly, bool) {
	constant, ok := a.Tag.(named)
	if !ok {
		return sym.Poly{}, false
	}
	value, ok := ir.IntValue(constant.Value)
	return sym.Int(value), ok && fitsCoefficient(value)
}

// fixedConstant is presentValue for the constants that are not configurable.
func fixedConstant(_ *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
	if constant, ok := a.Tag.(named); ok && constant.Configurable {
		return sym.Poly{}, false
	}
	return presentValue(a)
}

// constantValue puts in what the prover's stance allows, and notes what it has used.
func (p *prover) constantValue(subst *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
	if known, ok := p.agreed[a]; ok && !slices.Contains(p.site.withheld, known.v) {
		p.presumeThat(known)
		if known.base == nil {
			return sym.Int(known.offset), true
		}
		return p.constants.Poly(p.site.scope.valueOnEntry(known.base)).Plus(known.offset), true
	}
	constant, ok := a.Tag.(named)
	if !ok || !constant.Configurable || p.stance < presuming || slices.Contains(p.site.withheld, constant.Var) {
		return fixedConstant(subst, a)
	}
	value, ok := presentValue(a)
	if ok {
		p.presumeThat(relation{v: constant.Var, offset: value.Const})
	}
	return value, ok
}

func (p *prover) presumeThat(known relation) {
	if !slices.Contains(p.presumed, known) {
		p.presumed = append(p.presumed, known)
	}
}

// agreed returns what all the calls of the routine agree on and still holds at the site, by the value that it gives.
func (s *Site) agreed() map[*sym.Atom]relation {
	r, agreed := s.scope.r, map[*sym.Atom]relation{}
	isUnchanged := func(v *ir.Var) bool {
		return v == nil || r.objectOf(v).IsScalar() && r.valueIn(&s.state, r.objectOf(v)).Equal(s.scope.valueOnEntry(v))
	}
	for _, known := range r.peers.relations(r.code) {
		if isUnchanged(known.v) && isUnchanged(known.base) {
			agreed[s.scope.valueOnEntry(known.v).Atom()] = known
		}
	}
	return agreed
}

// mayGainByPresuming reports whether the loop uses anything that a prover could presume.
func (p *prover) mayGainByPresuming() bool {
	if p.doubtsBounds || p.mayWrap() {
		return true
	}
	agreed := p.site.agreed()
	if !p.configurable && len(agreed) == 0 {
		return false
	}
	presumable := sym.NewTest(func(a *sym.Atom) bool {
		constant, ok := a.Tag.(named)
		return ok && constant.Configurable || agreed[a].v != nil
	})
	return p.context.Cond(p.inRange).Any(presumable) || slices.ContainsFunc(p.accesses, func(a *access) bool {
		return p.context.Cond(a.guard).Any(presumable) || p.context.Poly(a.address(p.table)).Any(presumable)
	})
}

// presume classifies a loop again with all that may be presumed, and makes the result rest on a test of it.
func (s *Site) presume(general *Loop) *Loop {
	start := s.scope.r.Steps()
	specific := s.classify(presuming)
	cost := s.scope.r.Steps() - start
	if specific.rank() >= general.rank() {
		return general
	}
	p := specific.p
	onlyTested := !general.IsBlocked() && general.Inspections() == 0 && len(general.apart) == 0
	if specific.rank() == 0 && onlyTested && p.proves(sym.True, p.known.Cond(general.test)) {
		general.Presumed = general.Condition
		general.Condition = nil
		general.Avoided = nil
		return general
	}
	specific = s.withFewestFacts(specific, cost)
	if !specific.statePresumptions() {
		return general
	}
	// Later questions must not use values that the guard does not test.
	specific.p = general.p
	return specific
}

// statePresumptions writes the test of all that the loop's prover has presumed, if it can.
func (l *Loop) statePresumptions() bool {
	p := l.p
	for _, known := range p.presumed {
		if !p.canName(known.v) || known.base != nil && !p.canName(known.base) {
			return false
		}
		l.Presumed = ir.Join(ir.AndThen, l.Presumed, known.test())
	}
	if inside := p.dropImplied(p.boundTests, p.atIteration(sym.Int(0))); inside != sym.True {
		test := p.exprBuilder().writeCond(inside)
		readsMemory := func(e ir.Expr) bool { return ir.Is[*ir.Index](e) || ir.Is[*ir.Deref](e) }
		if test == nil || ir.Contains(test, readsMemory) {
			return false
		}
		l.Presumed = ir.Join(ir.AndThen, l.Presumed, test)
	}
	return true
}

func (known relation) test() ir.Expr {
	if known.base == nil {
		return ir.NewBinary(ir.Eq, ir.NewRef(known.v), ir.NewInt(known.offset, known.v.Type.Unqualified()))
	}
	if known.offset == 0 && ir.SameScalar(known.v.Type, known.base.Type) {
		return ir.NewBinary(ir.Eq, ir.NewRef(known.v), ir.NewRef(known.base))
	}
	base := ir.NewConvert(ir.NewRef(known.base), ir.Int64)
	return ir.NewBinary(ir.Eq, widened(ir.NewRef(known.v)), ir.Offset(base, known.offset))
}

// canName reports whether a constant or a variable is known by its name where the loop stands.
func (p *prover) canName(v *ir.Var) bool {
	if p.exprBuilder().visible[v] || v.Storage == nil && v.Decl.Source == nil {
		return true
	}
	isNamesake := func(other *ir.Var) bool { return other != v && other.Name == v.Name }
	// A module's constant that only a callee uses.
	if symbol, _ := p.code.Scope.Lookup(v.Name); v.Storage == nil && symbol != "" && symbol == v.Symbol {
		isOther := func(other *ir.Var) bool { return isNamesake(other) && other.Symbol != symbol }
		return !slices.ContainsFunc(p.code.Vars, isOther)
	}
	declaredLater := v.Decl.Source == p.file.Source && v.Decl.Start >= p.site.stmt.At().Span.Start
	return slices.Contains(p.code.Vars, v) && !declaredLater && !slices.ContainsFunc(p.code.Vars, isNamesake)
}
