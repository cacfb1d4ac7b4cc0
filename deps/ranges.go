package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
)

// This file bounds a value over the loops around it (Blume and Eigenmann, "Symbolic range propagation", 1995).
// The counters go one by one, from the innermost, each for the end of its loop at which the value is greatest.
// A test around the access may move that end, which keeps the range of one array clear of the next.
//
//	for (i = 0; i < n; i++)
//	    if (i != n - 1) s += a[i + 1];        at most n - 1
//
// What is not a polynomial in the counters is taken out first; see irregular.go.

// ranger finds upper bounds. Unlike those of [prover.corners], they need not be values that are ever taken.
type ranger struct {
	*prover
	// assumed, if not nil, collects the signs of strides that were taken for granted, for a run-time test.
	assumed *sym.Cond
	// fuel is the number of further cases that may be looked at.
	fuel int
	// opaque finds what a bound must not bring into a value.
	opaque *sym.Test
}

// maxRangeCases bounds the work on one value.
const maxRangeCases = 200

func (p *prover) newRanger() *ranger {
	isOpaque := func(a *sym.Atom) bool {
		if a.Kind == sym.Symbol && p.counted.Atom(a) {
			return true
		}
		return a.Kind != sym.Counter && !p.exprBuilder().canWrite(a)
	}
	return &ranger{prover: p, opaque: sym.NewTest(isOpaque)}
}

// sweep is the loops that a bound has yet to be taken over, innermost first, and what holds inside them.
type sweep struct {
	loops []*frame
	// gone holds the counters of the loops that are done with.
	gone  []*sym.Atom
	given *sym.Cond
}

func (s sweep) outward() sweep {
	return sweep{s.loops[1:], append(slices.Clip(s.gone), s.loops[0].counter), s.given}
}

// moves finds what depends on the loops of the sweep.
func (s sweep) moves() *sym.Test {
	return sym.NewTest(func(a *sym.Atom) bool {
		return slices.ContainsFunc(s.loops, func(f *frame) bool { return f.counter == a })
	})
}

// tops returns values, free of the loops' counters, of which one is at least value wherever given holds.
func (r *ranger) tops(value sym.Poly, loops []*frame, given *sym.Cond) ([]sym.Poly, bool) {
	r.fuel = maxRangeCases
	return r.bound(r.settled(value, given), sweep{loops: loops, given: given})
}

func (r *ranger) bound(value sym.Poly, s sweep) ([]sym.Poly, bool) {
	r.fuel--
	if r.fuel < 0 {
		return nil, false
	}
	value = r.table.Reduced(value)
	if a := r.irregularIn(value, s); a != nil {
		return r.boundIrregular(value, a, s)
	}
	if len(s.loops) == 0 {
		return []sym.Poly{value}, true
	}
	k := s.loops[0].counter
	uses := sym.Uses(k)
	if !value.Any(uses) {
		return r.bound(value, s.outward())
	}
	if fixed, ok := r.fixedCounter(s); ok {
		return r.bound(r.at(value, k, fixed), s.outward())
	}
	stride, rest := r.table.Split(value, k)
	if stride.Any(uses) || rest.Any(uses) {
		return r.boundCurved(value, s)
	}
	return r.boundLinear(value, stride, s)
}

func (r *ranger) boundAll(values []sym.Poly, s sweep) (all []sym.Poly, ok bool) {
	for _, value := range values {
		found, ok := r.bound(value, s)
		if !ok {
			return nil, false
		}
		all = append(all, found...)
	}
	return all, true
}

// at returns a value with another in place of an atom.
func (p *prover) at(value sym.Poly, a *sym.Atom, by sym.Poly) sym.Poly {
	return p.table.Replacing(map[*sym.Atom]sym.Poly{a: by}).Poly(value)
}

// boundLinear removes the innermost counter from a value that it moves by a stride.
func (r *ranger) boundLinear(value, stride sym.Poly, s sweep) ([]sym.Poly, bool) {
	directions := []int64{-1, 1}
	if sign := r.sign(stride, s.given); sign != 0 {
		directions = []int64{sign}
	}
	var ends []sym.Poly
	for _, direction := range directions {
		end, ok := r.atEnd(value, stride, direction, s)
		if !ok {
			return r.boundEachCase(value, s)
		}
		ends = append(ends, end)
	}
	return r.boundAll(ends, s.outward())
}

// atEnd returns a value at the last iteration of the innermost loop, or for a direction of -1 at the first.
func (r *ranger) atEnd(value, stride sym.Poly, direction int64, s sweep) (best sym.Poly, found bool) {
	f := s.loops[0]
	end, isKnown := r.endOf(f, direction, s.given)
	if isKnown {
		best = r.at(value, f.counter, end)
		found = true
	}
	isData := found && best.Any(r.opaque)
	for _, other := range r.boundsFromTests(value, f.counter, stride, direction, s) {
		isTighter := r.countersIn(other) < r.countersIn(best) || r.table.IsEvident(best.Sub(other), s.given)
		if !found || isTighter || isData && !other.Any(r.opaque) {
			best = other
			found = true
			isData = best.Any(r.opaque)
		}
	}
	divides := sym.NewTest(func(a *sym.Atom) bool { return a.Kind == sym.Quotient && !a.Args[1].IsConst() })
	return best, found && !(isData && isKnown && end.Any(divides) && r.assumed != nil && r.alternativesOn(s) != nil)
}

// endOf returns the last value of a counter, or the first, less one that a test leaves out.
func (r *ranger) endOf(f *frame, direction int64, given *sym.Cond) (end sym.Poly, ok bool) {
	if direction > 0 {
		end = f.last
	}
	if given.Includes(r.table.NE(f.counter.Poly(), end)) {
		end = end.Plus(-direction)
	}
	return end, direction < 0 || f.counted
}

// boundsFromTests returns a value, in which x has a stride, at each limit that the tests set to x in a direction.
// This is one step of Fourier and Motzkin's elimination.
func (r *ranger) boundsFromTests(value sym.Poly, x *sym.Atom, stride sym.Poly, direction int64,
	s sweep) (bounds []sym.Poly) {
	t, unwanted := r.table, sym.Uses(append(slices.Clip(s.gone), x)...)
	for _, c := range s.given.Conjuncts() {
		if c.Relation != sym.NonNegative {
			continue
		}
		slope, limit := t.Split(c.Poly, x)
		if slope.Is(0) || limit.Any(unwanted) || slope.Any(unwanted) || limit.Any(r.opaque) {
			continue
		}
		step := slope.Scale(-direction)
		multiple, divides := exactQuotient(t, stride.Scale(direction), step)
		if !divides || multiple.Is(0) {
			continue
		}
		// A stride that has the direction's sign is a multiple, never negative, of a positive step.
		if step.IsConst() && step.Const > 0 || t.IsEvident(multiple, s.given) {
			bounds = append(bounds, value.Add(t.Mul(multiple, c.Poly)))
		}
	}
	return bounds
}

// countersIn counts the terms of a value that depend on a counter.
func (r *ranger) countersIn(value sym.Poly) (count int) {
	for _, term := range value.Terms {
		if r.counted.Atom(term.Atom) {
			count++
		}
	}
	return count
}

// fixedCounter returns the one value that a test allows the innermost counter, if there is such a test.
func (r *ranger) fixedCounter(s sweep) (sym.Poly, bool) {
	k := s.loops[0].counter
	if s.given.Includes(r.table.GE(sym.Int(0), k.Poly())) {
		return sym.Int(0), true
	}
	unwanted := sym.Uses(append(slices.Clip(s.gone), k)...)
	for _, c := range s.given.Conjuncts() {
		if c.Relation != sym.Zero {
			continue
		}
		slope, rest := r.table.Split(c.Poly, k)
		if value := rest.Scale(-slope.Const); (slope.Is(1) || slope.Is(-1)) && !rest.Any(unwanted) {
			if value.IsConst() || value.Equal(s.loops[0].last) {
				return value, true
			}
		}
	}
	return sym.Poly{}, false
}

// alternativesOn returns a choice among the conditions on the innermost counter, or nil.
func (r *ranger) alternativesOn(s sweep) *sym.Cond {
	uses := sym.Uses(s.loops[0].counter)
	for _, c := range s.given.Conjuncts() {
		if c.Relation == sym.Some && len(c.Parts) == 2 && c.Any(uses) && !c.Any(r.opaque) {
			return c
		}
	}
	return nil
}

// boundEachCase serves a loop whose step is a variable, and so runs either up or down.
func (r *ranger) boundEachCase(value sym.Poly, s sweep) ([]sym.Poly, bool) {
	t, choice := r.table, r.alternativesOn(s)
	if choice == nil || r.assumed == nil {
		return nil, false
	}
	// The step is taken to be positive, which rules out one of the two.
	for i, alternative := range choice.Parts {
		for _, c := range choice.Parts[1-i].Conjuncts() {
			if c.Relation == sym.NonNegative && isFalling(c.Poly) && r.assume(c.Poly.Neg().Plus(-1)) {
				s.given = t.And(without(t, s.given, choice), alternative)
				return r.bound(value, s)
			}
		}
	}
	return nil, false
}

// boundCurved removes the innermost counter from a value that is not linear in it, but moves one way.
func (r *ranger) boundCurved(value sym.Poly, s sweep) ([]sym.Poly, bool) {
	t, f := r.table, s.loops[0]
	if !f.counted {
		return nil, false
	}
	// The tests around the access may skip iterations, so they say nothing of this counter.
	k := t.NewCounter()
	step := t.Reduced(r.at(value, f.counter, k.Poly().Plus(1)).Sub(r.at(value, f.counter, k.Poly())))
	between := sweep{loops: []*frame{{counter: k, last: f.last.Plus(-1), counted: true}}}
	between.given = t.And(s.given, t.GT(f.last, k.Poly()))
	for _, direction := range []int64{1, -1} {
		if r.staysNonNegative(step.Scale(direction), between) {
			end, _ := r.endOf(f, direction, s.given)
			return r.bound(r.at(value, f.counter, end), s.outward())
		}
	}
	return nil, false
}

// staysNonNegative proves that of a value throughout a sweep, and assumes nothing to that end.
func (r *ranger) staysNonNegative(value sym.Poly, s sweep) bool {
	if r.isNonNegative(value, s.given) {
		return true
	}
	if value.Degree() <= 1 && !value.HasFraction() {
		return false
	}
	assumed := r.assumed
	defer func() { r.assumed = assumed }()
	if assumed != nil {
		s.given = r.table.And(s.given, assumed)
	}
	r.assumed = nil
	shortfalls, ok := r.bound(value.Neg(), s)
	return ok && !slices.ContainsFunc(shortfalls, func(x sym.Poly) bool { return !r.isNonNegative(x.Neg(), s.given) })
}

// holds proves a condition from given and from what has been assumed.
func (r *ranger) holds(c, given *sym.Cond) bool {
	if r.assumed != nil {
		given = r.table.And(given, r.assumed)
	}
	if c.Relation == sym.NonNegative {
		return r.provesNonNegative(c.Poly, given)
	}
	return r.proves(given, c)
}

func (r *ranger) isNonNegative(value sym.Poly, given *sym.Cond) bool {
	return r.holds(r.table.GE(value, sym.Int(0)), given)
}

func (p *prover) provesNonNegative(value sym.Poly, given *sym.Cond) bool {
	t := p.table
	value, _ = t.Fraction(value)
	return t.IsEvident(value, given) || !value.IsConst() && p.proves(given, t.GE(value, sym.Int(0)))
}

// sign returns 1 for a value that is never negative, -1 for one that is never positive, and otherwise 0.
func (r *ranger) sign(value sym.Poly, given *sym.Cond) int64 {
	likely := int64(1)
	if isFalling(value) {
		likely = -1
	}
	switch {
	case value.IsConst(), r.isNonNegative(value.Scale(likely), given):
		return likely
	case r.isNonNegative(value.Scale(-likely), given):
		return -likely
	case r.assume(value.Scale(likely)):
		return likely
	}
	return 0
}

// isFalling reports whether a value is negative once its variables are large, as far as its leading term tells.
func isFalling(value sym.Poly) bool {
	if value.IsConst() {
		return value.Const < 0
	}
	return leadingTerm(value).Coef < 0
}

// assume takes it for granted that a value is not negative, if a run-time test may say so.
func (r *ranger) assume(value sym.Poly) bool {
	t := r.table
	if r.assumed == nil || value.Any(r.counted) || value.Any(r.opaque) {
		return false
	}
	factors := []sym.Poly{value}
	if len(value.Terms) == 1 && value.Const == 0 && value.Terms[0].Coef > 0 {
		// One test of each size serves all the products that it is in.
		factors = nil
		for _, factor := range value.Terms[0].Atom.AsFactors() {
			factors = append(factors, factor.Poly())
		}
	}
	for _, factor := range factors {
		r.assumed = t.And(r.assumed, t.GE(factor, sym.Int(0)))
	}
	return true
}
