// Command restructure rewrites the loops of Fortran 77 and C programs to run on
// threads and SIMD units, with OpenMP. See docs/usage.md.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"

	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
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
}

func main() {
	deferCollection()
	colour := isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	os.Exit(run(os.Args[1:], console{os.Stdin, os.Stdout, os.Stderr, colour}))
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
	c.complain(err)
	if errors.As(err, new(usageError)) {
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
	if at := firstOperand(args); at < len(args) && args[at] == "verify" {
		return verifyCommand(slices.Delete(slices.Clone(args), at, at+1), c)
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

// restructureAll reads the inputs, prints their warnings, and decides what to do with their loops.
func (s *settings) restructureAll(inputs []input, c console) ([]*transform.Result, error) {
	var results []*transform.Result
	var failures []error
	for _, in := range inputs {
		result, err := s.restructure(in, c)
		results, failures = append(results, result), append(failures, err)
	}
	return results, errors.Join(failures...)
}

func (s *settings) restructure(in input, c console) (*transform.Result, error) {
	source, err := in.read(c.in)
	if err != nil {
		return nil, err
	}
	file, err := parse.Read(source, in.language, s.reading)
	if err != nil {
		return nil, err
	}
	for _, warning := range file.Warnings {
		fmt.Fprint(c.err, emit.Diagnostic(warning))
	}
	options := s.deciding
	if len(s.dump) > 0 {
		options.Trace = func(pass string, r *ir.Routine, proposal []ir.Stmt) {
			if slices.Contains(s.dump, pass) || slices.Contains(s.dump, everyPass) {
				fmt.Fprintf(c.err, "--- %s: %s in %s\n%s", source.Path, pass, r.Name, emit.Statements(file, r, proposal))
			}
		}
	}
	return transform.Restructure(file, options), nil
}

// deliver writes what was asked for. Standard output comes last, so that it
// stays empty if a file cannot be written.
func (s *settings) deliver(inputs []input, results []*transform.Result, c console) error {
	text, files, err := s.review.present(s, results, c.colour && s.output == "")
	if err != nil {
		return err
	}
	if s.printsSource() {
		text = emit.Source(results[0])
	}
	if s.outDir != "" {
		for i, result := range results {
			files = append(files, outputFile{path: inputs[i].destination, text: emit.Source(result), makeFolder: true})
		}
	}
	if s.output != "" {
		return writeFiles(append(files, outputFile{path: s.output, text: text}))
	}
	if err := writeFiles(files); err != nil {
		return err
	}
	_, err = c.out.Write(text)
	return err
}
