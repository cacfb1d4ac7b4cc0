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
	var l location
	switch e := ir.Bare(e).(type) {
	case *ir.Ref:
		if e.Var.Storage == nil {
			return w.constantLocation(e.T)
		}
		l = w.locateVar(e.Var)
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
	l.t = e.Type()
	if l.size == 0 {
		return l.somewhere()
	}
	if member, ok := ir.Bare(e).(*ir.Member); !ok || member.Field.Bits == 0 {
		l.size = l.t.Size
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
	for _, other := range ir.Bare(e.Base).Type().Fields {
		l.punned = l.punned || other != e.Field && other.Offset == e.Field.Offset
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
	l := w.locate(e.Base)
	isSection := e.T.Kind == ir.Array && e.T != array.Elem
	if array.Kind != ir.Array || len(array.Dims) != len(e.Subs) || isSection || l.size == 0 {
		w.readAll(e.Subs...)
		return l.somewhere()
	}
	stride, ok := w.sizeOf(array.Elem)
	if !ok {
		stride = sym.Int(1)
	}
	dims := make([]dimension, len(e.Subs))
	for i, sub := range e.Subs {
		lower, extent, bounded := w.dimension(&array.Dims[i])
		bounded = bounded && !w.code.Admits(ir.BoundsViolations)
		dims[i] = dimension{w.value(sub).Sub(lower), stride, extent, bounded, bounded}
		stride = w.table.Mul(stride, extent)
	}
	if !ok {
		return l.somewhere()
	}
	last := &dims[len(dims)-1]
	last.declared = syntax.HasDeclaredSize(array)
	last.bounded = last.bounded && w.believesLastBound(e)
	l.dims = slices.Concat(dims, l.dims)
	return l
}

// believesLastBound leaves out the bounds that programs are known to ignore: of
// dummy arguments, and of the arrays that end a struct.
func (w *walker) believesLastBound(e *ir.Index) bool {
	switch base := ir.Bare(e.Base).(type) {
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
	if d.Lower == nil {
		return w.table.Symbol(declared{&d.Lower}).Poly(), w.table.Symbol(declared{&d.Upper}).Poly(), true
	}
	lower = w.declaredBound(&d.Lower)
	if d.Upper == nil {
		return lower, sym.Int(0), false
	}
	return lower, w.declaredBound(&d.Upper).Sub(lower).Plus(1), true
}

// declaredBound evaluates an array bound, which keeps the value that it had when
// it was declared even if its variables change.
func (w *walker) declaredBound(place *ir.Expr) sym.Poly {
	bound := *place
	if value, ok := ir.Literal(bound); ok && fitsCoefficient(value) {
		return sym.Int(value)
	}
	changes := ir.HasEffects(bound) || ir.Contains(bound, func(e ir.Expr) bool {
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
		return sym.Int(t.Size), t.Size > 0
	}
	size, ok := w.sizeOf(t.Elem)
	for i := range t.Dims {
		_, extent, bounded := w.dimension(&t.Dims[i])
		size = w.table.Mul(size, extent)
		ok = ok && bounded
	}
	return size, ok
}
