package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
)

// This file shortens the maxima and minima at the ends of ranges.
//
//	MAX(8*M + 8*N - 8, 8*M + 8*K - 8) + 8       =>       8*(M + MAX(N, K))
//	MIN(0, N, K, N + K)                         =>       MIN(0, N) + MIN(0, K)
//	MAX(K, K*N), where K >= 0 and N >= 1        =>       K*N

// extremes simplifies them, given the least values of some unknowns.
type extremes struct {
	*sym.Table
	floors map[*sym.Atom]int64
}

// factored is [extremes.simplified] where nothing is known.
func factored(t *sym.Table, p sym.Poly) sym.Poly { return extremes{Table: t}.simplified(p) }

func (x extremes) simplified(p sym.Poly) sym.Poly {
	return x.NewSubst(func(inner *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		switch a.Kind {
		case sym.Maximum:
			return x.extreme(1, inner.Polys(operandsOf(a))), true
		case sym.Minimum:
			return x.extreme(-1, inner.Polys(operandsOf(a))), true
		}
		return a.Poly(), a.Kind == sym.Symbol
	}).Poly(p)
}

// operandsOf lists the values that a maximum or a minimum chooses from, at any depth.
func operandsOf(a *sym.Atom) (operands []sym.Poly) {
	for _, arg := range a.Args {
		if inner := arg.Atom(); inner != nil && inner.Kind == a.Kind {
			operands = append(operands, operandsOf(inner)...)
		} else {
			operands = append(operands, arg)
		}
	}
	return operands
}

// extreme returns the greatest of some values, or for a direction of -1 the least.
func (x extremes) extreme(direction int64, values []sym.Poly) sym.Poly {
	reaches := func(a, b sym.Poly) bool { return x.isNonNegative(a.Sub(b).Scale(direction)) }
	var kept []sym.Poly
	for _, value := range values {
		if !slices.ContainsFunc(kept, func(other sym.Poly) bool { return reaches(other, value) }) {
			kept = slices.DeleteFunc(kept, func(other sym.Poly) bool { return reaches(value, other) })
			kept = append(kept, value)
		}
	}
	// The corners of a rectangle are the sums of the ends of its sides.
	for i := 1; i < len(kept) && len(kept) == 4; i++ {
		first, sides := kept[0], slices.Delete(slices.Clone(kept), i, i+1)[1:]
		if first.Add(kept[i]).Equal(sides[0].Add(sides[1])) {
			return x.ofTwo(direction, first, sides[0]).Add(x.ofTwo(direction, first, sides[1])).Sub(first)
		}
	}
	best := kept[0]
	for _, value := range kept[1:] {
		best = x.ofTwo(direction, best, value)
	}
	return best
}

// ofTwo returns a maximum or a minimum, with what both operands share outside it.
func (x extremes) ofTwo(direction int64, a, b sym.Poly) sym.Poly {
	shared := sym.Int(max(min(a.Const, b.Const), 0) + min(max(a.Const, b.Const), 0))
	if a.IsConst() && len(b.Terms) == 1 {
		shared.Const = b.Const
	} else if b.IsConst() && len(a.Terms) == 1 {
		shared.Const = a.Const
	}
	for _, term := range a.Terms {
		if slices.Contains(b.Terms, term) {
			shared.Terms = append(shared.Terms, term)
		}
	}
	a, b = a.Sub(shared), b.Sub(shared)
	factor := max(sym.GCD(divisorOf(a), divisorOf(b)), 1)
	a, _ = a.DivExact(factor)
	b, _ = b.DivExact(factor)
	if direction < 0 {
		return shared.AddScaled(factor, x.Min(a, b))
	}
	return shared.AddScaled(factor, x.Max(a, b))
}

// isNonNegative reports whether a value is a sum of products of what each unknown has above its floor.
func (x extremes) isNonNegative(value sym.Poly) bool {
	excess := x.NewSubst(func(_ *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		return a.Poly().Plus(x.floors[a]), a.Kind != sym.Product
	}).Poly(value)
	lacksFloor := func(a *sym.Atom) bool {
		_, has := x.floors[a]
		return !has
	}
	return excess.Const >= 0 && !slices.ContainsFunc(excess.Terms, func(term sym.Term) bool {
		if term.Atom.Kind == sym.Product {
			return term.Coef < 0 || slices.ContainsFunc(term.Atom.Factors, lacksFloor)
		}
		return term.Coef < 0 || lacksFloor(term.Atom)
	})
}

// divisorOf returns the greatest number that divides every part of a sum.
func divisorOf(p sym.Poly) int64 { return sym.GCD(p.Content(), p.Const) }

// withDistances turns MAX(x, y) - MIN(x, y) into ABS(x - y).
func withDistances(t *sym.Table, p sym.Poly) sym.Poly {
	for _, term := range p.Terms {
		if term.Atom.Kind != sym.Maximum {
			continue
		}
		x, y := term.Atom.Args[0], term.Atom.Args[1]
		if isFalling(x.Sub(y)) {
			x, y = y, x
		}
		for _, least := range []sym.Poly{t.Min(x, y), t.Min(y, x)} {
			if slices.Contains(p.Terms, sym.Term{Coef: -term.Coef, Atom: least.Atom()}) {
				distance := t.Max(x.Sub(y), y.Sub(x))
				return withDistances(t, p.AddScaled(term.Coef, distance.Sub(term.Atom.Poly()).Add(least)))
			}
		}
	}
	return p
}
