package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// block frees most of a contraction from the recurrence that it is part of, as in a
// factorization or a triangular solve. It cuts one loop into blocks and splits the
// other loops at the edges of the block; what lies beyond them no longer feeds the
// block (Carr and Kennedy, "Compiler blockability of numerical algorithms", 1992).
//
//	for k                         for each block of k
//	    for i > k, j > k     =>       for k, i, j with i or j in the block: as before
//	        A(i,j) -= ...             for k, i, j with i and j beyond it: a contraction
func (n *scheduler) block(g group, c context) []ir.Stmt {
	if c.blocked || c.tiled {
		return nil
	}
	c.blocked = true
	for lead, p := range g.pieces {
		k := n.shapeOf(p)
		if k == nil || len(p.free) > 3 {
			continue
		}
		for _, d := range []int{k.sum, k.unrolled, k.vector} {
			r := n.findRow(g, demand{lead: lead, loop: d, everyPiece: true})
			if !isPlain(r) || !n.freesContraction(g, c, r) {
				continue
			}
			n.did(Tile, p.loops[d])
			n.blocks = true
			eachBlock := func(g group, c context, first, last affine) []ir.Stmt {
				return n.arrange(n.splitAllAt(g, c, first, last), c)
			}
			return n.tilesBetween(g, c, r, tiling{size: n.Machine.Block}, eachBlock)
		}
	}
	return nil
}

// freesContraction tries a row on a block that is never written.
func (n *scheduler) freesContraction(g group, c context, r row) bool {
	g, c, block := n.trialTile(g, c, r, n.Machine.Block)
	return n.hasFreeContraction(n.splitAllAt(g, c, block.first, block.last), c)
}

// hasFreeContraction reports whether distribution would leave a contraction on its own.
func (n *scheduler) hasFreeContraction(g group, c context) bool {
	return slices.ContainsFunc(g.components(), func(component []int) bool {
		return n.contractionOf(g.subset(component...), c) != nil
	})
}

// trialTile confines a group to one tile of a row, to see what that would allow. Its ends cannot be written.
func (n *scheduler) trialTile(g group, c context, r row, size int64) (group, context, interval) {
	values, _ := n.upright(g, r)
	first, last := n.newSymbol(n.number(0)), n.newSymbol(n.number(0))
	c = c.knowing(within(last, first, first.Offset(size-1))...)
	c.confined = true
	return n.confine(g, c.facts, values, first, last), c, interval{first, last}
}

func (n *scheduler) splitAllAt(g group, c context, first, last affine) group {
	for d := range maxDepth {
		g = n.splitAt(g, c, d, first, last)
	}
	return g
}

// splitAt divides a loop, in each piece where it starts or ends in a block, into the part inside and the rest.
func (n *scheduler) splitAt(g group, c context, loop int, first, last affine) group {
	return n.divide(g, c.facts, func(i int) [][]constraint { return n.partsAt(g.pieces[i], c, loop, first, last) })
}

func (n *scheduler) partsAt(p *piece, c context, loop int, first, last affine) [][]constraint {
	index := column(loop)
	always := func(bound constraint) bool { return n.implies(bound, p.domain, c.facts) }
	switch {
	case !p.isFree(loop):
	case always(index.AtLeast(first.Offset(-1))) && !always(last.AtLeast(index)):
		return [][]constraint{{last.AtLeast(index)}, {index.AtLeast(last.Offset(1))}}
	case always(last.Offset(1).AtLeast(index)) && !always(index.AtLeast(first)):
		return [][]constraint{{index.AtLeast(first)}, {first.Offset(-1).AtLeast(index)}}
	}
	return [][]constraint{nil}
}
