package tune

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/restructure/restructure/cmd/internal/verify"
)

// This file times trials against each other. Those of one race run by turns, so the machine treats them alike. Those
// that have raced before tell how its pace has changed since.

// shortestTurn is long beside the time that a program needs to fill the caches again.
const shortestTurn = 50 * time.Millisecond

// race runs each of some trials once more. A trial that fails loses, which is no error.
func (s *session) race(trials ...*trial) error {
	field := s.fieldOf(trials)
	runs, err := s.runByTurns(field)
	if err != nil {
		return err
	}
	var times []string
	finished := results{}
	for i, t := range field {
		if s.accept(t, runs[i]) {
			finished[t] = runs[i]
			times = append(times, fmt.Sprintf("%s %.3f s", s.nameOf(t), runs[i].elapsed.Seconds()))
		}
	}
	s.races = append(s.races, finished)
	fitPaces(s.races)
	isNew := func(t *trial) bool { return len(t.raced()) == 1 }
	if times != nil && (slices.ContainsFunc(field, isNew) || time.Since(s.lastProgress) > time.Second) {
		s.progress("timed %s", strings.Join(times, ", "))
	}
	return nil
}

// fieldOf returns those of some trials that can run, in the order of their making. If none has raced before, the
// fastest that has joins them.
func (s *session) fieldOf(trials []*trial) []*trial {
	var pacemaker *trial
	for _, t := range s.running() {
		if t.raced() != nil && (pacemaker == nil || t.elapsed() < pacemaker.elapsed()) {
			pacemaker = t
		}
	}
	if !slices.ContainsFunc(trials, func(t *trial) bool { return t.raced() != nil && !t.hasFailed }) {
		trials = append(slices.Clip(trials), pacemaker)
	}
	return slices.DeleteFunc(s.running(), func(t *trial) bool { return !slices.Contains(trials, t) })
}

// running lists the trials that have not failed.
func (s *session) running() []*trial {
	all := slices.Concat(s.trials, []*trial{s.untuned})
	return slices.DeleteFunc(all, func(t *trial) bool { return t == nil || t.hasFailed })
}

func (s *session) runByTurns(field []*trial) (runs []*run, err error) {
	const hopeless, startUp = 2, time.Second
	var entrants []verify.Entrant
	for _, t := range field {
		e := entrant(t.program, s.Threads, hopeless*s.original.elapsed()+startUp)
		if t == s.original {
			e.Threads, e.Limit = 1, 0
		}
		// The programs keep in step if each turn is the same part of a run.
		e.Turn = time.Duration(float64(shortestTurn) * max(t.elapsed().Seconds()/s.runTime().Seconds(), 1))
		entrants = append(entrants, e)
	}
	outcomes, err := s.outcomesOf(entrants)
	if err != nil {
		return nil, err
	}
	for i, t := range field {
		recorded, err := takeRecording(t.program, outcomes[i])
		if err != nil {
			return nil, err
		}
		runs = append(runs, t.runOf(outcomes[i], recorded))
	}
	return runs, nil
}

// outcomesOf runs some programs by turns, unless they get in each other's way, as over a file outside their folders.
func (s *session) outcomesOf(entrants []verify.Entrant) (outcomes []*verify.Outcome, err error) {
	hasCrashed := func(got *verify.Outcome) bool { return got.Failure() != "" && !got.TimedOut() }
	if !s.runsAlone {
		if outcomes, err = s.bench.RunByTurns(entrants); err != nil || !slices.ContainsFunc(outcomes, hasCrashed) {
			return outcomes, err
		}
	}
	outcomes = nil
	for _, e := range entrants {
		got, err := s.bench.Run(e.Program, e.Conditions)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, got)
	}
	s.runsAlone = s.runsAlone || !slices.ContainsFunc(outcomes, hasCrashed)
	return outcomes, nil
}

// accept keeps a run that has ended well, and reports whether it has.
func (s *session) accept(t *trial, r *run) bool {
	switch {
	case r.Failure() == "":
		t.runs = append(t.runs, r)
		return true
	case !r.TimedOut():
		t.hasFailed = true
		s.warn("a version is left out, since it %s\nrestructure verify may find the loop at fault", r.Failure())
	case len(t.runs) == 0: // one that has been fast enough before was only disturbed
		t.hasFailed, t.cutShort = true, r.profile
		s.progress("%s is too slow to wait for", s.nameOf(t))
		s.acquit(t)
	}
	return false
}
