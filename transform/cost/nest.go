package cost

import (
	"math"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// Nest is a loop nest, as the model sees it.
type Nest struct {
	Model  *Model
	Facts  *deps.Loop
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
	levels := n.Levels
	runs := make([]Work, len(levels))
	var terms []Work
	for i, level := range levels {
		w := Work{Constant: 1, most: 1}
		if level.Outer >= 0 {
			w = runs[level.Outer]
		}
		switch {
		case level.Known >= 0:
			w.Constant, w.most = w.Constant*float64(level.Known), w.most*float64(level.Known)
		case level.Trips == nil && i > 0:
			w.Constant, w.most = w.Constant*GuessedTrips, w.most*limitOf(level)
		default:
			w.Levels, w.most = append(slices.Clip(w.Levels), i), w.most*limitOf(level)
		}
		if level.Sloped && level.Trips != nil {
			w.Constant /= 2
		}
		runs[i] = w
		cost := n.IterationCost(level)
		w.Constant, most = w.Constant*cost, most+w.most*cost
		terms = append(terms, w)
	}
	sameTrips := func(i, j int) bool {
		return i == j || levels[i].Trips != nil && levels[j].Trips != nil && ir.Same(levels[i].Trips, levels[j].Trips)
	}
	for _, w := range terms {
		if len(w.Levels) > len(leading.Levels) {
			leading = w
		} else if slices.EqualFunc(w.Levels, leading.Levels, sameTrips) {
			leading.Constant += w.Constant
		}
	}
	return leading, most
}

// IterationCost is operations for one iteration, less what vector lanes save.
func (n Nest) IterationCost(level deps.Level) float64 {
	cost, lanes := 1.0, level.Known < 0 || level.Known >= VectorTrips
	ir.Bodies(level.Stmt, func(body []ir.Stmt) {
		cost += n.Model.Operations(body)
		lanes = lanes && IsVectorCode(body)
	})
	if lanes && !level.Strided && (level.Outer >= 0 || len(n.Facts.Obstacles) == 0 && !n.PassesValues()) {
		return cost / VectorGain
	}
	return cost
}

// PassesValues reports whether an iteration reads what an earlier one wrote.
func (n Nest) PassesValues() bool {
	return slices.ContainsFunc(n.Facts.Carried, func(d *deps.Dependence) bool { return d.Source.Write && !d.Sink.Write })
}

func limitOf(level deps.Level) float64 {
	if level.Limit > 0 {
		return float64(level.Limit)
	}
	return math.MaxInt32
}
