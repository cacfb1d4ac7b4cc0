package version

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// BlockCount is the most blocks that a loop is cut into. It does not depend on
// the number of threads, so neither do the results.
const BlockCount = 64

// Blocks cuts a loop that runs into consecutive blocks, none of them empty.
type Blocks struct {
	Loop *ir.Loop
	// Index numbers the blocks from 0, and Size is their length, which Setup computes.
	Index, Size *ir.Var
	Setup       ir.Stmt
}

// NewBlocks returns the blocks of a loop, whose variables v declares.
func NewBlocks(loop *ir.Loop, v *Version) *Blocks {
	t := loop.Index.Type
	b := &Blocks{Loop: loop, Index: v.Temporary("iblock", t), Size: v.Temporary("lblock", t)}
	roundedDown := build.Quotient(build.Position(loop, loop.Hi), ir.NewInt(BlockCount, t))
	b.Setup = build.Assign(b.Size, ir.Offset(roundedDown, 1))
	v.NeedTrips(1)
	return b
}

// Table returns a new array with an element for each block.
func (b *Blocks) Table(v *Version, hint string, t *ir.Type) *ir.Var {
	return v.Temporary(hint, build.ArrayOf(t, ir.NewInt(BlockCount-1, ir.Int32)))
}

func (b *Blocks) At(table *ir.Var) ir.Expr { return ir.NewIndex(table, ir.NewRef(b.Index)) }

// Each returns a loop over the blocks.
func (b *Blocks) Each(body ...ir.Stmt) *ir.Loop {
	last := ir.NewBinary(ir.Div, build.Position(b.Loop, b.Loop.Hi), ir.NewRef(b.Size))
	return build.Count(b.Index, ir.NewInt(0, b.Index.Type), last, body...)
}

// Bounds returns the first and the last index of the present block.
func (b *Blocks) Bounds() (lo, hi ir.Expr) {
	index, size := ir.NewRef(b.Index), ir.NewRef(b.Size)
	start, last := build.Times(index, size), build.Position(b.Loop, b.Loop.Hi)
	// A whole block past the start might be past the greatest integer.
	clipped := ir.NewIntrinsic("min", start, build.Minus(ir.Offset(last, 1), size))
	return build.IndexAt(b.Loop, start), build.IndexAt(b.Loop, ir.Offset(build.Plus(clipped, size), -1))
}

// Within returns a copy of loop that runs over the present block.
func (b *Blocks) Within(loop *ir.Loop) *ir.Loop {
	lo, hi := b.Bounds()
	return build.WithRange(loop, lo, hi)
}
