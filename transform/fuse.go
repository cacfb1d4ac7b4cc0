package transform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/fuse"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file offers the loop that package fuse makes of a run to the planner, as if it were a loop of the input whose
// text is the whole run. That text is then the fallback of its guard.

// fusible is a run, as package fuse takes it.
type fusible struct {
	fuse.Request
	text []ir.Stmt
	// requires are the tests under which the parts do what the text does.
	requires []ir.Expr
	// inlined lists the routines whose loops are among the parts. Those need locals, and after once they have run.
	inlined []*ir.Routine
	locals  []*ir.Var
	after   []ir.Stmt
	// allocations come first of all, conforms is the test that no array statement allocates, and before sets the
	// totals of their reductions.
	allocations, before []ir.Stmt
	conforms            []ir.Expr
}

// planRun returns the edit that fuses all of a run, if that is safe and pays.
func (p *planner) planRun(run []ir.Stmt) (o outcome, ok bool) {
	r := p.readRun(run)
	if r == nil {
		return o, false
	}
	for plan := range fuse.Plans(r.Request) {
		if len(plan.Moved) > 0 && p.hasConditionals() || len(plan.Prelude) > 0 && len(r.inlined) > 0 {
			continue
		}
		c := p.fusedCandidate(r, plan)
		if c == nil {
			continue
		}
		if o, ok = p.planFused(c, plan); ok && p.completeRun(&o, c, plan, run) {
			o.edits[0].New = slices.Concat(r.allocations, o.edits[0].New)
			o.edits[0].Note = r.describe() + o.edits[0].Note
			return o, true
		}
	}
	return outcome{}, false
}

// describe returns the start of the comment above the new code.
func (r *fusible) describe() (note string) {
	var names []string
	for _, callee := range r.inlined {
		names = append(names, callee.Name)
	}
	if len(names) > 0 {
		note = strings.Join(names, "/") + " inlined, "
	}
	loops := slices.DeleteFunc(slices.Clone(r.Parts), func(part fuse.Part) bool { return part.Loop == nil })
	return note + fmt.Sprintf("%d loops fused, ", len(loops))
}

// completeRun adds the prelude and the report to what was planned for a fused loop, unless it cannot be written.
func (p *planner) completeRun(o *outcome, c *candidate, plan *fuse.Plan, run []ir.Stmt) bool {
	// The text had no statements until now, so that the planner would not look for loops inside it.
	text := c.stmt.(*ir.Block)
	text.Body = run
	edit := &o.edits[0]
	if p.whyUnwritable(&candidate{stmt: &ir.Block{Node: text.Node}}, slices.Concat(plan.Prelude, edit.New)) != "" {
		return false
	}
	var fallback outcome
	if plan.MayFailWhenLarge {
		fallback = p.planApart(run)
	}
	for _, s := range plan.Moved {
		fallback.edits = append(fallback.edits, ir.Edit{Old: s})
	}
	slices.SortFunc(fallback.edits, func(a, b ir.Edit) int { return a.Old.At().Span.Start - b.Old.At().Span.Start })
	ir.Walk(edit.New, func(s ir.Stmt) bool {
		if kept, ok := s.(*ir.Verbatim); ok {
			kept.Edits = fallback.edits
		}
		return !ir.Is[*ir.Verbatim](s)
	})
	edit.New = slices.Concat(plan.Prelude, edit.New)

	p.dump(version.Fuse, slices.Concat(plan.Prelude, c.counted.Statements([]ir.Stmt{plan.Loop})))
	o.commits = slices.Concat(fallback.commits, o.commits, []func(){func() { p.reportFused(c, plan) }})
	o.member = nil
	return true
}

// planApart plans the statements of a run one by one.
func (p *planner) planApart(run []ir.Stmt) (o outcome) {
	for _, s := range run {
		if c := p.candidates[s]; c != nil {
			o.add(p.planLoop(c))
		}
	}
	return o
}

// hasConditionals reports whether the writer may have to put an edit of the routine under an #if.
func (p *planner) hasConditionals() bool {
	return slices.ContainsFunc(p.file.Conditionals, func(group ir.Conditional) bool {
		return p.routine.Span.Start < group.Span.Start && group.Span.Start < p.routine.Span.End
	})
}

// readRun returns nil for a run whose calls cannot be inlined.
func (p *planner) readRun(run []ir.Stmt) *fusible {
	r := &fusible{text: run, Request: fuse.Request{
		Span: spanOf(run), Program: p.program, Machine: p.machine(), Eager: p.MinWork == 0,
		Operations: p.cost.Operations, IsVectorCode: cost.IsVectorCode,
	}}
	// What is known at the first loop, and read after the last, holds for the elements that are set beyond them.
	sweeps := slices.DeleteFunc(slices.Clone(run), func(s ir.Stmt) bool { return !p.isSweep(s) })
	r.Site = p.scope.Site(sweeps[0]).Through(sweeps[len(sweeps)-1])
	around := fuse.Surroundings{Program: p.program, File: p.file, Routine: p.routine, Run: run, Survey: p.surveyOthers}

	if slices.ContainsFunc(run, p.callsSweep) {
		if !p.inlineRun(r) {
			return nil
		}
		around.Inlined, around.Expansion = r.inlined, statementsOf(r.Parts)
	} else {
		for _, s := range run {
			r.addPart(p, s)
		}
		if !p.joinArrayStatements(r) {
			return nil
		}
	}

	privacy := map[*ir.Var]fuse.Privacy{}
	r.Privacy = func(v *ir.Var) fuse.Privacy {
		if _, known := privacy[v]; !known {
			privacy[v] = around.Privacy(v)
		}
		return privacy[v]
	}
	return r
}

func (r *fusible) addPart(p *planner, s ir.Stmt) {
	part := fuse.Part{Stmt: s}
	if c := p.candidates[s]; c != nil {
		form := p.formOf(c)
		part.Loop, part.Locals, part.Facts = form.Loop, form.Locals, c.nest.Facts
		part.IsLiveAfter = p.scope.Site(s).LiveAfter
		if c.arrayOf() == nil {
			r.requires = append(r.requires, form.Requires)
		}
	}
	r.Parts = append(r.Parts, part)
}

// surveyOthers analyses statements of any routine of the file together.
func (p *planner) surveyOthers(r *ir.Routine, list []ir.Stmt) *deps.Sequence {
	scope, forms := p.scope, p.forms
	if r != p.routine {
		scope = p.program.Scope(r)
		forms = counted.NewRecognizer(r, scope)
	}
	return scope.Site(list[0]).Sequence(spanOf(list), nil, ir.Copy(countedCode(forms, list)))
}

// countedCode returns list with its loops in counted form, where they need no test for that.
func countedCode(forms *counted.Recognizer, list []ir.Stmt) []ir.Stmt {
	return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if !ir.IsLoop(s) {
			return nil, false
		}
		if form := forms.FormOf(s); form != nil && form.Requires == nil {
			return form.Statements([]ir.Stmt{form.Loop}), true
		}
		return []ir.Stmt{s}, true
	})
}

// fusedCandidate returns the fused loop with all that its guard must test, or nil if some test cannot be written.
func (p *planner) fusedCandidate(r *fusible, plan *fuse.Plan) *candidate {
	text := &ir.Block{Node: ir.Node{Span: r.Span}}
	separation := plan.Whole.Separate()
	if separation == nil || separation.Rows != nil && !p.enabled(version.Inspect) {
		return nil
	}
	// The arrays must be apart as the original uses them, which includes those that the fused loop has done away with.
	whole := &pass.Nest{Context: p.context, Loop: plan.Whole.Stmt, Facts: plan.Whole}
	premises := p.premisesOf(&candidate{stmt: text, nest: whole})
	premises.needsOriginal = true
	premises.assumeUnedited(r.inlined)

	tests := slices.Clone(r.requires)
	for _, loop := range plan.Running {
		tests = append(tests, pass.TripTest(loop, 1))
	}
	tests = withoutImplied(slices.Concat(tests, plan.Tests, []ir.Expr{separation.Test}, premises.apart))

	form := &counted.Form{
		Loop: plan.Loop, Index: plan.Index, Before: slices.Concat(r.before, plan.Before),
		After:     slices.Concat(plan.After, r.after),
		KeepsText: true, Requires: ir.Join(ir.AndThen, withoutImplied(r.conforms)...),
	}
	form.Locals = slices.Concat(plan.Locals, usedIn(&ir.Block{Body: form.Statements([]ir.Stmt{plan.Loop})}, r.locals))
	if len(tests) == 0 && form.Requires == nil {
		// Some test must keep the original, or its work arrays would be declared and never used.
		form.Requires = ir.NewBool(true)
	}
	premises.apart = tests
	scope := r.Site.Separated(plan.Whole).Replace(slices.Concat(plan.Prelude, form.Statements([]ir.Stmt{plan.Loop})))
	c := &candidate{
		stmt: text, report: &LoopReport{Stmt: text}, counted: form, premises: premises, isRun: true,
		nest: p.context.NewNest(scope, plan.Loop, &pass.Effort{}),
	}
	if len(c.nest.Facts.Obstacles) > 0 || len(c.nest.Facts.Carried) > 0 {
		return nil
	}

	checks := version.New("")
	if separation.Rows != nil {
		omp.InspectRows(c.nest, checks, separation.Rows)
	}
	if len(plan.Heap) > 0 {
		checks.Inspectors = append(checks.Inspectors, omp.ProbeHeap(nil, plan.Heap))
	}
	premises.apart = withoutImplied(slices.Concat(premises.apart, checks.Tests))
	premises.inspectors = checks.Inspectors
	return c
}

// premisesOfRun returns those of any version of a fused loop. The version's guard comes before the statements that have
// been moved in front of the loop, and so must not read what they set.
func premisesOfRun(c *candidate, v *version.Version) *premises {
	guard := slices.Clone(v.Prelude)
	for _, test := range slices.Concat(v.Tests, v.ExtraSizeTests, []ir.Expr{v.Presumed}) {
		if test != nil {
			guard = append(guard, &ir.Eval{X: test})
		}
	}
	steersGuard := func(s ir.Stmt) bool {
		assignment, ok := s.(*ir.Assign)
		return ok && ir.Contains(rootOf(assignment.Target), func(e ir.Expr) bool {
			return ir.VarOf(e) != nil && ir.IsNamedIn(guard, ir.VarOf(e))
		})
	}
	if ir.ContainsStmt(c.counted.Before, steersGuard) {
		return &premises{untestable: "its guard needs a value that is set between the loops"}
	}
	return c.premises
}

// rootOf strips the subscripts from an element.
func rootOf(e ir.Expr) ir.Expr {
	if element, ok := ir.Bare(e).(*ir.Index); ok {
		return rootOf(element.Base)
	}
	return e
}

// withoutImplied drops the tests that are nil or true, that come twice, or that ask less than another of one value.
func withoutImplied(tests []ir.Expr) (kept []ir.Expr) {
	for len(tests) > 0 {
		test := tests[0]
		tests = tests[1:]
		if both, ok := test.(*ir.Binary); ok && both.Op == ir.AndThen {
			tests = slices.Concat([]ir.Expr{both.X, both.Y}, tests)
			continue
		}
		if value, constant := ir.Bare(test).(*ir.IntConst); test == nil || constant && value.Value != 0 {
			continue
		}
		if slices.ContainsFunc(kept, func(other ir.Expr) bool { return other != nil && pass.Implies(other, test) }) {
			continue
		}
		if i := slices.IndexFunc(kept, func(other ir.Expr) bool { return pass.Implies(test, other) }); i >= 0 {
			kept[i] = test
		} else {
			kept = append(kept, test)
		}
	}
	return kept
}

// notImpliedBy returns the tests that add something to those already made.
func notImpliedBy(made, tests []ir.Expr) []ir.Expr {
	return slices.DeleteFunc(slices.Clone(tests), func(test ir.Expr) bool {
		return slices.ContainsFunc(made, func(other ir.Expr) bool { return pass.Implies(other, test) })
	})
}

// planFused gives the fused loop threads or a new order. It goes without only where the original would too.
func (p *planner) planFused(c *candidate, plan *fuse.Plan) (o outcome, ok bool) {
	p.byPosition[c.stmt.At().Span] = c
	if plan.NeedsNewOrder {
		o, _, ok = p.planReordered(c)
		return o, ok
	}
	// Strips are an order in themselves, which the scheduler could only undo.
	inner := *p
	inner.keepsOrder = plan.Loop.Step != nil
	o = inner.planLoop(c)
	if mayHaveThreads := !p.NoParallel && p.WhyNoThreads() == ""; mayHaveThreads || c.version == nil {
		return o, o.threads
	}
	size, idle := omp.SizeTests(c.nest, c.version)
	if idle != "" || len(o.edits) > 0 {
		return o, idle == ""
	}
	v := version.New(version.Fuse)
	v.Note = "no threads"
	v.Body = build.ReplaceStmts([]ir.Stmt{plan.Loop}, func(s ir.Stmt) ([]ir.Stmt, bool) {
		loop, isLoop := s.(*ir.Loop)
		if !isLoop || !cost.IsVectorCode(loop.Body) {
			return nil, false
		}
		lanes := omp.InnerDirective(p.context.NewNest(c.nest.Scope, loop, &pass.Effort{}))
		if lanes == nil || lanes.Directive == nil || lanes.Reordered {
			return []ir.Stmt{s}, true
		}
		v.Commits = append(v.Commits, p.Credit(loop, lanes.Record))
		return lanes.Body, true
	})
	o, whyNot := p.apply(c, v, size, func() outcome { return outcome{} })
	return o, whyNot == ""
}

// reportFused tells each loop of a run what became of it.
func (p *planner) reportFused(fused *candidate, plan *fuse.Plan) {
	run := fused.stmt.(*ir.Block).Body
	reason := fusionReason(run, plan)
	ir.Walk(run, func(s ir.Stmt) bool {
		c := p.candidates[s]
		if c == nil {
			return true
		}
		home := p.byPosition[plan.Homes[s.At().Span]]
		isOutermost := slices.Contains(run, s)
		if home == nil {
			if isOutermost {
				c.whyNotThreaded = "it is small beside the fused loops around it"
			}
			return true
		}
		r := c.report
		r.Actions = ir.AppendNew(r.Actions, slices.DeleteFunc(slices.Clone(home.report.Actions), isCountedAction)...)
		r.Actions = ir.AppendNew(r.Actions, version.Fuse)
		r.Reordered = r.Reordered || home.report.Reordered && usedIn(s, home.report.Reduced) != nil
		r.Reduced = ir.AppendNew(r.Reduced, usedIn(s, home.report.Reduced)...)
		if home == fused {
			r.Private = usedIn(s, fused.report.Private)
			c.whyNotThreaded = fused.whyNotThreaded
		}
		if isOutermost {
			r.Guard = fused.report.Guard
			c.remarks = append(c.remarks, reason)
		}
		return true
	})
}

// isCountedAction tells the action that the planner adds for any text that is not a DO loop.
func isCountedAction(action string) bool { return action == version.Counted }

func usedIn(s ir.Stmt, vars []*ir.Var) (used []*ir.Var) {
	for _, v := range vars {
		if ir.IsNamedIn([]ir.Stmt{s}, v) {
			used = append(used, v)
		}
	}
	return used
}

func fusionReason(run []ir.Stmt, plan *fuse.Plan) Reason {
	var loops []ir.Stmt
	for _, s := range run {
		if _, isFused := plan.Homes[s.At().Span]; isFused && isListed(s) {
			loops = append(loops, s)
		}
	}
	message := "it is fused with its neighbours"
	for _, v := range plan.Recomputed {
		message += "; " + v.Name + " is computed where it is read"
	}
	for _, v := range plan.Contracted {
		message += "; " + v.Name + " shrinks to a buffer"
	}
	return Reason{Message: Phrase{Format: message}, Lines: lines(loops...)}
}
