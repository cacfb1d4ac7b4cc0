package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file lets a loop with an early exit be pipelined. A counted copy with no branches runs ahead of the
// tests, and has no effects from the first iteration that would leave. The original then runs that iteration.
//
//	for i                            repeat
//	    if A(i) > X: exit     =>         run the original for a few iterations, or until it leaves
//	    S = S + A(i)                     for k from i, within the page of memory that it has just read
//	                                         live = live and not A(k) > X
//	                                         S = live ? S + A(k) : S
//	                                         i = i + live
//
// So the copy cannot fault where the original would not. A rare arm counts as an exit too: the copy leaves it
// out, and starts again once the original has done without it for a while.

const (
	// pageSize is the least that any MIPS system has.
	pageSize = 4096
	// The original runs this many iterations first, and the copy at first no more than growth times as many,
	// so that a short search loses little.
	firstIterations, growth = 8, 8
	// After a rare arm the original must run this many iterations without it, so that a common one costs little.
	// Each further turn of the original, or of the copy, is about calmGrowth times as long as the last.
	calmIterations, calmGrowth = 128, 4
	// Bounds on the loops that are copied.
	maxSearchValues, maxSearchStride = 100, 128
)

// search is a loop with an early exit or a rare arm. Its survey leaves out the rare arms.
type search struct {
	*survey
	rare []*ssa.Block
	// trips, if known, is the count after which the block counting leaves, and early holds the other blocks with exits.
	trips    *ssa.Value
	counting *ssa.Block
	early    []*ssa.Block
	// strides holds the step of each load that moves.
	strides map[*ssa.Value]int64
	// guarded holds the divisions and roots that a test keeps from zero.
	guarded map[*ssa.Value]bool
}

func (o *optimizer) runAheadOfExits() {
	if !o.Pipeline || !o.Predicate {
		return
	}
	o.FindLoops()
	var searches []*search
	for _, l := range o.Loops {
		if !l.Innermost || len(l.Blocks) > maxLoopBlocks || l.Header.Source == nil || l.IsCold() {
			continue
		}
		s := searchIn(l)
		if s == nil || s.hasCalls || !s.canPredicate() || !o.canRunAhead(s) {
			continue
		}
		o.findExits(s)
		if s.isWorthCopying() {
			searches = append(searches, s)
		}
	}
	for _, s := range searches {
		o.runAhead(s)
	}
	if searches != nil {
		o.promote()
		o.number()
		o.hoist()
	}
}

// searchIn returns nil if no usual path reaches the latch.
func searchIn(l *ssa.Loop) *search {
	s := &search{strides: map[*ssa.Value]int64{}, guarded: map[*ssa.Value]bool{}}
	usual := []*ssa.Block{l.Header}
	for _, b := range l.Blocks[1:] {
		switch {
		case !slices.ContainsFunc(b.Preds, func(p *ssa.Block) bool { return slices.Contains(usual, p) }):
		case !b.Dominates(l.Latch) && isRareArm(b):
			s.rare = append(s.rare, b)
		default:
			usual = append(usual, b)
		}
	}
	if s.survey = surveyOfBlocks(l, usual); !slices.Contains(usual, l.Latch) {
		return nil
	}
	return s
}

// findExits sorts the usual blocks from which a path leaves them.
func (o *optimizer) findExits(s *search) {
	for _, b := range s.Blocks {
		i := slices.IndexFunc(b.Succs, func(succ *ssa.Block) bool { return !slices.Contains(s.Blocks, succ) })
		if i < 0 {
			continue
		}
		if s.trips == nil && !s.Holds(b.Succs[i]) && b.Dominates(s.Latch) {
			if s.trips = o.tripsUntil(s.survey, b); s.trips != nil {
				s.counting = b
				continue
			}
		}
		s.early = append(s.early, b)
	}
}

// isOnUsualPaths reports whether every iteration that takes no rare arm and no exit passes b.
func (s *search) isOnUsualPaths(b *ssa.Block) bool {
	return b == s.Latch || !canAvoid(s.Blocks, map[*ssa.Block]bool{b: true})
}

// canRunAhead reports whether the iterations after the last would be harmless, but for their stores.
func (o *optimizer) canRunAhead(s *search) bool {
	size := 0
	for _, b := range s.Blocks {
		size += len(b.Values)
		for _, v := range b.Values {
			s.guarded[v] = isKeptFromZero(v)
		}
		if slices.ContainsFunc(b.Values, o.MustWait) {
			return false
		}
	}
	if size > maxSearchValues {
		return false
	}
	for i, v := range s.accesses {
		_, step, isLinear := s.linear(s.addressOf(v))
		stride, isConstant := step.value()
		if !isLinear || !isConstant || max(stride, -stride) > maxSearchStride || !s.isOnUsualPaths(v.Block) {
			return false
		}
		if v.Op == ssa.Load && stride != 0 {
			s.strides[v] = stride
		}
		// A store waits for all the tests of its iteration, so nothing may be waiting for it.
		for k, w := range s.accesses {
			isSame := slices.Equal(s.addressOf(w), s.addressOf(v)) && w.SameForm(v)
			isOwn := isSame && clears(step, v) && (k < i || w.Writes())
			if v.Writes() && !isOwn && !s.areApart(w, v) {
				return false
			}
		}
	}
	return len(s.strides) > 0
}

// clears reports whether a step is a constant that leaves one element behind.
func clears(step poly, v *ssa.Value) bool {
	n, isConstant := step.value()
	return isConstant && max(n, -n) >= v.Access.Size
}

// isWorthCopying leaves out the scans of strings and the like, which are short, and whose tests are quick.
func (s *search) isWorthCopying() bool {
	if len(s.early) == 0 || !s.gainsByPredication() {
		return false
	}
	if slices.ContainsFunc(s.early, func(b *ssa.Block) bool { return isFloatTest(b.Control) }) {
		return true
	}
	if s.rare != nil && !s.touchesReals() {
		return false
	}
	isNarrow := func(v *ssa.Value) bool { return v.Access.Size < 4 }
	return s.trips != nil && (s.trips.Op != ssa.Const || s.trips.Aux > firstIterations*growth) &&
		!slices.ContainsFunc(s.accesses, isNarrow)
}

// shifts holds the variables by which the original loop and its copy take turns.
type shifts struct {
	// The original has been granted some iterations, of which budget are left. Then beyond trips are still to go.
	granted, budget, beyond variable
	// reach bounds the copy's next run, and tookArm is set if the original has taken a rare arm since its grant.
	reach, tookArm variable
}

// grant lets the original run some iterations. left is the trips still to go, or nil if those are not known.
func (t shifts) grant(b *ssa.Builder, iterations, left *ssa.Value) {
	if left != nil {
		if !iterations.IsInt(1) {
			iterations = least(b, iterations, left)
		}
		t.beyond.set(b, b.Op(ssa.Sub, left, iterations))
	}
	t.granted.set(b, iterations)
	t.budget.set(b, iterations)
	t.tookArm.set(b, b.Int(0))
}

func (o *optimizer) runAhead(s *search) {
	header, phis, before := s.Header, slices.Clone(s.Header.Phis()), o.at(s.Preheader)
	again := o.Funnel([]*ssa.Block{s.Preheader}, header)
	check := o.Funnel([]*ssa.Block{s.Latch}, header)
	plan, resume := o.NewBlock(), o.NewBlock()
	s.Preheader = again
	latch := s.Latch
	s.Latch = check
	resume.Link(again)
	entry := slices.Index(header.Preds, again)

	t := shifts{o.newVariable(), o.newVariable(), o.newVariable(), o.newVariable(), o.newVariable()}
	t.grant(before, o.Int(firstIterations), s.trips)
	t.reach.set(before, o.Int(firstIterations*growth))
	for _, arm := range s.rare {
		arm.IsRare = true
		t.tookArm.set(o.at(arm), o.Int(1))
	}
	check.Control = t.budget.get(o.at(check))
	check.Link(plan)

	b, firsts, starts := o.at(plan), copies{}, map[*ssa.Value]*ssa.Value{}
	b.Span = &header.Source.Span
	for _, phi := range phis {
		firsts[phi], starts[phi] = phi.From(check), o.NewPhi(again, phi.Type)
		// With a rare arm the original may run long, and should keep no counter for the copy's sake.
		if _, isInduction := s.stepOf(phi); isInduction && s.rare != nil {
			firsts[phi] = s.after(b, phi, starts[phi], t.granted.get(b))
		}
	}
	count, state := o.emitAhead(b, s, latch, phis, firsts, s.lengthAhead(b, t, firsts), resume)
	s.handBack(b, t, count)
	for i, phi := range phis {
		phi.Args[entry] = fillPhi(starts[phi], resume, state[i], phi.Args[entry])
	}
	header.Source = nil
	top := o.at(header)
	t.budget.set(top, top.With(ssa.Add, t.budget.get(top), -1))
	if s.counting == latch {
		spent := o.Funnel([]*ssa.Block{check}, plan)
		postponeExit(latch, spent, t.beyond.get(o.at(spent)))
	}
}

// lengthAhead returns how many iterations the copy may run. After a rare arm that is none.
func (s *search) lengthAhead(b *ssa.Builder, t shifts, firsts copies) *ssa.Value {
	length := s.withinPages(b, firsts, t.reach.get(b))
	if s.trips != nil {
		length = least(b, length, b.With(ssa.Sub, t.beyond.get(b), 1))
	}
	if s.rare != nil {
		length = b.Op(ssa.Select, t.tookArm.get(b), b.Int(0), length)
	}
	return length
}

// handBack gives the original its next turn, after the copy has done count iterations.
func (s *search) handBack(b *ssa.Builder, t shifts, count *ssa.Value) {
	iterations, reach := b.Int(1), b.Int(pageSize)
	if s.rare != nil {
		tookArm, grown := t.tookArm.get(b), least(b, b.With(ssa.Mul, t.reach.get(b), calmGrowth), reach)
		calm := least(b, b.With(ssa.Add, b.With(ssa.Mul, t.granted.get(b), calmGrowth), calmIterations), reach)
		iterations = b.Op(ssa.Select, tookArm, calm, iterations)
		reach = b.Op(ssa.Select, tookArm, b.Int(firstIterations*growth), grown)
	}
	var left *ssa.Value
	if s.trips != nil {
		left = b.Op(ssa.Sub, t.beyond.get(b), count)
	}
	t.grant(b, iterations, left)
	t.reach.set(b, reach)
}

// postponeExit moves the exit of the latch to the block that runs when the budget is spent, which is never later.
func postponeExit(latch, spent *ssa.Block, tripsLeft *ssa.Value) {
	check := spent.Preds[0]
	exit := latch.Succs[1-slices.Index(latch.Succs, check)]
	exit.Preds[slices.Index(exit.Preds, latch)] = spent
	spent.Control, spent.Succs = tripsLeft, append(spent.Succs, exit)
	latch.Control, latch.Succs = nil, []*ssa.Block{check}
}

func least(b *ssa.Builder, x, y *ssa.Value) *ssa.Value {
	return b.Op(ssa.Select, b.Op(ssa.LtU, y, x), y, x)
}

// withinPages lowers a number of iterations to those for which each load stays in the page that it last read.
func (s *search) withinPages(b *ssa.Builder, next copies, length *ssa.Value) *ssa.Value {
	for _, load := range s.accesses {
		stride := s.strides[load]
		if stride == 0 {
			continue
		}
		last := b.With(ssa.Add, next.recompute(b, s.survey, load.Args[0]), load.Aux-stride)
		room := b.With(ssa.And, last, pageSize-1)
		if stride > 0 {
			room = b.With(ssa.Xor, room, pageSize-1)
		}
		length = least(b, length, b.With(ssa.DivU, room, max(stride, -stride)))
	}
	return length
}

// emitAhead writes the copy, which runs length iterations and goes on to resume, where it leaves the builder.
// It returns how many of them came before the exit, and the values of the phis after those.
func (o *optimizer) emitAhead(b *ssa.Builder, s *search, latch *ssa.Block, phis []*ssa.Value, firsts copies,
	length *ssa.Value, resume *ssa.Block) (count *ssa.Value, state []*ssa.Value) {
	body, c := o.NewBlock(), copies{}
	b.Branch(length, body, resume)
	b.Block = body
	live, counted, left := o.NewPhi(body, ssa.Int), o.NewPhi(body, ssa.Int), o.NewPhi(body, ssa.Int)
	for _, phi := range phis {
		c[phi] = o.NewPhi(body, phi.Type)
	}
	x := &flattener{Builder: b, blocks: s.Blocks, scratch: o.newScratch(), rename: c.of}
	stillLive := s.emitIteration(x, c, latch, live)
	total, rest := b.Op(ssa.Add, counted, stillLive), b.With(ssa.Add, left, -1)
	b.Branch(b.With(ssa.Ne, rest, 0), body, resume)
	fillPhi(live, body, stillLive, b.Int(1))
	fillPhi(counted, body, total, b.Int(0))
	fillPhi(left, body, rest, length)
	count = fillPhi(o.NewPhi(resume, ssa.Int), body, total, b.Int(0))
	for _, phi := range phis {
		first, next := firsts[phi], c.of(phi.From(s.Latch))
		if _, isInduction := s.stepOf(phi); isInduction {
			state = append(state, s.after(o.at(resume), phi, first, count))
		} else if s.isTested(phi) {
			// The value runs on, so that it need not wait for its own test, and another keeps the last good one.
			kept := o.NewPhi(body, phi.Type)
			good := b.Op(ssa.Select, stillLive, next, kept)
			fillPhi(kept, body, good, first)
			state = append(state, fillPhi(o.NewPhi(resume, phi.Type), body, good, first))
		} else {
			next = b.Op(ssa.Select, stillLive, next, c[phi])
			state = append(state, fillPhi(o.NewPhi(resume, phi.Type), body, next, first))
		}
		fillPhi(c[phi], body, next, first)
	}
	declareIndependent(body, s.Header.Source)
	b.Block = resume
	return count, state
}

// isTested reports whether an early exit depends on a phi of the header, within one iteration.
func (s *search) isTested(phi *ssa.Value) bool {
	ready := s.latenciesFrom(phi, 0)
	return slices.ContainsFunc(s.early, func(b *ssa.Block) bool { _, depends := ready[b.Control]; return depends })
}

// emitIteration returns live if the iteration reaches its end, and otherwise 0.
func (s *search) emitIteration(x *flattener, c copies, latch *ssa.Block, live *ssa.Value) *ssa.Value {
	for _, block := range s.Blocks {
		for _, v := range block.Values {
			x.Span = v.Span
			switch {
			case v.Op == ssa.Phi && block != s.Header:
				c[v] = x.merge(v)
			case s.guarded[v]:
				made := x.NewValue(*v)
				for i, arg := range v.Args {
					made.Args[i] = c.of(arg)
				}
				last := &made.Args[len(v.Args)-1]
				*last = x.ifRuns(block, *last, x.Float(v.Type, 1))
				c[v] = x.Emit(made)
			case v.Op != ssa.Phi && !v.Writes():
				c.emit(x.Builder, v)
			}
		}
	}
	if slices.Contains(s.early, latch) {
		ends := []*ssa.Value{live, x.Int(0)}
		if latch.Succs[0] != s.Latch {
			slices.Reverse(ends)
		}
		live = x.Op(ssa.Select, c.of(latch.Control), ends[0], ends[1])
	}
	if atLatch := live; latch != s.Header {
		live = x.decide(s.Header, func(from, to *ssa.Block) *ssa.Value {
			if to == latch {
				return atLatch
			} else if !slices.Contains(s.Blocks, to) && (from != s.counting || s.Holds(to)) {
				return x.Int(0)
			}
			return nil
		})
	}
	for _, store := range s.writes {
		x.Span = store.Span
		address := x.Op(ssa.Select, live, x.With(ssa.Add, c.of(store.Args[0]), store.Aux), x.scratch)
		x.Store(address, 0, c.of(store.Args[1]), new(*store.Access))
	}
	return live
}
