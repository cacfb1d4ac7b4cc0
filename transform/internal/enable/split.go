package enable

import (
	"iter"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// SplitIndex runs a loop as consecutive pieces, which is always right, and keeps that if each long piece is then
// parallel. A piece of one iteration is a peel.
//
//	DO I = 1, N                    DO I = 1, (N+1)/2
//	   A(I) = A(N+1-I)      =>        A(I) = A(N+1-I)
//	                               DO I = (N+1)/2 + 1, N
//	                                  A(I) = A(N+1-I)
func SplitIndex(n *pass.Nest) iter.Seq[*pass.Rewrite] {
	return func(yield func(*pass.Rewrite) bool) {
		// Past these obstacles every iteration is sure to run.
		if !n.OnlyObstacles(deps.InputOutput, deps.UnknownCall) || !n.HasFixedBounds() {
			return
		}
		for _, ranges := range n.Facts.Splits() {
			r := &pass.Rewrite{Version: version.New(version.Split), SplitsRange: true}
			r.NeedTrips(1)
			for _, part := range ranges {
				piece := pass.Piece{Loop: build.WithRange(n.Loop, part.Lo, part.Hi), Need: pass.Required}
				if part.Single {
					piece.Need = pass.Peeled
				}
				r.Pieces = append(r.Pieces, piece)
			}
			if n.Site.LiveAfter(n.Loop.Index) {
				r.After = []ir.Stmt{build.Assign(n.Loop.Index, build.Advanced(n.Loop, n.Loop.Hi, 1))}
			}
			r.Finish = func([]bool) bool { return r.Verdict > version.Partial }
			if !yield(r) {
				return
			}
		}
	}
}
