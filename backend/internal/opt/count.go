package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file finds how often loops run, and puts that to use.

// ordering is a comparison of integers in the form "gap > 0", or "gap != 0".
type ordering struct {
	gap                 poly
	low, high           *ssa.Value
	isStrict, isEqual   bool
	isUnsigned, isKnown bool
}

// orderingOf describes what is true of integers when cond is, or when it is not.
func (s *survey) orderingOf(cond *ssa.Value, holds bool) (r ordering) {
	if !cond.Op.IsComparison() {
		return ordering{gap: s.expand(cond, 0), isEqual: true, isKnown: holds}
	}
	r.low, r.high = cond.Args[0], cond.Args[1]
	r.isEqual, r.isUnsigned = cond.Op == ssa.Eq || cond.Op == ssa.Ne, cond.Op == ssa.LtU || cond.Op == ssa.LeU
	if r.isKnown = r.low.Type == ssa.Int && (!r.isEqual || holds == (cond.Op == ssa.Ne)); !r.isKnown {
		return r
	}
	if r.isStrict = holds == (cond.Op == ssa.Lt || cond.Op == ssa.LtU); !holds {
		r.low, r.high = r.high, r.low
	}
	r.gap = s.expand(r.high, 0).plus(-1, s.expand(r.low, 0)).plus(truth(!r.isStrict && !r.isEqual), constant(1))
	return r
}

// exitAtLatch returns where a loop that ends at its latch goes on.
func exitAtLatch(l *ssa.Loop) *ssa.Block {
	return l.Latch.Succs[1-slices.Index(l.Latch.Succs, l.Header)]
}

// tripCount returns the number of iterations of a loop that ends at its latch, computed before it, or nil.
func (o *optimizer) tripCount(s *survey) *ssa.Value { return o.tripsUntil(s, s.Latch) }

// tripsUntil returns the iteration, from 1, in which a block that each reaches would take its exit; or nil.
func (o *optimizer) tripsUntil(s *survey, leaving *ssa.Block) *ssa.Value {
	test := s.orderingOf(leaving.Control, s.Holds(leaving.Succs[0]))
	gap, slope, isLinear := s.linear(test.gap)
	step, isFixed := slope.value()
	if !test.isKnown || !isLinear || !isFixed || step == 0 {
		return nil
	}
	b := o.at(s.Preheader)
	// entering is the gap as it would have been one iteration before the first.
	entering := gap.plus(-1, slope)
	if test.isEqual {
		if step != 1 && step != -1 {
			return nil
		}
		return compute(b, poly(nil).plus(-step, entering))
	}
	if step > 0 || !s.cannotWrap(test, step) {
		return nil
	}
	trips := b.With(ssa.DivU, compute(b, entering.plus(-step-1, constant(1))), -step)
	guarded := false
	guards(s.Preheader, func(cond *ssa.Value, holds bool) {
		guard := s.orderingOf(cond, holds)
		guarded = guarded || guard.isKnown && slices.Equal(guard.gap, entering) &&
			(!guard.isEqual && guard.isUnsigned == test.isUnsigned || guard.isEqual && test.isUnsigned && s.startsAtZero(test))
	})
	if guarded {
		return trips
	}
	return b.Op(ssa.Select, s.firstTest(b, test), trips, b.Int(1))
}

// firstTest returns the outcome of the loop's test at the end of the first iteration.
func (s *survey) firstTest(b *ssa.Builder, test ordering) *ssa.Value {
	low, _, _ := s.linear(s.expand(test.low, 0))
	high, _, _ := s.linear(s.expand(test.high, 0))
	op := ssa.Le - ssa.Op(truth(test.isStrict))
	if test.isUnsigned {
		op += ssa.LtU - ssa.Lt
	}
	return b.Op(op, compute(b, low), compute(b, high))
}

// startsAtZero reports whether the test is of a counter from 0, for which "n != 0" is a guard.
func (s *survey) startsAtZero(test ordering) bool {
	start, stride, _ := s.linear(s.expand(test.low, 0))
	return test.isStrict && slices.Equal(start, stride) && stride != nil
}

// cannotWrap reports whether the moving side of a test must pass the other before it can overflow.
func (s *survey) cannotWrap(test ordering, step int64) bool {
	moving := test.low
	if s.varies(test.high) {
		moving = test.high
	}
	position := s.expand(moving, 0)
	start, stride, isLinear := s.linear(position)
	if !isLinear || s.varies(test.low) == s.varies(test.high) {
		return false
	}
	// A pointer would fault before it wrapped, and a whole register that rises from near zero would take years.
	isPointer := func(v *ssa.Value) bool {
		_, isNear := s.addressOf(v).plus(-1, position).value()
		return isNear && v.Block.Dominates(s.Latch)
	}
	first, isKnown := start.value()
	rise, _ := stride.value()
	isFarFromEnd := isKnown && first == int64(uint32(first)) && rise > 0 || slices.ContainsFunc(s.accesses, isPointer)
	return moving.NoWrap && !test.isUnsigned ||
		!moving.Word && (step == -1 && test.isStrict || isFarFromEnd && -step <= ssa.MaxCounterStep)
}

// countLoops makes each counted loop end when one of its induction variables
// reaches a value, so that the others may go (linear function test replacement).
func (o *optimizer) countLoops() {
	o.FindLoops()
	uses := o.CountUses()
	for _, l := range o.Loops {
		s := surveyOf(l)
		if !s.endsAtLatch() {
			continue
		}
		trips := o.tripCount(s)
		if trips == nil {
			continue
		}
		l.Header.MostTrips = s.mostOf(s.expand(trips, 0), maxChoices)
		b, counter := o.at(l.Preheader), s.bestCounter(uses)
		if counter == nil {
			counter = o.newInduction(s, trips, o.Int(-1))
		}
		step, _ := s.stepOf(counter)
		distance, _ := s.expand(trips, 0).times(step)
		if distance == nil {
			continue
		}
		end, next := compute(b, s.expand(counter.From(l.Preheader), 0).plus(1, distance)), counter.From(l.Latch)
		if next.Word {
			end = b.Extend(end, 4, false)
		}
		if l.Latch.Control = o.at(l.Latch).Op(ssa.Ne, next, end); l.Latch.Succs[0] != l.Header {
			slices.Reverse(l.Latch.Succs)
		}
	}
	o.removeDeadCode()
}

// maxChoices bounds the minima and maxima that are looked through.
const maxChoices = 4

// mostOf returns a positive constant that p never exceeds, or 0.
func (s *survey) mostOf(p poly, choices int) int64 {
	if n, isConstant := p.value(); isConstant {
		return max(n, 1)
	}
	for _, t := range p {
		v := t.factors[0]
		if choices == 0 || v == nil || t.factors[1] != nil || v.Op != ssa.Select || v.Args[0].Op != ssa.Lt && v.Args[0].Op != ssa.Le {
			continue
		}
		// A minimum that is added, or a maximum that is subtracted, is bounded by either of its terms.
		lesser, greater := v.Args[0].Args[0], v.Args[0].Args[1]
		if t.scale > 0 && v.Args[1] == lesser && v.Args[2] == greater || t.scale < 0 && v.Args[1] == greater && v.Args[2] == lesser {
			for _, term := range v.Args[1:] {
				if most := s.mostOf(p.plus(-t.scale, atom(v)).plus(t.scale, s.expand(term, 0)), choices-1); most > 0 {
					return most
				}
			}
		}
	}
	return 0
}

// bestCounter returns an induction variable of constant step that the loop needs anyway: a pointer, if it can.
func (s *survey) bestCounter(uses []int32) (best *ssa.Value) {
	test := s.Latch.Control
	for _, phi := range s.Header.Phis() {
		step, isInduction := s.stepOf(phi)
		next := phi.From(s.Latch)
		if n, isFixed := step.value(); !isInduction || !isFixed || n == 0 || max(n, -n) > ssa.MaxCounterStep || max(phi.ID, next.ID) >= len(uses) {
			continue
		}
		if slices.ContainsFunc(s.accesses, func(v *ssa.Value) bool { return v.Args[0] == phi }) {
			return phi
		}
		own := 2 + truth(test == next || slices.Contains(test.Args, next) || slices.Contains(test.Args, phi))
		if best == nil && int64(uses[phi.ID]+uses[next.ID]) > own {
			best = phi
		}
	}
	return best
}
