package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file gives an inner loop a version in which its arrays are known to be apart, as Fortran's are
// (Byler, Davies, Huson, Leasure and Wolfe, "Multiple version loops", 1987).
//
//	for i                                  if s lies outside a[0..n)
//	    if (a[i] > *s) *s = a[i];    =>        the loop, in which later passes keep *s in a register
//	                                       else the loop as it was
//
// A stride that is not known is tested too. Loops that need no more than the pipeliner's own tests are left to those.

// fewestSeparatedTrips is where a version starts to repay its tests.
const fewestSeparatedTrips = 8

// separation is a loop that is to get a version. To its nest it is an outer loop with no inner one.
type separation struct {
	*nest
	trips *ssa.Value
	// isIndependent is set if the tests leave no two iterations a moving cell in common that either stores to.
	isIndependent bool
	// otherwise leads to the loop as it was.
	otherwise *ssa.Block
}

func (o *optimizer) separateArrays() {
	if !o.Pipeline {
		return
	}
	o.FindLoops()
	var chosen []*separation
	for _, l := range o.Loops {
		if s := o.planSeparation(l); s != nil {
			chosen = append(chosen, s)
		}
	}
	if chosen == nil {
		return
	}
	for _, s := range chosen {
		b, fast := o.openPreheader(s.outer.Loop)
		s.otherwise = o.NewBlock()
		enough := b.Op(ssa.LeU, b.Int(fewestSeparatedTrips), s.trips)
		(&tester{Builder: b, otherwise: s.otherwise}).require(test{enough, true})
		s.emitTests(b, s.trips, s.otherwise)
		b.Jump(fast)
	}
	o.demote(func(b *ssa.Block) bool {
		return slices.ContainsFunc(chosen, func(s *separation) bool { return b.Loop == s.outer.Loop })
	})
	for _, s := range chosen {
		o.copyLoop(s.outer.Loop, s.otherwise)[s.outer.Header].IsFallback = true
		s.declareParts()
	}
	o.promote()
	o.number()
	o.forward()
	o.hoist()
}

// planSeparation returns nil for a loop that has nothing to gain, or that cannot be tested.
func (o *optimizer) planSeparation(l *ssa.Loop) *separation {
	if !l.Innermost || l.Header.Source == nil || l.IsCold() || len(l.Blocks) > maxLoopBlocks {
		return nil
	}
	whole, usual := surveyOf(l), searchIn(l)
	isAwkward := func(v *ssa.Value) bool { return v.Access.Volatile || v.Access.Size < 4 }
	if usual == nil || usual.hasCalls || !usual.canPredicate() || slices.ContainsFunc(whole.accesses, isAwkward) {
		return nil
	}
	if !whole.hasCalls {
		whole.presumeSteady(whole.canRunEarly)
	}
	s := &separation{nest: &nest{outer: whole, regions: map[*ssa.Value]*region{}}}
	if !s.findRegions() || !s.gains() || o.planJam(l).factor > 1 {
		return nil
	}
	if s.trips = o.presumedTrips(whole); s.trips == nil {
		return nil
	}
	if most := whole.mostOf(whole.expand(s.trips, 0), maxChoices); 0 < most && most < 2*fewestSeparatedTrips {
		return nil
	}
	return s
}

// conflicts calls visit on each store with each access that may be in its object, itself included.
func (s *separation) conflicts(visit func(store, v *ssa.Value)) {
	for _, store := range s.outer.accesses {
		for _, v := range s.outer.accesses {
			if store.Writes() && !v.Access.InOtherObject(store.Access) {
				visit(store, v)
			}
		}
	}
}

// findRegions reports whether tests can tell all the regions apart.
func (s *separation) findRegions() bool {
	ok, stored := true, map[*region]bool{}
	s.conflicts(func(store, v *ssa.Value) {
		a, b := s.regionOf(store), s.regionOf(v)
		ok = ok && a != nil && b != nil && (a != b || !s.outer.steady[v] || !store.MayOverlap(v))
		stored[a] = true
		s.keepApart(a, b)
	})
	if !ok || len(s.pairs) > maxRegionPairs {
		return false
	}
	s.isIndependent = !slices.ContainsFunc(s.ordered, func(r *region) bool {
		step, isFixed := r.walks[0].across.value()
		return stored[r] && (len(r.walks) > 1 || isFixed && step != 0 && r.walks[0].size > max(step, -step))
	})
	for r := range stored {
		_, isFixed := r.walks[0].across.value()
		r.isColumn = s.isIndependent && !isFixed
	}
	return true
}

// gains reports whether the tests would tell more than those of the pipeliner, which only lets the loads of
// one block, at constant strides, pass the stores of earlier iterations.
func (s *separation) gains() (gains bool) {
	source, all := s.outer.Header.Source, s.outer.accesses
	s.conflicts(func(store, v *ssa.Value) {
		a, b := s.regions[store], s.regions[v]
		if a == b {
			gains = gains || a.isColumn && v.Op == ssa.Load && source.Lanes() != 0
			return
		}
		if !store.MayOverlapIn(source, v) || a.walks[0].sharesArrayWith(b.walks[0]) {
			return
		}
		stored, other := a.walks[0], b.walks[0]
		_, isEven := stored.across.plus(1, other.across).value()
		isCell := stored.across == nil || s.outer.steady[v]
		isReused := other.size > v.Access.Size && slices.Equal(other.across, constant(v.Access.Size))
		isLater := slices.Index(all, store) < slices.Index(all, v)
		gains = gains || len(s.outer.Blocks) > 1 || !isEven || isCell || isReused || isLater
	})
	return gains
}

// presumedTrips returns a bound on the iterations that holds if the steady values are so; or nil.
func (o *optimizer) presumedTrips(s *survey) (trips *ssa.Value) {
	first := len(s.Preheader.Values)
	for _, b := range s.leaving {
		if trips == nil && len(b.Succs) == 2 && b.Table == nil && b.Dominates(s.Latch) &&
			s.Holds(b.Succs[0]) != s.Holds(b.Succs[1]) {
			trips = o.tripsUntil(s, b)
		}
	}
	// What has been emitted may read steady values, which the loop has yet to make.
	b, known, emitted := o.at(s.Preheader), copies{}, slices.Clone(s.Preheader.Values[first:])
	b.Block.Values = b.Block.Values[:first]
	for _, v := range emitted {
		for i, arg := range v.Args {
			v.Args[i] = known.recompute(b, s, arg)
		}
		b.Block.Append(v)
	}
	if trips == nil {
		return nil
	}
	return known.recompute(b, s, trips)
}

// declareParts tells later passes what the tests have shown.
func (s *separation) declareParts() {
	old := s.outer.Header.Source
	source := new(*old)
	s.outer.Header.Source = source
	if s.isIndependent {
		source.Lanes = func() int64 { return 0 }
	}
	for i, v := range s.outer.accesses {
		r, access := s.regions[v], new(*v.Access)
		access.Part, access.Scope = r.part(0), source
		if s.isIndependent && r != nil && r.walks[0].across != nil {
			access.Loop, access.Order = source, i
		} else if !s.isIndependent && access.Loop == old {
			access.Loop = source
		}
		v.Access = access
	}
}
