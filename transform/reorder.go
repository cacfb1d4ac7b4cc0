package transform

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/internal/machine"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/reorder"
)

// reorderSteps are the ways to run a nest's iterations in another order.
var reorderSteps = []string{reorder.Interchange, reorder.Tile, reorder.Skew, reorder.Pack}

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
	plan := c.nest.reordered()
	if plan == nil {
		return outcome{}, false
	}
	v := c.nest.reorderedVersion(plan)
	if v == nil {
		return outcome{}, false
	}
	// What is left to the original is small, unless it is a sweep that fits the cache.
	o, ok := p.apply(c, v, nil, func() outcome {
		if !slices.Contains(v.actions, reorder.Tile) || slices.Contains(v.actions, reorder.Pack) {
			return outcome{}
		}
		defer func(disabled []string) { p.Disable = disabled }(p.Disable)
		p.Disable = slices.Concat(p.Disable, reorderSteps)
		return planInside()
	})
	if ok {
		o.edits[0].Note = describeActions(plan)
		o.threads = slices.ContainsFunc(plan.Actions, func(a reorder.Action) bool { return a.Name == reorder.Threads })
	}
	return o, ok
}

func (n *nest) reordered() *reorder.Plan {
	switched := slices.ContainsFunc(reorderSteps, n.enabled)
	leftAlone := containsStmt(n.loop.Body, func(s ir.Stmt) bool {
		c := n.byPosition[s.At().Span]
		return ir.IsLoop(s) && c != nil && c.leftAlone != ""
	})
	if !switched || leftAlone || len(n.facts.Obstacles) > 0 || !containsStmt(n.loop.Body, ir.IsLoop) ||
		n.routine.Hidden["min"] || n.routine.Hidden["max"] || !n.hasFixedBounds() {
		return nil
	}
	roundoff := n.Roundoff
	if n.Reproducible {
		roundoff = 0
	}
	plan, why := reorder.Nest(reorder.Request{
		Loop: n.loop, Scope: n.scope, Facts: n.facts, Levels: n.levels(), Machine: n.machine(), Roundoff: roundoff, MinWork: n.MinWork,
		Enabled:    func(action string) bool { return n.enabled(action) && (action != reorder.Threads || !n.NoParallel) },
		Operations: n.operations, IsVectorCode: isVectorCode,
	})
	n.source.keptOrder = why
	return plan
}

func (n *nest) reorderedVersion(plan *reorder.Plan) *version {
	t := &team{version: newVersion(""), n: n}
	t.body, t.tests, t.presumed, t.reordered = plan.Body, plan.Tests, n.facts.Presumed, plan.Reordered
	t.reduced = plan.Reduced
	if t.require(plan.Separation.Test); plan.Separation.Rows != nil {
		if t.inspectRows(plan.Separation.Rows); !n.enabled(inspectStep) {
			return nil
		}
	}
	if plan.KeepsLast {
		t.resume = t.temporary(n.loop.Index.Name+"from", n.loop.Index.Type)
		t.body = append(slices.Clip(t.body), assign(t.resume, n.loop.Hi))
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
func describeActions(plan *reorder.Plan) string {
	var parts []string
	for _, phrase := range [][2]string{
		{reorder.Pack, "packed product over %"}, {reorder.Tile, "tiles of %"}, {reorder.Skew, "% skewed"},
		{reorder.Interchange, "% moved outwards"}, {reorder.Threads, "threads on %"},
	} {
		var names []string
		for _, action := range plan.Actions {
			if action.Name == phrase[0] {
				names = appendNew(names, action.Loop.Index.Name)
			}
		}
		if names != nil && (phrase[0] != reorder.Interchange || parts == nil) {
			parts = append(parts, strings.Replace(phrase[1], "%", strings.Join(names, "/"), 1))
		}
	}
	if plan.Reordered {
		parts = append(parts, "reduction reordered")
	}
	return strings.Join(parts, ", ")
}
