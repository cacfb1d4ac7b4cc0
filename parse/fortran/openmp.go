package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/card"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/internal/sgi"
	"github.com/restructure/restructure/parse/ir"
)

// directives is the builder's state between directives and their statements.
type directives struct {
	// justClosed is the directive that ended with the last statement, and may
	// yet be followed by its optional END.
	justClosed *ir.OpenMP
	// needsLoop is a loop directive that waits for its DO.
	needsLoop *syntax.Statement
	// translated lists the routine's SGI directives, and sgiDefaults the clauses that the next one inherits.
	translated  []*translated
	sgiDefaults []sgi.Clause
}

func isDeclarative(stmt *syntax.Statement) bool {
	d, ok := stmt.Shape.(*syntax.Directive)
	return ok && slices.Contains([]string{"threadprivate", "declare", "requires"}, d.Words[0])
}

func (s *scope) declarativeDirective(stmt *syntax.Statement) {
	d := stmt.Shape.(*syntax.Directive)
	if d.Words[0] != "threadprivate" {
		return
	}
	for _, clause := range d.Clauses {
		for _, member := range clause.Members {
			if member.BlockName != nil {
				block := s.commonBlock(member.BlockName.Key)
				block.ThreadPrivate, s.declaredPrivate = true, append(s.declaredPrivate, block)
			} else if member.Name != nil {
				s.local(member.Name).attrs |= threadPrivate
			}
		}
	}
}

// constructName says "for" where Fortran says DO.
func constructName(d *syntax.Directive) string {
	return strings.NewReplacer("do", "for", "enterdata", "enter data", "exitdata", "exit data",
		"cancellationpoint", "cancellation point").Replace(strings.Join(d.Words, " "))
}

func hasClause(d *syntax.Directive, name string) bool {
	return slices.ContainsFunc(d.Clauses, func(c *syntax.Clause) bool { return c.Name == name })
}

func (b *builder) directive(stmt *syntax.Statement) {
	if stmt.Kind == card.SGI {
		b.sgiDirective(stmt)
		return
	}
	d := stmt.Shape.(*syntax.Directive)
	if isDeclarative(stmt) {
		b.declarativeDirective(stmt)
		return
	}
	b.construct(stmt, d)
}

// construct opens or closes a construct, and returns its node.
func (b *builder) construct(stmt *syntax.Statement, d *syntax.Directive) *ir.OpenMP {
	b.checkLoopFollows(stmt)
	name, closed := constructName(d), b.justClosed
	b.justClosed = nil
	if top, ok := b.top().node.(*ir.OpenMP); ok && top.Construct == "section" && (name == "section" || d.End && strings.HasSuffix(name, "sections")) {
		b.pop(b.previous())
	}
	if d.End {
		return b.endDirective(d, name, closed)
	}
	node := &ir.OpenMP{Node: b.directiveNode(stmt), Construct: name, Clauses: b.clauses(d)}
	c := &construct{closer: "!$OMP END " + strings.Join(d.Words, " "), node: node, body: &node.Body}
	switch d.Words[len(d.Words)-1] {
	case "do", "simd", "taskloop", "distribute", "loop":
		c.governs, b.needsLoop = 1, stmt
	case "atomic":
		if !b.endsNext(name) {
			c.governs = 1
		}
	case "barrier", "flush", "taskwait", "taskyield", "update", "enterdata", "exitdata", "cancel", "cancellationpoint",
		"depobj", "scan", "error", "nothing":
		b.add(node)
		return node
	case "ordered":
		if hasClause(d, "depend") {
			b.add(node)
			return node
		}
	}
	if c.governs == 0 && b.governsBlock(name) {
		c.governs = 1
	}
	b.push(c)
	return node
}

// laterDirectives yields the OpenMP directives below the current statement.
func (b *builder) laterDirectives(yield func(*syntax.Directive) bool) {
	for _, stmt := range b.rest {
		if d, ok := stmt.Shape.(*syntax.Directive); ok && !yield(d) {
			return
		}
	}
}

// endsNext reports whether the next directive closes a construct of that name.
func (b *builder) endsNext(name string) bool {
	for d := range b.laterDirectives {
		return d.End && constructName(d) == name
	}
	return false
}

// governsBlock reports whether a construct ends with the BLOCK that follows, which makes its END optional.
// Older code has more statements after the BLOCK, and then an END for each such construct.
func (b *builder) governsBlock(name string) bool {
	if len(b.rest) == 0 || b.rest[0].Keyword != "BLOCK" || b.stmt.Kind == card.SGI || strings.Contains(name, "section") {
		return false
	}
	unended := 1
	for _, c := range b.open {
		if node, ok := c.node.(*ir.OpenMP); ok && node.Construct == name {
			unended++
		}
	}
	for d := range b.laterDirectives {
		switch {
		case constructName(d) != name:
		case d.End:
			unended--
		default:
			unended++
		}
	}
	return unended > 0
}

// previous returns the statement before the current one.
func (b *builder) previous() *syntax.Statement {
	all := b.unit.statements
	return all[len(all)-len(b.rest)-2]
}

// directiveNode starts at the sentinel.
func (b *builder) directiveNode(stmt *syntax.Statement) ir.Node {
	node := ir.Node{Span: spanOf(stmt), Pinned: stmt.Pinned, Generated: stmt.Generated}
	node.Span.Start = stmt.LineStart
	return node
}

func (b *builder) endDirective(d *syntax.Directive, name string, closed *ir.OpenMP) *ir.OpenMP {
	if closed == nil || closed.Construct != name {
		closed = b.expect("!$OMP END " + strings.Join(d.Words, " ")).node.(*ir.OpenMP)
		b.pop(b.stmt)
	}
	extend(&closed.Node, b.stmt)
	if name != "critical" {
		closed.Clauses = append(closed.Clauses, b.clauses(d)...)
	}
	return closed
}

func (b *builder) checkLoopFollows(stmt *syntax.Statement) {
	if directive := b.needsLoop; directive != nil && stmt.Keyword != "DO" {
		b.stmt = directive
		b.fail(directive, "a DO loop must follow this directive")
	}
	b.needsLoop = nil
}

func (b *builder) beforeStatement(stmt *syntax.Statement) {
	b.checkLoopFollows(stmt)
	b.justClosed = nil
}

func (b *builder) clauses(d *syntax.Directive) (clauses []ir.Clause) {
	for _, c := range d.Clauses {
		clause := ir.Clause{Name: c.Name, Modifier: c.Modifier}
		if operator, ok := reductionOperators[c.Modifier]; ok && strings.HasSuffix(c.Name, "reduction") {
			clause.Modifier = operator
		}
		if c.Arg != nil {
			clause.Arg = b.expr(c.Arg)
		}
		for _, member := range c.Members {
			clause.Vars = append(clause.Vars, b.clauseVars(member)...)
		}
		clauses = append(clauses, clause)
	}
	return clauses
}

var reductionOperators = map[string]string{
	"-": "+", ".and.": "&&", ".or.": "||", ".eqv.": "eqv", ".neqv.": "neqv", "iand": "&", "ior": "|", "ieor": "^",
}

func (b *builder) clauseVars(member *syntax.Member) (vars []*ir.Var) {
	if member.Name != nil {
		if sym := b.lookup(member.Name); sym.isVariable() {
			vars = append(vars, b.use(sym))
		}
	}
	if member.BlockName == nil {
		return vars
	}
	for s := b.scope; s != nil; s = s.parent {
		if list := s.commonIndex[b.commons[member.BlockName.Key]]; list != nil {
			for _, sym := range list.members {
				vars = append(vars, b.use(sym))
			}
			break
		}
	}
	return vars
}
