package deps

import (
	"math"
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// loopSummary describes a loop in terms of its counter and of the values that
// variables have just before it, its bounds having been evaluated.
//
//	DO I = 2, N                      for each c >= 0 with 2 + c <= N:
//	   K = K + 3           =>           reads B(2 + c), writes A(K0 + 3*c + 3)
//	   A(K) = B(I)                      starts with K = K0 + 3*c
type loopSummary struct {
	// failure says why the rest is missing.
	failure *Obstacle

	frame
	// lo and step give the index of a counted loop.
	lo, step sym.Poly
	index    *object
	// header holds the reads of the bounds; accesses and frames are one iteration's.
	header, accesses []*access
	frames           []*frame
	locals           map[*object]bool
	// start holds the values at the start of an iteration of the scalars that
	// change. One is defined if each iteration that runs to its end assigns it.
	start []binding
	// steps holds what an iteration adds to each scalar that has no closed form, where that is known.
	steps []binding
	// solved holds the scalars whose start is in closed form.
	solved map[*object]bool
	// restored holds the descriptors that each iteration leaves as it found them.
	restored map[*object]bool
	// tallies holds the values after the loop of the scalars that count or flag some of its iterations.
	tallies []binding
	// leaves is set if the loop may end early, and returns if by RETURN.
	leaves, returns bool
	// whileHolds is the test of a while loop whose trips can be counted, in terms of the counter.
	whileHolds *sym.Cond
	// iteration turns a value at the start of the body into terms of the counter.
	iteration *sym.Subst
	height    int
}

// indexValue returns the index of a counted loop in terms of its counter.
func (s *loopSummary) indexValue(t *sym.Table) sym.Poly {
	return s.lo.Add(t.Mul(s.step, s.counter.Poly()))
}

// Limits on one summary.
const (
	maxHeight   = 16
	maxAccesses = 20000
)

// attempt runs an analysis, and returns the obstacle that made it give up, if any.
func attempt(analyse func()) (failure *Obstacle) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case Obstacle:
			failure = &cause
		default:
			if cause != any(sym.ErrOverflow) {
				panic(cause)
			}
			failure = &Obstacle{Cause: TooComplex}
		}
	}()
	analyse()
	return nil
}

func (r *routineFacts) summarizeLoop(s ir.Stmt) *loopSummary {
	if summary := r.loops[s]; summary != nil {
		return summary
	}
	summary := &loopSummary{frame: frame{stmt: s, counter: r.table.NewCounter()}, solved: map[*object]bool{}}
	r.loops[s] = summary
	if cause := r.unstructured.Loops[s]; cause != nil {
		summary.failure = &Obstacle{Cause: Tangled, Stmt: cause}
	} else {
		summary.failure = attempt(func() { r.describeLoop(summary) })
	}
	return summary
}

func (r *routineFacts) describeLoop(s *loopSummary) {
	w := r.newWalker()
	s.inRange = r.maybe()
	// values maps the symbols for the start of an iteration to their closed forms.
	values := map[*sym.Atom]sym.Poly{}
	switch loop := s.stmt.(type) {
	case *ir.Loop:
		r.countIterations(s, loop)
		if s.counted {
			index := r.table.Symbol(&currentIndex{t: s.index.ValueType()})
			values[index] = s.indexValue(r.table)
			w.bind(binding{s.index, index.Poly(), true})
		} else {
			w.store(w.locateVar(loop.Index), w.fresh(loop.Index.Type), ir.NewRef(loop.Index))
		}
	case *ir.While:
		w.open(loop.Locals)
	}
	w.iterate(s.stmt)
	w.settleAllocations()
	s.restored = w.restoredDescriptors()
	s.leaves = len(w.pending) > 0
	s.returns = len(w.pending[nil]) > 0
	for _, f := range w.frames {
		s.height = max(s.height, len(f.counters()))
	}
	if s.height >= maxHeight || len(w.accesses) > maxAccesses {
		panic(Obstacle{Cause: TooComplex})
	}

	stable := w.stableValues(s.counter)
	if !s.counted {
		s.inRange = stable.Cond(s.inRange)
	}
	w.solveRecurrences(s, stable, values)
	closed := r.table.Replacing(values)
	unwrapped := r.settleWraps(s)
	s.iteration = r.table.NewSubst(func(_ *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		value := closed.Poly(stable.Atom(a))
		if r.table.HasWraps {
			value = unwrapped.Poly(value)
		}
		return value, true
	})
	w.noteTallies(s)
	tr := translate(s.iteration, nil)
	s.accesses = tr.inPlace(w.accesses)
	w.countWhile(s)
	s.locals = w.locals
	for _, a := range s.accesses {
		if o := objectAt(a.base()); s.locals[o.Root()] {
			s.locals[o] = true
		}
	}
	for _, f := range w.frames {
		s.frames = append(s.frames, tr.frame(f))
	}
}

// iterate walks one iteration of a loop. Ways out of it are left pending.
func (w *walker) iterate(s ir.Stmt) {
	body := func(list []ir.Stmt) {
		for i, s := range list {
			if w.sites == nil {
				w.top = i
			}
			w.statement(s)
		}
	}
	done := &ir.Label{}
	switch loop := s.(type) {
	case *ir.Loop:
		body(loop.Body)
		w.arrive(loop.Next)
	case *ir.While:
		test := func() {
			w.stmt = s
			if loop.Cond == nil {
				return
			}
			holds := w.truth(loop.Cond)
			if !loop.TestLast {
				w.headTest = &headTest{holds, slices.Clone(w.accesses)}
			}
			w.jump(w.table.Not(holds), done)
		}
		if !loop.TestLast {
			test()
		}
		body(loop.Body)
		w.arrive(loop.Next)
		w.list(loop.Post)
		if loop.TestLast {
			test()
		}
	case *ir.Cycle:
		body(loop.Body[1:])
		w.jump(sym.True, done)
		w.gather(loop.Head)
	}
	if w.sites != nil {
		delete(w.pending, done)
	}
}

func (r *routineFacts) countIterations(s *loopSummary, loop *ir.Loop) {
	t, w := r.table, r.newWalker()
	w.stmt = loop
	index := r.objectOf(loop.Index)
	lo, hi, step := w.value(loop.Lo), w.value(loop.Hi), sym.Int(1)
	if loop.Step != nil {
		step = w.value(loop.Step)
	}
	s.header = w.accesses
	if isWritten(s.header) || !hasCountableRange(loop) || !index.IsScalar() || step.Is(0) {
		return
	}
	s.counted = true
	s.index = index
	s.lo, s.step = lo, step
	current, zero := s.indexValue(t), sym.Int(0)
	upwards := t.And(t.GT(step, zero), t.GE(hi, current))
	downwards := t.And(t.GT(zero, step), t.GE(current, hi))
	s.inRange = t.Or(upwards, downwards)
	s.last = t.Quo(hi.Sub(lo).Add(step), step).Plus(-1)
}

// hasCountableRange reports whether the distance between a loop's bounds can be
// expected to fit in its index, where OpenMP and generated code compute it.
func hasCountableRange(loop *ir.Loop) bool {
	t := loop.Index.Type
	lo, _ := ir.IntValue(loop.Lo)
	hi, fixedEnd := ir.IntValue(loop.Hi)
	step, _ := ir.IntValue(loop.Step)
	if !fixedEnd && lo <= math.MinInt32/2 {
		hi = math.MaxInt32
	}
	return t.Kind == ir.Integer && (t.Size == 8 || t.Size == 4 && t.Holds(hi-lo+step))
}

// stableValues returns the substitution that finishes a walk. A load from memory
// that the code never writes has one value throughout. Any other load is unknown,
// and every unknown may differ with the counter, if there is one.
func (w *walker) stableValues(counter *sym.Atom) *sym.Subst {
	var written []location
	for _, a := range w.accesses {
		aliasesAlike := func(l location) bool {
			hitsMore := l.inRecord && !sameLayout(l, a.location)
			return l.origin.Equal(a.origin) && l.t == a.t && l.punned == a.punned && !hitsMore
		}
		if a.write && !slices.ContainsFunc(written, aliasesAlike) {
			written = append(written, a.location)
		}
	}
	return w.table.NewSubst(func(s *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		tag := a.Tag
		if load, ok := tag.(loaded); ok {
			from := location{origin: a.Args[0], t: load.kind.asType()}
			overwrites := func(l location) bool {
				return w.mayAlias(l, from) && !w.missesMember(l, from.origin, load.kind.size)
			}
			if !slices.ContainsFunc(written, overwrites) {
				return w.table.Symbol(loaded{kind: load.kind}, s.Poly(a.Args[0])).Poly(), true
			}
			tag = &unknown{t: from.t, isLoad: true}
		}
		if (ir.Is[extentOf](tag) || ir.Is[declared](tag)) && dimensionIn(w.arrays, tag) != nil {
			tag = &unknown{t: ir.Int64}
		}
		if _, ok := tag.(*unknown); !ok {
			return sym.Poly{}, false
		}
		args := s.Polys(a.Args)
		if counter != nil {
			args = append(args, counter.Poly())
		}
		return w.table.Symbol(tag, args...).Poly(), true
	})
}

// instantiate returns the substitution that brings a summary's values to the
// present point. Each use of a summary has counters and unknowns of its own.
// special is nil for a loop. For a call, it is asked first.
func (w *walker) instantiate(special func(*sym.Atom) (sym.Poly, bool)) *sym.Subst {
	before := *w
	before.state = w.assuming(sym.True)
	return w.table.NewSubst(func(s *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		if special != nil {
			if value, ok := special(a); ok {
				return value, true
			}
		}
		switch tag := a.Tag.(type) {
		case entry:
			return before.loadAt(tag.Address.Poly(), kindOf(tag.ValueType())), true
		case loaded:
			return before.loadAt(s.Poly(a.Args[0]), tag.kind), true
		case lowerIn, extentIn:
			return w.boundIn(tag, s.Poly(a.Args[0])), true
		case alias.Component, slot:
			return w.carriedAtom(a, func(root *sym.Atom) (standIn, bool) { return w.standsFor(s.Atom(root), root) })
		case *unknown:
			again := &unknown{t: tag.t, isLoad: tag.isLoad, isOfCallee: tag.isOfCallee || special != nil}
			return w.table.Symbol(again, s.Polys(a.Args)...).Poly(), true
		}
		if a.Kind == sym.Counter {
			return w.table.NewCounter().Poly(), true
		}
		return sym.Poly{}, false
	})
}

// loop steps over a loop by its summary.
func (w *walker) loop(s ir.Stmt) {
	if cycle, ok := s.(*ir.Cycle); ok {
		w.arrive(cycle.Head)
	}
	site := w.visit(s)
	switch loop := s.(type) {
	case *ir.Loop:
		w.readAll(loop.Lo, loop.Hi, loop.Step)
	case *ir.While:
		w.open(loop.Locals)
		w.list(loop.Init)
	}
	summary := w.summarizeLoop(s)
	if summary.failure != nil || w.sites != nil && w.code.PresumesNoWrap {
		if w.sites == nil {
			panic(*summary.failure)
		}
		w.skipLoopsUnderDirectives(s)
		return
	}
	here := w.instantiate(nil)
	if site != nil {
		w.visitBody(summary, here)
	} else {
		w.absorbLoop(summary, here)
	}
	w.finishLoop(summary, here)
}

// absorbLoop adds the accesses of every iteration to the walk's own.
func (w *walker) absorbLoop(s *loopSummary, here *sym.Subst) {
	if s.counted {
		index := s.stmt.(*ir.Loop).Index
		w.stmt = s.stmt
		w.record(w.locateVar(index), true, ir.NewRef(index))
	}
	own := &frame{stmt: s.stmt, counter: here.Atom(s.counter).Atom(), last: here.Poly(s.last), counted: s.counted}
	own.inRange = here.Cond(s.inRange)
	runs := own.inRange
	if s.whileHolds != nil {
		own.counted, own.inRange = true, here.Cond(s.whileHolds)
		runs = sym.True // the guards of the body's accesses have the test
	}
	if s.leaves && own.counted {
		runs = w.table.And(runs, w.table.GE(w.fresh(ir.Bool, own.counter.Poly()), sym.Int(1)))
	}
	tr := translate(here, own)
	w.frames = append(w.frames, own)
	for _, f := range s.frames {
		w.frames = append(w.frames, tr.frame(f))
	}
	for o := range s.locals {
		w.locals[o] = true
	}
	for _, a := range s.accesses {
		if o := objectAt(a.base()); !s.locals[o] {
			w.absorb(tr.access(a), runs)
		}
	}
}

func (w *walker) absorb(a *access, runs *sym.Cond) {
	a.location = w.resolved(a.location)
	a.guard = w.table.And(w.path.guard(w.table), runs, a.guard)
	a.top = w.top
	o := objectAt(a.base())
	a.covered = !a.write && (a.covered || o != nil && w.isDefined(o))
	if a.guard != sym.False && !w.unreachable && o != w.constants {
		w.accesses = append(w.accesses, a)
	}
}

// finishLoop moves the walk's state past a loop.
func (w *walker) finishLoop(s *loopSummary, here *sym.Subst) {
	t := w.table
	w.invalidateAll(s.accesses, here)
	trips := t.Max(s.last.Plus(1), sym.Int(0))
	atEnd := t.Replacing(map[*sym.Atom]sym.Poly{s.counter: trips})
	for _, b := range s.start {
		value := w.fresh(b.object.ValueType())
		if s.hasCount() && !s.leaves && s.solved[b.object] {
			value = here.Poly(atEnd.Poly(b.value))
		} else if tally := find(s.tallies, b.object); tally != nil && w.sites == nil {
			value = here.Poly(tally.value)
		}
		w.bind(binding{b.object, value, b.object == s.index || w.isDefined(b.object)})
	}
	if !s.leaves {
		return
	}
	for _, to := range ir.Escapes([]ir.Stmt{s.stmt}) {
		w.jump(w.maybe(), to)
	}
	if s.returns {
		if w.result != nil {
			w.scramble(w.result)
		}
		w.jump(w.maybe(), nil)
	}
}

// invalidateAll forgets what a summary's writes may change.
func (w *walker) invalidateAll(accesses []*access, here *sym.Subst) {
	type target struct {
		base *sym.Atom
		t    *ir.Type
	}
	done := map[target]bool{}
	for _, a := range accesses {
		if key := (target{a.base(), a.t}); a.write && !done[key] {
			done[key] = true
			w.invalidate(location{origin: here.Poly(a.origin), t: a.t, punned: a.punned})
		}
	}
}
