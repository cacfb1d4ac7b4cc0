package pointsto

import (
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file passes pointers into calls and out of them.

// site is a call whose arguments have been evaluated.
type site struct {
	*ir.Call
	args   []*node
	result *node
}

func (in *instance) call(e *ir.Call) *node {
	name := syntax.CalleeName(e)
	callees := in.definitionsOf(name)
	if name != nil && len(callees) == 0 {
		return in.callLibrary(e, name)
	}
	call := in.evaluated(e)
	for _, r := range callees {
		if in.isCloned[r] {
			in.enter(call, in.newInstance(r, in.graph.FileOf(r)))
		} else {
			in.enter(call, in.sharedInstance(r))
		}
	}
	if name == nil {
		in.forEach(in.value(e.Callee), func(p *place) {
			if r := p.block.routine; r != nil {
				in.enter(call, in.sharedInstance(r))
			} else if p == in.unknown {
				in.leaveSight(call)
			}
		})
	}
	return call.result
}

// definitionsOf returns the routines of C that a name, which may be nil, stands for.
func (in *instance) definitionsOf(name *ir.RoutineRef) []*ir.Routine {
	all := in.views[in.file].DefinitionsOf(name)
	for _, r := range all {
		if in.graph.FileOf(r).Language != ir.C {
			return nil
		}
	}
	return all
}

func (in *instance) evaluated(e *ir.Call) site {
	call := site{Call: e}
	for _, arg := range e.Args {
		call.args = append(call.args, in.value(arg))
	}
	if carries(e.T) || isAggregate(e.T) {
		call.result = &node{}
	}
	return call
}

func (in *instance) enter(call site, callee *instance) {
	params := callee.routine.Params
	for i, arg := range call.args {
		if t := call.Args[i].Type(); i < len(params) {
			callee.assignVar(params[i], t, arg)
		} else {
			in.escapeValue(arg, t) // va_arg takes it from out of sight
		}
	}
	result := callee.routine.Result
	switch {
	case result == nil:
	case call.result != nil && isAggregate(result.Type) == isAggregate(call.T) && result.Type.Size == call.T.Size:
		in.flow(callee.valueOfVar(result), call.result)
	default:
		in.escapeValue(callee.valueOfVar(result), result.Type)
		in.returnUnknown(call)
	}
}

func (in *instance) returnUnknown(call site) {
	if call.result != nil {
		in.flow(in.fromOutside, call.result)
	}
}

// leaveSight allows for a call of code that cannot be seen.
func (in *instance) leaveSight(call site) {
	for i, arg := range call.args {
		in.escapeValue(arg, call.Args[i].Type())
	}
	in.returnUnknown(call)
}

// routineValue returns a pointer to a routine.
func (in *instance) routineValue(name *ir.RoutineRef) (value *node) {
	for _, r := range in.definitionsOf(name) {
		value = in.either(value, in.pointerTo(in.blockOfRoutine(r)))
	}
	if value == nil {
		in.useUnseen(name)
		return in.fromOutside
	}
	return value
}

// useUnseen allows for what a routine out of sight may reach by name.
func (in *instance) useUnseen(name *ir.RoutineRef) {
	isKnown := modelOf(name) != nil || in.views[in.file].IsStandard(name) || isUsuallyUndeclared(name.Name)
	if !isKnown && !name.IsSystem && !in.graph.IsSealed(name.Symbol) {
		in.open()
	}
}
