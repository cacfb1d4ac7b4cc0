package sgi

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/emit/report"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/machine"
)

// Parallel reports whether the command line asks for SGI's kind of parallel program.
func (f *Flags) Parallel() bool { return f.automatic || f.manual }

// Reading returns what the readers need to know. Only SGI's parallelizer takes IVDEP
// for a promise about threads: elsewhere it stands above loops that read ahead.
func (f *Flags) Reading() parse.SGIOptions {
	options := f.Directives
	options.CrayIvdep = options.CrayIvdep || !f.automatic
	return options
}

// Decide changes o as the flags say, but leaves alone what our own flags have set.
func (f *Flags) Decide(o *transform.Options, roundoffIsSet, minWorkIsSet bool) {
	switch given := max(f.optRoundoff, f.kapRoundoff); {
	case roundoffIsSet:
	case given >= 0:
		o.Roundoff = given
	case f.automatic && f.level >= 3:
		o.Roundoff = 2
	case f.automatic:
		o.Roundoff = 0
	}
	if f.minWork >= 0 && !minWorkIsSet {
		o.MinWork = int64(f.minWork)
	}
	o.NoParallel = o.NoParallel || f.serial || !f.automatic && (f.manual || f.scalarOnly)
	o.AssumeAliasing = o.AssumeAliasing || f.aliasing
	o.SkipReports = o.SkipReports && !f.list
}

// f77Defaults make gfortran take what SGI's f77 takes unasked.
var f77Defaults = []string{"-std=legacy", "-fallow-invalid-boz", "-fcray-pointer", "-fd-lines-as-comments"}

// Equivalents returns the flags that give a compiler of the language the same wishes.
// They go first, so that the user's own have the last word.
func (f *Flags) Equivalents(language ir.Language) []string {
	switch {
	case language == ir.C:
		return slices.Concat(f.both, f.c)
	case f.Parallel():
		return slices.Concat(f77Defaults, f.both, f.fortran)
	}
	return slices.Concat(f.both, f.fortran)
}

// Remarks returns a line for the flags that were harmless to drop, and one for those that were not.
func (f *Flags) Remarks() string {
	var text string
	if len(f.meaningless) > 0 {
		text += "restructure: note: ignored, with no meaning here: " + strings.Join(f.meaningless, " ") + "\n"
	}
	if f.unmet != nil {
		text += "restructure: warning: ignored, although the program may depend on it: " + strings.Join(f.unmet, " ") + "\n"
	}
	return text
}

// File is a listing or a transformed source, for the working directory.
type File struct {
	Path   string
	Text   []byte
	source string
}

// Files returns what `-pfa list` and `-pfa keep` write about the source called name.
// For C the suffixes are capitals, since x.l and x.m are sources that make builds x.c and x.o from.
func (f *Flags) Files(name string, result *transform.Result, schedules ...machine.Schedule) []File {
	stem := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	if name == "-" {
		stem = "stdin"
	}
	listing, kept := stem+".l", stem+".m"
	if result.File.Language == ir.C {
		listing, kept = stem+".L", stem+".M"
	}
	var files []File
	if f.list {
		files = append(files, File{cmp.Or(f.listingName, listing), report.AnnotatedListing(result, schedules...), name})
	}
	if f.keep {
		files = append(files, File{cmp.Or(f.keptName, kept), emit.NumberedSource(result), name})
	}
	return files
}

// Backdate gives a file the age of its source. Were x.l newer than x.f, make's
// built-in rules would run lex on it to make x.f again.
func (f File) Backdate() {
	source, err := os.Stat(f.source)
	if written, other := os.Stat(f.Path); err == nil && other == nil && written.Mode().IsRegular() {
		os.Chtimes(f.Path, time.Time{}, source.ModTime())
	}
}
