package scalarize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file cuts a statement along its last dimension, so that threads can share it and still call the library.
//
//	C = C + MATMUL(A, B)    =>    C(:,J:K) = C(:,J:K) + MATMUL(A, B(:,J:K))

// strips returns the function for [ir.ArrayStatement.Strip], or nil.
func (x *expander) strips(s *ir.Assign) func(first, last ir.Expr) ir.Stmt {
	if !ir.IsArray(s.Target) || len(x.hoists) > 0 || x.overlaps || x.isImpure {
		return nil
	}
	dim := rankOf(s.Target) - 1
	start := x.shape[dim].first
	strip := func(first, last ir.Expr) (part ir.Stmt) {
		defer func() {
			if cause := recover(); cause != nil && cause != (refusal{}) {
				panic(cause)
			}
		}()
		c := &cutter{x, linearOf(first).minus(start), linearOf(last).minus(start)}
		return &ir.Assign{Target: c.cut(s.Target, dim), Value: c.cut(s.Value, dim)}
	}
	if one := ir.NewInt(1, ir.Int32); strip(one, one) == nil {
		return nil
	}
	return strip
}

// cutter selects the positions from first to last.
type cutter struct {
	*expander
	first, last linear
}

func (c *cutter) cut(e ir.Expr, dim int) ir.Expr {
	if !ir.IsArray(e) {
		return e
	}
	typed := ir.Typed{T: arrayOf(e.Type().Elem, rankOf(e))}
	switch e := e.(type) {
	case *ir.Ref, *ir.Member, *ir.Index:
		return c.section(e, dim, typed)
	case *ir.Paren:
		return &ir.Paren{Typed: typed, X: c.cut(e.X, dim)}
	case *ir.Unary:
		return &ir.Unary{Typed: typed, Op: e.Op, X: c.cut(e.X, dim)}
	case *ir.Binary:
		return &ir.Binary{Typed: typed, Op: e.Op, X: c.cut(e.X, dim), Y: c.cut(e.Y, dim)}
	case *ir.Convert:
		return &ir.Convert{Typed: typed, X: c.cut(e.X, dim), Implicit: e.Implicit}
	case *ir.Intrinsic:
		call := *e
		call.Typed, call.Args = typed, slices.Clone(e.Args)
		switch rows := rankOf(e.Args[0]) - 1; {
		case e.Name == "transpose":
			call.Args[0] = c.cut(e.Args[0], 1-dim)
		case e.Name == "matmul" && dim < rows:
			call.Args[0] = c.cut(e.Args[0], 0)
		case e.Name == "matmul":
			call.Args[1] = c.cut(e.Args[1], 1)
		default:
			require(isElemental(e))
			for i, arg := range e.Args {
				call.Args[i] = c.cut(arg, dim)
			}
		}
		return &call
	}
	panic(refusal{})
}

func (c *cutter) section(e ir.Expr, dim int, typed ir.Typed) ir.Expr {
	require(rankedBase(e) == nil)
	array, subs := sectionOf(e)
	subs = slices.Clone(subs)
	for i, sub := range subs {
		if !ir.IsArray(sub) {
			continue
		}
		if dim--; dim != -1 {
			continue
		}
		triplet, ok := sub.(*ir.Triplet)
		require(ok)
		at := func(position linear) ir.Expr {
			return position.scaled(triplet.Step).plus(c.firstOf(array, i, triplet)).expr()
		}
		subs[i] = &ir.Triplet{Typed: ir.Typed{T: triplet.T}, Lo: at(c.first), Hi: at(c.last), Step: triplet.Step}
	}
	return &ir.Index{Typed: typed, Base: array, Subs: subs}
}
