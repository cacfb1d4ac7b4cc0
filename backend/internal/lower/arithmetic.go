package lower

import (
	"fmt"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

var arithmeticOps = map[ir.Op]ssa.Op{
	ir.Add: ssa.Add, ir.Sub: ssa.Sub, ir.Mul: ssa.Mul, ir.Div: ssa.Div, ir.Rem: ssa.Rem, ir.Shl: ssa.Shl, ir.Shr: ssa.Shr,
	ir.BitAnd: ssa.And, ir.And: ssa.And, ir.BitOr: ssa.Or, ir.Or: ssa.Or, ir.BitXor: ssa.Xor, ir.Neqv: ssa.Xor,
}

var unsignedOps = map[ssa.Op]ssa.Op{ssa.Div: ssa.DivU, ssa.Rem: ssa.RemU, ssa.Shr: ssa.ShrU, ssa.Lt: ssa.LtU, ssa.Le: ssa.LeU}

func (f *function) withSign(op ssa.Op, t *ir.Type) ssa.Op {
	if unsigned, ok := unsignedOps[op]; ok && f.isUnsigned(t) {
		return unsigned
	}
	return op
}

// narrow keeps the bits of x that an integer type has.
func (f *function) narrow(x *ssa.Value, t *ir.Type) *ssa.Value {
	return f.Extend(x, t.Size, t.Size < 4 && f.isUnsigned(t))
}

// number returns a small whole number of any type.
func (f *function) number(n int64, t *ir.Type) value { return f.convert(value{f.Int(n)}, ir.Int64, t) }

func (f *function) arithmetic(operator ir.Op, x, y value, t *ir.Type) value {
	op := f.withSign(arithmeticOps[operator], t)
	switch {
	case t.Kind == ir.Complex:
		return f.complexArithmetic(operator, x, y, t, false, false)
	case isQuad(t):
		return f.quadArithmetic(operator, x, y)
	case t.IsFloat() || op == ssa.And || op == ssa.Or || op == ssa.Xor:
		return value{f.Op(op, x[0], y[0])}
	}
	noWrap := !t.Unsigned && (op == ssa.Add || op == ssa.Sub || op == ssa.Mul)
	return value{f.narrow(f.New(ssa.Value{Op: op, Type: ssa.Int, Word: t.Size < 8, NoWrap: noWrap, Args: value{x[0], y[0]}}), t)}
}

func (f *function) negate(x value, t *ir.Type) value {
	switch {
	case t.Kind == ir.Complex:
		re, im := x.halves()
		return joined(f.negate(re, partOf(t)), f.negate(im, partOf(t)))
	case isQuad(t):
		return f.withSignBit(ssa.Xor, x, signBit)
	case t.IsFloat():
		return value{f.Op(ssa.Neg, x[0])}
	}
	return f.arithmetic(ir.Sub, value{f.Int(0)}, x, t)
}

func (f *function) compare(operator ir.Op, x, y value, t *ir.Type) *ssa.Value {
	switch {
	case operator == ir.Gt || operator == ir.Ge:
		return f.compare(operator.Mirrored(), y, x, t)
	case t.Kind == ir.Complex && operator == ir.Ne:
		return f.With(ssa.Eq, f.compare(ir.Eq, x, y, t), 0)
	case t.Kind == ir.Complex:
		a, b := x.halves()
		c, d := y.halves()
		return f.Op(ssa.And, f.compare(ir.Eq, a, c, partOf(t)), f.compare(ir.Eq, b, d, partOf(t)))
	case isQuad(t):
		x, y, t = value{f.quadOrder(operator, x, y)}, value{f.Int(0)}, ir.Int32
	}
	op := f.withSign(ssa.Eq+ssa.Op(operator-ir.Eq), t)
	return f.New(ssa.Value{Op: op, Type: ssa.Int, Word: op == ssa.LtU && t.Size == 4, Args: value{x[0], y[0]}})
}

// selected returns x if cond is not zero, and otherwise y.
func (f *function) selected(cond *ssa.Value, x, y value) value {
	chosen := make(value, len(x))
	for i := range x {
		chosen[i] = f.Op(ssa.Select, cond, x[i], y[i])
	}
	return chosen
}

func (f *function) conversion(e *ir.Convert, to *ir.Type) value {
	switch from := f.typeOf(e.X); {
	case to.Kind == ir.Void:
		f.evaluate(e.X)
		return nil
	case from.Kind == ir.Array && to.Kind == ir.Pointer, from.Kind == ir.Function:
		return value{f.addressOf(e.X)}
	case from.Kind == ir.Character:
		return f.hollerith(e.X, to)
	default:
		return f.convert(f.value(e.X), from, to)
	}
}

// hollerith returns the number with the bytes of a string.
func (f *function) hollerith(e ir.Expr, t *ir.Type) value {
	part, size, count := f.registersOf(t)
	text, x := padded(f.constantText(e), t.Size, " "), make(value, count)
	for i := range x {
		var bits int64
		for _, b := range []byte(text[int64(i)*size:][:size]) {
			bits = bits<<8 | int64(b)
		}
		if x[i] = f.Bits(part, bits); part == ssa.Int {
			x[i] = f.narrow(x[i], t)
		}
	}
	return x
}

func (f *function) convert(x value, from, to *ir.Type) value {
	if ir.SameScalar(from, to) {
		return x
	}
	part, _, _ := f.registersOf(to)
	switch {
	case to.Kind == ir.Logical && (from.Kind != ir.Logical || !f.isFortran()):
		return value{f.With(ssa.Ne, f.nonzero(x, from), 0)}
	case to.Kind == ir.Complex && from.Kind == ir.Complex:
		re, im := x.halves()
		return joined(f.convert(re, partOf(from), partOf(to)), f.convert(im, partOf(from), partOf(to)))
	case to.Kind == ir.Complex:
		return joined(f.convert(x, from, partOf(to)), f.number(0, partOf(to)))
	case from.Kind == ir.Complex:
		return f.convert(x[:len(x)/2], partOf(from), to)
	case isQuad(from):
		return f.fromQuad(x, to)
	case !from.IsFloat() && from.Size == 4 && f.isUnsigned(from) && (to.Size == 8 || to.IsFloat()):
		return f.convert(value{f.Extend(x[0], 4, true)}, ir.Int64, to)
	case isQuad(to):
		return f.toQuad(x[0], from)
	case from.IsFloat() && !to.IsFloat():
		return value{f.truncate(x[0], to)}
	case !from.IsFloat() && to.IsFloat() && from.Size == 8 && f.isUnsigned(from):
		// A number too big for a signed one is halved, keeping its last bit for the rounding.
		half := f.To(ssa.Convert, part, f.Op(ssa.Or, f.With(ssa.ShrU, x[0], 1), f.With(ssa.And, x[0], 1)))
		return value{f.Op(ssa.Select, f.With(ssa.Lt, x[0], 0), f.Op(ssa.Add, half, half), f.To(ssa.Convert, part, x[0]))}
	case to.IsFloat():
		return value{f.To(ssa.Convert, part, x[0])}
	case to.Size > from.Size && (to.Size >= 4 || f.isUnsigned(from) || !f.isUnsigned(to)), to.Size == 4 && from.Size == 4:
		return x
	}
	return value{f.narrow(x[0], to)}
}

func (f *function) truncate(x *ssa.Value, to *ir.Type) *ssa.Value {
	if to.Size == 8 && to.Unsigned {
		// A number too big for a signed one gives up its top bit first.
		limit := f.Float(x.Type, 1<<63)
		isHigh := f.Op(ssa.Le, limit, x)
		low := f.To(ssa.Convert, ssa.Int, f.Op(ssa.Sub, x, f.Op(ssa.Select, isHigh, limit, f.Float(x.Type, 0))))
		return f.Op(ssa.Xor, low, f.Op(ssa.Select, isHigh, f.Int(signBit), f.Int(0)))
	}
	isWord := to.Size < 4 || to.Size == 4 && !to.Unsigned
	return f.narrow(f.New(ssa.Value{Op: ssa.Convert, Type: ssa.Int, Word: isWord, Args: value{x}}), to)
}

// maxExpandedPower bounds the exponents that become multiplications.
const maxExpandedPower = 256

func (f *function) power(x value, t *ir.Type, exponent ir.Expr) value {
	y, by := f.value(exponent), f.typeOf(exponent)
	if by.IsFloat() {
		return f.mathCall("pow", t, operand{x, t}, operand{y, t})
	}
	n := y[0].Aux
	switch {
	case y[0].Op == ssa.Const && 0 <= n && n <= maxExpandedPower:
		return f.repeatedProduct(x, t, n)
	case y[0].Op == ssa.Const && -maxExpandedPower <= n && n < 0 && t.IsFloat():
		return f.arithmetic(ir.Div, f.number(1, t), f.repeatedProduct(x, t, -n), t)
	case t.Kind == ir.Integer:
		return value{f.narrow(f.compute("_gfortran_pow_i8_i8", ir.Int64, operand{x, t}, operand{y, by})[0], t)}
	case t.Kind == ir.Real && by.Size <= 4:
		return f.compute("__powi"+modeOf(t)+"2", t, operand{x, t}, operand{y, by})
	}
	return f.compute(fmt.Sprintf("_gfortran_pow_%s_i%d", kindOf(t), max(by.Size, 4)), t, operand{x, t}, operand{y, by})
}

// repeatedProduct multiplies in the order of libgcc's __powidf2.
func (f *function) repeatedProduct(x value, t *ir.Type, n int64) (product value) {
	if n == 0 {
		return f.number(1, t)
	}
	for {
		if n&1 != 0 && product == nil {
			product = x
		} else if n&1 != 0 {
			product = f.arithmetic(ir.Mul, product, x, t)
		}
		if n >>= 1; n == 0 {
			return product
		}
		x = f.arithmetic(ir.Mul, x, x, t)
	}
}

// modeOf names a floating-point type as libgcc does: sf, df, tf, sc, dc or tc.
func modeOf(t *ir.Type) string {
	mode := map[int64]string{4: "s", 8: "d", 16: "t"}[partOf(t).Size]
	if t.Kind == ir.Complex {
		return mode + "c"
	}
	return mode + "f"
}

// kindOf names a type as libgfortran does: i4, r8, c16.
func kindOf(t *ir.Type) string {
	return fmt.Sprintf("%s%d", map[ir.Kind]string{ir.Integer: "i", ir.Logical: "l", ir.Real: "r", ir.Complex: "c"}[t.Kind], partOf(t).Size)
}
