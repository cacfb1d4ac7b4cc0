package transform

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
	"github.com/restructure/restructure/transform/internal/worth"
)

// This file finds the loops that a new version would not repay: those that never run, and those that package worth
// finds to be a small part of any run. A wrong answer costs time, never correctness.

var whySpared = map[worth.Reason]string{
	worth.TooSmall:    "every call passes it a constant size that is too small for a version",
	worth.Interactive: "it is short and runs a few times for each command, so a version is not worth its lines",
	worth.Dwarfed: "other loops over the same sizes do far more work, so a version is not worth its lines; " +
		"restructure tune measures that",
	worth.Covered: "it runs mostly inside threaded loops, so a version is not worth its lines; " +
		"restructure tune measures that",
}

// whyNeverRuns says why a loop is to get no version at all, if that is so.
func (p *planner) whyNeverRuns(c *candidate) string {
	// A file without the main program may serve other programs too.
	if c.nest.MinWork > 0 && slices.ContainsFunc(p.file.Routines, worth.IsMain) &&
		p.isNeverCalled(p.routine, map[*ir.Routine]bool{}) {
		return "the program never calls " + p.routine.Name
	}
	return ""
}

// whyNotWorthLines says why an edit is too long for what its version can gain, if that is so. A plan knows better, and
// so does a user who has asserted something of the loop.
func (p *planner) whyNotWorthLines(c *candidate, v *version.Version, edit ir.Edit, guard ir.Expr) string {
	if c.nest.MinWork == 0 || p.Plan != nil || len(c.nest.Effort.Trusts) > 0 || len(p.Selection.Only) > 0 {
		return ""
	}
	for outer := c.outer; outer != nil && v.HasThreads(); outer = outer.outer {
		if outer.spared != worth.None {
			return whySpared[outer.spared] // threads do no better further in
		}
	}
	q := p.question(c, v, edit)
	q.Guard = guard
	reason := p.gauge.Judge(q)
	if reason > worth.TooSmall { // another version has another guard
		c.spared = reason
	}
	return whySpared[reason]
}

func (p *planner) question(c *candidate, v *version.Version, edit ir.Edit) worth.Question {
	// Any version brings a marker and declarations, and costs its reader a look at the lines around it.
	const aroundCode, leastOverhead, idleDirective = 4, 25, 30
	q := worth.Question{
		Routine: p.routine, Text: cmp.Or(c.whole, c).stmt.At().Span, Guarded: p.guardedLoop,
		Most: omp.MostWork(c.nest), NeedsThreads: v.HasThreads(),
	}
	leading, _ := c.nest.Shape().Work()
	q.IsSingle = len(leading.Levels) <= 1
	switch {
	case writesLoop(edit):
		q.Lines, q.IsOnePass = worth.Lines(edit.New)+aroundCode, isOnePass(c.nest)
	case isOnlyLanes(c, v):
		q.Lines = idleDirective
	}
	// A directive for threads is always worth its lines, since they also place the pages that they touch first. Inside
	// other threads it would only cost time.
	q.Overhead = max(q.Lines-worth.Lines([]ir.Stmt{c.nest.Loop}), leastOverhead)
	if (v.HasThreads() || v.Has(reorderSteps...)) && p.program.Callers(p.routine) != nil {
		q.HasThreads = p.hasThreads
	}
	return q
}

// writesLoop reports whether an edit does more than put directives and tests on the text as it stands.
func writesLoop(edit ir.Edit) (writes bool) {
	ir.Walk(edit.New, func(s ir.Stmt) bool {
		writes = writes || ir.IsLoop(s)
		return !ir.Is[*ir.Verbatim](s)
	})
	return writes
}

// isOnePass reports whether a nest takes about as long as touching its arrays does.
func isOnePass(n *pass.Nest) bool {
	// lightWork is the most operations in an iteration for which memory sets the pace.
	const lightWork = 60
	leading, _ := n.Shape().Work()
	if len(leading.Levels) == 0 || leading.Constant > lightWork || len(ir.CallsIn(n.Loop.Body)) > 0 {
		return false
	}
	// Some element must be another in every iteration of the whole nest.
	var swept []*ir.Index
	for i, position := range leading.Levels {
		loop, ok := n.Levels()[position].Stmt.(*ir.Loop)
		if !ok {
			return false
		}
		own := pass.Swept(loop)
		if i > 0 {
			own = slices.DeleteFunc(own, func(e *ir.Index) bool { return !slices.Contains(swept, e) })
		}
		swept = own
	}
	return len(swept) > 0
}

// hasThreads reports whether a loop of any routine gets threads, behind a guard or not.
func (u *filePlanner) hasThreads(r *ir.Routine, loop ir.Stmt) bool {
	// To find out takes planning the routine, which these seldom repay.
	if ir.Is[*ir.Cycle](loop) || slices.ContainsFunc(ir.BodyOf(loop), ir.IsStmt[*ir.IO]) {
		return false
	}
	c := u.plannerOf(u.program.FileOf(r)).planned(r).candidates[loop]
	return c != nil && slices.Contains(c.report.Actions, version.Threads)
}

func (u *filePlanner) isNeverCalled(r *ir.Routine, seen map[*ir.Routine]bool) bool {
	if seen[r] {
		return true
	}
	seen[r] = true
	if !u.program.IsClosed() || u.program.SeesAllCallers(r) || worth.IsMain(r) ||
		slices.Contains(u.program.Escaping(), r) {
		return false
	}
	for _, call := range u.program.CallersInSight(r) {
		if !u.isNeverCalled(call.Caller, seen) {
			return false
		}
	}
	return true
}

// manyLoops stands for two or more loops around a statement, or for a number that is not known.
const manyLoops = 2

// loopsAround counts the loops that repeat one, in its routine and in the callers, up to manyLoops.
func (p *planner) loopsAround(c *candidate) int {
	count := p.loopsAroundCalls(p.routine, map[*ir.Routine]int{})
	span := c.stmt.At().Span
	ir.Walk(p.routine.Body, func(s ir.Stmt) bool {
		if around := s.At().Span; ir.IsLoop(s) && around != span && around.Encloses(span) {
			count++
		}
		return true
	})
	return min(count, manyLoops)
}

func (p *planner) runsOnce(c *candidate) bool { return p.loopsAround(c) == 0 }

func (u *filePlanner) loopsAroundCalls(r *ir.Routine, known map[*ir.Routine]int) (most int) {
	if count, asked := known[r]; asked {
		return count
	}
	known[r] = manyLoops // for a recursive call
	calls := u.gauge.Callers(r)
	if len(calls) == 0 && !worth.IsMain(r) {
		return manyLoops
	}
	for _, call := range calls {
		count := u.loopsAroundCalls(call.Caller, known)
		ir.Walk(call.Caller.Body, func(s ir.Stmt) bool {
			holds := ir.ContainsExpr([]ir.Stmt{s}, func(e ir.Expr) bool { return e == ir.Expr(call.Expr) })
			if holds && ir.IsLoop(s) {
				count++
			}
			return holds
		})
		if most = max(most, count); most >= manyLoops {
			break
		}
	}
	known[r] = most
	return most
}
