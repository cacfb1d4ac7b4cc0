package build

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file sizes, allocates and fills arrays.

// OnHeap returns a temporary array that a block allocates.
func OnHeap(hint string, t *ir.Type) *ir.Var {
	v := ir.NewTemporary(hint, t)
	v.OnHeap = true
	return v
}

// Allocating returns a block that allocates those of locals that are on the heap, and body for it given the test that
// it could.
func Allocating(locals []*ir.Var, body func(succeeded ir.Expr) []ir.Stmt) []ir.Stmt {
	status := ir.NewTemporary("istat", ir.Int32)
	code := body(Compare(ir.Eq, ir.NewRef(status), 0))
	return []ir.Stmt{&ir.Block{Locals: append(slices.Clip(locals), status), Status: status, Body: code}}
}

// WithArrays runs body with arrays from the heap, or else clears ok.
func WithArrays(ok *ir.Var, arrays []*ir.Var, body []ir.Stmt) []ir.Stmt {
	return Allocating(arrays, func(succeeded ir.Expr) []ir.Stmt {
		return append([]ir.Stmt{Assign(ok, succeeded)}, When(ir.NewRef(ok), body)...)
	})
}

func SumOf(sum, term ir.Expr) ir.Expr {
	if sum == nil {
		return term
	}
	return Plus(sum, term)
}

// BytesOf returns the size of a type, as a 64-bit integer.
func BytesOf(t *ir.Type) ir.Expr {
	fixed, varying := t.Element().Size, []ir.Expr(nil)
	for ; t.Kind == ir.Array; t = t.Elem {
		for _, d := range t.Dims {
			length := ExtentOf(d)
			if value, ok := ir.Literal(length); ok {
				fixed *= max(value, 0)
			} else {
				varying = append(varying, ir.NewConvert(length, ir.Int64))
			}
		}
	}
	bytes := ir.NewInt(fixed, ir.Int64)
	for _, length := range varying {
		bytes = Times(bytes, length)
	}
	return bytes
}

func ExtentOf(d ir.Dim) ir.Expr {
	t := d.Upper.Type()
	return ir.Offset(Minus(ir.NewConvert(d.Upper, t), ir.NewConvert(d.Lower, t)), 1)
}

// EachElement returns loops over every element of an array. body is given a way
// to name the present element in any array of that shape.
func EachElement(array *ir.Var, body func(element func(*ir.Var) ir.Expr) []ir.Stmt) []ir.Stmt {
	var indexes []*ir.Var
	var dims []ir.Dim
	var groups [][]ir.Expr
	for t := array.Type; t.Kind == ir.Array; t = t.Elem {
		var subs []ir.Expr
		for _, d := range slices.Backward(t.Dims) {
			index := ir.NewTemporary(fmt.Sprintf("ie%d", len(indexes)+1), d.Upper.Type())
			indexes, dims, subs = append(indexes, index), append(dims, d), slices.Insert(subs, 0, ir.NewRef(index))
		}
		groups = append(groups, subs)
	}
	code := body(func(v *ir.Var) ir.Expr {
		e := ir.NewRef(v)
		for _, subs := range groups {
			e = &ir.Index{Typed: ir.Typed{T: e.Type().Elem}, Base: e, Subs: subs}
		}
		return e
	})
	for i, d := range slices.Backward(dims) {
		code = []ir.Stmt{Count(indexes[i], d.Lower, d.Upper, code...)}
	}
	return Scoped(indexes, code)
}

// NumericBounds spells bounds without the constants of the routine that declared them.
func NumericBounds(bounds []ir.Dim) []ir.Dim {
	bounds = slices.Clone(bounds)
	for i, d := range bounds {
		lower, _ := ir.IntValue(d.Lower)
		upper, _ := ir.IntValue(d.Upper)
		bounds[i] = ir.Dim{Lower: ir.NewInt(lower, ir.Int32), Upper: ir.NewInt(upper, ir.Int32)}
	}
	return bounds
}

// WithoutNames spells a type of constant size without the constants of the routine that declared it.
func WithoutNames(t *ir.Type) *ir.Type {
	plain := t.Unqualified()
	if plain.Dims = NumericBounds(t.Dims); t.Kind != ir.Struct {
		plain.Spelling, plain.Len = "", nil
	}
	if t.Kind == ir.Array {
		plain.Elem = WithoutNames(t.Elem)
	}
	return plain
}
