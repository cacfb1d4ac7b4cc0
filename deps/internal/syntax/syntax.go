// Package syntax answers the questions about variables, expressions and routines that need no analysis.
package syntax

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// IsDesignator reports whether e names storage.
func IsDesignator(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Ref:
		return e.Var.Storage != nil
	case *ir.Index:
		return e.Base.Type().Kind == ir.Pointer || IsDesignator(ir.Bare(e.Base))
	case *ir.Member:
		return IsDesignator(ir.Bare(e.Base))
	case *ir.Substring:
		return IsDesignator(e.Base)
	case *ir.Deref:
		return true
	}
	return false
}

// RootVar returns the variable that e is, or is a part of.
func RootVar(e ir.Expr) *ir.Var {
	switch e := e.(type) {
	case *ir.Ref:
		return e.Var
	case *ir.Index:
		if e.Base.Type().Kind != ir.Pointer {
			return RootVar(ir.Bare(e.Base))
		}
	case *ir.Member:
		return RootVar(ir.Bare(e.Base))
	case *ir.Substring:
		return RootVar(e.Base)
	case *ir.Paren:
		return RootVar(e.X)
	}
	return nil
}

// CalleeName returns nil for a call through a variable.
func CalleeName(call *ir.Call) *ir.RoutineRef {
	callee := ir.Bare(call.Callee)
	if decayed, ok := callee.(*ir.Convert); ok && decayed.Implicit {
		callee = ir.Bare(decayed.X)
	}
	name, _ := callee.(*ir.RoutineRef)
	return name
}

// HasStorage reports whether v is a variable, and neither nil nor a named constant.
func HasStorage(v *ir.Var) bool { return v != nil && v.Storage != nil }

// IsDummy reports whether v is a parameter that is passed by reference.
func IsDummy(v *ir.Var) bool { return HasStorage(v) && v.Storage.Class == ir.Reference }

// IsGlobal reports whether v is in COMMON, or is a global variable of C.
func IsGlobal(v *ir.Var) bool { return HasStorage(v) && v.Storage.Class == ir.Global }

// stackLimit is the size above which gfortran makes a local variable static, unless it compiles for OpenMP.
const stackLimit = 65536

// IsBig reports whether v is a local variable that is too big for gfortran's stack.
func IsBig(v *ir.Var) bool { return v.Local != nil && v.Local.Bytes > stackLimit }

// HasDeclaredSize reports whether an array's bounds can be believed. Old code
// declares a last dimension of 1 for an array of any length.
func HasDeclaredSize(array *ir.Type) bool {
	if array.Kind != ir.Array || len(array.Dims) == 0 {
		return false
	}
	last := array.Dims[len(array.Dims)-1]
	if last.Lower == nil || last.Upper == nil {
		return false
	}
	lower, _ := ir.IntValue(last.Lower)
	upper, known := ir.IntValue(last.Upper)
	return !known || upper != lower
}

// IsOpenEnded reports whether a variable may run on past its declared size.
func IsOpenEnded(v *ir.Var) bool {
	return v.Type.Size == 0 || v.Type.Kind == ir.Array && !HasDeclaredSize(v.Type)
}

// StatesItsSize reports whether all the declared elements of an array can be taken to exist.
// Of a dummy argument that is so only if the caller gives the last bound.
func StatesItsSize(v *ir.Var) bool {
	if !HasDeclaredSize(v.Type) {
		return false
	}
	_, constant := ir.IntValue(v.Type.Dims[len(v.Type.Dims)-1].Upper)
	return !IsDummy(v) || !constant
}

// VisitBounds calls visit on the variables that size a type.
func VisitBounds(t *ir.Type, visit func(*ir.Var)) {
	for ; t != nil; t = t.Elem {
		VisitVars(t.Len, visit)
		for _, d := range t.Dims {
			VisitVars(d.Start, visit)
			VisitVars(d.Lower, visit)
			VisitVars(d.Upper, visit)
		}
	}
}

// VisitVars calls visit on the variables and named constants in e, which may be nil.
func VisitVars(e ir.Expr, visit func(*ir.Var)) {
	ir.Contains(e, func(x ir.Expr) bool {
		if v := ir.VarOf(x); v != nil {
			visit(v)
		}
		return false
	})
}

// IsMain reports whether a program starts at r.
func IsMain(r *ir.Routine) bool { return r.Kind == ir.MainProgram || r.Symbol == "main" && !r.Private }

// HasEntry reports whether a routine has an ENTRY statement.
func HasEntry(r *ir.Routine) bool {
	return slices.ContainsFunc(r.Body, func(s ir.Stmt) bool {
		_, isEntry := s.(*ir.Entry)
		return isEntry
	})
}
