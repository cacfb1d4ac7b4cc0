package schedule

import (
	"math"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/cost"
)

// This file estimates the time of a whole nest, as written and in a new order: for each
// statement, its instances times the cycles of one, which depend on its innermost loop.

// Estimate is the time of a nest in cycles, with a guess for each trip count that only the run will tell.
type Estimate struct {
	// Before is the nest as written, and After the new order on one thread.
	Before, After float64
	// Threaded is the part of After that threads share.
	Threaded float64
	// Untiled is After without what tiles save in cache misses.
	Untiled float64
}

// placement is what one piece costs in the new order.
type placement struct {
	cycles    float64
	onThreads bool
	// inTile is set inside tiles that keep its data in the cache, which cycles does not allow for.
	inTile bool
	// inRegisters is set for a register block, beside which the fringes of the statement do not count.
	inRegisters bool
}

// estimate adds up the placements of an outcome.
func (n *scheduler) estimate(g group, o outcome) (total Estimate) {
	for _, p := range g.pieces {
		instances := n.instances(p.statement)
		before := n.cyclesAsWritten(p.statement)
		total.Before += instances * before

		placements := o.placements[p.statement]
		if i := slices.IndexFunc(placements, func(x placement) bool { return x.inRegisters }); i >= 0 {
			placements = placements[i : i+1]
		} else if placements == nil {
			placements = []placement{{cycles: before}}
		}
		for _, x := range placements {
			cycles := instances * x.cycles / float64(len(placements))
			total.Untiled += cycles
			if x.inTile {
				cycles /= cost.TileGain
			}
			total.After += cycles
			if x.onThreads {
				total.Threaded += cycles
			}
		}
	}
	return total
}

func (n *scheduler) instances(s *statement) float64 {
	count := 1.0
	for _, loop := range s.loops {
		count *= float64(min(n.trips(loop), nominalTrips))
	}
	return count
}

func (n *scheduler) cyclesAsWritten(s *statement) float64 {
	loop := n.runningLoop(s, positions(len(s.loops)))
	if loop < 0 {
		return n.straightCycles(s)
	}
	return n.instance(s, loop).Cycles(n.trips(s.loops[loop]))
}

// straightCycles is for instances that neither wait for each other nor run in vectors.
func (n *scheduler) straightCycles(s *statement) float64 {
	return cost.Instance{Operations: n.Operations(s.body)}.Cycles(1)
}

// account records a piece that is run with the given loop innermost.
func (n *scheduler) account(p *piece, innermost int, c context) {
	cycles := n.straightCycles(p.statement)
	if loop := n.runningLoop(p.statement, append(slices.Clip(p.fixed), innermost)); loop >= 0 && !c.diagonal {
		trips := n.trips(p.loops[loop])
		if loop == innermost {
			trips = min(trips, n.extent(p, loop, c))
		}
		cycles = n.instance(p.statement, loop).Cycles(trips)
	}
	cycles += n.maskCycles(p, innermost)
	n.addPlacement(p, placement{cycles: cycles, onThreads: c.inRegion, inTile: c.reusesCache})
}

// accountBlock records a contraction that is run by register blocks.
func (n *scheduler) accountBlock(k *contraction, onThreads bool) {
	inVectors := cost.Instance{Operations: n.Operations(k.body), Vectors: true}.Cycles(nominalTrips)
	n.addPlacement(k.piece, placement{cycles: inVectors / cost.PackGain, onThreads: onThreads, inRegisters: true})
}

// accountSweep records the jammed loop of a sweep. It gains on the sweep's best loop, unless
// another statement goes through the same matrix: the two then wait for memory twice, where they did once.
func (n *scheduler) accountSweep(p *piece, s *sweep, c context) {
	cycles := min(n.cyclesInStrip(p.statement, s.along), n.cyclesInStrip(p.statement, s.across))
	if !n.sharesMatrix(s) {
		cycles /= cost.JamGain
	}
	n.addPlacement(p, placement{cycles: cycles, onThreads: c.inRegion, inRegisters: true})
}

func (n *scheduler) sharesMatrix(s *sweep) bool {
	return s.touches(func(a *access) bool {
		return a.uses(s.along) && a.uses(s.across) && slices.ContainsFunc(n.statements, func(other *statement) bool {
			isAsDeep := other != s.statement && len(other.loops) >= len(s.loops)
			return isAsDeep && other.touches(func(b *access) bool { return b.array == a.array })
		})
	})
}

func (n *scheduler) addPlacement(p *piece, x placement) {
	n.placements[p.statement] = append(n.placements[p.statement], x)
}

// runningLoop returns the last of some loops that a compiler leaves as a loop, or -1.
func (n *scheduler) runningLoop(s *statement, outerFirst []int) int {
	for _, d := range slices.Backward(outerFirst) {
		if n.trips(s.loops[d]) > cost.VectorTrips {
			return d
		}
	}
	return -1
}

// cyclesInStrip estimates an instance with a strip of the given loop innermost.
func (n *scheduler) cyclesInStrip(s *statement, loop int) float64 {
	return n.instance(s, loop).Cycles(cost.ShortLoop)
}

// instance describes a statement with the given loop innermost.
func (n *scheduler) instance(s *statement, loop int) cost.Instance {
	x := cost.Instance{Operations: n.Operations(s.body), Waits: s.recurs[loop]}
	x.Sums = x.Waits && n.isVectorSum(s, loop)
	// A value that passes from or to one iteration alone delays nothing, but rules out vectors.
	x.Vectors = n.IsVectorCode(s.body) && s.carries[loop] == s.recurs[loop]
	var seen []*access
	for _, a := range s.accesses {
		if a = a.asCached(); !a.isStrided(loop) || slices.ContainsFunc(seen, a.sameElement) {
			continue
		}
		seen = append(seen, a)
		// If no loop comes back to its cache line, or one that is unrolled, every order costs the same.
		comesBack := slices.ContainsFunc(positions(len(s.loops)), func(d int) bool {
			return n.staysNear(a, d) && n.trips(s.loops[d]) > cost.VectorTrips
		})
		if comesBack && !n.staysNear(a, loop) {
			x.Far++
		} else {
			x.Near++
		}
	}
	return x
}

// staysNear reports whether a loop moves a reference by less than a cache line. So does, as
// far as can be told, a gather within a row. A member of a struct moves by the whole struct.
func (n *scheduler) staysNear(a *access, loop int) bool {
	if !a.runsAlongRow(loop) {
		return false
	}
	step := a.subs[0].Coef(loop)
	return !a.subs[0].exact || abs(step)*indexedSize(a.expr) < max(n.Machine.Line, 64)
}

// indexedSize is the size of the array element that a reference is, or is a member of.
func indexedSize(e ir.Expr) int64 {
	if member, ok := ir.Bare(e).(*ir.Member); ok {
		return indexedSize(member.Base)
	}
	return e.Type().Size
}

// maskCycles charges a piece for the tests on data that vary with its innermost loop.
// In the source they stood around that of the statement, and skipped it as a whole.
func (n *scheduler) maskCycles(p *piece, innermost int) float64 {
	skippedLoops := func(t test) bool { return t.depth < len(p.loops) && p.loopsOf(t.cond)[innermost] }
	if n.MinWork > 0 && slices.ContainsFunc(p.tests[p.tested:], skippedLoops) {
		return cost.MaskCycles
	}
	return 0
}

// isVectorSum reports whether a loop only adds to one element, in any order.
func (n *scheduler) isVectorSum(s *statement, loop int) bool {
	isOther := func(stmt ir.Stmt) bool { return !isAccumulation(stmt) }
	if n.Roundoff < 2 || slices.ContainsFunc(s.body, isOther) {
		return false
	}
	storesApart := s.touches(func(a *access) bool { return a.array.written && a.isStrided(loop) })
	return len(s.body) > 1 && !storesApart || n.mayCommute(s) && !s.update.target.uses(loop)
}

// innerLoop returns the free loop that a piece is best off with innermost, or -1.
func (n *scheduler) innerLoop(p *piece) int {
	best, least := -1, math.Inf(1)
	for _, d := range p.free {
		cycles := n.cyclesInStrip(p.statement, d) + n.maskCycles(p, d)
		if !n.isLong(p.loops[d]) && d < len(p.loops)-1 {
			cycles *= longLoop
		}
		if cycles <= least {
			best, least = d, cycles
		}
	}
	return best
}
