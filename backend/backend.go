// Package backend compiles Fortran and C, with their OpenMP, to MIPS IV assembly
// for the n64 ABI. See docs/mips.md.
package backend

import (
	"fmt"

	"github.com/restructure/restructure/backend/internal/asm"
	"github.com/restructure/restructure/backend/internal/isel"
	"github.com/restructure/restructure/backend/internal/lower"
	"github.com/restructure/restructure/backend/internal/opt"
	"github.com/restructure/restructure/backend/internal/regalloc"
	"github.com/restructure/restructure/backend/internal/swp"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/machine"
)

// Options are the flags of the back end. Start from [DefaultOptions].
type Options struct {
	// Level is that of -O, from 0 to 3.
	Level int
	// Processor is r8000 or r10000.
	Processor string
	// SmallData is the value of -G: the size in bytes of the largest object to be addressed from $gp.
	SmallData int64
	// Shared is set for code that may go into a shared object.
	Shared bool
	// Roundoff and AssumeAliasing mean what they do to package transform.
	Roundoff       int
	AssumeAliasing bool
	// CommonVariables is C's -fcommon.
	CommonVariables bool
	// Reciprocals is -OPT:IEEE_arithmetic=3.
	Reciprocals bool
	// NoPipelining and NoIfConversion are -SWP:=OFF and -SWP:if_conversion=OFF.
	NoPipelining, NoIfConversion bool
	// MaxUnroll is -SWP:unroll_times_max, or 0 for no limit.
	MaxUnroll int
	// ZeroLocals is -finit-local-zero.
	ZeroLocals bool
	Runtime    Runtime
	// IsCold, if set, tells the routines and the loops that are to be kept small.
	IsCold func(ir.Span) bool
}

// Runtime is what a Fortran main program tells its library.
type Runtime = lower.Runtime

// DefaultOptions returns the options of a command line with no flags.
func DefaultOptions() Options {
	const allButInexact = 31
	runtime := Runtime{Backtrace: true, Summary: allButInexact}
	return Options{Level: 3, Processor: "r8000", SmallData: 8, Roundoff: 2, Runtime: runtime}
}

// Result is a compiled module.
type Result struct {
	// Assembly is for the GNU assembler.
	Assembly []byte
	// Schedules has an entry for each inner loop that the pipeliner saw.
	Schedules []machine.Schedule
}

// Compile makes one module of some files, which were read for a 64-bit big-endian target. Line
// markers in them are followed. What cannot be compiled is reported as an [*ir.Diagnostic].
func Compile(files []*ir.File, options Options) (*Result, error) {
	pipeline := machine.PipelineOf(options.Processor)
	if pipeline == nil {
		return nil, fmt.Errorf("there is no processor %q; the back end knows r8000 and r10000", options.Processor)
	}
	pipelines := options.Level >= 3 && !options.NoPipelining
	module, err := lower.Files(files, lower.Options{
		Roundoff: options.Roundoff, AssumeAliasing: options.AssumeAliasing, CommonVariables: options.CommonVariables,
		CutLoops: pipelines, ZeroLocals: options.ZeroLocals, Runtime: options.Runtime, IsCold: options.IsCold,
	})
	if err != nil {
		return nil, err
	}
	err = opt.Module(module, opt.Options{
		Level: options.Level, Pipeline: pipelines, Predicate: pipelines && !options.NoIfConversion,
		Reciprocals: options.Reciprocals, Shared: options.Shared, Check: true,
	})
	if err != nil {
		return nil, err
	}
	w := &asm.Writer{Linker: isel.NewLinker(module, options.SmallData, options.Shared)}
	if options.Level > 0 {
		w.Pipeline = pipeline
	}
	w.Begin()
	result := &Result{}
	for _, f := range module.Funcs {
		code := isel.Func(f, w.Linker)
		if pipelines {
			schedules, err := swp.Func(code, swp.Options{Pipeline: pipeline, MaxUnroll: options.MaxUnroll})
			if err != nil {
				return nil, fmt.Errorf("internal error in %s: %w", f.Object.Name, err)
			}
			result.Schedules = append(result.Schedules, schedules...)
		}
		if options.Level >= 2 {
			isel.Speculate(code)
		}
		regalloc.Func(code)
		w.Func(code)
	}
	result.Assembly = w.End()
	return result, nil
}
