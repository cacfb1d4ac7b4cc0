package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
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
	if t.Size > n.indexType.Size || t.Size == n.indexType.Size && t.Unsigned {
		n.narrowed = ir.AppendNew(n.narrowed, symbol)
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
			back := &ir.Convert{Typed: ir.Typed{T: t.Unqualified()}, X: index, Implicit: true}
			tests = append(tests, ir.NewBinary(ir.Eq, back, symbol))
		}
	}
	return tests
}

// write returns an expression for a form over symbols. The innermost symbols come
// first, and what is added before what is subtracted.
func (n *scheduler) write(a affine) (sum ir.Expr) {
	join := func(op ir.Op, term ir.Expr) {
		typed := ir.Typed{T: n.indexType}
		switch {
		case sum != nil:
			sum = &ir.Binary{Typed: typed, Op: op, X: sum, Y: term}
		case op == ir.Sub:
			sum = &ir.Unary{Typed: typed, Op: ir.Neg, X: term}
		default:
			sum = term
		}
	}
	for _, term := range n.positiveTerms(a) {
		join(ir.Add, term)
	}
	offset := a.Const
	if sum == nil && offset > 0 {
		sum = n.number(offset)
		offset = 0
	}
	for _, term := range n.positiveTerms(negated(a)) {
		join(ir.Sub, term)
	}
	if sum == nil {
		return n.number(offset)
	}
	return ir.Offset(sum, offset)
}

func (n *scheduler) positiveTerms(a affine) (terms []ir.Expr) {
	for i, symbol := range slices.Backward(n.symbols) {
		if coef := a.Coef(firstSymbol + i); coef > 0 {
			terms = append(terms, build.Times(n.number(coef), n.asIndex(symbol)))
		}
	}
	return terms
}

// writeTest returns the conjunction of constraints on symbols, or nil if there are none.
func (n *scheduler) writeTest(list []constraint) (test ir.Expr) {
	for i, c := range list {
		isMirror := func(other constraint) bool { return other.Form().Equal(negated(c.Form())) }
		if !slices.ContainsFunc(list[:i], isMirror) {
			c.Equality = c.Equality || slices.ContainsFunc(list[i+1:], isMirror)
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
	var variables, constants []ir.Expr
	for _, value := range values {
		if ir.Is[*ir.IntConst](value) {
			constants = append(constants, value)
		} else {
			variables = append(variables, value)
		}
	}
	return ir.NewIntrinsic(name, append(variables, constants...)...)
}

// floorDiv divides and rounds down, where the languages round towards zero.
func (n *scheduler) floorDiv(a affine, by int64) ir.Expr {
	above := ir.NewBinary(ir.Div, extremum("max", n.write(a), n.number(0)), n.number(by))
	below := ir.NewBinary(ir.Div, ir.Offset(extremum("min", n.write(a), n.number(0)), 1-by), n.number(by))
	return ir.NewBinary(ir.Add, above, below)
}

// onlyIf runs body where constraints on symbols hold.
func (n *scheduler) onlyIf(tests []constraint, body []ir.Stmt) []ir.Stmt {
	if len(body) == 0 {
		return nil
	}
	test := n.writeTest(tests)
	n.boundsTests[test] = true
	return build.When(test, body)
}

// either runs one body where constraints on symbols hold, and the other elsewhere.
func (n *scheduler) either(tests []constraint, then, otherwise []ir.Stmt) []ir.Stmt {
	if len(tests) == 0 {
		return then
	}
	return []ir.Stmt{&ir.If{Cond: n.writeTest(tests), Then: then, Else: otherwise}}
}

func isArray(v *ir.Var) bool { return v.Type.Kind == ir.Array }
