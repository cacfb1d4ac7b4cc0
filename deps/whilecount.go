package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file counts the trips of a for or while loop from the closed form of its test. The loops of a callee are
// walked as they are written, and without a count they would surely write nothing.
//
//	for (i = 0; i < n; i++)        the test is n - i0 - c - 1 >= 0 in iteration c,
//	    y[i] = 0;           =>     so the last iteration is n - i0 - 1, and y[0] to y[n-1] are written

// headTest is the test that starts each iteration of a while loop.
type headTest struct {
	holds *sym.Cond
	// reads is how many of the walk's first accesses it makes.
	reads int
}

// countWhile gives a walked loop its count, if its test fails for good after a number of trips that is known on entry.
func (w *walker) countWhile(s *loopSummary) {
	test, varies := w.headTest, sym.Uses(s.counter)
	if test == nil || w.unreachable {
		return
	}
	// The test runs once more than the body, so what it touches must be the same each time.
	for _, a := range w.accesses[:test.reads] {
		if a.write || s.iteration.Poly(a.address(w.table)).Any(varies) || s.iteration.Cond(a.guard).Any(varies) {
			return
		}
	}
	holds := s.iteration.Cond(test.holds)
	if comparesWideUnsigned(s.stmt.(*ir.While).Cond) {
		holds = w.withoutHugeBound(holds, varies)
	}
	if holds.Relation != sym.NonNegative {
		return
	}
	stride, slack := w.table.Split(holds.Poly, s.counter)
	if !stride.IsConst() || stride.Const >= 0 || slack.Any(varies) {
		return
	}
	step := stride.Neg()
	s.last = w.table.Quo(slack.Add(step), step).Plus(-1)
	s.whileHolds = holds
	s.leaves = len(w.pending) > 1
}

func comparesWideUnsigned(cond ir.Expr) bool {
	test, ok := ir.Bare(unconverted(cond)).(*ir.Binary)
	return ok && test.Op.IsComparison() && isWideUnsigned(test.X.Type())
}

// withoutHugeBound drops from a test of size_t the cases of a bound past the signed range, which no loop can run to.
func (w *walker) withoutHugeBound(holds *sym.Cond, varies *sym.Test) *sym.Cond {
	isOfBoundAlone := func(c *sym.Cond) bool { return !c.Any(varies) }
	return w.table.Or(slices.DeleteFunc(slices.Clone(holds.Disjuncts()), func(alternative *sym.Cond) bool {
		return slices.ContainsFunc(alternative.Conjuncts(), isOfBoundAlone)
	})...)
}

// hasCount reports whether last is the loop's last iteration, unless it leaves early.
func (s *loopSummary) hasCount() bool { return s.counted || s.whileHolds != nil }
