package transform

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// The cost model counts operations; an addition or a load is 1.
const (
	divisionCost = 6
	libraryCost  = 30
	callCost     = 5
	outputCost   = 2000
	// vectorGain is how much faster a contiguous inner loop runs than its count says.
	vectorGain = 4
	// guessedTrips stands for the length of a loop that cannot be told beforehand.
	guessedTrips = 10
)

// operations estimates one pass through list, without the loops inside it.
func (u *unit) operations(list []ir.Stmt) (cost float64) {
	for _, s := range list {
		ir.Exprs(s, func(e ir.Expr) {
			ir.Inspect(e, func(x ir.Expr) bool { cost += u.operation(x); return true })
		})
		switch s := s.(type) {
		case *ir.If:
			cost += 1 + (u.operations(s.Then)+u.operations(s.Else))/2
		case *ir.IO:
			cost += outputCost
		case *ir.Loop, *ir.While, *ir.Cycle:
			cost += 2
		default:
			ir.Bodies(s, func(body []ir.Stmt) { cost += u.operations(body) })
		}
	}
	return cost
}

func (u *unit) operation(e ir.Expr) float64 {
	cost := 0.0
	switch e := e.(type) {
	case *ir.Index, *ir.Deref:
		return 1
	case *ir.Binary:
		if isScaling(e) {
			return 0
		}
		if cost = 1; e.Op == ir.Div || e.Op == ir.Rem {
			cost = divisionCost
		} else if e.Op == ir.Pow && e.Y.Type().IsFloat() {
			cost = libraryCost
		} else if e.T.Kind == ir.Integer && e.Op <= ir.Sub {
			cost = 0
		}
	case *ir.Intrinsic:
		if cost = libraryCost; e.Name == "sqrt" || e.Name == "mod" {
			cost = divisionCost
		} else if slices.Contains(vectorIntrinsics, e.Name) {
			cost = 1
		}
	case *ir.Call:
		return u.callCost(u.program.Callee(e))
	}
	if e.Type().Kind == ir.Complex {
		return 3 * cost
	}
	return cost
}

// isScaling reports whether e is a constant power, or a product or a quotient with one, which joins an addition.
func isScaling(e *ir.Binary) bool {
	isPower := func(x ir.Expr) bool {
		power, ok := x.(*ir.Binary)
		return ok && power.Op == ir.Pow && ir.Is[*ir.RealConst](power.X) && ir.Is[*ir.IntConst](power.Y)
	}
	return isPower(e) || e.Op == ir.Mul && isPower(e.X) || e.Op == ir.Div && isPower(e.Y)
}

func (u *unit) callCost(callee *ir.Routine) float64 {
	if callee == nil {
		return outputCost
	}
	if _, known := u.callCosts[callee]; !known {
		u.callCosts[callee] = callCost
		u.callCosts[callee] = min(callCost+u.operations(callee.Body), 1e6)
	}
	return u.callCosts[callee]
}

// totalOperations is operations with a guess for the loops.
func (u *unit) totalOperations(list []ir.Stmt) float64 {
	cost := u.operations(list)
	ir.Walk(list, func(s ir.Stmt) bool {
		if ir.IsLoop(s) {
			ir.Bodies(s, func(body []ir.Stmt) { cost += guessedTrips * u.totalOperations(body) })
		}
		return !ir.IsLoop(s)
	})
	return cost
}

func (n *nest) levels() []deps.Level {
	if n.shape == nil {
		if n.shape = n.facts.Levels(); len(n.shape) == 0 {
			n.shape = []deps.Level{{Stmt: n.loop, Outer: -1, Known: -1}}
		}
	}
	return n.shape
}

// work is a number of operations: a constant times trip counts known only at run time.
type work struct {
	constant float64
	// levels are the positions of the loops whose trips it is multiplied by.
	levels []int
	// most is an upper bound, from declared sizes.
	most float64
}

// work returns the leading term of the nest's cost, and a bound on all of it.
func (n *nest) work() (leading work, most float64) {
	levels := n.levels()
	runs := make([]work, len(levels))
	var terms []work
	for i, level := range levels {
		w := work{constant: 1, most: 1}
		if level.Outer >= 0 {
			w = runs[level.Outer]
		}
		switch {
		case level.Known >= 0:
			w.constant, w.most = w.constant*float64(level.Known), w.most*float64(level.Known)
		case level.Trips == nil && i > 0:
			w.constant, w.most = w.constant*guessedTrips, w.most*limitOf(level)
		default:
			w.levels, w.most = append(slices.Clip(w.levels), i), w.most*limitOf(level)
		}
		if level.Sloped && level.Trips != nil {
			w.constant /= 2
		}
		runs[i] = w
		cost := n.iterationCost(level)
		w.constant, most = w.constant*cost, most+w.most*cost
		terms = append(terms, w)
	}
	sameTrips := func(i, j int) bool {
		return i == j || levels[i].Trips != nil && levels[j].Trips != nil && ir.Same(levels[i].Trips, levels[j].Trips)
	}
	for _, w := range terms {
		if len(w.levels) > len(leading.levels) {
			leading = w
		} else if slices.EqualFunc(w.levels, leading.levels, sameTrips) {
			leading.constant += w.constant
		}
	}
	return leading, most
}

// iterationCost is operations for one iteration, less what vector lanes save.
func (n *nest) iterationCost(level deps.Level) float64 {
	cost, lanes := 1.0, level.Known < 0 || level.Known >= vectorTrips
	ir.Bodies(level.Stmt, func(body []ir.Stmt) {
		cost += n.operations(body)
		lanes = lanes && isVectorCode(body)
	})
	if lanes && !level.Strided && (level.Outer >= 0 || len(n.facts.Obstacles) == 0 && !n.passesValues()) {
		return cost / vectorGain
	}
	return cost
}

// passesValues reports whether an iteration reads what an earlier one wrote.
func (n *nest) passesValues() bool {
	return slices.ContainsFunc(n.facts.Carried, func(d *deps.Dependence) bool { return d.Source.Write && !d.Sink.Write })
}

func limitOf(level deps.Level) float64 {
	if level.Limit > 0 {
		return float64(level.Limit)
	}
	return math.MaxInt32
}

// sizeTests returns the tests that a nest is big enough for a version to pay, or
// says why it never is.
func (n *nest) sizeTests(v *version) (tests []ir.Expr, idle string) {
	if n.MinWork == 0 {
		return nil, ""
	}
	if v.poor != "" {
		return nil, v.poor
	}
	if _, literal := ir.LiteralStep(n.loop); !literal && len(n.facts.Inductions) > 0 && n.totalOperations(n.loop.Body) < 2*divisionCost {
		return nil, "computing its induction variables from the index would cost what threads gain"
	}
	if tests, idle = n.workTests(v); idle != "" || n.facts.MayHold(slices.Concat(tests, v.tests)...) {
		return tests, idle
	}
	if len(v.tests) == 0 {
		return nil, "its bounds keep it too small for threads"
	}
	return nil, "its run-time test holds only at sizes that are too small for threads"
}

// leastWork returns the operations at which a version repays starting its threads.
func (n *nest) leastWork(v *version) float64 {
	regions := 0
	ir.Walk(v.body, func(s ir.Stmt) bool {
		region, ok := s.(*ir.OpenMP)
		if ok && strings.HasPrefix(region.Construct, "parallel") {
			regions++
		}
		return !ok && !ir.IsLoop(s)
	})
	if v.extraWork {
		regions = max(regions, 2)
	}
	needed := float64(n.MinWork) * float64(max(regions, 1))
	if n.passesValues() && v.isCut() && v.verdict > Partial && n.suitsVectors() {
		// The loop is counted as scalar code, but its pieces can have vectors without threads.
		return needed * vectorGain
	}
	return needed
}

func (n *nest) workTests(v *version) (tests []ir.Expr, idle string) {
	needed := n.leastWork(v)
	leading, most := n.work()
	levels := n.levels()
	sharesOwnIterations := !slices.Contains(v.actions, stripStep)
	switch {
	case len(leading.levels) == 0 && leading.constant < needed:
		return nil, fmt.Sprintf("its %.0f operations are too few for threads", leading.constant)
	case most < needed:
		return nil, fmt.Sprintf("its arrays allow at most %.0f operations, too few for threads", most)
	case levels[0].Known >= 0 && levels[0].Known < 2 && sharesOwnIterations:
		return nil, "it has at most one iteration"
	}
	size := rounded(needed / leading.constant)
	if slices.Equal(leading.levels, []int{0}) {
		return append([]ir.Expr{n.atLeast(max(size, 2))}, v.sizeTests...), ""
	}
	if levels[0].Known < 0 && sharesOwnIterations && !n.facts.RunsAtLeast(2) {
		tests = append(tests, n.atLeast(2))
	}
	if product := n.product(leading.levels); product != nil && size > 1 {
		tests = append(tests, exceeds(product, size))
	}
	return append(tests, v.sizeTests...), ""
}

// product multiplies the trips of some levels, in floating point lest it overflow.
func (n *nest) product(levels []int) (product ir.Expr) {
	for _, i := range levels {
		trips := n.levels()[i].Trips
		if trips == nil {
			trips = build.TripCount(n.loop)
		}
		if product == nil {
			product = trips
		} else {
			product = build.Times(ir.NewConvert(product, ir.Float64), &ir.Convert{Typed: ir.Typed{T: ir.Float64}, X: trips, Implicit: true})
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

// outweighs returns the test that the nest's work dwarfs clearing and merging an
// array with the given bounds on every thread.
func (n *nest) outweighs(bounds []ir.Dim) ir.Expr {
	const costPerElement = 32
	leading, _ := n.work()
	var elements ir.Expr
	known := 1.0
	for _, d := range bounds {
		extent := extentOf(d)
		if value, ok := ir.IntValue(extent); ok {
			known *= float64(value)
		} else if elements == nil {
			elements = ir.NewConvert(extent, ir.Float64)
		} else {
			elements = build.Times(elements, ir.NewConvert(extent, ir.Float64))
		}
	}
	ratio, product := rounded(costPerElement*known/leading.constant), n.product(leading.levels)
	if product == nil {
		product, ratio = ir.NewInt(rounded(leading.constant), ir.Int32), rounded(costPerElement*known)
	}
	if elements != nil {
		return ir.NewBinary(ir.Ge, product, build.Times(ir.NewInt(ratio, ir.Int32), elements))
	}
	if value, ok := ir.Literal(product); ok && value >= ratio || ratio <= 1 {
		return nil
	}
	return exceeds(product, ratio)
}
