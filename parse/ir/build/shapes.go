package build

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file asks Fortran's variables about themselves.

// inquiry returns an intrinsic of type t that looks at no value of its arguments.
func inquiry(name string, t *ir.Type, args ...ir.Expr) ir.Expr {
	return &ir.Intrinsic{Typed: ir.Typed{T: t}, Name: name, Args: args}
}

// ActualBounds returns the bounds that an array has at run time.
func ActualBounds(array ir.Expr) (bounds []ir.Dim) {
	for i, d := range array.Type().Dims {
		dim := ir.NewInt(int64(i+1), ir.Int32)
		actual := ir.Dim{Lower: inquiry("lbound", ir.Int32, array, dim), Upper: inquiry("ubound", ir.Int32, array, dim)}
		for _, lower := range []ir.Expr{d.Lower, d.Start} {
			if _, ok := ir.Literal(lower); ok {
				actual.Lower = lower
			}
		}
		bounds = append(bounds, actual)
	}
	return bounds
}

var inquiries = strings.Fields("size lbound ubound shape allocated associated present is_contiguous")

// InquiredOf returns the variable whose shape or existence e asks for, and whose values it does not; or nil.
func InquiredOf(e ir.Expr) *ir.Var {
	if call, ok := e.(*ir.Intrinsic); ok && slices.Contains(inquiries, call.Name) && len(call.Args) > 0 {
		if v := ir.VarOf(call.Args[0]); v != nil && !ir.MentionsAny(&ir.Intrinsic{Args: call.Args[1:]}, []*ir.Var{v}) {
			return v
		}
	}
	return nil
}

// AutomaticArraysInTeams lists the arrays that BLOCK constructs size at run time, inside the parallel regions of list.
// gfortran would keep their bounds where all threads share them, so they have to become allocatable.
func AutomaticArraysInTeams(list []ir.Stmt) (arrays []*ir.Var) {
	ir.Walk(list, func(s ir.Stmt) bool {
		directive, ok := s.(*ir.OpenMP)
		if !ok || !directive.StartsTeam() {
			return true
		}
		for _, v := range ir.LocalsOf(directive.Body) {
			if IsAutomaticInBlock(v) {
				arrays = ir.AppendNew(arrays, v)
			}
		}
		return false
	})
	return arrays
}

// IsAutomaticInBlock reports whether v is such an array.
func IsAutomaticInBlock(v *ir.Var) bool {
	isSizedLate := v.Type.Kind == ir.Array && v.Type.Size == 0 && !v.Allocatable && !v.Pointer
	return isSizedLate && !v.Temporary && v.Local != nil && v.Local.IsInBlock && v.Local.Bytes == 0
}
