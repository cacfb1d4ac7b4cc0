package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// coalesce joins statements that do the same to adjoining domains, such as the
// updates on both sides of the diagonal in a factorization.
//
//	for j < i:  A(i,j) -= ...   =>   for all j: A(i,j) -= ...
//	for j >= i: A(i,j) -= ...
func (n *scheduler) coalesce(g group) group {
	for j := len(g.pieces) - 1; j > 0; j-- {
		isTwin := func(p *piece) bool { return sameUpdate(p.statement, g.pieces[j].statement) }
		i := slices.IndexFunc(g.pieces[:j], isTwin)
		if i < 0 {
			continue
		}
		if union, convex := n.convexUnion(g.pieces[i].domain, g.pieces[j].domain); convex {
			g.pieces[i].domain = union
			g = g.merged(j, i)
		}
	}
	return g
}

// merged drops the piece at one position, and gives its edges to the piece at another.
func (g group) merged(from, into int) group {
	for k, e := range g.edges {
		if e.Source == from {
			g.edges[k].Source = into
		}
		if e.Sink == from {
			g.edges[k].Sink = into
		}
	}
	return g.subset(without(positions(len(g.pieces)), from)...)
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
			if n.feasible(union, []constraint{opposite(x), opposite(y)}) {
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
