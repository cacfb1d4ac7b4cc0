package polyhedral

import "slices"

// Affine is Coefs·x + Const, with Coefs as in a [Constraint]. Its arithmetic is
// unchecked: it is for the small numbers of subscripts and schedules.
type Affine struct {
	Coefs []int64
	Const int64
}

// unit ends in the coefficients of each of the first variables.
var unit = [...]int64{127: 1}

// Variable returns the form that is one column.
func Variable(column int) Affine {
	if column < len(unit) {
		return Affine{Coefs: unit[len(unit)-1-column:]}
	}
	coefs := make([]int64, column+1)
	coefs[column] = 1
	return Affine{Coefs: coefs}
}

// Coef returns the coefficient of a column.
func (a Affine) Coef(column int) int64 {
	if column < len(a.Coefs) {
		return a.Coefs[column]
	}
	return 0
}

// Plus returns a + scale*b.
func (a Affine) Plus(scale int64, b Affine) Affine {
	coefs := make([]int64, max(len(a.Coefs), len(b.Coefs)))
	copy(coefs, a.Coefs)
	for column, coef := range b.Coefs {
		coefs[column] += scale * coef
	}
	return Affine{trimmed(coefs), a.Const + scale*b.Const}
}

func trimmed(coefs []int64) []int64 {
	for len(coefs) > 0 && coefs[len(coefs)-1] == 0 {
		coefs = coefs[:len(coefs)-1]
	}
	return coefs
}

// Offset returns a + n.
func (a Affine) Offset(n int64) Affine { return Affine{a.Coefs, a.Const + n} }

// Substitute returns a with a column replaced by a value.
func (a Affine) Substitute(column int, value Affine) Affine {
	coef := a.Coef(column)
	if coef == 0 {
		return a
	}
	coefs := make([]int64, max(len(a.Coefs), len(value.Coefs)))
	copy(coefs, a.Coefs)
	coefs[column] = 0
	for i, other := range value.Coefs {
		coefs[i] += coef * other
	}
	return Affine{trimmed(coefs), a.Const + coef*value.Const}
}

// IsConst reports whether a has no variable.
func (a Affine) IsConst() bool {
	return !slices.ContainsFunc(a.Coefs, func(coef int64) bool { return coef != 0 })
}

// Equal reports whether two forms are the same function.
func (a Affine) Equal(b Affine) bool { return a.Const == b.Const && a.differsByConst(b) }

func (a Affine) differsByConst(b Affine) bool {
	for column := range max(len(a.Coefs), len(b.Coefs)) {
		if a.Coef(column) != b.Coef(column) {
			return false
		}
	}
	return true
}

// AtLeast returns the constraint a >= b.
func (a Affine) AtLeast(b Affine) Constraint {
	difference := a.Plus(-1, b)
	return Constraint{Coefs: difference.Coefs, Const: difference.Const}
}

// Equals returns the constraint a = b.
func (a Affine) Equals(b Affine) Constraint {
	c := a.AtLeast(b)
	c.Equality = true
	return c
}

// Form returns the side of a constraint that is compared with 0.
func (c Constraint) Form() Affine { return Affine{c.Coefs, c.Const} }

// inequalities returns the constraints with each equality as two inequalities.
func inequalities(constraints []Constraint) []Constraint {
	list := make([]Constraint, 0, len(constraints))
	for _, c := range constraints {
		list = append(list, Constraint{Coefs: trimmed(c.Coefs), Const: c.Const})
		if c.Equality {
			list = append(list, Affine{}.AtLeast(c.Form()))
		}
	}
	return list
}

// Implies reports whether c holds at every integer solution of the constraints.
func Implies(constraints []Constraint, c Constraint, budget *Budget) (bool, error) {
	for _, side := range inequalities([]Constraint{c}) {
		if slices.ContainsFunc(constraints, func(other Constraint) bool {
			return other.Const <= side.Const && other.Form().differsByConst(side.Form())
		}) {
			continue
		}
		violated, err := Feasible(append(slices.Clip(constraints), Affine{Const: -1}.AtLeast(side.Form())), budget)
		if violated || err != nil {
			return false, err
		}
	}
	return true, nil
}
