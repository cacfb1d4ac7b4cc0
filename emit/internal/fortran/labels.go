package fortran

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

const lastLabel = 99999

// labels is what a unit knows of its statement numbers.
type labels struct {
	used  map[int]bool
	jumps map[*ir.Label]int
	exits map[*ir.Label]splice.Exit
	// closers maps an offset to the outermost labelled DO that ends there.
	closers map[int]closer
	// renamed holds the numbers that stand for others in the text being written.
	renamed map[int]int
	// mentions lists, by card, where renamed numbers are written.
	mentions map[int][]mention
	// moved holds the cards whose label now stands on a CONTINUE above them.
	moved map[int]bool
}

type closer struct {
	start int
	label *ir.Label
}

// mention is the part of a label's digits that is on one card. Only the first
// part of a label is a head.
type mention struct {
	from, to, number int
	head             bool
}

func labelsOf(r *ir.Routine) labels {
	l := labels{
		used: map[int]bool{}, jumps: ir.CountJumps(r.Body), exits: splice.ExitsOf(r.Body),
		closers: map[int]closer{}, renamed: map[int]int{}, mentions: map[int][]mention{}, moved: map[int]bool{},
	}
	maps.Copy(l.used, r.Labels)
	ir.Walk(r.Body, func(s ir.Stmt) bool {
		span := s.At().Span
		if label := exitAtEnd(s); label != nil {
			l.exits[label] = splice.Exit{Owner: s}
		}
		if _, seen := l.closers[span.End]; !seen && terminalOf(s) != nil && span.Source == r.Span.Source {
			l.closers[span.End] = closer{span.Start, terminalOf(s)}
		}
		return true
	})
	return l
}

func terminalOf(s ir.Stmt) *ir.Label {
	switch s := s.(type) {
	case *ir.Loop:
		return s.Terminal
	case *ir.While:
		return s.Terminal
	}
	return nil
}

// sharedTerminal returns the label at the end of s if it also closes a DO around s.
func (l *labels) sharedTerminal(s ir.Stmt) *ir.Label {
	span := s.At().Span
	if c, ok := l.closers[span.End]; ok && c.start < span.Start {
		return c.label
	}
	return nil
}

// enteredFromOutside reports whether a jump outside s goes to label.
func (l *labels) enteredFromOutside(s ir.Stmt, label *ir.Label) bool {
	return l.jumps[label] > 0 && l.jumps[label] > ir.CountJumps([]ir.Stmt{s})[label]
}

// fresh returns the first free number after near.
func (l *labels) fresh(near int) int {
	number := near%lastLabel + 1
	for l.used[number] {
		number = number%lastLabel + 1
	}
	l.used[number] = true
	return number
}

// current returns the number that is written for one of the source's.
func (l *labels) current(number int) int {
	if renamed, ok := l.renamed[number]; ok {
		return renamed
	}
	return number
}

// labelOn returns the number that card i is to carry.
func (u *unit) labelOn(i int) int {
	if u.moved[i] {
		return 0
	}
	return u.current(u.deck.cards[i].label())
}

// rename gives label a new number within s, until undo is called.
func (u *unit) rename(s ir.Stmt, label *ir.Label) (undo func()) {
	was := u.current(label.Number)
	u.renamed[label.Number] = u.fresh(was)
	ir.Walk([]ir.Stmt{s}, func(s ir.Stmt) bool {
		jumps := false
		ir.Targets(s, func(target *ir.Label) { jumps = jumps || target == label })
		if s.At().Span.Source == u.file.Source && (jumps || terminalOf(s) == label) {
			u.findMentions(s, label.Number)
		}
		return true
	})
	return func() { u.renamed[label.Number] = was }
}

// findMentions records where the text of s, apart from its expressions, has number.
func (u *unit) findMentions(s ir.Stmt, number int) {
	var digits []int
	flush := func() {
		value := 0
		for _, offset := range digits {
			value = 10*value + int(u.file.Source.Text[offset]-'0')
		}
		if value == number {
			u.mention(digits, number)
		}
		digits = nil
	}
	for _, offset := range u.skeleton(s) {
		if isDigit(u.file.Source.Text[offset]) {
			digits = append(digits, offset)
		} else if len(digits) > 0 {
			if flush(); terminalOf(s) != nil {
				return
			}
		}
	}
	flush()
}

// skeleton lists the offsets of the characters of s that may spell a label or
// separate two: not blanks, expressions or a construct name.
func (u *unit) skeleton(s ir.Stmt) []int {
	span := s.At().Span
	var operands []ir.Span
	ir.Exprs(s, func(e ir.Expr) {
		parts := []ir.Expr{e}
		if call, ok := e.(*ir.Call); ok {
			parts = append([]ir.Expr{call.Callee}, call.Args...)
		}
		for _, part := range parts {
			if _, isLabel := part.(*ir.LabelRef); part != nil && !isLabel {
				operands = append(operands, splice.Unconverted(part).At().Span)
			}
		}
	})
	var offsets []int
	first, last := u.deck.statementAround(u.deck.at(span.Start))
	for _, c := range u.deck.cards[first : last+1] {
		for at := max(c.start+c.body, span.Start); c.isCode() && at < min(c.start+c.code, span.End); at++ {
			switch char := u.file.Source.Text[at]; {
			case slices.ContainsFunc(operands, func(s ir.Span) bool { return s.Start <= at && at < s.End }):
			case char == ':':
				offsets = nil
			case char != ' ' && char != '\t':
				offsets = append(offsets, at)
			}
		}
	}
	return offsets
}

func (u *unit) mention(digits []int, number int) {
	for k := 0; k < len(digits); {
		i := u.deck.at(digits[k])
		c := &u.deck.cards[i]
		m := mention{from: digits[k] - c.start, number: number, head: k == 0}
		for ; k < len(digits) && digits[k] < c.next(); k++ {
			m.to = digits[k] - c.start + 1
		}
		if !slices.Contains(u.mentions[i], m) {
			u.mentions[i] = append(u.mentions[i], m)
			slices.SortFunc(u.mentions[i], func(a, b mention) int { return b.from - a.from })
		}
	}
}

// digits returns what is to stand in the place of a mention.
func (l *labels) digits(m mention) string {
	if !m.head {
		return ""
	}
	return strconv.Itoa(l.current(m.number))
}

// relabelled returns card i with its labels as they are to be. If a number has
// outgrown the line, the rest of the line follows on further cards.
func (u *unit) relabelled(i int) []card {
	c := u.deck.cards[i]
	var rest []card
	for _, m := range u.mentions[i] {
		if u.current(m.number) == m.number {
			continue
		}
		digits := u.digits(m)
		digits += strings.Repeat(" ", max(m.to-m.from-len(digits), 0))
		growth := len(digits) - (m.to - m.from)
		if growth == 0 || !c.open && c.end == len(c.text) && growth <= u.deck.spare(&c) {
			c.text = c.text[:m.from] + digits + c.text[m.to:]
			c.grow(growth)
			continue
		}
		rest = slices.Concat(u.continued(c, digits, m.to), rest)
		c.text, c.code, c.open = c.text[:m.from], m.from, false
		if c.free {
			c.text += "&"
		}
		c.closed, c.remark, c.end = len(c.text), len(c.text), len(c.text)
	}
	if label := u.labelOn(i); label != c.label() {
		c = c.withMargin(u.layout().margin(&c, label))
	}
	return append([]card{c}, rest...)
}

// continued returns the continuations of c that hold digits and its text from a position on.
func (u *unit) continued(c card, digits string, from int) (cards []card) {
	texts := []string{"&" + digits + "&", "&" + c.text[from:]}
	if !c.free {
		field := u.continuedField(1, c.tabbed())
		texts = []string{field + digits, field + strings.Repeat(" ", from-c.body) + c.text[from:]}
	}
	for _, text := range texts {
		cards = append(cards, card{text: text, eol: c.eol, kind: directive})
	}
	return cards
}

func (c card) withMargin(margin string) card {
	c.grow(len(margin) - c.body)
	c.text, c.body = margin+c.text[c.body:], len(margin)
	return c
}

// grow moves the positions that follow the code.
func (c *card) grow(by int) {
	c.code, c.closed, c.remark, c.end = c.code+by, c.closed+by, c.remark+by, c.end+by
}
