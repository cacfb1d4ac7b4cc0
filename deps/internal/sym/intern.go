package sym

import (
	"encoding/binary"
	"slices"
)

// home holds the expressions that are interned in one of their parts, and not in one table. An expression can only be
// built again while that part is in use, so the collector frees both together, and a look-up seldom leaves the cache.
//
// The part is the one that is likely to die first: that with the latest counter or [Unique] symbol in it.
// Any other symbol lasts as long as its table.
type home struct {
	// atoms and conds are lists of up to maxListed; the rest are in crowd.
	atoms *Atom
	conds *Cond
	crowd *crowd
	// birth is the table's count when that counter or symbol was made, or 0 if the owner has none.
	birth int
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
type Unique struct{ home home }

func (u *Unique) unique() *Unique { return u }

// youngest finds the home with the latest birth, and of those the one whose owner has the highest id.
type youngest struct {
	home *home
	id   int
}

func (y *youngest) see(h *home, id int) {
	if h.birth > y.home.birth || h.birth == y.home.birth && id > y.id {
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
		h := &tag.unique().home
		if h.birth == 0 {
			h.birth = t.count
		}
		y.see(h, h.birth)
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
		key = binary.AppendVarint(key, term.Coef)
		key = binary.AppendVarint(key, int64(term.Atom.id))
	}
	return append(key, 0)
}

func (a *Atom) hasSameParts(b *Atom) bool {
	return a.Kind == b.Kind && a.Cond == b.Cond && slices.EqualFunc(a.Args, b.Args, Poly.Equal) &&
		slices.Equal(a.Factors, b.Factors) && a.Tag == b.Tag
}

func (t *Table) intern(a Atom) *Atom {
	t.Built++
	h, listed := t.homeOf(&a), 0
	for b := h.atoms; b != nil; b = b.next {
		if a.hasSameParts(b) {
			return b
		}
		listed++
	}
	if listed < maxListed {
		b := t.newAtom(a, h)
		b.next = h.atoms
		h.atoms = b
		return b
	}
	atoms, key := h.overflow().atoms, t.atomKey(&a)
	found := atoms[key]
	if found == nil {
		found = t.newAtom(a, h)
		atoms[key] = found
	}
	return found
}

func (t *Table) newAtom(parts Atom, in *home) *Atom {
	a := new(parts)
	a.id = t.nextID()
	a.self[0] = Term{1, a}
	a.home.birth = in.birth
	return a
}

func (t *Table) atomKey(a *Atom) atomKey {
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
	return atomKey{a.Kind, a.Tag, string(t.key)}
}

func (t *Table) internCond(relation Relation, p Poly, parts []*Cond) *Cond {
	t.Built += 1 + len(parts)
	y := youngest{home: &t.home}
	y.seePoly(p)
	for _, part := range parts {
		y.see(&part.home, part.id)
	}
	h, listed := y.home, 0
	for c := h.conds; c != nil; c = c.next {
		if c.Relation == relation && c.Poly.Equal(p) && slices.Equal(c.Parts, parts) {
			return c
		}
		listed++
	}
	create := func() *Cond {
		c := &Cond{Relation: relation, Poly: p, Parts: slices.Clone(parts), id: t.nextID()}
		c.home.birth = h.birth
		return c
	}
	if listed < maxListed {
		c := create()
		c.next = h.conds
		h.conds = c
		return c
	}
	t.key = appendPoly(append(t.key[:0], byte(relation)), p)
	for _, part := range parts {
		t.key = binary.AppendVarint(t.key, int64(part.id))
	}
	conds := h.overflow().conds
	found := conds[string(t.key)]
	if found == nil {
		found = create()
		conds[string(t.key)] = found
	}
	return found
}
