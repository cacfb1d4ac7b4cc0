package fortran

import (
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
	// exit and cycle are those targets where the node has none. They get a LabelDef.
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
	b.sgiDefaults = s.options.SGI.Defaults()
	b.prologue(u.statements[:s.executable])
	for b.rest = u.statements[s.executable:]; len(b.rest) > 0; {
		b.stmt, b.rest = b.rest[0], b.rest[1:]
		b.noteDefaults(b.stmt)
		b.statement(b.stmt)
	}
	b.declareLocalData()
	b.finishTranslations()
	b.readHints()
	s.labels.resolve()
	for number := range s.labels.labels {
		s.routine.Labels[number] = true
	}
}

// prologue keeps the statements that matter from among the declarations.
func (b *builder) prologue(list []*syntax.Statement) {
	for _, stmt := range list {
		b.noteDefaults(stmt)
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
	b.noteNames(stmt)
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
	b.add(&ir.LabelDef{Node: node, Label: b.owner.labels.define(stmt, jumpRole)})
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
			b.add(&ir.LabelDef{Node: implied(spanOf(last)), Label: label})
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
