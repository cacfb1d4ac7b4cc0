package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// Gap is a reason why a call has no summary.
type Gap uint8

const (
	// Unfollowed is control flow that the analysis gave up on, or a gap that was not found.
	Unfollowed Gap = iota
	Undefined
	Indirect
	Entered
	Unreadable
	Wrapping
	Mismatched
	Recursive
	Oversized
	OverBudget
)

// FirstGap returns the nearest call, this one or one below it, that has no summary.
func (p *Program) FirstGap(call *ir.Call) (*ir.Call, Gap) {
	calls := []*ir.Call{call}
	for _, r := range p.reachFrom(p.Callees(call)...).routines {
		calls = append(calls, p.linked.outlines[r].calls...)
	}
	for _, below := range calls {
		if gap, found := p.gapAt(below); found {
			return below, gap
		}
	}
	return call, Unfollowed
}

func (p *Program) gapAt(call *ir.Call) (gap Gap, found bool) {
	name, callees := calleeName(call), p.Callees(call)
	// Only routines that the analysis has met are asked, so that a report costs it nothing.
	met := func(test func(*routine) bool) bool {
		return slices.ContainsFunc(callees, func(r *ir.Routine) bool { return p.routines[r] != nil && test(p.routines[r]) })
	}
	switch {
	case name == nil:
		return Indirect, true
	case len(p.definitionsOf(name)) == 0 && p.isEntry(name):
		return Entered, true
	case len(p.definitionsOf(name)) == 0:
		return Undefined, !isOutputCall(call) && !slices.Contains(stoppers, name.Symbol)
	case slices.ContainsFunc(p.definitionsOf(name), func(r *ir.Routine) bool { return r.Unreadable }):
		return Unreadable, true
	case len(callees) == 0, met(func(r *routine) bool { return r.summary != nil && !p.passesCleanly(call, r) }):
		return Mismatched, true
	case slices.ContainsFunc(callees, func(r *ir.Routine) bool { return r.PresumesNoWrap }):
		return Wrapping, true
	case slices.ContainsFunc(callees, p.CallsItself):
		return Recursive, true
	case slices.ContainsFunc(callees, func(r *ir.Routine) bool { return p.reachOf(r).indirect }):
		// The call through a variable, further down, is the one to name.
		return Unfollowed, false
	case p.followed(call) == nil:
		return Oversized, true
	case met(func(r *routine) bool { return r.oversized }):
		return OverBudget, true
	}
	return Unfollowed, met(func(r *routine) bool { return r.summarizing && r.summary == nil })
}

func (p *Program) isEntry(name *ir.RoutineRef) bool {
	isNamed := func(s ir.Stmt) bool { entry, ok := s.(*ir.Entry); return ok && entry.Symbol == name.Symbol }
	return slices.ContainsFunc(p.linked.files, func(file *ir.File) bool {
		return slices.ContainsFunc(file.Routines, func(r *ir.Routine) bool { return slices.ContainsFunc(r.Body, isNamed) })
	})
}
