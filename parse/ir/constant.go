package ir

import "math"

// Bare strips the parentheses around e.
func Bare(e Expr) Expr {
	for {
		paren, ok := e.(*Paren)
		if !ok {
			return e
		}
		e = paren.X
	}
}

// IntValue folds an integer constant expression, with the present values of
// named constants. It fails rather than overflow or wrap.
func IntValue(e Expr) (int64, bool) {
	if e == nil || e.Type().Kind != Integer {
		return 0, false
	}
	value, ok := fold(e)
	return value, ok && e.Type().Holds(value)
}

// Holds reports whether an Integer type can represent value.
func (t *Type) Holds(value int64) bool {
	switch {
	case t.Unsigned:
		return value >= 0 && (t.Size >= 8 || value < 1<<(8*t.Size))
	case t.Size >= 8:
		return true
	}
	limit := int64(1) << (8*max(t.Size, 1) - 1)
	return -limit <= value && value < limit
}

func fold(e Expr) (int64, bool) {
	switch e := e.(type) {
	case *IntConst:
		return e.Value, true
	case *Ref:
		return IntValue(e.Var.Value)
	case *Paren:
		return IntValue(e.X)
	case *Convert:
		return IntValue(e.X)
	case *Unary:
		x, ok := IntValue(e.X)
		if e.Op == Neg {
			return -x, ok && x != math.MinInt64
		}
		return x, ok && e.Op == Plus
	case *Binary:
		if x, ok := IntValue(e.X); ok {
			if y, ok := IntValue(e.Y); ok {
				return foldBinary(e.Op, x, y)
			}
		}
	case *Intrinsic:
		return foldIntrinsic(e)
	}
	return 0, false
}

func foldBinary(op Op, x, y int64) (int64, bool) {
	fits := func(estimate float64) bool { return math.Abs(estimate) < 1<<62 }
	switch {
	case op == Add:
		return x + y, fits(float64(x) + float64(y))
	case op == Sub:
		return x - y, fits(float64(x) - float64(y))
	case op == Mul:
		return x * y, fits(float64(x) * float64(y))
	case op == Div && y != 0:
		return x / y, x != math.MinInt64
	case op == Rem && y != 0:
		return x % y, true
	case op == Shl && 0 <= y && y < 62:
		return foldBinary(Mul, x, 1<<y)
	case op == Pow && 0 <= y && y < 64:
		power, ok := int64(1), true
		for ; ok && y > 0; y-- {
			power, ok = foldBinary(Mul, power, x)
		}
		return power, ok
	}
	return 0, false
}

func foldIntrinsic(e *Intrinsic) (int64, bool) {
	var result int64
	for i, arg := range e.Args {
		x, ok := IntValue(arg)
		switch {
		case !ok:
			return 0, false
		case e.Name == "abs":
			return max(x, -x), x != math.MinInt64
		case i == 0:
			result = x
		case e.Name == "max":
			result = max(result, x)
		case e.Name == "min":
			result = min(result, x)
		case e.Name == "mod":
			return foldBinary(Rem, result, x)
		default:
			return 0, false
		}
	}
	return result, len(e.Args) > 1
}

// IsConfigurable reports whether e uses a constant that may have another value
// when the output is compiled.
func IsConfigurable(e Expr) bool {
	found := false
	Inspect(e, func(x Expr) bool {
		if ref, ok := x.(*Ref); ok && ref.Var.Configurable {
			found = true
		}
		return !found
	})
	return found
}

// ComparedConstants evaluates a comparison of integer constants, as they stand at present.
func ComparedConstants(test Expr) (holds, ok bool) {
	comparison, ok := Bare(test).(*Binary)
	if !ok || !comparison.Op.IsComparison() {
		return false, false
	}
	x, okX := IntValue(comparison.X)
	y, okY := IntValue(comparison.Y)
	if !okX || !okY {
		return false, false
	}
	return [...]bool{x == y, x != y, x < y, x <= y, x > y, x >= y}[comparison.Op-Eq], true
}
