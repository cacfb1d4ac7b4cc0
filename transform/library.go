package transform

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// This file says what a routine of the language's own library does to keep a loop serial. Nobody has its source.

// libraryKind is a family of such routines. Each %s is the routine.
type libraryKind struct {
	symbols       string
	message, hint string
	// hasState is set if the calls depend on their order, so that no assertion about them is to be advised, and
	// bringsInput if they may give each iteration new data.
	hasState, bringsInput bool
}

var libraryKinds = []*libraryKind{
	{
		symbols:  `rand srand random srandom drand48 lrand48 mrand48 srand48 irand ran random_number random_seed`,
		message:  "%s works on a random generator, whose numbers come in order",
		hint:     "draw the numbers into an array before the loop, and call %s only there",
		hasState: true, bringsInput: true,
	},
	{
		symbols: `time clock clock_gettime gettimeofday times getrusage omp_get_wtime second etime dtime mclock
			cpu_time system_clock date_and_time secnds`,
		message:  "%s reads the clock",
		hint:     "time the whole loop, and call %s only outside it",
		hasState: true,
	},
	{
		symbols: `fopen fclose fread fwrite fgets fgetc getc getchar getline scanf fscanf printf fprintf vprintf
			vfprintf fseek ftell rewind feof ungetc open close read write lseek flush`,
		message:  "%s does input or output, which must stay in order",
		hint:     "keep the values in an array, and call %s before or after the loop",
		hasState: true, bringsInput: true,
	},
	{
		symbols:  `strtok getopt getopt_long readdir`,
		message:  "%s keeps its place from one call to the next",
		hint:     "keep what it returns in an array, and call %s before the loop",
		hasState: true, bringsInput: true,
	},
	{
		symbols:  `malloc calloc realloc free aligned_alloc posix_memalign memalign alloca strdup mmap munmap`,
		message:  "the memory that %s handles may outlast the iteration",
		hint:     "call %s outside the loop, or malloc and free through one local pointer in each iteration",
		hasState: true, bringsInput: true,
	},
	{
		symbols: `sqrt cbrt fabs exp exp2 exp10 expm1 log log2 log10 log1p logb sin cos tan asin acos atan sinh cosh
			tanh asinh acosh atanh erf erfc tgamma j0 j1 jn y0 y1 yn floor ceil trunc round rint nearbyint lround lrint
			llround llrint pow atan2 hypot fmod remainder fmax fmin fdim fma copysign nextafter ldexp scalbn ilogb
			abs labs llabs cabs carg creal cimag conj csqrt cexp clog csin ccos ctan cpow`,
		message: "%s may set errno or a floating-point flag that its file reads, or is not declared as the library's",
		hint:    "move the uses of errno and <fenv.h> to a file of their own, and leave %s to its standard header",
	},
}

var (
	otherLibrary = &libraryKind{
		message: "%s is a library routine that the analysis knows nothing of", hint: "call %s outside the loop",
	}
	otherIntrinsic = &libraryKind{
		message: "the intrinsic %s has a state of its own, or does input or output",
		hint:    "call %s outside the loop", hasState: true,
	}
)

// libraryKindOf returns nil unless the gap is that a call goes to the language's library.
func libraryKindOf(call *ir.Call, gap deps.Gap) *libraryKind {
	callee, isNamed := call.Callee.(*ir.RoutineRef)
	if !isNamed || gap != deps.Undefined && gap != deps.Allocating {
		return nil
	}
	isIntrinsic := strings.HasPrefix(callee.Symbol, "_gfortran_")
	if call.ByReference && !isIntrinsic {
		return nil
	}
	name := strings.TrimPrefix(strings.ToLower(callee.Name), "__builtin_")
	for _, kind := range libraryKinds {
		symbols := strings.Fields(kind.symbols)
		// The mathematical functions have twins for float and long double.
		isTwin := !kind.hasState && strings.ContainsAny(name[len(name)-1:], "fl") &&
			slices.Contains(symbols, name[:len(name)-1])
		if isTwin || slices.Contains(symbols, name) {
			return kind
		}
	}
	switch {
	case isIntrinsic:
		return otherIntrinsic
	case callee.IsSystem:
		return otherLibrary
	}
	return nil
}
