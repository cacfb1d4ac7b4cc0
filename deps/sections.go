package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file describes array sections, and sees through the names that stand for them: dummy arguments, pointers and
// the names of ASSOCIATE.
//
//	CALL F(A(2:N:2, J))
//	SUBROUTINE F(X)
//	X(I) = 0                =>        writes A(2*I, J)

// section is a designator of any rank. Its location is that of the first element; a scalar has no axes.
type section struct {
	location
	axes []axis
}

// axis is one dimension of a section.
type axis struct {
	// dim is the position, among the location's dims, of the subscript that moves.
	dim int
	// first is the subscript by which the section itself knows its first element. count is never negative.
	step, count, first sym.Poly
	// isWhole is set if it runs through all of its dimension, in order.
	isWhole bool
}

// section evaluates a designator of Fortran, and reads none of its elements.
func (w *walker) section(e ir.Expr) section {
	if e.Type().Kind != ir.Array {
		return section{location: w.locate(e)}
	}
	switch e := e.(type) {
	case *ir.Substring:
		s := w.section(e.Base)
		w.readAll(e.Lo, e.Hi)
		s.partial = true
		return s
	case *ir.Index:
		return w.subscripted(e.Base, e.Subs)
	}
	return w.subscripted(e, nil)
}

// subscripted evaluates a name or a component together with its subscripts, which are nil for all of it.
func (w *walker) subscripted(name ir.Expr, subs []ir.Expr) (s section) {
	var descriptor sym.Poly
	if member, ok := name.(*ir.Member); ok && member.Base.Type().Kind == ir.Array {
		s = w.section(member.Base)
		s.origin, s.inRecord = s.origin.Plus(member.Field.Offset), true
	} else {
		s.location, descriptor = w.place(name)
	}
	array, isKnown := syntax.DeclaredType(name), s.size != 0
	if array.Kind == ir.Array {
		dims, isSized := w.layout(name, descriptor)
		isKnown = w.selectFrom(&s, dims, subs) && isSized && isKnown
	}
	s.t, s.size = array.Element(), bytesOf(array.Element())
	if !isKnown || s.size == 0 {
		s.location = s.somewhere()
	}
	return w.resolvedSection(s)
}

// selectFrom puts faster dimensions, which stand at subscript 0, before those of s. It fails at a vector subscript.
func (w *walker) selectFrom(s *section, dims []dimension, subs []ir.Expr) (isRegular bool) {
	isRegular = true
	var axes []axis
	for k := range dims {
		d, lower := &dims[k], dims[k].sub.Neg()
		whole := axis{dim: k, step: sym.Int(1), count: w.countOf(*d), first: lower, isWhole: true}
		switch {
		case subs == nil:
			d.sub, axes = sym.Int(0), append(axes, whole)
		case ir.Is[*ir.Triplet](subs[k]):
			start, part := w.triplet(subs[k].(*ir.Triplet), whole, d.extent)
			d.sub, axes = start.Sub(lower), append(axes, part)
		case subs[k].Type().Kind == ir.Array:
			w.read(subs[k])
			axes = append(axes, axis{dim: k, step: sym.Int(1), count: w.fresh(ir.Int64), first: sym.Int(1)})
			isRegular = false
		default:
			d.sub = w.value(subs[k]).Sub(lower)
		}
	}
	for _, a := range s.axes {
		a.dim += len(dims)
		axes = append(axes, a)
	}
	s.dims, s.axes = slices.Concat(dims, s.dims), axes
	return isRegular
}

// countOf returns the number of elements in a dimension.
func (w *walker) countOf(d dimension) sym.Poly {
	switch a := d.extent.Atom(); {
	case a != nil && (ir.Is[extentIn](a.Tag) || ir.Is[extentOf](a.Tag)):
		return d.extent
	case d.extent.Is(0) && !d.declared:
		return w.fresh(ir.Int64) // an assumed size
	}
	return w.table.Max(d.extent, sym.Int(0))
}

// triplet returns the first subscript of a part of a dimension, and its axis.
func (w *walker) triplet(e *ir.Triplet, whole axis, extent sym.Poly) (start sym.Poly, part axis) {
	valueOr := func(e ir.Expr, otherwise sym.Poly) sym.Poly {
		if e == nil {
			return otherwise
		}
		return w.value(e)
	}
	last := whole.first.Add(extent).Plus(-1)
	start, end, step := valueOr(e.Lo, whole.first), valueOr(e.Hi, last), valueOr(e.Step, sym.Int(1))
	part = whole
	part.first, part.step = sym.Int(1), step
	part.isWhole = start.Equal(whole.first) && end.Equal(last) && step.Is(1)
	if !part.isWhole {
		part.count = w.table.Max(w.table.Quo(end.Sub(start).Add(step), step), sym.Int(0))
	}
	return start, part
}

// isDense reports whether a section's elements follow each other in its array, as those of a dummy argument do.
func (s section) isDense() bool {
	if s.size <= 0 || s.partial {
		return false
	}
	for k, a := range s.axes {
		if a.dim != k || !a.step.Is(1) || k < len(s.axes)-1 && !a.isWhole {
			return false
		}
	}
	return len(s.axes) == 0 || s.dims[0].stride.Is(s.size)
}

// spread turns an access into one to each element of a section.
func (w *walker) spread(a *access, s section) {
	a.location = s.location
	if s.size <= 0 {
		return
	}
	a.dims = slices.Clone(s.dims)
	for _, along := range slices.Backward(s.axes) {
		counter := w.table.NewCounter()
		a.dims[along.dim].sub = a.dims[along.dim].sub.Add(w.table.Mul(along.step, counter.Poly()))
		a.frame = &frame{stmt: &ir.Eval{X: a.expr}, counter: counter, last: along.count.Plus(-1), counted: true,
			inRange: w.table.GT(along.count, counter.Poly()), outer: a.frame}
		a.guard = w.table.And(a.guard, a.frame.inRange)
	}
}

// sweep reads or writes all of a section.
func (w *walker) sweep(s section, write bool, e ir.Expr) {
	all := &access{guard: sym.True, expr: e}
	w.spread(all, s)
	first := len(w.accesses)
	w.record(all.location, write, e)
	for _, a := range w.accesses[first:] {
		a.frame, a.guard = all.frame, w.table.And(a.guard, all.guard)
	}
	if write {
		w.invalidate(s.location)
	}
}

// isArrayValue reports whether a designator stands for all the elements that it names, as in Fortran.
func (w *walker) isArrayValue(e ir.Expr) bool {
	return e.Type().Kind == ir.Array && w.FileOf(w.code).Language == ir.Fortran
}

// standIn is a section as another name sees it: with no gaps, in elements of so many bytes.
type standIn struct {
	section
	element int64
}

// hasOwnLayout reports whether an offset from the name's start is the same from the section's.
func (v standIn) hasOwnLayout() bool { return v.isDense() && (len(v.axes) == 0 || v.size == v.element) }

// through turns a location, given in the subscripts of a name that starts at origin, into the section's own. It fails
// if the location has other subscripts than the name's.
func (v standIn) through(t *sym.Table, l location, origin sym.Poly) (_ location, ok bool) {
	member, inner := l.origin.Sub(origin), len(l.dims)-len(v.axes)
	if v.size <= 0 || l.size == 0 || inner < 0 || !member.IsConst() || member.Const < 0 || member.Const >= v.element {
		return l, false
	}
	dims, stride := slices.Concat(l.dims[:inner], v.dims), sym.Int(v.element)
	for k, along := range v.axes {
		d := l.dims[inner+k]
		if !d.stride.Equal(stride) || !d.bounded && k < len(v.axes)-1 {
			return l, false
		}
		own := &dims[inner+along.dim]
		own.sub = own.sub.Add(t.Mul(along.step, d.sub))
		stride = t.Mul(stride, along.count)
	}
	l.origin, l.dims = v.origin.Plus(member.Const), dims
	l.partial, l.inRecord = l.partial || v.partial, l.inRecord || v.inRecord
	if l.size == polymorphicSize && member.Const == 0 {
		l.size, l.t = v.size, v.t
	}
	return l, true
}

// resolved returns a location without the pointer, if any, whose target the walk knows.
func (w *walker) resolved(l location) location {
	base := l.base()
	if isAnyComponent(base) {
		return l.somewhere()
	}
	target, ok := targetOf(base)
	if !ok {
		return l
	}
	if direct, ok := target.through(w.table, l, base.Poly()); ok {
		return direct
	}
	l.origin = target.origin
	return l.somewhere()
}

// resolvedSection is resolved for a section.
func (w *walker) resolvedSection(s section) section {
	target, ok := targetOf(s.base())
	inner := len(s.dims) - len(target.axes)
	s.location = w.resolved(s.location)
	if !ok || s.size <= 0 {
		return s
	}
	s.axes = slices.Clone(s.axes)
	for k := range s.axes {
		if a := &s.axes[k]; a.dim >= inner {
			along := target.axes[a.dim-inner]
			a.dim, a.step, a.isWhole = inner+along.dim, w.table.Mul(a.step, along.step), a.isWhole && along.isWhole
		}
	}
	return s
}
