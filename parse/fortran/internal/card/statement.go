// Package card turns the lines of either source form into statements. It joins continuation
// lines, follows INCLUDE, and drops comments and insignificant blanks, keeping
// the source position of every character that is left.
package card

import (
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/cpp"
	"github.com/restructure/restructure/parse/ir"
)

// Kind tells statements from directives.
type Kind uint8

const (
	Plain Kind = iota
	OpenMP
	// SGI directives are C$DOACROSS, C$PAR and C$COPYIN.
	SGI
)

// Bytes that stand in [Statement.Code] for what must not be taken for syntax.
const (
	// Masked replaces each character of a string or a Hollerith constant.
	Masked = '\x01'
	// HollerithMark replaces the H of a Hollerith constant.
	HollerithMark = '\x02'
)

// Statement is one statement or directive. Positions in it are indexes of Text.
type Statement struct {
	Kind   Kind
	Source *ir.Source
	// Text has blanks only inside constants. Code is Text in upper case, with
	// the contents of constants masked.
	Text, Code string
	// Label is 0 if there is none.
	Label     int
	LabelSpan ir.Span
	// LineStart is the offset of the first line in Source.
	LineStart int
	// Before and After are the starts of the statement and of the next in the main
	// file, or the line starts around the line there that includes it. Next is After in Source.
	Before, After, Next int
	// Group is the #if group of the main file that holds the last line.
	Group *cpp.Group
	// Pinned and Generated are as in [ir.Node].
	Pinned, Generated bool
	// Notes are the hints above it.
	Notes []Note
	// Fault is set if the lines are malformed.
	Fault *ir.Diagnostic
	// CutAt is the last column, if what a line has beyond it looks like code and not like a card number.
	CutAt int
	// DEC holds the extensions that it may use.
	DEC DEC
	// Free is set in free form.
	Free bool

	// gaps lists the characters that follow a blank, in free form.
	gaps    []int32
	offsets []int32
	// calls is nil, or holds the innermost macro call behind each character.
	calls []*cpp.Call
	// reach holds the part of Text that each call made, if it made nothing else.
	reach map[*cpp.Call][2]int
}

// FollowsBlank reports whether free form puts a blank before Text[i], which then starts a token.
func (s *Statement) FollowsBlank(i int) bool {
	_, found := slices.BinarySearch(s.gaps, int32(i))
	return found
}

// Node locates Text[from:to].
func (s *Statement) Node(from, to int) ir.Node {
	if len(s.offsets) == 0 {
		return ir.Node{Span: ir.Span{Source: s.Source, Start: s.LineStart, End: s.LineStart}}
	}
	if from >= len(s.offsets) {
		node := s.Node(len(s.offsets)-1, len(s.offsets))
		node.Span.Start = node.Span.End
		return node
	}
	last := max(from, to-1)
	node := ir.Node{Span: ir.Span{Source: s.Source, Start: int(s.offsets[from]), End: int(s.offsets[last]) + 1}}
	if s.calls == nil {
		return node
	}
	if call := s.calls[from]; call != nil {
		if reach, whole := s.reach[call.Root]; !whole || reach[0] != from {
			node.Origin = ir.Expanded
		}
	}
	if call := s.calls[last]; call != nil {
		node.Span.End = call.Root.Span.End
		if reach, whole := s.reach[call.Root]; !whole || reach[1] != to {
			node.Origin = ir.Expanded
		}
	}
	return node
}

// Span is the span of [Statement.Node].
func (s *Statement) Span(from, to int) ir.Span { return s.Node(from, to).Span }

// HasMacro reports whether a macro made any of Text[from:to].
func (s *Statement) HasMacro(from, to int) bool {
	for i := from; i < to && s.calls != nil; i++ {
		if s.calls[i] != nil {
			return true
		}
	}
	return false
}

// Macro returns the outermost object-like macro that expanded to exactly
// Text[from:to], or nil.
func (s *Statement) Macro(from, to int) (macro *cpp.Macro) {
	if s.calls == nil {
		return nil
	}
	for call := s.calls[from]; call != nil; call = call.Parent {
		if s.reach[call] == [2]int{from, to} && !call.Macro.FunctionLike {
			macro = call.Macro
		}
	}
	return macro
}

// measureCalls fills reach. The text of a torn call is not all in this statement.
func (s *Statement) measureCalls(torn map[*cpp.Call]bool) {
	s.reach = map[*cpp.Call][2]int{}
	for from, to := 0, 0; from < len(s.calls); from = to {
		for to < len(s.calls) && s.calls[to] == s.calls[from] {
			to++
		}
		for call := s.calls[from]; call != nil && !torn[call]; call = call.Parent {
			reach, seen := s.reach[call]
			if !seen {
				reach[0] = from
			}
			s.reach[call] = [2]int{reach[0], to}
		}
	}
}
