package polyhedral

import "slices"

// Bounds returns the bounds of one loop that visits every value which a column
// takes in any of the domains, in terms of the columns marked as known. Lower bounds
// have a positive coefficient for the column, and upper ones a negative one. None
// follows from the context and the others.
//
// Each domain is projected, as in Ancourt and Irigoin, "Scanning polyhedra with DO
// loops", 1991, and a bound of one projection is kept if, perhaps moved out by a few
// steps, it holds of all. So a side may come back unbounded, and the loop may visit
// values at which a domain is empty.
func Bounds(domains [][]Constraint, column int, known []bool, context []Constraint, budget *Budget) ([]Constraint, error) {
	keep := append(slices.Clone(known), make([]bool, max(0, column+1-len(known)))...)
	keep[column] = true
	var shadows [][]Constraint
	var candidates []Constraint
	for _, domain := range domains {
		shadow, feasible, err := Shadow(slices.Concat(domain, context), keep, budget)
		if err != nil {
			return nil, err
		}
		if feasible {
			// A domain's own constraints come first, as they read best.
			own := slices.DeleteFunc(slices.Clone(domain), func(c Constraint) bool { return !usesOnly(c, keep) })
			shadows, candidates = append(shadows, shadow), slices.Concat(inequalities(own), candidates, inequalities(shadow))
		}
	}
	var bounds []Constraint
	for _, c := range candidates {
		if c.Form().Coef(column) == 0 || slices.ContainsFunc(bounds, func(b Constraint) bool { return b.Form().Equal(c.Form()) }) {
			continue
		}
		common, holds, err := widen(c, shadows, budget)
		if err != nil {
			return nil, err
		}
		if holds {
			bounds = append(bounds, common)
		}
	}
	for i := len(bounds) - 1; i >= 0; i-- {
		sign := bounds[i].Form().Coef(column)
		others := slices.Delete(slices.Clone(bounds), i, i+1)
		sameSide := slices.DeleteFunc(slices.Clone(others), func(c Constraint) bool { return c.Form().Coef(column)*sign < 0 })
		if len(sameSide) == 0 {
			continue
		}
		implied, err := Implies(slices.Concat(sameSide, context), bounds[i], budget)
		if err != nil {
			return nil, err
		}
		if implied {
			bounds = others
		}
	}
	return bounds, nil
}

func usesOnly(c Constraint, columns []bool) bool {
	for column, coef := range c.Coefs {
		if coef != 0 && (column >= len(columns) || !columns[column]) {
			return false
		}
	}
	return true
}

// widen moves a bound out until it holds of all the polyhedra, if a few steps do.
func widen(c Constraint, polyhedra [][]Constraint, budget *Budget) (wider Constraint, holds bool, err error) {
	const reach = 8
	farthest := Constraint{Coefs: c.Coefs, Const: c.Const + reach}
	for _, polyhedron := range polyhedra {
		for first := true; ; first = false {
			if holds, err = Implies(polyhedron, c, budget); holds {
				break
			}
			if first && err == nil {
				holds, err = Implies(polyhedron, farthest, budget)
			}
			if err != nil || first && !holds {
				return c, false, err
			}
			c.Const++
		}
	}
	return c, true, nil
}
