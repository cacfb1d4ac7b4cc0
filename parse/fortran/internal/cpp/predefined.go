package cpp

import "strings"

// usual is what gfortran 12 defines under -cpp -fopenmp on x86-64.
const usual = `_OPENMP 201511,_REENTRANT 1,__GFORTRAN__ 1,_LANGUAGE_FORTRAN 1,` +
	`__GNUC__ 12,__GNUC_MINOR__ 2,__GNUC_PATCHLEVEL__ 0,__VERSION__ "12.2.0",__STDC_HOSTED__ 0,` +
	`_LP64 1,__LP64__ 1,__CHAR_BIT__ 8,__SIZEOF_SHORT__ 2,__SIZEOF_INT__ 4,__SIZEOF_LONG__ 8,` +
	`__SIZEOF_LONG_LONG__ 8,__SIZEOF_POINTER__ 8,__SIZEOF_SIZE_T__ 8,__SIZEOF_FLOAT__ 4,` +
	`__SIZEOF_DOUBLE__ 8,__SIZEOF_LONG_DOUBLE__ 16,__ORDER_LITTLE_ENDIAN__ 1234,__ORDER_BIG_ENDIAN__ 4321,` +
	`__ORDER_PDP_ENDIAN__ 3412,__BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__,__FLOAT_WORD_ORDER__ __ORDER_LITTLE_ENDIAN__,` +
	`__BIGGEST_ALIGNMENT__ 16,__FINITE_MATH_ONLY__ 0,__NO_MATH_ERRNO__ 1,__GFC_INT_1__ 1,__GFC_INT_2__ 1,` +
	`__GFC_INT_8__ 1,__GFC_INT_16__ 1,__GFC_REAL_10__ 1,__GFC_REAL_16__ 1`

// unlisted are the macros that a compiler leaves out of its list. The clock would make runs differ.
const unlisted = `__FILE__,__LINE__,__DATE__ "??? ?? ????",__TIME__ "??:??:??",` +
	`__TIMESTAMP__ "??? ??? ?? ??:??:?? ????"`

// definitionsIn returns the macros of a compiler's list, or the usual ones if there is no list.
func definitionsIn(list string) (definitions []string) {
	if list == "" {
		definitions = strings.Split(usual, ",")
	}
	for line := range strings.Lines(list) {
		if definition, ok := strings.CutPrefix(line, "#define "); ok {
			definitions = append(definitions, strings.TrimSpace(definition))
		}
	}
	return append(definitions, strings.Split(unlisted, ",")...)
}
