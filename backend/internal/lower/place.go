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
	// dims is set for an array whose type does not give its bounds. Unless it isStrided its elements have no gaps.
	// span, if set, divides its strides, which the size of an element may not.
	dims      []dimension
	isStrided bool
	span      *ssa.Value
	// table describes the dynamic type of a polymorphic object.
	table *ssa.Value
	// field is set for a bit-field.
	field *ir.Field
	// punned places may hold a value of another type.
	punned, isElement bool
	// ownsUnit lets an access to a bit-field touch all the bytes of its declared type.
	ownsUnit bool
}

// at returns a part of p.
func (p place) at(offset int64, t *ir.Type) place {
	p.dims, p.isStrided, p.span = nil, false, nil
	if p.offset, p.t, p.field = p.offset+offset, t, nil; offset != 0 {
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
		return f.atPosition(p)
	} else if x, ok := f.cachedValues[e]; ok && f.isFortran() {
		return f.keep(x, e.Type())
	}
	if f.isFortran() && f.typeOf(e).Kind == ir.Array && !isDesignator(e) {
		return f.arrayValue(e)
	}
	switch e := e.(type) {
	case *ir.Ref:
		if e.Var.Storage == nil && e.T.Kind != ir.Array && e.T.Kind != ir.Struct {
			break
		}
		return f.atPosition(f.variable(e.Var))
	case *ir.Call:
		if e.ByReference && !isRuntimeCall(e) {
			return f.resultOf(e)
		}
	case *ir.Index:
		return f.element(e)
	case *ir.Member:
		if f.isFortran() {
			return f.component(e)
		}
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
		} else if f.typeOf(e).Kind == ir.Struct {
			return f.copyOf(f.place(e.X))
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
	case *ir.Intrinsic:
		return f.wholeIntrinsic(e)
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

func (f *function) element(e *ir.Index) place {
	switch {
	case f.isFortran():
		return f.subscripted(e)
	case e.Base.Type().Kind == ir.Pointer:
		return f.step(f.pointee(e.Base, e.T), f.subscript(e.Subs[0]), f.sizeOf(e.T), e.T)
	}
	return f.step(f.place(e.Base), f.subscript(e.Subs[0]), f.sizeOf(e.T), e.T)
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
