package fortran

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// layout is how a source form turns statements, directives and comments into lines.
type layout interface {
	statement(label int, indent, text string, tabs bool) []string
	// conditional lays out a statement that only OpenMP compilers see.
	conditional(indent, text string) []string
	directive(indent, text string) []string
	// margin returns what stands before the body of card c, if that has another label.
	margin(c *card, label int) string
}

func (u *unit) layout() layout {
	if u.file.FreeForm {
		return freeLayout{u}
	}
	return fixedLayout{u}
}

// comment returns a line that no compiler reads.
func (w *Writer) comment(indent, text string) string {
	if w.file.FreeForm {
		return indent + "! " + text
	}
	return string(w.commentMark) + "     " + indent + text
}

const hangingIndent = "   "

type fixedLayout struct{ *unit }

// softWidth is where statements wrap when fixed-form lines have no limit.
const softWidth = 126

// parts breaks a statement into what follows column 6 of each line.
func (f fixedLayout) parts(indent, text string) (parts []string) {
	width := f.deck.width
	if width == 0 {
		width = softWidth
	}
	indent = indent[:min(len(indent), width/2)]
	hanging := indent + hangingIndent
	// A literal goes on exactly from the last column to the first.
	room := room{first: width - len(indent), later: width - len(hanging), inLiteral: width, endless: f.deck.width == 0}
	for _, piece := range f.wrap(text, room) {
		parts = append(parts, indent+piece.text)
		if indent = hanging; piece.splitsLiteral {
			indent = ""
		}
	}
	return parts
}

func (f fixedLayout) statement(label int, indent, text string, tabs bool) []string {
	lines := f.parts(indent, text)
	lines[0] = f.labelField(label, tabs) + lines[0]
	for i := 1; i < len(lines); i++ {
		lines[i] = f.continuedField(i, tabs) + lines[i]
	}
	return lines
}

func (f fixedLayout) conditional(indent, text string) (lines []string) {
	margin := "    "
	for _, part := range f.parts(indent, text) {
		lines = append(lines, f.sentinel()+margin+part)
		margin = "   &"
	}
	return lines
}

func (f fixedLayout) directive(_, text string) (lines []string) {
	mark := " "
	for _, part := range f.parts("", text) {
		lines = append(lines, f.sentinel()+f.word("OMP")+mark+strings.TrimLeft(part, " "))
		mark = "& "
	}
	return lines
}

func (f fixedLayout) margin(c *card, label int) string { return f.labelField(label, c.tabbed()) }

// sentinel starts the lines that only OpenMP compilers read.
func (f fixedLayout) sentinel() string {
	if f.commentMark == '*' {
		return f.word("C$")
	}
	return string(f.commentMark) + "$"
}

// labelField returns what stands before column 7 of a statement's first line.
func (s *style) labelField(label int, tabs bool) string {
	number := labelText(label)
	switch {
	case tabs:
		return number + "\t"
	case s.labelColumn < 0 || s.labelColumn+len(number) >= marginWidth:
		return fmt.Sprintf("%5s ", number)
	}
	return fmt.Sprintf("%-6s", strings.Repeat(" ", s.labelColumn)+number)
}

// continuedField returns what stands before column 7 of the nth continuation line.
func (s *style) continuedField(n int, tabs bool) string {
	digit := strconv.Itoa((n-1)%9 + 1)
	switch {
	case tabs:
		return "\t" + digit
	case isDigit(s.continueMark):
		return "     " + digit
	}
	return "     " + string([]byte{s.continueMark})
}

func labelText(label int) string {
	if label == 0 {
		return ""
	}
	return strconv.Itoa(label)
}

type freeLayout struct{ *unit }

// leastRoom is what a deeply indented statement gets, even if its lines are then longer than the file's own.
const leastRoom = 64

func (f freeLayout) limit() int { return cmp.Or(f.deck.width, standardWidth) }

// lines breaks a statement into lines. The first starts with lead and the others with hanging.
func (f freeLayout) lines(lead, hanging, text string) (lines []string) {
	width := min(max(f.usualWidth, len(hanging)+leastRoom), f.limit())
	room := room{first: width - len(lead), later: width - len(hanging) - len("& "), mark: len(" &"),
		extra: max(f.deck.width-width, 0), endless: f.deck.width == 0}
	room.inLiteral = room.later
	pieces := f.wrap(text, room)
	for _, piece := range pieces[:len(pieces)-1] {
		if piece.splitsWord {
			lines, lead = append(lines, lead+piece.text+"&"), hanging+"&"
			continue
		}
		lines, lead = append(lines, lead+piece.text+" &"), hanging
		if f.leadingAmpersand {
			lead += "& "
		}
	}
	return append(lines, lead+pieces[len(pieces)-1].text)
}

// capped leaves half of a line to its statement.
func (f freeLayout) capped(indent string) string { return indent[:min(len(indent), f.limit()/2)] }

func (f freeLayout) statement(label int, indent, text string, _ bool) []string {
	indent = f.capped(indent)
	return f.lines(overlay(labelText(label), indent), indent+f.hanging(), text)
}

func (f freeLayout) hanging() string {
	if f.step == "" {
		return hangingIndent
	}
	return f.step + f.step
}

// overlay puts a label or a sentinel at the start of an indentation.
func overlay(mark, indent string) string {
	switch {
	case mark == "" || strings.HasPrefix(indent, "\t"):
		return mark + indent
	case len(mark) < len(indent):
		return mark + indent[len(mark):]
	}
	return mark + " "
}

func (f freeLayout) conditional(indent, text string) []string {
	lead := f.capped(indent) + "!$ "
	if f.flushDirectives {
		lead = "!$ " + strings.TrimPrefix(f.capped(indent), "   ")
	}
	return f.lines(lead, lead+f.hanging(), text)
}

func (f freeLayout) directive(indent, text string) []string {
	if f.flushDirectives {
		indent = ""
	}
	lead := f.capped(indent) + f.word("!$OMP ")
	return f.lines(lead, lead+"  ", text)
}

func (f freeLayout) margin(c *card, label int) string {
	return fmt.Sprintf("%*s", c.body, labelText(label))
}
