package swp

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
)

func (b *board) reset() {
	clear(b.used)
	for _, g := range b.groups {
		g.isPlaced, g.evictions = false, 0
	}
	b.put(b.owners[b.branch.index], b.interval-1)
}

// rowOf returns the cycle of the table in which a placed group makes a claim.
func (b *board) rowOf(g *group, c claim) int {
	if c.cycle == 0 {
		return g.row
	}
	return (g.row + c.cycle) % b.interval
}

func (b *board) count(g *group, change int) (fits bool) {
	fits = true
	for _, c := range g.claims {
		used := &b.used[b.rowOf(g, c)][c.unit]
		*used += change
		fits = fits && *used <= b.capacity[c.unit]
	}
	return fits
}

// put places a group even where it does not fit.
func (b *board) put(g *group, time int) (fits bool) {
	g.time, g.row, g.isPlaced = time, mod(time, b.interval), true
	return b.count(g, 1)
}

func (b *board) lift(g *group) {
	b.count(g, -1)
	g.isPlaced = false
}

const unbounded = math.MaxInt32

// window returns the times that the placed neighbours of g allow it, and the best of them.
func (b *board) window(g *group) (first, last, best int) {
	first, last = -unbounded, unbounded
	for _, p := range g.preds {
		if p.isPlaced {
			first = max(first, p.time+p.gap)
		}
	}
	best = g.target
	isWanted := false
	for _, s := range g.succs {
		if s.isPlaced {
			last, isWanted = min(last, s.time-s.gap), isWanted || s.gap >= 0
		}
	}
	if g.isLate && isWanted {
		best = last
	}
	return first, last, max(min(best, last), first)
}

// times yields where g may go, the best first.
func (b *board) times(g *group) iter.Seq[int] {
	if n := g.members[0].node; n.index >= len(b.work()) {
		return slices.Values(b.timesToAdvance(n))
	}
	first, last, best := b.window(g)
	direction := 1
	if g.isLate {
		direction = -1
	}
	return func(yield func(int) bool) {
		left := b.interval
		for t := best; first <= t && t <= last && left > 0; t, left = t+direction, left-1 {
			if !yield(t) {
				return
			}
		}
		for t := best - direction; first <= t && t <= last && left > 0; t, left = t-direction, left-1 {
			if !yield(t) {
				return
			}
		}
	}
}

// timesToAdvance prefers a cycle after which a pointer rests for one, since it then needs only one register.
func (b *board) timesToAdvance(advance *node) (list []int) {
	isBusy := make([]bool, b.interval)
	for _, n := range b.work() {
		if g := b.owners[n.index]; n.pointer != nil && b.advances[n.pointer] == advance && g.isPlaced && b.AddressDelay > 0 {
			isBusy[mod(g.time-1, b.interval)] = true
		}
	}
	for _, busy := range []bool{false, true} {
		for t := b.interval - 1; t >= 0; t-- {
			if isBusy[t] == busy && (t < b.interval-1 || advance != b.branch.args[0].node) {
				list = append(list, t)
			}
		}
	}
	return list
}

func (b *board) tryPut(g *group, time int) bool {
	if !b.put(g, time) {
		b.lift(g)
	}
	return g.isPlaced
}

// iterate places the groups in order; one that finds no room takes it from others (Rau, "Iterative modulo scheduling", 1994).
func (b *board) iterate(order []*group, random *rand.Rand) bool {
	const placementsPerGroup = 4
	b.reset()
	var tried []int
	for budget := placementsPerGroup*len(order) + 16; budget > 0; budget-- {
		i := slices.IndexFunc(order, func(g *group) bool { return !g.isPlaced })
		if i < 0 {
			return true
		}
		g := order[i]
		tried = tried[:0]
		for t := range b.times(g) {
			if b.tryPut(g, t) {
				break
			}
			tried = append(tried, t)
		}
		if g.isPlaced {
			continue
		}
		_, _, time := b.window(g)
		if g.evictions++; len(tried) > 0 {
			time = tried[random.IntN(min(len(tried), 2*g.evictions))]
		}
		if !b.force(g, time, random) {
			b.lift(g)
		}
	}
	return false
}

// force places g, and lifts the groups in its way. It fails if the branch is one of them.
func (b *board) force(g *group, time int, random *rand.Rand) bool {
	b.put(g, time)
	for _, c := range g.claims {
		cycle := mod(time+c.cycle, b.interval)
		for b.used[cycle][c.unit] > b.capacity[c.unit] {
			var rivals []*group
			for _, other := range b.groups[:len(b.groups)-1] {
				if other != g && other.isPlaced && (other.row == cycle || other.isHard) && slices.ContainsFunc(other.claims, func(d claim) bool { return d.unit == c.unit && b.rowOf(other, d) == cycle }) {
					rivals = append(rivals, other)
				}
			}
			if rivals == nil {
				return false
			}
			b.lift(rivals[random.IntN(len(rivals))])
		}
	}
	for _, s := range g.succs {
		if s.isPlaced && s.time < time+s.gap {
			b.lift(s.group)
		}
	}
	return true
}

// search tries every placement in turn, until accept takes one or the budget is spent
// (Ruttenberg, Gao, Stoutchinin and Lichtenstein, "Software pipelining showdown", 1996).
func (b *board) search(order []*group, budget *int, accept func() bool) bool {
	if len(order) == 0 {
		*budget -= len(b.groups)
		return accept()
	}
	for t := range b.times(order[0]) {
		if *budget--; *budget < 0 {
			break
		}
		if b.tryPut(order[0], t) {
			if b.search(order[1:], budget, accept) {
				return true
			}
			b.lift(order[0])
		}
	}
	return false
}
