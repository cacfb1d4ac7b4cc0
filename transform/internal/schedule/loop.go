package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// loop returns a loop over the values of a row. It counts with the lead's own index
// where it can, so that the statements stay as they were written.
func (n *scheduler) loop(g group, c context, r row, threads bool, body inside) []ir.Stmt {
	carried := n.carried(g, c, r, threads)
	if !isPlain(r) {
		n.keepInRange(g, r, 1)
	}
	lead := n.lead(g)
	p, d := g.pieces[lead], g.pieces[lead].pivot(r[lead])
	if d < 0 || needsStep(g, r) {
		giveUp("a loop would need a step")
	}
	values, down := n.upright(g, r)
	values = values.plus(-1, slices.Repeat(row{constant(values[lead].Const)}, len(r)))

	return n.withStorage(g, c, carried, func(c context) []ir.Stmt {
		index, locals := n.indexFor(p.loops[d], values[lead].Equal(column(d)), c)
		l := n.limitsOf(g, c, values)
		symbol := n.newSymbol(ir.NewRef(index))
		n.noteOrder(g, c.insideLoop(threads), r)
		write := func(c context) *ir.Loop {
			c = c.knowing(about(symbol, l.lower, l.upper)...).using(n.canonical(index)).insideLoop(threads)
			return n.counting(index, l, down, body(n.fix(g, c.facts, values, symbol), c))
		}

		var code []ir.Stmt
		switch {
		case threads:
			code = []ir.Stmt{n.onThreads(write(c), g, c, r)}
		case carried != nil && len(p.free) == 1 && n.sumsInVectors(g, c, d):
			code = n.vectorSum(g, c, write)
		case carried == nil && n.suitsVectors(g, c, r):
			code = []ir.Stmt{n.inVectors(write(c), g, c, r)}
		default:
			code = []ir.Stmt{write(c)}
		}
		return build.Scoped(locals, code)
	})
}

// needsStep reports whether some piece has instances at only some of the values of a row.
func needsStep(g group, r row) bool {
	for i, p := range g.pieces {
		if usesLoops(r[i]) && p.pivot(r[i]) < 0 {
			return true
		}
	}
	return false
}

// indexFor returns a loop's own index if that is asked for and not in use, and otherwise a new one.
func (n *scheduler) indexFor(loop *ir.Loop, isOwn bool, c context) (index *ir.Var, locals []*ir.Var) {
	if isOwn && !slices.Contains(c.busy, n.canonical(loop.Index)) {
		return loop.Index, nil
	}
	index = n.temporary(loop, loop.Index.Name)
	return index, []*ir.Var{index}
}

// temporary returns a new index that is named after a loop's.
func (n *scheduler) temporary(loop *ir.Loop, suffix string) *ir.Var {
	return ir.NewTemporary(loop.Index.Name+suffix, n.indexType)
}

// noteOrder records the loops that move outwards, and the cost of the pieces that
// a loop is innermost for.
func (n *scheduler) noteOrder(g group, c context, r row) {
	for i, p := range g.pieces {
		d := p.pivot(r[i])
		if d > 0 && d != p.free[0] && isPlain(r) && !c.jams(p.statement) {
			n.did(Interchange, p.loops[d])
		}
		if d >= 0 && len(p.free) == 1 {
			n.account(p, d, c)
		}
	}
}

// suitsVectors reports whether a parallel row is innermost, and what it runs has a vector form.
func (n *scheduler) suitsVectors(g group, c context, r row) bool {
	if c.diagonal || !n.Enabled(Simd) {
		return false
	}
	for i, p := range g.pieces {
		d := p.pivot(r[i])
		if len(p.free) != 1 || d < 0 || !n.IsVectorCode(p.body) || !n.isLong(p.loops[d]) {
			return false
		}
		if p.touches(func(a *access) bool { return a.asCached().isStrided(d) }) {
			return false
		}
		if c.sweep != nil && n.extent(p, d, c) <= c.sweep.rows {
			return false // a strip of rows is too short
		}
	}
	return true
}

// inVectors puts a directive on an innermost loop over a row.
func (n *scheduler) inVectors(loop *ir.Loop, g group, c context, r row) ir.Stmt {
	for i, p := range g.pieces {
		n.did(Simd, p.loops[p.pivot(r[i])])
	}
	return simd(loop, n.clauses(loop, c)...)
}

func simd(loop *ir.Loop, clauses ...ir.Clause) ir.Stmt {
	return &ir.OpenMP{Construct: "simd", Clauses: clauses, Body: []ir.Stmt{loop}}
}
