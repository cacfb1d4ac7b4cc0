package lower

import (
	"math"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

var combiners = map[string]ir.Op{
	"+": ir.Add, "-": ir.Add, "*": ir.Mul, "&": ir.BitAnd, "|": ir.BitOr, "^": ir.BitXor, "&&": ir.And, "||": ir.Or, "neqv": ir.Neqv,
}

// combine applies the operator of a reduction, spelled as in [ir.Clause].
func (f *function) combine(operator string, x, y value, t *ir.Type) value {
	switch operator {
	case "max":
		return f.selected(f.compare(ir.Lt, x, y, t), y, x)
	case "min":
		return f.selected(f.compare(ir.Lt, y, x, t), y, x)
	case "eqv":
		return value{f.Op(ssa.Eq, x[0], y[0])}
	case "&&", "||":
		both := f.Op(arithmeticOps[combiners[operator]], f.With(ssa.Ne, f.nonzero(x, t), 0), f.With(ssa.Ne, f.nonzero(y, t), 0))
		return f.convert(value{both}, ir.Int64, t)
	}
	op, known := combiners[operator]
	if !known {
		f.refuse("a reduction by %s", operator)
	}
	if t.Kind == ir.Logical {
		return f.convert(f.arithmetic(op, x, y, ir.Int32), ir.Int32, t)
	}
	return f.arithmetic(op, x, y, t)
}

// identity returns the value that an operator of [function.combine] leaves others unchanged by.
func (f *function) identity(operator string, t *ir.Type) value {
	switch {
	case operator == "min" && t.IsFloat():
		return f.convert(value{f.Float(ssa.Double, math.Inf(1))}, ir.Float64, t)
	case operator == "max" && t.IsFloat():
		return f.negate(f.identity("min", t), t)
	case operator == "min" && f.isUnsigned(t), operator == "&":
		return f.number(-1, t)
	case operator == "min":
		return f.huge(t)
	case operator == "max" && !f.isUnsigned(t):
		return value{f.With(ssa.Xor, f.huge(t)[0], -1)}
	case operator == "*" || operator == "&&" || operator == "eqv":
		return f.number(1, t)
	}
	return f.number(0, t)
}
