package fortran

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// construct is a compound statement that is still open.
type construct struct {
	// closer is the keyword that ends it, such as "END IF".
	closer string
	opener *syntax.Statement
	node   ir.Stmt
	// body is the list that statements are being added to.
	body  *[]ir.Stmt
	scope *scope
	// terminal is the label that ends a labelled DO.
	terminal int
	// arms holds the IF and each ELSE IF.
	arms    []*ir.If
	sawElse bool
	// next and done point to the targets of CYCLE and EXIT.
	next, done **ir.Label
	// exit and cycle are those targets where the node has none. They get a Place.
	exit, cycle *ir.Label
	// governs counts the statements that a directive still waits for.
	governs int
}

// builder nests the flat list of a routine's statements.
type builder struct {
	*scope
	open []*construct
	// rest holds the statements that follow the current one.
	rest []*syntax.Statement
	// chain counts the ELSE IF arms that are open; concurrent the DO CONCURRENT loops.
	chain, concurrent int
	directives
}

func (s *scope) lowerBody() {
	u := s.unit
	b := &builder{scope: s, open: []*construct{{body: &s.routine.Body, scope: s}}}
	if u.heading != nil && u.heading.Label != 0 {
		s.labels.define(u.heading, idleRole)
	}
	b.prologue(u.statements[:s.executable])
	for b.rest = u.statements[s.executable:]; len(b.rest) > 0; {
		b.stmt, b.rest = b.rest[0], b.rest[1:]
		b.statement(b.stmt)
	}
	s.labels.resolve()
	for number := range s.labels.labels {
		s.routine.Labels[number] = true
	}
}

// prologue keeps the statements that matter from among the declarations.
func (b *builder) prologue(list []*syntax.Statement) {
	for _, stmt := range list {
		if b.stmt = stmt; stmt.Keyword == "FORMAT" || stmt.Keyword == "ENTRY" {
			b.statement(stmt)
		} else if stmt.Label != 0 {
			b.owner.labels.define(stmt, idleRole)
		}
	}
}

func (b *builder) top() *construct { return b.open[len(b.open)-1] }

func (b *builder) add(stmt ir.Stmt) {
	top := b.top()
	if top.body == nil {
		bail.Out(stmt.At().Span, "a CASE must come before this statement")
	}
	*top.body = append(*top.body, stmt)
}

// statementNode locates the current statement.
func (b *builder) statementNode() ir.Node {
	node := b.node(b.stmt)
	node.Pinned, node.Generated = b.stmt.Pinned || b.concurrent > 0, b.stmt.Generated
	return node
}

func (b *builder) statement(stmt *syntax.Statement) {
	switch {
	case stmt.Keyword == syntax.DirectiveKeyword:
		b.directive(stmt)
		return
	case stmt.Keyword == "FORMAT":
		b.format(stmt)
		return
	}
	b.beforeStatement(stmt)
	if stmt.Label != 0 {
		b.placeLabel(stmt)
	}
	if stmt.Construct != nil {
		b.owner.names[stmt.Construct.Key] = true
	}
	depth := len(b.open)
	if !b.structure(stmt) {
		b.add(b.simple(stmt))
	}
	if len(b.open) <= depth {
		b.closeFinished(stmt)
	}
}

// placeLabel comes before the statement is read, so the label of END IF or END
// DO ends the last list inside it.
func (b *builder) placeLabel(stmt *syntax.Statement) {
	if b.top().body == nil || stmt.Keyword == "ENTRY" || stmt.Keyword == "DATA" {
		b.owner.labels.define(stmt, idleRole)
		return
	}
	node := ir.Node{Span: stmt.LabelSpan, Pinned: stmt.Pinned}
	b.add(&ir.Place{Node: node, Label: b.owner.labels.define(stmt, jumpRole)})
}

func (b *builder) format(stmt *syntax.Statement) {
	if stmt.Label == 0 {
		b.fail(stmt, "a FORMAT statement needs a label")
	}
	format := &ir.Declaration{Node: b.statementNode(), Label: b.owner.labels.define(stmt, formatRole),
		Format: stmt.Text[stmt.From+len("FORMAT") : stmt.To]}
	if top := b.top(); top.body == nil {
		*b.open[0].body = append(*b.open[0].body, format)
	} else {
		b.add(format)
	}
}

func (b *builder) push(c *construct) {
	if len(b.open) > ir.MaxNesting {
		bail.TooDeep(spanOf(b.stmt))
	}
	b.add(c.node)
	if c.opener = b.stmt; c.scope == nil {
		c.scope = b.scope
	}
	b.open, b.scope = append(b.open, c), c.scope
}

// pop closes the innermost construct, which ends with last.
func (b *builder) pop(last *syntax.Statement) {
	c := b.top()
	for _, label := range []*ir.Label{c.cycle, c.exit} {
		if label != nil {
			b.add(&ir.Place{Node: implied(spanOf(last)), Label: label})
		}
	}
	extend(c.node.At(), last)
	for _, arm := range c.arms {
		extend(&arm.Node, last)
	}
	b.open, b.chain = b.open[:len(b.open)-1], b.chain-len(c.arms)
	b.scope = b.top().scope
	if c.opener.Keyword == "DO" && c.next == &c.cycle {
		b.concurrent--
	}
}

// extend makes a compound statement end with last.
func extend(node *ir.Node, last *syntax.Statement) {
	end := last.Node(last.From, last.To)
	node.Pinned = node.Pinned || last.Pinned || end.Span.Source != node.Span.Source
	if end.Span.Source == node.Span.Source {
		node.Span.End = max(node.Span.End, end.Span.End)
	}
	node.Origin = max(node.Origin, end.Origin)
}

// closeFinished closes the labelled loops and the directives that end with last.
func (b *builder) closeFinished(last *syntax.Statement) {
	for {
		switch top := b.top(); {
		case top.terminal != 0 && top.terminal == last.Label:
			b.pop(last)
		case top.governs == 1:
			b.pop(last)
			b.justClosed = top.node.(*ir.OpenMP)
		case top.governs > 1:
			top.governs--
			return
		default:
			return
		}
	}
}

// expect returns the innermost construct, which the current statement must belong to.
func (b *builder) expect(closer string) *construct {
	top := b.top()
	switch {
	case top.closer == closer:
	case len(b.open) == 1:
		b.fail(b.stmt, "this %s belongs to no open block", b.stmt.Keyword)
	default:
		b.unclosed(top)
	}
	return top
}

func (b *builder) unclosed(c *construct) {
	closer := strings.ToUpper(c.closer)
	if c.terminal != 0 {
		closer = "label " + strconv.Itoa(c.terminal)
	}
	bail.Out(spanOf(c.opener), "the block that starts here is not closed: %s is needed before line %d", closer, spanOf(b.stmt).Line())
}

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
	b.add(&ir.Place{Node: implied(spanOf(b.stmt)), Label: label})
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
