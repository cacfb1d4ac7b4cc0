package sym

import "slices"

// Relation is the form of a condition.
type Relation uint8

const (
	// NonNegative, Zero and NonZero are said of a condition's Poly.
	NonNegative Relation = iota
	Zero
	NonZero
	// All and Some are said of its Parts.
	All
	Some
)

func (r Relation) holdsOf(value int64) bool {
	switch r {
	case NonNegative:
		return value >= 0
	case Zero:
		return value == 0
	}
	return value != 0
}

// Cond is a condition in negation normal form.
type Cond struct {
	Relation Relation
	Poly     Poly
	Parts    []*Cond

	id, mark         int
	negation, linear *Cond
	home             home
	next             *Cond
}

// The constant conditions belong to every table.
var (
	True  = &Cond{Relation: All, id: 1}
	False = &Cond{Relation: Some, id: 2}
)

func truth(value bool) *Cond {
	if value {
		return True
	}
	return False
}

// GE returns the condition p >= q.
func (t *Table) GE(p, q Poly) *Cond { return t.Relate(NonNegative, p.Sub(q)) }

// GT returns the condition p > q.
func (t *Table) GT(p, q Poly) *Cond { return t.Relate(NonNegative, p.Sub(q).Plus(-1)) }

// EQ returns the condition p = q.
func (t *Table) EQ(p, q Poly) *Cond { return t.Relate(Zero, p.Sub(q)) }

// NE returns the condition p != q.
func (t *Table) NE(p, q Poly) *Cond { return t.Relate(NonZero, p.Sub(q)) }

// Between returns the condition lo <= p <= hi.
func (t *Table) Between(lo, p, hi Poly) *Cond { return t.And(t.GE(p, lo), t.GE(hi, p)) }

// Relate compares p with zero. Dividing by the coefficients' common factor, as
// it does, is the GCD test.
//
//	2*i - 4*j + 3 = 0       =>       false
//	2*i - 4*j + 3 >= 0      =>       i - 2*j + 1 >= 0
func (t *Table) Relate(relation Relation, p Poly) *Cond {
	if p.IsConst() {
		return truth(relation.holdsOf(p.Const))
	}
	if gate := p.Terms[0].Atom; len(p.Terms) == 1 && gate.Kind == Gate && gate.Args[0].IsConst() {
		arm := func(i int) *Cond { return t.Relate(relation, gate.Args[i].Scale(p.Terms[0].Coef).Plus(p.Const)) }
		return t.Or(t.And(gate.Cond, arm(0)), t.And(t.Not(gate.Cond), arm(1)))
	}
	divisor := p.Content()
	if relation == NonNegative {
		return t.internCond(relation, p.divTerms(divisor, floorDiv(p.Const, divisor)), nil)
	}
	if p.Const%divisor != 0 {
		return truth(relation == NonZero)
	}
	if p.Terms[0].Coef < 0 {
		divisor = -divisor
	}
	return t.internCond(relation, p.divTerms(divisor, p.Const/divisor), nil)
}

// And returns the conjunction of parts.
func (t *Table) And(parts ...*Cond) *Cond { return t.join(All, True, False, parts) }

// Or returns the disjunction of parts.
func (t *Table) Or(parts ...*Cond) *Cond { return t.join(Some, False, True, parts) }

func (t *Table) join(relation Relation, neutral, absorbing *Cond, parts []*Cond) *Cond {
	// A mark tells the conditions that are in flat already.
	flat := make([]*Cond, 0, 32)
	t.mark++
	for _, part := range parts {
		if part == absorbing {
			return absorbing
		}
		for _, c := range part.operands(relation) {
			if c.negation != nil && c.negation.mark == t.mark {
				return absorbing
			}
			if c.mark != t.mark {
				flat = append(flat, c)
				c.mark = t.mark
			}
		}
	}
	switch len(flat) {
	case 0:
		return neutral
	case 1:
		return flat[0]
	}
	return t.internCond(relation, Poly{}, flat)
}

func (c *Cond) operands(relation Relation) []*Cond {
	if c.Relation == relation {
		return c.Parts
	}
	return []*Cond{c}
}

// Conjuncts returns the conditions that c asserts together.
func (c *Cond) Conjuncts() []*Cond { return c.operands(All) }

// Disjuncts returns the alternatives that c allows.
func (c *Cond) Disjuncts() []*Cond { return c.operands(Some) }

// Includes reports whether c has every conjunct of d, and so implies it.
func (c *Cond) Includes(d *Cond) bool {
	conjuncts := c.Conjuncts()
	isMissing := func(part *Cond) bool { return !slices.Contains(conjuncts, part) }
	return c == False || !slices.ContainsFunc(d.Conjuncts(), isMissing)
}

// Not returns the negation of c.
func (t *Table) Not(c *Cond) *Cond {
	if c == True || c == False {
		return truth(c == False)
	}
	if c.negation != nil {
		return c.negation
	}
	var negation *Cond
	switch c.Relation {
	case NonNegative:
		negation = t.Relate(NonNegative, c.Poly.Neg().Plus(-1))
	case Zero:
		negation = t.Relate(NonZero, c.Poly)
	case NonZero:
		negation = t.Relate(Zero, c.Poly)
	case All:
		negation = t.Or(mapped(c.Parts, t.Not)...)
	case Some:
		negation = t.And(mapped(c.Parts, t.Not)...)
	}
	c.negation = negation
	if negation != True && negation != False {
		negation.negation = c
	}
	return negation
}

// Any reports whether test holds for an atom of c, at any depth.
func (c *Cond) Any(test *Test) bool {
	if len(c.Parts) == 0 {
		return c.Poly.Any(test)
	}
	return test.remember(c.id, func() bool {
		return slices.ContainsFunc(c.Parts, func(part *Cond) bool { return part.Any(test) })
	})
}

func mapped[T any](list []T, f func(T) T) []T {
	result := make([]T, len(list))
	for i, item := range list {
		result[i] = f(item)
	}
	return result
}
