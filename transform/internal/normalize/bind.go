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

// bindParameters gives each parameter its argument.
func (c *copier) bindParameters() bool {
	var arrays []int
	for i, param := range c.callee.Params {
		switch arg := c.call.Args[i]; {
		case param == nil || param.Pointer || param.Allocatable || param.Type.Volatile:
			return false
		case ir.Is[*ir.Absent](arg):
			c.values[param] = nil // only PRESENT may ask about it
		case param.Optional && mayBeAbsent(arg):
			return false
		case param.Type.Kind == ir.Array || hasVariableSize(param.Type):
			arrays = append(arrays, i)
		case !c.bindScalar(param, arg):
			return false
		}
	}
	// The shapes of arrays use the scalars.
	fails := func(i int) bool { return !c.bindDummyArray(c.callee.Params[i], c.call.Args[i]) }
	return !slices.ContainsFunc(arrays, fails)
}

// mayBeAbsent reports whether an argument counts as left out if it is so itself, unallocated or disassociated.
func mayBeAbsent(arg ir.Expr) bool {
	if member, ok := arg.(*ir.Member); ok {
		return member.Field.Allocatable || member.Field.Pointer
	}
	v := ir.VarOf(arg)
	return v != nil && (v.Optional || v.Pointer)
}

// argumentFor returns the call's argument for an expression that names a parameter, or nil.
func (c *copier) argumentFor(e ir.Expr) ir.Expr {
	if i := slices.Index(c.callee.Params, ir.VarOf(e)); i >= 0 {
		return c.call.Args[i]
	}
	return nil
}

func (c *copier) bindScalar(param *ir.Var, arg ir.Expr) bool {
	if param.Type.Kind == ir.Struct && c.call.ByReference {
		return c.bindDerived(param, arg)
	}
	if param.Type.Kind == ir.Struct {
		return c.bindStruct(param, arg)
	}
	if !param.Type.IsScalar() || !ir.SameScalar(param.Type, arg.Type()) {
		return false
	}
	isByReference := param.Storage.Class == ir.Reference
	isDirect := !isByReference && (c.isPure || c.isStable(arg)) && !mayAssign(c.callee, param)
	switch {
	case isByReference && ir.VarOf(arg) != nil && ir.VarOf(arg).Storage != nil:
		c.values[param] = ir.NewRef(ir.VarOf(arg))
	case isDirect || isByReference && c.isPure:
		c.values[param] = arg
	case isByReference && ir.Contains(arg, func(e ir.Expr) bool { return ir.Is[*ir.Member](e) }) && isElement(arg):
		c.values[param] = c.pinned(arg)
		return c.values[param] != nil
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
	if param.Reachable || arg.Type().Kind != ir.Struct {
		return false
	}
	if ir.VarOf(arg) != nil && !mayAssign(c.callee, param) && c.isStable(arg) {
		c.values[param] = arg
		return true
	}
	c.values[param] = c.saved(param.Name, arg)
	return isRecord(arg.Type())
}

// bindDerived binds an object of a Fortran derived type.
func (c *copier) bindDerived(param *ir.Var, arg ir.Expr) bool {
	switch {
	case !isAlike(arg.Type(), param.Type):
		return false
	case param.Storage.Class == ir.Reference && (ir.VarOf(arg) != nil || isElement(arg)):
		c.values[param] = c.pinned(arg)
	case isRecord(arg.Type()):
		c.values[param] = c.saved(param.Name, arg)
	}
	return c.values[param] != nil
}

// pinned returns a scalar or a whole array with the subscripts that it has on entry, or nil.
func (c *copier) pinned(e ir.Expr) ir.Expr {
	switch e := e.(type) {
	case *ir.Ref:
		return ir.NewRef(e.Var)
	case *ir.Member:
		if base := c.pinned(e.Base); base != nil && base.Type().Kind == ir.Struct {
			return &ir.Member{Typed: ir.Typed{T: e.T}, Base: base, Field: e.Field}
		}
	case *ir.Index:
		if base := c.pinned(e.Base); base != nil && e.T.Kind != ir.Array {
			element := &ir.Index{Typed: ir.Typed{T: e.T}, Base: base}
			for _, sub := range e.Subs {
				element.Subs = append(element.Subs, c.onEntry("at", sub))
			}
			return element
		}
	}
	return nil
}

// onEntry returns the value that an integer of the caller's has when the call is made.
func (c *copier) onEntry(name string, e ir.Expr) ir.Expr {
	isIndex := ir.VarOf(e) != nil && ir.VarOf(e) == c.Loop.Index
	if c.isPure || isIndex || ir.IsConstant(e) {
		return explicit(e)
	}
	return c.saved(name, e)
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

func (c *copier) bindDummyArray(param *ir.Var, arg ir.Expr) bool {
	if param.Type.Kind != ir.Array || startsArray(arg) && !hasDescriptor(param.Type) {
		return c.bindArray(param, arg)
	}
	first := firstElement(arg)
	switch {
	case param.Storage.Class != ir.Reference:
		return false
	case hasDescriptor(param.Type) && !param.Contiguous:
		return c.bindWindow(param, arg)
	case first == nil && !isContiguous(arg) && c.isPassedTwice(arg):
		return false // the callee may get a copy, which its other arguments do not change
	case hasDescriptor(param.Type) || len(param.Type.Dims) == 1 && len(arg.Type().Dims) == 1:
		return c.bindWindow(param, arg)
	}
	return first != nil && c.bindArray(param, first)
}

func (c *copier) isPassedTwice(arg ir.Expr) bool {
	return slices.ContainsFunc(c.call.Args, func(other ir.Expr) bool {
		return other != arg && ir.FirstName(other) == ir.FirstName(arg)
	})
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
		lower = ir.NewConvert(lower, ir.Int64)
		v.lowers = append(v.lowers, lower)
		v.strides = append(v.strides, stride)
		if k < len(dims)-1 {
			upper := c.bound(dim.Upper)
			if upper == nil {
				return false
			}
			extent := ir.Offset(build.Minus(ir.NewConvert(upper, ir.Int64), lower), 1)
			stride = c.saved("stride", build.Times(stride, extent))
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
	return ir.VarOf(arg) != nil && isContiguous(arg)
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
	if !ir.IsConstant(e) && !c.isPure {
		return c.saved("bound", ir.NewConvert(e, ir.Int64))
	}
	return explicit(e)
}
