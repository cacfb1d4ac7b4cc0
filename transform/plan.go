package transform

import (
	"math"
	"slices"
	"sync"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/panel"
)

// This file chooses, from the outermost loop inwards, the edits that the cost model expects to be fastest.

// outcome is a choice of edits. Nothing is reported until its commits are run.
type outcome struct {
	edits   []ir.Edit
	commits []func()
	threads bool
	saving  cost.Saving
	// leavesMuch is set if its size tests may send a big nest to the original.
	leavesMuch bool
	// member is set if the outcome is one loop that could share a region.
	member *member
}

func (o *outcome) add(other outcome) {
	o.edits = append(o.edits, other.edits...)
	o.commits = append(o.commits, other.commits...)
	o.threads = o.threads || other.threads
	o.leavesMuch = o.leavesMuch || other.leavesMuch
	o.saving = o.saving.Plus(other.saving)
}

// plan chooses edits for the loops in list, from the outside in.
func (p *planner) plan(list []ir.Stmt) (o outcome) {
	shared := &region{planner: p}
	for i := 0; i < len(list); i++ {
		s := list[i]
		next, fused := p.planChosenFusion(list[i:])
		if fused > 0 {
			i += fused - 1
		} else if c := p.candidates[s]; c != nil {
			next = p.planLoop(c)
		} else {
			next = p.planInside(s)
		}
		if next.member != nil {
			o.add(shared.add(next, list[:i]))
			continue
		}
		if len(next.edits) == 0 && len(next.commits) == 0 && ir.IsSimple(s) {
			continue // the region may reach past it
		}
		o.add(shared.close())
		o.add(next)
	}
	o.add(shared.close())
	return o
}

// planInside chooses edits for the loops inside a statement, which stays as it is.
func (p *planner) planInside(s ir.Stmt) (o outcome) {
	ir.Bodies(s, func(body []ir.Stmt) { o.add(p.plan(body)) })
	if c := p.candidates[s]; c != nil && len(o.edits) > 0 {
		known := int64(-1)
		if c.nest != nil {
			known = c.nest.Levels()[0].Known
		}
		o.saving = o.saving.Repeated(known)
	}
	return o
}

// planLoop compares the ways to run a loop, among them leaving it alone and planning the loops inside it.
func (p *planner) planLoop(c *candidate) outcome {
	if why := p.whyPlanKeeps(c); why != "" {
		c.whyNotThreaded = why
		return p.planInside(c.stmt)
	}
	defer p.followFor(c)()
	if c.isOfArrays() {
		return p.planArrays(c)
	}
	p.consider(c)
	if c.nest == nil {
		return p.planInside(c.stmt)
	}
	if why := p.whyUneditable(c); why != "" {
		c.whyNotThreaded = why
		return p.planInside(c.stmt)
	}
	k := &contest{planner: p, c: c, time: math.Inf(1)}
	k.inside = sync.OnceValue(func() outcome { return p.planInside(c.stmt) })
	k.enterUnjammed()
	if panel.ChoosesPivots(c.nest) { // then the scheduler can tile the updates, but not pack them
		k.enterDelayedUpdates()
		k.enterNewOrders()
	} else {
		k.enterNewOrders()
		k.enterDelayedUpdates()
	}
	k.enterPartialSums()
	k.enterThreads()
	k.enterLanes()
	return k.winner()
}

func (p *planner) whyUneditable(c *candidate) string {
	at := c.stmt.At()
	crosses := func(group ir.Conditional) bool {
		return group.Span.Overlaps(at.Span) && !at.Span.Encloses(group.Span) && !group.Span.Encloses(at.Span)
	}
	holds := func(offset int) bool { return at.Span.Start <= offset && offset < at.Span.End }
	switch {
	case p.routine.Pure:
		return "a PURE routine may hold no directives"
	case at.Pinned || at.Origin != ir.Written || at.Span.Source != p.file.Source:
		return "its text cannot be changed here: it is in an included file or a macro, or under a pragma"
	case c.arrayOf() != nil && p.closesLoopAround(at.Span):
		return "it is the last statement of the DO loop around it"
	case c.arrayOf() != nil && slices.ContainsFunc(p.file.Anchors, holds):
		return "it holds #define, #undef, #include or __LINE__"
	case closesOuterLoop(c):
		return "its first statement is the last of the DO loop around it"
	case !p.canTestOptimization() && p.overflowsUnoptimized(c.stmt):
		return "gfortran -O0 would put its COMMON blocks on the threads' stacks; build it through the launcher"
	case p.results[p.routine].Repairs.Touches(at.Span):
		return "it holds a statement that is changed to keep a big array off the stack"
	case len(p.file.DormantLines) > 0 &&
		slices.ContainsFunc(p.file.Includes, func(i ir.Include) bool { return i.Line.Overlaps(at.Span) }):
		return "it includes a file, and this one has comments that -fopenmp would compile"
	case slices.ContainsFunc(p.file.Conditionals, crosses):
		return "an #if group starts or ends inside it"
	}
	return ""
}

func closesOuterLoop(c *candidate) bool {
	cycle, ok := c.stmt.(*ir.Cycle)
	if !ok || c.outer == nil {
		return false
	}
	outer, ok := c.outer.stmt.(*ir.Loop)
	return ok && outer.Terminal != nil && outer.Terminal.Number == cycle.Head.Number
}
