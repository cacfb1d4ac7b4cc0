package fortran

import (
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file reads WHERE, FORALL and DO CONCURRENT.

// concurrentLoop pins what it holds, where no directive may stand.
func (b *builder) concurrentLoop(c *construct, control *syntax.List) {
	node := b.control("DO CONCURRENT", control)
	node.Bodies = make([][]ir.Stmt, 1)
	c.node, c.body, c.next = node, &node.Bodies[0], &c.cycle
	b.concurrent++
}

// noteNames tells the DO CONCURRENT loops around a statement of its label or its name.
func (b *builder) noteNames(stmt *syntax.Statement) {
	if b.concurrent == 0 || stmt.Label == 0 && stmt.Construct == nil {
		return
	}
	for _, c := range b.open {
		if node, ok := c.node.(*ir.Opaque); ok && node.Masked != nil {
			node.Masked.HasNames = true
		}
	}
}

// control returns a statement with the ranges and the mask of a list.
func (b *builder) control(what string, list *syntax.List) *ir.Opaque {
	node := &ir.Opaque{Node: b.statementNode(), What: what, Masked: &ir.Masked{}}
	for _, item := range itemsOf(list) {
		named, ok := item.(*syntax.Named)
		if !ok {
			node.Masked.Mask = b.expr(item)
			node.Operands = append(node.Operands, node.Masked.Mask)
			continue
		}
		r := b.indexRange(named)
		node.Masked.Ranges = append(node.Masked.Ranges, r)
		node.Operands = append(node.Operands, b.expr(named.Name), r.Lo, r.Hi)
		if r.Step != nil {
			node.Operands = append(node.Operands, r.Step)
		}
		if _, constant := ir.IntValue(r.Lo); constant && what == "FORALL" {
			node.Starts = append(node.Starts, r.Lo)
		}
	}
	node.Masked.HasNames = b.stmt.Construct != nil
	if len(node.Operands) == 0 {
		b.fail(b.stmt, "syntax error: this %s statement is incomplete", what)
	}
	return node
}

func (b *builder) indexRange(named *syntax.Named) ir.Range {
	values, ok := named.Value.(*syntax.Range)
	if !ok || values.Lo == nil || values.Hi == nil {
		b.fail(named, "an index needs its first and last values")
	}
	if sym := b.lookup(named.Name); sym.typeRule() == nil {
		sym.declared, sym.stale = &declaredType{base: b.types.integer}, true
	}
	return ir.Range{
		Index: b.loopIndex(named.Name),
		Lo:    b.integer(values.Lo), Hi: b.integer(values.Hi), Step: b.optionalInteger(values.Step),
	}
}

// masked makes one statement of a WHERE or a FORALL and all that it holds.
func (b *builder) masked(stmt *syntax.Statement) ir.Stmt {
	b.stmt = stmt
	node := b.control(stmt.Keyword, stmt.Shape.(*syntax.Header).List)
	if stmt.Action != nil {
		addMasked(node, &node.Masked.Body, b.maskedAction(stmt.Action, stmt))
	} else {
		b.maskedBlock(node, stmt)
	}
	return node
}

// maskedBlock reads the statements of a construct, up to its END.
func (b *builder) maskedBlock(node *ir.Opaque, opener *syntax.Statement) {
	for arm := &node.Masked.Body; ; {
		stmt := b.rest[0]
		if b.stmt, b.rest = stmt, b.rest[1:]; stmt.Label != 0 {
			b.owner.labels.define(stmt, idleRole)
			node.Masked.HasNames = true
		}
		switch {
		case stmt.Keyword == "END "+opener.Keyword:
			extend(&node.Node, stmt)
			return
		case stmt.Keyword != "ELSE WHERE" || opener.Keyword != "WHERE":
			addMasked(node, arm, b.maskedAction(stmt, opener))
		case stmt.Shape.(*syntax.Header).List == nil:
			arm = &node.Masked.Else
		default:
			rest := b.control("WHERE", stmt.Shape.(*syntax.Header).List)
			b.maskedBlock(rest, opener)
			addMasked(node, &node.Masked.Else, rest)
			extend(&node.Node, b.stmt)
			return
		}
	}
}

func (b *builder) maskedAction(stmt, opener *syntax.Statement) ir.Stmt {
	b.stmt = stmt
	if assignment, ok := stmt.Shape.(*syntax.Assignment); ok {
		return b.assignment(b.statementNode(), assignment)
	}
	if stmt.Keyword != "WHERE" && stmt.Keyword != "FORALL" {
		b.stmt = opener
		b.fail(opener, "this %s may hold only assignments; is END %[1]s missing?", opener.Keyword)
	}
	return b.masked(stmt)
}

// addMasked puts a statement in one of a construct's lists, and its expressions among the construct's operands.
func addMasked(node *ir.Opaque, arm *[]ir.Stmt, s ir.Stmt) {
	*arm = append(*arm, s)
	ir.Exprs(s, func(e ir.Expr) { node.Operands = append(node.Operands, e) })
	if inner, ok := s.(*ir.Opaque); ok {
		node.Starts = append(node.Starts, inner.Starts...)
		node.Masked.HasNames = node.Masked.HasNames || inner.Masked != nil && inner.Masked.HasNames
	}
}
