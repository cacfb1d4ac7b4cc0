package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file copies the expressions of a routine into its caller.

// expr copies an expression, or returns nil.
func (c *copier) expr(e ir.Expr) ir.Expr {
	switch e := e.(type) {
	case *ir.Ref:
		if e.T.Kind == ir.Array && c.file.Language == ir.Fortran {
			return c.wholeArray(e)
		}
		return c.reference(e.Var)
	case *ir.Index:
		if w := c.windows[ir.VarOf(e.Base)]; w != nil {
			return c.part(w, e.Subs, e.T)
		}
		if element, isViewed := c.element(e); isViewed {
			return element
		}
	case *ir.Member:
		return c.member(e)
	case *ir.Convert:
		return c.conversion(e)
	case *ir.Intrinsic:
		return c.intrinsic(e)
	case *ir.Aggregate:
		copied := &ir.Aggregate{Typed: ir.Typed{T: e.T}, Offsets: e.Offsets, Fields: e.Fields}
		for _, item := range e.Items {
			copied.Items = append(copied.Items, c.expr(item))
		}
		if !isRecord(e.T) || slices.Contains(copied.Items, nil) {
			return nil
		}
		return copied
	case *ir.Call:
		return c.innerCall(e)
	case *ir.Update:
		// The test of while (n-- > 0) keeps its update, so that the loop can be counted.
		target, value := c.expr(e.Target), c.expr(e.Value)
		if ir.VarOf(target) == nil || value == nil {
			return nil
		}
		return &ir.Update{Typed: ir.Typed{T: e.T}, Target: target, Value: value, Postfix: e.Postfix}
	}
	return simplified(withOperands(e, c.expr))
}

// wholeArray copies the name of a Fortran array. A view has lost its shape, and so has no such copy.
func (c *copier) wholeArray(e *ir.Ref) ir.Expr {
	if w := c.windows[e.Var]; w != nil {
		return c.part(w, slices.Repeat([]ir.Expr{&ir.Triplet{}}, len(w.axes)), e.T)
	}
	if array := c.reference(e.Var); c.views[e.Var] == nil {
		return array
	}
	return nil
}

func (c *copier) innerCall(e *ir.Call) ir.Expr {
	callee := c.Program.Callee(e)
	if callee == nil && !c.isCopy(e) || e.ByReference && !ir.Is[*ir.RoutineRef](e.Callee) {
		return nil
	}
	copied := *e
	copied.Typed, copied.Args = ir.Typed{T: e.T}, nil
	for i, arg := range e.Args {
		own := c.expr(arg)
		takesElement := callee != nil && i < len(callee.Params) && callee.Params[i] != nil &&
			!hasDescriptor(callee.Params[i].Type) && !e.Elemental
		switch v := ir.VarOf(arg); {
		case v == nil:
		case ir.Is[*ir.Absent](c.argumentFor(arg)):
			own = &ir.Absent{Typed: ir.Typed{T: arg.Type()}}
		case c.views[v] != nil && takesElement:
			own = c.reference(v)
		}
		if own == nil {
			return nil
		}
		copied.Args = append(copied.Args, own)
	}
	return &copied
}

// simplified turns *&x, which an argument may have made, into x.
func simplified(e ir.Expr) ir.Expr {
	if target, ok := e.(*ir.Deref); ok {
		if address, ok := ir.Bare(target.X).(*ir.AddressOf); ok && address.X.Type() == target.T {
			return address.X
		}
	}
	return e
}

// element returns a reference to one of the callee's views, if e is one. It is nil if it cannot be copied.
func (c *copier) element(e *ir.Index) (element ir.Expr, isViewed bool) {
	var subs []ir.Expr
	var base ir.Expr = e
	for index, ok := e, true; ok; index, ok = ir.Bare(base).(*ir.Index) {
		subs = append(subs, index.Subs...)
		base = index.Base
	}
	array := ir.VarOf(ir.Bare(base))
	if array == nil || array.Storage == nil {
		return nil, false
	}
	if c.views[array] == nil {
		c.reference(array) // which may make a view of a variable in COMMON
	}
	v := c.views[array]
	if v == nil {
		return nil, false
	}
	if len(subs) > len(v.lowers) || e.T.Kind == ir.Array && c.file.Language != ir.C {
		return nil, true
	}
	position, skipped := ir.NewInt(0, ir.Int64), len(v.lowers)-len(subs)
	for k, sub := range subs {
		sub = c.expr(sub)
		if sub == nil || sub.Type().Kind != ir.Integer {
			return nil, true
		}
		steps := build.Minus(ir.NewConvert(sub, ir.Int64), v.lowers[skipped+k])
		position = build.Plus(position, build.Times(steps, v.strides[skipped+k]))
	}
	position = c.copyOf(position)
	if position == nil {
		return nil, true
	}
	// A row of a C array stands for its first element, whose address is all that can be taken of it.
	return &ir.Index{Typed: ir.Typed{T: v.first.Type().Elem}, Base: c.copyOf(v.first), Subs: []ir.Expr{position}}, true
}

// copyOf returns an expression that is already in the caller's terms, with nodes of its own.
func (c *copier) copyOf(e ir.Expr) ir.Expr {
	if isCall(e) || ir.Is[*ir.Update](e) {
		return e // which has just been copied, for this one use
	}
	return withOperands(e, c.copyOf)
}

func (c *copier) conversion(e *ir.Convert) ir.Expr {
	x := c.expr(e.X)
	switch {
	case x == nil:
		return nil
	case e.T.Kind == ir.Pointer && e.X.Type().Kind == ir.Array && x.Type().Kind != ir.Array:
		return addressOf(x)
	case e.T.Kind == ir.Pointer && e.Implicit && x.Type().Kind == ir.Pointer && x.Type().Elem.Kind != ir.Void:
		return x // a qualifier is added
	case e.T.Kind == ir.Pointer && !e.Implicit && !e.T.Elem.IsArithmetic():
		return nil
	}
	t := c.typeFor(e.T)
	if t == nil {
		return nil
	}
	return &ir.Convert{Typed: ir.Typed{T: t}, X: x, Implicit: e.Implicit}
}
