// Package transform decides what to do with each loop, and says why.
//
// A loop is normalized, then scheduled, then lowered to OpenMP, by the passes in the table of passes.go. What comes out
// is a version: code that does the same as the loop where its guard holds. A rewritten loop is analysed again, so the
// dependence analysis has the last word on what a pass did. The planner compares each loop's versions with the loop as
// written, from the outside in (contest.go), and turns the winners into edits (apply.go).
package transform

import (
	"cmp"
	"slices"
	"sync"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/clone"
	"github.com/restructure/restructure/transform/internal/kernel"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/stack"
	"github.com/restructure/restructure/transform/internal/unsaved"
	"github.com/restructure/restructure/transform/internal/version"
	"github.com/restructure/restructure/transform/internal/worth"
	"github.com/restructure/restructure/transform/tuning"
)

// Restructure decides what to do with every loop of a file on its own; see [RestructureProgram].
func Restructure(file *ir.File, options Options) *Result {
	return RestructureProgram([]*ir.File{file}, nil, options, nil)[0]
}

func restructureFile(file *ir.File, program *deps.Program, options Options, rechecker func() *rechecker) *Result {
	u := newFilePlanner(file, program, options)
	result := &Result{File: file, Diagnostics: u.recheck(rechecker), Tuning: u.Plan, Mismatches: u.mismatches()}
	result.Diagnostics = append(result.Diagnostics, result.Mismatches...)
	restores := map[*ir.Routine]func(){}
	for _, r := range file.Routines {
		// Budgets count work done again, so the decisions are made alike with a report and without.
		if p, restore := u.planned(r), program.Release(r); u.SkipReports {
			p.release()
		} else {
			restores[r] = restore
		}
		result.Routines = append(result.Routines, u.results[r])
		u.kernels.Collect(r, u.results[r].Edits)
		result.Unmended = append(result.Unmended, u.results[r].Repairs.Unmended...)
	}
	result.Diagnostics = slices.Concat(result.Diagnostics, result.Unmended, unsaved.Warnings(file, program))
	for _, r := range file.Routines {
		if !u.SkipReports {
			restores[r]()
			delete(restores, r)
			u.planned(r).report()
			u.planned(r).release()
			program.Release(r)
		}
	}
	result.Borrowed, result.Kernels = u.borrowed, u.kernels.Routines()
	return result
}

func newFilePlanner(file *ir.File, program *deps.Program, options Options) *filePlanner {
	u := &filePlanner{
		Options: options, file: file, program: program, results: map[*ir.Routine]*RoutineResult{},
		lent:     map[*ir.Routine][]*ir.Var{},
		planners: map[*ir.Routine]*planner{}, threaded: map[threadedCalls]bool{}, repeated: map[*ir.Routine]bool{},
		cost: cost.NewModel(program), stack: stack.NewMeter(program), matchings: map[*ir.Routine]matching{},
	}
	u.gauge = worth.NewGauge(program, u.cost, options.Library)
	u.clones = clone.NewSet(file, program, func(original *ir.Routine, c *Clone) {
		result := u.resultFor(original)
		result.Clones = append(result.Clones, c)
	})
	u.kernels = kernel.NewSet(file, program)
	u.others = map[*ir.File]*filePlanner{file: u}
	for _, r := range file.Routines {
		u.results[r] = &RoutineResult{Routine: r}
	}
	return u
}

// filePlanner is the work on one file.
type filePlanner struct {
	Options
	file     *ir.File
	program  *deps.Program
	results  map[*ir.Routine]*RoutineResult
	clones   *clone.Set
	kernels  *kernel.Set
	borrowed []*Result
	cost     *cost.Model
	gauge    *worth.Gauge
	stack    *stack.Meter
	// lent holds, for each routine, the members of the COMMON blocks that it may have borrowed from its callees.
	lent     map[*ir.Routine][]*ir.Var
	planners map[*ir.Routine]*planner
	// termsWasted counts the work of the views that led to no version.
	termsWasted int
	// threaded says which routines only run on threads, and others holds the work on each file that this needed.
	threaded map[threadedCalls]bool
	others   map[*ir.File]*filePlanner
	// repeated says which routines a loop in sight leads to.
	repeated map[*ir.Routine]bool
	// matchings holds what the plan says about each routine that was asked for.
	matchings map[*ir.Routine]matching
}

// planner is the work on one routine.
type planner struct {
	*filePlanner
	// Options hide those of the file. They differ while the plan's choice for a loop is followed.
	*Options
	choice  *tuning.Choice
	routine *ir.Routine
	scope   *deps.Scope
	context *pass.Context
	forms   *counted.Recognizer
	// hasOpenNest and confinedNames remember [hasNestOfAnySize] and [namesInside], which each loop asks for.
	hasOpenNest   func() bool
	confinedNames func() []*ir.Var
	// keepsOrder is set while planning loops that are not to be reordered.
	keepsOrder bool
	// guardedLoop is set while planning the loops that run where its guard fails.
	guardedLoop ir.Stmt
	// moves counts the array statements that only fill or copy.
	moves int
	// fusionSpent counts the steps that attempts at fusion have taken.
	fusionSpent int
	// candidates holds each loop of the input, and byPosition finds one from a copy of it.
	candidates map[ir.Stmt]*candidate
	byPosition map[ir.Span]*candidate
	all        []*candidate
}

// candidate is a loop of the input.
type candidate struct {
	stmt   ir.Stmt
	report *LoopReport
	// outer is the loop around it, if any.
	outer *candidate
	// leftAlone says why the loop is not even considered.
	leftAlone string

	counted    *counted.Form
	premises   *premises
	considered bool
	// nest is nil if the loop has no counted form, and version if it is serial.
	nest    *pass.Nest
	version *version.Version
	// whyNotThreaded says why a loop that has a version was not given threads.
	whyNotThreaded string
	// spared says why a version of the loop was not worth its lines, if one was not.
	spared worth.Reason
	// isRun is set if the loop is a fused one, and stmt holds all that it stands for.
	isRun bool
	// parts are the nests of an array statement that has several, and whole is that statement for each of them.
	parts    []*candidate
	division *division
	whole    *candidate
	// inPlace is set if the nest is that of an array statement without its temporary.
	inPlace *ir.ArrayStatement
	// isSettled is set if the form of a DO loop requires that no assignment allocates, and allocations help it hold.
	isSettled   bool
	allocations []ir.Stmt
	// remarks are further reasons, about what was done to the loop together with others.
	remarks []Reason
	// alwaysThreaded is what is left of the version once the loop is released.
	alwaysThreaded bool
}

// planned decides on the edits of a routine, unless that is done or under way.
func (u *filePlanner) planned(r *ir.Routine) *planner {
	if p := u.planners[r]; p != nil {
		return p
	}
	result := u.results[r]
	result.Repairs = stack.RepairsOf(u.file, u.program, r)
	p := &planner{filePlanner: u, Options: new(u.Options), choice: &tuning.Choice{}, routine: r}
	p.hasOpenNest = sync.OnceValue(func() bool { return hasNestOfAnySize(r) })
	p.confinedNames = sync.OnceValue(func() []*ir.Var { return namesInside(r.Body) })
	p.candidates = map[ir.Stmt]*candidate{}
	p.byPosition = map[ir.Span]*candidate{}
	u.planners[r] = p
	p.collect(r.Body, nil, "")
	if len(p.all) == 0 && !p.callsSweeps() {
		return p
	}
	p.exclude(p.all, u.Selection)
	p.scope = u.program.Scope(r)
	p.context = &pass.Context{
		File: u.file, Routine: r, Program: u.program, Cost: u.cost, Clones: u.clones, Stack: u.stack, Driver: p,
	}
	p.forms = counted.NewRecognizer(r, p.scope)
	p.forms.OnlyDoLoops = !p.enabled(version.Counted)
	p.forms.Keeps = func(loop ir.Stmt) bool { return p.candidates[loop] != nil && p.candidates[loop].leftAlone != "" }
	outcome := p.plan(r.Body)
	result.Edits = outcome.edits
	for _, commit := range outcome.commits {
		commit()
	}
	return p
}

func (p *planner) report() {
	result := p.results[p.routine]
	for _, c := range p.all {
		p.consider(c)
		if p.Plan != nil {
			c.report.Measured = p.matched(p.routine).entries[c.stmt]
		}
		if c.report.Measured != nil {
			c.report.Header = p.headerOf(c)
		}
		p.explain(c)
		p.citeHints(c)
		result.Loops = append(result.Loops, c.report)
	}
}

// release drops the versions of a routine's loops, whose analyses in a big file take most of the memory.
func (p *planner) release() {
	for _, c := range p.all {
		*c = candidate{stmt: c.stmt, report: c.report, alwaysThreaded: c.isAlwaysThreaded()}
	}
}

// collect lists the loops, outer before inner.
func (p *planner) collect(list []ir.Stmt, outer *candidate, leftAlone string) {
	for _, s := range list {
		why, around := leftAlone, outer
		if _, directive := s.(*ir.OpenMP); s.At().Generated || why == "" && clone.IsCopy(p.routine) {
			why = "it was written by an earlier run"
		} else if directive && why == "" {
			why = "it is already under an OpenMP directive"
		}
		if isListed(s) {
			c := &candidate{stmt: s, outer: outer, report: &LoopReport{Stmt: s, Depth: 1}, leftAlone: why}
			if outer != nil {
				c.report.Depth = outer.report.Depth + 1
			}
			if !ir.IsLoop(s) && c.arrayOf() == nil {
				c.leftAlone = cmp.Or(why, whyNoLoops(s))
			}
			if onlyMoves(c.arrayOf()) {
				p.moves++
			}
			p.candidates[s] = c
			p.byPosition[s.At().Span] = c
			p.all = append(p.all, c)
			around = c
		}
		p.collect(ownStatements(s), around, why)
	}
}

// consider finds the best version of a loop, whether or not it will be used.
func (p *planner) consider(c *candidate) {
	defer p.followFor(c)()
	p.analyse(c)
	if c.nest != nil && !c.considered {
		c.nest.StartBudget()
		if c.isSearch() {
			c.version = p.accept(version.Search, searchInStretches(c.nest, c.counted.Before[len(c.counted.Before)-1]))
		} else {
			c.version = p.Solve(c.nest)
		}
		c.considered = true
		p.dropIfWrapping(c)
	}
}

// analyse gives a loop its nest, if it can have one.
func (p *planner) analyse(c *candidate) {
	if c.nest != nil {
		return
	}
	defer p.followFor(c)()
	if loop, ok := c.stmt.(*ir.Loop); ok {
		c.report.Index = loop.Index
	}
	if c.leftAlone == "" && ir.ContainsStmt([]ir.Stmt{c.stmt}, func(s ir.Stmt) bool { return s.At().Generated }) {
		c.leftAlone = "it holds code written by an earlier run"
	}
	c.leftAlone = cmp.Or(c.leftAlone, p.whyHintedAlone(c.stmt))
	if c.leftAlone != "" {
		return
	}
	if c.isOfArrays() {
		p.analyseArrays(c)
		return
	}
	form := p.forms.FormOf(c.stmt)
	if form == nil {
		return
	}
	c.counted = form
	if !ir.Is[*ir.Loop](c.stmt) {
		p.dump(version.Counted, form.Statements([]ir.Stmt{form.Loop}))
	}
	scope := p.scope
	if form.Loop != c.stmt {
		scope = scope.Site(c.stmt).Replace(form.Statements([]ir.Stmt{form.Loop}))
	}
	c.report.Index = form.Index
	c.nest = p.context.NewNest(scope, form.Loop, &pass.Effort{})
	p.settleShapes(c)
	p.hoist(c)
	if c.counted.Hoisted {
		p.dump(version.Hoist, c.counted.Statements([]ir.Stmt{c.counted.Loop}))
	}
}

func (p *planner) enabled(name string) bool { return !slices.Contains(p.Disable, name) }

// resultFor returns the place for the clones of a routine.
func (u *filePlanner) resultFor(r *ir.Routine) *RoutineResult {
	if u.results[r] == nil {
		u.results[r] = &RoutineResult{Routine: r}
		u.borrowed = append(u.borrowed, &Result{File: u.program.FileOf(r), Routines: []*RoutineResult{u.results[r]}})
	}
	return u.results[r]
}
