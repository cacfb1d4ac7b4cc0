package tune

import (
	"slices"
	"time"
)

// This file holds the tuned program against the two that the user could have had without tuning: the original, and
// what restructure makes with no plan.

const (
	// mostBehind is how much longer than a rival's the tuned program's run may be.
	mostBehind = 1.02
	// decidingRuns is how often a program is timed before it counts as behind, if there is time.
	decidingRuns = 3
)

// withoutLosing returns the tuned program, or one to fall back on if it loses to a rival.
func (s *session) withoutLosing(tuned *trial) (*trial, error) {
	if err := s.measureUntuned(); err != nil {
		return nil, err
	}
	if s.untuned != nil {
		loses, err := s.trails(tuned, s.untuned)
		if loses && err == nil {
			tuned, err = s.likeUntuned(tuned)
		}
		if err != nil {
			return nil, err
		}
	}
	if tuned.proposal.changes == nil {
		return tuned, nil
	}
	if loses, err := s.trails(tuned, s.original); !loses || err != nil {
		return tuned, err
	}
	s.progress("the original is faster as a whole")
	return s.assemble(s.choicesOf(s.original))
}

// costOfUntuned estimates the time that [session.measureUntuned] takes. It is 0 if the search needs that time more.
func (s *session) costOfUntuned() time.Duration {
	const growth, shares = 2, 4
	if cost := s.analysisTime + growth*s.buildTime + s.runTime(); cost <= s.budget()/shares {
		return cost
	}
	return 0
}

// measureUntuned times the program without a plan, if there is time.
func (s *session) measureUntuned() error {
	if cost := s.costOfUntuned(); cost == 0 || cost > s.left() {
		s.progress("no time is left to compare with the build without a plan; --budget gives more")
		return nil
	}
	options := s.Deciding
	options.SkipReports = true
	variant, err := s.bench.Restructure(options)
	if err != nil {
		return err
	}
	if s.untuned = s.trialWith(variant); s.untuned != nil {
		return nil
	}
	s.untuned = &trial{proposal: proposalOf(nil, variant.Results()), variant: variant}
	if err := s.build(s.untuned); err != nil {
		if s.ctx.Err() == nil {
			s.warn("the program without a plan does not build: %v", err)
		}
		return s.ctx.Err()
	}
	return s.timeOnce(s.untuned)
}

// trails reports whether a program is behind a rival, and stays so when both have run some more.
func (s *session) trails(t, rival *trial) (bool, error) {
	for isBehind(t, rival) && !t.hasFailed {
		next := t
		if len(rival.runs) < len(t.runs) {
			next = rival
		}
		if len(next.runs) >= decidingRuns || s.left() < next.elapsed()+2*s.original.elapsed() {
			break
		}
		if err := s.timeOnce(next); err != nil {
			return false, err
		}
	}
	return isBehind(t, rival), nil
}

// isBehind reports whether no run of a program has kept up with a typical one of a rival. It goes by the clock, as the
// user will, since the samples leave out the time in which the main thread has no core.
func isBehind(t, rival *trial) bool {
	keepsUp := func(r *run) bool { return r.elapsed.Seconds() <= mostBehind*rival.elapsed().Seconds() }
	return !rival.hasFailed && (t.hasFailed || !slices.ContainsFunc(t.runs, keepsUp))
}

// likeUntuned returns the program with the cost model's choice for every loop that was seen to run, however briefly,
// unless that is no faster than the tuned one. Sums that had to stay in order still do.
func (s *session) likeUntuned(tuned *trial) (*trial, error) {
	s.progress("the build without a plan is faster as a whole")
	hot, nests := s.outline, s.nests
	s.outline = hot.widened(s.files, s.original.profile())
	s.nests = nestsOf([]*proposal{s.untuned.proposal}, s.outline.loops(), s.original.profile())
	t, err := s.assemble(s.choicesOf(s.untuned))
	if err != nil || !isBehind(tuned, t) {
		s.outline, s.nests = hot, nests
		return tuned, err
	}
	s.tuned = t
	return t, nil
}
