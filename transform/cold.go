package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
)

// This file finds, in a program that is all in sight, the loops that a new version would not repay: those that never
// run, or that run once and do little. A wrong answer costs time, never correctness.

const whyPreparation = "its nest makes one pass over its arrays, once, which is not worth a second version"

// whyCold says why a loop is to get no version at all, if that is so.
func (p *planner) whyCold(c *candidate) string {
	// A file without the main program may serve other programs too.
	if c.nest.MinWork > 0 && slices.ContainsFunc(p.file.Routines, isMain) &&
		p.isNeverCalled(p.routine, map[*ir.Routine]bool{}) {
		return "the program never calls " + p.routine.Name
	}
	for outer := c.outer; outer != nil; outer = outer.outer {
		if outer.nest != nil && p.isPreparation(outer) {
			return whyPreparation
		}
	}
	return ""
}

func (u *filePlanner) isNeverCalled(r *ir.Routine, seen map[*ir.Routine]bool) bool {
	if seen[r] {
		return true
	}
	seen[r] = true
	if !u.program.IsClosed() || u.program.SeesAllCallers(r) || isMain(r) || slices.Contains(u.program.Escaping(), r) {
		return false
	}
	for _, call := range u.program.CallersInSight(r) {
		if !u.isNeverCalled(call.Caller, seen) {
			return false
		}
	}
	return true
}

func isMain(r *ir.Routine) bool { return r.Kind == ir.MainProgram || r.Symbol == "main" && !r.Private }

// manyLoops stands for two or more loops around a statement, or for a number that is not known.
const manyLoops = 2

// loopsAround counts the loops that repeat one, in its routine and in the callers, up to manyLoops.
func (p *planner) loopsAround(c *candidate) int {
	count := p.loopsAroundCalls(p.routine, map[*ir.Routine]int{})
	span := c.stmt.At().Span
	ir.Walk(p.routine.Body, func(s ir.Stmt) bool {
		around := s.At().Span
		if ir.IsLoop(s) && around != span && around.Source == span.Source && around.Start <= span.Start &&
			span.End <= around.End {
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
	calls := u.program.Callers(r)
	if len(calls) == 0 && !isMain(r) {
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

// isPreparation reports whether a nest runs once, takes about as long as touching its arrays does, and belongs to a
// program with nests that are two loops deeper.
func (p *planner) isPreparation(c *candidate) bool {
	// lightWork is the most operations in an iteration for which memory sets the pace.
	const lightWork = 60
	n := c.nest
	isGuessed := n.MinWork > 0 && p.Plan == nil
	if !isGuessed || !p.program.IsClosed() || len(ir.CallsIn(n.Loop.Body)) > 0 || !p.runsOnce(c) {
		return false
	}
	leading, _ := n.Shape().Work()
	if len(leading.Levels) == 0 || leading.Constant > lightWork {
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
	main := p.routine
	for !isMain(main) {
		main = p.program.Callers(main)[0].Caller
	}
	known := map[*ir.Routine]int{}
	return len(swept) > 0 && p.depthOf(main.Body, known) >= p.depthOf([]ir.Stmt{c.stmt}, known)+2
}

// depthOf returns how deeply some statements and their callees nest loops whose lengths only the run knows.
func (u *filePlanner) depthOf(list []ir.Stmt, known map[*ir.Routine]int) (deepest int) {
	for _, s := range list {
		depth := u.depthOf(ir.BodyOf(s), known)
		ir.Exprs(s, func(e ir.Expr) {
			for _, call := range ir.CallsIn([]ir.Stmt{&ir.Eval{X: e}}) {
				depth = max(depth, u.depthOfRoutine(u.program.Callee(call), known))
			}
		})
		if hasAnyLength(s) {
			depth++
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

func (u *filePlanner) depthOfRoutine(r *ir.Routine, known map[*ir.Routine]int) int {
	if _, asked := known[r]; !asked && r != nil {
		known[r] = 0 // for a recursive call
		known[r] = u.depthOf(r.Body, known)
	}
	return known[r]
}
