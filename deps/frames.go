package deps

import (
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file answers what decides where a big local variable may live.

// StaticBySize reports whether v is a local of r that the compiler keeps
// between calls only because it is too big for the stack.
func (p *Program) StaticBySize(r *ir.Routine, v *ir.Var) bool {
	return syntax.IsBig(v) && !r.Recursive && v.Storage.Class == ir.Automatic
}

// IsScratch reports whether every call of a routine writes the elements of v before it reads them.
func (p *Program) IsScratch(r *ir.Routine, v *ir.Var) bool {
	if v.Reachable {
		return false
	}
	if p.asLoop[r] == nil {
		one := ir.NewInt(1, ir.Int32)
		p.asLoop[r] = &ir.Loop{Index: ir.NewTemporary("call", ir.Int32), Lo: one, Hi: one, Body: r.Body}
	}
	return p.Scope(r).Site(p.asLoop[r]).writesBeforeReading(p.objectOf(v), proving)
}
