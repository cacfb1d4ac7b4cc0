package schedule

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/kernel"
)

// This file takes the statement of a contraction apart, so that nests of different spellings can share a routine:
//
//	X(i,j) = X(i,j) - S*Z(j,k)*Y(i,k)   =>   c + a*b, with c = X, a = Y, and b = Z scaled by -S

// source is where a matrix of the product comes from.
type source struct {
	*kernel.Matrix
	// expr is a part of the statement, and at gives it, or the place of its copy, for an instance.
	expr ir.Expr
	at   func(*piece, context) ir.Expr
	// isCopied is set if a routine cannot find the values by itself.
	isCopied bool
}

// readStatement finds the product's matrices and its function, and reports whether a routine can spell that.
func (w *packer) readStatement(c context) bool {
	k, p := w.k, &w.product
	p.Target = w.addSource("c", k.update.target.expr, c, kernel.Rows, kernel.Columns).Matrix
	for l, s := range []side{kernel.Rows: k.rows, kernel.Columns: k.columns} {
		for i, operand := range s.operands {
			p.Operands = append(p.Operands, w.addOperand(numbered("ab"[l:l+1], i), operand, c, kernel.Loop(l)))
		}
	}
	if !k.isTested() {
		w.addMask(k.tests[k.tested], c)
	}
	if p.Update = w.template(k.spelled.Value, c); p.Update == nil || !w.Kernels.CanDeclare(p) {
		return false
	}
	w.standardize()
	return true
}

func numbered(name string, position int) string {
	if position == 0 {
		return name
	}
	return fmt.Sprint(name, position+1)
}

func (w *packer) newSource(name string, e ir.Expr, c context, loops ...kernel.Loop) *source {
	s := &source{expr: e, at: func(p *piece, c context) ir.Expr { return w.writeExpr(p, e, c) }}
	s.Matrix = &kernel.Matrix{Value: ir.NewTemporary(name, w.Kernels.Passable(e.Type())), Loops: loops}
	s.isCopied = true
	if w.canReach(s, c) {
		if t := w.Kernels.TypeInPlace(w.probeOf(s, c).element); t != nil {
			s.Value.Type, s.isCopied = t, false
		}
	}
	return s
}

func (w *packer) addSource(name string, e ir.Expr, c context, loops ...kernel.Loop) *source {
	w.sources = append(w.sources, w.newSource(name, e, c, loops...))
	return w.sources[len(w.sources)-1]
}

// addOperand takes a real factor off an operand, if that leaves an array which needs no copy.
func (w *packer) addOperand(name string, e ir.Expr, c context, side kernel.Loop) *kernel.Matrix {
	if product, ok := ir.Bare(e).(*ir.Binary); ok && product.Op == ir.Mul && e.Type().Kind == ir.Real {
		for _, pair := range [][2]ir.Expr{{product.X, product.Y}, {product.Y, product.X}} {
			factor, array := pair[0], pair[1]
			// Under a test, the statement might never have evaluated the factor.
			isSure := w.k.isTested() || !ir.Contains(factor, mayTrap)
			if !w.isInvariant(factor) || !isSure || !ir.IsWritable(factor) || !ir.IsWritable(array) {
				continue
			}
			if s := w.newSource(name, array, c, side, kernel.Sum); !s.isCopied {
				s.Scale = w.passed("scale", w.writeExpr(w.k.piece, factor, c), s.ScaleType())
				w.sources = append(w.sources, s)
				return s.Matrix
			}
		}
	}
	return w.addSource(name, e, c, side, kernel.Sum).Matrix
}

func (w *packer) isInvariant(e ir.Expr) bool {
	loops := w.k.loopsOf(e)
	return !w.k.readsTarget(e) && !slices.ContainsFunc(w.loops[:], func(d int) bool { return loops[d] })
}

// addMask passes the array that a test compares with zero, or else a table of the test's results.
func (w *packer) addMask(t test, c context) {
	loops := []kernel.Loop{kernel.Sum}
	for _, side := range []kernel.Loop{kernel.Rows, kernel.Columns} {
		if w.k.loopsOf(t.cond)[w.loops[side]] {
			loops = []kernel.Loop{side, kernel.Sum}
		}
	}
	differs := ir.Ne
	if t.negated {
		differs = ir.Eq
	}
	if test, ok := ir.Bare(t.cond).(*ir.Binary); ok && test.Op == differs && isZero(test.Y) && ir.IsWritable(test.X) {
		w.mask = w.newSource("mask", test.X, c, loops...)
	}
	if w.mask == nil || w.mask.isCopied {
		results := &kernel.Matrix{Value: ir.NewTemporary("mask", w.Kernels.CountType(ir.Int32)), Loops: loops}
		w.mask = &source{Matrix: results, expr: t.cond, isCopied: true}
	}
	w.sources = append(w.sources, w.mask)
	w.product.Mask = w.mask.Matrix
}

func isZero(e ir.Expr) bool {
	switch e := ir.Bare(e).(type) {
	case *ir.Convert:
		return isZero(e.X)
	case *ir.Ref:
		return e.Var.Value != nil && !e.Var.Configurable && isZero(e.Var.Value)
	case *ir.Intrinsic:
		return e.Name == "cmplx" && !slices.ContainsFunc(e.Args, func(part ir.Expr) bool { return !isZero(part) })
	case *ir.IntConst:
		return e.Value == 0
	case *ir.RealConst:
		value, err := strconv.ParseFloat(e.Digits, 64)
		return err == nil && value == 0
	}
	return false
}

// template returns a part of the statement in terms of the product's values and in new nodes, or nil.
func (w *packer) template(e ir.Expr, c context) ir.Expr {
	k, p := w.k, &w.product
	if k.isTarget(e) {
		return ir.NewRef(p.Target.Value)
	}
	if i := slices.IndexFunc(slices.Concat(k.rows.operands, k.columns.operands), sameAs(e)); i >= 0 {
		return ir.NewRef(p.Operands[i].Value)
	}
	if !k.needsBothSides(e) {
		return w.scalar(e, c)
	}
	var operands []ir.Expr
	ir.Operands(e, func(x ir.Expr) { operands = append(operands, w.template(x, c)) })
	if slices.Contains(operands, nil) {
		return nil
	}
	typed := ir.Typed{T: e.Type()}
	switch e := e.(type) {
	case *ir.Paren, *ir.Inline:
		return &ir.Paren{Typed: typed, X: operands[0]}
	case *ir.Unary:
		return &ir.Unary{Typed: typed, Op: e.Op, X: operands[0]}
	case *ir.Binary:
		return &ir.Binary{Typed: typed, Op: e.Op, X: operands[0], Y: operands[1]}
	case *ir.Choice:
		return &ir.Choice{Typed: typed, Cond: operands[0], Then: operands[1], Else: operands[2]}
	case *ir.Convert:
		return &ir.Convert{Typed: typed, X: operands[0], Implicit: e.Implicit}
	case *ir.Intrinsic:
		return &ir.Intrinsic{Typed: typed, Name: e.Name, Spelling: e.Spelling, Args: operands, Keywords: e.Keywords}
	}
	return nil
}

func sameAs(e ir.Expr) func(ir.Expr) bool {
	return func(other ir.Expr) bool { return ir.Same(other, e) }
}

// scalar returns a number as it is, and makes an argument of any other value.
func (w *packer) scalar(e ir.Expr, c context) ir.Expr {
	t := w.Kernels.Passable(e.Type())
	switch number := ir.Bare(e).(type) {
	case *ir.RealConst:
		return &ir.RealConst{Typed: ir.Typed{T: t}, Digits: number.Digits}
	case *ir.Convert:
		if _, isNumber := ir.Literal(number.X); isNumber {
			return &ir.Convert{Typed: ir.Typed{T: t}, X: w.scalar(number.X, c), Implicit: number.Implicit}
		}
	}
	if value, ok := ir.Literal(e); ok {
		return ir.NewInt(value, t)
	}
	if !t.IsArithmetic() && t.Kind != ir.Logical || !ir.IsWritable(e) {
		return nil
	}
	name := numbered("s", len(w.product.Scalars))
	s := &kernel.Scalar{Value: ir.NewTemporary(name, t), Arg: w.passed("scalar", w.writeExpr(w.k.piece, e, c), t)}
	w.product.Scalars = append(w.product.Scalars, s)
	return ir.NewRef(s.Value)
}

// standardize spells a plain product c + a*b. The order of two terms or two factors changes no bit,
// and neither does a sign that moves to a real factor.
func (w *packer) standardize() {
	p := &w.product
	sum, ok := ir.Bare(p.Update).(*ir.Binary)
	if !ok || sum.Op > ir.Sub || len(p.Operands) != 2 {
		return
	}
	c, a, b := ir.NewRef(p.Target.Value), ir.NewRef(p.Operands[0].Value), ir.NewRef(p.Operands[1].Value)
	isTerm := func(e ir.Expr) bool {
		return ir.Same(e, ir.NewBinary(ir.Mul, a, b)) || ir.Same(e, ir.NewBinary(ir.Mul, b, a))
	}
	if !(ir.Same(sum.X, c) && isTerm(sum.Y) || sum.Op == ir.Add && ir.Same(sum.Y, c) && isTerm(sum.X)) {
		return
	}
	op := sum.Op
	if signed := p.Operands[1]; op == ir.Sub && c.Type().Kind == ir.Real {
		if p.Operands[0].Scale != nil {
			signed = p.Operands[0]
		} else if signed.Scale == nil {
			signed.Scale = signed.One()
		}
		signed.Scale = &ir.Unary{Typed: ir.Typed{T: signed.ScaleType()}, Op: ir.Neg, X: signed.Scale}
		op = ir.Add
	}
	p.Update = ir.NewBinary(op, c, ir.NewBinary(ir.Mul, a, b))
}
