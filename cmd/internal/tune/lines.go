package tune

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sort"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/tuning"
)

// This file finds the lines of the sources behind an address. Rewritten code has line markers that lead into the loop
// that it stands for, so one set of lines finds a loop's time in every version of the program.

// place is a line of a file, under the name that the trees have for that.
type place struct {
	path string
	line int
}

// extent is the lines of a span.
type extent struct {
	path        string
	first, last int
}

func extentOf(span ir.Span) extent {
	path, first := span.Presumed()
	return extent{path, first, span.LastLine()}
}

func (e extent) holds(p place) bool { return e.first <= p.line && p.line <= e.last && e.path == p.path }

// code is the addresses from start to end that belong to a line, or to a call on it that was inlined.
type code struct {
	start, end uint64
	place      place
}

// layout says which files hold the statements of a program.
type layout struct {
	// paths are those of the trees.
	paths []string
	// includers has, for a file that routines include, the lines on which they do.
	includers map[string][]place
}

// includerNear returns the line that includes a file, if any does. Of several, it is the nearest to some other code.
func (l layout) includerNear(path string, near place) (includer place, found bool) {
	distance := func(p place) int {
		if p.path != near.path {
			return math.MaxInt
		}
		return max(p.line-near.line, near.line-p.line)
	}
	sites := l.includers[path]
	if len(sites) == 0 {
		return place{}, false
	}
	return slices.MinFunc(sites, func(a, b place) int { return cmp.Compare(distance(a), distance(b)) }), true
}

// lineTable is the debugging information of one program.
type lineTable struct {
	layout
	// rows are in the order of their addresses, and calls from the outside in. An include counts as an inlined call.
	rows, calls []code
	// named caches the path that each of the compiler's names stands for.
	named map[string]string
	found map[uint64][]place
}

func readLineTable(executable string, files layout) (*lineTable, error) {
	t := &lineTable{layout: files, named: map[string]string{}, found: map[uint64][]place{}}
	if err := t.read(executable); err != nil {
		return nil, fmt.Errorf("cannot read the line numbers of the program that was built: %w", err)
	}
	slices.SortFunc(t.rows, func(a, b code) int { return cmp.Compare(a.start, b.start) })
	return t, nil
}

func (t *lineTable) read(executable string) error {
	file, err := elf.Open(executable)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := file.DWARF()
	if err != nil {
		return err
	}
	var files []*dwarf.LineFile
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		switch {
		case entry == nil:
			return err
		case entry.Tag == dwarf.TagCompileUnit:
			files, err = t.addRows(data, entry)
		case entry.Tag == dwarf.TagInlinedSubroutine:
			err = t.addCall(data, entry, files)
		}
		if err != nil {
			return err
		}
	}
}

// addRows reads the lines of one compilation, and returns its files.
func (t *lineTable) addRows(data *dwarf.Data, unit *dwarf.Entry) ([]*dwarf.LineFile, error) {
	rows, err := data.LineReader(unit)
	if rows == nil {
		return nil, err
	}
	previous := dwarf.LineEntry{EndSequence: true}
	var lastOwn place
	for row := previous; rows.Next(&row) == nil; previous = row {
		if previous.EndSequence || previous.File == nil {
			continue
		}
		at := t.placeOf(previous.File, previous.Line)
		includer, isIncluded := t.includerNear(at.path, lastOwn)
		if !isIncluded && at.path != "" {
			lastOwn = at
		}
		if previous.Address < row.Address {
			t.rows = append(t.rows, code{previous.Address, row.Address, at})
		}
		if isIncluded {
			t.calls = append(t.calls, code{previous.Address, row.Address, includer})
		}
	}
	return rows.Files(), nil
}

func (t *lineTable) addCall(data *dwarf.Data, call *dwarf.Entry, files []*dwarf.LineFile) error {
	file, hasFile := call.Val(dwarf.AttrCallFile).(int64)
	line, _ := call.Val(dwarf.AttrCallLine).(int64)
	if !hasFile || file < 0 || file >= int64(len(files)) || files[file] == nil {
		return nil
	}
	ranges, err := data.Ranges(call)
	for _, r := range ranges {
		t.calls = append(t.calls, code{r[0], r[1], t.placeOf(files[file], int(line))})
	}
	return err
}

// placeOf takes the path that agrees best with a compiler's, which may start in a temporary folder.
func (t *lineTable) placeOf(file *dwarf.LineFile, line int) place {
	path, known := t.named[file.Name]
	if !known {
		best := 0
		for _, candidate := range t.paths {
			absolute, _ := filepath.Abs(candidate) // without a working folder, nothing would have run
			if shared := tuning.SharedEnding(absolute, file.Name); shared > best {
				path, best = candidate, shared
			}
		}
		t.named[file.Name] = path
	}
	return place{path, line}
}

// placesAt returns the line of an address, and then those of the calls that it was inlined into.
func (t *lineTable) placesAt(address uint64) []place {
	places, known := t.found[address]
	if known {
		return places
	}
	if i := sort.Search(len(t.rows), func(i int) bool { return t.rows[i].start > address }) - 1; i >= 0 {
		if address < t.rows[i].end {
			places = append(places, t.rows[i].place)
		}
	}
	for _, call := range slices.Backward(t.calls) {
		if call.start <= address && address < call.end {
			places = append(places, call.place)
		}
	}
	t.found[address] = places
	return places
}
