package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// FillsOwnArray reports whether an inner loop stores into an array that is declared around it, inside this loop.
// No dependence of this loop shows such an array.
func (l *Loop) FillsOwnArray(inner ir.Stmt) bool {
	fills := true
	l.ask(func(p *prover) {
		fills = ir.ContainsStmt([]ir.Stmt{l.Stmt}, func(around ir.Stmt) bool {
			isAround := ir.IsLoop(around) && ir.HoldsStmt(ir.BodyOf(around), inner)
			return isAround && p.summarizeLoop(around).fillsLocalIn(p.summarizeLoop(inner))
		})
	})
	return fills
}

func (s *loopSummary) fillsLocalIn(inner *loopSummary) bool {
	isInner := func(f *frame) bool { return f.stmt == inner.stmt }
	return slices.ContainsFunc(s.accesses, func(a *access) bool {
		o := objectAt(a.base())
		isLocalArray := o != nil && s.locals[o] && !inner.locals[o] && (!o.IsScalar() || o.Reachable)
		return a.write && isLocalArray && slices.ContainsFunc(framesOf(a), isInner)
	})
}
