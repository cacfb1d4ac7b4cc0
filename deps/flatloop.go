package deps

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds the rows of a matrix that one loop runs straight through.

// Rows returns the trips of the loop at the point as a number of rows and their length, if the
// loop runs straight through a matrix that other loops of the nest take row by row. Otherwise both are nil.
func (pt *Point) Rows() (count, length ir.Expr) {
	t, table := pt.trace, pt.trace.p.table
	count = t.tentatively(func() ir.Expr {
		trips := pt.settled(t.stable.Poly(pt.frame.last).Plus(1))
		for _, stride := range t.rowLengths(pt) {
			rows, divides := exactQuotient(table, trips, stride)
			if !divides || varies(trips) || rows.IsConst() && rows.Const < longTrips {
				continue
			}
			length = t.p.writeLasting(stride)
			if length != nil && pt.ensures(table.And(table.GT(stride, sym.Int(0)), table.GT(rows, sym.Int(0)))) {
				return t.p.writeLasting(rows)
			}
		}
		return nil
	})
	if count == nil {
		return nil, nil
	}
	return count, length
}

// rowLengths lists the elements by which other loops step through the arrays that a loop touches, the fewest first.
func (t *Trace) rowLengths(loop *Point) (lengths []sym.Poly) {
	table, own := t.p.table, t.stable.all(loop.accesses)
	for _, a := range t.stable.all(t.Root.accesses) {
		isShared := slices.ContainsFunc(own, func(b *access) bool { return b.base() == a.base() })
		if !isShared || a.size <= 0 || a.base() == nil {
			continue
		}
		for _, other := range t.points {
			if other.frame == nil {
				continue
			}
			bytes, _ := table.Split(a.address(table), other.frame.counter)
			step, isWhole := bytes.DivExact(a.size)
			isLong := !step.IsConst() || step.Const >= longTrips
			if isWhole && isLong && !varies(step) && !slices.ContainsFunc(lengths, step.Equal) {
				lengths = append(lengths, step)
			}
		}
	}
	byLength := func(a, b sym.Poly) int { return cmp.Or(a.Degree()-b.Degree(), int(a.Const-b.Const)) }
	slices.SortStableFunc(lengths, byLength)
	return lengths
}

// exactQuotient divides one polynomial by another, if that leaves nothing over.
func exactQuotient(table *sym.Table, dividend, divisor sym.Poly) (quotient sym.Poly, divides bool) {
	lead := divisor
	if !divisor.IsConst() {
		term := leadingTerm(divisor)
		lead = term.Atom.Poly().Scale(term.Coef)
	}
	for range dividend.Degree() + 1 {
		part, _ := table.Divide(dividend, lead)
		if !part.IsConst() {
			term := leadingTerm(part)
			part = term.Atom.Poly().Scale(term.Coef)
		}
		quotient = quotient.Add(part)
		dividend = dividend.Sub(table.Mul(part, divisor))
	}
	return quotient, dividend.Is(0)
}
