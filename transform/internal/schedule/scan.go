package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file writes loops over a lone piece in an order that the caller has chosen and checked.

// interval is the values from first to last.
type interval struct{ first, last affine }

func strip(first affine, size int64) interval { return interval{first, first.Offset(size - 1)} }

// leastOver returns the least value of a form as a loop ranges over an interval.
func leastOver(form affine, loop int, values interval) affine {
	if form.Coef(loop) < 0 {
		return form.Substitute(loop, values.last)
	}
	return form.Substitute(loop, values.first)
}

// scan returns plain ascending loops over a lone piece, in the given order.
func (n *scheduler) scan(g group, c context, order []int, body inside) []ir.Stmt {
	if len(g.pieces) == 0 {
		return nil
	}
	p := g.pieces[0]
	var open []constraint
	for _, bound := range p.domain {
		if !usesLoops(bound.Form()) && !n.implies(bound, c.facts, open) {
			open = append(open, bound)
		}
	}
	c = c.knowing(open...)
	if len(order) == 0 {
		return n.onlyIf(open, body(g, c))
	}

	values := row{column(order[0])}
	index, locals := n.indexFor(p.loops[order[0]], true, c)
	l := n.limitsOf(g, c, values)
	symbol := n.newSymbol(ir.NewRef(index))
	c = c.knowing(about(symbol, l.lower, l.upper)...).using(n.canonical(index))
	loop := n.counting(index, l, false, n.scan(n.fix(g, c.facts, values, symbol), c, order[1:], body))
	return n.onlyIf(open, build.Scoped(locals, []ir.Stmt{loop}))
}

// shadow returns the values that some loops of a lone piece take. The projection is
// exact, since one loop goes and all its coefficients are 1 or -1.
func (n *scheduler) shadow(g group, c context, loops ...int) group {
	if len(g.pieces) == 0 {
		return g
	}
	p := *g.pieces[0]
	dropped := without(p.free, loops...)
	exact := slices.DeleteFunc(slices.Clone(p.domain), func(bound constraint) bool {
		return slices.ContainsFunc(dropped, func(d int) bool { return bound.Form().Coef(d) != 0 })
	})
	for _, bound := range n.project(slices.Concat(p.domain, c.facts), loops...) {
		if !n.implies(bound, exact, c.facts) {
			exact = append(exact, bound)
		}
	}
	p.domain = exact
	p.free = slices.Sorted(slices.Values(loops))
	return group{pieces: []*piece{&p}}
}

// wholeStrip takes a lone piece in which a loop keeps to a strip. It returns the piece with that
// loop running through the whole strip, and the tests under which that is the same piece.
// It returns no piece if the loop's bounds depend on another loop, or never span the strip.
func (n *scheduler) wholeStrip(g group, c context, loop int, first affine, size int64) (group, []constraint) {
	if len(g.pieces) == 0 {
		return g, nil
	}
	p, values := *g.pieces[0], strip(first, size)
	var kept, needed []constraint
	for _, bound := range n.irredundant(p.domain, c.facts) {
		least := leastOver(bound.Form(), loop, values)
		switch {
		case bound.Form().Coef(loop) == 0:
			kept = append(kept, bound)
		case bound.Equality || usesLoops(least):
			return group{}, nil
		default:
			needed = append(needed, least.AtLeast(affine{}))
		}
	}
	if !n.feasible(needed, kept, c.facts) {
		return group{}, nil
	}
	p.domain = append(kept, within(column(loop), values.first, values.last)...)
	return group{pieces: []*piece{&p}, edges: g.edges}, n.irredundant(needed, c.facts)
}
