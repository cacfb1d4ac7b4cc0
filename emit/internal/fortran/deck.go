package fortran

import (
	"bytes"
	"sort"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

const (
	marginWidth = 6
	blanks      = " \t"
)

type cardKind uint8

const (
	comment cardKind = iota
	// directive lines speak to the preprocessor or to OpenMP.
	directive
	initial
	continuation
)

// card is one line of source. Its positions index text; in fixed form:
//
//	10    X = Y   ! why        CRD00010
//	   ^body   ^code           ^end
//	              ^remark
type card struct {
	start     int
	text, eol string
	kind      cardKind

	body, code, remark, end int
	// closed follows the ampersand with which a free-form line asks for another, and is code otherwise.
	closed int
	// free is set in free form, and joins for a line there that starts with an ampersand.
	free, joins bool
	// open is set if a literal is unfinished where the text ends, so that the
	// blanks up to the last column belong to it.
	open bool
	// A card may be a part of a line. The first skipped bytes of text are
	// then not in the source, and stop, unless it is 0, is where the next part starts.
	skipped, stop int
}

func (c *card) begin() int { return c.start + c.skipped }

func (c *card) isCode() bool { return c.kind >= initial }
func (c *card) next() int    { return max(c.stop, c.start+len(c.text)+len(c.eol)) }
func (c *card) tabbed() bool { return !c.free && strings.Contains(c.text[:c.body], "\t") }

// conditional reports whether the line is code only under OpenMP or some other flag.
func (c *card) conditional() bool {
	return c.isCode() && (strings.HasPrefix(c.afterMark(), "$") || !c.free && c.isDebugLine())
}

// afterMark returns what follows the character that would make the line a comment.
func (c *card) afterMark() string {
	text := c.text
	if c.free {
		text = strings.TrimLeft(text, blanks)
	}
	if text == "" || c.free && text[0] != '!' {
		return ""
	}
	return text[1:]
}

// dollar returns the offset at which a sentinel on the line has its dollar sign.
func (c *card) dollar() int { return c.start + len(c.text) - len(c.afterMark()) }

func (c *card) isDebugLine() bool { return c.text != "" && c.text[0]|0x20 == 'd' }

// isHint reports whether the line advises gfortran on the DO that must come next.
func (c *card) isHint() bool {
	text := c.afterMark()
	return c.kind == comment && len(text) > 4 && strings.EqualFold(text[:4], "GCC$")
}

// statement returns the code on the line, without blanks around it.
func (c *card) statement() string { return strings.TrimLeft(c.text[c.body:c.code], blanks) }

// head returns the position at which the code starts.
func (c *card) head() int { return c.code - len(c.statement()) }

// indent returns the blanks before the code. In free form a label counts among them.
func (c *card) indent() string {
	if c.free && c.kind == initial && c.body > 0 && !strings.HasPrefix(c.text[c.body:], "\t") {
		return blanked(c.text[:c.head()])
	}
	return c.text[c.body:c.head()]
}

// trailer returns the comment that follows the code, without the card number
// that may follow in turn.
func (c *card) trailer() string {
	text := c.text[c.remark:c.end]
	if text != "" && !strings.HasSuffix(text, "  ") {
		text = c.text[c.remark:]
	}
	return strings.TrimRight(text, blanks)
}

// label returns the statement number on the line, or 0.
func (c *card) label() int {
	number := 0
	if c.kind == initial {
		field := c.text[:c.body]
		if !c.free {
			field = field[:min(c.body, marginWidth-1)]
		}
		for _, digit := range []byte(field) {
			if isDigit(digit) {
				number = 10*number + int(digit-'0')
			}
		}
	}
	return number
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// deck is the lines of one source.
type deck struct {
	cards []card
	// width is the number of columns that a statement has; 0 means no limit.
	width      int
	free       bool
	debugLines ir.DebugLines
	semicolons []semicolon
}

// readDeck splits source into cards. The comments whose dollar signs are at the
// dormant offsets are not code.
func readDeck(source *ir.Source, file *ir.File, dormant map[int]bool) *deck {
	d := &deck{width: max(file.LineLength-marginWidth, 0), debugLines: file.DebugLines}
	if file.FreeForm {
		d.free, d.width = true, file.LineLength
	}
	d.cards = make([]card, 0, bytes.Count(source.Text, []byte("\n"))+1)
	text := strings.TrimPrefix(string(source.Text), "\ufeff")
	start := len(source.Text) - len(text)
	var lex lexer
	var flow continuity
	spliced := false
	for line := range strings.Lines(text) {
		c := card{start: start, text: strings.TrimRight(line, "\r\n"), free: d.free}
		c.eol = line[len(c.text):]
		if spliced || strings.HasPrefix(line, "#") {
			c.kind, spliced = directive, strings.HasSuffix(c.text, `\`)
			flow.follow(c.text)
		} else if !dormant[c.dollar()] {
			d.classify(&c, flow.isContinued)
		}
		if c.kind == initial {
			lex = lexer{free: d.free}
		}
		for c.isCode() {
			rest, isCut := d.scan(&c, &lex)
			if flow.isContinued = c.closed > c.code && !c.isFinished(); !isCut {
				break
			}
			d.cards = append(d.cards, c)
			c, lex = rest, lexer{free: d.free}
		}
		d.cards = append(d.cards, c)
		start += len(line)
	}
	return d
}

// isFinished reports whether a semicolon ends the code of the line, so that a continuation starts a statement.
func (c *card) isFinished() bool { return !c.open && strings.HasSuffix(c.text[:c.code], ";") }

// classify finds the kind of a line, and where its body starts and ends.
func (d *deck) classify(c *card, isContinued bool) {
	if d.free {
		d.classifyFree(c, isContinued)
		return
	}
	text := c.text
	if c.isDebugLine() {
		if d.debugLines != ir.DebugLinesAsCode {
			return
		}
		text = " " + text[1:]
	}
	if text != "" && strings.IndexByte("Cc*!", text[0]) >= 0 {
		switch {
		case len(text) >= 5 && strings.EqualFold(text[1:5], "$omp"):
			c.kind = directive
			return
		case len(text) > marginWidth && text[1] == '$' && strings.Trim(text[2:5], " 0123456789") == "":
			text = "  " + text[2:]
		default:
			return
		}
	}
	c.kind, c.body = initial, min(marginWidth, len(text))
	if tab := strings.IndexByte(text[:c.body], '\t'); tab >= 0 {
		c.body = tab + 1
		if c.body < len(text) && isDigit(text[c.body]) && text[c.body] != '0' {
			c.kind, c.body = continuation, c.body+1
		}
	} else if c.body == marginWidth && text[5] != ' ' && text[5] != '0' {
		c.kind = continuation
	}
	c.end = len(text)
	if d.width > 0 {
		c.end = min(c.end, c.body+d.width)
	}
	rest := strings.TrimLeft(text[:c.end], blanks)
	marksContinuation := c.kind == continuation && c.end-len(rest) == c.body-1
	if rest == "" || rest[0] == '!' && !marksContinuation {
		c.kind = comment
	}
}

// scan finds where the code of a card ends. It returns the rest of the line if another statement follows.
func (d *deck) scan(c *card, lex *lexer) (rest card, isCut bool) {
	c.code, c.remark = c.body, c.end
	for i := c.body; i < c.end; i++ {
		char := c.text[i]
		if d.free && isAmpersand(c.text[i:], lex.inLiteral()) {
			c.closed, c.open = i+1, lex.inLiteral()
			c.remark = c.end - len(strings.TrimLeft(c.text[c.closed:], blanks))
			return rest, false
		}
		literal := lex.feed(char)
		if !literal && char == ';' && lex.depth == 0 && !c.conditional() {
			if rest, isCut = d.cut(c, i); isCut {
				return rest, true
			}
			continue
		}
		if !literal && char == '!' {
			c.remark = i
			break
		}
		if literal || char != ' ' && char != '\t' {
			c.code = i + 1
		}
	}
	if c.closed = c.code; d.free {
		return rest, false
	}
	// A quote in the last column may be the first of a pair.
	mayDouble := c.code-c.body == d.width && d.width > 0 && strings.IndexByte(`'"`, c.text[c.code-1]) >= 0
	c.open = lex.inLiteral() || mayDouble
	lex.hollerith = max(lex.hollerith-d.padding(c), 0)
	return rest, false
}

// padding returns the number of blanks that fixed form adds to a line.
func (d *deck) padding(c *card) int {
	if d.free {
		return 0
	}
	return max(d.width-(c.end-c.body), 0)
}

// spare returns the number of columns by which the code of a line may grow.
func (d *deck) spare(c *card) int {
	switch {
	case d.width == 0:
		return ir.MaxFileBytes
	case !d.free:
		return max(d.width-(c.code-c.body), 0)
	case c.joins && strings.ContainsAny(c.text, `'"`):
		// The compiler counts a comment if it takes the end of a literal for the start of one.
		return max(d.width-len(c.text), 0)
	}
	return max(d.width-c.closed, 0)
}

// lexer tells the characters of strings and Hollerith constants from the rest.
type lexer struct {
	quote     byte
	hollerith int
	// count is the number being read, if it could be the length of a Hollerith constant.
	count int
	last  byte
	// depth counts the open parentheses.
	depth int
	// free is set if a blank ends a number.
	free bool
}

func (l *lexer) inLiteral() bool { return l.quote != 0 || l.hollerith > 0 }

// feed takes the next character and reports whether it is part of a literal.
func (l *lexer) feed(c byte) bool {
	switch {
	case l.hollerith > 0:
		l.hollerith--
		return true
	case l.quote != 0:
		if c == l.quote {
			l.quote = 0
		}
		return true
	case (c == ' ' || c == '\t') && !(l.free && l.count > 0):
		return false
	case isDigit(c) && (l.count > 0 || !splice.IsWordByte(l.last)):
		l.count, l.last = min(10*l.count+int(c-'0'), ir.MaxFileBytes), c
		return false
	case c == '\'' || c == '"':
		l.quote = c
	case c == 'H' || c == 'h':
		l.hollerith = l.count
	case c == '(':
		l.depth++
	case c == ')':
		l.depth--
	}
	l.count, l.last = 0, c
	return l.inLiteral()
}

// at returns the index of the card that holds an offset.
func (d *deck) at(offset int) int {
	return max(sort.Search(len(d.cards), func(i int) bool { return d.cards[i].begin() > offset })-1, 0)
}

// lines returns the indexes of the first and last card of a span.
func (d *deck) lines(span ir.Span) (first, last int) {
	return d.at(span.Start), d.at(max(span.End-1, span.Start))
}

// statementAround returns the first and last card of the statement on card i.
func (d *deck) statementAround(i int) (first, last int) {
	first, last = i, i
	for first > 0 && d.cards[first].kind != initial {
		first--
	}
	for j := i + 1; j < len(d.cards) && d.cards[j].kind != initial; j++ {
		if d.cards[j].kind == continuation {
			last = j
		}
	}
	return first, last
}

// hinted reports whether a hint applies to the statement on card i.
func (d *deck) hinted(i int) bool {
	for i--; i >= 0 && d.cards[i].kind == comment; i-- {
		if d.cards[i].isHint() {
			return true
		}
	}
	return false
}

// interrupted reports whether a preprocessor line lies inside a span.
func (d *deck) interrupted(span ir.Span) bool {
	first, last := d.lines(span)
	for i := first + 1; i < last; i++ {
		if d.cards[i].kind == directive {
			return true
		}
	}
	return false
}

// fills reports whether a span is all the code on its lines.
func (d *deck) fills(span ir.Span) bool {
	first, last := d.lines(span)
	top, bottom := &d.cards[first], &d.cards[last]
	return top.kind == initial && span.Start <= top.start+top.head() &&
		span.End >= bottom.start+bottom.code
}

// flatten returns the code between two offsets as one line.
func (d *deck) flatten(start, end int) string {
	var joined string
	var above *card
	inLiteral := false
	for i := d.at(start); i < len(d.cards) && d.cards[i].begin() < end; i++ {
		c := &d.cards[i]
		from, to := max(c.body, start-c.start), min(c.code, end-c.start)
		if !c.isCode() || from > to {
			continue
		}
		piece := c.text[from:to]
		if !inLiteral || d.free && !c.joins {
			piece = strings.TrimLeft(piece, blanks)
		}
		switch {
		case inLiteral || above == nil:
		case d.free:
			joined += freeGap(above, c, joined, piece)
		case blankBetween(joined, piece):
			joined += " "
		}
		joined, above = joined+piece, c
		if inLiteral = c.open && to == c.code; inLiteral {
			joined += strings.Repeat(" ", d.padding(c))
		}
	}
	return joined
}

// blankBetween reports whether a blank belongs where a line was broken: after a
// comma, or to balance the one on the other side of an operator.
func blankBetween(left, right string) bool {
	if left == "" || right == "" {
		return false
	}
	lastWord, firstWord := left[strings.LastIndexByte(left, ' ')+1:], right
	if at := strings.IndexByte(right, ' '); at >= 0 {
		firstWord = right[:at]
	}
	return strings.HasSuffix(left, ",") && strings.Contains(left, ", ") || isOperator(lastWord) || isOperator(firstWord)
}

func isOperator(word string) bool {
	return len(word) > 2 && word[0] == '.' && word[len(word)-1] == '.' || len(word) == 1 && strings.Contains("+-=", word)
}

// squeeze returns text without blanks and in upper case, for comparing.
func squeeze(text string) string {
	return strings.ToUpper(strings.Join(strings.Fields(text), ""))
}
