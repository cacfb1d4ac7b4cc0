package omp

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/enable"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/rounding"
	"github.com/restructure/restructure/transform/internal/version"
)

// VectorsBetweenEdges returns the version that runs the first and the last few iterations of a loop as they are, and
// the others in vector lanes with no clamp or remainder in their subscripts; or nil.
func VectorsBetweenEdges(n *pass.Nest) *version.Version {
	f := n.Facts
	if !n.Enabled(version.Split) || !n.Enabled(version.Simd) || f.IsBlocked() || f.NeedsNewCode() {
		return nil
	}
	if f.Strides().Other == 0 || n.Levels()[0].IsShorterThan(SetUpTrips) || len(rounding.Unprotected(n)) > 0 {
		return nil
	}
	interior := enable.InteriorOf(n)
	if interior == nil || !takesVectorClauses(n) || !isContiguous(n, interior.Loop) {
		return nil
	}
	// The interior's iterations are the loop's own, and so are as independent.
	t := &team{Version: version.New(version.Simd), n: n}
	t.Did(version.Split)
	t.Require(f.Condition)
	t.Presumed = f.Presumed
	if !t.treatVariables(nil) {
		return nil
	}
	t.NeedTrips(1)
	if n.Loop.Index.Type.Unsigned {
		t.NeedTrips(interior.Before + interior.After + 1) // lest a bound wrap around
	}
	loop := n.Loop
	if interior.Before > 0 {
		end := build.Smaller(ir.Offset(interior.Loop.Lo, -1), loop.Hi)
		if interior.Before == 1 {
			end = loop.Lo
		}
		t.Body = append(t.Body, build.WithRange(loop, loop.Lo, end))
	}
	t.Body = append(t.Body, build.Directive("simd", interior.Loop, t.clauses...))
	if interior.After > 0 {
		start := build.Greater(ir.Offset(interior.Loop.Hi, 1), interior.Loop.Lo)
		t.Body = append(t.Body, build.WithRange(loop, start, loop.Hi))
	}
	return t.Version
}

// isContiguous reports whether a loop that stands for a nest's is vector code that steps from neighbour to neighbour.
func isContiguous(n *pass.Nest, loop *ir.Loop) bool {
	if !cost.IsVectorCode(loop.Body) || setsErrno(n, loop.Body) {
		return false
	}
	strides := n.Surveyed([]ir.Stmt{loop}, loop).Facts.Strides()
	return strides.Other == 0 && strides.Unit > 0
}

// betweenEdges returns an inner loop of the team's with vectors between its edges, or nil.
func (t *team) betweenEdges(loop *ir.Loop) []ir.Stmt {
	if !enable.MayHaveEdges(loop) {
		return nil
	}
	inner := t.guardedInside(loop)
	if v := VectorsBetweenEdges(inner); v != nil && standsInside(v) {
		return t.embed(inner, v)
	}
	return nil
}
