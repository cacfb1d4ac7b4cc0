package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/modules"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/cmd/internal/sgi"
	"github.com/restructure/restructure/cmd/internal/verify"
	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// verifying is what the command line says to `restructure verify`, or to tune, which builds and runs alike.
type verifying struct {
	verify.Request
	fc, cc string
	// command is which of the two, and refused lists the flags that it cannot be combined with.
	command string
	refused []string
}

func (v *verifying) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("verify", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.BoolVar(&v.Race, "race", false, "also look for data races, with ThreadSanitizer")
	flags.IntSliceVar(&v.Threads, "threads", []int{1, 2, 7}, "run at each thread count of a `LIST`")
	flags.Func("tolerance", "allow real numbers the relative error `REL[,ABS]`, or an absolute one", v.tolerate)
	flags.Func("ignore", "do not compare the lines or files that `REGEXP` matches", v.ignore)
	flags.DurationVar(&v.Timeout, "timeout", 0, "fail a run that lasts longer than `TIME`, such as 90s")
	flags.StringVar(&v.fc, "fc", defaultFortran(), "compile Fortran with `COMMAND`, not $FC or gfortran")
	flags.StringVar(&v.cc, "cc", cmp.Or(os.Getenv("CC"), "cc"), "compile C with `COMMAND`, not $CC or cc")
	return flags
}

func (v *verifying) tolerate(text string) error {
	relative, absolute, hasBoth := strings.Cut(text, ",")
	if !hasBoth {
		absolute = "0"
	}
	r, errR := strconv.ParseFloat(relative, 64)
	a, errA := strconv.ParseFloat(absolute, 64)
	if errR != nil || errA != nil || !(r >= 0 && a >= 0) {
		return errors.New("give one or two numbers that are not negative, such as 1e-6,1e-12")
	}
	v.Tolerance = &verify.Tolerance{Relative: r, Absolute: a}
	return nil
}

func (v *verifying) ignore(text string) error {
	pattern, err := regexp.Compile(text)
	v.Ignore = append(v.Ignore, pattern)
	return err
}

// notForVerify lists the flags that ask for another output than its findings.
var notForVerify = strings.Fields("output out-dir in-place diff report profile context dump version")

// verifyCommand runs `restructure verify`, given every argument but that word.
func verifyCommand(args []string, c console) error {
	v, s := &verifying{command: "verify", refused: notForVerify}, &settings{}
	if err := v.prepare(s, args, s.ownFlags(), c); err != nil || s.help {
		return err
	}
	ctx, stop := untilSignal()
	defer stop()
	return verify.Run(ctx, v.Request, c.out)
}

func untilSignal() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
}

// prepare completes the request from the command line, and reads the sources; or it prints the help.
func (v *verifying) prepare(s *settings, args []string, flags *pflag.FlagSet, c console) error {
	if end := slices.Index(args, "--"); end >= 0 {
		args, v.Args = args[:end], args[end+1:]
	}
	flags.AddFlagSet(v.flags())
	rest, sgiFlags, err := sgi.Translate(args, widthUnder(flags))
	if err != nil {
		return usageError{err}
	}
	ours, theirs, err := divide(rest, flags)
	if err != nil {
		return err
	}
	if err := flags.Parse(ours); err != nil {
		return usageError{err}
	}
	if s.help {
		_, err := io.WriteString(c.out, helpText())
		return err
	}
	if err := v.check(flags, theirs); err != nil {
		return err
	}
	// With -p, objects and libraries may be named and the sources left to the database.
	isLinked := func(path string) bool { return gcc.Args{}.KindOf(gcc.Operand(path)) == gcc.LinkerInput }
	s.paths = slices.DeleteFunc(slices.Clone(flags.Args()), isLinked)
	operands, takesAll := flags.Args(), len(s.paths) == 0
	if err := s.findCommands(); err != nil {
		return err
	}
	if takesAll {
		operands = slices.Concat(s.paths, operands)
	}
	if err := s.settle(flags, sgiFlags, theirs); err != nil {
		return err
	}
	io.WriteString(c.err, sgiFlags.Remarks()+strings.Join(s.remarks, ""))
	v.Deciding, v.NeedsLibmp = s.deciding, sgiFlags.Parallel()
	if err := v.sortOperands(s, operands, theirs, flags); err != nil {
		return err
	}
	if err := v.read(s, c); err != nil {
		return err
	}
	// Nobody would see the program's prompts.
	if file, ok := c.in.(*os.File); !ok || !isTerminal(file) {
		v.Input = c.in
	}
	return nil
}

func (v *verifying) check(flags *pflag.FlagSet, theirs gcc.Args) error {
	for _, name := range v.refused {
		if flags.Changed(name) {
			return usagef("--%s cannot be combined with %s", name, v.command)
		}
	}
	v.Compilers = map[ir.Language][]string{ir.Fortran: strings.Fields(v.fc), ir.C: strings.Fields(v.cc)}
	switch {
	case len(v.Compilers[ir.Fortran]) == 0 || len(v.Compilers[ir.C]) == 0:
		return usagef("--fc and --cc need a value")
	case len(v.Threads) == 0 || slices.Min(v.Threads) < 1:
		return usagef("--threads: every count is at least 1")
	case v.Timeout < 0:
		return usagef("--timeout=%v: a time cannot be negative", v.Timeout)
	case theirs.Has("-c", "-S", "-E", "-shared"):
		return usagef("%s builds a whole program, so -c, -S, -E and -shared have no place", v.command)
	case slices.Contains(flags.Args(), standardInput):
		return usagef("standard input is for the program, so %s cannot read a source from it", v.command)
	}
	return nil
}

// languagesBySuffix holds the -x that gfortran needs for the suffixes that it does not know.
var languagesBySuffix = map[string]string{
	".f77": "f77", ".F77": "f77-cpp-input", ".f18": "f95", ".F18": "f95-cpp-input",
}

// sortOperands tells the sources from what is for the linker, and gives each its flags.
func (v *verifying) sortOperands(s *settings, paths []string, theirs gcc.Args, own *pflag.FlagSet) error {
	s.language, s.dialect = theirs.Value("-x"), theirs.Without("-x").Where(func(a gcc.Arg) bool { return !a.IsForLinker() })
	for _, path := range paths {
		source := verify.Source{Operand: gcc.Operand(path), Language: ir.C}
		known, isListed := s.commands[path]
		source.Operand.Language = cmp.Or(s.language, known.operand.Language)
		kind := slices.Concat(known.flags, s.dialect).KindOf(source.Operand)
		if kind == gcc.LinkerInput && isSourceName(path) {
			source.Operand.Language = languagesBySuffix[filepath.Ext(path)]
			kind = s.dialect.KindOf(source.Operand)
		}
		if kind == gcc.LinkerInput {
			v.Libraries = append(v.Libraries, path)
			continue
		}
		if kind.IsFortran() {
			source.Language = ir.Fortran
		}
		source.Flags, source.Compiler = s.compilerFlags(path, source.Language), v.Compilers[source.Language]
		if isListed && !own.Changed(map[ir.Language]string{ir.C: "cc", ir.Fortran: "fc"}[source.Language]) {
			source.Compiler = known.compiler
		}
		v.NeedsLibmp = v.NeedsLibmp || known.isForSGI
		v.Sources = append(v.Sources, source)
	}
	// The clock of a static program could not be replayed.
	v.Libraries = append(v.Libraries, theirs.Where(gcc.Arg.IsForLinker).Without("-static").Words()...)
	if len(v.Sources) == 0 {
		return usagef("no input file")
	}
	return nil
}

// read parses the sources that can be restructured, and checks the selection against them.
func (v *verifying) read(s *settings, c console) error {
	s.indexModules(s.paths, v.Compilers[ir.Fortran])
	sources, failures := program.Each(v.Sources, func(source verify.Source) (_ verify.Source, err error) {
		if !source.Flags.KindOf(source.Operand).IsRead() {
			return source, nil
		}
		source.Reading, err = source.Flags.Dialect(source.Operand, source.Compiler, s.baseReading(source.Operand.Value))
		if err != nil {
			return source, fmt.Errorf("%s: %w", source.Operand.Value, err)
		}
		source.Reading.FindModule = s.modules.Finder(modules.Recipe{
			Compiler: source.Compiler, Flags: source.Flags, Operand: source.Operand, Reading: source.Reading,
		})
		text, err := s.modules.Load(source.Operand.Value)
		if err == nil {
			source.File, err = parse.Read(text, source.Language, source.Reading)
		}
		if err == nil {
			source.File.Build = s.commands[source.Operand.Value].build()
			err = source.Flags.CheckBackslashes(source.File)
		}
		return source, err
	})
	if err := errors.Join(failures...); err != nil {
		return err
	}
	var files []*ir.File
	for _, source := range sources {
		if source.File != nil {
			files = append(files, source.File)
			for _, warning := range source.File.Warnings {
				io.WriteString(c.err, emit.Diagnostic(warning))
			}
		}
	}
	v.Sources = sources
	s.checkPlan(files, c)
	return s.review.checkSelection(s.deciding.Selection, files)
}
