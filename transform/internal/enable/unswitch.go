package enable

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/normalize"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// callFreeCauses are the obstacles that leave every effect of a loop known.
var callFreeCauses = []deps.Cause{deps.InputOutput, deps.Stops, deps.Leaves}

// Unswitch removes the arms that hold a loop back, where the test that leads to them has one outcome throughout:
// by proof, or by a guard (Allen and Cocke, "A catalogue of optimizing transformations", 1972).
//
//	DO I = 1, N                            IF (.NOT. DEBUG) THEN
//	   A(I) = 0                     =>        DO I = 1, N
//	   IF (DEBUG) PRINT *, I                     A(I) = 0
func Unswitch(n *pass.Nest) *pass.Rewrite {
	if !n.IsAnalysed() {
		return nil
	}
	u := &unswitcher{Nest: n, jumps: ir.CountJumps(n.Loop.Body), outcomes: map[*ir.If]bool{}}
	for _, o := range n.Facts.Obstacles {
		if !u.switchOff(o.Stmt) {
			return nil
		}
	}
	for _, d := range n.Facts.Carried {
		if !u.switchOff(d.Source.Stmt, d.Sink.Stmt) {
			return nil
		}
	}
	if len(u.outcomes) == 0 {
		return nil
	}
	loop := WithoutUnused(n, build.WithBody(n.Loop, build.ReplaceStmts(n.Loop.Body, u.prune)))
	pruned := n.Site.Replace([]ir.Stmt{loop}).Site(loop).Survey()
	v := version.New(version.Unswitch)
	for _, test := range u.assumed {
		if !pruned.IsInvariant(test) {
			return nil
		}
		v.Require(test)
	}
	doesWork := func(s ir.Stmt) bool { return ir.Is[*ir.Assign](s) || ir.Is[*ir.Eval](s) }
	if !ir.ContainsStmt(loop.Body, doesWork) {
		return nil
	}
	return &pass.Rewrite{Version: v, Loop: loop}
}

type unswitcher struct {
	*pass.Nest
	jumps map[*ir.Label]int
	// outcomes holds the IFs to remove, and assumed the tests that decide some of them.
	outcomes map[*ir.If]bool
	assumed  []ir.Expr
}

func (u *unswitcher) prune(s ir.Stmt) ([]ir.Stmt, bool) {
	test, _ := s.(*ir.If)
	outcome, known := u.outcomes[test]
	if !known {
		return nil, false
	}
	arm := test.Else
	if outcome {
		arm = test.Then
	}
	return build.ReplaceStmts(build.Unchained(arm), u.prune), true
}

// switchOff looks for an IF whose outcome can keep one of some statements from running.
func (u *unswitcher) switchOff(culprits ...ir.Stmt) (found bool) {
	holdsCulprit := func(arm []ir.Stmt) bool {
		return slices.ContainsFunc(culprits, func(s ir.Stmt) bool { return ir.HoldsStmt(arm, s) })
	}
	ir.Walk(u.Loop.Body, func(s ir.Stmt) bool {
		test, ok := s.(*ir.If)
		if !ok || found || !ir.IsSealed(test.Then, u.jumps) || !ir.IsSealed(test.Else, u.jumps) {
			return !found
		}
		inThen, inElse := holdsCulprit(test.Then), holdsCulprit(test.Else)
		outcome, known := u.outcomes[test]
		if !known && (inThen || inElse) {
			outcome, known = u.Facts.Decides(test.Cond)
		}
		if !known && inThen != inElse && normalize.CanTestEarly(u.File, u.Loop, test.Cond) {
			outcome = inElse
			known = u.assume(test.Cond, outcome)
		}
		found = known && (outcome && inElse || !outcome && inThen)
		if found {
			u.outcomes[test] = outcome
		}
		return !found
	})
	return found
}

// assume adds the test that a condition has an outcome, unless the opposite has been assumed.
func (u *unswitcher) assume(cond ir.Expr, outcome bool) bool {
	if !outcome {
		cond = ir.NewNot(cond)
	}
	if isCoincidence(cond) {
		return false
	}
	if slices.ContainsFunc(u.assumed, func(other ir.Expr) bool { return ir.Same(ir.NewNot(other), cond) }) {
		return false
	}
	if !slices.ContainsFunc(u.assumed, func(other ir.Expr) bool { return ir.Same(other, cond) }) {
		u.assumed = append(u.assumed, cond)
	}
	return true
}

// isCoincidence reports whether a test holds only if two variables happen to agree, as a pivot and its row may. A flag
// has one value for a whole run, but a guard of this kind would seldom pass.
func isCoincidence(test ir.Expr) bool {
	c, ok := ir.Bare(test).(*ir.Binary)
	if !ok {
		return false
	}
	switch c.Op {
	case ir.And, ir.AndThen:
		return isCoincidence(c.X) || isCoincidence(c.Y)
	case ir.Or, ir.OrElse:
		return isCoincidence(c.X) && isCoincidence(c.Y)
	}
	return c.Op == ir.Eq && c.X.Type().IsArithmetic() && !ir.IsConstant(c.X) && !ir.IsConstant(c.Y)
}
