package c

import (
	"cmp"

	"github.com/restructure/restructure/parse/ir"
)

// evaluate works out a constant expression of integers by the tree's own types. cc's differ:
// it makes enumeration constants unsigned, and is not shown every size as it is.
func evaluate(e ir.Expr) (value int64, known bool) {
	t := e.Type()
	if !isIntegral(t) || t.Size > 8 {
		return 0, false
	}
	switch e := e.(type) {
	case *ir.IntConst:
		value, known = e.Value, true
	case *ir.Ref:
		if e.Var.Value != nil {
			value, known = evaluate(e.Var.Value)
		}
	case *ir.Paren:
		value, known = evaluate(e.X)
	case *ir.Convert:
		value, known = evaluate(e.X)
	case *ir.Unary:
		value, known = evaluate(e.X)
		value = applyUnary(e.Op, value)
	case *ir.Binary:
		value, known = evaluateBinary(e)
	case *ir.Choice:
		value, known = evaluateChoice(e)
	}
	return wrapped(value, t), known
}

func wrapped(value int64, t *ir.Type) int64 {
	unused := 64 - 8*t.Size
	switch {
	case t.Kind == ir.Logical:
		return truth(value != 0)
	case t.Unsigned:
		return int64(uint64(value) << unused >> unused)
	}
	return value << unused >> unused
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func applyUnary(op ir.Op, x int64) int64 {
	switch op {
	case ir.Neg:
		return -x
	case ir.BitNot:
		return ^x
	case ir.Not:
		return truth(x == 0)
	}
	return x
}

func evaluateChoice(e *ir.Choice) (int64, bool) {
	switch cond, known := evaluate(e.Cond); {
	case !known:
		return 0, false
	case cond != 0:
		return evaluate(e.Then)
	}
	return evaluate(e.Else)
}

func evaluateBinary(e *ir.Binary) (int64, bool) {
	x, knowsX := evaluate(e.X)
	y, knowsY := evaluate(e.Y)
	switch {
	case !knowsX || !knowsY, y == 0 && (e.Op == ir.Div || e.Op == ir.Rem):
		return 0, false
	case e.X.Type().Unsigned:
		return applyBinary(e.Op, uint64(x), uint64(y))
	}
	return applyBinary(e.Op, x, y)
}

func applyBinary[T int64 | uint64](op ir.Op, x, y T) (value int64, known bool) {
	switch order := cmp.Compare(x, y); op {
	case ir.Add:
		x += y
	case ir.Sub:
		x -= y
	case ir.Mul:
		x *= y
	case ir.Div:
		x /= y
	case ir.Rem:
		x %= y
	case ir.BitAnd:
		x &= y
	case ir.BitOr:
		x |= y
	case ir.BitXor:
		x ^= y
	case ir.Shl:
		x <<= uint64(y)
	case ir.Shr:
		x >>= uint64(y)
	case ir.AndThen:
		return truth(x != 0 && y != 0), true
	case ir.OrElse:
		return truth(x != 0 || y != 0), true
	case ir.Eq, ir.Ne:
		return truth((order == 0) == (op == ir.Eq)), true
	case ir.Lt, ir.Ge:
		return truth((order < 0) == (op == ir.Lt)), true
	case ir.Gt, ir.Le:
		return truth((order > 0) == (op == ir.Gt)), true
	default:
		return 0, false
	}
	return int64(x), true
}
