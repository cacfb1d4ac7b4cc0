package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// FixedPlace is an integer or a pointer in memory, such as m->cols, that a scalar can stand for throughout a nest.
type FixedPlace struct {
	Expr    ir.Expr
	Written bool
	// Exists, if not nil, is a test under which the nest is sure to use the place. Otherwise it may be out of reach.
	Exists ir.Expr
}

// FixedPlaces returns those of the wanted references that are fixed places, each once.
func (t *Trace) FixedPlaces(isWanted func(ir.Expr) bool) (places []FixedPlace) {
	var seen []ir.Expr
	attempt(func() {
		all := t.stable.all(t.Root.accesses)
		for _, a := range all {
			isSame := func(e ir.Expr) bool { return ir.Same(e, a.expr) }
			if !t.isFixed(a) || !isWanted(a.expr) || slices.ContainsFunc(seen, isSame) {
				continue
			}
			seen = append(seen, a.expr)
			if place, ok := t.fixedPlace(a, all); ok {
				places = append(places, place)
			}
		}
	})
	return places
}

func (t *Trace) isFixed(a *access) bool {
	isPlain := a.call == nil && a.expr != nil && ir.VarOf(a.expr) == nil && a.size > 0 && !a.partial && !a.punned
	if !isPlain || a.t.Kind != ir.Integer && a.t.Kind != ir.Pointer || a.t.Enumeration || isDescriptorAccess(a) {
		return false
	}
	return a.base() != nil && !varies(a.address(t.p.table)) && t.p.standsAlone(a.expr)
}

func (t *Trace) fixedPlace(a *access, all []*access) (FixedPlace, bool) {
	isSame := func(b *access) bool { return b.call == nil && b.expr != nil && ir.Same(a.expr, b.expr) }
	place := FixedPlace{Expr: a.expr}
	place.Written = slices.ContainsFunc(all, func(b *access) bool { return b.write && isSame(b) })
	for _, b := range all {
		if (b.write || place.Written) && !isSame(b) && t.mayTouch(b, a) {
			return place, false
		}
	}
	if !ir.MayFault(a.expr) && !place.Written {
		return place, true
	}
	// A struct exists as a whole, but a place that is to be stored must be one that the nest stores.
	isWitness := func(b *access) bool {
		if place.Written {
			return b.write && isSame(b)
		}
		return isSame(b) || areSiblings(a.expr, b.expr)
	}
	found := false
	for _, b := range all {
		if !isWitness(b) {
			continue
		}
		switch sure := t.surelyReached(b); {
		case sure == sym.True:
			place.Exists = nil
			return place, true
		case sure != sym.False && !found:
			place.Exists = t.p.exprBuilder().writeCond(sure)
			found = true
		}
	}
	return place, found
}

func areSiblings(a, b ir.Expr) bool {
	x, okX := a.(*ir.Member)
	y, okY := b.(*ir.Member)
	return okX && okY && !ir.IsDeferred(x) && ir.Same(x.Base, y.Base)
}

// mayTouch also applies C's rule that a pointer to rows is not a pointer to numbers.
func (t *Trace) mayTouch(other, place *access) bool {
	p := t.p
	if other.t != nil && other.t.Kind == ir.Pointer && place.t.Kind == ir.Pointer && !other.punned {
		x, y := other.t.Elem, place.t.Elem
		differ := x.Kind == ir.Pointer && y.IsFloat() || y.Kind == ir.Pointer && x.IsFloat()
		if differ && !p.file.AnyTypeAliases && !p.assumeAliasing {
			return false
		}
	}
	return p.possible(p.table.And(p.meet(place.location, other.location), p.relevant(other.guard)))
}

// surelyReached returns a test under which an access is made in the first or the last iteration
// of each loop around it. It is False if there is none that can be written, and that typical sizes pass.
func (t *Trace) surelyReached(a *access) *sym.Cond {
	table := t.p.table
	var loops []*frame
	for _, pt := range t.points {
		if pt.frame != nil && a.guard.Any(sym.Uses(pt.frame.counter)) {
			loops = append(loops, t.stable.frame(pt.frame))
		}
	}
	for corner := range 1 << min(len(loops), maxCorners) {
		test := a.guard
		for k, f := range slices.Backward(loops) {
			counter := sym.Int(0)
			if corner>>k&1 == 1 {
				// A counter is never negative, which the guard leaves unsaid.
				counter = f.last
				test = table.And(test, table.GE(f.last, sym.Int(0)))
			}
			test = table.Replacing(map[*sym.Atom]sym.Poly{f.counter: counter}).Cond(test)
		}
		if t.readsSafely(test) && t.p.proves(t.typicalSizes(), test) {
			return t.p.dropImplied(test, sym.True)
		}
	}
	return sym.False
}

// readsSafely reports whether a test can be written with no load, which might itself be out of reach.
func (t *Trace) readsSafely(test *sym.Cond) bool {
	e := t.p.exprBuilder().writeCond(test)
	return e != nil && !ir.MayFault(e)
}

// UsesUnnamedLoad reports whether the dependence turns on a size in memory that the
// loop leaves alone, and that no test can name since only an inner loop reads it.
func (d *Dependence) UsesUnnamedLoad() (uses bool) {
	p := d.p
	isUnnamed := sym.NewTest(func(a *sym.Atom) bool {
		load, ok := a.Tag.(loaded)
		return ok && load.kind.kind == ir.Integer && !p.counted.Atom(a) && p.exprBuilder().exprOf[a] == nil
	})
	attempt(func() { uses = p.file.Language == ir.C && d.holds.Any(isUnnamed) })
	return uses
}
