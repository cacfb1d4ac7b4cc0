package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file writes the values of a trace as linear forms in the indexes and parameters of a [Nest].

// maxCoefficient keeps the arithmetic on forms far from overflow.
const maxCoefficient = 1 << 24

// linear returns a value, given in terms of indexes, as a linear form. A bound can only
// use the parameters that the type of the indexes holds.
func (t *Trace) linear(value sym.Poly, isBound bool) (form Linear, ok bool) {
	form.Const = value.Const
	for _, term := range value.Terms {
		if max(term.Coef, -term.Coef) > maxCoefficient {
			return form, false
		}
		if index, ok := term.Atom.Tag.(indexOf); ok {
			depth := len(index.loop.Loops())
			form.Loops = append(form.Loops, make([]int64, max(depth+1-len(form.Loops), 0))...)
			form.Loops[depth] += term.Coef
			continue
		}
		if ir.Is[declared](term.Atom.Tag) && !isBound {
			continue // the lower bound of a dimension, which every reference to it subtracts
		}
		param := t.parameter(term.Atom)
		if param == nil {
			return form, false
		}
		form.Params = append(form.Params, Multiple{term.Coef, param})
	}
	return form, max(form.Const, -form.Const) <= maxCoefficient
}

// parameter returns an atom as an expression that can be evaluated before the nest, or nil.
func (t *Trace) parameter(a *sym.Atom) ir.Expr {
	if varies(a.Poly()) {
		return nil
	}
	e := t.spellingOf(a).expr
	if e == nil || !t.p.standsAlone(e) {
		e = t.p.writeLasting(a.Poly())
	}
	if e == nil || e.Type().Kind != ir.Integer || t.mayFail(e) {
		return nil
	}
	if isWideUnsigned(e.Type()) {
		return ir.NewConvert(e, ir.Int64)
	}
	return e
}

// mayFail reports whether an expression may trap before the nest.
func (t *Trace) mayFail(e ir.Expr) (fails bool) {
	if subject := syntax.Subject(e); subject != nil && !t.isInHeader(e) {
		// The bounds of an array that is not allocated are wrong, but they can be read.
		v := ir.VarOf(subject)
		return v != nil && v.Omittable || v == nil && t.mayFail(ir.Parent(subject))
	}
	if t.isInHeader(e) {
		return false
	}
	ir.Operands(e, func(operand ir.Expr) { fails = fails || t.mayFail(operand) })
	return fails || mayFailItself(e)
}

func (t *Trace) isInHeader(e ir.Expr) bool {
	root := t.Root.Stmt.(*ir.Loop)
	isEvaluated := func(other ir.Expr) bool { return ir.Same(e, other) }
	return ir.Contains(root.Lo, isEvaluated) || ir.Contains(root.Hi, isEvaluated)
}

func mayFailItself(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Member:
		return ir.IsDeferred(e)
	case *ir.Ref:
		return e.Var.Optional || e.Var.Storage != nil && e.Var.Storage.Class == ir.Indirect && e.Var.Selector == nil
	case *ir.Binary, *ir.Intrinsic:
		return ir.MayDivideByZero(e) || ir.IsUserFunction(e)
	}
	return ir.Is[*ir.Index](e) || ir.Is[*ir.Deref](e)
}

// Linear returns an integer expression of a statement inside the given loops as a linear form, if it is one.
func (n *Nest) Linear(e ir.Expr, loops []*ir.Loop) (form Linear, ok bool) {
	t := n.trace
	isChanged := func(x ir.Expr) bool {
		v := ir.VarOf(x)
		isOwnIndex := slices.ContainsFunc(loops, func(loop *ir.Loop) bool { return loop.Index == v })
		return v != nil && !isOwnIndex && !t.p.standsAlone(ir.NewRef(v)) || !ir.IsWritable(x)
	}
	isInInnermost := func(pt *Point) bool { return pt.Outer != nil && pt.Outer.Stmt == loops[len(loops)-1] }
	i := slices.IndexFunc(t.points, isInInnermost)
	if i < 0 || ir.Contains(e, isChanged) {
		return form, false
	}
	attempt(func() { form, ok = t.linear(t.inIndexes(t.points[i].value(e)), true) })
	return form, ok
}
