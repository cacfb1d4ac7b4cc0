package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file writes out the loops of a few iterations.

// Bounds on the loops that are written out in full, by level.
var maxUnrolledTrips, maxUnrolledSize = [...]int64{2: 5, 3: 8}, [...]int64{2: 80, 3: 320}

// maxNestedTrips is the bound for a loop that alone keeps the one around it from being pipelined.
const maxNestedTrips = 20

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
		if trips == nil || trips.Op != ssa.Const || trips.Aux <= 0 || trips.Aux > maxNestedTrips {
			continue
		}
		isShort := trips.Aux <= maxUnrolledTrips[o.Level] || o.Pipeline && isAloneInOuter(l)
		if isShort && trips.Aux*int64(len(l.Header.Values)) <= maxUnrolledSize[o.Level] {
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

// copies maps the values of a loop to those of one copy of it.
type copies map[*ssa.Value]*ssa.Value

func (c copies) of(v *ssa.Value) *ssa.Value {
	if v = v.Current(); c[v] != nil {
		return c[v]
	}
	return v
}

// emit appends a copy of v, of which nothing is known from the source's loop.
func (c copies) emit(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	made := b.NewValue(*v)
	for k, arg := range made.Args {
		made.Args[k] = c.of(arg)
	}
	if v.Access != nil {
		made.Access = new(*v.Access)
		made.Access.Loop = nil
	}
	c[v] = b.Emit(made)
	return c[v]
}

// recompute copies v with all that it needs of the loop, back to the values that have copies already.
func (c copies) recompute(b *ssa.Builder, s *survey, v *ssa.Value) *ssa.Value {
	if c[v] != nil || !s.varies(v) {
		return c.of(v)
	}
	for _, arg := range v.Args {
		c.recompute(b, s, arg)
	}
	return c.emit(b, v)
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
	l.Header.KeepOnly(l.Header.Succs[1-slices.Index(l.Header.Succs, l.Header)])
	l.Header.Source = nil
}

// declareIndependent tells the pipeliner that no two iterations of a new loop of one block
// touch a cell that either stores to.
func declareIndependent(body *ssa.Block, original *ssa.SourceLoop) {
	if original == nil {
		return
	}
	body.Source = new(*original)
	body.Source.Lanes = func() int64 { return 0 }
	for i, v := range body.Values {
		if v.Access != nil {
			v.Access.Loop, v.Access.Order = body.Source, i
		}
	}
}
