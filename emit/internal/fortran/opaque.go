package fortran

import (
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file copies the constructs whose own statements only their text can spell.

func (p *printer) opaque(s *ir.Opaque) {
	switch {
	case s.GivesNames():
		p.association(s)
	case len(s.Bodies) > 0:
		p.copyExactly(s.Span)
	case p.isConstruct(s):
		p.copyConstruct(s)
	default:
		p.simple(s, p.copyable(s), func() string { return p.action(s) })
	}
	p.unmarked = true
}

var (
	opensSelect  = regexp.MustCompile(`^(?:[\w$]+:)?SELECT(?:CASE|TYPE|RANK)\(.*\)$`)
	closesSelect = regexp.MustCompile(`^ENDSELECT[\w$]*$`)
	typeGuard    = regexp.MustCompile(`(?i)^((?:type|class) *is *\(.*\)|class *default) *[\w$]*$`)
)

// association prints an ASSOCIATE or a SELECT TYPE around its bodies, which may have changed.
func (p *printer) association(s *ir.Opaque) {
	d := p.deckOf(s.Span.Source)
	opener := p.text(d.statementOn(s.Span.Source, d.at(s.Span.Start)).Span)
	if constructName.MatchString(opener) {
		opener = strings.TrimSpace(opener[strings.IndexByte(opener, ':')+1:])
	}
	c := p.open(s, construct{done: exitAtEnd(s)})
	p.statement(c.opening() + opener)
	p.remarks(s.At())
	closer := p.end("SELECT")
	if s.Action == ir.Associates {
		closer = p.word("END ASSOCIATE")
		p.body(s.Bodies[0])
	}
	for i, guard := range p.typeGuards(s) {
		p.commentsAbove(guard)
		p.statement(typeGuard.FindStringSubmatch(p.text(guard.Span))[1])
		p.remarks(guard.At())
		p.body(s.Bodies[i])
	}
	p.close()
	p.statement(closer + c.closing())
}

// typeGuards returns the statements that start the arms of a SELECT TYPE.
func (u *unit) typeGuards(s *ir.Opaque) (guards []*ir.Declaration) {
	d, depth := u.deckOf(s.Span.Source), 0
	first, last := d.lines(s.Span)
	for i := first; i < last && s.Action == ir.Selects; i++ {
		if d.cards[i].kind != initial {
			continue
		}
		statement := d.statementOn(s.Span.Source, i)
		switch text := u.text(statement.Span); {
		case opensSelect.MatchString(squeeze(text)):
			depth++
		case closesSelect.MatchString(squeeze(text)):
			depth--
		case depth == 1 && typeGuard.MatchString(text):
			guards = append(guards, statement)
		}
	}
	return guards
}

// isConstruct reports whether the text of s is several statements, as that of a WHERE may be.
func (u *unit) isConstruct(s *ir.Opaque) bool {
	if s.Span.Source == nil {
		return false
	}
	d := u.deckOf(s.Span.Source)
	first, last := d.lines(s.Span)
	return slices.ContainsFunc(d.cards[first+1:last+1], func(c card) bool { return c.kind == initial })
}

// copyConstruct prints the statements of s one by one, as deep as they were, and without its construct names.
func (p *printer) copyConstruct(s *ir.Opaque) {
	d := p.deckOf(s.Span.Source)
	first, last := d.lines(s.Span)
	defer func(indent string) { p.indent = indent }(p.indent)
	base := p.indent
	var names []string
	for i := first; i <= last; i++ {
		if d.cards[i].kind != initial {
			continue
		}
		text := d.statementOn(s.Span.Source, i)
		p.indent = base + deeper(d.cards[first].indent(), d.cards[i].indent())
		p.commentsAbove(text)
		words := p.text(text.Span)
		if match := constructName.FindStringSubmatch(words); match != nil {
			names = append(names, squeeze(match[1]))
			p.statement(strings.TrimSpace(words[strings.IndexByte(words, ':')+1:]))
		} else if match := namedClosing.FindStringSubmatch(words); match != nil &&
			slices.Contains(names, squeeze(match[2])) {
			p.statement(match[1])
		} else {
			p.declaration(text)
		}
	}
}

var namedClosing = regexp.MustCompile(`(?i)^(end *(?:where|forall)|else *where(?: *\(.*\))?) *([a-z][\w$]*)$`)

// statementOn returns the statement that starts on card i, as mere text.
func (d *deck) statementOn(source *ir.Source, i int) *ir.Declaration {
	_, last := d.statementAround(i)
	top, bottom := &d.cards[i], &d.cards[last]
	span := ir.Span{Source: source, Start: top.start + top.head(), End: bottom.start + bottom.code}
	return &ir.Declaration{Node: ir.Node{Span: span}}
}
