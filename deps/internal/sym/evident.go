package sym

// IsEvident reports whether p >= 0 follows from the least values that the conjuncts of given allow its factors.
// It solves no system, and unlike the solver it loses nothing on a product of many sizes.
//
//	n*n*n - n, given n > i >= 0       =>       with n = u + 1 it is u*u*u + 3*u*u + 2*u, which has no negative term
func (t *Table) IsEvident(p Poly, given *Cond) bool {
	if p.HasFraction() {
		p, _ = t.Fraction(p)
	}
	if p.IsConst() {
		return p.Const >= 0
	}
	shifted := Int(p.Const)
	for _, term := range p.Terms {
		product := Int(term.Coef)
		for _, factor := range term.Atom.AsFactors() {
			least, ok := leastValue(factor, given)
			if !ok {
				return false
			}
			product = t.Mul(product, factor.Poly().Plus(least))
		}
		shifted = shifted.Add(product)
	}
	for _, term := range shifted.Terms {
		if term.Coef < 0 || term.Atom.Tag == (largeProduct{}) {
			return false
		}
	}
	return shifted.Const >= 0
}

// leastValue finds the conjuncts of the form a >= c + what is evidently not negative, and returns the greatest c.
func leastValue(a *Atom, given *Cond) (least int64, ok bool) {
	ok = a.nonNegative
	for _, c := range given.Conjuncts() {
		if c.Relation == NonNegative && boundsBelow(c.Poly, a) && (!ok || -c.Poly.Const > least) {
			least = -c.Poly.Const
			ok = true
		}
	}
	return least, ok
}

func boundsBelow(slack Poly, a *Atom) (found bool) {
	for _, term := range slack.Terms {
		if term.Atom == a && term.Coef == 1 {
			found = true
		} else if term.Coef > 0 || !term.Atom.nonNegative {
			return false
		}
	}
	return found
}
