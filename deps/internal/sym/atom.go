package sym

import "slices"

// Kind says what an atom stands for.
type Kind uint8

const (
	// Symbol is an unknown function, named by Tag, of its Args, if any.
	Symbol Kind = iota
	// Counter counts a loop's iterations from 0.
	Counter
	// Product multiplies its Factors.
	Product
	// Quotient is Args[0] / Args[1], truncated towards zero.
	Quotient
	// Exact is Args[0] / Args[1] for a constant divisor that always divides.
	Exact
	// Maximum is the greater of two Args, and Minimum the lesser.
	Maximum
	Minimum
	// Gate is Args[0] if Cond holds, else Args[1] (Tu and Padua, "Gated SSA-based
	// demand-driven symbolic analysis for parallelizing compilers", 1995).
	Gate
	// Wrapped is Args[0] wrapped around into the range from Args[1] to Args[2].
	Wrapped
	// grouped is Args[0] * Args[1], left unexpanded by the solver.
	grouped
)

// Atom is a value that is not a sum.
type Atom struct {
	Kind        Kind
	nonNegative bool
	Tag         any
	Args        []Poly
	Factors     []*Atom
	Cond        *Cond

	id, mark   int
	definition *Cond
	// self is the atom's one term, which its Poly shares.
	self [1]Term
	home home
	next *Atom
}

func (a *Atom) hasParts() bool { return len(a.Args) > 0 || len(a.Factors) > 0 }

// Ranged is implemented by the Tag of a symbol whose type limits its value.
type Ranged interface {
	Range() (lo, hi int64, ok bool)
}

// Table interns atoms and conditions. It is not safe for concurrent use.
type Table struct {
	// Steps counts the linear systems solved so far.
	Steps int
	// Built counts the atoms, conditions and parts of conditions that have been asked for.
	Built int
	// HasWraps is set once a [Wrapped] atom has been made.
	HasWraps bool

	// home holds what has no parts.
	home home
	key  []byte
	// idle holds finished searches, whose memory the next ones use.
	idle        []*search
	count, mark int
}

// NewTable returns an empty table.
func NewTable() *Table {
	return &Table{count: 2}
}

func (t *Table) nextID() int {
	t.count++
	return t.count
}

// Symbol returns the unknown function named by the comparable tag, applied to args.
func (t *Table) Symbol(tag any, args ...Poly) *Atom {
	return t.intern(Atom{Kind: Symbol, Tag: tag, Args: args})
}

// NewCounter returns a counter unlike any other.
func (t *Table) NewCounter() *Atom {
	a := &Atom{Kind: Counter, id: t.nextID(), nonNegative: true}
	a.self[0] = Term{1, a}
	a.home.birth = a.id
	return a
}

// Past these sizes a product is left as an unknown function of its operands.
const (
	maxProductTerms = 48
	maxDegree       = 5
	maxFactor       = 1 << 50
)

type largeProduct struct{}

// Mul returns p * q.
func (t *Table) Mul(p, q Poly) Poly {
	switch {
	case p.magnitude()*q.magnitude() > maxFactor:
	case p.IsConst():
		return q.Scale(p.Const)
	case q.IsConst():
		return p.Scale(q.Const)
	case len(p.Terms)*len(q.Terms) <= maxProductTerms && p.Degree()+q.Degree() <= maxDegree:
		product := q.Scale(p.Const).AddScaled(q.Const, Poly{Terms: p.Terms})
		for _, x := range p.Terms {
			for _, y := range q.Terms {
				factors := slices.Concat(x.Atom.AsFactors(), y.Atom.AsFactors())
				product = product.AddScaled(times(x.Coef, y.Coef), t.product(factors))
			}
		}
		return product
	}
	return t.Symbol(largeProduct{}, p, q).Poly()
}

func (p Poly) magnitude() float64 {
	largest := max(p.Const, -p.Const)
	for _, term := range p.Terms {
		largest = max(largest, term.Coef, -term.Coef)
	}
	return float64(largest)
}

// Degree returns the largest number of factors in a term.
func (p Poly) Degree() int {
	degree := 0
	for _, term := range p.Terms {
		degree = max(degree, 1, len(term.Atom.Factors))
	}
	return degree
}

// AsFactors returns the factors of a product, and any other atom alone.
func (a *Atom) AsFactors() []*Atom {
	if a.Kind == Product {
		return a.Factors
	}
	return []*Atom{a}
}

func (t *Table) product(factors []*Atom) Poly {
	switch len(factors) {
	case 0:
		return Int(1)
	case 1:
		return factors[0].Poly()
	}
	slices.SortFunc(factors, func(a, b *Atom) int { return a.id - b.id })
	nonNegative := !slices.ContainsFunc(factors, func(a *Atom) bool { return !a.nonNegative })
	return t.intern(Atom{Kind: Product, Factors: factors, nonNegative: nonNegative}).Poly()
}

// Split returns the polynomials for which p = x*multiple + rest, where x is a
// factor of no term of rest.
func (t *Table) Split(p Poly, x *Atom) (multiple, rest Poly) {
	rest.Const = p.Const
	for _, term := range p.Terms {
		if term.Atom == x {
			multiple = multiple.Plus(term.Coef)
		} else if i := slices.Index(term.Atom.Factors, x); i >= 0 {
			others := slices.Delete(slices.Clone(term.Atom.Factors), i, i+1)
			multiple = multiple.AddScaled(term.Coef, t.product(others))
		} else {
			rest.Terms = append(rest.Terms, term)
		}
	}
	return multiple, rest
}

// Divide returns the terms of p that are multiples of a one-term divisor, divided
// by it, and the other terms.
func (t *Table) Divide(p, divisor Poly) (quotient, rest Poly) {
	scale := divisor.Const
	switch {
	case len(divisor.Terms) == 1 && scale == 0:
		scale = divisor.Terms[0].Coef
		quotient = p
		for _, factor := range divisor.Terms[0].Atom.AsFactors() {
			quotient, _ = t.Split(quotient, factor)
		}
	case divisor.IsConst() && scale != 0:
		quotient = p
	default:
		return Poly{}, p
	}
	whole := Int(quotient.Const / scale)
	for _, term := range quotient.Terms {
		if term.Coef%scale == 0 {
			whole.Terms = append(whole.Terms, Term{term.Coef / scale, term.Atom})
		}
	}
	return whole, p.Sub(t.Mul(whole, divisor))
}

// Quo returns p / q, truncated towards zero.
func (t *Table) Quo(p, q Poly) Poly {
	if q.IsConst() && q.Const != 0 {
		if exact, ok := p.DivExact(q.Const); ok {
			return exact
		}
		switch {
		case p.IsConst():
			return Int(p.Const / q.Const)
		case q.Const < 0:
			return t.Quo(p, q.Neg()).Neg()
		case q.Const == 2 && p.alwaysEven():
			return t.ExactQuo(p, 2)
		}
	}
	nonNegative := p.evidentlyNonNegative() && q.evidentlyNonNegative()
	return t.intern(Atom{Kind: Quotient, Args: []Poly{p, q}, nonNegative: nonNegative}).Poly()
}

// alwaysEven recognizes polynomials such as j*(j-1). Modulo 2 a square equals
// its root, so the terms with the same set of factors must cancel.
func (p Poly) alwaysEven() bool {
	var odd [][]*Atom
	for _, term := range p.Terms {
		if term.Coef%2 == 0 {
			continue
		}
		set := slices.Compact(slices.Clone(term.Atom.AsFactors()))
		if i := slices.IndexFunc(odd, func(other []*Atom) bool { return slices.Equal(set, other) }); i >= 0 {
			odd = slices.Delete(odd, i, i+1)
		} else {
			odd = append(odd, set)
		}
	}
	return p.Const%2 == 0 && len(odd) == 0
}

// ExactQuo returns p / c for a positive c that is known to divide p.
func (t *Table) ExactQuo(p Poly, c int64) Poly {
	if exact, ok := p.DivExact(c); ok {
		return exact
	}
	return t.intern(Atom{Kind: Exact, Args: []Poly{p, Int(c)}, nonNegative: p.evidentlyNonNegative()}).Poly()
}

// Max returns the greater of p and q.
func (t *Table) Max(p, q Poly) Poly {
	switch {
	case p.Sub(q).evidentlyNonNegative():
		return p
	case q.Sub(p).evidentlyNonNegative():
		return q
	}
	nonNegative := p.evidentlyNonNegative() || q.evidentlyNonNegative() || p.Add(q).Is(0)
	return t.intern(Atom{Kind: Maximum, Args: []Poly{p, q}, nonNegative: nonNegative}).Poly()
}

// Min returns the lesser of p and q.
func (t *Table) Min(p, q Poly) Poly {
	switch {
	case p.Sub(q).evidentlyNonNegative():
		return q
	case q.Sub(p).evidentlyNonNegative():
		return p
	}
	nonNegative := p.evidentlyNonNegative() && q.evidentlyNonNegative()
	return t.intern(Atom{Kind: Minimum, Args: []Poly{p, q}, nonNegative: nonNegative}).Poly()
}

// Select returns p if c holds, else q. What the two share stays outside the
// gate, so that k+1 or k+2 is still k plus something.
func (t *Table) Select(c *Cond, p, q Poly) Poly {
	switch {
	case c == True || p.Equal(q):
		return p
	case c == False:
		return q
	}
	var shared Poly
	for _, term := range p.Terms {
		if slices.Contains(q.Terms, term) {
			shared.Terms = append(shared.Terms, term)
		}
	}
	p, q = p.Sub(shared), q.Sub(shared)
	nonNegative := p.evidentlyNonNegative() && q.evidentlyNonNegative()
	return shared.Add(t.intern(Atom{Kind: Gate, Cond: c, Args: []Poly{p, q}, nonNegative: nonNegative}).Poly())
}

// Wrap returns p wrapped around into the range from lo to hi.
func (t *Table) Wrap(p Poly, lo, hi int64) Poly {
	if p.IsConst() {
		span := hi - lo + 1
		return Int(p.Const - span*floorDiv(p.Const-lo, span))
	}
	t.HasWraps = true
	return t.intern(Atom{Kind: Wrapped, Args: []Poly{p, Int(lo), Int(hi)}, nonNegative: lo >= 0}).Poly()
}
