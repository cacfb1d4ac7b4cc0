package schedule

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// MayHaveTwoLongLoops reports whether some statement of a nest, which need not be in normal form, may stand in two
// long loops. No other order promises anything otherwise. The nest must have no calls, which may hold more loops.
func MayHaveTwoLongLoops(nest *ir.Loop, levels []deps.Level) bool {
	mayBeLong := func(s ir.Stmt) bool {
		if loop, ok := s.(*ir.Loop); !ok || loop.Step != nil { // it may have been unrolled by hand
			return ir.IsLoop(s)
		}
		return !slices.ContainsFunc(levels, func(l deps.Level) bool { return l.Stmt == s && l.IsShorterThan(longLoop) })
	}
	return ir.ContainsStmt([]ir.Stmt{nest}, func(outer ir.Stmt) bool {
		return mayBeLong(outer) && ir.ContainsStmt(ir.BodyOf(outer), mayBeLong)
	})
}
