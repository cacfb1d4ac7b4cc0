package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/transform"
)

const everyPass = "all"

// settings is what the command line says.
type settings struct {
	paths    []string
	reading  parse.Options
	deciding transform.Options
	review   reviewing

	language, output, outDir, report string
	dump                             []string
	diff, help, version              bool
}

// ownFlags defines the flags that no compiler has.
func (s *settings) ownFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("restructure", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	s.deciding = transform.DefaultOptions()
	flags.StringVarP(&s.output, "output", "o", "", "write to `FILE` instead of standard output")
	flags.StringVar(&s.outDir, "out-dir", "", "write each file under `DIR`, keeping relative paths")
	flags.BoolVar(&s.diff, "diff", false, "print a unified diff that patch -p0 applies")
	flags.StringVar(&s.report, "report", "", "explain every loop; `FORMAT` is text, json, sarif or html")
	flags.Lookup("report").NoOptDefVal = "text"
	s.review.addFlags(flags)
	flags.IntVar(&s.deciding.Roundoff, "roundoff", s.deciding.Roundoff, "`N`: 0 keeps every bit, 2 reorders sums, 3 allows any identity")
	flags.Int64Var(&s.deciding.MinWork, "min-work", s.deciding.MinWork, "threads need `N` operations; 0 takes every fast path")
	flags.BoolVar(&s.deciding.NoParallel, "no-parallel", false, "use no threads; keep every other transformation")
	flags.BoolVar(&s.reading.KeepGoing, "keep-going", false, "copy a routine with a syntax error, and warn")
	flags.Func("assume", "allow for `aliasing` of Fortran dummy arguments", s.assume)
	flags.StringSliceVar(&s.deciding.Disable, "disable", nil, "leave out each `PASS` of a list")
	flags.StringSliceVar(&s.dump, "dump", nil, "print what `PASS`, or all, proposes on standard error")
	flags.BoolVarP(&s.help, "help", "h", false, "print this help")
	flags.BoolVar(&s.version, "version", false, "print the version")
	return flags
}

func (s *settings) assume(what string) error {
	if what != "aliasing" {
		return errors.New("only aliasing can be assumed")
	}
	s.deciding.AssumeAliasing = true
	return nil
}

// compilerFlags defines the long names that compiler spellings are translated to.
func (s *settings) compilerFlags(flags *pflag.FlagSet) {
	r := &s.reading
	flags.StringVar(&s.language, "language", "", "")
	flags.StringArrayVar(&r.IncludeDirs, "include-dir", nil, "")
	flags.StringArrayVar(&r.ForcedIncludes, "include", nil, "")
	flags.StringVar(&r.Standard, "std", "", "")
	flags.Func("define", "", func(text string) error { return s.macro(text, false) })
	flags.Func("undefine", "", func(text string) error { return s.macro(text, true) })
	flags.Func("fixed-line-length", "", s.lineLength)
	flags.BoolFunc("cpp", "", func(string) error { r.Preprocess, r.NoPreprocess = true, false; return nil })
	flags.BoolFunc("nocpp", "", func(string) error { r.Preprocess, r.NoPreprocess = false, true; return nil })
	flags.Bool("fixed-form", false, "")
	flags.BoolVar(&r.DefaultReal8, "default-real-8", false, "")
	flags.BoolVar(&r.DefaultDouble8, "default-double-8", false, "")
	flags.BoolVar(&r.DefaultInteger8, "default-integer-8", false, "")
	flags.BoolVar(&r.CrayPointers, "cray-pointer", false, "")
	flags.BoolVar(&r.OpenMP, "openmp", false, "")
}

func (s *settings) macro(text string, undefine bool) error {
	name, value, given := strings.Cut(text, "=")
	if name == "" {
		return errors.New("the macro has no name")
	}
	if !given && !undefine {
		value = "1"
	}
	s.reading.Macros = append(s.reading.Macros, parse.Macro{Name: name, Value: value, Undefine: undefine})
	return nil
}

func (s *settings) lineLength(text string) error {
	switch length, err := strconv.Atoi(text); {
	case text == "none" || text == "0":
		s.reading.LineLength = -1
	case err != nil || length < 7:
		return errors.New("the length must be at least 7, or none")
	default:
		s.reading.LineLength = length
	}
	return nil
}

func parseArguments(args []string) (*settings, error) {
	s := &settings{}
	flags := s.ownFlags()
	s.compilerFlags(flags)
	translated, typed, err := translate(args, flags)
	if err != nil {
		return nil, err
	}
	if err := flags.Parse(translated); err != nil {
		return nil, usageError{errors.New(typed.Replace(err.Error()))}
	}
	s.paths = flags.Args()
	if s.help || s.version {
		return s, nil
	}
	for _, name := range []string{"output", "out-dir", "report"} {
		if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
			return nil, usagef("--%s needs a value", name)
		}
	}
	if s.output == "-" {
		s.output = ""
	}
	return s, s.check()
}

func (s *settings) check() error {
	switch {
	case len(s.paths) == 0:
		return usagef("no input file")
	case s.deciding.Roundoff < 0 || s.deciding.Roundoff > 3:
		return usagef("--roundoff=%d: the level is from 0 to 3", s.deciding.Roundoff)
	case s.deciding.MinWork < 0:
		return usagef("--min-work=%d: work cannot be negative", s.deciding.MinWork)
	case s.report != "" && s.diff:
		return usagef("--report and --diff cannot be combined")
	case s.output != "" && s.outDir != "":
		return usagef("-o and --out-dir cannot be combined")
	case len(s.paths) > 1 && s.printsSource():
		return usagef("several input files need --out-dir, --in-place, --diff or --report")
	}
	dumped := slices.DeleteFunc(slices.Clone(s.dump), func(pass string) bool { return pass == everyPass })
	for _, pass := range slices.Concat(s.deciding.Disable, dumped) {
		if !slices.Contains(transform.PassNames(), pass) {
			return usagef("there is no pass %q; the passes are: %s", pass, strings.Join(transform.PassNames(), ", "))
		}
	}
	return s.review.prepare(s)
}

func (s *settings) printsSource() bool { return s.outDir == "" && !s.review.replacesSource(s) }

func synopsis(flag *pflag.Flag) string {
	operand, _ := pflag.UnquoteUsage(flag)
	switch {
	case flag.Value.Type() == "bool":
		return "--" + flag.Name
	case flag.Shorthand != "":
		return "-" + flag.Shorthand + " " + operand
	case flag.NoOptDefVal != "":
		return "--" + flag.Name + "[=" + operand + "]"
	}
	return "--" + flag.Name + "=" + operand
}

func helpText() string {
	var text strings.Builder
	text.WriteString(`Rewrites the loops of Fortran 77 and C programs for threads and SIMD, with OpenMP.

Usage:
  restructure [flags] FILE                        print the rewritten source
  restructure [flags] -x f77|c -                  the same, from standard input
  restructure [flags] --out-dir DIR FILE...       rewrite several files as one program
  restructure [flags] --in-place FILE...          the same, replacing them
  restructure [flags] --diff FILE...              show what would change
  restructure [flags] --report[=FORMAT] FILE...   explain every loop
  restructure verify [flags] FILE... [-- ARG...]  build both versions, run them, compare

Flags:
`)
	entry := func(flag, help string) { fmt.Fprintf(&text, "  %-22s %s\n", flag, help) }
	new(settings).ownFlags().VisitAll(func(flag *pflag.Flag) {
		_, help := pflag.UnquoteUsage(flag)
		if strings.HasPrefix(flag.Value.Type(), "int") {
			help += " (default " + flag.DefValue + ")"
		}
		entry(synopsis(flag), help)
	})
	text.WriteString("\nCompiler flags, as gcc and gfortran spell them:\n")
	for _, s := range spellings {
		entry(s.text+s.operand, s.help)
	}
	fmt.Fprintf(&text, "\nPasses: %s\n", strings.Join(transform.PassNames(), ", "))
	text.WriteString("\nExit status: 0 done, 1 bad input, 2 bad usage.\n")
	return text.String()
}
