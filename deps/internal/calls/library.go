package calls

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file holds what is known of the libraries of C and of gfortran.

// standardRoutines touch no variable of the program but through their arguments,
// and call none of its routines but those registered to run at its end.
var standardRoutines = strings.Fields(`
	abort abs atof atoi atol calloc clock clock_gettime exit fclose feof fflush fgetc fgets fopen fprintf fputc fputs
	fread free fscanf fseek ftell fwrite getc getchar getenv gettimeofday labs malloc memcmp memcpy memmove memset
	perror printf putc putchar puts rand realloc rewind scanf snprintf sprintf srand sscanf strcat strchr strcmp strcpy
	strlen strncmp strncpy strtod strtol time __assert_fail __errno_location
	_exit _Exit aligned_alloc atoll bzero drand48 erand48 ferror frexp frexpf fstat ftello getpid getrusage gmtime
	isalnum isalpha isdigit isspace localtime lrand48 mkdir modf modff posix_memalign rand_r random remove
	sincos sincosf srand48 srandom stat strcasecmp strdup strerror strftime strncasecmp strncat strrchr strstr
	strtof strtok strtoll strtoul strtoull times tolower toupper ungetc vfprintf vprintf vsnprintf vsprintf
	__ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __isoc99_fscanf __isoc99_scanf __isoc99_sscanf
	omp_get_max_threads omp_get_max_threads_`)

// IsStandard reports whether a name stands for such a routine.
func (view *View) IsStandard(name *ir.RoutineRef) bool {
	if len(view.DefinitionsOf(name)) > 0 {
		return false
	}
	takesHandler := name.Symbol == "_gfortran_signal" || name.Symbol == "_gfortran_alarm"
	isOfGfortran := strings.HasPrefix(name.Symbol, "_gfortran_")
	return isOfGfortran && !takesHandler || slices.Contains(standardRoutines, name.Symbol)
}

// Model says what a standard routine of C does, if it has no effect but on what its arguments point to.
type Model uint8

const (
	Unmodelled Model = iota
	// Fills is memset, and Copies memcpy or memmove.
	Fills
	Copies
	// Examines reads what its pointers point to, and StoresResults sets one element behind each.
	Examines
	StoresResults
	// Reserves returns fresh memory, and Releases gives it back.
	Reserves
	Releases
)

// models gives each routine's parameters too: p for a pointer, and n for a number.
var models = map[string]struct {
	model      Model
	parameters string
}{
	"memset": {Fills, "pnn"}, "memcpy": {Copies, "ppn"}, "memmove": {Copies, "ppn"},
	"memcmp": {Examines, "ppn"}, "strcmp": {Examines, "pp"}, "strncmp": {Examines, "ppn"}, "strlen": {Examines, "p"},
	"modf": {StoresResults, "np"}, "frexp": {StoresResults, "np"}, "sincos": {StoresResults, "npp"},
	"modff": {StoresResults, "np"}, "frexpf": {StoresResults, "np"}, "sincosf": {StoresResults, "npp"},
	"malloc": {Reserves, "n"}, "calloc": {Reserves, "nn"}, "aligned_alloc": {Reserves, "nn"}, "free": {Releases, "p"},
}

// ModelOf returns what a call does, if it is a well-formed one of such a routine.
func (view *View) ModelOf(call *ir.Call) Model {
	name := syntax.CalleeName(call)
	if name == nil || call.ByReference {
		return Unmodelled
	}
	known := models[strings.TrimPrefix(name.Symbol, "__builtin_")]
	fits := func(arg ir.Expr, parameter byte) bool {
		return parameter == 'p' && arg.Type().Kind == ir.Pointer || parameter == 'n' && arg.Type().IsArithmetic()
	}
	if !slices.EqualFunc(call.Args, []byte(known.parameters), fits) || len(view.DefinitionsOf(name)) > 0 {
		return Unmodelled
	}
	return known.model
}

var stoppers = []string{"exit", "abort", "_Exit", "_exit", "__assert_fail",
	"_gfortran_abort", "_gfortran_exit", "_gfortran_exit_i4", "_gfortran_exit_i8"}

// IsStopper reports whether a name is that of a standard routine that ends the program.
func IsStopper(name *ir.RoutineRef) bool {
	return name != nil && slices.Contains(stoppers, name.Symbol)
}

// IsOutput recognizes the C library's routines that only write to a stream.
func IsOutput(call *ir.Call) bool {
	name := syntax.CalleeName(call)
	if name == nil || call.ByReference {
		return false
	}
	hasHarmlessFormat := func(at int) bool {
		return len(call.Args) > at && ir.Contains(call.Args[at], isHarmlessFormat)
	}
	switch name.Symbol {
	case "puts", "fputs", "putchar", "putc", "fputc", "fflush", "perror":
		return true
	case "printf":
		return hasHarmlessFormat(0)
	case "fprintf":
		return hasHarmlessFormat(1)
	}
	return false
}

// isHarmlessFormat rejects a format with %n, which stores through an argument.
func isHarmlessFormat(e ir.Expr) bool {
	format, ok := e.(*ir.StringConst)
	return ok && !slices.ContainsFunc(strings.Split(format.Value, "%")[1:], func(conversion string) bool {
		return strings.HasPrefix(strings.TrimLeft(conversion, "0123456789$hljzt"), "n")
	})
}

var allocators = strings.Fields("malloc calloc aligned_alloc memalign alloca __builtin_alloca __builtin_malloc")

// Allocates reports whether a call returns fresh memory.
func (view *View) Allocates(call *ir.Call) bool {
	name := syntax.CalleeName(call)
	return name != nil && view.Callee(call) == nil && slices.Contains(allocators, name.Symbol)
}
