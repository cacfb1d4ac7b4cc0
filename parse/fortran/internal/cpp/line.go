// Package cpp is the C preprocessor in the traditional mode that gfortran uses:
// it works on characters rather than tokens, so columns and blanks survive.
// Each character of the output remembers where it came from.
package cpp

import (
	"bytes"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/ir"
)

// Line is one line of text, without its line end.
type Line struct {
	// Span covers the physical lines that it was made from, line end included.
	ir.Span
	Text []byte
	// Group is the innermost #if group of the main file that is open.
	Group *Group
	// chars is nil if Text stands as it is at the start of Span.
	chars []char
}

// Group is an #if group. Its Span is complete once the whole file is read.
type Group struct {
	ir.Conditional
	Parent *Group
	// After is the start of the line that follows the #endif.
	After int
}

// Call is one use of a macro.
type Call struct {
	Macro *Macro
	// Parent is the call whose expansion held this one; Root is the outermost.
	Parent, Root *Call
	// Span is the text of Root in the source.
	Span ir.Span
}

type char struct {
	value  byte
	offset int32
	call   *Call
}

// Origin returns the source offset of Text[i] and the innermost call behind it.
func (l *Line) Origin(i int) (int, *Call) {
	if l.chars == nil {
		return l.Start + i, nil
	}
	return int(l.chars[i].offset), l.chars[i].call
}

// Raw calls emit on each line of a file that is not preprocessed.
func Raw(source *ir.Source, emit func(*Line)) {
	var line Line
	for input := newInput(source); input.more(); {
		line = input.next()
		emit(&line)
	}
}

// input yields the physical lines of a file.
type input struct {
	source *ir.Source
	offset int
}

func newInput(source *ir.Source) *input {
	const byteOrderMark = "\xef\xbb\xbf"
	return &input{source, len(source.Text) - len(bytes.TrimPrefix(source.Text, []byte(byteOrderMark)))}
}

func (in *input) more() bool { return in.offset < len(in.source.Text) }

func (in *input) next() Line {
	start := in.offset
	text, _, _ := bytes.Cut(in.source.Text[start:], []byte("\n"))
	in.offset = min(start+len(text)+1, len(in.source.Text))
	return Line{Span: ir.Span{Source: in.source, Start: start, End: in.offset}, Text: bytes.TrimRight(text, "\r")}
}

// isWholeLine reports whether a physical line is no directive, and holds nothing that joins it to the next.
func isWholeLine(text []byte) bool {
	return (len(text) == 0 || text[0] != '#') && bytes.IndexByte(text, '\\') < 0 && !bytes.Contains(text, []byte("/*"))
}

// spliced reads a line, and those that backslashes join to it.
func (in *input) spliced() []char {
	var chars []char
	for joined := true; joined && in.more(); {
		line := in.next()
		var text []byte
		if text, joined = bytes.CutSuffix(bytes.TrimRight(line.Text, " \t"), []byte("\\")); !joined {
			text = line.Text
		}
		for i, value := range text {
			chars = append(chars, char{value: value, offset: int32(line.Start + i)})
		}
	}
	return chars
}

// seam stands for a comment. It ends a name and then
// vanishes, which is how traditional C pastes names together.
const seam = "\x00"

// logical reads a spliced line without its C comments, which may span lines.
func (in *input) logical() []char {
	rest := in.spliced()
	kept := make([]char, 0, len(rest))
	for len(rest) > 0 {
		if startsWith(rest, '/', '*') {
			kept = append(kept, char{value: seam[0], offset: rest[0].offset})
			rest = in.skipComment(rest[2:])
			continue
		}
		n := max(quoted(rest), 1)
		kept, rest = append(kept, rest[:n]...), rest[n:]
	}
	return kept
}

func (in *input) skipComment(rest []char) []char {
	opening := ir.Span{Source: in.source, Start: in.offset - 1, End: in.offset}
	for !startsWith(rest, '*', '/') {
		switch {
		case len(rest) > 0:
			rest = rest[1:]
		case in.more():
			rest = in.spliced()
		default:
			bail.Fatal(opening, "the /* comment on this line is never closed")
		}
	}
	return rest[2:]
}

func startsWith(chars []char, first, second byte) bool {
	return len(chars) > 1 && chars[0].value == first && chars[1].value == second
}

// quoted returns the length of the string that opens chars, or 0. A string that
// is not closed runs to the end of the line.
func quoted(chars []char) int {
	quote := chars[0].value
	if quote != '\'' && quote != '"' {
		return 0
	}
	for i := 1; i < len(chars); i++ {
		switch chars[i].value {
		case quote:
			return i + 1
		case '\\':
			i++
		}
	}
	return len(chars)
}

func textOf(chars []char) []byte {
	text := make([]byte, len(chars))
	for i, c := range chars {
		text[i] = c.value
	}
	return text
}

func charsOf(text string, offset int, call *Call) []char {
	chars := make([]char, len(text))
	for i := range chars {
		chars[i] = char{text[i], int32(offset), call}
	}
	return chars
}
