package lower

import (
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// place is where an object of a type lies: offset bytes after base.
type place struct {
	base   *ssa.Value
	offset int64
	t      *ir.Type
	// object is nil behind a pointer that may point anywhere.
	object *ssa.Object
	// align divides the address.
	align int64
	// length is that of a string, or of each in an array of them.
	length *ssa.Value
	// owner is set if the place is a whole variable, and field if it is a bit-field.
	owner *ir.Var
	field *ir.Field
	// punned places may hold a value of another type.
	punned, isElement bool
	// ownsUnit lets an access to a bit-field touch all the bytes of its declared type.
	ownsUnit bool
}

// at returns a part of p.
func (p place) at(offset int64, t *ir.Type) place {
	if p.offset, p.t, p.owner, p.field = p.offset+offset, t, nil, nil; offset != 0 {
		p.align = min(p.align, offset&-offset)
	}
	return p
}

// address returns p as a pointer, through which anything may then reach it.
func (f *function) address(p place) *ssa.Value {
	if p.object != nil {
		p.object.Escapes = true
	}
	return f.With(ssa.Add, p.base, p.offset)
}

// place lowers an expression that has an address. Any other gets a temporary.
func (f *function) place(e ir.Expr) place {
	if p, ok := f.cachedPlaces[e]; ok {
		return p
	}
	switch e := e.(type) {
	case *ir.Ref:
		if e.Var.Storage == nil && e.T.Kind != ir.Array {
			break
		}
		return f.atPosition(f.variable(e.Var))
	case *ir.Index:
		return f.element(e)
	case *ir.Member:
		base := f.place(e.Base)
		p := base.at(e.Field.Offset, e.T)
		if p.punned = p.punned || base.t.Union; e.Field.Bits > 0 {
			p.field, p.ownsUnit = e.Field, ownsUnit(base.t, e.Field)
		}
		return p
	case *ir.Deref:
		return f.pointee(e.X, e.T)
	case *ir.Aggregate:
		return f.aggregate(e)
	case *ir.Paren:
		if !f.isFortran() {
			return f.place(e.X)
		}
	case *ir.OpaqueExpr:
		return f.place(f.meaningOf(e))
	case *ir.StringConst:
		if !f.isFortran() {
			return f.placeIn(f.literal(stringBytes(e), e.T.Align), e.T)
		}
	}
	switch t := f.typeOf(e); t.Kind {
	case ir.Character:
		return f.text(e)
	case ir.Struct, ir.Array:
		return f.structValue(e)
	default:
		return f.keep(f.value(e), t)
	}
}

// typeOf returns the type of e, or of its elements while one of them is wanted.
func (f *function) typeOf(e ir.Expr) *ir.Type {
	if f.position != nil {
		return e.Type().Element()
	}
	return e.Type()
}

// structValue lowers a struct that is not a variable or part of one.
func (f *function) structValue(e ir.Expr) place {
	switch e := e.(type) {
	case *ir.Call:
		result := f.temporary(e.T)
		f.call(e, &result)
		return result
	case *ir.Update:
		return f.assignStruct(e.Target, e.Value)
	case *ir.Binary:
		if e.Op == ir.Comma {
			f.evaluate(e.X)
			return f.place(e.Y)
		}
	case *ir.Choice:
		result := f.temporary(e.T)
		f.choose(e, func(arm ir.Expr) { f.copy(result, f.place(arm)) })
		return result
	case *ir.BlockExpr:
		result := f.temporary(e.T)
		f.scoped(func() { f.statements(e.Body); f.copy(result, f.place(e.Value)) })
		return result
	}
	refuse(e.At().Span, "this use of a whole array")
	return place{}
}

func (f *function) pointee(pointer ir.Expr, t *ir.Type) place {
	if cast, ok := ir.Bare(pointer).(*ir.Convert); ok && cast.X.Type().Kind == ir.Array {
		p := f.place(cast.X).at(0, t)
		p.punned, p.isElement = p.punned || !cast.Implicit, true
		return p
	}
	_, isCast := ir.Bare(pointer).(*ir.Convert)
	return place{base: f.value(pointer)[0], t: t, object: f.restricted(pointer), align: max(t.Align, 1), punned: isCast, isElement: true}
}

// dimension is the bounds of an array in one direction, and the bytes from each element to the next.
type dimension struct{ lower, upper, stride *ssa.Value }

// dimensions describes the array at p. The last upper bound may be nil.
func (f *function) dimensions(p place) []dimension {
	dims, stride := make([]dimension, len(p.t.Dims)), p.length
	if stride == nil {
		stride = f.sizeOf(p.t.Elem)
	}
	for i, declared := range p.t.Dims {
		d := &dims[i]
		switch d.stride = stride; {
		case declared.Lower == nil:
			d.lower, d.upper = f.hidden(p.owner, firstBound+role(2*i)), f.hidden(p.owner, firstBound+role(2*i+1))
		case declared.Upper == nil:
			d.lower = f.boundValue(declared.Lower)
		default:
			d.lower, d.upper = f.boundValue(declared.Lower), f.boundValue(declared.Upper)
		}
		if i+1 < len(dims) {
			stride = f.Op(ssa.Mul, f.count(d.lower, d.upper), stride)
		}
	}
	return dims
}

// whole lowers an array as a whole, even while an element of an expression is wanted.
func (f *function) whole(e ir.Expr) place {
	position := f.position
	f.position = nil
	defer func() { f.position = position }()
	return f.place(e)
}

func (f *function) element(e *ir.Index) place {
	if pointer := e.Base.Type(); pointer.Kind == ir.Pointer {
		p := f.pointee(e.Base, e.T)
		return f.step(p, f.subscript(e.Subs[0]), f.sizeOf(e.T), e.T)
	}
	p := f.whole(e.Base)
	if !f.isFortran() {
		return f.step(p, f.subscript(e.Subs[0]), f.sizeOf(e.T), e.T)
	}
	dims, indexes, position := f.dimensions(p), make([]*ssa.Value, len(e.Subs)), f.position
	for i, sub := range e.Subs {
		if sub.Type().Kind != ir.Array {
			indexes[i] = f.subscript(sub)
			continue
		}
		if len(position) == 0 {
			refuse(e.Span, "this use of an array section")
		}
		indexes[i], position = f.sectionSubscript(sub, dims[i], position[0]), position[1:]
	}
	for i := range indexes {
		indexes[i] = f.Op(ssa.Sub, indexes[i], dims[i].lower)
	}
	return f.indexed(p, dims, indexes)
}

// indexed returns the element at indexes that count from 0. The slowest comes
// first in the sum, which leaves the most for an outer loop to compute.
func (f *function) indexed(array place, dims []dimension, indexes []*ssa.Value) place {
	elem := array.t.Elem
	for i := len(dims) - 1; i >= 0; i-- {
		array = f.step(array, indexes[i], dims[i].stride, elem)
	}
	return array
}

// step moves p on by some elements of type t.
func (f *function) step(p place, count, stride *ssa.Value, t *ir.Type) place {
	p.isElement = true
	bytes := f.Op(ssa.Mul, count, stride)
	if bytes.Op == ssa.Const {
		return p.at(bytes.Aux, t)
	}
	p.base, p.align = f.Op(ssa.Add, p.base, bytes), min(p.align, max(t.Align, 1))
	return p.at(0, t)
}

// subscript evaluates an integer in whole registers. A signed sum may not
// overflow, so its terms are widened instead, and its constants can be found.
func (f *function) subscript(e ir.Expr) *ssa.Value {
	if _, cached := f.cachedValues[e]; cached || e.Type().Unsigned || e.Type().Size != 4 {
		return f.integer(e)
	}
	switch e := e.(type) {
	case *ir.Paren:
		return f.subscript(e.X)
	case *ir.Binary:

		if e.Op == ir.Add || e.Op == ir.Sub || e.Op == ir.Mul {
			return f.Op(arithmeticOps[e.Op], f.subscript(e.X), f.subscript(e.Y))
		}
	}
	return f.integer(e)
}

// integer evaluates a number as a 64-bit integer.
func (f *function) integer(e ir.Expr) *ssa.Value { return f.valueAs(e, ir.Int64)[0] }

func (f *function) valueAs(e ir.Expr, t *ir.Type) value {
	return f.convert(f.value(e), f.typeOf(e), t)
}
