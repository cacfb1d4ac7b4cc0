package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file takes out of an inner loop the branches that go the same way in every iteration, or in all but a few
// at one end (Allen and Cocke, "A catalogue of optimizing transformations", 1972).
//
//	for i: if (c) A else B             =>        if (c) for i: A else for i: B
//	for i: if (i < n) A else B         =>        for i below n: A; for the rest: if (i < n) A else B

const (
	// Bounds on the tests that leave one loop, and on the size of a loop that is copied.
	maxUnswitched, maxUnswitchedValues = 2, 240
	// maxEdge bounds the iterations at one end that may go the other way.
	maxEdge = 16
)

// steadyTest is a block that leads to its successor usual, in all iterations or in all but an edge.
type steadyTest struct {
	*ssa.Block
	usual                 int
	hasEdge, endsWithEdge bool
	// split counts the iterations before the second of the two parts. It may be 0 or less.
	// It is a variable because it may be the result of another loop that is copied.
	split variable
}

func (o *optimizer) unswitchLoops() {
	for round := 0; o.Pipeline && round < maxUnswitched; round++ {
		o.FindLoops()
		tests := map[*ssa.Loop]*steadyTest{}
		for _, l := range o.Loops {
			if t := o.steadyTestOf(l); t != nil {
				tests[l] = t
			}
		}
		if len(tests) == 0 {
			return
		}
		o.demote(func(b *ssa.Block) bool { return tests[b.Loop] != nil })
		for _, l := range o.Loops {
			if t := tests[l]; t != nil && !t.hasEdge {
				o.unswitch(l, t.Block)
			} else if t != nil {
				o.splitEdge(l, t)
			}
		}
		o.promote()
		o.number()
		o.forward()
		o.hoist()
	}
}

// steadyTestOf returns nil unless l walks an array, is small, and has such a test.
func (o *optimizer) steadyTestOf(l *ssa.Loop) *steadyTest {
	if !l.Innermost || len(l.Blocks) == 1 || l.Header.Source == nil {
		return nil
	}
	s, size := surveyOf(l), 0
	for _, b := range l.Blocks {
		size += len(b.Values)
	}
	if size > maxUnswitchedValues || s.hasCalls || !s.endsAtLatch() || !o.mayBePipelined(s) {
		return nil
	}
	tests := slices.DeleteFunc(slices.Clone(l.Blocks), func(b *ssa.Block) bool {
		return len(b.Succs) != 2 || b.Table != nil || b == l.Latch
	})
	for _, b := range tests {
		if !s.varies(b.Control) && !o.MustWait(b.Control) {
			return &steadyTest{Block: b}
		}
	}
	for _, b := range tests {
		if t := o.edgeTest(s, b); t != nil {
			return t
		}
	}
	return nil
}

// edgeTest returns nil unless b compares the index with a value that it has near one end of the loop.
func (o *optimizer) edgeTest(s *survey, b *ssa.Block) *steadyTest {
	holds := b.Control.Op != ssa.Eq
	order := s.orderingOf(b.Control, holds)
	gap, slope, isLinear := s.linear(order.gap)
	step, isFixed := slope.value()
	if !order.isKnown || order.isUnsigned || !isLinear || !isFixed || step != 1 && step != -1 {
		return nil
	}
	trips := o.tripCount(s)
	if trips == nil || trips.Op == ssa.Const && trips.Aux <= 2*maxEdge {
		return nil
	}
	// The gap is zero in the iteration that has this many before it.
	crossing, before := poly(nil).plus(-step, gap), o.at(s.Preheader)
	isNear := func(p poly) bool { n, isConstant := p.value(); return isConstant && max(n, -n) <= maxEdge }
	t := &steadyTest{Block: b, hasEdge: true, endsWithEdge: !isNear(crossing)}
	if t.endsWithEdge && !isNear(crossing.plus(-1, s.expand(trips, 0))) {
		return nil
	}
	isOpen := order.isEqual || (step > 0) != t.endsWithEdge
	t.usual = int(truth(isOpen != holds))
	t.split = o.newVariable()
	t.split.set(before, before.Min(compute(before, crossing.plus(truth(!t.endsWithEdge), constant(1))), trips))
	return t
}

func (o *optimizer) unswitch(l *ssa.Loop, test *ssa.Block) {
	b, yes := o.openPreheader(l)
	no, cond := o.NewBlock(), test.Control
	if cond.Block == test { // it is the result of another loop, and has been demoted
		cond = copies{}.emit(b, cond)
	}
	b.Branch(cond, yes, no)
	other := o.copyLoop(l, no)[test]
	test.KeepOnly(test.Succs[0])
	other.KeepOnly(other.Succs[1])
}

// splitEdge puts before the loop a copy that runs the first part of its iterations.
func (o *optimizer) splitEdge(l *ssa.Loop, t *steadyTest) {
	b, rest := o.openPreheader(l)
	entry, split := o.NewBlock(), t.split.get(b)
	b.Branch(b.Op(ssa.Lt, b.Int(0), split), entry, rest)
	copied := o.copyLoop(l, entry)
	header, latch := copied[l.Header], copied[l.Latch]

	// The copy counts its own iterations, and makes the loop's test only after the last.
	stay := slices.Index(latch.Succs, header)
	ending := o.Funnel([]*ssa.Block{latch}, latch.Succs[1-stay])
	ending.Control = latch.Control
	ending.Link(rest)
	if stay == 0 {
		slices.Reverse(ending.Succs)
	}
	first := slices.Index(l.Header.Preds, rest)
	for i, phi := range l.Header.Phis() {
		phi.Args[first] = fillPhi(o.NewPhi(rest, phi.Type), ending, header.Values[i].From(latch), phi.Args[first])
	}
	left := o.NewPhi(header, ssa.Int)
	next := o.at(latch).With(ssa.Add, left, -1)
	fillPhi(left, latch, next, split)
	latch.Control, latch.Succs = o.at(latch).With(ssa.Ne, next, 0), []*ssa.Block{header, ending}

	test, edge := t.Block, header
	if t.endsWithEdge {
		test, edge = copied[t.Block], l.Header
	}
	test.KeepOnly(test.Succs[t.usual])
	edge.Source = new(*edge.Source)
	edge.Source.IsCold, edge.Source.IsEdge = true, true
}
