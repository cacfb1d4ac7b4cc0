package fortran

import (
	"fmt"
	"strings"
	"sync"

	"github.com/restructure/restructure/parse/ir"
)

// This file declares the modules that the compiler supplies, as gfortran 12 has them on 64-bit Linux.

// builtin is the text of such a module. Names that start with prefix, and that the text leaves out, are opaque.
type builtin struct {
	source *ir.Source
	prefix string
}

var builtins = sync.OnceValue(func() map[string]builtin {
	all := map[string]builtin{}
	add := func(key, prefix, text string) {
		text = "MODULE " + key + "\n" + text + "END\n"
		all[key] = builtin{&ir.Source{Path: strings.ToLower(key), Text: []byte(text)}, prefix}
	}
	add("ISO_FORTRAN_ENV", "", fortranEnvironment())
	add("ISO_C_BINDING", "", cBinding())
	add("IEEE_EXCEPTIONS", "IEEE_", "")
	add("IEEE_FEATURES", "IEEE_", "")
	add("IEEE_ARITHMETIC", "IEEE_", ieeeArithmetic())
	add("OMP_LIB", "OMP_", ompKinds()+ompRoutines())
	add("OMP_LIB_KINDS", "OMP_", ompKinds())
	add("OPENACC", "ACC_", opaqueNames("OPENACC_VERSION"))
	add("OPENACC_KINDS", "ACC_", "")
	return all
})

// libraryPrefixes start all the names of some common libraries, whose modules come without source.
var libraryPrefixes = map[string][]string{
	"MPI":     {"MPI", "PMPI_", "OMPI_"},
	"MPI_F08": {"MPI", "PMPI_", "OMPI_", "OPERATOR(==)", "OPERATOR(/=)"},
	"NETCDF":  {"NF90_", "NF_"},
	"HDF5":    {"H5", "HID_T", "HSIZE_T", "HSSIZE_T", "HADDR_T", "SIZE_T"},
}

func opaqueNames(names string) string {
	return "USE UNSEEN, ONLY: " + strings.Join(strings.Fields(names), ", ") + "\n"
}

func fortranEnvironment() string {
	return opaqueNames("REAL_KINDS COMPILER_VERSION COMPILER_OPTIONS LOCK_TYPE EVENT_TYPE TEAM_TYPE") +
		integers("INT8=1 INT16=2 INT32=4 INT64=8 REAL32=4 REAL64=8 REAL128=16 INPUT_UNIT=5 OUTPUT_UNIT=6 "+
			"ERROR_UNIT=0 IOSTAT_END=-1 IOSTAT_EOR=-2 IOSTAT_INQUIRE_INTERNAL_UNIT=5018 NUMERIC_STORAGE_SIZE=32 "+
			"CHARACTER_STORAGE_SIZE=8 FILE_STORAGE_SIZE=8 ATOMIC_INT_KIND=4 ATOMIC_LOGICAL_KIND=4 "+
			"INTEGER_KINDS(5)=[1,2,4,8,16] LOGICAL_KINDS(5)=[1,2,4,8,16] CHARACTER_KINDS(2)=[1,4] "+
			"STAT_LOCKED=1 STAT_LOCKED_OTHER_IMAGE=2 STAT_UNLOCKED=0 STAT_STOPPED_IMAGE=6000 STAT_FAILED_IMAGE=6001")
}

func cBinding() string {
	return opaqueNames("C_LONG_DOUBLE C_LONG_DOUBLE_COMPLEX C_LOC C_FUNLOC C_F_POINTER C_F_PROCPOINTER C_SIZEOF "+
		"C_ASSOCIATED") +
		integers("C_SIGNED_CHAR=1 C_SHORT=2 C_INT=4 C_LONG=8 C_LONG_LONG=8 C_SIZE_T=8 C_INTPTR_T=8 "+
			"C_PTRDIFF_T=8 C_INTMAX_T=8 C_INT8_T=1 C_INT16_T=2 C_INT32_T=4 C_INT64_T=8 C_INT128_T=16 "+
			"C_INT_LEAST8_T=1 C_INT_LEAST16_T=2 C_INT_LEAST32_T=4 C_INT_LEAST64_T=8 C_INT_LEAST128_T=16 "+
			"C_INT_FAST8_T=1 C_INT_FAST16_T=8 C_INT_FAST32_T=8 C_INT_FAST64_T=8 C_INT_FAST128_T=16 "+
			"C_FLOAT=4 C_DOUBLE=8 C_FLOAT128=16 C_FLOAT_COMPLEX=4 C_DOUBLE_COMPLEX=8 C_FLOAT128_COMPLEX=16 "+
			"C_BOOL=1 C_CHAR=1") + `
CHARACTER, PARAMETER :: C_NULL_CHAR = ACHAR(0), C_ALERT = ACHAR(7), C_BACKSPACE = ACHAR(8)
CHARACTER, PARAMETER :: C_HORIZONTAL_TAB = ACHAR(9), C_NEW_LINE = ACHAR(10), C_VERTICAL_TAB = ACHAR(11)
CHARACTER, PARAMETER :: C_FORM_FEED = ACHAR(12), C_CARRIAGE_RETURN = ACHAR(13)
TYPE, BIND(C) :: C_PTR
  INTEGER(8), PRIVATE :: ADDRESS
END TYPE
TYPE, BIND(C) :: C_FUNPTR
  INTEGER(8), PRIVATE :: ADDRESS
END TYPE
TYPE(C_PTR), PARAMETER :: C_NULL_PTR = C_PTR(0)
TYPE(C_FUNPTR), PARAMETER :: C_NULL_FUNPTR = C_FUNPTR(0)
`
}

// ieeeArithmetic declares the functions that only look at their arguments. Those that touch the flags or the modes
// stay opaque.
func ieeeArithmetic() string {
	var text strings.Builder
	text.WriteString("TYPE IEEE_CLASS_TYPE\nINTEGER(4), PRIVATE :: HIDDEN\nEND TYPE\n")
	for i, name := range strings.Fields("OTHER_VALUE SIGNALING_NAN QUIET_NAN NEGATIVE_INF NEGATIVE_NORMAL " +
		"NEGATIVE_DENORMAL NEGATIVE_ZERO POSITIVE_ZERO POSITIVE_DENORMAL POSITIVE_NORMAL POSITIVE_INF") {
		fmt.Fprintf(&text, "TYPE(IEEE_CLASS_TYPE), PARAMETER :: IEEE_%s = IEEE_CLASS_TYPE(%d)\n", name, i)
	}
	// In each row, # stands for the kind of X.
	for _, f := range []struct{ name, result, dummies, others string }{
		{"IS_NAN", "LOGICAL", "X", ""},
		{"IS_FINITE", "LOGICAL", "X", ""},
		{"IS_NORMAL", "LOGICAL", "X", ""},
		{"IS_NEGATIVE", "LOGICAL", "X", ""},
		{"UNORDERED", "LOGICAL", "X, Y", "REAL(#), INTENT(IN) :: Y"},
		{"COPY_SIGN", "REAL(#)", "X, Y", "REAL(#), INTENT(IN) :: Y"},
		{"VALUE", "REAL(#)", "X, CLASS", "TYPE(IEEE_CLASS_TYPE), INTENT(IN) :: CLASS"},
	} {
		fmt.Fprintf(&text, "INTERFACE IEEE_%s\n", f.name)
		for _, kind := range []string{"4", "8", "16"} {
			body := fmt.Sprintf("ELEMENTAL %s FUNCTION IEEE_%s_#(%s)\nREAL(#), INTENT(IN) :: X\n%s\nEND FUNCTION\n",
				f.result, f.name, f.dummies, f.others)
			text.WriteString(strings.ReplaceAll(body, "#", kind))
		}
		text.WriteString("END INTERFACE\n")
	}
	return text.String()
}

func builtinHeader(name string) []byte {
	if name != "omp_lib.h" {
		return nil
	}
	return []byte(ompKinds() + ompRoutines())
}

// integers declares constants, on lines short enough for any line length.
func integers(definitions string) string {
	var text strings.Builder
	for definition := range strings.FieldsSeq(definitions) {
		fmt.Fprintf(&text, "      INTEGER, PARAMETER :: %s\n", definition)
	}
	return text.String()
}

func ompKinds() string {
	return integers("OPENMP_VERSION=201511 OMP_LOCK_KIND=4 OMP_NEST_LOCK_KIND=8 OMP_SCHED_KIND=4 OMP_SCHED_STATIC=1 " +
		"OMP_SCHED_DYNAMIC=2 OMP_SCHED_GUIDED=3 OMP_SCHED_AUTO=4 OMP_PROC_BIND_KIND=4 OMP_PROC_BIND_FALSE=0 " +
		"OMP_PROC_BIND_TRUE=1 OMP_PROC_BIND_MASTER=2 OMP_PROC_BIND_CLOSE=3 OMP_PROC_BIND_SPREAD=4 " +
		"OMP_LOCK_HINT_KIND=4 OMP_LOCK_HINT_NONE=0 OMP_LOCK_HINT_UNCONTENDED=1 OMP_LOCK_HINT_CONTENDED=2 " +
		"OMP_LOCK_HINT_NONSPECULATIVE=4 OMP_LOCK_HINT_SPECULATIVE=8")
}

// ompRoutines declares the routines of OpenMP 4.5.
func ompRoutines() string {
	var text strings.Builder
	for _, group := range [][2]string{
		{"INTEGER*4", "GET_NUM_THREADS GET_MAX_THREADS GET_THREAD_NUM GET_NUM_PROCS GET_THREAD_LIMIT " +
			"GET_MAX_ACTIVE_LEVELS GET_LEVEL GET_ACTIVE_LEVEL GET_ANCESTOR_THREAD_NUM GET_TEAM_SIZE GET_PROC_BIND " +
			"GET_NUM_PLACES GET_PLACE_NUM_PROCS GET_PLACE_NUM GET_PARTITION_NUM_PLACES GET_DEFAULT_DEVICE " +
			"GET_NUM_DEVICES GET_NUM_TEAMS GET_TEAM_NUM GET_INITIAL_DEVICE GET_MAX_TASK_PRIORITY TEST_NEST_LOCK"},
		{"LOGICAL*4", "IN_PARALLEL GET_DYNAMIC GET_NESTED IN_FINAL GET_CANCELLATION IS_INITIAL_DEVICE TEST_LOCK"},
		{"REAL*8", "GET_WTIME GET_WTICK"},
		{"PROCEDURE()", "SET_NUM_THREADS SET_DYNAMIC SET_NESTED SET_SCHEDULE GET_SCHEDULE SET_MAX_ACTIVE_LEVELS " +
			"INIT_LOCK DESTROY_LOCK SET_LOCK UNSET_LOCK INIT_NEST_LOCK DESTROY_NEST_LOCK SET_NEST_LOCK UNSET_NEST_LOCK"},
	} {
		for name := range strings.FieldsSeq(group[1]) {
			fmt.Fprintf(&text, "      %s, EXTERNAL :: OMP_%s\n", group[0], name)
		}
	}
	return text.String()
}
