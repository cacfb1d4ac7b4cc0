package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file gives ranges to the parts of a subscript that are not polynomials.
//
//	i == 0 ? i : i - 1          each arm, under its condition
//	MIN(I + 1, N)               at most N; at least one of the two
//	(i + 1) % n,  i & (n - 1)   from 0 to n - 1
//	k = ix[i], if (k < m) ...   what the tests around the access allow

// irregularIn returns a term or a factor of a value that has to go before its counters can, or nil.
func (r *ranger) irregularIn(value sym.Poly, s sweep) (found *sym.Atom) {
	value, _ = r.table.Fraction(value)
	var moves *sym.Test
	for _, term := range value.Terms {
		for _, a := range term.Atom.AsFactors() {
			if a.Kind == sym.Gate {
				return a // whose condition may decide the others
			}
			if found != nil || a.Kind == sym.Counter || len(a.Args) == 0 {
				continue
			}
			if moves == nil {
				moves = s.moves()
			}
			if moves.Atom(a) {
				found = a
			}
		}
	}
	return found
}

func (r *ranger) boundIrregular(value sym.Poly, a *sym.Atom, s sweep) ([]sym.Poly, bool) {
	switch a.Kind {
	case sym.Gate:
		return r.boundCases(value, a, a.Cond, s)
	case sym.Maximum, sym.Minimum:
		return r.boundExtreme(value, a, s)
	case sym.Wrapped:
		if r.holds(r.table.Between(a.Args[1], a.Args[0], a.Args[2]), s.given) {
			return r.bound(r.at(value, a, a.Args[0]), s)
		}
	case sym.Quotient:
		if bounded, ok := r.withoutRemainder(value, a, s); ok {
			return r.bound(bounded, s)
		}
	}
	multiple, direction := r.multipleOf(value, a, s)
	if direction == 0 {
		return nil, false
	}
	if limits, ok := r.limitsOf(a, direction, s); ok {
		var values []sym.Poly
		for _, limit := range limits {
			values = append(values, r.at(value, a, limit))
		}
		return r.boundAll(values, s)
	}
	if bounds := r.boundsFromTests(value, a, multiple, direction, s); len(bounds) > 0 {
		return r.bound(bounds[0], s)
	}
	return nil, false
}

// multipleOf returns what multiplies an atom in a value, and the sign of that. It is 0 if either is not known.
func (r *ranger) multipleOf(value sym.Poly, a *sym.Atom, s sweep) (multiple sym.Poly, sign int64) {
	multiple, rest := r.table.Split(value, a)
	if uses := sym.Uses(a); multiple.Any(uses) || rest.Any(uses) {
		return multiple, 0
	}
	return multiple, r.sign(multiple, s.given)
}

// boundCases bounds a value with the first operand of an atom in its place where a condition holds, and elsewhere the
// second.
func (r *ranger) boundCases(value sym.Poly, a *sym.Atom, isFirst *sym.Cond, s sweep) (all []sym.Poly, ok bool) {
	t := r.table
	for i, c := range []*sym.Cond{isFirst, t.Not(isFirst)} {
		if r.holds(t.Not(c), s.given) {
			continue
		}
		chosen := t.Replacing(map[*sym.Atom]sym.Poly{a: a.Args[i]})
		found, ok := r.bound(chosen.Poly(value), sweep{s.loops, s.gone, t.And(chosen.Cond(s.given), c)})
		if !ok {
			return nil, false
		}
		all = append(all, found...)
	}
	return all, true
}

// boundExtreme takes one operand where that alone is a bound, as either is above a minimum.
func (r *ranger) boundExtreme(value sym.Poly, a *sym.Atom, s sweep) ([]sym.Poly, bool) {
	t := r.table
	lead, clamps := a.Args[0].Sub(a.Args[1]), int64(-1)
	if a.Kind == sym.Minimum {
		lead = lead.Neg()
		clamps = 1
	}
	multiple, direction := r.multipleOf(value, a, s)
	if direction != clamps {
		return r.boundCases(value, a, t.GT(lead, sym.Int(0)), s)
	}
	first, second := r.at(value, a, a.Args[0]), r.at(value, a, a.Args[1])
	// A constant is no clamp on a subscript, but the edge of a count that an inner loop has left behind.
	mayBeDecided := !multiple.IsConst() || a.Args[0].IsConst() || a.Args[1].IsConst()
	switch {
	case mayBeDecided && r.isNonNegative(lead, s.given):
		return r.bound(first, s)
	case mayBeDecided && r.isNonNegative(lead.Neg(), s.given):
		return r.bound(second, s)
	case r.movingTerms(second, s) < r.movingTerms(first, s):
		first, second = second, first
	}
	if found, ok := r.bound(first, s); ok {
		return found, true
	}
	return r.bound(second, s)
}

// settled returns the closed form of a counter without the extremes that always go one way, so that its parts cancel.
func (r *ranger) settled(value sym.Poly, given *sym.Cond) sym.Poly {
	if !value.HasFraction() {
		return value
	}
	t := r.table
	return t.Reduced(t.NewSubst(func(s *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		if a.Kind != sym.Maximum && a.Kind != sym.Minimum {
			return sym.Poly{}, false
		}
		lesser, greater := s.Poly(a.Args[0]), s.Poly(a.Args[1])
		if !r.isNonNegative(greater.Sub(lesser), given) {
			lesser, greater = greater, lesser
		}
		if !r.isNonNegative(greater.Sub(lesser), given) {
			return r.plainCount(a.Kind, lesser, greater)
		}
		if a.Kind == sym.Minimum {
			return lesser, true
		}
		return greater, true
	}).Poly(value))
}

// plainCount takes a count such as the N of MAX(N, 0) to be above the edge that it is compared with, if it may.
func (r *ranger) plainCount(kind sym.Kind, count, edge sym.Poly) (sym.Poly, bool) {
	if count.IsConst() {
		count, edge = edge, count
	}
	if !edge.Is(0) && !edge.Is(1) || count.IsConst() || isFalling(count) || !r.assume(count.Sub(edge)) {
		return sym.Poly{}, false
	}
	if kind == sym.Minimum {
		return edge, true
	}
	return count, true
}

// movingTerms counts the terms of a value that the loops of a sweep change.
func (r *ranger) movingTerms(value sym.Poly, s sweep) int {
	moves := s.moves()
	return len(slices.DeleteFunc(slices.Clone(value.Terms), func(term sym.Term) bool { return !moves.Atom(term.Atom) }))
}

// withoutRemainder finds a multiple of x - (x/y)*y, which is how a remainder is kept, and puts in its limit.
func (r *ranger) withoutRemainder(value sym.Poly, quotient *sym.Atom, s sweep) (sym.Poly, bool) {
	t, x, y := r.table, quotient.Args[0], quotient.Args[1]
	remainder := x.Sub(t.Mul(quotient.Poly(), y))
	for _, multiple := range r.multiplesOfRemainder(value, quotient, s) {
		rest := value.Sub(t.Mul(multiple, remainder))
		if multiple.Is(0) || r.movingTerms(rest, s) >= r.movingTerms(value, s) {
			continue
		}
		direction := r.sign(multiple, s.given)
		if direction == 0 {
			break
		}
		if r.staysNonNegative(x.Scale(-direction), s) {
			return rest, true // a remainder has the sign of its dividend
		}
		size := y
		if r.sign(y, s.given) <= 0 {
			size = t.Max(y, y.Neg())
		}
		return rest.Add(t.Mul(multiple.Scale(direction), size.Plus(-1))), !y.Any(s.moves())
	}
	return value, false
}

// multiplesOfRemainder guesses how often a value holds a remainder: from its quotient, and from its dividend.
func (r *ranger) multiplesOfRemainder(value sym.Poly, quotient *sym.Atom, s sweep) (guesses []sym.Poly) {
	t, x, y := r.table, quotient.Args[0], quotient.Args[1]
	moves := s.moves()
	i := slices.IndexFunc(x.Terms, func(term sym.Term) bool { return moves.Atom(term.Atom) })
	if i < 0 {
		return nil
	}
	ofDividend, _ := t.Divide(value, x.Terms[i].Atom.Poly().Scale(x.Terms[i].Coef))
	if ofDividend.Is(0) {
		return nil
	}
	ofQuotient, _ := t.Split(value, quotient)
	multiple, divides := exactQuotient(t, ofQuotient.Neg(), y)
	if divides && isFalling(multiple) == isFalling(ofDividend) {
		guesses = append(guesses, multiple)
	}
	return append(guesses, ofDividend)
}

// limitsOf returns values of which one is at least an atom, or for a direction of -1 at most.
func (r *ranger) limitsOf(a *sym.Atom, direction int64, s sweep) ([]sym.Poly, bool) {
	if a.Kind == sym.Quotient {
		return r.limitsOfQuotient(a.Args[0], a.Args[1], direction, s)
	}
	tag, _ := a.Tag.(operation)
	if tag.op != ir.BitAnd && tag.name != "iand" || len(a.Args) != 2 {
		return nil, false
	}
	moves := s.moves()
	for _, mask := range a.Args {
		if !mask.Any(moves) && !mask.Any(r.opaque) && r.sign(mask, s.given) > 0 {
			return []sym.Poly{mask.Scale(max(direction, 0))}, true
		}
	}
	return nil, false
}

// limitsOfQuotient divides the limits of the dividend, since a quotient by a positive number never falls.
func (r *ranger) limitsOfQuotient(x, y sym.Poly, direction int64, s sweep) (limits []sym.Poly, ok bool) {
	t := r.table
	if y.Any(s.moves()) || r.sign(y, s.given) <= 0 {
		return nil, false
	}
	ends, ok := r.bound(x.Scale(direction), s)
	for _, end := range ends {
		end = end.Scale(direction)
		limit := t.Quo(end, y)
		if rows, divides := exactQuotient(t, end.Plus(1), y); divides && direction > 0 && r.staysNonNegative(x, s) {
			limit = rows.Plus(-1)
		} else if end.Is(0) {
			limit = end
		}
		limits = append(limits, limit)
	}
	return limits, ok
}
