package ir

import (
	"regexp"
	"strings"
)

// AssumptionKind says what is assumed of some variables.
type AssumptionKind uint8

const (
	// Apart variables, or paths such as s->rows[], are made to overlap by no call of their routine.
	Apart AssumptionKind = iota
	// Unread variables are read by no routine, once the loop has ended, before they are set again.
	Unread
	// Unshared variables belong to a routine that no threads of the program's own call.
	Unshared
	// Scratch variables carry nothing from one call to the next, and are small enough for the stack.
	Scratch
	// Copied names a routine that has been inlined, and then the checksum that it had.
	Copied
	// OwnBlocks are paths such as a[], whose pointers each lead to another block of memory.
	OwnBlocks
	// Unaliased variables are made to overlap no other by any call of their routine.
	Unaliased
)

// wordings stand around the names in a marker comment. Rewritten files hold them, so they never change.
var wordings = [...]struct{ before, after string }{
	Apart:     {"assumes that no call makes ", " overlap"},
	Unread:    {"assumes that nothing reads ", " afterwards"},
	Unshared:  {"assumes that no threads share ", ", which stays static"},
	Scratch:   {"each call has its own ", ", on the stack"},
	Copied:    {"assumes that ", ", is not edited"},
	OwnBlocks: {"assumes that every ", " is a block of its own"},
	Unaliased: {"assumes that no call gives ", " a second name"},
}

// Assumption is a fact that rewritten code rests on and that no guard tests.
// A marker comment names it, so that a later run can check it.
type Assumption struct {
	Kind  AssumptionKind
	Names []string
	// Span locates the comment, if the assumption was read from one.
	Span Span
}

// String returns the words of the comment, after the marker.
func (a Assumption) String() string {
	return wordings[a.Kind].before + strings.Join(a.Names, ", ") + wordings[a.Kind].after
}

var markerNote = regexp.MustCompile(Marker + ` ([\w$, &.>?\[\]-]*[\w$])`)

// Assumptions returns those that the marker comments in a routine name, in order.
func (r *Routine) Assumptions() (all []Assumption) {
	text := r.Span.Text()
	for _, match := range markerNote.FindAllSubmatchIndex(text, -1) {
		for kind, words := range wordings {
			names, opens := strings.CutPrefix(string(text[match[2]:match[3]]), words.before)
			names, closes := strings.CutSuffix(names, words.after)
			if opens && closes {
				at := Span{r.Span.Source, r.Span.Start + match[2], r.Span.Start + match[3]}
				all = append(all, Assumption{AssumptionKind(kind), strings.Split(names, ", "), at})
			}
		}
	}
	return all
}
