// Package scalarize spells Fortran's array statements as loops, so that the rest of the program sees only those.
//
//	V(2:N) = V(:N-1) + MAXVAL(W)    =>    BEST = the greatest of W, in a loop
//	                                      DO I = N, 2, -1
//	                                         V(I) = V(I-1) + BEST
//
// Each becomes an [ir.Block] that keeps the statement, and that means exactly the same. A statement that cannot be
// spelled so, such as one with RESHAPE or with a function that returns an array, stays as it is.
package scalarize

import (
	"strings"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// Routine puts loops in place of the array statements of a routine, whose variables are laid out.
func Routine(r *ir.Routine) {
	if ir.ContainsStmt(r.Body, ir.IsArrayStatement) {
		s := &routine{Routine: r}
		s.survey()
		s.replace(r.Body)
	}
}

// replace changes a list in place, so that the loops around its statements stay the nodes that hints refer to.
func (r *routine) replace(list []ir.Stmt) {
	for i, s := range list {
		if directive, ok := s.(*ir.OpenMP); ok && strings.HasPrefix(directive.Construct, "atomic") {
			continue
		}
		if test, ok := s.(*ir.If); ok && isWhole(test) {
			if block := r.expand(s, safely, func(x *expander) { x.test(test) }); block != nil {
				list[i] = block
			}
			continue
		}
		ir.Bodies(s, r.replace)
		if block := r.statement(s); block != nil {
			list[i] = block
		}
	}
}

// statement returns the block for a statement other than an IF, or nil.
func (r *routine) statement(s ir.Stmt) *ir.Block {
	if !ir.IsArrayStatement(s) || ir.Is[*ir.If](s) {
		return nil
	}
	return r.expand(s, safely, func(x *expander) {
		ir.Exprs(s, requireModelled)
		switch s := s.(type) {
		case *ir.Assign:
			x.assignment(s)
		case *ir.Eval:
			x.call(s.X.(*ir.Call))
		case *ir.Opaque:
			x.construct(s)
		}
	})
}

func requireModelled(e ir.Expr) {
	require(!ir.Contains(e, func(part ir.Expr) bool {
		t := part.Type().Element()
		return ir.Is[*ir.OpaqueExpr](part) || t.Kind == ir.Unknown && !ir.Is[*ir.Absent](part) || t.Volatile
	}))
}

// isWhole reports whether an IF is one array statement: its line holds one, or only its condition does.
func isWhole(s *ir.If) bool {
	if s.Short {
		return ir.ContainsStmt([]ir.Stmt{s}, ir.IsArrayStatement)
	}
	return !s.Chained && ir.IsArrayStatement(s) && !ir.ContainsStmt(ir.BodyOf(s), func(inner ir.Stmt) bool {
		isUnique := ir.Is[*ir.LabelDef](inner) || ir.Is[*ir.Declaration](inner)
		return isUnique || !ir.IsSimple(inner) && !ir.Is[*ir.If](inner) || ir.IsArrayStatement(inner)
	})
}

// test does the reductions of a condition before its IF.
func (x *expander) test(s *ir.If) {
	test := ir.Rebuild(s)
	test.Generated = false
	if ir.IsArrayStatement(s) {
		requireModelled(s.Cond)
		test.Cond = x.scalar(s.Cond)
	}
	if s.Short {
		if block := x.statement(s.Then[0]); block != nil {
			test.Then, test.Short = []ir.Stmt{block}, false
			x.adopt(block)
		}
	}
	x.add(test)
}

// separately makes a reduction a statement of its own, which can stay in array form when the rest is rewritten.
func (x *expander) separately(e *ir.Intrinsic) ir.Expr {
	result := x.temporary(e.Name+"_value", e.Type())
	s := build.Assign(result, e)
	s.At().Span, s.At().Origin = x.at.Span, ir.Rebuilt
	block := x.statement(s)
	require(block != nil)
	x.adopt(block)
	x.add(block)
	return ir.NewRef(result)
}

// adopt takes on the facts of a block that is part of the statement.
func (x *expander) adopt(block *ir.Block) {
	x.rounds, x.multiplies = x.rounds || block.Array.Rounds, x.multiplies || block.Array.Multiplies
}
