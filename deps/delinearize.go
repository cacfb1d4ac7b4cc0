package deps

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
)

// This file takes flat subscripts apart (Maslov, "Delinearization", 1992).
//
//	a[i*(n + 2) + j]     is a[i][j], provided that the values of j span less than n + 2

// leadingTerm returns the term of highest degree.
func leadingTerm(p sym.Poly) sym.Term {
	return slices.MaxFunc(p.Terms, func(a, b sym.Term) int { return a.Atom.Poly().Degree() - b.Atom.Poly().Degree() })
}

// split returns the values for which offset = position*stride + within, with within between
// 0 and the stride as far as can be told. The offset is in terms of indexes.
func (pt *Point) split(offset, stride sym.Poly) (position, within sym.Poly) {
	t, table := pt.trace, pt.trace.p.table
	if stride.IsConst() {
		if exact, divides := offset.DivExact(max(stride.Const, 1)); divides {
			return exact, sym.Int(0)
		}
		position, _ = table.Divide(offset.Plus(-offset.Const), stride)
		position = position.Plus(nearestQuotient(offset.Const, max(stride.Const, 1)))
	} else {
		lead := leadingTerm(stride)
		position, _ = table.Divide(offset, lead.Atom.Poly().Scale(lead.Coef))
		if fixed := t.p.constants.Poly(stride); position.Is(0) && fixed.IsConst() {
			// One side names the constant, and the other has its value.
			return pt.split(t.p.constants.Poly(offset), fixed)
		}
	}
	within = offset.Sub(table.Mul(position, stride))
	isSubtracted := func(term sym.Term) bool { return term.Coef < 0 }
	mayBeNegative := within.IsConst() || slices.ContainsFunc(within.Terms, isSubtracted)
	if (mayBeNegative || stride.IsConst()) && pt.proves(table.GT(sym.Int(0), t.toCounters.Poly(within))) {
		return position.Plus(-1), within.Add(stride)
	}
	return position, within
}

func nearestQuotient(dividend, divisor int64) int64 {
	if dividend < 0 {
		return -nearestQuotient(-dividend, divisor)
	}
	return (dividend + divisor/2) / divisor
}

// stridesOf returns the values that multiply indexes in some subscripts, the greatest first.
// It fails if they cannot be those of one array.
func (t *Trace) stridesOf(subs []sym.Poly) (strides []sym.Poly, ok bool) {
	var candidates []sym.Poly
	for _, sub := range subs {
		for _, index := range indexesIn(sub) {
			stride, _ := t.p.table.Split(sub, index)
			if varies(stride) {
				return nil, false
			}
			if !stride.IsConst() {
				candidates = append(candidates, stride.Scale(int64(cmp.Compare(leadingTerm(stride).Coef, 0))))
			}
		}
	}
	// The diagonal of a matrix has the stride n + 1, and every other row 2*n. The commonest and least is the array's.
	count := func(stride sym.Poly) int {
		differs := func(other sym.Poly) bool { return !other.Equal(stride) }
		return len(slices.DeleteFunc(slices.Clone(candidates), differs))
	}
	byPreference := func(a, b sym.Poly) int {
		byDegree := b.Degree() - a.Degree()
		byCoefficient := cmp.Compare(leadingTerm(a).Coef, leadingTerm(b).Coef)
		return cmp.Or(byDegree, byCoefficient, count(b)-count(a), cmp.Compare(a.Const, b.Const))
	}
	for _, stride := range slices.SortedStableFunc(slices.Values(candidates), byPreference) {
		last := len(strides) - 1
		if last < 0 || strides[last].Degree() > stride.Degree() {
			strides = append(strides, stride)
		} else if leadingTerm(strides[last]).Atom != leadingTerm(stride).Atom {
			return nil, false
		}
	}
	return strides, true
}

// indexesIn lists the indexes that are terms of a value, or factors of its terms.
func indexesIn(value sym.Poly) (indexes []*sym.Atom) {
	for _, term := range value.Terms {
		for _, a := range append(slices.Clip(term.Atom.Factors), term.Atom) {
			if isIndex(a) && !slices.Contains(indexes, a) {
				indexes = append(indexes, a)
			}
		}
	}
	return indexes
}

// placed is a value, in terms of indexes, and the point at which it is used.
type placed struct {
	at    *Point
	value sym.Poly
}

// hullOf returns a range that holds some values throughout the nest.
func (t *Trace) hullOf(values []placed) (span, bool) {
	var accesses []*access
	for _, v := range values {
		if v.value.Any(sym.NewTest(isUnknown)) {
			return span{}, false
		}
		a := &access{guard: v.at.reached()}
		a.location = location{size: 1, dims: []dimension{{sub: t.toCounters.Poly(v.value)}}}
		if v.at.Outer.Outer != nil {
			a.frame = t.stable.frame(v.at.Outer.frame)
		}
		accesses = append(accesses, a)
	}
	return t.p.hull(accesses, lastSubscript)
}

// requireWindow makes sure that some values span less than a stride.
func (t *Trace) requireWindow(values []placed, stride sym.Poly) bool {
	table := t.p.table
	isFrom := func(least sym.Poly) func(placed) *sym.Cond {
		return func(v placed) *sym.Cond {
			return table.Between(least, t.toCounters.Poly(v.value), least.Add(stride).Plus(-1))
		}
	}
	if !slices.ContainsFunc(values, func(v placed) bool { return !v.at.proves(isFrom(sym.Int(0))(v)) }) {
		return true
	}
	all, ok := t.hullOf(values)
	if !ok {
		return false
	}
	if all.lo.IsConst() && all.lo.Const < 0 && t.requireAll(values, isFrom(sym.Int(0))) {
		return true // the least value was that of an iteration with no work
	}
	return t.requireAll(values, isFrom(all.lo))
}

func (t *Trace) requireAll(values []placed, condition func(placed) *sym.Cond) bool {
	required := t.required
	for _, v := range values {
		if !v.at.require(condition(v)) {
			t.required = required
			return false
		}
	}
	return true
}

// poolOffset returns the terms of a flat subscript that say where a piece of a pool starts:
// those that do not vary, and hold no size of the nest.
func (t *Trace) poolOffset(sub sym.Poly) (offset sym.Poly) {
	sizes := t.sizes()
	for _, pt := range t.points {
		if pt.frame != nil {
			last := t.stable.Poly(pt.frame.last)
			for _, term := range slices.Concat(pt.lo.Terms, last.Terms) {
				sizes = append(sizes, term.Atom)
			}
		}
	}
	for _, term := range sub.Terms {
		if part := term.Atom.Poly(); !varies(part) && !part.Any(sym.Uses(sizes...)) {
			offset = offset.AddScaled(term.Coef, part)
		}
	}
	return offset
}

// requireApart makes sure that two sets of subscripts have no value in common.
func (t *Trace) requireApart(a, b []placed) bool {
	x, okX := t.hullOf(a)
	y, okY := t.hullOf(b)
	if !okX || !okY {
		return false
	}
	apart := t.p.table.Or(t.p.table.GT(y.lo, x.hi), t.p.table.GT(x.lo, y.hi))
	return t.p.proves(t.p.atIteration(sym.Int(0)), apart) || t.require(apart)
}
