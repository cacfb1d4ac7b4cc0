package enable

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// Promote keeps in scalars the array elements that every iteration uses, and the
// variables that no clause may name.
//
//	DO I = 1, N                       S_VAL = S(J)
//	   S(J) = S(J) + A(I)     =>      DO I = 1, N
//	                                     S_VAL = S_VAL + A(I)
//	                                  S(J) = S_VAL
func Promote(n *pass.Nest) *pass.Rewrite {
	if len(n.Facts.Obstacles) > 0 || n.Facts.InspectsOverlap() {
		return nil
	}
	v := version.New(version.Promote)
	v.Trips = 1
	v.Presumed = n.Facts.Presumed
	v.Avoided = n.Facts.Avoided
	var before, after []ir.Stmt
	scalars, renamed := map[ir.Expr]ir.Expr{}, map[*ir.Var]ir.Expr{}
	keep := func(place ir.Expr) ir.Expr {
		scalar := ir.NewRef(v.Temporary(ir.FirstName(place)+"_val", place.Type()))
		before = append(before, ir.NewAssign(scalar, place))
		after = append(after, ir.NewAssign(place, scalar))
		return scalar
	}
	for _, element := range n.Facts.Elements {
		scalar := keep(element.Refs[0])
		for _, ref := range element.Refs {
			scalars[ref] = scalar
			if name := ir.VarOf(ref); name != nil {
				renamed[name] = scalar // Refs has only the first of a statement's reads of a variable
			}
		}
	}
	for _, scalar := range unlistableScalars(n) {
		renamed[scalar] = keep(ir.NewRef(scalar))
	}
	for _, optional := range optionalScalars(n) {
		name := ir.NewRef(optional)
		scalar := ir.NewRef(v.Temporary(optional.Name+"_val", optional.Type))
		present := deps.Prerequisites(name)[0]
		before = append(before, ir.NewAssign(scalar, build.Constant(0, optional.Type)))
		before = append(before, build.When(present, []ir.Stmt{ir.NewAssign(scalar, name)})...)
		after = append(after, build.When(present, []ir.Stmt{ir.NewAssign(name, scalar)})...)
		renamed[optional] = scalar
	}
	if len(before) == 0 {
		return nil
	}
	for name := range renamed {
		if deps.NeedsAttributes(n.Loop.Body, name) {
			return nil
		}
	}
	loop, ok := build.RewriteLoop(n.Loop, func(e ir.Expr) ir.Expr {
		if scalar := scalars[e]; scalar != nil {
			return scalar
		}
		if inquiry, ok := e.(*ir.Intrinsic); ok && slices.Contains(statusInquiries, inquiry.Name) {
			return e
		}
		return renamed[ir.VarOf(e)]
	})
	if !ok || len(n.Facts.Carried) > 0 && len(n.Facts.Avoided) > 0 || n.HasAliasedDependence() {
		return nil
	}
	v.Require(n.Facts.Condition)
	return &pass.Rewrite{Version: v, Before: before, Loop: loop, After: after}
}

// statusInquiries are put to a variable itself, and not to the scalar that holds its value.
var statusInquiries = []string{"present", "allocated", "associated"}

func unlistableScalars(n *pass.Nest) []*ir.Var {
	return slices.DeleteFunc(treatedScalars(n), func(v *ir.Var) bool { return !v.Unlistable || v.Optional })
}

// optionalScalars returns the optional results among those. Their intent shows that they may be stored again.
func optionalScalars(n *pass.Nest) []*ir.Var {
	return slices.DeleteFunc(treatedScalars(n), func(v *ir.Var) bool {
		isResult := v.Intent == ir.IntentOut || v.Intent == ir.IntentInOut
		return !v.Omittable || !isResult || v.Allocatable || !n.Facts.IsNamedOnly(v) || n.Routine.Hidden["present"]
	})
}

// treatedScalars returns those that need a clause.
func treatedScalars(n *pass.Nest) (vars []*ir.Var) {
	for _, private := range n.Facts.Private {
		if !private.Hidden {
			vars = append(vars, private.Var)
		}
	}
	for _, reduction := range n.Facts.Reductions {
		vars = append(vars, reduction.Var)
	}
	for _, induction := range n.Facts.Inductions {
		vars = append(vars, induction.Var)
	}
	return slices.DeleteFunc(vars, func(v *ir.Var) bool {
		return v.Pointer || !v.Type.IsScalar() || ir.IsIndexIn(n.Loop.Body, v)
	})
}
