package tune

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestWinner(t *testing.T) {
	for _, c := range []struct {
		name    string
		timings []timing
		want    int
	}{
		{"a clear gain", []timing{{1}, {0.6}}, 1},
		{"a small gain that one run cannot show", []timing{{1}, {0.95}}, 0},
		{"the same gain in steady runs", []timing{{1, 1.005, 0.998}, {0.95, 0.952, 0.947}}, 1},
		{"the same gain in unsteady runs", []timing{{1, 1.2, 0.9}, {0.95, 0.8, 1.1}}, 0},
		{"a wild run of the original", []timing{{1, 3, 1.01}, {1, 0.99, 1.01}}, 0},
		{"a wild run of the winner", []timing{{1, 1.01, 0.99}, {0.7, 2, 0.71}}, 1},
		{"a lucky run of a loser", []timing{{1, 1.01, 0.99}, {0.5, 1.2, 1.21}}, 0},
		{"a tie goes to the earlier", []timing{{1, 1.01}, {0.6, 0.605}, {0.595, 0.6}}, 1},
		{"a later one that is better", []timing{{1, 1.01}, {0.6, 0.605}, {0.4, 0.41}}, 2},
		{"a version that never ran", []timing{{1}, nil, {0.5}}, 2},
		{"a gain too small for a diff", []timing{{0.004, 0.004, 0.004}, {0.003, 0.003, 0.003}}, 0},
		{"no samples", []timing{{0, 0}, {0, 0}}, 0},
	} {
		if got := (contest{timings: c.timings, least: 0.002}).winner(); got != c.want {
			t.Errorf("%s: version %d wins, not %d", c.name, got, c.want)
		}
	}
}

func TestTheCostModelsVersionNeedsLessOfALead(t *testing.T) {
	c := contest{timings: []timing{{1}, {0.92}}, least: 0.002}
	if c.winner() != 0 {
		t.Error("one run decides for another version")
	}
	if c.favourite = 1; c.winner() != 1 {
		t.Error("one run does not decide for the cost model's version")
	}
	if c.timings[1] = (timing{0.99}); c.winner() != 0 {
		t.Error("the cost model's version wins within the noise")
	}
}

// race times versions as the search does, on a machine with some jitter that also slows one run in five.
func race(random *rand.Rand, seconds ...float64) int {
	timings := make([]timing, len(seconds))
	measure := func(i int) {
		factor := 1 + 0.03*random.NormFloat64()
		if random.IntN(5) == 0 {
			factor += random.Float64()
		}
		timings[i] = append(timings[i], seconds[i]*factor)
	}
	for i := range timings {
		measure(i)
	}
	for {
		c := contest{timings: timings, least: 0.002}
		atStake := c.stakes()
		if slices.Max(atStake) == 0 {
			return c.winner()
		}
		measure(slices.Index(atStake, slices.Max(atStake)))
	}
}

func TestRacesUnderNoise(t *testing.T) {
	const races = 500
	for _, c := range []struct {
		seconds []float64
		want    int
		least   float64
	}{
		{[]float64{1, 1, 1}, 0, 0.85},
		{[]float64{1, 1.1, 1.3}, 0, 0.93},
		{[]float64{1, 0.75, 1}, 1, 0.9},
		{[]float64{1, 0.8, 0.55, 1.2}, 2, 0.9},
	} {
		random, wins := rand.New(rand.NewPCG(1, 2)), 0
		for range races {
			if race(random, c.seconds...) == c.want {
				wins++
			}
		}
		if float64(wins) < c.least*races {
			t.Errorf("of versions that take %v, number %d wins only %d races in %d", c.seconds, c.want, wins, races)
		}
	}
}
