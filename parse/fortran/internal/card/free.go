package card

import (
	"bytes"
	"fmt"

	"github.com/restructure/restructure/parse/fortran/internal/cpp"
)

// This file reads the lines of free source form.

const openMPSentinel = "!$OMP"

func (d *Deck) freeLine(line *cpp.Line) {
	at := skipBlanks(line.Text, 0)
	switch text := line.Text[at:]; {
	case len(text) == 0 || text[0] == endOfFileMark:
	case text[0] == '#' && at == 0:
		d.strayDirective(line)
	case text[0] != '!':
		d.freeCode(line, at, false)
	case !bytes.HasPrefix(text, []byte("!$")):
		d.noteMarker(text)
		d.note(line, at, hintSentinels...)
	case len(text) >= len(openMPSentinel) && bytes.EqualFold(text[:len(openMPSentinel)], []byte(openMPSentinel)):
		d.freeDirective(line, at+len(openMPSentinel))
	case d.SGI && d.sgiLine(line, at):
	case !d.isFreeConditional(text):
	case d.Conditional:
		d.freeCode(line, skipBlanks(line.Text, at+len("!$")), true)
	default:
		d.Dormant = append(d.Dormant, spanAt(line, at+1))
	}
}

func skipBlanks(text []byte, at int) int {
	for at < len(text) && isBlank(text[at]) {
		at++
	}
	return at
}

// holdsCode reports whether text is more than blanks and a comment.
func holdsCode(text []byte) bool {
	at := skipBlanks(text, 0)
	return at < len(text) && text[at] != '!'
}

// isFreeConditional reports whether gfortran -fopenmp takes a "!$" line for code.
func (d *Deck) isFreeConditional(text []byte) bool {
	rest := text[len("!$"):]
	continues := d.continues || len(d.Dormant) > 0
	return holdsCode(rest) && (isBlank(rest[0]) || continues && rest[0] == '&')
}

// freeCode takes a line whose first character of code is at an index.
func (d *Deck) freeCode(line *cpp.Line, at int, isConditional bool) {
	if d.include(line, line.Text[at:], at) {
		return
	}
	if d.continues && d.current.Kind == SGI {
		d.continues = false
	}
	switch {
	case !d.continues:
		d.begin(line, Plain)
	case d.current.Kind != Plain:
		d.fault(spanAt(line, at), "the directive above ends with &, so this line must start with !$OMP")
		d.begin(line, Plain)
	}
	d.current.Pinned = d.current.Pinned || isConditional
	d.onConditional = isConditional
	d.extendFree(line, at)
}

// freeDirective takes a line whose OpenMP sentinel ends at an index.
func (d *Deck) freeDirective(line *cpp.Line, at int) {
	rest := line.Text[at:]
	switch {
	case !holdsCode(rest):
		return
	case d.continues && d.current.Kind == OpenMP:
	case !isBlank(rest[0]):
		return
	case d.continues:
		d.fault(spanAt(line, at-len(openMPSentinel)), "a directive may not stand between the lines of a statement")
		return
	default:
		d.HasDirectives = true
		d.begin(line, OpenMP)
	}
	d.extendFree(line, skipBlanks(line.Text, at))
}

// extendFree adds a line from its first character on, which may be the & of a continuation.
func (d *Deck) extendFree(line *cpp.Line, from int) {
	d.current.After, d.current.Next, d.current.Group = d.anchor.End, line.End, d.anchor.Group
	if line.Text[from] == '&' {
		d.tear(line, from)
		from++
	} else {
		d.afterBlank = true
	}
	d.continues = false
	stop := d.scan(line, from, len(line.Text), 0)
	if d.continues {
		d.mark = spanAt(line, stop)
		stop++
	}
	if code := bytes.TrimRight(line.Text[:stop], blanks); d.LineLength > 0 && len(code) > d.LineLength {
		d.fault(spanAt(line, d.LineLength),
			fmt.Sprintf("this line goes past column %d; break it with &, or give -ffree-line-length-none", d.LineLength))
	}
}

// isContinuationMark reports whether the & at an index is the last of its line's code.
func (b *builder) isContinuationMark(text []byte, i int) bool {
	if b.inConstant() {
		return skipBlanks(text, i+1) == len(text)
	}
	return !holdsCode(text[i+1:])
}

// takesLabel reports whether a digit that comes next belongs to the statement's label.
func (b *builder) takesLabel() bool {
	s := b.current
	return b.free && len(b.text) == 0 && s.Kind == Plain && (s.LabelSpan.Source == nil || !b.afterBlank)
}
