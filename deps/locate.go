package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file turns designators into locations.
//
//	REAL*8 A(M,N)
//	A(I,J+1)          =>        &A + (I-1)*8 + J*(8*M), with 0 <= I-1 < M

// locate evaluates the address of a designator.
func (w *walker) locate(e ir.Expr) location {
	l, _ := w.place(ir.Bare(e))
	return w.resolved(l)
}

// place is locate before the known targets of pointers are put in. It also returns the descriptor of e, or 0.
func (w *walker) place(e ir.Expr) (l location, descriptor sym.Poly) {
	switch v := ir.VarOf(e); {
	case ir.IsDeferred(e):
		l, descriptor = w.follow(e)
	case v != nil && w.isSteady(v):
		descriptor = w.selected(v)
		l = location{origin: descriptor, size: unsized}
	default:
		return w.locateDirectly(e), descriptor
	}
	return l.holding(e), descriptor
}

func (w *walker) locateDirectly(e ir.Expr) (l location) {
	switch e := e.(type) {
	case *ir.Ref:
		if e.Var.Storage == nil {
			return w.constantLocation(e.T)
		}
		l = w.storageOf(e.Var)
	case *ir.Index:
		l = w.locateElement(e)
	case *ir.Deref:
		l = location{origin: w.value(e.X), size: 1}
	case *ir.Member:
		l = w.locateMember(e)
	case *ir.Substring:
		l = w.locate(e.Base)
		w.readAll(e.Lo, e.Hi)
		l.partial = true
		return l
	default:
		w.read(e)
		return w.constantLocation(e.Type())
	}
	return l.holding(e)
}

// holding gives a location the type and the size of the designator that lies there.
func (l location) holding(e ir.Expr) location {
	l.t = e.Type()
	if l.size == 0 {
		return l.somewhere()
	}
	if member, ok := e.(*ir.Member); !ok || member.Field.Bits == 0 {
		l.size = bytesOf(l.t)
	}
	if l.t.Kind == ir.Array || l.size == 0 {
		// The caller decides: an index goes on from here, an access takes it all.
		l.size = unsized
	}
	return l
}

// unsized is the size of an array whose address is known, before it is indexed.
const unsized = -1

func (w *walker) constantLocation(t *ir.Type) location {
	return location{origin: w.constants.Address.Poly(), t: t}
}

func (w *walker) locateVar(v *ir.Var) location {
	if v.Pointer || v.Selector != nil {
		return w.locate(ir.NewRef(v))
	}
	return w.storageOf(v)
}

func (w *walker) storageOf(v *ir.Var) location {
	o := w.objectOf(v)
	l := location{origin: o.Address.Poly(), size: v.Type.Size, t: v.Type}
	if v.Address != nil {
		w.read(ir.NewRef(v.Address))
	}
	switch {
	case o.Start >= 0:
		l.origin = l.origin.Plus(v.Offset - o.Start)
	case len(o.Vars) > 1:
		return l.somewhere()
	}
	if l.size == 0 {
		l.size = unsized
	}
	return l
}

func (w *walker) locateMember(e *ir.Member) location {
	l := w.locate(e.Base)
	if l.size == 0 {
		return l
	}
	record := ir.Bare(e.Base).Type()
	if record.Kind == ir.Array {
		return l.somewhere()
	}
	l.inRecord = syntax.IsDerived(record)
	for _, other := range record.Fields {
		l.punned = l.punned || other != e.Field && other.Offset == e.Field.Offset && !l.inRecord
	}
	if e.Field.Bits > 0 {
		// A store to a bit-field may rewrite its neighbours.
		l.partial = true
		l.punned = true
		return l
	}
	l.origin = l.origin.Plus(e.Field.Offset)
	return l
}

func (w *walker) locateElement(e *ir.Index) location {
	array := e.Base.Type()
	if array.Kind == ir.Pointer {
		l := location{origin: w.value(e.Base), size: 1}
		stride, ok := w.sizeOf(array.Elem)
		l.dims = []dimension{{sub: w.value(e.Subs[0]), stride: stride}}
		if !ok {
			return l.somewhere()
		}
		return l
	}
	l, descriptor := w.place(ir.Bare(e.Base))
	isSection := e.T.Kind == ir.Array && e.T != array.Elem
	if array.Kind != ir.Array || len(array.Dims) != len(e.Subs) || isSection || l.size == 0 {
		w.readAll(e.Subs...)
		return l.somewhere()
	}
	dims, ok := w.layout(ir.Bare(e.Base), descriptor)
	for i, sub := range e.Subs {
		dims[i].sub = dims[i].sub.Add(w.value(sub))
	}
	if !ok {
		return l.somewhere()
	}
	l.dims = slices.Concat(dims, l.dims)
	return l
}

// layout returns the dimensions of an array, each at the subscript 0. Its strides are wrong unless it isSized.
func (w *walker) layout(e ir.Expr, descriptor sym.Poly) (dims []dimension, isSized bool) {
	array := syntax.DeclaredType(e)
	stride, isSized := w.sizeOf(array.Elem)
	if !isSized {
		stride = sym.Int(1)
	}
	dims = make([]dimension, len(array.Dims))
	for i := range dims {
		lower, extent, bounded := w.bounds(array, i, descriptor)
		bounded = bounded && !w.code.Admits(ir.BoundsViolations)
		dims[i] = dimension{lower.Neg(), stride, extent, bounded, bounded}
		stride = w.table.Mul(stride, extent)
	}
	if last := &dims[len(dims)-1]; !syntax.HasDescriptor(array) {
		last.declared = syntax.HasDeclaredSize(array)
		last.bounded = last.bounded && w.believesLastBound(e)
	}
	return dims, isSized
}

// believesLastBound leaves out the bounds that programs are known to ignore: of
// dummy arguments, and of the arrays that end a struct.
func (w *walker) believesLastBound(array ir.Expr) bool {
	switch base := array.(type) {
	case *ir.Ref:
		class := base.Var.Storage.Class
		return syntax.HasDeclaredSize(base.T) && class != ir.Reference && class != ir.Indirect
	case *ir.Member:
		fields := ir.Bare(base.Base).Type().Fields
		isFollowed := len(fields) > 0 && fields[len(fields)-1] != base.Field
		return syntax.HasDeclaredSize(base.T) && (isFollowed || base.T.Size > 8)
	}
	return true
}

// dimension returns a dimension's lower bound and extent. One that is not
// declared still has an extent, though it is no bound.
func (w *walker) dimension(d *ir.Dim) (lower, extent sym.Poly, bounded bool) {
	own := func() sym.Poly { return w.table.Symbol(extentOf{d}).Poly() }
	if d.Start != nil {
		return w.declaredBound(&d.Start), own(), true
	}
	if d.Lower == nil {
		return w.table.Symbol(declared{&d.Lower}).Poly(), own(), true
	}
	lower = w.declaredBound(&d.Lower)
	if d.Upper == nil {
		return lower, sym.Int(0), false
	}
	upper := w.declaredBound(&d.Upper)
	if a := upper.Atom(); a != nil && ir.Is[declared](a.Tag) && w.FileOf(w.code).Language == ir.Fortran {
		return lower, own(), true
	}
	return lower, upper.Sub(lower).Plus(1), true
}

// declaredBound evaluates an array bound, which keeps the value that it had when
// it was declared even if its variables change.
func (w *walker) declaredBound(place *ir.Expr) sym.Poly {
	bound := *place
	if value, ok := ir.Literal(bound); ok && fitsCoefficient(value) {
		return sym.Int(value)
	}
	var shaped ir.Expr // an assumed shape that is only asked for its extents, which last
	changes := ir.HasEffects(bound) || ir.Contains(bound, func(e ir.Expr) bool {
		if v := ir.VarOf(syntax.Subject(e)); v != nil && syntax.IsAssumedShape(v) && !v.Omittable {
			shaped = syntax.Subject(e)
		}
		if e == shaped {
			return false
		}
		v := syntax.RootVar(e)
		_, indirect := e.(*ir.Deref)
		if element, ok := e.(*ir.Index); ok && element.Base.Type().Kind == ir.Pointer {
			return true
		}
		return indirect || v != nil && v.Storage != nil && !w.neverChanges(w.objectOf(v))
	})
	if changes {
		return w.table.Symbol(declared{place}).Poly()
	}
	return w.peek(bound)
}

func (r *routineFacts) neverChanges(o *object) bool {
	isParameter := o.Class() == ir.Reference || o.Class() == ir.Automatic && slices.Contains(r.code.Params, o.Vars[0])
	return isParameter && o.IsScalar() && !r.aliases.Assigned[o] && !o.Reachable
}

// sizeOf returns the size of a type in bytes.
func (w *walker) sizeOf(t *ir.Type) (sym.Poly, bool) {
	if t.Kind == ir.Void {
		return sym.Int(1), true
	}
	if t.Kind != ir.Array {
		return sym.Int(bytesOf(t)), bytesOf(t) > 0
	}
	size, ok := w.sizeOf(t.Elem)
	for i := range t.Dims {
		_, extent, bounded := w.dimension(&t.Dims[i])
		size = w.table.Mul(size, extent)
		ok = ok && bounded
	}
	return size, ok
}
