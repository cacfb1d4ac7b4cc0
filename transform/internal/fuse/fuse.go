// Package fuse turns a run of neighbouring nests into one loop, so that what one nest stores the next finds in the
// cache, and so that the work arrays between them need not be stored at all.
//
//	DO J = 1, M
//	   DO I = 1, N
//	      W(I,J) = A(I,J)**2                     DO J = 1, M
//	DO J = 1, M                         =>          DO I = 2, N
//	   DO I = 2, N                                     B(I,J) = A(I,J)**2 - A(I-1,J)**2
//	      B(I,J) = W(I,J) - W(I-1,J)
//
// Each statement of the run is a stage. Cheap stages are computed again where their values are read (recompute.go).
// Boundary statements are moved out of the way or given a row (boundary.go). The rest are shifted until their
// iterations line up (align.go), and the work arrays that are left shrink to a few rows or a scalar (contract.go).
//
// As in typed fusion (Kennedy and McKinley, "Typed fusion with applications to parallel and sequential code
// generation", 1993), only parallel loops are fused, and only into a parallel loop. Every value is computed by the
// operations that computed it before.
package fuse

import (
	"iter"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/machine"
)

// Part is a statement of a run.
type Part struct {
	Stmt ir.Stmt
	// Loop is the counted form of a loop, Locals are the variables that its header declares, and Facts describe it.
	Loop   *ir.Loop
	Locals []*ir.Var
	Facts  *deps.Loop
	// IsLiveAfter reports whether what a loop leaves in a scalar may be read.
	IsLiveAfter func(*ir.Var) bool
}

// Request is a run of statements that control enters only at the top, and leaves only at the bottom.
type Request struct {
	Parts []Part
	// Span covers the parts. Site knows what holds before the first of them, and what is read after the last.
	Span ir.Span
	Site *deps.Site

	Program *deps.Program
	Machine machine.Description
	// Eager asks for any fusion that saves a load or a store, however few.
	Eager bool
	// Operations estimates one pass through some statements, without the loops inside them.
	Operations   func([]ir.Stmt) float64
	IsVectorCode func([]ir.Stmt) bool
	// Privacy says who else can see what the run stores in an array.
	Privacy func(*ir.Var) Privacy
}

// Plan is the code for a run: Prelude, and if the guard holds, Before, Loop and After.
type Plan struct {
	// Prelude holds the statements of the run that the guard needs. Those in Moved cannot run twice, and must be taken
	// out of the original.
	Prelude, Moved []ir.Stmt
	Before, After  []ir.Stmt
	Loop           *ir.Loop
	// Index counts the rows, of which an iteration of Loop may run several.
	Index *ir.Var
	// Locals are to be declared around Before, Loop and After.
	Locals []*ir.Var

	// Running are the loops that the guard must find to have a trip, outer before inner. Tests come after that.
	Running []*ir.Loop
	Tests   []ir.Expr
	// Whole gives the tests that the arrays of the run do not overlap, which come last.
	Whole *deps.Loop
	// Heap lists the arrays that each iteration of Loop allocates.
	Heap []*ir.Type

	// MayFailWhenLarge is set if the guard can send arrays that are worth threads to the original.
	MayFailWhenLarge bool
	// NeedsNewOrder is set if Loop walks its arrays against their layout.
	NeedsNewOrder bool

	// Homes says, for each loop of the input that is part of Loop, which loop of the new code runs its iterations.
	// Both are known by their spans.
	Homes map[ir.Span]ir.Span
	// Recomputed arrays are not stored, or not loaded again. Contracted ones have smaller storage in their place.
	Recomputed, Contracted []*ir.Var
}

// fusion is one attempt at a run.
type fusion struct {
	Request
	Plan
	stages []*stage
	// facts describe the stages as they are now.
	facts *deps.Sequence
	// rank is the number of dimensions of the run's big arrays.
	rank int
	// work holds the arrays whose values never leave the run.
	work    map[*ir.Var]bool
	buffers []*buffer
	// absorbed are the stages that now run only as copies inside others.
	absorbed []*stage
	// hasHoped is set if some choice has rested on alsoInPlace.
	hasHoped bool
	// releases are the calls of free that stood in the run.
	releases []ir.Stmt

	// loops counts the loops of the new code.
	loops int
	// strip is the index of the loop over strips, if there is one.
	strip       *ir.Var
	stripLength int64
	// unwritable is set once some text could not be rewritten.
	unwritable bool
}

// Plans yields the ways to fuse all of a run that are safe and should pay, the best first.
func Plans(request Request) iter.Seq[*Plan] {
	return func(yield func(*Plan) bool) {
		f := &fusion{}
		for _, appetite := range []appetite{alsoInPlace, cheapOnly, alsoShifted} {
			if appetite == cheapOnly && !f.hasHoped {
				continue // it would do the same again
			}
			f = &fusion{Request: request}
			if !f.read() || !f.survey() || !f.admit() {
				return
			}
			before := f.estimate()
			if !f.recompute(appetite) || !f.placeBoundaries() || !f.orderLoops() {
				continue
			}
			f.findBuffers()
			if f.align() && f.pays(before) && f.generate() && !yield(&f.Plan) {
				return
			}
		}
	}
}

// read sorts the parts into the prelude and the stages.
func (f *fusion) read() bool {
	var releases []Part
	for i, part := range f.Parts {
		switch {
		case part.Loop != nil:
			s := newStage(part)
			if s == nil {
				return false
			}
			f.stages = append(f.stages, s)
		case doesNothing(part.Stmt):
		case isRelease(f.Program, part.Stmt):
			releases = append(releases, part)
		case belongsInPrelude(part.Stmt):
			if !f.addToPrelude(part.Stmt, f.Parts[:i]) {
				return false
			}
		case ir.Is[*ir.Assign](part.Stmt) && !hasHiddenStores([]ir.Stmt{part.Stmt}):
			f.stages = append(f.stages, &stage{body: []ir.Stmt{part.Stmt}})
		default:
			return false
		}
	}
	return f.postpone(releases) && f.separateIndexes()
}

// survey brings the facts up to date with the stages.
func (f *fusion) survey() bool {
	var parts []ir.Stmt
	for _, s := range f.stages {
		parts = append(parts, s.link())
		s.touches = nil
	}
	if f.facts = f.Site.Sequence(f.Span, slices.Concat(f.Prelude, f.Before), parts); f.facts == nil {
		return false
	}
	for _, touch := range f.facts.Touches {
		s := f.stages[touch.Part]
		s.touches = append(s.touches, touch)
		f.rank = max(f.rank, touch.Rank)
	}

	f.promoteFlatSweeps()

	var running []*ir.Loop
	for _, s := range f.stages {
		if f.isMain(s) {
			running = append(running, s.levels...)
		}
	}
	f.facts.AssumeRun(running)
	var tests []ir.Expr
	for _, part := range f.Parts {
		if part.Facts != nil {
			tests = append(tests, f.facts.AssumeCondition(part.Facts))
		}
	}
	if f.Whole == nil {
		f.Whole = f.facts.Whole
		f.Running = running
	}
	f.require(tests...)
	return true
}

func (f *fusion) require(tests ...ir.Expr) {
	for _, test := range tests {
		if test != nil && !slices.ContainsFunc(f.Tests, func(other ir.Expr) bool { return ir.Same(test, other) }) {
			f.Tests = append(f.Tests, test)
		}
	}
}

// isMain reports whether a stage sweeps a big array. Any other is a boundary stage.
func (f *fusion) isMain(s *stage) bool {
	return slices.ContainsFunc(s.touches, func(t *deps.Touch) bool { return t.Rank == f.rank })
}

// promoteFlatSweeps counts a stage as main if it has fewer loops than one, yet stores all that one reads of an array.
//
//	for (k = 0; k < n*m; k++) w[k] = ...
func (f *fusion) promoteFlatSweeps() {
	for _, s := range slices.Backward(f.stages) {
		for _, write := range s.touches {
			isBig := func(isWrite bool) bool {
				return slices.ContainsFunc(f.facts.Touches, func(t *deps.Touch) bool {
					return t.Storage == write.Storage && t.Write == isWrite && t.Rank == f.rank
				})
			}
			isFlat := write.Write && write.Rank > 0 && !isBig(true) && isBig(false)
			if !isFlat || !f.facts.IsCovered(write.Storage, false) {
				continue
			}
			flat := write.Rank
			for _, touch := range s.touches {
				if touch.Rank == flat {
					touch.Rank = f.rank
				}
			}
		}
	}
}

// admit checks that the stages, as they were read, are of the kind that fusion is for.
func (f *fusion) admit() bool {
	if f.rank == 0 || f.staysInCache() {
		return false
	}
	f.findWorkArrays()
	isNeeded := func(s *stage) bool {
		bindsArgument := len(s.levels) == 0 && s.keepsOrder() // as an inlined call starts by doing
		return f.isMain(s) || slices.ContainsFunc(s.touches, f.isWork) || bindsArgument
	}
	if len(f.stages) < 2 || !isNeeded(f.stages[0]) || !isNeeded(f.stages[len(f.stages)-1]) {
		return false // a shorter run would do as well
	}
	for _, s := range f.stages {
		if !s.isFaithful(f.facts) || f.isMain(s) && !f.isStreaming(s) {
			return false
		}
		if n := s.independentLevels(f.facts); n < len(s.levels) {
			s.levels, s.body, s.locals = s.levels[:n], s.declaringIndex(s.levels[n]), nil
		}
		if f.isMain(s) && len(s.levels) == 0 {
			return false
		}
	}
	return true
}
