package enable

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// CarryInScalar turns a running total in an array into one in a scalar, which a scan can take.
//
//	DO I = 2, N                          C_SUM = C(1)
//	   C(I) = C(I-1) + X(I)      =>      DO I = 2, N
//	                                        C_SUM = C_SUM + X(I)
//	                                        C(I) = C_SUM
func CarryInScalar(n *pass.Nest) *pass.Rewrite {
	d := SoleDependence(n)
	if d == nil {
		return nil
	}
	r := recurrenceOf(n, d)
	if r == nil {
		return nil
	}
	v := version.New("")
	r.total = v.Temporary(d.Var.Name+"_sum", r.current.Type())
	first, ok := ir.RewriteExpr(r.previous, func(e ir.Expr) ir.Expr {
		if rest, offset := ir.SplitOffset(e); ir.VarOf(rest) == n.Loop.Index {
			return ir.Offset(n.Loop.Lo, offset)
		}
		return nil
	})
	body := ir.Statements(n.Loop)
	from, to := r.extent(body)
	updates, isStored := r.inScalar(body[from:to], false)
	if _, sums := deps.FindReduction(updates, r.total, nil); !ok || r.failed || !isStored || !sums {
		return nil
	}
	v.NeedTrips(1)
	store := ir.NewAssign(r.current, ir.NewRef(r.total))
	loop := build.WithBody(n.Loop, slices.Concat(body[:from], updates, []ir.Stmt{store}, body[to:]))
	before := []ir.Stmt{build.Assign(r.total, first)}
	if !n.Surveyed(append(slices.Clip(before), loop), loop).Facts.IsSoleStore(r.current) {
		return nil
	}
	isScanned := func([]bool) bool { return v.Has(version.Scan) }
	return &pass.Rewrite{Version: v, Before: before, Loop: loop, Finish: isScanned}
}

// recurrence is an element that each iteration computes from the one that the iteration before has stored.
type recurrence struct {
	*pass.Nest
	current, previous ir.Expr
	total             *ir.Var
	failed            bool
}

// recurrenceOf returns nil unless a dependence is that of a recurrence.
func recurrenceOf(n *pass.Nest, d *deps.Dependence) *recurrence {
	target, isElement := d.Source.Expr.(*ir.Index)
	step, literal := ir.LiteralStep(n.Loop)
	if !isElement || !d.Source.Write || d.Source.Call != nil || !target.T.IsArithmetic() || !literal {
		return nil
	}
	needsGuard := n.Facts.Condition != nil || n.Facts.InspectsOverlap() || n.Facts.Presumed != nil
	if needsGuard || !ir.IsStraight(ir.Statements(n.Loop)) || !isPrevious(n, d.Sink.Expr, target, step) {
		return nil
	}
	return &recurrence{Nest: n, current: target, previous: d.Sink.Expr}
}

// extent returns the range of the statements from the first that stores the element to the last.
func (r *recurrence) extent(body []ir.Stmt) (from, to int) {
	stores := func(s ir.Stmt) bool { return ir.Is[*ir.Assign](s) && ir.Same(s.(*ir.Assign).Target, r.current) }
	for i := range body {
		if !ir.ContainsStmt(body[i:i+1], stores) {
			continue
		}
		if to == 0 {
			from = i
		}
		to = i + 1
	}
	return from, to
}

// inScalar rewrites statements that do nothing but compute the element, and reports whether all ways through them do.
// isStored says whether that holds of the way to them.
func (r *recurrence) inScalar(list []ir.Stmt, isStored bool) (updates []ir.Stmt, surely bool) {
	for _, s := range ir.WithoutNoOps(list, nil) {
		switch s := s.(type) {
		case *ir.If:
			test := &ir.If{Cond: r.withTotal(s.Cond, isStored)}
			var inThen, inElse bool
			test.Then, inThen = r.inScalar(s.Then, isStored)
			test.Else, inElse = r.inScalar(s.Else, isStored)
			r.failed = r.failed || inThen != inElse
			isStored = inThen
			updates = append(updates, test)
		case *ir.Assign:
			r.failed = r.failed || !ir.Same(s.Target, r.current)
			updates = append(updates, r.update(s.Value, isStored)...)
			isStored = true
		default:
			r.failed = true
		}
	}
	return updates, isStored
}

// update returns the statements that give the total a value.
func (r *recurrence) update(value ir.Expr, isStored bool) []ir.Stmt {
	if choice, ok := ir.Bare(value).(*ir.Choice); ok {
		cond := r.withTotal(choice.Cond, isStored)
		then, otherwise := r.update(choice.Then, isStored), r.update(choice.Else, isStored)
		return []ir.Stmt{&ir.If{Cond: cond, Then: then, Else: otherwise}}
	}
	if value = r.withTotal(value, isStored); ir.VarOf(ir.Bare(value)) == r.total {
		return nil
	}
	return []ir.Stmt{build.Assign(r.total, value)}
}

// withTotal puts the total in place of the element that it holds at the time.
func (r *recurrence) withTotal(e ir.Expr, isStored bool) ir.Expr {
	held := r.previous
	if isStored {
		held = r.current
	}
	rewritten, ok := ir.RewriteExpr(e, func(x ir.Expr) ir.Expr {
		if ir.Same(x, held) {
			return ir.NewRef(r.total)
		}
		return nil
	})
	if !ok || !ir.IsWritable(rewritten) || ir.HasEffects(e) {
		r.failed = true
		return e
	}
	// The store now comes later, so nothing may read the element by another name.
	mayMissStore := func(x ir.Expr) bool {
		isMemory := ir.Is[*ir.Index](x) || ir.Is[*ir.Deref](x)
		return isMemory && !r.Facts.IsUnwritten(x, ir.AssignedVars(r.Loop.Body)...)
	}
	r.failed = r.failed || isStored && ir.Contains(rewritten, mayMissStore)
	return rewritten
}

// SoleDependence returns the dependence on one variable that alone keeps a loop serial, or nil.
func SoleDependence(n *pass.Nest) *deps.Dependence {
	carried := n.Facts.Carried
	if len(n.Facts.Obstacles) > 0 || len(carried) != 1 || carried[0].Var == nil || carried[0].Aliased {
		return nil
	}
	return carried[0]
}

// isPrevious reports whether e is the element that target was one iteration earlier.
func isPrevious(n *pass.Nest, e ir.Expr, target *ir.Index, step int64) bool {
	element, ok := e.(*ir.Index)
	if !ok || !ir.Same(element.Base, target.Base) || ir.Mentions(target.Base, n.Loop.Index) || !n.HasFixedBounds() {
		return false
	}
	changed := ir.AssignedVars(n.Loop.Body)
	for i, sub := range target.Subs {
		rest, offset := ir.SplitOffset(sub)
		otherRest, otherOffset := ir.SplitOffset(element.Subs[i])
		moves := ir.VarOf(rest) == n.Loop.Index && ir.VarOf(otherRest) == n.Loop.Index && otherOffset == offset-step
		if !moves && !(ir.Same(sub, element.Subs[i]) && n.Facts.IsInvariant(sub)) {
			return false
		}
	}
	return !ir.MentionsAny(target.Base, changed)
}
