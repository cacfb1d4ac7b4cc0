package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// arrange returns code that runs a group. It tries the steps in order of preference.
// One that does not apply returns nil.
func (n *scheduler) arrange(g group, c context) []ir.Stmt {
	if len(g.pieces) == 0 {
		return nil
	}
	steps := []inside{
		n.hoistBounds, n.hoistTest, n.leaf, n.kernel, n.jam, n.alongParallel,
		n.distribute, n.block, n.tile, n.skewInner,
	}
	for _, step := range steps {
		if code := step(g, c); code != nil {
			return code
		}
	}
	return n.serialLoop(g, c)
}

// hoistBounds tests, once for all pieces, the constraints that no free loop is part of.
func (n *scheduler) hoistBounds(g group, c context) []ir.Stmt {
	var common []constraint
	for _, bound := range g.pieces[0].domain {
		if usesLoops(bound.Form()) || n.implies(bound, c.facts, common) {
			continue
		}
		lacksIt := func(p *piece) bool { return !n.implies(bound, p.domain, c.facts) }
		if !slices.ContainsFunc(g.pieces[1:], lacksIt) {
			common = append(common, bound)
		}
	}
	if common == nil {
		return nil
	}
	return n.onlyIf(common, n.arrange(g, c.knowing(common...)))
}

// hoistTest makes a test on data once for all pieces, as soon as its loops are fixed.
func (n *scheduler) hoistTest(g group, c context) []ir.Stmt {
	first := g.pieces[0]
	if first.isTested() {
		return nil
	}
	t := first.tests[first.tested]
	needed, traps := first.loopsOf(t.cond), ir.Contains(t.cond, mayTrap)
	for _, p := range g.pieces {
		if p.isTested() || !p.tests[p.tested].same(t) || !t.lasts && p.writesAny(t.reads) {
			return nil
		}
		for d := range t.depth {
			isFixed := !usesLoops(p.values[d]) && p.values[d].Equal(first.values[d])
			if (needed[d] || traps) && !isFixed {
				return nil
			}
		}
	}
	body := n.arrange(g.passingTest(), c)
	if len(body) == 0 {
		return nil
	}
	cond := n.writeCondition(first, t, c)
	n.tests[cond] = t
	return build.When(cond, body)
}

// distribute puts the components of the dependence graph in sequence (Allen and
// Kennedy, "Automatic translation of Fortran programs to vector form", 1987).
//
//	for i                          for i
//	    A(i) = A(i-1) + 1     =>       A(i) = A(i-1) + 1
//	    B(i) = 2*A(i)              for i
//	                                   B(i) = 2*A(i)
func (n *scheduler) distribute(g group, c context) []ir.Stmt {
	components := g.components()
	if len(components) == 1 {
		return nil
	}
	clusters := n.cluster(g, c, components)
	clusterOf := func(position int) int {
		return slices.IndexFunc(clusters, func(cluster []int) bool { return slices.Contains(cluster, position) })
	}
	var crossing []edge
	for _, e := range g.edges {
		source, sink := clusterOf(e.Source), clusterOf(e.Sink)
		if source > sink && !e.soft {
			giveUp("a sequence would reverse a dependence")
		}
		if source != sink {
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

// cluster keeps neighbouring components together that share data and a parallel loop. It leaves two or more.
func (n *scheduler) cluster(g group, c context, components [][]int) [][]int {
	clusters := components[:1:1]
	for _, next := range components[1:] {
		last := clusters[len(clusters)-1]
		both := slices.Sorted(slices.Values(slices.Concat(last, next)))
		mayGain := len(both) < len(g.pieces) && shareData(g.subset(last...), g.subset(next...))
		if mayGain && n.parallelStep(g.subset(both...), c) != nil {
			clusters[len(clusters)-1] = both
		} else {
			clusters = append(clusters, next)
		}
	}
	return clusters
}

func shareData(a, b group) bool {
	return a.touches(func(x *access) bool {
		return len(x.subs) > 0 && b.touches(func(y *access) bool { return x.array == y.array })
	})
}

// follow appends statements to code. It rejoins the arms of an IF, and joins two that make one test of the bounds.
func (n *scheduler) follow(code, next []ir.Stmt) []ir.Stmt {
	second, isIf := ir.Only[*ir.If](next)
	if len(code) == 0 || !isIf {
		return append(code, next...)
	}
	first, isIf := code[len(code)-1].(*ir.If)
	if isIf && n.haveOneTest(first, second) {
		first.Then, first.Short = append(first.Then, second.Then...), false
		return code
	}
	if !isIf || !n.areArmsOfOneIf(first, second) {
		return append(code, next...)
	}
	first.Else = second.Then
	first.Short = false
	if chained, ok := ir.Only[*ir.If](second.Then); ok && !chained.HasText() {
		chained.Chained = true
		chained.Short = false
	}
	return code
}

// haveOneTest reports whether two IFs test the same of the symbols, which no statement changes.
func (n *scheduler) haveOneTest(first, second *ir.If) bool {
	isOnSymbols := func(s *ir.If) bool { return s.Span.Source == nil && s.Else == nil && n.boundsTests[s.Cond] }
	return isOnSymbols(first) && isOnSymbols(second) && ir.Same(first.Cond, second.Cond)
}

// areArmsOfOneIf reports whether the second IF runs just when the first does not.
func (n *scheduler) areArmsOfOneIf(first, second *ir.If) bool {
	a, b := n.tests[first.Cond], n.tests[second.Cond]
	if a.cond == nil || a.cond != b.cond || a.negated || !b.negated {
		return false
	}
	if slices.ContainsFunc(a.reads, func(read *access) bool { return read.array.written }) {
		return false // the first arm may change the condition
	}
	return first.Else == nil && second.Else == nil && ir.Same(ir.NewNot(first.Cond), second.Cond)
}

// serialLoop takes the lead's outermost loop that can come next, leaving its best
// inner loop for last.
func (n *scheduler) serialLoop(g group, c context) []ir.Stmt {
	lead := n.lead(g)
	var skewed row
	for _, d := range n.outerFirst(g.pieces[lead], c) {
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
func (n *scheduler) outerFirst(p *piece, c context) []int {
	if c.jams(p.statement) && len(p.free) > 2 {
		return append(without(p.free, c.sweep.across, c.sweep.along), c.sweep.across, c.sweep.along)
	}
	inner := n.innerLoop(p)
	if inner < 0 || !n.Enabled(Interchange) {
		return p.free
	}
	return append(without(p.free, inner), inner)
}
