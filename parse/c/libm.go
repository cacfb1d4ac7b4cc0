package c

import (
	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

// libmShape spells the signature of a pure function of the double family, result
// first: r is real, c complex, i int, l long and L long long. Those that store
// through a pointer or into a global, such as frexp and lgamma, are not pure.
func libmShape(name string) string {
	switch name {
	case "sqrt", "cbrt", "fabs", "exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "logb",
		"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
		"erf", "erfc", "tgamma", "j0", "j1", "y0", "y1", "floor", "ceil", "trunc", "round", "rint", "nearbyint":
		return "rr"
	case "pow", "atan2", "hypot", "fmod", "remainder", "fmax", "fmin", "fdim", "copysign", "nextafter":
		return "rrr"
	case "fma":
		return "rrrr"
	case "ldexp", "scalbn":
		return "rri"
	case "jn", "yn":
		return "rir"
	case "ilogb":
		return "ir"
	case "lround", "lrint":
		return "lr"
	case "llround", "llrint":
		return "Lr"
	case "cabs", "carg", "creal", "cimag":
		return "rc"
	case "conj", "cproj", "csqrt", "cexp", "clog", "csin", "ccos", "ctan", "casin", "cacos", "catan",
		"csinh", "ccosh", "ctanh", "casinh", "cacosh", "catanh":
		return "cc"
	case "cpow":
		return "ccc"
	}
	return ""
}

// genericName is the name that a function shares with its twins in other types, and in Fortran.
func genericName(name, shape string) string {
	switch name {
	case "fabs", "fmax", "fmin", "fmod":
		return name[1:]
	case "conj":
		return "conjg"
	case "cimag":
		return "aimag"
	}
	if shape[1] == 'c' {
		return name[1:]
	}
	return name
}

// libraryFunction returns the generic name and the type of a pure function of the C library, or nil.
func (l *lowerer) libraryFunction(name string) (generic string, signature *ir.Type) {
	precision, shape := cc.Double, libmShape(name)
	switch stem := name[:max(len(name)-1, 0)]; {
	case name == "abs":
		return "abs", l.signature("ii", precision)
	case name == "labs":
		return "abs", l.signature("ll", precision)
	case name == "llabs":
		return "abs", l.signature("LL", precision)
	case shape == "" && name == stem+"f":
		name, shape, precision = stem, libmShape(stem), cc.Float
	case shape == "" && name == stem+"l":
		name, shape, precision = stem, libmShape(stem), cc.LongDouble
	}
	if shape == "" {
		return "", nil
	}
	return genericName(name, shape), l.signature(shape, precision)
}

func (l *lowerer) signature(shape string, precision cc.Kind) *ir.Type {
	list := make([]*ir.Type, len(shape))
	for i, letter := range shape {
		switch letter {
		case 'r':
			list[i] = l.basic(precision)
		case 'c':
			list[i] = l.complexOf(l.basic(precision))
		case 'i':
			list[i] = l.intType
		case 'l':
			list[i] = l.basic(cc.Long)
		case 'L':
			list[i] = l.basic(cc.LongLong)
		}
	}
	return &ir.Type{Kind: ir.Function, Elem: list[0], Params: list[1:]}
}
