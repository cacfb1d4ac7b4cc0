package polyhedral

import "slices"

// workspace is a solver whose first columns are those of a space. Sets are
// copied into it, and the result of an operation is copied out.
type workspace struct {
	*solver
	space
	keep columns // the columns of the space
}

func (sp space) solve(budget *Budget, work func(workspace)) error {
	return solve(budget, func(s *solver) {
		s.width = sp.visible()
		work(workspace{s, sp, s.allColumns()})
	})
}

// build returns the set whose pieces work computes.
func (sp space) build(budget *Budget, work func(workspace) []*system) (*Set, error) {
	result := &Set{space: sp}
	err := sp.solve(budget, func(w workspace) {
		for _, piece := range w.tidy(work(w), w.keep) {
			result.pieces = append(result.pieces, w.store(piece, &result.numbers))
		}
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (s *solver) allColumns() columns { return slices.Repeat(columns{true}, s.width) }

func (s *solver) newColumn() int {
	s.width++
	return s.width - 1
}

func (s *solver) newColumns(count int) (cols []int) {
	for range count {
		cols = append(cols, s.newColumn())
	}
	return cols
}

// dimensions returns the columns of the space's dimensions.
func (w workspace) dimensions() (cols []int) {
	for i := range w.dims {
		cols = append(cols, len(w.params)+i)
	}
	return cols
}

// load copies the pieces of a, with its dimensions in the given columns and its
// locals in new ones.
func (w workspace) load(a *Set, dims []int) (pieces []*system) {
	var visible []int
	for _, name := range a.params {
		visible = append(visible, slices.Index(w.params, name))
	}
	visible = append(visible, dims...)
	for _, piece := range a.pieces {
		cols := slices.Concat(visible, w.newColumns(len(piece.locals(len(visible)))))
		moved := translate(piece, func(col int) int { return cols[col] }, &a.numbers, &w.arithmetic)
		pieces = append(pieces, w.with(&system{}, moved...))
	}
	return pieces
}

// store copies a piece out of the solver, closing the gaps between its locals.
func (w workspace) store(piece *system, numbers *arithmetic) *system {
	return &system{rows: translate(piece, packLocals(piece, w.visible(), w.visible()), &w.arithmetic, numbers)}
}

// renameLocals moves the locals of a piece to columns that nothing else uses.
func (s *solver) renameLocals(piece *system, visible int) *system {
	place := packLocals(piece, visible, s.width)
	return s.with(&system{}, translate(piece, place, &s.arithmetic, &s.arithmetic)...)
}

// packLocals maps the locals of a piece to consecutive columns, from first.
func packLocals(piece *system, visible, first int) func(int) int {
	locals := piece.locals(visible)
	return func(col int) int {
		if col < visible {
			return col
		}
		return first + slices.Index(locals, col)
	}
}

// locals returns the columns that sys uses after the visible ones, in order.
func (sys *system) locals(visible int) (cols []int) {
	for _, r := range sys.rows {
		for _, t := range r.terms {
			if t.col >= visible {
				cols = append(cols, t.col)
			}
		}
	}
	slices.Sort(cols)
	return slices.Compact(cols)
}

// translate copies rows to other columns and to another table of large numbers.
func translate(sys *system, place func(int) int, from, to *arithmetic) (rows []row) {
	number := func(n num) num {
		if n.small() {
			return n
		}
		return to.fromBig(from.toBig(n))
	}
	for _, r := range sys.rows {
		terms := make([]term, len(r.terms))
		for i, t := range r.terms {
			terms[i] = term{place(t.col), number(t.coef)}
		}
		slices.SortFunc(terms, func(a, b term) int { return a.col - b.col })
		rows = append(rows, row{terms: terms, k: number(r.k), eq: r.eq})
	}
	return rows
}
