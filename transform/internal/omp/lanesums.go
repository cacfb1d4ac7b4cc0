package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/partial"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file fits sums in vector lanes to short loops, where clearing and adding up the lanes is much of the time.

// AddsInLanes reports whether an innermost loop of a nest would get vectors for its sums, if it stayed as it is.
func AddsInLanes(n *pass.Nest, loop *ir.Loop) bool {
	inner := Inside(n, n.NewNest(n.Scope, loop, &pass.Effort{}))
	return InnerDirective(inner) != nil || FreedForLanes(inner) != nil
}

// sumWidth returns the clause that keeps a sum of single-precision terms to one register of double-precision lanes.
// A compiler would fill the widest register with terms, and leave up to 15 of them to a slow loop at the end.
func sumWidth(n *pass.Nest) []ir.Clause {
	const lanes = 8
	isWideSum := func(r deps.Reduction) bool {
		return r.Op == "+" && r.Var.Type.IsFloat() && !partial.IsSingle(r.Var.Type)
	}
	isSingle := func(e ir.Expr) bool { return partial.IsSingle(e.Type()) }
	if n.Machine.Vector < lanes*ir.Float64.Size || len(n.Facts.Carried) > 0 || n.Facts.Strides().UnitStores ||
		!slices.ContainsFunc(n.Facts.Reductions, isWideSum) || !ir.ContainsExpr(n.Loop.Body, isSingle) {
		return nil
	}
	return []ir.Clause{{Name: "simdlen", Arg: ir.NewInt(lanes, ir.Int32)}}
}

// leavingShortSums sends the short runs of an inner loop to the plain loop, if its version, which may be nil, has one.
func leavingShortSums(n *pass.Nest, v *version.Version) *version.Version {
	if v != nil && v.Succeeds != nil && n.InRegion && n.MinWork > 0 && n.Levels()[0].Known < 0 {
		v.NeedTrips(cost.SumTrips)
	}
	return v
}
