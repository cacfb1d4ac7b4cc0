package scalarize

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file finds the shapes of array expressions.

// extent is one dimension of an array value.
type extent struct {
	// first is the value that a loop over the dimension starts from, and count its number of elements.
	first, count linear
	// known is that number if it is a constant, or else -1.
	known int64
	// merit says how good a loop the extent makes, among others that conform to it.
	merit int
}

// Loops over these extents are easier to analyse. A routine's own array may be scratch, which must be seen to be
// written and read over the same range. Neighbouring statements can be fused if they share a range.
const (
	constantMerit = 1 << iota
	sharedMerit
	ownMerit
	unitStepMerit
)

func newExtent(first, count linear, merit int) extent {
	e := extent{first: first, count: count, known: -1, merit: merit}
	if n, ok := ir.IntValue(count.expr()); ok {
		e.known = max(n, 0)
		e.merit |= constantMerit
	}
	return e
}

func (e extent) equals(other extent) bool {
	return ir.Same(e.first.expr(), other.first.expr()) && ir.Same(e.count.expr(), other.count.expr())
}

func rankOf(e ir.Expr) int { return len(e.Type().Dims) }

// shapeOf returns the extents of an expression; a scalar has none.
func (x *expander) shapeOf(e ir.Expr) []extent {
	if !ir.IsArray(e) {
		return nil
	}
	switch e := e.(type) {
	case *ir.Ref, *ir.Member, *ir.Index:
		return x.designatorShape(e)
	case *ir.Paren, *ir.Unary, *ir.Binary, *ir.Convert:
		return x.commonShape(operandsOf(e))
	case *ir.Call:
		require(e.Elemental)
		return x.commonShape(e.Args)
	case *ir.Aggregate:
		loop := onlyImpliedDo(e)
		require(loop != nil)
		return []extent{rangeExtent(linearOf(loop.Lo), linearOf(loop.Hi), loop.Step, 0)}
	case *ir.Intrinsic:
		return x.intrinsicShape(e)
	}
	panic(refusal{})
}

func operandsOf(e ir.Expr) (operands []ir.Expr) {
	ir.Operands(e, func(operand ir.Expr) { operands = append(operands, operand) })
	return operands
}

// commonShape returns the best extents of some operands that conform.
func (x *expander) commonShape(operands []ir.Expr) (common []extent) {
	for _, operand := range operands {
		shape := x.shapeOf(operand)
		if common == nil {
			common = shape
		}
		require(shape == nil || len(shape) == len(common))
		for i, e := range shape {
			common[i] = better(common[i], e)
		}
	}
	return common
}

func better(a, b extent) extent {
	if b.merit > a.merit {
		a, b = b, a
	}
	a.known = max(a.known, b.known)
	return a
}

func (x *expander) intrinsicShape(e *ir.Intrinsic) []extent {
	switch {
	case ir.IsReduction(e):
		dim := dimOf(e)
		require(dim >= 0)
		return slices.Delete(x.commonShape(reduced(e)), dim, dim+1)
	case e.Name == "transpose":
		shape := x.shapeOf(e.Args[0])
		require(len(shape) == 2)
		return []extent{shape[1], shape[0]}
	case e.Name == "matmul":
		left, right := x.shapeOf(e.Args[0]), x.shapeOf(e.Args[1])
		require(len(left) > 0 && len(right) > 0)
		return slices.Concat(left[:len(left)-1], right[1:])
	case e.Name == "spread":
		copies := newExtent(number(1), linearOf(e.Args[2]), unitStepMerit)
		return slices.Insert(x.shapeOf(e.Args[0]), dimOf(e), copies)
	case e.Name == "cshift" || e.Name == "eoshift":
		return x.shapeOf(e.Args[0])
	}
	require(isElemental(e))
	return x.commonShape(e.Args)
}

// dimOf returns the dimension, from 0, that an intrinsic is given, or -1 if it is given none.
func dimOf(e *ir.Intrinsic) int {
	dim := e.Arg("dim")
	if dim == nil {
		return -1
	}
	value, ok := ir.IntValue(dim)
	most := rankOf(e.Args[0])
	if e.Name == "spread" {
		most++
	}
	require(ok && !ir.IsConfigurable(dim) && 1 <= value && value <= int64(most))
	return int(value - 1)
}

var transformationals = strings.Fields(`matmul transpose cshift eoshift spread pack unpack reshape transfer findloc
	iall iany iparity parity bessel_jn bessel_yn`)

func isElemental(e *ir.Intrinsic) bool {
	return !ir.IsInquiry(e) && !ir.IsReduction(e) && !slices.Contains(transformationals, e.Name)
}

// onlyImpliedDo returns the loop of a constructor that is one implied DO over one value, or nil.
func onlyImpliedDo(e *ir.Aggregate) *ir.ImpliedDo {
	if len(e.Items) == 1 {
		if loop, ok := e.Items[0].(*ir.ImpliedDo); ok && len(loop.Items) == 1 && !ir.IsArray(loop.Items[0]) {
			return loop
		}
	}
	return nil
}

// rankedBase returns the array of records that a designator takes a part of each of, or nil.
func rankedBase(e ir.Expr) ir.Expr {
	if element, ok := e.(*ir.Index); ok {
		e = element.Base
	}
	if member, ok := e.(*ir.Member); ok && ir.IsArray(member.Base) {
		return member.Base
	}
	return nil
}

// sectionOf returns a designator as an array and its subscripts, which for a whole array are all open ranges.
func sectionOf(e ir.Expr) (array ir.Expr, subs []ir.Expr) {
	if section, ok := e.(*ir.Index); ok {
		return section.Base, section.Subs
	}
	for range rankOf(e) {
		subs = append(subs, &ir.Triplet{Typed: ir.Typed{T: arrayOf(ir.Int32, 1)}})
	}
	return e, subs
}

func (x *expander) designatorShape(e ir.Expr) (shape []extent) {
	if base := rankedBase(e); base != nil {
		return x.shapeOf(base)
	}
	array, subs := sectionOf(e)
	require(len(subs) == rankOf(array) && (ir.Is[*ir.Ref](array) || ir.Is[*ir.Member](array)))
	merit := 0
	if v := ir.VarOf(array); v != nil && v.Storage != nil && v.Storage.Class != ir.Reference {
		merit = ownMerit
	}
	for dim, sub := range subs {
		if triplet, ok := sub.(*ir.Triplet); ok {
			own := x.tripletExtent(array, dim, triplet, merit)
			if slices.ContainsFunc(x.recent, own.equals) {
				own.merit |= sharedMerit
			}
			shape = append(shape, own)
		} else {
			shape = append(shape, x.shapeOf(sub)...)
		}
	}
	return shape
}

func (x *expander) tripletExtent(array ir.Expr, dim int, t *ir.Triplet, merit int) extent {
	first := x.firstOf(array, dim, t)
	if t.Hi != nil {
		return rangeExtent(first, linearOf(t.Hi), t.Step, merit)
	}
	lower := x.lowerBound(array, dim)
	e := rangeExtent(first, lower.plus(x.length(array, dim, lower)).minus(number(1)), t.Step, merit)
	if t.Lo == nil && !e.first.isNumber() && ir.Contains(e.count.expr(), ir.IsInquiry) {
		e.first = number(1)
	}
	if t.Lo == nil && t.Step == nil && e.known < 0 {
		e.known = constantLength(array.Type().Dims[dim])
	}
	return e
}

func constantLength(d ir.Dim) int64 {
	lower, isFixed := ir.IntValue(d.Lower)
	upper, isFixedToo := ir.IntValue(d.Upper)
	if !isFixed || !isFixedToo {
		return -1
	}
	return max(upper-lower+1, 0)
}

func rangeExtent(first, last linear, step ir.Expr, merit int) extent {
	by := number(1)
	if step != nil {
		by = linearOf(step)
	}
	switch {
	case by.isNumber() && by.number == 1:
		count := last.minus(first).plus(number(1))
		// Arrays of one shape then have the same subscripts in every statement, whatever their bounds.
		if slices.ContainsFunc(first.terms, func(t term) bool { return isBound(t.value) }) {
			first = number(1)
		}
		return newExtent(first, count, merit|unitStepMerit)
	case by.isNumber() && by.number < 0:
		first, last, by = last, first, by.times(-1)
	}
	span := last.minus(first).plus(by)
	if span.isNumber() && by.isNumber() && by.number != 0 {
		return newExtent(number(1), number(span.number/by.number), merit)
	}
	return newExtent(number(1), linearOf(arithmetic(ir.Div, span.expr(), by.expr())), merit)
}

// isBound reports whether e is a lower bound that the source does not ask for.
func isBound(e ir.Expr) bool {
	call, ok := e.(*ir.Intrinsic)
	return ok && call.Name == "lbound" && call.Span.Source == nil
}

func (x *expander) firstOf(array ir.Expr, dim int, t *ir.Triplet) linear {
	if t.Lo != nil {
		return linearOf(t.Lo)
	}
	return x.lowerBound(array, dim)
}

func (x *expander) lowerBound(array ir.Expr, dim int) linear {
	d := array.Type().Dims[dim]
	for _, declared := range []ir.Expr{d.Lower, d.Start} {
		if bound, ok := x.declaredBound(array, declared); ok {
			return bound
		}
	}
	return linearOf(x.inquiry("lbound", array, dim))
}

// length returns the number of elements along a dimension. It may be negative where there are none.
func (x *expander) length(array ir.Expr, dim int, lower linear) linear {
	d := array.Type().Dims[dim]
	if upper, ok := x.declaredBound(array, d.Upper); ok {
		if _, ok = x.declaredBound(array, d.Lower); ok {
			return upper.minus(lower).plus(number(1))
		}
	}
	require(d.Upper != nil || d.Lower == nil)
	return linearOf(x.inquiry("size", array, dim))
}

// inquiry asks for a bound in 64 bits, since nothing says that it fits fewer.
func (x *expander) inquiry(name string, array ir.Expr, dim int) ir.Expr {
	return x.intrinsic(name, ir.Int64, array, ir.NewInt(int64(dim+1), ir.Int32), ir.NewInt(8, ir.Int32))
}

func (x *expander) intrinsic(name string, t *ir.Type, args ...ir.Expr) ir.Expr {
	require(!x.Hidden[name])
	return &ir.Intrinsic{Typed: ir.Typed{T: t}, Name: name, Args: args}
}

// declaredBound returns a bound from an array's declaration, if it means the same where the statement stands.
func (x *expander) declaredBound(array, bound ir.Expr) (linear, bool) {
	if bound == nil {
		return linear{}, false
	}
	if v := ir.VarOf(array); v != nil && (v.Temporary || x.declares(v) && ir.IsWritable(bound) && x.isSteady(bound)) {
		return linearOf(bound), true
	}
	value, ok := ir.IntValue(bound)
	return number(value), ok && !ir.IsConfigurable(bound)
}

func arrayOf(element *ir.Type, rank int) *ir.Type {
	return &ir.Type{Kind: ir.Array, Align: element.Align, Elem: element, Dims: make([]ir.Dim, rank)}
}
