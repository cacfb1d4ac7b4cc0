package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// carried returns the edges that a loop over a row may carry. It is the check on
// every row: it gives up if one is reversed, or carried by threads.
func (n *scheduler) carried(g group, c context, r row, threads bool) (carried []edge) {
	for _, e := range g.edges {
		distance := r.distance(e)
		reversed := n.feasible(e.Constraints, c.facts, []constraint{constant(-1).AtLeast(distance)})
		if reversed || n.feasible(e.Constraints, c.facts, []constraint{distance.AtLeast(constant(1))}) {
			carried = append(carried, e)
		}
		if reversed && !e.soft || threads && carried != nil {
			giveUp("a loop would break a dependence")
		}
	}
	return carried
}

// upright returns a row as the values that its loop takes, and whether it counts down.
func (n *scheduler) upright(g group, r row) (values row, down bool) {
	if form := r[n.lead(g)]; !slices.ContainsFunc(form.Coefs, func(coef int64) bool { return coef > 0 }) {
		return r.negated(), true
	}
	return r, false
}

// limits are the bounds of a loop, on the spare column.
type limits struct {
	lower, upper []constraint
	facts        []constraint
}

func (n *scheduler) limitsOf(g group, c context, values row) limits {
	var domains [][]constraint
	for i, p := range g.pieces {
		domains = append(domains, append(slices.Clip(p.domain), values[i].Equals(column(spare))))
	}
	lower, upper := n.bounds(domains, c.facts)
	return limits{lower, upper, c.facts}
}

// about returns the bounds as facts about a symbol.
func about(symbol affine, bounds ...[]constraint) []constraint {
	return mapped(slices.Concat(bounds...), func(a affine) affine { return a.Substitute(spare, symbol) })
}

// writeBounds returns one expression for each of the bounds on one side.
func (n *scheduler) writeBounds(l limits, side []constraint) (values []ir.Expr) {
	for _, c := range side {
		coef := c.Form().Coef(spare)
		rest := c.Form().Substitute(spare, affine{})
		if coef > 0 {
			rest = negated(rest).Offset(coef - 1)
		}
		by := max(coef, -coef)
		// Rounding towards zero errs only below zero, where another bound takes over.
		unit := slices.DeleteFunc(slices.Clone(l.lower), func(c constraint) bool { return c.Form().Coef(spare) != 1 })
		switch {
		case by == 1:
			values = append(values, n.write(rest))
		case n.implies(rest.AtLeast(affine{}), l.facts) || n.implies(column(spare).AtLeast(constant(int64(btoi(coef < 0)))), l.facts, unit):
			values = append(values, ir.NewBinary(ir.Div, n.write(rest), n.number(by)))
		case n.implies(column(spare).AtLeast(affine{}), l.facts, unit):
			values = append(values, ir.Offset(ir.NewBinary(ir.Div, n.write(rest.Offset(by)), n.number(by)), -1))
		default:
			values = append(values, n.floorDiv(rest, by))
		}
	}
	return values
}

func (n *scheduler) first(l limits) ir.Expr { return extremum("max", n.writeBounds(l, l.lower)...) }
func (n *scheduler) last(l limits) ir.Expr  { return extremum("min", n.writeBounds(l, l.upper)...) }

// counting returns a loop between limits.
func (n *scheduler) counting(index *ir.Var, l limits, down bool, body []ir.Stmt) *ir.Loop {
	if down {
		return &ir.Loop{Index: index, Lo: n.last(l), Hi: n.first(l), Step: n.number(-1), Body: body}
	}
	return &ir.Loop{Index: index, Lo: n.first(l), Hi: n.last(l), Body: body}
}

// loop returns a loop over the values of a row. It counts with the lead's own index
// where it can, so that the statements stay as they were written.
func (n *scheduler) loop(g group, c context, r row, threads bool, body inside) []ir.Stmt {
	carried := n.carried(g, c, r, threads)
	if !isPlain(r) {
		n.keepInRange(g, r, 1)
	}
	return n.withStorage(g, c, carried, func(c context) []ir.Stmt {
		values, down := n.upright(g, r)
		lead := n.lead(g)
		p, d := g.pieces[lead], g.pieces[lead].pivot(r[lead])
		if d < 0 || slices.ContainsFunc(positions(len(r)), func(i int) bool { return usesLoops(r[i]) && g.pieces[i].pivot(r[i]) < 0 }) {
			giveUp("a loop would need a step")
		}
		values = values.plus(-1, slices.Repeat(row{constant(values[lead].Const)}, len(r)))
		index, locals := n.indexFor(p.loops[d], values[lead].Equal(column(d)), c)
		l, symbol := n.limitsOf(g, c, values), n.newSymbol(ir.NewRef(index))
		inner := c.knowing(about(symbol, l.lower, l.upper)...)
		inner.busy, inner.threaded = append(slices.Clip(c.busy), n.canonical(index)), c.threaded || threads
		inner.inRegion = c.inRegion || threads
		n.noteOrder(g, c, r, threads)
		if len(p.free) == 1 && !threads && carried != nil && n.sumsInVectors(g, c, d) {
			return scoped(n.vectorSum(g, c, func(c context) *ir.Loop {
				inner.buffers = c.buffers
				return n.counting(index, l, down, body(n.fix(g, inner.facts, values, symbol), inner))
			}), locals...)
		}
		loop := n.counting(index, l, down, body(n.fix(g, inner.facts, values, symbol), inner))
		var code ir.Stmt = loop
		if threads {
			code = n.onThreads(loop, g, c, r)
		} else if carried == nil && n.suitsVectors(g, c, r) {
			code = &ir.OpenMP{Construct: "simd", Clauses: n.clauses(loop, c), Body: []ir.Stmt{loop}}
		}
		return scoped([]ir.Stmt{code}, locals...)
	})
}

func (n *scheduler) indexFor(loop *ir.Loop, isOwn bool, c context) (index *ir.Var, locals []*ir.Var) {
	if isOwn && !slices.Contains(c.busy, n.canonical(loop.Index)) {
		return loop.Index, nil
	}
	index = n.temporary(loop, "")
	return index, []*ir.Var{index}
}

// temporary returns a new index that is named after a loop's.
func (n *scheduler) temporary(loop *ir.Loop, suffix string) *ir.Var {
	if suffix == "" {
		suffix = loop.Index.Name
	}
	return ir.NewTemporary(loop.Index.Name+suffix, n.indexType)
}

// reusable is temporary for an index whose uses never nest, so that all can share it.
func (n *scheduler) reusable(name string) *ir.Var {
	if n.reused[name] == nil {
		n.reused[name] = ir.NewTemporary(name, n.indexType)
	}
	return n.reused[name]
}

// noteOrder records the loops that move outwards, and the cost of the pieces that
// a loop is innermost for.
func (n *scheduler) noteOrder(g group, c context, r row, threads bool) {
	c.inRegion = c.inRegion || threads
	for i, p := range g.pieces {
		d := p.pivot(r[i])
		if d > 0 && d != p.free[0] && isPlain(r) {
			n.did(Interchange, p.loops[d])
		}
		if d >= 0 && len(p.free) == 1 {
			n.account(p, d, c)
		}
	}
}

// suitsVectors reports whether a parallel row is innermost, and what it runs has a vector form.
func (n *scheduler) suitsVectors(g group, c context, r row) bool {
	for i, p := range g.pieces {
		d := p.pivot(r[i])
		if len(p.free) != 1 || d < 0 || c.diagonal || !n.IsVectorCode(p.body) || !n.Enabled(Simd) || !n.isLong(p.loops[d]) ||
			p.touches(func(a *access) bool { return a.array.scratch == nil && a.isStrided(d) }) {
			return false
		}
	}
	for i, p := range g.pieces {
		n.did(Simd, p.loops[p.pivot(r[i])])
	}
	return true
}

// tiling says how a tile loop cuts its row.
type tiling struct {
	size int64
	// multiple, if not 0, lets threads make the tiles smaller, in such steps, so
	// that each gets as many.
	multiple int64
	threads  bool
}

// tileLoop returns a loop over tiles of a row, each of which has a first and a last value.
func (n *scheduler) tileLoop(g group, c context, r row, t tiling, body inside) []ir.Stmt {
	return n.tilesBetween(g, c, r, t, func(g group, c context, _, _ affine) []ir.Stmt { return body(g, c) })
}

func (n *scheduler) tilesBetween(g group, c context, r row, t tiling, body func(g group, c context, first, last affine) []ir.Stmt) []ir.Stmt {
	return n.withStorage(g, c, n.carried(g, c, r, t.threads), func(c context) []ir.Stmt {
		n.keepInRange(g, r, 1)
		values, down := n.upright(g, r)
		l, named := n.limitsOf(g, c, values), n.namesake(g, r)
		start, end := n.temporary(named, "0"), n.temporary(named, "1")
		locals := []*ir.Var{start}
		size := n.number(t.size)
		var setup []ir.Stmt
		if t.threads && t.multiple > 0 && t.multiple < t.size {
			size, setup, locals = n.balance(l, t, named, isUneven(g, r), locals)
		}
		first, last := n.newSymbol(ir.NewRef(start)), n.newSymbol(ir.NewRef(end))
		loop := n.counting(start, l, down, nil)
		reach := extremum("min", append([]ir.Expr{ir.Offset(ir.NewBinary(ir.Add, ir.NewRef(start), size), -1)}, n.writeBounds(l, l.upper)...)...)
		if loop.Step = size; down {
			first, last, loop.Step = last, first, &ir.Unary{Typed: ir.Typed{T: n.indexType}, Op: ir.Neg, X: size}
			reach = extremum("max", append([]ir.Expr{ir.Offset(ir.NewBinary(ir.Sub, ir.NewRef(start), size), 1)}, n.writeBounds(l, l.lower)...)...)
		}
		inner := c.knowing(slices.Concat(about(first, l.lower), about(last, l.upper), within(last, first, first.Offset(t.size-1)))...)
		inner.threaded, inner.confined = c.threaded || t.threads, true
		inner.inRegion = c.inRegion || t.threads
		loop.Body = scoped(append([]ir.Stmt{build.Assign(end, reach)}, body(n.confine(g, inner.facts, values, first, last), inner, first, last)...), end)
		if !t.threads {
			return scoped([]ir.Stmt{loop}, locals...)
		}
		return scoped(append(setup, n.onThreads(loop, g, c, r)), locals...)
	})
}

// namesake returns the lead's loop that a row is about.
func (n *scheduler) namesake(g group, r row) *ir.Loop {
	lead := n.lead(g)
	p := g.pieces[lead]
	return p.loops[max(p.pivot(r[lead]), p.free[0])]
}

// balance returns a tile size that gives each thread the same number of tiles, or
// several each where tiles differ in work, with the statements that compute it.
func (n *scheduler) balance(l limits, t tiling, named *ir.Loop, uneven bool, locals []*ir.Var) (ir.Expr, []ir.Stmt, []*ir.Var) {
	threads, tiles := ir.NewTemporary("nthreads", ir.Int32), ir.NewTemporary("nstrips", n.indexType)
	size := n.temporary(named, "size")
	times := func(x, y ir.Expr) ir.Expr { return ir.NewBinary(ir.Mul, x, y) }
	span := extremum("max", ir.NewBinary(ir.Sub, n.last(l), n.first(l)), n.number(0))
	if len(l.lower)+len(l.upper) == 2 && l.lower[0].Form().Coef(spare) == 1 && l.upper[0].Form().Coef(spare) == -1 {
		if form := l.lower[0].Form().Plus(1, l.upper[0].Form()); n.implies(form.AtLeast(affine{}), l.facts) {
			span = n.write(form)
		}
	}
	inSteps := func(step, count ir.Expr) ir.Expr {
		return times(step, ir.Offset(ir.NewBinary(ir.Div, span, times(count, step)), 1))
	}
	count := inSteps(ir.NewConvert(ir.NewRef(threads), n.indexType), n.number(t.size))
	if uneven {
		const tilesPerThread = 4
		count = extremum("max", count, times(n.number(tilesPerThread), ir.NewConvert(ir.NewRef(threads), n.indexType)))
	}
	setup := []ir.Stmt{&ir.CountThreads{Var: threads}, build.Assign(tiles, count), build.Assign(size, inSteps(n.number(t.multiple), ir.NewRef(tiles)))}
	return ir.NewRef(size), setup, append(locals, size, threads, tiles)
}
