package polyhedral

import (
	"slices"
	"sync"
)

// term is a coefficient, never zero, times the variable of a column.
type term struct {
	col  int
	coef num
}

// row is the affine form terms + k or, in a system, the constraint that it is
// at least zero (zero, if eq). Terms are sorted by column and never modified.
type row struct {
	terms []term
	k     num
	key   uint32 // in a system: a hash of terms, the same for their negation
	eq    bool
}

func (r *row) coef(col int) num {
	for _, t := range r.terms {
		if t.col == col {
			return t.coef
		}
	}
	return 0
}

// system is a conjunction in normal form: the coefficients of a row have no
// common divisor, and two rows are parallel only as the sides of a slab, a pair
// lo <= e <= hi with lo < hi.
type system struct {
	rows  []row
	empty bool // a contradiction was found; rows mean nothing
}

func (sys *system) clone() *system { return &system{slices.Clone(sys.rows), sys.empty} }

// columns is a set of columns.
type columns []bool

func (c columns) has(col int) bool { return col < len(c) && c[col] }

// solver holds the memory of one operation. It is reused, so that a typical
// call of Feasible allocates nothing.
type solver struct {
	arithmetic
	budget *Budget
	arena  []term    // the terms of every row
	spare  []*system // for borrow
	taken  []row     // for take
	tally  []tally   // for choose
	width  int       // above every column in use
	// maxCases, if not 0, lets feasible answer true rather than try more cases.
	maxCases num
}

var solvers = sync.Pool{New: func() any { return new(solver) }}

// solve runs work, which must let no row escape, until it ends or the budget does.
func solve(budget *Budget, work func(*solver)) (err error) {
	s := solvers.Get().(*solver)
	s.arithmetic, s.budget, s.arena, s.width, s.maxCases = arithmetic{}, budget, s.arena[:0], 0, 0
	defer func() {
		if cause := recover(); cause == ErrBudget {
			err = ErrBudget
		} else if cause != nil {
			panic(cause)
		}
		solvers.Put(s)
	}()
	budget.spend(1)
	work(s)
	return nil
}

// borrow returns a working copy of sys, for release to take back.
func (s *solver) borrow(sys *system) *system {
	s.budget.spend(1 + len(sys.rows)/16)
	if len(s.spare) == 0 {
		return sys.clone()
	}
	work := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	work.rows, work.empty = append(work.rows[:0], sys.rows...), sys.empty
	return work
}

func (s *solver) release(work *system) { s.spare = append(s.spare, work) }

// push appends a term to the row being built at the end of the arena.
func (s *solver) push(col int, coef num) {
	if coef != 0 {
		s.arena = append(s.arena, term{col, coef})
	}
}

// variable returns the form that is one column's variable.
func (s *solver) variable(col int) row {
	s.push(col, 1)
	return row{terms: s.arena[len(s.arena)-1:]}
}

// combine returns a*x + b*y, an equality if x is one.
func (s *solver) combine(a num, x row, b num, y row) row {
	start, xs, ys := len(s.arena), x.terms, y.terms
	for len(xs)+len(ys) > 0 {
		var col int
		var fromX, fromY num
		switch {
		case len(ys) == 0 || len(xs) > 0 && xs[0].col < ys[0].col:
			col, fromX, xs = xs[0].col, xs[0].coef, xs[1:]
		case len(xs) == 0 || ys[0].col < xs[0].col:
			col, fromY, ys = ys[0].col, ys[0].coef, ys[1:]
		default:
			col, fromX, fromY, xs, ys = xs[0].col, xs[0].coef, ys[0].coef, xs[1:], ys[1:]
		}
		s.push(col, s.dot(a, fromX, b, fromY))
	}
	return row{terms: s.arena[start:], k: s.dot(a, x.k, b, y.k), eq: x.eq}
}

// atLeast, atMost and equalTo compare the form of r with a value.
func (s *solver) atLeast(r row, v num) row { return row{terms: r.terms, k: s.add(r.k, -v)} }
func (s *solver) atMost(r row, v num) row  { return s.combine(1, row{k: v}, -1, r) }
func (s *solver) equalTo(r row, v num) row { return row{terms: r.terms, k: s.add(r.k, -v), eq: true} }

// normalize divides r by the gcd of its coefficients. Rounding the constant
// down tightens an inequality to the integers: 2x - 1 >= 0 becomes x - 1 >= 0.
func (s *solver) normalize(r *row) (possible bool) {
	var g num
	for _, t := range r.terms {
		if t.coef == 1 || t.coef == -1 {
			return true
		}
		g = s.gcd(t.coef, g)
	}
	if g <= 1 {
		return g == 1 || r.k == 0 || r.k > 0 && !r.eq
	}
	start, k := len(s.arena), r.k
	for _, t := range r.terms {
		s.push(t.col, s.floorDiv(t.coef, g))
	}
	r.terms, r.k = s.arena[start:], s.floorDiv(k, g)
	return !r.eq || s.mul(r.k, g) == k
}

func hash(terms []term) uint32 {
	var h uint64
	sign := terms[0].coef.sign()
	for _, t := range terms {
		h = (h + uint64(t.coef*sign)<<10 + uint64(t.col)) * 0x9E3779B97F4A7C15
	}
	return uint32(h >> 32)
}

// direction is 1 if two rows have the same terms, -1 if opposite ones, else 0.
func direction(a, b *row) num {
	if len(a.terms) != len(b.terms) {
		return 0
	}
	sign := a.terms[0].coef.sign() * b.terms[0].coef.sign()
	for i, t := range a.terms {
		if (term{t.col, sign * t.coef}) != b.terms[i] {
			return 0
		}
	}
	return sign
}

// insert adds r to sys, merging it with the rows that it is parallel to.
func (s *solver) insert(sys *system, r row) {
	s.budget.spend(1 + len(sys.rows)/64 + len(s.large)/4096)
	sys.empty = sys.empty || !s.normalize(&r)
	if sys.empty || len(r.terms) == 0 {
		return
	}
	r.key = hash(r.terms)
	s.width = max(s.width, r.terms[len(r.terms)-1].col+1)
	for i := findKey(sys.rows, 0, r.key); i >= 0; i = findKey(sys.rows, i, r.key) {
		old := &sys.rows[i]
		dir := direction(old, &r)
		slack := s.dot(1, r.k, -dir, old.k) // the value of r where old is zero
		switch {
		case dir == 0, dir < 0 && slack > 0 && !old.eq && !r.eq:
			i++
			continue
		case old.eq:
			sys.empty = slack < 0 || r.eq && slack != 0
			return
		case r.eq:
			sys.empty = dir*slack > 0
		case dir < 0:
			sys.empty, r.eq = slack < 0, true
		case slack >= 0:
			return
		}
		if sys.empty {
			return
		}
		sys.rows = slices.Delete(sys.rows, i, i+1)
	}
	sys.rows = append(sys.rows, r)
}

func findKey(rows []row, from int, key uint32) int {
	for i := from; i < len(rows); i++ {
		if rows[i].key == key {
			return i
		}
	}
	return -1
}

// slabWidth returns the greatest value that its opposite leaves to row i.
func (s *solver) slabWidth(sys *system, i int) (width num, isSlab bool) {
	r := &sys.rows[i]
	for j := findKey(sys.rows, 0, r.key); j >= 0; j = findKey(sys.rows, j+1, r.key) {
		if direction(r, &sys.rows[j]) < 0 {
			return s.add(r.k, sys.rows[j].k), true
		}
	}
	return 0, r.eq
}

// take removes the rows that use col. They are valid until the next take.
func (s *solver) take(sys *system, col int) []row {
	s.budget.spend(1 + len(sys.rows)/16)
	s.taken = s.taken[:0]
	kept := 0
	for i := range sys.rows {
		if r := &sys.rows[i]; r.coef(col) != 0 {
			s.taken = append(s.taken, *r)
		} else {
			sys.rows[kept] = *r
			kept++
		}
	}
	sys.rows = sys.rows[:kept]
	return s.taken
}

// usedColumns returns the columns that some row has, in order.
func (sys *system) usedColumns() (cols []int) {
	for _, r := range sys.rows {
		for _, t := range r.terms {
			cols = append(cols, t.col)
		}
	}
	slices.Sort(cols)
	return slices.Compact(cols)
}
