package rounding

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file adds up the neighbouring terms of an unrolled sum before they reach the total. GCC 12.2 miscompiles
// a chain of them in vectors if their elements are not in order, and scaled terms make it choose vectors.
//
//	S = S + K*X(I+1)          S_PART = K*X(I+1)
//	S = S + K*X(I)      =>    S = S + (S_PART + K*X(I))

// unchained returns a list, with those inside it, in which total takes neighbouring terms in one step.
func (p *protector) unchained(list []ir.Stmt, total *ir.Var) []ir.Stmt {
	list = slices.Clone(list)
	var part *ir.Var
	for i, s := range list {
		if ir.IsLoop(s) || ir.Is[*ir.If](s) {
			if ir.IsNamedIn([]ir.Stmt{s}, total) {
				list[i] = build.WithBodies(s, func(body []ir.Stmt) []ir.Stmt { return p.unchained(body, total) })
			}
			continue
		}
		term, terms := addedTo(total, s)
		if terms == 0 {
			continue
		}
		if part != nil {
			term = build.Plus(ir.NewRef(part), term)
		}
		if i+1 < len(list) && addsTo(total, list[i+1]) {
			if part == nil {
				part = p.Temporary(total.Name+"_part", total.Type)
			}
			list[i] = inPlaceOf(s, part, term)
		} else if part != nil || terms > 1 {
			grouped := &ir.Paren{Typed: ir.Typed{T: total.Type}, X: term}
			list[i] = inPlaceOf(s, total, build.Plus(ir.NewRef(total), grouped))
			part = nil
		}
	}
	return list
}

// addedTo returns all that a statement adds to a total, or nil, and the number of its terms.
func addedTo(total *ir.Var, s ir.Stmt) (added ir.Expr, terms int) {
	update, ok := s.(*ir.Assign)
	if !ok || ir.VarOf(update.Target) != total {
		return nil, 0
	}
	return termsAfter(total, update.Value)
}

func termsAfter(total *ir.Var, e ir.Expr) (added ir.Expr, terms int) {
	sum, ok := e.(*ir.Binary)
	switch {
	case !ok || sum.Op != ir.Add && sum.Op != ir.Sub || ir.Mentions(sum.Y, total):
		return nil, 0
	case ir.VarOf(sum.X) == total && sum.Op == ir.Add:
		return sum.Y, 1
	case ir.VarOf(sum.X) == total:
		return &ir.Unary{Typed: ir.Typed{T: sum.T}, Op: ir.Neg, X: sum.Y}, 1
	}
	if added, terms = termsAfter(total, sum.X); added == nil {
		return nil, 0
	}
	return ir.NewBinary(sum.Op, added, sum.Y), terms + 1
}

func addsTo(total *ir.Var, s ir.Stmt) bool {
	_, terms := addedTo(total, s)
	return terms > 0
}

// inPlaceOf returns an assignment that takes over the comments of another statement.
func inPlaceOf(s ir.Stmt, v *ir.Var, value ir.Expr) ir.Stmt {
	return &ir.Assign{Node: ir.Node{Span: s.At().Span, Origin: ir.Rebuilt}, Target: ir.NewRef(v), Value: value}
}
