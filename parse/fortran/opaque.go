package fortran

import (
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// opaqueConstruct reads a statement of a construct that has no node of its own.
func (b *builder) opaqueConstruct(stmt *syntax.Statement, header *syntax.Header) bool {
	switch stmt.Keyword {
	case "WHERE", "FORALL":
		b.add(b.masked(stmt))
	case "ASSOCIATE":
		b.associate(header.List.Items)
	case "SELECT TYPE", "SELECT RANK":
		b.selectBy(b.only(header.List))
	case "CRITICAL":
		node := &ir.Opaque{Node: b.statementNode(), What: stmt.Keyword, Bodies: make([][]ir.Stmt, 1)}
		b.push(&construct{closer: "END CRITICAL", node: node, body: &node.Bodies[0]})
	case "TYPE IS", "CLASS IS", "CLASS DEFAULT", "RANK", "RANK DEFAULT":
		b.guardedArm(stmt)
	default:
		return false
	}
	return true
}

func (b *builder) associate(items []syntax.Expr) {
	node := &ir.Opaque{Node: b.statementNode(), What: b.stmt.Keyword, Action: ir.Associates}
	node.Bodies = make([][]ir.Stmt, 1)
	inner := b.constructScope()
	for _, item := range items {
		named, ok := item.(*syntax.Named)
		if !ok {
			b.fail(item, "a name and its selector are needed here")
		}
		selector := b.selector(named)
		node.Operands = append(node.Operands, selector)
		node.Bindings = append(node.Bindings, inner.bindName(named.Name, selector, selector.Type().Element()))
	}
	b.push(&construct{closer: "END ASSOCIATE", node: node, body: &node.Bodies[0], scope: inner})
}

func (b *builder) constructScope() *scope {
	inner := b.nested()
	b.owner.blocks = append(b.owner.blocks, inner)
	return inner
}

// selector lowers what a construct gives a name, by which it can then be reached.
func (b *builder) selector(item syntax.Expr) ir.Expr {
	selector := b.operands(item)
	if len(selector) != 1 {
		b.fail(item, "a selector is needed here")
	}
	expose(selector[0])
	return selector[0]
}

// bindName declares the name of a selector, whose elements it takes to be of the given type.
func (s *scope) bindName(name *syntax.Name, selector ir.Expr, element *ir.Type) ir.Binding {
	sym, root := s.local(name), ir.LeadingVar(selector)
	isVariable := root != nil && root.Storage != nil && !ir.Is[*ir.Paren](selector)
	switch {
	case element.Kind == ir.Unknown || ir.Is[*ir.OpaqueExpr](selector):
		sym.attrs |= foreign
	case isVariable:
		sym.attrs |= pointee
		fallthrough
	default:
		sym.fixedType = shaped(element, rankOf(selector))
	}
	v := sym.variable()
	v.Unlistable = true
	if !sym.is(foreign) {
		v.Selector = selector
	}
	return ir.Binding{Object: ir.NewRef(v), Source: selector}
}

// selectBy opens SELECT TYPE or SELECT RANK.
func (b *builder) selectBy(item syntax.Expr) {
	node := &ir.Opaque{Node: b.statementNode(), What: b.stmt.Keyword, Operands: []ir.Expr{b.selector(item)}}
	if b.stmt.Keyword == "SELECT TYPE" {
		node.Action = ir.Selects
	}
	b.push(&construct{closer: "END SELECT", node: node, body: new([]ir.Stmt)})
}

// guardedArm starts an arm of those, in which the selector's name has a type of its own.
func (b *builder) guardedArm(stmt *syntax.Statement) {
	c := b.expect("END SELECT")
	node, ok := c.node.(*ir.Opaque)
	if !ok {
		b.fail(stmt, "%s cannot stand in SELECT CASE", stmt.Keyword)
	}
	if len(node.Bodies) > 0 {
		c.scope.layOut()
		b.scope = c.scope.parent
	}
	selector := node.Operands[0]
	element, named := selector.Type().Element(), (*ir.Type)(nil)
	if guard, ok := stmt.Shape.(*syntax.Guard); ok {
		named = new(*b.typeOf(guard.Type.TypeSpec))
		named.Polymorphic = stmt.Keyword == "CLASS IS"
		element = named
	}
	if node.Action != ir.Selects || selector.Type().Element().Kind == ir.Unknown {
		element = ir.UnknownType // and so is the rank
	}
	c.scope = b.constructScope()
	var binding ir.Binding
	b.within(c.opener, func() { binding = c.scope.bindName(b.selectorName(c.opener), selector, element) })
	binding.Type = named
	node.Bindings, node.Bodies = append(node.Bindings, binding), append(node.Bodies, nil)
	b.scope, c.body = c.scope, &node.Bodies[len(node.Bodies)-1]
}

func (b *builder) selectorName(opener *syntax.Statement) *syntax.Name {
	switch item := opener.Shape.(*syntax.Header).List.Items[0].(type) {
	case *syntax.Named:
		return item.Name
	case *syntax.Name:
		return item
	}
	b.fail(opener, "this selector needs a name")
	return nil
}
