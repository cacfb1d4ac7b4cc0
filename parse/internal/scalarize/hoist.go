package scalarize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file computes before the loops what must be computed once: calls, reductions, and values that the loops change.
//
//	V = V - V(N/2) + F(X)    =>    S1 = V(N/2); S2 = F(X); V = V - S1 + S2

// maxItems bounds the constructors that are spelled item by item.
const maxItems = 32

// hoisted returns e with temporaries for such parts, in a statement that stores into some arrays.
func (x *expander) hoisted(e ir.Expr, stores []ir.Expr) ir.Expr {
	return rewritten(e, func(part ir.Expr) ir.Expr {
		call, _ := part.(*ir.Intrinsic)
		switch {
		case ir.IsArray(part) && ir.Is[*ir.Aggregate](part):
			return x.constructed(part.(*ir.Aggregate), stores)
		case call != nil && rereads(call):
			return x.withHoistedArguments(call, stores)
		case call != nil && isLocation(call):
			x.hoists = append(x.hoists, call)
			return x.reduce(x.withHoistedArguments(call, nil), nil)
		case ir.IsArray(part):
			return nil
		case ir.IsInquiry(part) && !ir.HasEffects(part) && !readsOf(nil, part).touches(stores):
			return part
		case ir.Is[*ir.Call](part), ir.Is[*ir.Inline](part), ir.IsInquiry(part), takesArray(part),
			part.Type().IsScalar() && pathOf(part).root != nil && readsOf(nil, part).touches(stores):
			return x.saved(part)
		}
		return nil
	})
}

// callsImpure reports whether e has a call that may change something.
func callsImpure(e ir.Expr) bool {
	return ir.Contains(e, func(part ir.Expr) bool {
		call, ok := part.(*ir.Call)
		return ok && (call.Interface == nil || !call.Interface.Pure)
	})
}

// constructsWithEffects reports whether e has an implied DO whose items must each be computed once, and in order.
func constructsWithEffects(e ir.Expr) bool {
	return ir.Contains(e, func(part ir.Expr) bool { return ir.Is[*ir.ImpliedDo](part) && callsImpure(part) })
}

func takesArray(e ir.Expr) bool {
	call, ok := e.(*ir.Intrinsic)
	return ok && slices.ContainsFunc(call.Args, ir.IsArray)
}

func isScalarReduction(e ir.Expr) bool { return !ir.IsArray(e) && takesArray(e) && !ir.IsInquiry(e) }

// saved returns a temporary that holds a scalar.
func (x *expander) saved(e ir.Expr) ir.Expr {
	x.hoists = append(x.hoists, e)
	value := x.scalar(e)
	v := ir.VarOf(value)
	if v == nil || !v.Temporary {
		v = x.temporary("scalar", e.Type())
		x.add(build.Assign(v, value))
	}
	return ir.NewRef(v)
}

// constructed returns a temporary with the items of a short constructor. An implied DO stays.
func (x *expander) constructed(e *ir.Aggregate, stores []ir.Expr) ir.Expr {
	if loop := onlyImpliedDo(e); loop != nil {
		control := readsOf(nil, operandsOf(loop)[:len(operandsOf(loop))-1]...)
		require(!control.calls && !control.touches(stores))
		x.isImpure = x.isImpure || ir.HasEffects(loop.Items[0])
		return e
	}
	require(0 < len(e.Items) && len(e.Items) <= maxItems && !slices.ContainsFunc(e.Items, ir.IsArray))
	x.hoists = append(x.hoists, e)
	items := x.list("items", e.T.Element(), len(e.Items))
	for i, item := range e.Items {
		x.add(ir.NewAssign(ir.NewIndex(items, ir.NewInt(int64(i+1), ir.Int32)), x.scalar(item)))
	}
	return ir.NewRef(items)
}

// rereads reports whether an intrinsic may read one element of an argument for several of its own.
func rereads(call *ir.Intrinsic) bool {
	return slices.Contains([]string{"matmul", "spread", "cshift", "eoshift"}, call.Name)
}

// withHoistedArguments is hoisted for the arguments of a call. The costly ones that it rereads go into temporaries.
func (x *expander) withHoistedArguments(call *ir.Intrinsic, stores []ir.Expr) *ir.Intrinsic {
	changed := ir.Rebuild(call)
	changed.Args = nil
	for _, arg := range call.Args {
		if arg = x.hoisted(arg, stores); rereads(call) && isCostly(arg) {
			arg = x.stored(arg)
		}
		changed.Args = append(changed.Args, arg)
	}
	if slices.Equal(changed.Args, call.Args) {
		return call
	}
	return changed
}

func (x *expander) stored(e ir.Expr) ir.Expr {
	x.hoists = append(x.hoists, e)
	axes := x.newAxes(x.shapeOf(e))
	values := x.array("values", e.Type().Element(), axes)
	x.loops(axes, func() { x.add(ir.NewAssign(elementAt(values, axes), x.element(e, placeOf(axes)))) })
	return ir.NewRef(values)
}
