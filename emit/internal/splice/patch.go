// Package splice holds what the writers of both languages share: patching of
// bytes, questions about an edit, preprocessor guards, names and precedence.
package splice

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// Patch replaces the bytes from Start to End by Text.
type Patch struct {
	Start, End int
	Text       string
}

// Apply returns text[start:end] with the patches that lie in it applied.
// Insertions at one offset keep their order and precede a replacement there. A
// patch inside a replaced range is dropped: the replacement speaks for it.
func Apply(text []byte, start, end int, patches []Patch) []byte {
	out := make([]byte, 0, end-start)
	for _, p := range ordered(patches) {
		if p.Start >= start && p.End <= end {
			out = append(append(out, text[start:p.Start]...), p.Text...)
			start = p.End
		}
	}
	return append(out, text[start:end]...)
}

func ordered(patches []Patch) []Patch {
	return slices.SortedStableFunc(slices.Values(patches), func(a, b Patch) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
}

// LineEnd returns the line end that most lines of text have.
func LineEnd(text []byte) string {
	if 2*bytes.Count(text, []byte("\r\n")) > bytes.Count(text, []byte("\n")) {
		return "\r\n"
	}
	return "\n"
}

// Line is one line of output, with its line end.
type Line struct {
	Text string
	// Original lines stand in for the source, and so are needed whichever way
	// the preprocessor goes.
	Original bool
}

// Join concatenates lines.
func Join(lines []Line) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(line.Text)
	}
	return b.String()
}

// Tally finds the habit that a file shows most often.
type Tally[T comparable] struct {
	counts map[T]int
	leader T
}

// Add counts one sighting. Of equals, the first to get there leads.
func (t *Tally[T]) Add(habit T) {
	if t.counts == nil {
		t.counts = map[T]int{}
	}
	t.counts[habit]++
	if t.counts[habit] > t.counts[t.leader] {
		t.leader = habit
	}
}

// IsEmpty reports whether nothing was seen.
func (t *Tally[T]) IsEmpty() bool { return t.counts == nil }

// Or returns the commonest habit, or fallback if none was seen.
func (t *Tally[T]) Or(fallback T) T {
	if t.counts == nil {
		return fallback
	}
	return t.leader
}
