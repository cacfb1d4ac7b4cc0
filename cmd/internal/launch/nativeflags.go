package launch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/backend"
	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/parse"
)

// A compiler's flag reaches the back end in one of three ways: the readers follow it,
// it is in one of the lists here, or it is refused by name.

// obeyedFlags maps a flag, up to any "=", to what it asks of the back end.
var obeyedFlags = map[string]func(o *backend.Options, value string) error{
	"-fcommon":                func(o *backend.Options, _ string) error { o.CommonVariables = true; return nil },
	"-fno-common":             func(o *backend.Options, _ string) error { o.CommonVariables = false; return nil },
	"-finit-local-zero":       func(o *backend.Options, _ string) error { o.ZeroLocals = true; return nil },
	"-fbacktrace":             func(o *backend.Options, _ string) error { o.Runtime.Backtrace = true; return nil },
	"-fno-backtrace":          func(o *backend.Options, _ string) error { o.Runtime.Backtrace = false; return nil },
	"-ffp-contract=":          setContraction,
	"-fconvert=":              setConversion,
	"-frecord-marker=":        setRecordMarker,
	"-fmax-subrecord-length=": setSubrecordLength,
	"-ffpe-trap=":             addTraps,
	"-ffpe-summary=":          setSummary,
}

// In these lists a final * stands for any ending.
var (
	// followedElsewhere are read by another part of the command, or handed to the cross compiler with a question.
	followedElsewhere = strings.Fields(`-c -S -o -O* -march=mips4 -march=r8000 -march=r10000 -fPIC -fpic
		-fno-strict-aliasing -fbackslash -MD -MMD -MF -MT -MQ -MP -Wp,-D* -Wp,-U* -module-dir -B --sysroot*
		-isysroot -isystem -iquote -idirafter -nostdinc -pthread -fsigned-char -funsigned-char -fno-signed-char
		-fno-unsigned-char -fgnu89-inline -fpreprocessed -fsignaling-nans -fautomatic`)
	// alreadySo ask for what the back end does anyway.
	alreadySo = strings.Fields(`-mabi=64 -EB -meb -mhard-float -mabicalls -fPIE -fpie -fno-pie -fno-PIE -fno-pic
		-fno-PIC
		-funderscoring -fno-second-underscore -fno-backslash -fno-f2c -fsign-zero -falign-commons -fprotect-parens
		-fpad-source -fno-wrapv -fno-trapv -fno-fast-math -fno-finite-math-only -fno-unsafe-math-optimizations
		-fsigned-zeros -fvisibility=default -fexcess-precision=* -fno-bounds-check -fno-rounding-math -fno-recursive`)
	// harmless flags steer messages, debugging or speed, or allow what the back end need not do.
	harmless = strings.Fields(`-W* -w -g* -v -pipe -pedantic* -fdiagnostics-* -fno-diagnostics-* -fmessage-length=*
		-fmax-errors=* -fimplicit-none -fallow-* -frange-check -fno-range-check -fdollar-ok
		-fdebug-prefix-map=* -fverbose-asm -mtune=* --param* -flto* -fno-lto -ffat-lto-objects -fno-fat-lto-objects
		-funroll-* -fno-unroll-* -fpeel-loops -ftree-* -fno-tree-* -finline* -fno-inline*
		-falign-functions* -falign-loops*
		-fomit-frame-pointer -fno-omit-frame-pointer -fprefetch-loop-arrays -fschedule-insns* -fno-schedule-insns*
		-ffunction-sections -fdata-sections -fno-plt -fbuiltin -fno-builtin* -fstack-arrays -ffrontend-optimize
		-fno-frontend-optimize -fstrict-aliasing -fstack-protector* -fno-stack-protector -fstack-clash-protection
		-ffast-math -funsafe-math-optimizations -ffinite-math-only -fno-math-errno -fmath-errno -ftrapping-math
		-fno-trapping-math -fno-signed-zeros -fassociative-math -freciprocal-math -fno-protect-parens -fopenmp-simd`)
	// notHarmless are those that a * above would let by: they carry flags to another tool.
	notHarmless = strings.Fields(`-Wa,* -Wp,*`)
)

func isListed(list []string, flag string) bool {
	return slices.ContainsFunc(list, func(pattern string) bool {
		start, isPrefix := strings.CutSuffix(pattern, "*")
		return flag == pattern || isPrefix && strings.HasPrefix(flag, start)
	})
}

// obey changes the options as the flags say. It fails at a flag that would be dropped to some effect.
func obey(flags gcc.Args, options *backend.Options) error {
	for _, arg := range flags {
		name, value, hasValue := strings.Cut(arg.Flag, "=")
		if hasValue {
			name += "="
		}
		if set := obeyedFlags[name]; set != nil {
			if err := set(options, value); err != nil {
				return fmt.Errorf("%s: %w", arg.Flag, err)
			}
		} else if !needsNoOption(arg) {
			return fmt.Errorf("the MIPS back end does not support %s", strings.Join(arg.Words, " "))
		}
	}
	return nil
}

// onlyRead are followed by the readers, but ask for arithmetic, or for input and output, that the back end lacks.
var onlyRead = strings.Fields(`-fwrapv -fno-strict-overflow -fdec`)

func needsNoOption(arg gcc.Arg) bool {
	if isListed(onlyRead, arg.Flag) {
		return false
	}
	isDialect, _ := arg.SetDialect(new(parse.Options)) // reading the source reports a bad value
	return isDialect || arg.IsForLinker() || isListed(followedElsewhere, arg.Flag) || isListed(alreadySo, arg.Flag) ||
		isListed(harmless, arg.Flag) && !isListed(notHarmless, arg.Flag)
}

func setContraction(o *backend.Options, style string) error {
	if style == "off" {
		o.Roundoff = 0
	}
	return nil
}

func setConversion(o *backend.Options, order string) error {
	// libgfortran numbers them in this order.
	o.Runtime.Conversion = int64(slices.Index([]string{"native", "swap", "big-endian", "little-endian"}, order))
	if o.Runtime.Conversion < 0 {
		return errors.New("the order is native, swap, big-endian or little-endian")
	}
	return nil
}

func setRecordMarker(o *backend.Options, size string) (err error) {
	if size != "4" && size != "8" {
		return errors.New("the size is 4 or 8")
	}
	o.Runtime.RecordMarker, err = strconv.ParseInt(size, 10, 32)
	return err
}

func setSubrecordLength(o *backend.Options, text string) error {
	length, err := strconv.ParseInt(text, 10, 32)
	if err != nil || length < 1 {
		return errors.New("the length is a positive number")
	}
	o.Runtime.SubrecordLength = length
	return nil
}

func addTraps(o *backend.Options, list string) error { return addExceptions(&o.Runtime.Traps, list) }

func setSummary(o *backend.Options, list string) error {
	o.Runtime.Summary = 0
	return addExceptions(&o.Runtime.Summary, list)
}

// exceptionBits are libgfortran's.
var exceptionBits = map[string]int64{
	"": 0, "invalid": 1, "denormal": 2, "zero": 4, "overflow": 8, "underflow": 16,
	"inexact": 32, "precision": 32, "all": 63,
}

func addExceptions(set *int64, list string) error {
	for name := range strings.SplitSeq(list, ",") {
		bits, known := exceptionBits[name]
		switch {
		case name == "none":
			*set = 0
		case !known:
			return fmt.Errorf("there is no exception %q", name)
		}
		*set |= bits
	}
	return nil
}
