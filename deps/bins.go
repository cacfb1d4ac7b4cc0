package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file bounds the inner loops whose lengths are read from memory, behind one pass over those lengths.
//
//	for (b = 0; b < bins; b++)                      if no used[b] is above ROOM, then k < ROOM,
//	    for (k = 0; k < used[b]; k++)       =>      and the bins are apart
//	        heat[b * ROOM + k] = 0;

// isBinLoop reports whether the length of an inner loop is data that the prover's own counter alone selects.
func (p *prover) isBinLoop(f *frame) bool {
	isLength := sym.NewTest(func(a *sym.Atom) bool { return ir.Is[loaded](a.Tag) && p.counted.Atom(a) })
	isOther := sym.NewTest(func(a *sym.Atom) bool { return a.Kind == sym.Counter && a != p.summary.counter })
	return f.counted && f.last.Any(isLength) && !f.last.Any(isOther)
}

// bin is an inner loop, and how many iterations it may have before it reaches the places of the next run.
type bin struct {
	loop     *frame
	capacity sym.Poly
}

func (p *prover) bins() (bins []bin) {
	t := p.table
	for _, a := range slices.Concat(where(p.accesses, (*access).isWrite), p.accesses) {
		for f := a.frame; f != nil && len(a.dims) > 0; f = f.outer {
			if slices.ContainsFunc(bins, func(b bin) bool { return b.loop == f }) || !p.isBinLoop(f) {
				continue
			}
			address := a.address(t)
			between, _ := t.Split(address, p.summary.counter)
			within, _ := t.Split(address, f.counter)
			if between.Is(0) || within.Is(0) {
				continue
			}
			capacity, divides := exactQuotient(t, between, within)
			if divides && !capacity.Any(p.counted) && !isFalling(capacity) && !capacity.Is(1) {
				bins = append(bins, bin{f, capacity})
			}
		}
	}
	return bins
}

// limitBins tells the accesses that their loops stay within their bins, and notes the check of that in binTest.
func (p *prover) limitBins() {
	t := p.table
	for _, b := range p.bins() {
		fits := t.GT(b.capacity, b.loop.last)
		if p.checkOf(fits, 0) == nil {
			continue
		}
		p.binTest = t.And(p.binTest, fits)
		p.accesses = slices.Clone(p.accesses)
		for i, a := range p.accesses {
			if slices.Contains(framesOf(a), b.loop) && len(a.dims) > 0 {
				limited := *a
				limited.guard = t.And(a.guard, t.GT(b.capacity, b.loop.counter.Poly()))
				p.accesses[i] = &limited
			}
		}
	}
}

// withLimitedBins classifies a loop again with the lengths of its inner loops checked,
// if that frees it, or spares it copies of unknown length.
func (s *Site) withLimitedBins(general *Loop) *Loop {
	if len(general.Obstacles) > 0 || len(general.Carried) == 0 && !general.hasGrowingCopy() {
		return general
	}
	var bins []bin
	general.ask(func(p *prover) { bins = p.bins() })
	if len(bins) == 0 {
		return general
	}
	limited := s.classify(limitingBins)
	var check *Check
	limited.ask(func(p *prover) { check = p.checkOf(p.binTest, 0) })
	if check == nil || limited.IsBlocked() || !limited.statePresumptions() {
		return general
	}
	check.Frees = general.firstDependence()
	if check.Frees == nil || len(general.Carried) == 0 && limited.hasGrowingCopy() {
		return general
	}
	limited.Checks = append(limited.Checks, *check)
	limited.p = general.p // later questions must not rest on the check
	return limited
}

func (l *Loop) hasGrowingCopy() bool {
	return slices.ContainsFunc(l.Reductions, func(r Reduction) bool { return r.Grows })
}

// firstDependence returns one that the loop carries through an array, or would but for its treatments; or nil.
func (l *Loop) firstDependence() (d *Dependence) {
	if len(l.Carried) > 0 {
		return l.Carried[0]
	}
	l.ask(func(p *prover) {
		for _, group := range p.groups() {
			if d == nil && !isScalarGroup(group) {
				d = p.firstCarried(group)
			}
		}
	})
	return d
}
