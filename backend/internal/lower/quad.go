package lower

import (
	"math"
	"math/big"
	"strconv"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file has REAL*16 and long double, which libgcc computes in software.

const (
	quadFraction    = 112
	quadBias        = 16383
	quadMaxExponent = 0x7fff
)

func newQuad() *big.Float { return new(big.Float).SetPrec(quadFraction + 1) }

func (f *function) realConstant(digits string, t *ir.Type) value {
	part, size, _ := f.registersOf(t)
	if !isQuad(t) {
		x, _ := strconv.ParseFloat(digits, 8*int(size)) // out of range gives an infinity, as it should
		return value{f.Float(part, x)}
	}
	x, _, err := newQuad().Parse(digits, 0)
	if err != nil {
		f.refuse("the constant %s", digits)
	}
	return f.quad(x)
}

// quad encodes a constant.
func (f *function) quad(x *big.Float) value {
	exponent, bits := max(x.MantExp(nil)-1+quadBias, 1), new(big.Int)
	if x.IsInf() || exponent >= quadMaxExponent {
		bits.Lsh(big.NewInt(quadMaxExponent), quadFraction)
	} else if x.Sign() != 0 {
		// The leading bit of a normal number carries into the exponent.
		scaled := new(big.Float).SetMantExp(new(big.Float).Abs(x), quadFraction+quadBias-exponent)
		scaled.SetPrec(2*quadFraction).Add(scaled, big.NewFloat(0.5)).Int(bits)
		bits.Add(bits, new(big.Int).Lsh(big.NewInt(int64(exponent-1)), quadFraction))
	}
	low := new(big.Int).And(bits, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	high := int64(bits.Rsh(bits, 64).Uint64())
	if x.Signbit() {
		high |= signBit
	}
	return value{f.Bits(ssa.Double, high), f.Bits(ssa.Double, int64(low))}
}

// finiteQuad decodes a finite constant, and returns nil for any other value.
func finiteQuad(x value) *big.Float {
	exponent := int(x[0].Aux >> 48 & quadMaxExponent)
	if x[0].Op != ssa.Const || x[1].Op != ssa.Const || exponent == quadMaxExponent {
		return nil
	}
	bits := big.NewInt(x[0].Aux&(1<<48-1) | int64(min(exponent, 1))<<48)
	number := newQuad().SetInt(bits.Lsh(bits, 64).Or(bits, new(big.Int).SetUint64(uint64(x[1].Aux))))
	if number.SetMantExp(number, max(exponent, 1)-quadBias-quadFraction); x[0].Aux < 0 {
		number.Neg(number)
	}
	return number
}

var quadOperations = map[ir.Op]struct {
	name string
	fold func(z, x, y *big.Float) *big.Float
}{
	ir.Add: {"__addtf3", (*big.Float).Add}, ir.Sub: {"__subtf3", (*big.Float).Sub},
	ir.Mul: {"__multf3", (*big.Float).Mul}, ir.Div: {"__divtf3", (*big.Float).Quo},
}

func (f *function) quadArithmetic(op ir.Op, x, y value) value {
	if a, b := finiteQuad(x), finiteQuad(y); a != nil && b != nil && (op != ir.Div || a.Sign() != 0 || b.Sign() != 0) {
		return f.quad(quadOperations[op].fold(newQuad(), a, b))
	}
	return f.compute(quadOperations[op].name, quadType, operand{x, quadType}, operand{y, quadType})
}

// quadOrder returns an integer that stands to 0 as x does to y.
func (f *function) quadOrder(op ir.Op, x, y value) *ssa.Value {
	if a, b := finiteQuad(x), finiteQuad(y); a != nil && b != nil {
		return f.Int(int64(a.Cmp(b)))
	}
	name := map[ir.Op]string{ir.Eq: "__eqtf2", ir.Ne: "__netf2", ir.Lt: "__lttf2", ir.Le: "__letf2"}[op]
	return f.compute(name, ir.Int32, operand{x, quadType}, operand{y, quadType})[0]
}

func (f *function) toQuad(x *ssa.Value, from *ir.Type) value {
	name, isConstant := "__floatditf", x.Op == ssa.Const
	switch {
	case from.IsFloat() && isConstant && math.IsNaN(x.Float()):
		return value{f.Bits(ssa.Double, 0x7fff7fffffffffff), f.Bits(ssa.Double, -1)}
	case from.IsFloat() && isConstant:
		return f.quad(big.NewFloat(x.Float()))
	case from.IsFloat():
		name = "__extend" + modeOf(from) + "tf2"
	case from.Unsigned && isConstant:
		return f.quad(newQuad().SetUint64(uint64(x.Aux)))
	case isConstant:
		return f.quad(newQuad().SetInt64(x.Aux))
	case from.Unsigned:
		name = "__floatunditf"
	}
	return f.compute(name, quadType, operand{value{x}, from})
}

func (f *function) fromQuad(x value, to *ir.Type) value {
	known, name := finiteQuad(x), "__fixtfdi"
	switch {
	case to.IsFloat() && known == nil:
		return f.compute("__trunctf"+modeOf(to)+"2", to, operand{x, quadType})
	case to.IsFloat() && to.Size == 4:
		single, _ := known.Float32()
		return value{f.Float(ssa.Single, float64(single))}
	case to.IsFloat():
		double, _ := known.Float64()
		return value{f.Float(ssa.Double, double)}
	case known != nil && known.MantExp(nil) < 64:
		n, _ := known.Int64()
		return value{f.narrow(f.Int(n), to)}
	case to.Unsigned:
		name = "__fixunstfdi"
	}
	return value{f.narrow(f.compute(name, ir.Int64, operand{x, quadType})[0], to)}
}
