package fortran

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// printer writes the new code of one edit.
type printer struct {
	*unit
	splice.Survey
	out    []splice.Line
	indent string
	tabs   bool

	// old is the statement being replaced, which is on the cards first to last.
	old         ir.Stmt
	first, last int
	// shown holds the cards whose comments have been printed.
	shown map[int]bool
	// commentShift is how far the last statement moved.
	commentShift string
	// guarded is set if the new code stands under an #if.
	guarded bool

	// noted edits mark each outermost loop. unmarked is set once the last
	// marker has been used up by a statement.
	noted, unmarked bool
	// note is what the next marker says.
	note  string
	depth int

	jumper
}

func (u *unit) newPrinter(edit ir.Edit, indent string, tabs bool) *printer {
	p := &printer{
		unit: u, Survey: splice.SurveyOf(edit.New), old: edit.Old, indent: indent, tabs: tabs,
		last: -1, shown: map[int]bool{}, noted: edit.Note != "",
		jumper: jumper{numbers: map[*ir.Label]int{}, placed: map[*ir.Label]bool{}, spelled: map[*ir.Label]int{}},
	}
	if edit.Old != nil {
		p.first, p.last = u.deck.lines(edit.Old.At().Span)
	}
	return p
}

// edit returns the lines that replace those of edit.Old.
func (u *unit) edit(edit ir.Edit) []splice.Line {
	span := edit.Old.At().Span
	first := u.deck.at(span.Start)
	top := &u.deck.cards[first]
	terminal := u.sharedTerminal(edit.Old)
	closesDo := terminal != nil && terminal.Number == top.label()
	if !u.deck.fills(span) || closesDo || u.deck.hinted(first) && !isVerbatim(edit.New) {
		// No line can go in front of the tail of an IF, the end of a DO or a hinted loop. The planner knows.
		panic(fmt.Sprintf("emit: the statement on line %d cannot be replaced", span.Line()))
	}
	test := u.conditions.Test(edit.Old, u.contestedIntrinsics(edit)...)
	cycle, isCycle := edit.Old.(*ir.Cycle)
	renamesHead := isCycle && u.enteredFromOutside(cycle, cycle.Head)
	renamesEnd := terminal != nil && (!splice.OnlyPrefixes(edit.New) || u.enteredFromOutside(edit.Old, terminal))
	// The arms that were not read may jump to a renamed label too, so they get
	// an untouched copy of the text.
	var untouched []splice.Line
	if test != "" && (renamesHead || renamesEnd || !keepsText(edit)) {
		untouched = u.original(span, nil)
	}

	before := u.newPrinter(ir.Edit{}, top.indent(), top.tabbed())
	after := u.newPrinter(ir.Edit{}, before.indent, before.tabs)
	if label := u.labelOn(first); renamesHead {
		before.landing(label)
		defer u.rename(cycle, cycle.Head)()
	} else if label != 0 && !isCycle {
		// Jumps must land above the new code.
		before.landing(label)
		u.moved[first] = true
	}
	if renamesEnd {
		// The loops around must close below it.
		after.indent = u.deck.cards[u.deck.at(u.closers[span.End].start)].indent()
		after.landing(u.current(terminal.Number))
		defer u.rename(edit.Old, terminal)()
	}
	p := u.newPrinter(edit, before.indent, before.tabs)
	p.guarded = test != ""
	p.replacement(edit)
	switch {
	case untouched != nil:
		return splice.Choose(test, slices.Concat(before.out, p.out, after.out), untouched, u.eol)
	case p.guarded:
		p.out = splice.Interleave(test, p.out, u.eol)
	}
	return slices.Concat(before.out, p.out, after.out)
}

// keepsText reports whether an edit holds the old statement just as it was.
func keepsText(edit ir.Edit) (keeps bool) {
	splice.WalkPrinted(edit.New, func(s ir.Stmt) {
		if kept, ok := s.(*ir.Verbatim); ok {
			keeps = newStart(edit.Old, kept) == nil
		}
	})
	return keeps
}

// newStart returns the first index of a loop that is kept, if that is not the one in its text.
func newStart(old ir.Stmt, kept *ir.Verbatim) ir.Expr {
	was, wasLoop := old.(*ir.Loop)
	if loop, isLoop := kept.Stmt.(*ir.Loop); wasLoop && isLoop && loop.Lo != was.Lo {
		return loop.Lo
	}
	return nil
}

func isVerbatim(list []ir.Stmt) bool {
	if len(list) != 1 {
		return false
	}
	_, ok := list[0].(*ir.Verbatim)
	return ok
}

func (p *printer) replacement(edit ir.Edit) {
	p.assumptions(edit.Assumes)
	p.note, p.unmarked = edit.Note, true
	if names := p.exposedIntrinsics(edit); len(names) > 0 {
		p.marker()
		p.withIntrinsics(names, func() { p.list(edit.New) })
	} else {
		p.list(edit.New)
	}
	p.landStrays()
	if !p.Keeps {
		p.leftovers()
	}
}

func (p *printer) verbatim(s *ir.Verbatim) {
	if start := newStart(p.old, s); start != nil {
		headers, was := p.headers, p.old.(*ir.Loop).Lo.At().Span
		defer func() { p.headers = headers }()
		p.headers = append(slices.Clip(headers), splice.Patch{Start: was.Start, End: was.End, Text: p.compact(start)})
	}
	p.out = append(p.out, p.original(s.Stmt.At().Span, s.Edits)...)
	p.unmarked = true
}

func (p *printer) marker() {
	note := p.note
	p.note = "continued"
	p.line(p.comment(p.indent, ir.Marker+" "+note))
	p.unmarked = false
}

func (p *printer) assumptions(all []ir.Assumption) {
	for _, a := range all {
		p.line(p.comment(p.indent, ir.Marker+" "+a.String()))
	}
}

func (p *printer) line(text string) { p.out = append(p.out, splice.Line{Text: text + p.eol}) }

func (p *printer) lines(texts []string) {
	for _, text := range texts {
		p.line(text)
	}
}

func (p *printer) statement(text string) { p.labelled(0, text) }
func (p *printer) landing(label int)     { p.labelled(label, p.word("CONTINUE")) }

func (p *printer) labelled(label int, text string) {
	p.lines(p.layout().statement(label, p.indent, text, p.tabs))
	p.unmarked = true
}

// conditional prints a statement that only OpenMP compilers see.
func (p *printer) conditional(text string) { p.lines(p.layout().conditional(p.indent, text)) }

// nested prints a list one level deeper.
func (p *printer) nested(print func()) {
	indent := p.indent
	p.indent += p.step
	p.depth++
	print()
	p.depth--
	p.indent = indent
}

func (p *printer) body(list []ir.Stmt) { p.nested(func() { p.list(list) }) }
