package fortran

import (
	"strings"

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

// allocate lowers ALLOCATE, DEALLOCATE and NULLIFY.
func (b *builder) allocate(node ir.Node, items []syntax.Expr) ir.Stmt {
	s := &ir.Opaque{Node: node, What: b.stmt.Keyword, Operands: b.allocation(items)}
	for _, item := range items {
		named, ok := item.(*syntax.Named)
		s.Copies = s.Copies || ok && strings.EqualFold(named.Name.Key, "SOURCE")
	}
	if len(s.Operands) > 1 {
		if last, ok := items[len(items)-1].(*syntax.Named); ok && strings.EqualFold(last.Name.Key, "STAT") {
			s.Status = s.Operands[len(s.Operands)-1]
		}
	}
	return s
}

// allocation lists the objects of ALLOCATE as wholes, beside their bounds.
func (b *builder) allocation(list []syntax.Expr) (operands []ir.Expr) {
	for _, item := range list {
		switch item := item.(type) {
		case *syntax.Apply:
			operands = append(operands, b.allocation([]syntax.Expr{item.Base})...)
			for _, arg := range item.Args {
				if r, ok := arg.(*syntax.Range); ok && r.Lo != nil && r.Hi != nil {
					operands = append(operands, &ir.Triplet{Typed: b.typed(r, shaped(b.types.integer, 1)), Lo: b.integer(r.Lo), Hi: b.integer(r.Hi)})
				} else {
					operands = append(operands, b.operands(arg)...)
				}
			}
		case *syntax.Range:
			// TYPE :: X reads as a range with no upper bound.
			operands = append(operands, b.allocation([]syntax.Expr{item.Step})...)
		default:
			operands = append(operands, b.operands(item)...)
		}
	}
	return operands
}
