package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// Bounds on the loads and stores remembered, and on the blocks searched between a join and its dominator.
const maxRemembered, maxBetween = 64, 48

// forward replaces a load by a value that is known to be at its address, and
// drops a store that another in its block overwrites.
func (o *optimizer) forward() {
	o.FindDominators()
	atEnd := make([][]*ssa.Value, o.NumBlocks())
	for _, b := range o.Preorder() {
		var known []*ssa.Value
		if b.Idom != nil {
			known = surviving(slices.Clone(atEnd[b.Idom.ID]), b)
		}
		for _, v := range b.Values {
			if v.ResolveArgs(); v.Op == ssa.Load {
				if constant := o.constantIn(v); constant != nil {
					v.ReplaceBy(constant)
					continue
				}
				if i := slices.IndexFunc(known, v.SameCell); i >= 0 {
					v.ReplaceBy(known[i].Held())
					continue
				}
			} else if v.Writes() {
				known = slices.DeleteFunc(known, overlapping(v))
			}
			if v.Access != nil {
				known = append(known[max(len(known)-maxRemembered, 0):], v)
			}
		}
		atEnd[b.ID] = known
	}
	o.Resolve()
	for _, b := range o.Blocks {
		dropOverwritten(b)
	}
}

// overlapping returns a test for what v may touch. More is known within the block that starts an iteration.
func overlapping(v *ssa.Value) func(*ssa.Value) bool {
	return func(w *ssa.Value) bool {
		if w.Block == v.Block {
			return v.MayOverlapIn(v.Block.Source, w)
		}
		return v.MayOverlap(w)
	}
}

// constantIn returns what a load finds in an object that never changes, or nil.
func (o *optimizer) constantIn(load *ssa.Value) *ssa.Value {
	base := load.Args[0]
	if base.Op != ssa.Addr || !base.Object.ReadOnly || base.Object.MayBeReplaced(o.Shared) || load.Access.Volatile {
		return nil
	}
	constant := o.Initial(load)
	if constant != nil && constant.Type == ssa.Int && constant.Aux != int64(int32(constant.Aux)) {
		return nil // it takes longer to make than to load
	}
	return constant
}

// surviving keeps of what is known at the end of b's dominator what no path from there to b changes.
// An address that such a path computes anew cannot be one of theirs, which were computed before it.
func surviving(known []*ssa.Value, b *ssa.Block) []*ssa.Value {
	between := slices.DeleteFunc(slices.Clone(b.Preds), func(p *ssa.Block) bool { return p == b.Idom })
	for i := 0; i < len(between) && len(known) > 0; i++ {
		if i == maxBetween {
			return nil
		}
		for _, v := range between[i].Values {
			if v.Writes() {
				known = slices.DeleteFunc(known, v.MayOverlap)
			}
		}
		for _, p := range between[i].Preds {
			if p != b.Idom && !slices.Contains(between, p) {
				between = append(between, p)
			}
		}
	}
	return known
}

func dropOverwritten(b *ssa.Block) {
	var later []*ssa.Value
	for i, v := range slices.Backward(b.Values) {
		switch {
		case v.Op == ssa.Store && slices.ContainsFunc(later, v.SameCell):
			b.Values[i] = nil
		case v.Op == ssa.Store && v.Access.IsPlaceholder:
		case v.Op == ssa.Store:
			later = append(later[max(len(later)-maxRemembered, 0):], v)
		case v.Op == ssa.Load || v.Writes():
			later = slices.DeleteFunc(later, overlapping(v))
		}
	}
	b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool { return v == nil })
}

// joinStores makes one store of those to a fixed address that end all the ways into a block.
//
//	if (c) k = 2; else k = 3;        k = c ? 2 : 3;
func (o *optimizer) joinStores() {
	o.Order(nil)
	for _, b := range o.Blocks {
		stores := closingStores(b)
		if stores == nil {
			continue
		}
		joined := o.NewValue(*stores[0])
		joined.Block = b
		joined.Args[1] = o.NewPhi(b, joined.Args[1].Type)
		for i, store := range stores {
			joined.Args[1].Args[i] = store.Args[1]
			joined.Access = joined.Access.Merged(store.Access)
			store.Block.Values = store.Block.Values[:len(store.Block.Values)-1]
		}
		b.Values = slices.Insert(b.Values, len(b.Phis()), joined)
	}
}

// closingStores returns the last value of each predecessor, if all are stores to one cell at a fixed address.
func closingStores(b *ssa.Block) (stores []*ssa.Value) {
	for _, p := range b.Preds {
		if len(b.Preds) < 2 || p.Control != nil || len(p.Values) == 0 || p == b {
			return nil
		}
		last := p.Values[len(p.Values)-1]
		stores = append(stores, last)
		if last.Op != ssa.Store || last.Args[0].Op != ssa.Addr || last.Access.Loop != nil || !last.SameCell(stores[0]) {
			return nil
		}
	}
	return stores
}
