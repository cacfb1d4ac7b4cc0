package calls

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file finds the routines that the program's own OpenMP directives run on threads.

var workSharing = []string{"for", "sections", "single", "workshare", "barrier"}

// SharesWork reports whether a routine has a directive that needs all the threads of its caller's team.
func (g *Graph) SharesWork(r *ir.Routine) (shares bool) {
	ir.Walk(r.Body, func(s ir.Stmt) bool {
		directive, ok := s.(*ir.OpenMP)
		if !ok {
			return true
		}
		if startsThreads(directive) {
			return false
		}
		first, _, _ := strings.Cut(directive.Construct, " ")
		shares = shares || slices.Contains(workSharing, first)
		return true
	})
	return shares
}

func startsThreads(directive *ir.OpenMP) bool {
	return strings.Contains(directive.Construct, "parallel") || strings.HasPrefix(directive.Construct, "task")
}

// RunsOnOwnThreads reports whether the program's own directives show that several threads may be in a routine at once.
func (view *View) RunsOnOwnThreads(r *ir.Routine) bool {
	if view.threaded == nil {
		var roots []*ir.Routine
		for caller := range view.routines {
			roots = append(roots, view.calledByThreads(caller)...)
		}
		view.threaded = view.reachSet(roots...)
	}
	callsIndirectly := func(r *ir.Routine) bool { return view.TraitsOf(r).Indirect }
	return view.threaded.has[r] || r.Escapes && slices.ContainsFunc(view.threaded.list, callsIndirectly)
}

// calledByThreads returns the routines that a routine's parallel regions call, or the routine itself if it shares work.
func (view *View) calledByThreads(r *ir.Routine) (called []*ir.Routine) {
	if view.SharesWork(r) {
		return []*ir.Routine{r}
	}
	ir.Walk(r.Body, func(s ir.Stmt) bool {
		directive, ok := s.(*ir.OpenMP)
		if ok && startsThreads(directive) {
			called = append(called, view.calledIn(directive.Body)...)
			return false
		}
		return true
	})
	return called
}

func (view *View) calledIn(list []ir.Stmt) (called []*ir.Routine) {
	ir.WalkExprs(list, func(e ir.Expr) bool {
		if name, ok := e.(*ir.RoutineRef); ok {
			called = append(called, view.DefinitionsOf(name)...)
		}
		if call, ok := e.(*ir.Call); ok && isIndirect(call) {
			for _, name := range view.passed {
				called = append(called, view.DefinitionsOf(name)...)
			}
		}
		return true
	})
	return called
}
