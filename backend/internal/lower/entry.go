package lower

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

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

// receiveByReference takes a Fortran routine's addresses, and then the lengths of its strings.
func (f *function) receiveByReference(entry *ir.Entry) {
	var slots slots
	switch result := entry.Result; {
	case result == nil:
	case result.Type.Kind == ir.Character:
		f.define(result, address, f.receiveWord(&slots))
		f.define(result, length, f.receiveWord(&slots))
		for _, other := range result.Storage.Vars {
			f.define(other, address, f.hidden(result, address))
			f.define(other, length, f.hidden(result, length))
		}
	case !result.Type.IsScalar():
		f.refuse("a function whose result is %s", describe(result.Type))
	case returnsInMemory(result.Type):
		f.resultAddress = f.receiveWord(&slots)
	}
	params := slices.DeleteFunc(slices.Clone(entry.Params), func(v *ir.Var) bool { return v == nil })
	f.hasAlternateReturns = len(params) < len(entry.Params)
	for _, v := range params {
		switch {
		case isDeferred(v.Type) || v.Storage.Class == ir.Indirect:
			refuse(v.Decl, "%s, a dummy argument that needs a descriptor", v.Name)
		case v.Storage.Class == ir.Reference:
			f.define(v, address, f.receiveWord(&slots))
		default:
			f.store(f.variable(v), f.receive(&slots, v.Type))
		}
	}
	for _, v := range params {
		if hasLength(v.Type) {
			f.define(v, length, f.receiveWord(&slots))
		}
	}
	f.StackArguments = slots.stackBytes()
	f.enterSpecifications(params)
}

// enterSpecifications fixes the bounds that this entry can know, and makes the automatic arrays.
func (f *function) enterSpecifications(params []*ir.Var) {
	skipped := map[*ir.Var]bool{}
	ir.Walk(f.code.Body, func(s ir.Stmt) bool {
		if block, ok := s.(*ir.Block); ok {
			for _, v := range block.Locals {
				skipped[v] = true
			}
		}
		return true
	})
	isAbsent := func(v *ir.Var) bool {
		return v != nil && v.Storage != nil && v.Storage.Class == ir.Reference && !slices.Contains(params, v)
	}
	for _, v := range f.code.Vars {
		known := v.Storage != nil && v.Address == nil && !skipped[v] && !isAbsent(v)
		visitBounds(v.Type, func(e ir.Expr) {
			known = known && !ir.Contains(e, func(x ir.Expr) bool { return isAbsent(ir.VarOf(x)) })
		})
		if known && v.Storage.Class == ir.Automatic && !f.isStringResult(v) && (isSizedAtRunTime(v.Type) || isDeferred(v.Type)) {
			f.declare(v)
		} else if known {
			f.fixBounds(v.Type)
		}
		if known && !slices.Contains(params, v) && !f.isStringResult(v) {
			f.zeroLocal(v)
		}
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
	for _, v := range f.code.Vars {
		if f.hiddenVars[hiddenKey{v, address}] != nil && isDeferred(v.Type) && v.Storage.Class == ir.Automatic && f.code.Kind != ir.MainProgram {
			f.release(v)
		}
	}
	switch {
	case f.hasAlternateReturns:
		f.returnValue(ir.Int32, value{choice})
	case f.result != nil && f.result.Type.Kind != ir.Character:
		f.returnValue(f.result.Type, f.load(f.variable(f.result)))
	default:
		f.returnNothing()
	}
}
