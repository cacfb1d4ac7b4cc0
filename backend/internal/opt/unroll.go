package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file writes out the loops of a few iterations.
//
//	for (k = 0; k < 3; k++) s += a[k];        s += a[0]; s += a[1]; s += a[2];

// Bounds on the loops that are written out in full, by level.
var maxUnrolledTrips, maxUnrolledSize = [...]int64{2: 5, 3: 8}, [...]int64{2: 80, 3: 320}

// maxNestedTrips is the bound for a loop that alone keeps the one around it from being pipelined.
// If it stores nothing, as a filter's does, it may be as large as maxSumTrips and maxSumSize.
const maxNestedTrips, maxSumTrips, maxSumSize = 20, 32, 480

// unrollShortLoops works from the inside.
func (o *optimizer) unrollShortLoops() {
	for o.unrollInnerLoops() {
	}
}

func (o *optimizer) unrollInnerLoops() (changed bool) {
	o.FindLoops()
	for _, l := range o.Loops {
		if len(l.Blocks) > 1 || l.IsCold() {
			continue
		}
		s := surveyOf(l)
		if !s.endsAtLatch() || s.hasCalls {
			continue
		}
		trips := o.tripCount(s)
		if trips == nil || trips.Op != ssa.Const || trips.Aux <= 0 || trips.Aux > maxSumTrips {
			continue
		}
		size := trips.Aux * int64(len(l.Header.Values))
		isSmall := size <= maxUnrolledSize[o.Level]
		mayNest := isSmall && trips.Aux <= maxNestedTrips || s.writes == nil && size <= maxSumSize
		if isSmall && trips.Aux <= maxUnrolledTrips[o.Level] || o.Pipeline && mayNest && isAloneInOuter(l) {
			o.unroll(l, trips.Aux)
			changed = true
		}
	}
	if changed {
		o.Resolve()
		o.number()
		o.promote()
		o.forward()
	}
	return changed
}

// isAloneInOuter reports whether l is in a loop that has one exit, no calls and no other loop.
func isAloneInOuter(l *ssa.Loop) bool {
	isInOther := func(b *ssa.Block) bool { return b.Loop != l && b.Loop != l.Outer }
	if l.Outer == nil || slices.ContainsFunc(l.Outer.Blocks, isInOther) {
		return false
	}
	s := surveyOf(l.Outer)
	return s.endsAtLatch() && !s.hasCalls
}

func (o *optimizer) unroll(l *ssa.Loop, trips int64) {
	b, body := o.at(l.Header), l.Header.Values
	phis, c := l.Header.Phis(), copies{}
	b.Block.Values = nil
	for from := l.Preheader; trips > 0; from, trips = l.Latch, trips-1 {
		var incoming []*ssa.Value
		for _, phi := range phis {
			incoming = append(incoming, c.of(phi.From(from)))
		}
		for i, v := range body {
			if i < len(phis) {
				c[v] = incoming[i]
			} else {
				c.emit(b, v)
			}
		}
	}
	for _, v := range body {
		v.ReplaceBy(c[v])
	}
	l.Header.KeepOnly(exitAtLatch(l))
	l.Header.Source = nil
}
