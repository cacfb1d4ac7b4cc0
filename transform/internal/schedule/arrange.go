package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// context is what the code around a group has settled.
type context struct {
	// facts hold of the symbols.
	facts []constraint
	// threaded is set once no more threads are wanted, and confined inside any tile loop.
	threaded, confined bool
	// inRegion is set inside a loop that has threads, and reusesCache inside tiles that make data stay in the cache.
	inRegion, reusesCache bool
	// These are set inside the step of that name, which is then not taken again.
	stripped, blocked, tiled, diagonal bool
	// plain keeps contractions from being packed.
	plain bool
	// busy are the variables of the input that the code around is using.
	busy    []*ir.Var
	buffers []*buffer
}

func (c context) knowing(facts ...constraint) context {
	c.facts = slices.Concat(c.facts, facts)
	return c
}

// inside makes the body of a loop.
type inside func(group, context) []ir.Stmt

// arrange returns code that runs a group. It tries the steps in order of preference.
func (n *scheduler) arrange(g group, c context) []ir.Stmt {
	if len(g.pieces) == 0 {
		return nil
	}
	for _, step := range []inside{n.hoistBounds, n.hoistTest, n.leaf, n.kernel, n.alongParallel, n.distribute, n.block, n.tile, n.skewInner} {
		if code := step(g, c); code != nil {
			return code
		}
	}
	return n.serialLoop(g, c)
}

// hoistBounds tests, once for all pieces, the constraints that no free loop is part of.
func (n *scheduler) hoistBounds(g group, c context) []ir.Stmt {
	var common []constraint
	for _, candidate := range g.pieces[0].domain {
		if !usesLoops(candidate.Form()) && !n.implies(candidate, c.facts, common) &&
			!slices.ContainsFunc(g.pieces[1:], func(p *piece) bool { return !n.implies(candidate, p.domain, c.facts) }) {
			common = append(common, candidate)
		}
	}
	if common == nil {
		return nil
	}
	return when(n.writeTest(common), n.arrange(g, c.knowing(common...)))
}

// hoistTest makes a test on data once for all pieces, as soon as its loops are fixed.
func (n *scheduler) hoistTest(g group, c context) []ir.Stmt {
	first := g.pieces[0]
	if first.tested == len(first.tests) {
		return nil
	}
	t := first.tests[first.tested]
	needed := first.loopsOf(t.cond)
	for _, p := range g.pieces {
		if p.tested == len(p.tests) || !p.tests[p.tested].same(t) || p.writesAny(t.reads) {
			return nil
		}
		for d := range t.depth {
			if (needed[d] || ir.Contains(t.cond, mayTrap)) && (usesLoops(p.values[d]) || !p.values[d].Equal(first.values[d])) {
				return nil
			}
		}
	}
	tested := group{edges: g.edges}
	for _, p := range g.pieces {
		heir := *p
		heir.tested++
		tested.pieces = append(tested.pieces, &heir)
	}
	body, test := n.arrange(tested, c), n.writeCondition(first, t, c)
	n.tests[test] = t
	return when(test, body)
}

// distribute puts the components of the dependence graph in sequence (Allen and
// Kennedy, "Automatic translation of Fortran programs to vector form", 1987), but
// keeps neighbours together that share data and a parallel loop.
func (n *scheduler) distribute(g group, c context) []ir.Stmt {
	components := g.components()
	if len(components) == 1 {
		return nil
	}
	clusters := components[:1:1]
	for _, next := range components[1:] {
		last := len(clusters) - 1
		both := slices.Sorted(slices.Values(slices.Concat(clusters[last], next)))
		if len(both) < len(g.pieces) && shareData(g.subset(clusters[last]...), g.subset(next...)) && n.parallelStep(g.subset(both...), c) != nil {
			clusters[last] = both
		} else {
			clusters = append(clusters, next)
		}
	}
	clusterOf := func(position int) int {
		return slices.IndexFunc(clusters, func(cluster []int) bool { return slices.Contains(cluster, position) })
	}
	var crossing []edge
	for _, e := range g.edges {
		if !e.soft && clusterOf(e.Source) > clusterOf(e.Sink) {
			giveUp("a sequence would reverse a dependence")
		}
		if clusterOf(e.Source) != clusterOf(e.Sink) {
			crossing = append(crossing, e)
		}
	}
	return n.withStorage(g, c, crossing, func(c context) (code []ir.Stmt) {
		for _, cluster := range clusters {
			code = n.follow(code, n.arrange(g.subset(cluster...), c))
		}
		return code
	})
}

func shareData(a, b group) bool {
	return slices.ContainsFunc(a.pieces, func(p *piece) bool {
		return slices.ContainsFunc(b.pieces, func(q *piece) bool {
			return p.touches(func(x *access) bool {
				return len(x.subs) > 0 && q.touches(func(y *access) bool { return x.array == y.array })
			})
		})
	})
}

// follow appends statements to code, and rejoins the arms of an IF.
func (n *scheduler) follow(code, next []ir.Stmt) []ir.Stmt {
	if len(code) == 0 || len(next) != 1 || !ir.Is[*ir.If](code[len(code)-1]) || !ir.Is[*ir.If](next[0]) {
		return append(code, next...)
	}
	first, second := code[len(code)-1].(*ir.If), next[0].(*ir.If)
	a, b := n.tests[first.Cond], n.tests[second.Cond]
	changes := slices.ContainsFunc(a.reads, func(read *access) bool { return read.array.written })
	if a.cond == nil || a.cond != b.cond || a.negated || !b.negated || changes || first.Else != nil || second.Else != nil || !ir.Same(ir.NewNot(first.Cond), second.Cond) {
		return append(code, next...)
	}
	first.Else, first.Short = second.Then, false
	if chained, ok := second.Then[0].(*ir.If); ok && len(second.Then) == 1 && !chained.HasText() {
		chained.Chained, chained.Short = true, false
	}
	return code
}

// serialLoop takes the lead's outermost loop that can come next, leaving its best
// inner loop for last.
func (n *scheduler) serialLoop(g group, c context) []ir.Stmt {
	lead := n.lead(g)
	p := g.pieces[lead]
	var skewed row
	for _, d := range n.outerFirst(p) {
		r := n.findRow(g, demand{lead: lead, loop: d})
		if isPlain(r) {
			return n.loop(g, c, r, false, n.arrange)
		}
		if skewed == nil {
			skewed = r
		}
	}
	if skewed == nil {
		giveUp("no loop can come next")
	}
	return n.loop(g, c, skewed, false, n.arrange)
}

// outerFirst lists the free loops in the source's order, but the best inner loop last.
func (n *scheduler) outerFirst(p *piece) []int {
	inner := n.innerLoop(p)
	if inner < 0 || !n.Enabled(Interchange) {
		return p.free
	}
	return append(slices.DeleteFunc(slices.Clone(p.free), func(d int) bool { return d == inner }), inner)
}

// isPlain reports whether a row has at most one loop of each piece, unscaled.
func isPlain(r row) bool {
	return r != nil && !slices.ContainsFunc(r, func(form affine) bool {
		var slope int64
		for _, coef := range form.Coefs {
			slope += max(coef, -coef)
		}
		return slope > 1
	})
}
