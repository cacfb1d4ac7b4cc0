package transform

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file runs the table of passes on a loop, and checks and dumps what they make.

// Solve returns a version of a nest for its goal: of the loop as it stands, or else of a rewrite of it.
func (p *planner) Solve(n *pass.Nest) *version.Version {
	isRewritten := len(n.Path) > 0
	var direct *version.Version
	switch {
	case isRewritten && n.Goal == pass.ForLanes:
		direct = omp.Vectors(n)
	case isRewritten && n.Goal == pass.ForOrder:
		direct = p.newOrder(n)
	}
	if direct != nil {
		return direct
	}
	for i, e := range passes {
		if !e.mayRun(i, n) {
			continue
		}
		next := *n
		next.Path = e.extend(n.Path, i)
		if v := p.run(e, &next); v != nil {
			return v
		}
	}
	return nil
}

// mayRun reports whether the pass, which has the given place in the table, is to be tried on a nest.
func (e entry) mayRun(place int, n *pass.Nest) bool {
	switch {
	case e.rewrites == nil && e.lower == nil, !n.Enabled(e.name), slices.Contains(n.Path, place):
		return false
	case n.Goal == pass.ForLanes && !e.freesLanes:
		return false
	}
	return e.name == version.Threads || !n.IsOutOfEffort()
}

// extend returns the path of the loops that the pass makes.
func (e entry) extend(path []int, place int) []int {
	return slices.DeleteFunc(append(slices.Clone(path), place), func(i int) bool { return passes[i].name == e.reopens })
}

func (p *planner) run(e entry, n *pass.Nest) *version.Version {
	if e.takesView {
		return p.runInView(e, n)
	}
	if e.lower != nil {
		return p.accept(e.name, e.lower(n))
	}
	for r := range e.rewrites(n) {
		if !p.isSound(e.name, ir.Check(r.Statements())) {
			continue
		}
		if v := p.accept(e.name, n.Complete(r, p.Solve)); v != nil {
			return v
		}
	}
	return nil
}

// fruitlessViews bounds the terms that a file's passes may build in views and then throw away.
const fruitlessViews = 2_000_000

func (p *planner) runInView(e entry, n *pass.Nest) *version.Version {
	if p.termsWasted > fruitlessViews {
		return nil
	}
	start, wasted := p.program.Terms(), p.termsWasted
	v := p.accept(e.name, e.lower(n))
	if v == nil {
		p.termsWasted = wasted + p.program.Terms() - start
	}
	return v
}

// accept checks and dumps what a pass has made, which may be nil. It returns nil if that is malformed or
// would never run.
func (p *planner) accept(name string, v *version.Version) *version.Version {
	if v == nil || slices.ContainsFunc(v.Tests, failsAsConfigured) || !p.isSound(name, ir.Check(v.Body)) {
		return nil
	}
	p.dump(name, v.Body)
	for _, step := range v.Actions {
		if step != name && !slices.Contains(v.Dumped, step) {
			p.dump(step, v.Body)
		}
	}
	v.Dumped = ir.AppendNew(v.Dumped, append(slices.Clip(v.Actions), name)...)
	return v
}

// failsAsConfigured reports whether a test compares constants, such as an included PARAMETER, and is false.
func failsAsConfigured(test ir.Expr) bool {
	return slices.ContainsFunc(ir.Conjuncts(test), func(part ir.Expr) bool {
		holds, isConstant := ir.ComparedConstants(part)
		return isConstant && !holds
	})
}

func (p *planner) dump(name string, code []ir.Stmt) {
	if p.Trace != nil {
		p.Trace(name, p.routine, code)
	}
}

// isStrict makes a malformed tree fatal, so that no test can overlook one.
var isStrict = testing.Testing() || os.Getenv("RESTRUCTURE_CHECK") != ""

// isSound reports whether a pass's code has passed its check. In tests and at --dump a failure stops the run.
// Otherwise the code is dropped, and the loop gets whatever else it can.
func (p *planner) isSound(name string, failure error) bool {
	if failure != nil && (isStrict || p.Trace != nil) {
		panic(fmt.Sprintf("the pass %s has made a malformed tree in %s: %v", name, p.routine.Name, failure))
	}
	return failure == nil
}

// Outer returns the nest around the input's loop of which this is a copy, or nil.
func (p *planner) Outer(loop ir.Stmt) *pass.Nest {
	if c := p.byPosition[loop.At().Span]; c != nil && c.outer != nil {
		return c.outer.nest
	}
	return nil
}

// Credit returns the step that reports what was done to a copy of an inner loop.
func (p *planner) Credit(loop ir.Stmt, done version.Record) func() {
	return func() {
		c := p.byPosition[loop.At().Span]
		if c == nil {
			return
		}
		r := c.report
		r.Actions = ir.AppendNew(r.Actions, done.Actions...)
		r.Reordered = r.Reordered || done.Reordered
		r.Reduced = ir.AppendNew(r.Reduced, declaredOnly(done.Reduced)...)
	}
}
