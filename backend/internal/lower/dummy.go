package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file is the callee's side of the convention in actual.go.

// receiveByReference takes the arguments of a Fortran routine, and brings its variables to life.
func (f *function) receiveByReference(entry *ir.Entry) {
	var s slots
	finishResult := func() {}
	if entry.Result != nil {
		finishResult = f.receiveResult(&s, entry.Result)
	}
	params := slices.DeleteFunc(slices.Clone(entry.Params), func(v *ir.Var) bool { return v == nil })
	f.hasAlternateReturns = len(params) < len(entry.Params)
	descriptors := map[*ir.Var]*ssa.Value{}
	for _, v := range params {
		descriptors[v] = f.receiveDummy(&s, v)
	}
	for _, v := range params {
		if isValue(v) && v.Omittable {
			f.define(v, presence, f.receive(&s, byteType)[0])
		}
	}
	for _, v := range params {
		if keepsLength(v) {
			f.bound[f.cellVar(v, length)] = wordsAt(f.receiveWord(&s))
		} else if hasLength(v.Type) && !f.code.BindC {
			f.define(v, length, f.receiveWord(&s))
		}
	}
	if f.code.Host != nil && f.code.Host.Kind != ir.MainProgram {
		f.hostAddress = f.param(chainRegister, ssa.Int)
		f.define(f.code.Host, address, f.hostAddress)
	}
	f.StackArguments = s.stackBytes()
	f.bindDescribed(params, descriptors)
	finishResult()
	f.enterSpecifications(params)
	for _, v := range params {
		if v.Intent == ir.IntentOut {
			f.undefine(v)
		}
	}
}

func isValue(v *ir.Var) bool { return v.Storage.Class == ir.Automatic && !hasHandle(v) }

// receiveDummy returns the address of a descriptor if that is what comes.
func (f *function) receiveDummy(s *slots, v *ir.Var) (descriptor *ssa.Value) {
	if f.locateSpan(v.Decl); v.Type.Kind != ir.Function {
		f.checkDummy(v, f.code.BindC)
	}
	switch {
	case hasHandle(v):
		f.bound[f.cellVar(v, address)] = wordsAt(f.receiveWord(s))
	case isAssumedShape(v) || v.Type.Polymorphic:
		return f.receiveWord(s)
	case v.Storage.Class == ir.Reference:
		start := f.receiveWord(s)
		f.define(v, address, start)
		if v.Type.Kind != ir.Function {
			start.Pointee = f.borrowedBy(v)
		}
	case v.Type.Kind == ir.Struct:
		f.receiveStruct(s, f.variable(v))
	default:
		f.store(f.variable(v), f.receive(s, v.Type))
	}
	return nil
}

// bindDescribed reads the descriptors of dummy arguments. The lower bounds of one may depend on the shape of another.
func (f *function) bindDescribed(params []*ir.Var, descriptors map[*ir.Var]*ssa.Value) {
	for _, v := range params {
		if start := descriptors[v]; start != nil && v.Omittable {
			f.bound[v] = f.described(v, f.wordsOrZeros(start))
		} else if start != nil {
			f.bound[v] = f.described(v, wordsAt(start))
		}
	}
	for _, v := range params {
		if isAssumedShape(v) {
			f.bound[v] = f.startingAt(f.bound[v], f.starts(v))
		}
	}
}

// starts returns the lower bounds that an array of assumed shape declares.
func (f *function) starts(v *ir.Var) (lowers value) {
	for _, dim := range v.Type.Dims {
		lowers = append(lowers, f.boundOr(dim.Start, f.Int(1)))
	}
	return lowers
}

// described returns the dummy argument or the result that a caller has described in cell.
func (f *function) described(v *ir.Var, cell place) place {
	p := place{base: f.word(cell, dataAt), t: v.Type, align: max(v.Type.Element().Align, 1)}
	if p.object = f.allocation(v.Storage, v.Name); v.Storage.Class == ir.Reference {
		p.object = f.borrowedBy(v)
	}
	if elem := v.Type.Element(); elem.Kind == ir.Character {
		p.length = f.declaredLength(v)
	} else if elem.Polymorphic {
		p = f.withDynamicType(p, cell)
	}
	if v.Type.Kind != ir.Array {
		return p
	}
	size := f.elementSize(p)
	p.isStrided = !v.Contiguous
	p.dims = f.describedDimensions(cell, p, size)
	p.dims[0].stride = f.Op(ssa.Select, p.dims[0].stride, p.dims[0].stride, size) // gfortran may pass 0 for 1
	return p
}

// isPresent lowers PRESENT.
func (f *function) isPresent(v *ir.Var) *ssa.Value {
	var start *ssa.Value
	switch _, isBound := f.bound[v]; {
	case hasHandle(v):
		start = f.storageOf(f.cellVar(v, address)).base
	case isValue(v):
		start = f.hidden(v, presence)
	case v.Type.Kind == ir.Function && !isBound:
		start = f.hidden(v, address)
	default:
		start = f.storageOf(v).base
	}
	return f.With(ssa.Ne, start, 0)
}

// undefine does what INTENT(OUT) asks for.
func (f *function) undefine(v *ir.Var) {
	hasSize := v.Type.Kind != ir.Array || isAssumedShape(v) || v.Type.Dims[len(v.Type.Dims)-1].Upper != nil
	if v.Pointer || !v.Allocatable && (!hasDefaults(v.Type) || !hasSize) {
		return
	}
	f.when(f.isPresent(v), func() {
		if v.Allocatable {
			f.release(f.handleOfVar(v))
			return
		}
		f.releaseParts(f.variable(v))
		f.setDefaults(f.variable(v))
	})
}

// enterSpecifications fixes the bounds that this entry can know, and makes the local variables.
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
	isOtherEntrys := func(v *ir.Var) bool {
		return v != nil && v.Storage != nil && homeOf(v) == ir.Reference && !slices.Contains(params, v) && !f.isHosts(v)
	}
	for _, v := range f.code.Vars {
		hasStorage := v.Storage != nil && v.Address == nil && v.Selector == nil
		isKnown := hasStorage && !skipped[v] && !isOtherEntrys(v) && !f.isHosts(v)
		visitBounds(v.Type, func(e ir.Expr) {
			isKnown = isKnown && !ir.Contains(e, func(x ir.Expr) bool { return isOtherEntrys(ir.VarOf(x)) })
		})
		switch f.locateSpan(v.Decl); {
		case !isKnown:
		case slices.Contains(params, v) || f.result != nil && v.Storage == f.result.Storage:
			f.fixBounds(v.Type)
		default:
			f.begin(v, f.code.Kind != ir.MainProgram)
		}
	}
	f.locateSpan(f.Func.Span)
}
