package transform

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// blockCount is the most blocks that a loop is cut into. It does not depend on
// the number of threads, so neither do the results.
const blockCount = 64

// blocks cuts a loop that runs into consecutive blocks, none of them empty.
type blocks struct {
	loop *ir.Loop
	// index numbers the blocks from 0, and size is their length.
	index, size *ir.Var
	setup       ir.Stmt
}

func newBlocks(loop *ir.Loop, v *version) *blocks {
	t := loop.Index.Type
	b := &blocks{loop: loop, index: v.temporary("iblock", t), size: v.temporary("lblock", t)}
	b.setup = build.Assign(b.size, ir.Offset(ir.NewBinary(ir.Div, build.Position(loop, loop.Hi), ir.NewInt(blockCount, t)), 1))
	v.trips = max(v.trips, 1)
	return b
}

// table returns a new array with an element for each block.
func (b *blocks) table(v *version, hint string, t *ir.Type) *ir.Var {
	return v.temporary(hint, build.ArrayOf(t, ir.NewInt(blockCount-1, ir.Int32)))
}

func (b *blocks) at(table *ir.Var) ir.Expr { return ir.NewIndex(table, ir.NewRef(b.index)) }

// each returns a loop over the blocks.
func (b *blocks) each(body ...ir.Stmt) *ir.Loop {
	last := ir.NewBinary(ir.Div, build.Position(b.loop, b.loop.Hi), ir.NewRef(b.size))
	return build.Count(b.index, ir.NewInt(0, b.index.Type), last, body...)
}

// bounds returns the first and the last index of the present block.
func (b *blocks) bounds() (lo, hi ir.Expr) {
	index, size := ir.NewRef(b.index), ir.NewRef(b.size)
	start, last := build.Times(index, size), build.Position(b.loop, b.loop.Hi)
	// A whole block past the start might be past the greatest integer.
	clipped := ir.NewIntrinsic("min", start, build.Minus(ir.Offset(last, 1), size))
	return build.IndexAt(b.loop, start), build.IndexAt(b.loop, ir.Offset(build.Plus(clipped, size), -1))
}

// within returns a copy of loop that runs over the present block.
func (b *blocks) within(loop *ir.Loop) *ir.Loop {
	lo, hi := b.bounds()
	return build.WithRange(loop, lo, hi)
}

// runBlocks is run for a team that shares out blocks instead of iterations.
func (t *team) runBlocks(b *blocks, body ...ir.Stmt) []ir.Stmt {
	if !t.n.site.LiveAfter(t.loop.Index) {
		t.own(t.loop.Index, false)
	}
	return t.run(b.each(body...))
}
