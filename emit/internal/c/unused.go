package c

import "github.com/restructure/restructure/parse/ir"

// idleUse returns (void)v, which keeps a compiler from warning that v is unused.
func idleUse(v *ir.Var) ir.Stmt {
	return &ir.Eval{X: &ir.Convert{Typed: ir.Typed{T: &ir.Type{Kind: ir.Void}}, X: ir.NewRef(v)}}
}
