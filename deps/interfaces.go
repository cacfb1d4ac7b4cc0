package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file binds the arguments that need an explicit interface, and steps over a call of which only that is known.

// bindStorage binds a dummy argument to a designator.
func (w *walker) bindStorage(bound *argument, param *ir.Var) {
	if ir.IsArray(bound.expr) {
		w.bindSection(bound, w.section(bound.expr), param)
		return
	}
	w.bindPlace(bound, w.locate(bound.expr), param)
	if param.Type.Kind == ir.Array {
		bound.actual.location = bound.place.somewhere() // the callee goes on from an element
		return
	}
	isComponent := bound.place.inRecord && bound.place.size == param.Type.Size
	bound.actual = standIn{section{location: bound.place}, bytesOf(param.Type)}
	bound.isConfined = isComponent || syntax.IsDerived(param.Type)
}

func (w *walker) bindSection(bound *argument, s section, param *ir.Var) {
	element, isWholeArray := param.Type.Element(), isWholeName(bound.expr)
	takesShape, isVector := syntax.HasDescriptor(param.Type), len(s.axes) == 1 && len(param.Type.Dims) == 1
	bound.actual = standIn{s, bytesOf(element)}
	if !takesShape && !isVector {
		bound.actual.location = s.somewhere() // the callee has subscripts of its own
	}
	areRecords := syntax.IsDerived(s.t) || syntax.IsDerived(element)
	isDense := s.isDense() && (!areRecords || s.size == bound.actual.element)
	// Old code may run on past a piece of a column, or past the declared end of an array.
	bound.isConfined = takesShape || isVector && (!isDense || s.axes[0].isWhole && !isWholeArray)
	switch {
	case !isDense:
		w.bindPlace(bound, s.somewhere(), param)
	case isWholeArray && !takesShape && len(s.dims) == len(s.axes):
		w.bindPlace(bound, location{origin: s.address(w.table), size: unsized, t: bound.expr.Type()}, param)
	default:
		w.bindPlace(bound, s.location, param)
	}
	if (!takesShape || param.Contiguous) && !isContiguous(bound.expr) {
		bound.copied = &s
	}
}

// isContiguous reports whether a compiler can see that an array has no gaps, and so passes it without a copy.
func isContiguous(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Ref:
		hasStrides := e.Var.Pointer || syntax.IsAssumedShape(e.Var)
		if e.Var.Selector != nil && syntax.IsDesignator(e.Var.Selector) {
			return isContiguous(e.Var.Selector)
		}
		return e.Var.Contiguous || !hasStrides
	case *ir.Member:
		return e.Base.Type().Kind != ir.Array && (e.Field.Contiguous || !e.Field.Pointer)
	case *ir.Index:
		isPart := func(sub ir.Expr) bool {
			triplet, ok := sub.(*ir.Triplet)
			return !ok || triplet.Lo != nil || triplet.Hi != nil || triplet.Step != nil
		}
		i := slices.IndexFunc(e.Subs, isPart)
		if i < 0 {
			return isContiguous(e.Base)
		}
		triplet, ok := e.Subs[i].(*ir.Triplet)
		isRun := ok && triplet.Step == nil || !ir.IsArray(e.Subs[i])
		return isRun && !slices.ContainsFunc(e.Subs[i+1:], ir.IsArray) && isContiguous(e.Base)
	}
	return false
}

// bindDescriptor returns what a call passes for the descriptor of an allocatable or a pointer.
func (w *walker) bindDescriptor(arg ir.Expr, param *ir.Var) argument {
	bound := argument{address: w.constants.Address.Poly(), expr: arg}
	switch {
	case ir.IsDeferred(arg) && ir.IsPointer(arg) == param.Pointer:
		at := w.locateDescriptor(arg)
		w.bindPlace(&bound, at, w.objects.DescriptorOf(param).Vars[0])
		bound.actual, bound.isConfined = standIn{section{location: at}, at.size}, true
	case ir.Is[*ir.Absent](arg):
		bound.value = bound.address
	default:
		bound.value = w.pointerValue(ir.Binding{Object: ir.NewRef(param), Source: arg})
	}
	return bound
}

// isPresent returns the value of PRESENT for the dummy argument that gets arg.
func (w *walker) isPresent(arg ir.Expr) sym.Poly {
	switch v := ir.VarOf(arg); {
	case ir.Is[*ir.Absent](arg):
		return sym.Int(0)
	case ir.IsDeferred(arg) || ir.Is[*ir.Intrinsic](arg) || ir.HasEffects(arg):
		return w.fresh(ir.Bool) // a pointer with no target counts as absent
	case v != nil && v.Omittable:
		return w.table.Symbol(presence{w.objectOf(v)}).Poly()
	}
	return sym.Int(1)
}

// passedShape returns what a call makes of a symbol for a bound in its callee.
func (w *walker) passedShape(a *sym.Atom, callee *routineFacts, arguments map[*object]argument) sym.Poly {
	if host := callee.code.Host; host != nil && dimensionIn(host.Vars, a.Tag) != nil {
		return a.Poly()
	}
	for _, param := range callee.parameters() {
		if param == nil || !syntax.IsAssumedShape(param) {
			continue
		}
		for k, along := range arguments[w.objectOf(param)].actual.axes {
			if k < len(param.Type.Dims) && a.Tag == (extentOf{&param.Type.Dims[k]}) {
				return along.count
			}
		}
	}
	return w.fresh(ir.Int64)
}

// placeInCaller gives a callee's access through an argument the subscripts of the caller's array.
func (w *walker) placeInCaller(a *access, bound argument) {
	if bound.isConfined {
		if l, ok := bound.actual.through(w.table, a.location, bound.address); ok {
			a.location = l
			return
		}
	}
	switch {
	case bound.isConfined && (bound.vague || a.size == 0):
		w.spread(a, bound.actual.section)
		a.partial = true
	case bound.vague:
		a.location = bound.place
	default:
		a.location = w.reshaped(a, bound)
	}
}

// copyInAndOut allows for the compiler's own copy of an array that may have gaps.
func (w *walker) copyInAndOut(call *ir.Call, i int, s section) {
	first := len(w.accesses)
	w.sweep(s, false, call.Args[i])
	if w.MayDefineArg(call, i) {
		s.partial = true
		w.sweep(s, true, call.Args[i])
	}
	w.markCall(call, first)
}

// markCall says that a call makes the accesses from a position on, but for those that find its arguments.
func (w *walker) markCall(call *ir.Call, first int) {
	for _, a := range w.accesses[first:] {
		if a.expr == call || slices.Contains(call.Args, a.expr) {
			a.call = call
		}
	}
}

// enterScope does what the start and the end of its scope do to a variable.
func (w *walker) enterScope(v *ir.Var) {
	name := ir.NewRef(v)
	switch t := v.Type.Element(); {
	case syntax.IsFinalized(v):
		w.touchEverything(Unmodelled, name)
	case !syntax.IsDummy(v) || v.Intent != ir.IntentOut:
	case v.Allocatable:
		w.reallocate(name, ir.Deallocates)
	case t.Deep || t.Initialized:
		s := w.section(name)
		s.partial = true
		w.sweep(s, true, name)
	}
}

// isPure reports whether a call's interface limits what it does.
func isPure(call *ir.Call) bool {
	doesMore := func(param *ir.Var) bool { return param == nil || syntax.IsFinalized(param) }
	return call.Interface != nil && call.Interface.Pure && !slices.ContainsFunc(call.Interface.Params, doesMore)
}

// callPure steps over a pure call with no summary. It may read whatever an unknown routine may.
func (w *walker) callPure(call *ir.Call) sym.Poly {
	if binding, ok := call.Callee.(*ir.Member); ok && binding.Field.Binding {
		w.section(binding.Base)
	} else {
		w.read(call.Callee)
	}
	first := len(w.accesses)
	for _, arg := range call.Args {
		w.read(arg)
	}
	if !call.Interface.Simple {
		w.record(location{partial: true}, false, call)
	}
	for i, param := range call.Interface.Params {
		isDefinable := param.Intent != ir.IntentIn && param.Storage.Class != ir.Automatic
		if isDefinable && call.Interface.Result == nil && syntax.IsDesignator(call.Args[i]) {
			w.define(call.Args[i], param)
		}
	}
	w.markCall(call, first)
	return w.fresh(call.T)
}

// define does all that a pure subroutine may do to an argument.
func (w *walker) define(arg ir.Expr, param *ir.Var) {
	if param.Pointer || syntax.HoldsPointer(param.Type) {
		w.mayWrite(location{origin: w.fresh(alias.Descriptor)}, arg)
	}
	s := w.section(arg)
	if param.Type.Kind == ir.Array && !ir.IsArray(arg) {
		s.location = s.somewhere()
	}
	s.partial = true
	w.sweep(s, true, arg)
	if (param.Pointer || param.Allocatable) && ir.IsDeferred(arg) {
		w.mayWrite(w.locateDescriptor(arg), arg)
	}
}
