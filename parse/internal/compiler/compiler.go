// Package compiler asks the compiler that will compile a file about its target,
// its predefined macros and its header directories.
package compiler

import (
	"fmt"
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

// descriptions maps a command to a function that runs it once.
var descriptions sync.Map

var languageFlags = map[ir.Language][]string{ir.C: {"-v", "-x", "c"}, ir.Fortran: {"-cpp", "-x", "f95-cpp-input"}}

// Describe asks a compiler, given with its flags. It fails if the tree cannot model the target.
func Describe(command []string, language ir.Language) (*Description, error) {
	flags := slices.Concat([]string{"-dM"}, languageFlags[language])
	once := sync.OnceValues(func() (*Description, error) { return describe(command, flags) })
	first, _ := descriptions.LoadOrStore(strings.Join(slices.Concat(command, flags), "\x00"), once)
	return first.(func() (*Description, error))()
}

// definition leaves out what a wrapper, such as MPI's, prints besides.
var definition = regexp.MustCompile(`(?m)^#define .*\n`)

func describe(command, flags []string) (*Description, error) {
	macros, log, err := Preprocess(command, flags, "")
	if err != nil {
		return nil, fmt.Errorf("cannot run %s to learn its target and its macros: %w", strings.Join(command, " "), err)
	}
	d := &Description{
		Predefined: strings.Join(definition.FindAllString(macros, -1), ""),
		QuoteDirs:  directoriesAfter(log, `#include "..." search starts here:`),
		SystemDirs: directoriesAfter(log, `#include <...> search starts here:`),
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
