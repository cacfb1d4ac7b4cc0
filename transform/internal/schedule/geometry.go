package schedule

import (
	"slices"

	"github.com/restructure/restructure/polyhedral"
)

// This file asks package polyhedral, and gives up on the nest when it cannot answer.

// spare is a column that no domain uses.
const spare = firstSymbol - 1

// withSpare returns a domain in which the spare column has the value of a form.
func withSpare(domain []constraint, form affine) []constraint {
	return append(slices.Clip(domain), form.Equals(column(spare)))
}

// opposite returns the constraint that holds where an inequality does not.
func opposite(c constraint) constraint { return constant(-1).AtLeast(c.Form()) }

// complement returns disjoint sets that together hold the points that fail some inequality of a list.
func complement(list []constraint) (parts [][]constraint) {
	for i, c := range list {
		parts = append(parts, append(slices.Clone(list[:i]), opposite(c)))
	}
	return parts
}

func must[T any](value T, err error) T {
	if err != nil {
		giveUp("its bounds and subscripts are too complex")
	}
	return value
}

func (n *scheduler) feasible(parts ...[]constraint) bool {
	return must(polyhedral.Feasible(slices.Concat(parts...), n.budget))
}

func (n *scheduler) implies(c constraint, given ...[]constraint) bool {
	return must(polyhedral.Implies(slices.Concat(given...), c, n.budget))
}

// unproved drops the constraints that follow from what is given.
func (n *scheduler) unproved(list []constraint, given ...[]constraint) []constraint {
	return slices.DeleteFunc(list, func(c constraint) bool { return n.implies(c, given...) })
}

// testsForInstances returns the constraints on symbols that remain to be met for a piece to run at all.
func (n *scheduler) testsForInstances(p *piece, c context) []constraint {
	return n.unproved(n.project(slices.Concat(p.domain, c.facts)), c.facts)
}

// irredundant drops the constraints that follow from the others and the facts.
func (n *scheduler) irredundant(list, facts []constraint) []constraint {
	for i := len(list) - 1; i >= 0; i-- {
		if others := slices.Delete(slices.Clone(list), i, i+1); n.implies(list[i], others, facts) {
			list = others
		}
	}
	if len(list) == 0 {
		return nil
	}
	return list
}

// project eliminates the loops of a statement, except those listed.
func (n *scheduler) project(domain []constraint, keep ...int) []constraint {
	columns := n.allSymbols()
	for _, d := range keep {
		columns[d] = true
	}
	shadow, feasible, err := polyhedral.Shadow(domain, columns, n.budget)
	if !must(feasible, err) {
		return []constraint{{Const: -1}}
	}
	return shadow
}

// bounds returns the bounds on the spare column that hold in all the domains.
func (n *scheduler) bounds(domains [][]constraint, facts []constraint) (lower, upper []constraint) {
	for _, c := range must(polyhedral.Bounds(domains, spare, n.allSymbols(), facts, n.budget)) {
		if c.Form().Coef(spare) > 0 {
			lower = append(lower, c)
		} else {
			upper = append(upper, c)
		}
	}
	if lower == nil || upper == nil {
		giveUp("its statements have no common bounds")
	}
	return lower, upper
}

// hull returns the one lower and one upper bound on the spare column that lie
// closest together, as far as can be told.
func (n *scheduler) hull(domains [][]constraint, facts []constraint) (lo, hi affine) {
	lower, upper := n.bounds(domains, facts)
	least := int64(-1)
	for _, l := range lower {
		for _, u := range upper {
			if l.Form().Coef(spare) != 1 || u.Form().Coef(spare) != -1 {
				continue
			}
			from, to := minus(column(spare), l.Form()), u.Form().Plus(1, column(spare))
			if size := n.greatest(minus(to, from), facts); least < 0 || size < least {
				lo, hi = from, to
				least = max(size, 0)
			}
		}
	}
	if least < 0 {
		giveUp("a bound needs a division")
	}
	return lo, hi
}

// unbounded stands for a value that only the run will tell.
const unbounded = 1 << 30

// greatest returns the greatest value of a form under the constraints, or unbounded.
func (n *scheduler) greatest(form affine, given []constraint) int64 {
	if form.IsConst() {
		return form.Const
	}
	_, hi, _, bounded, err := polyhedral.Range(withSpare(given, form), spare, n.budget)
	if err != nil || !bounded {
		return unbounded
	}
	return min(hi, unbounded)
}
