package pointsto

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file says what the routines of the C library do with pointers.

// model adds the constraints of one call, whose result is a node if it may be a pointer.
type model func(in *instance, call site)

// libraryVariables are set by the library, even if the program defines them.
var libraryVariables = []string{"optarg", "environ", "tzname"}

var models = map[string]model{}

// undeclared lists further routines of the system that old programs call without their headers.
var undeclared = strings.Fields(`access chdir creat drand48 getopt_long getpid lrand48 lseek mkdir qsort random sleep
	srand48 srandom stat strtok sysconf system times tolower toupper unlink usleep`)

func isUsuallyUndeclared(name string) bool {
	return slices.Contains(undeclared, name) || strings.HasPrefix(name, "omp_")
}

// allocators return a block that no other pointer in use leads to.
var allocators = strings.Fields(`malloc calloc realloc reallocarray aligned_alloc memalign valloc pvalloc alloca strdup
	strndup _mm_malloc fftw_malloc fftwf_malloc mkl_malloc mkl_calloc`)

func init() {
	for _, name := range allocators {
		models[name] = allocate
	}
	for names, m := range map[string]model{
		"realloc reallocarray": reallocate,
		"posix_memalign":       allocateThrough,
		"memcpy memmove":       copyBytes,
		"memset strcpy strncpy strcat strncat strchr strrchr strstr memchr fgets": returnFirst,
		"fread read scanf fscanf sscanf":                                          input,
		"fwrite write":                                                            output,
		"printf fprintf sprintf snprintf":                                         format,
		`free cfree _mm_free fftw_free fftwf_free mkl_free bzero memcmp strcmp strncmp strcasecmp strlen atoi atol atof
		puts fputs putchar perror fflush fclose close open exit abort rand srand time clock gettimeofday clock_gettime
		getrusage prefetch __assert_fail`: func(*instance, site) {},
		"assume_aligned expect": returnFirst,
		"fopen getenv getopt":   (*instance).returnUnknown,
	} {
		for _, name := range strings.Fields(names) {
			models[name] = m
		}
	}
}

func plainName(name *ir.RoutineRef) string { return strings.TrimPrefix(name.Name, "__builtin_") }

func modelOf(name *ir.RoutineRef) model { return models[plainName(name)] }

func (in *instance) callLibrary(e *ir.Call, name *ir.RoutineRef) *node {
	call := in.evaluated(e)
	if m := modelOf(name); m != nil && in.isOfLibrary(name) {
		m(in, call)
		return call.result
	}
	in.useUnseen(name)
	for i, arg := range call.args {
		if name.IsSystem && isOnlyNumbers(targetType(e.Args[i])) {
			in.expose(arg)
		} else {
			in.escapeValue(arg, e.Args[i].Type())
		}
	}
	in.returnUnknown(call)
	return call.result
}

// isOfLibrary reports whether the program has no routine of its own under a name, not even a weak one.
func (in *instance) isOfLibrary(name *ir.RoutineRef) bool {
	return len(in.views[in.file].DefinitionsOf(name)) == 0 && !in.graph.IsDefined(name.Symbol+".weak")
}

// targetType returns what an argument points to before any cast, or nil.
func targetType(arg ir.Expr) (target *ir.Type) {
	for {
		arg = ir.Bare(arg)
		if t := arg.Type(); t.Kind == ir.Pointer || t.Kind == ir.Array {
			target = t.Elem.Element()
		}
		cast, ok := arg.(*ir.Convert)
		if !ok {
			return target
		}
		arg = cast.X
	}
}

// isOnlyNumbers reports whether a type, which may be nil, has neither pointers nor bytes of unknown meaning.
func isOnlyNumbers(t *ir.Type) bool {
	if t == nil {
		return false
	}
	if t.Kind == ir.Struct {
		holdsMore := func(field *ir.Field) bool { return !isOnlyNumbers(field.Type.Element()) }
		return len(t.Fields) > 0 && !slices.ContainsFunc(t.Fields, holdsMore)
	}
	return t.IsArithmetic() && t.Size > 1
}

func (in *instance) returns(call site, value *node) {
	if call.result != nil {
		in.flow(value, call.result)
	} else {
		in.escape(value) // it has no prototype, and may be cast back from an int
	}
}

func allocate(in *instance, call site) { in.returns(call, in.pointerTo(&block{})) }

// reallocate takes the new block for the old one, which has its contents.
func reallocate(in *instance, call site) {
	allocate(in, call)
	returnFirst(in, call)
}

func allocateThrough(in *instance, call site) {
	if len(call.args) > 0 {
		in.store(call.args[0], pointerSize, in.pointerTo(&block{}))
	}
}

func returnFirst(in *instance, call site) {
	if len(call.args) == 0 {
		return
	}
	first := call.args[0]
	if strings.HasSuffix(calleeName(call), "chr") || calleeName(call) == "strstr" {
		first = in.moved(first, anywhere)
	}
	in.returns(call, first)
}

func copyBytes(in *instance, call site) {
	if len(call.args) != 3 {
		in.leaveSight(call)
		return
	}
	to, from := call.args[0], call.args[1]
	target, source := targetType(call.Args[0]), targetType(call.Args[1])
	in.returns(call, to)
	size, isFixed := ir.IntValue(call.Args[2])
	switch {
	case target != nil && source != nil && target.Size == source.Size && target.Size >= pointerSize:
		// Elements of one size keep their layout, and a part of a struct is copied as the whole would be.
		if !isFixed || size > target.Size {
			to, from = in.moved(to, overElements(target)), in.moved(from, overElements(source))
		}
		in.copyElement(to, from, target, source)
	case isOnlyNumbers(target) && isOnlyNumbers(source) && !startsInStruct(call):
	default:
		in.copyRange(in.moved(to, anywhere), in.moved(from, anywhere), target, source, 1)
	}
}

// startsInStruct reports whether a copy starts at a member, from which it may run on over pointers.
func startsInStruct(call site) bool {
	takesAddress := func(arg ir.Expr) bool { return ir.Contains(arg, ir.IsExpr[*ir.AddressOf]) }
	return slices.ContainsFunc(call.Args[:2], takesAddress)
}

func (in *instance) copyElement(to, from *node, target, source *ir.Type) {
	if target.Kind == ir.Struct && slices.Equal(carryingParts(target), carryingParts(source)) {
		in.storeValue(to, target, from)
	} else {
		in.copyRange(to, from, target, source, target.Size)
	}
}

// copyRange copies bytes. Pointers that are copied into numbers escape, and those copied out of numbers are unknown.
func (in *instance) copyRange(to, from *node, target, source *ir.Type, size int64) {
	value := in.load(from, size)
	switch {
	case isOnlyNumbers(target) && source != nil && source.Kind == ir.Pointer:
		in.escape(value)
	case isOnlyNumbers(source) && target != nil && target.Kind == ir.Pointer:
		value = in.either(value, in.fromOutside)
	}
	in.store(to, size, value)
}

// input may read back a pointer that the program has written out.
func input(in *instance, call site) {
	isFormatted := strings.HasSuffix(calleeName(call), "scanf")
	if isFormatted && !mayFormatPointer(call) {
		return
	}
	for i, arg := range call.args {
		if !isOnlyNumbers(targetType(call.Args[i])) {
			in.store(in.moved(arg, anywhere), 1, in.fromOutside)
		}
	}
}

func output(in *instance, call site) {
	for i, arg := range call.args {
		if !isOnlyNumbers(targetType(call.Args[i])) {
			in.escape(in.load(in.moved(arg, anywhere), 1))
		}
	}
}

// format exposes the pointers that it prints.
func format(in *instance, call site) {
	for i, arg := range call.args {
		target := targetType(call.Args[i])
		isString := target != nil && target.Size == 1 && target.Kind == ir.Integer
		if call.Args[i].Type().Kind != ir.Pointer || !isString || mayFormatPointer(call) {
			in.escape(arg)
		}
	}
}

// mayFormatPointer reports whether a constant among the arguments has the conversion %p.
func mayFormatPointer(call site) bool {
	return slices.ContainsFunc(call.Args, func(arg ir.Expr) bool {
		return ir.Contains(arg, func(e ir.Expr) bool {
			text, ok := e.(*ir.StringConst)
			return ok && strings.Contains(text.Value, "%p")
		})
	})
}

func calleeName(call site) string { return plainName(syntax.CalleeName(call.Call)) }
