package fortran

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// structure reads a statement that opens, divides or closes a block.
func (b *builder) structure(stmt *syntax.Statement) bool {
	header, _ := stmt.Shape.(*syntax.Header)
	switch stmt.Keyword {
	case "DO":
		b.do(stmt.Shape.(*syntax.Do))
	case "IF":
		if header == nil || !header.Then {
			return false
		}
		node := &ir.If{Node: b.statementNode(), Cond: b.condition(header)}
		b.push(&construct{closer: "END IF", node: node, body: &node.Then, arms: []*ir.If{node}})
		b.chain++
	case "ELSE IF", "ELSE":
		b.otherwise(header)
	case "SELECT CASE":
		node := &ir.Switch{Node: b.statementNode(), Value: b.expr(b.only(header.List)), Done: &ir.Label{}}
		b.push(&construct{closer: "END SELECT", node: node, done: &node.Done})
	case "CASE", "CASE DEFAULT":
		b.caseArm(header)
	case "END DO", "END IF", "END SELECT", "END BLOCK", "END ASSOCIATE", "END CRITICAL":
		b.end(stmt, header)
	case "BLOCK":
		b.block()
	default:
		if stmt.Keyword != "CONTAINS" && !isEnd(stmt.Keyword) {
			return b.opaqueConstruct(stmt, header)
		}
		if len(b.open) > 1 {
			b.unclosed(b.top())
		}
	}
	return true
}

func (b *builder) only(list *syntax.List) syntax.Expr {
	if len(list.Items) != 1 {
		b.fail(list, "one expression is needed between these parentheses")
	}
	return list.Items[0]
}

func (b *builder) condition(header *syntax.Header) ir.Expr {
	if header.List == nil {
		b.fail(b.stmt, "a condition in parentheses is needed here")
	}
	return b.logical(b.only(header.List))
}

func (b *builder) logical(e syntax.Expr) ir.Expr {
	cond := b.expr(e)
	if kind := cond.Type().Kind; kind != ir.Logical && kind != ir.Unknown {
		b.fail(e, "a condition must be one LOGICAL value")
	}
	return cond
}

func (b *builder) do(d *syntax.Do) {
	c := &construct{closer: "END DO"}
	var terminal *ir.Label
	if d.Terminal != nil {
		c.terminal = b.labelNumber(d.Terminal)
		terminal = b.owner.labels.label(c.terminal)
	}
	name := ""
	if b.stmt.Construct != nil {
		name = b.text(b.stmt.Construct)
	}
	switch {
	case d.Index != nil:
		loop := &ir.Loop{Node: b.statementNode(), Index: b.loopIndex(d.Index), Terminal: terminal, Name: name}
		loop.Lo, loop.Hi = convert(b.expr(d.Lo), loop.Index.Type), convert(b.expr(d.Hi), loop.Index.Type)
		if d.Step != nil {
			loop.Step = convert(b.expr(d.Step), loop.Index.Type)
		}
		c.node, c.body, c.next, c.done = loop, &loop.Body, &loop.Next, &loop.Done
	case d.Concurrent != nil:
		b.concurrentLoop(c, d.Concurrent)
	default:
		loop := &ir.While{Node: b.statementNode(), Terminal: terminal, Name: name}
		if d.While != nil {
			loop.Cond = b.logical(d.While)
		}
		c.node, c.body, c.next, c.done = loop, &loop.Body, &loop.Next, &loop.Done
	}
	b.push(c)
}

func (b *builder) otherwise(header *syntax.Header) {
	c := b.expect("END IF")
	if c.sawElse {
		b.fail(b.stmt, "this %s follows ELSE", b.stmt.Keyword)
	}
	c.body, c.sawElse = &c.arms[len(c.arms)-1].Else, !header.Then
	if c.sawElse {
		return
	}
	if b.chain++; b.chain > syntax.MaxChain {
		bail.Fatal(spanOf(b.stmt), "this IF exceeds the limit of %d arms", syntax.MaxChain)
	}
	arm := &ir.If{Node: b.statementNode(), Cond: b.condition(header), Chained: true}
	b.add(arm)
	c.arms, c.body = append(c.arms, arm), &arm.Then
}

func (b *builder) caseArm(header *syntax.Header) {
	c := b.expect("END SELECT")
	node, ok := c.node.(*ir.Switch)
	if !ok {
		b.fail(b.stmt, "CASE cannot stand in SELECT TYPE")
	}
	b.endArm(c)
	label := &ir.Label{}
	if c.body = &node.Body; header.List == nil {
		node.Default = label
	}
	bound := func(e syntax.Expr) ir.Expr {
		if e == nil {
			return nil
		}
		return convert(b.expr(e), node.Value.Type())
	}
	for _, item := range itemsOf(header.List) {
		if r, isRange := item.(*syntax.Range); isRange {
			node.Cases = append(node.Cases, ir.Case{Lo: bound(r.Lo), Hi: bound(r.Hi), Label: label})
		} else {
			value := bound(item)
			node.Cases = append(node.Cases, ir.Case{Lo: value, Hi: value, Label: label})
		}
	}
	b.add(&ir.LabelDef{Node: implied(spanOf(b.stmt)), Label: label})
}

func (b *builder) endArm(c *construct) {
	if node, ok := c.node.(*ir.Switch); ok && c.body != nil {
		b.add(&ir.Goto{Node: implied(spanOf(b.stmt)), Target: node.Done})
	}
}

func (b *builder) end(stmt *syntax.Statement, header *syntax.Header) {
	c := b.expect(stmt.Keyword)
	if c.terminal != 0 && c.terminal != stmt.Label {
		b.unclosed(c)
	}
	if header.Name != nil && (c.opener.Construct == nil || c.opener.Construct.Key != header.Name.Key) {
		b.fail(header.Name, "the block that this closes is not named %s", b.text(header.Name))
	}
	b.endArm(c)
	if block, ok := c.node.(*ir.Block); ok {
		block.Locals = c.scope.variables()
	}
	if c.scope != b.open[len(b.open)-2].scope {
		c.scope.layOut()
	}
	b.pop(stmt)
}

func (b *builder) block() {
	node, opener, inner := &ir.Block{Node: b.statementNode()}, b.stmt, b.nested()
	b.owner.blocks = append(b.owner.blocks, inner)
	declarations := b.rest[:inner.declare(b.rest)]
	inner.noteDeclarations(declarations)
	inner.completeDeclarations()
	b.stmt, b.rest = opener, b.rest[len(declarations):]
	b.push(&construct{closer: "END BLOCK", node: node, body: &node.Body, scope: inner})
	b.prologue(declarations)
}

func (s *scope) variables() (vars []*ir.Var) {
	for _, sym := range s.order {
		if sym.isVariable() && !sym.is(foreign) {
			vars = append(vars, sym.variable())
		}
	}
	return vars
}

// leave returns the target of EXIT or CYCLE.
func (b *builder) leave(keyword string, name *syntax.Name) *ir.Label {
	for _, c := range slices.Backward(b.open[1:]) {
		if name == nil && c.next == nil || name != nil && (c.opener.Construct == nil || c.opener.Construct.Key != name.Key) {
			continue
		}
		target := cmp.Or(c.done, &c.exit)
		if keyword == "CYCLE" {
			if target = c.next; target == nil {
				break
			}
		}
		if *target == nil {
			*target = &ir.Label{}
		}
		return *target
	}
	b.fail(b.stmt, "this %s is not inside a loop that it can refer to", keyword)
	return nil
}
