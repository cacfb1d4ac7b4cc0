// Package transform decides what to do with each loop, and says why.
//
// For every loop it looks for a version: code that does the same on threads. The
// passes in passes.go each try to make one, most by rewriting the loop and asking
// again, so that the dependence analysis has the last word on what they did. The
// planner then picks, from the outside in, the versions that the cost model
// expects to pay, and puts each behind its guard.
package transform

import (
	"cmp"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// Restructure decides what to do with every loop of a file on its own; see [RestructureProgram].
func Restructure(file *ir.File, options Options) *Result {
	return RestructureProgram([]*ir.File{file}, nil, options, nil)[0]
}

func restructureFile(file *ir.File, program *deps.Program, options Options, rechecker func() *rechecker) *Result {
	u := newUnit(file, program, options)
	result := &Result{File: file, Diagnostics: u.recheck(rechecker)}
	restores := map[*ir.Routine]func(){}
	for _, r := range file.Routines {
		// Budgets count work done again, so the decisions are made alike with a report and without.
		if p, restore := u.planned(r), program.Release(r); u.SkipReports {
			p.release()
		} else {
			restores[r] = restore
		}
		result.Routines = append(result.Routines, u.results[r])
		result.Diagnostics = append(result.Diagnostics, u.results[r].Repairs.Unmended...)
	}
	for _, r := range file.Routines {
		if !u.SkipReports {
			restores[r]()
			delete(restores, r)
			u.planned(r).report()
			u.planned(r).release()
			program.Release(r)
		}
	}
	result.Borrowed = u.borrowed
	return result
}

func newUnit(file *ir.File, program *deps.Program, options Options) *unit {
	u := &unit{
		Options: options, file: file, program: program, results: map[*ir.Routine]*RoutineResult{},
		planners: map[*ir.Routine]*planner{}, callCosts: map[*ir.Routine]float64{}, threaded: map[*ir.Routine]bool{},
		fixedFrames: map[*ir.Routine]frames{},
	}
	u.others = map[*ir.File]*unit{file: u}
	for _, r := range file.Routines {
		u.results[r] = &RoutineResult{Routine: r}
	}
	return u
}

// unit is the work on one file.
type unit struct {
	Options
	file      *ir.File
	program   *deps.Program
	results   map[*ir.Routine]*RoutineResult
	clones    []*clone
	borrowed  []*Result
	callCosts map[*ir.Routine]float64
	// fixedFrames holds the stack that a call takes, for the routines whose arguments have no say in it.
	fixedFrames map[*ir.Routine]frames
	planners    map[*ir.Routine]*planner
	// threaded says which routines only run on threads, and others holds the work on each file that this needed.
	threaded map[*ir.Routine]bool
	others   map[*ir.File]*unit
}

// planner is the work on one routine.
type planner struct {
	*unit
	routine *ir.Routine
	scope   *deps.Scope
	jumps   map[*ir.Label]int
	// tripTests holds the number of trips that each test made by atLeast ensures.
	tripTests map[ir.Expr]int64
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
	// following is the statement after it in its list, if any.
	following ir.Stmt
	// leftAlone says why the loop is not even considered.
	leftAlone string

	counted                *countedForm
	premises               *premises
	normalized, considered bool
	// nest is nil if the loop has no counted form, and version if it is serial.
	nest    *nest
	version *version
	// idle says why a loop that has a version was not given threads.
	idle Reason
	// alwaysThreaded is what is left of the version once the loop is released.
	alwaysThreaded bool
}

// planned decides on the edits of a routine, unless that is done or under way.
func (u *unit) planned(r *ir.Routine) *planner {
	if p := u.planners[r]; p != nil {
		return p
	}
	result := u.results[r]
	result.Repairs = u.repairsOf(r)
	p := &planner{unit: u, routine: r, candidates: map[ir.Stmt]*candidate{}, byPosition: map[ir.Span]*candidate{}}
	u.planners[r] = p
	if p.collect(r.Body, nil, ""); len(p.all) == 0 {
		return p
	}
	p.exclude(p.all, u.Selection)
	p.scope, p.jumps, p.tripTests = u.program.Scope(r), ir.CountJumps(r.Body), map[ir.Expr]int64{}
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
	for i, s := range list {
		why, around := leftAlone, outer
		if _, directive := s.(*ir.OpenMP); s.At().Generated {
			why = "it was written by an earlier run"
		} else if directive && why == "" {
			why = "it is already under an OpenMP directive"
		}
		if ir.IsLoop(s) {
			c := &candidate{stmt: s, outer: outer, report: &LoopReport{Stmt: s, Depth: 1}, leftAlone: why}
			if outer != nil {
				c.report.Depth = outer.report.Depth + 1
			}
			if i+1 < len(list) {
				c.following = list[i+1]
			}
			p.candidates[s], p.byPosition[s.At().Span] = c, c
			p.all = append(p.all, c)
			around = c
		}
		ir.Bodies(s, func(body []ir.Stmt) { p.collect(body, around, why) })
	}
}

// consider finds the best version of a loop, whether or not it will be used.
func (p *planner) consider(c *candidate) {
	if p.analyse(c); c.nest != nil && !c.considered {
		c.nest.effort.deadline = p.program.Steps() + maxSteps
		c.version, c.considered = c.nest.best(), true
		p.dropIfWrapping(c)
	}
}

// analyse gives a loop its nest, if it can have one.
func (p *planner) analyse(c *candidate) {
	if c.nest != nil {
		return
	}
	if loop, ok := c.stmt.(*ir.Loop); ok {
		c.report.Index = loop.Index
	}
	if c.leftAlone == "" && ir.ContainsStmt([]ir.Stmt{c.stmt}, func(s ir.Stmt) bool { return s.At().Generated }) {
		c.leftAlone = "it holds code written by an earlier run"
	}
	if c.leftAlone = cmp.Or(c.leftAlone, p.whyHintedAlone(c.stmt)); c.leftAlone != "" {
		return
	}
	form := p.countedForm(c)
	if form == nil {
		return
	}
	scope := p.scope
	if form.loop != c.stmt {
		scope = scope.Site(c.stmt).Replace(form.statements([]ir.Stmt{form.loop}))
	}
	c.report.Index = form.index
	c.nest = p.newNest(scope, form.loop, &effort{nests: maxNests})
	c.nest.source = c
	p.hoist(c)
}
