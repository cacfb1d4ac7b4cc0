package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// privateCopy is a thread's own copy of a variable.
type privateCopy struct {
	v *ir.Var
	// original is set only if a value passes to or from it.
	original, own   place
	originalHandle  handle
	isFirst, isLast bool
	reduction       string
}

// withCopies runs body with the copies that a directive asks for, and with some more that are just private.
// Body returns whether this thread ran the last iteration, if there is such a thing.
func (f *function) withCopies(d directive, more []*ir.Var, body func() (ranLast *ssa.Value)) {
	copies := copiesFor(d, more)
	for _, c := range copies {
		if c.isFirst || c.isLast || c.reduction != "" || hasHandle(c.v) {
			c.original = f.variable(c.v)
		}
	}
	run := func() {
		for _, c := range copies {
			f.bindCopy(c)
			f.startCopy(c)
		}
		if slices.ContainsFunc(copies, func(c *privateCopy) bool { return c.isLast && (c.isFirst || hasHandle(c.v)) }) {
			f.library("GOMP_barrier") // or the last value could reach a thread that starts late
		}
		f.finishCopies(copies, body())
	}
	f.scoped(func() { f.freeingTemps(run) })
}

func copiesFor(d directive, more []*ir.Var) (copies []*privateCopy) {
	of := func(v *ir.Var) *privateCopy {
		i := slices.IndexFunc(copies, func(c *privateCopy) bool { return c.v == v })
		if i < 0 {
			i, copies = len(copies), append(copies, &privateCopy{v: v})
		}
		return copies[i]
	}
	for _, v := range more {
		of(v)
	}
	for _, c := range d.Clauses {
		for _, v := range c.Vars {
			switch c.Name {
			case "private":
				of(v)
			case "firstprivate":
				of(v).isFirst = true
			case "lastprivate":
				of(v).isLast = true
			case "reduction":
				if of(v).reduction = c.Modifier; c.HasSection {
					refuse(d.Span, "a reduction over an array section")
				}
			}
		}
	}
	return copies
}

// bindCopy makes the name of a variable mean new storage, until the temporaries are freed.
func (f *function) bindCopy(c *privateCopy) {
	v := c.v
	if hasHandle(v) {
		f.bindHandleCopy(c)
		return
	}
	var own place
	switch {
	case v.Type.Element().Polymorphic:
		f.refuse("a private copy of %s, which is polymorphic", v.Name)
	case v.Type.Size > 0 && (!f.isFortran() || v.Type.Size <= maxFrameVariable):
		own = f.temporary(v.Type)
	case f.isFortran():
		original := f.variable(v)
		own = f.startingAt(f.newArray(original, f.extents(original)), f.lowerBounds(original))
	default:
		own = place{base: f.growStack(f.sizeOf(v.Type), v.Type.Align), align: v.Type.Align}
		own.object = &ssa.Object{Name: v.Name, Home: ssa.Borrowed, Escapes: true}
	}
	f.later(f.rebind(v, own))
	c.own = f.variable(v)
}

// bindHandleCopy gives a pointer the same target, and an allocatable the same shape.
func (f *function) bindHandleCopy(c *privateCopy) {
	c.originalHandle = f.handleOfVar(c.v)
	for _, cell := range f.cellVars(c.v) {
		own := f.temporary(cell.Type)
		for offset := int64(0); offset < cell.Type.Size; offset += wordType.Size {
			f.setWord(own, offset, f.word(f.variable(cell), offset))
		}
		f.later(f.rebind(cell, own))
	}
	h := f.handleOfVar(c.v)
	if c.v.Allocatable {
		p := c.original
		f.when(f.isSet(h), func() { f.allocateLike(h, f.modelFor(h, p), f.lowerBounds(p), f.extents(p)) })
	}
	c.own = f.held(h)
}

// ifThere runs use unless the variable of a copy is absent or is not allocated.
func (f *function) ifThere(c *privateCopy, use func()) {
	if c.v.Optional || c.v.Omittable || c.v.Allocatable {
		f.when(f.address(c.original), use)
	} else {
		use()
	}
}

func (f *function) startCopy(c *privateCopy) {
	switch {
	case c.reduction != "" && c.v.Pointer:
		f.refuse("a reduction into %s, which is a pointer", c.v.Name)
	case c.reduction != "":
		f.ifThere(c, func() { f.eachCopied(c, func(_, own place) { f.store(own, f.identity(c.reduction, own.t)) }) })
	case c.v.Pointer:
	case c.isFirst:
		f.ifThere(c, func() { f.copyWhole(c.own, c.original, f.clone) })
	case c.v.Allocatable:
		f.ifThere(c, func() { f.setDefaults(c.own) })
	default:
		f.setDefaults(c.own)
	}
}

func (f *function) finishCopies(copies []*privateCopy, ranLast *ssa.Value) {
	for _, c := range copies {
		if c.isLast && ranLast != nil {
			f.when(ranLast, func() { f.copyOut(c) })
		}
	}
	if slices.ContainsFunc(copies, func(c *privateCopy) bool { return c.reduction != "" }) {
		f.between("GOMP_atomic", func() {
			for _, c := range copies {
				if c.reduction == "" {
					continue
				}
				merge := func(total, own place) {
					f.store(total, f.combine(c.reduction, f.load(total), f.load(own), own.t))
				}
				f.ifThere(c, func() { f.eachCopied(c, merge) })
			}
		})
	}
	for _, c := range copies {
		if c.v.Allocatable {
			f.release(f.handleOfVar(c.v))
		} else if !c.v.Pointer && !(c.isFirst && c.v.Omittable) {
			f.releaseParts(c.own)
		}
	}
}

// copyOut gives a variable its last value.
func (f *function) copyOut(c *privateCopy) {
	switch last := f.variable(c.v); {
	case c.v.Pointer:
		f.point(c.originalHandle, last)
	case c.v.Allocatable:
		f.when(last.base, func() { f.copyWhole(f.refitTo(c.originalHandle, last), last, f.replace) })
	default:
		f.ifThere(c, func() { f.copyWhole(c.original, last, f.replace) })
	}
}

// copyWhole copies at once if it can, and otherwise each element in the way given.
func (f *function) copyWhole(to, from place, each func(to, from place)) {
	switch {
	case to.t.IsScalar():
		f.store(to, f.load(from))
	case to.isStrided || from.isStrided || ownsMemory(to.t):
		f.eachPair(to, from, each)
	default:
		f.copyBytes(to, from, f.bytesOfArray(to))
	}
}

// eachCopied visits the elements of a variable together with those of its copy.
func (f *function) eachCopied(c *privateCopy, visit func(original, own place)) {
	if c.v.Type.Kind != ir.Array || c.original.isStrided {
		f.eachPair(c.original, c.own, visit)
		return
	}
	elem, loop := c.v.Type.Element(), f.loop
	size := f.Int(elem.Size)
	f.loop = nil
	f.countUp(f.Op(ssa.Div, f.bytesOfArray(c.own), size), func(i *ssa.Value) {
		visit(f.step(c.original, i, size, elem), f.step(c.own, i, size, elem))
	})
	f.loop = loop
}
