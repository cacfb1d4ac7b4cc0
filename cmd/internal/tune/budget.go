package tune

import "time"

// This file shares out the time. The original's run and the check of the result always take place.

const (
	// defaultRuns is the default budget, in runs of the original, and plannedShare the part of any that is given away.
	defaultRuns  = 40
	plannedShare = 0.9
	// leastBudget is for runs so short that compiling alone would take more than theirs.
	leastBudget = 5 * time.Second
)

func (s *session) budget() time.Duration {
	if s.Budget > 0 {
		return s.Budget
	}
	return max(defaultRuns*s.original.elapsed(), leastBudget)
}

// left returns what remains of the budget.
func (s *session) left() time.Duration {
	return time.Duration(plannedShare*float64(s.budget())) - time.Since(s.Start)
}

// spare returns what remains once the last steps have their time.
func (s *session) spare() time.Duration { return s.left() - s.costOfResult() - s.reserved }

func (s *session) canAfford(cost time.Duration) bool { return s.ctx.Err() == nil && cost <= s.spare() }

// runTime estimates a run of a restructured program.
func (s *session) runTime() time.Duration {
	if s.usual != nil && len(s.usual.runs) > 0 {
		return s.usual.elapsed()
	}
	return s.original.elapsed()
}

// costOfResult estimates the time to build the tuned program, to time it twice, and to verify it.
func (s *session) costOfResult() time.Duration {
	cost := s.analysisTime + s.buildTime + 2*s.runTime() + 2*s.original.elapsed()
	if !s.agrees(s.usual) {
		cost += s.buildTime + 2*s.original.elapsed() // it must be built again, without fused multiply-adds
	}
	return cost
}

// costOfCounts estimates the time that [session.count] takes.
func (s *session) costOfCounts() time.Duration { return s.buildTime + 3*s.original.elapsed() }
