// Bench times a Fortran or C program three ways: as the compiler optimizes it, as
// the compiler parallelizes it, and restructured. It checks that all three agree.
//
//	go run ./corpus/cmd/bench [flags] FILE... [-- ARG...]
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/corpus/internal/harness"
)

type options struct {
	binary string
	// polly, if set, names a clang whose Polly is a further peer for C.
	polly string
	// sources are restructured, and companions only compiled.
	sources, companions []string
	// args and stdin are for the program.
	args  []string
	stdin string

	flags, compilerFlags, linkFlags []string
	threads, runs                   int
	tolerance                       float64
	// ignore matches the lines that may differ.
	ignore []*regexp.Regexp
}

func main() {
	o, err := parseArgs(os.Args[1:], os.Stderr)
	if err != nil {
		os.Exit(2)
	}
	if err := bench(o, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// parseArgs explains any error on stderr.
func parseArgs(args []string, stderr io.Writer) (*options, error) {
	o := &options{}
	if end := slices.Index(args, "--"); end >= 0 {
		args, o.args = args[:end], args[end+1:]
	}
	set := flag.NewFlagSet("bench", flag.ContinueOnError)
	set.SetOutput(stderr)
	set.Usage = func() {
		fmt.Fprintln(stderr, "usage: bench [flags] FILE... [-- ARG...]")
		set.PrintDefaults()
	}
	o.define(set)
	if err := set.Parse(args); err != nil {
		return nil, err
	}
	if o.sources = set.Args(); len(o.sources) == 0 || o.runs < 1 || o.threads < 1 {
		set.Usage()
		return nil, errors.New("bad usage")
	}
	return o, nil
}

func (o *options) define(set *flag.FlagSet) {
	words := func(list *[]string) func(string) error {
		return func(text string) error {
			*list = append(*list, strings.Fields(text)...)
			return nil
		}
	}
	set.StringVar(&o.binary, "restructure", "", "the `binary` to use (default: build the checkout's)")
	set.StringVar(&o.polly, "polly", "", "a `clang` that has Polly, to time that too if the sources are C")
	set.Func("flags", "`flags` for restructure", words(&o.flags))
	set.Func("cflags", "`flags` for the compilers; -I, -D and -U go to restructure too", words(&o.compilerFlags))
	set.Func("ldflags", "`flags` for the linker", words(&o.linkFlags))
	set.IntVar(&o.threads, "threads", 2, "the number of threads")
	set.IntVar(&o.runs, "runs", 5, "timed runs of each build")
	set.Float64Var(&o.tolerance, "tolerance", 1e-9, "the relative error allowed in real numbers")
	set.Func("with", "a `file` to compile but not restructure; may be repeated", func(path string) error {
		o.companions = append(o.companions, path)
		return nil
	})
	set.Func("stdin", "a `file` for the program to read", func(path string) error {
		text, err := os.ReadFile(path)
		o.stdin = string(text)
		return err
	})
	set.Func("ignore", "a `regexp` for lines not to compare, such as timings; may be repeated", func(text string) error {
		pattern, err := regexp.Compile(text)
		o.ignore = append(o.ignore, pattern)
		return err
	})
}

func bench(o *options, out io.Writer) error {
	scratch, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := harness.LimitStack(); err != nil {
		return err
	}
	variants, err := o.buildAll(harness.Dir(scratch))
	if err != nil {
		return err
	}
	if err := o.measure(variants); err != nil {
		return err
	}
	return o.report(out, variants)
}
