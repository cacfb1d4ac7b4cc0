package deps

import (
	"maps"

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

func (v *view) outline() { v.outlines = true }

// skipped holds the tests that are always false, in the loop and in its callees.
type skipped struct {
	tests map[ir.Expr]bool
	// asserts is set if the failure of an assert is left out too; see [Site.WithAssertsAnywhere].
	asserts bool
	// routines holds the facts of the callees, given that.
	routines map[*ir.Routine]*routineFacts
}

// skip adds some tests to those that are always false.
func (v *view) skip(tests map[ir.Expr]bool) {
	all := maps.Clone(tests)
	if v.skipped != nil {
		maps.Copy(all, v.skipped.tests)
	}
	v.skipped = &skipped{tests: all, asserts: v.skipsAsserts(), routines: map[*ir.Routine]*routineFacts{}}
}

func (v *view) skips(s *ir.If) bool { return v.skipped != nil && v.skipped.tests[s.Cond] }

func (v *view) skipsAsserts() bool { return v.skipped != nil && v.skipped.asserts }

// seenThrough returns the site in a view that change has altered.
func (s *Site) seenThrough(change func(*view)) *Site {
	s.LiveAfter(s.stmt.(*ir.Loop).Index) // liveness is solved now, on the code as it really is
	r := *s.scope.r
	r.loops = map[ir.Stmt]*loopSummary{}
	change(&r.view)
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
	if r.skipped == nil {
		return r.routine(code)
	}
	if r.skipped.routines[code] == nil {
		facts := *r.routine(code)
		facts.skipped = r.skipped
		facts.ordersExits, facts.ordersAllExits = r.ordersAllExits, r.ordersAllExits
		facts.loops = map[ir.Stmt]*loopSummary{}
		facts.summary, facts.summarizing = nil, false
		r.skipped.routines[code] = &facts
	}
	return r.skipped.routines[code]
}
