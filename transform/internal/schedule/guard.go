package schedule

import (
	"math"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// length returns the number of values that a loop of a statement takes in all.
func (n *scheduler) length(s *statement, loop int) affine {
	lo, hi := n.span(&piece{domain: s.domain}, loop, context{facts: n.assumed})
	return minus(hi, lo).Offset(1)
}

// assumeLong assumes that the main statement runs, in loops of some length, which
// spares the new code many tests.
func (n *scheduler) assumeLong(g group) {
	lead := g.pieces[n.lead(g)]
	n.assumed = append(n.assumed, n.project(lead.domain)...)
	for d, loop := range lead.loops {
		if n.MinWork > 0 && n.isLong(loop) {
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
		most := 1.0
		var product ir.Expr
		for _, d := range need.loops {
			length := n.write(n.length(need.statement, d))
			if most *= float64(n.trips(need.statement.loops[d])); product == nil {
				product = length
			} else {
				product = ir.NewBinary(ir.Mul, ir.NewConvert(product, ir.Float64), &ir.Convert{Typed: ir.Typed{T: ir.Float64}, X: length, Implicit: true})
			}
		}
		switch {
		case most < float64(need.size):
			giveUp("it is too small to gain")
		case len(need.loops) == 1:
			linear = append(linear, n.length(need.statement, need.loops[0]).AtLeast(constant(need.size)))
		case need.size > int64(math.Pow(longLoop, float64(len(need.loops)))) && !isFixed(product):
			products = append(products, ir.NewBinary(ir.Ge, product, ir.NewInt(need.size, ir.Int32)))
		}
	}
	if !n.feasible(linear) {
		giveUp("it is too small to gain")
	}
	for _, c := range n.irredundant(linear, nil) {
		if test := n.writeComparison(c); !isFixed(test) {
			tests = append(tests, inWideArithmetic(test))
		} else if !holds(test) {
			giveUp("it is too small to gain")
		}
	}
	return append(tests, products...)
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
	for i, p := range g.pieces {
		var weight int64
		for d := range p.loops {
			if coef := r[i].Coef(d); coef != 0 && (scale > 1 || !isPlain(r) || n.startsAnywhere(p.statement, d)) {
				weight += max(coef, -coef)
			}
		}
		for d := range p.loops {
			if r[i].Coef(d) == 0 || n.indexType.Size > 4 {
				continue
			}
			limit := int64(plainLimit)
			if weight > 0 {
				limit = int64(math.Pow(10, math.Floor(math.Log10(float64(math.MaxInt32/(headroom*weight*scale))))))
			}
			lo, hi := n.span(&piece{domain: p.statement.domain}, d, context{facts: n.assumed})
			for _, c := range []constraint{lo.AtLeast(constant(-limit)), constant(limit).AtLeast(hi)} {
				// The limit is round, and far from exact, so the bound's own constant is dropped.
				if !c.Form().IsConst() {
					c.Const = limit
				}
				n.ranges = append(n.ranges, c)
			}
		}
	}
}

// startsAnywhere reports whether the least value of a loop is a parameter.
func (n *scheduler) startsAnywhere(s *statement, loop int) bool {
	lo, _ := n.span(&piece{domain: s.domain}, loop, context{facts: n.assumed})
	return !lo.IsConst() || lo.Const > 1<<24
}

// sizeNeeds adds, to what the steps asked for, enough work for each parallel region.
func (n *scheduler) sizeNeeds(g group, o outcome) []need {
	if n.MinWork == 0 {
		return nil
	}
	p := o.region
	if p == nil && (o.jams || o.has(Jam) && !o.packs) {
		return o.needs
	} else if p == nil {
		p = g.pieces[n.lead(g)]
	}
	// A region's threads pay at MinWork scalar operations; what is rewritten here runs in vectors.
	const vectorGain = 4
	size := vectorGain * float64(n.MinWork) / n.Operations(p.body)
	if o.packs {
		// Panels must be allocated and filled, and what stays within a block gains nothing.
		size = max(size, math.Pow(float64(n.Machine.Block<<btoi(o.blocks)), 3))
	}
	magnitude := math.Pow(10, math.Floor(math.Log10(size)))
	work := need{p.statement, p.free, int64(math.Ceil(size/magnitude) * magnitude)}
	if slices.ContainsFunc(o.needs, func(other need) bool {
		spare := len(work.loops) - len(other.loops)
		return other.statement == p.statement && !slices.ContainsFunc(other.loops, func(d int) bool { return !p.isFree(d) }) &&
			float64(other.size)*math.Pow(longLoop, float64(spare)) >= float64(work.size)
	}) {
		return o.needs
	}
	return append(o.needs, work)
}

// isFixed reports whether e has one value in every build.
func isFixed(e ir.Expr) bool {
	return !ir.Contains(e, func(x ir.Expr) bool {
		v := ir.VarOf(x)
		return v != nil && (v.Storage != nil || v.Configurable) || ir.Is[*ir.IntConst](x) && ir.IsConfigurable(x)
	})
}

// holds evaluates a comparison of constants.
func holds(test ir.Expr) bool {
	comparison := test.(*ir.Binary)
	x, okX := ir.IntValue(comparison.X)
	y, okY := ir.IntValue(comparison.Y)
	return okX && okY && map[ir.Op]bool{ir.Eq: x == y, ir.Lt: x < y, ir.Le: x <= y, ir.Gt: x > y, ir.Ge: x >= y}[comparison.Op]
}
