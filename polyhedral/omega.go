package polyhedral

// This is the Omega test: W. Pugh, "The Omega test: a fast and practical integer
// programming algorithm for dependence analysis", Supercomputing 1991.
//
// Most variables leave by an equality or an exact shadow. For any other, a
// solution either projects into the dark shadow or lies close to one of the
// variable's bounds, on one of a few hyperplanes called splinters. Each of these
// is an equality, which removes a variable in its turn.

// planes are the hyperplanes form = 0, form = 1, ... form = count-1.
type planes struct {
	form  row
	count num
}

// split is a list of cases. If it is not complete, the dark shadow is one more.
type split struct {
	planes   []planes
	count    num
	complete bool
}

// splinters returns the planes near the lower bounds of col, or with sign -1 the upper.
func (s *solver) splinters(sys *system, col int, sign num) (result split) {
	var m num // the greatest coefficient on the other side
	for i := range sys.rows {
		if b := -sign * sys.rows[i].coef(col); s.compare(b, m) > 0 {
			m = b
		}
	}
	for _, r := range sys.rows {
		if a := sign * r.coef(col); a > 1 {
			count := s.add(a, s.floorDiv(-a, m))
			result.planes = append(result.planes, planes{r, count})
			result.count = s.add(result.count, count)
		}
	}
	return result
}

// cheapestSplit picks among the splinters of col and the layers of each slab.
// Slabs keep the work small when coefficients are large and ranges are not.
func (s *solver) cheapestSplit(sys *system, col int, keep columns) split {
	s.budget.spend(len(sys.rows) * (1 + len(sys.rows)/64))
	best := s.splinters(sys, col, 1)
	if upper := s.splinters(sys, col, -1); s.compare(upper.count, best.count) < 0 {
		best = upper
	}
	for i, r := range sys.rows {
		if _, locals := s.pivot(&r, keep); locals == 0 || r.eq {
			continue
		}
		if width, isSlab := s.slabWidth(sys, i); isSlab && s.compare(width, best.count) <= 0 {
			best = s.layers(r, width)
		}
	}
	return best
}

// layers splits on the value of a form that lies between 0 and width.
func (s *solver) layers(form row, width num) split {
	count := s.add(width, 1)
	return split{[]planes{{form, count}}, count, true}
}

// eachCase yields the equality of each plane.
func (s *solver) eachCase(cases split, yield func(row) bool) (finished bool) {
	for _, p := range cases.planes {
		for i := num(0); i < p.count; i++ {
			if !yield(s.equalTo(p.form, i)) {
				return false
			}
		}
	}
	return true
}

// feasible reports whether sys and the extra rows have an integer solution.
func (s *solver) feasible(sys *system, extra ...row) bool {
	mark, work := len(s.arena), s.borrow(sys)
	for _, r := range extra {
		s.insert(work, r)
	}
	found := s.decide(work)
	s.release(work)
	s.arena = s.arena[:mark]
	return found
}

// manyCases is the size of a split from which it pays to look for a smaller one.
const manyCases = 16

// decide is feasible for a system that it may destroy.
func (s *solver) decide(sys *system) bool {
	col := s.reduce(sys, nil)
	if col < 0 {
		return !sys.empty
	}
	if s.shadowFeasible(sys, col, darkShadow) {
		return true
	}
	cases := s.cheapestSplit(sys, col, nil)
	if (!cases.complete || cases.count > manyCases) && !s.shadowFeasible(sys, col, realShadow) {
		return false
	}
	cases = s.narrowSplit(sys, cases, nil)
	if s.maxCases > 0 && cases.count > s.maxCases {
		return true
	}
	return !s.eachCase(cases, func(plane row) bool { return !s.feasible(sys, plane) })
}

func (s *solver) shadowFeasible(sys *system, col int, kind shadow) bool {
	work := s.borrow(sys)
	defer s.release(work)
	s.eliminate(work, col, kind)
	return s.decide(work)
}

// narrowSplit looks for a local, or a row with one, that has fewer values than
// best has cases.
func (s *solver) narrowSplit(sys *system, best split, keep columns) split {
	if best.count <= manyCases {
		return best
	}
	var forms []row
	for _, col := range sys.usedColumns() {
		forms = append(forms, s.variable(col))
	}
	for _, form := range append(forms, sys.rows...) {
		if _, locals := s.pivot(&form, keep); locals == 0 || form.eq || best.count <= manyCases {
			continue
		}
		if span := s.enclose(sys, form); span.bounded == [2]bool{true, true} {
			if width := s.add(span.end[1], -span.end[0]); s.compare(width, best.count) < 0 {
				best = s.layers(s.atLeast(form, span.end[0]), width)
			}
		}
	}
	return best
}
