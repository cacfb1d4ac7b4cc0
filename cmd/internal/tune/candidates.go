package tune

import (
	"slices"
	"time"

	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

// alternatives lists the choices to try, the likeliest first. Each is only for a program in which the cost model has
// taken one of the actions beside it.
var alternatives = []struct {
	ways  tuning.Ways
	after []string
}{
	{tuning.KeepOrder, []string{"interchange", "tile", "skew", "pack", "jam", "delay", "strips"}},
	{tuning.Untouched, []string{"threads"}},
	{tuning.NoFusion, []string{"fuse"}},
	{tuning.NoThreads, []string{"threads", "strips", "pipeline"}},
	{tuning.Eager, nil},
	{dynamicSchedule, []string{"threads"}},
	{tuning.NoSimd, []string{"simd", "frack"}},
	{tuning.NoTiles, []string{"tile", "skew"}},
	{tuning.LargeTiles, []string{"tile", "pack", "delay", "fuse"}},
	{tuning.SmallTiles, []string{"tile", "pack", "delay", "fuse"}},
	{tuning.Wary, []string{"threads"}},
}

// dynamicSchedule stands in the table for the one choice that has no ways.
const dynamicSchedule tuning.Ways = 0

// chunksPerThread is how often each thread fetches work under a dynamic schedule.
const chunksPerThread = 16

// propose returns the cost model's proposal, and as many others as can be worked out by a deadline.
func (s *session) propose(deadline time.Time) []*proposal {
	proposals := []*proposal{s.usual.proposal}
	var actions []string
	for _, l := range s.outline.loops() {
		actions = append(actions, s.reports[l.stmt].Actions...)
	}
	isTaken := func(action string) bool { return slices.Contains(actions, action) }
	for _, a := range alternatives {
		if a.after != nil && !slices.ContainsFunc(a.after, isTaken) {
			continue
		}
		if s.ctx.Err() != nil || time.Now().After(deadline) {
			break
		}
		chosen := choices{}
		for _, l := range s.outline.loops() {
			chosen[l] = s.choiceWith(a.ways, l)
		}
		results := transform.RestructureProgram(s.files, nil, s.optionsFor(chosen), nil)
		proposals = append(proposals, proposalOf(chosen, results))
	}
	return proposals
}

// choiceWith returns what an alternative means for a loop.
func (s *session) choiceWith(ways tuning.Ways, l *loop) tuning.Choice {
	switch {
	case ways == dynamicSchedule && l.entry.Trips == 0:
		return tuning.Choice{}
	case ways == dynamicSchedule:
		return tuning.Dynamic(int64(l.entry.Trips) / int64(chunksPerThread*s.Threads))
	case ways == tuning.Untouched && !s.isOutermostChange(l):
		return tuning.Choice{} // so the threads move one loop inwards
	}
	return tuning.Choice{Ways: ways}
}

// isOutermostChange reports whether the cost model gives a loop new code of its own.
func (s *session) isOutermostChange(l *loop) bool {
	return slices.ContainsFunc(s.usual.proposal.changes, func(c change) bool {
		isBetween := func(other *loop) bool {
			return other != l && encloses(c.span, other.span()) && encloses(other.span(), l.span())
		}
		return encloses(c.span, l.span()) && !slices.ContainsFunc(l.routine.loops, isBetween)
	})
}
