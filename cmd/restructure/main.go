// Command restructure rewrites the loops of Fortran and C programs to run on
// threads and SIMD units, with OpenMP. See docs/usage.md.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/launch"
	"github.com/restructure/restructure/cmd/internal/output"
	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

const (
	exitDone = iota
	exitBadInput
	exitBadUsage
)

// usageError is a fault in the command line rather than in a file.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// console is the command's standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
	// colour is set if out is a terminal whose user has not declined colour.
	colour bool
	// errColour is the same for err. Progress is err if that is a terminal, or else nil.
	errColour bool
	progress  io.Writer
}

func main() {
	deferCollection()
	c := console{in: os.Stdin, out: os.Stdout, err: os.Stderr}
	if os.Getenv("TERM") != "dumb" {
		wanted := os.Getenv("NO_COLOR") == ""
		c.colour, c.errColour = wanted && isTerminal(os.Stdout), wanted && isTerminal(os.Stderr)
		if isTerminal(os.Stderr) {
			c.progress = os.Stderr
		}
	}
	os.Exit(run(os.Args[1:], c))
}

func isTerminal(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func run(args []string, c console) int {
	err := execute(args, c)
	if err == nil {
		return exitDone
	}
	if exit, ok := errors.AsType[*launch.Exit](err); ok {
		if exit.Signal != 0 {
			parse.StopCompilers()
		}
		exit.Raise()
		return exit.Status
	}
	c.complain(err)
	if errors.As(err, new(usageError)) || errors.As(err, new(*output.Refusal)) {
		fmt.Fprintln(c.err, "Try 'restructure --help'.")
		return exitBadUsage
	}
	return exitBadInput
}

func (c console) complain(err error) {
	var diagnostic *ir.Diagnostic
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			c.complain(err)
		}
	} else if errors.As(err, &diagnostic) {
		fmt.Fprint(c.err, emit.Diagnostic(diagnostic))
	} else {
		fmt.Fprintf(c.err, "restructure: error: %v\n", err)
	}
}

func execute(args []string, c console) error {
	switch at, hasLanguage := firstOperand(args); {
	case at == len(args):
	case args[at] == "verify":
		return verifyCommand(slices.Delete(slices.Clone(args), at, at+1), c)
	case args[at] == "tune":
		return tuneCommand(slices.Delete(slices.Clone(args), at, at+1), c)
	case namesDatabase(args[:at]):
	case asksForCode(args, at, hasLanguage):
		return compileCommand(args, c)
	case !hasLanguage && !isSourceName(args[at]):
		return launchCommand(args, c)
	case gcc.Parse(args).Has("-E") && !slices.ContainsFunc(args, isLongFlag):
		return preprocessCommand(args, args[at], c)
	}
	s, err := parseArguments(args)
	switch {
	case err != nil:
		return err
	case s.help:
		_, err = io.WriteString(c.out, helpText())
		return err
	case s.version:
		_, err = fmt.Fprintln(c.out, "restructure", version())
		return err
	}
	inputs, err := s.plan()
	if err != nil {
		return err
	}
	results, err := s.restructureAll(inputs, c)
	if err != nil {
		return err
	}
	return s.deliver(inputs, results, c)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func isLongFlag(word string) bool { return strings.HasPrefix(word, "--") }
