package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// maxDepth is the most loops around a statement of a nest that is normalized.
const maxDepth = 8

// MayHaveForm is a glance at a nest's text, which spares the passes most nests that have no textbook form.
func MayHaveForm(loop *ir.Loop) bool {
	mayHoldLoops := ir.ContainsStmt(loop.Body, ir.IsLoop) || len(ir.CallsIn(loop.Body)) > 0
	return mayHoldLoops && Size(loop.Body) <= MaxSize && Depth(loop.Body) < maxDepth && !hasBoundFromTable(loop)
}

// Depth returns the most loops that stand around any statement of a list.
func Depth(list []ir.Stmt) (depth int) {
	for _, s := range list {
		inner := Depth(ir.BodyOf(s))
		if ir.IsLoop(s) {
			inner++
		}
		depth = max(depth, inner)
	}
	return depth
}

// hasBoundFromTable reports whether an inner loop runs to an integer that the nest looks up by an index, as in
// LAST = NLAST(I). No pass makes such a bound affine.
func hasBoundFromTable(loop *ir.Loop) (found bool) {
	varying := []*ir.Var{loop.Index}
	var lookedUp []*ir.Var
	isLookUp := func(e ir.Expr) bool {
		element, ok := e.(*ir.Index)
		varies := func(sub ir.Expr) bool { return ir.MentionsAny(sub, varying) }
		return slices.Contains(lookedUp, ir.VarOf(e)) ||
			ok && e.Type().Kind == ir.Integer && slices.ContainsFunc(element.Subs, varies)
	}
	ir.Walk(loop.Body, func(s ir.Stmt) bool {
		if inner, ok := s.(*ir.Loop); ok {
			found = found || ir.Contains(inner.Lo, isLookUp) || ir.Contains(inner.Hi, isLookUp)
			varying = append(varying, inner.Index)
		}
		if v, value := ir.ScalarAssignment(s); v != nil && v.Type.Kind == ir.Integer {
			comesFromTable := ir.Contains(value, isLookUp)
			lookedUp = slices.DeleteFunc(lookedUp, func(other *ir.Var) bool { return other == v })
			if comesFromTable {
				lookedUp = append(lookedUp, v)
			}
		}
		return !found
	})
	return found
}

// hasScaledBound reports whether an inner loop runs to an integer that a loop around it keeps doubling or halving, as
// the passes of a Fourier transform do. No pass makes such a bound affine, though one may remove the IF around it.
func hasScaledBound(nest *ir.Loop) (found bool) {
	walkUnconditional([]ir.Stmt{nest}, func(s ir.Stmt) {
		outer, ok := s.(*ir.Loop)
		if !ok {
			return
		}
		scaled := scaledIn(outer.Body)
		walkUnconditional(outer.Body, func(s ir.Stmt) {
			inner, ok := s.(*ir.Loop)
			found = found || ok && ir.MentionsAny(inner.Hi, scaled)
		})
	})
	return found
}

// scaledIn lists the integers that a list always multiplies or divides by a constant, and sets in no other way.
func scaledIn(list []ir.Stmt) (scaled []*ir.Var) {
	walkUnconditional(list, func(s ir.Stmt) {
		if v, value := ir.ScalarAssignment(s); v != nil && isScaling(v, value) {
			scaled = append(scaled, v)
		}
	})
	return slices.DeleteFunc(scaled, func(v *ir.Var) bool {
		return ir.ContainsStmt(list, func(s ir.Stmt) bool {
			target, value := ir.ScalarAssignment(s)
			return target == v && !isScaling(v, value)
		})
	})
}

func isScaling(v *ir.Var, value ir.Expr) bool {
	e, ok := ir.Bare(value).(*ir.Binary)
	if !ok || v.Type.Kind != ir.Integer || e.Op != ir.Mul && e.Op != ir.Div {
		return false
	}
	left, _ := ir.Literal(e.X)
	right, _ := ir.Literal(e.Y)
	return ir.VarOf(e.X) == v && right > 1 || e.Op == ir.Mul && ir.VarOf(e.Y) == v && left > 1
}

// walkUnconditional visits the statements that stand under no IF.
func walkUnconditional(list []ir.Stmt, visit func(ir.Stmt)) {
	ir.Walk(list, func(s ir.Stmt) bool {
		visit(s)
		return ir.Is[*ir.Loop](s) || ir.Is[*ir.Block](s)
	})
}
