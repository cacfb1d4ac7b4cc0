package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/enable"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// callFreeCauses are the obstacles that leave every effect of a loop known.
var callFreeCauses = []deps.Cause{deps.InputOutput, deps.Stops, deps.Leaves}

// unswitch removes the arms that hold a loop back, where the test that leads to
// them has one outcome throughout: by proof, or by a guard.
func unswitch(n *pass.Nest) *pass.Rewrite {
	if !n.IsAnalysed() {
		return nil
	}
	var culprits [][]ir.Stmt
	for _, o := range n.Facts.Obstacles {
		culprits = append(culprits, []ir.Stmt{o.Stmt})
	}
	for _, d := range n.Facts.Carried {
		culprits = append(culprits, []ir.Stmt{d.Source.Stmt, d.Sink.Stmt})
	}
	v, jumps := version.New(version.Unswitch), ir.CountJumps(n.Loop.Body)
	outcomes := map[*ir.If]bool{}
	var assumed []ir.Expr
	for _, ends := range culprits {
		if !findSwitch(n, ends, jumps, outcomes, &assumed) {
			return nil
		}
	}
	if len(outcomes) == 0 {
		return nil
	}
	var prune func(ir.Stmt) ([]ir.Stmt, bool)
	prune = func(s ir.Stmt) ([]ir.Stmt, bool) {
		test, _ := s.(*ir.If)
		outcome, known := outcomes[test]
		if !known {
			return nil, false
		}
		return build.ReplaceStmts(build.Unchained(map[bool][]ir.Stmt{true: test.Then, false: test.Else}[outcome]), prune), true
	}
	loop := enable.WithoutUnused(n, build.WithBody(n.Loop, build.ReplaceStmts(n.Loop.Body, prune)))
	pruned := n.Site.Replace([]ir.Stmt{loop}).Site(loop).Survey()
	for _, test := range assumed {
		if !pruned.IsInvariant(test) {
			return nil
		}
		v.Require(test)
	}
	if !ir.ContainsStmt(loop.Body, func(s ir.Stmt) bool { return ir.Is[*ir.Assign](s) || ir.Is[*ir.Eval](s) }) {
		return nil
	}
	return &pass.Rewrite{Version: v, Loop: loop}
}

// findSwitch looks for an IF whose outcome can keep one of ends from running.
func findSwitch(n *pass.Nest, ends []ir.Stmt, jumps map[*ir.Label]int, outcomes map[*ir.If]bool, assumed *[]ir.Expr) (found bool) {
	ir.Walk(n.Loop.Body, func(s ir.Stmt) bool {
		test, ok := s.(*ir.If)
		if !ok || found || !ir.IsSealed(test.Then, jumps) || !ir.IsSealed(test.Else, jumps) {
			return !found
		}
		inThen := slices.ContainsFunc(ends, func(end ir.Stmt) bool { return ir.HoldsStmt(test.Then, end) })
		inElse := slices.ContainsFunc(ends, func(end ir.Stmt) bool { return ir.HoldsStmt(test.Else, end) })
		outcome, known := outcomes[test]
		if !known && (inThen || inElse) {
			outcome, known = n.Facts.Decides(test.Cond)
		}
		if !known && inThen != inElse && isFlag(n, test.Cond) {
			wanted := test.Cond
			if outcome, known = inElse, true; inThen {
				wanted = ir.NewNot(wanted)
			}
			if slices.ContainsFunc(*assumed, func(other ir.Expr) bool { return ir.Same(ir.NewNot(other), wanted) }) {
				return true
			}
			if !slices.ContainsFunc(*assumed, func(other ir.Expr) bool { return ir.Same(other, wanted) }) {
				*assumed = append(*assumed, wanted)
			}
		}
		if known && (outcome && inElse || !outcome && inThen) {
			outcomes[test], found = outcome, true
		}
		return !found
	})
	return found
}

// isFlag reports whether a test can be made before the loop, and may well not change in it.
func isFlag(n *pass.Nest, cond ir.Expr) bool {
	changed := ir.AssignedVars([]ir.Stmt{n.Loop})
	return ir.IsWritable(cond) && !ir.HasEffects(cond) && !ir.MayFault(cond) && !n.MayRaise(cond) &&
		!ir.MentionsAny(cond, changed) &&
		!ir.Contains(cond, func(e ir.Expr) bool { return ir.VarOf(e) != nil && ir.VarOf(e).Optional || ir.Is[*ir.Substring](e) })
}
