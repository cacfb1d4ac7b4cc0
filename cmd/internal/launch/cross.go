package launch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend"
	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// This file runs the GNU tools that assemble and link what the back end writes.

const (
	crossTarget  = "mips64-linux-gnuabi64"
	crossC       = crossTarget + "-gcc"
	crossFortran = crossTarget + "-gfortran"
)

// UseBackEnd puts the back end, and the cross tools, in the place of the request's compiler.
func (r *Request) UseBackEnd(options backend.Options) {
	_, missing := exec.LookPath(crossFortran)
	needsFortran := slices.ContainsFunc(r.Args, func(a gcc.Arg) bool {
		// Nothing tells what language an object came from.
		return a.Flag == "" && (r.Args.KindOf(a).IsFortran() || r.Args.KindOf(a) == gcc.LinkerInput && missing == nil)
	})
	if r.Native, r.Compiler = &options, []string{crossC}; needsFortran {
		r.Compiler = []string{crossFortran}
	}
}

func findTool(name string) error {
	if _, err := exec.LookPath(name); err != nil {
		packages := strings.TrimPrefix(name, crossTarget+"-") + "-" + crossTarget
		return fmt.Errorf("%s is not installed; Debian has it in the packages %s and libc6-dev-mips64-cross",
			name, packages)
	}
	return nil
}

func (r *Request) findTools() error {
	if r.Native == nil {
		return nil
	}
	return findTool(r.Compiler[0])
}

// fortranMacros are where the cross compiler's differ from those that the reader knows.
// They are listed here so that Fortran becomes assembly without any cross tool.
var fortranMacros = []parse.Macro{
	{Name: "__BYTE_ORDER__", Value: "__ORDER_BIG_ENDIAN__"},
	{Name: "__FLOAT_WORD_ORDER__", Value: "__ORDER_BIG_ENDIAN__"},
	{Name: "__GFC_REAL_10__", Undefine: true},
}

// ReadingForMIPS gives the readers the headers and the macros of the cross compiler.
func ReadingForMIPS(options parse.Options, language ir.Language) (parse.Options, error) {
	if language != ir.C {
		options.Compiler = nil
		options.Macros = slices.Concat(fortranMacros, options.Macros)
		return options, nil
	}
	flags := options.Compiler[min(1, len(options.Compiler)):]
	// With no -O the headers define fewer functions in line.
	flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return strings.HasPrefix(flag, "-O") })
	options.Compiler, options.HeaderFunctions = slices.Concat([]string{crossC, "-march=mips4"}, flags), true
	return options, findTool(crossC)
}

func (s *session) crossTool(r *Request, args gcc.Args, stderr io.Writer) error {
	if err := r.findTools(); err != nil {
		return err
	}
	return s.execute(r.Compiler, append([]string{"-march=mips4"}, args.Words()...), stderr)
}

func (s *session) assemble(r *Request, stem string, assembly []byte, object string) error {
	path, err := s.write(stem+".s", assembly)
	if err != nil {
		return err
	}
	return s.crossTool(r, gcc.Parse([]string{"-c", path, "-o", object}), s.Err)
}

func (s *session) linkNative(r *Request, args gcc.Args) error {
	if !args.Has("-r", "-nostdlib", "-nodefaultlibs") {
		library, err := s.buildRuntime(r, survey(args))
		if err != nil {
			return err
		}
		args = slices.Concat(args, gcc.Parse(library), gcc.Parse([]string{"-fopenmp", "-lm"}))
	}
	args = append(args, threadRoutines(args)...)
	var messages bytes.Buffer
	err := s.crossTool(r, args, &messages)
	text := messages.String()
	if err != nil && (strings.Contains(text, "R_MIPS_GPREL16") || strings.Contains(text, "small-data section")) {
		return errors.New("the small data of the program do not fit in the 64 KB around $gp; " +
			"compile it again with a smaller -G, or with -G 0")
	}
	s.Err.Write(messages.Bytes())
	return err
}
