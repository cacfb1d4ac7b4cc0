package c

import (
	"sort"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
)

const (
	tabWidth = 8
	blanks   = " \t"
)

type pieceKind uint8

const (
	code pieceKind = iota
	comment
	directive
)

// piece is a comment, a preprocessor line, or a run of code between them with
// no white space at either end.
type piece struct {
	start, end int
	kind       pieceKind
}

// layout is a source as it lies on the page, before preprocessing.
type layout struct {
	text   string
	pieces []piece
}

func layoutOf(text string) *layout {
	l := &layout{text: text}
	lineIsBlank := true
	for i := 0; i < len(text); {
		p := piece{start: i}
		switch c := text[i]; {
		case c <= ' ':
			lineIsBlank = lineIsBlank || c == '\n'
			i++
			continue
		case l.opensComment(i):
			p.kind, p.end = comment, l.tokenEnd(i)
		case c == '#' && lineIsBlank:
			p.kind, p.end = directive, l.directiveEnd(i)
		default:
			p.end, lineIsBlank = l.tokenEnd(i), false
		}
		if last := len(l.pieces) - 1; p.kind == code && last >= 0 && l.pieces[last].kind == code {
			l.pieces[last].end = p.end
		} else {
			l.pieces = append(l.pieces, p)
		}
		i = p.end
	}
	return l
}

func (l *layout) opensComment(i int) bool {
	return strings.HasPrefix(l.text[i:], "/*") || strings.HasPrefix(l.text[i:], "//")
}

// tokenEnd returns the end of the comment, the literal or the single byte at i.
func (l *layout) tokenEnd(i int) int {
	switch c := l.text[i]; {
	case strings.HasPrefix(l.text[i:], "/*"):
		if length := strings.Index(l.text[i+2:], "*/"); length >= 0 {
			return i + length + 4
		}
		return len(l.text)
	case strings.HasPrefix(l.text[i:], "//"):
		for !l.endsLine(i) {
			i++
		}
		return i
	case c == '"' || c == '\'':
		for i++; !l.endsLine(i); i++ {
			if l.text[i] == c {
				return i + 1
			} else if l.text[i] == '\\' && i+1 < len(l.text) {
				i++
			}
		}
		return i // an apostrophe in an arm that is not C
	}
	return i + 1
}

func (l *layout) directiveEnd(i int) int {
	for !l.endsLine(i) {
		i = l.tokenEnd(i)
	}
	return i
}

// endsLine reports whether a line ends at i with no backslash to continue it.
func (l *layout) endsLine(i int) bool {
	if i >= len(l.text) {
		return true
	}
	return (l.text[i] == '\n' || strings.HasPrefix(l.text[i:], "\r\n")) && !continues(l.text[:i])
}

func continues(line string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), `\`)
}

// overlapping returns the pieces that share a byte with a range.
func (l *layout) overlapping(start, end int) []piece {
	first := sort.Search(len(l.pieces), func(i int) bool { return l.pieces[i].end > start })
	last := sort.Search(len(l.pieces), func(i int) bool { return l.pieces[i].start >= end })
	return l.pieces[first:max(first, last)]
}

// preceding returns the end of the last code before an offset, and the comments
// and directives between the two.
func (l *layout) preceding(offset int) (codeEnd int, between []piece) {
	before := l.overlapping(0, offset)
	for i := len(before) - 1; i >= 0; i-- {
		if before[i].kind == code {
			return len(strings.TrimRight(l.text[:min(before[i].end, offset)], " \t\r\n\f\v")), before[i+1:]
		}
	}
	return 0, before
}

// trailer returns the comment that ends the line after an offset, if nothing
// but blanks stands between them.
func (l *layout) trailer(offset int) (piece, bool) {
	start := len(l.text) - len(strings.TrimLeft(l.text[offset:], blanks))
	for _, p := range l.overlapping(start, start+1) {
		return p, p.kind == comment && p.start == start && strings.TrimSpace(l.text[p.end:l.lineEnd(p.end)]) == ""
	}
	return piece{}, false
}

func (l *layout) interrupted(start, end int) bool {
	for _, p := range l.overlapping(start, end) {
		if p.kind == directive {
			return true
		}
	}
	return false
}

// flatten returns the code of a range on one line, without comments.
func (l *layout) flatten(start, end int) string {
	var lines []string
	for _, p := range l.overlapping(start, end) {
		if p.kind == code {
			text := l.text[max(p.start, start):min(p.end, end)]
			text = strings.ReplaceAll(strings.ReplaceAll(text, "\\\r\n", ""), "\\\n", "")
			for line := range strings.Lines(text) {
				lines = append(lines, strings.TrimSpace(line))
			}
		}
	}
	return strings.Join(lines, " ")
}

func (l *layout) lineStart(offset int) int { return strings.LastIndexByte(l.text[:offset], '\n') + 1 }

// lineEnd returns the offset after the line end that follows an offset.
func (l *layout) lineEnd(offset int) int {
	if length := strings.IndexByte(l.text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(l.text)
}

func (l *layout) startsLine(offset int) bool {
	return strings.Trim(l.text[l.lineStart(offset):offset], blanks) == ""
}

// indentAt returns the indentation of the line that holds an offset.
func (l *layout) indentAt(offset int) int { return indentOf(l.text[l.lineStart(offset):]) }

func indentOf(line string) int {
	width := 0
	for _, c := range []byte(line[:len(line)-len(strings.TrimLeft(line, blanks))]) {
		if width++; c == '\t' {
			width += (tabWidth - width%tabWidth) % tabWidth
		}
	}
	return width
}

// style is the habits of a file, which new code follows.
type style struct {
	eol string
	// step is one level of indentation, in columns.
	step int
	tabs bool
	// braceIndent is how far a brace on a line of its own stands from its
	// statement, or -1 if it ends the statement's line.
	braceIndent int
	// cuddled files write "} else".
	cuddled bool
	// gap stands between a keyword and its parenthesis.
	gap string
	// flushPragmas start in the first column.
	flushPragmas bool
}

func styleOf(l *layout, eol string) style {
	var step, braceIndent splice.Tally[int]
	var tabs, cuddled, spaced splice.Tally[bool]
	previous, previousIndent := "", 0
	for line := range strings.Lines(l.text) {
		text, indent := strings.TrimSpace(line), indentOf(line)
		if text == "" || strings.IndexByte("#/*", text[0]) >= 0 {
			continue
		}
		if indent >= tabWidth {
			tabs.Add(line[0] == '\t')
		}
		if keyword, _, found := strings.Cut(text, "("); found && isControl(keyword) {
			spaced.Add(strings.HasSuffix(keyword, " "))
		}
		switch opened := strings.HasSuffix(previous, "{"); {
		case text == "{" && isControl(previous):
			braceIndent.Add(max(indent-previousIndent, 0))
		case (opened || isControl(previous) && strings.HasSuffix(previous, ")")) && indent > previousIndent:
			step.Add(indent - previousIndent)
		}
		if isControl(text) && strings.HasSuffix(text, "{") {
			braceIndent.Add(-1)
		}
		if strings.HasPrefix(text, "} else") || previous == "}" && strings.HasPrefix(text, "else") {
			cuddled.Add(text[0] == '}')
		}
		previous, previousIndent = text, indent
	}
	s := style{eol: eol, step: step.Or(4), tabs: tabs.Or(false), braceIndent: braceIndent.Or(-1)}
	s.cuddled = s.braceIndent < 0 && cuddled.Or(true)
	s.flushPragmas = strings.Contains(l.text, "\n#pragma omp")
	if spaced.Or(true) {
		s.gap = " "
	}
	return s
}

func isControl(text string) bool {
	for _, keyword := range []string{"for", "if", "while", "else"} {
		if rest, ok := strings.CutPrefix(text, keyword); ok && (rest == "" || !splice.IsWordByte(rest[0])) {
			return true
		}
	}
	return false
}

func (s *style) margin(width int) string {
	if width = max(width, 0); s.tabs {
		return strings.Repeat("\t", width/tabWidth) + strings.Repeat(" ", width%tabWidth)
	}
	return strings.Repeat(" ", width)
}

// shifted splits text into whole lines, the first after
// margin and the others moved by shift. A line that continues another stays,
// since it may be inside a token.
func (s *style) shifted(text, margin string, shift int) []string {
	var lines []string
	for line := range strings.Lines(text) {
		switch rest := strings.TrimLeft(line, blanks); {
		case lines == nil:
			line = margin + rest
		case shift != 0 && !continues(lines[len(lines)-1]) && line[0] != '#' && strings.TrimSpace(rest) != "":
			line = s.margin(indentOf(line)+shift) + rest
		}
		lines = append(lines, line)
	}
	lines[len(lines)-1] += s.eol
	return lines
}
