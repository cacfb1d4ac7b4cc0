package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
)

// This file drops the accesses that repeat others, and takes apart those of short loops.

// spot is one location, at one point of the loops and branches around it.
type spot struct {
	place *sym.Atom
	guard *sym.Cond
	frame *frame
}

func (p *Program) spotOf(a *access) spot {
	parts := append(make([]sym.Poly, 0, 2+2*len(a.dims)), a.origin, sym.Int(a.size))
	for _, d := range a.dims {
		parts = append(parts, d.sub, d.stride)
	}
	return spot{p.table.Symbol(spot{}, parts...), a.guard, a.frame}
}

// withoutRepeats drops from a routine's accesses those that tell a caller nothing
// new: a write after a write of the same spot, and a read after either.
func (p *Program) withoutRepeats(accesses []*access) []*access {
	written := make(map[spot]bool, len(accesses))
	return slices.DeleteFunc(accesses, func(a *access) bool {
		if !a.isExact() || a.punned || a.effect != 0 {
			return false
		}
		at := p.spotOf(a)
		wasWritten, wasTouched := written[at]
		written[at] = wasWritten || a.write
		return wasWritten || wasTouched && !a.write
	})
}

// firstTouches drops from a group the accesses to a spot that an earlier one has
// touched. Whether the group reads old values depends on the others alone.
func (p *Program) firstTouches(group []*access) []*access {
	touched := map[spot]bool{}
	return slices.DeleteFunc(slices.Clone(byMembers(group)), func(a *access) bool {
		if !a.isExact() || len(a.dims) == 0 {
			return false
		}
		at := p.spotOf(a)
		repeated := touched[at]
		touched[at] = true
		return repeated
	})
}

// maxInstances bounds the elements into which one read is taken apart.
const maxInstances = 128

// instances returns a read once for each iteration of the short loops in its
// subscripts, which is how writes that were unrolled by hand can cover it.
//
//	DO K = 1, 3;  S = S + W(K)       =>       W(1), W(2), W(3)
func (p *prover) instances(read *access) []*access {
	t, all := p.table, []*access{read}
	for f := read.frame; f != nil; f = f.outer {
		const fewTrips = 8
		isShort := f.counted && f.last.IsConst() && f.last.Const < fewTrips
		if !isShort || len(all)*int(f.last.Const+1) > maxInstances || !read.address(t).Any(sym.Uses(f.counter)) {
			continue
		}
		var split []*access
		for k := range f.last.Const + 1 {
			at := translate(t.Replacing(map[*sym.Atom]sym.Poly{f.counter: sym.Int(k)}), nil)
			for _, a := range all {
				instance := *a
				instance.frame = nil
				c := at.access(&instance)
				c.guard = t.And(a.guard, t.EQ(f.counter.Poly(), sym.Int(k)))
				c.frame = read.frame
				split = append(split, c)
			}
		}
		all = split
	}
	return all
}
