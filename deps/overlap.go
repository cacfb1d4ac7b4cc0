package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// maxOverlapTests bounds the pairs of regions that a guard compares.
const maxOverlapTests = 24

// separate deals with groups that have different bases yet may be one object. It
// adds a test that the regions touched do not overlap, or else a dependence.
func (l *Loop) separate(groups [][]*access) {
	p, conflict := l.p, l.p.conflict
	if len(l.Carried) == 0 && p.canTestCallers(groups) {
		conflict = p.conflictFromAnyCaller
	}
	for i, a := range groups {
		for _, b := range groups[:i] {
			x, y := conflict(a, b)
			if x == nil || l.Rows != nil && (isMatrix(a) || isMatrix(b)) {
				continue
			}
			d := p.newDependence(x, y, sym.True)
			var test ir.Expr
			if len(l.Carried) == 0 && len(l.apart) < maxOverlapTests {
				test = l.harmless(a, b)
			}
			if test == nil {
				l.Carried = append(l.Carried, d)
				return
			}
			l.apart = append(l.apart, test)
			l.Avoided = append(l.Avoided, d)
			if p.file.Language == ir.C && !p.GetsPointerTwice(p.code) {
				l.disjoint = append(l.disjoint, [2][]*access{a, b})
			}
		}
	}
}

// harmless is [prover.harmless] for a loop that keeps its order, if it does. Only that has a test of sizes to add to.
func (l *Loop) harmless(a, b []*access) (test ir.Expr) {
	if l.isReordered {
		return l.p.harmless(a, b, false)
	}
	l.assumingSigns(func() { test = l.p.harmless(a, b, !l.isCopied(a) && !l.isCopied(b)) })
	return test
}

// isCopied reports whether threads keep some of a group's storage in copies of their own.
func (l *Loop) isCopied(group []*access) bool {
	v, _ := l.p.soleName(group)
	isElement := func(e Element) bool {
		return slices.ContainsFunc(group, func(a *access) bool { return slices.Contains(e.Refs, a.expr) })
	}
	return slices.ContainsFunc(l.Private, func(private Private) bool { return private.Var == v }) ||
		slices.ContainsFunc(l.Reductions, func(r Reduction) bool { return r.Var == v }) ||
		slices.ContainsFunc(l.Elements, isElement)
}

// conflict returns a write in one group and an access in the other that may alias.
func (p *prover) conflict(a, b []*access) (write, other *access) {
	return p.conflictBy(a, b, p.mayAlias)
}

func (p *prover) conflictBy(a, b []*access, mayAlias func(x, y location) bool) (write, other *access) {
	if p.areSeparated(a, b) || p.site.mended.keepsApart(a, b) {
		return nil, nil
	}
	first, second := objectAt(a[0].base()), objectAt(b[0].base())
	areDistinctObjects := first != nil && second != nil && !p.aliases.ObjectsMayAlias(first, second)
	if areDistinctObjects || p.site.areDisjoint(a, b) {
		return nil, nil
	}
	for _, x := range kinds(a) {
		for _, y := range kinds(b) {
			if x.write && mayAlias(x.location, y.location) {
				return x, y
			}
			if y.write && mayAlias(x.location, y.location) {
				return y, x
			}
		}
	}
	return nil, nil
}

// kinds keeps one of the accesses that the rules for aliases cannot tell apart.
func kinds(group []*access) []*access {
	var kept []*access
	for _, a := range group {
		isAlike := func(b *access) bool { return a.write == b.write && a.t == b.t && a.punned == b.punned }
		if !slices.ContainsFunc(kept, isAlike) {
			kept = append(kept, a)
		}
	}
	return kept
}

// apart returns a test that two groups touch different bytes, or nil.
func (p *prover) apart(a, b []*access) ir.Expr {
	aStart, aEnd := p.region(a)
	bStart, bEnd := p.region(b)
	if aStart == nil || bStart == nil {
		return nil
	}
	return ir.Join(ir.OrElse, ir.NewBinary(ir.Le, aEnd, bStart), ir.NewBinary(ir.Le, bEnd, aStart))
}

// AddressType is the integer type in which run-time tests compare addresses.
var AddressType = &ir.Type{Kind: ir.Integer, Size: 8, Align: 8, Unsigned: true}

// region returns the address of the first byte that a group may touch and of the
// byte after the last, or nil.
func (p *prover) region(group []*access) (start, end ir.Expr) {
	t, base, names := p.table, group[0].base(), p.exprBuilder()
	pointer := p.pointerTo(group, names)
	if pointer == nil {
		return nil, nil
	}
	unit, ok := p.newWalker().sizeOf(pointer.Type().Elem)
	unit = p.known.Poly(unit)
	touched, found := p.hull(group, func(a *access) (span, bool) {
		if a.size <= 0 {
			return span{}, false
		}
		offset, stride := a.origin.Sub(base.Poly()), sym.Int(a.size)
		if n := len(a.dims); n > 0 && a.dims[n-1].stride.Equal(unit) {
			// All but the slowest subscript stay inside one element or row.
			element, within := t.Divide(offset, unit)
			fits := within.Is(0) || within.IsConst() && unit.IsConst() && 0 < within.Const && within.Const < unit.Const
			element = element.Add(a.dims[n-1].sub)
			return span{element, element}, fits
		}
		first, rest := t.Divide(a.address(t).Sub(base.Poly()), unit)
		fits := rest.IsConst() && unit.IsConst() && rest.Const >= 0 && rest.Const+stride.Const <= unit.Const
		return span{first, first}, fits
	})
	if !ok || !found {
		return nil, nil
	}
	at := func(element sym.Poly) ir.Expr {
		address := pointer
		if !element.Is(0) {
			offset := names.writeOffset(factored(t, element))
			if offset == nil {
				return nil
			}
			address = ir.NewBinary(ir.Add, pointer, offset)
		}
		return ir.NewConvert(address, AddressType)
	}
	start, end = at(touched.lo), at(touched.hi.Plus(1))
	if start == nil || end == nil {
		return nil, nil
	}
	return start, end
}

// pointerTo returns the base of a group as a pointer to its elements, or nil.
func (p *prover) pointerTo(group []*access, names *exprBuilder) ir.Expr {
	base := group[0].base()
	if word := names.exprOf[base]; word != nil && word.Type().Kind == ir.Pointer && word.Type().Elem.Kind != ir.Void {
		return word
	}
	v, hidden := p.soleName(group)
	if objectAt(base) == nil || !names.visible[v] || hidden || p.file.Language != ir.C {
		return nil
	}
	if v.Type.Kind == ir.Array {
		return &ir.Convert{Typed: ir.Typed{T: ir.PointerTo(v.Type.Elem)}, X: ir.NewRef(v), Implicit: true}
	}
	return &ir.AddressOf{Typed: ir.Typed{T: ir.PointerTo(v.Type)}, X: ir.NewRef(v)}
}
