package launch

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// lines is a part of a file as its user wrote it. Line markers give the rewritten source the same numbers.
type lines struct{ first, last int }

// coldPlaces returns a test for the routines and the nests in which a plan saw next to no time.
func coldPlaces(results []*transform.Result) func(ir.Span) bool {
	cold, hot := map[string][]lines{}, map[string][]lines{}
	note := func(span ir.Span, isCold bool) {
		if span.Source == nil {
			return
		}
		path, first := span.Presumed()
		last := span.LastLine()
		if isCold {
			cold[path] = append(cold[path], lines{first, last})
		} else {
			hot[path] = append(hot[path], lines{first, last})
		}
	}
	for _, result := range results {
		if result.Tuning == nil || len(result.Mismatches) > 0 {
			continue
		}
		for _, r := range result.Routines {
			if result.Tuning.IsCold(r.Routine.Name) {
				note(r.Routine.Span, true)
			}
			for _, loop := range r.Loops {
				// A cold loop that was changed may have taken in a hot neighbour.
				note(loop.Stmt.At().Span, loop.Measured == nil && len(loop.Actions) == 0)
			}
		}
	}
	if len(cold) == 0 {
		return nil
	}
	return func(span ir.Span) bool {
		if span.Source == nil {
			return false
		}
		path, line := span.Presumed()
		holds := func(l lines) bool { return l.first <= line && line <= l.last }
		return slices.ContainsFunc(cold[path], holds) && !slices.ContainsFunc(hot[path], holds)
	}
}
