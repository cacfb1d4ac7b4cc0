package fortran

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

func (p *printer) list(list []ir.Stmt) {
	for _, s := range list {
		if place, ok := s.(*ir.LabelDef); ok {
			p.forget(place.Label)
		}
	}
	for _, s := range list {
		if p.routine.Hidden["loc"] && takesAddress(s) {
			p.withIntrinsics([]string{"LOC"}, func() { p.stmt(s) })
		} else {
			p.stmt(s)
		}
	}
}

func (p *printer) stmt(s ir.Stmt) {
	s = ir.AsWritten(s)
	switch s := s.(type) {
	case *ir.Declaration:
		return // it stays in the original text, or is one of the leftovers
	case *ir.Block:
		p.block(s)
		return
	case *ir.Verbatim:
	default:
		p.commentsAbove(s)
	}
	if p.noted && p.unmarked && p.depth == 0 && splice.HoldsLoop(s) {
		p.marker()
	}
	if p.guardStep(s) {
		return
	}
	switch s := s.(type) {
	case *ir.Continue:
	case *ir.Verbatim:
		p.verbatim(s)
	case *ir.LabelDef:
		p.place(s)
	case *ir.Cycle:
		p.depth++
		p.list(s.Body)
		p.depth--
	case *ir.If:
		p.choice(s)
	case *ir.Loop:
		p.loop(s)
	case *ir.While:
		p.while(s)
	case *ir.Switch:
		p.selection(s)
	case *ir.OpenMP:
		p.openMP(s)
	case *ir.Opaque:
		p.opaque(s)
	case *ir.CountThreads:
		p.countsThreads = true
		p.statement(p.name(s.Var) + " = 1")
		p.conditional(p.name(s.Var) + " = " + p.word(threadCounter) + "()")
	default:
		p.simple(s, p.copyable(s), func() string { return p.action(s) })
	}
}

// takesAddress reports whether s is a new assignment that calls LOC, or an IF that holds one.
func takesAddress(s ir.Stmt) bool {
	if test, ok := s.(*ir.If); ok && test.Short && len(test.Then) == 1 {
		s = test.Then[0]
	}
	assignment, ok := s.(*ir.Assign)
	return ok && assignment.Span.Source == nil && ir.Contains(assignment.Value, func(e ir.Expr) bool {
		_, isAddress := e.(*ir.AddressOf)
		return isAddress
	})
}

// simple prints a statement that has no body, as it was written if it may be copied.
func (p *printer) simple(s ir.Stmt, copyable bool, spell func() string) {
	if !copyable || !p.copyLines(s.At().Span) {
		p.statement(spell())
		p.remarks(s.At())
	}
	p.unmarked = true
}

func (p *printer) copyable(s ir.Stmt) bool { return p.hasText(s.At()) && p.keepsTargets(s) }

// isAction reports whether s may follow a logical IF.
func (p *printer) isAction(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Assign, *ir.Eval, *ir.Goto, *ir.Branch, *ir.Return, *ir.Stop, *ir.IO:
		return true
	case *ir.Opaque:
		return len(s.Bodies) == 0 && !p.isConstruct(s)
	}
	return false
}

// action spells a statement that has no body on one line.
func (p *printer) action(s ir.Stmt) string {
	if p.copyable(s) {
		return p.text(s.At().Span)
	}
	switch s := s.(type) {
	case *ir.Assign:
		if ref, ok := splice.Unconverted(s.Value).(*ir.LabelRef); ok {
			return p.word("ASSIGN "+strconv.Itoa(p.number(ref.Label))+" TO ") + p.expr(s.Target)
		}
		return p.expr(s.Target) + " = " + p.expr(s.Value)
	case *ir.Eval:
		return p.callStatement(s.X)
	case *ir.Goto:
		return p.jump(s.Target)
	case *ir.Branch:
		return p.branch(s)
	case *ir.Return:
		return strings.TrimSpace(p.word("RETURN ") + p.expr(s.Value))
	case *ir.Stop:
		return strings.TrimSpace(p.word("STOP ") + p.expr(s.Code))
	case *ir.IO:
		return p.transfer(s)
	case *ir.Opaque:
		if s.Span.Source == nil { // an ALLOCATE of one array
			object := s.Bindings[0]
			return p.word("ALLOCATE (") + p.expr(object.Object) + p.bounds(&ir.Type{Dims: object.Bounds}) + ")"
		}
	}
	return p.located(s.At())
}

func (p *printer) transfer(s *ir.IO) string {
	verb, items := s.Verb, s.Items
	if verb == "print" {
		verb = "write"
	}
	var specs []string
	for i, spec := range s.Specs {
		text := "*"
		switch {
		case spec.Label != nil:
			text = strconv.Itoa(p.number(spec.Label))
		case spec.Value != nil:
			text = p.expr(spec.Value)
		}
		if verb == "pause" {
			return p.word("PAUSE ") + text
		}
		if spec.Name == "nml" {
			items = nil
		}
		if positional := i == 0 && spec.Name == "unit" || i == 1 && spec.Name == "fmt" && s.Specs[0].Name == "unit"; !positional {
			text = p.word(spec.Name) + "=" + text
		}
		specs = append(specs, text)
	}
	if len(specs) == 0 {
		return p.located(s.At())
	}
	return strings.TrimSpace(p.word(verb) + " (" + p.commas(specs...) + ") " + p.commas(spellAll(items, p.typed)...))
}

func (p *printer) choice(s *ir.If) {
	if s.Short && len(s.Then) == 1 && len(s.Else) == 0 && p.isAction(ir.AsWritten(s.Then[0])) {
		then := ir.AsWritten(s.Then[0])
		intact := p.hasText(s.At()) && p.copyable(then) && then.At().Span.End == s.Span.End &&
			s.Cond.At().HasText() && s.Cond.At().Span.Overlaps(s.Span)
		p.simple(s, intact, func() string { return p.test("IF", p.expr(s.Cond)) + " " + p.action(then) })
		return
	}
	c := p.open(s, construct{done: exitAtEnd(s)})
	for opening, keyword := c.opening(), "IF"; ; opening, keyword = "", p.pair("ELSE", "IF", p.joinedEnd) {
		p.statement(opening + p.test(keyword, p.expr(s.Cond)) + p.word(" THEN"))
		p.remarks(s.At())
		p.body(s.Then)
		next := splice.ElseIf(s)
		if next == nil {
			break
		}
		s = next
		p.commentsAbove(s)
	}
	if len(s.Else) > 0 {
		p.statement(p.word("ELSE"))
		p.body(s.Else)
	}
	p.close()
	p.statement(p.end("IF") + c.closing())
}

func (p *printer) loop(s *ir.Loop) {
	p.repeat(s, p.word("DO ")+p.loopControl(s), construct{next: s.Next, done: s.Done, isLoop: true}, func() {
		p.list(s.Body)
		p.land(s.Next)
	})
}

var doKeyword = regexp.MustCompile(`(?i)^(?:[\w$]+ *: *)?d *o[ \t0-9]*,? *`)

// loopControl spells what follows DO, with the source's spacing if it says the same.
func (p *printer) loopControl(s *ir.Loop) string {
	if s.Span.Source == nil {
		return p.control(s.Index, s.Lo, s.Hi, s.Step)
	}
	d := p.deckOf(s.Span.Source)
	_, last := d.statementAround(d.at(s.Span.Start))
	header := d.flatten(s.Span.Start, d.cards[last].next())
	if hasMacro := !ir.IsWritable(s.Lo) || !ir.IsWritable(s.Hi) || s.Step != nil && !ir.IsWritable(s.Step); hasMacro &&
		p.routine.KeepsHeader(s) {
		return doKeyword.ReplaceAllString(header, "")
	}
	control := p.control(s.Index, s.Lo, s.Hi, s.Step)
	want, start := squeeze(control), len(header)
	for left := len(want); start > 0 && left > 0; {
		if start--; header[start] != ' ' && header[start] != '\t' {
			left--
		}
	}
	if squeeze(header[start:]) == want {
		return header[start:]
	}
	return control
}

func (p *printer) while(s *ir.While) {
	p.list(s.Init)
	header, exits := p.word("DO"), construct{next: s.Next, done: s.Done, isLoop: true}
	if s.Cond != nil && !s.TestLast {
		header += " " + p.test("WHILE", p.expr(s.Cond))
	}
	if s.TestLast || len(s.Post) > 0 {
		exits.next = nil
	}
	p.forget(s.Next)
	p.repeat(s, header, exits, func() {
		p.list(s.Body)
		p.land(s.Next)
		p.list(s.Post)
		if s.Cond != nil && s.TestLast {
			p.statement(p.test("IF", p.expr(splice.Prefix(ir.Not, s.Cond))) + p.word(" EXIT"))
		}
	})
}

func (p *printer) repeat(s ir.Stmt, header string, exits construct, body func()) {
	p.forget(exits.next, exits.done)
	exits = p.open(s, exits)
	p.statement(exits.opening() + header)
	p.remarks(s.At())
	p.nested(body)
	p.close()
	p.statement(p.end("DO") + exits.closing())
	p.land(exits.done)
}

func (p *printer) selection(s *ir.Switch) {
	p.forget(s.Done)
	c := construct{}
	if p.writtenName(s) != "" {
		c.done = s.Done
	}
	c = p.open(s, c)
	p.statement(c.opening() + p.test("SELECT CASE", p.expr(s.Value)))
	p.remarks(s.At())
	for rest := s.Body; len(rest) > 0; {
		if heading := p.caseHeading(s, rest[0]); heading != "" {
			p.commentsAbove(rest[0])
			p.statement(heading)
			rest = rest[1:]
		}
		end := slices.IndexFunc(rest, func(t ir.Stmt) bool { return p.caseHeading(s, t) != "" })
		if end < 0 {
			end = len(rest)
		}
		arm := rest[:end]
		if end > 0 {
			if exit, ok := arm[end-1].(*ir.Goto); ok && exit.Target == s.Done {
				arm = arm[:end-1]
			}
		}
		p.body(arm)
		rest = rest[end:]
	}
	p.close()
	p.statement(p.end("SELECT") + c.closing())
	p.land(s.Done)
}

// caseHeading returns the CASE statement that t stands for, if any.
func (p *printer) caseHeading(s *ir.Switch, t ir.Stmt) string {
	place, ok := t.(*ir.LabelDef)
	if !ok {
		return ""
	}
	if place.Label == s.Default {
		return p.word("CASE DEFAULT")
	}
	var ranges []string
	for _, c := range s.Cases {
		if c.Label == place.Label {
			text := p.expr(c.Lo)
			if hi := p.expr(c.Hi); hi != text {
				text += ":" + hi
			}
			ranges = append(ranges, text)
		}
	}
	if ranges == nil {
		return ""
	}
	return p.test("CASE", p.commas(ranges...))
}
