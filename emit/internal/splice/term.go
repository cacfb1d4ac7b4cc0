package splice

import "github.com/restructure/restructure/parse/ir"

// Level is how tightly an expression binds. Each language has its own scale,
// on which higher is tighter.
type Level int

// Term is the text of an expression and the level of its outermost operator.
type Term struct {
	Text  string
	Level Level
}

// At returns the text, in parentheses if it binds less tightly than level.
func (t Term) At(level Level) string {
	if t.Level < level {
		return "(" + t.Text + ")"
	}
	return t.Text
}

// Unconverted strips the conversions that have no text.
func Unconverted(e ir.Expr) ir.Expr {
	for {
		convert, ok := e.(*ir.Convert)
		if !ok || !convert.Implicit {
			return e
		}
		e = convert.X
	}
}

// Explicit returns e in a form whose text has the type of e, whatever stands
// around it. Constants are left to the caller.
func Explicit(e ir.Expr) ir.Expr {
	x := Unconverted(e)
	if x == e || !e.Type().IsArithmetic() || ir.SameScalar(e.Type(), x.Type()) {
		return e
	}
	return Cast(x, e.Type())
}

// Cast returns an explicit conversion of x.
func Cast(x ir.Expr, t *ir.Type) ir.Expr { return &ir.Convert{Typed: ir.Typed{T: t}, X: x} }

// NewConstant returns e if it is an integer constant that has no text.
func NewConstant(e ir.Expr) (*ir.IntConst, bool) {
	constant, ok := e.(*ir.IntConst)
	return constant, ok && !constant.HasText() && constant.T.Kind == ir.Integer
}

// Anchored reports whether the plain text of operand has type t. If neither
// operand of an operator is anchored, its text computes in some narrower type.
func Anchored(operand ir.Expr, t *ir.Type) bool {
	x := Unconverted(operand)
	if _, ok := NewConstant(x); ok {
		return ir.SameScalar(t, ir.Int32)
	}
	return ir.SameScalar(x.Type(), t)
}

// Operation builds x op y, with the type of x.
func Operation(op ir.Op, x, y ir.Expr) ir.Expr {
	t := x.Type()
	if op.IsComparison() {
		t = ir.Bool
	}
	return &ir.Binary{Typed: ir.Typed{T: t}, Op: op, X: x, Y: y}
}

// Prefix builds op x.
func Prefix(op ir.Op, x ir.Expr) ir.Expr {
	return &ir.Unary{Typed: ir.Typed{T: x.Type()}, Op: op, X: x}
}

// Select builds the choice between two values.
func Select(cond, then, otherwise ir.Expr) ir.Expr {
	return &ir.Choice{Typed: ir.Typed{T: then.Type()}, Cond: cond, Then: then, Else: otherwise}
}

// Integer builds a constant.
func Integer(value int64, t *ir.Type) ir.Expr {
	return &ir.IntConst{Typed: ir.Typed{T: t}, Value: value}
}

// IsLiteral reports whether e is the integer value, written as a number.
func IsLiteral(e ir.Expr, value int64) bool {
	constant, ok := Unconverted(e).(*ir.IntConst)
	return ok && constant.Value == value
}

// Extremum spells out the "max" or "min" of args as choices.
func Extremum(name string, args []ir.Expr) ir.Expr {
	op := ir.Gt
	if name == "min" {
		op = ir.Lt
	}
	best := args[0]
	for _, arg := range args[1:] {
		best = Select(Operation(op, best, arg), best, arg)
	}
	return best
}

// Magnitude spells out the absolute value of x as a choice.
func Magnitude(x ir.Expr) ir.Expr {
	return Select(Operation(ir.Lt, x, Integer(0, ir.Int32)), Prefix(ir.Neg, x), x)
}
