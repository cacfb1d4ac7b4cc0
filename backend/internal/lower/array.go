package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file has Fortran 90's array expressions. One is lowered in two steps. [function.prepare] evaluates,
// once, all that is not elemental: scalars, the addresses of sections, and functions of whole arrays. The rest
// is then lowered inside loops over the shape, as the element at [function.position].
//
//	A = B(2:N) + SUM(C)*D        s = SUM(C); b = &B(2); do i: A[i] = b[i] + s*D[i]

// at runs lower with another position, which is nil if whole arrays are wanted.
func (f *function) at(position value, lower func()) {
	outer := f.position
	f.position = position
	lower()
	f.position = outer
}

// atPosition returns the element of an array that is now wanted, or else p itself.
func (f *function) atPosition(p place) place {
	if f.position == nil || p.t.Kind != ir.Array {
		return p
	}
	return f.indexed(p, f.dimensions(p), f.position)
}

// whole lowers an array as a whole, even while an element of an expression is wanted.
func (f *function) whole(e ir.Expr) (p place) {
	f.at(nil, func() { p = f.elementAt(e) })
	return p
}

// elementAt returns the wanted element of an expression, with its length if it is a string.
func (f *function) elementAt(e ir.Expr) place {
	if e.Type().Element().Kind == ir.Character {
		return f.text(e)
	}
	return f.place(e)
}

// isElemental reports whether each element of the array e comes from those at its position in the operands.
func isElemental(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Paren, *ir.Unary, *ir.Binary, *ir.Convert:
		return true
	case *ir.Intrinsic:
		return !isTransformational(e)
	case *ir.Call:
		return e.Elemental
	}
	return vectorsIn(e) != nil
}

// remember lets e stand for p until the temporaries are freed.
func (f *function) remember(e ir.Expr, p place) {
	f.cachedPlaces[e] = p
	f.later(func() { delete(f.cachedPlaces, e) })
}

// prepare does the first step for e, which lasts until the temporaries are freed.
// It returns the memory that the second will read.
func (f *function) prepare(e ir.Expr) (reads []read) {
	var visit func(ir.Expr)
	visit = func(e ir.Expr) {
		_, isRange := e.(*ir.Triplet)
		call, isCall := e.(*ir.Call)
		switch t := e.Type(); {
		case f.cachedValues[e] != nil, isAbsent(e):
		case isCall && call.Elemental:
			reads = append(reads, read{})
			for _, arg := range call.Args {
				if designatesHandle(arg) { // it may stand for nothing, and so for an absent argument
					f.remember(arg, f.elementAt(arg))
				}
				visit(arg)
			}
		case isRange, t.Kind == ir.Array && isElemental(e) && f.cachedPlaces[e].base == nil:
			ir.Operands(e, visit)
		case t.IsScalar() && !mayBeAbsent(e) && f.cachedPlaces[e].base == nil:
			f.cachedValues[e] = f.value(e)
			f.later(func() { delete(f.cachedValues, e) })
		default:
			if f.cachedPlaces[e].base == nil {
				f.remember(e, f.elementAt(e))
			}
			reads = append(reads, read{e, f.cachedPlaces[e].object})
		}
	}
	f.at(nil, func() { visit(e) })
	return reads
}

// shape returns the extents of an expression that is prepared.
func (f *function) shape(e ir.Expr) (extents value) {
	if p, ok := f.cachedPlaces[e]; ok {
		return f.extents(p)
	}
	if section, ok := e.(*ir.Index); ok && componentOfEach(section) == nil {
		for i, dim := range f.dimensions(f.whole(section.Base)) {
			if triplet, isRange := section.Subs[i].(*ir.Triplet); isRange {
				_, _, extent := f.triplet(triplet, dim)
				extents = append(extents, extent)
			} else if isVector(section.Subs[i]) {
				extents = append(extents, f.shape(section.Subs[i])...)
			}
		}
		return extents
	}
	var arrays []ir.Expr
	if call, ok := e.(*ir.Call); ok {
		arrays = surestFirst(call)
	} else {
		ir.Operands(e, func(x ir.Expr) { arrays = append(arrays, x) })
	}
	i := slices.IndexFunc(arrays, func(x ir.Expr) bool { return x.Type().Kind == ir.Array })
	if i < 0 {
		refuse(e.At().Span, "this array expression")
	}
	return f.shape(arrays[i])
}

// surestFirst returns the arguments of a call, with those that cannot be absent ahead of the others.
func surestFirst(call *ir.Call) (args []ir.Expr) {
	var others []ir.Expr
	for i, arg := range call.Args {
		if call.Interface.Params[i].Omittable && (mayBeAbsent(arg) || designatesHandle(arg)) {
			others = append(others, arg)
		} else {
			args = append(args, arg)
		}
	}
	return append(args, others...)
}

// eachElement runs body at each position of a shape, in the order of storage.
// No element that one position stores may be touched by another.
func (f *function) eachElement(extents value, body func()) {
	if len(extents) == 0 {
		f.at(nil, func() { f.freeingTemps(body) })
		return
	}
	outer, position := f.loop, make(value, len(extents))
	var nest func(depth int)
	nest = func(depth int) {
		f.countUp(extents[depth], func(i *ssa.Value) {
			if position[depth] = i; depth > 0 {
				nest(depth - 1)
				return
			}
			f.loop = &ssa.SourceLoop{Span: *f.Builder.Span, Routine: f.code.Name, Lanes: func() int64 { return 0 }}
			f.Block.Source = f.loop
			f.at(position, func() { f.freeingTemps(body) })
			f.loop = outer
		})
	}
	nest(len(extents) - 1)
}

// eachPair visits the elements of p together with those of q, which has its shape or is a scalar.
func (f *function) eachPair(p, q place, visit func(p, q place)) {
	f.eachElement(f.extents(p), func() { visit(f.atPosition(p), f.atPosition(q)) })
}

// whereSet runs body if the wanted element of a mask is true, or if there is no mask.
func (f *function) whereSet(mask *place, body func()) {
	if mask == nil {
		body()
		return
	}
	f.when(f.load(f.atPosition(*mask))[0], func() { f.freeingTemps(body) })
}

// modelOf returns a place with no address that has the type and the length of the elements of a prepared expression.
func (f *function) modelOf(e ir.Expr) place {
	t := e.Type().Element()
	switch p, isKnown := f.cachedPlaces[e]; {
	case isKnown:
		return place{t: t, length: p.length, table: p.table}
	case t.Polymorphic:
		refuse(e.At().Span, "this polymorphic expression")
	case t.Kind != ir.Character:
		return place{t: t}
	}
	extents, length := f.shape(e), f.keep(value{f.Int(t.Size)}, ir.Int64)
	if t.Size == 0 { // only an element can tell
		f.when(f.product(extents...), func() {
			f.at(slices.Repeat(value{f.Int(0)}, len(extents)), func() {
				f.freeingTemps(func() { f.store(length, value{f.text(e).length}) })
			})
		})
	}
	return place{t: t, length: f.load(length)[0]}
}

// newArray returns a temporary with elements like the model, or with no extents, one such element.
func (f *function) newArray(model place, extents value) place {
	p := f.scratch(f.product(append(slices.Clone(extents), f.elementSize(model))...), model.t.Element())
	p.length, p.table = model.length, model.table
	return f.laidOut(p, extents)
}

// newOwner is newArray for a temporary that frees what its components come to hold.
func (f *function) newOwner(model place, extents value) place {
	p := f.newArray(model, extents)
	if ownsMemory(p.t) {
		f.fill(p, 0, f.bytesOfArray(p))
		f.later(func() { f.releaseParts(p) })
	}
	return p
}

// pack returns a temporary that holds the value of an array expression, where a mask is true if there is one.
func (f *function) pack(e ir.Expr, mask *place) place {
	f.prepare(e)
	p := f.newOwner(f.modelOf(e), f.shape(e))
	f.eachElement(f.extents(p), func() { f.whereSet(mask, func() { f.clone(f.atPosition(p), f.elementAt(e)) }) })
	return p
}

// arrayValue lowers a whole array that is not a designator.
func (f *function) arrayValue(e ir.Expr) place {
	if isElemental(e) {
		return f.pack(e, nil)
	}
	switch e := e.(type) {
	case *ir.Aggregate:
		return f.arrayConstructor(e)
	case *ir.Call:
		return f.fromOne(f.resultOf(e))
	case *ir.Intrinsic:
		return f.transformational(e)
	case *ir.OpaqueExpr:
		return f.whole(f.meaningOf(e))
	}
	refuse(e.At().Span, "this array expression")
	return place{}
}

// assignArray stores only where a mask is true, if there is one.
func (f *function) assignArray(target, source ir.Expr, mask *place) {
	f.freeingTemps(func() {
		for _, vector := range vectorsIn(target) {
			f.remember(vector, f.pack(vector, nil))
		}
		reads, written := f.prepare(source), f.prepare(target)[0].object
		isArray := source.Type().Kind == ir.Array
		if f.mayDisturb(read{target, written}, reads) {
			if isArray {
				f.remember(source, f.startingAt(f.pack(source, mask), f.lowerBoundsOf(source)))
			} else {
				f.remember(source, f.copyOf(f.whole(source)))
			}
		}
		if ir.IsAllocatable(target) && mask == nil && (isArray || hasDeferredLength(target.Type())) {
			f.remember(target, f.refit(f.handleOf(target), source))
		}
		f.eachElement(f.shape(target), func() {
			f.whereSet(mask, func() { f.replace(f.elementAt(target), f.elementAt(source)) })
		})
	})
}

// lowerBoundsOf returns those of an array expression that is prepared.
func (f *function) lowerBoundsOf(e ir.Expr) value {
	if p, ok := f.cachedPlaces[e]; ok {
		return f.lowerBounds(p)
	}
	return slices.Repeat(value{f.Int(1)}, len(e.Type().Dims))
}
