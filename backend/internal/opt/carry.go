package opt

import (
	"math"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file shortens the recurrences of loops of one block.

// shortenRecurrences replaces the loads of what the last iteration had in a register, and respells choices.
func (o *optimizer) shortenRecurrences() {
	o.FindLoops()
	for _, l := range o.Loops {
		if len(l.Blocks) > 1 {
			continue
		}
		s := surveyOf(l)
		for _, store := range s.writes {
			o.carryStored(s, store)
		}
		for _, place := range slices.Clone(l.Header.Phis()) {
			choice := place.From(l.Latch)
			if choice.Op != ssa.Select || place.Type != ssa.Int || !slices.Contains(choice.Args[1:], place) {
				continue
			}
			for _, load := range s.accesses {
				o.carryElement(s, place, load)
			}
		}
		o.respellChoices(l.Header)
	}
	o.Resolve()
	o.number()
}

// carryStored is for a fixed cell whose store must stay in the loop, since other loads may read it.
func (o *optimizer) carryStored(s *survey, store *ssa.Value) {
	if store.Op != ssa.Store || s.varies(store.Args[0]) {
		return
	}
	load := s.accesses[max(slices.IndexFunc(s.accesses, store.SameCell), 0)]
	disturbs := func(w *ssa.Value) bool { return w != store && s.mayOverlap(w, store) }
	if load.Op != ssa.Load || !load.SameCell(store) || s.hasCalls || slices.ContainsFunc(s.writes, disturbs) {
		return
	}
	first := o.at(s.Preheader).Load(load.Type, load.Args[0], load.Aux, merged([]*ssa.Value{load}))
	load.ReplaceBy(fillPhi(o.NewPhi(s.Header, load.Type), s.Latch, store.Args[1], first))
}

// carryElement is for the element at a place that the loop picks from those it reads.
//
//	IF (X(K) .LT. X(M)) M = K      =>      IF (X(K) .LT. T) M = K, T = X(K)
func (o *optimizer) carryElement(s *survey, place, load *ssa.Value) {
	address := s.addressOf(load)
	varying, fixed := address.partition(s.varies)
	disturbs := func(w *ssa.Value) bool { return w.Access == nil || !s.areApart(w, load) }
	isAtPlace := len(varying) == 1 && varying[0].factors == atom(place)[0].factors
	if load.Op != ssa.Load || load.Current() != load || !isAtPlace || slices.ContainsFunc(s.writes, disturbs) {
		return
	}
	at := func(v *ssa.Value) poly { return fixed.plus(varying[0].scale, s.expand(v, 0)) }
	choice := place.From(s.Latch)
	other := 1 + int(truth(choice.Args[1] == place))
	i := slices.IndexFunc(s.accesses, func(w *ssa.Value) bool {
		return w.Op == ssa.Load && w.SameForm(load) && slices.Equal(s.addressOf(w), at(choice.Args[other]))
	})
	if i < 0 || s.accesses[i] == load {
		return
	}
	before, held := o.at(s.Preheader), o.NewPhi(s.Header, load.Type)
	args := []*ssa.Value{choice.Args[0], held, held}
	args[other] = s.accesses[i]
	first := before.Load(load.Type, compute(before, at(place.From(s.Preheader))), 0, merged([]*ssa.Value{load}))
	fillPhi(held, s.Latch, o.at(s.Latch).Op(ssa.Select, args...), first)
	load.ReplaceBy(held)
}

// respellChoices lets the pipeliner know maxima and minima for what they are.
func (o *optimizer) respellChoices(body *ssa.Block) {
	isChoice := func(v *ssa.Value) bool { return v.Op == ssa.Select && o.Exceptions != ssa.Watched }
	for _, v := range body.Values {
		v.ResolveArgs()
		if isChoice(v) {
			joinSigns(v)
		}
	}
	for _, v := range slices.Clone(body.Values) {
		v.ResolveArgs()
		if isChoice(v) {
			o.compareDirectly(v)
			o.maskOffered(v)
		} else if v.Op == ssa.Abs {
			o.carryMagnitude(v)
		}
	}
}

// joinSigns makes one choice of the two that an arithmetic IF has.
//
//	d < 0 ? x : d <= 0 ? x : y      =>      d <= 0 ? x : y
func joinSigns(v *ssa.Value) {
	less, rest := v.Args[0], v.Args[2]
	if less.Op != ssa.Lt || rest.Op != ssa.Select || rest.Args[1] != v.Args[1] {
		return
	}
	if atMost := rest.Args[0]; atMost.Op == ssa.Le && slices.Equal(atMost.Args, less.Args) {
		copy(v.Args, rest.Args)
	}
}

// compareDirectly compares two reals in place of their difference and zero. Two equal infinities have
// no difference, which matters unless the test is strict or the choice is between those two.
func (o *optimizer) compareDirectly(v *ssa.Value) {
	test := v.Args[0]
	if test.Op != ssa.Lt && test.Op != ssa.Le || !isFloatTest(test) {
		return
	}
	for side, difference := range test.Args {
		zero := test.Args[1-side]
		if difference.Op != ssa.Sub || zero.Op != ssa.Const || zero.Float() != 0 {
			continue
		}
		x, y := difference.Args[side], difference.Args[1-side]
		choosesBetween := slices.Contains(v.Args[1:], x) && slices.Contains(v.Args[1:], y)
		isCarried := x.Op == ssa.Phi || y.Op == ssa.Phi
		if isCarried && (test.Op == ssa.Lt || choosesBetween) {
			o.before(v, func(b *ssa.Builder) { v.Args[0] = b.Op(test.Op, x, y) })
		}
	}
}

// conditionsOf takes apart a choice that takes one value if two tests hold, and otherwise keeps another.
// For any other choice the values are nil.
func conditionsOf(v *ssa.Value) (first, second test, taken, kept *ssa.Value) {
	if both := v.Args[0]; both.Op == ssa.And && both.Args[0].IsTruth() && both.Args[1].IsTruth() {
		return test{both.Args[0], true}, test{both.Args[1], true}, v.Args[1], v.Args[2]
	}
	for side := 1; side <= 2; side++ {
		inner, kept := v.Args[side], v.Args[3-side]
		if inner.Op != ssa.Select {
			continue
		}
		if at := 1 + slices.Index(inner.Args[1:], kept); at > 0 {
			return test{v.Args[0], side == 1}, test{inner.Args[0], at == 2}, inner.Args[3-at], kept
		}
	}
	return first, second, nil, nil
}

// maskOffered takes a second test out of the recurrence of a maximum or a minimum.
//
//	IF (C .AND. X .GT. S) S = X      =>      T = C ? X : -INFINITY; IF (T .GT. S) S = T
func (o *optimizer) maskOffered(v *ssa.Value) {
	mask, beats, taken, kept := conditionsOf(v)
	if taken == nil || kept.Op != ssa.Phi {
		return
	}
	sideOfBest := func(t test) int {
		if !t.holds || t.cond.Op != ssa.Lt || !isFloatTest(t.cond) {
			return -1
		}
		return slices.IndexFunc(t.cond.Args, func(x *ssa.Value) bool { return x.Op == ssa.Phi && x.Block == v.Block })
	}
	if sideOfBest(beats) < 0 {
		mask, beats = beats, mask
	}
	side := sideOfBest(beats)
	if side < 0 {
		return
	}
	o.before(v, func(b *ssa.Builder) {
		args := slices.Clone(beats.cond.Args)
		offered := args[1-side]
		choices := []*ssa.Value{offered, b.Float(offered.Type, math.Inf(2*side-1))}
		args[1-side] = b.Op(ssa.Select, mask.cond, choices[truth(!mask.holds)], choices[truth(mask.holds)])
		if taken == offered {
			taken = args[1-side]
		}
		v.Args = []*ssa.Value{b.Op(ssa.Lt, args...), taken, kept}
	})
}

// carryMagnitude keeps beside a chosen value its magnitude, which the loop had when it chose.
//
//	IF (ABS(X) .GT. ABS(S)) S = X      =>      IF (ABS(X) .GT. T) S = X, T = ABS(X)
func (o *optimizer) carryMagnitude(v *ssa.Value) {
	held, l := v.Args[0], v.Block.Loop
	if held.Op != ssa.Phi || held.Block != v.Block || o.MustWait(v) {
		return
	}
	choice := held.From(l.Latch).Current()
	choice.ResolveArgs()
	if choice.Op != ssa.Select || !slices.Contains(choice.Args[1:], held) {
		return
	}
	b, magnitude := o.at(v.Block), o.NewPhi(v.Block, v.Type)
	args := []*ssa.Value{choice.Args[0], magnitude, magnitude}
	other := 1 + truth(choice.Args[1] == held)
	args[other] = b.Op(ssa.Abs, choice.Args[other])
	fillPhi(magnitude, l.Latch, b.Op(ssa.Select, args...), o.at(l.Preheader).Op(ssa.Abs, held.From(l.Preheader)))
	v.ReplaceBy(magnitude)
}
