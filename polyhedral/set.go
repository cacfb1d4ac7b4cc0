package polyhedral

import (
	"errors"
	"fmt"
	"slices"
)

// Set is an immutable set of integer tuples that may depend on named parameters:
// a finite union of conjunctions of affine constraints, each with existential
// variables of its own. A relation is a Set whose first dimensions are inputs.
//
// Operations on two sets match dimensions by position and parameters by name.
type Set struct {
	space
	// pieces all have a solution. Their columns are the parameters, the
	// dimensions, then the locals.
	pieces  []*system
	numbers arithmetic // the large numbers of pieces
}

type space struct {
	params []string
	dims   []string // only for printing; a name may be empty or repeated
	inputs int
}

func (sp space) visible() int { return len(sp.params) + len(sp.dims) }
func (sp space) outputs() int { return len(sp.dims) - sp.inputs }

// withParams adds the parameters that sp lacks.
func (sp space) withParams(params []string) space {
	for _, name := range params {
		if !slices.Contains(sp.params, name) {
			sp.params = append(slices.Clip(sp.params), name)
		}
	}
	return sp
}

// Params returns the names of the parameters, in the order that a point has them.
func (a *Set) Params() []string { return slices.Clone(a.params) }

// IsEmpty reports whether the set is empty for all values of its parameters.
func (a *Set) IsEmpty() bool { return len(a.pieces) == 0 }

// Contains reports whether the set holds a point, which gives a value to each
// parameter and then to each dimension.
func (a *Set) Contains(point []int64, budget *Budget) (found bool, err error) {
	if len(point) != a.visible() {
		return false, fmt.Errorf("polyhedral: the point has %d values, the set needs %d", len(point), a.visible())
	}
	err = a.space.solve(budget, func(w workspace) {
		var fixed []row
		for col, value := range point {
			fixed = append(fixed, w.equalTo(w.variable(col), w.fromInt(value)))
		}
		found = slices.ContainsFunc(w.load(a, w.dimensions()), func(p *system) bool { return w.feasible(p, fixed...) })
	})
	return found, err
}

// Sample returns a point of the set, laid out as for [Set.Contains], or nil if
// the set is empty. It is the lexicographically least point, if there is one.
func (a *Set) Sample(budget *Budget) (point []int64, err error) {
	if a.IsEmpty() {
		return nil, nil
	}
	fits := true
	err = a.space.solve(budget, func(w workspace) {
		pieces := w.load(a, w.dimensions())
		point = make([]int64, a.visible())
		for col := 0; fits && col < len(point); col++ {
			value := w.sample(pieces, w.variable(col))
			pieces = w.intersect(pieces, w.where(w.equalTo(w.variable(col), value)))
			point[col], fits = w.toInt(value)
		}
	})
	if !fits {
		return nil, errors.New("polyhedral: the sample does not fit in int64")
	}
	return point, err
}

// Intersect returns the points that are in both sets.
func (a *Set) Intersect(b *Set, budget *Budget) (*Set, error) {
	return a.binary(b, budget, func(w workspace, x, y []*system) []*system { return w.intersect(x, y) })
}

// Union returns the points that are in either set.
func (a *Set) Union(b *Set, budget *Budget) (*Set, error) {
	return a.binary(b, budget, func(_ workspace, x, y []*system) []*system { return append(x, y...) })
}

// Subtract returns the points of a that are not in b.
func (a *Set) Subtract(b *Set, budget *Budget) (*Set, error) {
	return a.binary(b, budget, func(w workspace, x, y []*system) []*system { return w.subtract(x, y, w.keep) })
}

// Gist returns a simple set that agrees with a wherever context holds: what is
// left to test of a, once context is known.
func (a *Set) Gist(context *Set, budget *Budget) (*Set, error) {
	return a.binary(context, budget, func(w workspace, x, y []*system) []*system { return w.gist(x, y, w.keep) })
}

// IsSubset reports whether b holds every point of a.
func (a *Set) IsSubset(b *Set, budget *Budget) (bool, error) {
	rest, err := a.Subtract(b, budget)
	return err == nil && rest.IsEmpty(), err
}

func (a *Set) binary(b *Set, budget *Budget, op func(w workspace, x, y []*system) []*system) (*Set, error) {
	if a.inputs != b.inputs || a.outputs() != b.outputs() {
		return nil, mismatch(a.space, b.space)
	}
	return a.withParams(b.params).build(budget, func(w workspace) []*system {
		return op(w, w.load(a, w.dimensions()), w.load(b, w.dimensions()))
	})
}

func mismatch(a, b space) error {
	return fmt.Errorf("polyhedral: %s does not match %s", a.tuples(a.names()), b.tuples(b.names()))
}

// Project returns the exact projection onto the dimensions marked in keep, which
// may be short. A relation that keeps no output becomes a plain set, its domain.
func (a *Set) Project(keep []bool, budget *Budget) (*Set, error) {
	result := space{params: a.params}
	for i, name := range a.dims {
		if columns(keep).has(i) {
			result.dims = append(result.dims, name)
			if i < a.inputs {
				result.inputs++
			}
		}
	}
	if result.outputs() == 0 {
		result.inputs = 0
	}
	return result.build(budget, func(w workspace) []*system {
		cols, kept := w.newColumns(len(a.dims)), w.dimensions()
		for i := range cols {
			if columns(keep).has(i) {
				cols[i], kept = kept[0], kept[1:]
			}
		}
		return w.load(a, cols)
	})
}

// Inverse swaps the inputs and the outputs of a relation.
func (a *Set) Inverse(budget *Budget) (*Set, error) {
	result := space{a.params, slices.Concat(a.dims[a.inputs:], a.dims[:a.inputs]), a.outputs()}
	return result.build(budget, func(w workspace) []*system {
		cols := w.dimensions()
		return w.load(a, slices.Concat(cols[w.inputs:], cols[:w.inputs]))
	})
}

// Apply returns the image of a under a relation. If a is a relation too, that is
// their composition, with a applied first.
func (a *Set) Apply(relation *Set, budget *Budget) (*Set, error) {
	if a.outputs() != relation.inputs {
		return nil, mismatch(a.space, relation.space)
	}
	result := space{a.params, slices.Concat(a.dims[:a.inputs], relation.dims[relation.inputs:]), a.inputs}
	return result.withParams(relation.params).build(budget, func(w workspace) []*system {
		cols, middle := w.dimensions(), w.newColumns(relation.inputs)
		return w.intersect(
			w.load(a, slices.Concat(cols[:w.inputs], middle)),
			w.load(relation, slices.Concat(middle, cols[w.inputs:])))
	})
}

// LexMin keeps, for each value of the parameters and the inputs, only the
// lexicographically least output; where there is no least, it keeps none.
//
// It removes each point that another precedes, one dimension at a time, as in
// Pugh and Wonnacott, "An exact method for analysis of value-based array data
// dependences", 1993.
func (a *Set) LexMin(budget *Budget) (*Set, error) {
	return a.space.build(budget, func(w workspace) []*system {
		cols := w.dimensions()
		least := w.load(a, cols)
		for i := a.inputs; i < len(cols); i++ {
			rival := slices.Concat(cols[:i], w.newColumns(len(cols)-i))
			precedes := w.atLeast(w.combine(1, w.variable(cols[i]), -1, w.variable(rival[i])), 1)
			least = w.subtract(least, w.intersect(w.load(a, rival), w.where(precedes)), w.keep)
		}
		return least
	})
}
