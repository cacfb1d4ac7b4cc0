package tune

import (
	"errors"
	"slices"

	"github.com/restructure/restructure/cmd/internal/verify"
	"github.com/restructure/restructure/transform/tuning"
)

// This file puts the winners together, and makes sure that the whole is as good as its parts.

// finish returns the tuned program, once it has been timed and verified.
func (s *session) finish() (*trial, error) {
	tuned, err := s.assemble(s.best())
	if err != nil {
		return nil, err
	}
	// Nests that were timed apart share caches, so another program may be faster as a whole.
	if rival := s.fasterThan(tuned); rival != nil {
		s.progress("%s is faster as a whole", s.nameOf(rival))
		if tuned, err = s.assemble(s.choicesOf(rival)); err != nil {
			return nil, err
		}
	}
	s.tuned = tuned
	if tuned, err = s.withoutLosing(tuned); err != nil {
		return nil, err
	}
	s.tuned = tuned
	settled, err := s.withSumsSettled(tuned)
	if settled != tuned && err == nil {
		tuned, err = s.assemble(settled.proposal.choices)
	}
	if err != nil {
		return nil, err
	}
	s.tuned = tuned
	if err := s.verify(tuned); err != nil || !tuned.hasFailed {
		return tuned, err
	}
	return nil, errors.New("the tuned program failed when it was timed, so there is no plan")
}

// assemble returns the program that makes some choices, with at least one run unless it fails.
func (s *session) assemble(chosen choices) (*trial, error) {
	t, err := s.newTrial(chosen, true)
	if err != nil {
		return nil, err
	}
	// A loop whose inner nests have lost their threads may now get some that were never timed.
	for s.keepUntimed(t) {
		if t, err = s.newTrial(chosen, true); err != nil {
			return nil, err
		}
	}
	if same := s.trialWith(t.variant); same != nil {
		same.variant, same.proposal = t.variant, t.proposal
		t = same
	} else if err := s.try(t); err != nil {
		return nil, err
	}
	if len(t.runs) == 1 && !t.hasFailed && s.left() > s.runTime()+2*s.original.elapsed() {
		return t, s.timeOnce(t)
	}
	return t, nil
}

// trialWith returns the trial that has a variant's texts, or nil.
func (s *session) trialWith(v *verify.Variant) *trial {
	if i := slices.IndexFunc(s.trials, func(t *trial) bool { return t.variant.SameTexts(v) }); i >= 0 {
		return s.trials[i]
	}
	return nil
}

// keepUntimed leaves alone the loops that a trial changes outside the nests, and reports whether there are any.
func (s *session) keepUntimed(t *trial) (found bool) {
	if s.nests == nil {
		return false
	}
	for _, l := range s.outline.loops() {
		isInNest := slices.ContainsFunc(s.nests, func(n *nest) bool { return slices.Contains(n.loops, l) })
		isChanged := slices.ContainsFunc(t.proposal.changes, func(c change) bool { return c.span.Encloses(l.span()) })
		if isChanged && !isInNest && t.proposal.choices[l] != untouched {
			t.proposal.choices[l] = untouched
			found = true
		}
	}
	return found
}

// fasterThan returns the fastest program that beats one beyond the noise, or nil.
func (s *session) fasterThan(tuned *trial) (fastest *trial) {
	var timings []timing
	for _, t := range s.trials {
		timings = append(timings, t.timing())
	}
	noise := noiseOf(timings...)
	for i, t := range s.trials {
		if t.hasFailed || fastest != nil && timings[i].typical() >= fastest.timing().typical() {
			continue
		}
		if tuned.hasFailed || beats(timings[i], tuned.timing(), noise, s.leastGain()) {
			fastest = t
		}
	}
	return fastest
}

func (s *session) choicesOf(t *trial) choices {
	chosen := choices{}
	for _, n := range s.nests {
		for _, l := range n.loops {
			chosen[l] = t.proposal.choices[l]
			if t == s.original {
				chosen[l] = untouched
			}
		}
	}
	return s.withoutIdle(chosen, t.profile())
}

func (s *session) verify(tuned *trial) error {
	program := ""
	if s.agrees(tuned) {
		program = tuned.program
	}
	options := s.optionsFor(tuned.proposal.choices)
	return s.bench.Verify("tuned build", tuned.variant, options, program, s.Threads)
}

// plan returns the plan with all that has been measured. The tuned program is nil if the work was cut short.
func (s *session) plan(tuned *trial) *tuning.Plan {
	chosen, after := s.best(), profile(nil)
	if tuned != nil {
		chosen, after = tuned.proposal.choices, tuned.profile()
	}
	plan := s.outline.plan(chosen)
	plan.Threads, plan.Before = int64(s.Threads), s.original.elapsed().Seconds()
	if s.untuned != nil {
		plan.Untuned = s.untuned.elapsed().Seconds()
	}
	if tuned != nil {
		plan.After, plan.Coverage = tuned.elapsed().Seconds(), after.coverage(s.Threads)
	}
	s.outline.addTimes(plan, s.original.profile(), after)
	return plan
}

// summarize prints the times, and the decision about each nest that matters.
func (s *session) summarize(plan *tuning.Plan, tuned *trial) {
	const mostListed = 10
	before, after := s.original.profile(), tuned.profile()
	share := func(p profile, n *nest) float64 { return p.within(n.extents()...).seconds() / max(p.seconds(), tick) }
	nests := slices.DeleteFunc(slices.Clone(s.nests), func(n *nest) bool {
		return len(n.loops) == 0 || share(before, n) < worthSearching
	})
	slices.SortStableFunc(nests, func(a, b *nest) int { return int(1e6 * (share(before, b) - share(before, a))) })
	for _, n := range nests[:min(len(nests), mostListed)] {
		first, decision := n.loops[0], "untouched"
		if n.textIn(tuned.proposal) != "" {
			decision = n.describe(tuned.proposal.choices)
		}
		s.bench.Say(first.name(), "%.3f s before, %.3f s after: %s",
			plan.Before*share(before, n), plan.After*share(after, n), decision)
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

// describe words the choices for a nest that is changed.
func (n *nest) describe(chosen choices) string {
	for _, l := range n.loops {
		if choice := chosen[l]; choice == untouched {
			return "inner loops alone"
		} else if choice != (tuning.Choice{}) {
			return choice.String()
		}
	}
	return "as the cost model has it"
}
