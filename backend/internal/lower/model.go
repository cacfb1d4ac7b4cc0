package lower

import (
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers the intrinsics that take a real number apart, and those of IEEE_ARITHMETIC that only look at one.

// modelNumber returns nil for any other intrinsic.
func (f *function) modelNumber(name string, t *ir.Type, args []operand) value {
	x, y := args[0], args[len(args)-1]
	if !f.isFortran() || x.t.Kind != ir.Real {
		return nil
	}
	digits, least, _ := floatModel(x.t)
	isFinite := func() *ssa.Value { return f.classification("isfinite", nil, args[:1])[0] }
	exponent := func() *ssa.Value {
		nonzero := f.selected(f.nonzero(x.value, x.t), x.value, f.powerOfTwo(-1, x.t)) // whose exponent is 0 too
		power := f.compute("ilogb"+librarySuffix(x.t), ir.Int32, operand{nonzero, x.t})[0]
		return f.Op(ssa.Select, isFinite(), f.With(ssa.Add, power, 1), f.huge(ir.Int32)[0])
	}
	scaled := func(x value, by *ssa.Value) value {
		return f.mathCall("scalbn", t, operand{x, t}, operand{value{f.narrow(by, ir.Int32)}, ir.Int32})
	}
	fraction := func() value { return scaled(x.value, f.Op(ssa.Sub, f.Int(0), exponent())) }
	ifFinite := func(result value) value { return f.selected(isFinite(), result, f.notANumber(t)) }
	switch name {
	case "exponent":
		return value{exponent()}
	case "fraction":
		return ifFinite(fraction())
	case "set_exponent":
		return ifFinite(scaled(fraction(), y.value[0]))
	case "rrspacing":
		return ifFinite(scaled(f.abs(fraction(), t), f.Int(int64(digits))))
	case "spacing":
		smallest := f.Int(int64(least - 1))
		power := f.Max(f.With(ssa.Sub, exponent(), int64(digits)), smallest)
		return ifFinite(scaled(f.number(1, t), f.Op(ssa.Select, f.nonzero(x.value, t), power, smallest)))
	case "nearest":
		towards := f.selected(f.isNegative(y), f.identity("max", t), f.identity("min", t))
		return f.mathCall("nextafter", t, x, operand{towards, t})
	}
	return nil
}

func (f *function) notANumber(t *ir.Type) value {
	return f.convert(value{f.NaN(ssa.Double)}, ir.Float64, t)
}

// ieeeName returns what a call is of, such as "is_nan", or "" if that is not a function of IEEE_ARITHMETIC.
func ieeeName(e *ir.Call) string {
	ref, isDirect := e.Callee.(*ir.RoutineRef)
	if !isDirect || e.Interface == nil || !e.Interface.Simple {
		return ""
	}
	return strings.TrimPrefix(strings.TrimRight(ref.Symbol, "_0123456789"), "ieee_")
}

func (f *function) ieeeFunction(e *ir.Call) value {
	t := f.typeOf(e.Args[0])
	if ieeeName(e) == "value" {
		return f.ieeeValue(f.load(f.place(e.Args[1]).at(0, ir.Int32))[0], t)
	}
	var args []operand
	for _, arg := range e.Args {
		args = append(args, operand{f.value(arg), f.typeOf(arg)})
	}
	test := func(name string) *ssa.Value { return f.classification(name, nil, args)[0] }
	switch ieeeName(e) {
	case "is_nan", "unordered":
		return value{test("isnan")}
	case "is_finite":
		return value{test("isfinite")}
	case "is_normal":
		return value{f.Op(ssa.Or, test("isnormal"), f.compare(ir.Eq, args[0].value, f.number(0, t), t))}
	case "is_negative":
		return value{f.Op(ssa.And, test("signbit"), f.With(ssa.Eq, test("isnan"), 0))}
	case "copy_sign":
		return f.numeric("sign", t, args)
	}
	refuse(e.Span, "this function of IEEE_ARITHMETIC")
	return nil
}

// ieeeValue returns libgfortran's example of a class, whose numbers run from NaNs through the negative to the positive.
func (f *function) ieeeValue(class *ssa.Value, t *ir.Type) value {
	const negativeInfinity, positiveInfinity = 3, 10
	_, least, _ := floatModel(t)
	result := f.notANumber(t)
	for i, size := range []value{f.identity("min", t), f.number(42, t), f.powerOfTwo(least-2, t), f.number(0, t)} {
		result = f.selected(f.With(ssa.Eq, class, negativeInfinity+int64(i)), f.negate(size, t), result)
		result = f.selected(f.With(ssa.Eq, class, positiveInfinity-int64(i)), size, result)
	}
	return result
}
