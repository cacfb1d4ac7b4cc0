package transform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/kernel"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/rounding"
	"github.com/restructure/restructure/transform/internal/schedule"
	"github.com/restructure/restructure/transform/internal/version"
	"github.com/restructure/restructure/transform/machine"
)

// reorderSteps are the ways to run a nest's iterations in another order.
var reorderSteps = []string{schedule.Interchange, schedule.Tile, schedule.Skew, schedule.Pack, schedule.Jam}

// MachineNames lists the processors that [Options.Machine] may name.
func MachineNames() []string { return machine.Names() }

// IsMachine reports whether name is one of [MachineNames], "native", or a value of
// -march that stands for one.
func IsMachine(name string) bool {
	_, known := machine.Named(name)
	return known
}

func (u *filePlanner) machine() machine.Description {
	description, known := machine.Named(u.Machine)
	if !known {
		description, _ = machine.Named(machine.Names()[0])
	}
	return description
}

// planReordered returns the edit that runs a nest in a better order, if there is one.
func (p *planner) planReordered(c *candidate) (outcome, cost.Estimate, bool) {
	v := p.newOrder(c.nest)
	if v != nil && v.HasThreads() && p.WhyNoThreads() != "" {
		serial := *c.nest
		serial.NoParallel = true
		v = p.newOrder(&serial)
	}
	if array := c.arrayOf(); v != nil && array != nil && array.Multiplies {
		if v.Reordered = v.Reordered || array.Rounds; !v.Has(schedule.Pack) {
			return outcome{}, cost.Estimate{}, false // nothing less beats the library
		}
	}
	if v == nil || p.accept(cmp.Or(append(slices.Clip(v.Actions), schedule.Threads)...), v) == nil {
		return outcome{}, cost.Estimate{}, false
	}
	// A test in an inner loop of the original would keep the compiler from jamming it, which small sizes would pay for.
	o, whyNot := p.apply(c, v, nil, func() outcome {
		if !v.LeavesMuch {
			return outcome{}
		}
		inner := *p
		inner.keepsOrder = true
		return inner.planInside(c.stmt)
	})
	return o, v.Cost, whyNot == ""
}

// newOrder returns the version that runs the nest in a better order, or nil.
func (p *planner) newOrder(n *pass.Nest) *version.Version {
	switched := slices.ContainsFunc(reorderSteps, n.Enabled)
	leftAlone := ir.ContainsStmt(n.Loop.Body, func(s ir.Stmt) bool {
		c := p.byPosition[s.At().Span]
		return ir.IsLoop(s) && c != nil && c.leftAlone != ""
	})
	if !switched || p.keepsOrder || leftAlone {
		return nil
	}
	form := p.normalize(n)
	if form == nil {
		return nil
	}
	kernels := p.kernels.In(p.routine)
	v := form.scheduled(kernels)
	if v == nil || form.gainsAsMuchInCallee(kernels) {
		return nil
	}
	return p.complete(n, form, v)
}

// scheduled returns the version of the form's own loop that runs it in a better order, or nil.
func (form *normalized) scheduled(kernels kernel.Caller) *version.Version {
	n := form.nest
	if !n.Reproducible && len(rounding.Unprotected(n)) > 0 {
		var inner *version.Version
		reorderProtected := func(protected *pass.Nest) *version.Version {
			inner = reordered(protected, descriptionOf(protected), kernels)
			return inner
		}
		if v := rounding.WithProtection(n, reorderProtected); v != nil && v.Reordered {
			// The last values that the form sets are right only if its loops run, so the tests must cover those too.
			v.Tests = ir.AppendNew(v.Tests, inner.Tests...)
			return v
		}
	}
	return reordered(n, form.description, kernels)
}

// gainsAsMuchInCallee reports whether the deepest nest that was inlined would gain about as much where it came from.
func (form *normalized) gainsAsMuchInCallee(kernels kernel.Caller) bool {
	const leastGain = 1.5
	var deepest []*ir.Loop
	for _, s := range form.description.Statements {
		if len(s.Loops) > len(deepest) {
			deepest = s.Loops
		}
	}
	// Inlined loops have no text.
	first := slices.IndexFunc(deepest, func(loop *ir.Loop) bool { return loop.Span.Source == nil })
	if first <= 0 || first == len(deepest)-1 {
		return false
	}
	inner := form.nest.Derived(form.nest.Scope, deepest[first])
	own, _ := planOrder(inner, descriptionOf(inner), kernels)
	whole, _ := planOrder(form.nest, form.description, kernels)
	if own == nil || whole == nil {
		return false
	}
	return own.Cost.After/own.Cost.Before < leastGain*whole.Cost.After/whole.Cost.Before
}

// descriptionOf returns the description of a nest that is in normal form, or nil.
func descriptionOf(n *pass.Nest) (description *deps.Nest) {
	if trace := n.Facts.Trace(); trace != nil {
		description, _ = trace.Nest()
	}
	return description
}

func reordered(n *pass.Nest, description *deps.Nest, kernels kernel.Caller) *version.Version {
	plan, why := planOrder(n, description, kernels)
	n.Effort.WhyOrderKept = why
	if plan == nil {
		return nil
	}
	return reorderedVersion(n, plan)
}

func planOrder(n *pass.Nest, description *deps.Nest, kernels kernel.Caller) (plan *schedule.Plan, whyNot string) {
	if description == nil {
		return nil, ""
	}
	roundoff := n.Roundoff
	if n.Reproducible || n.File.WatchesExceptions {
		roundoff = 0
	}
	return schedule.Nest(schedule.Request{
		Loop: n.Loop, Nest: description, Scope: n.Scope, Facts: n.Facts, Levels: n.Levels(),
		Machine: n.Machine, Kernels: kernels, Roundoff: roundoff, MinWork: n.MinWork,
		Enabled:     func(action string) bool { return allows(n, action) },
		MayReorder:  func(r deps.Reduction) bool { return rounding.MayReorder(n, r) },
		AddsInLanes: func(loop *ir.Loop) bool { return omp.AddsInLanes(n, loop) },
		Operations:  n.Cost.Operations, IsVectorCode: cost.IsVectorCode,
	})
}

// allows reports whether a new order may use an action.
func allows(n *pass.Nest, action string) bool {
	switch {
	case action == schedule.Threads && n.NoParallel:
		return false
	case action == schedule.Pack && n.File.WatchesExceptions: // it computes in the lanes beyond an edge too
		return false
	}
	return n.Enabled(action)
}

func reorderedVersion(n *pass.Nest, plan *schedule.Plan) *version.Version {
	v := version.New("")
	v.Body = plan.Body
	v.Tests = plan.Tests
	v.Presumed = n.Facts.Presumed
	v.Reordered = plan.Reordered
	v.Reduced = plan.Reduced
	v.Note = describeActions(plan)
	v.Cost = estimateOf(plan)
	v.Scratch = plan.Scratch
	v.LeavesMuch = plan.LeavesMuch
	v.ThreadsInside = slices.ContainsFunc(plan.Actions, func(a schedule.Action) bool {
		return a.Name == schedule.Threads
	})
	if len(plan.SharedHeap)+len(plan.OwnHeap) > 0 {
		v.Inspectors = append(v.Inspectors, omp.ProbeHeap(plan.SharedHeap, plan.OwnHeap))
	}
	if plan.KeepsLast {
		v.Resume = v.Temporary(n.Loop.Index.Name+"from", n.Loop.Index.Type)
		v.Body = append(slices.Clip(v.Body), build.Assign(v.Resume, n.Loop.Hi))
	}
	for _, action := range plan.Actions {
		v.Commits = append(v.Commits, n.Driver.Credit(action.Loop, version.Record{Actions: []string{action.Name}}))
		if slices.Contains(reorderSteps, action.Name) {
			v.Did(action.Name)
		}
	}
	return v
}

// estimateOf turns a plan's cycles into shares. The scheduler vouches for a least gain, also where it counts none.
func estimateOf(plan *schedule.Plan) cost.Estimate {
	const leastGain = 1.5
	after := max(plan.Cost.After, 1)
	alone, threaded := min(after/max(plan.Cost.Before, 1), 1/leastGain), plan.Cost.Threaded/after
	return cost.Overhead(alone*(1-threaded), alone*threaded-1, "")
}

// describeActions words a plan for the comment above it.
func describeActions(plan *schedule.Plan) string {
	var parts []string
	for _, phrase := range [][2]string{
		{schedule.Pack, "packed product over %"}, {schedule.Tile, "tiles of %"}, {schedule.Skew, "% skewed"},
		{schedule.Jam, "% unrolled and jammed"},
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
