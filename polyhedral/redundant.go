package polyhedral

import "slices"

// implies reports whether every integer point of sys satisfies r.
func (s *solver) implies(sys *system, r row) bool {
	return !s.feasible(sys, s.atMost(r, -1)) && !(r.eq && s.feasible(sys, s.atLeast(r, 1)))
}

// findEqualities makes an equality of each inequality that is never slack.
func (s *solver) findEqualities(sys *system) {
	for _, r := range slices.Clone(sys.rows) {
		if !r.eq && !s.feasible(sys, s.atLeast(r, 1)) {
			s.insert(sys, s.equalTo(r, 0))
		}
	}
}

// sortRows puts equalities before inequalities, and short rows before long ones.
func sortRows(rows []row) {
	slices.SortStableFunc(rows, func(a, b row) int {
		switch {
		case a.eq == b.eq:
			return len(a.terms) - len(b.terms)
		case a.eq:
			return -1
		}
		return 1
	})
}

// dropImplied removes rows, the least simple first, for as long as implied says
// that the others make up for them.
func (s *solver) dropImplied(sys *system, implied func(others *system, r row) bool) {
	sortRows(sys.rows)
	for i := len(sys.rows) - 1; i >= 0; i-- {
		r := sys.rows[i]
		if sys.rows = slices.Delete(sys.rows, i, i+1); !implied(sys, r) {
			sys.rows = slices.Insert(sys.rows, i, r)
		}
	}
}

// manyRows is the size from which a system is worth thinning.
const manyRows = 24

// thin removes most of the redundant rows that elimination leaves. It tests each
// only against the simpler rows kept so far, so every test is of a small system.
func (s *solver) thin(sys *system) {
	if sys.empty || len(sys.rows) < manyRows {
		return
	}
	rows := slices.Clone(sys.rows)
	sortRows(rows)
	sys.rows = sys.rows[:0]
	for _, r := range rows {
		if !s.implies(sys, r) {
			sys.rows = append(sys.rows, r)
		}
	}
}
