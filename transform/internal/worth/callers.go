package worth

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds the calls that are likely to be all of a routine's, also where a library is out of sight.

// IsMain reports whether a routine is a main program.
func IsMain(r *ir.Routine) bool { return r.Kind == ir.MainProgram || r.Symbol == "main" && !r.Private }

// Callers returns the calls of a routine, or nil if there may well be others. What is out of sight of a main program
// is taken for libraries, which do not call back.
func (g *Gauge) Callers(r *ir.Routine) []deps.Call {
	if calls := g.program.Callers(r); calls != nil || g.isLibrary || g.program.IsClosed() || r.Escapes {
		return calls
	}
	g.runningWith(r)
	isIdle := func(call deps.Call) bool { return !g.isRunning[call.Caller] && !call.Caller.Escapes }
	if !g.isRunning[r] {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g.program.CallersInSight(r)), isIdle)
}

// runningWith returns the routines that the main program leads to, once one of them has been asked about.
func (g *Gauge) runningWith(r *ir.Routine) []*ir.Routine {
	if g.running != nil {
		return g.running
	}
	main := g.mainAbove(r)
	if main == nil {
		return nil
	}
	g.running, g.isRunning[main] = []*ir.Routine{main}, true
	for i := 0; i < len(g.running); i++ {
		for _, call := range ir.CallsIn(g.running[i].Body) {
			if callee := g.program.Callee(call); callee != nil && !g.isRunning[callee] {
				g.running, g.isRunning[callee] = append(g.running, callee), true
			}
		}
	}
	return g.running
}

// mainAbove returns a main program that leads to a routine, or nil.
func (g *Gauge) mainAbove(r *ir.Routine) *ir.Routine {
	if IsMain(r) {
		return r
	}
	if g.searched[r] {
		return nil
	}
	g.searched[r] = true
	for _, call := range g.program.CallersInSight(r) {
		if main := g.mainAbove(call.Caller); main != nil {
			return main
		}
	}
	return nil
}

// isRepeated reports whether some loop over steps in time leads to a routine.
func (g *Gauge) isRepeated(r *ir.Routine, seen map[*ir.Routine]bool) bool {
	if seen[r] {
		return false
	}
	seen[r] = true
	return slices.ContainsFunc(g.Callers(r), func(call deps.Call) bool {
		caller := g.read(call.Caller)
		isInSteps := func(at place) bool { return at.isLoopBody() && caller.takesSteps(at.owner) }
		return slices.ContainsFunc(caller.placesOf(call.Expr), isInSteps) || g.isRepeated(call.Caller, seen)
	})
}

// targetsOf returns the routines that the program stores in the member through which a call is made.
func (r *reading) targetsOf(call *ir.Call) []*ir.Routine {
	pointer := ir.Bare(call.Callee)
	if target, ok := pointer.(*ir.Deref); ok {
		pointer = ir.Bare(target.X)
	}
	member, ok := pointer.(*ir.Member)
	if !ok {
		return nil
	}
	if r.targets == nil && r.runningWith(r.routine) != nil {
		r.targets = map[field][]*ir.Routine{}
		for _, routine := range r.running {
			ir.Walk(routine.Body, r.noteTarget)
		}
	}
	return r.targets[field(member.Field.Name)]
}

func (g *Gauge) noteTarget(s ir.Stmt) bool {
	if store, ok := s.(*ir.Assign); ok && ir.Is[*ir.Member](store.Target) && len(ir.CallsIn([]ir.Stmt{s})) == 0 {
		member := field(store.Target.(*ir.Member).Field.Name)
		ir.Inspect(store.Value, func(e ir.Expr) bool {
			if name, ok := e.(*ir.RoutineRef); ok {
				g.targets[member] = ir.AppendNew(g.targets[member], g.program.DefinitionsOf(name)...)
			}
			return true
		})
	}
	return true
}
