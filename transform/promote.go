package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// promote keeps in scalars the array elements that every iteration uses, and the
// variables that no clause may name.
func (n *nest) promote() *version {
	if len(n.facts.Obstacles) > 0 || n.facts.Rows != nil {
		return nil
	}
	v := newVersion("promote")
	v.trips, v.presumed, v.avoided = 1, n.facts.Presumed, n.facts.Avoided
	var before, after []ir.Stmt
	scalars, renamed := map[ir.Expr]ir.Expr{}, map[*ir.Var]ir.Expr{}
	keep := func(place ir.Expr) ir.Expr {
		scalar := ir.NewRef(v.temporary(ir.FirstName(place)+"_val", place.Type()))
		before, after = append(before, ir.NewAssign(scalar, place)), append(after, ir.NewAssign(place, scalar))
		return scalar
	}
	for _, element := range n.facts.Elements {
		scalar := keep(element.Refs[0])
		for _, ref := range element.Refs {
			scalars[ref] = scalar
			if name := ir.VarOf(ref); name != nil {
				renamed[name] = scalar // Refs has only the first of a statement's reads of a variable
			}
		}
	}
	for _, scalar := range n.unlistableScalars() {
		renamed[scalar] = keep(ir.NewRef(scalar))
	}
	if len(before) == 0 {
		return nil
	}
	loop, ok := build.RewriteLoop(n.loop, func(e ir.Expr) ir.Expr {
		if scalar := scalars[e]; scalar != nil {
			return scalar
		}
		return renamed[ir.VarOf(e)]
	})
	if !ok || len(n.facts.Carried) > 0 && len(n.facts.Avoided) > 0 ||
		slices.ContainsFunc(n.facts.Carried, func(d *deps.Dependence) bool { return d.Aliased }) {
		return nil
	}
	v.require(n.facts.Condition)
	return n.retry(v, before, loop, after)
}

func (n *nest) unlistableScalars() (vars []*ir.Var) {
	for _, private := range n.facts.Private {
		if !private.Hidden {
			vars = append(vars, private.Var)
		}
	}
	for _, reduction := range n.facts.Reductions {
		vars = append(vars, reduction.Var)
	}
	for _, induction := range n.facts.Inductions {
		vars = append(vars, induction.Var)
	}
	return slices.DeleteFunc(vars, func(v *ir.Var) bool {
		return !v.Unlistable || v.Optional || !v.Type.IsScalar() || ir.IsIndexIn(n.loop.Body, v)
	})
}
