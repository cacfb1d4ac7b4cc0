package lower

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers array constructors.

// buffer is a block on the heap that grows. Its parts are in the frame, and count bytes.
type buffer struct{ start, used, room place }

// newBuffer returns an empty one, which lasts until the temporaries are freed.
func (f *function) newBuffer() buffer {
	const firstRoom = 256
	word := func(x *ssa.Value) place { return f.keep(value{x}, ir.Int64) }
	b := buffer{word(f.malloc(f.Int(firstRoom))), word(f.Int(0)), word(f.Int(firstRoom))}
	f.later(func() { f.library("free", f.load(b.start)[0]) })
	return b
}

// extend adds some bytes to a buffer, and returns where they start.
func (f *function) extend(b buffer, bytes *ssa.Value, t *ir.Type) place {
	used := f.load(b.used)[0]
	needed := f.Op(ssa.Add, used, bytes)
	f.when(f.Op(ssa.Lt, f.load(b.room)[0], needed), func() {
		room := f.Op(ssa.Add, needed, used)
		f.store(b.start, value{f.orFail(f.library("realloc", f.load(b.start)[0], room))})
		f.store(b.room, value{room})
	})
	f.store(b.used, value{needed})
	return place{base: f.Op(ssa.Add, f.load(b.start)[0], used), t: t, align: max(t.Align, 1)}
}

func isImpliedDo(e ir.Expr) bool {
	_, ok := e.(*ir.ImpliedDo)
	return ok
}

func (f *function) arrayConstructor(e *ir.Aggregate) place {
	f.checkType(e.T, "an array constructor")
	if slices.ContainsFunc(e.Items, isImpliedDo) {
		return f.growingConstructor(e)
	}
	total := f.Int(0)
	for _, item := range e.Items {
		f.prepare(item)
		total = f.Op(ssa.Add, total, f.product(f.shapeOrNone(item)...))
	}
	whole := f.newOwner(f.itemModel(e.T.Elem, cmp.Or(e.Items...)), value{total})
	rest := whole.first()
	for _, item := range e.Items {
		extents := f.shapeOrNone(item)
		f.eachOf(f.laidOut(rest, extents), func(element place) { f.clone(element, f.elementAt(item)) })
		rest = f.step(rest, f.product(extents...), f.elementSize(rest), rest.t)
	}
	return whole
}

// shapeOrNone is [function.shape] for an expression that may be a scalar.
func (f *function) shapeOrNone(e ir.Expr) value {
	if e.Type().Kind != ir.Array {
		return nil
	}
	return f.shape(e)
}

// itemModel returns what the elements of a constructor are like, given an item that is prepared, or nil.
func (f *function) itemModel(t *ir.Type, item ir.Expr) place {
	switch {
	case t.Polymorphic:
		f.refuse("an array constructor of polymorphic items")
	case t.Kind != ir.Character:
		return place{t: t}
	case hasDeferredLength(t) && item != nil:
		return place{t: t, length: f.modelOf(item).length}
	}
	return place{t: t, length: f.sizeOf(t)}
}

// growingConstructor lowers one whose size is only known at its end.
func (f *function) growingConstructor(e *ir.Aggregate) place {
	t, b := e.T.Elem, f.newBuffer()
	count, size := f.keep(value{f.Int(0)}, ir.Int64), f.keep(value{f.Int(0)}, ir.Int64)
	var add func(items []ir.Expr)
	add = func(items []ir.Expr) {
		for _, item := range items {
			if loop, ok := item.(*ir.ImpliedDo); ok {
				all := f.progression(loop.Index, loop.Lo, loop.Hi, loop.Step)
				f.withOwnIndexes([]*ir.Var{loop.Index}, func() { f.iterate(all, func(*ssa.Block) { add(loop.Items) }) })
				continue
			}
			f.freeingTemps(func() {
				f.prepare(item)
				model, extents := f.itemModel(t, item), f.shapeOrNone(item)
				f.store(count, value{f.Op(ssa.Add, f.load(count)[0], f.product(extents...))})
				f.store(size, value{f.elementSize(model)})
				room := f.extend(b, f.product(append(slices.Clone(extents), f.elementSize(model))...), t)
				room.length = model.length
				f.eachOf(f.laidOut(room, extents), func(element place) { f.clone(element, f.elementAt(item)) })
			})
		}
	}
	add(e.Items)
	whole := f.itemModel(t, nil)
	if whole.base, whole.align = f.load(b.start)[0], max(t.Align, 1); hasDeferredLength(t) {
		whole.length = f.load(size)[0]
	}
	whole = f.laidOut(whole, f.load(count))
	f.later(func() { f.releaseParts(whole) })
	return whole
}

// withOwnIndexes runs body with the names of some variables meaning new ones.
func (f *function) withOwnIndexes(indexes []*ir.Var, body func()) {
	f.freeingTemps(func() {
		for _, index := range indexes {
			f.later(f.rebind(index, f.temporary(index.Type)))
		}
		body()
	})
}
