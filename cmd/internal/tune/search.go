package tune

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/tuning"
)

// This file times the versions. Each program that is built has another version of every nest, so there are only as
// many as one nest has versions. The time that is left goes to the programs whose versions are close.

const (
	// leastGain is the share of the run that a change must save to be worth its place in the diff.
	leastGain = 0.002
	// priceOfLines is the share that it must save as well, if it adds as many lines as the program has.
	priceOfLines = 0.05
	// worthSearching is the share that a nest must take for more versions than the cost model's to be built.
	worthSearching = 0.01
	// mostInRace bounds the trials that run by turns.
	mostInRace = 6
)

// contestOf returns the times of a nest's versions, each with the price of its lines.
func (s *session) contestOf(n *nest) contest {
	whole := min(s.runTime(), s.original.elapsed()).Seconds()
	c := contest{timings: n.timings(s.trials), least: leastGain * whole}
	c.favourite = n.versionWith(n.textIn(s.usual.proposal))
	for i, v := range n.versions {
		for k := range c.timings[i] {
			c.timings[i][k] += priceOfLines * whole * float64(v.addedLines) / float64(s.lines)
		}
	}
	return c
}

// best returns the choices of each nest's winner so far. Until anything else has run, they are the cost model's.
func (s *session) best() choices {
	chosen := choices{}
	if s.usual == nil || len(s.usual.runs) == 0 && !s.usual.hasFailed {
		return chosen
	}
	for _, n := range s.nests {
		won := n.versions[s.contestOf(n).winner()]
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
	const sameGuard = tuning.Eager | tuning.Wary | tuning.NoSimd | tuning.Guided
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
		matters = matters || n.shareOf(s.original.profile()) >= worthSearching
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
		for len(batch) < mostInRace-1 && s.canAfford(s.costOfTrials(len(batch)+1)) {
			chosen := s.nextChoices()
			if chosen == nil {
				break
			}
			t, err := s.newTrial(chosen, false)
			if err != nil {
				return err
			}
			// The likeliest versions come before watching the serial loops.
			if batch = append(batch, t); len(batch) > 1 {
				s.reserved = s.costOfWatching(s.usual)
			}
		}
		s.reserved = s.costOfWatching(s.usual)
		if batch == nil {
			return nil
		}
		if err := s.enter(batch...); err != nil {
			return err
		}
		if err := s.race(append(batch, s.usual)...); err != nil {
			return err
		}
	}
}

// enter builds some trials at once. One that does not build loses, which is no error.
func (s *session) enter(batch ...*trial) error {
	start := time.Now()
	_, failures := program.Each(batch, func(t *trial) (bool, error) { return true, s.build(t) })
	if s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	s.rebuildTime = time.Since(start) / roundsFor(len(batch))
	s.trials = append(s.trials, batch...)
	for _, failure := range failures {
		if failure != nil {
			s.warn("a version is left out, since it does not build: %v", failure)
		}
	}
	return nil
}

// acquit gives another chance to the versions in a run that was cut short, but for that of the nest that lost most.
func (s *session) acquit(t *trial) {
	var worst *nest
	most := 0.0
	for _, n := range s.nests {
		before := n.shareOf(s.original.profile()) * s.original.elapsed().Seconds()
		lost := t.cutShort.within(n.extents()...).seconds() - before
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

// settle races again the programs whose versions are in doubt.
func (s *session) settle() error {
	for range mostRaces {
		field := s.doubtful()
		for len(field) > 2 && !s.canAfford(costOfRace(field)) {
			field = field[:len(field)-1]
		}
		if len(field) == 0 || !s.canAfford(costOfRace(field)) {
			break
		}
		if err := s.race(field...); err != nil {
			return err
		}
	}
	return nil
}

// mostRaces ends a search on a machine so disturbed that its runs are cut short, and so settle nothing.
const mostRaces = 40

// doubtful returns a few trials that have the versions with most at stake, the most useful first.
func (s *session) doubtful() (field []*trial) {
	stakes, held := map[*version]float64{}, map[*trial][]*version{}
	for _, n := range s.nests {
		for i, stake := range s.contestOf(n).stakes() {
			stakes[n.versions[i]] = stake
		}
		for t, i := range n.witnesses(s.trials) {
			held[t] = append(held[t], n.versions[i])
		}
	}
	worth := func(t *trial) (seconds float64) {
		for _, v := range held[t] {
			seconds += stakes[v]
		}
		return seconds
	}
	for running := s.running(); len(field) < mostInRace && len(running) > 0; {
		next := slices.MaxFunc(running, func(a, b *trial) int { return cmp.Compare(worth(a), worth(b)) })
		if worth(next) == 0 {
			break
		}
		field = append(field, next)
		for _, v := range held[next] {
			stakes[v] = 0
		}
	}
	// A trial that races alone says nothing but the machine's pace.
	if len(field) == 1 {
		field = ir.AppendNew(field, s.usual)
	}
	if len(field) == 1 {
		field = append(field, s.original)
	}
	return field
}
