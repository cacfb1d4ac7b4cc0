package fortran

import (
	"cmp"
	"strconv"
	"strings"
	"sync"
)

// intrinsicTable lists the intrinsic functions, under the standard that brought
// them in. A row is: class, result, least and most arguments, position of the
// KIND argument or 0, and the names. In "A,B,C", B and C are spellings of
// the generic A, which is in lower case if it is not a spelling here itself.
//
// Classes: "convert" changes the type of its argument, "each" is elemental,
// "alike" is elemental on arguments of a common type, "ask" inquires, "reduce"
// drops one dimension or all, "array" has a rank of its own, "call" has effects.
//
// Results: "same" is the type of the first argument, and "part" that of its real
// part; the others name a default type.
const intrinsicTable = `
1977
convert integer  1 2 2 INT,IFIX,IDINT
convert part     1 2 2 REAL
convert real     1 1 0 real,FLOAT,SNGL
convert double   1 1 0 real,DBLE
convert complex  1 3 3 CMPLX
each    integer  1 2 2 NINT,IDNINT ICHAR
each    same     1 2 2 AINT,DINT ANINT,DNINT
each    part     1 1 0 ABS,IABS,DABS,CABS AIMAG
each    same     1 1 0 CONJG SQRT,DSQRT,CSQRT EXP,DEXP,CEXP LOG,ALOG,DLOG,CLOG LOG10,ALOG10,DLOG10
each    same     1 1 0 SIN,DSIN,CSIN COS,DCOS,CCOS TAN,DTAN ASIN,DASIN ACOS,DACOS
each    same     1 1 0 SINH,DSINH COSH,DCOSH TANH,DTANH
alike   same     1 2 0 ATAN,DATAN
alike   same     2 2 0 MOD,AMOD,DMOD SIGN,ISIGN,DSIGN DIM,IDIM,DDIM ATAN2,DATAN2
alike   same     2 0 0 MAX,MAX0,AMAX1,DMAX1 MIN,MIN0,AMIN1,DMIN1
alike   real     2 0 0 max,AMAX0 min,AMIN0
alike   integer  2 0 0 max,MAX1 min,MIN1
each    double   2 2 0 DPROD
each    letter   1 2 2 CHAR
each    integer  2 4 4 INDEX
each    logical  2 2 0 LGE LGT LLE LLT
ask     integer  1 2 2 LEN
1990
convert logical  1 2 2 LOGICAL
each    letter   1 2 2 ACHAR
each    integer  1 2 2 IACHAR CEILING FLOOR LEN_TRIM
each    integer  1 1 0 EXPONENT
each    integer  2 4 4 SCAN VERIFY
each    same     1 1 0 ADJUSTL ADJUSTR FRACTION SPACING RRSPACING NOT
each    same     2 2 0 IBSET IBCLR ISHFT NEAREST SCALE SET_EXPONENT
each    same     2 3 0 ISHFTC
each    same     3 3 0 IBITS MERGE
each    logical  2 2 0 BTEST
alike   same     2 2 0 IAND IOR IEOR MODULO
ask     same     1 1 0 EPSILON HUGE TINY BIT_SIZE
ask     integer  1 1 0 KIND DIGITS MAXEXPONENT MINEXPONENT PRECISION
ask     integer  1 1 0 RADIX RANGE SELECTED_INT_KIND
ask     integer  1 3 0 SELECTED_REAL_KIND
ask     integer  1 3 3 SIZE
ask     logical  1 2 0 ALLOCATED ASSOCIATED PRESENT
ask     string   1 2 0 TRIM REPEAT
reduce  same     1 3 0 SUM PRODUCT MAXVAL MINVAL ALL ANY
reduce  integer  1 3 3 COUNT
array   integer  1 3 3 LBOUND UBOUND
array   integer  1 2 2 SHAPE
array   integer  1 5 4 MAXLOC MINLOC
array   same     2 2 0 DOT_PRODUCT MATMUL
array   same     1 4 0 TRANSPOSE CSHIFT EOSHIFT PACK
array   same     2 4 0 UNPACK SPREAD RESHAPE TRANSFER
call    unknown  0 1 0 NULL
2003
each    logical  1 1 0 IS_IOSTAT_END IS_IOSTAT_EOR
ask     letter   1 1 0 NEW_LINE
ask     integer  1 1 0 SELECTED_CHAR_KIND
ask     logical  2 2 0 SAME_TYPE_AS EXTENDS_TYPE_OF
call    integer  0 0 0 COMMAND_ARGUMENT_COUNT
2008
each    same     1 1 0 ACOSH ASINH ATANH ERF ERFC ERFC_SCALED GAMMA
each    same     1 1 0 LOG_GAMMA BESSEL_J0 BESSEL_J1 BESSEL_Y0 BESSEL_Y1
each    last     2 3 0 BESSEL_JN BESSEL_YN
each    integer  1 1 0 LEADZ TRAILZ POPCNT POPPAR
each    integer  1 2 2 MASKL MASKR
each    same     2 2 0 SHIFTA SHIFTL SHIFTR
each    same     3 3 0 DSHIFTL DSHIFTR MERGE_BITS
each    logical  2 2 0 BGE BGT BLE BLT
alike   same     2 2 0 HYPOT
ask     integer  1 2 2 STORAGE_SIZE RANK
ask     logical  1 1 0 IS_CONTIGUOUS
reduce  same     1 3 0 IALL IANY IPARITY PARITY NORM2
array   integer  2 6 5 FINDLOC
GNU
convert double   1 1 0 real,DFLOAT,DREAL
convert part     1 1 0 real,REALPART
convert dcomplex 1 2 0 cmplx,DCMPLX
convert integer2 1 1 0 int,INT2,SHORT
convert integer4 1 1 0 int,LONG
convert integer8 1 1 0 int,INT8
alike   pair     2 2 0 cmplx,COMPLEX
each    part     1 1 0 abs,CDABS,ZABS aimag,DIMAG,IMAG,IMAGPART
each    same     1 1 0 conjg,DCONJG sqrt,CDSQRT,ZSQRT exp,CDEXP,ZEXP log,CDLOG,ZLOG sin,CDSIN,ZSIN cos,CDCOS,ZCOS
each    same     1 1 0 acosh,DACOSH asinh,DASINH atanh,DATANH erf,DERF erfc,DERFC gamma,DGAMMA log_gamma,LGAMMA,ALGAMA,DLGAMA
each    same     1 1 0 bessel_j0,BESJ0,DBESJ0 bessel_j1,BESJ1,DBESJ1 bessel_y0,BESY0,DBESY0 bessel_y1,BESY1,DBESY1
each    same     1 1 0 SIND,DSIND COSD,DCOSD TAND,DTAND ASIND,DASIND ACOSD,DACOSD
each    same     1 1 0 ATAND,DATAND COTAN,DCOTAN COTAND,DCOTAND
alike   same     2 2 0 ATAN2D,DATAN2D iand,AND ior,OR ieor,XOR
each    last     2 2 0 bessel_jn,BESJN,DBESJN bessel_yn,BESYN,DBESYN
each    same     2 2 0 shiftl,LSHIFT shifta,RSHIFT
each    logical  1 1 0 ISNAN
each    integer  1 1 0 len_trim,LNBLNK
ask     integer8 1 1 0 SIZEOF
call    integer8 0 1 0 LOC MALLOC TIME8 MCLOCK8 FTELL
call    real4    0 1 0 RAND,RAN SECOND ETIME DTIME SECNDS
call    logical  1 1 0 ISATTY
call    string   0 1 0 CTIME FDATE TTYNAM
call    integer  0 3 0 IARGC IRAND TIME MCLOCK GETPID GETUID GETGID IERRNO SYSTEM ACCESS CHDIR CHMOD FGET FGETC FPUT FPUTC
call    integer  0 3 0 FNUM FSTAT LSTAT STAT GETCWD HOSTNM KILL LINK RENAME SIGNAL SYMLNK UMASK UNLINK
DEC
each    part     1 1 0 abs,BABS,IIABS,JIABS,KIABS
each    same     1 1 0 not,BNOT,INOT,JNOT,KNOT
each    logical  2 2 0 btest,BBTEST,BITEST,BJTEST,BKTEST
alike   same     2 2 0 iand,BIAND,IIAND,JIAND,KIAND ior,BIOR,IIOR,JIOR,KIOR ieor,BIEOR,IIEOR,JIEOR,KIEOR
alike   same     2 2 0 mod,BMOD,IMOD,JMOD,KMOD
each    same     2 2 0 ibclr,BBCLR,IIBCLR,JIBCLR,KIBCLR ibset,BBSET,IIBSET,JIBSET,KIBSET
each    same     2 2 0 ishft,BSHFT,IISHFT,JISHFT,KISHFT
each    same     2 3 0 ishftc,BSHFTC,IISHFTC,JISHFTC,KISHFTC
each    same     3 3 0 ibits,BBITS,IIBITS,JIBITS,KIBITS
convert real     1 1 0 real,FLOATI,FLOATJ,FLOATK
`

const (
	standardSubroutines = "CPU_TIME DATE_AND_TIME MVBITS RANDOM_NUMBER RANDOM_SEED SYSTEM_CLOCK MOVE_ALLOC " +
		"GET_COMMAND GET_COMMAND_ARGUMENT GET_ENVIRONMENT_VARIABLE EXECUTE_COMMAND_LINE"
	gnuSubroutines = "ABORT ALARM BACKTRACE CHDIR CHMOD CTIME DTIME ETIME EXIT FDATE FGET FGETC FLUSH FPUT FPUTC FREE " +
		"FSEEK FSTAT FTELL GERROR GETARG GETCWD GETENV GETLOG GMTIME HOSTNM IDATE ITIME KILL LINK LSTAT LTIME PERROR " +
		"RENAME SECOND SIGNAL SLEEP SRAND STAT SYMLNK SYSTEM TTYNAM UMASK UNLINK"
)

// gnuExtension is later than any standard.
const gnuExtension = 9999

// decExtension is later still: it takes a flag.
const decExtension = gnuExtension + 1

type intrinsicEntry struct {
	name, class, result string
	// most is 0 for any number.
	least, most, kindPosition int
	since                     int
}

var intrinsics = sync.OnceValue(func() map[string]*intrinsicEntry {
	table, since := make(map[string]*intrinsicEntry, 512), 0
	number := func(text string) int {
		n, _ := strconv.Atoi(text)
		return n
	}
	for line := range strings.Lines(intrinsicTable[1:]) {
		row := strings.Fields(line)
		if len(row) == 1 {
			since = cmp.Or(number(row[0]), map[string]int{"GNU": gnuExtension, "DEC": decExtension}[row[0]])
			continue
		}
		for _, group := range row[5:] {
			generic, _, _ := strings.Cut(group, ",")
			entry := &intrinsicEntry{strings.ToLower(generic), row[0], row[1], number(row[2]), number(row[3]), number(row[4]), since}
			for spelling := range strings.SplitSeq(group, ",") {
				if spelling != entry.name {
					table[spelling] = entry
				}
			}
		}
	}
	return table
})

// standardYear returns the year of -std=, under which later intrinsics are externals.
func (r *reader) standardYear() int {
	switch r.options.Standard {
	case "f95":
		return 1995
	case "f2003":
		return 2003
	case "f2008", "f2008ts", "f2018":
		return 2018
	}
	return gnuExtension
}

func (r *reader) intrinsicNamed(sym *symbol) *intrinsicEntry {
	newest := r.standardYear()
	if newest == gnuExtension && r.options.DEC.Intrinsics {
		newest = decExtension
	}
	if entry := intrinsics()[sym.key]; entry != nil && (entry.since <= newest || sym.is(intrinsic)) {
		return entry
	}
	return nil
}

func (r *reader) isIntrinsicSubroutine(key string) bool {
	lists := func(names string) bool { return strings.Contains(" "+names+" ", " "+key+" ") }
	return lists(standardSubroutines) || r.standardYear() == gnuExtension && lists(gnuSubroutines) ||
		r.options.DEC.Intrinsics && lists("BMVBITS IMVBITS JMVBITS KMVBITS")
}
