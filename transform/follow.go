package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/schedule"
	"github.com/restructure/restructure/transform/internal/version"
	"github.com/restructure/restructure/transform/machine"
	"github.com/restructure/restructure/transform/tuning"
)

// This file follows a plan's choices. They only take candidates away, or change the figures of the cost model and the
// machine, so whatever is written has passed the same proofs as without a plan.

// workFactor is how far an eager or a wary choice moves the least work for threads.
const workFactor = 8

// forbidden lists the passes that each way leaves out.
var forbidden = []struct {
	way    tuning.Ways
	passes []string
}{
	{tuning.KeepOrder, append(slices.Clip(reorderSteps), version.Delay, version.Strips)},
	{tuning.NoTiles, []string{schedule.Tile, schedule.Skew}},
	{tuning.NoFusion, []string{version.Fuse}},
	{tuning.NoSimd, []string{version.Simd, version.PartialSums}},
}

// steered returns the options as a choice leaves them.
func steered(options Options, choice tuning.Choice) Options {
	options.NoParallel = options.NoParallel || choice.Has(tuning.NoThreads)
	options.Disable = slices.Clip(options.Disable)
	for _, f := range forbidden {
		if choice.Has(f.way) {
			options.Disable = append(options.Disable, f.passes...)
		}
	}
	if choice.Has(tuning.InOrder) {
		options.Roundoff = 0
	}
	switch {
	case options.MinWork == 0:
	case choice.Has(tuning.Eager):
		options.MinWork = max(options.MinWork/workFactor, 1)
	case choice.Has(tuning.Wary):
		options.MinWork = max(options.MinWork*workFactor, options.MinWork)
	}
	return options
}

// follow steers the planner by a choice, until restore is called.
func (p *planner) follow(choice tuning.Choice) (restore func()) {
	options, before := *p.Options, *p.choice
	*p.Options, *p.choice = steered(p.filePlanner.Options, choice), choice
	return func() { *p.Options, *p.choice = options, before }
}

// followFor is follow with the choice for a loop. One that the planner has made goes by the choice in force.
func (p *planner) followFor(c *candidate) (restore func()) {
	if p.Plan == nil || p.candidates[c.stmt] != c || c.whole != nil {
		return func() {}
	}
	choice, _ := p.choiceFor(c.stmt)
	return p.follow(choice)
}

// choiceFor returns the choice for a loop, or for a call of a routine that only runs loops. A cold one is untouched.
func (p *planner) choiceFor(s ir.Stmt) (choice tuning.Choice, isHot bool) {
	if p.Plan == nil {
		return choice, true
	}
	if entry := p.matched(p.routine).entries[s]; entry != nil {
		return entry.Choice, true
	}
	if p.candidates[s] == nil && p.callsSweep(s) {
		for _, call := range ir.CallsIn([]ir.Stmt{s}) {
			if entry := p.firstEntry(p.program.Callee(call)); entry != nil {
				return entry.Choice, true
			}
		}
	}
	return tuning.Choice{Ways: tuning.Untouched}, false
}

// firstEntry returns that of the first hot loop of a routine, which may be nil.
func (p *planner) firstEntry(r *ir.Routine) *tuning.Loop {
	if r == nil {
		return nil
	}
	for _, loop := range LoopsOf(r) {
		if entry := p.matched(r).entries[loop]; entry != nil {
			return entry
		}
	}
	return nil
}

// whyPlanKeeps says why the plan gives a loop no new code, if that is so.
func (p *planner) whyPlanKeeps(c *candidate) string {
	switch choice, isHot := p.choiceFor(c.stmt); {
	case p.candidates[c.stmt] != c || c.whole != nil: // the planner has made it
	case !isHot:
		return "it is cold: the plan has measured next to no time in it"
	case choice.Has(tuning.Untouched):
		return "the plan keeps it as it is, since no version of it was measurably faster"
	}
	return ""
}

// planChosenFusion is planFusion for the statements that the plan lets a run have. Cold loops may join hot ones.
func (p *planner) planChosenFusion(list []ir.Stmt) (outcome, int) {
	if p.Plan == nil {
		return p.planFusion(list)
	}
	if !p.mayFuse() || !p.mayEndRun(list[0]) {
		return outcome{}, 0
	}
	var choices []tuning.Choice
	end, firstHot := 0, 0
	for ; end < min(len(list), 4*longestRun); end++ {
		choice, isHot := p.choiceFor(list[end])
		if isHot && choice.Has(tuning.Untouched|tuning.NoFusion) {
			break
		}
		if isHot && choices == nil {
			firstHot = end
		}
		if isHot {
			choices = append(choices, choice)
		}
	}
	if choices == nil {
		return outcome{}, 0
	}
	defer p.follow(choices[0])()
	if o, fused := p.planFusion(list[:end]); fused > firstHot {
		return o, fused
	}
	return outcome{}, 0
}

// machine returns the processor that is tuned for, with the caches that the choice takes it to have.
func (p *planner) machine() machine.Description {
	d := p.filePlanner.machine()
	const leastBlock = 16
	switch {
	case d.Block < leastBlock:
	case p.choice.Has(tuning.SmallTiles):
		d.L1, d.L2, d.Block = d.L1/2, d.L2/2, d.Block/2
	case p.choice.Has(tuning.LargeTiles):
		d.L1, d.L2, d.Block = d.L1*2, d.L2*2, d.Block*2
	}
	return d
}

// scheduleOf returns the clause that a choice asks for, or nil.
func scheduleOf(choice tuning.Choice) *ir.Clause {
	switch {
	case choice.Chunk > 0:
		return &ir.Clause{Name: "schedule", Modifier: "dynamic", Arg: ir.NewInt(choice.Chunk, ir.Int32)}
	case choice.Has(tuning.Guided):
		return &ir.Clause{Name: "schedule", Modifier: "guided"}
	}
	return nil
}
