package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
)

// A line with semicolons is a card for each statement. The line is only broken where a change starts or ends.

// semicolon is the text between two statements of one line, and the margin that the second would get.
type semicolon struct {
	start, end int
	margin     string
}

// cut ends card c at the semicolon at position i, and returns a card for the statement after it, if there is one.
func (d *deck) cut(c *card, i int) (rest card, ok bool) {
	after := strings.TrimLeft(c.text[i:c.end], blanks+";")
	if after == "" || after[0] == '!' || after[0] == '&' && d.free {
		return rest, false
	}
	from := c.end - len(after)
	margin := c.marginAfter(from)
	rest = card{start: c.start + from - len(margin), skipped: len(margin), text: margin + c.text[from:], eol: c.eol,
		kind: initial, free: d.free}
	d.classify(&rest, false)
	d.semicolons = append(d.semicolons, semicolon{c.start + c.code, c.start + from, margin})
	c.text, c.eol, c.stop = c.text[:c.code], "", c.start+from
	c.closed, c.remark, c.end = c.code, c.code, c.code
	return rest, true
}

// marginAfter returns what would stand before the statement at position from, on a line of its own.
func (c *card) marginAfter(from int) string {
	if c.free {
		return c.indent()
	}
	field := strings.Repeat(" ", marginWidth)
	if c.tabbed() {
		field = "\t"
	}
	if c.end < len(c.text) || strings.ContainsAny(c.text[from:c.end], `'"`) || len(field+c.indent()) > from {
		// A card number and an unfinished string need their columns.
		return field + strings.Repeat(" ", from-c.body)
	}
	return field + c.indent()
}

// breakLines returns patches, and those that break a line where one of them starts or ends inside it.
func (w *Writer) breakLines(patches []splice.Patch) []splice.Patch {
	patches = slices.DeleteFunc(patches, func(p splice.Patch) bool { return p.Start == p.End && p.Text == "" })
	if w.deck == nil {
		return patches
	}
	var breaks []splice.Patch
	for _, s := range w.deck.semicolons {
		ends := slices.ContainsFunc(patches, func(p splice.Patch) bool { return p.Start < p.End && p.End == s.end })
		starts := slices.ContainsFunc(patches, func(p splice.Patch) bool { return p.Start < p.End && p.Start == s.end })
		inserts := slices.ContainsFunc(patches, func(p splice.Patch) bool { return p.Start == s.end && p.End == s.end })
		if !ends && (starts || inserts) {
			breaks = append(breaks, splice.Patch{Start: s.start, End: s.end, Text: w.eol})
		}
		if !starts && (ends || inserts) {
			breaks = append(breaks, splice.Patch{Start: s.end, End: s.end, Text: s.margin})
		}
	}
	return append(patches, breaks...)
}
