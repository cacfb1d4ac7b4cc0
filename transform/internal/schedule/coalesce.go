package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// coalesce joins statements that do the same to adjoining domains, such as the
// updates on both sides of the diagonal in a factorization.
func (n *scheduler) coalesce(g group) group {
	for j := len(g.pieces) - 1; j > 0; j-- {
		i := slices.IndexFunc(g.pieces[:j], func(p *piece) bool { return sameUpdate(p.statement, g.pieces[j].statement) })
		if i < 0 {
			continue
		}
		if union, convex := n.convexUnion(g.pieces[i].domain, g.pieces[j].domain); convex {
			g.pieces[i].domain = union
			for k, e := range g.edges {
				if e.Source == j {
					g.edges[k].Source = i
				}
				if e.Sink == j {
					g.edges[k].Sink = i
				}
			}
			g = g.subset(slices.Delete(positions(len(g.pieces)), j, j+1)...)
		}
	}
	return g
}

func sameUpdate(a, b *statement) bool {
	if len(a.body) != 1 || len(b.body) != 1 || a.update == nil || len(a.tests)+len(b.tests) > 0 {
		return false
	}
	x, okX := a.body[0].(*ir.Assign)
	y, okY := b.body[0].(*ir.Assign)
	return okX && okY && ir.Same(x.Target, y.Target) && ir.Same(x.Value, y.Value) &&
		slices.EqualFunc(a.loops, b.loops, func(p, q *ir.Loop) bool { return p.Index == q.Index }) &&
		slices.EqualFunc(a.accesses, b.accesses, (*access).sameElement)
}

// convexUnion returns the union of two disjoint domains, if it is convex.
func (n *scheduler) convexUnion(a, b []constraint) (union []constraint, convex bool) {
	var onlyA, onlyB []constraint
	for i, c := range slices.Concat(a, b) {
		switch {
		case n.implies(c, a) && n.implies(c, b):
			union = append(union, c)
		case i < len(a):
			onlyA = append(onlyA, c)
		default:
			onlyB = append(onlyB, c)
		}
	}
	// A bound that only follows from others may be what holds the union together.
	for _, c := range slices.Concat(n.singleBounds(a), n.singleBounds(b)) {
		if !n.implies(c, union) && n.implies(c, a) && n.implies(c, b) {
			union = append(union, c)
		}
	}
	for _, x := range onlyA {
		for _, y := range onlyB {
			if n.feasible(union, []constraint{constant(-1).AtLeast(x.Form()), constant(-1).AtLeast(y.Form())}) {
				return nil, false
			}
		}
	}
	return union, !n.feasible(a, b)
}

// singleBounds returns the bounds that a domain puts on each of its loops alone.
func (n *scheduler) singleBounds(domain []constraint) (bounds []constraint) {
	for d := range maxDepth {
		if slices.ContainsFunc(domain, func(c constraint) bool { return c.Form().Coef(d) != 0 }) {
			bounds = append(bounds, n.project(domain, d)...)
		}
	}
	return bounds
}
