package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/version"
)

// onlyRepeats reports whether a version shares out the steps of a loop that adds the same to an array in each.
//
//	DO K = 1, STEPS
//	   A = A + S*B
//
// Such arrays are long and the steps few, so a copy for each thread costs more than a team for each step.
func onlyRepeats(loop *ir.Loop, v *version.Version) bool {
	isArray := func(reduced *ir.Var) bool { return reduced.Type.Kind == ir.Array }
	usesIndex := func(s ir.Stmt) (uses bool) {
		ir.Exprs(s, func(e ir.Expr) { uses = uses || ir.Mentions(e, loop.Index) })
		return uses && !ir.Is[*ir.If](s)
	}
	return slices.ContainsFunc(v.Reduced, isArray) && !ir.ContainsStmt(loop.Body, usesIndex)
}
