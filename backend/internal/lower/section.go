package lower

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers the parts of Fortran's arrays: elements, sections, and a component of each element.
// A section is a place with dimensions of its own, and is not copied.

// dimension is the bounds of an array in one direction, and the bytes from each element to the next.
type dimension struct{ lower, upper, stride *ssa.Value }

// dimensions describes the array at p. The last upper bound may be nil.
func (f *function) dimensions(p place) []dimension {
	if p.dims != nil {
		return p.dims
	}
	dims, stride := make([]dimension, len(p.t.Dims)), f.elementSize(p)
	for i, declared := range p.t.Dims {
		if declared.Lower == nil {
			f.refuse("this use of an array whose shape it is not given")
		}
		d := &dims[i]
		d.lower, d.stride = f.boundValue(declared.Lower), stride
		if declared.Upper != nil {
			d.upper = f.boundValue(declared.Upper)
		}
		if i+1 < len(dims) {
			stride = f.Op(ssa.Mul, f.count(d.lower, d.upper), stride)
		}
	}
	return dims
}

func (f *function) extent(d dimension) *ssa.Value {
	return f.Max(f.count(d.lower, f.boundOr(nil, d.upper)), f.Int(0))
}

// extents returns the shape of p, which is empty for a scalar.
func (f *function) extents(p place) (extents value) {
	for _, dim := range f.dimensions(p) {
		extents = append(extents, f.extent(dim))
	}
	return extents
}

func (f *function) product(factors ...*ssa.Value) *ssa.Value {
	product := f.Int(1)
	for _, factor := range factors {
		product = f.Op(ssa.Mul, product, factor)
	}
	return product
}

func (f *function) elementSize(p place) *ssa.Value {
	if p.table != nil {
		return f.dynamicSize(p)
	} else if p.length != nil {
		return p.length
	}
	return f.sizeOf(p.t.Element())
}

// bytesOfArray returns the size of the elements of p, which need not be an array.
func (f *function) bytesOfArray(p place) *ssa.Value {
	if !f.isFortran() {
		return f.sizeOf(p.t)
	}
	return f.product(append(f.extents(p), f.elementSize(p))...)
}

// first returns the first element of an array, or else p itself.
func (p place) first() place { return p.at(0, p.t.Element()) }

// withDimensions returns the array that starts at the element p, or with none, that element.
func (p place) withDimensions(dims []dimension) place {
	if p = p.first(); len(dims) > 0 {
		p.t, p.dims = &ir.Type{Kind: ir.Array, Align: p.t.Align, Elem: p.t, Dims: make([]ir.Dim, len(dims))}, dims
	}
	return p
}

// laidOut returns the array of a shape whose elements follow p with no gaps. Its lower bounds are 1.
func (f *function) laidOut(p place, extents value) place {
	var dims []dimension
	stride := f.elementSize(p)
	for _, extent := range extents {
		dims = append(dims, dimension{f.Int(1), extent, stride})
		stride = f.Op(ssa.Mul, stride, extent)
	}
	return p.withDimensions(dims)
}

// startingAt returns p with other lower bounds.
func (f *function) startingAt(p place, lowers value) place {
	p.dims = slices.Clone(f.dimensions(p))
	for i, dim := range p.dims {
		upper := f.Op(ssa.Add, lowers[i], f.Op(ssa.Sub, f.boundOr(nil, dim.upper), dim.lower))
		p.dims[i] = dimension{lowers[i], upper, dim.stride}
	}
	return p
}

func (f *function) fromOne(p place) place {
	return f.startingAt(p, slices.Repeat(value{f.Int(1)}, len(p.t.Dims)))
}

// lowerBounds returns those of p as LBOUND has them: 1 where there is no element.
func (f *function) lowerBounds(p place) (lowers value) {
	for _, dim := range f.dimensions(p) {
		lower := dim.lower
		if dim.upper != nil {
			lower = f.Op(ssa.Select, f.Op(ssa.Lt, dim.upper, lower), f.Int(1), lower)
		}
		lowers = append(lowers, lower)
	}
	return lowers
}

// partOfEach returns a part of p or, if p is an array, the array of that part of each element.
func (f *function) partOfEach(p place, part func(element place) place) place {
	if p.t.Kind != ir.Array {
		return part(p)
	}
	parts := part(p.first()).withDimensions(f.fromOne(p).dims)
	parts.isStrided, parts.span = true, cmp.Or(p.span, f.elementSize(p))
	return parts
}

// field returns a component, or what it stands for if it is allocatable or a pointer.
func (f *function) field(record place, field *ir.Field) place {
	if field.Allocatable || field.Pointer {
		return f.held(f.handleOfField(record, field))
	}
	f.checkType(field.Type, field.Name)
	p := record.at(field.Offset, field.Type)
	if p.length, p.table = nil, nil; field.Type.Element().Kind == ir.Character {
		p.length = f.sizeOf(field.Type.Element())
	}
	return p
}

func (f *function) component(e *ir.Member) place {
	if e.Base.Type().Kind != ir.Array {
		return f.atPosition(f.field(f.whole(e.Base), e.Field))
	}
	return f.partOfEach(f.place(e.Base), func(record place) place { return f.field(record, e.Field) })
}

// componentOfEach returns A(:)%Y if e is A(:)%Y(2), and nil for any other kind of subscripts.
func componentOfEach(e *ir.Index) *ir.Member {
	if member, ok := e.Base.(*ir.Member); ok && member.Base.Type().Kind == ir.Array {
		return member
	}
	return nil
}

func (f *function) subscripted(e *ir.Index) place {
	if member := componentOfEach(e); member != nil {
		return f.partOfEach(f.place(member.Base), func(record place) place {
			return f.selection(f.field(record, member.Field), e.Subs)
		})
	}
	return f.selection(f.whole(e.Base), e.Subs)
}

// selection returns an element of p, or a section. With a vector among the subscripts it needs a position.
func (f *function) selection(p place, subs []ir.Expr) place {
	dims, indexes, position := f.dimensions(p), make(value, len(subs)), f.position
	var kept []dimension
	for i, sub := range subs {
		switch triplet, isRange := sub.(*ir.Triplet); {
		case sub.Type().Kind != ir.Array:
			indexes[i] = f.subscript(sub)
		case isRange && position == nil:
			first, step, extent := f.triplet(triplet, dims[i])
			indexes[i], kept = first, append(kept, dimension{f.Int(1), extent, f.Op(ssa.Mul, dims[i].stride, step)})
		case isRange:
			first, step, _ := f.triplet(triplet, dims[i])
			indexes[i], position = f.Op(ssa.Add, first, f.Op(ssa.Mul, position[0], step)), position[1:]
		default:
			f.at(position[:1], func() { indexes[i] = f.integer(sub) })
			position = position[1:]
		}
	}
	for i := range indexes {
		indexes[i] = f.Op(ssa.Sub, indexes[i], dims[i].lower)
	}
	part := f.indexed(p, dims, indexes).withDimensions(kept)
	if kept != nil {
		part.isStrided, part.span = p.isStrided || !leavesNoGaps(subs), p.span
	}
	return part
}

func (f *function) triplet(t *ir.Triplet, of dimension) (first, step, extent *ssa.Value) {
	first, last, step := f.boundOr(t.Lo, of.lower), f.boundOr(t.Hi, of.upper), f.boundOr(t.Step, f.Int(1))
	return first, step, f.Max(f.tripsBetween(first, last, step), f.Int(0))
}

func (f *function) boundOr(e ir.Expr, otherwise *ssa.Value) *ssa.Value {
	if e != nil {
		return f.subscript(e)
	}
	if otherwise == nil {
		f.refuse("the whole of an array whose last bound is not declared")
	}
	return otherwise
}

// leavesNoGaps reports whether subscripts are whole columns, then one range of unit step, then single values.
func leavesNoGaps(subs []ir.Expr) bool {
	isWhole := true
	for _, sub := range subs {
		triplet, isRange := sub.(*ir.Triplet)
		if isRange && (!isWhole || triplet.Step != nil) {
			return false
		}
		isWhole = isRange && triplet.Lo == nil && triplet.Hi == nil
	}
	return true
}

// hasGaps tests at run time whether an array is not contiguous.
func (f *function) hasGaps(p place) *ssa.Value {
	gaps, bytes := f.Int(0), f.elementSize(p)
	if !p.isStrided {
		return gaps
	}
	for _, dim := range p.dims {
		extent := f.extent(dim)
		gaps = f.Op(ssa.Or, gaps, f.Op(ssa.And, f.Op(ssa.Ne, dim.stride, bytes), f.Op(ssa.Lt, f.Int(1), extent)))
		bytes = f.Op(ssa.Mul, bytes, extent)
	}
	return f.Op(ssa.And, gaps, f.With(ssa.Ne, bytes, 0))
}

// hasSplitStride tests at run time whether some stride of an array is not a whole number of its elements.
func (f *function) hasSplitStride(p place) *ssa.Value {
	if elem := p.t.Element(); p.span == nil || elem.IsScalar() && elem.Size == elem.Align {
		return f.Int(0)
	}
	return f.With(ssa.Ne, f.Op(ssa.Rem, p.span, f.Max(f.elementSize(p), f.Int(1))), 0)
}

// indexed returns the element at indexes that count from 0. The slowest comes
// first in the sum, which leaves the most for an outer loop to compute.
func (f *function) indexed(array place, dims []dimension, indexes value) place {
	elem := array.t.Elem
	for i := len(dims) - 1; i >= 0; i-- {
		array = f.step(array, indexes[i], dims[i].stride, elem)
	}
	return array
}

func isVector(sub ir.Expr) bool {
	_, isRange := sub.(*ir.Triplet)
	return !isRange && sub.Type().Kind == ir.Array
}

// vectorsIn returns the vector subscripts of a designator.
func vectorsIn(e ir.Expr) (vectors []ir.Expr) {
	for ; e != nil; e = ir.Parent(e) {
		if index, ok := e.(*ir.Index); ok {
			vectors = append(vectors, index.Subs...)
		}
	}
	if vectors = slices.DeleteFunc(vectors, func(sub ir.Expr) bool { return !isVector(sub) }); len(vectors) == 0 {
		return nil
	}
	return vectors
}

// isDesignator reports whether e is a named object or a part of one, with strides of its own.
func isDesignator(e ir.Expr) bool { return rootOf(e) != nil && vectorsIn(e) == nil }

// isDefinable reports whether e is a variable that a routine may change.
func isDefinable(e ir.Expr) bool {
	if call, ok := spelledOut(e).(*ir.Call); ok {
		return call.Interface != nil && call.Interface.Result.Pointer
	}
	root := rootOf(e)
	if !isDesignator(e) || root.Storage == nil {
		return false
	}
	return isBehindPointer(e) || !root.Type.Element().Const && (root.Selector == nil || isDefinable(root.Selector))
}
