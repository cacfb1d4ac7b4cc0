package report

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/highlight"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

//go:embed page
var pageFiles embed.FS

// page is what the template shows.
type page struct {
	Title   string
	Basis   basis
	Summary []string
	// Times is nil unless a run was measured.
	Times *timeChart
	// Loops are in the order of their nests' work.
	Loops    []*pageLoop
	Sections []*section
}

// section is a nest, or a change outside the loops.
type section struct {
	ID, Path, Heading string
	Line              int
	// Folded holds the inner loops that only run on another loop's threads, if they are many.
	Loops, Folded []*pageLoop
	Changed       bool
	Code          []stretch
}

type pageLoop struct {
	*listedLoop
	ID, Place, Outcome, Idle, Share string
	// Order is the loop's position in the source, and Rank that in the table.
	Order, Rank, NestRank int
	// Level is 0 for the outermost loop of a nest.
	Level   int
	LineID  string
	Facts   []fact
	Remarks []pageRemark
	Watched *tuning.Watch
	Picture *picture
}

type pageRemark struct {
	Text string
	// Hint alternates prose and code.
	Hint  []string
	Links []lineLink
}

// maxLinks bounds the lines that one remark links to.
const maxLinks = 4

type lineLink struct{ ID, Text string }

// HTML returns a page that needs no other file. Graphs are drawn if the results
// were made with [transform.Options.Graphs].
func (r *Report) HTML() []byte {
	p := &page{Title: counted(len(r.listing.Files), "file"), Basis: r.basis(), Summary: r.summary()}
	if len(r.listing.Files) == 1 {
		p.Title = highlight.Printable(r.listing.Files[0].Path)
	}
	loops := map[*listedLoop]*pageLoop{}
	for _, file := range r.listing.Files {
		p.addFile(file, loops)
	}
	for i, n := range r.nests {
		for _, loop := range n.loops {
			loops[loop].Rank = len(p.Loops)
			loops[loop].NestRank = i + 1
			p.Loops = append(p.Loops, loops[loop])
		}
	}
	p.Times = r.timeChart(loops)
	// The templates are parsed here so that other runs do not pay for them.
	functions := template.FuncMap{
		"printable": highlight.Printable, "seconds": seconds, "isOdd": func(i int) bool { return i%2 == 1 },
	}
	var out bytes.Buffer
	templates := template.Must(template.New("").Funcs(functions).ParseFS(pageFiles, "page/*"))
	if err := templates.ExecuteTemplate(&out, "page.html", p); err != nil {
		panic(err) // the templates are our own
	}
	return out.Bytes()
}

func (p *page) addFile(file *listedFile, loops map[*listedLoop]*pageLoop) {
	var nests []*nest
	for _, loop := range file.Loops {
		if loop == loop.nest.loops[0] {
			nests = append(nests, loop.nest)
		}
	}
	c := newComparison(file)
	for _, part := range c.passages(nests) {
		lines, rows := c.lines[part.start:part.end], c.rows(part)
		s := &section{ID: fmt.Sprint("s", len(p.Sections)+1), Path: highlight.Printable(file.Path)}
		s.Changed = slices.ContainsFunc(lines, isChanged)
		if part.nest == nil {
			s.Heading = highlight.Printable(title(file.result, lines))
			s.Line = lines[slices.IndexFunc(lines, isChanged)].old + 1
		} else {
			outer := part.nest.loops[0]
			s.Heading = highlight.Printable(part.nest.heading())
			s.Path = highlight.Printable(outer.path())
			s.Line = outer.Line
			for _, loop := range part.nest.loops {
				loops[loop] = s.add(loop, len(loops)+1, rows)
			}
			s.foldPassengers()
		}
		s.Code, p.Sections = folded(rows), append(p.Sections, s)
	}
}

// add describes a loop, and marks the rows that its remarks refer to.
func (s *section) add(loop *listedLoop, order int, rows []row) *pageLoop {
	anchor := func(line int, conflict bool) string {
		i := slices.IndexFunc(rows, func(r row) bool { return r.Old.Number == line })
		if i < 0 {
			return ""
		}
		old := &rows[i].Old
		old.ID = fmt.Sprint(s.ID, "-", line)
		old.Conflict = old.Conflict || conflict
		return old.ID
	}
	outer := loop.nest.loops[0]
	shown := &pageLoop{
		listedLoop: loop, ID: fmt.Sprint("loop", order), Order: order, Level: loop.Depth - outer.Depth,
		LineID:  anchor(loop.Line, false),
		Place:   highlight.Printable(fmt.Sprint(loop.path(), ":", loop.Line)),
		Outcome: loop.outcome(), Share: percent(loop.Work),
		Idle: loop.idle(), Facts: loop.facts(), Watched: loop.observation(),
	}
	for _, reason := range loop.worthSaying() {
		remark := pageRemark{Text: reason.Message}
		if reason.Hint != "" {
			remark.Hint = strings.Split(reason.Hint, "`")
		}
		for _, line := range reason.Lines[:min(len(reason.Lines), maxLinks)] {
			text := fmt.Sprint("line ", line)
			i := slices.IndexFunc(reason.References, func(r listedReference) bool { return r.Line == line })
			if i >= 0 && len(reason.Lines) > 1 {
				text = reason.References[i].Access + " on " + text
			}
			if id := anchor(line, shown.IsHeldBack()); id != "" {
				remark.Links = append(remark.Links, lineLink{id, text})
			}
		}
		shown.Remarks = append(shown.Remarks, remark)
	}
	crossesIterations := slices.ContainsFunc(loop.report.Graph, func(e transform.Edge) bool {
		return e.Role != transform.Within
	})
	if loop.report.Trips > 0 && (loop == outer || crossesIterations) {
		shown.Picture = newPicture(loop.report, loop.spell)
		if len(shown.Picture.Boxes) == 0 {
			shown.Picture = nil
		}
	}
	s.Loops = append(s.Loops, shown)
	return shown
}

// foldPassengers keeps a long list of inner loops from pushing the code out of sight.
func (s *section) foldPassengers() {
	const few = 4
	isPassenger := func(l *pageLoop) bool { return l.inThreads && len(l.Actions) == 0 }
	passengers := slices.DeleteFunc(slices.Clone(s.Loops), func(l *pageLoop) bool { return !isPassenger(l) })
	if len(passengers) > few {
		s.Loops = slices.DeleteFunc(s.Loops, isPassenger)
		s.Folded = passengers
	}
}

// Why gives the table one line on what holds a loop back.
func (l *pageLoop) Why() string {
	if l.Measured.neverPassed() {
		return "its guard never passed"
	}
	if len(l.Remarks) > 0 && l.report.Verdict <= transform.Partial {
		return l.Remarks[0].Text
	}
	return cmp.Or(l.Idle, l.Guard, l.Condition)
}

// IsHeldBack reports whether the loop runs on one thread for want of a proof.
func (l *pageLoop) IsHeldBack() bool {
	return l.report.Verdict <= transform.Partial && !l.inThreads && !l.nest.calledOnThreads
}

// ShowsPicture keeps a big graph folded, unless it explains what holds the loop back.
func (l *pageLoop) ShowsPicture() bool {
	const few = 4
	return l.IsHeldBack() || l.Level == 0 && len(l.Picture.Boxes) <= few
}

// Safety orders the verdicts.
func (l *pageLoop) Safety() int { return int(l.report.Verdict) }
