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
	s.tuned = tuned
	if err := s.enterUntuned(); err != nil {
		return nil, err
	}
	if err := s.raceWhole(tuned); err != nil {
		return nil, err
	}
	// Nests that were timed apart share caches, so another program may be faster as a whole.
	if rival := s.fasterThan(tuned); rival != nil {
		s.progress("%s is faster as a whole", s.nameOf(rival))
		if tuned, err = s.assembleAndRace(s.choicesOf(rival)); err != nil {
			return nil, err
		}
	}
	s.tuned = tuned
	settled, err := s.withSumsSettled(tuned)
	if settled != tuned && err == nil {
		tuned, err = s.assembleAndRace(settled.proposal.choices)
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

// assemble builds the program that makes some choices, unless there is a trial with its text.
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
		return same, nil
	}
	return t, s.enter(t)
}

// assembleAndRace is assemble for a program that has at least one run, unless it fails.
func (s *session) assembleAndRace(chosen choices) (*trial, error) {
	t, err := s.assemble(chosen)
	if err != nil || len(t.runs) > 0 {
		return t, err
	}
	return t, s.race(t)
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
		if t.proposal.rewrites(l) && !isInNest && t.proposal.choices[l] != untouched {
			t.proposal.choices[l] = untouched
			found = true
		}
	}
	return found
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
	plan.Untuned = s.untunedTime().Seconds()
	if tuned != nil {
		plan.After, plan.Coverage = tuned.elapsed().Seconds(), after.coverage(s.Threads)
	}
	s.outline.addTimes(plan, s.original.profile(), after)
	return plan
}
