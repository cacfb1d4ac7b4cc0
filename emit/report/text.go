// Package report presents decisions: as a diff, as a listing in text, JSON, SARIF or HTML, and as annotated source.
package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/highlight"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// Text returns a summary, and then a compiler's remarks on each nest, the most work first.
func (r *Report) Text() []byte {
	var out remarks
	out.WriteString(strings.Join(r.summary(), "\n") + "\n")
	for i, n := range r.nests {
		fmt.Fprintf(&out, "\n#%d %s\n", i+1, highlight.Printable(n.heading()))
		for _, loop := range n.loops {
			out.loop(loop)
		}
	}
	return out.Bytes()
}

type remarks struct{ bytes.Buffer }

func (r *remarks) loop(loop *listedLoop) {
	indent := strings.Repeat("  ", loop.Depth-loop.nest.loops[0].Depth)
	add := func(path string, line int, text string) {
		// Padding keeps the remarks of a nest in line where its line numbers grow a digit.
		width := len(fmt.Sprint(loop.nest.loops[0].LastLine)) + 1
		whole := fmt.Sprintf("%s:%-*s %s%s", path, width, fmt.Sprint(line, ":"), indent, text)
		r.WriteString(highlight.Printable(whole) + "\n")
	}
	add(loop.path(), loop.Line, loop.headline())
	for _, fact := range loop.facts() {
		add(loop.path(), loop.Line, "  "+fact.Label+": "+fact.Text)
	}
	if seen := loop.observation(); seen != nil {
		add(loop.path(), loop.Line, "  watched: "+seen.Message)
		if seen.Hint != "" {
			add(loop.path(), loop.Line, "  hint: "+seen.Hint)
		}
		for _, assertion := range seen.Assertions {
			r.WriteString(highlight.Printable(assertion) + "\n")
		}
	}
	for _, reason := range loop.worthSaying() {
		line := loop.Line
		if len(reason.Lines) > 0 {
			line = reason.Lines[0]
		}
		add(loop.path(), line, "  note: "+reason.Message+reason.details())
		for i, end := range reason.References {
			if len(reason.Lines) > 1 {
				when := []string{"earlier", "later"}[i]
				add(end.path(), end.Line, "    "+when+" "+end.Access+": "+loop.spell.quoted(end.stmt))
			}
		}
		if reason.Hint != "" {
			add(loop.path(), line, "  hint: "+reason.Hint)
		}
	}
}

// quotedWidth is how many characters of a statement a remark shows.
const quotedWidth = 72

// quoted returns the start of a statement, on one line.
func (spell speller) quoted(s ir.Stmt) string {
	text, _, continued := strings.Cut(strings.TrimSpace(string(s.At().Span.Text())), "\n")
	if assignment, ok := s.(*ir.Assign); ok && continued && !assignment.Compound {
		text = spell(assignment.Target) + " = " + spell(assignment.Value)
	} else if continued {
		text += " …"
	}
	return shortened(strings.Join(strings.Fields(text), " "), quotedWidth)
}

func shortened(text string, width int) string {
	if characters := []rune(text); len(characters) > width {
		return string(characters[:width-1]) + "…"
	}
	return text
}

func (n *nest) heading() string {
	outer := n.loops[0]
	text := cmp.Or(outer.Unit, "main program") + ": "
	switch share := percent(outer.Work); {
	case n.basis == measured && outer.Measured == nil:
		text += "cold"
	case n.basis == measured:
		text += share + " of the run"
	case n.basis == estimated && !strings.ContainsAny(share, "<>"):
		text += "about " + share + " of the work"
	default:
		text += share + " of the work"
	}
	if n.calledOnThreads {
		text += ", called on threads"
	}
	return text
}

func percent(share float64) string {
	switch {
	case 0.995 <= share && share < 0.9999:
		return ">99%"
	case share >= 0.0995 || share == 0:
		return fmt.Sprintf("%.0f%%", 100*share)
	case share >= 0.001:
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return "<0.1%"
}

func (l *listedLoop) headline() string {
	text := l.Verdict + " loop"
	if l.Index != "" {
		text += " over " + l.Index
	}
	if l.Unit != "" && l == l.nest.loops[0] {
		text += " in " + l.Unit
	}
	text += ": " + l.outcome()
	if l.idle() != "" {
		text += " (" + l.idle() + ")"
	}
	return text
}

func (l *listedLoop) outcome() string {
	if len(l.Actions) == 0 && l.inThreads {
		return "inside threads"
	}
	return cmp.Or(strings.Join(l.Actions, ", "), "unchanged")
}

type fact struct{ Label, Text string }

// facts lists the tests and variables of the new code.
func (l *listedLoop) facts() []fact {
	guard := l.Guard
	if guard == l.Condition {
		guard = ""
	}
	all := []fact{
		{"safe if", l.Condition}, {"guard", guard},
		{"private", strings.Join(l.Private, ", ")}, {"reduced", strings.Join(l.Reduced, ", ")},
	}
	if l.Measured != nil {
		all = append(l.Measured.facts(), all...)
	}
	for _, s := range l.Schedules {
		all = append(all, fact{"schedule", s.Summary()})
	}
	return slices.DeleteFunc(all, func(f fact) bool { return f.Text == "" })
}

// idle says why a loop that could have threads has none, unless that is plain.
func (l *listedLoop) idle() string {
	i := slices.IndexFunc(l.Reasons, func(r listedReason) bool { return r.kind == transform.Idle })
	if i >= 0 && !l.inThreads {
		return strings.TrimPrefix(l.Reasons[i].Message, "no threads: ")
	}
	return ""
}

// worthSaying leaves out the reasons that the headline and the facts have given, and gives a hint only once, after the
// last reason that it answers.
func (l *listedLoop) worthSaying() []listedReason {
	isSaid := func(r listedReason) bool { return r.kind != transform.Finding }
	reasons := slices.DeleteFunc(slices.Clone(l.Reasons), isSaid)
	for i, reason := range reasons {
		if slices.ContainsFunc(reasons[i+1:], func(later listedReason) bool { return later.Hint == reason.Hint }) {
			reasons[i].Hint = ""
		}
	}
	return reasons
}

func (r listedReason) details() string {
	var facts []string
	if r.Distance != 0 {
		facts = append(facts, fmt.Sprint("distance ", r.Distance))
	}
	if strings.Contains(r.Direction, ",") {
		facts = append(facts, "direction "+r.Direction)
	}
	if len(r.References) == 0 && len(r.Lines) > 1 {
		facts = append(facts, "also on "+counted(len(r.Lines)-1, "more line"))
	}
	if facts == nil {
		return ""
	}
	return " [" + strings.Join(facts, ", ") + "]"
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (r *Report) count(matches func(*listedLoop) bool) (count int) {
	for _, n := range r.nests {
		count += len(n.loops) - len(slices.DeleteFunc(slices.Clone(n.loops), matches))
	}
	return count
}

var verdicts = []transform.Verdict{transform.Parallel, transform.Conditional, transform.Partial, transform.Serial}

func (r *Report) summary() []string {
	lines := []string{"no loops"}
	if len(r.nests) > 0 {
		var tallies []string
		for _, verdict := range verdicts {
			if n := r.count(func(l *listedLoop) bool { return l.report.Verdict == verdict }); n > 0 {
				tallies = append(tallies, fmt.Sprint(n, " ", verdict))
			}
		}
		lines = []string{
			fmt.Sprintf("%s in %s: %s", counted(r.count(func(*listedLoop) bool { return true }), "loop"),
				counted(len(r.nests), "nest"), strings.Join(tallies, ", ")),
			fmt.Sprintf("%d on threads, %d with SIMD; %s of the %s work is in loops with threads",
				r.count(func(l *listedLoop) bool { return hasThreads(l.Actions) }),
				r.count(func(l *listedLoop) bool { return slices.Contains(l.Actions, "simd") }),
				percent(r.listing.Threaded), r.basis()),
		}
		lines = append(lines, r.provenance()...)
	}
	if n := r.count(func(l *listedLoop) bool { return l.Reordered }); n > 0 {
		lines = append(lines, "floating-point operations are reordered in "+counted(n, "loop")+
			"; --roundoff=0 forbids it")
	}
	if r.excluded > 0 {
		lines = append(lines, counted(r.excluded, "other loop")+" not selected")
	}
	return lines
}

// basis is where the shares of the work come from.
type basis string

const (
	estimated basis = "estimated"
	profiled  basis = "profiled"
	measured  basis = "measured"
)

func (r *Report) basis() basis {
	switch {
	case r.listing.Measured != nil:
		return measured
	case r.listing.Profiled:
		return profiled
	}
	return estimated
}

// provenance says what a run has shown, or how far to trust the figures without one.
func (r *Report) provenance() (lines []string) {
	if r.basis() == measured {
		return r.measuredSummary()
	}
	if most := r.listing.ThreadedIfLarge; most-r.listing.Threaded >= 0.01 {
		lines = append(lines, "that would be "+percent(most)+" at sizes large enough to pass every guard")
	}
	if r.basis() == estimated {
		lines = append(lines, "the shares are estimates that can be far off; restructure tune measures a run")
	}
	return lines
}
