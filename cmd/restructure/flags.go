package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/restructure/restructure/backend"
	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/modules"
	"github.com/restructure/restructure/cmd/internal/sgi"
	"github.com/restructure/restructure/cmd/internal/tune"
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
	// dialect holds the compiler's flags, which reading does not yet reflect; see readingOf.
	dialect gcc.Args
	sgi     *sgi.Flags
	// database is the value of -p, and commands holds, by path, how it compiles each input.
	database string
	commands map[string]command
	// unnamed lists its Fortran files that are not inputs, and remarks are the warnings about it.
	unnamed, remarks []string
	// modules finds the sources of Fortran modules. Unless the database names another, fortranCompiler checks them.
	modules         *modules.Index
	fortranCompiler []string
	// native is set if the report is to tell what the back end makes of the loops.
	native *backend.Options

	language, output, outDir, report, target string
	planPath                                 string
	fileByFile                               bool
	dump, context                            []string
	diff, help, version                      bool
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
	flags.StringVarP(&s.database, "compile-commands", "p", "",
		"read each file as the compile_commands.json at `PATH` says; with no FILE, all of them")
	s.review.addFlags(flags)
	flags.StringVar(&s.planPath, "plan", "", "follow the plan in `FILE`, which tune has written")
	flags.IntVar(&s.deciding.Roundoff, "roundoff", s.deciding.Roundoff, "`N`: 0 keeps every bit, 2 reorders sums, 3 allows any identity")
	flags.Int64Var(&s.deciding.MinWork, "min-work", s.deciding.MinWork, "threads need `N` operations; 0 takes every fast path")
	flags.Func("machine", "tune for `NAME`: native, "+strings.Join(transform.MachineNames(), ", "), s.tuneFor)
	flags.BoolVar(&s.deciding.Reproducible, "reproducible", false, "make sums give the same bits at every thread count")
	flags.BoolVar(&s.deciding.NoParallel, "no-parallel", false, "use no threads; keep every other transformation")
	flags.BoolVar(&s.reading.KeepGoing, "keep-going", false, "copy a routine with a syntax error, and warn")
	flags.BoolVar(&s.fileByFile, "file-by-file", false,
		"before a compiler: do not restructure the whole program at the link")
	flags.StringArrayVar(&s.context, "context", nil, "before a compiler: `GLOB` matches the program's other sources")
	flags.Func("target", "before a compiler: `mips4` puts our back end in its place", s.setTarget)
	flags.Func("assume", "`no-aliasing` of Fortran arguments drops their overlap tests; aliasing adds more", s.assume)
	flags.StringSliceVar(&s.deciding.Disable, "disable", nil, "leave out each `PASS` of a list")
	flags.StringSliceVar(&s.dump, "dump", nil, "print what `PASS`, or all, proposes on standard error")
	flags.BoolVarP(&s.help, "help", "h", false, "print this help")
	flags.BoolVar(&s.version, "version", false, "print the version")
	return flags
}

func (s *settings) tuneFor(name string) error {
	if !transform.IsMachine(name) {
		return errors.New("the machines are native, " + strings.Join(transform.MachineNames(), ", "))
	}
	s.deciding.Machine = name
	return nil
}

func (s *settings) assume(what string) error {
	if what != "aliasing" && what != "no-aliasing" {
		return errors.New("only aliasing and no-aliasing can be assumed")
	}
	s.deciding.AssumeAliasing, s.deciding.AssumeNoAliasing = what == "aliasing", what == "no-aliasing"
	return nil
}

func parseArguments(args []string) (*settings, error) {
	s := &settings{}
	flags := s.ownFlags()
	rest, sgiFlags, err := sgi.Translate(args, widthUnder(flags))
	if err != nil {
		return nil, usageError{err}
	}
	ours, theirs, err := divide(rest, flags)
	if err != nil {
		return nil, err
	}
	if err := checkCompilerFlags(theirs.Without("-x", "-S", "-c")); err != nil {
		return nil, err
	}
	s.language, s.dialect = theirs.Value("-x"), theirs.Without("-x", "-S", "-c")
	if err := flags.Parse(ours); err != nil {
		return nil, usageError{err}
	}
	s.paths = flags.Args()
	if s.help || s.version {
		return s, nil
	}
	for _, name := range []string{"output", "out-dir", "report", "compile-commands"} {
		if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
			return nil, usagef("--%s needs a value", name)
		}
	}
	if s.output == "-" {
		s.output = ""
	}
	if err := s.readDatabase(); err != nil {
		return nil, err
	}
	if err := s.checkOutputs(); err != nil {
		return nil, err
	}
	if err := s.settle(flags, sgiFlags, theirs); err != nil {
		return nil, err
	}
	s.deciding.Library = s.allFlags(theirs).Has("-shared", "-rdynamic", "-fPIC", "-fpic")
	s.deciding.Interposable = s.allFlags(theirs).AllowsInterposition()
	switch {
	case s.report != "" && (s.target != "" || namesBackEnd(args)):
		s.native = new(s.nativeOptions(theirs, flags))
	case s.target != "" || theirs.Has("-S", "-c"):
		return nil, usagef("-S, -c and --target cannot be combined with --diff, --in-place or --out-dir")
	}
	return s, nil
}

func (s *settings) checkOutputs() error {
	switch {
	case len(s.paths) == 0:
		return usagef("no input file")
	case len(s.context) > 0:
		return usagef("--context stands before a compiler's name; without a compiler, give all the files together")
	case s.report != "" && s.diff:
		return usagef("--report and --diff cannot be combined")
	case s.output != "" && s.outDir != "":
		return usagef("-o and --out-dir cannot be combined")
	case len(s.paths) > 1 && s.printsSource():
		return usagef("several input files need --out-dir, --in-place, --diff or --report")
	}
	return nil
}

// settle checks the flags that steer decisions, and completes them from SGI's and the compiler's.
func (s *settings) settle(own *pflag.FlagSet, sgiFlags *sgi.Flags, compiler gcc.Args) error {
	switch {
	case s.deciding.Roundoff < 0 || s.deciding.Roundoff > 3:
		return usagef("--roundoff=%d: the level is from 0 to 3", s.deciding.Roundoff)
	case s.deciding.MinWork < 0:
		return usagef("--min-work=%d: work cannot be negative", s.deciding.MinWork)
	}
	dumped := slices.DeleteFunc(slices.Clone(s.dump), func(pass string) bool { return pass == everyPass })
	for _, pass := range slices.Concat(s.deciding.Disable, dumped) {
		if !slices.Contains(transform.PassNames(), pass) {
			return usagef("there is no pass %q; the passes are: %s", pass, strings.Join(transform.PassNames(), ", "))
		}
	}
	if err := s.review.prepare(s); err != nil {
		return err
	}
	if err := s.readPlan(own); err != nil {
		return err
	}
	if march := s.allFlags(compiler).Value("-march="); !own.Changed("machine") && transform.IsMachine(march) {
		s.deciding.Machine = march
	}
	s.sgi, s.reading.SGI = sgiFlags, sgiFlags.Reading()
	s.reading.SGI.FixedRoundoff = own.Changed("roundoff")
	sgiFlags.Decide(&s.deciding, own.Changed("roundoff"), own.Changed("min-work"))
	return nil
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
	text.WriteString(`Rewrites the loops of Fortran and C programs for threads and SIMD, with OpenMP.

Usage:
  restructure [flags] FILE                        print the rewritten source
  restructure [flags] -x f77|f95|c -              the same, from standard input
  restructure [flags] --out-dir DIR FILE...       rewrite several files as one program
  restructure [flags] --in-place FILE...          the same, replacing them
  restructure [flags] --diff FILE...              show what would change
  restructure [flags] --report[=FORMAT] FILE...   explain every loop
  restructure [flags] -p BUILD [FILE...]          any of these, under a build's own commands
  restructure [flags] -S|-c|-mips4 FILE...        compile for MIPS IV: assembly, object, program
  restructure [flags] COMPILER ARG...             restructure the sources, run the compiler
  restructure verify [flags] FILE... [-- ARG...]  build both versions, run them, compare
  restructure tune [flags] FILE... [-- ARG...]    measure a run; write restructure.plan, or -o FILE

Flags:
`)
	entry := func(flag, help string) { fmt.Fprintf(&text, "  %-22s %s\n", flag, help) }
	describe := func(flag *pflag.Flag) {
		_, help := pflag.UnquoteUsage(flag)
		if strings.HasPrefix(flag.Value.Type(), "int") {
			help += " (default " + flag.DefValue + ")"
		}
		entry(synopsis(flag), help)
	}
	new(settings).ownFlags().VisitAll(describe)
	text.WriteString("\nFor verify and tune, which also pass any other flag, object or library to the compiler:\n")
	new(verifying).flags().VisitAll(describe)
	text.WriteString("\nFor tune:\n")
	tuneFlags(&tune.Request{}).VisitAll(describe)
	text.WriteString("\nA build's compiler flags are taken, as gcc and gfortran spell them. Among those that count:\n")
	entry("-x LANGUAGE", "f77, f95, either with -cpp-input, or c, whatever the suffix says")
	for _, d := range gcc.DialectFlags {
		entry(d.Flag+d.Operand, d.Help)
	}
	text.WriteString("\nSGI's flags, anywhere on the line (docs/builds.md has them all):\n")
	entry("-pfa [list|keep]", "SGI's defaults; list writes x.l, and keep also x.m")
	entry("-pca [list|keep]", "the same for C, with x.L and x.M")
	entry("-mp", "obey directives; without -pfa or -pca, add no threads")
	text.WriteString("\nFor the MIPS IV back end (docs/mips.md), which passes linker flags on:\n")
	entry("-O0 to -O3", "-O3, the default, pipelines inner loops")
	entry("-r8000 or -r10000", "the processor to schedule for; the first is the default")
	entry("-G N", "reach data of up to N bytes from $gp (default 8)")
	entry("-SWP:=OFF", "do not pipeline; also -SWP:unroll_times_max=N")
	entry("-OPT:IEEE_arithmetic=3", "allow reciprocals in place of division")
	fmt.Fprintf(&text, "\nPasses: %s\n", strings.Join(transform.PassNames(), ", "))
	text.WriteString("\nExit status: 0 done, 1 bad input or a failed comparison, 2 bad usage; as a launcher, the compiler's.\n")
	return text.String()
}
