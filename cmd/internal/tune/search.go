package tune

import (
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/transform/tuning"
)

// This file times the versions. Each program that is built has another version of every nest, so there are only as
// many as one nest has versions. The time that is left goes to the programs whose versions are close.

const (
	// leastGain is the share of the run that a change must save to be worth its place in the diff.
	leastGain = 0.002
	// worthSearching is the share that a nest must take for more versions than the cost model's to be built.
	worthSearching = 0.01
	// mostBuilds bounds those that run at once.
	mostBuilds = 3
)

func (s *session) leastGain() float64 { return leastGain * s.original.timing().typical() }

// best returns the choices of each nest's winner so far. Until anything else has run, they are the cost model's.
func (s *session) best() choices {
	chosen := choices{}
	if s.usual == nil || len(s.usual.runs) == 0 && !s.usual.hasFailed {
		return chosen
	}
	for _, n := range s.nests {
		won := n.versions[winner(n.timings(s.trials), s.leastGain())]
		var seen profile
		for _, t := range s.trials {
			if n.textIn(t.proposal) == won.text {
				seen = append(seen, t.profile()...)
			}
		}
		maps.Copy(chosen, s.withoutIdle(won.choices, seen))
	}
	return chosen
}

// withoutIdle returns some choices, but leaves alone the loops whose guard never passed, given the runs that had them.
// Such new code can win only by chance, or by the company of other loops.
func (s *session) withoutIdle(chosen choices, seen profile) choices {
	const sameGuard = tuning.Eager | tuning.Wary | tuning.NoSimd
	kept := choices{}
	maps.Copy(kept, chosen)
	for _, l := range s.outline.loops() {
		choice, isListed := chosen[l]
		if !isListed || !l.neverPassed() || choice.Has(^sameGuard) || seen.within(l.extent).coverage(s.Threads) > 0 {
			continue
		}
		for _, inner := range l.withInner() {
			kept[inner] = untouched
		}
	}
	return kept
}

// nextChoices takes an untried version of each nest that has one. It returns nil if no nest that matters does.
func (s *session) nextChoices() choices {
	chosen, matters := s.best(), false
	for _, n := range s.nests {
		i := slices.IndexFunc(n.versions, func(v *version) bool { return !v.isTried })
		if i < 0 {
			continue
		}
		n.versions[i].isTried = true
		maps.Copy(chosen, n.versions[i].choices)
		matters = matters || n.timings(s.trials[:1])[0].typical() >= worthSearching*s.original.timing().typical()
	}
	if !matters {
		return nil
	}
	return chosen
}

// explore builds and runs new versions while there is time to run them again too.
func (s *session) explore() error {
	for {
		var batch []*trial
		for len(batch) < min(runtime.GOMAXPROCS(0), mostBuilds) && s.canAfford(s.costOfTrials(len(batch)+1)) {
			chosen := s.nextChoices()
			if chosen == nil {
				break
			}
			t, err := s.newTrial(chosen, false)
			if err != nil {
				return err
			}
			batch = append(batch, t)
		}
		// The first batch has the likeliest versions, and so comes before watching the serial loops.
		s.reserved = s.costOfWatching(s.usual)
		if batch == nil {
			return nil
		}
		if err := s.try(batch...); err != nil {
			return err
		}
	}
}

// costOfTrials estimates the time that it takes to build some at once, and to run each twice.
func (s *session) costOfTrials(count int) time.Duration {
	const crowding = 4
	n := time.Duration(count)
	return s.rebuildTime + (n-1)*s.rebuildTime/crowding + 2*n*s.runTime()
}

// try builds some trials at once, and then runs each. One that fails loses, which is no error.
func (s *session) try(batch ...*trial) error {
	start := time.Now()
	_, failures := program.Each(batch, func(t *trial) (bool, error) { return true, s.build(t) })
	s.rebuildTime = time.Since(start)
	for i, t := range batch {
		if s.ctx.Err() != nil {
			return s.ctx.Err()
		}
		s.trials = append(s.trials, t)
		if failures[i] != nil {
			s.warn("a version is left out, since it does not build: %v", failures[i])
		} else if err := s.timeOnce(t); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) timeOnce(t *trial) error {
	const hopeless, startUp = 3, time.Second
	r, err := s.time(t, hopeless*s.original.elapsed()+startUp)
	switch {
	case err != nil:
		return err
	case r.TimedOut():
		s.progress("%s is too slow to wait for", s.nameOf(t))
		t.cutShort = r.profile
		s.acquit(t)
	case r.Failure() != "":
		s.warn("a version is left out, since it %s\nrestructure verify may find the loop at fault", r.Failure())
	case len(t.runs) == 1 || time.Since(s.lastProgress) > time.Second:
		s.progress("%s took %.3f s", s.nameOf(t), r.elapsed.Seconds())
	}
	return nil
}

// acquit gives another chance to the versions in a run that was cut short, but for that of the nest that lost most.
func (s *session) acquit(t *trial) {
	var worst *nest
	most := 0.0
	for _, n := range s.nests {
		lost := t.cutShort.within(n.extents()...).seconds() - n.timings(s.trials[:1])[0].typical()
		if lost > most {
			worst, most = n, lost
		}
	}
	for _, n := range s.nests {
		if i := n.versionWith(n.textIn(t.proposal)); i > 0 && worst != nil {
			n.versions[i].isTried = n == worst || len(n.timings(s.trials)[i]) > 0
		}
	}
}

// settle runs again the programs whose versions are in doubt.
func (s *session) settle() error {
	for s.canAfford(s.original.elapsed()) {
		worth := map[*trial]float64{}
		for _, n := range s.nests {
			atStake := stakes(n.timings(s.trials), s.leastGain())
			for _, t := range s.trials {
				if i := n.versionWith(n.textIn(t.proposal)); i >= 0 && !t.hasFailed {
					worth[t] += atStake[i]
				}
			}
		}
		next := s.trials[0]
		for _, t := range s.trials {
			if worth[t] > worth[next] {
				next = t
			}
		}
		if worth[next] == 0 {
			return nil
		}
		if err := s.timeOnce(next); err != nil {
			return err
		}
	}
	return nil
}
