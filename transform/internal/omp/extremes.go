package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/enable"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/rounding"
)

// This file recognizes the selections of a loop. An extreme is kept by its value, or by its place alone.
//
//	IF (X(I) .GT. BIG) THEN              IF (X(I) .GT. X(K)) K = I
//	   BIG = X(I); K = I

func findSelections(n *pass.Nest) (selections []*selection, ok bool) {
	if len(n.Facts.Obstacles) > 0 {
		return nil, false
	}
	var keys, taken []*ir.Var
	for _, d := range n.Facts.Carried {
		keys = append(keys, d.Var)
	}
	for _, r := range n.Facts.Reductions {
		if r.Bounds == nil && !rounding.MayReorder(n, r) {
			keys = append(keys, r.Var)
		}
	}
	for _, key := range keys {
		if slices.Contains(taken, key) {
			continue
		}
		s := findExtreme(n, key)
		if s == nil {
			return nil, false
		}
		selections = append(selections, s)
		taken = append(taken, s.vars...)
	}
	for _, private := range n.Facts.Private {
		if v := private.Var; private.Last == deps.Sporadic && !slices.Contains(taken, v) {
			if private.CopyIn || private.Hidden || !v.Type.IsScalar() || !isOnlyAssigned(n.Loop.Body, v) {
				return nil, false
			}
			selections = append(selections, &selection{vars: []*ir.Var{v}})
		}
	}
	return selections, true
}

// isOnlyAssigned reports whether nothing in list but plain assignments can define v.
func isOnlyAssigned(list []ir.Stmt, v *ir.Var) bool {
	isVar := func(e ir.Expr) bool { return ir.VarOf(e) == v }
	defines := func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Call:
			return e.ByReference && slices.ContainsFunc(e.Args, isVar)
		case *ir.Update:
			return isVar(ir.Bare(e.Target))
		}
		return false
	}
	return !v.Reachable && !ir.IsIndexIn(list, v) && !ir.ContainsExpr(list, defines)
}

// findExtreme recognizes the one IF that keeps best, and whatever goes with it.
func findExtreme(n *pass.Nest, best *ir.Var) (found *selection) {
	if best == nil || !best.Type.IsArithmetic() || !n.Facts.IsNamedOnly(best) {
		return nil
	}
	ir.Walk(n.Loop.Body, func(s ir.Stmt) bool {
		if update, ok := s.(*ir.If); ok && len(update.Else) == 0 && ir.Mentions(update.Cond, best) {
			found = asSelection(n, update, best)
		}
		return found == nil
	})
	return found
}

func asSelection(n *pass.Nest, update *ir.If, key *ir.Var) *selection {
	s := &selection{vars: []*ir.Var{key}, update: update}
	// values holds what the update gives each variable, in terms of the values before it.
	values := enable.Forward(n, ir.WithoutNoOps(update.Then, nil))
	for _, stmt := range ir.WithoutNoOps(update.Then, nil) {
		v, value := ir.ScalarAssignment(stmt)
		if v == nil || ir.HasEffects(value) || ir.Is[*ir.Declare](stmt) || !n.Facts.IsNamedOnly(v) {
			return nil
		}
		s.vars = ir.AppendNew(s.vars, v)
	}
	isKey := func(v *ir.Var) bool { return ir.Mentions(update.Cond, v) }
	keys := slices.DeleteFunc(slices.Clone(s.vars), func(v *ir.Var) bool { return !isKey(v) })
	s.vars = ir.AppendNew(keys, s.vars...)
	s.keys = len(keys)
	if !s.findTest(n, values) {
		return nil
	}
	// Blocks take other candidates on the way than the whole loop did, so nothing else may see these variables.
	isSeen := func(v *ir.Var) bool {
		if ir.CountUses(n.Loop.Body, v) != ir.CountUses([]ir.Stmt{update}, v) {
			return true
		}
		if isKey(v) {
			return slices.ContainsFunc(s.vars, func(other *ir.Var) bool { return mayRead(values[other], v) })
		}
		return !slices.ContainsFunc(n.Facts.Private, func(p deps.Private) bool { return p.Var == v && !p.CopyIn })
	}
	if slices.ContainsFunc(s.vars, isSeen) {
		return nil
	}
	return s
}

// mayRead reports whether a forwarded value, which is nil if unknown, may use a variable.
func mayRead(value ir.Expr, v *ir.Var) bool { return value == nil || ir.Mentions(value, v) }

// findTest looks for the side of the update's test that the update turns into the other side.
func (s *selection) findTest(n *pass.Nest, values enable.Forwarding) bool {
	keys := s.vars[:s.keys]
	return ir.Contains(s.update.Cond, func(best ir.Expr) bool {
		if !best.Type().IsArithmetic() || !ir.MentionsAny(best, keys) || ir.HasEffects(best) {
			return false
		}
		candidate := values.Apply(best)
		if candidate == nil || ir.MentionsAny(candidate, s.vars) {
			return false
		}
		test, ok := deps.CompareCandidate(s.update.Cond, candidate, best, false)
		// The merge evaluates it again, after the loop.
		if !ok || ir.Mentions(best, n.Loop.Index) || !n.Facts.IsUnwritten(best, keys...) {
			return false
		}
		s.best, s.CandidateTest = best, test
		s.TakesNaN = s.TakesNaN && n.Roundoff < 3
		return true
	})
}
