// Package ir is the one typed tree that both Fortran and C are read into.
//
// Trees are immutable once read: a transformation builds new nodes around the
// old ones and hands the result to the writer as a list of [Edit]s. Every node
// knows its byte range, so the writer copies whatever did not change.
package ir

import (
	"bytes"
	"fmt"
	"sort"
	"sync"
)

// Limits on the input, shared by the readers.
const (
	MaxFileBytes    = 64 << 20
	MaxNesting      = 1000
	MaxIncludeDepth = 64
)

// Marker opens the comment that stands above generated code. A reader sets
// [Node.Generated] on the statement that follows it.
const Marker = "restructure:"

// Source is the bytes of one file, exactly as saved.
type Source struct {
	Path string
	Text []byte
	// Assembled is set if Text was put together from several files, which its line markers name.
	Assembled bool

	indexOnce   sync.Once
	lineStarts  []int
	markersOnce sync.Once
	markers     []lineMarker
}

// Position returns the line and byte column of an offset, both from 1.
func (s *Source) Position(offset int) (line, column int) {
	s.indexOnce.Do(func() {
		start := 0
		for text := range bytes.Lines(s.Text) {
			s.lineStarts = append(s.lineStarts, start)
			start += len(text)
		}
	})
	line = sort.SearchInts(s.lineStarts, offset+1)
	if line == 0 {
		return 1, 1
	}
	return line, offset - s.lineStarts[line-1] + 1
}

// Span is the half-open byte range of a piece of source. The zero Span belongs
// to nodes that were never read.
type Span struct {
	Source     *Source
	Start, End int
}

// Text returns the bytes of the span, continuation marks and comments included.
func (s Span) Text() []byte {
	if s.Source == nil {
		return nil
	}
	return s.Source.Text[s.Start:s.End]
}

// Line returns the line on which the span starts, or 0 for the zero Span.
func (s Span) Line() int {
	if s.Source == nil {
		return 0
	}
	line, _ := s.Source.Position(s.Start)
	return line
}

// Overlaps reports whether two spans share a byte.
func (s Span) Overlaps(t Span) bool {
	return s.Source == t.Source && s.Start < t.End && t.Start < s.End
}

// Encloses reports whether t lies within s, or is the same span.
func (s Span) Encloses(t Span) bool {
	return s.Source == t.Source && s.Start <= t.Start && t.End <= s.End
}

// LastLine returns the line on which the span ends. Like [Span.Presumed], it follows line markers.
func (s Span) LastLine() int {
	s.Start = max(s.Start, s.End-1)
	_, line := s.Presumed()
	return line
}

// Origin says how far a node's span can be trusted as its text.
type Origin uint8

const (
	// Written nodes are spelled by their span, if they have one.
	Written Origin = iota
	// Expanded nodes come from inside a macro or a statement function, or were
	// implied by the language. The span only locates them.
	Expanded
	// Rebuilt nodes are changed copies. The span locates the original, whose
	// comments they inherit.
	Rebuilt
)

// Node is what every statement and expression has.
type Node struct {
	Span   Span
	Origin Origin
	// Generated marks a statement that stands below a [Marker] comment.
	Generated bool
	// Pinned marks a statement whose lines cannot be replaced: it lies in an
	// included file or a macro, stands below a hint to the compiler, or shares a
	// Fortran line with another statement.
	Pinned bool
}

// At returns the node itself.
func (n *Node) At() *Node { return n }

// HasText reports whether the span spells exactly this node.
func (n *Node) HasText() bool { return n.Origin == Written && n.Span.Source != nil }

// Diagnostic is a positioned error or warning about the input.
type Diagnostic struct {
	Span    Span
	Warning bool
	Message string
}

// Error formats the diagnostic as compilers do, without the source line.
func (d *Diagnostic) Error() string {
	severity := "error"
	if d.Warning {
		severity = "warning"
	}
	path, line := d.Span.Place()
	_, column := d.Span.Source.Position(d.Span.Start)
	return fmt.Sprintf("%s:%d:%d: %s: %s", path, line, column, severity, d.Message)
}

// Place returns the file and the line where the user finds the start of the span.
func (s Span) Place() (path string, line int) {
	if s.Source.Assembled {
		return s.Presumed()
	}
	return s.Source.Path, s.Line()
}
