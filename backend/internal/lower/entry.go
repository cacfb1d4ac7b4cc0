package lower

import "github.com/restructure/restructure/parse/ir"

// This file enters and leaves a routine.

// receiveByValue stores the parameters of a C function.
func (f *function) receiveByValue(entry *ir.Entry) {
	var slots slots
	if entry.Result != nil && returnsInMemory(entry.Result.Type) {
		f.resultAddress = f.receiveWord(&slots)
	}
	signature := f.code.Type
	for _, v := range entry.Params {
		passed := v.Type
		if signature.Params == nil && passed.Kind == ir.Real && passed.Size == 4 {
			passed = ir.Float64 // without a prototype, callers promote it
		}
		f.declare(v)
		if to := f.variable(v); passed.Kind == ir.Struct {
			f.receiveStruct(&slots, to)
		} else if x := f.receive(&slots, passed); signature.Params == nil && v.Type.Kind == ir.Integer && v.Type.Size < 4 {
			f.store(to, value{f.narrow(x[0], v.Type)})
		} else {
			f.store(to, f.convert(x, passed, v.Type))
		}
		f.fixBounds(v.Type)
	}
	if f.StackArguments = slots.stackBytes(); signature.Variadic {
		f.receiveUnnamed(slots)
	}
}

// leave lowers RETURN, or the end of the routine.
func (f *function) leave(code ir.Expr) {
	switch {
	case f.region != nil:
		f.refuse("a return from a parallel region")
	case !f.isFortran() && code != nil && code.Type().Kind == ir.Struct:
		f.returnStruct(f.place(code))
	case !f.isFortran() && code != nil && code.Type().Kind != ir.Void:
		f.returnValue(code.Type(), f.value(code))
	case !f.isFortran():
		if code != nil {
			f.evaluate(code)
		}
		f.returnNothing()
	default:
		f.leaveFortran(code)
	}
	f.startUnreachable()
}

func (f *function) leaveFortran(code ir.Expr) {
	choice := f.Int(0)
	if code != nil {
		choice = f.integer(code)
	}
	switch f.leaveScopes(0); {
	case f.hasAlternateReturns:
		f.returnValue(ir.Int32, value{choice})
	case f.result != nil:
		f.returnResult(f.result)
	default:
		f.returnNothing()
	}
}
