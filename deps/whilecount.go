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
	holds    *sym.Cond
	accesses []*access
}

// countWhile gives a summarized loop its count, if its test fails after a number of trips that is known on entry.
func (w *walker) countWhile(s *loopSummary) {
	t, test, varies := w.table, w.headTest, sym.Uses(s.counter)
	// The test runs once more than the body, so what it touches must be the same each time.
	changes := func(a *access) bool { return a.write || a.address(t).Any(varies) || a.guard.Any(varies) }
	if test == nil || w.unreachable || slices.ContainsFunc(test.accesses, changes) {
		return
	}
	holds := s.iteration.Cond(test.holds)
	if len(w.pending) <= 1 && w.climbsToWideBound(s) {
		holds = w.withoutHugeBound(holds, varies)
	}
	last, starts, ok := w.lastIteration(holds, s.counter)
	if !ok {
		return
	}
	for _, a := range s.accesses {
		if !slices.Contains(test.accesses, a) {
			a.guard = t.And(a.guard, starts)
		}
	}
	s.last = t.Select(starts, last, sym.Int(-1))
	s.whileHolds = t.And(holds, starts)
	s.leaves = len(w.pending) > 1
}

// lastIteration takes a test apart into one bound that the counter runs into, and others that hold for good if they
// hold at first. The loop starts only if those do.
func (w *walker) lastIteration(holds *sym.Cond, counter *sym.Atom) (last sym.Poly, starts *sym.Cond, ok bool) {
	t, varies := w.table, sym.Uses(counter)
	starts = sym.True
	for _, bound := range holds.Conjuncts() {
		if bound.Relation != sym.NonNegative {
			return last, nil, false
		}
		switch stride, slack := t.Split(bound.Poly, counter); {
		case !stride.IsConst() || slack.Any(varies) || stride.Const < 0 && ok:
			return last, nil, false
		case stride.Const >= 0:
			starts = t.And(starts, t.GE(slack, sym.Int(0)))
		default:
			step := stride.Neg()
			last, ok = t.Quo(slack.Add(step), step).Plus(-1), true
		}
	}
	return last, starts, ok
}

// climbsToWideBound reports whether a loop tests a size_t against a greater one that it leaves alone.
func (w *walker) climbsToWideBound(s *loopSummary) bool {
	test, ok := ir.Bare(unconverted(s.stmt.(*ir.While).Cond)).(*ir.Binary)
	if !ok || test.Op < ir.Lt || test.Op > ir.Ge || !isWideUnsigned(test.X.Type()) {
		return false
	}
	greater := test.Y
	if test.Op == ir.Gt || test.Op == ir.Ge {
		greater = test.X
	}
	return !s.iteration.Poly(w.newWalker().value(greater)).Any(sym.Uses(s.counter))
}

// withoutHugeBound drops from a test of size_t the cases of a bound past the signed range, which no loop can run to
// unless it has another way out.
func (w *walker) withoutHugeBound(holds *sym.Cond, varies *sym.Test) *sym.Cond {
	isOfBoundAlone := func(c *sym.Cond) bool { return !c.Any(varies) }
	return w.table.Or(slices.DeleteFunc(slices.Clone(holds.Disjuncts()), func(alternative *sym.Cond) bool {
		return slices.ContainsFunc(alternative.Conjuncts(), isOfBoundAlone)
	})...)
}

// hasCount reports whether last is the loop's last iteration, unless it leaves early.
func (s *loopSummary) hasCount() bool { return s.counted || s.whileHolds != nil }

// afterInit returns the site as it is once a for loop's first clause has run, which is where its summary starts.
func (s *Site) afterInit() *Site {
	loop, ok := s.stmt.(*ir.While)
	if !ok || len(loop.Init) == 0 {
		return s
	}
	w := s.scope.r.newWalker()
	w.sites = &Scope{sites: map[ir.Stmt]*Site{}}
	w.state = s.state.assuming(sym.True)
	w.list(loop.Init)
	started := *s
	started.state = w.state
	return &started
}
