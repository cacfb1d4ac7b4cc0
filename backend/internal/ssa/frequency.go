package ssa

import "slices"

// This file guesses how often each block runs (Ball and Larus, "Branch prediction for free", 1993;
// Wu and Larus, "Static branch frequency and program profile analysis", 1994).

// The odds of an edge, against 1 for one of which nothing is known.
const (
	rareOdds     = 1.0 / 128
	exitOdds     = 1.0 / 7
	callOdds     = 1.0 / 2
	equalityOdds = 1.0 / 2
	loopOdds     = 3.0
)

// mostTrips bounds the guess for a loop, and leastFrequency that for a block.
const mostTrips, leastFrequency = 32, 1e-6

// EstimateFrequencies finds the loops, and sets the Chances and the Frequency of each block.
func (f *Func) EstimateFrequencies() {
	f.FindLoops()
	// A doomed block is sure to end the program, which it can do once.
	isDoomed := make([]bool, f.blocks)
	for _, b := range slices.Backward(f.Blocks) {
		goesOn := slices.ContainsFunc(b.Succs, func(succ *Block) bool { return !isDoomed[succ.ID] })
		isDoomed[b.ID] = !goesOn && !b.Returns()
	}
	for _, b := range f.Blocks {
		b.Chances = make([]float64, len(b.Succs))
		total := 0.0
		for i, succ := range b.Succs {
			b.Chances[i] = b.oddsOf(succ, isDoomed[succ.ID])
			total += b.Chances[i]
		}
		for i := range b.Chances {
			b.Chances[i] /= total
		}
	}
	trips := map[*Block]float64{}
	for _, l := range f.Loops {
		spread(l.Blocks, trips)
		again := l.Latch.Frequency * l.Latch.Chances[slices.Index(l.Latch.Succs, l.Header)]
		trips[l.Header] = 1 / max(1-again, 1.0/mostTrips)
	}
	spread(f.Blocks, trips)
}

// Returns reports whether b ends in a return.
func (b *Block) Returns() bool { return len(b.Values) > 0 && b.Values[len(b.Values)-1].Op == Return }

func (b *Block) oddsOf(succ *Block, isDoomed bool) float64 {
	odds := 1.0
	switch leaves := b.Loop != nil && !b.Loop.Holds(succ); {
	case leaves && b == b.Loop.Latch:
		return exitOdds
	case succ.IsRare || isDoomed:
		return rareOdds
	case leaves:
		return exitOdds
	case b.Table != nil || len(b.Succs) == 1 || b.Loop != nil && b == b.Loop.Latch:
		return 1
	case len(succ.Succs) == 1 && succ.Succs[0].Depth() > b.Depth():
		odds = loopOdds
	case len(succ.Preds) == 1 && slices.ContainsFunc(succ.Values, func(v *Value) bool { return v.Op == Call }):
		odds = callOdds
	}
	if op := b.Control.Op; op == Eq && succ == b.Succs[0] || op == Ne && succ == b.Succs[1] {
		odds *= equalityOdds
	}
	return odds
}

// spread sets the frequencies of blocks in reverse postorder, for one run of the first.
func spread(blocks []*Block, trips map[*Block]float64) {
	inflow := make(map[*Block]float64, len(blocks))
	inflow[blocks[0]] = 1
	for _, b := range blocks {
		b.Frequency = max(inflow[b]*max(trips[b], 1), leastFrequency)
		for i, succ := range b.Succs {
			inflow[succ] += b.Frequency * b.Chances[i]
		}
	}
}
