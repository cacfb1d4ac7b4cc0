package omp

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file makes the tests that a nest is big enough for threads.

// SizeTests returns the tests that a nest is big enough for a version to pay, or
// says why it never is.
func SizeTests(n *pass.Nest, v *version.Version) (tests []ir.Expr, whyNot string) {
	if n.MinWork == 0 {
		return nil, ""
	}
	if !n.IsProfitable(v) {
		return nil, v.Cost.Why
	}

	tests, whyNot = workTests(n, v)
	if whyNot != "" || n.Facts.MayHold(slices.Concat(tests, v.Tests, []ir.Expr{v.Presumed})...) {
		return tests, whyNot
	}
	if len(v.Tests) == 0 && v.Presumed == nil {
		return nil, "its bounds keep it too small for threads"
	}
	return nil, "its run-time test holds only at sizes that are too small for threads"
}

// leastWork returns the operations at which a version repays starting its threads.
func leastWork(n *pass.Nest, v *version.Version) float64 {
	regions := 0
	ir.Walk(v.Body, func(s ir.Stmt) bool {
		region, ok := s.(*ir.OpenMP)
		if ok && region.StartsTeam() {
			regions++
		}
		return !ok && !ir.IsLoop(s)
	})
	if v.NeedsTwoThreads {
		regions = max(regions, 2)
	}
	needed := float64(n.MinWork) * float64(max(regions, 1))
	if v.Has(version.Speculate) {
		return needed / unfollowedWork
	}
	if n.Shape().PassesValues() && v.IsCut() && v.Verdict > version.Partial && suitsVectors(n) {
		// The loop is counted as scalar code, but its pieces can have vectors without threads.
		return needed * cost.VectorGain
	}
	return needed
}

func workTests(n *pass.Nest, v *version.Version) (tests []ir.Expr, whyNot string) {
	needed := leastWork(n, v)
	leading, most := n.Shape().Work()
	levels := n.Levels()
	sharesOwnIterations := !v.Has(version.Strips)
	switch {
	case len(leading.Levels) == 0 && leading.Constant < needed:
		return nil, fmt.Sprintf("its %.0f operations are too few for threads", leading.Constant)
	case most < needed:
		return nil, fmt.Sprintf("its arrays allow at most %.0f operations, too few for threads", most)
	case MostWork(n) < needed:
		return nil, fmt.Sprintf("the arrays that its callers pass allow at most %.0f operations, too few for threads",
			MostWork(n))
	case levels[0].Known >= 0 && levels[0].Known < 2 && sharesOwnIterations:
		return nil, "it has at most one iteration"
	}
	size := rounded(needed / leading.Constant)
	if slices.Equal(leading.Levels, []int{0}) {
		return append([]ir.Expr{n.AtLeast(max(size, 2))}, v.ExtraSizeTests...), ""
	}
	if levels[0].Known < 0 && sharesOwnIterations && !n.Facts.RunsAtLeast(2) {
		tests = append(tests, n.AtLeast(2))
	}
	if product := product(n, leading.Levels); product != nil && size > 1 {
		tests = append(tests, exceeds(product, size))
	}
	return append(tests, v.ExtraSizeTests...), ""
}

// MostWork returns a bound on the nest's work, by the lengths of its arrays and of those that its arguments stand for.
func MostWork(n *pass.Nest) float64 {
	shape := n.Shape()
	shape.Levels = slices.Clone(shape.Levels)
	for i, level := range shape.Levels {
		loop, ok := level.Stmt.(*ir.Loop)
		if !ok {
			continue
		}
		for _, element := range pass.Swept(loop) {
			limit := n.Driver.Capacity(ir.LeadingVar(element)) / max(element.T.Size, 1)
			if limit > 0 && (shape.Levels[i].Limit == 0 || limit < shape.Levels[i].Limit) {
				shape.Levels[i].Limit = limit
			}
		}
	}
	_, most := shape.Work()
	return most
}

// product multiplies the trips of some levels, in floating point lest it overflow.
func product(n *pass.Nest, levels []int) (product ir.Expr) {
	for _, i := range levels {
		trips := n.Levels()[i].Trips
		if trips == nil {
			trips = build.TripCount(n.Loop)
		}
		if product == nil {
			product = trips
		} else {
			product = build.Times(ir.NewConvert(product, ir.Float64), build.Promoted(trips, ir.Float64))
		}
	}
	return product
}

func exceeds(value ir.Expr, size int64) ir.Expr {
	return ir.NewBinary(ir.Ge, value, ir.NewInt(size, ir.Int32))
}

// rounded keeps two digits of a threshold, which is no more exact than that.
func rounded(size float64) int64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(min(size, 1e9), 'e', 1, 64), 64)
	return int64(math.Ceil(short))
}

// mustOutweigh adds the test of [outweighs], unless the team has one like it.
func (t *team) mustOutweigh(array *ir.Type) {
	test := outweighs(t.n, array)
	isAlike := func(other ir.Expr) bool { return other != nil && ir.Same(test, other) }
	if test != nil && !slices.ContainsFunc(t.ExtraSizeTests, isAlike) {
		t.ExtraSizeTests = append(t.ExtraSizeTests, test)
	}
}

// outweighs returns the test that the nest's work dwarfs clearing and merging an
// array of the given type on every thread.
func outweighs(n *pass.Nest, array *ir.Type) ir.Expr {
	const costPerElement = 32
	leading, _ := n.Shape().Work()
	var elements ir.Expr
	known := 1.0
	for _, d := range allDims(array) {
		extent := build.ExtentOf(d)
		if value, ok := ir.IntValue(extent); ok {
			known *= float64(value)
		} else if elements == nil {
			elements = ir.NewConvert(extent, ir.Float64)
		} else {
			elements = build.Times(elements, ir.NewConvert(extent, ir.Float64))
		}
	}
	ratio := rounded(costPerElement * known / leading.Constant)
	product := product(n, leading.Levels)
	if product == nil {
		product = ir.NewInt(rounded(leading.Constant), ir.Int32)
		ratio = rounded(costPerElement * known)
	}
	if elements != nil {
		return ir.NewBinary(ir.Ge, product, build.Times(ir.NewInt(ratio, ir.Int32), elements))
	}
	if value, ok := ir.Literal(product); ok && value >= ratio || ratio <= 1 {
		return nil
	}
	return exceeds(product, ratio)
}

// allDims lists the dimensions of an array, and those of its elements.
func allDims(t *ir.Type) (dims []ir.Dim) {
	for ; t.Kind == ir.Array; t = t.Elem {
		dims = append(dims, t.Dims...)
	}
	return dims
}
