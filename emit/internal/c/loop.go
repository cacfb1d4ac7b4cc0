package c

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

func (p *printer) loop(s *ir.Loop) {
	start := p.name(s.Index)
	if p.owned[s] {
		start = p.declaration(unqualified(s.Index.Type), start)
	}
	if start += " = " + p.value(s.Lo); ir.VarOf(s.Lo) == s.Index {
		start = "" // compilers warn of i = i
	}
	step, downward := p.stepping(s)
	p.heading("for" + p.gap + "(" + start + "; " + p.expr(limitTest(s, downward)) + "; " + step + ")")
	p.loopBody(s.Body, nil, s.Next, s.Done)
	p.land(s.Done)
}

// stepping spells how the index moves, and tells which way. A step that is not
// a constant goes up unless it is negated.
func (p *printer) stepping(s *ir.Loop) (text string, downward bool) {
	index := p.name(s.Index)
	if s.Step == nil {
		return index + "++", false
	}
	value, literal := ir.Literal(s.Step)
	negated, isUnary := ir.Bare(splice.Unconverted(s.Step)).(*ir.Unary)
	constant, isConstant := ir.IntValue(s.Step)
	switch {
	case literal && value == 1:
		return index + "++", false
	case literal && value == -1:
		return index + "--", true
	case literal && value < 0:
		return index + " -= " + p.value(splice.Integer(-value, ir.Int64)), true
	case isUnary && negated.Op == ir.Neg:
		return index + " -= " + p.value(negated.X), !isConstant || constant < 0
	}
	return index + " += " + p.value(s.Step), isConstant && constant < 0
}

// limitTest returns the condition under which a loop goes on.
func limitTest(s *ir.Loop, downward bool) ir.Expr {
	t := s.Index.Type
	inclusive, strict, toward := ir.Le, ir.Lt, ir.Sub
	if downward {
		inclusive, strict, toward = ir.Ge, ir.Gt, ir.Add
	}
	op, limit := inclusive, s.Hi
	if beyond, ok := offsetFrom(s.Hi, toward); ok {
		op, limit = strict, beyond
	} else if downward && t.Unsigned && splice.IsLiteral(s.Hi, 0) && splice.IsLiteral(s.Step, -1) {
		op, limit = ir.Ne, splice.Cast(splice.Integer(-1, ir.Int32), t)
	}
	limit = splice.Unconverted(limit)
	if _, literal := ir.Literal(limit); !literal && limit.Type().Unsigned != t.Unsigned && t.Kind == ir.Integer {
		limit = splice.Cast(limit, t)
	}
	return splice.Operation(op, ir.NewRef(s.Index), limit)
}

// loopBody prints the body of a loop. If there is a tail, it ends each iteration.
func (p *printer) loopBody(body, tail []ir.Stmt, next, done *ir.Label) {
	p.forget(next, done)
	outer := p.open
	defer func() { p.open = outer }()
	p.open = openExits{next: next, done: done, inLoop: true, breakable: true}
	if len(tail) > 0 {
		p.open.next = nil
	} else if isPlain(body) || isNewAndPlain(body) {
		p.indented(func() { p.list(body) })
		return
	}
	p.braced(func() {
		if len(tail) > 0 {
			p.list(body)
		} else {
			p.contents(body)
		}
		p.land(next)
		p.list(tail)
	})
}

// isNewAndPlain reports whether a body is a new loop or test around one assignment, which needs no braces either.
func isNewAndPlain(body []ir.Stmt) bool {
	if len(body) != 1 || body[0].At().Span.Source != nil {
		return false
	}
	_, assigns := ir.Only[*ir.Assign](ir.BodyOf(body[0]))
	switch s := body[0].(type) {
	case *ir.If:
		return assigns && len(s.Else) == 0
	case *ir.Loop:
		return assigns || isNewAndPlain(s.Body)
	}
	return false
}

func (p *printer) while(s *ir.While) {
	init, post, tail := s.Init, s.Post, []ir.Stmt(nil)
	if s.TestLast || !areExpressions(post) {
		post, tail = nil, post
	}
	if s.TestLast || !areExpressions(init) && !isDeclaration(init) {
		p.list(init)
		init = nil
	}
	cond := ""
	if s.Cond != nil {
		cond = p.term(s.Cond).At(choice)
	}
	switch {
	case s.TestLast && cond != "":
		p.line("do")
		p.loopBody([]ir.Stmt{&ir.Block{Body: s.Body}}, tail, s.Next, s.Done)
		p.extend(" while" + p.gap + "(" + cond + ");")
	case len(init)+len(post) == 0 && cond != "":
		p.heading("while" + p.gap + "(" + cond + ")")
		p.loopBody(s.Body, tail, s.Next, s.Done)
	default:
		p.heading("for" + p.gap + "(" + p.sequence(init) + strings.TrimRight("; "+cond, " ") + strings.TrimRight("; "+p.sequence(post), " ") + ")")
		p.loopBody(s.Body, tail, s.Next, s.Done)
	}
	p.land(s.Done)
}

// cycle prints a loop of jumps. Its marker counts only between the label and the
// first statement, so the label cannot have an empty statement of its own.
func (p *printer) cycle(s *ir.Cycle) {
	p.forget(s.Head)
	p.lineAt(p.indent-p.step, p.labelName(s.Head)+":")
	p.placed[s.Head] = true
	if p.noted && p.depth == 1 {
		p.mark()
	}
	if isDeclaration(s.Body[1:2]) {
		p.line(";")
	}
	p.list(s.Body[1:])
}

func areExpressions(list []ir.Stmt) bool {
	return !slices.ContainsFunc(list, func(s ir.Stmt) bool {
		_, assigns := s.(*ir.Assign)
		_, evaluates := s.(*ir.Eval)
		return !assigns && !evaluates
	})
}

func isDeclaration(list []ir.Stmt) bool {
	if len(list) != 1 {
		return false
	}
	_, declares := list[0].(*ir.Declare)
	return declares
}

func (p *printer) sequence(list []ir.Stmt) string {
	var texts []string
	for _, s := range list {
		texts = append(texts, p.action(s))
	}
	return strings.Join(texts, ", ")
}
