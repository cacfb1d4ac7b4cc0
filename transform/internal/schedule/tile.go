package schedule

import (
	"math"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// band is rows that keep all dependences in any order, and the lead's loop for each.
type band struct {
	rows  []row
	loops []int
}

// findBand takes a row for each of the given loops of the lead that has one, provided
// that it uses no loop outside the band.
func (n *scheduler) findBand(g group, lead int, loops []int) (b band) {
	for _, d := range loops {
		r := n.findRow(g, demand{lead: lead, loop: d})
		if r == nil {
			continue
		}
		rest := r[lead]
		for _, used := range append(slices.Clip(b.loops), d) {
			rest = rest.Substitute(used, affine{})
		}
		if coef := r[lead].Coef(d); !usesLoops(rest) && coef*coef == 1 {
			b.rows, b.loops = append(b.rows, r), append(b.loops, d)
		}
	}
	return b
}

// tile cuts a group that has no parallel loop into skewed tiles that fit the cache,
// and runs those on a diagonal at once (Wolf and Lam, "A loop transformation theory
// and an algorithm to maximize parallelism", 1991). It is for a nest that sweeps the
// same data again and again, or that has a recurrence along every loop.
func (n *scheduler) tile(g group, c context) []ir.Stmt {
	lead := n.lead(g)
	p := g.pieces[lead]
	streams := p.touches(func(a *access) bool { return !slices.ContainsFunc(p.free, func(d int) bool { return !a.uses(d) }) })
	if c.confined || len(p.free) < 2 || !n.Enabled(Tile) || streams && !n.isRecurrentThroughout(p) {
		return nil
	}
	order := slices.DeleteFunc(slices.Clone(n.outerFirst(p)), func(d int) bool { return !n.isLong(p.loops[d]) })
	b := n.findBand(g, lead, order)
	if last := len(b.loops) - 1; last >= 2 && b.loops[last] == n.innerLoop(p) {
		// Whole rows make the best vectors.
		b.rows, b.loops = b.rows[:last], b.loops[:last]
	}
	if len(b.rows) < 2 {
		return nil
	}
	sizes := n.tileSizes(g, p, b)
	c.tiled, c.reusesCache = true, true
	for i, d := range b.loops {
		if n.did(Tile, p.loops[d]); !isPlain(b.rows[i]) {
			n.did(Skew, p.loops[d])
		}
	}
	var remaining func(level int) inside
	remaining = func(level int) inside {
		if level == len(b.rows) {
			return n.arrange
		}
		return func(inner group, c context) []ir.Stmt {
			return n.tileLoop(inner, c, b.rows[level].restrictedTo(inner, g), tiling{size: sizes[level]}, remaining(level+1))
		}
	}
	if c.threaded {
		return remaining(0)(g, c)
	}
	return n.wavefront(g, c, b, sizes, remaining(2))
}

func (n *scheduler) isRecurrentThroughout(p *piece) bool {
	return !slices.ContainsFunc(p.free, func(d int) bool { return !p.recurs[d] || n.isVectorSum(p.statement, d) })
}

// restrictedTo returns the row for what is left of the group that it was found for.
func (r row) restrictedTo(left, whole group) (restricted row) {
	for _, p := range left.pieces {
		restricted = append(restricted, r[slices.IndexFunc(whole.pieces, func(q *piece) bool { return q.statement == p.statement })])
	}
	return restricted
}

// tileSizes makes one sweep over a tile fill half of the second-level cache, and
// asks for a nest that would not fit as it is.
func (n *scheduler) tileSizes(g group, p *piece, b band) []int64 {
	var arrays []*array
	for _, q := range g.pieces {
		for _, a := range q.accesses {
			loops := len(slices.DeleteFunc(slices.Clone(q.free), func(d int) bool { return !a.uses(d) }))
			if loops >= len(p.free)-1 && a.array.scratch == nil && !slices.Contains(arrays, a.array) {
				arrays = append(arrays, a.array)
			}
		}
	}
	fitting := float64(n.Machine.L2 / 2 / p.elementSize() / int64(max(len(arrays), 1)))
	// An array of more dimensions has shorter rows.
	row := []float64{1, nominalTrips, nominalTrips / 8, nominalTrips / 32}[min(len(p.free)-2, 3)]
	side := math.Pow(fitting/math.Pow(row, float64(len(p.free)-len(b.rows))), 1/float64(len(b.rows)-1))
	size := min(max(int64(1)<<int(math.Round(math.Log2(max(side, 1)))), n.Machine.Jam/4, 2), n.Machine.L1/2/p.elementSize())
	sizes := slices.Repeat([]int64{size}, len(b.rows))
	sizes[0] = min(size, 2*n.Machine.Jam)
	if n.isRecurrentThroughout(p) && len(p.free) == 2 {
		sizes[0], sizes[1] = 4*n.Machine.Jam, 16*n.Machine.Jam
	}
	const tilesAcross = 4
	n.needs = append(n.needs, need{p.statement, b.loops[1:2], tilesAcross * sizes[1]})
	if rest := slices.DeleteFunc(slices.Clone(p.free), func(d int) bool { return d == b.loops[0] }); !n.isRecurrentThroughout(p) {
		n.needs = append(n.needs, need{p.statement, rest, int64(4 * fitting)})
	}
	return sizes
}

// wavefront numbers the tiles along the first two rows of a band, and gives threads
// those whose numbers have the same sum.
func (n *scheduler) wavefront(g group, c context, b band, sizes []int64, body inside) []ir.Stmt {
	crossing := slices.Concat(n.carried(g, c, b.rows[0], false), n.carried(g, c, b.rows[1], false))
	if slices.ContainsFunc(crossing, func(e edge) bool {
		return e.soft && slices.ContainsFunc(b.rows[:2], func(r row) bool {
			return n.feasible(e.Constraints, c.facts, []constraint{constant(-1).AtLeast(r.distance(e))})
		})
	}) {
		giveUp("updates that commute would meet on a wavefront")
	}
	return n.withStorage(g, c, crossing, func(c context) []ir.Stmt {
		p := g.pieces[n.lead(g)]
		wave, across := ir.NewTemporary("wave", n.indexType), n.temporary(p.loops[b.loops[0]], "tile")
		// Tiles are numbered from zero, so that the bounds need no division that rounds down.
		var least [2]affine
		for k := range least {
			var domains [][]constraint
			for i, q := range g.pieces {
				domains = append(domains, append(slices.Clip(q.domain), b.rows[k][i].Equals(column(spare))))
			}
			least[k], _ = n.hull(domains, c.facts)
			n.keepInRange(g, b.rows[k], max(1, sizes[1-k]/sizes[k]))
		}
		// inTile confines a piece to the tile with the given numbers.
		inTile := func(numbers ...affine) (domains [][]constraint) {
			for i, q := range g.pieces {
				domain := slices.Clone(q.domain)
				for k, number := range numbers {
					origin := least[k].Plus(sizes[k], number)
					domain = append(domain, within(b.rows[k][i], origin, origin.Offset(sizes[k]-1))...)
				}
				domains = append(domains, domain)
			}
			return domains
		}
		limitsOf := func(domains [][]constraint, c context) limits {
			lower, upper := n.bounds(domains, c.facts)
			return limits{lower, upper, c.facts}
		}
		waves := limitsOf(inTile(column(spare-1), minus(column(spare), column(spare-1))), c)
		waves.lower = []constraint{column(spare).AtLeast(affine{})}
		sum := n.newSymbol(ir.NewRef(wave))
		tiles := limitsOf(inTile(column(spare), minus(sum, column(spare))), c.knowing(sum.AtLeast(affine{})))
		tiles.lower = n.irredundant(append(tiles.lower, column(spare).AtLeast(affine{})), tiles.facts)
		tiles.upper = n.irredundant(append(tiles.upper, sum.AtLeast(column(spare))), tiles.facts)
		number := n.newSymbol(ir.NewRef(across))

		inner, confined := c, g
		inner.threaded, inner.confined, inner.inRegion = true, true, true
		var origins []*ir.Var
		var settings []ir.Stmt
		for k, number := range []affine{number, minus(sum, number)} {
			values, down := n.upright(g, b.rows[k])
			origin := n.temporary(p.loops[b.loops[k]], "0")
			first, start := n.newSymbol(ir.NewRef(origin)), ir.NewBinary(ir.Mul, n.number(sizes[k]), n.write(number))
			if edge := negated(least[k]).Offset(1 - sizes[k]); down {
				start, inner = ir.NewBinary(ir.Sub, n.write(edge), start), inner.knowing(edge.AtLeast(first))
			} else {
				start, inner = ir.NewBinary(ir.Add, start, n.write(least[k])), inner.knowing(first.AtLeast(least[k]))
			}
			origins, settings = append(origins, origin), append(settings, build.Assign(origin, start))
			confined = n.confine(confined, c.facts, values.restrictedTo(confined, g), first, first.Offset(sizes[k]-1))
		}
		loop := n.counting(across, tiles, false, scoped(append(settings, body(confined, inner)...), origins...))
		directive := &ir.OpenMP{Construct: "parallel for", Body: []ir.Stmt{loop},
			Clauses: append(n.clauses(loop, c), ir.Clause{Name: "schedule", Modifier: "dynamic"})}
		n.did(Threads, p.loops[b.loops[1]])
		return scoped([]ir.Stmt{n.counting(wave, waves, false, scoped([]ir.Stmt{directive}, across))}, wave)
	})
}

// skewInner runs the two inner loops of a recurrence by diagonals, a few rows at a
// time, so that the processor has independent work while each row waits for its
// last result (Lamport, "The parallel execution of DO loops", 1974).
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
