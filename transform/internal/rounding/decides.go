package rounding

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
)

// This file finds the totals whose last bits decide something. There a difference
// in rounding would become another result, so their order is kept.

// stepFunctions turn a small change in a real argument into a jump.
var stepFunctions = []string{
	"aint", "anint", "floor", "ceil", "ceiling", "trunc", "round", "rint", "nearbyint",
	"mod", "modulo", "remainder", "sign", "copysign",
}

// decidesBy reports whether list turns a real value for which isRounded holds into an integer,
// a branch or an argument. Tests for which isExempt holds do not count.
func decidesBy(list []ir.Stmt, isRounded func(ir.Expr) bool, isExempt func(*ir.If) bool) (decides bool) {
	use := func(e ir.Expr) { decides = decides || e != nil && e.Type().IsFloat() && isRounded(e) }
	inExpr := func(e ir.Expr) bool {
		call, _ := e.(*ir.Intrinsic)
		jumps := call != nil && slices.Contains(stepFunctions, call.Name)
		if choice, ok := e.(*ir.Choice); ok {
			use(choice.Cond)
		} else if jumps || ir.Is[*ir.Call](e) || !e.Type().IsFloat() && e.Type().Kind != ir.Array {
			ir.Operands(e, use)
		}
		return !decides
	}
	ir.Walk(list, func(s ir.Stmt) bool {
		test, isTest := s.(*ir.If)
		if isTest && isExempt(test) {
			return true
		}
		if isTest || ir.Is[*ir.Branch](s) || ir.Is[*ir.While](s) {
			ir.Exprs(s, use)
		}
		ir.Exprs(s, func(e ir.Expr) { ir.Inspect(e, inExpr) })
		return !decides
	})
	return decides
}

// DecidesInside reports whether the last bits of a running total could steer its own loop.
func DecidesInside(n *pass.Nest, total *ir.Var) bool {
	// An integer that came from the total would be found where it is converted.
	isOther := func(v *ir.Var) bool { return v.Type.Kind != ir.Integer }
	integers := slices.DeleteFunc(ir.AssignedVars(n.Loop.Body), isOther)
	isWritten := func(e ir.Expr) bool { return !n.Facts.IsUnwritten(e, integers...) }
	return total.Type.IsFloat() && decidesBy(n.Loop.Body, isWritten, func(*ir.If) bool { return false })
}

// decidesOutside reports whether a sum or a product steers the iteration of an independent loop around
// its own, as a distance that picks the nearest centre does. A test that ends that loop is no such case:
// the loop is then serial, and the threads belong inside it.
func decidesOutside(n *pass.Nest, r deps.Reduction) bool {
	outer := n.Driver.Outer(n.Loop)
	if !DependsOnOrder(r) || n.Roundoff > 2 || outer == nil {
		return false
	}
	if len(outer.Facts.Obstacles) > 0 || outer.CarriesThroughMemory() {
		return false
	}
	derived := derivedFrom(outer.Loop.Body, r.Var)
	isRounded := func(e ir.Expr) bool { return ir.MentionsAny(e, derived) }
	// IF (S .GT. BIG) BIG = S moves no more than S does.
	keepsExtreme := func(test *ir.If) bool {
		update, ok := ir.Only[*ir.Assign](test.Then)
		if !ok || len(test.Else) > 0 {
			return false
		}
		_, ok = deps.CompareCandidate(test.Cond, update.Value, update.Target, false)
		return ok
	}
	if !decidesBy(outer.Loop.Body, isRounded, keepsExtreme) {
		return false
	}
	message := "%s is a reduction whose last bits decide an integer or a branch in the loop around it"
	n.Refuse(r.Var, fmt.Sprintf(message, r.Var.Name), "allow another order with --roundoff=3")
	return true
}

// derivedFrom returns v, and the real scalars that list computes from it.
func derivedFrom(list []ir.Stmt, v *ir.Var) []*ir.Var {
	derived := []*ir.Var{v}
	ir.Walk(list, func(s ir.Stmt) bool {
		target, value := ir.ScalarAssignment(s)
		if target != nil && target.Type.IsFloat() && ir.MentionsAny(value, derived) {
			derived = ir.AppendNew(derived, target)
		}
		return true
	})
	return derived
}
