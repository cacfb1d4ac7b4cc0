package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file calls Fortran's procedures as gfortran does. A call passes, in this order: what the result needs;
// an address, a descriptor or a value for each argument; whether each optional value is present; and the length
// of each string.

// actuals is a call whose arguments are being evaluated.
type actuals struct {
	*function
	call *ir.Call
	// passes adds each argument in turn; flags and lengths follow them.
	passes         []func(*arguments)
	flags, lengths value
	// places holds what each dummy stands for, and handles those of allocatable and pointer dummies.
	places  map[*ir.Var]place
	handles map[*ir.Var]handle
	// afterwards copies back what was passed as a copy.
	afterwards []func()
	returns    []arm
}

func isAbsent(e ir.Expr) bool {
	_, ok := e.(*ir.Absent)
	return ok
}

// mayBeAbsent reports whether e has a null address if it is not there.
func mayBeAbsent(e ir.Expr) bool { return ir.VarOf(e) != nil && ir.VarOf(e).Omittable }

func isAssumedShape(v *ir.Var) bool {
	return v.Type.Kind == ir.Array && v.Type.Dims[0].Lower == nil && !hasHandle(v)
}

// resultOf makes a call, and returns its result, which lasts until the temporaries are freed.
func (f *function) resultOf(e *ir.Call) (result place) {
	position := f.position
	if !e.Elemental {
		position = nil
	}
	f.at(position, func() {
		if ieeeName(e) != "" {
			result = f.keep(f.ieeeFunction(e), e.T.Element())
			return
		}
		a := &actuals{function: f, call: e, places: map[*ir.Var]place{}, handles: map[*ir.Var]handle{}}
		for i, arg := range e.Args {
			var dummy *ir.Var
			if e.Interface != nil {
				dummy = e.Interface.Params[i]
			}
			a.evaluate(arg, dummy, i < len(e.ByValue) && e.ByValue[i])
		}
		result = a.invoke()
	})
	return result
}

// callEach lowers the call of an elemental subroutine on arrays.
func (f *function) callEach(e *ir.Call) {
	f.freeingTemps(func() {
		for _, arg := range e.Args {
			if arg.Type().Kind == ir.Array && rootOf(arg) == nil { // a value is all evaluated before anything is stored
				f.remember(arg, f.whole(arg))
			}
		}
		f.prepare(e)
		f.eachElement(f.shape(e), func() { f.resultOf(e) })
	})
}

func (a *actuals) pass(word *ssa.Value) {
	a.passes = append(a.passes, func(list *arguments) { list.add(word) })
}

// evaluate lowers one argument. Its dummy is nil if the interface is implicit.
func (a *actuals) evaluate(arg ir.Expr, dummy *ir.Var, byValue bool) {
	if dummy != nil && dummy.Type.Kind != ir.Function {
		a.checkDummy(dummy, a.call.Interface.BindC)
		byValue = byValue || isValue(dummy)
	}
	switch label, isLabel := arg.(*ir.LabelRef); {
	case isLabel:
		n := int64(len(a.returns) + 1)
		a.returns = append(a.returns, arm{n, n, a.label(label.Label)})
	case byValue:
		a.passValue(arg, dummy)
	case isAbsent(arg), isNull(arg) && dummy != nil && !hasHandle(dummy):
		if a.pass(a.Int(0)); hasLength(dummy.Type) {
			a.lengths = append(a.lengths, a.Int(0))
		}
	case dummy != nil && hasHandle(dummy):
		a.passHandle(arg, dummy)
	case arg.Type().Kind == ir.Function:
		t := arg.Type()
		if dummy != nil {
			t = dummy.Type
		}
		if a.pass(a.addressOf(arg)); hasLength(t) {
			a.lengths = append(a.lengths, a.Int(max(t.Elem.Size, arg.Type().Elem.Size)))
		}
	default:
		a.passObject(arg, dummy)
	}
}

// checkDummy refuses one that is passed in a way that this file does not know.
func (f *function) checkDummy(v *ir.Var, isBindC bool) {
	elem := v.Type.Element()
	switch isDescribed := hasHandle(v) || isAssumedShape(v) || hasDeferredLength(elem); {
	case isBindC && isDescribed:
		f.refuse("%s, which BIND(C) passes by a C descriptor", v.Name)
	case isValue(v) && (elem.Kind == ir.Character || ownsMemory(elem)):
		f.refuse("%s, which has the VALUE attribute and is no plain number or record", v.Name)
	case elem.Polymorphic && v.Type.Kind == ir.Array && !isDescribed:
		f.refuse("%s, a polymorphic array of explicit shape", v.Name)
	}
	f.checkType(v.Type, v.Name)
}

func (a *actuals) passValue(arg ir.Expr, dummy *ir.Var) {
	t, isPresent := a.typeOf(arg), a.Int(1)
	if isAbsent(arg) {
		t = dummy.Type
	}
	p := a.temporary(t)
	switch inner := ir.Bare(arg); {
	case isAbsent(inner):
		isPresent = a.Int(0)
		a.fill(p, 0, a.Int(t.Size))
	case dummy != nil && dummy.Omittable && (mayBeAbsent(inner) || designatesHandle(inner)):
		isPresent = a.With(ssa.Ne, a.referenceOrNull(inner, a.place(inner)), 0)
		a.fill(p, 0, a.Int(t.Size))
		a.when(isPresent, func() { a.move(p, a.place(inner)) })
	default:
		a.move(p, a.place(inner))
	}
	if a.places[dummy] = p; dummy != nil && dummy.Omittable {
		a.flags = append(a.flags, isPresent)
	}
	a.passes = append(a.passes, func(list *arguments) {
		if t.Kind == ir.Struct {
			list.addStruct(p, true)
		} else {
			list.addScalar(a.load(p), t, true)
		}
	})
}

func (a *actuals) passHandle(arg ir.Expr, dummy *ir.Var) {
	var h handle
	isSame := designatesHandle(arg) && ir.IsAllocatable(arg) == dummy.Allocatable &&
		handleSize(arg.Type()) == handleSize(dummy.Type)
	if isSame {
		h = a.handleOf(arg)
	} else if h = a.newHandle(dummy); !isNull(arg) {
		a.point(h, a.target(arg)) // a pointer with INTENT(IN) may be given a target
	}
	a.handles[dummy] = h
	a.pass(a.address(h.cell))
	if dummy.Allocatable && dummy.Intent == ir.IntentOut {
		a.passes = append(a.passes, func(*arguments) { a.when(a.address(h.cell), func() { a.release(h) }) })
	}
	if h.lengthCell != nil {
		a.lengths = append(a.lengths, a.address(*h.lengthCell))
	} else if hasLength(dummy.Type) {
		a.lengths = append(a.lengths, a.heldLength(h))
	}
}

func (a *actuals) passObject(arg ir.Expr, dummy *ir.Var) {
	p := a.reference(arg)
	start := a.referenceOrNull(arg, p)
	isDescribed := dummy != nil && isAssumedShape(dummy)
	if p.t.Kind == ir.Array {
		needsCopy := a.hasGaps(p)
		if isDescribed && !dummy.Contiguous {
			needsCopy = a.hasSplitStride(p)
		}
		if p.table != nil && (dummy == nil || !dummy.Type.Element().Polymorphic) {
			p = a.declaredParts(p)
			needsCopy = a.hasGaps(p)
		}
		p = a.packedIf(needsCopy, p, isDefinable(arg) && (dummy == nil || dummy.Intent != ir.IntentIn))
		start = a.address(p)
	}
	switch a.places[dummy] = p; {
	case dummy != nil && dummy.Type.Element().Polymorphic:
		h := a.newHandle(dummy)
		p.span = nil
		a.point(h, p)
		a.pass(a.unlessNull(dummy, start, a.address(h.cell)))
		return
	case isDescribed:
		a.pass(a.unlessNull(dummy, start, a.descriptor(p)))
	default:
		a.pass(start)
	}
	if text, ok := arg.(*ir.StringConst); p.t.Element().Kind == ir.Character && !(ok && text.Hollerith) {
		a.lengths = append(a.lengths, p.length)
	}
}

// declaredParts returns the part of each element of a polymorphic array that its declared type has.
func (f *function) declaredParts(p place) place {
	return f.partOfEach(p, func(element place) place {
		plain := *element.t
		plain.Polymorphic, element.table = false, nil
		return element.at(0, &plain)
	})
}

// unlessNull returns what is passed for an object at start, which is nothing if an optional one is not there.
func (f *function) unlessNull(dummy *ir.Var, start, passed *ssa.Value) *ssa.Value {
	if !dummy.Omittable {
		return passed
	}
	return f.Op(ssa.Select, start, passed, f.Int(0))
}

// referenceOrNull returns the address of p, which e has given, or null if e is absent.
func (f *function) referenceOrNull(e ir.Expr, p place) *ssa.Value {
	switch {
	case mayBeAbsent(e) && !hasHandle(ir.VarOf(e)):
		return f.Op(ssa.Select, f.isPresent(ir.VarOf(e)), f.address(p), f.Int(0))
	case f.position != nil && designatesHandle(e):
		return f.Op(ssa.Select, f.whole(e).base, f.address(p), f.Int(0))
	}
	return f.address(p)
}

// reference returns the storage that an actual argument passes.
func (f *function) reference(arg ir.Expr) place {
	t, root := f.typeOf(arg), rootOf(arg)
	_, isCall := spelledOut(arg).(*ir.Call)
	if !t.IsScalar() || f.cachedValues[arg] == nil && (root != nil && root.Storage != nil || isCall) {
		return f.elementAt(arg)
	}
	x := f.value(arg)
	if bytes, ok := bytesOf(x, t.Size); ok {
		return f.placeIn(f.literal(bytes, t.Align), t)
	}
	return f.keep(x, t)
}

// packedIf returns p or, if a condition holds at run time, a contiguous copy, which is copied back if it is changed.
func (a *actuals) packedIf(condition *ssa.Value, p place, isChanged bool) place {
	if condition.IsInt(0) {
		return p
	}
	condition = a.Op(ssa.And, condition, a.With(ssa.Ne, a.address(p), 0))
	start, copied := a.keep(value{a.address(p)}, ir.Int64), p.first()
	copied.offset, copied.object = 0, nil
	a.when(condition, func() { a.store(start, value{a.malloc(a.bytesOfArray(p))}) })
	copied.base = a.load(start)[0]
	copied = a.startingAt(a.laidOut(copied, a.extents(p)), a.lowerBounds(p))
	a.when(condition, func() { a.eachPair(copied, p, a.move) })
	a.afterwards = append(a.afterwards, func() {
		a.when(condition, func() {
			if isChanged {
				a.eachPair(p, copied, a.move)
			}
			a.library("free", copied.base)
		})
	})
	passed := copied
	passed.dims, passed.isStrided = slices.Clone(copied.dims), true
	for i, dim := range p.dims {
		passed.dims[i].stride = a.Op(ssa.Select, condition, copied.dims[i].stride, dim.stride)
	}
	return passed
}

// invoke makes the call, and returns the result.
func (a *actuals) invoke() place {
	e := a.call
	callee := a.calleeOf(e)
	list, t, finish := a.beginResult()
	for _, pass := range a.passes {
		pass(list)
	}
	list.add(a.flags...)
	if list.add(a.lengths...); a.needsHost(e.Callee) {
		list.values = append(list.values, a.hostBlock())
		list.places = append(list.places, ssa.Place{Register: chainRegister})
	}
	if a.returns != nil {
		t = ir.Int32
	}
	x := list.callFor(callee, t, list.result, false)
	for _, restore := range a.afterwards {
		restore()
	}
	if a.returns != nil {
		next := a.NewBlock()
		a.dispatch(x[0], a.returns, next)
		a.Block = next
	}
	return finish(x)
}

func (f *function) calleeOf(e *ir.Call) *ssa.Value {
	if ref, ok := e.Callee.(*ir.RoutineRef); ok {
		return f.Addr(f.routineObject(ref))
	}
	return f.addressOf(e.Callee)
}
