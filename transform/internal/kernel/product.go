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

	// isMasked is an argument if only some of the calls that share a routine have a mask.
	isMasked ir.Expr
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

	// isAtTimesContiguous is set if only some of the calls that share a routine pass 1 for the first stride.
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
			list = append(list, parameter{name: name + "scale", arg: &m.Scale, scalar: m.ScaleType()})
		}
		list = append(list, parameter{name: name, arg: &m.Start, startOf: m})
		if m.Offset != nil {
			list = append(list, parameter{name: name + "from", arg: &m.Offset, scalar: count})
		}
		for i, stride := range m.Strides {
			if stride != nil {
				list = append(list, parameter{name: name + m.Loops[i].String(), arg: &m.Strides[i], isStride: true})
			}
		}
	}
	if p.isMasked != nil {
		list = append(list, parameter{name: "masked", arg: &p.isMasked, scalar: ir.Bool})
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
