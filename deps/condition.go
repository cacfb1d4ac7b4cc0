package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// Limits that keep a run-time test cheap and readable.
const (
	maxPieces   = 24
	maxLiterals = 10
)

// isHopeless reports whether a test never holds, or is too long for simplifying to save it.
func isHopeless(test *sym.Cond) bool { return test == sym.False || literals(test) > 3*maxLiterals }

// avoidAll adds a run-time test that rules out every dependence in a group, if there is one.
func (l *Loop) avoidAll(group []*access) bool {
	if !isWritten(group) {
		return true
	}
	p, t := l.p, l.p.table
	test := l.test
	prefersRanges := p.defeatsSolver(group)
	var byRanges *sym.Cond
	if prefersRanges && len(l.Carried) == 0 {
		byRanges = p.rangesApart(group, false)
		if byRanges == sym.True {
			return true
		}
	}
	var avoided []*Dependence
	for d := range p.carried(group) {
		if test != sym.True && !p.possible(t.And(d.holds, test)) {
			continue
		}
		if d.Aliased || len(l.Carried) > 0 || p.meetsNearby(d) {
			return false
		}
		if prefersRanges && byRanges != sym.False {
			return l.avoidByRanges(byRanges, d)
		}
		test = t.And(test, p.avoid(d.holds, t.And(p.typical(d.source, d.sink), test)))
		avoided = append(avoided, d)
		if isHopeless(test) {
			return !prefersRanges && l.avoidByRanges(p.rangesApart(group, false), d)
		}
	}
	if !prefersRanges && literals(test)-literals(l.test) > maxLiterals/2 {
		if byRanges = p.rangesApart(group, false); literals(byRanges) < literals(test)-literals(l.test) &&
			l.avoidByRanges(byRanges, avoided[0]) {
			return true
		}
	}
	l.test = test
	l.Avoided = append(l.Avoided, avoided...)
	return true
}

// avoidByRanges adds the outcome of the range test, which rules out d and all other dependences of its group.
func (l *Loop) avoidByRanges(test *sym.Cond, d *Dependence) bool {
	if test == sym.False || isHopeless(l.p.table.And(l.test, test)) {
		return false
	}
	if test != sym.True {
		l.test = l.p.table.And(l.test, test)
		l.Avoided = append(l.Avoided, d)
		l.hasRangeTest = true
	}
	return true
}

// meetsNearby reports whether two references meet within a few iterations whatever
// the values of the variables, so that only a tiny loop could avoid it.
func (p *prover) meetsNearby(d *Dependence) bool {
	const near = 64
	isOpen := func(term sym.Term) bool { return term.Atom.Kind != sym.Counter || max(term.Coef, -term.Coef) > 1 }
	mayBeFar := func(c *sym.Cond) bool {
		isFar := max(c.Poly.Const, -c.Poly.Const) > near
		return c.Relation != sym.Zero || isFar || slices.ContainsFunc(c.Poly.Terms, isOpen)
	}
	return !slices.ContainsFunc(p.meet(d.source.location, p.later.of(d.sink).location).Conjuncts(), mayBeFar)
}

// writeCondition spells out the run-time test. If that is too hard or too long, what it avoids is carried after all.
func (l *Loop) writeCondition() {
	trips := int64(2) // a dependence takes two iterations
	if len(l.Elements) > 0 {
		trips = 1 // but an element can be met within one
	}
	l.test = l.p.simplify(l.test, trips)
	if l.test == sym.True {
		return
	}
	l.Condition = l.p.exprBuilder().writeCond(l.test)
	longest := maxLiterals
	if l.hasRangeTest {
		longest *= 2 // many of its parts only test the sign of a size
	}
	if l.Condition == nil || l.test == sym.False || literals(l.test) > longest {
		l.Carried = l.Avoided[:1:1]
		l.Condition = nil
	}
}

// FullCondition returns the test on which the treatments of the loop's variables rest, or fails if it cannot be
// written. Unlike Condition, it is there even if the loop carries dependences, which the caller may deal with.
func (l *Loop) FullCondition() (test ir.Expr, ok bool) {
	if len(l.Carried) == 0 || l.test == sym.True {
		return l.Condition, true
	}
	l.ask(func(p *prover) {
		needed := p.simplify(l.test, 1)
		if needed != sym.True && needed != sym.False && literals(needed) <= maxLiterals {
			test = p.exprBuilder().writeCond(needed)
		}
		ok = needed == sym.True || test != nil
	})
	return ir.Join(ir.AndThen, test, l.Condition), ok
}

// avoid returns a test, on values that the loop does not change, under which bad
// cannot hold (Pugh and Wonnacott, "Constraint-based array dependence analysis",
// 1998). It is False if every such test would fail in all cases worth running
// in parallel, which typical describes.
//
//	DO I = 1, N                      bad: some I' > I has I' = I + K, which comes to 0 < K < N
//	   A(I+K) = A(I)        =>       test: K <= 0 or K >= N
func (p *prover) avoid(bad, typical *sym.Cond) *sym.Cond {
	t := p.table
	test, pieces := sym.True, 0
	hidden := sym.NewTest(func(a *sym.Atom) bool { return a.Kind == sym.Counter || !p.exprBuilder().canWrite(a) })
	complete := t.Steps <= p.deadline && t.Project(bad, hidden, func(piece *sym.Cond) bool {
		pieces++
		if pieces > maxPieces {
			return false
		}
		if !p.possible(t.And(piece, test)) {
			return true
		}
		escape := sym.False
		for _, c := range piece.Conjuncts() {
			if p.possible(t.And(t.Not(c), typical)) {
				escape = t.Or(escape, t.Not(c))
			}
		}
		test = t.And(test, escape)
		return test != sym.False
	})
	if !complete || !p.possible(t.And(test, typical)) {
		return sym.False
	}
	return test
}

// typical returns the condition that both accesses happen, in loops of some length.
func (p *prover) typical(a, b *access) *sym.Cond {
	t := p.table
	b = p.later.of(b)
	happen := t.And(p.relevant(a.guard), p.relevant(b.guard), p.inRange, p.later.Cond(p.inRange))
	long := t.And(happen, p.atIteration(sym.Int(8)))
	for _, innermost := range []*frame{a.frame, b.frame} {
		for f := innermost; f != nil; f = f.outer {
			if f.counted && !f.last.IsConst() {
				long = t.And(long, t.GE(f.last, sym.Int(3)))
			}
		}
	}
	// A stride of zero makes a test of no use.
	moving := long
	for _, stride := range ir.AppendNew(p.stridesIn(a), p.stridesIn(b)...) {
		moving = t.And(moving, t.NE(stride.Poly(), sym.Int(0)))
	}
	switch {
	case p.possible(moving):
		return moving
	case moving != long && p.possible(long):
		return long
	}
	return happen
}

// stridesIn lists the variables by which an access's own subscripts multiply a counter.
func (p *prover) stridesIn(a *access) []*sym.Atom {
	strides := p.sizesIn(a.origin)
	for _, d := range a.dims {
		strides = ir.AppendNew(strides, p.sizesIn(d.sub)...)
	}
	return strides
}

// simplify shortens a conjunction of disjunctions, for loops of at least the given trips.
func (p *prover) simplify(test *sym.Cond, trips int64) *sym.Cond {
	t, given := p.table, p.atIteration(sym.Int(trips-1))
	test = p.dropImplied(test, given)
	terms := []*sym.Cond{sym.True}
	for _, clause := range test.Conjuncts() {
		var next []*sym.Cond
		for _, term := range terms {
			for _, literal := range clause.Disjuncts() {
				if both := t.And(term, literal); t.Satisfiable(both, given) {
					next = append(next, joinBounds(t, p.dropImplied(both, given)))
				}
			}
		}
		terms = next
		if len(terms) > maxPieces {
			return test
		}
	}
	for i := len(terms) - 1; i >= 0; i-- {
		if others := slices.Delete(slices.Clone(terms), i, i+1); t.Implies(t.And(terms[i], given), t.Or(others...)) {
			terms = others
		}
	}
	if expanded := t.Or(terms...); literals(expanded) < literals(test) {
		return expanded
	}
	return joinBounds(t, test)
}

func (p *prover) dropImplied(c, given *sym.Cond) *sym.Cond {
	t, kept := p.table, c.Conjuncts()
	for i := len(kept) - 1; i >= 0; i-- {
		if others := slices.Delete(slices.Clone(kept), i, i+1); t.Implies(t.And(t.And(others...), given), kept[i]) {
			kept = others
		}
	}
	return t.And(kept...)
}

// withCommonPartsFirst turns (a and b) or (a and c) into a and (b or c).
func withCommonPartsFirst(t *sym.Table, c *sym.Cond) *sym.Cond {
	if c.Relation != sym.Some {
		return c
	}
	common := c.Parts[0]
	for _, part := range c.Parts[1:] {
		common = without(t, common, without(t, common, part))
	}
	var rests []*sym.Cond
	for _, part := range c.Parts {
		rests = append(rests, without(t, part, common))
	}
	if joined := t.And(common, t.Or(rests...)); common != sym.True && joined.Relation == sym.All {
		return joined
	}
	return c
}

// joinBounds turns x >= 0 and x <= 0 into x = 0.
func joinBounds(t *sym.Table, c *sym.Cond) *sym.Cond {
	parts := slices.Clone(c.Conjuncts())
	for i, part := range parts {
		if part.Relation == sym.NonNegative && slices.Contains(c.Conjuncts(), t.GE(sym.Int(0), part.Poly)) {
			parts[i] = t.EQ(part.Poly, sym.Int(0))
		}
	}
	return t.And(parts...)
}

func literals(c *sym.Cond) int {
	if c.Relation < sym.All {
		return 1
	}
	count := 0
	for _, part := range c.Parts {
		count += literals(part)
	}
	return count
}
