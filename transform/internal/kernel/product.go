// Package kernel writes the routines that run packed products. The nests of a file that multiply alike share one:
//
//	DO J = 1, N
//	   DO K = 1, L                                         CALL PRODUCT(M, N, L, A(1,1), 1, LDA,
//	      DO I = 1, M                                 =>      B(1,1), LDB, 1, ALPHA, C(1,1), LDC)
//	         C(I,J) = C(I,J) + ALPHA*B(K,J)*A(I,K)
//
// The scheduler describes each [Product], and gets a call for it from a [Caller]. Once the file's edits are chosen, the
// [Set] makes one [Routine] for all the calls that differ only in their arguments.
package kernel

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// Loop is one of the three loops of a product. Each counts from zero.
type Loop int

// The loops of C(i,j) += A(i,k)*B(k,j), where C is contiguous along i.
const (
	Rows Loop = iota
	Columns
	Sum
)

func (l Loop) String() string { return "ijk"[l : l+1] }

// Product is the updates C(i,j) = f(C(i,j), A(i,k), B(k,j)), for any f and any number of operands on each side.
type Product struct {
	// Trips holds the length of each loop, which is positive.
	Trips [3]ir.Expr
	// Slopes cut a triangle or a band out of that box.
	Slopes []*Slope
	// Down is set if the updates take the elements of the operands from the last k to the first.
	// The slopes then count k from the last too.
	Down bool

	Target   *Matrix
	Operands []*Matrix
	// Mask, if not nil, is zero where an update is to be skipped.
	Mask    *Matrix
	Scalars []*Scalar
	// Update is f, in terms of the Value of each matrix and scalar.
	Update ir.Expr

	Blocking
}

// Blocking gives the sizes that fit the machine.
type Blocking struct {
	// Block is the rows and the columns of C that stay in registers, and the values of k in a panel.
	Block [3]int64
	// Lanes is the length of a vector, or 1 if there are to be no directives.
	Lanes int64
	// ColumnsAtOnce is how many columns of the block one loop over its rows updates.
	ColumnsAtOnce int
}

// Slope is the constraint that the sum of Offset and the indexes, each times its coefficient, is not negative.
// A coefficient is 1, -1 or 0.
type Slope struct {
	Coefs  [3]int64
	Offset ir.Expr
}

// Scalar is a value that no loop changes.
type Scalar struct {
	Value *ir.Var
	Arg   ir.Expr
}

// Layout is the way in which the elements of a matrix are found.
type Layout int

const (
	// Strided elements lie at fixed distances from the first.
	Strided Layout = iota
	// RowPointers lead to rows along the first of the matrix's loops.
	RowPointers
	// Section is an array that brings its own strides.
	Section
)

// Matrix is an array that moves with some loops of a product.
type Matrix struct {
	// Value stands for an element, times Scale.
	Value *ir.Var
	// Loops are in the order of the subscripts, the fastest varying first, unless the layout is Strided.
	Loops  []Loop
	Layout Layout
	// Start is the first element, the first row pointer or the section.
	Start ir.Expr
	// Strides has one for each loop of a Strided matrix. Nil means 1.
	Strides []ir.Expr
	// Offset is the position of the first element in its row, behind a row pointer.
	Offset ir.Expr
	// Scale, if not nil, is a factor for each element.
	Scale ir.Expr

	// isAtTimesContiguous is set if some of the calls that share a routine pass 1 for the first stride, and some do not.
	isAtTimesContiguous bool
}

func (m *Matrix) movesWith(l Loop) bool { return slices.Contains(m.Loops, l) }

func (p *Product) matrices() []*Matrix {
	all := append(slices.Clone(p.Operands), p.Target)
	if p.Mask != nil {
		all = append(all, p.Mask)
	}
	return all
}

// side returns the operands that move with the rows or with the columns.
func (p *Product) side(l Loop) []*Matrix {
	return slices.DeleteFunc(slices.Clone(p.Operands), func(m *Matrix) bool { return !m.movesWith(l) })
}

// parameter is a place in a product that a call fills.
type parameter struct {
	name string
	arg  *ir.Expr
	// A parameter is the Start of a matrix, or a stride, or else a scalar of some type.
	startOf  *Matrix
	isStride bool
	scalar   *ir.Type
}

// parameters lists the product's arguments, in the order of a call.
func (p *Product) parameters() (list []parameter) {
	count := p.Trips[Rows].Type()
	for l, name := range []string{"m", "n", "depth"} {
		list = append(list, parameter{name: name, arg: &p.Trips[l], scalar: count})
	}
	for _, m := range p.matrices() {
		name := m.Value.Name
		if m.Scale != nil {
			list = append(list, parameter{name: name + "scale", arg: &m.Scale, scalar: m.Value.Type})
		}
		list = append(list, parameter{name: name, arg: &m.Start, startOf: m})
		if m.Offset != nil {
			list = append(list, parameter{name: name + "from", arg: &m.Offset, scalar: count})
		}
		for i, stride := range m.Strides {
			if stride != nil {
				list = append(list, parameter{name: fmt.Sprint(name, m.Loops[i]), arg: &m.Strides[i], isStride: true})
			}
		}
	}
	for _, s := range p.Scalars {
		list = append(list, parameter{name: s.Value.Name, arg: &s.Arg, scalar: s.Value.Type})
	}
	for _, s := range p.Slopes {
		list = append(list, parameter{name: s.name(), arg: &s.Offset, scalar: count})
	}
	return list
}

// name is "dij" for the offset of i - j.
func (s *Slope) name() string {
	name := "d"
	for _, sign := range []int64{1, -1} {
		for l, coef := range s.Coefs {
			if coef == sign {
				name += Loop(l).String()
			}
		}
	}
	return name
}

// clone copies what [Product.widen] and the filling of parameters change.
func (p *Product) clone() *Product {
	copyOf := func(m *Matrix) *Matrix {
		if m == nil {
			return nil
		}
		other := *m
		other.Strides = slices.Clone(m.Strides)
		return &other
	}
	q := *p
	q.Target, q.Mask = copyOf(p.Target), copyOf(p.Mask)
	q.Operands, q.Scalars, q.Slopes = nil, nil, nil
	for _, m := range p.Operands {
		q.Operands = append(q.Operands, copyOf(m))
	}
	for _, s := range p.Scalars {
		q.Scalars = append(q.Scalars, new(*s))
	}
	for _, s := range p.Slopes {
		q.Slopes = append(q.Slopes, new(*s))
	}
	return &q
}

// widen gives a product the scale factors, strides and slopes of another that it lacks, with values that change nothing.
func (p *Product) widen(other *Product) {
	for i, m := range p.matrices() {
		m.widen(other.matrices()[i])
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

func (m *Matrix) widen(other *Matrix) {
	if m.Scale == nil && other.Scale != nil {
		m.Scale = One(m.Value.Type)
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

// One returns that number as a real constant.
func One(t *ir.Type) ir.Expr { return &ir.RealConst{Typed: ir.Typed{T: t}, Digits: "1"} }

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
	return isContiguous(p.Target) == isContiguous(q.Target) &&
		p.Down == q.Down && p.Blocking == q.Blocking && ir.SameScalar(p.Trips[Rows].Type(), q.Trips[Rows].Type()) &&
		slices.EqualFunc(p.matrices(), q.matrices(), sameMatrix) && ir.SameExcept(p.Update, q.Update, sameValue) &&
		slices.Equal(groupings(p.Update), groupings(q.Update))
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
