package enable

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// maxLag is the most iterations back that a wrapped-around value may come from.
const maxLag = 3

// WrapAround peels the first iterations of a loop in which a scalar keeps a value
// from an earlier iteration that can be computed again, such as the last index.
//
//	DO I = 1, N                       A(1) = B(LAST)
//	   A(I) = B(LAST)         =>      DO I = 2, N
//	   LAST = I                          LAST = I - 1
//	                                     A(I) = B(LAST)
func WrapAround(n *pass.Nest) *pass.Rewrite {
	body := ir.Statements(n.Loop)
	if len(n.Facts.Obstacles) > 0 || !ir.IsStraight(body) || !n.HasFixedBounds() {
		return nil
	}
	if block, ok := ir.Only[*ir.Block](body); ok {
		body = block.Body
		if !ir.IsStraight(body) {
			return nil
		}
	}
	ends := Forward(n, body)
	var starts []ir.Stmt
	lag := int64(0)
	for _, d := range n.Facts.Carried {
		if _, assigned := ends[d.Var]; assigned && !d.Aliased && !slices.Contains(ir.LocalsOf(n.Loop.Body), d.Var) {
			if value, back := earlierValue(n, d.Var, ends, 1); value != nil && n.Facts.IsUnwritten(value) {
				starts = append(starts, build.Assign(d.Var, value))
				lag = max(lag, back)
			}
		}
	}
	if len(starts) == 0 {
		return nil
	}
	peeled := build.WithRange(n.Loop, n.Loop.Lo, build.Advanced(n.Loop, n.Loop.Lo, lag-1))
	rest := build.WithBody(n.Loop, append(starts, n.Loop.Body...))
	rest.Lo = build.Advanced(n.Loop, n.Loop.Lo, lag)
	v := version.New(version.WrapAround)
	v.Trips = lag + 1
	n.Charge(v, 0, n.Cost.Operations(starts), "computing the wrapped-around value again")
	return &pass.Rewrite{Version: v, Pieces: []pass.Piece{{Loop: peeled, Need: pass.Peeled}, {Loop: rest}}}
}

// earlierValue returns what v held at the end of the iteration that was the given
// number before the present one, and how far back its operands reach.
func earlierValue(n *pass.Nest, v *ir.Var, ends Forwarding, back int64) (value ir.Expr, reach int64) {
	if ends[v] == nil || back > maxLag {
		return nil, 0
	}
	reach, known := back, true
	value, ok := ir.RewriteExpr(ends[v], func(e ir.Expr) ir.Expr {
		used := ir.VarOf(e)
		if used == n.Loop.Index {
			return build.Advanced(n.Loop, e, -back)
		}
		if _, assigned := ends[used]; !assigned {
			return nil
		}
		earlier, further := earlierValue(n, used, ends, back+1)
		reach = max(reach, further)
		known = known && earlier != nil
		return earlier
	})
	if !ok || !known {
		return nil, 0
	}
	return value, reach
}
