package polyhedral

import "slices"

// The functions here remove variables from a system. A variable outside the
// set keep is local: only the existence of a value for it matters, so it may be
// replaced by any other that ranges over the same integers.

// reduce removes the locals that can go without a split into cases, and returns
// the best one to remove next, or -1. A local that is left then appears either
// in inequalities alone, or in one equality alone, where it states a congruence.
func (s *solver) reduce(sys *system, keep columns) int {
	for !sys.empty {
		if i := s.chooseEquality(sys, keep); i >= 0 {
			s.solveEquality(sys, i, keep)
			continue
		}
		col, exact := s.choose(sys, keep)
		if !exact {
			return col
		}
		s.eliminate(sys, col, realShadow)
	}
	return -1
}

// pivot returns the local term of r with the least coefficient, and how many there are.
func (s *solver) pivot(r *row, keep columns) (least term, locals int) {
	for _, t := range r.terms {
		if !keep.has(t.col) {
			if locals++; locals == 1 || s.compare(t.coef.abs(), least.coef.abs()) <= 0 {
				least = t
			}
		}
	}
	return least, locals
}

// chooseEquality returns an equality that can remove a local, or -1.
func (s *solver) chooseEquality(sys *system, keep columns) int {
	best := -1
	for i := range sys.rows {
		if !sys.rows[i].eq {
			continue
		}
		switch p, locals := s.pivot(&sys.rows[i], keep); {
		case p.coef.abs() == 1:
			return i
		case best < 0 && (locals > 1 || locals == 1 && sys.uses(p.col) > 1):
			best = i
		}
	}
	return best
}

func (sys *system) uses(col int) (count int) {
	for i := range sys.rows {
		if sys.rows[i].coef(col) != 0 {
			count++
		}
	}
	return count
}

// solveEquality uses equality i to remove a local from every other row. Until
// that local has a unit coefficient, or is the only one, it runs Euclid's
// algorithm on the coefficients (Knuth, TAOCP 4.5.2): in 3x + 7y = 1, putting
// x - 2y for x leaves 3x + y = 1.
func (s *solver) solveEquality(sys *system, i int, keep columns) {
	eq := sys.rows[i]
	sys.rows = slices.Delete(sys.rows, i, i+1)
	p, locals := s.pivot(&eq, keep)
	for ; p.coef.abs() != 1 && locals > 1; p, locals = s.pivot(&eq, keep) {
		shift := s.quotients(eq, p)
		eq = s.combine(1, eq, -p.coef, shift)
		for _, r := range s.take(sys, p.col) {
			s.insert(sys, s.combine(1, r, -r.coef(p.col), shift))
		}
	}
	for _, r := range s.take(sys, p.col) {
		s.insert(sys, s.combine(p.coef.abs(), r, -p.coef.sign()*r.coef(p.col), eq))
	}
	if p.coef.abs() != 1 {
		s.insert(sys, s.combine(1, eq, -p.coef, s.quotients(eq, p)))
	}
}

// quotients returns the rest of r divided by the coefficient of p, rounded.
func (s *solver) quotients(r row, p term) row {
	start, sign, size := len(s.arena), p.coef.sign(), p.coef.abs()
	for _, t := range r.terms {
		if t.col != p.col {
			s.push(t.col, sign*s.roundDiv(t.coef, size))
		}
	}
	return row{terms: s.arena[start:], k: sign * s.roundDiv(r.k, size)}
}

// tally describes the lower [0] and upper [1] bounds of a variable.
type tally struct {
	bounds [2]int
	// excess sums the coefficients less one, which estimates the splinters.
	excess [2]int64
}

func side(coef num) int { return int(uint64(coef) >> 63) }

// choose returns the local of the inequalities that is cheapest to eliminate,
// or -1, and whether its real shadow is exact. On the way it drops the rows of
// locals that are bounded on one side only.
func (s *solver) choose(sys *system, keep columns) (best int, exact bool) {
	s.count(sys)
	s.dropUnbounded(sys, keep)
	best = -1
	var leastExcess int64
	var leastGrowth int
	for col := range s.tally {
		t := &s.tally[col]
		if t.bounds == [2]int{} || keep.has(col) {
			continue
		}
		excess := min(t.excess[0], t.excess[1])
		if excess > 0 && t.bounds == [2]int{1, 1} && s.isFreeQuotient(sys, col) {
			excess = 0
		}
		growth := (t.bounds[0] - 1) * (t.bounds[1] - 1)
		if best < 0 || excess < leastExcess || excess == leastExcess && growth < leastGrowth {
			best, leastExcess, leastGrowth = col, excess, growth
		}
	}
	return best, best >= 0 && leastExcess == 0
}

func (s *solver) count(sys *system) {
	s.budget.spend(1 + (len(sys.rows)+s.width)/16)
	s.tally = slices.Grow(s.tally[:0], s.width)[:s.width]
	clear(s.tally)
	for i := range sys.rows {
		s.countRow(&sys.rows[i], 1)
	}
}

func (s *solver) countRow(r *row, weight int) {
	if r.eq {
		return
	}
	for _, t := range r.terms {
		counts := &s.tally[t.col]
		counts.bounds[side(t.coef)] += weight
		counts.excess[side(t.coef)] += int64(weight) * int64(min(t.coef.abs(), 1<<40)-1)
	}
}

func (s *solver) dropUnbounded(sys *system, keep columns) {
	kept := 0
rows:
	for i := range sys.rows {
		r := &sys.rows[i]
		for _, t := range r.terms {
			if s.tally[t.col].bounds[side(-t.coef)] == 0 && !r.eq && !keep.has(t.col) {
				s.countRow(r, -1)
				continue rows
			}
		}
		sys.rows[kept] = *r
		kept++
	}
	sys.rows = sys.rows[:kept]
}

// isFreeQuotient reports whether the two rows of col form a slab so wide that it
// always holds a value, as the definition of a floor division does.
func (s *solver) isFreeQuotient(sys *system, col int) bool {
	i := slices.IndexFunc(sys.rows, func(r row) bool { return r.coef(col) != 0 })
	width, isSlab := s.slabWidth(sys, i)
	return isSlab && s.compare(s.add(width, 1), sys.rows[i].coef(col).abs()) >= 0
}

// A shadow says what to require of each pair of bounds L <= ax and bx <= U.
type shadow bool

const (
	// realShadow asks for a rational x: aU - bL >= 0. That contains the
	// projection, and is the projection if a or b is 1.
	realShadow shadow = false
	// darkShadow asks for a gap that must hold an integer, aU - bL >= (a-1)(b-1),
	// and so lies within the projection.
	darkShadow shadow = true
)

// eliminate is one step of Fourier-Motzkin elimination.
func (s *solver) eliminate(sys *system, col int, kind shadow) {
	bounds := s.take(sys, col)
	for _, lower := range bounds {
		a := lower.coef(col)
		for j := 0; a > 0 && j < len(bounds) && !sys.empty; j++ {
			if b := -bounds[j].coef(col); b > 0 {
				gap := s.combine(b, lower, a, bounds[j])
				if kind == darkShadow {
					gap = s.atLeast(gap, s.mul(s.add(a, -1), s.add(b, -1)))
				}
				s.insert(sys, gap)
			}
		}
	}
}

// relax removes every local, leaving a system that contains the projection.
func (s *solver) relax(sys *system, keep columns) {
	for col := s.reduce(sys, keep); col >= 0; col = s.reduce(sys, keep) {
		s.eliminate(sys, col, realShadow)
	}
	sys.rows = slices.DeleteFunc(sys.rows, func(r row) bool {
		_, locals := s.pivot(&r, keep)
		return locals > 0
	})
}
