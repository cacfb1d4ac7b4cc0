package scalarize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file spells assignments, with the allocation that they may do, and calls of elemental subroutines.

func (x *expander) assignment(s *ir.Assign) {
	require(storesPlainly(s) && pathOf(s.Target).root != nil)
	if !ir.IsArray(s.Target) {
		if call, ok := s.Value.(*ir.Intrinsic); ok && ir.IsReduction(call) {
			x.add(&ir.Assign{Target: s.Target, Value: x.reduce(x.withHoistedArguments(call, nil), nil)})
		} else {
			x.add(&ir.Assign{Target: s.Target, Value: x.scalar(s.Value)})
		}
		return
	}
	stores := []ir.Expr{s.Target}
	target, value := x.hoisted(s.Target, stores), x.hoisted(s.Value, stores)
	plain := ir.Rebuild(s)
	plain.Target, plain.Value, plain.Generated = target, value, false
	shape := x.commonShape(sidesOf(plain))
	x.shape = shape
	loops := x.apart(func() {
		axes := x.newAxes(shape)
		x.store(axes, unmasked, func() (ir.Expr, ir.Expr) {
			return x.element(target, placeOf(axes)), x.element(value, placeOf(axes))
		})
	})
	if !mayReallocate(s) {
		x.add(loops...)
		return
	}
	x.add(&ir.If{Cond: x.conforms(target, value), Then: loops, Else: []ir.Stmt{plain}})
	x.allocation = x.firstAllocation(target, value, shape)
}

// storesPlainly reports whether an assignment is of numbers, or of records that are no more than their bytes.
func storesPlainly(s *ir.Assign) bool {
	to, from := s.Target.Type().Element(), s.Value.Type().Element()
	return to.IsScalar() || isPlainRecord(to) && isPlainRecord(from) && !ir.Contains(s.Value, repeatsCall)
}

func isPlainRecord(t *ir.Type) bool {
	isOther := func(f *ir.Field) bool {
		return f.Pointer || f.Allocatable || !f.Type.Element().IsScalar() && !isPlainRecord(f.Type.Element())
	}
	return t.Kind == ir.Struct && t.Symbol != "" && !t.RunsCode && !slices.ContainsFunc(t.Fields, isOther)
}

// repeatsCall reports whether e constructs a record from an array that a call makes, which each element would repeat.
func repeatsCall(e ir.Expr) bool {
	record, ok := e.(*ir.Aggregate)
	return ok && !ir.IsArray(e) && slices.ContainsFunc(record.Items, func(item ir.Expr) bool {
		return ir.IsArray(item) && (ir.HasEffects(item) || ir.Contains(item, takesArray))
	})
}

// firstAllocation returns the statement for [ir.ArrayStatement.Allocation], or nil.
func (x *expander) firstAllocation(target, value ir.Expr, shape []extent) ir.Stmt {
	v := ir.VarOf(target)
	if v == nil || x.allocated[v] || len(x.hoists) > 0 || v.Storage.Class != ir.Automatic && v.Intent != ir.IntentOut {
		return nil
	}
	if ir.Mentions(value, v) {
		return nil // it must be allocated already, or the value asks whether it is
	}
	binding := ir.Binding{Object: target}
	for dim, e := range shape {
		if whole := wholeArray(value); whole != nil {
			if lower := x.lowerBound(whole, dim); !lower.isNumber() || lower.number != 1 {
				return nil
			}
		}
		binding.Bounds = append(binding.Bounds, ir.Dim{Upper: e.count.expr()})
	}
	allocate := &ir.Opaque{What: "ALLOCATE", Action: ir.Allocates, Bindings: []ir.Binding{binding}}
	allocate.Operands = []ir.Expr{target}
	for _, d := range binding.Bounds {
		allocate.Operands = append(allocate.Operands, d.Upper)
	}
	return &ir.If{Cond: ir.NewNot(x.intrinsic("allocated", ir.Bool, target)), Then: []ir.Stmt{allocate}, Short: true}
}

// wholeArray returns the array whose bounds a compiler may pass on with a value, or nil.
func wholeArray(value ir.Expr) ir.Expr {
	switch value.(type) {
	case *ir.Convert, *ir.Paren, *ir.Unary:
		return wholeArray(operandsOf(value)[0])
	case *ir.Ref, *ir.Member:
		if rankedBase(value) == nil {
			return value
		}
	}
	return nil
}

// sidesOf returns the sides that give an assignment its shape.
func sidesOf(s *ir.Assign) []ir.Expr {
	if mayReallocate(s) {
		return []ir.Expr{s.Value}
	}
	return []ir.Expr{s.Target, s.Value}
}

// mayReallocate reports whether an assignment may give its target another shape.
func mayReallocate(s *ir.Assign) bool {
	member, _ := s.Target.(*ir.Member)
	v := ir.VarOf(s.Target)
	isAllocatable := v != nil && v.Allocatable || member != nil && member.Field.Allocatable
	return isAllocatable && ir.IsArray(s.Value) && !hasShapeOf(s.Value, s.Target)
}

// hasShapeOf reports whether e combines all of an array, element by element, with other values.
func hasShapeOf(e, array ir.Expr) bool {
	has := func(operand ir.Expr) bool { return hasShapeOf(operand, array) }
	switch e := e.(type) {
	case *ir.Paren, *ir.Unary, *ir.Binary, *ir.Convert:
		return slices.ContainsFunc(operandsOf(e), has)
	case *ir.Intrinsic:
		return isElemental(e) && slices.ContainsFunc(e.Args, has)
	case *ir.Call:
		return e.Elemental && slices.ContainsFunc(e.Args, has)
	}
	return ir.IsArray(e) && ir.Same(e, array)
}

// conforms returns the test that an allocatable array already has the shape of a value.
func (x *expander) conforms(target, value ir.Expr) ir.Expr {
	test := x.intrinsic("allocated", ir.Bool, target)
	for dim, e := range x.shapeOf(value) {
		test = ir.Join(ir.AndThen, test, arithmetic(ir.Eq, x.inquiry("size", target, dim), e.count.expr()))
	}
	return test
}

// call spells a call of an elemental subroutine. The language forbids its variables to overlap; a value must not
// depend on them.
func (x *expander) call(call *ir.Call) {
	var stores []ir.Expr
	for i, arg := range call.Args {
		require(call.Interface != nil && call.Interface.Params[i] != nil)
		if pathOf(arg).root != nil && call.Interface.Params[i].Intent != ir.IntentIn {
			stores = append(stores, arg)
		}
	}
	for _, arg := range call.Args {
		used := readsOf(nil, arg)
		if slices.Contains(stores, arg) {
			used.paths = used.paths[1:]
		}
		require(!used.calls && !used.touches(stores))
		// An impure routine may change what its arguments are computed from.
		require(call.Interface.Pure || !slices.ContainsFunc(used.paths, path.isVisible))
		require(!ir.Contains(arg, isScalarReduction))
	}
	axes := x.newAxes(x.commonShape(call.Args))
	x.loops(axes, func() { x.add(&ir.Eval{X: x.elementalCall(call, placeOf(axes))}) })
}
