package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/normalize"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/schedule"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file brings a nest into the scheduler's form, and makes a version of what the scheduler does with that.

// These bound the changes made to one nest, and the work that they take.
const (
	maxSimplifications  = 48
	maxNormalizingSteps = 12000
)

// reportedSimplifications are those that a reader of the new code would ask about.
var reportedSimplifications = []string{version.Inline, version.Unswitch, version.Reroll, version.Parity}

// normalized is a nest in the scheduler's form.
type normalized struct {
	*normalize.Form
	nest        *pass.Nest
	description *deps.Nest
	actions     []string
}

// normalize returns a nest in the scheduler's form, or nil if the scheduler cannot take it or would have nothing to do.
func (p *planner) normalize(n *pass.Nest) *normalized {
	if !mayHaveForm(n) {
		return nil
	}
	if n.MinWork > 0 && len(ir.CallsIn(n.Loop.Body)) == 0 && !schedule.MayHaveTwoLongLoops(n.Loop, n.Levels()) {
		return nil
	}
	return p.simplify(n)
}

func mayHaveForm(n *pass.Nest) bool {
	mayGoAway := n.OnlyObstacles(deps.InputOutput, deps.Stops, deps.UnknownCall, deps.Leaves, deps.Unmodelled)
	return mayGoAway && normalize.MayHaveForm(n.Loop)
}

// simplify runs the simplifying passes on a nest until none applies. It returns nil if the scheduler cannot take it.
func (p *planner) simplify(n *pass.Nest) *normalized {
	place := p.placeAt(n.Site)
	place.Lent = p.lent[p.routine]
	result := &normalized{Form: normalize.New(place, n.Facts), nest: n}
	deadline := p.program.Steps() + maxNormalizingSteps
	for range maxSimplifications {
		if !p.simplifyOnce(n, result) {
			break
		}
		if p.program.Steps() > deadline {
			return nil
		}
	}
	if result.IsHopeless || !n.HasFixedBounds() && result.MayRestoreBound() {
		return nil
	}
	result.description, _ = result.Nest()
	if result.description == nil {
		return nil
	}
	if result.IsChanged() {
		result.nest = n.DerivedAt(result.Here(), result.Loop)
	}
	if facts := result.nest.Facts; len(facts.Obstacles) > 0 || !result.nest.HasFixedBounds() || facts.DoubtsBounds() {
		return nil
	}
	return result
}

// normalFormOf returns a nest in normal form, or nil. Its scalars stay as they are.
func (p *planner) normalFormOf(n *pass.Nest) *normalize.Form {
	if !mayHaveForm(n) {
		return nil
	}
	keepsScalars := *n
	keepsScalars.Disable = append(slices.Clip(n.Disable), version.Forward)
	if form := p.simplify(&keepsScalars); form != nil {
		return form.Form
	}
	return nil
}

func (p *planner) placeAt(site *deps.Site) normalize.Place {
	return normalize.Place{
		File: p.file, Routine: p.routine, Program: p.program, Site: site, Interposable: p.Interposable,
	}
}

// simplifyOnce applies the first simplifying pass that changes a form, and reports whether there was one.
func (p *planner) simplifyOnce(n *pass.Nest, form *normalized) bool {
	for _, e := range passes {
		if e.simplify == nil || form.IsHopeless || !n.Enabled(e.name) || !e.simplify(form.Form) {
			continue
		}
		if !p.isSound(e.name, ir.Check(form.Code())) {
			form.IsHopeless = true
			return false
		}
		p.dump(e.name, form.Code())
		if slices.Contains(reportedSimplifications, e.name) {
			form.actions = ir.AppendNew(form.actions, e.name)
		}
		return true
	}
	return false
}

// complete makes a version of the input's loop, whose nest is given, out of one of its normalized form; or returns nil.
func (p *planner) complete(input *pass.Nest, form *normalized, v *version.Version) *version.Version {
	guard := form.description.Guard()
	if guard == nil || guard.Rows != nil && !input.Enabled(version.Inspect) {
		return nil
	}
	keepsLast := v.Resume != nil
	if keepsLast {
		v.Body = v.Body[:len(v.Body)-1] // which sets the index of the form's loop
		v.Locals = slices.DeleteFunc(v.Locals, func(local *ir.Var) bool { return local == v.Resume })
		v.Resume = nil
	}
	after, resume := form.Finish(keepsLast)
	if resume != nil {
		v.Resume = v.Temporary(input.Loop.Index.Name+"from", input.Loop.Index.Type)
		after = append(after, build.Assign(v.Resume, resume))
	}
	if v.Succeeds != nil && len(after) > 0 {
		after = build.When(ir.NewRef(v.Succeeds), after)
	}
	v.Body = slices.Concat(v.Body, after)
	v.Prelude = slices.Concat(form.Before, v.Prelude)
	form.addTests(v, guard)
	for _, local := range form.Locals {
		if ir.IsNamedIn(slices.Concat(v.Prelude, v.Body), local) {
			v.Locals = append(v.Locals, local)
		}
	}
	if form.IsChanged() {
		v.Facts = form.nest.Facts
	}
	v.Borrows = form.Borrowed
	v.Inlined = ir.AppendNew(v.Inlined, form.Inlined...)
	p.lent[p.routine] = ir.AppendNew(p.lent[p.routine], form.Borrowed...)
	for _, action := range form.actions {
		v.Did(action)
	}
	v.Note = form.describe() + v.Note
	return v
}

// addTests adds what the form rests on to a version's guard, but for what its tests of size imply.
func (form *normalized) addTests(v *version.Version, guard *deps.Guard) {
	sizes := v.Tests
	v.Tests = nil
	for _, test := range append(slices.Clip(form.Tests), guard.Sizes) {
		for _, part := range ir.Conjuncts(test) {
			if !pass.HoldsByType(part) && !form.nest.Facts.Implies(slices.Concat(sizes, v.Tests), part) {
				v.Require(part)
			}
		}
	}
	if slices.ContainsFunc(v.Tests, ir.MayFault) {
		v.NeedTrips(1)
	}
	v.Tests = append(v.Tests, sizes...)
	v.Require(guard.Apart)
	if guard.Rows != nil {
		heapProbes := v.Inspectors
		v.Inspectors = nil
		omp.InspectRows(form.nest, v, guard.Rows)
		v.Inspectors = append(v.Inspectors, heapProbes...)
	}
}

// describe returns the start of the comment above the new code.
func (form *normalized) describe() (note string) {
	for i, callee := range form.Inlined {
		if i > 0 {
			note += "/"
		}
		note += callee.Name
	}
	if note != "" {
		note += " inlined, "
	}
	if slices.Contains(form.actions, version.Parity) {
		note += "steps taken in turns, "
	}
	return note
}
