package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file recognizes the loops over time steps, for the report. Their iterations have no input of their own, so to
// assert that they are independent would be wrong, and to remove their obstacles of no use.
//
//	DO IT = 1, NSTEPS
//	   CALL ADVANCE(U, V)
//	   IF (MOD(IT, 10) .EQ. 0) PRINT *, IT, U(1)

const stepsInOrder = "if each iteration builds on the one before, as a time step does, they must stay in order; " +
	"threads belong in the loops inside"

// asSteps explains a loop that looks like one over time steps, and reports whether it does.
func asSteps(n *pass.Nest) (reason Reason, ok bool) {
	bringsInput := func(o deps.Obstacle) bool { return mayBringInput(n, o) }
	if !leadsToLoops(n) || slices.ContainsFunc(n.Facts.Carried, mayCount) ||
		slices.ContainsFunc(n.Facts.Obstacles, bringsInput) {
		return reason, false
	}
	switch state := evolvingState(n); {
	case state != nil:
		reason = dependenceReason(state)
	case !n.Facts.IsBlocked() || indexSelectsData(n):
		return reason, false
	case len(n.Facts.Carried) > 0:
		reason = dependenceReason(n.Facts.Carried[0])
	case n.Loop.Index.Temporary:
		return reason, false
	default:
		const alike = "%s selects no data, so the iterations differ only by what earlier ones have left"
		reason.Message = version.Phrasef(alike, ir.NewRef(n.Loop.Index))
	}
	reason.Hint = Phrase{Format: stepsInOrder}
	return reason, true
}

func leadsToLoops(n *pass.Nest) bool {
	return anyCodeOf(n, func(code []ir.Stmt) bool { return ir.ContainsStmt(code, isListed) })
}

// anyCodeOf reports whether the body of a loop, or of a routine below it, passes a test.
func anyCodeOf(n *pass.Nest, test func([]ir.Stmt) bool) bool {
	var callees []*ir.Routine
	for _, call := range ir.CallsIn(n.Loop.Body) {
		callees = ir.AppendNew(callees, n.Program.Callees(call)...)
	}
	for r := range n.Program.Reach(callees...) {
		if test(r.Body) {
			return true
		}
	}
	return test(n.Loop.Body)
}

// mayCount reports whether a dependence is on what may move through an array or a random sequence. Pointers that swap
// their values do not.
func mayCount(d *deps.Dependence) bool {
	if !d.IsOnScalar() {
		return isSeed(d)
	}
	v, value := ir.ScalarAssignment(d.Source.Stmt)
	isSwap := v != nil && v.Type.Kind == ir.Pointer && ir.VarOf(ir.Bare(value)) != nil
	return !isSwap && (d.Var == nil || !d.Var.Type.IsFloat())
}

// mayBringInput reports whether an obstacle may give each iteration new data.
func mayBringInput(n *pass.Nest, o deps.Obstacle) bool {
	call, isCall := o.Expr.(*ir.Call)
	if isCall && o.Cause == deps.UnknownCall {
		culprit, gap := n.Program.FirstGap(call)
		kind := libraryKindOf(culprit, gap)
		return kind == nil && gap == deps.Undefined || kind != nil && kind.bringsInput
	}
	for _, s := range []ir.Stmt{o.Stmt, n.Facts.OriginOf(o).Stmt} {
		if transfer, ok := s.(*ir.IO); ok && transfer.Verb == "read" {
			return true
		}
	}
	return o.Cause == deps.Unmodelled || o.Cause == deps.Volatile
}

// evolvingState returns a dependence through an array that each iteration updates in place, or nil.
func evolvingState(n *pass.Nest) *deps.Dependence {
	d := n.Facts.Evolves()
	if d == nil {
		return nil
	}
	// Behind an obstacle, nobody has looked whether the update is a mere sum.
	mayBeSum := d.Source.Stmt == d.Sink.Stmt && d.Source.Call == nil
	if holdsLike(n.Facts.Carried, d) || len(n.Facts.Obstacles) > 0 && !mayBeSum {
		return d
	}
	return nil
}

// indexSelectsData reports whether the body has any use for its index or a counter, but to log, test and print it.
func indexSelectsData(n *pass.Nest) bool {
	index := n.Loop.Index
	if index.Reachable || index.Storage.Class > ir.Static || len(n.Facts.Inductions) > 0 {
		return true
	}
	usesIndex := func(e ir.Expr) bool { return ir.Mentions(e, index) }
	selects := func(e ir.Expr) bool { return (ir.Is[*ir.Index](e) || ir.Is[*ir.Call](e)) && usesIndex(e) }
	return ir.ContainsStmt(n.Loop.Body, func(s ir.Stmt) (uses bool) {
		switch s := s.(type) {
		case *ir.IO:
			return false
		case *ir.Assign:
			v := ir.VarOf(s.Target)
			isCounter := v != nil && !v.Type.IsFloat() && ir.Mentions(s.Value, v)
			return usesIndex(s.Value) || isCounter && slices.Contains(n.Loop.Body, ir.Stmt(s))
		case *ir.If:
			return ir.Contains(s.Cond, selects)
		case *ir.Eval:
			if call, ok := s.X.(*ir.Call); ok && isSystemCall(call) {
				return slices.ContainsFunc(call.Args, func(arg ir.Expr) bool { return ir.Contains(arg, selects) })
			}
		}
		ir.Exprs(s, func(e ir.Expr) { uses = uses || usesIndex(e) })
		return uses
	})
}

func isSystemCall(call *ir.Call) bool {
	callee, isNamed := call.Callee.(*ir.RoutineRef)
	return isNamed && callee.IsSystem
}
