package kernel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file lets one routine run products that differ. It gets the arguments that any of them needs, and the other
// calls pass values that change nothing.

func (m *Matrix) clone() *Matrix {
	if m == nil {
		return nil
	}
	other := *m
	other.Strides = slices.Clone(m.Strides)
	return &other
}

// clone copies what [Product.widen] and the filling of parameters change.
func (p *Product) clone() *Product {
	q := *p
	q.Target, q.Mask = p.Target.clone(), p.Mask.clone()
	q.Operands, q.Scalars, q.Slopes = nil, nil, nil
	for _, m := range p.Operands {
		q.Operands = append(q.Operands, m.clone())
	}
	for _, s := range p.Scalars {
		q.Scalars = append(q.Scalars, new(*s))
	}
	for _, s := range p.Slopes {
		q.Slopes = append(q.Slopes, new(*s))
	}
	return &q
}

// widen gives a product the mask, scale factors, strides and slopes of another that it lacks.
func (p *Product) widen(other *Product) {
	if p.isMasked == nil && (other.isMasked != nil || (p.Mask == nil) != (other.Mask == nil)) {
		p.isMasked = ir.NewBool(p.Mask != nil)
	}
	if p.Mask == nil && other.Mask != nil {
		p.Mask = p.standInFor(other.Mask).clone()
		p.Mask.Value, p.Mask.Scale = other.Mask.Value, nil
	}
	for i, m := range other.matrices() {
		p.matrices()[i].widen(m)
	}
	for _, s := range other.Slopes {
		if slices.ContainsFunc(p.Slopes, func(own *Slope) bool { return own.Coefs == s.Coefs }) {
			continue
		}
		beyond := ir.NewInt(0, p.Trips[Rows].Type())
		for l, coef := range s.Coefs {
			if coef < 0 {
				beyond = ir.NewBinary(ir.Add, beyond, p.Trips[l])
			}
		}
		p.Slopes = append(p.Slopes, &Slope{s.Coefs, beyond})
	}
	slices.SortFunc(p.Slopes, func(a, b *Slope) int { return slices.Compare(b.Coefs[:], a.Coefs[:]) })
}

// standInFor returns the operand that a call passes where it has no mask.
func (p *Product) standInFor(mask *Matrix) *Matrix {
	if mask.movesWith(Rows) {
		return p.side(Rows)[0]
	}
	return p.side(Columns)[0]
}

func (m *Matrix) widen(other *Matrix) {
	if m.Scale == nil && other.Scale != nil {
		m.Scale = m.One()
	}
	for i, stride := range other.Strides {
		if i == 0 && (m.Strides[i] == nil) != (stride == nil) {
			m.isAtTimesContiguous = true
		}
		if m.Strides[i] == nil && stride != nil {
			m.Strides[i] = ir.NewInt(1, ir.Int64)
		}
	}
}

// One returns the scale that changes nothing.
func (m *Matrix) One() ir.Expr { return &ir.RealConst{Typed: ir.Typed{T: m.ScaleType()}, Digits: "1"} }

// isLike reports whether one routine can run two products, given a test that two types are declared alike.
func (p *Product) isLike(q *Product, sameType func(a, b *ir.Type) bool) bool {
	sameMatrix := func(a, b *Matrix) bool {
		if a.Layout != b.Layout || !slices.Equal(a.Loops, b.Loops) || !sameType(a.Value.Type, b.Value.Type) {
			return false
		}
		rowA, rowB := a.Start.Type(), b.Start.Type()
		return a.Layout != RowPointers || rowA.Restrict == rowB.Restrict && rowA.Elem.Const == rowB.Elem.Const
	}
	sameValue := func(x, y ir.Expr) (same, decided bool) {
		a, b := ir.VarOf(x), ir.VarOf(y)
		return a != nil && b != nil && a.Name == b.Name && sameType(a.Type, b.Type), a != nil || b != nil
	}
	// A target whose rows have a stride would cost the others their vectors.
	isContiguous := func(m *Matrix) bool { return m.Layout == Strided && m.Strides[0] == nil }
	sameMatrices := slices.EqualFunc(p.Operands, q.Operands, sameMatrix) && sameMatrix(p.Target, q.Target) &&
		isContiguous(p.Target) == isContiguous(q.Target)
	if mask := cmp.Or(p.Mask, q.Mask); mask != nil {
		own, other := cmp.Or(p.Mask, p.standInFor(mask)), cmp.Or(q.Mask, q.standInFor(mask))
		sameMatrices = sameMatrices && sameMatrix(own, other)
	}
	sameLoops := p.Down == q.Down && p.Blocking == q.Blocking &&
		ir.SameScalar(p.Trips[Rows].Type(), q.Trips[Rows].Type())
	sameUpdate := ir.SameExcept(p.Update, q.Update, sameValue) && slices.Equal(groupings(p.Update), groupings(q.Update))
	return sameMatrices && sameLoops && sameUpdate
}

// groupings lists what [ir.SameExcept] overlooks, and may change a result: parentheses, and which intrinsic is meant.
func groupings(e ir.Expr) (list []string) {
	ir.Inspect(e, func(x ir.Expr) bool {
		list = append(list, fmt.Sprintf("%T", x))
		if call, ok := x.(*ir.Intrinsic); ok {
			list = append(list, call.Spelling)
		}
		return true
	})
	return list
}
