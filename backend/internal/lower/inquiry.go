package lower

import (
	"cmp"
	"math"
	"math/big"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// inquiry lowers the intrinsics that do not evaluate their argument, and returns nil for any other.
func (f *function) inquiry(e *ir.Intrinsic, t *ir.Type) value {
	switch e.Name {
	case "inf", "inff", "infl", "huge_val", "huge_valf", "huge_vall":
		return f.convert(value{f.Float(ssa.Double, math.Inf(1))}, ir.Float64, t)
	case "nan", "nanf", "nanl":
		return f.notANumber(t)
	case "allocated":
		return value{f.isSet(f.handleOf(e.Args[0]))}
	case "present":
		return value{f.isPresent(ir.VarOf(e.Args[0]))}
	case "associated", "size", "lbound", "ubound", "sizeof", "storage_size", "is_contiguous",
		"same_type_as", "extends_type_of":
		var x *ssa.Value
		f.freeingTemps(func() { f.at(nil, func() { x = f.objectInquiry(e) }) })
		return f.convert(value{x}, ir.Int64, t)
	case "rank":
		return f.number(int64(len(e.Args[0].Type().Dims)), t)
	case "huge":
		return f.huge(t)
	}
	if len(e.Args) == 0 {
		refuse(e.Span, "this use of the intrinsic %s", e.Spelling)
	}
	of := e.Args[0].Type().Element()
	digits, least, most := int(8*of.Size-1), 0, 0
	if of.IsFloat() {
		digits, least, most = floatModel(of)
	}
	switch e.Name {
	case "epsilon":
		return f.powerOfTwo(1-digits, t)
	case "tiny":
		return f.powerOfTwo(least-1, t)
	}
	n, found := map[string]int{
		"kind": int(of.Align), "bit_size": int(8 * of.Size), "radix": 2, "digits": digits, "minexponent": least, "maxexponent": most,
		"precision": int(float64(digits-1) * math.Log10(2)),
		"range":     int(float64(cmp.Or(min(most, 1-least), digits)) * math.Log10(2)),
	}[e.Name]
	if !found {
		return nil
	}
	return f.number(int64(n), t)
}

// objectInquiry lowers the intrinsics that ask where an object is, or how big.
func (f *function) objectInquiry(e *ir.Intrinsic) *ssa.Value {
	switch object := e.Args[0]; e.Name {
	case "associated":
		return f.associated(object, cmp.Or(e.Args[1:]...))
	case "sizeof":
		if !f.isFortran() {
			return f.sizeOf(object.Type())
		}
		return f.bytesOfArray(f.whole(object))
	case "same_type_as", "extends_type_of":
		return f.typeInquiry(e)
	case "storage_size":
		return f.With(ssa.Mul, f.elementSize(f.whole(object)), 8)
	case "is_contiguous":
		return f.With(ssa.Eq, f.hasGaps(f.whole(object)), 0)
	}
	list, dim := f.boundsOf(e), e.Arg("dim")
	switch {
	case list == nil:
		refuse(e.Span, "%s of something that is no array", e.Spelling)
	case dim == nil:
		return f.product(list...)
	case mayBeAbsent(dim):
		refuse(e.Span, "an optional argument that is passed on to %s", e.Spelling)
	}
	wanted, answer := f.integer(dim), list[0]
	for i, bound := range list {
		answer = f.Op(ssa.Select, f.With(ssa.Eq, wanted, int64(i+1)), bound, answer)
	}
	return answer
}

// boundsOf returns what LBOUND, UBOUND, SIZE or SHAPE says of each dimension.
func (f *function) boundsOf(e *ir.Intrinsic) (list value) {
	array := e.Args[0]
	if array.Type().Kind != ir.Array {
		return nil
	}
	f.prepare(array)
	p, isWhole := f.cachedPlaces[array]
	switch {
	case e.Name == "lbound":
		return f.lowerBoundsOf(array)
	case !isWhole:
		return f.shape(array)
	}
	for _, dim := range f.dimensions(p) {
		switch {
		case dim.upper == nil && e.Arg("dim") != nil: // no one may ask for it
			list = append(list, f.Int(0))
		case e.Name == "ubound":
			list = append(list, f.Op(ssa.Select, f.extent(dim), dim.upper, f.Int(0)))
		default:
			list = append(list, f.extent(dim))
		}
	}
	return list
}

// floatModel gives the digits and the range of exponents of a real type, as Fortran counts them.
func floatModel(t *ir.Type) (digits, least, most int) {
	model := map[int64][2]int{4: {24, 128}, 8: {53, 1024}, 16: {113, 16384}}[partOf(t).Size]
	return model[0], 3 - model[1], model[1]
}

func (f *function) powerOfTwo(n int, t *ir.Type) value {
	return f.convert(f.quad(newQuad().SetMantExp(big.NewFloat(1), n)), quadType, t)
}

func (f *function) huge(t *ir.Type) value {
	if !t.IsFloat() {
		return value{f.Int(1<<(8*t.Size-1) - 1)}
	}
	digits, _, most := floatModel(t)
	below := f.arithmetic(ir.Sub, f.number(2, t), f.powerOfTwo(1-digits, t), t)
	return f.arithmetic(ir.Mul, below, f.powerOfTwo(most-1, t), t)
}

// classification lowers isnan and its kin, and returns nil for any other intrinsic.
func (f *function) classification(name string, _ *ir.Type, args []operand) value {
	x, y := args[0], args[len(args)-1]
	if !y.t.IsFloat() && !x.t.IsFloat() || y.t.Kind == ir.Complex {
		return nil
	}
	if name == "fpclassify" {
		class := args[3].value // subnormal
		for i, test := range []string{"isnan", "isinf", "isnormal"} {
			class = f.selected(f.classification(test, nil, args[5:])[0], args[i].value, class)
		}
		return f.selected(f.nonzero(y.value, y.t), class, args[4].value)
	}
	t := x.t
	if !t.IsFloat() || y.t.IsFloat() && y.t.Size > t.Size {
		t = y.t
	}
	holds := func(op ir.Op, a, b operand) *ssa.Value {
		return f.compareQuietly(op, f.convert(a.value, a.t, t), f.convert(b.value, b.t, t), t)
	}
	againstHuge := func(op ir.Op) *ssa.Value { return f.compareQuietly(op, f.abs(x.value, t), f.huge(t), t) }
	switch name {
	case "isnan", "isunordered":
		return value{f.Op(ssa.Or, holds(ir.Ne, x, x), holds(ir.Ne, y, y))}
	case "isinf":
		return value{againstHuge(ir.Gt)}
	case "isinf_sign":
		return f.selected(againstHuge(ir.Gt), f.selected(f.isNegative(x), value{f.Int(-1)}, value{f.Int(1)}), value{f.Int(0)})
	case "isfinite":
		return value{againstHuge(ir.Le)}
	case "isnormal":
		_, least, _ := floatModel(t)
		isBigEnough := f.compareQuietly(ir.Ge, f.abs(x.value, t), f.powerOfTwo(least-1, t), t)
		return value{f.Op(ssa.And, againstHuge(ir.Le), isBigEnough)}
	case "signbit":
		return value{f.isNegative(x)}
	case "islessgreater":
		return value{f.Op(ssa.Or, holds(ir.Lt, x, y), holds(ir.Gt, x, y))}
	}
	if op, ok := quietOrders[name]; ok {
		return value{holds(op, x, y)}
	}
	return nil
}

// compareQuietly keeps NaNs from an ordering where flags count, since they would raise one.
func (f *function) compareQuietly(op ir.Op, x, y value, t *ir.Type) *ssa.Value {
	if f.Exceptions == ssa.Unheeded || op == ir.Ne {
		return f.compare(op, x, y, t)
	}
	ordered := f.Op(ssa.And, f.compare(ir.Eq, x, x, t), f.compare(ir.Eq, y, y, t))
	zero := f.number(0, t)
	return f.Op(ssa.And, ordered, f.compare(op, f.selected(ordered, x, zero), f.selected(ordered, y, zero), t))
}

var quietOrders = map[string]ir.Op{"isgreater": ir.Gt, "isgreaterequal": ir.Ge, "isless": ir.Lt, "islessequal": ir.Le}

// selectedKind asks libgfortran, whose functions take the address of each argument, or null.
func (f *function) selectedKind(e *ir.Intrinsic) value {
	var args value
	for _, dummy := range ir.DummiesOf(e.Name) {
		if args = append(args, f.Int(0)); e.Arg(dummy) != nil {
			args[len(args)-1] = f.address(f.keep(f.valueAs(e.Arg(dummy), ir.Int32), ir.Int32))
		}
	}
	name := strings.Replace(e.Name, "real_kind", "real_kind2008", 1)
	return value{f.narrow(f.library("_gfortran_"+name, args...), ir.Int32)}
}
