package lower

import (
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// routineObject returns the function that a name stands for.
func (f *function) routineObject(e *ir.RoutineRef) *ssa.Object {
	if name, isIntrinsic := strings.CutPrefix(e.Symbol, "_gfortran_"); isIntrinsic && f.isFortran() {
		return f.symbol(specificFunction(name, e.Span))
	}
	if o := f.containedObject(e.Symbol); o != nil {
		return o
	}
	return f.function(strings.TrimPrefix(e.Symbol, "__builtin_"), e.Name)
}

func (f *function) callee(e ir.Expr) *ssa.Value {
	if e.Type().Kind == ir.Function {
		return f.addressOf(e)
	}
	return f.value(e)[0]
}

// call lowers a call. A struct that a C function gives is put in result.
func (f *function) call(e *ir.Call, result *place) (x value) {
	ref, _ := e.Callee.(*ir.RoutineRef)
	switch {
	case isRuntimeCall(e):
		name := strings.TrimPrefix(ref.Symbol, "_gfortran_")
		f.freeingTemps(func() { f.at(nil, func() { x = f.runtimeCall(e, name) }) })
		return x
	case e.ByReference:
		f.freeingTemps(func() {
			if p := f.resultOf(e); e.T.Kind != ir.Void {
				x = f.load(p)
			}
		})
		return x
	case e.T.Kind == ir.Unknown:
		refuse(e.Span, "a function whose result is %s", describe(e.T))
	case ref != nil:
		if x, isBuiltin := f.builtin(e, ref.Symbol); isBuiltin {
			return x
		}
	}
	return f.callByValue(e, result)
}

// isRuntimeCall reports whether e calls one of Fortran's intrinsic procedures.
func isRuntimeCall(e *ir.Call) bool {
	ref, ok := e.Callee.(*ir.RoutineRef)
	return ok && e.ByReference && strings.HasPrefix(ref.Symbol, "_gfortran_")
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
