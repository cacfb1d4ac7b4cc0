package ssa

import (
	"math"
	"slices"
)

// Evaluate returns the result of an operation on constants, or nil.
func (f *Func) Evaluate(v *Value) *Value {
	if v.Op == Call || len(v.Args) == 0 || slices.ContainsFunc(v.Args, func(arg *Value) bool { return arg.Op != Const }) {
		return nil
	}
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	switch {
	case v.Op == Reinterpret:
		return f.Bits(v.Type, x.Aux)
	case v.Op == Convert && x.Type == Int && v.Type == Single:
		return f.Float(Single, float64(float32(x.Aux)))
	case v.Op == Convert && x.Type == Int:
		return f.Float(Double, float64(x.Aux))
	case f.isWatched(v) && v.Op != Neg:
		return nil
	case x.Type.IsFloat():
		return f.evaluateFloat(v, x, y)
	case v.Op == Select || v.MayTrap():
		return nil
	}
	n := evaluateInt(v, x.Aux, y.Aux)
	if v.Word {
		n = int64(int32(n))
	}
	return f.Int(n)
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func evaluateInt(v *Value, x, y int64) int64 {
	ux, uy, count := uint64(x), uint64(y), y&63
	if v.Word {
		ux, uy, count = uint64(uint32(x)), uint64(uint32(y)), y&31
	}
	unused := 64 - 8*v.Aux
	switch v.Op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / y
	case DivU:
		return int64(ux / uy)
	case Rem:
		return x % y
	case RemU:
		return int64(ux % uy)
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case Shl:
		return x << count
	case Shr:
		return x >> count
	case ShrU:
		return int64(ux >> count)
	case SignExt:
		return x << unused >> unused
	case ZeroExt:
		return int64(ux << unused >> unused)
	case LtU, LeU:
		return truth(ux < uy || v.Op == LeU && ux == uy)
	}
	return truth(compare(v.Op, x, y))
}

func compare[T int64 | float64](op Op, x, y T) bool {
	return op == Eq && x == y || op == Ne && x != y || op == Lt && x < y || op == Le && x <= y
}

// evaluateFloat works in double precision, from which one operation rounds correctly to single.
func (f *Func) evaluateFloat(v, first, second *Value) *Value {
	x, y := first.Float(), second.Float()
	var result float64
	switch v.Op {
	case Add:
		result = x + y
	case Sub:
		result = x - y
	case Mul:
		result = x * y
	case Div:
		result = x / y
	case Neg:
		result = -x
	case Abs:
		result = math.Abs(x)
	case Sqrt:
		result = math.Sqrt(x)
	case Eq, Ne, Lt, Le:
		return f.Int(truth(compare(v.Op, x, y)))
	case Convert:
		if result = x; v.Type != Int {
			break
		}
		if math.Abs(x) < 1<<31 || !v.Word && math.Abs(x) < 1<<63 {
			return f.Int(int64(x))
		}
		return nil
	default:
		return nil
	}
	if math.IsNaN(result) {
		return f.NaN(v.Type)
	}
	return f.Float(v.Type, result)
}

// NaN returns the quiet NaN of MIPS before 2008, whose first fraction bit is clear.
func (f *Func) NaN(t Type) *Value {
	if t == Single {
		return f.Bits(t, 0x7fbfffff)
	}
	return f.Bits(t, 0x7ff7ffffffffffff)
}
