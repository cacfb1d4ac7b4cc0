package transform

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/schedule"
	"github.com/restructure/restructure/transform/machine"
)

// reorderSteps are the ways to run a nest's iterations in another order.
var reorderSteps = []string{schedule.Interchange, schedule.Tile, schedule.Skew, schedule.Pack}

// MachineNames lists the processors that [Options.Machine] may name.
func MachineNames() []string { return machine.Names() }

// IsMachine reports whether name is one of [MachineNames], "native", or a value of
// -march that stands for one.
func IsMachine(name string) bool {
	_, known := machine.Named(name)
	return known
}

func (u *unit) machine() machine.Description {
	description, known := machine.Named(u.Machine)
	if !known {
		description, _ = machine.Named(machine.Names()[0])
	}
	return description
}

// planReordered returns the edit that runs a nest in a better order, if there is one.
func (p *planner) planReordered(c *candidate, planInside func() outcome) (outcome, bool) {
	v := c.nest.newOrder()
	if v != nil && v.hasThreads() && p.whyNoThreads() != "" {
		serial := *c.nest
		serial.NoParallel = true
		v = serial.newOrder()
	}
	if v == nil {
		return outcome{}, false
	}
	// What is left to the original is small, unless it is a sweep that fits the cache.
	o, whyNot := p.apply(c, v, nil, func() outcome {
		if !slices.Contains(v.actions, schedule.Tile) || slices.Contains(v.actions, schedule.Pack) {
			return outcome{}
		}
		defer func(disabled []string) { p.Disable = disabled }(p.Disable)
		p.Disable = slices.Concat(p.Disable, reorderSteps)
		return planInside()
	})
	return o, whyNot == ""
}

// newOrder returns the version that runs the nest in a better order, or nil.
func (n *nest) newOrder() *version {
	switched := slices.ContainsFunc(reorderSteps, n.enabled)
	leftAlone := ir.ContainsStmt(n.loop.Body, func(s ir.Stmt) bool {
		c := n.byPosition[s.At().Span]
		return ir.IsLoop(s) && c != nil && c.leftAlone != ""
	})
	if !switched || leftAlone || len(n.facts.Obstacles) > 0 || !ir.ContainsStmt(n.loop.Body, ir.IsLoop) ||
		n.routine.Hidden["min"] || n.routine.Hidden["max"] || !n.hasFixedBounds() || n.facts.DoubtsBounds() {
		return nil
	}
	if n.Reproducible {
		return n.reordered()
	}
	if v := n.withProtection((*nest).reordered); v != nil && v.reordered || len(n.unprotected()) == 0 {
		return v
	}
	return n.reordered()
}

func (n *nest) reordered() *version {
	roundoff := n.Roundoff
	if n.Reproducible || n.file.WatchesExceptions {
		roundoff = 0
	}
	plan, why := schedule.Nest(schedule.Request{
		Loop: n.loop, Scope: n.scope, Facts: n.facts, Levels: n.levels(), Machine: n.machine(), Roundoff: roundoff, MinWork: n.MinWork,
		Enabled: n.allows, MayReorder: n.mayReorder, Operations: n.operations, IsVectorCode: isVectorCode,
	})
	if n.effort.keptOrder = why; plan == nil {
		return nil
	}
	return n.reorderedVersion(plan)
}

// allows reports whether a new order may use an action.
func (n *nest) allows(action string) bool {
	switch {
	case action == schedule.Threads && n.NoParallel:
		return false
	case action == schedule.Pack && n.file.WatchesExceptions: // it computes in the lanes beyond an edge too
		return false
	}
	return n.enabled(action)
}

func (n *nest) reorderedVersion(plan *schedule.Plan) *version {
	t := &team{version: newVersion(""), n: n}
	t.body, t.tests, t.presumed, t.reordered = plan.Body, plan.Tests, n.facts.Presumed, plan.Reordered
	t.reduced, t.note = plan.Reduced, describeActions(plan)
	t.threadsInside = slices.ContainsFunc(plan.Actions, func(a schedule.Action) bool {
		return a.Name == schedule.Threads
	})
	if t.require(plan.Separation.Test); plan.Separation.Rows != nil {
		if t.inspectRows(plan.Separation.Rows); !n.enabled(inspectStep) {
			return nil
		}
	}
	if len(plan.SharedHeap)+len(plan.OwnHeap) > 0 {
		t.inspectors = append(t.inspectors, probeHeap(plan.SharedHeap, plan.OwnHeap))
	}
	if plan.KeepsLast {
		t.resume = t.temporary(n.loop.Index.Name+"from", n.loop.Index.Type)
		t.body = append(slices.Clip(t.body), build.Assign(t.resume, n.loop.Hi))
	}
	for _, action := range plan.Actions {
		t.commits = append(t.commits, n.credit(action.Loop, record{actions: []string{action.Name}}))
		if n.Trace != nil && slices.Contains(reorderSteps, action.Name) && !slices.Contains(t.actions, action.Name) {
			n.Trace(action.Name, n.routine, t.body)
		}
		if slices.Contains(reorderSteps, action.Name) {
			t.did(action.Name)
		}
	}
	return t.version
}

// describeActions words a plan for the comment above it.
func describeActions(plan *schedule.Plan) string {
	var parts []string
	for _, phrase := range [][2]string{
		{schedule.Pack, "packed product over %"}, {schedule.Tile, "tiles of %"}, {schedule.Skew, "% skewed"},
		{schedule.Interchange, "% moved outwards"}, {schedule.Threads, "threads on %"},
	} {
		var names []string
		for _, action := range plan.Actions {
			if action.Name == phrase[0] {
				names = ir.AppendNew(names, action.Loop.Index.Name)
			}
		}
		if names != nil && (phrase[0] != schedule.Interchange || parts == nil) {
			parts = append(parts, strings.Replace(phrase[1], "%", strings.Join(names, "/"), 1))
		}
	}
	if plan.Reordered {
		parts = append(parts, "reduction reordered")
	}
	return strings.Join(parts, ", ")
}
