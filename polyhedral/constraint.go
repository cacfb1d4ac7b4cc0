// Package polyhedral is exact geometry over the integers.
//
// [Feasible], [Shadow] and [Range] answer questions about one conjunction of
// affine constraints, quickly enough to sit inside a search.
//
// Numbers are machine words until they overflow, then big. Work that can grow
// exponentially is limited by a [Budget].
package polyhedral

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Constraint is Coefs·x + Const >= 0, or = 0 if Equality is set. Coefs may be
// shorter than the number of variables: the rest are 0. It is never modified.
type Constraint struct {
	Coefs    []int64
	Const    int64
	Equality bool
}

// Feasible reports whether the constraints have an integer solution.
func Feasible(constraints []Constraint, budget *Budget) (bool, error) {
	question := appendSystem(append(make([]byte, 0, 1024), 'f'), constraints)
	found, err := recall(question, budget, func(s *solver) answer {
		sys := s.conjunction(constraints)
		defer s.release(sys)
		return answer{feasible: s.decide(sys)}
	})
	return found.feasible, err
}

// Shadow returns a conjunction over the kept variables, in their own columns,
// that contains the integer projection of the constraints. Variables beyond the
// end of keep are not kept, and each Coefs of the result is as long as keep.
//
// The result is the real shadow, tightened to the integers, with its implicit
// equalities stated and without redundant constraints. Congruences are dropped,
// as are constraints that do not fit in int64. If feasible is false, there is
// certainly no solution.
func Shadow(constraints []Constraint, keep []bool, budget *Budget) (shadow []Constraint, feasible bool, err error) {
	question := binary.AppendUvarint(append(make([]byte, 0, 1024), 's'), uint64(len(keep)))
	for _, isKept := range keep {
		question = appendFlag(question, isKept)
	}
	found, err := recall(appendSystem(question, constraints), budget, func(s *solver) answer {
		s.maxCases = 4 * manyCases // a doubt only makes the result less tidy
		sys := s.conjunction(constraints)
		defer s.release(sys)
		if s.reduce(sys, keep); !s.feasible(sys) {
			return answer{}
		}
		s.relax(sys, keep)
		s.thin(sys)
		s.findEqualities(sys)
		if sys.empty {
			return answer{}
		}
		s.dropImplied(sys, s.implies)
		return answer{feasible: true, shadow: s.constraints(sys, len(keep))}
	})
	return slices.Clone(found.shadow), found.feasible, err
}

var errInfeasible = errors.New("polyhedral: range of an infeasible system")

// Range returns the least and the greatest value of a variable over the integer
// solutions of the constraints; it is an error if there are none. An end that
// is infinite, or does not fit in int64, is reported as missing.
func Range(constraints []Constraint, variable int, budget *Budget) (lo, hi int64, hasLo, hasHi bool, err error) {
	empty := false
	err = solve(budget, func(s *solver) {
		sys := s.conjunction(constraints)
		defer s.release(sys)
		keep := make(columns, variable+1)
		keep[variable] = true
		if s.reduce(sys, keep); !s.feasible(sys) {
			empty = true
			return
		}
		span := s.extremes(sys, s.variable(variable))
		if span.bounded[0] {
			lo, hasLo = s.toInt(span.end[0])
		}
		if span.bounded[1] {
			hi, hasHi = s.toInt(span.end[1])
		}
	})
	if empty {
		err = errInfeasible
	}
	return lo, hi, hasLo, hasHi, err
}

// conjunction returns the constraints as a borrowed system.
func (s *solver) conjunction(constraints []Constraint) *system {
	sys := s.borrow(&system{})
	for i := 0; i < len(constraints) && !sys.empty; i++ {
		c, start := &constraints[i], len(s.arena)
		for col, coef := range c.Coefs {
			if coef != 0 {
				s.push(col, s.fromInt(coef))
			}
		}
		s.insert(sys, row{terms: s.arena[start:], k: s.fromInt(c.Const), eq: c.Equality})
	}
	return sys
}

// constraints returns the rows of sys that fit in int64.
func (s *solver) constraints(sys *system, width int) (list []Constraint) {
	for _, r := range sys.rows {
		k, fits := s.toInt(r.k)
		c := Constraint{Coefs: make([]int64, width), Const: k, Equality: r.eq}
		for i := 0; fits && i < len(r.terms); i++ {
			c.Coefs[r.terms[i].col], fits = s.toInt(r.terms[i].coef)
		}
		if fits {
			list = append(list, c)
		}
	}
	return list
}
