package report

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/emit/internal/writer"
	"github.com/restructure/restructure/transform"
)

// diffLine is a line of either version, with the number of lines of each that precede it.
type diffLine struct {
	sign     byte
	text     string
	old, new int
}

func isChanged(line diffLine) bool { return line.sign != ' ' }

// compareRewritten compares a file with its rewritten text one patch at a time,
// so that no line is paired with its twin in another loop.
func compareRewritten(result *transform.Result, compare func(before, after []byte) []diffLine) (lines []diffLine) {
	text := result.File.Source.Text
	patches := writer.Patches(writer.For(result.File), result)
	slices.SortStableFunc(patches, func(a, b splice.Patch) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	// The text from start to end has become rewritten.
	var start, end int
	var rewritten []byte
	flush := func(at int) {
		lines = append(lines, compare(text[start:at], append(rewritten, text[end:at]...))...)
		start = at
		end = at
		rewritten = nil
	}
	for _, p := range patches {
		if p.Start < end {
			continue // as in splice.Apply
		}
		line := bytes.LastIndexByte(text[:p.Start], '\n') + 1
		if line > end || line == end && bytes.HasSuffix(rewritten, []byte("\n")) {
			flush(line)
		}
		rewritten = append(append(rewritten, text[end:p.Start]...), p.Text...)
		end = p.End
	}
	flush(len(text))
	return numbered(lines)
}

// numbered counts the lines before each line.
func numbered(lines []diffLine) []diffLine {
	old, new := 0, 0
	for i := range lines {
		lines[i].old = old
		lines[i].new = new
		old, new = lines[i].after()
	}
	return lines
}

func compareLines(before, after []byte) []diffLine {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // a deadline would tie the output to the machine's speed
	a, b, texts := differ.DiffLinesToRunes(string(before), string(after))
	var lines []diffLine
	for _, diff := range differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), texts) {
		for text := range strings.Lines(diff.Text) {
			lines = append(lines, diffLine{sign: "- +"[diff.Type-diffmatchpatch.DiffDelete], text: text})
		}
	}
	return numbered(lines)
}

// compareWords is compareLines without regard to the amount of white space.
func compareWords(before, after []byte) []diffLine {
	squeezed := func(text []byte) (lines []byte) {
		for line := range bytes.Lines(text) {
			lines = append(append(lines, bytes.Join(bytes.Fields(line), []byte(" "))...), '\n')
		}
		return lines
	}
	return compareLines(squeezed(before), squeezed(after))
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
