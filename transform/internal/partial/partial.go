// Package partial gives a floating-point sum the range and the digits that it needs to be added in any order.
//
// Partial sums can be far greater than any value of the running one: x(1) + x(3) + ...
// where the signs alternate. Single precision is therefore kept in double, and the
// terms are scaled by a power of two, which changes no digit.
//
//	S = S + X(I)      =>      S_SUM = S_SUM + 2D0**20*X(I)
package partial

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

const (
	// mostParts is the logarithm of a number of partial sums that no team of vector units reaches.
	mostParts = 20
	// mostTerms is likewise that of a number of terms.
	mostTerms = 40
	// singleToDouble is the logarithm of the ratio of the greatest values of the two types.
	singleToDouble = 1024 - 128
)

// Sum is a total that is kept in a temporary, scaled by 2**exponent.
type Sum struct {
	Var      *ir.Var
	total    *ir.Var
	exponent int64
}

// Watched returns a sum that is scaled up, so that it overflows long before the original could.
// If it ends finite, neither order of the terms overflows.
func Watched(total *ir.Var) Sum {
	if IsSingle(total.Type) {
		return newSum(total, mostParts+singleToDouble)
	}
	return newSum(total, mostParts)
}

// Roomy returns a sum that cannot overflow on its way.
func Roomy(total *ir.Var) Sum {
	if IsSingle(total.Type) {
		return newSum(total, 0)
	}
	return newSum(total, -mostTerms)
}

func newSum(total *ir.Var, exponent int64) Sum {
	return Sum{ir.NewTemporary(total.Name+"_sum", Wide(total.Type)), total, exponent}
}

// IsSingle reports whether t is real or complex, of single precision.
func IsSingle(t *ir.Type) bool {
	return t.Kind == ir.Real && t.Size < 8 || t.Kind == ir.Complex && t.Size < 16
}

// Wide returns the type in which partial results of type t are kept.
func Wide(t *ir.Type) *ir.Type {
	switch {
	case !IsSingle(t):
		return t.Unqualified()
	case t.Kind == ir.Complex:
		return &ir.Type{Kind: ir.Complex, Size: 16, Align: 8}
	}
	return ir.Float64
}

// Constant returns a real number of double precision.
func Constant(digits string) ir.Expr {
	return &ir.RealConst{Typed: ir.Typed{T: ir.Float64}, Digits: digits}
}

// As returns e as an operand of arithmetic in type t.
func As(e ir.Expr, t *ir.Type) ir.Expr {
	for {
		convert, ok := e.(*ir.Convert)
		if !ok || !convert.Implicit {
			break
		}
		e = convert.X
	}
	if ir.SameScalar(e.Type(), t) {
		return e
	}
	return &ir.Convert{Typed: ir.Typed{T: t}, X: e, Implicit: true}
}

// scaled returns e times the given power of two.
func (s Sum) scaled(e ir.Expr, exponent int64) ir.Expr {
	t := s.Var.Type
	if exponent == 0 {
		return As(e, t)
	}
	factor := As(ir.NewBinary(ir.Pow, Constant("2"), ir.NewInt(max(exponent, -exponent), ir.Int32)), t)
	if exponent < 0 {
		return ir.NewBinary(ir.Div, As(e, t), factor)
	}
	return ir.NewBinary(ir.Mul, factor, As(e, t))
}

// Start returns the first value of Var. A total that is scaled down stays out of it, lest it lose digits.
func (s Sum) Start() ir.Expr {
	if s.exponent < 0 {
		return ir.NewInt(0, ir.Int32)
	}
	return s.scaled(ir.NewRef(s.total), s.exponent)
}

// Value returns what a scaled value, such as Var's, stands for.
func (s Sum) Value(scaled ir.Expr) ir.Expr {
	return ir.NewConvert(s.scaled(scaled, -s.exponent), s.total.Type.Unqualified())
}

// Result returns the total, once Var has had all the terms.
func (s Sum) Result() ir.Expr {
	if s.exponent < 0 {
		return ir.NewBinary(ir.Add, ir.NewRef(s.total), s.Value(ir.NewRef(s.Var)))
	}
	return s.Value(ir.NewRef(s.Var))
}

// IsFinite returns the test that a value is a number, and well within the range of double precision.
func IsFinite(e ir.Expr) ir.Expr {
	if e.Type().Kind == ir.Complex {
		return ir.NewBinary(ir.Eq, ir.NewBinary(ir.Sub, e, e), ir.NewInt(0, ir.Int32))
	}
	return ir.NewBinary(ir.Lt, ir.NewIntrinsic("abs", e), As(Constant("1e308"), e.Type()))
}

// Add returns an update of the total as one of target, from running. It fails if a term is part of a macro.
func (s Sum) Add(u *deps.Update, target, running ir.Expr) (ir.Stmt, bool) {
	value := running
	for _, term := range u.Terms {
		op := ir.Add
		if term.Subtracted {
			op = ir.Sub
		}
		value = ir.NewBinary(op, value, s.scaled(term.Value, s.exponent))
	}
	return Reassigned(u, target, value)
}

// Reassigned returns the statement of an update, with its comments, as another assignment.
func Reassigned(u *deps.Update, target, value ir.Expr) (ir.Stmt, bool) {
	old, ok := u.Stmt.(*ir.Assign)
	if !ok || old.Origin == ir.Expanded || !ir.IsWritable(value) {
		return nil, false
	}
	step, _ := value.(*ir.Binary)
	s := ir.Rebuild(old)
	s.Target = target
	s.Value = value
	s.Compound = old.Compound && step != nil && step.X == target
	return s, true
}

// IsMonotonic reports whether a sum only ever grows, or only ever falls. No partial sum then exceeds the whole.
func IsMonotonic(r deps.Reduction) bool {
	rises, falls := false, false
	for _, u := range r.Updates {
		for _, term := range u.Terms {
			if !isNonNegative(term.Value) {
				return false
			}
			rises = rises || !term.Subtracted
			falls = falls || term.Subtracted
		}
	}
	return rises != falls
}

func isNonNegative(e ir.Expr) bool {
	if e.Type().Kind == ir.Complex {
		return false
	}
	switch e := ir.Bare(e).(type) {
	case *ir.RealConst:
		return e.Digits[0] != '-'
	case *ir.IntConst:
		return e.Value >= 0
	case *ir.Convert:
		return e.T.IsFloat() && isNonNegative(e.X)
	case *ir.Intrinsic:
		return slices.Contains([]string{"abs", "sqrt", "exp"}, e.Name)
	case *ir.Binary:
		exponent, literal := ir.Literal(e.Y)
		isSquare := e.Op == ir.Mul && ir.Same(e.X, e.Y) || e.Op == ir.Pow && literal && exponent%2 == 0
		keepsSign := e.Op == ir.Add || e.Op == ir.Mul || e.Op == ir.Div
		return isSquare && e.T.IsFloat() || keepsSign && isNonNegative(e.X) && isNonNegative(e.Y)
	}
	return false
}
