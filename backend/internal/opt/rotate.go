package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file moves to the bottom the test of a loop that jumps have made, so that the loop can be counted.
//
//	10 IF (I .GT. N) GO TO 20             IF (I .GT. N) GO TO 20
//	   ...                         =>  10 ...
//	   GO TO 10                           IF (I .LE. N) GO TO 10
//
// It runs while variables are still in memory, when a copy of the test needs no phis.

// maxRotated bounds the values that are written twice.
const maxRotated = 24

func (o *optimizer) rotateLoops() {
	o.tidy()
	o.FindLoops()
	uses := o.CountUses()
	for _, l := range o.Loops {
		test := l.Header
		isBranch := len(test.Succs) == 2 && test.Table == nil
		if !l.Innermost || l.Latch.Control != nil || !isBranch || !isSelfContained(test, uses) {
			continue
		}
		stay := slices.IndexFunc(test.Succs, l.Holds)
		top, exit := test.Succs[stay], test.Succs[1-stay]
		if l.Holds(exit) || len(top.Preds) > 1 || len(top.Phis())+len(exit.Phis()) > 0 || surveyOf(l).leavesAtBottom() {
			continue
		}
		b, c := o.at(l.Preheader), copies{}
		for _, v := range test.Values {
			c.emit(b, v)
			if v.Access != nil {
				v.Access = new(*v.Access)
				v.Access.Loop = nil // it now belongs to the iteration before
			}
		}
		test.DropPred(b.Block)
		b.Block.Succs = nil
		b.Branch(c.of(test.Control), test.Succs[0], test.Succs[1])
		top.Source, test.Source = test.Source, nil
	}
}

// isSelfContained reports whether a small block has no calls or phis, and no value that another block uses.
func isSelfContained(b *ssa.Block, uses []int32) bool {
	if len(b.Values) > maxRotated {
		return false
	}
	own := map[*ssa.Value]int32{b.Control: 1}
	for _, v := range b.Values {
		for _, arg := range v.Args {
			own[arg]++
		}
	}
	return !slices.ContainsFunc(b.Values, func(v *ssa.Value) bool {
		return v.ID >= len(uses) || own[v] != uses[v.ID] || v.Op == ssa.Call || !v.IsPure() && v.Access == nil
	})
}

// leavesAtBottom reports whether nothing but a jump stands between an exit and the next iteration.
func (s *survey) leavesAtBottom() bool {
	leaves := func(b *ssa.Block) bool { return slices.Contains(s.leaving, b) }
	return len(s.Latch.Values) == 0 && slices.ContainsFunc(s.Latch.Preds, leaves)
}
