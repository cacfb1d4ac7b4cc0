package transform

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file tells whether two sets of decisions about one file differ in a way that is worth a compilation.

// Plan returns a digest of what was done to the file's loops. It leaves out what neither speed nor safety
// turns on: overlap tests, marker comments, and the SIMD directives that a compiler does not need.
func (r *Result) Plan() string {
	digest := sha256.New()
	for _, routine := range r.Routines {
		fmt.Fprintln(digest, slices.Sorted(slices.Values(routine.choices)), routine.teams())
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}

// HasThreads reports whether any loop of the file was given threads.
func (r *Result) HasThreads() bool {
	return slices.ContainsFunc(r.Routines, func(routine *RoutineResult) bool { return routine.teams() > 0 })
}

// teams counts the parallel regions in a routine's new code.
func (r *RoutineResult) teams() int { return teamsIn(r.Edits) }

func teamsIn(edits []ir.Edit) (count int) {
	for _, edit := range edits {
		ir.Walk(edit.New, func(s ir.Stmt) bool {
			if kept, ok := s.(*ir.Verbatim); ok {
				count += teamsIn(kept.Edits)
			} else if directive, ok := s.(*ir.OpenMP); ok && directive.StartsTeam() {
				count++
			}
			return true
		})
	}
	return count
}

func (p *planner) noteChoice(c *candidate, v *version.Version) {
	if slices.Equal(v.Actions, []string{version.Simd}) && !v.Reordered {
		return
	}
	isTested := len(v.Conditions) > 0 || v.Presumed != nil
	peelsLast := v.Resume != nil
	result := p.results[p.routine]
	result.choices = append(result.choices, fmt.Sprint(c.stmt.At().Span.Start, v.Actions, isTested, peelsLast))
}
