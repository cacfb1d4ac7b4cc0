package emit

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/restructure/restructure/emit/internal/highlight"
	"github.com/restructure/restructure/parse/ir"
)

// quotedBytes is how much of a line is shown on each side of the caret.
const quotedBytes = 100

// Diagnostic formats an error or a warning as compilers do: its position and
// message, then the source line with a caret under the place.
func Diagnostic(d *ir.Diagnostic) string {
	text := d.Span.Source.Text
	at := min(d.Span.Start, len(text))
	if at == len(text) && at > 0 && text[at-1] == '\n' {
		at-- // the end of the file is shown as the end of its last line
	}
	before := text[bytes.LastIndexByte(text[:at], '\n')+1 : at]
	after, _, _ := bytes.Cut(text[at:], []byte("\n"))
	after = bytes.TrimSuffix(after, []byte("\r"))
	heading := highlight.Printable(d.Error()) + "\n"
	if len(before)+len(after) == 0 {
		return heading
	}
	left := highlight.Printable(string(before[max(len(before)-quotedBytes, 0):]))
	right := highlight.Printable(string(after[:min(len(after), quotedBytes)]))
	if len(before) > quotedBytes {
		left = "..." + left
	}
	if len(after) > quotedBytes {
		right += "..."
	}
	_, line := ir.Span{Source: d.Span.Source, Start: at}.Place()
	gutter := fmt.Sprintf("%5d", line)
	return fmt.Sprintf("%s%s | %s%s\n%s | %s^\n", heading, gutter, left, right, blankedOut(gutter), blankedOut(left))
}

// blankedOut returns white space as wide as text, wherever the tab stops are.
func blankedOut(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, text)
}
