package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// tripsBesideFirst is the length from which an iteration on its own costs little of what threads gain.
const tripsBesideFirst = 8

// PeelFirstCall runs the first iteration alone, if a callee initializes itself on its first call, and shares the rest.
//
//	DO I = 1, N                       A(1) = TABLED(X(1))
//	   A(I) = TABLED(X(I))     =>     PARALLEL DO I = 2, N
//	                                     A(I) = TABLED(X(I))
func PeelFirstCall(n *pass.Nest) *version.Version {
	if !n.Facts.IsBlocked() || !n.IsAnalysed() || len(deps.Exits(n.Loop)) > 0 || len(ir.CallsIn(n.Loop.Body)) == 0 {
		return nil
	}
	settle := n.Facts.Settle()
	if settle == nil {
		return nil
	}
	first := build.WithRange(n.Loop, n.Loop.Lo, n.Loop.Lo)
	rest := build.WithRange(n.Loop, build.Advanced(n.Loop, n.Loop.Lo, 1), n.Loop.Hi)
	site := settle(n.Site.Replace([]ir.Stmt{first, rest}).Site(rest))
	later := n.DerivedAt(site, rest)
	// The initialization itself must leave the bounds alone, too.
	if !later.HasFixedBounds() || !n.HasFixedBounds() && !hasOwnBounds(n) {
		return nil
	}
	inner := n.Driver.Solve(later)
	if inner == nil {
		explainRest(n, later, "even after the first call")
		return nil
	}
	v := version.New(version.FirstCall)
	v.Trips = 2
	v.Scratch = inner.Private
	v.ExtraSizeTests = []ir.Expr{pass.TripTest(n.Loop, tripsBesideFirst)}
	v.Body = slices.Concat(build.Unrolled(first), later.Embed(v, inner, nil))
	return v
}

// hasOwnBounds reports whether a loop's bounds are made of variables that no callee can reach.
func hasOwnBounds(n *pass.Nest) bool {
	isInReach := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		if v == nil || v.Storage == nil {
			return false
		}
		return v.Storage.Class != ir.Automatic || v.Reachable || n.File.Language != ir.C
	}
	return !slices.ContainsFunc([]ir.Expr{n.Loop.Lo, n.Loop.Hi, n.Loop.Step}, func(e ir.Expr) bool {
		return ir.Contains(e, isInReach) || ir.MayFault(e)
	})
}
