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
	isFirst, isLast bool
	reduction       string
}

// withCopies runs body with the copies that a directive asks for, and with some more that are just private.
// Body returns whether this thread ran the last iteration, if there is such a thing.
func (f *function) withCopies(d directive, more []*ir.Var, body func() (ranLast *ssa.Value)) {
	copies := copiesFor(d, more)
	for _, c := range copies {
		if c.isFirst || c.isLast || c.reduction != "" || isDeferred(c.v.Type) {
			c.original = f.variable(c.v)
		}
	}
	var restores []func()
	f.scoped(func() {
		for _, c := range copies {
			restores = append(restores, f.bindCopy(c))
			f.startCopy(c)
		}
		if slices.ContainsFunc(copies, func(c *privateCopy) bool { return c.isFirst && c.isLast }) {
			f.library("GOMP_barrier") // or the last value could reach a thread that starts late
		}
		f.finishCopies(copies, body())
	})
	for _, restore := range restores {
		restore()
	}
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

// bindCopy makes the name of a variable mean new storage, and returns what undoes that.
func (f *function) bindCopy(c *privateCopy) (restore func()) {
	v, rebound := c.v, []*ir.Var{c.v}
	if isDeferred(v.Type) {
		rebound = []*ir.Var{f.hiddenVar(v, address)}
		for i := range 2 * len(v.Type.Dims) {
			rebound = append(rebound, f.hiddenVar(v, firstBound+role(i)))
		}
	}
	outer := map[*ir.Var]place{}
	for _, name := range rebound {
		var own place
		switch {
		case name != v:
			own = f.keep(f.load(f.variable(name)), name.Type)
		case v.Type.Size > 0:
			own = f.temporary(v.Type)
		default:
			own = place{base: f.growStack(f.bytesOfArray(f.variable(v)), v.Type.Align), align: v.Type.Align}
			own.object = &ssa.Object{Name: v.Name, Home: ssa.Borrowed, Escapes: true}
		}
		if p, found := f.bound[name]; found {
			outer[name] = p
		}
		if f.bound[name] = own; f.region != nil {
			delete(f.region.isShared, name)
		}
	}
	if isDeferred(v.Type) {
		f.when(f.hidden(v, address), func() { f.setHidden(v, address, f.malloc(f.bytesOfArray(f.variable(v)))) })
	}
	c.own = f.variable(v)
	return func() {
		for _, name := range rebound {
			if delete(f.bound, name); outer[name].base != nil {
				f.bound[name] = outer[name]
			}
		}
	}
}

func (f *function) startCopy(c *privateCopy) {
	switch {
	case c.reduction != "":
		f.eachPair(c, func(_, own place) { f.store(own, f.identity(c.reduction, own.t)) })
	case c.isFirst:
		f.copyWhole(c.own, c.original)
	}
}

func (f *function) finishCopies(copies []*privateCopy, ranLast *ssa.Value) {
	for _, c := range copies {
		if c.isLast && ranLast != nil {
			f.when(ranLast, func() { f.copyWhole(c.original, c.own) })
		}
	}
	if slices.ContainsFunc(copies, func(c *privateCopy) bool { return c.reduction != "" }) {
		f.between("GOMP_atomic", func() {
			for _, c := range copies {
				if c.reduction != "" {
					f.eachPair(c, func(total, own place) { f.store(total, f.combine(c.reduction, f.load(total), f.load(own), own.t)) })
				}
			}
		})
	}
	for _, c := range copies {
		if isDeferred(c.v.Type) {
			f.release(c.v)
		}
	}
}

func (f *function) copyWhole(to, from place) {
	switch {
	case to.t.IsScalar():
		f.store(to, f.load(from))
	case isDeferred(to.t):
		f.when(from.base, func() { f.copyBytes(to, from, f.bytesOfArray(to)) })
	default:
		f.copyBytes(to, from, f.bytesOfArray(to))
	}
}

// eachPair visits the elements of a variable together with those of its copy.
func (f *function) eachPair(c *privateCopy, visit func(original, own place)) {
	if c.v.Type.Kind != ir.Array {
		visit(c.original, c.own)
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
