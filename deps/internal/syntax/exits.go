package syntax

import "github.com/restructure/restructure/parse/ir"

// OnlyTestsAndCalls reports whether a statement expression is as plain as that of assert.
func OnlyTestsAndCalls(e *ir.BlockExpr) bool {
	isMore := func(s ir.Stmt) bool { return !ir.Is[*ir.If](s) && !ir.Is[*ir.Eval](s) && !ir.Is[*ir.Continue](s) }
	return e.Value == nil && !ir.ContainsStmt(e.Body, isMore)
}
