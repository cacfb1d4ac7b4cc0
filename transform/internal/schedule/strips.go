package schedule

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file cuts the values of a row into strips, or tiles:
//
//	for i = 1, n   =>   for i0 = 1, n in steps of size
//	                        i1 = min(i0 + size - 1, n)
//	                        the group, with i0 <= i <= i1

// tiling says how a tile loop cuts its row.
type tiling struct {
	size int64
	// multiple, if not 0, lets threads make the tiles smaller, in such steps, so
	// that each gets as many.
	multiple int64
	threads  bool
	// conflict, if set, makes the tiles smaller for some lengths of rows.
	conflict *conflict
}

// tileLoop returns a loop over tiles of a row.
func (n *scheduler) tileLoop(g group, c context, r row, t tiling, body inside) []ir.Stmt {
	return n.tilesBetween(g, c, r, t, func(g group, c context, _, _ affine) []ir.Stmt { return body(g, c) })
}

// tilesBetween is tileLoop for a body that needs the least and the greatest value of its tile.
func (n *scheduler) tilesBetween(g group, c context, r row, t tiling, body insideTile) []ir.Stmt {
	return n.withStorage(g, c, n.carried(g, c, r, t.threads), func(c context) []ir.Stmt {
		n.keepInRange(g, r, 1)
		values, down := n.upright(g, r)
		l, named := n.limitsOf(g, c, values), n.namesake(g, r)
		start, end := n.temporary(named, "0"), n.temporary(named, "1")
		size := tileSize{value: n.number(t.size)}
		if t.threads && t.multiple > 0 && t.multiple < t.size {
			size = n.balance(l, t, named, isUneven(g, r))
		} else if t.conflict != nil {
			size = n.avoidingConflicts(t, named)
		}

		first, last := n.newSymbol(ir.NewRef(start)), n.newSymbol(ir.NewRef(end))
		loop := n.counting(start, l, down, nil)
		loop.Step = size.value
		if down {
			first, last = last, first
			loop.Step = &ir.Unary{Typed: ir.Typed{T: n.indexType}, Op: ir.Neg, X: size.value}
		}
		inner := c.knowing(about(first, l.lower)...).knowing(about(last, l.upper)...)
		inner = inner.knowing(within(last, first, first.Offset(t.size-1))...).insideLoop(t.threads)
		inner.confined = true
		setEnd := build.Assign(end, n.endOfTile(ir.NewRef(start), size.value, l, down))
		tile := body(n.confine(g, inner.facts, values, first, last), inner, first, last)
		loop.Body = build.Scoped([]*ir.Var{end}, append([]ir.Stmt{setEnd}, tile...))

		var code ir.Stmt = loop
		if t.threads {
			code = n.onThreads(loop, g, c, r)
		}
		locals := append([]*ir.Var{start}, size.locals...)
		return build.Scoped(locals, append(size.setup, code))
	})
}

// endOfTile returns the value at which a tile stops.
func (n *scheduler) endOfTile(start, size ir.Expr, l limits, down bool) ir.Expr {
	if down {
		whole := ir.Offset(build.Minus(start, size), 1)
		return extremum("max", append([]ir.Expr{whole}, n.writeBounds(l, l.lower)...)...)
	}
	whole := ir.Offset(build.Plus(start, size), -1)
	return extremum("min", append([]ir.Expr{whole}, n.writeBounds(l, l.upper)...)...)
}

// namesake returns the lead's loop that a row is about.
func (n *scheduler) namesake(g group, r row) *ir.Loop {
	lead := n.lead(g)
	p := g.pieces[lead]
	return p.loops[max(p.pivot(r[lead]), p.free[0])]
}

// tileSize is a size, with the statements that compute it and their variables.
type tileSize struct {
	value  ir.Expr
	setup  []ir.Stmt
	locals []*ir.Var
}

// balance returns a size that gives each thread the same number of tiles, or
// several each where tiles differ in work.
func (n *scheduler) balance(l limits, t tiling, named *ir.Loop, uneven bool) tileSize {
	threads, tiles := ir.NewTemporary("nthreads", ir.Int32), ir.NewTemporary("nstrips", n.indexType)
	size, span := n.temporary(named, "size"), n.spanOf(l)
	// leastMultiple is the least multiple of step whose product with other exceeds the span.
	leastMultiple := func(step, other ir.Expr) ir.Expr {
		return build.Times(step, ir.Offset(ir.NewBinary(ir.Div, span, build.Times(other, step)), 1))
	}
	count := leastMultiple(ir.NewConvert(ir.NewRef(threads), n.indexType), n.number(t.size))
	if uneven {
		const tilesPerThread = 4
		several := build.Times(n.number(tilesPerThread), ir.NewConvert(ir.NewRef(threads), n.indexType))
		count = extremum("max", count, several)
	}
	setup := []ir.Stmt{
		&ir.CountThreads{Var: threads},
		build.Assign(tiles, count),
		build.Assign(size, leastMultiple(n.number(t.multiple), ir.NewRef(tiles))),
	}
	return tileSize{ir.NewRef(size), setup, []*ir.Var{size, threads, tiles}}
}

// spanOf returns the last value of a loop less its first, or zero if that is greater.
func (n *scheduler) spanOf(l limits) ir.Expr {
	if len(l.lower) == 1 && len(l.upper) == 1 {
		lower, upper := l.lower[0].Form(), l.upper[0].Form()
		span := lower.Plus(1, upper)
		if lower.Coef(spare) == 1 && upper.Coef(spare) == -1 && n.implies(span.AtLeast(affine{}), l.facts) {
			return n.write(span)
		}
	}
	return extremum("max", build.Minus(n.last(l), n.first(l)), n.number(0))
}
