// Package enable holds the passes that remove an obstacle or a dependence by rewriting a loop as other plain loops.
// Each returns a [pass.Rewrite]. The analysis of the result has the last word on whether that helped.
package enable

import (
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// PinBounds evaluates, once and for all, the bounds that the loop itself changes.
//
//	DO I = 1, N              IHI = N
//	   N = K(I)      =>      DO I = 1, IHI
//	                            N = K(I)
func PinBounds(n *pass.Nest) *pass.Rewrite {
	if !n.OnlyObstacles(deps.InputOutput, deps.Stops, deps.Leaves) || n.HasFixedBounds() {
		return nil
	}
	r := &pass.Rewrite{Version: version.New(""), Loop: build.CopyLoop(n.Loop)}
	pin := func(bound ir.Expr, suffix string) ir.Expr {
		if n.Facts.IsInvariant(bound) {
			return bound
		}
		pinned := r.Temporary(n.Loop.Index.Name+suffix, n.Loop.Index.Type)
		r.Prelude = append(r.Prelude, build.Assign(pinned, bound))
		return ir.NewRef(pinned)
	}
	r.Loop.Lo = pin(r.Loop.Lo, "lo")
	r.Loop.Hi = pin(r.Loop.Hi, "hi")
	r.Loop.Step = pin(r.Loop.Step, "step")
	return r
}
