package fortran

import (
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// opaqueConstruct reads a statement of a construct that is not modelled.
func (b *builder) opaqueConstruct(stmt *syntax.Statement, header *syntax.Header) bool {
	switch stmt.Keyword {
	case "WHERE", "FORALL":
		b.add(b.masked(stmt))
	case "ASSOCIATE":
		b.associate("END ASSOCIATE", header.List.Items)
	case "SELECT TYPE":
		b.associate("END SELECT", header.List.Items)
	case "CRITICAL":
		b.associate("END CRITICAL", nil)
	case "TYPE IS", "CLASS IS", "CLASS DEFAULT":
		c := b.expect("END SELECT")
		node, ok := c.node.(*ir.Opaque)
		if !ok {
			b.fail(stmt, "%s cannot stand in SELECT CASE", stmt.Keyword)
		}
		node.Bodies = append(node.Bodies, nil)
		c.body = &node.Bodies[len(node.Bodies)-1]
	default:
		return false
	}
	return true
}

// associate binds names that may be aliases of their selectors.
func (b *builder) associate(closer string, bindings []syntax.Expr) {
	node := &ir.Opaque{Node: b.statementNode(), What: b.stmt.Keyword, Bodies: make([][]ir.Stmt, 1)}
	inner := b.nested()
	for _, binding := range bindings {
		selector := b.operands(binding)
		if len(selector) != 1 {
			b.fail(binding, "a selector is needed here")
		}
		if v := expose(selector[0]); v != nil {
			v.Unlistable = v.Storage != nil
		}
		node.Operands = append(node.Operands, selector[0])
		if named, ok := binding.(*syntax.Named); ok {
			inner.local(named.Name).attrs |= foreign
		}
	}
	b.owner.blocks = append(b.owner.blocks, inner)
	b.push(&construct{closer: closer, node: node, body: &node.Bodies[0], scope: inner})
}
