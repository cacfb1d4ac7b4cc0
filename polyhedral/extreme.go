package polyhedral

// interval has a lower [0] and an upper [1] end, either of which may be missing.
type interval struct {
	end     [2]num
	bounded [2]bool
}

// enclose returns an interval around the values of a form in sys. If sys has a
// solution, an end is missing only where the values are unbounded: a polyhedron
// that holds an integer point holds others far along each of its rays.
func (s *solver) enclose(sys *system, form row) (span interval) {
	work, col := s.borrow(sys), s.width
	if n := len(form.terms); n > 0 {
		col = max(col, form.terms[n-1].col+1)
	}
	defer func(width int) { s.width = width }(s.width)
	defer s.release(work)
	keep := make(columns, col+1)
	keep[col] = true
	s.insert(work, s.equalTo(s.combine(1, form, -1, s.variable(col)), 0))
	if s.relax(work, keep); work.empty {
		return interval{[2]num{0, -1}, [2]bool{true, true}}
	}
	for _, r := range work.rows {
		sign := r.terms[0].coef
		span.end[side(sign)], span.bounded[side(sign)] = -sign*r.k, true
		if r.eq {
			span.end[side(-sign)], span.bounded[side(-sign)] = -sign*r.k, true
		}
	}
	return span
}

// extremes returns the least and greatest value of a form in a feasible system.
func (s *solver) extremes(sys *system, form row) interval {
	span := s.enclose(sys, form)
	if span.bounded[0] {
		span.end[0] = s.least(sys, form, span.end[0])
	}
	if span.bounded[1] {
		span.end[1] = -s.least(sys, s.atMost(form, 0), -span.end[1])
	}
	return span
}

// least returns the minimum of a form in a feasible system, given a lower bound.
// That bound is usually close, so the search gallops from it before it bisects.
func (s *solver) least(sys *system, form row, lo num) num {
	hi := lo
	for step := num(1); !s.feasible(sys, s.atMost(form, hi)); step = s.mul(step, 2) {
		lo, hi = s.add(hi, 1), s.add(hi, step)
	}
	for lo != hi {
		if middle := s.floorDiv(s.add(lo, hi), 2); s.feasible(sys, s.atMost(form, middle)) {
			hi = middle
		} else {
			lo = s.add(middle, 1)
		}
	}
	return lo
}
