package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file keeps one copy of a loop whose guard also tests that threads are safe.
//
//	IF (K .GE. N) THEN
//	   PARALLEL DO I = 1, N       =>      PARALLEL DO IF(K .GE. N)
//	ELSE                                  DO I = 1, N
//	   DO I = 1, N
//
// A team of one runs the iterations in order. But the directive's other effects stay: its private copies, its vector
// lanes, and a bound that is read once. So each of those must be right without anything that the guard tests.

// suitsGuardInClause reports whether a version is a directive that does no harm, and costs little, on one thread.
func (p *planner) suitsGuardInClause(c *candidate, v *version.Version, premises *premises) bool {
	n := c.nest
	if n.MinWork == 0 || !isOnlyDirective(c, v) || v.Directive.Construct != "parallel for" || c.isOfArrays() {
		return false
	}
	needsFallback := c.counted.Requires != nil || premises.needsOriginal || v.Succeeds != nil ||
		len(n.WithinRange(v, nil)) > 0 || needsTeam(v) || p.overflowsUnoptimized(c.stmt)
	if needsFallback || c.isRun || !p.affordsOutlining(c) || p.vectorTier(c, v) != nil {
		return false
	}
	if len(premises.apart) > 0 && len(p.vectorEdits(c)) > 0 {
		return false
	}
	return hasPlainHeader(c) && !slices.ContainsFunc(v.Directive.Clauses, func(clause ir.Clause) bool {
		return !isIdleAlone(c, clause)
	})
}

// withGuardInClause puts a directive on the original in place of the choice between that and the version.
func (p *planner) withGuardInClause(c *candidate, v *version.Version, code []ir.Stmt, original *ir.Verbatim) []ir.Stmt {
	return build.ReplaceStmts(code, func(s ir.Stmt) ([]ir.Stmt, bool) {
		choice, ok := s.(*ir.If)
		if !ok || !slices.Equal(choice.Else, []ir.Stmt{original}) {
			return nil, false
		}
		original.Edits = p.vectorEdits(c)
		directive := p.directiveOn(v.Directive, c, original).(*ir.OpenMP)
		return pass.InClause(choice.Cond, func(test ir.Expr) []ir.Stmt {
			directive.Clauses = append(directive.Clauses, ifClause(test)...)
			return unlessMiscounted(c, directive)
		}), true
	})
}

// hasPlainHeader reports whether no overlap can reach a loop's index, or a bound that it reads in each iteration.
func hasPlainHeader(c *candidate) bool {
	isShared := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		return v != nil && v.Storage != nil && !isOnlyByName(v) || ir.Is[*ir.Deref](e) || ir.Is[*ir.Index](e) ||
			ir.Is[*ir.Member](e) && ir.MayFault(e)
	}
	loop := c.nest.Loop
	return isOnlyByName(c.counted.Index) && (ir.Is[*ir.Loop](c.stmt) ||
		!ir.Contains(loop.Hi, isShared) && (loop.Step == nil || !ir.Contains(loop.Step, isShared)))
}

// isOnlyByName reports whether a variable is one of the routine's own, to which nothing else leads.
func isOnlyByName(v *ir.Var) bool {
	return v.Storage.Class == ir.Automatic && !v.Reachable && len(v.Storage.Vars) <= 1
}

// isIdleAlone reports whether a clause changes nothing for a team of one.
func isIdleAlone(c *candidate, clause ir.Clause) bool {
	if clause.Name == "schedule" {
		return clause.Modifier == "static" // of any other, a compiler may infer that the order is free
	}
	body := c.nest.Loop.Body
	carries := func(v *ir.Var) bool {
		return !v.Type.IsScalar() || !isOnlyByName(v) || c.nest.Site.LiveAfter(v) ||
			v != c.nest.Loop.Index && !setsBeforeUse(body, v)
	}
	return clause.Name == "private" && !slices.ContainsFunc(clause.Vars, carries)
}

// setsBeforeUse reports whether the text alone shows that some statements assign a variable before any use of it.
func setsBeforeUse(list []ir.Stmt, v *ir.Var) bool {
	jumps := ir.CountJumps(list)
	isJumpedTo := func(s ir.Stmt) bool {
		place, ok := s.(*ir.LabelDef)
		return ok && jumps[place.Label] > 0 || ir.Is[*ir.Switch](s)
	}
	_, isUsedFirst := followUses(list, v)
	return !isUsedFirst && !ir.ContainsStmt(list, isJumpedTo)
}

// followUses reports whether statements without labels surely assign a variable, and whether they may use it before.
func followUses(list []ir.Stmt, v *ir.Var) (isSet, isUsedFirst bool) {
	for _, s := range list {
		if target, value := ir.ScalarAssignment(s); target == v {
			return true, ir.Mentions(value, v)
		}
		ir.Exprs(s, func(e ir.Expr) { isUsedFirst = isUsedFirst || ir.Mentions(e, v) })
		switch s := s.(type) {
		case *ir.Loop:
			isSet = s.Index == v
		case *ir.While:
			if sets, uses := followUses(s.Init, v); sets {
				return true, uses // its test comes later
			}
		}
		if isSet || isUsedFirst {
			return isSet, isUsedFirst
		}
		isSet = ir.Is[*ir.If](s) || ir.Is[*ir.Block](s)
		ir.Bodies(s, func(body []ir.Stmt) {
			sets, uses := followUses(body, v)
			isSet, isUsedFirst = isSet && sets, isUsedFirst || uses
		})
		if isSet || isUsedFirst {
			return isSet, isUsedFirst
		}
	}
	return false, false
}
