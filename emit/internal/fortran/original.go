package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// original returns the lines of span with edits applied. They keep their indentation, and so stay out of a diff.
func (u *unit) original(span ir.Span, edits []ir.Edit) []splice.Line {
	var lines []splice.Line
	next, last := u.deck.lines(span)
	keep := func(end int) {
		for ; next < end; next++ {
			if repaired := u.repairedLines(next); repaired != nil {
				lines = append(lines, repaired...)
				_, next = u.deck.statementAround(next)
			} else {
				for _, c := range u.relabelled(next) {
					lines = append(lines, splice.Line{Text: u.kept(&c) + u.ending(&c)})
				}
			}
			lines = append(lines, u.linesAfter(next)...)
		}
	}
	for _, edit := range edits {
		from, to := u.deck.lines(edit.Old.At().Span)
		keep(from)
		lines = append(lines, u.edit(edit)...)
		next = to + 1
	}
	keep(last + 1)
	for i := range lines {
		lines[i].Original = true
	}
	return lines
}

func (u *unit) ending(c *card) string {
	if !strings.HasSuffix(c.eol, "\n") {
		return u.eol
	}
	return c.eol
}

// kept returns the text of a card that stays where it is.
func (u *unit) kept(c *card) string {
	if c.kind == comment {
		return u.commentText(c, "")
	}
	return c.text
}

// frozen reports whether the meaning of card i may depend on its columns.
func (u *unit) frozen(d *deck, i int) bool {
	first, last := d.statementAround(i)
	if c := &d.cards[i]; d.free {
		code := c.statement()
		isCrowded := u.reach(code, 0, len(code)+d.spare(c)-macroAllowance) < len(code) && u.mentionsMacro(code)
		return isCrowded || !c.joins && slices.ContainsFunc(d.cards[first:i], func(c card) bool { return c.open })
	}
	// In a FORMAT, a Hollerith count can hide behind any digit.
	isFormat := d.cards[first].label() != 0 && strings.HasPrefix(squeeze(d.cards[first].statement()), "FORMAT(")
	return isFormat && last > first || u.mentionsMacro(d.cards[i].statement()) ||
		slices.ContainsFunc(d.cards[first:last+1], func(c card) bool { return c.open })
}

// commentText returns a comment line, disabled if it is dormant, and shifted if
// it is indented like code and has room.
func (u *unit) commentText(c *card, shift string) string {
	text := c.text
	switch {
	case u.dormant[c.dollar()]:
		return text[:c.dollar()-c.start] + " " + c.afterMark()
	case c.free && (strings.TrimSpace(text) == "" || text[0] == '!'):
		return text
	case c.free:
		return shift + text
	case len(text) <= marginWidth || strings.TrimSpace(text[1:marginWidth]) != "" || strings.TrimSpace(text[1:]) == "":
		return text
	case u.deck.width > 0 && len(text)+len(shift) > marginWidth+u.deck.width:
		return text
	}
	return text[:marginWidth] + shift + text[marginWidth:]
}

// copyLines prints the statement in span with its own line breaks, and reports
// whether that was possible.
func (p *printer) copyLines(span ir.Span) bool {
	d := p.deckOf(span.Source)
	first, last := d.lines(span)
	if d != p.deck || !d.fills(span) {
		return false
	}
	if text, ok := p.repairedText(span); ok {
		p.statement(text)
		p.remarks(&ir.Node{Span: span})
		return true
	}
	from := d.cards[first].indent()
	var lines []string
	for i := first; i <= last; i++ {
		c := &d.cards[i]
		if !c.isCode() {
			lines = append(lines, p.commentText(c, deeper(from, p.indent)))
			continue
		}
		margin, body := c.text[:c.body], c.text[c.body:c.closed]
		switch {
		case c.conditional():
		case c.free && i == first:
			margin, body = "", from+c.text[c.head():c.closed]
		case c.free:
			margin, body = "", margin+body
		case i == first:
			margin = p.labelField(0, p.tabs)
		}
		was := len(body)
		if !p.frozen(d, i) {
			body = reindent(body, from, p.indent)
		}
		if len(body)-was > d.spare(c) {
			return false
		}
		if trailer := c.trailer(); trailer != "" {
			body += c.text[c.closed:c.remark] + trailer
		}
		lines = append(lines, margin+body)
	}
	for k, line := range lines {
		p.shown[first+k] = true
		p.line(line)
	}
	return true
}

func reindent(body, from, to string) string {
	if rest, ok := strings.CutPrefix(body, from); ok {
		return to + rest
	}
	return deeper(from, to) + body
}

// deeper returns what one indentation has more than another.
func deeper(from, to string) string { return to[min(len(from), len(to)):] }

// commentsAbove prints the comment lines that stand directly above a statement
// of the text being replaced, unless that text is kept and has them still.
func (p *printer) commentsAbove(s ir.Stmt) {
	n := s.At()
	if p.Keeps || n.Span.Source != p.file.Source || n.Origin == ir.Expanded {
		return
	}
	end := p.deck.at(n.Span.Start)
	switch s.(type) {
	case *ir.LabelDef, *ir.Continue: // these may close a loop, and are indented with it
	default:
		p.commentShift = deeper(p.deck.cards[end].indent(), p.indent)
	}
	if end <= p.first || end > p.last {
		return
	}
	start := end
	for p.deck.cards[start-1].kind == comment {
		start--
	}
	for i := start; i < end; i++ {
		p.showComment(i, p.commentShift)
	}
}

func (p *printer) showComment(i int, shift string) {
	if !p.shown[i] && !p.deck.cards[i].isHint() {
		p.shown[i] = true
		p.line(p.commentText(&p.deck.cards[i], shift))
	}
}

// remarks prints the comments within the first statement of n, after that has
// been printed from the tree. The first one that trailed it still does.
func (p *printer) remarks(n *ir.Node) {
	if n.Span.Source != p.file.Source || n.Origin == ir.Expanded {
		return
	}
	first, last := p.deck.statementAround(p.deck.at(n.Span.Start))
	attached := false
	for i := max(first, p.first); i <= min(last, p.last); i++ {
		if c := &p.deck.cards[i]; c.isCode() && c.trailer() != "" && !attached && !p.shown[i] {
			line := &p.out[len(p.out)-1]
			line.Text = strings.TrimSuffix(line.Text, p.eol) + " " + c.trailer() + p.eol
			p.shown[i], attached = true, true
		}
		p.showRest(i)
	}
}

// showRest prints the comment on card i, unless that has been done.
func (p *printer) showRest(i int) {
	switch c := &p.deck.cards[i]; {
	case c.kind == comment:
		p.showComment(i, "")
	case c.isCode() && c.trailer() != "" && !p.shown[i]:
		p.shown[i] = true
		p.line(p.layout().margin(&card{}, 0) + p.indent + c.trailer())
	}
}

// copyExactly prints the lines of span as they are, labels included.
func (p *printer) copyExactly(span ir.Span) {
	d := p.deckOf(span.Source)
	first, last := d.lines(span)
	for i := first; i <= last; i++ {
		c := &d.cards[i]
		if d != p.deck {
			p.line(c.text)
			continue
		}
		p.shown[i] = true
		p.line(p.kept(c))
	}
}

// leftovers prints what the replaced text holds and the new code lacks.
func (p *printer) leftovers() {
	ir.Walk([]ir.Stmt{p.old}, func(s ir.Stmt) bool {
		if declaration, ok := s.(*ir.Declaration); ok {
			p.commentsAbove(s)
			p.declaration(declaration)
		}
		return true
	})
	for i := p.first; i <= p.last && !p.guarded; i++ {
		if strings.TrimSpace(p.deck.cards[i].text) != "" {
			p.showRest(i)
		}
	}
}

func (p *printer) declaration(s *ir.Declaration) {
	if s.Label != nil {
		p.copyExactly(s.Span)
	} else if !p.copyLines(s.Span) {
		p.statement(p.text(s.Span))
	}
}
