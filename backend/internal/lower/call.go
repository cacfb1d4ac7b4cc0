package lower

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// routineObject returns the function that a name stands for.
func (f *function) routineObject(e *ir.RoutineRef) *ssa.Object {
	if name, isIntrinsic := strings.CutPrefix(e.Symbol, "_gfortran_"); isIntrinsic && f.isFortran() {
		return f.symbol(specificFunction(name, e.Span))
	}
	return f.function(strings.TrimPrefix(e.Symbol, "__builtin_"), e.Name)
}

func (f *function) callee(e ir.Expr) *ssa.Value {
	if e.Type().Kind == ir.Function {
		return f.addressOf(e)
	}
	return f.value(e)[0]
}

// call lowers a call. A struct or a string that it gives is put in result.
func (f *function) call(e *ir.Call, result *place) (x value) {
	ref, _ := e.Callee.(*ir.RoutineRef)
	switch {
	case e.NeedsInterface:
		refuse(e.Span, "a call that leaves out an argument, or passes an array with its shape")
	case e.T.Kind == ir.Array || e.T.Kind == ir.Unknown:
		refuse(e.Span, "a function whose result is %s", describe(e.T))
	case e.ByReference:
		position := f.position
		f.position = nil
		f.freeingTemps(func() {
			if ref != nil && strings.HasPrefix(ref.Symbol, "_gfortran_") {
				x = f.runtimeCall(e, strings.TrimPrefix(ref.Symbol, "_gfortran_"), result)
			} else {
				x = f.callByReference(e, result)
			}
		})
		f.position = position
		return x
	case ref != nil:
		if x, isBuiltin := f.builtin(e, ref.Symbol); isBuiltin {
			return x
		}
	}
	return f.callByValue(e, result)
}

func (f *function) callByValue(e *ir.Call, result *place) value {
	signature := e.Callee.Type()
	if signature.Kind == ir.Pointer {
		signature = signature.Elem
	}
	callee := f.callee(e.Callee)
	a, result := f.beginCall(e.T, result)
	for i, arg := range e.Args {
		if named := !signature.Variadic || i < len(signature.Params); arg.Type().Kind == ir.Struct {
			a.addStruct(f.place(arg), named)
		} else {
			a.addScalar(f.value(arg), arg.Type(), named)
		}
	}
	return a.callFor(callee, e.T, result, false)
}

func (f *function) callByReference(e *ir.Call, result *place) value {
	a, result := f.beginCall(e.T, result)
	if e.T.Kind == ir.Character {
		a.add(f.address(*result), result.length)
	}
	var lengths value
	var returns []arm
	var afterwards []func()
	for i, arg := range e.Args {
		label, isLabel := arg.(*ir.LabelRef)
		switch t := arg.Type(); {
		case isLabel:
			n := int64(len(returns) + 1)
			returns = append(returns, arm{n, n, f.label(label.Label)})
		case i < len(e.ByValue) && e.ByValue[i]:
			a.addScalar(f.value(arg), t, true)
		case t.Kind == ir.Function:
			if a.add(f.addressOf(arg)); hasLength(t) {
				lengths = append(lengths, f.Int(t.Elem.Size))
			}
		default:
			p := f.reference(arg, &afterwards)
			if text, ok := arg.(*ir.StringConst); p.length != nil && !(ok && text.Hollerith) {
				lengths = append(lengths, p.length)
			}
			a.add(f.address(p))
		}
	}
	a.add(lengths...)
	t := e.T
	if returns != nil {
		t = ir.Int32
	}
	x := a.callFor(f.callee(e.Callee), t, result, false)
	for _, restore := range afterwards {
		restore()
	}
	if returns != nil {
		next := f.NewBlock()
		f.dispatch(x[0], returns, next)
		f.Block = next
	}
	return x
}

// reference returns the storage that an actual argument passes. A section is
// copied, and afterwards gets what copies it back.
func (f *function) reference(arg ir.Expr, afterwards *[]func()) place {
	t, root := arg.Type(), rootOf(arg)
	isVariable := root != nil && root.Storage != nil
	switch {
	case t.Kind == ir.Character:
		return f.text(arg)
	case t.Kind == ir.Array && ir.VarOf(arg) != nil:
		return f.whole(arg)
	case t.Kind == ir.Array && isContiguous(arg):
		f.position = slices.Repeat(value{f.Int(0)}, len(t.Dims))
		defer func() { f.position = nil }()
		return f.elementAt(arg)
	case t.Kind == ir.Array:
		var p packed
		if f.withScalars([]ir.Expr{arg}, func() { p = f.pack(arg) }); isVariable && !root.Type.Const {
			*afterwards = append(*afterwards, func() { f.unpack(arg, p) })
		}
		return p.place
	case isVariable:
		return f.place(arg)
	}
	x := f.value(arg)
	if bytes, ok := bytesOf(x, t.Size); ok {
		return f.placeIn(f.literal(bytes, t.Align), t)
	}
	return f.keep(x, t)
}

// isContiguous reports whether a section is whole columns, then one range of unit step, then single subscripts.
func isContiguous(e ir.Expr) bool {
	section, ok := e.(*ir.Index)
	if !ok {
		return false
	}
	isWhole := true
	for _, sub := range section.Subs {
		triplet, isRange := sub.(*ir.Triplet)
		if sub.Type().Kind == ir.Array && (!isRange || !isWhole || triplet.Step != nil) {
			return false
		}
		isWhole = isRange && triplet.Lo == nil && triplet.Hi == nil
	}
	return true
}

// builtin lowers the functions that GCC has and the C library has not.
func (f *function) builtin(e *ir.Call, name string) (x value, found bool) {
	switch name {
	case "alloca", "__builtin_alloca":
		return value{f.alloca(f.integer(e.Args[0]), 1)}, true
	case "__builtin_bswap16", "__builtin_bswap32", "__builtin_bswap64":
		swapped := f.pure("__bswapdi2", ssa.Int, f.value(e.Args[0])...)
		return value{f.narrow(f.With(ssa.ShrU, swapped, 64-8*e.T.Size), e.T)}, true
	case "__builtin_object_size":
		if kind, _ := ir.IntValue(e.Args[1]); kind < 2 {
			return value{f.Int(-1)}, true
		}
		return value{f.Int(0)}, true
	case "__builtin_prefetch":
		f.evaluate(e.Args[0])
		return nil, true
	case "__builtin_unreachable":
		f.fail("")
		return nil, true
	}
	return nil, false
}
