package syntax

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file answers questions about Fortran's allocatables, pointers and derived types.

// HasDescriptor reports whether an array's bounds come with it, and not from its declaration.
func HasDescriptor(t *ir.Type) bool {
	return t.Kind == ir.Array && len(t.Dims) > 0 && t.Dims[0].Lower == nil && t.Dims[0].Upper == nil
}

// IsAssumedShape reports whether a dummy argument takes its extents from the caller.
func IsAssumedShape(v *ir.Var) bool { return IsDummy(v) && HasDescriptor(v.Type) && !v.Allocatable }

// IsDerived reports whether t is a derived type of Fortran.
func IsDerived(t *ir.Type) bool { return t.Kind == ir.Struct && (t.Symbol != "" || t.Polymorphic) }

// DeclaredType returns the type of the last name in a designator, whatever the rank of what precedes it.
func DeclaredType(e ir.Expr) *ir.Type {
	if member, ok := e.(*ir.Member); ok {
		return member.Field.Type
	}
	return e.Type()
}

var inquiries = []string{"size", "lbound", "ubound", "shape", "allocated", "associated", "present", "is_contiguous"}

// Subject returns the designator whose shape or status e asks for, or nil. Such an inquiry reads none of its elements.
func Subject(e ir.Expr) ir.Expr {
	call, ok := e.(*ir.Intrinsic)
	if !ok || call.IsUsers || !slices.Contains(inquiries, call.Name) || !IsDesignator(call.Args[0]) {
		return nil
	}
	return call.Args[0]
}

// AsksType reports whether e is HUGE or the like, which evaluates nothing.
func AsksType(e ir.Expr) bool {
	call, ok := e.(*ir.Intrinsic)
	return ok && !call.IsUsers && slices.Contains([]string{"huge", "tiny", "epsilon", "kind"}, call.Name)
}

// VisitSubscripts calls visit on the expressions that select a designator's part.
func VisitSubscripts(e ir.Expr, visit func(ir.Expr)) {
	for _, part := range ir.Path(e)[1:] {
		ir.Operands(part, func(operand ir.Expr) {
			if operand != ir.Parent(part) {
				visit(operand)
			}
		})
	}
}

// VisitEvaluated calls visit on what an inquiry does evaluate.
func VisitEvaluated(inquiry ir.Expr, visit func(ir.Expr)) {
	subject := Subject(inquiry)
	VisitSubscripts(subject, visit)
	ir.Operands(inquiry, func(operand ir.Expr) {
		if operand != subject {
			visit(operand)
		}
	})
}

// anyPart reports whether a test holds for a type, or for that of a component which is not behind a pointer.
func anyPart(t *ir.Type, holds func(*ir.Type) bool) bool {
	var seen []*ir.Type
	var search func(*ir.Type) bool
	search = func(t *ir.Type) bool {
		if t = t.Element(); t.Kind != ir.Struct || slices.Contains(seen, t) {
			return holds(t)
		}
		seen = append(seen, t)
		return holds(t) || slices.ContainsFunc(t.Fields, func(f *ir.Field) bool { return !f.Pointer && search(f.Type) })
	}
	return search(t)
}

// MayFinalize reports whether the end of an object may call a routine of the program.
func MayFinalize(t *ir.Type) bool {
	return anyPart(t, func(t *ir.Type) bool { return t.RunsCode || t.Polymorphic })
}

// HoldsPointer reports whether an object may be a pointer, or have one in it.
func HoldsPointer(t *ir.Type) bool {
	return anyPart(t, func(t *ir.Type) bool {
		isPointer := func(f *ir.Field) bool { return f.Pointer }
		return t.Kind == ir.Pointer || t.Polymorphic || slices.ContainsFunc(t.Fields, isPointer)
	})
}

// IsFinalized reports whether the start or the end of its scope may call a routine for a variable.
func IsFinalized(v *ir.Var) bool {
	isEnded := HasStorage(v) && (v.Storage.Class == ir.Automatic || IsDummy(v) && v.Intent == ir.IntentOut)
	return isEnded && v.Selector == nil && MayFinalize(v.Type)
}

// IsModelled reports whether a statement does no more than its Action says.
func IsModelled(s *ir.Opaque) bool {
	return s.Action != ir.Unmodelled && !slices.ContainsFunc(s.Bindings, func(b ir.Binding) bool {
		t := b.Object.Type().Element()
		return t.Kind == ir.Unknown || s.Action == ir.Deallocates && MayFinalize(t)
	})
}

// Reports returns the STAT= and the ERRMSG= of a modelled statement.
func Reports(s *ir.Opaque) []ir.Expr {
	return slices.DeleteFunc([]ir.Expr{s.Status, s.Message}, func(e ir.Expr) bool { return e == nil })
}
