// Package sym is symbolic integer arithmetic: polynomials over atoms, conditions
// on them, and a solver that decides conditions by case analysis down to the
// linear systems of package polyhedral.
//
// Atoms and conditions are interned in a [Table], so equal ones are one pointer.
package sym

import (
	"errors"
	"math/bits"
	"slices"
)

// ErrOverflow is the panic of arithmetic whose coefficients grow too large.
var ErrOverflow = errors.New("coefficient overflow")

// Term is a multiple of an atom.
type Term struct {
	Coef int64
	Atom *Atom
}

// Poly is a constant plus terms in the order of their atoms' creation. A product
// of symbols is a single atom, so every Poly is linear in its atoms.
type Poly struct {
	Const int64
	Terms []Term
}

// Int returns a constant.
func Int(value int64) Poly { return Poly{Const: value} }

// Poly returns the atom as a polynomial.
func (a *Atom) Poly() Poly { return Poly{Terms: a.self[:]} }

// IsConst reports whether p has no atoms.
func (p Poly) IsConst() bool { return len(p.Terms) == 0 }

// Is reports whether p is the given constant.
func (p Poly) Is(value int64) bool { return p.IsConst() && p.Const == value }

// Equal reports whether two polynomials are the same term by term.
func (p Poly) Equal(q Poly) bool { return p.Const == q.Const && slices.Equal(p.Terms, q.Terms) }

// Atom returns the atom that p consists of, or nil.
func (p Poly) Atom() *Atom {
	if p.Const == 0 && len(p.Terms) == 1 && p.Terms[0].Coef == 1 {
		return p.Terms[0].Atom
	}
	return nil
}

// Add returns p + q.
func (p Poly) Add(q Poly) Poly { return p.AddScaled(1, q) }

// Sub returns p - q.
func (p Poly) Sub(q Poly) Poly { return p.AddScaled(-1, q) }

// Plus returns p + c.
func (p Poly) Plus(c int64) Poly { return Poly{checked(p.Const + c), p.Terms} }

// Scale returns c * p.
func (p Poly) Scale(c int64) Poly {
	if c == 1 {
		return p
	}
	return Poly{}.AddScaled(c, p)
}

// Neg returns -p.
func (p Poly) Neg() Poly { return p.Scale(-1) }

// AddScaled returns p + c*q.
func (p Poly) AddScaled(c int64, q Poly) Poly {
	sum := Poly{Const: checked(p.Const + times(c, q.Const)), Terms: p.Terms}
	if c == 0 || q.IsConst() {
		return sum
	}
	if c == 1 && p.IsConst() {
		return Poly{sum.Const, q.Terms}
	}
	sum.Terms = make([]Term, 0, len(p.Terms)+len(q.Terms))
	rest := p.Terms
	for _, term := range q.Terms {
		for len(rest) > 0 && rest[0].Atom.id < term.Atom.id {
			sum.Terms = append(sum.Terms, rest[0])
			rest = rest[1:]
		}
		coef := times(c, term.Coef)
		if len(rest) > 0 && rest[0].Atom == term.Atom {
			coef = checked(coef + rest[0].Coef)
			rest = rest[1:]
		}
		if coef != 0 {
			sum.Terms = append(sum.Terms, Term{coef, term.Atom})
		}
	}
	sum.Terms = append(sum.Terms, rest...)
	return sum
}

// Content returns the greatest common divisor of the coefficients of p's terms.
func (p Poly) Content() int64 {
	var g int64
	for _, term := range p.Terms {
		g = GCD(g, term.Coef)
	}
	return g
}

// DivExact returns p / c if every coefficient is a multiple of c.
func (p Poly) DivExact(c int64) (Poly, bool) {
	if p.Const%c != 0 || p.Content()%c != 0 {
		return Poly{}, false
	}
	return p.divTerms(c, p.Const/c), true
}

func (p Poly) divTerms(c, constant int64) Poly {
	if c == 1 {
		return Poly{constant, p.Terms}
	}
	q := Poly{constant, make([]Term, len(p.Terms))}
	for i, term := range p.Terms {
		q.Terms[i] = Term{term.Coef / c, term.Atom}
	}
	return q
}

// Any reports whether test holds for an atom of p, at any depth.
func (p Poly) Any(test *Test) bool {
	for _, term := range p.Terms {
		if test.Atom(term.Atom) {
			return true
		}
	}
	return false
}

// evidentlyNonNegative reports whether the signs of p's parts show that p >= 0.
func (p Poly) evidentlyNonNegative() bool {
	for _, term := range p.Terms {
		if term.Coef < 0 || !term.Atom.nonNegative {
			return false
		}
	}
	return p.Const >= 0
}

// GCD returns the non-negative greatest common divisor.
func GCD(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

func floorDiv(a, b int64) int64 {
	q := a / b
	if a%b != 0 && (a < 0) != (b < 0) {
		q--
	}
	return q
}

// Coefficients stay below this, so that the sum of two cannot wrap.
const coefficientLimit = 1 << 61

func checked(c int64) int64 {
	if c >= coefficientLimit || c <= -coefficientLimit {
		panic(ErrOverflow)
	}
	return c
}

func times(a, b int64) int64 {
	if high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b))); high != 0 || low >= coefficientLimit {
		panic(ErrOverflow)
	}
	return a * b
}
