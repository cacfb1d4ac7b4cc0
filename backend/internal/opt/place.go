package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file finds better places for the integer operations of an inner loop that keeps its branches,
// since instructions are later scheduled one block at a time.

// stepEarly moves the steps of counters to the header, where a loop of reals has time to spare.
// An address must wait for its step, so that of a pointer moves only into the wait for a comparison of reals.
//
//	test; *p = x; p += 8; n -= 1        p += 8; n -= 1; test; p[-1] = x
func (o *optimizer) stepEarly() {
	o.FindLoops()
	for _, l := range o.Loops {
		s := surveyOf(l)
		if !l.Innermost || len(l.Blocks) == 1 || !s.touchesReals() {
			continue
		}
		waits := l.Header.Control != nil && isFloatTest(l.Header.Control)
		for _, phi := range l.Header.Phis() {
			next := phi.From(l.Latch)
			if next.Block != l.Latch || next.Op != ssa.Add || next.Args[0] != phi || next.Args[1].Op != ssa.Const {
				continue
			}
			early, late := s.usersOf(phi, next)
			needsOld := func(v *ssa.Value) bool { return v.Access == nil || v.Held() == phi || next.Word }
			if !waits && len(early)+len(late) > 0 || slices.ContainsFunc(late, needsOld) {
				continue
			}
			for _, v := range late {
				v.Args[0], v.Aux = next, v.Aux-next.Args[1].Aux
			}
			l.Latch.Values = slices.DeleteFunc(l.Latch.Values, func(v *ssa.Value) bool { return v == next })
			l.Header.Append(next)
		}
	}
}

func (s *survey) touchesReals() bool {
	return slices.ContainsFunc(s.accesses, func(v *ssa.Value) bool { return v.Held().Type.IsFloat() })
}

// usersOf returns the values besides its step that read a phi: those in the header, and those in the rest of the loop.
func (s *survey) usersOf(phi, step *ssa.Value) (early, late []*ssa.Value) {
	for _, b := range s.Blocks {
		for _, v := range b.Values {
			switch {
			case v == step || !slices.Contains(v.Args, phi):
			case b == s.Header:
				early = append(early, v)
			default:
				late = append(late, v)
			}
		}
	}
	return early, late
}

// sinkUnread moves out of the loop the integers that only the code after it reads.
//
//	repeat p = a + 8*i; ... until done; use p        repeat ... until done; p = a + 8*i; use p
func (o *optimizer) sinkUnread() {
	o.FindLoops()
	// latest holds, by ID, the last block that is on the way to all the uses seen so far.
	latest := make([]*ssa.Block, o.NumValues())
	use := func(v *ssa.Value, b *ssa.Block) {
		for latest[v.ID] != nil && !b.Dominates(latest[v.ID]) {
			b = b.Idom
		}
		latest[v.ID] = b
	}
	for _, b := range o.Blocks {
		if b.Control != nil {
			use(b.Control, b)
		}
		for _, phi := range b.Phis() {
			for i, arg := range phi.Args {
				use(arg, b.Preds[i])
			}
		}
	}
	for _, b := range slices.Backward(o.Blocks) {
		for _, v := range slices.Backward(slices.Clone(b.Values[len(b.Phis()):])) {
			if to := placeAfterLoop(v, latest[v.ID]); to != nil {
				b.Values = slices.DeleteFunc(b.Values, func(w *ssa.Value) bool { return w == v })
				to.Values = slices.Insert(to.Values, len(to.Phis()), v)
				v.Block = to
			}
			for _, arg := range v.Args {
				use(arg, v.Block)
			}
		}
	}
}

// placeAfterLoop returns a block outside the loop of v that leads to latest and is in no other inner loop; or nil.
func placeAfterLoop(v *ssa.Value, latest *ssa.Block) *ssa.Block {
	l := v.Block.Loop
	isCheap := v.Type == ssa.Int && v.IsPure() && v.Op != ssa.Call && !v.MayRaise() && !v.MayTrap()
	if !isCheap || l == nil || !l.Innermost || len(l.Blocks) == 1 {
		return nil
	}
	for b := latest; b != nil && !l.Holds(b); b = b.Idom {
		if b.Loop == nil || b.Loop.Holds(v.Block) {
			return b
		}
	}
	return nil
}
