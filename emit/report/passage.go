package report

import (
	"bytes"
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/highlight"
	"github.com/restructure/restructure/emit/internal/writer"
	"github.com/restructure/restructure/parse/ir"
)

// passage is the lines from start to end of a file's comparison with its rewritten text.
type passage struct {
	start, end int
	// nest is nil for a change outside the loops.
	nest *nest
}

// comparison is a file beside its rewritten text. A line that is only indented
// otherwise counts as unchanged.
type comparison struct {
	lines         []diffLine
	before, after [][]highlight.Piece
	// position finds each of the original's lines, counted from 0, in lines.
	position []int
	// isFallback marks the new lines, counted from 0, that repeat a guarded loop as it was.
	isFallback map[int]bool
}

func newComparison(file *listedFile) *comparison {
	original := file.result.File.Source.Text
	rewritten := writer.Source(file.result)
	c := &comparison{lines: compareRewritten(file.result, compareWords), isFallback: map[int]bool{}}
	c.before = highlight.Lines(string(original), file.result.File)
	c.after = c.before
	if !bytes.Equal(original, rewritten) {
		c.after = highlight.Lines(string(rewritten), file.result.File)
	}
	c.locate()
	for _, loop := range file.Loops {
		if loop.Guard != "" && loop.Path == "" {
			c.preferNewCode(c.position[loop.Line-1], c.position[loop.LastLine-1]+1)
		}
	}
	return c
}

func (c *comparison) locate() {
	c.position = c.position[:0]
	for i, line := range c.lines {
		if line.sign != '+' {
			c.position = append(c.position, i)
		}
	}
}

// preferNewCode sets a guarded loop beside its new version, where the shortest
// diff sets it beside its own copy and leaves nothing to compare.
func (c *comparison) preferNewCode(start, end int) {
	for start > 0 && c.lines[start-1].sign == '+' && !strings.Contains(c.lines[start].text, ir.Marker) {
		start--
	}
	for end < len(c.lines) && c.lines[end].sign == '+' && !strings.Contains(c.lines[end].text, ir.Marker) {
		end++
	}
	var old, new strings.Builder
	for _, line := range c.lines[start:end] {
		if line.sign != '+' {
			old.WriteString(line.text)
		}
		if line.sign != '-' {
			new.WriteString(line.text)
		}
	}
	// The copy's first line differs if it takes up where the new code stopped.
	_, body, _ := strings.Cut(old.String(), "\n")
	headerEnd := strings.LastIndex(new.String(), "\n"+body)
	if body == "" || headerEnd < 0 {
		return
	}
	fallback := strings.LastIndexByte(new.String()[:headerEnd], '\n') + 1
	if fallback == 0 {
		return
	}
	lines := compareLines([]byte(old.String()), []byte(new.String()[:fallback]))
	firstKept := len(lines)
	for text := range strings.Lines(new.String()[fallback:]) {
		lines = append(lines, diffLine{sign: '+', text: text})
	}
	c.lines = numbered(slices.Replace(c.lines, start, end, lines...))
	for _, line := range c.lines[start+firstKept:][:strings.Count(old.String(), "\n")] {
		c.isFallback[line.new] = true
	}
	c.locate()
}

// passages gives each nest its lines and the changes next to them, and then makes
// passages of the changes that are left, so that the page shows every one.
func (c *comparison) passages(nests []*nest) (all []passage) {
	shown := 0
	showRest := func(end int) {
		for _, hunk := range hunks(c.lines[shown:max(end, shown)]) {
			start := shown + slices.Index(c.lines[shown:], hunk[0])
			all = append(all, passage{start: start, end: start + len(hunk)})
		}
	}
	for i, n := range nests {
		loop := n.loops[0]
		if loop.Path != "" {
			all = append(all, passage{nest: n})
			continue
		}
		p := passage{c.position[loop.Line-1], c.position[loop.LastLine-1] + 1, n}
		for p.start > shown && isChanged(c.lines[p.start-1]) {
			p.start--
		}
		var next *nest
		if i+1 < len(nests) && nests[i+1].loops[0].Path == "" {
			next = nests[i+1]
		}
		p.end = c.extended(p.end, n, next)
		showRest(p.start)
		all = append(all, p)
		shown = max(shown, p.end)
	}
	showRest(len(c.lines))
	return all
}

// extended moves a nest's end past the changes that follow it, up to those that open the next nest.
func (c *comparison) extended(end int, n, next *nest) int {
	last := end
	for last < len(c.lines) && isChanged(c.lines[last]) {
		last++
	}
	if next == nil || c.position[next.loops[0].Line-1] > last {
		return last
	}
	// Nests that share a line are each shown with it.
	last = max(c.position[next.loops[0].Line-1], end)
	if !n.isChanged() {
		return end
	}
	if i := slices.IndexFunc(c.lines[end:last], opensNewCode); i >= 0 && next.isChanged() {
		return end + i
	}
	return last
}

func opensNewCode(line diffLine) bool {
	text := strings.ToLower(line.text)
	isDirective := strings.Contains(text, "$omp") || strings.Contains(text, "pragma omp")
	return line.sign == '+' && (strings.Contains(text, ir.Marker) || isDirective && !strings.Contains(text, "omp end"))
}

func (n *nest) isChanged() bool {
	return slices.ContainsFunc(n.loops, func(l *listedLoop) bool { return len(l.Actions) > 0 })
}

// row is a line of each version. A side without one has the Number 0.
type row struct{ Old, New cell }

type cell struct {
	Number            int
	Pieces            []highlight.Piece
	Changed, Fallback bool
	// ID is set on a line that remarks link to, and Conflict if it holds a loop back.
	ID       string
	Conflict bool
}

// rows sets the removed lines of a passage beside those that replace them.
func (c *comparison) rows(p passage) (rows []row) {
	// The next removed or added line goes to the first row with room for it.
	removed, added := 0, 0
	put := func(at *int) *row {
		*at++
		if *at > len(rows) {
			rows = append(rows, row{})
		}
		return &rows[*at-1]
	}
	for _, line := range c.lines[p.start:p.end] {
		if line.sign == ' ' {
			removed = len(rows)
			added = len(rows)
		}
		if line.sign != '+' {
			put(&removed).Old = cell{Number: line.old + 1, Pieces: c.before[line.old], Changed: isChanged(line)}
		}
		if line.sign != '-' {
			put(&added).New = cell{
				Number: line.new + 1, Pieces: c.after[line.new],
				Changed: isChanged(line), Fallback: c.isFallback[line.new],
			}
		}
	}
	return rows
}

// stretch is a run of rows, which is Folded away if it is long and dull.
type stretch struct {
	Rows   []row
	Folded bool
}

// leastFolded is the fewest rows that are worth a click.
const leastFolded = 12

func folded(rows []row) (stretches []stretch) {
	matters := func(r row) bool { return r.Old.Changed || r.New.Changed && !r.New.Fallback || r.Old.ID != "" }
	open := 0
	for i := 0; i < len(rows); i++ {
		end := i
		for end < len(rows) && !matters(rows[end]) {
			end++
		}
		if first, last := i+contextLines, end-contextLines; last-first >= leastFolded {
			stretches = append(stretches, stretch{Rows: rows[open:first]}, stretch{rows[first:last], true})
			open = last
		}
		i = end
	}
	return append(stretches, stretch{Rows: rows[open:]})
}
