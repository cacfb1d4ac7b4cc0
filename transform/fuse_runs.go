package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file finds the runs of neighbouring statements that are worth an attempt at fusion.

const (
	// longestRun bounds the loops of one run.
	longestRun = 12
	// fusionSteps bounds the linear systems that all the attempts in one routine may solve.
	fusionSteps = 60000
	// failedInlinings bounds the attempts that inline calls for nothing, which takes much work and few steps.
	failedInlinings = 6
)

// planFusion fuses the longest run that starts a list, and returns its length, or 0.
func (p *planner) planFusion(list []ir.Stmt) (outcome, int) {
	if !p.mayFuse() || !p.mayEndRun(list[0]) {
		return outcome{}, 0
	}
	for end := p.reachOfRun(list); end > 1 && p.fusionSpent < fusionSteps; end-- {
		if run := list[:end]; p.mayEndRun(run[end-1]) && p.isChain(run) && p.isOneText(run) {
			start := p.program.Steps()
			o, ok := p.planRun(run)
			p.fusionSpent += p.program.Steps() - start
			if ok {
				return o, end
			}
			if slices.ContainsFunc(run, p.callsSweep) {
				p.fusionSpent += fusionSteps / failedInlinings
			}
		}
	}
	return outcome{}, 0
}

// mayFuse leaves out the routines whose loops have options of their own, and the programs that could tell which
// operations ran, or whose subscripts may wrap around.
func (p *planner) mayFuse() bool {
	return p.enabled(version.Fuse) && !p.keepsOrder && len(p.routine.Hints) == 0 && !p.file.WatchesExceptions &&
		!p.file.SignedWraps
}

func (p *planner) mayEndRun(s ir.Stmt) bool {
	assignment, assigns := s.(*ir.Assign)
	return p.isSweep(s) || assigns && ir.Is[*ir.Index](assignment.Target)
}

// isSweep reports whether a statement is a loop, or calls a routine that only runs loops.
func (p *planner) isSweep(s ir.Stmt) bool { return p.candidates[s] != nil || p.callsSweep(s) }

// reachOfRun counts the statements at the start of a list that could be parts of a run with two sweeps or more.
func (p *planner) reachOfRun(list []ir.Stmt) int {
	var sweeps []ir.Stmt
	end := 0
	for ; end < len(list) && len(sweeps) < longestRun && end < 4*longestRun; end++ {
		s := list[end]
		if p.isSweep(s) {
			sweeps = append(sweeps, s)
		} else if len(sweeps) == 0 && !p.mayEndRun(s) || !mayStandInRun(s) {
			break
		}
	}
	if len(sweeps) < 2 {
		return 0
	}
	for i, s := range sweeps {
		if c := p.candidates[s]; c != nil && !p.isFusible(c) {
			if i < 2 {
				return 0
			}
			return slices.Index(list, s)
		}
	}
	return end
}

func mayStandInRun(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Assign, *ir.Declare, *ir.Continue, *ir.LabelDef:
		return true
	case *ir.Declaration:
		return s.Label != nil // a FORMAT
	case *ir.Eval:
		call, ok := s.X.(*ir.Call)
		return ok && !call.ByReference && len(call.Args) == 1 // which may be free
	}
	return false
}

// isFusible reports whether a loop is counted, and parallel as it stands unless its arrays overlap.
func (p *planner) isFusible(c *candidate) bool {
	array := c.arrayOf()
	if array != nil && (array.Rounds || array.Multiplies || p.isTiny(c) || p.isOneOfManyMoves(c)) {
		return false
	}
	if p.analyse(c); c.nest == nil || c.inPlace != nil || c.isSettled || p.whyUneditable(c) != "" {
		return false
	}
	form, facts := p.formOf(c), c.nest.Facts
	isOwn := func(d *deps.Dependence) bool { return !d.Aliased }
	isLeftAlone := func(s ir.Stmt) bool { return p.candidates[s] != nil && p.candidates[s].leftAlone != "" }
	// A reduction may end a run, since its total starts from a constant.
	isBare := len(form.Before)+len(form.After) == 0 || array != nil && isReduction(array)
	return isBare && len(facts.Obstacles) == 0 &&
		!slices.ContainsFunc(facts.Carried, isOwn) && !ir.ContainsStmt([]ir.Stmt{c.stmt}, isLeftAlone)
}

// formOf returns the form of a loop as it was read, before anything was hoisted.
func (p *planner) formOf(c *candidate) *counted.Form {
	if c.isOfArrays() {
		return c.counted
	}
	return p.forms.FormOf(c.stmt)
}

// isChain reports whether a run has two sweeps, and each end of it shares an array with the rest.
func (p *planner) isChain(run []ir.Stmt) bool {
	first := slices.IndexFunc(run, p.isSweep)
	if first < 0 || !slices.ContainsFunc(run[first+1:], p.isSweep) {
		return false
	}
	shares := func(end, rest []ir.Stmt) bool {
		return ir.ContainsExpr(end, func(e ir.Expr) bool {
			v := ir.VarOf(e)
			return v != nil && (v.Type.Kind == ir.Array || v.Type.Kind == ir.Pointer) && ir.IsNamedIn(rest, v)
		})
	}
	last := len(run) - 1
	// Routines may share arrays that no call names.
	return slices.ContainsFunc(run, p.callsSweep) || shares(run[:1], run[1:]) && shares(run[last:], run[:last])
}

// isOneText reports whether neighbouring statements can be replaced together, and copied to before the first.
func (p *planner) isOneText(run []ir.Stmt) bool {
	span := spanOf(run)
	isFixed := func(s ir.Stmt) bool {
		at := s.At()
		return !ir.Is[*ir.LabelDef](s) &&
			(at.Pinned || at.Generated || !at.HasText() || at.Span.Source != p.file.Source)
	}
	if slices.ContainsFunc(run, isFixed) || p.closesLoopAround(span) {
		return false
	}
	if !ir.IsSealed(run, ir.CountJumps(p.routine.Body)) || p.results[p.routine].Repairs.Touches(span) {
		return false
	}
	for i, s := range run[1:] {
		between := ir.Span{Source: span.Source, Start: run[i].At().Span.End, End: s.At().Span.Start}
		if between.Start <= between.End && p.file.HasDirectiveIn(between) {
			return false
		}
	}
	return true
}

func spanOf(list []ir.Stmt) ir.Span {
	span := list[0].At().Span
	span.End = list[len(list)-1].At().Span.End
	return span
}
