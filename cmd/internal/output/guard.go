package output

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/parse/ir"
)

// Target is a file that a command is to write.
type Target struct {
	Path string
	// IsSource is set for source text, which may replace an earlier copy of itself.
	IsSource bool
}

// Refusal says why a target will not be written. The fault is in the command line.
type Refusal struct{ Path, Why string }

func (r *Refusal) Error() string {
	return fmt.Sprintf("%s %s, and will not be overwritten", r.Path, r.Why)
}

// Check refuses a target that is one of the inputs, under any name, or that would turn a source into something else.
func Check(targets []Target, inputs []string) error {
	if found := firstAmong(targets, inputs); found != "" {
		return &Refusal{found, "is an input"}
	}
	for _, t := range targets {
		actual, err := filepath.EvalSymlinks(t.Path)
		if err == nil && !t.IsSource && (hasSourceSuffix(t.Path) || hasSourceSuffix(actual)) && !IsBinary(actual) {
			return &Refusal{t.Path, "is a source"}
		}
	}
	return nil
}

// CheckIncludes refuses a target that one of the files includes.
func CheckIncludes(targets []Target, files ...*ir.File) error {
	included := map[string]bool{}
	for _, file := range files {
		for _, include := range file.Includes {
			included[include.Source.Path] = true
		}
	}
	if found := firstAmong(targets, slices.Collect(maps.Keys(included))); found != "" {
		return &Refusal{found, "is included by an input"}
	}
	return nil
}

// firstAmong returns the first target that is the same file as one of the paths, or "".
func firstAmong(targets []Target, paths []string) string {
	bySize := map[int64][]fs.FileInfo{}
	for _, path := range paths {
		if path == "-" {
			path = "/dev/stdin"
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			bySize[info.Size()] = append(bySize[info.Size()], info)
		}
	}
	for _, t := range targets {
		info, err := os.Stat(t.Path)
		isSame := func(other fs.FileInfo) bool { return os.SameFile(info, other) }
		if err == nil && slices.ContainsFunc(bySize[info.Size()], isSame) {
			return t.Path
		}
	}
	return ""
}

// otherSuffixes are those of sources, besides the ones that gcc takes for C, Fortran or a header.
// Assembly and x.m are left out, since we write them.
var otherSuffixes = strings.Fields(".f77 .F77 .f18 .F18 .inc .INC .fh .fi .cc .cpp .cxx .c++ .C")

func hasSourceSuffix(path string) bool {
	kind := gcc.Args{}.KindOf(gcc.Operand(path))
	return kind != gcc.LinkerInput && kind != gcc.OtherSource || slices.Contains(otherSuffixes, filepath.Ext(path))
}

// IsBinary reports whether a regular file starts as an object or a program does, and no source could.
func IsBinary(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 64)
	n, _ := file.Read(start) // what cannot be read counts as text
	return slices.Contains(start[:n], 0)
}
