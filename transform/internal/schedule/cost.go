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
	body    []ir.Stmt
	actions []Action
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
	needs []need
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

func (n *scheduler) did(name string, loop *ir.Loop) {
	if action := (Action{name, n.inputs[loop]}); !slices.Contains(n.actions, action) {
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
	i := slices.IndexFunc(n.Levels, func(level deps.Level) bool { return level.Stmt == n.inputs[loop] })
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

// isWorthThreads reports whether a piece is expected to have enough work for a parallel region.
func (n *scheduler) isWorthThreads(p *piece, c context) bool {
	if c.threaded || n.MinWork == 0 {
		return !c.threaded
	}
	work, open := n.Operations(p.body), false
	for _, d := range p.free {
		extent := n.extent(p, d, c)
		work *= float64(min(extent, n.trips(p.loops[d]), nominalTrips))
		open = open || extent == unbounded
	}
	return open && len(p.free) >= 2 && work >= float64(n.MinWork)
}

// looksPromising is a glance at the deepest statements, which spares most nests
// the cost of a model. It looks for a strided reference, for one that comes round
// again, and for a recurrence in the inner loop.
func (n *scheduler) looksPromising(root *ir.Loop) bool {
	deepest, promising := 0, false
	var visit func(list []ir.Stmt, loops []*ir.Loop)
	visit = func(list []ir.Stmt, loops []*ir.Loop) {
		for _, s := range list {
			if loop, ok := s.(*ir.Loop); ok {
				visit(loop.Body, append(slices.Clip(loops), loop))
			} else if a, ok := s.(*ir.Assign); ok && len(loops) >= deepest {
				promising = promising && len(loops) == deepest || n.mayGain(a, loops)
				deepest = len(loops)
			}
			if branch, ok := s.(*ir.If); ok {
				visit(slices.Concat(branch.Then, branch.Else), loops)
			}
		}
	}
	visit([]ir.Stmt{root}, nil)
	return promising
}

func (n *scheduler) mayGain(s *ir.Assign, loops []*ir.Loop) bool {
	long := slices.DeleteFunc(slices.Clone(loops), func(loop *ir.Loop) bool { return !n.isLong(loop) })
	if len(long) < 2 {
		return false
	}
	inner := loops[len(loops)-1]
	strided, streams := false, false
	for _, side := range []ir.Expr{s.Target, s.Value} {
		ir.Inspect(side, func(x ir.Expr) bool {
			_, subs := pathOf(x)
			if len(subs) > 0 && x.Type().IsScalar() {
				uses := func(loop *ir.Loop) bool { return ir.Mentions(x, loop.Index) }
				streams = streams || !slices.ContainsFunc(long, func(loop *ir.Loop) bool { return !uses(loop) })
				strided = strided || slices.ContainsFunc(subs[1:], func(sub ir.Expr) bool { return ir.Mentions(sub, inner.Index) }) || isScaled(subs[0], inner.Index)
			}
			return true
		})
	}
	if strided || !streams && ir.VarOf(s.Target) == nil || isAccumulation(s) && (len(long) >= 3 || ir.VarOf(s.Target) == nil) {
		return true
	}
	facts := n.Scope.Site(n.inputs[inner]).Analyze()
	return len(facts.Carried) > 0 || n.Roundoff < 2 && len(facts.Reductions)+len(facts.Elements) > 0
}

func isScaled(sub ir.Expr, index *ir.Var) bool {
	return ir.Contains(sub, func(x ir.Expr) bool {
		product, ok := x.(*ir.Binary)
		return ok && product.Op == ir.Mul && ir.Mentions(product, index)
	})
}
