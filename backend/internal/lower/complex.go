package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

func (x value) halves() (re, im value) { return x[:len(x)/2], x[len(x)/2:] }

func joined(re, im value) value { return slices.Concat(re, im) }

// isPromotedReal reports whether a complex operand was a real one, which has no imaginary part to multiply.
func isPromotedReal(e ir.Expr) bool {
	convert, ok := e.(*ir.Convert)
	return ok && convert.Implicit && convert.X.Type().Element().Kind != ir.Complex
}

func (f *function) complexArithmetic(op ir.Op, x, y value, t *ir.Type, xIsReal, yIsReal bool) value {
	part := partOf(t)
	do := func(op ir.Op, x, y value) value { return f.arithmetic(op, x, y, part) }
	a, b := x.halves()
	c, d := y.halves()
	switch {
	case (op == ir.Add || op == ir.Sub) && yIsReal:
		return joined(do(op, a, c), b)
	case op == ir.Add && xIsReal:
		return joined(do(op, a, c), d)
	case op == ir.Add || op == ir.Sub:
		return joined(do(op, a, c), do(op, b, d))
	case yIsReal:
		return joined(do(op, a, c), do(op, b, c))
	case op == ir.Mul && xIsReal:
		return joined(do(op, a, c), do(op, a, d))
	case op == ir.Div && (f.isFortran() || f.foldsLibrary):
		return f.smithQuotient(x, y, part)
	}
	carefully := func(name string) value {
		return f.compute(name+modeOf(t)+"3", t, operand{a, part}, operand{b, part}, operand{c, part}, operand{d, part})
	}
	if op == ir.Div {
		return carefully("__div")
	}
	re, im := do(ir.Sub, do(ir.Mul, a, c), do(ir.Mul, b, d)), do(ir.Add, do(ir.Mul, a, d), do(ir.Mul, b, c))
	if f.isFortran() || f.foldsLibrary {
		return joined(re, im)
	}
	// C recovers an infinity from a product that came out as a NaN.
	product := f.keep(joined(re, im), t)
	f.when(f.compare(ir.Ne, re, re, part), func() { f.store(product, carefully("__mul")) })
	return f.load(product)
}

// smithQuotient divides without needless overflow (Smith, "Algorithm 116: complex division", 1962).
func (f *function) smithQuotient(x, y value, part *ir.Type) value {
	do := func(op ir.Op, x, y value) value { return f.arithmetic(op, x, y, part) }
	a, b := x.halves()
	c, d := y.halves()
	swap := f.compare(ir.Lt, f.abs(c, part), f.abs(d, part), part)
	big, small := f.selected(swap, d, c), f.selected(swap, c, d)
	ratio := do(ir.Div, small, big)
	divisor := do(ir.Add, do(ir.Mul, small, ratio), big)
	first, second := f.selected(swap, a, b), f.selected(swap, b, a)
	re, scaled := do(ir.Add, do(ir.Mul, first, ratio), second), do(ir.Mul, second, ratio)
	im := do(ir.Sub, f.selected(swap, scaled, first), f.selected(swap, first, scaled))
	return joined(do(ir.Div, re, divisor), do(ir.Div, im, divisor))
}

const signBit = -1 << 63

// withSignBit applies a bitwise operation to the half of a quadruple-precision number that has the sign.
func (f *function) withSignBit(op ssa.Op, x value, mask int64) value {
	return value{f.To(ssa.Reinterpret, ssa.Double, f.With(op, f.To(ssa.Reinterpret, ssa.Int, x[0]), mask)), x[1]}
}
