package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds the arrays that a loop only accumulates into.
//
//	DO I = 1, N
//	   DO J = I + 1, N
//	      F(I) = F(I) + D        =>       each thread sums into an F(N) of its own
//	      F(J) = F(J) - D

// avoidUnlessFutile is [Loop.avoidAll], but leaves a reduction alone if its test would hold only for short loops.
func (l *Loop) avoidUnlessFutile(group []*access) bool {
	p, before := l.p, *l
	if !l.avoidAll(group) {
		return false
	}
	if l.test == before.test {
		return true
	}
	if _, ok := p.reduceWhole(group); !ok || p.allowsLongLoops(l.test) {
		return true
	}
	*l = before
	return false
}

// allowsLongLoops reports whether a test may hold where the loops have many trips. A number is put in for each
// length, as the solver is unsure of products.
func (p *prover) allowsLongLoops(test *sym.Cond) bool {
	const many = 100
	long, lengths := p.longLoops(), map[*sym.Atom]sym.Poly{}
	for _, c := range long.Conjuncts() {
		if length := c.Poly.Plus(-c.Poly.Const).Atom(); length != nil && c.Relation == sym.NonNegative {
			lengths[length] = sym.Int(many - c.Poly.Const)
		}
	}
	return p.table.Satisfiable(p.table.Replacing(lengths).Cond(p.table.And(test, long)))
}

// reduceArray treats an array whose extent is known before the loop.
func (l *Loop) reduceArray(group []*access) bool {
	reduction, ok := l.p.reduceWhole(group)
	if !ok {
		return false
	}
	s := l.newSizer(group)
	// The copy of an extreme starts from the array's own values.
	reduction.Copy = s.copyOf(reduction.Var, reduction.IsExtreme(), func(c Copy) bool { return c.Bounds != nil })
	if reduction.Bounds == nil {
		return false
	}
	reduction.Tested = l.adopt(s)
	l.Reductions = append(l.Reductions, reduction)
	return true
}

func (p *prover) reduceWhole(group []*access) (Reduction, bool) {
	reduction, ok := p.reduce(group, nil)
	return reduction, ok && p.mayCopy(reduction.Var)
}

// reduceGrowing treats an array whose subscripts are data, and whose declaration gives no size.
func (l *Loop) reduceGrowing(group []*access) bool {
	reduction, ok := l.p.reduceWhole(group)
	if !ok || reduction.IsExtreme() {
		return false
	}
	reduction.Copy = l.p.growingCopy(reduction.Var)
	if reduction.Bounds == nil {
		return false
	}
	l.Reductions = append(l.Reductions, reduction)
	return true
}

// reduceViews treats the fields or rows that a loop accumulates into, if the rest of the group carries no dependence.
func (l *Loop) reduceViews(group []*access) bool {
	before := *l
	for !l.avoidAll(group) {
		rest, ok := l.reduceView(group)
		if !ok {
			*l = before
			return false
		}
		group = rest
	}
	return true
}

// reduceView treats the references that have the form of the group's first dependence, and returns the others.
func (l *Loop) reduceView(group []*access) (rest []*access, ok bool) {
	p := l.p
	d := p.firstCarried(group)
	if d == nil || d.Aliased || !d.source.write {
		return nil, false
	}
	if slices.ContainsFunc(ir.Path(d.source.expr), isIndirectName) {
		return l.copyComponent(d.source, group)
	}
	view := p.viewOf(d.source)
	if view == nil {
		return nil, false
	}
	s := l.newSizer(where(group, view.holds))
	rest = where(group, func(a *access) bool { return !view.holds(a) })
	if len(s.group) == 0 || !p.onlyAccumulates(view, d.source.t) || p.anyMeet(s.group, rest) {
		return nil, false
	}
	s.mayTest = true
	s.requireForwardStrides()
	shape := s.declare(view)
	if shape.Bounds == nil {
		return nil, false
	}
	reduction, ok := p.reduceThrough(view)
	reduction.Copy = shape
	reduction.Tested = l.adopt(s)
	l.Reductions = append(l.Reductions, reduction)
	return rest, ok
}

// onlyAccumulates asks [prover.reduceThrough] of a view that has yet to be measured.
func (p *prover) onlyAccumulates(view *View, element *ir.Type) bool {
	unsized := *view
	for range view.depth - 1 {
		element = &ir.Type{Kind: ir.Array, Elem: element}
	}
	unsized.Var = ir.NewTemporary(view.name(), ir.PointerTo(element))
	_, ok := p.reduceThrough(&unsized)
	return ok
}

func (p *prover) reduceThrough(view *View) (Reduction, bool) {
	body, renamed := ir.Rewrite(p.site.stmt.(*ir.Loop).Body, view.Enter)
	reduction, ok := FindReduction(body, view.Var, nil)
	return reduction, renamed && ok && !reduction.IsExtreme()
}

// anyMeet reports whether an access of one list may touch what one of the other does, in any iterations.
func (p *prover) anyMeet(some, others []*access) bool {
	others = p.distinct(others)
	return slices.ContainsFunc(p.distinct(some), func(a *access) bool {
		return slices.ContainsFunc(others, func(b *access) bool { return p.everMeet(a, b) })
	})
}

// firstCarried returns nil if a group carries no dependence.
func (p *prover) firstCarried(group []*access) *Dependence {
	for d := range p.carried(group) {
		return d
	}
	return nil
}

func (l *Loop) newSizer(group []*access) *sizer {
	return &sizer{prover: l.p, group: group, test: l.test}
}

// adopt makes a sizer's test the loop's, and reports whether its results rest on that.
func (l *Loop) adopt(s *sizer) (isTested bool) {
	if !s.hasTested || s.test == sym.True {
		return false
	}
	if d := l.p.firstCarried(s.group); d != nil && s.test != l.test {
		l.Avoided = append(l.Avoided, d)
	}
	l.test = s.test
	return true
}

// sizeTest returns what the loop's test says of the sizes of its copies, which shortens the tests for overlap.
func (l *Loop) sizeTest() *sym.Cond {
	isTested := slices.ContainsFunc(l.Reductions, func(r Reduction) bool { return r.Tested }) ||
		!l.AllPrivate(func(p Private) bool { return !p.Tested })
	if !isTested {
		return sym.True
	}
	isChoice := func(c *sym.Cond) bool { return c.Relation == sym.Some }
	return l.p.table.And(slices.DeleteFunc(slices.Clone(l.test.Conjuncts()), isChoice)...)
}
