package launch

import (
	"slices"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/parse/ir"
)

// This file holds what differs between the compilers.

// isFlang reports whether the compiler is flang, under any name or wrapper. That takes neither C
// nor assembly, and few of the flags that gcc and clang share.
func (r *Request) isFlang() bool {
	if r.Native != nil {
		return false
	}
	takesC := !r.hasFortran() && r.Args.Describe(r.Compiler, ir.C) != nil
	return !takesC && r.Args.Describe(r.Compiler, ir.Fortran).IsFlang()
}

// hasFortran tells which question the readers have put to the compiler already.
func (r *Request) hasFortran() bool {
	return slices.ContainsFunc(r.Args, func(a gcc.Arg) bool { return a.Flag == "" && r.Args.KindOf(a).IsFortran() })
}

// lacksOpenMP reports whether the compiler says that it cannot link a program with threads.
func (r *Request) lacksOpenMP() bool {
	language := ir.C
	if r.hasFortran() {
		language = ir.Fortran
	}
	d := r.Args.Describe(r.Compiler, language)
	return d != nil && !d.HasOpenMP()
}

// cCompiler returns a command that compiles C and assembly for the request's target, and takes -r.
func (r *Request) cCompiler() []string {
	target := r.Args.Where(gcc.Arg.IsAboutTarget)
	switch {
	case !r.isFlang():
		return slices.Concat(r.Compiler, r.quiet(), target.Words())
	case target.Has("-target") || target.Value("--target=") != "":
		return slices.Concat([]string{"clang", "-Qunused-arguments"}, target.Words())
	}
	return []string{"cc"}
}

func (r *Request) colourFlag() string {
	if r.isFlang() {
		return "-fcolor-diagnostics"
	}
	return "-fdiagnostics-color=always"
}
