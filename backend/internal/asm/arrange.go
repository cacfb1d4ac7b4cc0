package asm

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
)

// This file orders blocks so that the frequent paths need no jumps (Pettis and Hansen, "Profile guided code
// positioning", 1990).
//
//	test; rare: jump join; usual; join        test; usual; join; ...; rare: jump join

// chanceOf returns how likely b is to go to one of its successors.
func chanceOf(b, succ *mir.Block) float64 {
	if len(b.Chances) == len(b.Succs) {
		return b.Chances[slices.Index(b.Succs, succ)]
	}
	return 1 / float64(len(b.Succs))
}

type flow struct {
	from, to  *mir.Block
	frequency float64
}

// flowsOf returns the edges that might fall through, the most frequent first.
func flowsOf(f *mir.Func) (flows []flow) {
	for _, b := range f.Blocks {
		for _, succ := range b.Succs {
			// A test at the bottom of a loop is best left there.
			if isBack := succ.Index <= b.Index; !endsInJump(b) && (!isBack || len(b.Succs) == 1) {
				flows = append(flows, flow{b, succ, b.Frequency * chanceOf(b, succ)})
			}
		}
	}
	slices.SortStableFunc(flows, func(a, b flow) int { return cmp.Compare(b.frequency, a.frequency) })
	return flows
}

// arrange joins blocks into chains, each of which falls through from its first block to its last.
func arrange(f *mir.Func) {
	next, isFollower := make([]*mir.Block, len(f.Blocks)), make([]bool, len(f.Blocks))
	// otherEnd leads from the first block of a chain to the last, and back.
	otherEnd := slices.Clone(f.Blocks)
	join := func(from, to *mir.Block) {
		if next[from.Index] != nil || isFollower[to.Index] || otherEnd[from.Index] == to {
			return
		}
		first, last := otherEnd[from.Index], otherEnd[to.Index]
		next[from.Index], isFollower[to.Index] = to, true
		otherEnd[first.Index], otherEnd[last.Index] = last, first
	}
	for i, b := range f.Blocks[1:] {
		if before := f.Blocks[i]; before.IsScheduled || b.IsScheduled {
			join(before, b)
		}
	}
	for _, e := range flowsOf(f) {
		join(e.from, e.to)
	}
	var order []*mir.Block
	for _, first := range f.Blocks {
		for b := first; b != nil && !isFollower[first.Index]; b = next[b.Index] {
			order = append(order, b)
		}
	}
	f.Blocks = order
	f.Number()
}

// maxCopiedEnd bounds the instructions that take the place of a jump.
const maxCopiedEnd = 6

// copyEnds replaces each jump to a short return, or to a jump through a table, by a copy of that.
func copyEnds(f *mir.Func) {
	for _, b := range f.Blocks {
		if len(b.Succs) != 1 || endsInJump(b) || b.IsScheduled {
			continue
		}
		end := b.Succs[0]
		if endsInJump(end) && len(end.Insts) <= maxCopiedEnd && (end.Index != b.Index+1 || len(end.Insts) == 1) {
			b.Insts, b.Succs = slices.Concat(b.Insts, end.Insts), slices.Clone(end.Succs)
		}
	}
}

// copyLatches gives each arm of an inner loop its own copy of a short latch. That saves a jump, and the steps
// of the loop can be scheduled while the arm waits for its results.
func copyLatches(f *mir.Func) {
	for _, b := range f.Blocks {
		if len(b.Succs) != 1 || endsInJump(b) || b.IsScheduled || b.Loop == nil || !b.Loop.Innermost {
			continue
		}
		end, isCold := b.Succs[0], b.Loop.Source != nil && b.Loop.Source.IsCold
		isLatch := end.Loop == b.Loop && end != b.Loop.Header && slices.Contains(end.Succs, b.Loop.Header)
		isShort := len(end.Succs) == 2 && !endsInJump(end) && len(end.Insts) <= maxCopiedEnd
		if isLatch && isShort && !isCold && !end.IsScheduled {
			b.Insts, b.Succs, b.Chances = slices.Concat(b.Insts, end.Insts), slices.Clone(end.Succs), end.Chances
		}
	}
}
