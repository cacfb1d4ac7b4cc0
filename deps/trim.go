package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
)

// This file shortens a summary and yet keeps where each access goes, which is what tells the iterations of a caller's
// loop apart. It is tried before widening.
//
//	writes K(N) if the stages of a transform end in such and such a way       =>       may write K(N)

// trimmed returns a summary without the loops that hold no access, and without the tests that no caller can decide.
func (p *Program) trimmed(s *routineSummary) *routineSummary {
	trim := *s
	trim.accesses = nil
	type key struct {
		spot
		write bool
	}
	perhaps, seen, frames, size := p.maybe(), map[key]bool{}, map[*frame]bool{}, newMeter()
	for _, a := range s.accesses {
		if blurred := p.blurred(a, perhaps); blurred != nil {
			k := key{p.spotOf(blurred), a.write}
			if seen[k] {
				continue
			}
			seen[k] = true
			a = blurred
		}
		trim.accesses = append(trim.accesses, a)
		size.access(a)
		for f := a.frame; f != nil; f = f.outer {
			frames[f] = true
		}
	}
	trim.frames = slices.DeleteFunc(slices.Clone(s.frames), func(f *frame) bool { return !frames[f] })
	for _, b := range s.exit {
		size.value(b.value)
	}
	if s.result != nil {
		size.value(s.result.value)
	}
	trim.steps = size.steps + len(trim.frames)
	return &trim
}

// blurred returns an access that perhaps happens, in place of one with an involved guard; or nil.
func (p *Program) blurred(a *access, perhaps *sym.Cond) *access {
	isInvolved := sym.NewTest(func(x *sym.Atom) bool { return isUnknown(x) || x.Kind == sym.Gate })
	kept := slices.DeleteFunc(slices.Clone(a.guard.Conjuncts()), func(c *sym.Cond) bool {
		return !isSmall(c) || c.Any(isInvolved)
	})
	if a.effect != 0 || len(kept) == len(a.guard.Conjuncts()) {
		return nil
	}
	c := *a
	c.partial = a.partial || a.write
	if counted := sym.Uses(a.frame.counters()...); !a.address(p.table).Any(counted) {
		c.frame = nil
		kept = slices.DeleteFunc(kept, func(part *sym.Cond) bool { return part.Any(counted) })
	}
	c.guard = p.table.And(append(kept, perhaps)...)
	return &c
}
