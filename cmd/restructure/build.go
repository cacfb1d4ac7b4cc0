package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/launch"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// This file takes a build's flags, from the command line and from a compilation database.

// checkCompilerFlags refuses a flag that no compiler has, and one whose meaning the readers do not model.
func checkCompilerFlags(args gcc.Args) error {
	if _, err := args.Dialect(gcc.Operand("a.c"), nil, parse.Options{}); err != nil {
		return usageError{err}
	}
	cc, _ := parse.DefaultCompiler() // a compiler that cannot be run knows no flag
	_, failures := program.Each(args, func(arg gcc.Arg) (bool, error) {
		if arg.IsUsual() || strings.HasPrefix(arg.Flag, "-f") &&
			(parse.Describe([]string{cc, arg.Words[0]}, ir.C) != nil ||
				parse.Describe(append(strings.Fields(defaultFortran()), arg.Words[0]), ir.Fortran) != nil) {
			return true, nil
		}
		return false, usagef("unknown flag: %s", arg.Words[0])
	})
	return cmp.Or(failures...)
}

func defaultFortran() string { return cmp.Or(os.Getenv("FC"), "gfortran") }

// command is how a build compiles one file.
type command struct {
	compiler []string
	flags    gcc.Args
	operand  gcc.Arg
	// sgi counts if isForSGI is set, by -mp or -pfa.
	sgi      parse.SGIOptions
	isForSGI bool
}

func (c command) kind() gcc.Kind { return c.flags.KindOf(c.operand) }

// build returns the file's [ir.File.Build].
func (c command) build() string { return strings.Join(slices.Concat(c.compiler, c.flags.Words()), " ") }

// compilerFlags returns the flags under which a compiler would read a file as we do.
func (s *settings) compilerFlags(path string, language ir.Language) gcc.Args {
	return slices.Concat(s.commands[path].flags, gcc.Parse(s.sgi.Equivalents(language)), s.dialect)
}

// allFlags returns the flags of every input's command, and then those given.
func (s *settings) allFlags(given gcc.Args) (all gcc.Args) {
	for _, path := range s.paths {
		all = append(all, s.commands[path].flags...)
	}
	return append(all, given...)
}

// baseReading returns what a file's flags cannot say about reading it.
func (s *settings) baseReading(path string) parse.Options {
	options := s.reading
	if known, ok := s.commands[path]; ok && known.isForSGI {
		options.SGI = known.sgi
		options.SGI.FixedRoundoff = s.reading.SGI.FixedRoundoff
	}
	return options
}

func (s *settings) readingOf(path string, language ir.Language) (parse.Options, error) {
	known, isListed := s.commands[path]
	if !isListed {
		known.operand = gcc.Operand(withUsualSuffix(path))
		if cc, err := parse.DefaultCompiler(); err == nil && language == ir.C {
			known.compiler = []string{cc}
		}
	}
	if s.language != "" && s.language != "none" {
		known.operand.Language = s.language
	}
	flags := s.compilerFlags(path, language)
	options, err := flags.Dialect(known.operand, known.compiler, s.baseReading(path))
	switch {
	case err != nil:
		return options, fmt.Errorf("%s: %w", path, err)
	case s.native != nil:
		return launch.ReadingForMIPS(options, language)
	}
	return options, nil
}

// usualSuffixes maps the suffixes that we take and gfortran does not to those that mean the same to it.
var usualSuffixes = map[string]string{".f77": ".f", ".F77": ".F", ".f18": ".f90", ".F18": ".F90"}

func withUsualSuffix(path string) string { return path + usualSuffixes[filepath.Ext(path)] }

// namesDatabase reports whether some flags hold -p.
func namesDatabase(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return name == "-p" || name == "--compile-commands"
	})
}

// readDatabase finds the inputs' commands. With no input named, it takes the files that can be read.
func (s *settings) readDatabase() error {
	takesAll := len(s.paths) == 0
	if err := s.findCommands(); err != nil || s.database == "" {
		return err
	}
	var failures []error
	s.paths = slices.DeleteFunc(s.paths, func(path string) bool {
		c := s.commands[path]
		_, obstacle := c.flags.Dialect(c.operand, c.compiler, parse.Options{})
		switch kind := c.kind(); {
		case !kind.IsRead() && takesAll:
			return true
		case !kind.IsRead():
			obstacle = errors.New("it is compiled as neither Fortran nor C")
		}
		if obstacle != nil && takesAll {
			s.remark("%s is left out: %v", path, obstacle)
		} else if obstacle != nil {
			failures = append(failures, fmt.Errorf("%s: %w", path, obstacle))
		}
		return obstacle != nil
	})
	if len(s.paths) == 0 && takesAll {
		return fmt.Errorf("%s lists no C or Fortran that can be read", s.database)
	}
	return errors.Join(failures...)
}

func (s *settings) remark(format string, args ...any) {
	if text := "restructure: warning: " + fmt.Sprintf(format, args...) + "\n"; !slices.Contains(s.remarks, text) {
		s.remarks = append(s.remarks, text)
	}
}

// findCommands fills in the commands of the paths, and the paths if there are none.
func (s *settings) findCommands() error {
	if s.database == "" {
		return nil
	}
	entries, err := gcc.ReadDatabase(s.database)
	if err != nil {
		return err
	}
	byFile := map[string][]gcc.Compilation{}
	var listed []string
	for _, entry := range entries {
		file := canonical(entry.File)
		if byFile[file] = append(byFile[file], entry); len(byFile[file]) == 1 {
			listed = append(listed, nameForPatch(entry.File))
		}
	}
	if len(s.paths) == 0 {
		s.paths = listed
	}
	s.commands = map[string]command{}
	for _, path := range s.paths {
		found := byFile[canonical(path)]
		if found == nil {
			return fmt.Errorf("%s has no command for %s", s.database, path)
		}
		for i, entry := range found {
			c, err := commandOf(entry, path)
			switch {
			case err != nil:
				return fmt.Errorf("%s: the command for %s: %v", s.database, path, err)
			case i == 0:
				s.commands[path] = c
			case !c.readsAs(s.commands[path]):
				s.remark("%s is compiled in several ways, and is read under the first", path)
			}
		}
	}
	s.addUnnamed(listed, byFile)
	return nil
}

// addUnnamed finds the commands of the Fortran files that are listed and are not inputs, for the sake of their modules.
func (s *settings) addUnnamed(listed []string, byFile map[string][]gcc.Compilation) {
	named := map[string]bool{}
	for _, path := range s.paths {
		named[canonical(path)] = true
	}
	for _, path := range listed {
		if named[canonical(path)] || !(gcc.Args{}).KindOf(gcc.Operand(path)).IsFortran() {
			continue
		}
		if c, err := commandOf(byFile[canonical(path)][0], path); err == nil {
			s.commands[path], s.unnamed = c, append(s.unnamed, path)
		}
	}
}

func canonical(path string) string {
	path, _ = filepath.Abs(path)
	if actual, err := filepath.EvalSymlinks(path); err == nil {
		return actual
	}
	return path
}

func (c command) readsAs(other command) bool {
	counts := func(a gcc.Arg) bool {
		isDialect, _ := a.SetDialect(new(parse.Options))
		return isDialect && a.Flag != "-I" // each target of a build has folders of its own
	}
	return slices.Equal(c.flags.Where(counts).Words(), other.flags.Where(counts).Words())
}

// commandOf reads an entry as the launcher would, were it put before the compiler.
func commandOf(entry gcc.Compilation, path string) (command, error) {
	words := entry.Arguments
	// The build may use the launcher already, and ccache before it.
	if at := compilerWords(words) - 1; filepath.Base(words[at]) == "restructure" {
		words = words[at+1:]
	}
	at, _ := firstOperand(words)
	if at == len(words) {
		return command{}, errors.New("it names no compiler")
	}
	r, err := parseLaunch(slices.Concat(withoutPlan(words[:at]), words[at:]))
	if err != nil {
		return command{}, err
	}
	c := command{compiler: r.Compiler[len(r.Compiler)-1:], operand: gcc.Operand(path), sgi: r.Reading.SGI}
	for _, arg := range r.Args {
		if arg.Flag == "" && filepath.Base(arg.Value) == filepath.Base(entry.File) {
			c.operand.Language = arg.Language
		}
	}
	isCPlusPlus := strings.Contains(filepath.Base(c.compiler[0]), "++")
	if c.operand.Language == "" && r.Args.KindOf(c.operand) == gcc.C && isCPlusPlus {
		c.operand.Language = "c++"
	}
	// CMake's Ninja generator lists the source with the flags for its preprocessed copy.
	flags := r.Args.Without("-fpreprocessed").From(entry.Directory)
	c.flags = append(gcc.Parse(r.SGI.Equivalents(flags.KindOf(c.operand).Language())), flags...)
	c.isForSGI = r.SGI.Parallel()
	return c, nil
}
