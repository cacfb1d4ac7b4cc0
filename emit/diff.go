package emit

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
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

// diffLine is a line of either version, with the number of lines of each that precede it.
type diffLine struct {
	sign     byte
	text     string
	old, new int
}

// Diff returns a unified diff that `patch -p0` applies to the file at path, or
// nothing if the versions are the same.
func Diff(path string, before, after []byte, colour bool) []byte {
	if bytes.Equal(before, after) {
		return nil
	}
	out := diffWriter{colour: colour}
	out.line(bold, "--- "+headerName(path)+"\n")
	out.line(bold, "+++ "+headerName(path)+"\n")
	lines := compareLines(before, after)
	for i := 0; i < len(lines); i++ {
		if lines[i].sign != ' ' {
			end := hunkEnd(lines, i)
			out.hunk(lines[max(i-contextLines, 0):end])
			i = end - 1
		}
	}
	return out.Bytes()
}

func compareLines(before, after []byte) []diffLine {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // a deadline would tie the output to the machine's speed
	a, b, texts := differ.DiffLinesToRunes(string(before), string(after))
	var lines []diffLine
	var next diffLine
	for _, diff := range differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), texts) {
		for text := range strings.Lines(diff.Text) {
			next.sign, next.text = "- +"[diff.Type-diffmatchpatch.DiffDelete], text
			lines = append(lines, next)
			next.old, next.new = next.after()
		}
	}
	return lines
}

// after counts the lines of each version up to and including l.
func (l diffLine) after() (old, new int) {
	switch l.sign {
	case '-':
		return l.old + 1, l.new
	case '+':
		return l.old, l.new + 1
	}
	return l.old + 1, l.new + 1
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

func (w *diffWriter) hunk(lines []diffLine) {
	old, new := lines[len(lines)-1].after()
	w.line(cyan, fmt.Sprintf("@@ -%s +%s @@\n", lineRange(lines[0].old, old), lineRange(lines[0].new, new)))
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
