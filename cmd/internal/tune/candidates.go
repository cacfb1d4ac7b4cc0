package tune

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

// alternative is a choice to try, in a program in which the cost model has taken one of some actions.
type alternative struct {
	ways      tuning.Ways
	isDynamic bool
	after     []string
	// mayPass is set if it may give a loop with those actions a guard that passes more often.
	mayPass bool
}

// alternatives has the likeliest first. The zero alternative only does without the guards that never passed.
var alternatives = []alternative{
	{isDynamic: true, after: []string{"threads"}},
	{ways: tuning.KeepOrder, after: strings.Fields("interchange tile skew pack jam delay strips"), mayPass: true},
	{ways: tuning.Guided, after: []string{"threads"}},
	{ways: tuning.Untouched, after: []string{"threads"}},
	{ways: tuning.NoFusion, after: []string{"fuse"}, mayPass: true},
	{ways: tuning.NoThreads, after: []string{"threads", "strips", "pipeline"}},
	{ways: tuning.Eager, mayPass: true},
	{ways: tuning.NoSimd, after: []string{"simd", "frack"}},
	{ways: tuning.NoTiles, after: []string{"tile", "skew"}, mayPass: true},
	{ways: tuning.LargeTiles, after: []string{"tile", "pack", "delay", "fuse"}},
	{ways: tuning.SmallTiles, after: []string{"tile", "pack", "delay", "fuse"}, mayPass: true},
	{ways: tuning.Wary, after: []string{"threads"}},
}

// propose returns the usual proposal, and as many others as can be worked out by a deadline.
func (s *session) propose(deadline time.Time) []*proposal {
	proposals := []*proposal{s.usual.proposal}
	for _, a := range alternatives {
		if s.ctx.Err() != nil || time.Now().After(deadline) {
			break
		}
		if s.concerns(a, s.outline.loops()) {
			chosen := s.choicesWith(a)
			results := transform.RestructureProgram(s.files, nil, s.optionsFor(chosen), nil)
			proposals = append(proposals, proposalOf(chosen, results))
		}
	}
	return proposals
}

func (s *session) choicesWith(a alternative) choices {
	chosen := choices{}
	for _, l := range s.outline.loops() {
		chosen[l] = s.choiceWith(a, l)
	}
	return chosen
}

// concerns reports whether an alternative may make a difference to some loops.
func (s *session) concerns(a alternative, loops []*loop) bool {
	isUndone := func(action string) bool { return slices.Contains(a.after, action) }
	return a.after == nil || slices.ContainsFunc(loops, func(l *loop) bool {
		return slices.ContainsFunc(s.reports[l.stmt].Actions, isUndone)
	})
}

// choiceWith returns what an alternative means for a loop.
func (s *session) choiceWith(a alternative, l *loop) tuning.Choice {
	switch {
	case l.neverPassed() && !(a.mayPass && s.concerns(a, l.withInner())):
		return untouched
	case a.isDynamic && l.entry.Trips > 0:
		return tuning.Dynamic(s.chunkFor(l))
	case a.ways == tuning.Untouched && !s.isOutermostChange(l):
		return tuning.Choice{} // so the threads move one loop inwards
	}
	return tuning.Choice{Ways: a.ways}
}

// chunkFor returns how many iterations of a loop make it cheap to fetch them, but leave each thread several fetches.
func (s *session) chunkFor(l *loop) int64 {
	const chunkSeconds, leastFetches = 50e-6, 4
	iterations := float64(l.entry.Entries) * l.entry.Trips
	chunk := min(chunkSeconds*iterations/max(s.secondsIn(l), tick), l.entry.Trips/float64(leastFetches*s.Threads))
	return int64(math.Exp2(math.Floor(math.Log2(chunk))))
}

// isOutermostChange reports whether the cost model gives a loop new code of its own.
func (s *session) isOutermostChange(l *loop) bool {
	return slices.ContainsFunc(s.modelled.proposal.changes, func(c change) bool {
		isBetween := func(other *loop) bool {
			return other != l && c.span.Encloses(other.span()) && other.span().Encloses(l.span())
		}
		return c.span.Encloses(l.span()) && !slices.ContainsFunc(l.routine.loops, isBetween)
	})
}
