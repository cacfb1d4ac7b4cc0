package ir

import "slices"

// Action is what an [Opaque] statement does, if that is no more than to give objects storage or names.
type Action uint8

const (
	// Unmodelled statements may do anything.
	Unmodelled Action = iota
	Allocates
	Deallocates
	// Points is a pointer assignment, or NULLIFY.
	Points
	// Associates runs its one body with the names of its Bindings.
	Associates
	// Selects runs at most one of its Bodies, by the type of an object. Each has a Binding of its own.
	Selects
)

// Binding is what such a statement does to one object. What it evaluates is among the statement's Operands too.
type Binding struct {
	// Object is a whole allocatable or pointer, or a name that a construct declares.
	Object Expr
	// Bounds are those written after the object. A bound that is left out is nil.
	Bounds []Dim
	// Source is the target, the selector, or the SOURCE= or MOLD= of an allocation. It may be nil.
	Source Expr
	// Type is the one that an ALLOCATE or a type guard names, or nil. It is Polymorphic after CLASS IS.
	Type *Type
}

// readsMissing reports whether the top node of e touches a scalar that may be absent, or have no storage. The bounds of
// an array that has none are wrong, but they can be read.
func readsMissing(e Expr) bool {
	isScalar := e.Type().Kind != Array
	switch e := e.(type) {
	case *Ref:
		return isScalar && (e.Var.Allocatable || e.Var.Pointer || e.Var.Omittable)
	case *Member:
		return isScalar && (e.Field.Allocatable || e.Field.Pointer)
	case *Intrinsic:
		isOmittable := func(arg Expr) bool { return VarOf(arg) != nil && VarOf(arg).Omittable }
		return e.Name != "present" && slices.ContainsFunc(e.Args, isOmittable)
	}
	return false
}
