package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file binds a dummy array to a section, or to an array whose shape it assumes.
//
//	CALL SMOOTH(A(2:N,J))           X(I)      =>     A(I+1,J)
//	REAL X(:)                       SIZE(X)   =>     MAX(0, N-1)

// window is a dummy array as a part of the caller's array, dimension by dimension.
type window struct {
	array ir.Expr
	// subs has the subscripts of array. Those that are nil belong to the axes, in order.
	subs []ir.Expr
	axes []axis
}

// axis is one dimension of a dummy array. Its subscript lower stands for the caller's first.
type axis struct {
	lower, first, step ir.Expr
	// extent is nil for an assumed size.
	extent ir.Expr
}

func hasDescriptor(t *ir.Type) bool { return t.Kind == ir.Array && t.Dims[0].Lower == nil }

// bindWindow takes an argument of the dummy's own rank.
func (c *copier) bindWindow(param *ir.Var, arg ir.Expr) bool {
	t := arg.Type()
	if t.Kind != ir.Array || len(t.Dims) != len(param.Type.Dims) || !isAlike(t.Elem, param.Type.Elem) {
		return false
	}
	w := c.windowOn(arg)
	if w == nil {
		return false
	}
	for k, dim := range param.Type.Dims {
		a := &w.axes[k]
		if dim.Start != nil {
			a.lower = c.bound(dim.Start)
		} else if a.lower, a.extent = c.bound(dim.Lower), nil; a.lower != nil && dim.Upper != nil {
			if upper := c.bound(dim.Upper); upper != nil {
				a.extent = extentOf(a.lower, upper, one())
			}
		}
		if a.lower == nil {
			return false
		}
	}
	c.windows[param] = w
	return true
}

func one() ir.Expr { return ir.NewInt(1, ir.Int32) }

// windowOn returns nil for an array that is neither whole nor selected by ranges.
func (c *copier) windowOn(arg ir.Expr) *window {
	array, subs := arg, slices.Repeat([]ir.Expr{&ir.Triplet{}}, len(arg.Type().Dims))
	if section, ok := arg.(*ir.Index); ok {
		array, subs = section.Base, section.Subs
	}
	w := &window{array: c.pinned(array)}
	if w.array == nil || ir.Is[*ir.Index](array) {
		return nil
	}
	for d, sub := range subs {
		if r, isRange := sub.(*ir.Triplet); isRange {
			w.subs, w.axes = append(w.subs, nil), append(w.axes, c.axisOf(w.array, d, r))
		} else if sub.Type().Kind == ir.Integer {
			w.subs = append(w.subs, c.onEntry("at", sub))
		} else {
			return nil
		}
	}
	return w
}

func (c *copier) axisOf(array ir.Expr, d int, r *ir.Triplet) axis {
	a := axis{first: boundOf("lbound", array, d), step: one()}
	if r.Lo != nil {
		a.first = c.onEntry("first", r.Lo)
	}
	if r.Step != nil {
		a.step = c.onEntry("step", r.Step)
	}
	switch {
	case r.Hi != nil:
		a.extent = extentOf(a.first, c.onEntry("last", r.Hi), a.step)
	case r.Lo != nil || r.Step != nil:
		a.extent = extentOf(a.first, boundOf("ubound", array, d), a.step)
	default:
		a.extent = boundOf("size", array, d)
	}
	return a
}

// boundOf returns the LBOUND, UBOUND or SIZE of one dimension of a whole array.
func boundOf(name string, array ir.Expr, d int) ir.Expr {
	dim := array.Type().Dims[d]
	for _, declared := range []ir.Expr{dim.Lower, dim.Start} {
		if value, ok := ir.Literal(declared); declared != nil && ok && name == "lbound" {
			return ir.NewInt(value, declared.Type())
		}
	}
	args := []ir.Expr{array, ir.NewInt(int64(d+1), ir.Int32), ir.NewInt(8, ir.Int32)}
	return &ir.Intrinsic{Typed: ir.Typed{T: ir.Int64}, Name: name, Args: args}
}

func extentOf(first, last, step ir.Expr) ir.Expr {
	count := build.Quotient(build.Plus(build.Minus(last, first), step), step)
	if by, _ := ir.Literal(step); by == 1 {
		count = ir.Offset(build.Minus(last, first), 1)
	}
	if value, ok := ir.Literal(count); ok {
		return ir.NewInt(max(value, 0), count.Type())
	}
	return build.Greater(build.Number(0, count), count)
}

// unclamped returns the end of a loop without the MAX of [extentOf], where the loop would not run either way.
func unclamped(loop *ir.Loop) ir.Expr {
	rest, offset := ir.SplitOffset(loop.Hi)
	if conversion, ok := rest.(*ir.Convert); ok {
		rest = conversion.X
	}
	greater, isCall := rest.(*ir.Intrinsic)
	lo, isKnown := ir.Literal(loop.Lo)
	step, _ := ir.LiteralStep(loop)
	if !isCall || greater.Name != "max" || len(greater.Args) != 2 || !isKnown || step < 1 {
		return loop.Hi
	}
	if least, ok := ir.Literal(greater.Args[0]); !ok || least+offset >= lo {
		return loop.Hi
	}
	return ir.Offset(ir.NewConvert(greater.Args[1], loop.Hi.Type()), offset)
}

// place returns the caller's subscript for one of the dummy's.
func (a axis) place(sub ir.Expr) ir.Expr {
	if by, _ := ir.Literal(a.step); by != 1 {
		return build.Plus(a.first, build.Times(build.Minus(sub, a.lower), a.step))
	}
	first, isFirstKnown := ir.Literal(a.first)
	lower, isLowerKnown := ir.Literal(a.lower)
	if isFirstKnown && isLowerKnown {
		return ir.Offset(sub, first-lower)
	}
	return build.Plus(build.Minus(sub, a.lower), a.first)
}

// part returns an element or a section of a window, of a type, given the callee's subscripts; or nil.
func (c *copier) part(w *window, subs []ir.Expr, t *ir.Type) ir.Expr {
	part := &ir.Index{Typed: ir.Typed{T: w.array.Type().Elem}, Base: w.array, Subs: slices.Clone(w.subs)}
	if t.Kind == ir.Array {
		part.T = &ir.Type{Kind: ir.Array, Align: t.Align, Elem: part.T, Dims: make([]ir.Dim, len(t.Dims))}
	}
	d := -1
	for k, sub := range subs {
		d += 1 + slices.Index(w.subs[d+1:], nil)
		if r, isRange := sub.(*ir.Triplet); isRange {
			part.Subs[d] = c.rangeIn(w.axes[k], r)
		} else if sub = c.expr(sub); sub != nil && sub.Type().Kind == ir.Integer {
			part.Subs[d] = w.axes[k].place(sub)
		}
	}
	if slices.Contains(part.Subs, nil) {
		return nil
	}
	return c.copyOf(part)
}

func (c *copier) rangeIn(a axis, r *ir.Triplet) ir.Expr {
	lo, hi, step := a.lower, a.upper(), one()
	if r.Lo != nil {
		lo = c.expr(r.Lo)
	}
	if r.Hi != nil {
		hi = c.expr(r.Hi)
	}
	if r.Step != nil {
		step = c.expr(r.Step)
	}
	if lo == nil || hi == nil || step == nil {
		return nil
	}
	t := &ir.Type{Kind: ir.Array, Elem: lo.Type(), Dims: make([]ir.Dim, 1)}
	return &ir.Triplet{Typed: ir.Typed{T: t}, Lo: a.place(lo), Hi: a.place(hi), Step: build.Times(step, a.step)}
}

func (a axis) upper() ir.Expr {
	if a.extent == nil {
		return nil
	}
	if lower, ok := ir.Literal(a.lower); ok {
		return ir.Offset(a.extent, lower-1)
	}
	return ir.Offset(build.Plus(a.extent, a.lower), -1)
}

// inquiry returns the value of SIZE, LBOUND or UBOUND of a window, or nil.
func (c *copier) inquiry(e *ir.Intrinsic, w *window) ir.Expr {
	axes := w.axes
	if dim := e.Arg("dim"); dim != nil {
		d, ok := ir.Literal(dim)
		if !ok || d < 1 || int(d) > len(axes) {
			return nil
		}
		axes = axes[d-1 : d]
	}
	if e.T.Kind != ir.Integer || slices.ContainsFunc(axes, func(a axis) bool { return a.extent == nil }) {
		return nil
	}
	value := axes[0].extent
	switch lower, _ := ir.Literal(axes[0].lower); {
	case e.Name == "size":
		for _, a := range axes[1:] {
			value = build.Times(value, a.extent)
		}
	case lower != 1:
		return nil // an empty dimension has the bounds 1 and 0, whatever is declared
	case e.Name == "lbound":
		value = one()
	case e.Name != "ubound":
		return nil
	}
	return c.copyOf(ir.NewConvert(value, e.T))
}

// firstElement returns the element at which a section starts, if the section lies in one piece; or nil.
func firstElement(arg ir.Expr) ir.Expr {
	section, ok := arg.(*ir.Index)
	if !ok || !isContiguous(section.Base) {
		return nil
	}
	first := &ir.Index{Typed: ir.Typed{T: section.T.Elem}, Base: section.Base}
	isWhole := true
	for d, sub := range section.Subs {
		r, isRange := sub.(*ir.Triplet)
		if isRange && (!isWhole || r.Step != nil) || !isRange && sub.Type().Kind != ir.Integer {
			return nil
		}
		isWhole = isRange && r.Lo == nil && r.Hi == nil
		if isRange && r.Lo != nil {
			sub = r.Lo
		} else if isRange {
			sub = boundOf("lbound", section.Base, d)
		}
		first.Subs = append(first.Subs, sub)
	}
	return first
}

// isContiguous reports whether an expression names a whole array whose elements are adjacent.
func isContiguous(array ir.Expr) bool {
	if member, ok := array.(*ir.Member); ok {
		return member.Base.Type().Kind == ir.Struct && (!member.Field.Pointer || member.Field.Contiguous)
	}
	v := ir.VarOf(array)
	return v != nil && v.Storage != nil && v.Type.Kind == ir.Array && v.Selector == nil &&
		(!hasDescriptor(v.Type) || v.Allocatable || v.Contiguous)
}
