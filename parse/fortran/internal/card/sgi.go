package card

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/cpp"
	"github.com/restructure/restructure/parse/ir"
)

// Note is a directive that is no statement: a hint, or a default for later directives.
type Note struct {
	*Statement
	// Sentinel is what follows the comment character, in upper case: "*$*", "DIR$", "VD$" or "$".
	Sentinel string
	// Line is the directive as written.
	Line ir.Span
}

var hintSentinels = []string{"*$*", "DIR$", "VD$"}

func startsWith(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		_, found := cutWord(text, word)
		return found
	})
}

// directiveEnd leaves out the card number.
func (d *Deck) directiveEnd(line *cpp.Line) int {
	if d.LineLength > 0 && !d.Free {
		return min(len(line.Text), d.LineLength)
	}
	return len(line.Text)
}

// note keeps a line for the next statement if it has one of the sentinels. Its comment starts at an index.
func (d *Deck) note(line *cpp.Line, at int, sentinels ...string) bool {
	for _, sentinel := range sentinels {
		from, to := at+1+len(sentinel), d.directiveEnd(line)
		if to <= from || !bytes.EqualFold(line.Text[at+1:from], []byte(sentinel)) {
			continue
		}
		// It may stand between the lines of a statement.
		own := builder{torn: d.torn, current: &Statement{Kind: SGI, Source: line.Source, LineStart: line.Start}}
		own.scan(line, from, to, 0)
		if own.finish(); len(own.done) > 0 {
			s := own.done[0]
			d.notes = append(d.notes, Note{s, sentinel, ir.Span{Source: line.Source, Start: line.Start, End: s.Span(0, len(s.Text)).End}})
		}
		return true
	}
	return false
}

var (
	sgiContinuation = regexp.MustCompile(`^.\$(?i:PAR)?[ \t]*&`)
	// A conditional statement may start with these letters too.
	doacross = regexp.MustCompile(`(?i)^.\$[ \t]*DOACROSS[ \t]*(?:$|[ \t,][^=]|!)`)
)

// sgiLine takes a "C$" line if it belongs to one of SGI's parallel directives. Its comment starts at an index.
func (d *Deck) sgiLine(line *cpp.Line, at int) bool {
	text, end := line.Text[at:], d.directiveEnd(line)
	if mark := sgiContinuation.Find(text); mark != nil && d.current != nil && d.current.Kind == SGI {
		d.continues = false
		d.extend(line, fields{from: at + len(mark), to: end})
		return true
	}
	isConditional := d.isConditional
	if d.Free {
		isConditional = d.isFreeConditional
	}
	if isConditional(text) && !doacross.Match(text) {
		return false
	}
	if startsWith(text[2:], "MP_SCHEDTYPE=", "CHUNK=") {
		return d.note(line, at, "$")
	}
	rest, isPCF := cutWord(text[2:], "PAR")
	isPCF = isPCF && startsWith(rest, "PARALLEL", "PDO", "PSECTION", "SECTION", "SINGLE", "CRITICAL", "BARRIER", "END")
	if !isPCF && !startsWith(text[2:], "DOACROSS", "COPYIN") {
		return false
	}
	d.HasDirectives = true
	d.begin(line, SGI)
	d.extend(line, fields{from: at + 2, to: end})
	return true
}
