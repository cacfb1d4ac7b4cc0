package tune

import (
	"runtime"
	"time"
)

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
	return max(defaultRuns*s.original.fastest(), leastBudget)
}

// left returns what remains of the budget.
func (s *session) left() time.Duration {
	return time.Duration(plannedShare*float64(s.budget())) - time.Since(s.Start)
}

// spare returns what remains once the last steps have their time.
func (s *session) spare() time.Duration { return s.left() - s.costOfResult() - s.reserved }

// leftBeforeCheck is spare once the tuned program has been built.
func (s *session) leftBeforeCheck() time.Duration {
	return s.spare() + s.analysisTime + s.rebuildTime + 2*s.runTime()
}

func (s *session) canAfford(cost time.Duration) bool { return s.ctx.Err() == nil && cost <= s.spare() }

// runTime estimates a run of a restructured program.
func (s *session) runTime() time.Duration {
	if s.usual != nil && len(s.usual.runs) > 0 {
		return s.usual.elapsed()
	}
	return s.original.elapsed()
}

// costOfResult estimates the time to build the tuned program, to time it and its rivals, and to verify it.
func (s *session) costOfResult() time.Duration {
	cost := s.analysisTime + s.rebuildTime + 2*s.runTime() + 2*s.original.elapsed()
	switch {
	case s.agrees(s.usual):
		return cost
	case s.hasCompared:
		return cost + s.rebuildTime + s.runTime()
	}
	// Both programs must be built again, without fused multiply-adds.
	return cost + 2*s.buildTime + s.original.elapsed() + s.runTime()
}

// shareOfHotFiles estimates the time to compile the files with hot loops, given that for all files.
func (s *session) shareOfHotFiles(whole time.Duration) time.Duration {
	var all, hot, largest, largestHot float64
	for _, file := range s.files {
		size := float64(len(file.Source.Text))
		all, largest = all+size, max(largest, size)
		if s.outline.hasLoopsIn(file) {
			hot, largestHot = hot+size, max(largestHot, size)
		}
	}
	cores := float64(runtime.GOMAXPROCS(0))
	return time.Duration(float64(whole) * max(hot/cores, largestHot) / max(all/cores, largest, 1))
}

func (s *session) compilesSlowly() bool { return s.rebuildTime > 2*s.original.elapsed() }

// costOfCounts estimates the time that [session.count] takes.
func (s *session) costOfCounts() time.Duration {
	if s.compilesSlowly() {
		return s.rebuildTime/3 + 4*s.original.elapsed() // it builds with -O1
	}
	return s.rebuildTime + 3*s.original.elapsed()
}

// roundsFor returns how many times as long as one build some take.
func roundsFor(builds int) time.Duration {
	cores := runtime.GOMAXPROCS(0)
	return time.Duration((builds + cores - 1) / cores)
}

// costOfTrials estimates the time that it takes to build some at once, and to race them twice with another.
func (s *session) costOfTrials(count int) time.Duration {
	return s.analysisTime + roundsFor(count)*s.rebuildTime + 2*time.Duration(count+1)*s.runTime()
}

func costOfRace(field []*trial) (cost time.Duration) {
	for _, t := range field {
		cost += t.elapsed()
	}
	return cost
}

// costOfUntuned estimates the time to build and run the program without a plan.
func (s *session) costOfUntuned() time.Duration {
	const growth = 3
	return s.analysisTime + growth*s.buildTime + 2*s.runTime()
}
