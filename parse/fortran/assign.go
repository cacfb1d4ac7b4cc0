package fortran

import (
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// recordAssignment lowers an assignment that is defined by the program or copies a record. It returns nil for others.
func (b *builder) recordAssignment(node ir.Node, a *syntax.Assignment, target, value ir.Expr) ir.Stmt {
	if elementOf(target).Kind != ir.Struct {
		return nil
	}
	return &ir.Opaque{Node: node, What: "an assignment to " + b.text(a.Target), Operands: []ir.Expr{target, value}}
}
