package tune

import (
	"slices"

	"github.com/restructure/restructure/transform/tuning"
)

// This file keeps sums in order where reordering them would move the output by more than the tolerance. A long sum in
// single precision may do that, since the original's own rounding error is so large.

// minorShare is that of the run below which a nest gives up reordering before the others do.
const minorShare = 0.1

// withSumsSettled returns a trial with reports, or one with the same choices and fewer reordered sums if only that
// can agree with the original. Any other difference is left for the verification to explain.
func (s *session) withSumsSettled(t *trial) (*trial, error) {
	if t.hasFailed || s.agrees(t) {
		return t, nil
	}
	for {
		loops := s.nextToKeepInOrder(t)
		if loops == nil {
			return t, nil
		}
		s.hasCompared = true
		if matches, err := s.bench.Matches(t.variant, s.Threads); matches || err != nil {
			return t, err
		}
		for _, l := range loops {
			l.entry.Choice.Ways |= tuning.InOrder
		}
		s.warn("the output differs when sums are reordered, so those at %s:%d stay in order; --tolerance allows more",
			loops[0].extent.path, loops[0].extent.first)
		s.trials = slices.DeleteFunc(s.trials, func(other *trial) bool { return other == t })
		next, err := s.newTrial(t.proposal.choices, true)
		if err != nil {
			return nil, err
		}
		t = next
	}
}

// agrees reports whether all the runs of a trial with reports did what the original did.
func (s *session) agrees(t *trial) bool {
	differs := func(r *run) bool { return !s.bench.Agrees(t.variant, r.Outcome) }
	return !t.hasFailed && len(t.runs) > 0 && !slices.ContainsFunc(t.runs, differs)
}

// nextToKeepInOrder returns the loops of the minor nests that a trial reorders, or else those of the others.
func (s *session) nextToKeepInOrder(t *trial) []*loop {
	reports, whole := reportsOf(t), s.original.profile()
	isReordered := func(l *loop) bool { return reports[l.stmt].Reordered && !l.entry.Choice.Has(tuning.InOrder) }
	var minor, major []*loop
	for _, n := range s.nests {
		switch {
		case !slices.ContainsFunc(n.loops, isReordered):
		case whole.within(n.extents()...).seconds() < minorShare*whole.seconds():
			minor = append(minor, n.loops...)
		default:
			major = append(major, n.loops...)
		}
	}
	if minor != nil {
		return minor
	}
	return major
}
