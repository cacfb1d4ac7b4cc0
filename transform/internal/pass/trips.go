package pass

import (
	"math"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file makes the tests of a loop's range: that it has enough trips, and that counting them cannot overflow.

// WithinRange returns size tests, with what it takes for the number of trips to be computed without overflow.
// OpenMP and new code compute it in the type of the index, where the original only compared.
func (n *Nest) WithinRange(v *version.Version, tests []ir.Expr) []ir.Expr {
	isOnlyLanes := !slices.ContainsFunc(v.Actions, func(action string) bool {
		return action != version.Simd && action != version.Protect
	})
	if isOnlyLanes && len(v.Actions) > 0 && len(tests) == 0 {
		return nil // the directive leaves the loop's own test in place
	}
	if test := n.RangeTest(); test != nil {
		return slices.Insert(tests, 0, test)
	}
	if n.mayRunBackwards() && (len(tests) == 0 || !slices.ContainsFunc(tests, n.provesOneTrip)) {
		return slices.Insert(tests, 0, n.AtLeast(1))
	}
	return tests
}

// isNearZero reports whether a bound can be subtracted from any other integer, but for the very least.
func isNearZero(bound ir.Expr) bool {
	value, ok := ir.IntValue(bound)
	return ok && -2 <= value && value <= 2
}

// mayRunBackwards reports whether the range may be empty by more than its type holds, as HUGE(I) to -HUGE(I) is.
func (n *Nest) mayRunBackwards() bool {
	return !isNearZero(n.Loop.Lo) && !isNearZero(n.Loop.Hi) && !isFixedRange(n.Loop) && !n.Facts.RunsAtLeast(1)
}

func isFixedRange(loop *ir.Loop) bool {
	return !slices.ContainsFunc([]ir.Expr{loop.Lo, loop.Hi, loop.Step}, func(e ir.Expr) bool {
		_, fixed := ir.IntValue(e)
		return e != nil && !fixed
	})
}

// NeverRuns reports whether a loop's range is empty, whatever the macros and included files say.
func NeverRuns(loop *ir.Loop) bool {
	step, literal := ir.LiteralStep(loop)
	if !literal || !isFixedRange(loop) || ir.IsConfigurable(loop.Lo) || ir.IsConfigurable(loop.Hi) {
		return false
	}
	lo, _ := ir.IntValue(loop.Lo)
	hi, _ := ir.IntValue(loop.Hi)
	return !loop.Index.Type.Unsigned && (step > 0 && lo > hi || step < 0 && lo < hi)
}

// SpansTooFar reports whether constant bounds are further apart than the index's type holds.
func SpansTooFar(loop *ir.Loop) bool {
	lo, isFixed := ir.IntValue(loop.Lo)
	hi, isFixedToo := ir.IntValue(loop.Hi)
	half := int64(1) << (8*min(loop.Index.Type.Size, 8) - 2)
	return isFixed && isFixedToo && !loop.Index.Type.Unsigned && max(hi/2-lo/2, lo/2-hi/2) >= half
}

// provesOneTrip reports whether a test shows that the loop runs, with no subtraction of its own that could overflow.
func (n *Nest) provesOneTrip(test ir.Expr) bool {
	comparison, ok := test.(*ir.Binary)
	if !ok || n.tripTests[test] <= 1 {
		return ok && n.tripTests[test] == 1
	}
	difference, subtracts := comparison.X.(*ir.Binary)
	return !subtracts || difference.Op == ir.Sub && difference.T.Size > n.Loop.Index.Type.Size
}

// RangeTest returns the test that the bounds and the step add up within a 32-bit
// index, or nil if they cannot fail to: the loop counts by ones from zero, or walks an array.
func (n *Nest) RangeTest() ir.Expr {
	const shortStep = 1 << 10
	loop := n.Loop
	step, fixedStep := ir.IntValue(loop.Step)
	if loop.Step == nil {
		step = 1
		fixedStep = true
	}
	size := max(step, -step)
	countsFromZero := size == 1 && (isNearZero(loop.Lo) || isNearZero(loop.Hi))
	if fixedStep && (countsFromZero || size <= shortStep && n.Facts.StepsThroughArray()) {
		return nil
	}
	if loop.Index.Type.Size == 8 && !(fixedStep && size <= shortStep) && !loop.Index.Type.Unsigned {
		return wideReachTest(loop)
	}
	return ReachTest(loop, math.MaxInt32)
}

// wideReachTest is [ReachTest] for a 64-bit index, which only long steps can take that far.
func wideReachTest(loop *ir.Loop) (test ir.Expr) {
	const room = 1 << 61
	for _, e := range []ir.Expr{loop.Lo, loop.Hi, loop.Step} {
		if value, fixed := ir.IntValue(e); !fixed || value <= -room || value >= room {
			test = ir.Join(ir.AndThen, test, build.Compare(ir.Gt, e, -room), build.Compare(ir.Lt, e, room))
		}
	}
	return test
}

// ReachTest returns the test that the magnitudes of a loop's bounds and step add up to less than room, or nil if none
// is needed.
func ReachTest(loop *ir.Loop, room int64) ir.Expr {
	if loop.Index.Type.Size != 4 || isFixedRange(loop) {
		return nil
	}
	if loop.Step == nil && isNearZero(loop.Lo) {
		return build.Compare(ir.Lt, loop.Hi, room)
	}
	var reach ir.Expr
	for _, e := range []ir.Expr{loop.Lo, loop.Hi, loop.Step} {
		if e == nil {
			room--
		} else if value, literal := ir.Literal(e); literal {
			room -= max(value, -value)
		} else {
			if base, offset := ir.SplitOffset(e); base != nil {
				e = base
				room = room - max(offset, -offset) // the sum itself might overflow
			}
			if wide := ir.NewIntrinsic("abs", ir.NewConvert(e, ir.Int64)); reach == nil {
				reach = wide
			} else {
				reach = build.Plus(reach, wide)
			}
		}
	}
	return build.Compare(ir.Lt, reach, room)
}

// ensuring returns tests, with what it takes for them to prove a number of trips.
func (n *Nest) ensuring(trips int64, tests []ir.Expr) []ir.Expr {
	if !slices.ContainsFunc(tests, func(test ir.Expr) bool { return n.tripTests[test] >= trips }) {
		tests = append(tests, n.AtLeast(trips))
	}
	return tests
}

// AtLeast returns the test that the loop has the given number of trips or more.
func (n *Nest) AtLeast(trips int64) ir.Expr {
	test := TripTest(n.Loop, trips)
	if n.tripTests == nil {
		n.tripTests = map[ir.Expr]int64{}
	}
	n.tripTests[test] = trips
	return test
}

// TripTest returns the test that a loop has the given number of trips or more.
func TripTest(loop *ir.Loop, trips int64) ir.Expr {
	lo, hi := loop.Lo, loop.Hi
	step, literal := ir.LiteralStep(loop)
	switch {
	case !literal && trips == 1:
		up := ir.Join(ir.AndThen, build.Compare(ir.Gt, loop.Step, 0), ir.NewBinary(ir.Ge, hi, lo))
		down := ir.Join(ir.AndThen, build.Compare(ir.Lt, loop.Step, 0), ir.NewBinary(ir.Le, hi, lo))
		return ir.Join(ir.OrElse, up, down)
	case !literal:
		return build.Compare(ir.Ge, ir.NewBinary(ir.Div, ir.NewBinary(ir.Sub, hi, lo), loop.Step), trips-1)
	case step < 0:
		lo, hi, step = hi, lo, -step
	}
	lo, loOffset := ir.SplitOffset(lo)
	hi, hiOffset := ir.SplitOffset(hi)
	span := (trips-1)*step + loOffset - hiOffset
	switch {
	case lo == nil && hi == nil:
		return ir.NewBool(span <= 0)
	case lo == nil:
		return build.Compare(ir.Ge, hi, span)
	case hi == nil:
		return build.Compare(ir.Le, lo, -span)
	case span == 0:
		return ir.NewBinary(ir.Ge, hi, lo)
	case span == 1:
		return ir.NewBinary(ir.Gt, hi, lo)
	case trips == 1:
		return ir.NewBinary(ir.Ge, ir.Offset(hi, hiOffset), ir.Offset(lo, loOffset))
	}
	return build.Compare(ir.Ge, ir.NewBinary(ir.Sub, roomy(hi), lo), span)
}

// Swept returns the array elements that a loop touches in every iteration, another each time.
func Swept(loop *ir.Loop) (elements []*ir.Index) {
	ir.Walk(loop.Body, func(s ir.Stmt) bool {
		ir.Exprs(s, func(e ir.Expr) {
			ir.Inspect(e, func(x ir.Expr) bool {
				element, ok := x.(*ir.Index)
				if ok && slices.ContainsFunc(element.Subs, func(sub ir.Expr) bool { return follows(sub, loop.Index) }) {
					elements = append(elements, element)
				}
				return true
			})
		})
		return ir.IsLoop(s) || ir.Is[*ir.Block](s)
	})
	return elements
}

// follows reports whether a subscript is a sum with one term that is a multiple of an index.
func follows(sub ir.Expr, index *ir.Var) bool {
	switch e := ir.Bare(sub).(type) {
	case *ir.Convert:
		return follows(e.X, index)
	case *ir.Binary:
		isLinear := e.Op == ir.Add || e.Op == ir.Sub || e.Op == ir.Mul
		return isLinear && follows(e.X, index) != follows(e.Y, index)
	}
	return ir.VarOf(ir.Bare(sub)) == index
}

// roomy returns a bound in a type that holds its distance from another, if there is one.
func roomy(bound ir.Expr) ir.Expr {
	if t := bound.Type(); t.Size == 4 && !t.Unsigned {
		return ir.NewConvert(bound, ir.Int64)
	}
	return bound
}
