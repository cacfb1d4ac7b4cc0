package tune

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/restructure/restructure/cmd/internal/verify"
	"github.com/restructure/restructure/cmd/internal/watch"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// This file has package watch look at the hot loops that could not be proved parallel.

const (
	// worthWatching is the share of a run that a loop must spend outside parallel regions.
	worthWatching = 0.02
	mostWatched   = 32
	// The watched program is slow, and stops after the time of so many runs of the original.
	leastWatchedRuns, mostWatchedRuns = 3, 10
)

// serialLoops returns those that hold a trial back, the worst first.
func (s *session) serialLoops(t *trial) []*loop {
	if len(t.runs) == 0 {
		t = s.original
	}
	found := s.outline.sharesOf(t.profile())
	serial := func(l *loop) float64 { return found.whole[l] - found.threaded[l] }
	loops := slices.DeleteFunc(s.outline.loops(), func(l *loop) bool {
		report := s.reports[l.stmt]
		isSerial := ir.IsLoop(l.stmt) && report.Verdict < transform.Conditional && !report.Excluded
		return !isSerial || serial(l) < worthWatching || l.entry.Trips == 1
	})
	slices.SortStableFunc(loops, func(a, b *loop) int { return cmp.Compare(serial(b), serial(a)) })
	return loops[:min(len(loops), mostWatched)]
}

// costOfWatching estimates the least time that is of use. It is 0 if a trial leaves nothing to watch.
func (s *session) costOfWatching(t *trial) time.Duration {
	if len(s.serialLoops(t)) == 0 {
		return 0
	}
	return s.analysisTime + s.buildTime + leastWatchedRuns*s.original.elapsed()
}

// watch gives the serial loops their evidence, if there is time.
func (s *session) watch(tuned *trial) error {
	loops := s.serialLoops(tuned)
	limit := min(s.left()-s.analysisTime-s.buildTime, max(mostWatchedRuns*s.original.elapsed(), time.Second))
	if len(loops) == 0 {
		return nil
	} else if limit < s.original.elapsed() {
		s.progress("no time is left to watch the serial loops; --budget gives more")
		return nil
	}
	s.progress("watching the accesses of the serial loops")
	request := watch.Request{Deciding: s.Deciding, Limit: limit}
	request.IsOver = func() bool { return s.ctx.Err() != nil || time.Since(s.Start) > s.budget() }
	request.Run = func(b watch.Build) (string, error) { return s.runWatched(b, limit) }
	for _, source := range s.Sources {
		request.Sources = append(request.Sources, watch.Source{File: source.File, Reading: source.Reading})
	}
	for _, l := range loops {
		request.Loops = append(request.Loops, l.stmt)
	}
	found, err := watch.Loops(request)
	if err = cmp.Or(s.ctx.Err(), err); err != nil {
		return err
	}
	for _, l := range loops {
		l.entry.Watch = found[l.stmt]
	}
	return nil
}

func (s *session) runWatched(b watch.Build, limit time.Duration) (string, error) {
	texts := map[*ir.File][]byte{}
	for i, source := range s.Sources {
		texts[source.File] = b.Texts[i]
	}
	extras := verify.Extras{Flags: b.Flags, Runtime: b.Runtime, LinkFlags: b.LinkFlags}
	program, err := s.bench.Build(s.bench.WithTexts(s.original.variant, texts), extras)
	if err != nil {
		return "", err
	}
	// It stops by itself, unless it is held up outside the code that has probes.
	const grace = 10 * time.Second
	got, err := s.bench.Run(program, verify.Conditions{Threads: 1, Limit: 2*limit + grace, Environment: b.Env})
	if err == nil && got.TimedOut() {
		err = errors.New("it did not stop in time")
	}
	return program, err
}

// sayEvidence points to the serial loops in which no dependence was seen.
func (s *session) sayEvidence() {
	for _, l := range s.outline.loops() {
		if w := l.entry.Watch; w != nil && len(w.Assertions) > 0 {
			s.bench.Say(l.name(), "serial, but this run showed no dependence; --report has an assertion for it")
		}
	}
}
