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
	strlen strncmp strncpy strtod strtol time __assert_fail __errno_location`)

// IsStandard reports whether a name stands for such a routine.
func (view *View) IsStandard(name *ir.RoutineRef) bool {
	if len(view.DefinitionsOf(name)) > 0 {
		return false
	}
	takesHandler := name.Symbol == "_gfortran_signal" || name.Symbol == "_gfortran_alarm"
	isOfGfortran := strings.HasPrefix(name.Symbol, "_gfortran_")
	return isOfGfortran && !takesHandler || slices.Contains(standardRoutines, name.Symbol)
}

var stoppers = []string{"exit", "abort", "_Exit", "_exit", "__assert_fail"}

// IsStopper reports whether a name is that of a routine of C that ends the program.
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
	case "puts", "fputs", "putchar", "putc", "fputc", "fflush":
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
