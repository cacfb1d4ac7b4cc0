package ir

import "slices"

// This file answers questions about designators: the names of variables and of their parts, such as A(I)%B(1:2).

// Parent returns the designator of which e is a part, or nil.
func Parent(e Expr) Expr {
	switch e := e.(type) {
	case *Index:
		return e.Base
	case *Member:
		return e.Base
	case *Substring:
		return e.Base
	}
	return nil
}

// Path returns a designator's name and each longer part of it, in that order.
func Path(e Expr) (path []Expr) {
	for ; e != nil; e = Parent(e) {
		path = append(path, e)
	}
	slices.Reverse(path)
	return path
}

// LeadingVar returns the variable whose name a designator starts with, or nil. It may be a pointer to the object.
func LeadingVar(e Expr) *Var {
	if parent := Parent(Bare(e)); parent != nil {
		return LeadingVar(parent)
	}
	return VarOf(e)
}

// IsArray reports whether e, which may be nil, stands for a whole array or a section.
func IsArray(e Expr) bool { return e != nil && e.Type().Kind == Array }

// IsPointer reports whether e is the name of a Fortran POINTER, or a pointer component.
func IsPointer(e Expr) bool {
	if member, ok := e.(*Member); ok {
		return member.Field.Pointer
	}
	v := VarOf(e)
	return v != nil && v.Pointer
}

// IsAllocatable reports whether e is the whole of an allocatable variable or component.
func IsAllocatable(e Expr) bool {
	if member, ok := e.(*Member); ok {
		return member.Field.Allocatable
	}
	v := VarOf(e)
	return v != nil && v.Allocatable
}

// IsDeferred reports whether e is a whole allocatable or pointer.
func IsDeferred(e Expr) bool { return IsPointer(e) || IsAllocatable(e) }
