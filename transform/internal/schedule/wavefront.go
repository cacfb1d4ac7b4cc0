package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file numbers the tiles along the first two rows of a band, and gives threads those whose
// numbers have the same sum (Lamport, "The parallel execution of DO loops", 1974):
//
//	for each tile a of t            for wave
//	    for each tile b of i   =>       parallel for a, with b = wave - a

// grid is the tiles along two rows.
type grid struct {
	*scheduler
	g group
	band
	// least has the least value of each row. Tiles are numbered from zero there, so that
	// the bounds need no division that rounds down.
	least [2]affine
}

func (n *scheduler) wavefront(g group, c context, b band, body inside) []ir.Stmt {
	crossing := slices.Concat(n.carried(g, c, b.rows[0], false), n.carried(g, c, b.rows[1], false))
	for _, e := range crossing {
		if e.soft && (n.reverses(b.rows[0], e, c) || n.reverses(b.rows[1], e, c)) {
			giveUp("updates that commute would meet on a wavefront")
		}
	}
	return n.withStorage(g, c, crossing, func(c context) []ir.Stmt {
		tiles := grid{scheduler: n, g: g, band: b}
		for k := range tiles.least {
			tiles.least[k], _ = n.hull(g.domainsWith(b.rows[k]), c.facts)
			n.keepInRange(g, b.rows[k], max(1, b.sizes[1-k]/b.sizes[k]))
		}
		return tiles.waves(c, body)
	})
}

// waves writes the loop over waves, and in it the parallel loop over their tiles.
func (t grid) waves(c context, body inside) []ir.Stmt {
	p, index := t.g.pieces[t.lead(t.g)], column(spare)
	wave, across := ir.NewTemporary("wave", t.indexType), t.temporary(p.loops[t.loops[0]], "tile")

	anyTile := column(spare - 1)
	waves := t.limitsIn(t.inTile(anyTile, minus(index, anyTile)), c)
	waves.lower = []constraint{index.AtLeast(affine{})}
	sum := t.newSymbol(ir.NewRef(wave))

	tiles := t.limitsIn(t.inTile(index, minus(sum, index)), c.knowing(sum.AtLeast(affine{})))
	tiles.lower = t.irredundant(append(tiles.lower, index.AtLeast(affine{})), tiles.facts)
	tiles.upper = t.irredundant(append(tiles.upper, sum.AtLeast(index)), tiles.facts)
	number := t.newSymbol(ir.NewRef(across))

	loop := t.counting(across, tiles, false, t.oneTile(c, body, number, minus(sum, number)))
	t.did(Threads, p.loops[t.loops[1]])
	t.noteRegion(p)
	region := build.Scoped([]*ir.Var{across}, []ir.Stmt{t.parallelFor(loop, c, true)})
	return build.Scoped([]*ir.Var{wave}, []ir.Stmt{t.counting(wave, waves, false, region)})
}

// inTile returns the domains of the pieces within the tile that has the given numbers.
func (t grid) inTile(numbers ...affine) (domains [][]constraint) {
	for i, p := range t.g.pieces {
		domain := slices.Clone(p.domain)
		for k, number := range numbers {
			origin := t.least[k].Plus(t.sizes[k], number)
			domain = append(domain, within(t.rows[k][i], origin, origin.Offset(t.sizes[k]-1))...)
		}
		domains = append(domains, domain)
	}
	return domains
}

// oneTile writes the tile that has the given numbers.
func (t grid) oneTile(c context, body inside, numbers ...affine) []ir.Stmt {
	inner, confined := c.insideLoop(true), t.g
	inner.confined = true
	var origins []*ir.Var
	var settings []ir.Stmt
	for k, number := range numbers {
		origin := t.temporary(t.g.pieces[t.lead(t.g)].loops[t.loops[k]], "0")
		tile := strip(t.newSymbol(ir.NewRef(origin)), t.sizes[k])
		offset := build.Times(t.number(t.sizes[k]), t.write(number))
		values, down := t.upright(t.g, t.rows[k])
		if down {
			greatest := negated(t.least[k]).Offset(1 - t.sizes[k])
			settings = append(settings, build.Assign(origin, build.Minus(t.write(greatest), offset)))
			inner = inner.knowing(greatest.AtLeast(tile.first))
		} else {
			settings = append(settings, build.Assign(origin, build.Plus(offset, t.write(t.least[k]))))
			inner = inner.knowing(tile.first.AtLeast(t.least[k]))
		}
		origins = append(origins, origin)
		inner.tiles = append(slices.Clip(inner.tiles), tile)
		confined = t.confine(confined, c.facts, values.restrictedTo(confined, t.g), tile.first, tile.last)
	}
	return build.Scoped(origins, append(settings, body(confined, inner)...))
}
