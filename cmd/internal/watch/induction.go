package watch

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// followsIndex reports whether each iteration only adds a fixed amount to v, or sets it from the known counters.
// The analysis and the passes free such variables, but they look at none in a loop that has an obstacle.
//
//	K = K + 2        IM1 = I
func followsIndex(loop ir.Stmt, v *ir.Var, counters []*ir.Var) bool {
	body := repeated(loop)
	changed := slices.Concat(ir.AssignedVars(body), updatedIn(body))
	isPlain := func(e ir.Expr, varying []*ir.Var) bool {
		return !ir.MentionsAny(e, varying) && !ir.HasEffects(e) && !ir.MayFault(e)
	}
	unknown := slices.DeleteFunc(slices.Clone(changed), func(x *ir.Var) bool { return slices.Contains(counters, x) })
	follows := func(value ir.Expr) bool {
		for ir.Is[*ir.Convert](value) {
			value = value.(*ir.Convert).X
		}
		if sum, ok := ir.Bare(value).(*ir.Binary); ok && sum.Op <= ir.Sub && ir.VarOf(sum.X) == v {
			return isPlain(sum.Y, changed)
		}
		// What a call is given may change.
		return isPlain(value, unknown) && len(ir.CallsIn(body)) == 0
	}
	stores, sure := 0, 0
	ir.Walk(body, func(s ir.Stmt) bool {
		forEachStore(s, func(target, _ ir.Expr) {
			if ir.VarOf(target) == v {
				stores++
			}
		})
		return true
	})
	for _, s := range unconditional(loop) {
		forEachStore(s, func(target, value ir.Expr) {
			if ir.VarOf(target) == v && follows(value) {
				sure++
			}
		})
	}
	return stores > 0 && sure == stores && v.Type.IsScalar() && !v.Type.IsFloat()
}

// unconditional lists the simple statements that every whole iteration runs once.
func unconditional(loop ir.Stmt) (list []ir.Stmt) {
	// A jump to a label in past skips nothing of a whole iteration.
	body, past := repeated(loop), ir.Escapes([]ir.Stmt{loop})
	var post []ir.Stmt
	switch loop := loop.(type) {
	case *ir.Loop:
		past = append(past, loop.Done)
	case *ir.While:
		body, post = loop.Body, loop.Post
		past = append(past, loop.Done)
	}
	// ahead holds the labels that a jump has named, and that are still to come.
	var ahead []*ir.Label
	ir.Walk(body, func(s ir.Stmt) bool {
		if ir.Is[*ir.Block](s) {
			return true
		}
		ir.Walk([]ir.Stmt{s}, func(inner ir.Stmt) bool {
			ir.Labels(inner, func(label *ir.Label) { past = append(past, label) })
			return true
		})
		ahead = slices.DeleteFunc(ahead, func(label *ir.Label) bool { return slices.Contains(past, label) })
		if len(ahead) == 0 && !ir.IsLoop(s) {
			list = append(list, s)
		}
		ahead = append(ahead, ir.Escapes([]ir.Stmt{s})...)
		return false
	})
	return append(list, post...)
}

// forEachStore visits the assignments of s itself, and those in its expressions.
func forEachStore(s ir.Stmt, visit func(target, value ir.Expr)) {
	if assign, ok := s.(*ir.Assign); ok {
		visit(assign.Target, assign.Value)
	}
	ir.Exprs(s, func(e ir.Expr) {
		ir.Inspect(e, func(x ir.Expr) bool {
			if update, ok := x.(*ir.Update); ok {
				visit(update.Target, update.Value)
			}
			return true
		})
	})
}

func updatedIn(list []ir.Stmt) (vars []*ir.Var) {
	ir.WalkExprs(list, func(e ir.Expr) bool {
		if update, ok := e.(*ir.Update); ok && ir.VarOf(update.Target) != nil {
			vars = append(vars, ir.VarOf(update.Target))
		}
		return true
	})
	return vars
}
