package lower

import (
	"fmt"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file calls the intrinsic procedures that libgfortran has.

// runtimeRoutine is the name of one, where # stands for the size of the first
// argument, and how it takes each argument: n the address of a number, w that of
// an INTEGER*4 or REAL*4, s a string, a an array's descriptor. Missing ones are null.
type runtimeRoutine struct{ name, params string }

var runtimeSubroutines = map[string]runtimeRoutine{
	"abort": {"abort", ""}, "cpu_time": {"cpu_time_#", "n"}, "date_and_time": {"date_and_time", "sssa"},
	"dtime": {"dtime_sub", "aw"}, "etime": {"etime_sub", "aw"}, "exit": {"exit_i4", "w"}, "fdate": {"fdate_sub", "s"},
	"flush": {"flush_i4", "w"}, "getarg": {"getarg_i4", "ws"}, "get_command_argument": {"get_command_argument_i4", "wsww"},
	"getcwd": {"getcwd_i4_sub", "sw"}, "getenv": {"getenv", "ss"}, "get_environment_variable": {"get_environment_variable_i4", "sswww"},
	"getlog": {"getlog", "s"}, "hostnm": {"hostnm_i4_sub", "sw"}, "idate": {"idate_i4", "a"}, "itime": {"itime_i4", "a"},
	"perror": {"perror_sub", "s"}, "random_number": {"random_r#", "n"}, "random_seed": {"random_seed_i4", "waa"},
	"second": {"second_sub", "w"}, "sleep": {"sleep_i4_sub", "w"}, "srand": {"srand", "w"}, "system": {"system_sub", "sw"},
	"system_clock": {"system_clock_#", "nnn"}, "unlink": {"unlink_i4_sub", "sw"},
}

var runtimeFunctions = map[string]runtimeRoutine{
	"command_argument_count": {"iargc", ""}, "dtime": {"dtime", "a"}, "etime": {"etime", "a"}, "getpid": {"getpid", ""},
	"iargc": {"iargc", ""}, "irand": {"irand", "w"}, "mclock": {"mclock", ""}, "mclock8": {"mclock8", ""}, "ran": {"rand", "w"},
	"rand": {"rand", "w"}, "secnds": {"secnds", "w"}, "second": {"second", ""}, "system": {"system", "s"},
	"time": {"time_func", ""}, "time8": {"time8_func", ""},
}

func (f *function) runtimeCall(e *ir.Call, name string, result *place) value {
	table := runtimeFunctions
	if e.T.Kind == ir.Void {
		table = runtimeSubroutines
	}
	r, found := table[name]
	switch {
	case name == "malloc":
		return value{f.library("malloc", f.integer(e.Args[0]))}
	case name == "free":
		return value{f.library("free", f.integer(e.Args[0]))}
	case name == "mvbits" && len(e.Args) == 5 && e.Args[3].Type().IsScalar():
		f.moveBits(e.Args)
		return nil
	case !found || len(e.Args) > len(r.params):
		refuse(e.Span, "the intrinsic %s", strings.ToUpper(name))
	case name == "random_number" && e.Args[0].Type().Kind == ir.Array:
		r = runtimeRoutine{"arandom_r#", "a"}
	}
	if len(e.Args) > 0 {
		r.name = strings.Replace(r.name, "#", fmt.Sprint(e.Args[0].Type().Element().Size), 1)
	}
	a, result := f.beginCall(e.T, result)
	var lengths value
	for i, how := range r.params {
		pointer, length := f.Int(0), f.Int(0)
		if i < len(e.Args) {
			pointer, length = f.runtimeArgument(e.Args[i], how, e.Args[0].Type())
		}
		if a.add(pointer); how == 's' {
			lengths = append(lengths, length)
		}
	}
	a.add(lengths...)
	return a.callFor(f.Addr(f.symbol("_gfortran_"+r.name)), e.T, result, false)
}

func (f *function) runtimeArgument(arg ir.Expr, how rune, first *ir.Type) (pointer, length *ssa.Value) {
	switch t := arg.Type(); {
	case how == 'a' && t.Kind == ir.Array && ir.VarOf(arg) != nil:
		return f.descriptor(f.whole(arg)), nil
	case how == 'w' && t.Kind == ir.Integer && t.Size != 4 && rootOf(arg) == nil:
		return f.address(f.keep(f.valueAs(arg, ir.Int32), ir.Int32)), nil
	case how == 's' && t.Kind == ir.Character, how == 'n' && ir.SameScalar(t, first) && t.IsScalar(), how == 'w' && t.IsScalar() && t.Size == 4:
		p := f.reference(arg, nil)
		return f.address(p), p.length
	}
	refuse(arg.At().Span, "an argument of this type or kind for this intrinsic")
	return nil, nil
}

// specificFunctions pairs each intrinsic that can be an argument with libgfortran's name for it.
const specificFunctions = ` abs=abs_r4 iabs=abs_i4 dabs=abs_r8 cabs=abs_c4 aimag=aimag_c4 dimag=aimag_c8 aint=aint_r4 dint=aint_r8
	anint=anint_r4 dnint=anint_r8 nint=nint_4_4 idnint=nint_4_8 conjg=conjg_4 dconjg=conjg_8 dim=dim_r4 idim=dim_i4 ddim=dim_r8
	dprod=dprod_r8 mod=mod_i4 amod=mod_r4 dmod=mod_r8 sign=sign_r4 isign=sign_i4 dsign=sign_r8 len=len_1 index=index_1
	alog=log_r4 alog10=log10_r4 `

func specificFunction(name string, at ir.Span) string {
	const prefix = "_gfortran_specific__"
	for pair := range strings.FieldsSeq(specificFunctions) {
		if specific, ok := strings.CutPrefix(pair, name+"="); ok {
			return prefix + specific
		}
	}
	for generic := range strings.FieldsSeq("sqrt exp log log10 sin cos tan asin acos atan atan2 sinh cosh tanh") {
		for letter, kind := range map[string]string{"": "_r4", "d": "_r8", "c": "_c4", "z": "_c8", "cd": "_c8"} {
			if name == letter+generic {
				return prefix + generic + kind
			}
		}
	}
	refuse(at, "the intrinsic %s as an argument", strings.ToUpper(name))
	return ""
}

// typeWord packs the rank and the kind of type, as the second word of libgfortran's dtype.
func typeWord(t *ir.Type) int64 {
	code := map[ir.Kind]int64{ir.Integer: 1, ir.Logical: 2, ir.Real: 3, ir.Complex: 4, ir.Character: 6}[t.Element().Kind]
	return int64(len(t.Dims))<<24 | code<<16
}

func (f *function) elementSize(p place) *ssa.Value {
	if p.length != nil {
		return p.length
	}
	return f.Int(p.t.Element().Size)
}

// descriptor describes a whole array to libgfortran.
func (f *function) descriptor(p place) *ssa.Value {
	offset, stride := f.Int(0), f.Int(1)
	var dims value
	for _, dim := range f.dimensions(p) {
		dims = append(dims, stride, dim.lower, f.boundOr(nil, dim.upper))
		offset, stride = f.Op(ssa.Sub, offset, f.Op(ssa.Mul, dim.lower, stride)), f.Op(ssa.Mul, stride, f.count(dim.lower, dim.upper))
	}
	return f.words(append(value{f.address(p), offset, f.elementSize(p), f.Int(typeWord(p.t)), f.elementSize(p)}, dims...))
}

// words returns the address of a block that holds some.
func (f *function) words(list value) *ssa.Value {
	block := f.temporary(&ir.Type{Size: 8 * int64(len(list)), Align: 8})
	for i, word := range list {
		f.store(block.at(8*int64(i), ir.Int64), value{word})
	}
	return f.address(block)
}
