package stack

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file works out the shapes that the compiler knows: those of array values whose bounds are all constants.

// extentsOf returns the shape of an array value, if the compiler knows it. Where only the product counts it may be
// flat.
func extentsOf(e ir.Expr) (extents []float64, fixed bool) {
	if component, ok := e.(*ir.Member); ok && ir.IsArray(component.Base) {
		return extentsOf(component.Base)
	}
	if !ir.IsArray(e) {
		return nil, false
	}
	switch e := e.(type) {
	case *ir.Index:
		if !isWhole(e.Base) {
			return extentsOf(e.Base)
		}
		return sectionExtents(e)
	case *ir.Intrinsic:
		if extents, fixed, known := intrinsicExtents(e); known {
			return extents, fixed
		}
	case *ir.ImpliedDo:
		length, fixed := rangeLength(e.Lo, e.Hi, e.Step)
		return []float64{length * float64(len(e.Items))}, fixed
	case *ir.Ref, *ir.Member, *ir.Call:
		return declaredExtents(e)
	}
	ir.Operands(e, func(x ir.Expr) {
		if !fixed {
			extents, fixed = extentsOf(x)
		}
	})
	return extents, fixed
}

func declaredExtents(e ir.Expr) (extents []float64, fixed bool) {
	for _, d := range e.Type().Dims {
		length, ok := rangeLength(d.Lower, d.Upper, nil)
		if v := ir.VarOf(e); !ok && v != nil && v.Local != nil && v.Local.Bytes > 0 {
			return []float64{float64(v.Local.Bytes / max(v.Type.Element().Size, 1))}, true
		} else if !ok {
			return nil, false
		}
		extents = append(extents, length)
	}
	return extents, true
}

func rangeLength(lo, hi, step ir.Expr) (float64, bool) {
	first, okFirst := ir.IntValue(lo)
	last, okLast := ir.IntValue(hi)
	stride, okStride := ir.IntValue(step)
	if step == nil {
		stride = 1
		okStride = true
	}
	if !okFirst || !okLast || !okStride || stride == 0 {
		return 0, false
	}
	return float64(max((last-first)/stride+1, 0)), true
}

func sectionExtents(e *ir.Index) (extents []float64, fixed bool) {
	for i, sub := range e.Subs {
		var length float64
		switch triplet, ok := sub.(*ir.Triplet); {
		case ok:
			d := e.Base.Type().Dims[i]
			length, fixed = rangeLength(cmp.Or(triplet.Lo, d.Lower), cmp.Or(triplet.Hi, d.Upper), triplet.Step)
		case ir.IsArray(sub):
			var vector []float64
			vector, fixed = extentsOf(sub)
			if fixed {
				length = vector[0]
			}
		default:
			continue
		}
		if !fixed {
			return nil, false
		}
		extents = append(extents, length)
	}
	return extents, fixed
}

// intrinsicExtents knows the functions whose result may be bigger than any argument.
func intrinsicExtents(e *ir.Intrinsic) (extents []float64, fixed, known bool) {
	first, fixed := extentsOf(e.Args[0])
	switch {
	case e.Name == "matmul":
		second, fixedToo := extentsOf(e.Args[1])
		if !fixed || !fixedToo {
			return nil, false, true
		}
		return slices.Concat(first[:len(first)-1], second[1:]), true, true
	case e.Name == "spread" && len(e.Args) > 2:
		copies, ok := ir.IntValue(e.Args[2])
		return append(first, float64(copies)), ok && (fixed || !ir.IsArray(e.Args[0])), true
	case e.Name == "reshape":
		shape, ok := e.Args[1].(*ir.Aggregate)
		if !ok {
			return first, fixed, true
		}
		for _, item := range shape.Items {
			length, constant := ir.IntValue(item)
			extents = append(extents, float64(length))
			ok = ok && constant
		}
		return extents, ok, true
	case e.Name == "transpose":
		slices.Reverse(first)
		return first, fixed, true
	}
	return nil, false, false
}
