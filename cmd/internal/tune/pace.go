package tune

import "slices"

// This file tells the machine's pace in each race from the speed of each trial, by median polish (Tukey, "Exploratory
// Data Analysis", 1977).
//
//	         A    B    C                 A    B    C    pace
//	race 1   1.0  0.8              =>    1.0  0.8       1
//	race 2   1.5       0.9               1.0       0.6  1.5

// results holds the runs of one race that ended well.
type results map[*trial]*run

func (r results) setPace(pace float64) {
	for _, run := range r {
		run.pace = pace
	}
}

// pace compares the race's runs with the typical ones of their trials. It is 1 if none of them has raced.
func (r results) pace() float64 {
	var ratios timing
	for t, run := range r {
		if usual := t.timing(); usual != nil {
			ratios = append(ratios, run.elapsed.Seconds()/usual.typical())
		}
	}
	// Between two middle ones, the machine is taken to have changed as little as may be.
	if len(ratios)%2 == 0 {
		ratios = append(ratios, 1)
	}
	return ratios.typical()
}

// fitPaces sets the paces of some races, of which the last is new, so that the typical one is 1.
func fitPaces(races []results) {
	const sweeps = 3
	paces := make(timing, len(races))
	for range sweeps {
		for i, r := range slices.Backward(races) {
			paces[i] = r.pace()
			r.setPace(paces[i])
		}
	}
	for i, r := range races {
		r.setPace(paces[i] / paces.typical())
	}
}
