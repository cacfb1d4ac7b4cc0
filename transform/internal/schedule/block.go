package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// block frees most of a contraction from the recurrence that it is part of, as in a
// factorization or a triangular solve. It cuts one loop into blocks and splits the
// other loops at the edges of the block; what lies beyond them no longer feeds the
// block (Carr and Kennedy, "Compiler blockability of numerical algorithms", 1992).
func (n *scheduler) block(g group, c context) []ir.Stmt {
	if c.blocked || c.tiled {
		return nil
	}
	c.blocked = true
	for lead, p := range g.pieces {
		k := n.shapeOf(p, c)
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
			return n.tilesBetween(g, c, r, tiling{size: n.Machine.Block}, func(g group, c context, first, last affine) []ir.Stmt {
				return n.arrange(n.splitAt(g, c, first, last), c)
			})
		}
	}
	return nil
}

// freesContraction tries a row on a block that is never written.
func (n *scheduler) freesContraction(g group, c context, r row) bool {
	values, _ := n.upright(g, r)
	first, last := n.newSymbol(n.number(0)), n.newSymbol(n.number(0))
	c = c.knowing(within(last, first, first.Offset(n.Machine.Block-1))...)
	c.confined = true
	split := n.splitAt(n.confine(g, c.facts, values, first, last), c, first, last)
	return slices.ContainsFunc(split.components(), func(component []int) bool { return n.contractionOf(split.subset(component...), c) != nil })
}

// splitAt divides each loop that starts or ends in a block into the part inside and the rest.
func (n *scheduler) splitAt(g group, c context, first, last affine) group {
	for d := range maxDepth {
		g = n.divide(g, c.facts, func(i int) [][]constraint {
			p, index := g.pieces[i], column(d)
			switch {
			case !p.isFree(d):
			case n.implies(index.AtLeast(first.Offset(-1)), p.domain, c.facts) && !n.implies(last.AtLeast(index), p.domain, c.facts):
				return [][]constraint{{last.AtLeast(index)}, {index.AtLeast(last.Offset(1))}}
			case n.implies(last.Offset(1).AtLeast(index), p.domain, c.facts) && !n.implies(index.AtLeast(first), p.domain, c.facts):
				return [][]constraint{{index.AtLeast(first)}, {first.Offset(-1).AtLeast(index)}}
			}
			return [][]constraint{nil}
		})
	}
	return g
}
