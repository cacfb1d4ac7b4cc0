// Package tuning holds the plan that `restructure tune` writes: what one run measured, and which version of each hot
// loop was fastest.
//
// Nothing in a plan is a fact that a proof may use. A [Choice] sets only options under which every version is safe.
// Times are for reports alone: they are added after the tuned program has been verified.
package tuning

import (
	"slices"
	"strings"
)

// Plan is the contents of a plan file. Times are in seconds, and 0 where they were not measured.
type Plan struct {
	// Threads is the number of threads that the restructured program was timed with.
	Threads int64
	// Before is the run of the original, Untuned that of the program restructured without a plan,
	// and After that with this one.
	Before, Untuned, After float64
	// Coverage is the share of the work, from 0 to 1, that threads did under this plan.
	Coverage float64
	// Routines lists those in which the original spent time. All others are cold.
	Routines []*Routine
}

// Routine is a routine that is not cold.
type Routine struct {
	Path, Name string
	// Before and After include the routines that it calls.
	Before, After float64
	// Loops lists its hot loops, outer before inner. All others are cold.
	Loops []*Loop
}

// Loop is a hot loop.
type Loop struct {
	// Number counts the routine's loops from 1. With Index, which may be "", it finds a loop that was edited.
	Number int64
	Index  string
	// Sum is a checksum of the statements, without layout and comments.
	Sum string
	// Line is where the loop stood when it was measured. It is for the reader alone.
	Line int64

	Choice Choice

	// Before and After include the loops inside it and the routines that it calls.
	Before, After float64
	// SelfBefore and SelfAfter leave out the time in other hot loops, so that they add up to at most the whole run.
	SelfBefore, SelfAfter float64
	// Threaded is the part of After that was spent in parallel regions.
	Threaded float64
	// Entries counts the runs of the loop, and Trips is the mean of their iterations. Both are 0 if unknown.
	Entries int64
	Trips   float64
	// GuardPassed of GuardTested runs took the new code. If the loop stays untouched, they are about the guard that it
	// would have had. Both are 0 if there is no guard, or it was not measured.
	GuardPassed, GuardTested int64
	// Watch is nil unless the loop is serial and its accesses were watched.
	Watch *Watch
}

// Watch is what the accesses of a serial loop showed in one run. Its lines are those of the time of that run.
type Watch struct {
	// Finding is [FoundDependence], [FoundNone] or [FoundUnknown]. Message says it in a sentence.
	Finding string `json:"finding"`
	Message string `json:"message"`
	// Variable carried the dependence, and Accesses are its ends, the earlier first.
	Variable string   `json:"variable,omitempty"`
	Accesses []Access `json:"accesses,omitempty"`
	// Assertions are the lines to paste above the loop, and Hint says when that is right.
	Assertions []string `json:"assertions,omitempty"`
	Hint       string   `json:"hint,omitempty"`
	// Runs and Iterations count those that were watched. Complete is set if there were no others.
	Runs       int64 `json:"runs"`
	Iterations int64 `json:"iterations"`
	Complete   bool  `json:"complete"`
}

// The findings of a [Watch].
const (
	FoundDependence = "dependence"
	FoundNone       = "none"
	// FoundUnknown says that too little was seen.
	FoundUnknown = "unknown"
)

// Access is one end of a dependence that was seen.
type Access struct {
	Path      string `json:"path"`
	Line      int64  `json:"line"`
	Iteration int64  `json:"iteration"`
	Write     bool   `json:"write"`
}

// IsCold reports whether the run spent next to no time in a routine. Without a plan no routine is cold.
func (p *Plan) IsCold(routine string) bool {
	isIt := func(r *Routine) bool { return strings.EqualFold(r.Name, routine) }
	return p != nil && !slices.ContainsFunc(p.Routines, isIt)
}

// SharedEnding counts the last elements that two paths have in common. A run and a build may start in different
// folders, so a file is known by the path that shares most.
func SharedEnding(a, b string) (count int) {
	first, second := strings.Split(a, "/"), strings.Split(b, "/")
	for count < min(len(first), len(second)) && first[len(first)-1-count] == second[len(second)-1-count] {
		count++
	}
	return count
}
