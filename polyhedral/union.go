package polyhedral

import "slices"

// The functions here work on unions of systems, called pieces. The columns in
// keep come first; any other is existential within its piece. The operands of
// one operation share no local.

// where returns the union whose one piece is the given rows.
func (s *solver) where(rows ...row) []*system { return []*system{s.with(&system{}, rows...)} }

// intersect returns the nonempty intersections of a piece of x with one of y.
func (s *solver) intersect(x, y []*system) (pieces []*system) {
	for _, p := range x {
		for _, q := range y {
			if !q.empty && s.feasible(p, q.rows...) {
				pieces = append(pieces, s.with(p, q.rows...))
			}
		}
	}
	return pieces
}

// explicit is a piece whose locals are floor divisions. The definitions give each
// local exactly one value at every point, so the complement of the piece is where
// they hold and some test fails: no quantifier has to be negated.
type explicit struct {
	definitions []row
	tests       *system
}

// define finds the locals of a piece to be floor divisions, if it can. A local q
// is one if, for a form e over known columns, 0 <= e - mq <= w with w < m.
func (s *solver) define(piece *system, keep columns) (e explicit, ok bool) {
	e.tests = s.renameLocals(piece, len(keep))
	known := append(slices.Clone(keep), make(columns, s.width-len(keep))...)
	for progress := true; progress; {
		progress, ok = false, true
		for i, r := range e.tests.rows {
			q, unknown := s.pivot(&r, known)
			ok = ok && unknown == 0
			if width, isSlab := s.slabWidth(e.tests, i); unknown == 1 && isSlab && s.compare(width, q.coef.abs()) < 0 {
				e.definitions = append(e.definitions, s.atLeast(r, 0), s.atMost(r, s.add(q.coef.abs(), -1)))
				known[q.col], progress = true, true
			}
		}
	}
	return e, ok
}

// makeExplicit rewrites a union as explicit pieces, by exact projection if need be.
func (s *solver) makeExplicit(pieces []*system, keep columns) (result []explicit) {
	for _, piece := range s.tidy(pieces, keep) {
		if e, ok := s.define(piece, keep); ok {
			result = append(result, e)
			continue
		}
		for _, part := range s.tidy(s.project(piece, keep), keep) {
			e, _ := s.define(part, keep) // a congruence always defines its local
			result = append(result, e)
		}
	}
	return result
}

// subtract returns x less y. It may destroy y.
func (s *solver) subtract(x, y []*system, keep columns) []*system {
	for _, hole := range s.makeExplicit(y, keep) {
		var rest []*system
		for _, piece := range x {
			rest = append(rest, s.cut(piece, hole, keep)...)
		}
		x = rest
	}
	return x
}

// cut returns the disjoint parts of a piece outside a hole: one fails the first
// test, one passes that and fails the second, and so on.
func (s *solver) cut(piece *system, hole explicit, keep columns) (parts []*system) {
	if !s.feasible(piece, hole.tests.rows...) {
		return []*system{piece}
	}
	inside := s.with(piece, hole.definitions...)
	tests := hole.tests.clone()
	s.dropImplied(tests, func(others *system, r row) bool { return s.implies(s.with(inside, others.rows...), r) })
	for _, test := range tests.rows {
		for _, violation := range s.violations(test) {
			if s.feasible(inside, violation) {
				part := s.with(inside, violation)
				s.reduce(part, keep)
				parts = append(parts, part)
			}
		}
		s.insert(inside, test)
	}
	return parts
}

// gist drops the pieces of x that miss the context, and the tests that it makes
// redundant. See Pugh and Wonnacott, "Going beyond integer programming with the
// Omega test to eliminate false data dependences", 1995.
func (s *solver) gist(x, context []*system, keep columns) (pieces []*system) {
	for _, e := range s.makeExplicit(x, keep) {
		if len(s.intersect(context, []*system{e.tests})) == 0 {
			continue
		}
		known := s.intersect(context, s.where(e.definitions...))
		s.dropImplied(e.tests, func(others *system, r row) bool {
			return !slices.ContainsFunc(known, func(k *system) bool { return !s.implies(s.with(k, others.rows...), r) })
		})
		pieces = append(pieces, s.with(e.tests, e.definitions...))
	}
	return pieces
}

// tidy simplifies each piece in place, and drops those that are empty or lie
// plainly within another.
func (s *solver) tidy(pieces []*system, keep columns) (result []*system) {
	for _, piece := range pieces {
		if s.reduce(piece, keep); !s.feasible(piece) {
			continue
		}
		s.findEqualities(piece)
		s.reduce(piece, keep)
		s.dropImplied(piece, s.implies)
		s.reduce(piece, keep)
		if !slices.ContainsFunc(result, func(other *system) bool { return s.within(piece, other) }) {
			result = slices.DeleteFunc(result, func(other *system) bool { return s.within(other, piece) })
			result = append(result, piece)
		}
	}
	return result
}

// within is a sufficient test of inclusion, and exact if outer has no locals.
func (s *solver) within(inner, outer *system) bool {
	return !slices.ContainsFunc(outer.rows, func(r row) bool { return !s.implies(inner, r) })
}

// sample returns a value that a form takes in one of the feasible pieces: the
// least, if there is one.
func (s *solver) sample(pieces []*system, form row) num {
	var values []num
	for _, piece := range pieces {
		span := s.enclose(piece, form)
		switch {
		case span.bounded[0]:
			values = append(values, s.least(piece, form, span.end[0]))
		case span.bounded[1]:
			return -s.least(piece, s.atMost(form, 0), -span.end[1])
		default:
			return s.least(s.with(piece, form), form, 0)
		}
	}
	return slices.MinFunc(values, s.compare)
}
