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
	if d == nil || n.Facts.IsNamedOnly(d.Var) {
		return nil
	}
	store := recurrenceOf(n, d)
	if store == nil {
		return nil
	}
	v, previous := version.New(""), d.Sink.Expr
	total := v.Temporary(d.Var.Name+"_sum", store.Target.Type())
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
	v.NeedTrips(1)
	body := ir.Statements(n.Loop)
	i := slices.Index(body, d.Source.Stmt)
	body = slices.Replace(body, i, i+1, update, ir.NewAssign(store.Target, ir.NewRef(total)))
	return &pass.Rewrite{
		Version: v, Before: []ir.Stmt{build.Assign(total, first)}, Loop: build.WithBody(n.Loop, body),
		Finish: func([]bool) bool { return v.Has(version.Scan) },
	}
}

// recurrenceOf returns the assignment behind a dependence, if in every iteration it
// reads the element that it stored in the one before. Otherwise it returns nil.
func recurrenceOf(n *pass.Nest, d *deps.Dependence) *ir.Assign {
	store, ok := d.Source.Stmt.(*ir.Assign)
	if !ok || !d.Source.Write || store != d.Sink.Stmt {
		return nil
	}
	if body := ir.Statements(n.Loop); !slices.Contains(body, d.Source.Stmt) || !ir.IsStraight(body) {
		return nil
	}
	target, isElement := store.Target.(*ir.Index)
	step, literal := ir.LiteralStep(n.Loop)
	needsGuard := n.Facts.Condition != nil || n.Facts.InspectsOverlap() || n.Facts.Presumed != nil
	if !isElement || !target.T.IsArithmetic() || !literal || needsGuard {
		return nil
	}
	if !isPrevious(n, d.Sink.Expr, target, step) || !n.Facts.IsSoleStore(target) {
		return nil
	}
	return store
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
