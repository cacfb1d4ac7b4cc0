package report

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// Profile holds how often each line of a program ran. The zero Profile is empty.
type Profile struct{ files []profiledFile }

type profiledFile struct {
	path string
	// text is the source as it was profiled, and counts is -1 for a line without code.
	text   []byte
	counts []float64
}

// Add reads the text that gcov writes to a .gcov file, or with -t for several files.
func (p *Profile) Add(gcov []byte) error {
	known := len(p.files)
	for line := range strings.Lines(string(gcov)) {
		count, rest, _ := strings.Cut(line, ":")
		position, text, _ := strings.Cut(rest, ":")
		number, err := strconv.Atoi(strings.TrimSpace(position))
		if path, ok := strings.CutPrefix(text, "Source:"); ok && err == nil && number == 0 {
			p.files = append(p.files, profiledFile{path: strings.TrimSpace(path)})
		} else if err == nil && len(p.files) > known {
			p.files[len(p.files)-1].add(number, strings.TrimSpace(count), text)
		}
	}
	if len(p.files) == known {
		return errors.New("this is not what gcov writes; " +
			"run gcov on the .gcda files, and give the .gcov files or their folder")
	}
	return nil
}

// countUnits are those of gcov --human-readable.
var countUnits = strings.NewReplacer("k", "e3", "M", "e6", "G", "e9", "T", "e12", "P", "e15",
	"*", "", "#####", "0", "=====", "0")

func (f *profiledFile) add(number int, count, text string) {
	if number != len(f.counts)+1 {
		return // a heading, or a line that is listed again for one of its functions
	}
	runs, err := strconv.ParseFloat(countUnits.Replace(count), 64)
	if err != nil {
		runs = -1
	}
	f.text = append(f.text, text...)
	f.counts = append(f.counts, runs)
}

// Covers reports whether the profile has counts for a file.
func (p *Profile) Covers(source *ir.Source) bool { return len(p.countsOf(source).byLine) > 0 }

// lineCounts is the profile of one file.
type lineCounts struct {
	source *ir.Source
	byLine map[int]float64
}

// countsOf adds up the profiles whose paths agree best with the source's. Lines
// are matched by their text, so that a profile outlives small edits.
func (p *Profile) countsOf(source *ir.Source) lineCounts {
	counts := lineCounts{source, map[int]float64{}}
	if p == nil {
		return counts
	}
	best := 1
	for _, f := range p.files {
		best = max(best, commonEnding(f.path, source.Path))
	}
	for _, f := range p.files {
		if commonEnding(f.path, source.Path) < best {
			continue
		}
		for _, line := range compareWords(f.text, source.Text) {
			if line.sign == ' ' && f.counts[line.old] >= 0 {
				counts.byLine[line.new+1] += f.counts[line.old]
			}
		}
	}
	return counts
}

// commonEnding counts the last elements that two paths share.
func commonEnding(a, b string) (count int) {
	first := strings.Split(filepath.Clean(a), "/")
	second := strings.Split(filepath.Clean(b), "/")
	for count < min(len(first), len(second)) && first[len(first)-1-count] == second[len(second)-1-count] {
		count++
	}
	return count
}

// of returns the count of a statement's first line with code, or else fallback.
func (c lineCounts) of(s ir.Stmt, fallback float64) float64 {
	if span := s.At().Span; span.Source == c.source {
		for line, last := span.Line(), lastLine(span); line <= last; line++ {
			if count, ok := c.byLine[line]; ok {
				return count
			}
		}
	}
	return fallback
}
