package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file passes the results of Fortran's functions, as gfortran does.
//
//	number, record           as C returns it
//	string                   the caller passes its address and its length
//	array                    the caller passes a descriptor of it, and the length of a string
//	allocatable or pointer   the handle: returned if it is of a scalar or is polymorphic; otherwise the
//	                         caller passes its address, and then a length or the address of a deferred one

// returnsHandle reports whether a result that is allocatable or a pointer comes back as a value.
func returnsHandle(v *ir.Var) bool {
	elem := v.Type.Element()
	return hasHandle(v) && (elem.Polymorphic || v.Type.Kind != ir.Array && elem.Kind != ir.Character)
}

// beginResult starts the list of arguments. It returns the type that comes back, and what makes a place of that.
func (a *actuals) beginResult() (list *arguments, returned *ir.Type, finish func(value) place) {
	e := a.call
	var declared *ir.Var
	if e.Interface != nil {
		declared = e.Interface.Result
	}
	t := a.typeOf(e)
	if t.Kind != ir.Void {
		a.checkType(t, "the result of this function")
	}
	switch {
	case declared != nil && hasHandle(declared):
		return a.beginHandleResult(declared)
	case t.Kind == ir.Array || t.Kind == ir.Character:
		result := a.roomForResult(declared)
		list = &arguments{function: a.function}
		if t.Kind == ir.Array {
			list.add(a.descriptor(result))
		} else {
			list.add(a.address(result))
		}
		if result.length != nil {
			list.add(result.length)
		}
		return list, voidType, func(value) place { return result }
	case t.Kind == ir.Struct:
		result := a.newArray(place{t: t}, nil)
		list, _ = a.beginCall(t, &result)
		a.later(func() { a.releaseParts(result) })
		return list, t, func(value) place { return result }
	}
	list, _ = a.beginCall(t, nil)
	return list, t, func(x value) place {
		if t.Kind == ir.Void {
			return place{}
		}
		return a.keep(x, t)
	}
}

func (a *actuals) beginHandleResult(declared *ir.Var) (list *arguments, returned *ir.Type, finish func(value) place) {
	if elem := declared.Type.Element(); elem.Kind == ir.Character && isSizedAtRunTime(elem) {
		a.refuse("an allocatable or pointer result whose length depends on the arguments")
	}
	h := a.newHandle(declared)
	if declared.Allocatable {
		a.later(func() { a.release(h) })
	}
	finish = func(value) place { return a.held(h) }
	if returnsHandle(declared) {
		list, _ = a.beginCall(h.cell.t, &h.cell)
		return list, h.cell.t, finish
	}
	list = &arguments{function: a.function}
	if list.add(a.address(h.cell)); h.lengthCell != nil {
		list.add(a.address(*h.lengthCell))
	} else if hasLength(h.t) {
		list.add(a.sizeOf(h.t.Element()))
	}
	return list, voidType, finish
}

// roomForResult returns a temporary for a string or an array. The declaration is nil if it is not known.
func (a *actuals) roomForResult(declared *ir.Var) place {
	t := a.typeOf(a.call)
	if declared == nil || hasDeferredLength(declared.Type) {
		if dummy := ir.VarOf(a.call.Callee); dummy != nil && t.Len == nil {
			return a.newText(a.hidden(dummy, length))
		}
		return a.newText(a.sizeOf(t))
	}
	if a.call.Interface.BindC {
		a.refuse("a BIND(C) function that gives a character")
	}
	model, extents := place{t: t.Element()}, value{}
	a.withDummies(func() {
		if elem := declared.Type.Element(); elem.Kind == ir.Character {
			model.length = a.declaredLengthNow(elem)
		}
		for _, dim := range declared.Type.Dims {
			extents = append(extents, a.extent(dimension{lower: a.integer(dim.Lower), upper: a.integer(dim.Upper)}))
		}
	})
	return a.newOwner(model, extents)
}

func (f *function) declaredLengthNow(t *ir.Type) *ssa.Value {
	if !isSizedAtRunTime(t) {
		return f.Int(t.Size)
	}
	return f.Max(f.integer(t.Len), f.Int(0))
}

// withDummies runs evaluate with the callee's dummy arguments standing for the actual ones.
func (a *actuals) withDummies(evaluate func()) {
	var restores []func()
	params := slices.DeleteFunc(slices.Clone(a.call.Interface.Params), func(v *ir.Var) bool { return v == nil })
	for _, v := range params {
		if p, ok := a.places[v]; ok {
			restores = append(restores, a.rebind(v, p))
		} else if h, ok := a.handles[v]; ok {
			if restores = append(restores, a.rebind(a.cellVar(v, address), h.cell)); h.lengthCell != nil {
				restores = append(restores, a.rebind(a.cellVar(v, length), *h.lengthCell))
			}
		} else {
			absent := place{base: a.Int(0), align: max(v.Type.Align, 1), length: a.Int(0)}
			restores = append(restores, a.rebind(v, absent))
		}
	}
	a.at(nil, func() {
		for _, v := range params {
			if p, ok := a.places[v]; ok {
				a.bound[v] = a.seenAs(v, p)
			}
		}
		evaluate()
	})
	for _, restore := range slices.Backward(restores) {
		restore()
	}
}

// seenAs returns an actual argument with the length and the bounds that its dummy declares.
func (f *function) seenAs(v *ir.Var, p place) place {
	if elem := v.Type.Element(); elem.Kind == ir.Character && !hasDeferredLength(elem) {
		p.length = f.declaredLengthNow(elem)
	}
	if isAssumedShape(v) {
		return f.startingAt(p, f.starts(v))
	}
	var dims []dimension
	stride := f.elementSize(p)
	for _, declared := range v.Type.Dims {
		dim := dimension{lower: f.integer(declared.Lower), stride: stride}
		if declared.Upper != nil {
			dim.upper = f.integer(declared.Upper)
			stride = f.Op(ssa.Mul, stride, f.extent(dim))
		}
		dims = append(dims, dim)
	}
	return p.withDimensions(dims)
}

// receiveResult takes what a caller passes for the result v. It returns what must wait for the other arguments.
func (f *function) receiveResult(s *slots, v *ir.Var) (finish func()) {
	switch {
	case returnsHandle(v):
		if returnsInMemory(f.cellVar(v, address).Type) {
			f.resultAddress = f.receiveWord(s)
		}
	case hasHandle(v):
		if f.bound[f.cellVar(v, address)] = wordsAt(f.receiveWord(s)); hasDeferredLength(v.Type) {
			f.bound[f.cellVar(v, length)] = wordsAt(f.receiveWord(s))
		} else if hasLength(v.Type) {
			f.receiveWord(s)
		}
	case v.Type.Kind == ir.Array:
		cell := wordsAt(f.receiveWord(s))
		if hasLength(v.Type) {
			f.define(v, length, f.receiveWord(s))
		}
		return func() {
			p := f.described(v, cell)
			for i, dim := range v.Type.Dims {
				p.dims[i].lower, p.dims[i].upper = f.integer(dim.Lower), f.integer(dim.Upper)
			}
			f.bound[v] = p
			f.setDefaults(f.variable(v))
		}
	case v.Type.Kind == ir.Character:
		if f.code.BindC {
			f.refuse("a BIND(C) function that gives a character")
		}
		start, size := f.receiveWord(s), f.receiveWord(s)
		object := &ssa.Object{Name: v.Name, Home: ssa.Borrowed, Escapes: true}
		for _, name := range v.Storage.Vars { // the results of all entries
			f.bound[name] = place{base: start, object: object, align: 1}
			f.define(name, length, size)
		}
		return func() {}
	case returnsInMemory(v.Type):
		f.resultAddress = f.receiveWord(s)
	}
	return func() { f.begin(v, false) }
}

func (f *function) returnResult(v *ir.Var) {
	switch {
	case returnsHandle(v):
		f.returnStruct(f.handleOfVar(v).cell)
	case v.Type.Kind == ir.Array || v.Type.Kind == ir.Character:
		f.returnNothing()
	case v.Type.Kind == ir.Struct:
		f.returnStruct(f.variable(v))
	default:
		f.returnValue(v.Type, f.load(f.variable(v)))
	}
}
