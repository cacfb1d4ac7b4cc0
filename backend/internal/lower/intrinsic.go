package lower

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

func (f *function) intrinsic(e *ir.Intrinsic, t *ir.Type) value {
	if x := f.inquiry(e, t); x != nil {
		return x
	}
	if f.isFortran() && isTransformational(e) && (e.Name != "transfer" || !f.foldsLibrary) {
		var x value
		f.freeingTemps(func() { x = f.load(f.wholeIntrinsic(e)) })
		return x
	}
	if (e.Name == "max" || e.Name == "min") && slices.ContainsFunc(e.Args[min(2, len(e.Args)):], mayBeAbsent) {
		refuse(e.Span, "an optional argument that is passed on to %s", e.Spelling)
	}
	if e.Args[0].Type().Element().Kind == ir.Character {
		return value{f.narrow(f.textInquiry(e), t)}
	}
	if e.Name == "va_arg" {
		return value{f.nextUnnamed(f.place(e.Args[0]), t.Elem)}
	}
	if e.Name == "merge" && t.IsScalar() && (f.mustSkip(e.Args[0]) || f.mustSkip(e.Args[1])) {
		typed := ir.Typed{Node: e.Node, T: t}
		return f.choice(&ir.Choice{Typed: typed, Cond: e.Args[2], Then: e.Args[0], Else: e.Args[1]})
	}
	if e.Name == "selected_int_kind" || e.Name == "selected_real_kind" {
		return f.selectedKind(e)
	}
	args := make([]operand, len(e.Args))
	for i, arg := range e.Args {
		args[i] = operand{f.value(arg), f.typeOf(arg)}
	}
	families := []func(string, *ir.Type, []operand) value{f.numeric, f.modelNumber, f.bitwise, f.classification}
	for _, family := range families {
		if x := family(e.Name, t, args); x != nil {
			return x
		}
	}
	if !f.isFortran() && !f.foldsLibrary {
		return f.compute(strings.TrimPrefix(e.Spelling, "__builtin_"), t, args...)
	}
	name, isLibrary := libraryNames[e.Name]
	if !isLibrary && !strings.Contains(plainLibraryNames, " "+e.Name+" ") || !t.IsFloat() {
		refuse(e.Span, "the intrinsic %s", e.Spelling)
	}
	return f.mathCall(cmp.Or(name, e.Name), t, args...)
}

// wholeIntrinsic lowers one whose result is in memory.
func (f *function) wholeIntrinsic(e *ir.Intrinsic) (result place) {
	switch {
	case isTransformational(e):
		f.at(nil, func() { result = f.transformational(e) })
	case e.Name == "merge":
		yes, no := f.elementAt(e.Args[0]), f.elementAt(e.Args[1])
		result = yes
		result.base, result.offset = f.Op(ssa.Select, f.truth(e.Args[2]), f.address(yes), f.address(no)), 0
		result.object, result.align = nil, min(yes.align, no.align)
	default:
		refuse(e.Span, "the intrinsic %s on a value that is %s", e.Spelling, describe(e.T.Element()))
	}
	return result
}

// The intrinsics that libm has: under their own names, and under others.
const plainLibraryNames = " sqrt exp log log10 sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc hypot pow "

var libraryNames = map[string]string{
	"gamma": "tgamma", "log_gamma": "lgamma", "bessel_j0": "j0", "bessel_j1": "j1", "bessel_y0": "y0", "bessel_y1": "y1",
	"bessel_jn": "jn", "bessel_yn": "yn", "scale": "scalbn",
}

// foldable lists the functions that a PARAMETER in a DATA statement may be defined with.
var foldable = map[string]func(float64) float64{
	"exp": math.Exp, "log": math.Log, "log10": math.Log10, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan,
	"asin": math.Asin, "acos": math.Acos, "atan": math.Atan, "trunc": math.Trunc, "round": math.Round,
	"floor": math.Floor, "ceil": math.Ceil,
}

// mathCall calls the member of a libm family that suits t.
func (f *function) mathCall(name string, t *ir.Type, args ...operand) value {
	if x := args[0].value; f.foldsLibrary && foldable[name] != nil && len(x) == 1 && x[0].Op == ssa.Const {
		return value{f.Float(x[0].Type, foldable[name](x[0].Float()))}
	}
	if t.Kind == ir.Complex {
		name = "c" + name
	}
	return f.compute(name+librarySuffix(t), t, args...)
}

func librarySuffix(t *ir.Type) string { return map[int64]string{4: "f", 16: "l"}[partOf(t).Size] }

// numeric lowers the arithmetic intrinsics, and returns nil for any other.
func (f *function) numeric(name string, t *ir.Type, args []operand) value {
	x, y := args[0], args[min(1, len(args)-1)]
	switch name {
	case "cmplx":
		return joined(x.value, y.value)
	case "aimag":
		return x.value[len(x.value)/2:]
	case "real":
		return x.value[:len(x.value)/2]
	case "conjg":
		return f.conjugate(x.value, t)
	case "expect":
		return x.value
	case "merge":
		return f.selected(args[2].value[0], x.value, y.value)
	case "transfer":
		if x.t.Size == t.Size && t.IsScalar() {
			return f.load(f.keep(x.value, x.t).at(0, t))
		}
	case "abs":
		if x.t.Kind == ir.Complex {
			return f.compute("cabs"+librarySuffix(t), t, x)
		}
		return f.abs(x.value, t)
	case "sqrt":
		if len(x.value) == 1 {
			return value{f.Op(ssa.Sqrt, x.value[0])}
		}
	case "sign", "copysign":
		return f.selected(f.isNegative(y), f.negate(f.abs(x.value, t), t), f.abs(x.value, t))
	}
	if !f.isFortran() {
		return nil
	}
	return f.fortranNumeric(name, t, args)
}

func (f *function) fortranNumeric(name string, t *ir.Type, args []operand) value {
	x, y := args[0], args[min(1, len(args)-1)]
	switch name {
	case "max", "min":
		for _, next := range args[1:] {
			x.value = f.combine(name, x.value, next.value, t)
		}
		return x.value
	case "dim":
		return f.combine("max", f.number(0, t), f.arithmetic(ir.Sub, x.value, y.value, t), t)
	case "is_iostat_end":
		return value{f.With(ssa.Eq, x.value[0], -1)}
	case "is_iostat_eor":
		return value{f.With(ssa.Eq, x.value[0], -2)}
	case "dprod":
		return f.arithmetic(ir.Mul, f.convert(x.value, x.t, t), f.convert(y.value, y.t, t), t)
	case "mod":
		if t.IsFloat() {
			return f.mathCall("fmod", t, x, y)
		}
		return f.arithmetic(ir.Rem, x.value, y.value, t)
	case "modulo":
		rest := operand{f.fortranNumeric("mod", t, args), t}
		wraps := f.Op(ssa.And, f.With(ssa.Ne, f.nonzero(rest.value, t), 0), f.Op(ssa.Ne, f.isNegative(rest), f.isNegative(y)))
		return f.selected(wraps, f.arithmetic(ir.Add, rest.value, y.value, t), rest.value)
	case "aint", "anint", "nint", "floor", "ceiling":
		library := map[string]string{"aint": "trunc", "anint": "round", "nint": "round", "floor": "floor", "ceiling": "ceil"}[name]
		return f.convert(f.mathCall(library, x.t, x), x.t, t)
	}
	return nil
}

func (f *function) conjugate(x value, t *ir.Type) value {
	if t.Kind != ir.Complex {
		return x
	}
	re, im := x.halves()
	return joined(re, f.negate(im, partOf(t)))
}

func (f *function) abs(x value, t *ir.Type) value {
	switch {
	case isQuad(t):
		return f.withSignBit(ssa.And, x, math.MaxInt64)
	case t.IsFloat():
		return value{f.Op(ssa.Abs, x[0])}
	}
	return f.selected(f.With(ssa.Lt, x[0], 0), f.negate(x, t), x)
}

// isNegative tests the sign bit.
func (f *function) isNegative(x operand) *ssa.Value {
	bits := x.value[0]
	if x.t.IsFloat() {
		bits = f.To(ssa.Reinterpret, ssa.Int, bits)
	}
	return f.With(ssa.Lt, bits, 0)
}
