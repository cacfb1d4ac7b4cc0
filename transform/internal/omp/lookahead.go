package omp

import (
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/enable"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// maxReach is the greatest distance for which only the edges of blocks are saved.
const maxReach = 16

// SaveBlockEdges is [enable.SplitNodes] for short distances. Inside a block the iterations
// keep their order, so only its last few need values that another block overwrites.
//
//	DO I = 1, N                    DO over blocks B
//	   A(I) = A(I+1)/2     =>         A_EDGE(B) = A(ILAST+1)
//	                               PARALLEL DO over blocks B
//	                                  the loop over block B, up to ILAST - 1
//	                                  A(ILAST) = A_EDGE(B)/2
func SaveBlockEdges(n *pass.Nest) *version.Version {
	reads := enable.EarlyReads(n)
	reach := reachOf(reads)
	step, literal := ir.LiteralStep(n.Loop)
	if reach == 0 || reach > maxReach || !literal || len(n.Facts.Inductions) > 0 {
		return nil
	}
	scratch := version.New("")
	b := version.NewBlocks(n.Loop, scratch)
	lo, hi := b.Bounds()
	last := scratch.Temporary(n.Loop.Index.Name+"last", n.Loop.Index.Type)
	slot := edgeSlot(b, last, reach)
	var saves []ir.Stmt
	saved := map[ir.Expr]ir.Expr{}
	for _, read := range reads {
		edges := build.TableOf(read.Expr.Type(), version.BlockCount*reach)
		saved[read.Expr] = ir.NewIndex(scratch.Temporary(ir.FirstName(read.Expr)+"_edge", edges), slot)
		saves = append(saves, ir.NewAssign(saved[read.Expr], enable.ReadAhead(n, read)))
	}
	t := teamWithSaved(n, saved)
	if t == nil {
		return nil
	}
	t.Locals = append(t.Locals, scratch.Locals...)
	t.Trips = 1
	t.own(last, false)

	end := ir.NewRef(last)
	tailStart := end
	if edge := build.Advanced(n.Loop, end, 1-reach); reach > 1 && step > 0 {
		tailStart = build.Greater(lo, edge)
	} else if reach > 1 {
		tailStart = build.Smaller(lo, edge)
	}
	head := build.WithRange(n.Loop, lo, build.Advanced(n.Loop, end, -reach))
	tail := build.WithRange(t.loop, tailStart, end)
	ending := []ir.Stmt{tail}
	if !n.Site.LiveAfter(n.Loop.Index) {
		ending = build.Unrolled(tail)
	}
	findLast := build.Assign(last, hi)
	saving := build.Unrolled(build.WithRange(build.WithBody(n.Loop, saves), tailStart, end))
	t.before = append(t.before, b.Setup, b.Each(append([]ir.Stmt{findLast}, saving...)...))
	t.Body = t.runBlocks(b, append([]ir.Stmt{findLast, head}, ending...)...)
	return t.Version
}

// reachOf returns how many iterations ahead the reads look at most, or 0 if that is not known.
func reachOf(reads []deps.EarlyRead) (reach int64) {
	for _, read := range reads {
		if read.Reach == 0 {
			return 0
		}
		reach = max(reach, read.Reach)
	}
	return reach
}

// edgeSlot returns where an iteration's value is saved. A block's slots are filled from its last iteration backwards.
func edgeSlot(b *version.Blocks, last *ir.Var, reach int64) ir.Expr {
	block := ir.NewRef(b.Index)
	if reach == 1 {
		return block
	}
	fromEnd := ir.Rebuild(b.Loop)
	fromEnd.Lo = ir.NewRef(b.Loop.Index)
	lo, _ := b.Bounds()
	return build.Plus(build.Times(build.Number(reach, lo), block), build.Position(fromEnd, ir.NewRef(last)))
}

// teamWithSaved returns a team for the loop with saved values in place of its early reads, if it then carries nothing.
func teamWithSaved(n *pass.Nest, saved map[ir.Expr]ir.Expr) *team {
	loop, ok := build.RewriteLoop(n.Loop, func(e ir.Expr) ir.Expr { return saved[e] })
	if !ok {
		return nil
	}
	loop = enable.WithoutUnused(n, loop)
	freed := n.Propose([]ir.Stmt{loop}, loop)
	t := newTeam(freed, version.Lookahead, loop.Body)
	// Most of a block runs the original body, which has the original names and no guard.
	if t == nil || t.renames || len(t.Tests) > 0 || len(t.Inspectors) > 0 || len(freed.Facts.Inductions) > 0 {
		return nil
	}
	return t
}
