package schedule

import "github.com/restructure/restructure/transform/cost"

// prefersLanes reports whether each row of a sweep can be summed in vector lanes. That beats jammed rows, whose sums
// stay scalar and whose streams defeat the prefetcher where several share a page.
func (n *scheduler) prefersLanes(g group, s *sweep) bool {
	along := s.loops[s.along]
	if !s.sums() || n.Roundoff < 2 || !n.Enabled(Simd) || n.trips(along) < cost.SumTrips {
		return false
	}
	if !isPlain(n.findRow(g, demand{lead: n.lead(g), loop: s.across, parallel: true, everyPiece: true})) {
		return false // one thread runs all the rows, and fetches from memory faster if it has several in hand
	}
	if isInnermost := s.along == len(s.loops)-1; isInnermost {
		return n.AddsInLanes(along)
	}
	return len(n.statements) == 1 && n.mayCommute(s.statement) && s.update.op == "+"
}
