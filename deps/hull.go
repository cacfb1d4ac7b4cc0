package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
)

// span is an inclusive range of values.
type span struct{ lo, hi sym.Poly }

// maxCorners bounds the candidates for an end of a range.
const maxCorners = 4

// corners returns values among which lies the greatest that value takes over the
// given loops, innermost first. A value that is linear in a counter is greatest
// at one end of the loop; given, if not nil, may tell which.
//
//	K*I + J, for I from 0 to N and J from 0 to I       =>       0 and K*N + N
func (p *prover) corners(value sym.Poly, loops []*frame, given *sym.Cond) ([]sym.Poly, bool) {
	if len(loops) == 0 {
		return []sym.Poly{value}, true
	}
	t, f := p.table, loops[0]
	value = p.relax(value, f.counter)
	stride, rest := t.Split(value, f.counter)
	if uses := sym.Uses(f.counter); stride.Any(uses) || rest.Any(uses) || !stride.Is(0) && !f.counted {
		return nil, false
	}
	var ends []sym.Poly
	rises := stride.IsConst() && stride.Const > 0
	falls := stride.IsConst() && stride.Const <= 0
	if !stride.IsConst() && given != nil {
		rises = p.proves(given, t.GE(stride, sym.Int(0)))
		falls = !rises && p.proves(given, t.GE(sym.Int(0), stride))
	}
	if !rises {
		ends = append(ends, rest)
	}
	if !falls {
		ends = append(ends, rest.Add(t.Mul(stride, f.last)))
	}
	var all []sym.Poly
	for _, end := range ends {
		found, ok := p.corners(end, loops[1:], given)
		if !ok {
			return nil, false
		}
		all = append(all, found...)
	}
	return all, true
}

// relax returns a value that is no less, with each minimum or maximum of the
// counter replaced by an operand where that is safe.
func (p *prover) relax(value sym.Poly, counter *sym.Atom) sym.Poly {
	uses := sym.Uses(counter)
	for _, term := range value.Terms {
		a := term.Atom
		if uses.Atom(a) && (a.Kind == sym.Minimum && term.Coef > 0 || a.Kind == sym.Maximum && term.Coef < 0) {
			operand := a.Args[0]
			if operand.Any(uses) {
				operand = a.Args[1]
			}
			return p.relax(value.AddScaled(term.Coef, operand.Sub(a.Poly())), counter)
		}
	}
	return value
}

// loopsAround lists the loops around an access, from the innermost to the prover's own.
func (p *prover) loopsAround(a *access) (loops []*frame) {
	for f := a.frame; f != nil; f = f.outer {
		loops = append(loops, f)
	}
	return append(loops, &frame{counter: p.summary.counter, last: p.last, counted: true})
}

// hull returns a range that holds the span of each access, in every iteration. It may hold more, so that
// nothing may be read on its word alone.
func (p *prover) hull(accesses []*access, of func(*access) (span, bool)) (span, bool) {
	r := p.newRanger()
	hull, ok := r.hullBy(r.tops, accesses, of)
	if p.signs == nil || ok && !hull.isInvolved() {
		return hull, ok
	}
	r.assumed = p.signs
	if plainer, found := r.hullBy(r.tops, accesses, of); found {
		p.signs = r.assumed
		return plainer, true
	}
	return hull, ok
}

// isInvolved reports whether sizes of unknown sign have made an end a choice among several values, or a long fraction.
func (s span) isInvolved() bool {
	isChoice := func(a *sym.Atom) bool { return a != nil && (a.Kind == sym.Maximum || a.Kind == sym.Minimum) }
	if s.hi.HasFraction() && s.hi.Any(sym.NewTest(isChoice)) {
		return true
	}
	return slices.ContainsFunc([]*sym.Atom{s.lo.Atom(), s.hi.Atom()}, func(end *sym.Atom) bool {
		return isChoice(end) && isChoice(end.Args[0].Atom())
	})
}

// assumingSigns runs a step of the classification, whose hulls may take strides to be positive if they need to.
// The loop's test then says so.
func (l *Loop) assumingSigns(step func()) {
	p := l.p
	p.signs = sym.True
	defer func() { p.signs = nil }()
	step()
	l.test = p.table.And(l.test, p.signs)
}

// linearHull is hull for spans that are linear in each counter. Its ends are those of the loops.
func (p *prover) linearHull(accesses []*access, of func(*access) (span, bool)) (span, bool) {
	return p.newRanger().hullBy(p.corners, accesses, of)
}

type upperBounds func(value sym.Poly, loops []*frame, given *sym.Cond) ([]sym.Poly, bool)

func (r *ranger) hullBy(bounds upperBounds, accesses []*access, of func(*access) (span, bool)) (span, bool) {
	p, t := r.prover, r.table
	var tops, negatedBottoms []corner
	for _, a := range accesses {
		loops := p.loopsAround(a)
		s, ok := of(a)
		if !ok {
			return span{}, false
		}
		happens := t.And(p.inRange, a.guard)
		hi, okHi := bounds(s.hi, loops, happens)
		lo, okLo := bounds(s.lo.Neg(), loops, happens)
		if !okHi || !okLo {
			return span{}, false
		}
		if r.assumed != nil {
			happens = t.And(happens, r.assumed)
		}
		tops = p.keepGreatest(tops, hi, happens)
		negatedBottoms = p.keepGreatest(negatedBottoms, lo, happens)
		if max(len(tops), len(negatedBottoms)) > p.mostCorners() {
			return span{}, false
		}
	}
	if len(tops) == 0 || len(negatedBottoms) == 0 {
		return span{}, false
	}
	hull := span{negatedBottoms[0].value.Neg(), tops[0].value}
	for _, top := range tops[1:] {
		hull.hi = t.Max(hull.hi, top.value)
	}
	for _, bottom := range negatedBottoms[1:] {
		hull.lo = t.Min(hull.lo, bottom.value.Neg())
	}
	return hull, true
}

// mostCorners is greater for outlines, in which one array may serve callees of several sizes.
func (p *prover) mostCorners() int {
	if p.outlines {
		return 2 * maxCorners
	}
	return maxCorners
}

// corner is a candidate for an end of a range, and when the range must reach it.
type corner struct {
	value  sym.Poly
	needed *sym.Cond
}

// keepGreatest adds values to kept, dropping each that another reaches whenever it is needed.
func (p *prover) keepGreatest(kept []corner, values []sym.Poly, needed *sym.Cond) []corner {
	covers := func(a, b corner) bool { return p.provesNonNegative(a.value.Sub(b.value), b.needed) }
	for _, value := range values {
		next := corner{value, needed}
		if i := slices.IndexFunc(kept, func(other corner) bool { return covers(other, next) }); i >= 0 {
			kept[i].needed = p.either(kept[i].needed, needed)
			continue
		}
		kept = slices.DeleteFunc(kept, func(other corner) bool {
			if !covers(next, other) {
				return false
			}
			next.needed = p.either(next.needed, other.needed)
			return true
		})
		kept = append(kept, next)
	}
	return kept
}

// either returns the condition a or b, with what they share in front, where a proof finds it without a case analysis.
func (p *prover) either(a, b *sym.Cond) *sym.Cond {
	t := p.table
	onlyA, onlyB := without(t, a, b), without(t, b, a)
	return t.And(without(t, a, onlyA), t.Or(onlyA, onlyB))
}

// lastSubscript is the span of an access in its slowest dimension.
func lastSubscript(a *access) (span, bool) {
	if a.size <= 0 || len(a.dims) == 0 {
		return span{}, false
	}
	sub := a.dims[len(a.dims)-1].sub
	return span{sub, sub}, true
}

// firstSubscript is the span of an access in its fastest dimension.
func firstSubscript(a *access) (span, bool) { return span{a.dims[0].sub, a.dims[0].sub}, true }
