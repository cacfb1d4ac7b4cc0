package polyhedral

import (
	"encoding/binary"
	"slices"
)

// Dependence is the pairs of instances of two statements that must keep their order.
type Dependence struct {
	// Depth is the number of columns of a statement: the source's loops come
	// first, then the sink's, then values that both share.
	Depth       int
	Constraints []Constraint

	cone *cone
}

// Statement is what the scheduler knows of one statement.
type Statement struct {
	Loops []Loop
	// Advance, if not empty, lists columns of which the row must use at least one,
	// in order of preference.
	Advance []int
}

// Loop is a column that a statement's row may use.
type Loop struct {
	Column int
	// Down is set if the source runs the loop downwards.
	Down bool
	// Inner is set if the loop is better left for a later row: it walks through
	// neighbouring elements, or fills vectors.
	Inner bool
}

// Edge ties two statements, given by position.
type Edge struct {
	Source, Sink int
	*Dependence
}

// The scheduler's limits on the sum of a row's coefficients and on its shift.
const (
	maxSlope = 8
	maxShift = 32
)

// Hyperplane returns one row of a schedule: for each statement an affine function
// of its loops, such that no sink has a lesser value than its source, or, if
// parallel is set, a different one. It returns nil if there is none. Rows found for
// the same edges form a band that can be permuted and tiled.
//
// This is the integer program of Bondhugula, Hartono, Ramanujam and Sadayappan, "A
// practical automatic polyhedral parallelizer and locality optimizer", 2008. It
// minimizes in turn the use of inner loops, the slopes, the reversals and the
// shifts. Farkas' lemma is applied in its dual form: a function is non-negative on
// a polyhedron exactly when it is so on each vertex and ray. For the dependence
// (t, i) -> (t+1, i-1), the vertex gives ct - ci >= 0, so the rows are t and t+i.
func Hyperplane(statements []Statement, edges []Edge, parallel bool, budget *Budget) ([]Affine, error) {
	p := newProgram(statements)
	for _, e := range edges {
		if err := e.generate(budget); err != nil {
			return nil, err
		}
		p.respect(e, parallel)
	}
	return p.search(p.rows, budget)
}

func (d *Dependence) generate(budget *Budget) error {
	if d.cone != nil {
		return nil
	}
	shadow, feasible, err := Shadow(d.Constraints, slices.Repeat([]bool{true}, 2*d.Depth), budget)
	if err == nil && feasible {
		d.cone, err = generators(shadow, 2*d.Depth)
	} else if err == nil {
		d.cone = &cone{}
	}
	return err
}

// The objectives are the first unknowns.
const (
	innerUse = iota
	slopes
	reversals
	shifts
	objectives
)

// program is the integer program for one row. After the objectives, each statement
// has its shift and then, for each loop, the coefficient's part in the source's
// direction and its part against it.
type program struct {
	statements []Statement
	first      []int
	unknowns   int
	rows       []vector
	seen       map[string]bool
}

func newProgram(statements []Statement) *program {
	p := &program{statements: statements, unknowns: objectives, seen: map[string]bool{}}
	for _, s := range statements {
		p.first, p.unknowns = append(p.first, p.unknowns), p.unknowns+1+2*len(s.Loops)
	}
	var sums [objectives]vector
	for i := range sums {
		sums[i] = p.newRow()
		sums[i][i] = 1
	}
	for i, s := range statements {
		slope, shift := p.newRow(), p.newRow()
		slope[p.unknowns], shift[p.unknowns], shift[p.first[i]], sums[shifts][p.first[i]] = maxSlope, maxShift, -1, -1
		for j, loop := range s.Loops {
			along := p.first[i] + 1 + 2*j
			for _, part := range []int{along, along + 1} {
				if slope[part], sums[slopes][part] = -1, -1; loop.Inner {
					sums[innerUse][part] = -1
				}
			}
			sums[reversals][along+1] = -1
		}
		p.rows = append(p.rows, slope, shift)
	}
	p.rows = append(p.rows, sums[:]...)
	return p
}

func (p *program) newRow() vector { return make(vector, p.unknowns+1) }

// addCoef adds to row a multiple of the coefficient of a statement's loop.
func (p *program) addCoef(row vector, statement, loop int, times int64) {
	if p.statements[statement].Loops[loop].Down {
		times = -times
	}
	along := p.first[statement] + 1 + 2*loop
	row[along], row[along+1] = row[along]+times, row[along+1]-times
}

// respect demands that the sink's value less the source's is not negative on any
// generator, and zero on a line or if parallel.
func (p *program) respect(e Edge, parallel bool) {
	row := p.newRow()
	demand := func(generator vector, sign int64) {
		clear(row)
		for end, statement := range []int{e.Source, e.Sink} {
			times := sign * int64(2*end-1)
			row[p.first[statement]] += times * generator[2*e.Depth]
			for j, loop := range p.statements[statement].Loops {
				p.addCoef(row, statement, j, times*generator[end*e.Depth+loop.Column])
			}
		}
		if !slices.ContainsFunc(row, func(x int64) bool { return x < 0 }) {
			return
		}
		key := make([]byte, 0, 256)
		for _, x := range row {
			key = binary.AppendVarint(key, x)
		}
		if !p.seen[string(key)] {
			p.seen[string(key)], p.rows = true, append(p.rows, slices.Clone(row))
		}
	}
	for _, line := range e.cone.lines {
		demand(line, 1)
		demand(line, -1)
	}
	for _, r := range e.cone.rays {
		if demand(r.vector, 1); parallel {
			demand(r.vector, -1)
		}
	}
}

// search solves the program, and branches on the first statement that stands
// still, since "not zero" is no convex demand.
func (p *program) search(rows []vector, budget *Budget) ([]Affine, error) {
	point, err := leastPoint(rows, p.unknowns, budget)
	if point == nil {
		return nil, err
	}
	forms := p.forms(point)
	for i, s := range p.statements {
		if len(s.Advance) == 0 || slices.ContainsFunc(s.Advance, func(column int) bool { return forms[i].Coef(column) != 0 }) {
			continue
		}
		for _, column := range s.Advance {
			j := slices.IndexFunc(s.Loops, func(loop Loop) bool { return loop.Column == column })
			for _, down := range []bool{s.Loops[j].Down, !s.Loops[j].Down} {
				moves := p.newRow()
				moves[p.unknowns] = -1
				p.addCoef(moves, i, j, map[bool]int64{false: 1, true: -1}[down])
				if forms, err := p.search(append(slices.Clip(rows), moves), budget); forms != nil || err != nil {
					return forms, err
				}
			}
		}
		return nil, nil
	}
	return forms, nil
}

func (p *program) forms(point vector) []Affine {
	forms := make([]Affine, len(p.statements))
	for i, s := range p.statements {
		forms[i].Const = point[p.first[i]]
		for j, loop := range s.Loops {
			coef := p.newRow()
			p.addCoef(coef, i, j, 1)
			forms[i] = forms[i].Plus(point.dot(coef), Variable(loop.Column))
		}
	}
	return forms
}
