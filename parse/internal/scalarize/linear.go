package scalarize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// linear is a sum of integer terms and a number. It keeps subscripts short, and shows the distance between two.
type linear struct {
	terms  []term
	number int64
}

type term struct {
	factor int64
	value  ir.Expr
}

func number(n int64) linear { return linear{number: n} }

// linearOf takes an integer expression apart, as far as its parts can be written elsewhere.
func linearOf(e ir.Expr) linear {
	if n, ok := ir.Literal(e); ok {
		return number(n)
	}
	switch x := ir.Bare(e).(type) {
	case *ir.Convert:
		if from := x.X.Type(); x.Implicit && from.Kind == ir.Integer && from.Size <= x.T.Size {
			return linearOf(x.X)
		}
	case *ir.Unary:
		if x.Op == ir.Neg && ir.IsWritable(x.X) {
			return linearOf(x.X).times(-1)
		}
	case *ir.Binary:
		if x.Op > ir.Mul || !ir.IsWritable(x.X) || !ir.IsWritable(x.Y) {
			break
		}
		switch a, b := linearOf(x.X), linearOf(x.Y); {
		case x.Op == ir.Add:
			return a.plus(b)
		case x.Op == ir.Sub:
			return a.minus(b)
		case a.isSmallNumber():
			return b.times(a.number)
		case b.isSmallNumber():
			return a.times(b.number)
		}
	}
	return linear{terms: []term{{1, e}}}
}

func (a linear) isNumber() bool { return len(a.terms) == 0 }

// isSmallNumber reports whether multiplying by a is safe from overflow here.
func (a linear) isSmallNumber() bool { return a.isNumber() && -1<<16 < a.number && a.number < 1<<16 }

func (a linear) plus(b linear) linear {
	sum := linear{slices.Clone(a.terms), a.number + b.number}
	for _, t := range b.terms {
		if i := slices.IndexFunc(sum.terms, func(other term) bool { return ir.Same(t.value, other.value) }); i >= 0 {
			sum.terms[i].factor += t.factor
		} else {
			sum.terms = append(sum.terms, t)
		}
	}
	sum.terms = slices.DeleteFunc(sum.terms, func(t term) bool { return t.factor == 0 })
	return sum
}

func (a linear) minus(b linear) linear { return a.plus(b.times(-1)) }

func (a linear) times(factor int64) (product linear) {
	for _, t := range a.terms {
		if factor != 0 {
			product.terms = append(product.terms, term{t.factor * factor, t.value})
		}
	}
	product.number = a.number * factor
	return product
}

// termsWith returns the terms that mention any of some variables.
func (a linear) termsWith(vars []*ir.Var) []term {
	return slices.DeleteFunc(slices.Clone(a.terms), func(t term) bool { return !ir.MentionsAny(t.value, vars) })
}

// scaled multiplies by a step, which is nil for 1.
func (a linear) scaled(step ir.Expr) linear {
	if step == nil {
		return a
	}
	by := linearOf(step)
	switch {
	case by.isSmallNumber():
		return a.times(by.number)
	case a.isSmallNumber():
		return by.times(a.number)
	}
	return linearOf(arithmetic(ir.Mul, step, a.expr()))
}

// kind returns the widest type among the terms, and at least the default one.
func (a linear) kind() *ir.Type {
	if !ir.Int32.Holds(a.number) || slices.ContainsFunc(a.terms, func(t term) bool { return t.value.Type().Size > 4 }) {
		return ir.Int64
	}
	return ir.Int32
}

// expr spells the sum as a person would: what is added comes first, and the number last.
func (a linear) expr() ir.Expr {
	kind := a.kind()
	terms := slices.Clone(a.terms)
	slices.SortStableFunc(terms, func(x, y term) int { return x.order() - y.order() })
	var sum ir.Expr
	rest := a.number
	if len(terms) == 0 || terms[0].factor < 0 {
		sum, rest = ir.NewInt(rest, kind), 0
	}
	for _, t := range terms {
		value := t.value
		if size := max(t.factor, -t.factor); size != 1 {
			value = arithmetic(ir.Mul, ir.NewInt(size, ir.Int32), value)
		}
		switch start, isNumber := ir.Literal(sum); {
		case sum == nil:
			sum = value
		case t.factor > 0:
			sum = arithmetic(ir.Add, sum, value)
		case isNumber && start == 0:
			sum = &ir.Unary{Typed: ir.Typed{T: value.Type()}, Op: ir.Neg, X: value}
		default:
			sum = arithmetic(ir.Sub, sum, value)
		}
	}
	if rest != 0 {
		sum = ir.Offset(widened(sum, kind), rest)
	}
	return sum
}

// order puts the terms that are added before the others, and among each the wide ones first.
func (t term) order() (order int) {
	if t.factor < 0 {
		order = 2
	}
	if t.value.Type().Size <= 4 {
		order++
	}
	return order
}

// arithmetic applies an operator to integers of any kinds.
func arithmetic(op ir.Op, x, y ir.Expr) ir.Expr {
	kind := ir.Int32
	if x.Type().Size > 4 || y.Type().Size > 4 {
		kind = ir.Int64
	}
	return ir.NewBinary(op, widened(x, kind), widened(y, kind))
}

// widened returns an integer in a type that the operation around it implies.
func widened(e ir.Expr, kind *ir.Type) ir.Expr {
	if e.Type().Size == kind.Size {
		return e
	}
	if n, ok := ir.Literal(e); ok {
		return ir.NewInt(n, kind)
	}
	return &ir.Convert{Typed: ir.Typed{T: kind}, X: e, Implicit: true}
}
