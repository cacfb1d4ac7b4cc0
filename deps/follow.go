package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file chooses the calls whose summaries are worth making. A call in a loop is followed through any amount of
// code, while the file's budget lasts.

const (
	// maxGlanced is the statements, in a routine and all that it calls, up to which a call
	// is followed where it only leads up to a loop, or once the budget is spent.
	maxGlanced = 60
	// maxForeignSteps is what one file may spend on summarizing the routines of others.
	maxForeignSteps = 5_000_000
)

// isPastBudget reports whether the file can no longer afford the summary of another file's routine. Code with input,
// output or unknown calls seldom frees a loop, so it must leave half the budget to the rest.
func (p *Program) isPastBudget(r *ir.Routine) bool {
	budget := maxForeignSteps
	if traits := p.TraitsOf(r); traits.Transfers || traits.MayRunAnything() {
		budget /= 2
	}
	return p.foreignSteps > budget && p.RunsMoreThan(r, maxGlanced)
}

// glanced returns the callees of a call that only leads up to a loop, unless they are too big for that.
// The file's own routines are summarized in any case, unless they lead to a call through a variable.
func (p *Program) glanced(call *ir.Call) []*ir.Routine {
	isTooBig := func(r *ir.Routine) bool {
		return (!p.IsOwn(r) || p.TraitsOf(r).Indirect) && p.RunsMoreThan(r, maxGlanced)
	}
	if callees := p.Callees(call); !slices.ContainsFunc(callees, isTooBig) {
		return callees
	}
	return nil
}
