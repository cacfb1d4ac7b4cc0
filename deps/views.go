package deps

import (
	"maps"
	"slices"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/parse/ir"
)

// A view is the analysis of a loop without some code that a pass has ruled out, or has dealt with.
// It lasts through the rewrites of that loop.
type view struct {
	// ordersExits leaves out the printing and stopping of the loop's own error exits; see [Site.WithOrderedExits].
	// ordersAllExits passes that on to the callees.
	ordersExits, ordersAllExits bool
	// mutesCalls leaves out the input, output and stopping of its callees; see [Loop.Silenced].
	mutesCalls bool
	// skipped is nil if every IF may be entered.
	skipped *skipped
	// outlines says how far callees reach into their arrays, in place of what they do there; see [Site.Speculate].
	outlines bool
}

func (r *routineFacts) outline() { r.outlines = true }

// skipped holds the tests that are always false, in the loop and in its callees.
type skipped struct {
	tests map[ir.Expr]bool
	// asserts is set if the failure of an assert is left out too; see [Site.WithAssertsAnywhere].
	asserts bool
	// routines holds the facts of the callees, given that.
	routines map[viewedCallee]*routineFacts
	// holders finds the routines that lead to one of the tests.
	holders *calls.Search
}

type viewedCallee struct {
	code           *ir.Routine
	ordersAllExits bool
}

// keptSkips bounds the sets of skipped code whose summaries are kept for other loops.
const keptSkips = 4

// skip adds some tests to those that are always false, and with asserts the failures of those.
func (r *routineFacts) skip(tests map[ir.Expr]bool, asserts bool) {
	if r.overlooksEffects() {
		return // which leaves out more
	}
	wanted := &skipped{tests: map[ir.Expr]bool{}, routines: map[viewedCallee]*routineFacts{}}
	wanted.asserts = asserts || r.skipsAsserts()
	wanted.holders = r.NewSearch(wanted.isIn)
	maps.Copy(wanted.tests, tests)
	if r.skipped != nil {
		maps.Copy(wanted.tests, r.skipped.tests)
	}
	isAlike := func(s *skipped) bool { return s.asserts == wanted.asserts && maps.Equal(s.tests, wanted.tests) }
	if i := slices.IndexFunc(r.recentSkips, isAlike); i >= 0 {
		wanted = r.recentSkips[i]
		r.recentSkips = slices.Delete(r.recentSkips, i, i+1)
	}
	r.recentSkips = slices.Insert(r.recentSkips[:min(len(r.recentSkips), keptSkips-1)], 0, wanted)
	r.skipped = wanted
}

// isIn reports whether a routine's own text has one of the tests.
func (s *skipped) isIn(r *ir.Routine) bool {
	return ir.ContainsStmt(r.Body, func(stmt ir.Stmt) bool {
		test, ok := stmt.(*ir.If)
		return ok && s.tests[test.Cond]
	})
}

func (v *view) skips(s *ir.If) bool { return v.skipped != nil && v.skipped.tests[s.Cond] }

func (v *view) skipsAsserts() bool { return v.skipped != nil && v.skipped.asserts }

// seenThrough returns the site in a view that change has altered.
func (s *Site) seenThrough(change func(*routineFacts)) *Site {
	s.LiveAfter(s.stmt.(*ir.Loop).Index) // liveness is solved now, on the code as it really is
	r := *s.scope.r
	r.loops = map[ir.Stmt]*loopSummary{}
	change(&r)
	scope := *s.scope
	scope.r = &r
	scope.arrayLiveness = nil
	site := *s
	site.scope = &scope
	site.analysis, site.ownWrites = nil, nil
	return &site
}

// callee returns the facts of a routine that this one calls.
func (r *routineFacts) callee(code *ir.Routine) *routineFacts {
	if r.outlines {
		return r.outlined(code)
	}
	plain := r.routine(code)
	if r.skipped == nil || !r.mayLeaveOut(plain) {
		return plain
	}
	key := viewedCallee{code, r.ordersAllExits}
	if r.skipped.routines[key] == nil {
		facts := *plain
		facts.skipped = r.skipped
		facts.ordersExits, facts.ordersAllExits = r.ordersAllExits, r.ordersAllExits
		facts.loops = map[ir.Stmt]*loopSummary{}
		facts.summary, facts.summarizing = nil, false
		r.skipped.routines[key] = &facts
	}
	return r.skipped.routines[key]
}

// mayLeaveOut reports whether a callee may look different in the view, which skips some code.
func (r *routineFacts) mayLeaveOut(callee *routineFacts) bool {
	if callee.summary == nil || callee.summary.hasEffects && (r.ordersAllExits || r.skipped.asserts) {
		return true
	}
	return len(r.skipped.tests) > 0 && r.skipped.holders.FindsFrom(callee.code)
}
