package tune

import (
	"slices"
	"testing"
	"time"
)

// took returns a trial that has been in races of the same pace, or that has failed.
func took(milliseconds ...time.Duration) *trial {
	made := &trial{hasFailed: milliseconds == nil}
	for _, m := range milliseconds {
		made.runs = append(made.runs, &run{elapsed: m * time.Millisecond, pace: 1})
	}
	return made
}

func TestWhichProgramIsTakenAsAWhole(t *testing.T) {
	const none, original, usual, other = -1, 0, 1, 2
	for name, c := range map[string]struct {
		original, usual, other, tuned *trial
		want                          int
	}{
		"the tuned one leads":     {took(2000), took(1100), took(1050), took(1000), none},
		"a tie":                   {took(2000), took(995, 990), took(990), took(1000, 1000), none},
		"the cost model's leads":  {took(2000), took(950, 955, 960), took(1200), took(1000, 1005, 1010), usual},
		"the original leads":      {took(950, 955, 960), took(1300), took(1200), took(1000, 1005, 1010), original},
		"another leads by a hair": {took(2000), took(1000), took(950), took(1000), none},
		"another leads by far":    {took(2000), took(1000), took(700), took(1000), other},
		"the tuned one fails":     {took(2000), took(1000), took(), took(), usual},
	} {
		s := &session{original: c.original, usual: c.usual, trials: []*trial{c.original, c.usual, c.other, c.tuned}}
		if got := slices.Index(s.trials, s.fasterThan(c.tuned)); got != c.want {
			t.Errorf("%s: trial %d is taken, not %d", name, got, c.want)
		}
	}
}

func TestPacesAreToldFromSpeeds(t *testing.T) {
	a, b, c := &trial{}, &trial{}, &trial{}
	var races []results
	for _, milliseconds := range []map[*trial]time.Duration{
		{a: 1000, b: 2400}, // a wild run of b
		{a: 1000, b: 800},
		{a: 1500, c: 900}, // a slow machine
		{a: 1000, b: 800},
	} {
		finished := results{}
		for entrant, m := range milliseconds {
			finished[entrant] = &run{elapsed: m * time.Millisecond}
			entrant.runs = append(entrant.runs, finished[entrant])
		}
		races = append(races, finished)
		fitPaces(races)
	}
	for entrant, want := range map[*trial]time.Duration{a: 1000, b: 800, c: 600} {
		if got := entrant.elapsed().Round(time.Millisecond); got != want*time.Millisecond {
			t.Errorf("the trial of %d ms counts with %v", want, got)
		}
	}
}

func TestANewTrialRacesWithTheFastestKnown(t *testing.T) {
	s := &session{trials: []*trial{took(2000), took(1000), took(), {}}}
	if got := s.fieldOf(s.trials[2:]); !slices.Equal(got, []*trial{s.trials[1], s.trials[3]}) {
		t.Errorf("the field is %v", got)
	}
}
