package cost

import (
	"cmp"
	"math"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// Nest is a loop nest, as the model sees it.
type Nest struct {
	Model *Model
	Facts *deps.Loop
	// Levels are as [Model.Levels] gives them.
	Levels []deps.Level
}

// Work is a number of operations: a constant times trip counts known only at run time.
type Work struct {
	Constant float64
	// Levels are the positions of the loops whose trips it is multiplied by.
	Levels []int
	// most is an upper bound, from declared sizes.
	most float64
}

// Work returns the leading term of the nest's cost, and a bound on all of it.
func (n Nest) Work() (leading Work, most float64) {
	iterations := make([]Work, len(n.Levels))
	for i, level := range n.Levels {
		starts := Work{Constant: 1, most: 1}
		if level.Outer >= 0 {
			starts = iterations[level.Outer]
			starts.Constant *= chanceOfStart(n.Levels[level.Outer].Stmt, level.Stmt)
		}
		iterations[i] = starts.timesTrips(i, level)
	}
	for i, term := range iterations {
		each := n.IterationCost(n.Levels[i])
		term.Constant *= each
		most += term.most * each
		if len(term.Levels) > len(leading.Levels) {
			leading = term
		} else if slices.EqualFunc(term.Levels, leading.Levels, n.haveSameTrips) {
			leading.Constant += term.Constant
		}
	}
	return leading, most
}

// timesTrips multiplies by the trips of the level at a position.
func (w Work) timesTrips(position int, level deps.Level) Work {
	limit := float64(cmp.Or(level.Limit, math.MaxInt32))
	switch {
	case level.Known >= 0:
		limit = float64(level.Known)
		w.Constant *= limit
	case level.Trips == nil && position > 0:
		w.Constant *= GuessedTrips
	default:
		w.Levels = append(slices.Clip(w.Levels), position)
	}
	w.most *= limit
	if level.Sloped && level.Trips != nil {
		w.Constant /= 2 // a triangle
	}
	return w
}

func (n Nest) haveSameTrips(i, j int) bool {
	a, b := n.Levels[i].Trips, n.Levels[j].Trips
	return i == j || a != nil && b != nil && ir.Same(a, b)
}

// chanceOfStart is the share of an outer loop's iterations that get to an inner loop. A mask may skip it whole.
func chanceOfStart(outer, inner ir.Stmt) float64 {
	chance := 1.0
	ir.Walk(ir.BodyOf(outer), func(s ir.Stmt) bool {
		if mask, ok := s.(*ir.If); ok && ir.HoldsStmt(ir.BodyOf(s), inner) {
			chance = min(chance, chanceOfBranch)
			if ir.HoldsStmt(mask.Then, inner) && isTolerance(mask.Cond) {
				chance = chanceOfTolerance
			}
		}
		return true
	})
	return chance
}

// chanceOfTolerance is how often a magnitude is taken to pass its threshold. Such a test is there because few do, and
// those few lie together, so that one thread gets them all.
const chanceOfTolerance = 1.0 / 32

// isTolerance recognizes ABS(X) .GT. EPS, where EPS is a variable. A constant mostly stands for zero.
func isTolerance(cond ir.Expr) bool {
	test, ok := ir.Bare(cond).(*ir.Binary)
	if !ok || test.Op != ir.Gt && test.Op != ir.Ge {
		return false
	}
	magnitude, ok := ir.Bare(test.X).(*ir.Intrinsic)
	return ok && magnitude.Name == "abs" && magnitude.T.IsFloat() && !ir.IsConstant(test.Y)
}

// IterationCost is the operations of one iteration of a level, less what vector lanes or unrolling save.
func (n Nest) IterationCost(level deps.Level) float64 {
	body := ir.BodyOf(level.Stmt)
	count := n.Model.Operations(body)
	if isTiny(level) {
		return max(count, 1)
	}
	count += loopStep
	isSerial := level.Outer < 0 && (len(n.Facts.Obstacles) > 0 || n.PassesValues())
	switch {
	case isSerial || !isVectorCodeOnPairs(body):
		return count
	case level.Strided:
		// The other references still fill their lanes at once.
		return min(count, count/VectorGain+gather*float64(level.Scattered))
	}
	return count / VectorGain
}

// isTiny reports whether compilers unroll a loop completely.
func isTiny(level deps.Level) bool { return 0 <= level.Known && level.Known < VectorTrips }

// PassesValues reports whether an iteration reads what an earlier one wrote.
func (n Nest) PassesValues() bool {
	isFlow := func(d *deps.Dependence) bool { return d.Source.Write && !d.Sink.Write }
	return slices.ContainsFunc(n.Facts.Carried, isFlow)
}
