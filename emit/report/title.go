package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// touches reports whether a hunk changes one of the lines of a span, or adds a
// line among them or next to them.
func touches(hunk []diffLine, span ir.Span) bool {
	first, last := span.Line(), lastLine(span)
	return slices.ContainsFunc(hunk, func(l diffLine) bool {
		return l.sign == '-' && first <= l.old+1 && l.old < last || l.sign == '+' && first <= l.old+1 && l.old <= last
	})
}

// title names the transformations behind a hunk, by routine.
func title(result *transform.Result, hunk []diffLine) string {
	var parts []string
	for _, r := range result.Routines {
		if r.Routine.Span.Source != result.File.Source || !touches(hunk, r.Routine.Span) {
			continue
		}
		if done := doneIn(r, hunk); done != nil {
			parts = append(parts, r.Routine.Name+": "+strings.Join(done, "; "))
		}
	}
	if slices.ContainsFunc(result.File.DormantLines, func(span ir.Span) bool { return touches(hunk, span) }) {
		parts = append(parts, "a comment that -fopenmp would compile is disabled")
	}
	if parts == nil {
		return supportingTitle(result, hunk)
	}
	return strings.Join(parts, "; ")
}

// doneIn lists what was done to the loops and directives of a routine that a hunk touches.
func doneIn(r *transform.RoutineResult, hunk []diffLine) (done []string) {
	for _, loop := range r.Loops {
		if span := loop.Stmt.At().Span; len(loop.Actions) > 0 && touches(hunk, span) {
			place := fmt.Sprint(" at line ", span.Line())
			if loop.Index != nil {
				place = " on " + loop.Index.Name + place
			}
			done = append(done, strings.Join(loop.Actions, ", ")+place)
		}
	}
	if done != nil {
		return done
	}
	for _, edit := range r.Edits {
		if span := edit.Old.At().Span; touches(hunk, span) {
			what := "rewritten"
			if edit.Note != "" {
				what = edit.Note
			} else if _, ok := edit.Old.(*ir.OpenMP); ok {
				what = "directive translated"
			}
			done = append(done, fmt.Sprint(what, " at line ", span.Line()))
		}
	}
	return done
}

// supportingTitle explains a hunk that touches no loop.
func supportingTitle(result *transform.Result, hunk []diffLine) string {
	var added strings.Builder
	for _, line := range hunk {
		if line.sign == '+' {
			added.WriteString(strings.ToLower(line.text))
		}
	}
	isAdded := func(name string) bool { return strings.Contains(added.String(), strings.ToLower(name)) }
	isRepair := func() bool { return slices.ContainsFunc([]string{"save", "allocat", "critical", "go"}, isAdded) }
	for _, k := range result.Kernels {
		if isAdded(transform.KernelPurpose) && isAdded(k.Name+"(") {
			return k.Name + ": " + transform.KernelPurpose
		}
	}
	title := "support for the rewritten loops"
	for _, r := range result.Routines {
		inside := r.Routine.Span.Source == result.File.Source && touches(hunk, r.Routine.Span)
		if i := slices.IndexFunc(r.Clones, func(c *transform.Clone) bool { return isAdded(c.Name) }); i >= 0 {
			return r.Routine.Name + ": cloned as " + r.Clones[i].Name
		} else if kept := slices.Concat(r.Repairs.Saved, r.Repairs.Allocated); inside && len(kept) > 0 && isRepair() {
			return r.Routine.Name + ": " + strings.Join(names(kept), ", ") + " kept off the stack"
		} else if inside && len(r.Repairs.Unsized) > 0 && isAdded(transform.Zero) {
			return r.Routine.Name + ": array temporaries kept off the stack"
		} else if inside && len(r.Edits) > 0 {
			title = r.Routine.Name + ": " + "declarations for the rewritten loops"
		}
	}
	return title
}
