package sym

import "slices"

// Test searches expressions for an atom with some property. It remembers its
// answers, since shared atoms would otherwise be visited exponentially often.
type Test struct {
	holds func(*Atom) bool
	seen  memo
}

// NewTest returns a search for atoms that satisfy holds.
func NewTest(holds func(*Atom) bool) *Test { return &Test{holds: holds} }

// Uses returns a search for the given atoms.
func Uses(atoms ...*Atom) *Test {
	return NewTest(func(a *Atom) bool { return slices.Contains(atoms, a) })
}

// Atom reports whether the property holds for a or an atom inside it.
func (test *Test) Atom(a *Atom) bool {
	if !a.hasParts() {
		return test.holds(a)
	}
	return test.remember(a.id, func() bool {
		return test.holds(a) || slices.ContainsFunc(a.Factors, test.Atom) ||
			slices.ContainsFunc(a.Args, func(p Poly) bool { return p.Any(test) }) ||
			a.Cond != nil && a.Cond.Any(test)
	})
}

func (test *Test) remember(id int, compute func() bool) bool {
	answer, known := test.seen.get(id)
	if !known {
		if compute() {
			answer = 1
		}
		test.seen.put(id, answer)
	}
	return answer == 1
}

// Subst replaces atoms, all at once, and simplifies what is built from them.
type Subst struct {
	table   *Table
	replace func(*Subst, *Atom) (Poly, bool)
	// met gives the position in polys or conds of what an atom or a condition becomes, or 0 if it stays.
	met   memo
	polys list[Poly]
	conds list[*Cond]
	// values is set if replace only looks there, which is as quick as remembering.
	values map[*Atom]Poly
}

// NewSubst returns a substitution that asks replace once about each atom. An
// atom that it declines is rebuilt from its replaced parts.
func (t *Table) NewSubst(replace func(*Subst, *Atom) (Poly, bool)) *Subst {
	return &Subst{table: t, replace: replace}
}

// Replacing returns the substitution of values for their atoms.
func (t *Table) Replacing(values map[*Atom]Poly) *Subst {
	s := t.NewSubst(func(_ *Subst, a *Atom) (Poly, bool) {
		value, ok := values[a]
		return value, ok
	})
	s.values = values
	return s
}

// Poly applies the substitution to p.
func (s *Subst) Poly(p Poly) Poly {
	result, isChanged := p, false
	for i, term := range p.Terms {
		value := s.Atom(term.Atom)
		if !isChanged && value.Atom() == term.Atom {
			continue
		}
		if !isChanged {
			result.Terms = p.Terms[:i]
			isChanged = true
		}
		result = result.AddScaled(term.Coef, value)
	}
	return result
}

// Size counts the distinct atoms and conditions that the substitution has met.
func (s *Subst) Size() int { return s.met.count }

// Polys applies the substitution to each of list.
func (s *Subst) Polys(list []Poly) []Poly { return mapped(list, s.Poly) }

// Atom applies the substitution to a.
func (s *Subst) Atom(a *Atom) Poly {
	if s.values != nil && !a.hasParts() {
		if value, ok := s.values[a]; ok {
			return value
		}
		return a.Poly()
	}
	if position, done := s.met.get(a.id); done && position == 0 {
		return a.Poly()
	} else if done {
		return s.polys.at(position)
	}
	value, replaced := s.replace(s, a)
	if !replaced {
		value = s.rebuild(a)
	}
	if value.Atom() == a {
		s.met.put(a.id, 0)
	} else {
		s.met.put(a.id, s.polys.add(value))
	}
	return value
}

// changed applies the substitution to a list, and returns nil if that changes nothing.
func (s *Subst) changed(list []Poly) (result []Poly) {
	for i, p := range list {
		value := s.Poly(p)
		if result == nil && !value.Equal(p) {
			result = slices.Clone(list)
		}
		if result != nil {
			result[i] = value
		}
	}
	return result
}

func (s *Subst) rebuild(a *Atom) Poly {
	t, args := s.table, s.changed(a.Args)
	switch {
	case a.Kind == Product && slices.ContainsFunc(a.Factors, func(f *Atom) bool { return s.Atom(f).Atom() != f }):
		product := Int(1)
		for _, factor := range a.Factors {
			product = t.Mul(product, s.Atom(factor))
		}
		return product
	case a.Kind == Gate && args != nil:
		return t.Select(s.Cond(a.Cond), args[0], args[1])
	case a.Kind == Gate && s.Cond(a.Cond) != a.Cond:
		return t.Select(s.Cond(a.Cond), a.Args[0], a.Args[1])
	case args == nil:
		return a.Poly()
	}
	switch a.Kind {
	case Quotient:
		return t.Quo(args[0], args[1])
	case Exact:
		return t.ExactQuo(args[0], args[1].Const)
	case Maximum:
		return t.Max(args[0], args[1])
	case Minimum:
		return t.Min(args[0], args[1])
	case Wrapped:
		return t.Wrap(args[0], args[1].Const, args[2].Const)
	case grouped:
		return t.Mul(args[0], args[1])
	}
	return t.Symbol(a.Tag, args...).Poly()
}

// Cond applies the substitution to c.
func (s *Subst) Cond(c *Cond) *Cond {
	if position, done := s.met.get(c.id); done && position == 0 {
		return c
	} else if done {
		return s.conds.at(position)
	}
	result := s.rebuildCond(c)
	if result == c {
		s.met.put(c.id, 0)
	} else {
		s.met.put(c.id, s.conds.add(result))
	}
	return result
}

func (s *Subst) rebuildCond(c *Cond) *Cond {
	if c.Relation < All {
		if p := s.Poly(c.Poly); !p.Equal(c.Poly) {
			return s.table.Relate(c.Relation, p)
		}
		return c
	}
	parts := make([]*Cond, 0, 16)
	for _, part := range c.Parts {
		parts = append(parts, s.Cond(part))
	}
	if c.Relation == All {
		return s.table.And(parts...)
	}
	return s.table.Or(parts...)
}
