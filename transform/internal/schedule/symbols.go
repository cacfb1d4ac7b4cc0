package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// symbol returns the column of an expression, adding one if need be.
func (n *scheduler) symbol(e ir.Expr) affine {
	i := slices.IndexFunc(n.symbols, func(other ir.Expr) bool { return ir.Same(other, e) })
	if i < 0 {
		return n.newSymbol(e)
	}
	return column(firstSymbol + i)
}

func (n *scheduler) newSymbol(e ir.Expr) affine {
	n.symbols = append(n.symbols, e)
	return column(firstSymbol + len(n.symbols) - 1)
}

// allSymbols marks the columns that loop bounds may use.
func (n *scheduler) allSymbols() []bool {
	return append(make([]bool, firstSymbol), slices.Repeat([]bool{true}, len(n.symbols))...)
}

func (n *scheduler) number(value int64) ir.Expr { return ir.NewInt(value, n.indexType) }

// asIndex converts a symbol to the type of the indexes, noting if that may change it.
func (n *scheduler) asIndex(symbol ir.Expr) ir.Expr {
	t := symbol.Type()
	if (t.Size > n.indexType.Size || t.Size == n.indexType.Size && t.Unsigned) && !slices.Contains(n.narrowed, symbol) {
		n.narrowed = append(n.narrowed, symbol)
	}
	return ir.NewConvert(symbol, n.indexType)
}

// narrowingTests hold if asIndex has changed no value.
func (n *scheduler) narrowingTests() (tests []ir.Expr) {
	for _, symbol := range n.narrowed {
		index := &ir.Convert{Typed: ir.Typed{T: n.indexType}, X: symbol}
		if t := symbol.Type(); t.Size == n.indexType.Size {
			tests = append(tests, ir.NewBinary(ir.Ge, index, n.number(0)))
		} else {
			tests = append(tests, ir.NewBinary(ir.Eq, &ir.Convert{Typed: ir.Typed{T: t.Unqualified()}, X: index, Implicit: true}, symbol))
		}
	}
	return tests
}

// write returns an expression for a form over symbols. The innermost symbols come
// first, and what is added before what is subtracted.
func (n *scheduler) write(a affine) ir.Expr {
	var sum ir.Expr
	for _, sign := range []int64{1, -1} {
		if sum == nil && sign < 0 && a.Const > 0 {
			sum, a.Const = n.number(a.Const), 0
		}
		for i, symbol := range slices.Backward(n.symbols) {
			coef := sign * a.Coef(firstSymbol+i)
			if coef <= 0 {
				continue
			}
			term := ir.NewBinary(ir.Mul, n.number(coef), n.asIndex(symbol))
			switch {
			case sum != nil:
				sum = &ir.Binary{Typed: ir.Typed{T: n.indexType}, Op: map[int64]ir.Op{1: ir.Add, -1: ir.Sub}[sign], X: sum, Y: term}
			case sign < 0:
				sum = &ir.Unary{Typed: ir.Typed{T: n.indexType}, Op: ir.Neg, X: term}
			default:
				sum = term
			}
		}
	}
	if sum == nil {
		return n.number(a.Const)
	}
	return ir.Offset(sum, a.Const)
}

// writeTest returns the conjunction of constraints on symbols, or nil if there are none.
func (n *scheduler) writeTest(list []constraint) (test ir.Expr) {
	for i, c := range list {
		opposite := func(other constraint) bool { return other.Form().Equal(negated(c.Form())) }
		if !slices.ContainsFunc(list[:i], opposite) {
			c.Equality = c.Equality || slices.ContainsFunc(list[i+1:], opposite)
			test = ir.Join(ir.AndThen, test, n.writeComparison(c))
		}
	}
	return test
}

// writeComparison puts the innermost symbol on the left.
func (n *scheduler) writeComparison(c constraint) ir.Expr {
	form, op := c.Form().Plus(0, affine{}), ir.Ge
	if len(form.Coefs) > 0 && form.Coefs[len(form.Coefs)-1] < 0 {
		form, op = negated(form), ir.Le
	}
	left := affine{}
	for i, coef := range form.Coefs {
		left = left.Plus(max(coef, 0), column(i))
	}
	right := minus(left, form)
	switch {
	case c.Equality:
		op = ir.Eq
	case op == ir.Ge && right.Const == 1 && !right.IsConst():
		op, right.Const = ir.Gt, 0
	case op == ir.Le && right.Const == -1 && !right.IsConst():
		op, right.Const = ir.Lt, 0
	}
	return ir.NewBinary(op, n.write(left), n.write(right))
}

// extremum returns the "min" or "max" of one or more values.
func extremum(name string, values ...ir.Expr) ir.Expr {
	if len(values) == 1 {
		return values[0]
	}
	// A constant reads best last.
	slices.SortStableFunc(values, func(a, b ir.Expr) int { return btoi(ir.Is[*ir.IntConst](a)) - btoi(ir.Is[*ir.IntConst](b)) })
	return ir.NewIntrinsic(name, values...)
}

// floorDiv divides and rounds down, where the languages round towards zero.
func (n *scheduler) floorDiv(a affine, by int64) ir.Expr {
	above := ir.NewBinary(ir.Div, extremum("max", n.write(a), n.number(0)), n.number(by))
	below := ir.NewBinary(ir.Div, ir.Offset(extremum("min", n.write(a), n.number(0)), 1-by), n.number(by))
	return ir.NewBinary(ir.Add, above, below)
}

// when runs body if cond, which may be nil, holds.
func when(cond ir.Expr, body []ir.Stmt) []ir.Stmt {
	if cond == nil || len(body) == 0 {
		return body
	}
	return []ir.Stmt{&ir.If{Cond: cond, Then: body, Short: len(body) == 1 && ir.Is[*ir.Assign](body[0])}}
}

// scoped declares variables around body, and joins a block that is all of it.
func scoped(body []ir.Stmt, locals ...*ir.Var) []ir.Stmt {
	if len(locals) == 0 {
		return body
	}
	if len(body) == 1 && ir.Is[*ir.Block](body[0]) {
		inner := body[0].(*ir.Block)
		if !slices.ContainsFunc(inner.Locals, func(v *ir.Var) bool { return v.OnHeap }) {
			locals, body = slices.Concat(locals, inner.Locals), inner.Body
		}
	}
	return []ir.Stmt{&ir.Block{Locals: locals, Body: body}}
}
