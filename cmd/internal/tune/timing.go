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
	leastNoise = 0.01
	// presumedNoise counts as much as presumedRepeats runs do, since a few may agree by chance.
	presumedNoise, presumedRepeats = 0.05, 1
	// confidence is how many standard errors a winner must be ahead.
	confidence = 2.5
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

// beats reports whether one timing is less than another by more than the noise, and by at least some seconds.
func beats(challenger, holder timing, noise, least float64) bool {
	if len(challenger) == 0 || len(holder) == 0 {
		return false
	}
	return holder.typical()-challenger.typical() > max(doubt(challenger, holder, noise), least)
}

// winner returns the place of the best of some timings, which are in order of preference. That is the first that the
// fastest does not beat, unless it cannot beat the very first itself.
func winner(timings []timing, least float64) int {
	noise, fastest := noiseOf(timings...), 0
	for i, t := range timings {
		if beats(t, timings[0], noise, least) && (fastest == 0 || t.typical() < timings[fastest].typical()) {
			fastest = i
		}
	}
	for i, t := range timings[:fastest] {
		if beats(t, timings[0], noise, least) && !beats(timings[fastest], t, noise, least) {
			return i
		}
	}
	return fastest
}

// enoughRuns is the most that one version is timed to settle a doubt. The original has as many after its first
// profiles, since the machine may have changed its pace by then.
const enoughRuns = 5

// stakes returns, for each timing, the seconds that one more run of it might gain by settling a doubt.
func stakes(timings []timing, least float64) []float64 {
	best, noise := winner(timings, least), noiseOf(timings...)
	seconds := make([]float64, len(timings))
	raise := func(i int, stake float64) {
		if runs := len(timings[i]); runs < enoughRuns || i == 0 && runs < enoughRuns+mostProfiles {
			seconds[i] = max(seconds[i], stake/float64(runs))
		}
	}
	for i, t := range timings {
		if i == best || len(t) == 0 {
			continue
		}
		lead, margin := t.typical()-timings[best].typical(), doubt(t, timings[best], noise)
		// A few runs may all have been wild ones, and the original's decide whether anything changes.
		switch runs := min(len(t), len(timings[best])); {
		case runs == 1 && i == 0:
			margin = t.typical()
		case runs == 1 || runs == 2 && i == 0:
			margin = max(margin, t.typical()/3)
		}
		if stake := margin - lead; stake > least {
			raise(i, stake)
			raise(best, stake)
		}
	}
	return seconds
}
