package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/restructure/restructure/emit/internal/writer"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/machine"
)

// AnnotatedListing returns a listing in the manner of Power Fortran's .l file: the
// numbered source with a bracket along each loop, the reasons, and a table of the loops.
// The back end's schedules, if any are given, join the reasons.
func AnnotatedListing(result *transform.Result, schedules ...machine.Schedule) []byte {
	loops := bracketsOf(result)
	for _, s := range schedules {
		for i, loop := range slices.Backward(loops) {
			if s.Path == result.File.Source.Path && loop.first <= s.Line && s.Line <= loop.last {
				if !slices.Contains(loop.notes, s.Summary()) {
					loops[i].notes = append(loop.notes, s.Summary())
				}
				break
			}
		}
	}
	width := len("Do Loops")
	for _, loop := range loops {
		width = max(width, loop.Depth+1)
	}
	var out bytes.Buffer
	fmt.Fprintf(&out, "restructure: listing of %s\n\n%-8s %-*s %5s\n",
		result.File.Source.Path, "Actions", width, "Do Loops", "Line")
	var open []bracket
	number, next := 0, 0
	for line := range bytes.Lines(result.File.Source.Text) {
		number++
		var codes []string
		for ; next < len(loops) && loops[next].first <= number; next++ {
			open = append(open, loops[next])
			codes = append(codes, loops[next].codes()...)
		}
		margin := bytes.Repeat([]byte(" "), width)
		for _, loop := range open {
			loop.draw(margin, number)
		}
		open = slices.DeleteFunc(open, func(loop bracket) bool { return loop.last <= number })
		row := fmt.Appendf(nil, "%-8s %s %5d  %s", strings.Join(slices.Compact(codes), " "), margin, number, line)
		out.Write(append(bytes.TrimRight(row, " \r\n"), '\n'))
	}
	out.WriteString(abbreviations)
	out.WriteString("\nFootnotes\n")
	for _, loop := range loops {
		for _, note := range loop.notes {
			fmt.Fprintf(&out, "%6d: %s\n", loop.first, note)
		}
	}
	out.WriteString("\nLoop Summary\n")
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Loop#\tFrom\tTo\tUnit\tIndex\tStatus")
	for i, loop := range loops {
		index := "-"
		if loop.Index != nil {
			index = loop.Index.Name
		}
		fmt.Fprintf(table, "%d\t%d\t%d\t%s\t%s\t%s\n", i+1, loop.first, loop.last, loop.unit, index, loop.status())
	}
	table.Flush()
	return out.Bytes()
}

const abbreviations = `
Abbreviations Used
  C    concurrentized
  V    vectorized
  SO   transformed in another way
  DD   held back by a data dependence or a side effect
  NO   not optimized
`

// bracket is a loop and the lines that it spans.
type bracket struct {
	*transform.LoopReport
	unit        string
	first, last int
	notes       []string
}

// bracketsOf leaves out the loops of included files, whose lines are not listed.
func bracketsOf(result *transform.Result) []bracket {
	var loops []bracket
	source, syntax := result.File.Source, writer.For(result.File)
	for _, r := range result.Routines {
		for _, report := range r.Loops {
			span := report.Stmt.At().Span
			if span.Source != source {
				continue
			}
			loop := bracket{LoopReport: report, unit: r.Routine.Name, first: span.Line()}
			spell := speller(syntax.Speller(r.Routine))
			loop.last, _ = source.Position(max(span.End-1, span.Start))
			if report.Verdict == transform.Conditional {
				loop.notes = append(loop.notes, "safe if "+spell.phrase(report.Condition))
			}
			for _, reason := range report.Reasons {
				loop.notes = append(loop.notes, spell.phrase(reason.Message))
			}
			loops = append(loops, loop)
		}
	}
	slices.SortStableFunc(loops, func(a, b bracket) int { return cmp.Compare(a.first, b.first) })
	return loops
}

func (b bracket) draw(margin []byte, line int) {
	column := margin[b.Depth-1:]
	if line == b.first || line == b.last {
		copy(column, "+"+strings.Repeat("-", len(column)))
	} else {
		column[0] = '!'
	}
}

func (b bracket) codes() []string {
	var codes []string
	for _, action := range b.Actions {
		codes = append(codes, cmp.Or(actionCodes[action], "SO"))
	}
	if b.Verdict <= transform.Partial {
		codes = append(codes, "DD")
	}
	if codes == nil {
		return []string{"NO"}
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

func (b bracket) status() string {
	switch {
	case slices.Contains(b.Actions, "threads"):
		return "concurrentized"
	case len(b.Actions) > 0:
		return strings.Join(b.Actions, ", ")
	case b.Verdict == transform.Serial:
		return "serial"
	}
	return b.Verdict.String() + ", left unchanged"
}

// actionCodes are SGI's letters for the actions that are more than scalar optimization.
var actionCodes = map[string]string{"threads": "C", "simd": "V"}
