package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// splitIndex runs a loop as consecutive pieces, which is always right, and keeps
// that if each long piece is then parallel. A piece of one iteration is a peel.
func (n *nest) splitIndex() *version {
	if !n.isAnalysed() || !n.hasFixedBounds() || !n.onlyObstacles(keepsGoing...) {
		return nil
	}
	for _, pieces := range n.facts.Splits() {
		var loops []*ir.Loop
		var short []bool
		for _, piece := range pieces {
			loops, short = append(loops, build.WithRange(n.loop, piece.Lo, piece.Hi)), append(short, piece.Single)
		}
		var after []ir.Stmt
		if n.site.LiveAfter(n.loop.Index) {
			after = []ir.Stmt{build.Assign(n.loop.Index, build.Advanced(n.loop, n.loop.Hi, 1))}
		}
		v := newVersion("split")
		v.trips = 1
		if v = n.inPieces(v, loops, short, after); v != nil && v.verdict > Partial {
			return v
		}
	}
	return nil
}

// inPieces completes v with loops, one after another, and then after. It returns
// nil unless every loop has a version or is short.
func (n *nest) inPieces(v *version, loops []*ir.Loop, short []bool, after []ir.Stmt) *version {
	var list []ir.Stmt
	for _, loop := range loops {
		list = append(list, loop)
	}
	if !slices.Contains(short, false) {
		return nil
	}
	scope := n.site.Replace(append(list, after...))
	for i, loop := range loops {
		if short[i] {
			v.body = append(v.body, build.Unrolled(loop)...)
			continue
		}
		piece := n.derived(scope, loop)
		inner := piece.solve()
		if inner == nil {
			return nil
		}
		v.body = append(v.body, piece.embed(v, inner, nil)...)
	}
	v.body = append(v.body, after...)
	return v
}
