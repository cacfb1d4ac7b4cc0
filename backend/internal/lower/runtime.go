package lower

import (
	"fmt"
	"slices"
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
	"get_command": {"get_command_i4", "sww"}, "execute_command_line": {"execute_command_line_i4", "swwws"},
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

func (f *function) runtimeCall(e *ir.Call, name string) value {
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
	case name == "move_alloc" && len(e.Args) == 2:
		f.moveAllocation(e.Args[0], e.Args[1])
		return nil
	case !found || len(e.Args) > len(r.params):
		refuse(e.Span, "the intrinsic %s", strings.ToUpper(name))
	case name == "random_number" && e.Args[0].Type().Kind == ir.Array:
		r = runtimeRoutine{"arandom_r#", "a"}
	}
	// The arguments that are n all have the size of the first, and are integers but for CPU_TIME and RANDOM_NUMBER.
	first := ir.Int32
	if i := slices.IndexFunc(e.Args, func(arg ir.Expr) bool { return !isAbsent(arg) }); i >= 0 {
		first = e.Args[i].Type().Element()
	}
	if name == "system_clock" {
		first = clockType(e.Args)
	}
	r.name = strings.Replace(r.name, "#", fmt.Sprint(first.Size), 1)
	a := &actuals{function: f}
	for i, how := range r.params {
		pointer, length := f.Int(0), f.Int(0)
		if i < len(e.Args) && !isAbsent(e.Args[i]) {
			pointer, length = a.runtimeArgument(e.Args[i], how, first)
		}
		if a.pass(pointer); how == 's' {
			a.lengths = append(a.lengths, length)
		}
	}
	list, result := f.beginCall(e.T, nil)
	for _, pass := range a.passes {
		pass(list)
	}
	list.add(a.lengths...)
	x := list.callFor(f.Addr(f.symbol("_gfortran_"+r.name)), e.T, result, false)
	for _, restore := range a.afterwards {
		restore()
	}
	return x
}

// clockType returns the integer that SYSTEM_CLOCK counts in, which goes by its narrowest argument.
func clockType(args []ir.Expr) *ir.Type {
	if slices.ContainsFunc(args, func(arg ir.Expr) bool { return !isAbsent(arg) && arg.Type().Size < 8 }) {
		return ir.Int32
	}
	return ir.Int64
}

func (a *actuals) runtimeArgument(arg ir.Expr, how rune, first *ir.Type) (pointer, length *ssa.Value) {
	t, wanted := arg.Type(), first
	if how == 'w' {
		wanted = &ir.Type{Kind: t.Kind, Size: 4, Align: 4}
	}
	switch isNumber := (how == 'w' || how == 'n') && t.IsScalar(); {
	case how == 'a' && t.Kind == ir.Array && (t.Elem.Size == 4 || t.Elem == first && first.IsFloat()):
		p := a.whole(arg)
		return a.Op(ssa.Select, a.address(p), a.descriptor(p), a.Int(0)), nil
	case how == 's' && t.Kind == ir.Character, isNumber && ir.SameScalar(t, wanted):
		p := a.reference(arg)
		return a.address(p), p.length
	case isNumber && !mayBeAbsent(arg) && (how == 'n' || t.Kind == ir.Integer):
		// A number of another kind goes through a copy.
		given, copied := a.reference(arg), a.temporary(wanted)
		a.move(copied, given)
		if isDefinable(arg) {
			a.afterwards = append(a.afterwards, func() { a.move(given, copied) })
		}
		return a.address(copied), nil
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
