package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file has Fortran 90's arrays. An array expression is lowered once, inside
// loops over its shape, as the element at [function.position].

// atPosition returns the element of an array that is now wanted, or else p itself.
func (f *function) atPosition(p place) place {
	if f.position == nil || p.t.Kind != ir.Array {
		return p
	}
	return f.indexed(p, f.dimensions(p), f.position)
}

func (f *function) boundOr(e ir.Expr, otherwise *ssa.Value) *ssa.Value {
	if e != nil {
		return f.integer(e)
	}
	if otherwise == nil {
		f.refuse("the whole of an array whose last bound is not declared")
	}
	return otherwise
}

// sectionSubscript returns the subscript that a triplet or an array gives at an index from 0.
func (f *function) sectionSubscript(sub ir.Expr, dim dimension, i *ssa.Value) *ssa.Value {
	if triplet, ok := sub.(*ir.Triplet); ok {
		return f.Op(ssa.Add, f.boundOr(triplet.Lo, dim.lower), f.Op(ssa.Mul, i, f.boundOr(triplet.Step, f.Int(1))))
	}
	position := f.position
	f.position = value{i}
	defer func() { f.position = position }()
	return f.integer(sub)
}

// shape returns the extents of an array expression.
func (f *function) shape(e ir.Expr) (extents []*ssa.Value) {
	switch e := e.(type) {
	case *ir.Ref, *ir.Aggregate:
		for _, dim := range f.dimensions(f.whole(e)) {
			extents = append(extents, f.Max(f.count(dim.lower, f.boundOr(nil, dim.upper)), f.Int(0)))
		}
	case *ir.Index:
		for i, dim := range f.dimensions(f.whole(e.Base)) {
			if t, ok := e.Subs[i].(*ir.Triplet); ok {
				trips := f.tripsBetween(f.boundOr(t.Lo, dim.lower), f.boundOr(t.Hi, dim.upper), f.boundOr(t.Step, f.Int(1)))
				extents = append(extents, f.Max(trips, f.Int(0)))
			} else if e.Subs[i].Type().Kind == ir.Array {
				extents = append(extents, f.shape(e.Subs[i])...)
			}
		}
	case *ir.Paren, *ir.Unary, *ir.Binary, *ir.Convert, *ir.Intrinsic, *ir.Substring:
		ir.Operands(e, func(x ir.Expr) {
			if extents == nil && x.Type().Kind == ir.Array {
				extents = f.shape(x)
			}
		})
	case *ir.OpaqueExpr:
		f.meaningOf(e)
	}
	if len(extents) != len(e.Type().Dims) {
		refuse(e.At().Span, "this array expression")
	}
	return extents
}

// withScalars evaluates the scalar parts of array expressions once, ahead of use.
func (f *function) withScalars(list []ir.Expr, use func()) {
	var fixed []ir.Expr
	position := f.position
	f.position = nil
	for _, e := range list {
		ir.Inspect(e, func(x ir.Expr) bool {
			_, isCached := f.cachedValues[x]
			switch kind := x.Type().Kind; {
			case kind == ir.Array:
				return true
			case isCached || f.cachedPlaces[x].base != nil:
				return false
			case kind == ir.Character:
				f.cachedPlaces[x] = f.concatenation(f.text(x))
			default:
				f.cachedValues[x] = f.value(x)
			}
			fixed = append(fixed, x)
			return false
		})
	}
	use()
	f.position = position
	for _, x := range fixed {
		delete(f.cachedValues, x)
		delete(f.cachedPlaces, x)
	}
}

// eachElement runs body at each position of a shape, in the order of storage.
func (f *function) eachElement(extents []*ssa.Value, body func()) {
	outer, loop, position := f.position, f.loop, make(value, len(extents))
	var nest func(depth int)
	nest = func(depth int) {
		if depth < 0 {
			f.position, f.loop = position, nil
			f.freeingTemps(body)
			f.position, f.loop = outer, loop
			return
		}
		f.countUp(extents[depth], func(i *ssa.Value) {
			position[depth] = i
			nest(depth - 1)
		})
	}
	nest(len(extents) - 1)
}

// move assigns one element of any type.
func (f *function) move(to, from place) {
	if to.length != nil {
		f.moveText(to, from)
	} else {
		f.store(to, f.load(from))
	}
}

// elementAt returns the wanted element of an expression, with its length if it is a string.
func (f *function) elementAt(e ir.Expr) place {
	if e.Type().Element().Kind == ir.Character {
		return f.text(e)
	}
	return f.place(e)
}

// packed is the elements of an array expression, side by side in scratch.
type packed struct {
	place
	extents []*ssa.Value
}

func (f *function) pack(e ir.Expr) packed {
	p, t := packed{extents: f.shape(e)}, e.Type().Element()
	size := f.Int(t.Size)
	if t.Kind == ir.Character {
		f.position = slices.Repeat(value{f.Int(0)}, len(p.extents))
		size, f.position = f.text(e).length, nil
	}
	total := size
	for _, extent := range p.extents {
		total = f.Op(ssa.Mul, total, extent)
	}
	if p.place = f.scratch(total, t); t.Kind == ir.Character {
		p.length = size
	}
	f.eachElement(p.extents, func() { f.move(f.packedElement(p), f.elementAt(e)) })
	return p
}

func (f *function) packedElement(p packed) place {
	index, size := f.Int(0), p.length
	for i, extent := range slices.Backward(p.extents) {
		index = f.Op(ssa.Add, f.Op(ssa.Mul, index, extent), f.position[i])
	}
	if size == nil {
		size = f.Int(p.t.Size)
	}
	return f.step(p.place, index, size, p.t)
}

func (f *function) unpack(e ir.Expr, p packed) {
	f.eachElement(p.extents, func() { f.move(f.elementAt(e), f.packedElement(p)) })
}

func (f *function) assignArray(target, source ir.Expr) {
	if v := ir.VarOf(target); v != nil && isDeferred(v.Type) && source.Type().Kind == ir.Array {
		f.refuse("an assignment that may allocate %s; write %[1]s(:) if it does not", v.Name)
	}
	f.freeingTemps(func() {
		f.withScalars([]ir.Expr{target, source}, func() {
			if f.mayDisturb(target, source) {
				f.unpack(target, f.pack(source))
			} else {
				f.eachElement(f.shape(target), func() { f.move(f.elementAt(target), f.elementAt(source)) })
			}
		})
	})
}

// mayDisturb reports whether storing an element of target may change a later one of source.
func (f *function) mayDisturb(target, source ir.Expr) bool {
	written := rootOf(target)
	if source.Type().Kind != ir.Array || ir.VarOf(target) != nil && ir.VarOf(target) == ir.VarOf(source) {
		return false
	}
	return ir.Contains(source, func(e ir.Expr) bool {
		v := ir.VarOf(e)
		return v != nil && v.Storage != nil && v.Type.Kind == ir.Array &&
			(v.Storage == written.Storage || v.Address != nil || written.Address != nil || f.facts.MayHaveAlias(f.code, written))
	})
}

func (f *function) allocatable(e ir.Expr) *ir.Var {
	v := ir.VarOf(e)
	switch {
	case v == nil || !isDeferred(v.Type):
		refuse(e.At().Span, "this part of an ALLOCATE or a DEALLOCATE")
	case f.region != nil && f.region.isShared[f.hiddenVar(v, address)]:
		refuse(e.At().Span, "a change to the allocation of an array that threads share")
	}
	return v
}

// startAllocation clears the STAT= of an ALLOCATE or a DEALLOCATE, and returns its other operands.
func (f *function) startAllocation(s *ir.Opaque) []ir.Expr {
	if s.Status == nil {
		return s.Operands
	}
	f.store(f.place(s.Status), value{f.Int(0)})
	return s.Operands[:len(s.Operands)-1]
}

// noMemory is the STAT= that gfortran gives when an allocation fails.
const noMemory = 5014

// allocate takes each array followed by its bounds.
func (f *function) allocate(s *ir.Opaque) {
	for operands := f.startAllocation(s); len(operands) > 0; {
		v := f.allocatable(operands[0])
		for i, upper := range operands[1 : 1+len(v.Type.Dims)] {
			lower := f.Int(1)
			if bounds, ok := upper.(*ir.Triplet); ok {
				lower, upper = f.integer(bounds.Lo), bounds.Hi
			}
			f.setHidden(v, firstBound+role(2*i), lower)
			f.setHidden(v, firstBound+role(2*i+1), f.integer(upper))
		}
		if size := f.bytesOfArray(f.variable(v)); s.Status == nil {
			f.setHidden(v, address, f.malloc(size))
		} else {
			start := f.library("malloc", f.Max(size, f.Int(1)))
			f.setHidden(v, address, start)
			f.when(f.With(ssa.Eq, start, 0), func() { f.store(f.place(s.Status), value{f.Int(noMemory)}) })
		}
		operands = operands[1+len(v.Type.Dims):]
	}
}

func (f *function) setHidden(v *ir.Var, r role, x *ssa.Value) {
	f.store(f.variable(f.hiddenVar(v, r)), value{x})
}

func (f *function) release(v *ir.Var) {
	f.library("free", f.hidden(v, address))
	f.setHidden(v, address, f.Int(0))
}

// bytesOfArray returns the size of a whole variable, which need not be an array.
func (f *function) bytesOfArray(p place) *ssa.Value {
	switch {
	case p.t.Kind == ir.Character:
		return p.length
	case p.t.Kind != ir.Array || !f.isFortran():
		return f.sizeOf(p.t)
	}
	dims := f.dimensions(p)
	size := dims[0].stride
	for _, dim := range dims {
		size = f.Op(ssa.Mul, size, f.Max(f.count(dim.lower, f.boundOr(nil, dim.upper)), f.Int(0)))
	}
	return size
}

// reduction lowers SUM and its kin over all the elements of an array.
func (f *function) reduction(e *ir.Intrinsic, t *ir.Type, operator string) value {
	if len(e.Args) > 1 && e.Name != "dot_product" {
		refuse(e.Span, "%s with DIM or MASK", e.Spelling)
	}
	total := f.keep(f.identity(operator, t), t)
	f.withScalars(e.Args, func() {
		f.eachElement(f.shape(e.Args[0]), func() {
			x := f.valueAs(e.Args[0], t)
			if e.Name == "dot_product" {
				x = f.arithmetic(ir.Mul, f.conjugate(x, t), f.valueAs(e.Args[1], t), t)
			}
			f.store(total, f.combine(operator, f.load(total), x, t))
		})
	})
	return f.load(total)
}
