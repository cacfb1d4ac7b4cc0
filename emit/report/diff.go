package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/highlight"
	"github.com/restructure/restructure/transform"
)

const contextLines = 3

// ANSI colours, as git uses them.
const (
	bold  = "\x1b[1m"
	red   = "\x1b[31m"
	green = "\x1b[32m"
	cyan  = "\x1b[36m"
	reset = "\x1b[m"
)

// Changes returns a unified diff that `patch -p0` applies to the file at path, or
// nothing if the file does not change. Each hunk is headed by what was done in it.
func Changes(result *transform.Result, path string, colour bool) []byte {
	titleOf := func(hunk []diffLine) string { return title(result, hunk) }
	return unified(path, compareRewritten(result, compareLines), colour, titleOf)
}

func unified(path string, lines []diffLine, colour bool, titleOf func(hunk []diffLine) string) []byte {
	if !slices.ContainsFunc(lines, isChanged) {
		return nil
	}
	out := diffWriter{colour: colour}
	out.line(bold, "--- "+headerName(path)+"\n")
	out.line(bold, "+++ "+headerName(path)+"\n")
	for _, hunk := range hunks(removalsFirst(lines)) {
		out.hunk(hunk, titleOf(hunk))
	}
	return out.Bytes()
}

// removalsFirst orders each run of changes as diff does.
func removalsFirst(lines []diffLine) []diffLine {
	for start := 0; start < len(lines); start++ {
		end := start
		for end < len(lines) && isChanged(lines[end]) {
			end++
		}
		slices.SortStableFunc(lines[start:end], func(a, b diffLine) int { return int(b.sign) - int(a.sign) })
		start = end
	}
	return numbered(lines)
}

// hunks returns the changed lines in groups, with their context.
func hunks(lines []diffLine) (groups [][]diffLine) {
	for i := 0; i < len(lines); i++ {
		if lines[i].sign != ' ' {
			end := hunkEnd(lines, i)
			groups = append(groups, lines[max(i-contextLines, 0):end])
			i = end - 1
		}
	}
	return groups
}

// hunkEnd returns the end of the hunk whose first change is at start.
func hunkEnd(lines []diffLine, start int) int {
	changed := start
	for i := start; i < len(lines) && i-changed <= 2*contextLines+1; i++ {
		if lines[i].sign != ' ' {
			changed = i
		}
	}
	return min(changed+1+contextLines, len(lines))
}

// headerName quotes a path that patch would otherwise misread.
func headerName(path string) string {
	if !strings.ContainsFunc(path, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' || r == 0x7f }) {
		return path
	}
	quoted := []byte{'"'}
	for _, c := range []byte(path) {
		if c < ' ' || c == '"' || c == '\\' || c == 0x7f {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

type diffWriter struct {
	bytes.Buffer
	colour bool
}

func (w *diffWriter) hunk(lines []diffLine, title string) {
	old, new := lines[len(lines)-1].after()
	header := fmt.Sprintf("@@ -%s +%s @@ %s",
		lineRange(lines[0].old, old), lineRange(lines[0].new, new), highlight.Printable(title))
	w.line(cyan, strings.TrimSpace(header)+"\n")
	for _, line := range lines {
		text, ended := strings.CutSuffix(line.text, "\n")
		colour := ""
		switch line.sign {
		case '-':
			colour = red
		case '+':
			colour = green
		}
		w.line(colour, string(line.sign)+text+"\n")
		if !ended {
			w.line("", "\\ No newline at end of file\n")
		}
	}
}

func lineRange(before, through int) string {
	if through == before {
		return fmt.Sprintf("%d,0", before)
	}
	return fmt.Sprintf("%d,%d", before+1, through-before)
}

func (w *diffWriter) line(colour, text string) {
	if w.colour && colour != "" {
		visible := strings.TrimRight(text, "\r\n")
		text = colour + visible + reset + text[len(visible):]
	}
	w.WriteString(text)
}
