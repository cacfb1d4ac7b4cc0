package omp

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/enable"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// maxReach is the greatest distance for which only the edges of blocks are saved.
const maxReach = 16

// SaveBlockEdges is splitNodes for short distances. Inside a block the iterations
// keep their order, so only its last few need values that another block overwrites.
func SaveBlockEdges(n *pass.Nest) *version.Version {
	reads := enable.EarlyReads(n)
	reach := int64(0)
	for _, read := range reads {
		if reach = max(reach, read.Reach); read.Reach == 0 {
			return nil
		}
	}
	if len(reads) == 0 || reach > maxReach || len(n.Facts.Inductions) > 0 {
		return nil
	}
	scratch := version.New("")
	b := version.NewBlocks(n.Loop, scratch)
	lo, hi := b.Bounds()
	last := scratch.Temporary(n.Loop.Index.Name+"last", n.Loop.Index.Type)
	// A block's slots are filled from its last iteration backwards.
	fromEnd := ir.Rebuild(n.Loop)
	fromEnd.Lo = ir.NewRef(n.Loop.Index)
	slot := build.Plus(build.Times(build.Number(reach, lo), ir.NewRef(b.Index)), build.Position(fromEnd, ir.NewRef(last)))
	if reach == 1 {
		slot = ir.NewRef(b.Index)
	}
	var saves []ir.Stmt
	saved := map[ir.Expr]ir.Expr{}
	for _, read := range reads {
		edge := scratch.Temporary(ir.FirstName(read.Expr)+"_edge", build.ArrayOf(read.Expr.Type(), ir.NewInt(version.BlockCount*reach-1, ir.Int32)))
		saved[read.Expr] = ir.NewIndex(edge, slot)
		saves = append(saves, ir.NewAssign(saved[read.Expr], enable.ReadAhead(n, read)))
	}
	step, literal := ir.LiteralStep(n.Loop)
	tail, ok := build.RewriteLoop(n.Loop, func(e ir.Expr) ir.Expr { return saved[e] })
	if !ok || !literal {
		return nil
	}
	// With the saved values in place of the early reads, nothing may be carried.
	tail = enable.WithoutUnused(n, tail)
	freed := n.Propose([]ir.Stmt{tail}, tail)
	t := newTeam(freed, version.Lookahead, tail.Body)
	// Most of a block runs the original body, which has the original names.
	if t == nil || t.renames || len(t.Tests)+len(t.Inspectors)+len(freed.Facts.Inductions) > 0 {
		return nil
	}
	t.Locals, t.Trips = append(t.Locals, scratch.Locals...), 1
	t.own(last, false)
	tailStart := ir.NewIntrinsic(map[bool]string{true: "max", false: "min"}[step > 0], lo, build.Advanced(n.Loop, ir.NewRef(last), 1-reach))
	if reach == 1 {
		tailStart = ir.NewRef(last)
	}
	findLast, head := build.Assign(last, hi), build.WithRange(n.Loop, lo, build.Advanced(n.Loop, ir.NewRef(last), -reach))
	saving, ending := build.WithRange(build.WithBody(n.Loop, saves), tailStart, ir.NewRef(last)), []ir.Stmt{build.WithRange(t.loop, tailStart, ir.NewRef(last))}
	if !n.Site.LiveAfter(n.Loop.Index) {
		ending = build.Unrolled(ending[0].(*ir.Loop))
	}
	t.before = append(t.before, b.Setup, b.Each(append([]ir.Stmt{findLast}, build.Unrolled(saving)...)...))
	t.Body = t.runBlocks(b, append([]ir.Stmt{findLast, head}, ending...)...)
	return t.Version
}
