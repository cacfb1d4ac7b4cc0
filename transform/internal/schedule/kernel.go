package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/kernel"
)

// This file hands a contraction to a routine of package kernel, in strips of rows that fit the second-level cache:
//
//	for i, j, k                        for each strip of i
//	    C(i,j) += A(i,k)*B(k,j)   =>       product(its length, those of j and k, A, B and C with their strides)

// kernel packs a group that is one contraction.
func (n *scheduler) kernel(g group, c context) []ir.Stmt {
	k := n.contractionOf(g, c)
	switch {
	case k == nil:
		return nil
	case len(k.free) > 3:
		return n.outerSum(g, c, k)
	case n.Machine.Pipelines():
		return n.jamContraction(g, c, k)
	}

	if size := n.residentSize(k, &k.rows); n.extent(k.piece, k.vector, c) > 2*size {
		strip := tiling{size: size, multiple: k.rows.width, threads: n.isWorthThreads(k.piece, c)}
		c.stripped = true
		return n.tileLoop(g, c, row{column(k.vector)}, strip, n.arrange)
	}
	if !c.storesScratchOf(k.statement) {
		giveUp("a contraction uses scratch that has no storage")
	}
	w := n.newPacker(k, c)
	if w == nil {
		return nil
	}

	n.packs = true
	n.accountBlock(k, c.inRegion)
	for _, d := range k.free {
		n.did(Pack, k.loops[d])
	}
	n.did(Simd, k.loops[k.vector])
	return w.withCopies(g, c, w.call)
}

// outerSum runs the first of a contraction's several sums, once no loop is left
// that could have threads around it.
func (n *scheduler) outerSum(g group, c context, k *contraction) []ir.Stmt {
	others := without(k.free, k.vector, k.unrolled, k.sum)
	if slices.ContainsFunc(others, k.update.target.uses) || others[0] > k.sum {
		return nil
	}
	r := n.findRow(g, demand{loop: others[0]})
	if !isPlain(r) {
		return nil
	}
	return n.loop(g, c, r, false, n.arrange)
}

// packer is the work on one call.
type packer struct {
	*scheduler
	k *contraction
	// loops gives the loop of the statement for each of a product's.
	loops   [3]int
	product kernel.Product
	// sources are the product's matrices, and mask is the one of them that stands for the statement's test, if any.
	sources []*source
	mask    *source
	// setup computes the arguments that need variables.
	setup hoisted
}

// newPacker returns nil if no routine can run the contraction.
func (n *scheduler) newPacker(k *contraction, c context) *packer {
	w := &packer{scheduler: n, k: k, loops: [3]int{k.vector, k.unrolled, k.sum}}
	followsAnother := func(d int) bool { return usesLoops(k.values[d]) }
	if !n.Kernels.CanCall() || slices.ContainsFunc(k.fixed, followsAnother) {
		return nil
	}
	w.product.Down = k.down
	w.product.Blocking = kernel.Blocking{
		Block: [3]int64{k.rows.width, k.columns.width, n.panelDepth(k)},
		Lanes: n.lanes(k), ColumnsAtOnce: n.columnsAtOnce(k),
	}
	if !n.Enabled(Simd) {
		w.product.Lanes = 1
	}
	if _, ok := w.slopesOf(group{pieces: []*piece{k.piece}}, c); !ok || !w.readStatement(c) {
		return nil
	}
	return w
}

// call runs a part of the contraction.
func (w *packer) call(g group, c context) []ir.Stmt {
	if len(g.pieces) == 0 {
		return nil
	}
	exists := w.testsForInstances(g.pieces[0], c)
	c = c.knowing(exists...)
	var box [3]interval
	for l, loop := range w.loops {
		box[l] = w.rangeOf(g, c, loop)
		trips := w.write(minus(box[l].last, box[l].first).Offset(1))
		w.product.Trips[l] = w.passed("trips", trips, w.countType())
	}
	slopes, ok := w.slopesOf(g, c)
	if !ok {
		giveUp("a bound needs a division")
	}
	for _, s := range slopes {
		w.addSlope(g, s, box)
	}
	for _, s := range w.sources {
		w.locate(s, c, box)
	}
	call := w.Kernels.Call(&w.product)
	return w.onlyIf(exists, build.Scoped(w.setup.vars, append(w.setup.settings, call)))
}

func (w *packer) countType() *ir.Type { return w.Kernels.CountType(w.indexType) }

// passed returns a value as an argument of the given type. It is copied if its own type may change apart from that.
func (w *packer) passed(name string, value ir.Expr, t *ir.Type) ir.Expr {
	mayDiffer := func(e ir.Expr) bool {
		own := e.Type()
		isNamed := ir.Is[*ir.Ref](e) || ir.Is[*ir.Member](e) || ir.Is[*ir.Index](e)
		return isNamed && ir.SameScalar(own, t) && (own.Setting != t.Setting || !w.Kernels.CanPass(own))
	}
	if ir.Contains(value, mayDiffer) {
		return w.setup.addOfType(name, value, t)
	}
	return ir.NewConvert(value, t)
}

// rangeOf returns the least and the greatest value of a loop, in variables where they are not linear.
func (w *packer) rangeOf(g group, c context, loop int) (values interval) {
	l, own := w.limitsOf(g, c, row{column(loop)}), w.k.loops[loop]
	named := func(suffix string, value ir.Expr) affine {
		return w.newSymbol(w.setup.addOfType(own.Index.Name+suffix, value, w.indexType))
	}
	isLinear := func(side []constraint) bool { return len(side) == 1 && abs(side[0].Form().Coef(spare)) == 1 }
	switch {
	case w.leavesUnused(own.Index, c):
		w.setup.settings = append(w.setup.settings, build.Assign(own.Index, w.first(l)))
		values.first = w.newSymbol(ir.NewRef(own.Index))
	case isLinear(l.lower):
		values.first = minus(column(spare), l.lower[0].Form())
	default:
		values.first = named("lo", w.first(l))
	}
	if isLinear(l.upper) {
		values.last = l.upper[0].Form().Plus(1, column(spare))
	} else {
		values.last = named("hi", w.last(l))
	}
	return values
}

// leavesUnused reports whether compilers might warn of an index that the call does not use: a nest of
// constant size needs no guard, and so no copy of its loops stays.
func (w *packer) leavesUnused(index *ir.Var, c context) bool {
	isTested := func(assumed constraint) bool { return !isFixed(w.write(assumed.Form())) }
	isOwn := index.Temporary || slices.Contains(w.locals, index)
	return !isOwn && !slices.Contains(c.busy, index) && !slices.ContainsFunc(w.assumed, isTested)
}

// slopesOf returns the bounds that tie loops together: those of the domain, and those that follow for the elements of
// each matrix, since a routine touches no others. It fails if one has a factor.
func (w *packer) slopesOf(g group, c context) (slopes []affine, ok bool) {
	k := w.k
	for _, loops := range [][]int{{k.vector, k.unrolled}, {k.vector, k.sum}, {k.unrolled, k.sum}, k.free} {
		domain := g.pieces[0].domain
		if len(loops) < len(k.free) {
			domain = w.shadow(g, c, loops...).pieces[0].domain
		}
		var given, ties []constraint
		for _, loop := range loops {
			l := w.limitsOf(g, c, row{column(loop)})
			given = append(given, about(column(loop), l.lower, l.upper)...)
		}
		for _, bound := range domain {
			if len(w.usedLoops(bound.Form())) == len(loops) {
				ties = append(ties, bound.Form().AtLeast(affine{}))
				if bound.Equality {
					ties = append(ties, affine{}.AtLeast(bound.Form()))
				}
			}
		}
		for _, tie := range w.irredundant(ties, slices.Concat(given, c.facts)) {
			if slices.ContainsFunc(loops, func(d int) bool { return abs(tie.Form().Coef(d)) > 1 }) {
				return nil, false
			}
			slopes = append(slopes, tie.Form())
		}
	}
	return slopes, true
}

func (w *packer) usedLoops(form affine) []int {
	return slices.DeleteFunc(slices.Clone(w.k.free), func(d int) bool { return form.Coef(d) == 0 })
}

// addSlope gives the product a bound, in terms of indexes that count from the box's first instance.
func (w *packer) addSlope(g group, form affine, box [3]interval) {
	w.keepInRange(g, row{form}, 1)
	slope := &kernel.Slope{}
	for l, loop := range w.loops {
		slope.Coefs[l] = form.Coef(loop)
		start := box[l].first
		if loop == w.k.sum && w.k.down {
			slope.Coefs[l], start = -slope.Coefs[l], box[l].last
		}
		form = form.Substitute(loop, start)
	}
	slope.Offset = w.passed("offset", w.write(form), w.countType())
	for _, parallel := range w.product.Slopes {
		if parallel.Coefs == slope.Coefs {
			parallel.Offset = build.Smaller(parallel.Offset, slope.Offset)
			return
		}
	}
	w.product.Slopes = append(w.product.Slopes, slope)
}
