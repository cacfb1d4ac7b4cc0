package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
)

// This file adds up the steps of a counter whose inner loops have other lengths in each iteration (Haghighat and
// Polychronopoulos, "Symbolic analysis for parallelizing compilers", 1996).
//
//	DO K = 1, I                              the lengths 1, 2, ... I add up to I*(I+1)/2,
//	   MAXL = K
//	   IF (K .EQ. I) MAXL = J       =>       and the one iteration that differs adds J - I
//	   DO L = 1, MAXL
//	      N = N + 1

// maxExceptions bounds the single iterations that a sum makes up for.
const maxExceptions = 2

// sumBefore returns the sum of a step over the iterations before the counter's.
func (w *walker) sumBefore(step sym.Poly, s *loopSummary, exceptions int) (sym.Poly, bool) {
	t, c := w.table, s.counter
	step = w.settleExtremes(step, s)
	if sum, ok := t.SumBelow(step, c, c.Poly()); ok {
		return sum, true
	}
	if odd, usual, found := w.exception(step, c); found && exceptions < maxExceptions {
		sum, ok := w.sumBefore(usual, s, exceptions+1)
		excess := t.Replacing(map[*sym.Atom]sym.Poly{c: odd}).Poly(step.Sub(usual))
		isPositive := func(x sym.Poly) sym.Poly { return t.Min(t.Max(x, sym.Int(0)), sym.Int(1)) }
		hasPassed := isPositive(c.Poly().Sub(odd)).Sub(isPositive(odd.Neg()))
		return sum.Add(t.Mul(hasPassed, excess)), ok
	}
	return w.sumOfRamps(step, c)
}

// exception finds a test that singles out one iteration, and returns that iteration and the step in all the others.
func (w *walker) exception(step sym.Poly, c *sym.Atom) (odd, usual sym.Poly, found bool) {
	t, uses := w.table, sym.Uses(c)
	var isOdd *sym.Cond
	found = step.Any(sym.NewTest(func(a *sym.Atom) bool {
		if a.Kind != sym.Gate || a.Cond.Relation != sym.Zero && a.Cond.Relation != sym.NonZero {
			return false
		}
		slope, rest := t.Split(a.Cond.Poly, c)
		odd = rest.Scale(-slope.Const)
		isOdd = t.EQ(a.Cond.Poly, sym.Int(0))
		return (slope.Is(1) || slope.Is(-1)) && !rest.Any(uses)
	}))
	if !found {
		return odd, step, false
	}
	usual = t.NewSubst(func(s *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		switch {
		case a.Kind == sym.Gate && a.Cond == isOdd:
			return s.Poly(a.Args[1]), true
		case a.Kind == sym.Gate && a.Cond == t.Not(isOdd):
			return s.Poly(a.Args[0]), true
		}
		return sym.Poly{}, false
	}).Poly(step)
	return odd, usual, true
}

// sumOfRamps sums a step with lengths such as MAX(I + c, 0) in it, each as the difference of two triangular numbers.
func (w *walker) sumOfRamps(step sym.Poly, c *sym.Atom) (sum sym.Poly, ok bool) {
	t, uses := w.table, sym.Uses(c)
	triangle := func(side sym.Poly) sym.Poly {
		side = t.Max(side, sym.Int(0))
		return t.ExactQuo(t.Mul(side, side.Plus(1)), 2)
	}
	isRamp := func(a *sym.Atom) bool { return a.Kind == sym.Maximum && a.Args[1].Is(0) && uses.Atom(a) }
	for _, term := range step.Terms {
		i := slices.IndexFunc(term.Atom.AsFactors(), isRamp)
		if i < 0 {
			continue
		}
		ramp := term.Atom.AsFactors()[i]
		multiple, rest := t.Split(step, ramp)
		slope, first := t.Split(ramp.Args[0], c)
		if multiple.Any(uses) || first.Any(uses) || !slope.Is(1) && !slope.Is(-1) {
			return sum, false
		}
		lengths := triangle(first).Sub(triangle(first.Sub(c.Poly())))
		if slope.Is(1) {
			lengths = triangle(first.Add(c.Poly()).Plus(-1)).Sub(triangle(first.Plus(-1)))
		}
		sum = sum.Add(t.Mul(multiple, lengths))
		step = rest
	}
	plain, ok := t.SumBelow(step, c, c.Poly())
	return sum.Add(plain), ok
}
