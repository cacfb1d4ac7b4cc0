package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file keeps in registers the cells of memory that only some iterations of an inner loop touch.
//
//	DO I = 1, N                           T = S
//	   IF (A(I) .GT. S) S = A(I)    =>    DO I = 1, N
//	                                         IF (A(I) .GT. T) T = A(I)
//	                                      IF (the bits of T are not those that S had) S = T
//
// A cell that the loop leaves alone is not written, since it may be a constant, or another thread's.

// noValue is what no integer of under 8 bytes can be.
const noValue = 1 << 40

func (o *optimizer) liftCells() {
	if !o.Pipeline || !o.Predicate {
		return
	}
	o.FindLoops()
	lifted := false
	for _, l := range o.Loops {
		if !l.Innermost || len(l.Blocks) == 1 || len(l.Blocks) > maxLoopBlocks {
			continue
		}
		s := surveyOf(l)
		if s.hasCalls || !s.canPredicate() || !o.mayBePipelined(s) {
			continue
		}
		var exits []*ssa.Block
		for _, v := range s.accesses {
			cell := s.liftable(v)
			if cell == nil {
				continue
			}
			first := o.firstValue(s, cell)
			if first == nil {
				continue
			}
			lifted = true
			if exits == nil && slices.ContainsFunc(cell, (*ssa.Value).Writes) {
				s.Exits(func(from, to *ssa.Block) { exits = append(exits, o.Funnel([]*ssa.Block{from}, to)) })
			}
			o.lift(s, cell, first, exits)
		}
	}
	if lifted {
		o.promote()
		o.forward()
		o.number()
		o.hoist()
	}
}

// mayBePipelined reports whether a loop walks an array, and has few enough fixed cells for the tests after it to pay.
func (o *optimizer) mayBePipelined(s *survey) bool {
	const mostCells = 6
	cells := map[cellKey]bool{}
	for _, store := range s.writes {
		if !s.varies(store.Args[0]) {
			cells[keyOf(store)] = true
		}
	}
	if len(cells) > mostCells {
		return false
	}
	walks := func(v *ssa.Value) bool {
		_, stride, isLinear := s.linear(s.addressOf(v))
		return isLinear && stride != nil
	}
	return slices.ContainsFunc(s.accesses, walks) && !s.IsCold()
}

// liftable returns all the loads and stores of v's cell, if its address is fixed and nothing else disturbs it.
func (s *survey) liftable(v *ssa.Value) (cell []*ssa.Value) {
	if s.varies(v.Args[0]) || v.Access.Object == sinking || v.Access.Volatile {
		return nil
	}
	cell = slices.DeleteFunc(slices.Clone(s.accesses), func(w *ssa.Value) bool { return !w.SameCell(v) })
	isWritten := slices.ContainsFunc(cell, (*ssa.Value).Writes)
	for _, w := range s.accesses {
		isOwn := slices.Contains(cell, w)
		if isOwn && w.Writes() && s.alwaysRuns(w.Block) {
			return nil // sinkStores needs no test
		}
		disturbs := func(own *ssa.Value) bool { return s.mayOverlap(w, own) }
		if !isOwn && (isWritten || w.Writes()) && slices.ContainsFunc(cell, disturbs) {
			return nil
		}
	}
	return cell
}

// merged describes an access that stands for all those of a cell.
func merged(cell []*ssa.Value) *ssa.Access {
	all := cell[0].Access
	for _, v := range cell {
		all = all.Merged(v.Access)
	}
	return all
}

// firstValue returns what a cell is taken to hold before the loop, or nil if to load that could fault.
func (o *optimizer) firstValue(s *survey, cell []*ssa.Value) *ssa.Value {
	b, v, access := o.at(s.Preheader), cell[0], merged(cell)
	t, isRead := v.Held().Type, slices.ContainsFunc(cell, func(w *ssa.Value) bool { return !w.Writes() })
	switch {
	case !isRead && t == ssa.Int && access.Size < 8:
		return b.Int(noValue)
	case cannotFault(v) || slices.ContainsFunc(cell, func(w *ssa.Value) bool { return s.alwaysRuns(w.Block) }):
		return b.Load(t, v.Args[0], v.Aux, access)
	case v.Aux == 0 && isScalarDummy(access):
		return b.Load(t, o.unlessNull(b, v.Args[0]), 0, access)
	}
	return nil
}

func isScalarDummy(a *ssa.Access) bool {
	return a.Object != nil && a.Object.Home == ssa.Borrowed && a.Object.Size == a.Size
}

// unlessNull returns an address that is safe to read. A caller in C may pass a null for an argument that is not needed.
func (o *optimizer) unlessNull(b *ssa.Builder, dummy *ssa.Value) *ssa.Value {
	return b.Op(ssa.Select, dummy, dummy, o.newScratch())
}

// lift moves a cell to the frame, from where promote takes it. Each of the exits becomes the block after its store.
func (o *optimizer) lift(s *survey, cell []*ssa.Value, first *ssa.Value, exits []*ssa.Block) {
	base, offset, access := cell[0].Args[0], cell[0].Aux, merged(cell)
	temp, inFrame := o.newScratch(), &ssa.Access{Size: 8, Object: sinking}
	for _, v := range cell {
		v.Args[0], v.Aux, v.Access = temp, 0, inFrame
	}
	o.at(s.Preheader).Store(temp, 0, first, inFrame)
	if !slices.ContainsFunc(cell, (*ssa.Value).Writes) {
		return
	}
	for i, exit := range exits {
		exits[i] = o.Funnel([]*ssa.Block{exit}, exit.Succs[0])
		exit.Succs, exits[i].Preds = nil, nil
		b, changed := o.at(exit), o.NewBlock()
		b.Span = cell[0].Span
		bits := func(v *ssa.Value) *ssa.Value {
			if v.Type == ssa.Int {
				return v
			}
			return b.To(ssa.Reinterpret, ssa.Int, v)
		}
		last := b.Load(first.Type, temp, 0, inFrame)
		b.Branch(b.Op(ssa.Ne, bits(last), bits(first)), changed, exits[i])
		b.Block = changed
		b.Store(base, offset, last, access)
		b.Jump(exits[i])
	}
}
