// Package compiler asks the compiler that will compile a file about its target,
// its predefined macros and its header directories.
package compiler

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/restructure/restructure/parse/ir"
)

// Description is what a compiler says of itself, under some flags.
type Description struct {
	// Predefined holds a #define line for each macro.
	Predefined string
	// QuoteDirs are searched only for a name in quotes.
	QuoteDirs, SystemDirs []string
	// FlagsBefore and FlagsAfter are the command line, in a shell's quotes, that the driver got before and after
	// the question. They show what a wrapper, such as MPI's, adds. clang tells neither.
	FlagsBefore, FlagsAfter string

	command []string
}

// Macro returns the text of a predefined macro.
func (d *Description) Macro(name string) (text string, defined bool) {
	_, rest, defined := strings.Cut(d.Predefined, "#define "+name+" ")
	text, _, _ = strings.Cut(rest, "\n")
	return text, defined
}

// Defines reports whether a macro is predefined.
func (d *Description) Defines(name string) bool {
	_, defined := d.Macro(name)
	return defined
}

// IsFlang reports whether the compiler is flang. D may be nil.
func (d *Description) IsFlang() bool { return d != nil && d.Defines("__flang__") }

// HasOpenMP reports whether the compiler takes -fopenmp, and has the library for it.
func (d *Description) HasOpenMP() bool {
	if d.Predefined == "" {
		return true // a wrapper may hide the answer, and the compilation will tell
	}
	// Of C compilers, clang alone is installed without the library, whose header comes with it.
	mayLackLibrary := d.Defines("__clang__") && !slices.Contains(d.command, "-nostdinc")
	return d.Defines("_OPENMP") && (!mayLackLibrary || slices.ContainsFunc(d.SystemDirs, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "omp.h"))
		return err == nil
	}))
}

// descriptions maps a command to a function that runs it once.
var descriptions sync.Map

var languageFlags = map[ir.Language][]string{ir.C: {"-x", "c"}, ir.Fortran: {"-cpp", "-x", "f95-cpp-input"}}

// Describe asks a compiler, given with its flags. It fails if the tree cannot model the target.
func Describe(command []string, language ir.Language) (*Description, error) {
	flags := slices.Concat([]string{"-v", "-dM", "-I", marker}, languageFlags[language])
	once := sync.OnceValues(func() (*Description, error) { return describe(command, flags) })
	first, _ := descriptions.LoadOrStore(strings.Join(slices.Concat(command, flags), "\x00"), once)
	return first.(func() (*Description, error))()
}

// marker is a directory that shows where, among a wrapper's flags, ours stand.
const marker = "/restructure-no-such-directory"

var (
	// definition leaves out what a wrapper, such as MPI's, prints besides.
	definition = regexp.MustCompile(`(?m)^#define .*\n`)
	// changing matches the macros that flang lists although they have no one value.
	changing = regexp.MustCompile(`(?m)^#define __(FILE|LINE|DATE|TIME|TIMESTAMP)__ .*\n`)
	// driverFlags matches the line of gcc's log, or of flang's, that lists its flags.
	driverFlags = regexp.MustCompile(`(?m)^(?:COLLECT_GCC_OPTIONS=| ".*" -fc1 )(.*?)'?-I'? '?` + marker + `'?(.*)`)
)

func describe(command, flags []string) (*Description, error) {
	d := &Description{command: append(slices.Clone(command), "-fopenmp")}
	macros, log, err := d.Preprocess(flags, "")
	if err != nil { // Apple's clang rejects the flag
		d.command = command
		macros, log, err = d.Preprocess(flags, "")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run %s to learn its target and its macros: %w", strings.Join(command, " "), err)
	}
	d.Predefined = changing.ReplaceAllString(strings.Join(definition.FindAllString(macros, -1), ""), "")
	d.QuoteDirs = directoriesAfter(log, `#include "..." search starts here:`)
	d.SystemDirs = directoriesAfter(log, `#include <...> search starts here:`)
	if found := driverFlags.FindStringSubmatch(log); found != nil {
		d.FlagsBefore, d.FlagsAfter = found[1], found[2]
	}
	return d, d.checkTarget()
}

// directoriesAfter returns the indented lines below a heading of the compiler's log.
func directoriesAfter(log, heading string) (dirs []string) {
	_, rest, _ := strings.Cut(log, heading+"\n")
	for line := range strings.Lines(rest) {
		if line[0] != ' ' {
			break
		}
		dirs = append(dirs, filepath.Clean(strings.TrimSpace(line)))
	}
	return dirs
}

// assumedSizes are those that the tree and the generated code take for granted.
var assumedSizes = []struct{ macro, bytes, what string }{
	{"__SIZEOF_POINTER__", "8", "pointers"},
	{"__SIZEOF_LONG__", "8", "long integers"},
	{"__SIZEOF_INT__", "4", "integers"},
	{"__SIZEOF_DOUBLE__", "8", "doubles"},
}

func (d *Description) checkTarget() error {
	for _, size := range assumedSizes {
		if found, defined := d.Macro(size.macro); defined && found != size.bytes {
			return fmt.Errorf("a target whose %s have %s bytes is not supported", size.what, found)
		}
	}
	return nil
}
