package deps

import (
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file has what is asked of the program when one routine's statements are copied into another.

// RelyOnCallees notes that the output is right only while the routines that a call leads to stay as they are.
func (p *Program) RelyOnCallees(call *ir.Call) { p.RelyOnReach(p.Callees(call)) }

// ConstantIn returns a routine's own name for a constant of another, if the two agree in every configuration; or nil.
func (p *Program) ConstantIn(r *ir.Routine, constant *ir.Var) *ir.Var {
	for _, v := range r.Vars {
		if v.Storage == nil && v.Value != nil && v.Name == constant.Name && ir.SameScalar(v.Type, constant.Type) {
			if v == constant || v.Type.Kind == ir.Integer && sameDefinition(v, constant) {
				return v
			}
		}
	}
	return nil
}

// LibraryName returns the name of the routine of the standard library that a call is to, or "".
func (p *Program) LibraryName(call *ir.Call) string {
	if name := syntax.CalleeName(call); name != nil && !call.ByReference && p.IsStandard(name) {
		return name.Symbol
	}
	return ""
}
