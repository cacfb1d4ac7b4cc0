package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file proves conditions at a point of a nest, or finds a test before the nest that makes them hold.
//
//	DO J = 1, N
//	   IF (J .GT. LDA) STOP          never taken, given the test LDA .GE. N

// longTrips is the length from which a loop counts as typical of those worth rewriting.
const longTrips = 8

func (pt *Point) proves(c *sym.Cond) bool {
	pt.trace.spend()
	p := pt.trace.p
	return p.proves(p.relevant(pt.reached()), c)
}

// Proves reports whether cond holds at the point whenever given does. given may be nil.
func (pt *Point) Proves(given, cond ir.Expr) (proved bool) {
	attempt(func() {
		table, c := pt.trace.p.table, pt.truth(cond)
		if given != nil {
			c = table.Or(table.Not(pt.truth(given)), c)
		}
		proved = pt.proves(c)
	})
	return proved
}

// Require makes cond hold whenever control reaches the point, by adding to [Trace.Test] if need be.
// It fails if no test will do that typical sizes pass.
func (pt *Point) Require(cond ir.Expr) (ok bool) {
	attempt(func() { ok = pt.require(pt.truth(cond)) })
	return ok
}

func (pt *Point) require(c *sym.Cond) bool {
	t, p := pt.trace, pt.trace.p
	t.spend()
	given := p.table.And(p.relevant(pt.reached()), t.required)
	if p.proves(given, c) {
		return true
	}
	test := p.avoid(p.table.And(given, p.table.Not(c)), p.table.And(t.typicalSizes(), t.required))
	if test == sym.False {
		test = pt.atCorners(c)
	}
	return t.require(test)
}

// require adds a condition on values that the nest does not change.
func (t *Trace) require(test *sym.Cond) bool {
	p := t.p
	all := p.table.And(t.required, test)
	if literals(test) > maxLiterals {
		return false
	}
	if e := p.exprBuilder().writeCond(test); e == nil || ir.Contains(e, ir.MayDivideByZero) {
		return false
	}
	if !p.possible(p.table.And(all, t.typicalSizes())) {
		return false
	}
	t.required = all
	return true
}

// atCorners returns the test of some inequalities at the ends of the loops, which also serves for products.
func (pt *Point) atCorners(c *sym.Cond) *sym.Cond {
	p, test := pt.trace.p, sym.True
	for _, part := range c.Conjuncts() {
		if part.Relation != sym.NonNegative {
			return sym.False
		}
		shortfalls, ok := p.corners(part.Poly.Neg(), pt.frames(), pt.reached())
		if !ok {
			return sym.False
		}
		for _, shortfall := range shortfalls {
			test = p.table.And(test, p.table.GE(sym.Int(0), shortfall))
		}
	}
	return test
}

// frames lists the loops around the point, innermost first.
func (pt *Point) frames() (frames []*frame) {
	for loop := pt.Outer; loop != nil; loop = loop.Outer {
		frames = append(frames, pt.trace.stable.frame(loop.frame))
	}
	return frames
}

// typicalSizes returns the condition that each loop is long at some time, as far as they can all be.
func (t *Trace) typicalSizes() *sym.Cond {
	if t.typical != nil {
		return t.typical
	}
	table := t.p.table
	t.typical = sym.True
	for _, pt := range t.points {
		if pt.frame == nil {
			continue
		}
		last := t.stable.Poly(pt.frame.last)
		long := table.GE(last, sym.Int(longTrips-1))
		if varies(last) {
			for _, outer := range pt.frames() {
				long = table.And(long, outer.inRange)
			}
		}
		if all := table.And(t.typical, long); !t.typical.Includes(long) && t.p.possible(all) {
			t.typical = all
		}
	}
	return t.typical
}

// Test returns what must hold before the nest for the answers so far to be true, or nil.
// It may read memory that only a nest of at least one trip reads.
func (t *Trace) Test() (test ir.Expr) {
	p := t.p
	if t.required == sym.True {
		return nil
	}
	needed := t.required
	attempt(func() { needed = joinBounds(p.table, p.dropImplied(needed, p.atIteration(sym.Int(0)))) })
	if needed == sym.True {
		return nil
	}
	return p.exprBuilder().writeCond(needed)
}

// ForgetTest drops what the answers so far have required, for a caller that uses none of them.
func (t *Trace) ForgetTest() { t.required = sym.True }

// Implies reports whether some tests imply another by themselves, whatever is known where the loop stands.
func (l *Loop) Implies(given []ir.Expr, test ir.Expr) (implies bool) {
	l.ask(func(p *prover) {
		w, all := p.newWalker(), sym.True
		for _, other := range given {
			all = p.table.And(all, w.truth(other))
		}
		implies = p.table.Implies(all, w.truth(test))
	})
	return implies
}

// Expects returns the outcome of a test on the nest's sizes and strides, if it has one whenever they are all large.
func (pt *Point) Expects(cond ir.Expr) (outcome, expected bool) {
	t, p := pt.trace, pt.trace.p
	attempt(func() {
		c := pt.truth(cond)
		if c.Any(sym.NewTest(mayVary)) {
			return
		}
		large := t.typicalSizes()
		for _, size := range t.sizes() {
			if c.Any(sym.Uses(size)) {
				large = p.table.And(large, p.table.GE(size.Poly(), sym.Int(longTrips)))
			}
		}
		if p.possible(large) {
			outcome = p.proves(large, c)
			expected = outcome || p.proves(large, p.table.Not(c))
		}
	})
	return outcome, expected
}

// sizes lists the values by which a counter is multiplied in some address.
func (t *Trace) sizes() (sizes []*sym.Atom) {
	isCounter := func(a *sym.Atom) bool { return a.Kind == sym.Counter }
	collect := sym.NewTest(func(a *sym.Atom) bool {
		if a.Kind == sym.Product && slices.ContainsFunc(a.Factors, isCounter) {
			sizes = ir.AppendNew(sizes, slices.DeleteFunc(slices.Clone(a.Factors), mayVary)...)
		}
		return false
	})
	for _, a := range t.stable.all(t.Root.accesses) {
		a.address(t.p.table).Any(collect)
	}
	return sizes
}

// settled returns a value without the maxima, wrap-arounds and remainders that are decided at the point.
// It requires what that takes of typical sizes: that a loop's length is not negative, and that nothing wraps.
func (pt *Point) settled(value sym.Poly) sym.Poly {
	table := pt.trace.p.table
	return table.NewSubst(func(s *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		switch {
		case a.Kind == sym.Maximum && (a.Args[0].Is(0) || a.Args[1].Is(0)):
			length := s.Poly(a.Args[0].Add(a.Args[1]))
			return length, pt.ensures(table.GE(length, sym.Int(0)))
		case a.Kind == sym.Wrapped:
			exact := s.Poly(a.Args[0])
			return exact, !exact.Any(sym.NewTest(isData)) && pt.require(table.Between(a.Args[1], exact, a.Args[2]))
		case a.Kind == sym.Gate:
			return pt.settledChoice(s, a)
		case a.Kind == sym.Quotient && a.Args[1].IsConst():
			return pt.settledQuotient(s.Poly(a.Args[0]), a.Args[1].Const)
		case a.Kind == sym.Quotient:
			return pt.settledStrides(s.Poly(a.Args[0]), s.Poly(a.Args[1]))
		}
		if and, ok := a.Tag.(operation); ok && and.op == ir.BitAnd && len(a.Args) == 2 && a.Args[1].Is(1) {
			x := s.Poly(a.Args[0])
			_, isEven := x.Plus(-x.Const).DivExact(2)
			return sym.Int(x.Const & 1), isEven
		}
		return sym.Poly{}, false
	}).Poly(value)
}

// ensures proves a condition, or requires it if it has one outcome throughout the nest.
func (pt *Point) ensures(c *sym.Cond) bool {
	if c.Any(sym.NewTest(mayVary)) {
		return pt.proves(c)
	}
	return pt.require(c)
}

func isData(a *sym.Atom) bool {
	return isUnknown(a) || ir.Is[loaded](a.Tag) && varies(a.Args[0])
}

func (pt *Point) settledChoice(s *sym.Subst, gate *sym.Atom) (sym.Poly, bool) {
	switch c := s.Cond(gate.Cond); {
	case pt.proves(c):
		return s.Poly(gate.Args[0]), true
	case pt.proves(pt.trace.p.table.Not(c)):
		return s.Poly(gate.Args[1]), true
	}
	return sym.Poly{}, false
}

// settledQuotient turns (2*k + 3)/2 into k + 1.
func (pt *Point) settledQuotient(dividend sym.Poly, divisor int64) (sym.Poly, bool) {
	if divisor <= 0 {
		return sym.Poly{}, false
	}
	remainder := (dividend.Const%divisor + divisor) % divisor
	quotient, divides := dividend.Plus(-remainder).DivExact(divisor)
	return quotient, divides && pt.proves(pt.trace.p.table.GE(dividend, sym.Int(0)))
}

// settledStrides turns (m*n + n - 1)/n, which counts the strides of n in m*n, into m.
func (pt *Point) settledStrides(dividend, stride sym.Poly) (sym.Poly, bool) {
	table := pt.trace.p.table
	for _, excess := range []sym.Poly{sym.Int(0), stride.Plus(-1)} {
		if count, divides := exactQuotient(table, dividend.Sub(excess), stride); divides {
			return count, pt.ensures(table.GT(stride, sym.Int(0))) && pt.ensures(table.GE(count, sym.Int(0)))
		}
	}
	return sym.Poly{}, false
}
