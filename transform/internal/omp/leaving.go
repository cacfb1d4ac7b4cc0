package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
)

// leavesOnData reports whether a loop has a way out that no test before it could close. It is then no use to
// summarize its callees anew.
func leavesOnData(n *pass.Nest) bool {
	var search func([]ir.Stmt) bool
	search = func(list []ir.Stmt) bool {
		return slices.ContainsFunc(list, func(s ir.Stmt) bool {
			isExit := func(o deps.Obstacle) bool { return o.Cause == deps.Leaves && o.Stmt == s }
			if test, ok := s.(*ir.If); ok && mayBeSettled(n, test.Cond) {
				return false
			}
			return slices.ContainsFunc(n.Facts.Obstacles, isExit) || search(ir.BodyOf(s))
		})
	}
	return search(n.Loop.Body)
}

// mayBeSettled reports whether some part of a condition has one outcome throughout a loop.
func mayBeSettled(n *pass.Nest, cond ir.Expr) bool {
	return n.Facts.IsInvariant(cond) || ir.Contains(cond, func(part ir.Expr) bool {
		comparison, ok := part.(*ir.Binary)
		return (part.Type().Kind == ir.Logical || ok && comparison.Op.IsComparison()) && n.Facts.IsInvariant(part)
	})
}
