package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file chooses the calls whose summaries are worth making.

// The statements, in a routine and all that it calls, up to which a call is followed whatever
// is among them, and up to which it is followed where it only leads up to a loop.
const (
	fewStatements = 4000
	maxGlanced    = 60
)

// followed returns the callees of a call in a loop if their summaries are to be used.
// Much code that has input, output or unknown calls is left out: the loop stays serial either way.
func (p *Program) followed(call *ir.Call) []*ir.Routine {
	callees := p.Callees(call)
	if slices.ContainsFunc(callees, func(r *ir.Routine) bool {
		return p.isLarger(r, fewStatements) && (p.ReachOf(r).Transfers || p.ReachOf(r).Open || p.LeadsToIndirect(r))
	}) {
		return nil
	}
	return callees
}

// glanced returns the callees of a call unless one leads to more statements than limit.
func (p *Program) glanced(call *ir.Call, limit int) []*ir.Routine {
	callees := p.Callees(call)
	if slices.ContainsFunc(callees, func(r *ir.Routine) bool { return p.isLarger(r, limit) }) {
		return nil
	}
	return callees
}

// isLarger spares the file's own routines, unless they lead to a call through a variable.
func (p *Program) isLarger(r *ir.Routine, limit int) bool {
	return (!p.IsOwn(r) || p.LeadsToIndirect(r)) && p.ReachOf(r).Size > limit
}
