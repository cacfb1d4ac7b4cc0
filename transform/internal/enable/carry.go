package enable

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// CarryInScalar turns C(I) = C(I-1) + X(I) into a running total in a scalar.
func CarryInScalar(n *pass.Nest) *pass.Rewrite {
	d := SoleDependence(n)
	if d == nil || n.Facts.IsNamedOnly(d.Var) {
		return nil
	}
	store, ok := d.Source.Stmt.(*ir.Assign)
	body := ir.Statements(n.Loop)
	step, literal := ir.LiteralStep(n.Loop)
	if !ok || !literal || !d.Source.Write || store != d.Sink.Stmt || !slices.Contains(body, d.Source.Stmt) || !ir.IsStraight(body) ||
		!ir.Is[*ir.Index](store.Target) || !store.Target.Type().IsArithmetic() || n.Facts.Condition != nil || n.Facts.Rows != nil || n.Facts.Presumed != nil {
		return nil
	}
	target, previous := store.Target.(*ir.Index), d.Sink.Expr
	if !isPrevious(n, previous, target, step) || !n.Facts.IsSoleStore(target) {
		return nil
	}
	v := version.New("")
	total := v.Temporary(d.Var.Name+"_sum", target.T)
	sum, ok := ir.RewriteExpr(store.Value, func(e ir.Expr) ir.Expr {
		if e == previous {
			return ir.NewRef(total)
		}
		return nil
	})
	first, okFirst := ir.RewriteExpr(previous, func(e ir.Expr) ir.Expr {
		if rest, offset := ir.SplitOffset(e); ir.VarOf(rest) == n.Loop.Index {
			return ir.Offset(n.Loop.Lo, offset)
		}
		return nil
	})
	update := build.Assign(total, sum)
	if _, sums := deps.FindReduction([]ir.Stmt{update}, total, nil); !ok || !okFirst || !sums || !ir.IsWritable(sum) {
		return nil
	}
	i := slices.Index(body, d.Source.Stmt)
	v.NeedTrips(1)
	loop := build.WithBody(n.Loop, slices.Replace(body, i, i+1, update, ir.NewAssign(target, ir.NewRef(total))))
	return &pass.Rewrite{
		Version: v, Before: []ir.Stmt{build.Assign(total, first)}, Loop: loop,
		Finish: func([]bool) bool { return v.Has(version.Scan) },
	}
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
