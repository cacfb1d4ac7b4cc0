package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// Property is what a run-time check establishes of a sequence of values.
type Property uint8

const (
	// Distinct values have no repeat.
	Distinct Property = iota
	// Ascending values never decrease.
	Ascending
	// Disjoint is said of blocks of memory: none that is written overlaps another.
	Disjoint
	// Holds is a Test that is true for each value of an Index.
	Holds
)

// Check is a property of an index array that frees a loop, and that a pass over
// the array can establish first (Saltz, Mirchandaney and Crowley, "Run-time
// parallelization and scheduling of loops", 1991).
//
//	DO I = 1, N
//	   A(IX(I)) = A(IX(I)) + 1       =>       parallel if IX(1) to IX(N) are distinct
type Check struct {
	Property Property
	// Element is a reference to the array. The values concerned are those with a
	// first subscript from Lo to Hi.
	Element *ir.Index
	Lo, Hi  ir.Expr
	// Blocks stand in place of those for Disjoint, the written ones first.
	Blocks []Block
	// Test and Index, which runs from Lo to Hi, stand in place of Element for Holds.
	Test  ir.Expr
	Index *ir.Var
	// Frees is a dependence that the property rules out.
	Frees *Dependence
}

// checkIndexArrays looks for a check of index arrays that rules out every dependence in a group.
func (l *Loop) checkIndexArrays(group []*access) bool {
	return len(l.Carried) == 0 && (l.checkProperties(group) || l.checkRanges(group))
}

// checkProperties looks for one property of one index array that does so.
func (l *Loop) checkProperties(group []*access) bool {
	p := l.p
	for _, other := range p.groups() {
		reads := where(other, func(a *access) bool { return p.isIndexRead(a, other[0]) })
		if len(reads) == 0 {
			continue
		}
		for _, property := range []Property{Distinct, Ascending} {
			check := Check{Property: property, Frees: p.freedBy(p.hypothesis(p.distinct(reads), property), group)}
			if check.Frees != nil && p.describeRange(&check, reads) {
				l.Checks = append(l.Checks, check)
				return true
			}
		}
	}
	return false
}

// freedBy returns the last of a group's dependences if a hypothesis rules them all out, and otherwise nil.
func (p *prover) freedBy(hypothesis *sym.Cond, group []*access) (last *Dependence) {
	for d := range p.carried(group) {
		if d.Aliased || p.possible(p.table.And(d.holds, hypothesis)) {
			return nil
		}
		last = d
	}
	return last
}

// isIndexRead reports whether every iteration reads an integer by a, from the
// same column as first does.
func (p *prover) isIndexRead(a, first *access) bool {
	element, ok := a.expr.(*ir.Index)
	if !ok || a.write || !a.isUnconditional() || a.t.Kind != ir.Integer || !sameShape(a.location, first.location) {
		return false
	}
	for i, d := range a.dims[1:] {
		if !d.sub.Equal(first.dims[i+1].sub) || d.sub.Any(p.counted) {
			return false
		}
	}
	return !a.origin.Any(p.counted) && p.standsAlone(element.Base) &&
		!slices.ContainsFunc(element.Subs[1:], func(sub ir.Expr) bool { return !p.standsAlone(sub) })
}

// hypothesis states a property for the values that two iterations read.
func (p *prover) hypothesis(reads []*access, property Property) *sym.Cond {
	t := p.table
	var all []*access
	for _, a := range reads[:min(len(reads), 3)] {
		all = append(all, a, p.later.of(a))
	}
	holds := sym.True
	for i, a := range all {
		for _, b := range all[:i] {
			x, y := p.valueReadBy(a).Poly(), p.valueReadBy(b).Poly()
			m, n := a.dims[0].sub, b.dims[0].sub
			if property == Distinct {
				holds = t.And(holds, t.Or(t.EQ(m, n), t.NE(x, y)))
			} else {
				holds = t.And(holds, t.Or(t.GT(m, n), t.GE(y, x)), t.Or(t.GT(n, m), t.GE(x, y)))
			}
		}
	}
	return holds
}

// valueReadBy returns the symbol for what an access reads, in memory that the loop leaves alone.
func (p *prover) valueReadBy(a *access) *sym.Atom {
	return p.table.Symbol(loaded{kind: kindOf(a.t)}, a.address(p.table))
}

func (p *prover) describeRange(check *Check, reads []*access) bool {
	check.Element = reads[0].expr.(*ir.Index)
	read, ok := p.linearHull(reads, firstSubscript)
	var first sym.Poly
	if array := check.Element.Base; ok && p.newWalker().isArrayValue(array) {
		s := p.newWalker().section(array)
		ok = s.size > 0 && s.axes[0].dim == 0 && s.axes[0].step.Is(1)
		if ok {
			first = p.known.Poly(s.axes[0].first.Sub(s.dims[0].sub))
		}
	}
	if !ok || isWideUnsigned(check.Element.T) {
		return false
	}
	check.Lo = p.exprBuilder().write(read.lo.Add(first))
	check.Hi = p.exprBuilder().write(read.hi.Add(first))
	return check.Lo != nil && check.Hi != nil
}
