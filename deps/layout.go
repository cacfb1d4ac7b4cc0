package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file reads the layout of an array from its subscripts, for the range test. Its guesses decide which tests are
// tried, and never whether one is sound.

// simplifying returns the substitution that brings the values of a group to their plainest form: related sizes in terms
// of each other, and counts with no MAX(N, 0) in them.
func (rt *rangeTest) simplifying() *sym.Subst {
	t, related := rt.table, rt.related()
	return t.NewSubst(func(s *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		if ir.Is[entry](a.Tag) {
			return related(a), true
		}
		if a.Kind != sym.Maximum && a.Kind != sym.Minimum || rt.counted.Atom(a) {
			return sym.Poly{}, false
		}
		return rt.plainCount(a.Kind, s.Poly(a.Args[0]), s.Poly(a.Args[1]))
	})
}

// related returns a function that writes a variable in terms of the sizes that it was computed from, if the loop
// names those too.
//
//	NP = NUM;  NRS = NUM*(NUM + 1)/2       =>       NRS is NP*(NP + 1)/2
func (p *prover) related() func(*sym.Atom) sym.Poly {
	names := map[*sym.Atom]sym.Poly{}
	ir.Vars([]ir.Stmt{p.site.stmt}, func(v *ir.Var) {
		if !isPlainInteger(v) || !p.exprBuilder().visible[v] || find(p.summary.start, p.objectOf(v)) != nil {
			return
		}
		name := p.entryValue(p.objectOf(v))
		if value := p.context.Poly(name).Atom(); value != nil && value.Kind == sym.Symbol && names[value].IsConst() {
			names[value] = name
		}
	})
	isNameless := sym.NewTest(func(a *sym.Atom) bool {
		return names[a].IsConst() && a.Kind != sym.Product && a.Kind != sym.Exact
	})
	byName := p.table.Replacing(names)
	return func(a *sym.Atom) sym.Poly {
		if value := p.context.Atom(a); !isPointer(a) && !value.Any(isNameless) {
			return byName.Poly(value)
		}
		return a.Poly()
	}
}

// typicalOf returns the condition that the loops around a group are of some length, and its strides positive.
func (rt *rangeTest) typicalOf(group []*access) *sym.Cond {
	t := rt.table
	long := t.And(rt.own.inRange, rt.atIteration(sym.Int(longTrips)))
	// bands are the loops whose lengths vary, and which may not all be long at once.
	bands := sym.True
	var size int64
	if o := objectAt(group[0].base()); o != nil && o.Uniform && o.Class() <= ir.Global {
		size = o.ValueType().Size
	}
	for _, a := range group {
		for f := a.frame; f != nil; f = f.outer {
			if stride, _ := t.Split(a.address(t), f.counter); size > 0 && !stride.Any(rt.counted) && !f.last.IsConst() {
				long = t.And(long, t.GT(sym.Int(size), stride.Scale(3)))
			}
			if f.counted && !f.last.IsConst() && !f.last.Any(rt.counted) {
				long = t.And(long, t.GE(f.last, sym.Int(3)))
			} else if f.counted && f.outer == nil && !f.last.IsConst() {
				bands = t.And(bands, t.GE(f.last, sym.Int(3)))
			}
		}
		for _, stride := range rt.sizesIn(a.address(t)) {
			long = t.And(long, t.GE(stride.Poly(), sym.Int(1)))
		}
	}
	for _, typical := range slices.Compact([]*sym.Cond{t.And(long, bands), long}) {
		if rt.possible(typical) {
			return typical
		}
	}
	return rt.atIteration(sym.Int(1))
}

// sizesIn lists the variables by which an address multiplies a counter.
func (p *prover) sizesIn(address sym.Poly) (sizes []*sym.Atom) {
	for _, term := range address.Terms {
		if slices.ContainsFunc(term.Atom.Factors, p.counted.Atom) {
			sizes = ir.AppendNew(sizes, slices.DeleteFunc(slices.Clone(term.Atom.Factors), p.counted.Atom)...)
		}
	}
	return sizes
}

// stepOf returns how far a reach moves in one iteration, leaving out what depends on inner loops or on data.
func (rt *rangeTest) stepOf(r reach) (step sym.Poly) {
	c := rt.own.counter
	change, _ := rt.table.Fraction(rt.at(r.lo, c, c.Poly().Plus(1)).Sub(r.lo))
	isIrregular := func(a *sym.Atom) bool { return a != c && rt.counted.Atom(a) }
	step.Const = change.Const
	for _, term := range change.Terms {
		if !slices.ContainsFunc(term.Atom.AsFactors(), isIrregular) {
			step = step.AddScaled(term.Coef, term.Atom.Poly())
		}
	}
	return step
}

// commonDirection returns 1 if two reaches seem to move up at about one pace, -1 if down, and otherwise 0.
func (rt *rangeTest) commonDirection(x, y reach) int64 {
	moves := sym.Uses(rt.own.counter)
	if !x.lo.Any(moves) || !y.lo.Any(moves) {
		return 0
	}
	a, b := rt.stepOf(x), rt.stepOf(y)
	switch {
	case !a.Equal(b) && a.Sub(b).Degree() >= a.Degree():
		return 0
	case isFalling(a):
		return -1
	}
	return 1
}

// piecesOf groups the reaches that move alike, from starts that differ only by sizes of the nest.
func (rt *rangeTest) piecesOf(reaches []reach) (pieces [][]reach) {
	var sizes []*sym.Atom
	collect := sym.NewTest(func(a *sym.Atom) bool {
		sizes = ir.AppendNew(sizes, a)
		return false
	})
	for _, r := range reaches {
		sizes = ir.AppendNew(sizes, rt.sizesIn(r.lo)...)
		for _, f := range r.loops {
			f.last.Any(collect)
		}
	}
	isSize := sym.Uses(sizes...)
	areAlike := func(x, y reach) bool {
		isOffset := func(term sym.Term) bool { return !rt.counted.Atom(term.Atom) && !isSize.Atom(term.Atom) }
		return rt.stepOf(x).Equal(rt.stepOf(y)) && !slices.ContainsFunc(x.lo.Sub(y.lo).Terms, isOffset)
	}
	for _, r := range reaches {
		if i := slices.IndexFunc(pieces, func(piece []reach) bool { return areAlike(piece[0], r) }); i >= 0 {
			pieces[i] = append(pieces[i], r)
		} else {
			pieces = append(pieces, []reach{r})
		}
	}
	return pieces
}

// moduli lists the strides of inner loops that may be longer than all that the loop itself covers.
func (rt *rangeTest) moduli(reaches []reach) (moduli []sym.Poly) {
	own := rt.stepOf(reaches[0])
	for _, r := range reaches {
		for _, f := range r.loops {
			stride, _ := rt.table.Split(r.lo, f.counter)
			if isFalling(stride) {
				stride = stride.Neg()
			}
			isShort := stride.IsConst() && (!own.IsConst() || stride.Const <= max(own.Const, -own.Const))
			if stride.Is(0) || isShort || stride.Any(rt.counted) || slices.ContainsFunc(moduli, stride.Equal) {
				continue
			}
			if _, divides := exactQuotient(rt.table, own, stride); !divides && len(moduli) < maxModuli {
				moduli = append(moduli, stride)
			}
		}
	}
	return moduli
}

// modulo returns reaches less their multiples of a modulus.
func (rt *rangeTest) modulo(reaches []reach, modulus sym.Poly) []reach {
	t, lead := rt.table, modulus
	if !modulus.IsConst() {
		term := leadingTerm(modulus)
		lead = term.Atom.Poly().Scale(term.Coef)
	}
	reaches = slices.Clone(reaches)
	for i, r := range reaches {
		rows, _ := t.Divide(r.lo, lead)
		whole := t.Mul(rows, modulus)
		reaches[i].span = span{r.lo.Sub(whole), r.hi.Sub(whole)}
	}
	return reaches
}

// defeatsSolver reports whether a group's addresses have products that no linear system follows well.
func (p *prover) defeatsSolver(group []*access) bool {
	var sizes []*sym.Atom
	first := group[0]
	for _, a := range group {
		parts := []sym.Poly{a.address(p.table)}
		if len(a.dims) > 1 && sameShape(a.location, first.location) {
			parts = []sym.Poly{a.origin}
			for _, d := range a.dims {
				parts = append(parts, d.sub)
			}
		}
		for _, part := range parts {
			sizes = ir.AppendNew(sizes, p.sizesIn(part)...)
			if len(sizes) > 1 || part.Degree() > 2 && part.Any(p.counted) {
				return true
			}
		}
	}
	return false
}
