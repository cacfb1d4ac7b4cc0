package sym

import "slices"

// This file reduces everything to linear constraints and case analysis. Each
// atom is a variable of the linear system, tied to its parts by a definition.
// Definitions of products are weaker than the truth, so the solver can find a
// solution that does not exist, but never misses one.

// linearized returns a comparison equivalent to c in which products share their
// common factor: n*i - n*j + k becomes n*(i-j) + k. The definition of that one
// product then separates rows of length n, which is delinearization (Maslov,
// "Delinearization: an efficient way to break multiloop dependence equations",
// 1992) and, for factors that vary, the range test of Blume and Eigenmann.
func (t *Table) linearized(c *Cond) *Cond {
	if c.linear == nil {
		c.linear = c
		if both := t.withoutExtreme(c); both != nil {
			c.linear = both
		} else if p := clearDenominators(c.Poly); p.Degree() > 1 || !p.Equal(c.Poly) {
			c.linear = t.Relate(c.Relation, t.horner(p))
		}
	}
	return c.linear
}

// withoutExtreme turns min(a, b) >= x into a >= x and b >= x if a or b has
// products, so that those can cancel against the products in x.
func (t *Table) withoutExtreme(c *Cond) *Cond {
	for _, term := range c.Poly.Terms {
		a := term.Atom
		bounds := a.Kind == Minimum && term.Coef > 0 || a.Kind == Maximum && term.Coef < 0
		if c.Relation == NonNegative && bounds && max(a.Args[0].Degree(), a.Args[1].Degree()) > 1 {
			rest := c.Poly.AddScaled(-term.Coef, a.Poly())
			holdsOf := func(arg Poly) *Cond { return t.GE(rest.AddScaled(term.Coef, arg), Int(0)) }
			return t.And(holdsOf(a.Args[0]), holdsOf(a.Args[1]))
		}
	}
	return nil
}

// clearDenominators multiplies p by a positive constant that cancels its exact quotients.
func clearDenominators(p Poly) Poly {
	for {
		i := slices.IndexFunc(p.Terms, func(term Term) bool { return term.Atom.Kind == Exact })
		if i < 0 {
			return p
		}
		term := p.Terms[i]
		rest := p.AddScaled(-term.Coef, term.Atom.Poly())
		p = rest.Scale(term.Atom.Args[1].Const).AddScaled(term.Coef, term.Atom.Args[0])
	}
}

func (t *Table) horner(p Poly) Poly {
	x := commonestFactor(p)
	if x == nil {
		return p
	}
	multiple, rest := t.Split(p, x)
	if len(multiple.Terms) == 1 && multiple.Const == 0 {
		return t.horner(rest).Add(p.Sub(rest))
	}
	scale := GCD(multiple.Content(), multiple.Const)
	if multiple.Terms[0].Coef < 0 {
		scale = -scale
	}
	multiple, _ = multiple.DivExact(scale)
	group := t.intern(Atom{Kind: grouped, Args: []Poly{x.Poly(), multiple}})
	return t.horner(rest).AddScaled(scale, group.Poly())
}

// commonestFactor prefers a size to a counter, then the newest atom.
func commonestFactor(p Poly) *Atom {
	var best *Atom
	bestScore := 0
	for _, term := range p.Terms {
		for _, x := range term.Atom.Factors {
			score := 0
			for _, other := range p.Terms {
				if slices.Contains(other.Atom.Factors, x) {
					score += 2
				}
			}
			if x.Kind != Counter {
				score++
			}
			if score >= bestScore {
				best, bestScore = x, score
			}
		}
	}
	return best
}

// define returns what is known of an atom from its parts.
func (t *Table) define(a *Atom) *Cond {
	if a.definition == nil {
		a.definition = t.definition(a)
	}
	return a.definition
}

func (t *Table) definition(a *Atom) *Cond {
	value, args := a.Poly(), a.Args
	switch a.Kind {
	case Counter:
		return t.GE(value, Int(0))
	case Product:
		return t.productBounds(value, a.Factors[0].Poly(), t.product(slices.Clone(a.Factors[1:])))
	case grouped:
		return t.productBounds(value, args[0], args[1])
	case Quotient:
		return t.remainderBounds(args[0], args[1], args[0].Sub(t.Mul(value, args[1])))
	case Maximum:
		return t.And(t.GE(value, args[0]), t.GE(value, args[1]), t.Or(t.EQ(value, args[0]), t.EQ(value, args[1])))
	case Minimum:
		return t.And(t.GE(args[0], value), t.GE(args[1], value), t.Or(t.EQ(value, args[0]), t.EQ(value, args[1])))
	case Gate:
		// Relate would expand the gate into its own definition.
		is := func(arm Poly) *Cond { return t.internCond(Zero, value.Sub(arm), nil) }
		return t.Or(t.And(is(args[0]), a.Cond), t.And(is(args[1]), t.Not(a.Cond)))
	case Wrapped:
		fits := t.Between(args[1], args[0], args[2])
		return t.And(t.Between(args[1], value, args[2]), t.TypeRanges(args[0]), t.Or(t.EQ(value, args[0]), t.Not(fits)))
	case Symbol:
		if ranged, ok := a.Tag.(Ranged); ok {
			if lo, hi, ok := ranged.Range(); ok && lo >= 0 {
				return t.Between(Int(lo), value, Int(hi))
			}
		}
	}
	return True
}

// TypeRanges bounds the symbols of p by their types. Only wrap-around needs that.
func (t *Table) TypeRanges(p Poly) *Cond {
	known := True
	for _, term := range p.Terms {
		if ranged, ok := term.Atom.Tag.(Ranged); ok {
			if lo, hi, ok := ranged.Range(); ok {
				known = t.And(known, t.Between(Int(lo), term.Atom.Poly(), Int(hi)))
			}
		}
	}
	return known
}

// productBounds bounds x*y in each quadrant by (|x|-1)(|y|-1) >= 0 (McCormick,
// "Computability of global solutions to factorable nonconvex programs", 1976).
func (t *Table) productBounds(product, x, y Poly) *Cond {
	zero, one := Int(0), Int(1)
	var cases []*Cond
	for _, signs := range [][2]int64{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
		absX, absY, absProduct := x.Scale(signs[0]), y.Scale(signs[1]), product.Scale(signs[0]*signs[1])
		cases = append(cases, t.And(t.GE(absX, one), t.GE(absY, one), t.GE(absProduct, absX.Add(absY).Plus(-1))))
	}
	return t.Or(append(cases, t.And(t.EQ(x, zero), t.EQ(product, zero)), t.And(t.EQ(y, zero), t.EQ(product, zero)))...)
}

// remainderBounds says that a remainder has the dividend's sign and is smaller
// than the divisor. Nothing is known after a division by zero.
func (t *Table) remainderBounds(dividend, divisor, remainder Poly) *Cond {
	zero := Int(0)
	cases := []*Cond{t.EQ(divisor, zero)}
	for _, size := range []Poly{divisor, divisor.Neg()} {
		positive := t.And(t.GE(dividend, zero), t.Between(zero, remainder, size.Plus(-1)), t.GT(size, zero))
		if !dividend.evidentlyNonNegative() {
			negative := t.And(t.GT(zero, dividend), t.Between(size.Neg().Plus(1), remainder, zero), t.GT(size, zero))
			cases = append(cases, negative)
		}
		cases = append(cases, positive)
	}
	return t.Or(cases...)
}
