package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// Gap is a reason why a call has no summary.
type Gap uint8

const (
	// Unfollowed is control flow that the analysis gave up on, or a gap that was not found.
	Unfollowed Gap = iota
	// Undefined routines are in none of the files, Indirect ones are called through a variable, and Entered ones
	// at an ENTRY.
	Undefined
	Indirect
	Entered
	Unreadable
	// Wrapping routines have subscripts or bounds that may wrap around.
	Wrapping
	// Mismatched calls do not pass what the routine declares.
	Mismatched
	Recursive
	// Allocating calls get or free memory that is not seen to live and die in one iteration.
	Allocating
	// Oversized routines are in another file, and beyond this file's budget for those.
	Oversized
	// OverBudget routines touch too much even for a widened summary.
	OverBudget
)

// FirstGap returns the nearest call, this one or one below it, that has no summary.
func (p *Program) FirstGap(call *ir.Call) (first *ir.Call, gap Gap) {
	// Most allocations are followed, so one is blamed only for lack of another cause.
	first, gap = call, Unfollowed
	for _, next := range p.callsFrom(call) {
		switch cause, found := p.gapAt(next); {
		case found && cause != Allocating:
			return next, cause
		case found && gap != Allocating:
			first, gap = next, cause
		}
	}
	return first, gap
}

// callsFrom lists a call and those below it, the nearest first.
func (p *Program) callsFrom(call *ir.Call) []*ir.Call {
	all := []*ir.Call{call}
	for r := range p.Reach(p.Callees(call)...) {
		all = append(all, p.OutlineOf(r).Calls...)
	}
	return all
}

func (p *Program) gapAt(call *ir.Call) (gap Gap, found bool) {
	name, callees := syntax.CalleeName(call), p.Callees(call)
	// Only routines that the analysis has met are asked, so that a report costs it nothing.
	met := func(test func(*routineFacts) bool) bool {
		return slices.ContainsFunc(callees, func(r *ir.Routine) bool {
			return p.routines[r] != nil && test(p.routines[r])
		})
	}
	misfits := func(r *routineFacts) bool { return r.summary != nil && !p.passesCleanly(call, r) }
	switch {
	case name == nil:
		return Indirect, true
	case len(p.DefinitionsOf(name)) == 0 && p.IsEntry(name):
		_, at := p.EntryOf(call)
		return Entered, p.entries[at] == nil || p.entries[at].summary == nil || misfits(p.entries[at])
	case p.ModelOf(call) == calls.Reserves || p.ModelOf(call) == calls.Releases:
		return Allocating, true
	case len(p.DefinitionsOf(name)) == 0:
		return Undefined, !calls.IsOutput(call) && !calls.IsStopper(name) && p.ModelOf(call) == calls.Unmodelled
	case slices.ContainsFunc(p.DefinitionsOf(name), func(r *ir.Routine) bool { return r.Unreadable }):
		return Unreadable, true
	case len(callees) == 0 || met(misfits):
		return Mismatched, true
	case slices.ContainsFunc(callees, func(r *ir.Routine) bool { return r.PresumesNoWrap }):
		return Wrapping, true
	case met(func(r *routineFacts) bool { return r.summary == nil && p.CallsItself(r.code) }):
		return Recursive, true
	case slices.ContainsFunc(callees, func(r *ir.Routine) bool { return p.TraitsOf(r).Indirect }):
		// The call through a variable, further down, is the one to name.
		return Unfollowed, false
	case met(func(r *routineFacts) bool { return r.gap == Oversized }):
		return Oversized, true
	case met(func(r *routineFacts) bool { return r.gap == OverBudget }):
		return OverBudget, true
	}
	return Unfollowed, met(func(r *routineFacts) bool { return r.summarizing && r.summary == nil })
}
