package fuse

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file gives a work array just the storage that the fused loops need of it at one time (Gao, Olsen, Sarkar and
// Thekkath, "Collective loop fusion for array contraction", 1992). Rows that are read later take turns in a ring.
//
//	W(I,J)    =>    W1, or WROW(I-1), or WROWS(I-1, MOD(J-JS+1, 3))
//
// An element is known by its position: the iteration in which the array's main writer stores it. So flat subscripts
// contract as others do.

// buffer stands for a work array, or for one component of it.
type buffer struct {
	storage int
	uses    []*use
	// box holds the positions that are stored, in the dimensions after the first.
	box []interval
	// v is the new variable, and depth the number of fused loops around its declaration.
	v     *ir.Var
	depth int
}

type use struct {
	*deps.Touch
	stage *stage
	at    *deps.Position
	// offset is the position's row, less the stage's.
	offset deps.Range
}

func (f *fusion) bufferOf(touch *deps.Touch) *buffer {
	if i := slices.IndexFunc(f.buffers, func(b *buffer) bool { return b.storage == touch.Storage }); i >= 0 {
		return f.buffers[i]
	}
	return nil
}

func (f *fusion) findBuffers() {
	var tried []int
	for _, s := range f.stages {
		for _, write := range s.touches {
			if write.Write && f.isWork(write) && write.Rank == f.rank && !slices.Contains(tried, write.Storage) {
				tried = append(tried, write.Storage)
				if b := f.newBuffer(write); b != nil {
					f.buffers = append(f.buffers, b)
				}
			}
		}
	}
}

// newBuffer returns nil unless every element that is used has one position under the writer.
func (f *fusion) newBuffer(writer *deps.Touch) *buffer {
	b := &buffer{storage: writer.Storage}
	for _, s := range f.stages {
		for _, touch := range s.touches {
			if touch.Storage != writer.Storage {
				continue
			}
			u := &use{Touch: touch, stage: s, at: f.facts.Locate(touch, writer)}
			if u.at == nil || !ir.SameScalar(touch.Expr.Type(), writer.Expr.Type()) {
				return nil
			}
			u.offset = u.at.Offset(0, s.levels[0])
			// Copies of a statement can share an expression, and set its variables differently.
			isTwin := func(other *use) bool {
				isShared := other.stage == s && other.Expr == u.Expr
				return isShared && !slices.EqualFunc(other.at.Indexes, u.at.Indexes, ir.Same)
			}
			if !u.offset.Bounded || slices.ContainsFunc(b.uses, isTwin) {
				return nil
			}
			b.uses = append(b.uses, u)
		}
	}
	for _, loop := range writer.Loops[1:] {
		whole, ok := f.rangeOf(loop)
		if !ok || !slices.Contains(f.stages[writer.Part].levels, loop) && !f.isInRunning(loop) {
			return nil
		}
		b.box = append(b.box, whole)
	}
	for _, write := range b.uses {
		agrees := func(other *use) bool { return write.at.Agrees(other.at) }
		if write.Write && (!all(b.uses, agrees) || !f.widen(b, write)) {
			return nil
		}
	}
	return b
}

// isInRunning adds a loop to those that the guard finds to have a trip.
func (f *fusion) isInRunning(loop *ir.Loop) bool {
	if ir.MayFault(loop.Lo) || ir.MayFault(loop.Hi) {
		return false
	}
	f.Running = append(f.Running, loop)
	return true
}

// rangeOf returns the values of a loop's index, if they are the same throughout the run.
func (f *fusion) rangeOf(loop *ir.Loop) (_ interval, ok bool) {
	step, literal := ir.LiteralStep(loop)
	ok = literal && all([]ir.Expr{loop.Lo, loop.Hi}, func(bound ir.Expr) bool {
		return ir.IsWritable(bound) && f.facts.Whole.IsInvariant(bound)
	})
	if step < 0 {
		return interval{loop.Hi, loop.Lo}, ok
	}
	return interval{loop.Lo, loop.Hi}, ok
}

// widen makes a buffer's box hold what a write stores.
func (f *fusion) widen(b *buffer, write *use) bool {
	for d, index := range write.at.Indexes[1:] {
		stored, ok := interval{index, index}, f.facts.Whole.IsInvariant(index)
		base, offset := ir.SplitOffset(index)
		for _, loop := range write.Loops {
			if base != nil && ir.VarOf(unconverted(base)) == loop.Index {
				stored, ok = f.rangeOf(loop)
				stored = stored.shifted(offset)
			}
		}
		if !ok {
			return false
		}
		if b.box[d], ok = f.hull(b.box[d], stored); !ok {
			return false
		}
	}
	return true
}

// rows returns the rows of a buffer, relative to the fused loop's, that its uses touch. With leading, that is at one
// step of the loop; otherwise it is on behalf of one row.
func (b *buffer) rows(leading bool) window {
	var touched window
	for i, u := range b.uses {
		own := window{u.stage.window.first + u.offset.Least, u.stage.window.last + u.offset.Most}
		if leading {
			own.first = u.stage.window.last + u.offset.Least
		}
		if i == 0 {
			touched = own
		}
		touched = window{min(touched.first, own.first), max(touched.last, own.last)}
	}
	return touched
}

// sharedDepth counts the loops of the new code, from the outermost, in one iteration of which each element is used.
func (f *fusion) sharedDepth(b *buffer) (depth int) {
	first := b.uses[0]
	isShared := func(u *use) bool {
		if depth >= len(u.stage.levels) || depth >= len(u.stage.groups) || depth > len(b.box) {
			return false
		}
		offset := u.at.Offset(depth, u.stage.levels[depth])
		return u.stage.groups[depth] == first.stage.groups[depth] &&
			offset.Is(first.at.Offset(depth, first.stage.levels[depth]).Least)
	}
	for all(b.uses, isShared) {
		depth++
	}
	return depth
}

// contract makes the buffer's variable, and returns a way to name its elements.
func (f *fusion) contract(b *buffer, shape shape) func(*use) ir.Expr {
	first := b.uses[0]
	b.depth = f.sharedDepth(b)
	var lasts []ir.Expr
	var subscripts []func(*use) ir.Expr
	for d := len(b.box); d >= max(b.depth, 1); d-- {
		whole := b.box[d-1]
		lasts = append(lasts, difference(whole.hi, whole.lo))
		subscripts = append(subscripts, func(u *use) ir.Expr { return difference(u.at.Indexes[d], whole.lo) })
	}
	inStrip := func(u *use) ir.Expr {
		return ir.Offset(difference(u.at.Indexes[0], ir.NewRef(f.strip)), -b.rows(false).first)
	}
	switch held := b.rows(shape != inStrips); {
	case b.depth > 0:
	case shape == inStrips:
		lasts = append(lasts, ir.NewInt(f.stripLength-1+held.last-held.first, ir.Int32))
		subscripts = append(subscripts, inStrip)
	case held.isWide():
		lasts = append(lasts, ir.NewInt(held.last-held.first, ir.Int32))
		subscripts = append(subscripts, func(u *use) ir.Expr {
			return ir.NewBinary(ir.Rem, inStrip(u), build.Number(held.last-held.first+1, inStrip(u)))
		})
	}

	b.v = newArray(ir.FirstName(first.Expr), first.Expr.Type().Unqualified(), lasts)
	f.Contracted = ir.AppendNew(f.Contracted, first.Var)
	return func(u *use) ir.Expr {
		if len(subscripts) == 0 {
			return ir.NewRef(b.v)
		}
		var subs []ir.Expr
		for _, subscript := range subscripts {
			subs = append(subs, subscript(u))
		}
		return ir.NewIndex(b.v, subs...)
	}
}

// difference returns x - y, with their constants folded into one.
func difference(x, y ir.Expr) ir.Expr {
	t := x.Type()
	if y.Type().Size > t.Size {
		t = y.Type()
	}
	x, added := ir.SplitOffset(x)
	y, taken := ir.SplitOffset(y)
	switch {
	case x == nil && y == nil:
		return ir.NewInt(added-taken, t)
	case x == nil:
		return build.Minus(ir.NewInt(added-taken, t), ir.NewConvert(y, t))
	case y == nil:
		return ir.Offset(x, added-taken)
	}
	return ir.Offset(build.Minus(ir.NewConvert(x, t), ir.NewConvert(y, t)), added-taken)
}

// newArray returns a temporary whose subscripts, the fastest first, run from 0 to lasts. With none it is a scalar.
func newArray(name string, element *ir.Type, lasts []ir.Expr) *ir.Var {
	if len(lasts) == 0 {
		return ir.NewTemporary(name, element)
	}
	t := &ir.Type{Kind: ir.Array, Elem: element, Size: element.Size}
	for _, last := range lasts {
		value, literal := ir.Literal(last)
		if t.Size *= min(value+1, deps.StackArray); !literal || t.Size > deps.StackArray {
			t.Size = 0
		}
		t.Dims = append(t.Dims, ir.Dim{Lower: build.Number(0, last), Upper: last})
	}
	v := ir.NewTemporary(name+"buf", t)
	v.OnHeap = t.Size <= 0
	return v
}

const (
	// shortestRow is the fewest elements that repay allocating a row, or finding its place in a ring.
	shortestRow = 32
	// largestBuffer is the most elements of one buffer. An allocator gets a bigger one from the system each time.
	largestBuffer = 1 << 21
)

// boundMemory adds the tests that the buffers are of a size that pays. It reports false if they never are.
func (f *fusion) boundMemory(shape shape) bool {
	for _, b := range f.buffers {
		dims := b.v.Type.Dims
		if b.v.OnHeap {
			f.Heap = append(f.Heap, b.v.Type)
			f.require(ir.NewBinary(ir.Le, elementsIn(dims), ir.NewInt(largestBuffer, ir.Int32)))
		}
		isRing := shape == inBands && b.depth == 0 && b.rows(true).isWide()
		if isRing {
			dims = dims[:len(dims)-1]
		}
		if f.Eager || len(dims) == 0 || !isRing && !b.v.OnHeap {
			continue
		}
		row := elementsIn(dims)
		if length, literal := ir.Literal(row); !literal {
			f.require(ir.NewBinary(ir.Ge, row, ir.NewInt(shortestRow, ir.Int32)))
		} else if length < shortestRow {
			return false
		}
	}
	return true
}

// elementsIn multiplies the extents of a buffer, in floating point lest that overflow.
func elementsIn(dims []ir.Dim) ir.Expr {
	count := ir.Offset(dims[0].Upper, 1)
	for _, d := range dims[1:] {
		count = build.Times(ir.NewConvert(count, ir.Float64), ir.NewConvert(ir.Offset(d.Upper, 1), ir.Float64))
	}
	return count
}
