package opt

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file keeps in registers the parts of the frame that only loads and stores
// name (Cytron, Ferrante, Rosen, Wegman and Zadeck, "Efficiently computing static
// single assignment form and the control dependence graph", 1991).

// cell is a scalar at a fixed place in the frame.
type cell struct {
	// first is one of its loads or stores.
	first *ssa.Value
	// stores lists the blocks that set it; crosses is set if some block reads what another left.
	stores  []*ssa.Block
	crosses bool
	current *ssa.Value
}

type cellKey struct {
	base   *ssa.Value
	offset int64
}

func keyOf(access *ssa.Value) cellKey { return cellKey{access.Args[0], access.Aux} }

func isInFrame(v *ssa.Value) bool { return v.Op == ssa.Addr && v.Object.Home == ssa.Frame }

func (o *optimizer) promote() {
	o.FindDominators()
	cells, byKey := o.findCells()
	if len(cells) == 0 {
		return
	}
	// owner maps the ID of a new phi to its cell.
	owner := map[int]*cell{}
	frontiers, marks := o.frontiers(), make([]*cell, o.NumBlocks())
	for _, c := range cells {
		c.current = o.Bits(c.first.Held().Type, 0)
		for work := c.stores; c.crosses && len(work) > 0; work = work[1:] {
			for _, join := range frontiers[work[0].ID] {
				if marks[join.ID] != c {
					marks[join.ID], work = c, append(work, join)
					owner[o.NewPhi(join, c.current.Type).ID] = c
				}
			}
		}
	}
	rename(o.Blocks[0], byKey, owner)
	o.Resolve()
	o.removeDeadCode()
}

func (o *optimizer) findCells() (cells []*cell, byKey map[cellKey]*cell) {
	byKey, spoiled := map[cellKey]*cell{}, make([]bool, o.NumValues())
	for _, b := range o.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				spoiled[arg.ID] = spoiled[arg.ID] || i > 0 || v.Access == nil
			}
			if v.Access == nil || !isInFrame(v.Args[0]) {
				continue
			}
			c := byKey[keyOf(v)]
			if c == nil {
				c = &cell{first: v}
				byKey[keyOf(v)], cells = c, append(cells, c)
			}
			spoiled[v.Args[0].ID] = spoiled[v.Args[0].ID] || !v.SameForm(c.first)
			if isSet := len(c.stores) > 0 && c.stores[len(c.stores)-1] == b; !isSet && v.Op == ssa.Store {
				c.stores = append(c.stores, b)
			} else if !isSet {
				c.crosses = true
			}
		}
	}
	slices.SortFunc(cells, func(a, b *cell) int {
		return cmp.Or(cmp.Compare(a.first.Args[0].ID, b.first.Args[0].ID), cmp.Compare(a.first.Aux, b.first.Aux))
	})
	for i := 1; i < len(cells); i++ {
		if a, b := cells[i-1].first, cells[i].first; a.Args[0] == b.Args[0] && a.MayOverlap(b) {
			spoiled[a.Args[0].ID] = true
		}
	}
	return slices.DeleteFunc(cells, func(c *cell) bool {
		if spoiled[c.first.Args[0].ID] {
			delete(byKey, keyOf(c.first))
		}
		return spoiled[c.first.Args[0].ID]
	}), byKey
}

// frontiers returns, by block, the joins where its dominance ends.
func (o *optimizer) frontiers() [][]*ssa.Block {
	frontiers := make([][]*ssa.Block, o.NumBlocks())
	for _, join := range o.Blocks {
		for _, b := range join.Preds {
			for ; b != join.Idom; b = b.Idom {
				if list := frontiers[b.ID]; len(list) > 0 && list[len(list)-1] == join {
					break
				}
				frontiers[b.ID] = append(frontiers[b.ID], join)
			}
		}
	}
	return frontiers
}

func rename(b *ssa.Block, cells map[cellKey]*cell, owner map[int]*cell) {
	type change struct {
		cell *cell
		old  *ssa.Value
	}
	var undo []change
	set := func(c *cell, v *ssa.Value) { undo, c.current = append(undo, change{c, c.current}), v }
	b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool {
		if v.Op == ssa.Phi && owner[v.ID] != nil {
			set(owner[v.ID], v)
		}
		if v.Access == nil || !isInFrame(v.Args[0]) || cells[keyOf(v)] == nil {
			return false
		}
		if c := cells[keyOf(v)]; v.Op == ssa.Load {
			v.ReplaceBy(c.current)
		} else {
			set(c, v.Args[1])
		}
		return true
	})
	for _, succ := range b.Succs {
		i := slices.Index(succ.Preds, b)
		for _, phi := range succ.Phis() {
			if c := owner[phi.ID]; c != nil {
				phi.Args[i] = c.current
			}
		}
	}
	for _, child := range b.Children {
		rename(child, cells, owner)
	}
	for _, c := range slices.Backward(undo) {
		c.cell.current = c.old
	}
}
