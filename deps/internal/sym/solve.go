package sym

import (
	"slices"

	"github.com/restructure/restructure/polyhedral"
)

// The limits of one query. Running out means "there may be a solution".
const (
	maxCases     = 400
	maxVariables = 64
	linearSteps  = 200000
)

// search is a depth-first case analysis over a growing linear system.
//
//	i = j + n, and (n = 0 or n > 5), and 0 < i - j < 3       =>       two systems, neither feasible
type search struct {
	table   *Table
	columns []*Atom
	rows    []polyhedral.Constraint
	// coefs is the memory of the rows.
	coefs []int64
	// choices are the disjunctions met so far, and decided those being tried.
	choices, decided []*Cond
	// conflict is the disjunction that last failed. Trying it first while backing
	// up skips the choices that had no part in the failure (Lecoutre et al.,
	// "Reasoning from last conflict(s) in constraint programming", 2009).
	conflict *Cond
	cases    int
	budget   *polyhedral.Budget
	// ignore says which disjunctions need no case analysis.
	ignore func(*Cond) bool
	// found is called on each feasible case, and returns whether to stop.
	found func() bool
}

func (t *Table) newSearch(found func() bool) *search {
	s := &search{}
	if last := len(t.idle) - 1; last >= 0 {
		s = t.idle[last]
		t.idle = t.idle[:last]
	}
	*s = search{
		table: t, found: found, budget: polyhedral.NewBudget(linearSteps),
		columns: s.columns[:0], rows: s.rows[:0], coefs: s.coefs[:0], choices: s.choices[:0], decided: s.decided[:0],
	}
	return s
}

// run reports whether the search stopped early, by request or for lack of budget.
func (s *search) run(conds []*Cond) bool {
	defer func() { s.table.idle = append(s.table.idle, s) }()
	for _, c := range conds {
		if c == False {
			return false
		}
	}
	return !slices.ContainsFunc(conds, func(c *Cond) bool { return !s.assume(c) }) && s.explore()
}

// assume adds c to the current case, and reports false if that is plainly impossible.
func (s *search) assume(c *Cond) bool {
	t := s.table
	switch c.Relation {
	case All:
		return !slices.ContainsFunc(c.Parts, func(part *Cond) bool { return !s.assume(part) })
	case NonZero:
		return s.assume(t.Or(t.GT(c.Poly, Int(0)), t.GT(Int(0), c.Poly)))
	case Some:
		if !slices.Contains(s.choices, c) && (s.ignore == nil || !s.ignore(c)) {
			s.choices = append(s.choices, c)
		}
		return c != False
	}
	linear := t.linearized(c)
	if linear.Relation > Zero {
		return s.assume(linear)
	}
	return s.addRow(linear)
}

func (s *search) addRow(c *Cond) bool {
	known := len(s.columns)
	for _, term := range c.Poly.Terms {
		if !slices.Contains(s.columns, term.Atom) {
			s.columns = append(s.columns, term.Atom)
		}
	}
	if len(s.columns) > maxVariables {
		s.columns = s.columns[:known]
		return true
	}
	start := len(s.coefs)
	s.coefs = append(s.coefs, make([]int64, len(s.columns))...)
	row := polyhedral.Constraint{Coefs: s.coefs[start:], Const: c.Poly.Const, Equality: c.Relation == Zero}
	for _, term := range c.Poly.Terms {
		row.Coefs[slices.Index(s.columns, term.Atom)] = term.Coef
	}
	s.rows = append(s.rows, row)
	for _, a := range s.columns[known:] {
		if !s.assume(s.table.define(a)) {
			return false
		}
	}
	return true
}

func (s *search) explore() (stop bool) {
	s.cases++
	s.table.Steps++
	feasible, err := polyhedral.Feasible(s.rows, s.budget)
	if err != nil || s.cases > maxCases {
		return true
	}
	if !feasible {
		return false
	}
	choice := s.nextChoice()
	if choice == nil {
		return s.found()
	}
	s.decided = append(s.decided, choice)
	point, before := s.checkpoint(), s.cases
	for _, alternative := range choice.Parts {
		if s.assume(alternative) && s.explore() {
			return true
		}
		s.backtrack(point)
	}
	if s.cases-before <= len(choice.Parts) {
		s.conflict = choice
	}
	s.decided = s.decided[:len(s.decided)-1]
	return false
}

// checkpoint is the size of a search's system.
type checkpoint struct{ columns, rows, coefs, choices int }

func (s *search) checkpoint() checkpoint {
	return checkpoint{len(s.columns), len(s.rows), len(s.coefs), len(s.choices)}
}

func (s *search) backtrack(to checkpoint) {
	s.columns = s.columns[:to.columns]
	s.rows = s.rows[:to.rows]
	s.coefs = s.coefs[:to.coefs]
	s.choices = s.choices[:to.choices]
}

func (s *search) nextChoice() *Cond {
	var first *Cond
	for _, c := range s.choices {
		if (first == nil || c == s.conflict) && !slices.Contains(s.decided, c) {
			first = c
		}
	}
	return first
}

// Satisfiable reports whether the conditions may all hold. False is a proof.
// The search is quickest when the likeliest contradiction comes first.
func (t *Table) Satisfiable(conds ...*Cond) bool {
	possible, _ := t.Solve(conds...)
	return possible
}

// Solve is Satisfiable, and also reports whether a true answer came from a system
// that was linear and that the search saw to its end.
func (t *Table) Solve(conds ...*Cond) (possible, firm bool) {
	var s *search
	s = t.newSearch(func() bool {
		firm = !slices.ContainsFunc(s.columns, func(a *Atom) bool { return a.Kind == Product || a.Kind == grouped })
		return true
	})
	possible = s.run(conds)
	return possible, firm
}

// Implies reports whether the facts prove the goal.
func (t *Table) Implies(facts, goal *Cond) bool {
	return facts.Includes(goal) || !t.Satisfiable(t.Not(goal), facts)
}

// Project describes the solutions of c without the atoms that hidden finds. It
// calls visit with conjunctions whose union contains every solution, and
// reports false if visit declined one or the budget ran out.
func (t *Table) Project(c *Cond, hidden *Test, visit func(*Cond) bool) bool {
	var s *search
	s = t.newSearch(func() bool {
		keep := make([]bool, len(s.columns))
		for i, a := range s.columns {
			keep[i] = !hidden.Atom(a)
		}
		rows, feasible, err := polyhedral.Shadow(s.rows, keep, s.budget)
		return err != nil || feasible && !visit(t.And(s.conditions(rows)...))
	})
	s.ignore = func(choice *Cond) bool { return !choice.Any(hidden) }
	return !s.run([]*Cond{c})
}

func (s *search) conditions(rows []polyhedral.Constraint) []*Cond {
	var conds []*Cond
	for _, row := range rows {
		p := Int(row.Const)
		for i, coef := range row.Coefs {
			if coef == 0 {
				continue
			}
			if a := s.columns[i]; a.Kind == grouped {
				p = p.AddScaled(coef, s.table.Mul(a.Args[0], a.Args[1]))
			} else {
				p = p.AddScaled(coef, a.Poly())
			}
		}
		relation := NonNegative
		if row.Equality {
			relation = Zero
		}
		conds = append(conds, s.table.Relate(relation, p))
	}
	return conds
}

// Range returns bounds on the value of x in the solutions of c, or false for
// a side on which none is known.
func (t *Table) Range(x *Atom, c *Cond) (lo, hi int64, hasLo, hasHi bool) {
	var s *search
	isFirst := true
	s = t.newSearch(func() bool {
		l, h, okLo, okHi, err := polyhedral.Range(s.rows, 0, s.budget)
		if isFirst {
			lo, hasLo = l, okLo
			hi, hasHi = h, okHi
			isFirst = false
		}
		lo, hasLo = min(lo, l), hasLo && okLo
		hi, hasHi = max(hi, h), hasHi && okHi
		return err != nil
	})
	s.columns = append(s.columns, x)
	if s.run([]*Cond{t.define(x), c}) {
		return 0, 0, false, false
	}
	return lo, hi, hasLo, hasHi
}
