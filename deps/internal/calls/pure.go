package calls

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// MayRunUnfitPure reports whether a call through a pure interface may lead to a routine in sight that threads
// cannot run, pure though it is.
func (view *View) MayRunUnfitPure(call *ir.Call) bool {
	targets := view.DefinitionsOf(syntax.CalleeName(call))
	if len(targets) == 0 {
		for r := range view.routines {
			if r.Pure && len(r.Params) == len(call.Args) && (r.Result == nil) == (call.Interface.Result == nil) {
				targets = append(targets, r)
			}
		}
	}
	for r := range view.Reach(targets...) {
		if r.Recursive && slices.ContainsFunc(r.Vars, syntax.IsBig) || ir.ContainsExpr(r.Body, isOpaqueString) {
			return true
		}
	}
	return false
}

// isOpaqueString holds for a function's string of deferred length, which gfortran keeps where threads would share it.
func isOpaqueString(e ir.Expr) bool {
	return ir.Is[*ir.OpaqueExpr](e) && e.Type() != nil && e.Type().Element().Kind == ir.Character
}
