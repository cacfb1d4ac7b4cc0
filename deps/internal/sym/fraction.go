package sym

import "slices"

// This file is arithmetic on polynomials with fractions in them, such as the triangular number n*(n+1)/2.

// Fraction returns p as a numerator with no exact quotient among its terms and factors, and a positive denominator.
//
//	m*((n*n + n)/2) + k       =>       m*n*n + m*n + 2*k, and 2
func (t *Table) Fraction(p Poly) (numerator Poly, denominator int64) {
	denominator = 1
	for {
		exact := firstExact(p)
		if exact == nil {
			break
		}
		multiple, rest := t.Split(p, exact)
		divisor := exact.Args[1].Const
		p = t.Mul(multiple, exact.Args[0]).AddScaled(divisor, rest)
		denominator = times(denominator, divisor)
	}
	common := GCD(denominator, GCD(p.Content(), p.Const))
	numerator, _ = p.DivExact(common)
	return numerator, denominator / common
}

func firstExact(p Poly) *Atom {
	for _, term := range p.Terms {
		if i := slices.IndexFunc(term.Atom.AsFactors(), func(a *Atom) bool { return a.Kind == Exact }); i >= 0 {
			return term.Atom.AsFactors()[i]
		}
	}
	return nil
}

// HasFraction reports whether a term of p, or a factor of one, is an exact quotient.
func (p Poly) HasFraction() bool { return firstExact(p) != nil }

// Reduced returns p over one denominator, so that like terms of its fractions cancel.
//
//	(n*n + n)/2 - (n*n - n)/2       =>       n
func (t *Table) Reduced(p Poly) Poly {
	if !p.HasFraction() {
		return p
	}
	return t.ExactQuo(t.Fraction(p))
}

// maxSummedDegree is the highest power of a counter that has a sum in closed form here.
const maxSummedDegree = 3

// SumBelow returns the sum of p over the values of k from 0 to n-1, if p is a polynomial in k of low degree.
func (t *Table) SumBelow(p Poly, k *Atom, n Poly) (Poly, bool) {
	uses, denominator := Uses(k), int64(1)
	if !p.Any(uses) {
		return t.Mul(p, n), true
	}
	if p.HasFraction() {
		p, denominator = t.Fraction(p)
	}
	var sum Poly
	for degree := 0; !p.Is(0); degree++ {
		var coefficient Poly
		p, coefficient = t.Split(p, k)
		if degree > maxSummedDegree || coefficient.Any(uses) {
			return Poly{}, false
		}
		if !coefficient.Is(0) {
			powers, divisor := t.sumOfPowers(degree, n)
			sum = sum.Add(t.ExactQuo(t.Mul(coefficient, powers), divisor))
		}
	}
	if denominator > 1 {
		numerator, divisor := t.Fraction(sum)
		sum = t.ExactQuo(numerator, times(divisor, denominator))
	}
	return sum, true
}

// sumOfPowers returns the sum of k**degree over the values of k from 0 to n-1, by Faulhaber's formulas.
func (t *Table) sumOfPowers(degree int, n Poly) (numerator Poly, denominator int64) {
	if degree == 0 {
		return n, 1
	}
	pairs := t.Mul(n, n.Plus(-1))
	switch degree {
	case 1:
		return pairs, 2
	case 2:
		return t.Mul(pairs, n.Scale(2).Plus(-1)), 6
	}
	return t.Mul(pairs, pairs), 4
}
