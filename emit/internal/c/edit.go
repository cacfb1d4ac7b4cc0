package c

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// printer writes the new code of one edit.
type printer struct {
	*unit
	splice.Survey
	out    []splice.Line
	indent int

	// old is the statement being replaced. With the comment that trails it, it
	// runs from start to end.
	old        ir.Stmt
	start, end int
	// shown holds the offsets of the comments that have been printed.
	shown map[int]bool
	// guarded is set if the new code stands under an #if.
	guarded bool
	// home is the indentation of the old statement, once that has a line to itself.
	home int

	// noted edits mark each outermost loop. unmarked is set once the last
	// marker has been used up by a statement.
	noted, unmarked bool
	// note is what the next marker says.
	note  string
	depth int
	// owned holds the loops that declare their own index.
	owned map[*ir.Loop]bool

	jumper
}

func (u *unit) newPrinter(edit ir.Edit, indent int) *printer {
	p := &printer{
		unit: u, Survey: splice.SurveyOf(edit.New), old: edit.Old, indent: indent, home: indent,
		shown: map[int]bool{}, owned: map[*ir.Loop]bool{}, noted: edit.Note != "",
		jumper: jumper{names: map[*ir.Label]string{}, placed: map[*ir.Label]bool{}},
	}
	if edit.Old != nil {
		p.start, p.end = edit.Old.At().Span.Start, edit.Old.At().Span.End
	}
	return p
}

// site is how a statement stands among its neighbours.
type site struct {
	// arm is set if the statement may be all that an if, an else or a loop governs.
	arm bool
	// codeEnd is where the code before it ends; adjacent is set if only white
	// space lies between.
	codeEnd  int
	adjacent bool
	// indent is the statement's own, once it has a line to itself, and outer
	// that of the statement that governs it.
	indent, outer int
}

func (u *unit) siteOf(s ir.Stmt) site {
	start := s.At().Span.Start
	codeEnd, between := u.page.preceding(start)
	last := u.page.text[codeEnd-1]
	at := site{arm: last != ';' && last != '{' && last != '}', codeEnd: codeEnd, adjacent: len(between) == 0}
	at.indent, at.outer = u.indentOf(s), u.page.indentAt(codeEnd-1)
	if !u.page.startsLine(start) && (at.arm || last == '{') {
		at.indent += u.step
	}
	at.outer = min(at.outer, at.indent)
	// What really precedes the statement may be in another arm of an #if.
	at.arm = at.arm || slices.ContainsFunc(between, func(p piece) bool {
		words := splice.Words(u.page.text[p.start:p.end])
		return p.kind == directive && len(words) > 0 && (words[0] == "endif" || words[0] == "include" || slices.Contains(words, "omp"))
	})
	if _, declares := s.(*ir.Declare); declares {
		at.arm = false
	}
	return at
}

// indentOf returns the indentation of a statement. The label that starts a
// cycle may have any.
func (u *unit) indentOf(s ir.Stmt) int {
	if cycle, ok := s.(*ir.Cycle); ok {
		s = cycle.Body[len(cycle.Body)-1]
	}
	return u.page.indentAt(s.At().Span.Start)
}

// edits returns a patch for each edit, and calls done after each.
func (u *unit) edits(edits []ir.Edit, done func()) []splice.Patch {
	var patches []splice.Patch
	for _, edit := range edits {
		patch := u.edit(edit)
		if n := len(patches); n > 0 && patches[n-1].End > patch.Start {
			// Two edits on one line both claim the blanks between them.
			patches[n-1].Text = strings.TrimRight(patches[n-1].Text, " \t\r\n")
			patches[n-1].End = patch.Start
		}
		patches = append(patches, patch)
		done()
	}
	return patches
}

func (u *unit) edit(edit ir.Edit) splice.Patch {
	edit.New = u.withScope(edit.New)
	at, test := u.siteOf(edit.Old), u.conditions.Test(edit.Old)
	p := u.newPrinter(edit, at.indent)
	p.guarded = test != ""
	if trailer, ok := u.page.trailer(p.end); ok && p.Keeps {
		p.end = trailer.end
	}
	braced := at.arm && !splice.OnlyPrefixes(edit.New) && !u.isScope(edit.New)
	if braced {
		p.indent = max(p.indent, at.outer+max(u.braceIndent, 0)+u.step)
	}
	p.replacement(edit)
	lines := p.out
	if braced {
		margin := u.margin(at.outer + max(u.braceIndent, 0))
		lines = slices.Concat([]splice.Line{{Text: margin + "{" + u.eol}}, lines, []splice.Line{{Text: margin + "}" + u.eol}})
	}
	if p.guarded && p.Keeps {
		lines = splice.Interleave(test, lines, u.eol)
	} else if p.guarded {
		lines = splice.Choose(test, lines, p.original(p.old, nil), u.eol)
	}
	return p.fit(splice.Join(lines), at, braced && !p.guarded && at.adjacent && u.braceIndent < 0)
}

// fit makes room for whole lines where the old statement stood.
func (p *printer) fit(text string, at site, attachBrace bool) splice.Patch {
	page := p.page
	patch := splice.Patch{Start: page.lineStart(p.start), End: p.end, Text: strings.TrimRight(text, "\r\n")}
	switch {
	case attachBrace:
		patch.Start, patch.Text = at.codeEnd, " "+strings.TrimLeft(patch.Text, blanks)
	case !page.startsLine(p.start):
		patch.Start, patch.Text = len(strings.TrimRight(page.text[:p.start], blanks)), p.eol+patch.Text
	}
	rest := page.text[p.end:page.lineEnd(p.end)]
	if _, isComment := page.trailer(p.end); strings.TrimSpace(rest) != "" && (!isComment || p.guarded) {
		patch.End += len(rest) - len(strings.TrimLeft(rest, blanks))
		patch.Text += p.eol + p.margin(page.indentAt(p.start))
	}
	return patch
}

// isScope reports whether list prints as one pair of braces.
func (u *unit) isScope(list []ir.Stmt) bool {
	if len(list) != 1 {
		return false
	}
	block, ok := list[0].(*ir.Block)
	return ok && u.needsBraces(block)
}

// withScope puts a block around new code that uses temporaries it does not declare.
func (u *unit) withScope(list []ir.Stmt) []ir.Stmt {
	declared := map[*ir.Var]bool{}
	splice.WalkNew(list, func(s ir.Stmt) {
		var vars []*ir.Var
		switch s := s.(type) {
		case *ir.Block:
			vars = s.Locals
		case *ir.Declare:
			vars = s.Vars
		}
		for _, v := range vars {
			declared[v] = true
		}
	})
	missing := slices.DeleteFunc(splice.Temporaries(list), func(v *ir.Var) bool { return declared[v] || u.inScope[v] })
	if len(missing) == 0 {
		return list
	}
	return []ir.Stmt{&ir.Block{Locals: missing, Body: list}}
}

func (p *printer) replacement(edit ir.Edit) {
	if cycle, ok := edit.Old.(*ir.Cycle); ok && !p.Keeps && !p.Places[cycle.Head] && p.enteredFromOutside(cycle.Head) {
		p.landing(cycle.Head.Name)
	}
	for _, a := range edit.Assumes {
		p.line(marker(a.String()))
	}
	if p.note, p.unmarked = edit.Note, true; p.noted && p.isScope(edit.New) {
		p.mark()
	}
	if p.isScope(edit.New) {
		// Whatever follows the new code must stay inside its braces.
		p.scope(edit.New[0].(*ir.Block), p.finish)
		return
	}
	p.list(edit.New)
	p.finish()
}

func (p *printer) finish() {
	p.landStrays()
	if !p.Keeps && !p.guarded {
		p.commentsWithin(p.start, p.end)
	}
}

func (p *printer) verbatim(s *ir.Verbatim) {
	p.out = append(p.out, p.original(s.Stmt, s.Edits)...)
	p.unmarked = true
}

// original returns the lines of s with edits applied. They keep their indentation, and so stay out of a diff.
func (p *printer) original(s ir.Stmt, edits []ir.Edit) []splice.Line {
	patches := p.edits(edits, func() {})
	from, to := s.At().Span.Start, s.At().Span.End
	if s == p.old {
		to = p.end
	}
	margin, shift := p.page.text[p.page.lineStart(from):from], 0
	if !p.page.startsLine(from) {
		margin, shift = p.margin(p.home), p.home-p.page.indentAt(from)
	}
	for _, patch := range patches {
		// A statement at the edge of the range may claim the blanks beyond it.
		from, to = min(from, patch.Start), max(to, patch.End)
	}
	text := strings.TrimSpace(string(splice.Apply(p.file.Source.Text, from, to, patches)))
	var lines []splice.Line
	for _, line := range p.shifted(text, margin, shift) {
		lines = append(lines, splice.Line{Text: line, Original: true})
	}
	return lines
}

func marker(note string) string {
	return "/* " + ir.Marker + " " + strings.NewReplacer("*/", "* /", "/*", "/ *").Replace(note) + " */"
}

func (p *printer) mark() {
	note := p.note
	p.note = "continued"
	p.line(marker(note))
	p.unmarked = false
}

func (p *printer) line(text string) { p.lineAt(p.indent, text) }

func (p *printer) lineAt(indent int, text string) {
	p.out = append(p.out, splice.Line{Text: p.margin(indent) + text + p.eol})
	p.unmarked = true
}

// extend adds text to the last line.
func (p *printer) extend(text string) {
	line := &p.out[len(p.out)-1]
	line.Text = strings.TrimRight(line.Text, "\r\n") + text + p.eol
}

// copy prints a range of the file with its own line breaks.
func (p *printer) copy(start, end int) {
	for _, line := range p.shifted(p.page.text[start:end], p.margin(p.indent), p.indent-p.page.indentAt(start)) {
		p.out = append(p.out, splice.Line{Text: line})
	}
	for _, inner := range p.page.overlapping(start, end) {
		p.shown[inner.start] = true
	}
}

// isInside reports whether a node stands for text that is being replaced.
func (p *printer) isInside(n *ir.Node) bool {
	return n.Span.Source == p.file.Source && n.Origin != ir.Expanded && p.start <= n.Span.Start && n.Span.End <= p.end
}

func (p *printer) commentsAbove(n *ir.Node) {
	if p.isInside(n) && n.Span.Start > p.start {
		codeEnd, _ := p.page.preceding(n.Span.Start)
		p.commentsWithin(codeEnd, n.Span.Start)
	}
}

// commentsWithin prints the comments of a range that have not been printed yet. Text that is kept has them
// still, but a switch needs its own, since compilers look there for "fall through".
func (p *printer) commentsWithin(start, end int) {
	if p.Keeps && p.cases == nil {
		return
	}
	for _, c := range p.page.overlapping(start, end) {
		if c.kind == comment && !p.shown[c.start] {
			p.copy(c.start, c.end)
		}
	}
}

// trailingComment ends the last line as the node's own ended.
func (p *printer) trailingComment(n *ir.Node) {
	if !p.isInside(n) {
		return
	}
	if c, ok := p.page.trailer(n.Span.End); ok && c.end <= p.end && !p.shown[c.start] {
		p.shown[c.start] = true
		p.extend(p.page.text[n.Span.End:c.end])
	}
}
