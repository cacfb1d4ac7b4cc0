package opt

import (
	"math"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file weighs a loop's branches against conditional moves, with which every iteration
// pays for every arm. The figures are rough cycles of the R8000.

const (
	// floatTestCycles pass between a floating-point comparison and a branch on it.
	floatTestCycles = 9
	// An arm with more work than the other is taken to run in this share of the iterations,
	// and an exceptional one in that.
	heavyShare, rareShare = 0.25, 0.02
)

// cyclesOf returns the latency of v, and for how long it holds the machine if others run beside it.
func cyclesOf(v *ssa.Value) (latency, occupancy float64) {
	switch {
	case v.Op == ssa.Phi:
		return 0, 0.25
	case v.Type == ssa.Single && (v.Op == ssa.Div || v.Op == ssa.Sqrt):
		return 14, 5.5
	case v.Type == ssa.Double && (v.Op == ssa.Div || v.Op == ssa.Sqrt):
		return 21, 9
	case v.Type.IsFloat() && (v.Op == ssa.Add || v.Op == ssa.Sub || v.Op == ssa.Mul || v.Op == ssa.Convert):
		return 4, 0.4
	case v.Type == ssa.Int && ssa.Div <= v.Op && v.Op <= ssa.RemU && v.Args[1].Op != ssa.Const:
		return 40, 43
	case v.Type == ssa.Int && (v.Op == ssa.Add || v.Op == ssa.Mul && v.Args[1].Op == ssa.Const):
		return 0, 0.1 // most of these are addresses, which become offsets
	}
	return 1, 0.4
}

// gainsByPredication reports whether the loop is likely to be faster as one block.
func (s *survey) gainsByPredication() bool {
	resources, waits := 0.0, 0.0
	for _, b := range s.Blocks {
		for _, v := range b.Values {
			_, occupancy := cyclesOf(v)
			resources += occupancy
		}
		if b.Control != nil && isFloatTest(b.Control) {
			waits += floatTestCycles
		}
	}
	// A recurrence that passes through the address of a guarded load waits for the test as a branch would.
	recurrence := s.recurrence(floatTestCycles)
	if waits > 0 && recurrence >= s.recurrence(0)+waits {
		return false
	}
	return max(resources, recurrence) <= s.cyclesWithBranches()
}

// recurrence returns the longest latency from one iteration to the next, in a register or in memory.
func (s *survey) recurrence(guardCycles float64) (longest float64) {
	for _, phi := range s.Header.Phis() {
		longest = max(longest, s.latenciesFrom(phi, guardCycles)[phi.From(s.Latch)])
	}
	for _, store := range s.writes {
		for _, load := range s.accesses {
			if s.feedsNextIteration(store, load) {
				longest = max(longest, s.latenciesFrom(load, guardCycles)[store])
			}
		}
	}
	return longest
}

func (s *survey) feedsNextIteration(store, load *ssa.Value) bool {
	if store.Op != ssa.Store || load.Op != ssa.Load {
		return false
	}
	_, stride, _ := s.linear(s.addressOf(load))
	return stride != nil && slices.Equal(s.addressOf(load).plus(1, stride), s.addressOf(store))
}

// latenciesFrom returns the longest latency from a value to each that depends on it within an iteration.
// A load that only a comparison of reals leads to comes guardCycles after that.
func (s *survey) latenciesFrom(source *ssa.Value, guardCycles float64) map[*ssa.Value]float64 {
	ready := map[*ssa.Value]float64{source: 0}
	for _, b := range s.Blocks {
		tested, isGuarded := ready[b.Idom.Control]
		isGuarded = isGuarded && !b.Dominates(s.Latch) && isFloatTest(b.Idom.Control)
		for _, v := range b.Values {
			latency, _ := cyclesOf(v)
			if isGuarded && v.Op == ssa.Load && v != source && s.isOnlyAccess(v) {
				ready[v] = tested + guardCycles + latency
			}
			for _, arg := range v.Args {
				if time, depends := ready[arg]; depends && (v.Op != ssa.Phi || b != s.Header) {
					ready[v] = max(ready[v], time+latency)
				}
			}
		}
	}
	return ready
}

// isOnlyAccess reports whether nothing else in an iteration has the address of v.
func (s *survey) isOnlyAccess(v *ssa.Value) bool {
	address := s.addressOf(v)
	return !slices.ContainsFunc(s.accesses, func(w *ssa.Value) bool {
		return w != v && slices.Equal(s.addressOf(w), address)
	})
}

// cyclesWithBranches returns what an iteration is expected to take.
func (s *survey) cyclesWithBranches() float64 {
	// rest holds the cycles from the start of a block to the end of the iteration.
	rest := map[*ssa.Block]float64{}
	for _, b := range slices.Backward(s.Blocks) {
		switch {
		case b == s.Latch:
		case b.Control == nil || !slices.Contains(s.Blocks, b.Succs[1]):
			rest[b] = rest[b.Succs[0]]
		case !slices.Contains(s.Blocks, b.Succs[0]):
			rest[b] = rest[b.Succs[1]]
		default:
			yes, no := rest[b.Succs[0]], rest[b.Succs[1]]
			share := chanceOf(b.Control, yes > no)
			rest[b] = share*yes + (1-share)*no
		}
		rest[b] += cyclesOfBlock(b)
	}
	return rest[s.Header]
}

func cyclesOfBlock(b *ssa.Block) float64 {
	ready, longest, total := map[*ssa.Value]float64{}, 0.0, 0.0
	for _, v := range b.Values {
		latency, occupancy := cyclesOf(v)
		for _, arg := range v.Args {
			ready[v] = max(ready[v], ready[arg]+latency)
		}
		longest, total = max(longest, ready[v]), total+occupancy
	}
	if b.Control != nil && isFloatTest(b.Control) {
		longest = max(longest, ready[b.Control]+floatTestCycles)
	}
	return max(longest, total) + 1
}

func isFloatTest(cond *ssa.Value) bool { return cond.Op.IsComparison() && cond.Args[0].Type.IsFloat() }

// chanceOf guesses how often a condition holds (after Ball and Larus, "Branch prediction for free", 1993).
func chanceOf(cond *ssa.Value, leadsToMoreWork bool) float64 {
	if isFloatTest(cond) {
		lesser, greater := extremity(cond.Args[0]), extremity(cond.Args[1])
		switch {
		case cond.Op == ssa.Eq:
			return rareShare
		case cond.Op == ssa.Ne, lesser < greater:
			return 1 - rareShare
		case lesser > greater:
			return rareShare
		}
	}
	if leadsToMoreWork {
		return heavyShare
	}
	return 1 - heavyShare
}

// markRareArms moves the exceptional arms of a loop that keeps its branches out of the way of the others.
func (s *survey) markRareArms() {
	for _, b := range s.Blocks {
		if b.Control == nil || b == s.Latch || !isFloatTest(b.Control) || b.Control.Op < ssa.Lt {
			continue
		}
		lesser, greater := extremity(b.Control.Args[0]), extremity(b.Control.Args[1])
		if arm := b.Succs[truth(lesser < greater)]; lesser != greater && len(arm.Preds) == 1 {
			arm.IsRare = true
		}
	}
}

// isRareArm reports whether a block starts an arm that is marked as rare, or that is slow and may well be rare.
func isRareArm(b *ssa.Block) bool {
	test := b.Preds[0]
	if len(b.Preds) > 1 || len(test.Succs) != 2 || test.Table != nil {
		return false
	}
	chance := chanceOf(test.Control, true)
	if b == test.Succs[1] {
		chance = 1 - chanceOf(test.Control, false)
	}
	isSlow := func(v *ssa.Value) bool {
		_, occupancy := cyclesOf(v)
		return occupancy > 1 || v.Op == ssa.Call && (v.Writes() || chance < heavyShare)
	}
	return b.IsRare || chance <= heavyShare && slices.ContainsFunc(b.Values, isSlow)
}

// loadBeforeTests makes above a branch the loads that both its arms start with, so that their work can fill its wait.
func (o *optimizer) loadBeforeTests(s *survey) {
	firstLoads := func(arm *ssa.Block) []*ssa.Value {
		end := slices.IndexFunc(arm.Values, (*ssa.Value).HasEffect)
		if end < 0 {
			end = len(arm.Values)
		}
		return slices.DeleteFunc(slices.Clone(arm.Values[:end]), func(v *ssa.Value) bool { return v.Op != ssa.Load })
	}
	for _, b := range s.Blocks {
		if b.Control == nil || b == s.Latch || len(b.Succs[0].Preds)+len(b.Succs[1].Preds) > 2 {
			continue
		}
		others := firstLoads(b.Succs[1])
		for _, load := range firstLoads(b.Succs[0]) {
			address := s.addressOf(load)
			late, _ := address.partition(func(v *ssa.Value) bool { return !v.Block.Dominates(b) })
			i := slices.IndexFunc(others, func(w *ssa.Value) bool {
				return w.SameForm(load) && slices.Equal(s.addressOf(w), address)
			})
			if i < 0 || late != nil || load.Current() != load || others[i].Current() != others[i] {
				continue
			}
			at := o.at(b)
			both := at.Load(load.Type, compute(at, address), 0, load.Access.Merged(others[i].Access))
			load.ReplaceBy(both)
			others[i].ReplaceBy(both)
		}
	}
}

// extremity is 1 for a constant that few data exceed, -1 for one that few fall below, and otherwise 0.
func extremity(v *ssa.Value) int {
	const huge = 1e6
	switch {
	case v.Op != ssa.Const || v.Float() == 0:
		return 0
	case v.Float() >= huge:
		return 1
	case v.Float() <= -huge || math.Abs(v.Float()) <= 1/huge:
		return -1
	}
	return 0
}
