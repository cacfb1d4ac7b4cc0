package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file locates the components of derived types. An allocatable one shares no storage with any other, so each is
// an object, in which every record has a slot that is big enough for anything.
//
//	C(I,J)%FLUX(K)       =>       &C%FLUX + slot0*(J-1) + slot1*(I-1) + 8*(K - lower)

// slot is the tag of the stride, in the component at its argument, of one subscript of the records. The slowest is 0.
type slot struct{ owner int }

// anyComponent stands for all that is owned by records of which only the object is known.
var anyComponent = alias.Component{Offset: -1}

func isAnyComponent(base *sym.Atom) bool {
	c, _ := alias.ComponentAt(base)
	return c == anyComponent
}

// componentBase returns where a component of the records at a base starts.
func (p *Program) componentBase(holder *sym.Atom, c alias.Component) *sym.Atom {
	switch o := objectAt(holder); {
	case holder == nil || o == p.constants || isAnyComponent(holder):
		return holder
	case o != nil:
		return p.objects.ComponentOf(o, c).Address
	}
	return p.table.Symbol(c, holder.Poly())
}

// owners takes a location's origin apart into the subscripts that select its slot, and the rest.
func (p *Program) owners(origin sym.Poly) (subs []sym.Poly, rest sym.Poly) {
	base := baseOf(origin)
	c, _ := alias.ComponentAt(base)
	for k := range c.Owners {
		var sub sym.Poly
		sub, origin = p.table.Split(origin, p.table.Symbol(slot{k}, base.Poly()))
		subs = append(subs, sub)
	}
	return subs, origin
}

// recordAt returns all the subscripts that select the record at a location, slowest first, and its offset.
func (p *Program) recordAt(l location) (subs []sym.Poly, offset int64, ok bool) {
	if l.size <= 0 || l.base() == nil {
		return nil, 0, false
	}
	subs, rest := p.owners(l.origin)
	for _, d := range slices.Backward(l.dims) {
		subs = append(subs, d.sub)
	}
	rest = rest.Sub(l.base().Poly())
	return subs, rest.Const, rest.IsConst()
}

func (p *Program) slotOf(base *sym.Atom, owners []sym.Poly) sym.Poly {
	origin := base.Poly()
	for k, sub := range owners {
		origin = origin.Add(p.table.Mul(sub, p.table.Symbol(slot{k}, base.Poly()).Poly()))
	}
	return origin
}

// ownedBy returns the storage of the named component whose descriptor is at a location. With no name, it returns all
// that the record there owns.
func (p *Program) ownedBy(holder location, name string) location {
	owners, offset, ok := p.recordAt(holder)
	c := alias.Component{Name: name, Offset: offset, Owners: len(owners)}
	if !ok || isAnyComponent(holder.base()) {
		c, owners = anyComponent, nil
	}
	base := p.componentBase(holder.base(), c)
	switch {
	case base == nil:
		return location{partial: true}
	case c == anyComponent || objectAt(base) == p.constants:
		return location{origin: base.Poly(), partial: true}
	}
	return location{origin: p.slotOf(base, owners), size: unsized}
}

// anywhereIn returns an unknown part of the whole array at a location, which stays in its slot.
func (p *Program) anywhereIn(l location) location {
	if c, _ := alias.ComponentAt(l.base()); c.Owners == 0 || l.size == 0 {
		return l.somewhere()
	}
	return location{origin: l.origin.Add(p.fresh(ir.Int64)), size: 1, t: byteType, partial: true, punned: true}
}

// ownsStorage reports whether a record of some type, which may be nil, may have allocatable components.
func ownsStorage(t *ir.Type) bool { return t != nil && (t.Element().Deep || t.Element().Polymorphic) }

// meetInSlots is [prover.meet] for two locations in one component of many records.
func (p *prover) meetInSlots(a, b location) *sym.Cond {
	var mine, theirs []sym.Poly
	mine, a.origin = p.owners(a.origin)
	theirs, b.origin = p.owners(b.origin)
	same := sym.True
	for k := range mine {
		equal := p.table.EQ(mine[k], theirs[k])
		if equal == sym.False || p.isNegativeGap(equal) {
			return sym.False
		}
		same = p.table.And(same, equal)
	}
	return p.table.And(same, p.meetInObject(a, b))
}

// carried is a component as it is found once a name has given way to the section that it stands for.
type carried struct {
	base *sym.Atom
	// owners are the subscripts of the section's first record, and strides those of the name's own subscripts.
	owners, strides []sym.Poly
}

// carry finds the component at a base again, if its records are reached by a name that standsFor knows.
func (p *Program) carry(base *sym.Atom, standsFor func(*sym.Atom) (standIn, bool)) (c carried, ok bool) {
	var chain []alias.Component
	for {
		component, holder := alias.ComponentAt(base)
		if holder == nil {
			break
		}
		chain, base = append(chain, component), holder
	}
	if len(chain) == 0 {
		return c, false
	}
	actual, ok := standsFor(base)
	if !ok {
		return c, false
	}
	owners, offset, isKnown := p.recordAt(actual.location)
	if !isKnown || slices.Contains(chain, anyComponent) {
		return carried{base: p.componentBase(actual.base(), anyComponent)}, true
	}
	c = carried{base: actual.base(), owners: owners}
	for _, component := range slices.Backward(chain) {
		component.Offset += offset
		component.Owners += len(owners) - len(actual.axes)
		c.base, offset = p.componentBase(c.base, component), 0
	}
	stride := func(k int) sym.Poly { return p.table.Symbol(slot{k}, c.base.Poly()).Poly() }
	for _, along := range slices.Backward(actual.axes) {
		c.strides = append(c.strides, p.table.Mul(along.step, stride(len(owners)-1-along.dim)))
	}
	for k := range chain[0].Owners - len(actual.axes) {
		c.strides = append(c.strides, stride(len(owners)+k))
	}
	return c, true
}

// carriedAtom is carry as a substitution, for the start of a component and for its slots.
func (p *Program) carriedAtom(a *sym.Atom, standsFor func(*sym.Atom) (standIn, bool)) (sym.Poly, bool) {
	if tag, isSlot := a.Tag.(slot); isSlot {
		c, ok := p.carry(a.Args[0].Atom(), standsFor)
		if !ok || tag.owner >= len(c.strides) {
			return sym.Int(0), ok
		}
		return c.strides[tag.owner], true
	}
	c, ok := p.carry(a, standsFor)
	if !ok || c.base == nil {
		return sym.Int(0), ok
	}
	return p.slotOf(c.base, c.owners), true
}

// sameLayout reports whether two stores at one origin miss the same members.
func sameLayout(a, b location) bool {
	return b.inRecord && a.size == b.size && slices.EqualFunc(a.dims, b.dims, func(x, y dimension) bool {
		return x.stride.Equal(y.stride) && x.extent.Equal(y.extent) && x.bounded == y.bounded
	})
}

// missesMember reports whether a store into records is sure to leave alone the bytes at an address among them,
// whatever the subscripts of the two are.
//
//	B(I)%PULL(K) and B(J)%FIRST       =>       bytes 16 to 31, and 40 to 43, of every 48
func (r *routineFacts) missesMember(store location, address sym.Poly, size int64) bool {
	base := store.base()
	if !store.inRecord || store.size <= 0 || base == nil || base != baseOf(address) {
		return false
	}
	offset := func(address sym.Poly) sym.Poly {
		_, rest := r.owners(address)
		return r.fixedConstants().Poly(rest.Sub(base.Poly()))
	}
	start, loaded := offset(store.origin), offset(address)
	period, width := sym.GCD(start.Content(), loaded.Content()), store.size
	for k, d := range store.dims {
		stride, extent := r.fixedConstants().Poly(d.stride), r.fixedConstants().Poly(d.extent)
		isInMember := d.bounded && stride.IsConst() && extent.IsConst() && (k < len(store.dims)-1 || period == 0)
		if isInMember && (period == 0 || stride.Const%period != 0) {
			width += stride.Const * max(extent.Const-1, 0)
		} else {
			period = sym.GCD(period, sym.GCD(stride.Const, stride.Content()))
		}
	}
	distance := loaded.Const - start.Const
	if period == 0 {
		return distance >= width || distance+size <= 0
	}
	distance = (distance%period + period) % period
	return distance >= width && distance+size <= period
}
