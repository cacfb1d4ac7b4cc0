package schedule

import (
	"math"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file cuts a group that has no parallel loop into skewed tiles that fit the cache (Wolf and Lam,
// "A loop transformation theory and an algorithm to maximize parallelism", 1991). It is for a nest that
// sweeps the same data again and again, or that has a recurrence along every loop.
//
//	for t                                  for each tile of t, and each tile of i + t
//	    for i                         =>       for t in its tile
//	        A(i) = A(i-1) + A(i+1)                 for i with i + t in its tile
//	                                                   A(i) = A(i-1) + A(i+1)

// band is rows that keep all dependences in any order, with the lead's loop and the size of a tile for each.
type band struct {
	rows  []row
	loops []int
	sizes []int64
}

// findBand takes a row for each of the given loops of the lead that has one, provided
// that it uses no loop outside the band.
func (n *scheduler) findBand(g group, lead int, loops []int) (b band) {
	for _, d := range loops {
		r := n.findRow(g, demand{lead: lead, loop: d})
		if r == nil {
			continue
		}
		rest := r[lead].Substitute(d, affine{})
		for _, used := range b.loops {
			rest = rest.Substitute(used, affine{})
		}
		if !usesLoops(rest) && abs(r[lead].Coef(d)) == 1 {
			b.rows = append(b.rows, r)
			b.loops = append(b.loops, d)
		}
	}
	return b
}

func (n *scheduler) tile(g group, c context) []ir.Stmt {
	lead := n.lead(g)
	p := g.pieces[lead]
	if c.confined || len(p.free) < 2 || !n.Enabled(Tile) {
		return nil
	}
	streams := func(other *piece) bool { return len(other.free) == len(p.free) && other.streams() }
	if slices.ContainsFunc(g.pieces, streams) && !n.isRecurrentThroughout(p) {
		return nil
	}
	b := n.findBand(g, lead, n.longLoops(p, n.outerFirst(p, c)))
	if last := len(b.loops) - 1; last >= 2 && b.loops[last] == n.innerLoop(p) {
		// Whole rows make the best vectors.
		b.rows, b.loops = b.rows[:last], b.loops[:last]
	}
	if len(b.rows) < 2 {
		return nil
	}

	c.tiled = true
	c.reusesCache = true
	for i, d := range b.loops {
		n.did(Tile, p.loops[d])
		if !isPlain(b.rows[i]) {
			n.did(Skew, p.loops[d])
		}
	}
	body := n.arrange
	if k := n.contractionBetweenTiles(g, c, b); k != nil {
		b.sizes = []int64{n.Machine.Block, n.Machine.Block}
		body = func(g group, c context) []ir.Stmt { return n.arrange(n.splitAtTiles(g, c, k.sum), c) }
	} else {
		b.sizes = n.tileSizes(g, p, b)
	}
	const tilesAcross = 4
	n.needs = append(n.needs, need{p.statement, b.loops[1:2], tilesAcross * b.sizes[1]})

	if c.threaded {
		return n.tilesFrom(0, g, b, body)(g, c)
	}
	return n.wavefront(g, c, b, n.tilesFrom(2, g, b, body))
}

// tilesFrom returns what wraps body in the tile loops of a band, from the given row on.
func (n *scheduler) tilesFrom(level int, whole group, b band, body inside) inside {
	if level == len(b.rows) {
		return body
	}
	eachTile := func(g group, c context, first, last affine) []ir.Stmt {
		c.tiles = append(slices.Clip(c.tiles), interval{first, last})
		return n.tilesFrom(level+1, whole, b, body)(g, c)
	}
	return func(g group, c context) []ir.Stmt {
		return n.tilesBetween(g, c, b.rows[level].restrictedTo(g, whole), tiling{size: b.sizes[level]}, eachTile)
	}
}

// streams reports whether a piece touches a new element of some array in every instance.
func (p *piece) streams() bool {
	return p.touches(func(a *access) bool { return a.asDeclared().countLoops(p.free) == len(p.free) })
}

// countLoops counts those of some loops that an access moves with.
func (a *access) countLoops(loops []int) (count int) {
	for _, d := range loops {
		if a.uses(d) {
			count++
		}
	}
	return count
}

// isRecurrentThroughout reports whether a piece waits in its innermost loop, and has no other whose order is free.
func (n *scheduler) isRecurrentThroughout(p *piece) bool {
	return !slices.ContainsFunc(p.free, func(d int) bool {
		isInnermost := d == p.free[len(p.free)-1]
		return !p.ordered[d] || isInnermost && !p.recurs[d] || n.isVectorSum(p.statement, d)
	})
}

// contractionBetweenTiles returns the lead as a contraction, if most of its sum reads only tiles that are finished.
// So it is in a dynamic program over intervals (Guibas, Kung and Thompson, "Direct VLSI implementation of
// combinatorial algorithms", 1979):
//
//	for i, j, and i < k < j                 for each tile of i and of j
//	    T(i,j) = f(T(i,k), T(k,j))     =>       for k between the two tiles: a contraction
//	                                            for k in one of them: as before
func (n *scheduler) contractionBetweenTiles(g group, c context, b band) *contraction {
	k := n.shapeOf(g.pieces[n.lead(g)])
	if k == nil || len(k.free) != 3 || len(b.rows) != 2 || slices.Contains(b.loops, k.sum) {
		return nil
	}
	tile := g
	for _, r := range b.rows {
		if !isPlain(r) || len(tile.pieces) == 0 {
			return nil
		}
		var values interval
		tile, c, values = n.trialTile(tile, c, r.restrictedTo(tile, g), n.Machine.Block)
		c.tiles = append(slices.Clip(c.tiles), values)
	}
	if !n.hasFreeContraction(n.splitAtTiles(tile, c, k.sum), c) {
		return nil
	}
	return k
}

// splitAtTiles takes from a loop its part in each tile.
func (n *scheduler) splitAtTiles(g group, c context, loop int) group {
	for _, tile := range slices.Backward(c.tiles) {
		g = n.divide(g, c.facts, func(i int) [][]constraint {
			p := g.pieces[i]
			if p.isFree(loop) && n.extent(p, loop, c) < unbounded {
				return [][]constraint{nil} // it is the part in another tile
			}
			return n.partsAt(p, c, loop, tile.first, tile.last)
		})
	}
	return g
}

// tileSizes makes one sweep over a tile fill half of the second-level cache, and
// asks for a nest that would not fit as it is.
func (n *scheduler) tileSizes(g group, p *piece, b band) []int64 {
	if n.isRecurrentThroughout(p) && len(p.free) == 2 {
		return []int64{4 * n.Machine.Jam, 16 * n.Machine.Jam}
	}
	fitting := float64(n.Machine.L2 / 2 / p.elementSize() / countSweptArrays(g, p))
	if !n.isRecurrentThroughout(p) {
		n.cacheNeeds = append(n.cacheNeeds, need{p.statement, without(p.free, b.loops[0]), int64(4 * fitting)})
	}

	untiled := math.Pow(nominalRow(len(p.free)-1), float64(len(p.free)-len(b.rows)))
	side := math.Pow(fitting/untiled, 1/float64(len(b.rows)-1))
	size := int64(1) << int(math.Round(math.Log2(max(side, 1))))
	size = min(max(size, n.Machine.Jam/4, 2), n.Machine.L1/2/p.elementSize())
	sizes := slices.Repeat([]int64{size}, len(b.rows))
	sizes[0] = min(max(size, n.Machine.Jam), 2*n.Machine.Jam)
	if len(sizes) > 2 {
		// A grid of more dimensions has short edges, along which a wave needs several tiles.
		sizes[1] = max(size/2, 2)
		sizes[0] = min(sizes[0], sizes[1])
	}
	return sizes
}

// nominalRow guesses the length of a row. An array of more dimensions has shorter ones.
func nominalRow(dimensions int) float64 {
	switch dimensions {
	case 1:
		return 1
	case 2:
		return nominalTrips
	case 3:
		return nominalTrips / 8
	}
	return nominalTrips / 32
}

// countSweptArrays counts the arrays that one step of the lead's outermost loop goes through, and at least one.
func countSweptArrays(g group, lead *piece) int64 {
	var arrays []*array
	for _, p := range g.pieces {
		for _, a := range p.accesses {
			if !a.isScratch() && a.countLoops(p.free) >= len(lead.free)-1 {
				arrays = ir.AppendNew(arrays, a.array)
			}
		}
	}
	return int64(max(len(arrays), 1))
}

// skewInner runs the two inner loops of a recurrence by diagonals, a few rows at a
// time, so that the processor has independent work while each row waits for its
// last result (Lamport, "The parallel execution of DO loops", 1974).
//
//	for j                                        for each strip of j
//	    for i                               =>       for d = i + j
//	        A(i,j) = A(i-1,j) + A(i,j-1)                 for j in the strip: the same, at i = d - j
func (n *scheduler) skewInner(g group, c context) []ir.Stmt {
	lead := n.lead(g)
	p := g.pieces[lead]
	if len(p.free) != 2 || c.diagonal || c.blocked || !n.Enabled(Skew) || !n.isRecurrentThroughout(p) {
		return nil
	}
	b := n.findBand(g, lead, p.free)
	if len(b.rows) < 2 {
		return nil
	}
	c.diagonal = true
	n.did(Skew, p.loops[p.free[1]])
	diagonals := func(inner group, c context) []ir.Stmt {
		return n.loop(inner, c, b.rows[0].plus(1, b.rows[1]).restrictedTo(inner, g), false, n.arrange)
	}
	return n.tileLoop(g, c, b.rows[0], tiling{size: n.Machine.Jam}, diagonals)
}
