package tune

import (
	"math"
	"slices"
)

// This file tells a gain from noise.

// timing holds the seconds that one version of something took, in each run that had it.
type timing []float64

// typical is the median, or the lesser of the middle two: a disturbance only ever adds time.
func (t timing) typical() float64 { return slices.Sorted(slices.Values(t))[(len(t)-1)/2] }

const (
	// leastNoise is the relative error that no number of samples removes, such as from where the code lies.
	leastNoise = 0.015
	// presumedNoise counts as much as presumedRepeats runs do, since a few may agree by chance.
	presumedNoise, presumedRepeats = 0.04, 1
	// confidence is how many standard errors a winner must be ahead.
	confidence = 2.5
	// favouritesDoubt is the part of that which the cost model's version needs, since the model vouches for it too.
	favouritesDoubt = 0.4
	// deviationsPerGap turns the median gap between two draws of a normal distribution into its standard deviation.
	deviationsPerGap = 1.05
)

// noiseOf estimates the relative standard deviation of one run, from the median gap between runs of the same version.
// So it does not mind a few wild runs (Rousseeuw and Croux, "Alternatives to the median absolute deviation", 1993).
func noiseOf(all ...timing) float64 {
	var gaps timing
	repeats := 0.0
	for _, t := range all {
		repeats += float64(max(len(t)-1, 0))
		for i, a := range t {
			for _, b := range t[:i] {
				if a+b > 0 {
					gaps = append(gaps, 2*math.Abs(a-b)/(a+b))
				}
			}
		}
	}
	if len(gaps) == 0 {
		return presumedNoise
	}
	seen := max(deviationsPerGap*gaps.typical(), leastNoise)
	return (repeats*seen + presumedRepeats*presumedNoise) / (repeats + presumedRepeats)
}

// doubt returns the seconds by which two timings may differ by chance.
func doubt(a, b timing, noise float64) float64 {
	variance := func(t timing) float64 {
		// Each run may be a sample off, however steady the machine is.
		return (math.Pow(noise*t.typical(), 2) + tick*tick) / float64(len(t))
	}
	return confidence * math.Sqrt(variance(a)+variance(b))
}

// contest is the timings of some versions, in order of preference. The first holds its place unless another beats it.
type contest struct {
	timings []timing
	// favourite is the place of the cost model's version.
	favourite int
	// least is the seconds that a winner must gain.
	least float64
}

// beats reports whether the version at one place is faster than that at another, beyond the noise.
func (c contest) beats(challenger, holder int, noise float64) bool {
	a, b := c.timings[challenger], c.timings[holder]
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	margin := doubt(a, b, noise)
	if challenger == c.favourite {
		margin *= favouritesDoubt
	}
	return b.typical()-a.typical() > max(margin, c.least)
}

// winner returns the place of the best version. That is the first that the fastest does not beat, unless it cannot beat
// the very first itself.
func (c contest) winner() int {
	noise, fastest := noiseOf(c.timings...), 0
	for i, t := range c.timings {
		if c.beats(i, 0, noise) && (fastest == 0 || t.typical() < c.timings[fastest].typical()) {
			fastest = i
		}
	}
	for i := range fastest {
		if c.beats(i, 0, noise) && !c.beats(fastest, i, noise) {
			return i
		}
	}
	return fastest
}

// enoughRuns is the most that one version is timed to settle a doubt.
const enoughRuns = 5

// stakes returns, for each version, the seconds that one more run of it might gain by settling a doubt.
func (c contest) stakes() []float64 {
	best, noise := c.winner(), noiseOf(c.timings...)
	seconds := make([]float64, len(c.timings))
	raise := func(i int, stake float64) {
		if runs := len(c.timings[i]); runs < enoughRuns {
			seconds[i] = max(seconds[i], stake/float64(runs))
		}
	}
	for i, t := range c.timings {
		if i == best || len(t) == 0 || len(c.timings[best]) == 0 {
			continue
		}
		lead, margin := t.typical()-c.timings[best].typical(), doubt(t, c.timings[best], noise)
		// A few runs may all have been wild ones, and the first version's decide whether anything changes.
		switch runs := min(len(t), len(c.timings[best])); {
		case runs == 1 && (i == 0 || i == c.favourite):
			margin = t.typical()
		case runs == 1 || runs == 2 && i == 0:
			margin = max(margin, t.typical()/5)
		}
		if stake := margin - lead; stake > c.least {
			raise(i, stake)
			raise(best, stake)
		}
	}
	return seconds
}
