package tune

import (
	"slices"
	"time"

	"github.com/restructure/restructure/parse/ir"
)

// This file holds the tuned program as a whole against the others: the original, the cost model's choices, the trials,
// and what restructure makes with no plan.

// enterUntuned builds the program without a plan, if there is time. It is timed only for the report.
func (s *session) enterUntuned() error {
	if s.costOfUntuned() > s.leftBeforeCheck()-2*s.runTime() {
		return nil
	}
	options := s.Deciding
	options.SkipReports = true
	variant, err := s.bench.Restructure(options)
	if err != nil {
		return err
	}
	s.untuned = &trial{variant: variant}
	if err := s.build(s.untuned); err != nil && s.ctx.Err() == nil {
		s.warn("the program without a plan does not build: %v", err)
	}
	return s.ctx.Err()
}

// untunedTime returns 0 if the program without a plan has not run.
func (s *session) untunedTime() time.Duration {
	if s.untuned == nil {
		return 0
	}
	return s.untuned.elapsed()
}

// decidingRaces is how often the tuned program meets a rival that is ahead of it, if there is time.
const decidingRaces = 3

// raceWhole times the tuned program beside the cost model's, and again beside any that seems faster.
func (s *session) raceWhole(tuned *trial) error {
	field := ir.AppendNew([]*trial{tuned}, s.usual)
	if s.untuned != nil {
		field = append(field, s.untuned)
	}
	isNew := func(t *trial) bool { return len(t.runs) == 0 && !t.hasFailed }
	if slices.ContainsFunc(field, isNew) {
		if err := s.race(field...); err != nil {
			return err
		}
	}
	for range decidingRaces {
		rival := s.fastest()
		if tuned.hasFailed || rival == nil || tuned.elapsed().Seconds() < (1+leastNoise)*rival.elapsed().Seconds() {
			break
		}
		if costOfRace([]*trial{tuned, rival}) > s.leftBeforeCheck() {
			break
		}
		if err := s.race(tuned, rival); err != nil {
			return err
		}
	}
	return nil
}

// fastest returns the trial with the least time as a whole, or nil.
func (s *session) fastest() (fastest *trial) {
	for _, t := range s.trials {
		if !t.hasFailed && t.raced() != nil && (fastest == nil || t.elapsed() < fastest.elapsed()) {
			fastest = t
		}
	}
	return fastest
}

// fasterThan returns the program to take in place of the tuned one, or nil. The user could have had the original or the
// cost model's choices without tuning, so those need only a small lead.
func (s *session) fasterThan(tuned *trial) *trial {
	if tuned.hasFailed {
		return s.fastest()
	}
	field := []*trial{tuned}
	c := contest{timings: []timing{tuned.timing()}, least: leastNoise * tuned.elapsed().Seconds()}
	for _, t := range s.trials {
		if t == tuned || t.hasFailed {
			continue
		}
		isGiven := t == s.original || t == s.usual
		if isGiven && (c.favourite == 0 || t.elapsed() < field[c.favourite].elapsed()) {
			c.favourite = len(field)
		}
		field, c.timings = append(field, t), append(c.timings, t.timing())
	}
	if won := c.winner(); won > 0 {
		return field[won]
	}
	return nil
}
