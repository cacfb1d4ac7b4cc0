package schedule

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// looksPromising is a glance at the deepest statements, which spares most nests the cost of their dependences.
// It looks for a strided reference, for one that comes round again, and for a recurrence in the inner loop.
func (n *scheduler) looksPromising() bool {
	deepest := 0
	for _, s := range n.Nest.Statements {
		deepest = max(deepest, len(s.Loops))
	}
	return slices.ContainsFunc(n.Nest.Statements, func(s *deps.Statement) bool {
		return len(s.Loops) == deepest && n.mayGain(s)
	})
}

func (n *scheduler) mayGain(s *deps.Statement) bool {
	var long []int
	for d, loop := range s.Loops {
		if n.isLong(loop) {
			long = append(long, d)
		}
	}
	if len(long) < 2 {
		return false
	}
	inner := len(s.Loops) - 1
	var isStrided, streams, storesElement, rereadsRow bool
	for _, a := range s.Accesses {
		for k, sub := range a.Subs {
			step := coefficient(sub, inner)
			isStrided = isStrided || k > 0 && step != 0 || step*step > 1
		}
		comesAgain := slices.ContainsFunc(long, func(d int) bool { return !movesWith(a, d) })
		streams = streams || !comesAgain
		rereadsRow = rereadsRow || comesAgain && movesWith(a, inner)
		storesElement = storesElement || a.Write && ir.VarOf(a.Expr) == nil
	}
	accumulates := (len(long) >= 3 || streams && rereadsRow) && ir.ContainsStmt([]ir.Stmt{s.Stmt}, isAccumulation)
	if isStrided || !streams && storesElement || accumulates {
		return true
	}
	facts := n.Scope.Site(s.Loops[inner]).Analyze()
	return len(facts.Carried) > 0 || n.Roundoff < 2 && len(facts.Reductions)+len(facts.Elements) > 0
}

func coefficient(sub deps.Subscript, loop int) int64 {
	if loop < len(sub.Loops) {
		return sub.Loops[loop]
	}
	return 0
}

func movesWith(a *deps.Access, loop int) bool {
	return slices.ContainsFunc(a.Subs, func(sub deps.Subscript) bool { return coefficient(sub, loop) != 0 })
}
