package tune

import (
	"fmt"
	"slices"
)

// sample is the time that a run spent with one stack. The places go from the innermost.
type sample struct {
	seconds float64
	state   state
	places  []place
}

// profile is where the main thread of one run spent its time.
type profile []sample

func profileOf(stacks []stack, lines *lineTable) (p profile) {
	known := map[string]int{}
	for _, s := range stacks {
		var places []place
		for _, address := range s.addresses {
			places = append(places, lines.placesAt(address)...)
		}
		key := fmt.Sprint(s.state, places)
		if _, isKnown := known[key]; !isKnown {
			known[key] = len(p)
			p = append(p, sample{state: s.state, places: places})
		}
		p[known[key]].seconds += s.seconds
	}
	return p
}

func (s sample) isIn(extents ...extent) bool {
	return slices.ContainsFunc(extents, func(e extent) bool { return slices.ContainsFunc(s.places, e.holds) })
}

// within returns the part of the profile that is in any of some extents, or in what they call.
func (p profile) within(extents ...extent) profile {
	return slices.DeleteFunc(slices.Clone(p), func(s sample) bool { return !s.isIn(extents...) })
}

func (p profile) seconds() (total float64) {
	for _, s := range p {
		total += s.seconds
	}
	return total
}

// coverage returns the share of all threads' work that is in parallel regions. Waiting is no work.
func (p profile) coverage(threads int) float64 {
	var serial, shared float64
	for _, s := range p {
		switch s.state {
		case alone:
			serial += s.seconds
		case threaded:
			shared += s.seconds * float64(threads)
		}
	}
	if shared == 0 {
		return 0
	}
	return shared / (serial + shared)
}
