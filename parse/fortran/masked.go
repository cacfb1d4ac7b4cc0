package fortran

import (
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// concurrentLoop pins what it holds, where no directive may stand.
func (b *builder) concurrentLoop(c *construct, control *syntax.List) {
	node := &ir.Opaque{Node: b.statementNode(), What: "DO CONCURRENT", Bodies: make([][]ir.Stmt, 1)}
	node.Operands = b.controlOperands(control)
	c.node, c.body, c.next = node, &node.Bodies[0], &c.cycle
	b.concurrent++
}

// controlOperands lowers a mask, or the indexes and ranges of FORALL.
func (b *builder) controlOperands(control *syntax.List) (operands []ir.Expr) {
	for _, item := range itemsOf(control) {
		if named, ok := item.(*syntax.Named); ok {
			if sym := b.lookup(named.Name); sym.typeRule() == nil {
				sym.declared, sym.stale = &declaredType{base: b.types.integer}, true
			}
			operands = append(operands, b.expr(named.Name))
		}
		operands = append(operands, b.operands(item)...)
	}
	return operands
}

// firstValues returns where each index of a FORALL starts.
func (b *builder) firstValues(control *syntax.List) (starts []ir.Expr) {
	for _, item := range itemsOf(control) {
		if named, ok := item.(*syntax.Named); ok {
			if r, ok := named.Value.(*syntax.Range); ok && r.Lo != nil {
				start := b.expr(r.Lo)
				if _, constant := ir.IntValue(start); constant {
					starts = append(starts, start)
				}
			}
		}
	}
	return starts
}

// masked makes one statement of a WHERE or a FORALL and all that it holds.
func (b *builder) masked(stmt *syntax.Statement) ir.Stmt {
	node := &ir.Opaque{Node: b.statementNode(), What: stmt.Keyword}
	opener := stmt
	for depth := 0; ; {
		b.stmt = stmt
		switch shape := stmt.Shape.(type) {
		case *syntax.Assignment:
			node.Operands = append(node.Operands, b.operands(shape.Target, shape.Value)...)
		case *syntax.Header:
			node.Operands = append(node.Operands, b.controlOperands(shape.List)...)
			node.Starts = append(node.Starts, b.firstValues(shape.List)...)
		}
		switch stmt.Keyword {
		case "WHERE", "FORALL":
			if stmt.Action != nil {
				stmt = stmt.Action
				continue
			}
			depth++
		case "END WHERE", "END FORALL":
			depth--
		case "ELSE WHERE", syntax.AssignmentKeyword:
		default:
			b.stmt = opener
			b.fail(opener, "this %s may hold only assignments; is END %[1]s missing?", opener.Keyword)
		}
		if depth <= 0 {
			extend(&node.Node, stmt)
			return node
		}
		if stmt, b.rest = b.rest[0], b.rest[1:]; stmt.Label != 0 {
			b.owner.labels.define(stmt, idleRole)
		}
	}
}
