package polyhedral

import (
	"slices"
	"sync"
)

// tableau gives each row as a combination of the non-basic variables, which are at
// 0. A row is its coefficients, its constant, and their positive denominator. The
// first rows are the unknowns themselves, and every column is lexicographically
// positive, so the point only grows as pivots repair the rows that are negative.
type tableau struct {
	rows     []vector
	unknowns int
	// entries is the memory of the rows, which the next program uses again.
	entries []int64
}

var tableaus = sync.Pool{New: func() any { return new(tableau) }}

func (t *tableau) start(rows []vector, unknowns int) {
	width := unknowns + 2
	t.unknowns = unknowns
	t.entries = append(t.entries[:0], make([]int64, (unknowns+len(rows))*width)...)
	t.rows = t.rows[:0]
	for i := range unknowns + len(rows) {
		row := t.entries[i*width:][:width]
		if i < unknowns {
			row[i] = 1
		} else {
			copy(row, rows[i-unknowns])
		}
		row[unknowns+1] = 1
		t.rows = append(t.rows, row)
	}
}

// leastPoint returns the lexicographically least vector of non-negative integers x
// with row·(x, 1) >= 0 for every row, or nil. It is the dual simplex method with
// Gomory's cuts, as in Feautrier, "Parametric integer programming", 1988.
func leastPoint(rows []vector, unknowns int, budget *Budget) (vector, error) {
	t := tableaus.Get().(*tableau)
	defer tableaus.Put(t)
	t.start(rows, unknowns)
	for {
		negative := slices.IndexFunc(t.rows, func(row vector) bool { return row[unknowns] < 0 })
		if negative < 0 {
			fractional := slices.IndexFunc(t.rows[:unknowns], func(row vector) bool { return row[unknowns]%row[unknowns+1] != 0 })
			if fractional < 0 {
				return t.point(), nil
			}
			negative, t.rows = len(t.rows), append(t.rows, t.gomoryCut(t.rows[fractional]))
		}
		if budget != nil {
			if budget.left -= len(t.rows); budget.Spent() {
				return nil, ErrBudget
			}
		}
		column := t.entering(t.rows[negative])
		if column < 0 {
			return nil, nil
		}
		if !t.pivot(slices.Clone(t.rows[negative]), column) {
			return nil, errTooBig
		}
	}
}

func (t *tableau) point() vector {
	point := make(vector, t.unknowns)
	for i := range point {
		point[i] = t.rows[i][t.unknowns] / t.rows[i][t.unknowns+1]
	}
	return point
}

// gomoryCut returns a row that every integer point satisfies and the present one does not.
func (t *tableau) gomoryCut(row vector) vector {
	denominator := row[t.unknowns+1]
	modulo := func(x int64) int64 { return (x%denominator + denominator) % denominator }
	cut := make(vector, len(row))
	for j := range t.unknowns {
		cut[j] = modulo(row[j])
	}
	cut[t.unknowns], cut[t.unknowns+1] = -modulo(-row[t.unknowns]), denominator
	return cut
}

// entering returns the column that raises a row with the least growth of the point, or -1.
func (t *tableau) entering(row vector) int {
	best := -1
	for j := range t.unknowns {
		if row[j] <= 0 {
			continue
		}
		order := int64(0)
		for i := 0; best >= 0 && order == 0 && i < t.unknowns; i++ {
			order = t.rows[i][j]*row[best] - t.rows[i][best]*row[j]
		}
		if best < 0 || order < 0 {
			best = j
		}
	}
	return best
}

// pivot makes leaving non-basic in place of a column, and reports whether all numbers fit.
func (t *tableau) pivot(leaving vector, column int) bool {
	last := t.unknowns + 1
	var nonzero []int
	for j, entry := range leaving[:last] {
		if entry != 0 {
			nonzero = append(nonzero, j)
		}
	}
	for _, row := range t.rows {
		factor := row[column]
		if factor == 0 {
			continue
		}
		if leaving[column] != 1 {
			for j := range row {
				row[j] *= leaving[column]
			}
		}
		for _, j := range nonzero {
			row[j] -= factor * leaving[j]
		}
		row[column] = factor * leaving[last]
		// Most rows are integral, and most of their entries stay as they are.
		isTooBig := func(j int) bool { return max(row[j], -row[j]) >= wordLimit }
		if row[last] == 1 && slices.ContainsFunc(nonzero, isTooBig) || row[last] != 1 && !row.reduce() {
			return false
		}
	}
	return true
}
