package splice

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// Numbering is a language's way to say where a line came from.
type Numbering struct {
	// Directive stands before the line number and the file name.
	Directive string
	// Gaps returns a test for the line starts of text where a directive may go.
	Gaps func(text string) func(offset int) bool
}

// place is a file name, in quotes, and a line: where a compiler takes itself to be.
type place struct {
	file string
	line int
}

var (
	lineMarker = regexp.MustCompile(`^[ \t]*#[ \t]*(?:line[ \t]+)?([0-9]+)(?:[ \t]+("(?:[^"\\]|\\.)*"))?`)
	armEnd     = regexp.MustCompile(`^[ \t]*#[ \t]*(?:el|endif)`)
	escaper    = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
)

// after returns the place of the line that follows one.
func (p place) after(line string) place {
	if !strings.Contains(line, "#") {
		return place{p.file, p.line + 1}
	}
	match := lineMarker.FindStringSubmatch(line)
	if match == nil {
		return place{p.file, p.line + 1}
	}
	if p.line, _ = strconv.Atoi(match[1]); match[2] != "" {
		p.file = match[2]
	}
	return p
}

// Apply is like the function [Apply] on a whole file, and adds line markers. New
// lines get the number of the line that they are most like.
func (n Numbering) Apply(source *ir.Source, patches []Patch) []byte {
	tracer := newTracer(source)
	text, stretches := stitch(source.Text, patches)
	isGap, eol := n.Gaps(text), LineEnd(source.Text)
	var out []byte
	var here place
	offset, markers := 0, 0
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " \t")
		first := offset + len(line) - len(content)
		for len(stretches) > 1 && stretches[1].at <= first {
			stretches = stretches[1:]
		}
		if from := tracer.trace(stretches[0], first, line); from != here && isGap(offset) {
			out = fmt.Appendf(out, "%s %d %s%s", n.Directive, from.line, from.file, eol)
			here = from
			markers++
		}
		// A compiler takes a byte order mark only at the very start.
		out = append(out, strings.TrimPrefix(line, "\ufeff")...)
		if here, offset = here.after(line), offset+len(line); markers > 1 && armEnd.MatchString(line) {
			here = place{} // the last marker may be in an arm that was skipped
		}
	}
	return out
}

// stretch is a part of the output that starts at an offset, and copies or
// replaces the source from start to end.
type stretch struct {
	at, start, end int
	copied         bool
}

func stitch(source []byte, patches []Patch) (string, []stretch) {
	var text []byte
	var stretches []stretch
	start := 0
	for _, p := range append(ordered(patches), Patch{Start: len(source), End: len(source)}) {
		if p.Start >= start {
			stretches = append(stretches, stretch{len(text), start, p.Start, true}, stretch{len(text) + p.Start - start, p.Start, p.End, false})
			text, start = append(append(text, source[start:p.Start]...), p.Text...), p.End
		}
	}
	return string(text), stretches
}

// tracer finds the line of the source behind a line of the output. It counts lines from 0.
type tracer struct {
	source *ir.Source
	lines  []string
	places []place
	last   int
}

func newTracer(source *ir.Source) *tracer {
	t := &tracer{source: source, lines: slices.Collect(strings.Lines(string(source.Text)))}
	t.places = []place{{`"` + escaper.Replace(source.Path) + `"`, 1}}
	for i, line := range t.lines {
		t.places = append(t.places, t.places[i].after(line))
	}
	return t
}

func (t *tracer) lineAt(offset int) int {
	line, _ := t.source.Position(offset)
	return line - 1
}

// reach bounds the search for a line's original, to keep it linear.
const reach = 400

func (t *tracer) trace(s stretch, offset int, line string) place {
	first, last := t.lineAt(s.start), t.lineAt(max(s.end-1, s.start))
	switch {
	case s.copied:
		t.last = t.lineAt(s.start + offset - s.at)
	case s.start == s.end: // new declarations, or a clone of the routine above
		t.last = t.mostLike(line, max(first-reach, 0), first, first)
	default:
		t.last = t.mostLike(line, first, last, first)
	}
	return t.places[t.last]
}

// mostLike returns the line from first to last that shares the most words with
// text, and of equals the next after the last one found.
func (t *tracer) mostLike(text string, first, last, fallback int) int {
	words, best, score := Words(text), fallback, 0.5
	count, from := min(last, len(t.lines)-1)-first+1, max(t.last+1-first, 0)
	for k := 0; k < min(count, reach) && score < 1; k++ {
		i := first + (from+k)%count
		if likeness := likeness(words, Words(t.lines[i])); likeness > score {
			best, score = i, likeness
		}
	}
	return best
}

// likeness is Dice's coefficient. It uses up b.
func likeness(a, b []string) float64 {
	shared := 0
	for _, word := range a {
		if i := slices.Index(b, word); i >= 0 {
			b[i] = ""
			shared++
		}
	}
	return float64(2*shared) / float64(max(len(a)+len(b), 1))
}
