package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file keeps the shape and the allocation status of a variable, as a loop sees them, when threads get copies.
//
//	DO J = 1, N                          IF (ALLOCATED(W)) THEN
//	   CALL FILL(W)              =>         ALLOCATE (W_OWN(LBOUND(W,1):UBOUND(W,1)))
//	   Y(J) = W(SIZE(W))                    ...  Y(J) = W_OWN(SIZE(W))

// ownsDescriptor reports whether each iteration allocates a variable, or makes it point somewhere, for itself.
func ownsDescriptor(private deps.Private) bool {
	return (private.Var.Allocatable || private.Var.Pointer) && private.Bounds == nil
}

// whyNoCopy says what keeps objects of a type from being made for each thread, if anything.
func whyNoCopy(private deps.Private) string {
	switch t := private.Var.Type.Element(); {
	case private.Var.Pointer && ownsDescriptor(private) && !t.Polymorphic && t.Kind != ir.Character:
		return ""
	case t.Polymorphic:
		return "but it is polymorphic"
	case t.RunsCode:
		return "but its type has a final procedure or a defined assignment"
	case t.Deep:
		return "but its type has allocatable components"
	case t.Kind == ir.Character && t.Size == 0 && ownsDescriptor(private):
		return "but gfortran would share its length"
	case t.Kind == ir.Struct && t.Size == 0:
		return "but its size is not known"
	}
	return ""
}

func mayLackStorage(v *ir.Var) bool { return deps.Prerequisites(ir.NewRef(v)) != nil }

// requireExistence tests, before anything measures v, that there is something to copy.
func (t *team) requireExistence(v *ir.Var) {
	for _, test := range slices.Backward(deps.Prerequisites(ir.NewRef(v))) {
		isSame := func(other ir.Expr) bool { return ir.Same(test, other) }
		if !slices.ContainsFunc(ir.Conjuncts(t.Presumed), isSame) {
			t.Presumed = ir.Join(ir.AndThen, test, t.Presumed)
		}
	}
}

// renaming puts own in the place of v, except where only the shape of v or its existence matters.
func renaming(v, own *ir.Var) func(ir.Expr) ir.Expr {
	return func(e ir.Expr) ir.Expr {
		if build.InquiredOf(e) == v {
			return e
		}
		return build.Renaming(v, own)(e)
	}
}

// showsBounds reports whether list would notice if an array ended after the last element that it touches.
func showsBounds(list []ir.Stmt, v *ir.Var) (shows bool) {
	var inspect func(e ir.Expr) bool
	inspect = func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Index:
			if ir.VarOf(e.Base) == v {
				slowest, isRange := e.Subs[len(e.Subs)-1].(*ir.Triplet)
				shows = shows || isRange && slowest.Hi == nil
				inspectAll(e.Subs, inspect)
				return false
			}
		case *ir.Call:
			for i, arg := range e.Args {
				if ir.VarOf(arg) != v || takesShape(e, i) {
					ir.Inspect(arg, inspect)
				}
			}
			return false
		}
		shows = shows || ir.VarOf(e) == v
		return build.InquiredOf(e) != v
	}
	ir.WalkExprs(list, inspect)
	return shows
}

func inspectAll(list []ir.Expr, visit func(ir.Expr) bool) {
	for _, e := range list {
		ir.Inspect(e, visit)
	}
}

// takesShape reports whether a call passes more of an array than its address.
func takesShape(call *ir.Call, i int) bool {
	if call.Interface == nil || i >= len(call.Interface.Params) || call.Interface.Params[i] == nil {
		return call.NeedsInterface
	}
	dims := call.Interface.Params[i].Type.Dims
	return len(dims) == 0 || dims[0].Lower == nil
}

// shapeOfCopy returns that which the analysis asks for, or the whole array's if the loop can tell the two apart.
func (t *team) shapeOfCopy(private deps.Private) deps.Copy {
	shape, v := private.Copy, private.Var
	mayShow := t.n.Routine.Scope != nil && shape.Bounds != nil && !shape.Whole &&
		shape.View == nil && shape.Parting == nil
	if !mayShow || v.Type.Kind != ir.Array || private.Checked {
		return shape
	}
	last := v.Type.Dims[len(v.Type.Dims)-1]
	isAssumedSize := last.Lower != nil && last.Upper == nil
	if !isAssumedSize && (private.Hidden && v.Type.Size == 0 || showsBounds(t.loop.Body, v)) {
		shape.Bounds, shape.Whole = build.ActualBounds(ir.NewRef(v)), true
	}
	return shape
}
