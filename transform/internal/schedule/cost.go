package schedule

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

const (
	// leastGain is the speed-up for which a nest is worth rewriting.
	leastGain = 1.5
	// longLoop is the fewest iterations that a loop needs to take part.
	longLoop = 8
	// nominalTrips stands for a trip count that only the run will tell.
	nominalTrips = 1024
)

// outcome is what arranging a nest has made.
type outcome struct {
	// skipsNarrow is set if a sweep of a few long rows is left to the original.
	skipsNarrow bool
	body        []ir.Stmt
	actions     []Action
	// failure says why there is no body.
	failure string
	// placements lists the pieces of each statement, and cost adds them up.
	placements map[*statement][]placement
	cost       Estimate
	// These are set once the step of that name has been taken.
	packs, jams, blocks bool
	reordered           bool
	// region is the piece with the most work in one parallel region.
	region *piece
	// needs are further tests on the size, by loops of the deepest statement.
	// Those in cacheNeeds say that the nest as written would not fit the cache.
	needs, cacheNeeds []need
	// ranges keep the parameters where the new bounds cannot overflow.
	ranges []constraint
}

func (o outcome) has(name string) bool {
	return slices.ContainsFunc(o.actions, func(a Action) bool { return a.Name == name })
}

// gain is the speed-up on one thread.
func (o outcome) gain() float64 {
	if o.body == nil || o.cost.After == 0 {
		return 0
	}
	return o.cost.Before / o.cost.After
}

// gainsInCache reports whether the order pays even for data that the nest as written keeps in the cache.
func (o outcome) gainsInCache() bool { return o.cost.Before >= leastGain*o.cost.Untiled }

func (n *scheduler) did(name string, loop *ir.Loop) {
	if action := (Action{name, loop}); !slices.Contains(n.actions, action) {
		n.actions = append(n.actions, action)
	}
}

// lead returns the position of the piece that the others must suit.
func (n *scheduler) lead(g group) (lead int) {
	for i, p := range g.pieces {
		best := g.pieces[lead]
		isAsDeep := len(p.free) == len(best.free)
		if len(p.free) > len(best.free) || isAsDeep && n.Operations(p.body) > n.Operations(best.body) {
			lead = i
		}
	}
	return lead
}

// trips returns a number of iterations that a loop of the model has at most, or unbounded.
func (n *scheduler) trips(loop *ir.Loop) int64 {
	i := slices.IndexFunc(n.Levels, func(level deps.Level) bool { return level.Stmt == loop })
	switch {
	case i < 0 || n.MinWork == 0:
	case n.Levels[i].Known >= 0:
		return n.Levels[i].Known
	case n.Levels[i].Limit > 0:
		return n.Levels[i].Limit
	}
	return unbounded
}

func (n *scheduler) isLong(loop *ir.Loop) bool { return n.trips(loop) >= longLoop }

// longLoops keeps those of a piece's loops that are long.
func (n *scheduler) longLoops(p *piece, loops []int) []int {
	return slices.DeleteFunc(slices.Clone(loops), func(d int) bool { return !n.isLong(p.loops[d]) })
}

// span returns bounds on a free loop of a piece, in terms of symbols.
func (n *scheduler) span(p *piece, loop int, c context) (lo, hi affine) {
	return n.hull([][]constraint{withSpare(p.domain, column(loop))}, c.facts)
}

// extent returns how many values a free loop takes at most, if a tile limits that,
// and otherwise unbounded.
func (n *scheduler) extent(p *piece, loop int, c context) int64 {
	if !c.confined {
		return unbounded
	}
	lo, hi := n.span(p, loop, c)
	return min(n.greatest(minus(hi, lo), c.facts)+1, unbounded)
}

// work is the operations of one instance. Even one that only clears a scratch scalar stores, once that is expanded.
func (n *scheduler) work(s *statement) float64 { return max(n.Operations(s.body), 1) }

// isWorthThreads reports whether a piece is expected to have enough work for a parallel region.
func (n *scheduler) isWorthThreads(p *piece, c context) bool {
	if c.threaded || n.MinWork == 0 {
		return !c.threaded
	}
	work, open := n.work(p.statement), false
	for _, d := range p.free {
		extent := n.extent(p, d, c)
		work *= float64(min(extent, n.trips(p.loops[d]), nominalTrips))
		open = open || extent == unbounded
	}
	return open && len(p.free) >= 2 && work >= float64(n.MinWork)
}
