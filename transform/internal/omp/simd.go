package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/rounding"
	"github.com/restructure/restructure/transform/internal/version"
)

const (
	// SetUpTrips is where vectors have paid for a reduction's final sum, or for a second loop.
	SetUpTrips = 48
	// vectorDistance is the least dependence distance that leaves room for a vector.
	vectorDistance = 4
)

// setsErrno reports whether body has a C square root, which compilers keep out of vector lanes for errno's sake.
func setsErrno(n *pass.Nest, body []ir.Stmt) bool {
	return n.File.Language == ir.C && ir.ContainsExpr(body, func(e ir.Expr) bool {
		call, ok := e.(*ir.Intrinsic)
		return ok && call.Name == "sqrt"
	})
}

// suitsVectors reports whether the loop is innermost, and a compiler can be
// expected to gain by running it in vector lanes. The directive overrides the
// compiler's own cost model, so this one is strict.
func suitsVectors(n *pass.Nest) bool {
	if !suitsVectorCode(n) {
		return false
	}
	strides := n.Facts.Strides()
	isContiguous := strides.Other == 0 && (strides.Unit > 0 || len(n.Facts.Reductions) > 0)
	return isContiguous || strides.Other == strides.Regular && waitsOnSums(n) || wouldLoseVectors(n)
}

// wouldLoseVectors reports whether the loop has vectors as it is written, and keeps them only by a directive.
func wouldLoseVectors(n *pass.Nest) bool { return n.InRegion && n.Shape().LosesVectorsInRegion() }

// inRegion returns the nest of a loop that is going to stand in a parallel region.
func inRegion(n *pass.Nest) *pass.Nest {
	inside := *n
	inside.InRegion = true
	return &inside
}

// suitsVectorCode is suitsVectors without regard to the references, which a rewrite may change.
func suitsVectorCode(n *pass.Nest) bool {
	if !n.Enabled(version.Simd) || len(n.Facts.Obstacles) > 0 {
		return false
	}
	// At -O2 GCC keeps the lanes of MAXVAL's loop in memory, which takes nearly three times as long as no lanes.
	isMaxval := func(r deps.Reduction) bool {
		return r.IsExtreme() && !r.ByIntrinsic && r.Var.Temporary && r.Var.Type.IsFloat()
	}
	if slices.ContainsFunc(n.Facts.Reductions, isMaxval) {
		return false
	}
	body := n.Loop.Body
	return cost.IsVectorCode(body) && !setsErrno(n, body) && !n.Levels()[0].IsShorterThan(cost.VectorTrips)
}

// waitsOnSums reports whether the loop only accumulates real numbers. Each step then
// waits for the one before, and lanes pay even if they are loaded one by one.
func waitsOnSums(n *pass.Nest) bool {
	return !n.Facts.Strides().UnitStores && slices.ContainsFunc(n.Facts.Reductions, func(r deps.Reduction) bool {
		return r.Roundoff > 0 && (r.Op == "+" || r.Op == "*")
	})
}

// isVectorLoop reports whether clauses alone make the loop fit for vector lanes.
func isVectorLoop(n *pass.Nest) bool {
	return len(n.Facts.Carried) == 0 && !n.Facts.NeedsNewCode() && hasVectorClauses(n)
}

// hasVectorClauses reports whether the loop suits vectors, and a SIMD directive's clauses can take all its variables.
func hasVectorClauses(n *pass.Nest) bool { return takesVectorClauses(n) && suitsVectors(n) }

func takesVectorClauses(n *pass.Nest) bool {
	isPlainScalar := func(p deps.Private) bool {
		// A compiler keeps an element in a register only while it knows the arrays to be apart, so not in a region.
		standsForElement := p.Last == deps.Assigned && p.Var.Temporary && n.InRegion && !needsLastIteration(n)
		isDone := p.Last == deps.Unused || standsForElement
		return p.Var.Type.IsScalar() && !p.CopyIn && isDone && !p.Var.Unlistable && !p.Var.Optional
	}
	needsMore := func(r deps.Reduction) bool {
		return r.Bounds != nil || r.Var.Unlistable || r.Var.Optional || !rounding.MayReorder(n, r)
	}
	if !n.Facts.AllPrivate(isPlainScalar) || slices.ContainsFunc(n.Facts.Reductions, needsMore) {
		return false
	}
	return !n.Site.LiveAfter(n.Loop.Index) && !n.Loop.Index.Unlistable && n.HasFixedBounds()
}

// Vectors returns the version that runs the loop as it is in vector lanes, or nil.
func Vectors(n *pass.Nest) *version.Version {
	if n.Facts.NeedsNewCode() || len(rounding.Unprotected(n)) > 0 && !suitsVectors(n) {
		return nil
	}
	return leavingShortSums(n, rounding.WithProtection(n, vectorDirective))
}

// vectorDirective returns the version that only puts a SIMD directive on the loop, or nil.
func vectorDirective(n *pass.Nest) *version.Version {
	f := n.Facts
	if f.NeedsNewCode() || !hasVectorClauses(n) {
		return nil
	}
	t := &team{Version: version.New(version.Simd), n: n, clauses: sumWidth(n)}
	switch lanes := f.SafeLanes(); {
	case lanes >= vectorDistance:
		t.clauses = append(t.clauses, ir.Clause{Name: "safelen", Arg: ir.NewInt(min(lanes, 64), ir.Int32)})
	case lanes > 0 && len(f.Carried) > 0:
		return nil
	case lanes > 0:
		t.Require(f.Condition)
	}
	for _, private := range f.Private {
		t.privatize(private)
	}
	for _, reduction := range f.Reductions {
		t.reduce(reduction)
	}
	t.Presumed = f.Presumed
	t.Directive = &ir.OpenMP{Construct: "simd", Clauses: t.clauses, Body: []ir.Stmt{build.CopyLoop(n.Loop)}}
	t.Body = []ir.Stmt{t.Directive}
	return t.Version
}

// FreedForLanes returns a version with SIMD directives on rewrites of the loop that a compiler does not make, or nil.
func FreedForLanes(n *pass.Nest) *version.Version {
	if len(n.Facts.Carried) == 0 && len(n.Facts.Elements) == 0 || !suitsVectorCode(n) {
		return nil
	}
	v := n.Driver.Solve(n.For(pass.ForLanes))
	if v == nil || !n.IsProfitable(v) || !v.IsBeyondCompiler() && !(n.InRegion && v.Has(version.Promote)) {
		return nil
	}
	v.NeedsTwoThreads = false
	v.Cost = cost.Estimate{} // which was that of threads
	return v
}

// InnerDirective returns the SIMD version of a loop inside a threaded one, or nil. A directive needs no test of its
// own, but may rest on configurable constants.
func InnerDirective(inner *pass.Nest) *version.Version {
	v := Vectors(inner)
	if v == nil || v.Directive != nil && len(v.Tests) > 0 || !ir.IsConstant(v.Presumed) {
		return nil
	}
	// Strided loads, and a check afterwards, need some length to pay.
	known := inner.Levels()[0].Known
	isShort := 0 <= known && known < SetUpTrips
	isStrided := inner.Facts.Strides().Other > 0 && !wouldLoseVectors(inner)
	if isStrided && known < SetUpTrips || v.Directive == nil && isShort {
		return nil
	}
	return v
}

// Inside returns a nest for a loop inside n's, which shares the protection of n's own reductions.
func Inside(n *pass.Nest, inner *pass.Nest) *pass.Nest {
	shared := inRegion(inner)
	shared.Protected = slices.Clone(n.Protected)
	for _, r := range n.Facts.Reductions {
		shared.Protected = append(shared.Protected, r.Var)
	}
	return shared
}

// vectorized returns body, which holds the nest's own inner loops, with SIMD directives on those that suit it.
func (t *team) vectorized(body []ir.Stmt) []ir.Stmt {
	return build.ReplaceStmts(body, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if ir.AsWritten(s) != s && s.At().Span.Source != nil {
			return []ir.Stmt{s}, true // an array statement stays as it is
		}
		loop, ok := s.(*ir.Loop)
		if !ok || loop.Origin == ir.Expanded {
			return nil, false
		}
		if peeled := t.betweenEdges(loop); peeled != nil {
			return peeled, true
		}
		if strips := t.gatheredInside(loop); strips != nil {
			return strips, true
		}
		if !cost.IsVectorCode(loop.Body) {
			t.chargeReloads(loop)
			return nil, false
		}
		return t.vectorizedLoop(loop), true
	})
}

func (t *team) vectorizedLoop(loop *ir.Loop) []ir.Stmt {
	n := t.n
	inner := Inside(n, n.NewNest(n.Scope, loop, &pass.Effort{}))
	v := InnerDirective(inner)
	if v != nil && v.Directive != nil && v.Presumed == nil {
		t.adopt(loop, v)
		return v.Body
	}
	// The test that lets the nest have threads may also tell this loop's arrays apart.
	if site := n.Facts.SiteInside(loop); site != nil {
		inner = Inside(n, n.NestAt(n.Scope, site, loop, &pass.Effort{}))
		v = InnerDirective(inner)
	}
	if v == nil || !v.IsBeyondCompiler() && !wouldLoseVectors(inner) {
		v = FreedForLanes(inner)
	}
	if v == nil || !standsInside(v) {
		t.chargeLostVectors(inner)
		return []ir.Stmt{loop}
	}
	return t.embed(inner, v)
}

// embed returns the version of an inner loop behind its own tests of size.
func (t *team) embed(inner *pass.Nest, v *version.Version) []ir.Stmt {
	loop := inner.Loop
	t.Presume(v.Presumed)
	v.Presumed = nil
	var fallback []ir.Stmt
	isGuarded := v.Trips > 1 || v.Succeeds != nil || len(v.Tests) > 0 || inner.RangeTest() != nil
	if isGuarded || inner.Site.LiveAfter(loop.Index) {
		fallback = []ir.Stmt{build.CopyLoop(loop)}
	}
	code, _ := inner.Guarded(v, nil, false, fallback)
	t.adopt(loop, v)
	t.plain = false
	return code
}

// standsInside reports whether a version can stand inside a threaded loop, with no tests but those of its size.
func standsInside(v *version.Version) bool {
	return v.Verdict != version.Conditional && len(v.Inspectors) == 0 && ir.IsConstant(v.Presumed) && v.Resume == nil
}

// adopt records the version of an inner loop.
func (t *team) adopt(loop *ir.Loop, v *version.Version) {
	t.Commits = append(t.Commits, t.n.Driver.Credit(loop, v.Record))
	t.Reordered = t.Reordered || v.Reordered
}

// chargeLostVectors charges for an inner loop that gets no directive, if it had vectors outside the region.
func (t *team) chargeLostVectors(inner *pass.Nest) {
	// Loops over several arrays wait for memory too, so they lose less than their lanes.
	const slowdown = 0.5
	if suitsVectorCode(inner) && wouldLoseVectors(inner) {
		lost := slowdown * inner.Cost.TotalOperations([]ir.Stmt{inner.Loop})
		t.n.Charge(t.Version, 0, lost, "losing the compiler's vectors")
	}
}

// chargeReloads charges for a scalar inner loop that keeps fewer elements in registers inside the region.
func (t *team) chargeReloads(loop *ir.Loop) {
	// A few loads hide behind the arithmetic. Many wait on the stores before them.
	const manyReloads, slowdown = 8, 0.25
	if cost.ReloadsInRegion(loop.Body) >= manyReloads {
		lost := slowdown * t.n.Cost.TotalOperations(t.n.Loop.Body)
		t.n.Charge(t.Version, 0, lost, "loading its arguments' elements again")
	}
}
