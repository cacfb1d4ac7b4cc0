package sym

import "slices"

// Related returns the facts that share an atom with c, directly or through one other fact.
func (t *Table) Related(c *Cond, facts []*Cond) (related []*Cond) {
	t.mark++
	m := marker{reached: t.mark}
	m.reach(c)
	for range 2 {
		t.mark++
		m.apart = t.mark
		known := len(related)
		for _, fact := range facts {
			if !slices.Contains(related, fact) && m.meets(fact) {
				related = append(related, fact)
			}
		}
		for _, fact := range related[known:] {
			m.reach(fact)
		}
	}
	return related
}

// marker holds the marks of what has been reached, and of what is known to have no such part.
type marker struct{ reached, apart int }

func (m marker) reach(c *Cond) {
	if c == nil || c == True || c == False || c.mark == m.reached {
		return
	}
	c.mark = m.reached
	m.reachPoly(c.Poly)
	for _, part := range c.Parts {
		m.reach(part)
	}
}

func (m marker) reachPoly(p Poly) {
	for _, term := range p.Terms {
		m.reachAtom(term.Atom)
	}
}

func (m marker) reachAtom(a *Atom) {
	if a.mark == m.reached {
		return
	}
	a.mark = m.reached
	for _, factor := range a.Factors {
		m.reachAtom(factor)
	}
	for _, arg := range a.Args {
		m.reachPoly(arg)
	}
	m.reach(a.Cond)
}

func (m marker) meets(c *Cond) bool {
	if c == nil || c == True || c == False || c.mark == m.apart {
		return false
	}
	if c.mark == m.reached || m.meetsPoly(c.Poly) || slices.ContainsFunc(c.Parts, m.meets) {
		return true
	}
	c.mark = m.apart
	return false
}

func (m marker) meetsPoly(p Poly) bool {
	return slices.ContainsFunc(p.Terms, func(term Term) bool { return m.meetsAtom(term.Atom) })
}

func (m marker) meetsAtom(a *Atom) bool {
	if a.mark == m.apart {
		return false
	}
	if a.mark == m.reached || slices.ContainsFunc(a.Factors, m.meetsAtom) || slices.ContainsFunc(a.Args, m.meetsPoly) ||
		m.meets(a.Cond) {
		return true
	}
	a.mark = m.apart
	return false
}
