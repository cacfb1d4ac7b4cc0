package card

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/cpp"
	"github.com/restructure/restructure/parse/ir"
)

// builder collects the characters of the statement being read.
type builder struct {
	main    *ir.Source
	free    bool
	done    []*Statement
	current *Statement

	text, code []byte
	offsets    []int32
	calls      []*cpp.Call
	// gaps lists the characters that follow a blank in free form, and afterBlank is set if the next one will.
	gaps       []int32
	afterBlank bool
	// continues is set after a free-form line that ends with &.
	continues bool
	// onConditional is set in a line that is code only under some flag.
	onConditional bool
	// torn holds the macro calls that also made a label, a comment or a semicolon.
	torn map[*cpp.Call]bool

	// quote is the delimiter of the open string; hollerith counts the
	// characters that the open Hollerith constant still needs.
	quote     byte
	hollerith int
	sawSlash  bool
}

func (b *builder) inConstant() bool { return b.quote != 0 || b.hollerith > 0 }

func (b *builder) fault(at ir.Span, message string) {
	if b.current.Fault == nil {
		b.current.Fault = &ir.Diagnostic{Span: at, Message: message}
	}
}

func (b *builder) tear(line *cpp.Line, i int) {
	if _, call := line.Origin(i); call != nil {
		b.torn[call.Root] = true
	}
}

// scan adds line.Text[from:to], which is followed by padding blanks. It returns where the code stops.
func (b *builder) scan(line *cpp.Line, from, to, padding int) int {
	for i := from; i < to; i++ {
		switch c := line.Text[i]; {
		case c == '&' && b.free && b.isContinuationMark(line.Text, i):
			b.tear(line, i)
			b.continues = true
			return i
		case b.inConstant():
			b.addConstant(line, i, c)
		case isBlank(c):
			b.afterBlank = b.free
		case c == '!':
			b.tear(line, i)
			return i
		case isDigit(c) && b.takesLabel():
			b.addToLabel(line, i)
		case c == ';' && b.current.Kind == Plain:
			b.tear(line, i)
			b.split(line, i, to)
		default:
			b.add(line, i, c, b.encode(c))
		}
	}
	for ; padding > 0 && b.inConstant(); padding-- {
		b.addConstant(line, to-1, ' ')
	}
	return to
}

func (b *builder) addToLabel(line *cpp.Line, i int) {
	s, at := b.current, spanAt(line, i)
	b.tear(line, i)
	if s.LabelSpan.Source == nil {
		s.LabelSpan = at
	}
	if s.Label > greatestLabel/10 {
		b.fault(s.LabelSpan, "a label may have at most five digits")
		return
	}
	s.Label, s.LabelSpan.End, b.afterBlank = 10*s.Label+int(line.Text[i]-'0'), at.End, false
}

func (b *builder) addConstant(line *cpp.Line, i int, c byte) {
	code := byte(Masked)
	if b.hollerith > 0 {
		b.hollerith--
	} else if c == b.quote {
		b.quote, code = 0, c
	}
	b.add(line, i, c, code)
}

// encode returns the code for a character outside constants, and opens any
// constant that it starts.
func (b *builder) encode(c byte) byte {
	switch {
	case c == '\'' || c == '"':
		b.quote = c
	case c == '/':
		b.sawSlash = true
	case c == 'H' || c == 'h':
		if b.hollerith = b.hollerithCount(); b.hollerith > 0 {
			return HollerithMark
		}
	case c < ' ':
		return '?'
	}
	return upper(c)
}

// hollerithCount returns the count before an H, if a constant may stand there.
// It may not in REAL*8 H or in DO 10 H = 1, 2.
func (b *builder) hollerithCount() int {
	before := bytes.TrimRight(b.code, "0123456789")
	if len(before) == len(b.code) || len(before) == 0 {
		return 0
	}
	last := before[len(before)-1]
	inFormat := b.current.Label != 0 && bytes.HasPrefix(before, []byte("FORMAT("))
	if !inFormat && strings.IndexByte("(),=/.+-<>[", last) < 0 && (last != '*' || !b.sawSlash) {
		return 0
	}
	count, _ := strconv.Atoi(string(b.code[len(before):]))
	return count
}

func (b *builder) add(line *cpp.Line, i int, text, code byte) {
	offset, call := line.Origin(i)
	if line.Source != b.current.Source {
		offset, call = b.elsewhere()
	}
	if call != nil {
		b.calls = append(b.calls, make([]*cpp.Call, len(b.text)-len(b.calls))...)
		b.calls = append(b.calls, call)
	}
	if b.afterBlank {
		b.gaps, b.afterBlank = append(b.gaps, int32(len(b.text))), false
	}
	b.text, b.code = append(b.text, text), append(b.code, code)
	b.offsets = append(b.offsets, int32(offset))
}

// elsewhere places a character of a continuation line in another file. Like
// part of a macro, it has no text of its own.
func (b *builder) elsewhere() (int, *cpp.Call) {
	offset := b.current.LineStart
	if len(b.offsets) > 0 {
		offset = int(b.offsets[len(b.offsets)-1])
	}
	call := &cpp.Call{Span: ir.Span{Source: b.current.Source, Start: offset, End: offset + 1}}
	call.Root, b.torn[call], b.current.Pinned = call, true, true
	return offset, call
}

// split starts another statement after the semicolon at position i. A writer can break the line
// there, unless a macro made the semicolon or the line is code only under some flag.
func (b *builder) split(line *cpp.Line, i, to int) {
	s := b.current
	next := &Statement{Source: s.Source, LineStart: s.LineStart, Before: s.Before, After: s.After, Next: s.Next,
		Group: s.Group, DEC: s.DEC, Free: s.Free}
	rest := bytes.TrimLeft(line.Text[i:to], blanks+";")
	_, call := line.Origin(i)
	isPlain := call == nil && line.Source == b.main && !b.onConditional
	switch {
	case !isPlain:
		s.Pinned, next.Pinned = true, true
	case len(rest) == 0 || rest[0] == '!' || rest[0] == '&':
		next.Pinned = true // it would start on a continuation line
	default:
		next.Before, _ = line.Origin(to - len(rest))
		s.After, s.Next = next.Before, next.Before
	}
	b.finish()
	b.current = next
}

func (b *builder) finish() {
	s := b.current
	if s == nil {
		return
	}
	s.Text, s.Code, s.offsets = string(b.text), string(b.code), slices.Clone(b.offsets)
	s.gaps = slices.Clone(b.gaps)
	if s.LabelSpan.Source != nil && s.Label == 0 {
		b.fault(s.LabelSpan, "a label may not be zero")
	}
	if len(b.calls) > 0 {
		s.calls = make([]*cpp.Call, len(b.text))
		copy(s.calls, b.calls)
		s.measureCalls(b.torn)
		s.Pinned = s.Pinned || s.calls[0] != nil
	}
	if b.inConstant() {
		opening := len(strings.TrimRight(s.Code, string(Masked))) - 1
		b.fault(s.Span(opening, opening+1), "this character constant is not finished when the statement ends")
	}
	if s.Text != "" || s.Fault != nil {
		b.done = append(b.done, s)
	}
	*b = builder{main: b.main, free: b.free, done: b.done, torn: b.torn, onConditional: b.onConditional,
		text: b.text[:0], code: b.code[:0], offsets: b.offsets[:0], calls: b.calls[:0], gaps: b.gaps[:0]}
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\f' || c == '\r' }

func upper(c byte) byte {
	if 'a' <= c && c <= 'z' {
		return c - 'a' + 'A'
	}
	return c
}
