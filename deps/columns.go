package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
)

// This file says which column of a matrix an access is in, however it is subscripted. Accesses of different shapes,
// as a routine's and its callee's are, can then be compared with no products.
//
//	X(I), where X starts at A(K+1,J)       =>       column J, if 0 <= K + I - 1 < LDA

// asColumns returns accesses to the whole columns, stride bytes long, that a group touches, and the test that each
// access stays inside its own. The test is False if there is none.
func (p *prover) asColumns(group []*access, stride sym.Poly) (columns []*access, test *sym.Cond) {
	t := p.table
	test = sym.True
	for _, a := range group {
		column, within, ok := p.splitAddress(a, stride)
		if !ok {
			return nil, sym.False
		}
		if !isInDeclaredColumn(a, stride) {
			outside := t.Not(t.Between(sym.Int(0), within, stride.Plus(-a.size)))
			if strays := t.And(outside, p.inRange, p.relevant(a.guard)); p.possible(t.And(strays, test)) {
				test = t.And(test, p.avoid(strays, t.And(p.typical(a, a), test)))
			}
		}
		if isHopeless(test) {
			return nil, sym.False
		}
		whole := *a
		whole.origin = a.base().Poly()
		whole.dims = []dimension{{sub: column, stride: stride}}
		whole.size = 1
		columns = append(columns, &whole)
	}
	return columns, test
}

// isInDeclaredColumn reports whether the last subscript names the column, and the others stay in their bounds.
func isInDeclaredColumn(a *access, stride sym.Poly) bool {
	last := len(a.dims) - 1
	return last > 0 && a.dims[last].stride.Equal(stride) && a.origin.Equal(a.base().Poly()) &&
		!slices.ContainsFunc(a.dims[:last], func(d dimension) bool { return !d.bounded })
}

// splitAddress writes an access's distance from its base as column*stride + within.
func (p *prover) splitAddress(a *access, stride sym.Poly) (column, within sym.Poly, ok bool) {
	if a.base() == nil || a.size == 0 {
		return column, within, false
	}
	distance := a.address(p.table).Sub(a.base().Poly())
	switch {
	case isInDeclaredColumn(a, stride):
		column = a.dims[len(a.dims)-1].sub
	case stride.IsConst() && stride.Const > 0:
		column = sym.Int((distance.Const + stride.Const/2*sign(distance.Const)) / stride.Const)
		for _, term := range distance.Terms {
			column = column.AddScaled(term.Coef/stride.Const, term.Atom.Poly())
		}
	case len(stride.Terms) == 1 && stride.Const == 0 && stride.Degree() == 1:
		multiple, _ := p.table.Split(distance, stride.Terms[0].Atom)
		if column, ok = multiple.DivExact(stride.Terms[0].Coef); !ok {
			return column, within, false
		}
	default:
		return column, within, false
	}
	return column, distance.Sub(p.table.Mul(column, stride)), true
}

func sign(x int64) int64 { return max(-1, min(x, 1)) }
