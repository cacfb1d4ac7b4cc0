package syntax

import "github.com/restructure/restructure/parse/ir"

// OnlyTestsAndCalls reports whether a statement expression is as plain as that of assert.
func OnlyTestsAndCalls(e *ir.BlockExpr) bool {
	isMore := func(s ir.Stmt) bool { return !ir.Is[*ir.If](s) && !ir.Is[*ir.Eval](s) && !ir.Is[*ir.Continue](s) }
	return e.Value == nil && !ir.ContainsStmt(e.Body, isMore)
}

// Asserted returns the condition of a statement that is C's assert, in any of its expansions, or nil.
func Asserted(s ir.Stmt) ir.Expr {
	evaluation, ok := s.(*ir.Eval)
	if !ok {
		return nil
	}
	e := withoutVoid(evaluation.X)
	if comma, ok := e.(*ir.Binary); ok && comma.Op == ir.Comma && !ir.HasEffects(comma.X) {
		e = withoutVoid(comma.Y)
	}
	switch e := e.(type) {
	case *ir.Choice:
		if !ir.HasEffects(e.Then) && failsAssertion(e.Else) {
			return e.Cond
		}
	case *ir.BlockExpr:
		test, isTest := ir.Only[*ir.If](e.Body)
		if !isTest || len(ir.WithoutNoOps(test.Then, nil)) > 0 {
			return nil
		}
		if failure, ok := ir.Only[*ir.Eval](test.Else); ok && failsAssertion(failure.X) {
			return test.Cond
		}
	}
	return nil
}

func withoutVoid(e ir.Expr) ir.Expr {
	if convert, ok := ir.Bare(e).(*ir.Convert); ok && convert.T.Kind == ir.Void {
		return withoutVoid(convert.X)
	}
	return ir.Bare(e)
}

func failsAssertion(e ir.Expr) bool {
	call, ok := withoutVoid(e).(*ir.Call)
	return ok && CalleeName(call) != nil && CalleeName(call).Symbol == "__assert_fail"
}
