package gcc

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// DialectFlag is a flag that changes what a file means.
type DialectFlag struct {
	Flag string
	// Operand names the value, if there is one. Without a blank, it ends the flag's own word.
	Operand string
	Help    string
	set     setter
}

type (
	options = parse.Options
	setter  func(o *options, value string) error
)

// DialectFlags lists the flags that the readers follow.
var DialectFlags = []DialectFlag{
	{"-I", " DIR", "look for included files in DIR", adds(func(o *options) *[]string { return &o.IncludeDirs })},
	{"-D", " NAME[=TEXT]", "define a macro", macro(false)},
	{"-U", " NAME", "undefine a macro", macro(true)},
	{"-include", " FILE", "read FILE first", adds(func(o *options) *[]string { return &o.ForcedIncludes })},
	{"-cpp", "", "preprocess Fortran, whatever the suffix says", does(func(o *options) { o.Preprocess, o.NoPreprocess = true, false })},
	{"-nocpp", "", "do not preprocess Fortran", does(func(o *options) { o.Preprocess, o.NoPreprocess = false, true })},
	{"-std=", "DIALECT", "the dialect, such as c89, legacy or f2018",
		func(o *options, value string) error { o.Standard = value; return nil }},
	{"-ansi", "", "the same as -std=c89", does(func(o *options) { o.Standard = "c89" })},
	{"-trigraphs", "", "replace trigraphs, as a strict -std= does", does(func(o *options) { o.Trigraphs = true })},
	{"-J", " DIR", "where the build keeps its module files", does(func(*options) {})},
	{"-ffixed-form", "", "fixed form, whatever the suffix says", does(func(*options) {})},
	{"-ffree-form", "", "free form, whatever the suffix says", does(func(*options) {})},
	{"-ffixed-line-length-", "N", "the last column in fixed form, or none",
		lineLength(7, func(o *options) *int { return &o.LineLength })},
	{"-ffree-line-length-", "N", "the last column in free form, or none",
		lineLength(4, func(o *options) *int { return &o.FreeLineLength })},
	{"-fdefault-real-8", "", "REAL has 8 bytes", does(func(o *options) { o.DefaultReal8 = true })},
	{"-fdefault-double-8", "", "DOUBLE PRECISION keeps 8 bytes", does(func(o *options) { o.DefaultDouble8 = true })},
	{"-fdefault-integer-8", "", "INTEGER has 8 bytes", does(func(o *options) { o.DefaultInteger8 = true })},
	{"-fcray-pointer", "", "allow Cray pointers", does(func(o *options) { o.CrayPointers = true })},
	{"-fd-lines-as-code", "", "a line with D in column 1 is code", does(func(o *options) { o.DebugLines = ir.DebugLinesAsCode })},
	{"-fd-lines-as-comments", "", "such a line is a comment", does(func(o *options) { o.DebugLines = ir.DebugLinesAsComments })},
	{"-fno-automatic", "", "local variables are saved", does(func(o *options) { o.StaticLocals = true })},
	{"-frecursive", "", "big local arrays are on the stack", does(func(o *options) { o.StackLocals = true })},
	{"-ffpe-trap=", "LIST", "floating-point exceptions trap, so nothing is evaluated ahead", trapList},
	{"-fwrapv", "", "signed arithmetic wraps around", does(func(o *options) { o.SignedWraps = true })},
	{"-fno-strict-overflow", "", "the same", does(func(o *options) { o.SignedWraps = true })},
	{"-fno-strict-aliasing", "", "a pointer may reach any type", does(func(o *options) { o.AnyTypeAliases = true })},
	{"-fshort-enums", "", "an enum is as small as it can be", does(func(o *options) { o.ShortEnums = true })},
	{"-fdec", "", "DEC's extensions: the next three, TYPE for PRINT, D lines as comments", does(allOfDEC)},
	{"-fdec-structure", "", "STRUCTURE, UNION and RECORD", does(func(o *options) { o.DEC.Structures = true })},
	{"-fdec-static", "", "STATIC", does(func(o *options) { o.DEC.Static = true })},
	{"-fdec-intrinsic-ints", "", "IIAND, JMOD and their like", does(func(o *options) { o.DEC.Intrinsics = true })},
	{"-fopenmp", "", "the input is OpenMP: its C$ lines are code", does(func(o *options) { o.OpenMP, o.StackLocals = true, true })},
}

func does(change func(*options)) setter {
	return func(o *options, _ string) error { change(o); return nil }
}

func adds(list func(*options) *[]string) setter {
	return func(o *options, value string) error { *list(o) = append(slices.Clip(*list(o)), value); return nil }
}

func macro(undefine bool) setter {
	return func(o *options, text string) error {
		name, value, given := strings.Cut(text, "=")
		if name == "" {
			return errors.New("the macro has no name")
		}
		if !given && !undefine {
			value = "1"
		}
		o.Macros = append(slices.Clip(o.Macros), parse.Macro{Name: name, Value: value, Undefine: undefine})
		return nil
	}
}

func allOfDEC(o *options) {
	o.DEC, o.CrayPointers = parse.DEC{Structures: true, Static: true, Intrinsics: true, TypePrints: true}, true
	if o.DebugLines == ir.RejectDebugLines {
		o.DebugLines = ir.DebugLinesAsComments
	}
}

func trapList(o *options, list string) error {
	o.TrapsExceptions = list != "none" && (list != "" || o.TrapsExceptions)
	return nil
}

func lineLength(least int, field func(*options) *int) setter {
	return func(o *options, text string) error {
		switch length, err := strconv.Atoi(text); {
		case text == "none" || text == "0":
			*field(o) = -1
		case err != nil || length < least:
			return fmt.Errorf("the length must be at least %d, or none", least)
		default:
			*field(o) = length
		}
		return nil
	}
}

// SetDialect changes o as the flag says, if it is one of [DialectFlags].
func (a Arg) SetDialect(o *parse.Options) (known bool, err error) {
	for _, d := range DialectFlags {
		value, matches := a.Value, a.Flag == d.Flag
		if d.Operand != "" && d.Operand[0] != ' ' {
			value, matches = strings.CutPrefix(a.Flag, d.Flag)
		}
		if matches {
			if err := d.set(o, value); err != nil {
				return true, fmt.Errorf("%s: %w", strings.Join(a.Words, " "), err)
			}
			return true, nil
		}
	}
	return false, nil
}

// beyondReaders holds the starts of flags that give a file a meaning which the readers do not model.
var beyondReaders = strings.Fields(`-m16 -m32 -mx32 -mlong-double- -mabi= -fshort-wchar -fpack-struct
	-fsingle-precision-constant -frounding-math -ffreestanding -fopenacc -fmodule-private
	-freal-4- -freal-8- -finteger-4- -fdefault-real-10 -fdefault-real-16 -fno-align-commons -fno-pad-source
	-mms-bitfields -fms-extensions -fplan9-extensions -funsigned-bitfields -fno-signed-bitfields -fsso-struct=
	-fexec-charset= -fwide-exec-charset= -finput-charset= -fmax-stack-var-size= -traditional
	-fno-dec-intrinsic-ints -imacros -include-pch -iwithprefix -ivfsoverlay`)

// strictExceptions are clang's flags for programs that trap or test floating-point exceptions.
var strictExceptions = strings.Fields(`-ffp-exception-behavior=strict -ffp-exception-behavior=maytrap
	-ffp-model=strict`)

func (a Arg) isBeyondReaders() bool {
	if strings.HasSuffix(strings.ToUpper(a.Flag), "-CHARSET=UTF-8") {
		return false // it is the default
	}
	return a.hasPrefix(beyondReaders) || a.Flag == "-I" && a.Value == "-"
}

// Dialect adds to o what the arguments say about an operand. It fails if the
// readers cannot see the file as the compiler will.
func (args Args) Dialect(operand Arg, compiler []string, o parse.Options) (parse.Options, error) {
	args, err := args.withHidden(operand, compiler)
	if err != nil {
		return o, err
	}
	if strings.HasSuffix(operand.Language, "-cpp-input") {
		o.Preprocess = true
	} else if operand.Language != "" {
		o.NoPreprocess = true
	}
	args = args.unwrapped()
	if args.Has("-trigraphs") && args.KindOf(operand).IsFortran() {
		return o, errors.New("-trigraphs is not supported in Fortran")
	}
	for i, arg := range args {
		name, isSwitch := strings.CutPrefix(arg.Flag, "-f")
		if isSwitch && args[i:].Disabled(name) || arg.Flag == "-fno-automatic" && args.Enabled("automatic") {
			continue
		}
		if arg.isBeyondReaders() {
			return o, fmt.Errorf("%s is not supported", arg.Words[0])
		}
		if _, err := arg.SetDialect(&o); err != nil {
			return o, err
		}
	}
	if args.Enabled("signaling-nans") || args.Has(strictExceptions...) {
		o.TrapsExceptions = true
	}
	if kind := args.KindOf(operand); kind.IsFortran() {
		o.FreeForm, o.FixedForm = kind == FreeForm, kind == FixedForm
		o.IncludeDirs = slices.Concat(o.IncludeDirs, args.Values("-J"), args.Values("-iquote"), args.Values("-isystem"))
		o.Naming = args.Naming()
		o.NoPreprocess = o.NoPreprocess || args.Enabled("preprocessed")
	}
	if len(compiler) > 0 {
		o.Compiler = slices.Concat(compiler, args.Where(Arg.shapesHeaders).Words())
	}
	return o, nil
}

// unwrapped replaces the flags that are meant for a later stage by what they carry.
func (args Args) unwrapped() Args {
	var plain Args
	var carried []string
	for _, arg := range args {
		if list, ok := strings.CutPrefix(arg.Flag, "-Wp,"); ok {
			carried = append(carried, strings.Split(list, ",")...)
		} else if arg.Flag == "-Xpreprocessor" || arg.Flag == "-Xclang" {
			carried = append(carried, arg.Value)
		} else {
			plain = append(plain, arg)
		}
	}
	return append(plain, Parse(carried)...)
}

var (
	targetFlags = strings.Fields(`-m -B -target --target= --sysroot -isysroot --gcc-toolchain=`)
	headerFlags = strings.Fields(`-O -isystem -iquote -idirafter -nostdinc -undef -pthread -ffast-math -ffinite-math-only
		-fno-fast-math -fno-math-errno -fpic -fPIC -fpie -fPIE -fno-pie -fsigned-char -funsigned-char -fno-signed-char
		-fno-unsigned-char -fsanitize= -fstack-protector -fgnu89-inline -fno-inline`)
)

// IsAboutTarget reports whether a flag says what machine or system to compile for.
func (a Arg) IsAboutTarget() bool { return a.hasPrefix(targetFlags) && a.Flag != "-module-dir" }

// shapesHeaders reports whether a flag changes the predefined macros or the system's header directories.
func (a Arg) shapesHeaders() bool { return a.IsAboutTarget() || a.hasPrefix(headerFlags) }
