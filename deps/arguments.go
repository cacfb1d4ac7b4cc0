package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// passesCleanly reports whether each argument is what its parameter takes it for.
func (p *Program) passesCleanly(call *ir.Call, callee *routineFacts) bool {
	if call.Elemental {
		return false
	}
	for i, param := range callee.parameters() {
		if param != nil && !p.fitsParameter(call, i, callee) {
			return false
		}
	}
	return true
}

func (p *Program) fitsParameter(call *ir.Call, i int, callee *routineFacts) bool {
	param, arg := callee.parameters()[i], call.Args[i]
	isArray := param.Type.Kind == ir.Array
	isByValue := i < len(call.ByValue) && call.ByValue[i]
	switch {
	case param.Storage == nil:
		return false
	case call.Interface != nil && p.FileOf(callee.code).Language == ir.Fortran:
		return agrees(call.Interface.Params[i], param) && (ir.Is[*ir.Absent](arg) || arg.Type().Kind != ir.Unknown)
	case param.Optional || isByValue:
		return false
	case p.passesAddress(call, callee.code, param):
		return callee.staysNear()
	case param.Storage.Class == ir.Automatic:
		getsAddress := call.ByReference && p.FileOf(callee.code).Language == ir.C
		fits := ir.SameScalar(param.Type, arg.Type()) || passesNull(arg, param) || isPromoted(arg, param, callee.code)
		return fits && !getsAddress
	case param.Storage.Class != ir.Reference || syntax.HasDescriptor(param.Type):
		return false
	case call.ByReference:
		// Given a member of COMMON for an array, the callee may run on into the members that follow.
		return !(isArray && isScalarVar(arg) && syntax.IsGlobal(ir.VarOf(arg)))
	}
	return arg.Type().Kind == ir.Pointer
}

// agrees reports whether a dummy argument is passed as the caller's interface says.
func agrees(declared, param *ir.Var) bool {
	if !syntax.HasStorage(declared) || param.Type.Element().Kind == ir.Unknown {
		return false
	}
	hasOwnStorage := param.Storage.Class != ir.Indirect || param.Pointer
	sameShape := syntax.HasDescriptor(declared.Type) == syntax.HasDescriptor(param.Type)
	// One file may see a module that the other has to guess at.
	s, t := declared.Type.Element(), param.Type.Element()
	sameLayout := s.KindUnseen == t.KindUnseen && (s.Size == t.Size || s.Kind == ir.Character)
	return hasOwnStorage && sameShape && sameLayout && declared.Storage.Class == param.Storage.Class
}

// passesNull allows for the plain 0 that old C passes to a function with no prototype.
func passesNull(arg ir.Expr, param *ir.Var) bool { return param.Type.Kind == ir.Pointer && isNull(arg) }

// isPromoted reports whether a double goes to a float of a C function that has no prototype, and so expects one.
func isPromoted(arg ir.Expr, param *ir.Var, callee *ir.Routine) bool {
	areReal := arg.Type().Kind == ir.Real && param.Type.Kind == ir.Real
	return areReal && arg.Type().Size == 8 && param.Type.Size == 4 && callee.Type != nil && callee.Type.Params == nil
}

// passesAddress reports whether a call from Fortran gives an address to a pointer of C.
func (p *Program) passesAddress(call *ir.Call, callee *ir.Routine, param *ir.Var) bool {
	return call.ByReference && param.Type.Kind == ir.Pointer && p.FileOf(callee).Language == ir.C
}

// staysNear reports whether a routine touches only named storage and what its
// parameters point to. Fortran's variables are out of reach of any other pointer.
func (r *routineFacts) staysNear() bool {
	return !slices.ContainsFunc(r.summary.accesses, func(a *access) bool {
		if a.base() == nil || a.write && a.t != nil && a.t.Element().Kind == ir.Pointer {
			return true
		}
		pointer, ok := a.base().Tag.(entry)
		return objectAt(a.base()) == nil && !(ok && slices.Contains(r.code.Params, pointer.Vars[0]))
	})
}

// argument is what a call passes for one parameter.
type argument struct {
	// address is where a dummy argument lies; value is what it holds on entry.
	address, value sym.Poly
	expr           ir.Expr
	// vague is set for a section or a substring, whose layout is not followed:
	// any access to it is one to the whole.
	vague bool
	// place is the storage passed, in the caller's subscripts.
	place location
	// actual is the same as a section. It has no size where the callee's subscripts are not the section's.
	// isConfined is set if the callee is sure to stay inside it.
	actual     standIn
	isConfined bool
	// copied is set if the callee may get a copy of this section.
	copied   *section
	presence sym.Poly
}

func (w *walker) bindArguments(call *ir.Call, callee *routineFacts) map[*object]argument {
	arguments := map[*object]argument{}
	for i, param := range callee.parameters() {
		arg := call.Args[i]
		if param == nil {
			continue
		}
		bound := argument{address: w.constants.Address.Poly(), expr: arg}
		bound.actual.origin = bound.address
		byAddress := w.passesAddress(call, callee.code, param)
		if param.Allocatable || param.Pointer {
			arguments[w.objects.DescriptorOf(param)] = w.bindDescriptor(arg, param)
		}
		switch {
		case param.Pointer:
		case syntax.IsDummy(param) && !call.ByReference:
			w.bindPlace(&bound, location{origin: w.value(arg), size: unsized}, param)
		case syntax.IsDummy(param) && syntax.IsDesignator(arg):
			w.bindStorage(&bound, param)
		case byAddress && syntax.IsDesignator(arg):
			w.bindPlace(&bound, w.locate(arg), param)
		case passesNull(arg, param) && !call.ByReference:
			bound.value = w.constants.Address.Poly() // whatever the callee does through it is never done
		case param.Type.Kind == ir.Pointer && arg.Type().Kind == ir.Pointer && !call.ByReference:
			bound = w.pointerArgument(arg)
		default:
			bound.value = w.value(arg)
			if !ir.SameScalar(arg.Type(), param.Type) {
				bound.value = w.fresh(param.Type)
			}
		}
		if byAddress {
			bound.value = bound.address
		}
		if param.Omittable {
			bound.presence = w.isPresent(arg)
		}
		arguments[w.objectOf(param)] = bound
	}
	return arguments
}

// pointerArgument evaluates a pointer of C. If that is the address of an element, or an array, its place is known.
func (w *walker) pointerArgument(arg ir.Expr) argument {
	var target ir.Expr
	switch e := withoutPointerCasts(arg).(type) {
	case *ir.AddressOf:
		target = e.X
	default:
		target = e
		if e.Type().Kind != ir.Array {
			value := w.value(arg)
			return argument{address: value, value: value, expr: arg}
		}
	}
	for syntax.IsDesignator(ir.Bare(target)) && target.Type().Kind == ir.Array && len(target.Type().Dims) == 1 {
		first := []ir.Expr{ir.NewInt(0, ir.Int32)}
		target = &ir.Index{Typed: ir.Typed{T: target.Type().Elem}, Base: target, Subs: first}
	}
	l := w.locate(target)
	if l.size == 0 {
		value := l.origin.Add(w.fresh(ir.Int64))
		return argument{address: value, value: value, expr: arg}
	}
	value := l.address(w.table)
	return argument{address: value, value: value, expr: arg, place: l}
}

// withoutPointerCasts returns the pointer or the array that a pointer was converted from.
func withoutPointerCasts(e ir.Expr) ir.Expr {
	for {
		convert, ok := ir.Bare(e).(*ir.Convert)
		if !ok || convert.X.Type().Kind != ir.Pointer && convert.X.Type().Kind != ir.Array {
			return ir.Bare(e)
		}
		e = convert.X
	}
}

func (w *walker) bindPlace(bound *argument, l location, param *ir.Var) {
	bound.address = l.address(w.table)
	bound.place = l
	bound.vague = l.size == 0 || l.partial
	l.t = param.Type
	l.size = param.Type.Size
	if bound.vague {
		l.size = 0
		bound.address = w.constants.Address.Poly()
		bound.place = l.somewhere()
	}
	bound.value = w.load(l)
}

// parameterAt returns the parameter through which a summary's access is made, or nil.
func parameterAt(base *sym.Atom) *object {
	if base != nil {
		if pointer, ok := base.Tag.(entry); ok {
			return pointer.object
		}
	}
	return objectAt(base)
}

// reshaped returns an access of a callee, made through a passed element, in the
// subscripts of the caller's array. That is exact where the two have the same
// strides and no sum of subscripts leaves its bounds. Otherwise the access stays
// an offset from the element's address, which is as right and proves less.
//
//	CALL F(A(1,J)), with X(I) in F       =>       A(I,J), where &A(1,J) + 4*(I-1) would be less telling
func (w *walker) reshaped(a *access, bound argument) location {
	t, passed := w.table, bound.place
	if len(passed.dims) == 0 || len(a.dims) > len(passed.dims) {
		return a.location
	}
	member, element := a.origin.Sub(bound.address), passed.dims[0].stride
	isInElement := member.IsConst() && element.IsConst() && 0 <= member.Const && member.Const+a.size <= element.Const
	if a.size <= 0 || !isInElement {
		return a.location
	}
	l := a.location
	l.origin = passed.origin.Add(member)
	l.inRecord = l.inRecord || passed.inRecord
	l.dims = slices.Clone(passed.dims)
	for i, d := range a.dims {
		own := &l.dims[i]
		if !d.stride.Equal(own.stride) {
			return a.location
		}
		aligned := own.sub.Is(0) && d.bounded && d.extent.Equal(own.extent)
		own.sub = own.sub.Add(d.sub)
		if aligned || d.sub.Is(0) {
			continue
		}
		if i == len(l.dims)-1 {
			own.bounded = false
		} else if within := own.isInside(t); within != sym.True && !t.Implies(a.guard, within) {
			return a.location
		}
	}
	return l
}

// ownConstant returns the routine's own name for a configurable constant of a
// callee, so that sizes which both take from one included file are seen to agree.
func (r *routineFacts) ownConstant(constant *ir.Var) *ir.Var {
	if r.constantsByName == nil {
		r.constantsByName = map[string]*ir.Var{}
		learn := func(v *ir.Var) {
			if v.Configurable && r.constantsByName[v.Name] == nil {
				r.constantsByName[v.Name] = v
			}
		}
		ir.Vars(r.code.Body, learn)
		for _, v := range r.code.Vars {
			learn(v)
			syntax.VisitBounds(v.Type, learn)
		}
	}
	if own := r.constantsByName[constant.Name]; own != nil && sameDefinition(own, constant) {
		return own
	}
	return constant
}

// sameDefinition reports whether two constants are equal whatever the configuration.
func sameDefinition(a, b *ir.Var) bool {
	if a == b {
		return true
	}
	x, okX := ir.IntValue(a.Value)
	y, okY := ir.IntValue(b.Value)
	if !okX || !okY || x != y || a.Name != b.Name || a.Configurable != b.Configurable {
		return false
	}
	if !a.Configurable {
		return true
	}
	s, t := a.Decl.Source, b.Decl.Source
	sameText := s == t || s != nil && t != nil && slices.Equal(s.Text, t.Text)
	samePlace := sameText && a.Decl.Start == b.Decl.Start
	return samePlace && slices.EqualFunc(constantsIn(a.Value), constantsIn(b.Value), sameDefinition)
}

func constantsIn(e ir.Expr) (constants []*ir.Var) {
	ir.Inspect(e, func(x ir.Expr) bool {
		if v := ir.VarOf(x); v != nil {
			constants = append(constants, v)
		}
		return true
	})
	return constants
}
