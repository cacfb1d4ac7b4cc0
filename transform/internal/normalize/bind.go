package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file binds the parameters of a copied routine to the arguments of its call.

// view is an array of the callee's, as a pointer and a shape.
type view struct {
	first ir.Expr
	// lowers and strides go from the fastest varying dimension to the slowest. A stride counts elements.
	lowers, strides []ir.Expr
}

// bindParameters gives each parameter its argument. With isPure the callee stores nothing, and needs no copy of one.
func (c *copier) bindParameters(isPure bool) bool {
	var arrays []int
	for i, param := range c.callee.Params {
		if param == nil || param.Optional || param.Type.Volatile {
			return false
		}
		if param.Type.Kind == ir.Array || hasVariableSize(param.Type) {
			arrays = append(arrays, i)
		} else if !c.bindScalar(param, c.call.Args[i], isPure) {
			return false
		}
	}
	// The shapes of arrays use the scalars.
	return !slices.ContainsFunc(arrays, func(i int) bool { return !c.bindArray(c.callee.Params[i], c.call.Args[i]) })
}

func (c *copier) bindScalar(param *ir.Var, arg ir.Expr, isPure bool) bool {
	if param.Type.Kind == ir.Struct {
		return c.bindStruct(param, arg)
	}
	if !param.Type.IsScalar() || !ir.SameScalar(param.Type, arg.Type()) {
		return false
	}
	isByReference := param.Storage.Class == ir.Reference
	isDirect := !isByReference && (isPure || c.isStable(arg)) && !mayAssign(c.callee, param)
	switch {
	case isByReference && ir.VarOf(arg) != nil && ir.VarOf(arg).Storage != nil:
		c.values[param] = ir.NewRef(ir.VarOf(arg))
	case isDirect || isByReference && isPure:
		c.values[param] = arg
	case isByReference && isElement(arg):
		c.values[param] = &ir.Deref{Typed: ir.Typed{T: arg.Type()}, X: c.saved(param.Name, addressOf(arg))}
	default:
		c.values[param] = c.saved(param.Name, arg)
		ir.VarOf(c.values[param]).Reachable = param.Reachable
	}
	return true
}

// bindStruct binds a struct that is passed by value. [SplitStructs] takes a copy of one apart.
func (c *copier) bindStruct(param *ir.Var, arg ir.Expr) bool {
	if c.call.ByReference || param.Reachable || arg.Type().Kind != ir.Struct {
		return false
	}
	if ir.VarOf(arg) != nil && !mayAssign(c.callee, param) && c.isStable(arg) {
		c.values[param] = arg
		return true
	}
	c.values[param] = c.saved(param.Name, arg)
	return isRecord(arg.Type())
}

// isStable reports whether an argument has a value that no routine can change.
func (c *copier) isStable(arg ir.Expr) bool {
	switch e := ir.Bare(arg).(type) {
	case *ir.AddressOf:
		return ir.VarOf(e.X) != nil
	case *ir.Convert:
		return c.isStable(e.X)
	case *ir.Ref:
		if e.Var.Storage == nil || e.T.Kind == ir.Array {
			return true
		}
		return !c.call.ByReference && e.Var.Storage.Class == ir.Automatic && !e.Var.Reachable
	}
	return ir.IsConstant(arg)
}

// addressOf returns a pointer to an element, or to the first element of an array.
func addressOf(e ir.Expr) ir.Expr {
	return &ir.AddressOf{Typed: ir.Typed{T: ir.PointerTo(e.Type().Element())}, X: e}
}

// saved returns a temporary that gets a value on entry.
func (c *copier) saved(name string, value ir.Expr) ir.Expr {
	v := ir.NewTemporary(name, value.Type().Unqualified())
	c.locals = append(c.locals, v)
	c.entry = append(c.entry, build.Assign(v, explicit(value)))
	return ir.NewRef(v)
}

// bindArray makes a view of a Fortran array, or of a C pointer to rows of variable length.
func (c *copier) bindArray(param *ir.Var, arg ir.Expr) bool {
	var dims []ir.Dim
	element := param.Type
	if element.Kind == ir.Pointer {
		element = element.Elem
		dims = []ir.Dim{{Lower: ir.NewInt(0, ir.Int32)}}
		if mayAssign(c.callee, param) || arg.Type().Kind != ir.Pointer {
			return false
		}
	} else if startsArray(arg) {
		arg = addressOf(arg)
	} else {
		return false
	}
	for ; element.Kind == ir.Array; element = element.Elem {
		dims = slices.Concat(element.Dims, dims)
	}
	if !element.IsScalar() || !ir.SameScalar(element, arg.Type().Elem.Element()) {
		return false
	}
	first := &ir.Convert{Typed: ir.Typed{T: ir.PointerTo(element)}, X: arg, Implicit: true}
	v := &view{first: c.saved(param.Name, first)}
	stride := ir.NewInt(1, ir.Int64)
	for k, dim := range dims {
		lower := c.bound(dim.Lower)
		if lower == nil {
			return false
		}
		v.lowers = append(v.lowers, lower)
		v.strides = append(v.strides, stride)
		if k < len(dims)-1 {
			upper := c.bound(dim.Upper)
			if upper == nil {
				return false
			}
			stride = c.saved("stride", build.Times(stride, ir.Offset(build.Minus(upper, lower), 1)))
		}
	}
	c.views[param] = v
	return true
}

// startsArray reports whether an argument can stand for a dummy array: it is an element, or a whole array.
func startsArray(arg ir.Expr) bool {
	if isElement(arg) && arg.Type().IsScalar() {
		return true
	}
	v := ir.VarOf(arg)
	return v != nil && v.Type.Kind == ir.Array && v.Storage != nil
}

// bound returns the value that a bound has on entry, or nil.
func (c *copier) bound(e ir.Expr) ir.Expr {
	if e == nil || ir.HasEffects(e) {
		return nil
	}
	e = c.expr(e)
	if e == nil {
		return nil
	}
	e = ir.NewConvert(e, ir.Int64)
	if ir.IsConstant(e) {
		return e
	}
	return c.saved("bound", e)
}
