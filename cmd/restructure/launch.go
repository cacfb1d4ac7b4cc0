package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/launch"
	"github.com/restructure/restructure/cmd/internal/sgi"
)

// launchCommand runs `restructure [flags] COMPILER ARG...`.
func launchCommand(words []string, c console) error {
	request, err := parseLaunch(words)
	if err != nil {
		return err
	}
	return runRequest(request, c)
}

// preprocessCommand runs `restructure -E FILE`. CMake asks that of a Fortran compiler's first word alone.
func preprocessCommand(words []string, source string, c console) error {
	compiler := "cc"
	if gcc.Parse(words).KindOf(gcc.Operand(source)).IsFortran() {
		compiler = "gfortran"
	}
	return launchCommand(append([]string{compiler}, words...), c)
}

func runRequest(request *launch.Request, c console) error {
	if err := request.CheckOutputs(); err != nil {
		return err
	}
	return launch.Launcher{Parse: parseLaunch, In: c.in, Out: c.out, Err: c.err, Colour: c.errColour}.Run(request)
}

// notForLaunchers lists the flags that choose another output than the compiler's.
var notForLaunchers = strings.Fields("output out-dir in-place diff report compile-commands help version")

func parseLaunch(words []string) (*launch.Request, error) {
	at, _ := firstOperand(words)
	end := at + compilerWords(words[at:])
	compiler := words[at:end]
	tail, err := gcc.Expand(words[end:])
	if err != nil {
		return nil, err
	}
	s := &settings{}
	flags := s.ownFlags()
	// The compiler's name keeps a "-pfa" before it from taking a "list" after it.
	rest, sgiFlags, err := sgi.Translate(slices.Concat(words[:at], []string{compilerMark}, tail), widthUnder(flags))
	if err != nil {
		return nil, usageError{err}
	}
	mark := slices.Index(rest, compilerMark)
	ours, early, err := divide(rest[:mark], flags)
	if err != nil {
		return nil, err
	}
	if err := flags.Parse(ours); err != nil {
		return nil, usageError{err}
	}
	if _, err := exec.LookPath(compiler[0]); err != nil && s.target == "" {
		return nil, usagef("%s is neither a compiler that can be run nor a source by its suffix; "+
			"for a source, give -x f77, -x f95 or -x c", compiler[0])
	}
	for _, name := range notForLaunchers {
		if flags.Changed(name) {
			return nil, usagef("--%s cannot stand before a compiler's name", name)
		}
	}
	for _, pattern := range s.context {
		if !doublestar.ValidatePathPattern(pattern) {
			return nil, usagef("--context=%s: the pattern is malformed", pattern)
		}
	}
	args := append(early, gcc.Parse(rest[mark+1:])...)
	if sgiFlags.Show && strings.HasPrefix(filepath.Base(compiler[0]), "mpi") {
		sgiFlags.Show, args = false, append(args, gcc.Next([]string{"-show"})) // MPI's wrappers have their own
	}
	if err := s.settle(flags, sgiFlags, args); err != nil {
		return nil, err
	}
	s.deciding.Optimized = true // the launcher sees to that
	request := &launch.Request{
		Words: slices.Concat(words[:end], tail), Compiler: compiler, Args: args, SGI: sgiFlags,
		Context: s.context, FileByFile: s.fileByFile, Reading: s.reading, Deciding: s.deciding,
	}
	if s.target != "" {
		return request, s.aimAtMIPS(request, flags)
	}
	return request, nil
}

// compilerMark is a word that no command line can hold.
const compilerMark = "\x00"
