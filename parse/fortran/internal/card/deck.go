package card

import (
	"bytes"

	"github.com/restructure/restructure/parse/fortran/internal/cpp"
	"github.com/restructure/restructure/parse/fortran/internal/include"
	"github.com/restructure/restructure/parse/ir"
)

const (
	labelColumns  = 5
	marginColumns = 6
	greatestLabel = 99999
	blanks        = " \t\f\r"
	endOfFileMark = '\x1a'
)

// FreeFormAdvice ends the message about a fixed-form line that looks like a free-form one.
const FreeFormAdvice = "free form needs -ffree-form or the suffix .f90"

// Deck gathers the statements of a file from its lines.
type Deck struct {
	// HasDirectives is set once a parallel directive has been seen.
	HasDirectives bool
	// Dormant locates the dollar sign of each conditional line that was skipped.
	Dormant  []ir.Span
	Warnings []*ir.Diagnostic

	builder
	Form
	finder *include.Finder
	// anchor is the latest line of the main file.
	anchor cpp.Line
	// marked and hinted are set by a marker and by a !GCC$ line, for the next statement.
	marked, hinted bool
	notes          []Note
	// mark is the latest & that ended a line.
	mark ir.Span
}

// Form says which parts of which lines are code.
type Form struct {
	Free bool
	// LineLength is the last column; 0 means no limit.
	LineLength int
	// Conditional makes code of the lines that start with "C$ " or "!$ ".
	Conditional bool
	// SGI makes directives of C$DOACROSS and its like.
	SGI        bool
	DebugLines ir.DebugLines
	DEC        DEC
}

// DEC says which of gfortran's -fdec extensions are on.
type DEC struct {
	Structures, Static, Intrinsics bool
	// TypePrints makes TYPE a spelling of PRINT.
	TypePrints bool
}

// NewDeck returns an empty deck.
func NewDeck(finder *include.Finder, form Form) *Deck {
	b := builder{main: finder.Main, free: form.Free, torn: map[*cpp.Call]bool{}}
	return &Deck{builder: b, finder: finder, Form: form}
}

// Statements ends the input and returns what was read.
func (d *Deck) Statements() []*Statement {
	if d.continues {
		d.fault(d.mark, "this & asks for another line, but the file ends")
	}
	d.finish()
	return d.done
}

// Add takes the next line.
func (d *Deck) Add(line *cpp.Line) {
	if line.Source == d.finder.Main {
		d.anchor = *line
	}
	switch {
	case d.Free:
		d.freeLine(line)
	case len(line.Text) > 0:
		d.fixedLine(line)
	}
}

func (d *Deck) fixedLine(line *cpp.Line) {
	switch line.Text[0] {
	case 'C', 'c', '*', '!':
		d.comment(line)
	case 'D', 'd':
		d.debugLine(line)
	case '#':
		d.strayDirective(line)
	case endOfFileMark:
	default:
		d.code(line, 0)
	}
}

func (d *Deck) debugLine(line *cpp.Line) {
	switch d.DebugLines {
	case ir.DebugLinesAsCode:
		d.code(line, 1)
	case ir.RejectDebugLines:
		d.begin(line, Plain)
		d.fault(spanAt(line, 0), "a D in column 1 needs -fd-lines-as-code or -fd-lines-as-comments; "+FreeFormAdvice)
	}
}

func spanAt(line *cpp.Line, i int) ir.Span {
	offset, _ := line.Origin(i)
	return ir.Span{Source: line.Source, Start: offset, End: offset + 1}
}

func (d *Deck) strayDirective(line *cpp.Line) {
	rest := bytes.TrimLeft(line.Text[1:], blanks)
	if isLineMarker := len(rest) > 0 && isDigit(rest[0]); !isLineMarker {
		d.Warnings = append(d.Warnings, &ir.Diagnostic{Span: spanAt(line, 0), Warning: true,
			Message: "this preprocessor line is ignored; give -cpp, or the suffix .F, to obey it"})
	}
}

func (d *Deck) noteMarker(comment []byte) {
	d.hinted = d.hinted || len(comment) > labelColumns && bytes.EqualFold(comment[1:labelColumns], []byte("GCC$"))
	d.marked = d.marked || bytes.HasPrefix(bytes.TrimLeft(comment[1:], blanks), []byte(ir.Marker))
}

func (d *Deck) comment(line *cpp.Line) {
	text := line.Text
	switch {
	case len(text) < 2 || text[1] != '$':
		d.noteMarker(text)
		d.note(line, 0, hintSentinels...)
	case len(text) > labelColumns && bytes.EqualFold(text[2:labelColumns], []byte("OMP")):
		d.directive(line)
	case d.SGI && d.sgiLine(line, 0):
	case d.isConditional(text):
		if d.Conditional {
			d.code(line, 2)
		} else {
			d.Dormant = append(d.Dormant, spanAt(line, 1))
		}
	}
}

// isConditional reports whether gfortran -fopenmp takes a "C$" line for code.
func (d *Deck) isConditional(text []byte) bool {
	f := d.fieldsOf(text, 2)
	label := bytes.Trim(text[2:f.labelEnd], " ")
	if len(bytes.Trim(label, " 0123456789")) > 0 || f.continued && len(label) > 0 {
		return false
	}
	body := bytes.TrimLeft(text[f.from:f.to], blanks)
	return f.continued || len(body) > 0 && body[0] != '!'
}

func (d *Deck) directive(line *cpp.Line) {
	f := d.fieldsOf(line.Text, labelColumns)
	if !f.continued {
		d.HasDirectives = true
		d.begin(line, OpenMP)
	} else if d.current == nil || d.current.Kind != OpenMP {
		return
	}
	d.extend(line, f)
}

// fields divides a line. The statement text is line[from:to].
type fields struct {
	labelEnd, from, to, padding int
	continued                   bool
}

// fieldsOf skips a sentinel of the given length. A tab in the margin leads to
// column 7, or to column 6 if a digit other than 0 follows.
func (d *Deck) fieldsOf(text []byte, sentinel int) fields {
	f := fields{labelEnd: min(labelColumns, len(text)), from: min(marginColumns, len(text)), to: len(text)}
	if tab := bytes.IndexByte(text[sentinel:f.from], '\t'); tab >= 0 {
		f.labelEnd, f.from = sentinel+tab, sentinel+tab+1
		if f.from < len(text) && isDigit(text[f.from]) && text[f.from] != '0' {
			f.continued = true
			f.from++
		}
	} else if len(text) >= marginColumns {
		f.continued = !isBlank(text[labelColumns]) && text[labelColumns] != '0'
	}
	if d.LineLength > 0 {
		end := f.from + max(d.LineLength-marginColumns, 0)
		f.to = min(f.to, end)
		f.padding = end - f.to
	}
	return f
}

func (d *Deck) code(line *cpp.Line, sentinel int) {
	f := d.fieldsOf(line.Text, sentinel)
	content := bytes.TrimLeft(line.Text[sentinel:f.to], blanks)
	first := f.to - len(content)
	switch {
	case len(content) == 0:
		return
	case content[0] == '!' && (!f.continued || first < f.labelEnd):
		d.noteMarker(content)
		return
	case d.include(line, content, first):
		return
	case !f.continued || first < f.labelEnd || d.current == nil || d.current.Kind != Plain:
		d.begin(line, Plain)
		if !d.label(line, sentinel, f) {
			return
		}
	}
	d.current.Pinned = d.current.Pinned || sentinel > 0
	d.onConditional = sentinel > 0
	d.extend(line, f)
}

func (d *Deck) begin(line *cpp.Line, kind Kind) {
	d.finish()
	d.current = &Statement{Kind: kind, Source: line.Source, LineStart: line.Start,
		Before: d.anchor.Start, After: d.anchor.End, Group: d.anchor.Group,
		Pinned: line.Source != d.finder.Main || d.hinted, Generated: d.marked, Notes: d.notes, DEC: d.DEC,
		Free: d.Free}
	d.marked, d.hinted, d.notes = d.marked && kind != Plain, false, nil
}

func (d *Deck) extend(line *cpp.Line, f fields) {
	d.current.After, d.current.Next, d.current.Group = d.anchor.End, line.End, d.anchor.Group
	if f.continued {
		d.tear(line, f.from-1)
	}
	if bytes.ContainsAny(line.Text[f.to:], "()',*/+") {
		d.current.CutAt = d.LineLength
	}
	d.scan(line, f.from, f.to, f.padding)
}

// label reads the label field, and reports whether the line goes on after it.
func (d *Deck) label(line *cpp.Line, sentinel int, f fields) bool {
	s := d.current
	for i := sentinel; i < f.labelEnd; i++ {
		switch c := line.Text[i]; {
		case isBlank(c):
		case c == '!':
			return false
		case isDigit(c):
			d.addToLabel(line, i)
		default:
			d.fault(spanAt(line, i), "columns 1 to 5 may hold only a label; "+FreeFormAdvice)
			return false
		}
	}
	switch {
	case s.Label != 0 && f.continued:
		d.fault(s.LabelSpan, "a continuation line may not have a label")
	case f.continued:
		d.fault(spanAt(line, f.from-1), "column 6 marks a continuation, but there is no statement to continue")
	}
	return true
}

// include reads the file that an INCLUDE line names, if this is one.
func (d *Deck) include(line *cpp.Line, content []byte, first int) bool {
	rest, ok := cutWord(content, "INCLUDE")
	if rest = bytes.TrimLeft(rest, blanks); !ok || len(rest) == 0 || rest[0] != '\'' && rest[0] != '"' {
		return false
	}
	name, rest, closed := bytes.Cut(rest[1:], rest[:1])
	if rest = bytes.TrimLeft(rest, blanks); !closed || len(rest) > 0 && rest[0] != '!' {
		return false
	}
	d.finder.Fortran(string(name), spanAt(line, first), func(source *ir.Source) { cpp.Raw(source, d.Add) })
	return true
}

// cutWord removes an upper-case word from the start of text, whatever its case and blanks.
func cutWord(text []byte, word string) (rest []byte, found bool) {
	for i := range len(word) {
		if text = bytes.TrimLeft(text, blanks); len(text) == 0 || upper(text[0]) != word[i] {
			return nil, false
		}
		text = text[1:]
	}
	return text, true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
