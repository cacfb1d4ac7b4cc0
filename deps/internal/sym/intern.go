package sym

import (
	"encoding/binary"
	"slices"
)

// An expression is interned in the home of its youngest part, not in one table.
// It can only be built again while that part is in use, so the collector frees
// both together, and a look-up seldom leaves the cache.
type home struct {
	// atoms and conds are lists of up to maxListed; the rest are in crowd.
	atoms *Atom
	conds *Cond
	crowd *crowd
}

const maxListed = 6

type crowd struct {
	atoms map[atomKey]*Atom
	conds map[string]*Cond
}

type atomKey struct {
	kind Kind
	tag  any
	args string
}

func (h *home) overflow() *crowd {
	if h.crowd == nil {
		h.crowd = &crowd{map[atomKey]*Atom{}, map[string]*Cond{}}
	}
	return h.crowd
}

// Unique is embedded in a short-lived Tag, so that its symbols do not outlive it. The Tag must be a pointer.
type Unique struct {
	home home
	// age is the table's count when the tag was first used.
	age int
}

func (u *Unique) unique() *Unique { return u }

// youngest finds the home of the part with the highest id.
type youngest struct {
	home *home
	id   int
}

func (y *youngest) see(h *home, id int) {
	if id > y.id {
		y.home, y.id = h, id
	}
}

func (y *youngest) seePoly(p Poly) {
	for _, term := range p.Terms {
		y.see(&term.Atom.home, term.Atom.id)
	}
}

func (t *Table) homeOf(a *Atom) *home {
	y := youngest{home: &t.home}
	if tag, ok := a.Tag.(interface{ unique() *Unique }); ok {
		u := tag.unique()
		if u.age == 0 {
			u.age = t.count
		}
		y.see(&u.home, u.age)
	}
	for _, arg := range a.Args {
		y.seePoly(arg)
	}
	for _, factor := range a.Factors {
		y.see(&factor.home, factor.id)
	}
	if a.Cond != nil && a.Cond != True && a.Cond != False {
		y.see(&a.Cond.home, a.Cond.id)
	}
	return y.home
}

func appendPoly(key []byte, p Poly) []byte {
	key = binary.AppendVarint(key, p.Const)
	for _, term := range p.Terms {
		key = binary.AppendVarint(binary.AppendVarint(key, term.Coef), int64(term.Atom.id))
	}
	return append(key, 0)
}

func (t *Table) intern(a Atom) *Atom {
	t.Built++
	h, listed := t.homeOf(&a), 0
	for b := h.atoms; b != nil; b, listed = b.next, listed+1 {
		if b.Kind == a.Kind && b.Cond == a.Cond && slices.EqualFunc(b.Args, a.Args, Poly.Equal) &&
			slices.Equal(b.Factors, a.Factors) && b.Tag == a.Tag {
			return b
		}
	}
	create := func() *Atom {
		b := new(a)
		b.id, b.self[0] = t.nextID(), Term{1, b}
		return b
	}
	if listed < maxListed {
		b := create()
		b.next, h.atoms = h.atoms, b
		return b
	}
	t.key = t.key[:0]
	for _, arg := range a.Args {
		t.key = appendPoly(t.key, arg)
	}
	for _, factor := range a.Factors {
		t.key = binary.AppendVarint(t.key, int64(factor.id))
	}
	if a.Cond != nil {
		t.key = binary.AppendVarint(t.key, int64(a.Cond.id))
	}
	atoms, key := h.overflow().atoms, atomKey{a.Kind, a.Tag, string(t.key)}
	found := atoms[key]
	if found == nil {
		found = create()
		atoms[key] = found
	}
	return found
}

func (t *Table) internCond(relation Relation, p Poly, parts []*Cond) *Cond {
	t.Built += 1 + len(parts)
	y := youngest{home: &t.home}
	y.seePoly(p)
	for _, part := range parts {
		y.see(&part.home, part.id)
	}
	h, listed := y.home, 0
	for c := h.conds; c != nil; c, listed = c.next, listed+1 {
		if c.Relation == relation && c.Poly.Equal(p) && slices.Equal(c.Parts, parts) {
			return c
		}
	}
	if listed < maxListed {
		h.conds = &Cond{Relation: relation, Poly: p, Parts: slices.Clone(parts), id: t.nextID(), next: h.conds}
		return h.conds
	}
	t.key = appendPoly(append(t.key[:0], byte(relation)), p)
	for _, part := range parts {
		t.key = binary.AppendVarint(t.key, int64(part.id))
	}
	conds := h.overflow().conds
	found := conds[string(t.key)]
	if found == nil {
		found = &Cond{Relation: relation, Poly: p, Parts: slices.Clone(parts), id: t.nextID()}
		conds[string(t.key)] = found
	}
	return found
}
