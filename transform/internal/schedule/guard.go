package schedule

import (
	"math"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
)

// This file writes the test that chooses the new order at run time. It has what the model assumed
// of the parameters, limits that keep new bounds from overflowing, and the sizes at which the order pays:
//
//	IF (N .GE. 8 .AND. N .LE. 100000000 .AND. DBLE(N)*M .GE. 40000) THEN

const whyTooSmall = "it is too small to gain"

// need says that the trips of some loops must multiply to at least size.
type need struct {
	*statement
	loops []int
	size  int64
}

// wholeSpan returns bounds on all the values that a loop of a statement takes.
func (n *scheduler) wholeSpan(s *statement, loop int) (lo, hi affine) {
	return n.span(wholePiece(s), loop, context{facts: n.assumed})
}

// length returns the number of values that a loop of a statement takes in all.
func (n *scheduler) length(s *statement, loop int) affine {
	lo, hi := n.wholeSpan(s, loop)
	return minus(hi, lo).Offset(1)
}

// assumeLong assumes that the main statement runs, in loops of some length, which
// spares the new code many tests.
func (n *scheduler) assumeLong(g group) {
	lead := g.pieces[n.lead(g)]
	n.assumed = append(n.assumed, n.project(lead.domain)...)
	for d, loop := range lead.loops {
		// Around the three loops of a product, one may count a few batches.
		isBatch := d < len(lead.loops)-3
		if n.MinWork > 0 && n.isLong(loop) && !isBatch {
			n.assume(n.length(lead.statement, d).AtLeast(constant(longLoop)))
		}
	}
	if !n.feasible(n.assumed) {
		giveUp("its loops are too short")
	}
}

// guard returns the tests that an outcome rests on, and those that make it pay.
func (n *scheduler) guard(g group, o outcome) (tests []ir.Expr) {
	linear := slices.Concat(n.assumed, o.ranges)
	var products []ir.Expr
	for _, need := range n.sizeNeeds(g, o) {
		if n.mostTrips(need) < float64(need.size) {
			giveUp(whyTooSmall)
		}
		if len(need.loops) == 1 {
			linear = append(linear, n.length(need.statement, need.loops[0]).AtLeast(constant(need.size)))
			continue
		}
		isAssumed := float64(need.size) <= math.Pow(longLoop, float64(len(need.loops)))
		if product := n.product(need); !isAssumed && !isFixed(product) {
			products = append(products, ir.NewBinary(ir.Ge, product, ir.NewInt(need.size, ir.Int32)))
		}
	}
	if !n.feasible(linear) {
		giveUp(whyTooSmall)
	}
	for _, c := range n.irredundant(linear, nil) {
		if test := n.writeComparison(c); !isFixed(test) {
			tests = append(tests, inWideArithmetic(test))
		} else if holds, _ := ir.ComparedConstants(test); !holds {
			giveUp(whyTooSmall)
		}
	}
	return append(tests, products...)
}

func (n *scheduler) mostTrips(need need) float64 {
	most := 1.0
	for _, d := range need.loops {
		most *= float64(n.trips(need.statement.loops[d]))
	}
	return most
}

// product multiplies the lengths of a need's loops, in floating point lest it overflow.
func (n *scheduler) product(need need) ir.Expr {
	product := n.write(n.length(need.statement, need.loops[0]))
	for _, d := range need.loops[1:] {
		length := &ir.Convert{Typed: ir.Typed{T: ir.Float64}, X: n.write(n.length(need.statement, d)), Implicit: true}
		product = build.Times(ir.NewConvert(product, ir.Float64), length)
	}
	return product
}

// inWideArithmetic returns a comparison whose sums cannot overflow, whatever the parameters are.
func inWideArithmetic(test ir.Expr) ir.Expr {
	var widen func(e ir.Expr) ir.Expr
	widen = func(e ir.Expr) ir.Expr {
		if sum, ok := e.(*ir.Binary); ok && sum.Span.Source == nil {
			return ir.NewBinary(sum.Op, widen(sum.X), widen(sum.Y))
		}
		return ir.NewConvert(e, ir.Int64)
	}
	if comparison, ok := test.(*ir.Binary); ok && (ir.Is[*ir.Binary](comparison.X) || ir.Is[*ir.Binary](comparison.Y)) {
		return widen(test)
	}
	return test
}

// keepInRange asks for parameters so small that a row can be multiplied by scale, and
// added to a few like it, without overflow. A plain loop that starts at a constant
// only needs room for one tile past its end.
func (n *scheduler) keepInRange(g group, r row, scale int64) {
	const headroom, plainLimit = 4, 2_000_000_000
	if n.indexType.Size > 4 {
		return
	}
	for i, p := range g.pieces {
		used := slices.DeleteFunc(positions(len(p.loops)), func(d int) bool { return r[i].Coef(d) == 0 })
		var weight int64
		for _, d := range used {
			if scale > 1 || !isPlain(r) || n.startsAnywhere(p.statement, d) {
				weight += abs(r[i].Coef(d))
			}
		}
		limit := int64(plainLimit)
		if weight > 0 {
			limit = int64(magnitude(float64(math.MaxInt32 / (headroom * weight * scale))))
		}
		for _, d := range used {
			n.limitLoop(p.statement, d, limit)
		}
	}
}

// magnitude is the greatest power of ten that is no more than x.
func magnitude(x float64) float64 { return math.Pow(10, math.Floor(math.Log10(x))) }

// limitLoop asks for a loop's values to lie within about limit of zero.
func (n *scheduler) limitLoop(s *statement, loop int, limit int64) {
	lo, hi := n.wholeSpan(s, loop)
	for _, c := range []constraint{lo.AtLeast(constant(-limit)), constant(limit).AtLeast(hi)} {
		// The limit is round, and far from exact, so the bound's own constant is dropped.
		if !c.Form().IsConst() {
			c.Const = limit
		}
		n.ranges = append(n.ranges, c)
	}
}

// startsAnywhere reports whether the least value of a loop is a parameter.
func (n *scheduler) startsAnywhere(s *statement, loop int) bool {
	lo, _ := n.wholeSpan(s, loop)
	return !lo.IsConst() || lo.Const > 1<<24
}

// sizeNeeds adds, to what the steps asked for, enough work for each parallel region.
func (n *scheduler) sizeNeeds(g group, o outcome) []need {
	if n.MinWork == 0 {
		return nil
	}
	if !o.gainsInCache() {
		o.needs = slices.Concat(o.cacheNeeds, o.needs)
	}
	p := o.region
	if onlyJams := o.jams || o.has(Jam) && !o.packs; p == nil && onlyJams {
		return o.needs // there is nothing to set up
	}
	if p == nil {
		p = g.pieces[n.lead(g)]
	}
	size := n.leastInstances(p, o)
	work := need{p.statement, p.free, int64(math.Ceil(size/magnitude(size)) * magnitude(size))}
	if slices.ContainsFunc(o.needs, work.followsFrom) {
		return o.needs
	}
	return append(o.needs, work)
}

// leastInstances is the size of a piece at which the new order repays its threads and its panels.
func (n *scheduler) leastInstances(p *piece, o outcome) float64 {
	// A region's threads pay at MinWork scalar operations; what is rewritten here runs in vectors.
	size := cost.VectorGain * float64(n.MinWork) / n.work(p.statement)
	if !o.packs {
		return size
	}
	// Panels must be allocated and filled, and what stays within a block gains nothing.
	edge := float64(n.Machine.Block)
	if o.blocks {
		edge *= 2
	}
	return max(size, edge*edge*edge)
}

// followsFrom reports whether a need is met once another is, and the remaining loops are long.
func (a need) followsFrom(b need) bool {
	if a.statement != b.statement || len(without(b.loops, a.loops...)) > 0 {
		return false
	}
	remaining := len(a.loops) - len(b.loops)
	return float64(b.size)*math.Pow(longLoop, float64(remaining)) >= float64(a.size)
}

// isFixed reports whether e has one value in every build.
func isFixed(e ir.Expr) bool {
	return !ir.Contains(e, func(x ir.Expr) bool {
		v := ir.VarOf(x)
		return v != nil && (v.Storage != nil || v.Configurable)
	})
}
