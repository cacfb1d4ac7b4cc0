package tune

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/transform/tuning"
)

// summarize prints the times, and the decision about each nest that matters.
func (s *session) summarize(plan *tuning.Plan, tuned *trial) {
	const mostListed = 10
	before, after := s.original.profile(), tuned.profile()
	nests := slices.DeleteFunc(slices.Clone(s.nests), func(n *nest) bool {
		return len(n.loops) == 0 || n.shareOf(before) < worthSearching
	})
	slices.SortStableFunc(nests, func(a, b *nest) int { return cmp.Compare(b.shareOf(before), a.shareOf(before)) })
	shares := s.outline.sharesOf(before)
	for _, n := range nests[:min(len(nests), mostListed)] {
		chief, decision := n.describe(tuned.proposal, shares)
		s.bench.Say(chief.name(), "%.3f s before, %.3f s after: %s",
			plan.Before*n.shareOf(before), plan.After*n.shareOf(after), decision)
	}
	if tuned.proposal.changes == nil {
		s.bench.Say("speed-up", "none: no version of a hot loop was measurably faster")
	} else {
		s.bench.SaySpeedUp(s.original.elapsed(), tuned.elapsed(), s.Threads)
		s.bench.Say("coverage", "%.0f%% of the work is on threads", 100*plan.Coverage)
	}
	if s.wasCrowded() {
		s.warn("other programs took cores during the runs, so threads may have lost unfairly; tune on an idle machine")
	}
}

// wasCrowded reports whether the original, on its one thread, often had to wait for a core.
func (s *session) wasCrowded() bool {
	const fairShare = 0.8
	var sampled, elapsed float64
	for _, r := range s.original.runs {
		sampled += r.profile.seconds()
		elapsed += r.elapsed.Seconds()
	}
	return sampled > enoughSampled && sampled < fairShare*elapsed
}

// describe returns the loop by which a nest is known, which is the heaviest that a proposal changes, and its choice.
func (n *nest) describe(p *proposal, found shares) (chief *loop, decision string) {
	byTime := func(a, b *loop) int { return cmp.Compare(found.whole[a], found.whole[b]) }
	changed := slices.DeleteFunc(slices.Clone(n.loops), func(l *loop) bool { return !p.rewrites(l) })
	if len(changed) == 0 {
		return slices.MaxFunc(n.loops, byTime), "untouched"
	}
	chief = slices.MaxFunc(changed, byTime)
	if choice := p.choices[chief]; choice != (tuning.Choice{}) {
		return chief, choice.String()
	}
	return chief, "as the cost model has it"
}
