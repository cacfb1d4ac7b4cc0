package c

import (
	"bytes"
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// lineWidth is where conditions and directives are broken.
const lineWidth = 100

func (p *printer) list(list []ir.Stmt) {
	for _, s := range list {
		if place, ok := s.(*ir.LabelDef); ok {
			p.forget(place.Label)
		}
	}
	for _, s := range list {
		p.stmt(s)
	}
}

func (p *printer) stmt(s ir.Stmt) {
	if block, ok := s.(*ir.Block); ok && !p.needsBraces(block) {
		p.transparent(block)
		return
	}
	p.commentsAbove(s.At())
	if _, isCycle := s.(*ir.Cycle); !isCycle && p.noted && p.unmarked && p.depth == 0 && splice.HoldsLoop(s) {
		p.mark()
	}
	p.depth++
	defer func() { p.depth-- }()
	switch s := s.(type) {
	case *ir.Continue:
		if s.HasText() && len(s.Span.Text()) > 1 { // an attribute, or a macro that is empty for now
			p.simple(s)
		}
	case *ir.Declaration:
		if !bytes.HasPrefix(s.Span.Text(), []byte("__label__")) { // a copy has labels of its own
			p.simple(s)
		}
	case *ir.Verbatim:
		p.verbatim(s)
	case *ir.LabelDef:
		p.place(s)
	case *ir.Cycle:
		p.cycle(s)
	case *ir.Block:
		p.scope(s, func() {})
	case *ir.If:
		p.choice(s)
	case *ir.Loop:
		p.loop(s)
	case *ir.While:
		p.while(s)
	case *ir.Switch:
		p.selection(s)
	case *ir.OpenMP:
		p.construct(s)
	case *ir.CountThreads:
		p.line(p.name(s.Var) + " = " + p.helpers.countThreads(p.unit) + ";")
	default:
		p.simple(s)
	}
}

func (p *printer) simple(s ir.Stmt) {
	n := s.At()
	_, jumps := s.(*ir.Goto)
	if !jumps && p.hasText(n) && n.Span.Source == p.file.Source {
		p.copy(n.Span.Start, n.Span.End)
		if last := p.page.text[n.Span.End-1]; last != ';' {
			p.extend(";")
		}
	} else if setsFlag(s) {
		p.heading(p.action(s) + ";")
	} else if !p.newCall(s) {
		p.line(p.action(s) + ";")
	}
	p.trailingComment(n)
}

// setsFlag reports whether s is a part of a guard.
func setsFlag(s ir.Stmt) bool {
	v, _ := ir.ScalarAssignment(s)
	return v != nil && v.Temporary && v.Type == ir.Bool
}

// action spells a statement that has no body, without its semicolon.
func (p *printer) action(s ir.Stmt) string {
	if jump, ok := s.(*ir.Goto); ok {
		return p.jump(jump.Target)
	}
	if !p.hasText(s.At()) {
		switch s := s.(type) {
		case *ir.Assign:
			return p.assignment(s)
		case *ir.Eval:
			return p.expr(s.X)
		case *ir.Return:
			return strings.TrimSpace("return " + p.expr(s.Value))
		case *ir.Declare:
			return p.declare(s)
		case *ir.Stop: // which only a dump shows
			return "__builtin_trap()"
		}
	}
	return strings.TrimSuffix(p.located(s.At()), ";")
}

func (p *printer) assignment(s *ir.Assign) string {
	step, ok := splice.Unconverted(s.Value).(*ir.Binary)
	counts := ok && step.Op <= ir.Sub && splice.IsLiteral(step.Y, 1) && !splice.Unconverted(step.Y).At().HasText()
	return p.update(s.Target, s.Value, s.Compound, counts).Text
}

func (p *printer) declare(s *ir.Declare) string {
	var text, previous string
	for i, v := range s.Vars {
		base, declarator := p.declarator(v.Type, p.name(v))
		switch {
		case i == 0:
			text = base + " " + declarator
		case base == previous:
			text += ", " + declarator
		default:
			text += "; " + base + " " + declarator
		}
		if previous = base; i < len(s.Inits) && s.Inits[i] != nil {
			text += " = " + p.initializer(s.Inits[i])
		}
	}
	return text
}

func (p *printer) initializer(e ir.Expr) string {
	if list, ok := e.(*ir.Aggregate); ok && list.Span.Source == nil {
		return "{" + p.values(list.Items) + "}"
	}
	return p.value(e)
}

// heading prints the head of a compound statement, breaking a long one after
// its weakest operators.
func (p *printer) heading(text string) {
	indent := p.indent
	for indent+len(text) > lineWidth {
		cut := weakestBreak(text, lineWidth-indent)
		if cut == 0 {
			break
		}
		p.lineAt(indent, text[:cut])
		text, indent = text[cut+1:], p.indent+2*min(p.step, 4)
	}
	p.lineAt(indent, text)
}

// weakestBreak returns the blank after the best &&, || or range within room, or 0.
func weakestBreak(text string, room int) int {
	best, bestDepth, depth := 0, len(text), 0
	for i := 0; i < len(text) && (i <= room || best == 0); i++ {
		switch text[i] {
		case '"', '\'':
			return best
		case '(':
			depth++
		case ')':
			depth--
		case ' ':
			if endsPart(text[:i]) && (depth <= bestDepth || best < room/3) {
				best, bestDepth = i, depth
			}
		}
	}
	return best
}

func (p *printer) test(keyword string, cond ir.Expr) string {
	return keyword + p.gap + "(" + p.term(cond).At(choice) + ")"
}

// braced prints a body in braces after the heading on the last line.
func (p *printer) braced(body func()) {
	outer := p.indent
	if p.braceIndent < 0 {
		p.extend(" {")
	} else {
		p.indent += p.braceIndent
		p.line("{")
	}
	p.indented(body)
	p.line("}")
	p.indent = outer
}

func (p *printer) indented(body func()) {
	outer := p.indent
	p.indent += p.step
	body()
	p.indent = outer
}

// contents prints what stands between the braces of a body.
func (p *printer) contents(list []ir.Stmt) {
	if len(list) == 1 {
		if block, ok := list[0].(*ir.Block); ok && p.loopOwning(block) == nil {
			p.commentsAbove(block.At())
			p.inside(block)
			return
		}
	}
	p.list(list)
}

// isPlain reports whether a body is one statement that needs no braces.
func isPlain(list []ir.Stmt) bool {
	if len(list) == 1 {
		switch list[0].(type) {
		case *ir.Assign, *ir.Eval, *ir.Goto, *ir.Return:
			return true
		}
	}
	return false
}

func isDirectiveOnOriginal(list []ir.Stmt) bool {
	directive, ok := ir.Only[*ir.OpenMP](list)
	return ok && len(directive.Body) == 1 && ir.Is[*ir.Verbatim](directive.Body[0])
}

func (p *printer) choice(s *ir.If) {
	p.heading(p.test("if", s.Cond))
	if isPlain(s.Then) && len(s.Else) == 0 {
		p.indented(func() { p.list(s.Then) })
		return
	}
	if len(s.Else) == 0 && isDirectiveOnOriginal(s.Then) {
		home := p.indent
		p.braced(func() {
			p.indent = home // where the loop has stayed
			p.list(s.Then)
		})
		return
	}
	for {
		p.braced(func() { p.contents(s.Then) })
		if len(s.Else) == 0 {
			return
		}
		keyword := "else"
		if p.cuddled {
			keyword, p.out = "} else", p.out[:len(p.out)-1]
		}
		next := splice.ElseIf(s)
		if next == nil {
			p.line(keyword)
			p.braced(func() { p.contents(s.Else) })
			return
		}
		s = next
		p.heading(p.test(keyword+" if", s.Cond))
	}
}

func (p *printer) selection(s *ir.Switch) {
	p.forget(s.Done)
	outer := p.open
	p.open.done, p.open.breakable = s.Done, true
	p.heading("switch" + p.gap + "(" + p.expr(s.Value) + ")")
	cases := p.cases
	p.cases = s
	p.braced(func() {
		if p.contents(s.Body); strings.HasSuffix(strings.TrimSpace(p.out[len(p.out)-1].Text), ":") {
			p.line("break;")
		}
	})
	p.open, p.cases = outer, cases
	p.land(s.Done)
}

// caseLabels prints the cases of the innermost switch that lead to label, and
// reports whether there were any.
func (p *printer) caseLabels(label *ir.Label) bool {
	if p.cases == nil {
		return false
	}
	var headings []string
	for _, c := range p.cases.Cases {
		if c.Label == label {
			bounds := slices.Compact([]string{p.expr(c.Lo), p.expr(c.Hi)})
			headings = append(headings, "case "+strings.Join(bounds, " ... ")+":")
		}
	}
	if label == p.cases.Default {
		headings = append(headings, "default:")
	}
	for _, heading := range headings {
		p.lineAt(p.indent-p.step, heading)
	}
	return headings != nil
}
