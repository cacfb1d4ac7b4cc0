package calls

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// MayRunUnfitPure reports whether a call through a pure interface may lead to a routine in sight that threads
// cannot run, pure though it is.
func (view *View) MayRunUnfitPure(call *ir.Call) bool {
	if view.unfitPure == nil {
		view.unfitPure = view.NewSearch(isUnfitForThreads)
	}
	if targets := view.DefinitionsOf(syntax.CalleeName(call)); len(targets) > 0 {
		return slices.ContainsFunc(targets, view.unfitPure.FindsFrom)
	}
	if view.unfitShapes == nil {
		view.unfitShapes = map[callShape]bool{}
		for r := range view.routines {
			if r.Pure && view.unfitPure.FindsFrom(r) {
				view.unfitShapes[callShape{len(r.Params), r.Result != nil}] = true
			}
		}
	}
	return view.unfitShapes[callShape{len(call.Args), call.Interface.Result != nil}]
}

// callShape is what a call through a variable tells of its target.
type callShape struct {
	arguments int
	hasResult bool
}

func isUnfitForThreads(r *ir.Routine) bool {
	return r.Recursive && slices.ContainsFunc(r.Vars, syntax.IsBig) || ir.ContainsExpr(r.Body, isOpaqueString)
}

// isOpaqueString holds for a function's string of deferred length, which gfortran keeps where threads would share it.
func isOpaqueString(e ir.Expr) bool {
	return ir.Is[*ir.OpaqueExpr](e) && e.Type() != nil && e.Type().Element().Kind == ir.Character
}
