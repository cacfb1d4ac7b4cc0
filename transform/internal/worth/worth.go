// Package worth judges, without a run, whether a version of a loop can repay the lines that it adds to a diff.
//
// Guessed trip counts rank loops badly, so two loops are compared only where one has all the other's sizes, and more.
//
//	CALL SETUP(NX, NY)            NX*NY
//	DO K = 1, NSTEPS
//	   CALL STEP(NX, NY)          NSTEPS*NX*NY, which dwarfs it whatever NX and NY are
//
// A version is spared if each chain of calls from its loop up to the main program has such a reason. A wrong answer
// costs time, never correctness.
package worth

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/clone"
)

// Gauge measures the loops of one program.
type Gauge struct {
	program   *deps.Program
	model     *cost.Model
	isLibrary bool

	sizes        map[any]size
	readings     map[*ir.Routine]*reading
	globals      map[global]definition
	works        map[ir.Stmt]work
	besides      map[ir.Stmt]work
	routineWorks map[*ir.Routine]work
	targets      map[field][]*ir.Routine
	menus        map[ir.Stmt]bool
	// running lists the routines that the main program leads to. searched holds those above which it was sought.
	running             []*ir.Routine
	isRunning, searched map[*ir.Routine]bool
}

// NewGauge returns the gauge of a program. The routines of a library have callers that are out of sight.
func NewGauge(program *deps.Program, model *cost.Model, isLibrary bool) *Gauge {
	return &Gauge{
		program: program, model: model, isLibrary: isLibrary,
		sizes: map[any]size{}, readings: map[*ir.Routine]*reading{}, works: map[ir.Stmt]work{},
		routineWorks: map[*ir.Routine]work{}, isRunning: map[*ir.Routine]bool{}, searched: map[*ir.Routine]bool{},
		menus: map[ir.Stmt]bool{}, besides: map[ir.Stmt]work{},
	}
}

// Question describes a version of a loop.
type Question struct {
	Routine *ir.Routine
	// Text is that of the statements which the version stands for.
	Text ir.Span
	// Lines is what the version adds, and Overhead those of them that are no copy of the loop.
	Lines, Overhead int
	// Most bounds the operations of a run of the loop, by the declared sizes.
	Most float64
	// IsSingle is set if only one length decides its work, and IsOnePass if that is about to touch its arrays.
	IsSingle, IsOnePass bool
	// Guard is the version's, or nil.
	Guard ir.Expr
	// Guarded, if set, is a loop around it that has a version of its own, so that this one runs where a guard fails.
	Guarded ir.Stmt
	// HasThreads, unless it is nil, tells the loops of callers that have threads. Inside those the sizes are seldom
	// great enough for a version, and no threads are left for one that NeedsThreads.
	HasThreads   func(r *ir.Routine, loop ir.Stmt) bool
	NeedsThreads bool
}

// Reason says why a version is not worth its lines.
type Reason uint8

// The reasons, from the least telling.
const (
	// None says that it may be.
	None Reason = iota
	// TooSmall loops are given constant sizes that fail the guard.
	TooSmall
	// Interactive loops are short, and run a few times for each command.
	Interactive
	// Dwarfed loops stand beside others of a higher order.
	Dwarfed
	// Covered loops run inside one that has a version.
	Covered
)

const (
	// sharePerLine is the part of a run that repays one line, and ampleShare one that repays any number.
	sharePerLine, ampleShare = 0.001, 0.03
	// carefulness lowers those for code that may run in each step, where many threads would wait for it.
	carefulness = 0.5
	// chanceOfOneTrip is how often a threaded loop is too short, and chanceOfFailure how often a guard fails.
	chanceOfOneTrip, chanceOfFailure = 1.0 / 16, 1.0 / 32
	// These are how often each further loop, over elements or steps, leaves enough work inside it for threads.
	chanceOfLongRows, chanceOfLongSteps = 1.0 / 8, 1.0 / 4
	// unnoticed is the operations that nobody waits for after a command.
	unnoticed = 1e8
	// longRun is the steps in time that a command may take.
	longRun = 1000
	// maxSteps bounds the calls that one question follows.
	maxSteps = 400
)

// Judge says why a version is not worth its lines, if that is so.
func (g *Gauge) Judge(q Question) Reason {
	r := g.read(q.Routine)
	isReplaced := func(s ir.Stmt) bool { return q.Text.Encloses(s.At().Span) }
	places := r.placesAround(isReplaced)
	if places == nil {
		return None
	}
	run := slices.DeleteFunc(slices.Clone(places[0].list), func(s ir.Stmt) bool { return !isReplaced(s) })
	j := &judge{Gauge: g, Question: q, onPath: map[*ir.Routine]bool{}, spared: map[arrival]bool{}}
	for _, t := range r.workOfList(run, places[0].loop, -1).leading() {
		start := path{term: t, share: 1, shareIfOnce: 1, chance: 1, rows: 1, most: q.Most, floors: r.floorsOf(q.Guard)}
		if len(t.count.sizes.list()) < 2 {
			start.rows = chanceOfLongRows
		}
		if q.IsSingle {
			start.most = min(start.most, unnoticed/outerSteps) // unless it is repeated
		}
		if !j.spares(r, places, start) {
			return None
		}
	}
	// One call outside threads is nothing beside those that each step makes inside them.
	if j.runsInSetUp && (j.reason != Covered || q.Guarded != nil || !g.isRepeated(q.Routine, map[*ir.Routine]bool{})) {
		return None
	}
	return j.reason
}

type judge struct {
	*Gauge
	Question
	reason Reason
	onPath map[*ir.Routine]bool
	spared map[arrival]bool
	steps  int
	// runsInSetUp is set if some call that no step repeats could use the version.
	runsInSetUp bool
}

// arrival is a path that has come to the top of a routine. Many calls lead to the same.
type arrival struct {
	routine *ir.Routine
	path    path
}

// path is what has been learnt on the way outwards from the loop.
type path struct {
	// term is a leading term of the loop's work, for one run of the place that has been reached.
	term term
	// share is the least part that its order has had of a place's work. So is shareIfOnce, if no step repeats it.
	share, shareIfOnce float64
	isRepeated         bool
	// chance is that of the version running at all, and rows what the loops so far would take off that.
	chance, rows float64
	// most is [Question.Most] times a guess for the loops so far.
	most   float64
	floors floors
	// counter, if set, has to be at its first value for the loop to run.
	counter *ir.Var
}

// spares follows a path through some places of a routine, from the innermost, and then to its callers.
func (j *judge) spares(r *reading, places []place, p path) bool {
	for _, at := range places {
		beside := r.workBeside(at)
		p.share = min(p.share, beside.shareOf(p.term, innerSteps))
		p.shareIfOnce = min(p.shareIfOnce, beside.shareOf(p.term, outerSteps))
		if j.settles(p) {
			return true
		}
		if p.most < unnoticed && slices.ContainsFunc(at.list, j.isMenu) {
			return j.because(Interactive)
		}
		if counter := testsFirstValue(at); counter != nil {
			p.counter = counter
		}
		if !at.isLoopBody() {
			continue
		}
		if p = j.outside(r, at.owner, p); j.settles(p) {
			return true
		}
	}
	return j.sparesInCallers(r.routine, p)
}

// outside returns the path once it has left a loop.
func (j *judge) outside(r *reading, loop ir.Stmt, p path) path {
	if p.counter != nil && p.counter == indexOf(loop) {
		return p
	}
	trips := r.tripsOf(loop)
	p.term = p.term.times(trips)
	p.isRepeated = p.isRepeated || r.takesSteps(loop)
	if !j.readsEachTime(loop) {
		p.most *= trips.over(once, longRun)
	}
	switch {
	case loop == j.Guarded:
		p.chance *= chanceOfFailure * p.rows
	case p.chance == 1 && r.routine != j.Routine && j.HasThreads != nil && j.HasThreads(r.routine, loop):
		if p.chance = p.rows; j.NeedsThreads {
			p.chance *= chanceOfOneTrip
		}
	}
	switch {
	case trips.repeats > 0:
		p.rows *= chanceOfLongSteps
	case trips.guess() >= guessedLength/2:
		p.rows *= chanceOfLongRows
	}
	return p
}

func (j *judge) settles(p path) bool {
	lines := j.Overhead
	if j.Guarded != nil {
		lines = j.Lines
	}
	switch {
	case p.chance < 1 && p.chance*p.share < sharePerLine*float64(lines):
		return j.because(Covered)
	case p.share < j.leastShare()*carefulness:
		return j.because(Dwarfed)
	}
	return false
}

// leastShare returns the part of a run that repays the version.
func (j *judge) leastShare() float64 { return min(sharePerLine*float64(j.Lines), ampleShare) }

func (j *judge) because(reason Reason) bool {
	j.reason = max(j.reason, reason)
	return true
}

func (j *judge) sparesInCallers(routine *ir.Routine, p path) bool {
	if j.spared[arrival{routine, p}] {
		return true
	}
	isSetUp := IsMain(routine) && !p.isRepeated
	if isSetUp && (p.shareIfOnce < j.leastShare() || j.IsOnePass && j.stepsBeside(routine, p.term)) {
		return j.because(Dwarfed)
	}
	if isSetUp {
		j.runsInSetUp = true
		return true
	}
	calls := j.Callers(routine)
	if j.steps += len(calls); len(calls) == 0 || j.onPath[routine] || j.steps > maxSteps {
		return false
	}
	j.onPath[routine] = true
	defer delete(j.onPath, routine)
	for _, call := range calls {
		caller := j.read(call.Caller)
		places := caller.placesOf(call.Expr)
		// An earlier run has had its say on what its code calls.
		if clone.IsCopy(call.Caller) || slices.ContainsFunc(places, j.isRewritten) {
			j.because(Covered)
			continue
		}
		inCaller, mayPass := p, true
		if inCaller.floors, mayPass = caller.floorsAtCall(p.floors, call.Expr); !mayPass {
			j.because(TooSmall)
			continue
		}
		inCaller.term = caller.atCall(p.term, call.Expr)
		if places == nil || ir.IsLoop(places[0].stmt()) || !j.spares(caller, places, inCaller) {
			return false
		}
	}
	j.spared[arrival{routine, p}] = true
	return true
}

// stepsBeside reports whether a term belongs to a program that takes steps in time through a much deeper nest.
func (j *judge) stepsBeside(main *ir.Routine, t term) bool {
	isDeeper := func(other term) bool {
		return other.sure > 0 && other.count.repeats > 0 && len(other.count.sizes.list()) >= len(t.count.sizes.list())+2
	}
	return t.count.sizes[0] != 0 && slices.ContainsFunc(j.workOfRoutine(main), isDeeper)
}

// isRewritten reports whether a place is in the code of an earlier run, or has threads to spare none of.
func (j *judge) isRewritten(at place) bool {
	directive, isDirective := at.stmt().(*ir.OpenMP)
	return at.stmt().At().Generated || isDirective && directive.StartsTeam() && j.NeedsThreads
}
