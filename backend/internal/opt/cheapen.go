package opt

import (
	"math/bits"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// cheapen puts the machine's faster operations in place of multiplications and
// divisions. It comes late, since they hide the arithmetic from analysis.
func (o *optimizer) cheapen() {
	o.FindLoops()
	uses := o.CountUses()
	o.countSumsAsOne(uses)
	for _, block := range o.Blocks {
		b := o.at(block)
		rebuild(b, func(v *ssa.Value) *ssa.Value {
			var cheaper *ssa.Value
			if v.Type.IsFloat() {
				cheaper = o.cheaperFloat(b, v, uses)
			} else if v.Op == ssa.Lt && o.Exceptions == ssa.Unheeded && isFloatTest(v) {
				cheaper = withoutDifference(b, v)
			} else if cheaper = combined(b, v, uses); cheaper == nil && isByConstant(v) {
				cheaper = cheaperInteger(b, v)
			}
			if cheaper == nil {
				block.Append(v)
				return v
			}
			return cheaper
		})
	}
	o.Resolve()
	o.removeDeadCode()
}

// countSumsAsOne gives one use to each product of reals that can fuse into all that read it.
func (o *optimizer) countSumsAsOne(uses []int32) {
	sums := map[*ssa.Value]int32{}
	for _, b := range o.Blocks {
		for _, v := range b.Values {
			for i, x := range v.Args {
				isSum := v.Type.IsFloat() && (v.Op == ssa.Add || v.Op == ssa.Sub && i == 0)
				if isSum && x.Op == ssa.Mul && x.Block.Loop == b.Loop && v.Args[1-i].Op != ssa.Mul {
					sums[x]++
				}
			}
		}
	}
	for product, count := range sums {
		if count == uses[product.ID] {
			uses[product.ID] = 1
		}
	}
}

// withoutDifference returns x < y for x - y < 0 and for 0 < y - x, or else nil.
func withoutDifference(b *ssa.Builder, less *ssa.Value) *ssa.Value {
	for side, difference := range less.Args {
		if zero := less.Args[1-side]; difference.Op == ssa.Sub && zero.Op == ssa.Const && zero.Float() == 0 {
			return b.Op(ssa.Lt, difference.Args[side], difference.Args[1-side])
		}
	}
	return nil
}

func (o *optimizer) cheaperFloat(b *ssa.Builder, v *ssa.Value, uses []int32) *ssa.Value {
	if v.Op == ssa.Div && o.Reciprocals {
		if y := v.Args[1]; y.Op == ssa.Sqrt {
			return b.Op(ssa.Mul, v.Args[0], b.Op(ssa.Rsqrt, y.Args[0]))
		}
		return b.Op(ssa.Mul, v.Args[0], b.Op(ssa.Recip, v.Args[1]))
	}
	if o.Roundoff == 0 || v.Op != ssa.Add && v.Op != ssa.Sub {
		return nil
	}
	fuses := func(x *ssa.Value) bool {
		return x.Op == ssa.Mul && (x.ID >= len(uses) || uses[x.ID] == 1) && x.Block.Loop == v.Block.Loop
	}
	isFixed := func(x *ssa.Value) bool { return x.Block.Depth() < v.Block.Depth() || x.Op == ssa.Const }
	switch x, y := v.Args[0], v.Args[1]; {
	case v.Op == ssa.Add && fuses(y):
		return b.Op(ssa.Madd, y.Args[0], y.Args[1], x)
	case v.Op == ssa.Add && fuses(x):
		return b.Op(ssa.Madd, x.Args[0], x.Args[1], y)
	case fuses(x):
		return b.Op(ssa.Msub, x.Args[0], x.Args[1], y)
	case !fuses(y):
		return nil
	case o.Roundoff == 3: // it gives a zero the wrong sign
		return b.Op(ssa.Nmsub, y.Args[0], y.Args[1], x)
	case isFixed(y.Args[0]):
		return b.Op(ssa.Madd, b.Op(ssa.Neg, y.Args[0]), y.Args[1], x)
	case isFixed(y.Args[1]) || v.Block.Loop != nil: // a negation is quicker than a subtraction, and off its path
		return b.Op(ssa.Madd, y.Args[0], b.Op(ssa.Neg, y.Args[1]), x)
	}
	return nil
}

func isByConstant(v *ssa.Value) bool {
	return ssa.Mul <= v.Op && v.Op <= ssa.RemU && v.Args[1].Op == ssa.Const
}

// combined shortens an integer operation together with an operand that only it uses, or returns nil.
func combined(b *ssa.Builder, v *ssa.Value, uses []int32) *ssa.Value {
	isOwn := func(x *ssa.Value) bool {
		return x.Block != nil && x.Block.Loop == v.Block.Loop && x.ID < len(uses) && uses[x.ID] == 1
	}
	isMask := func(x *ssa.Value) bool { return x.Op == ssa.And && x.Args[1].Op == ssa.Const && isOwn(x) }
	if len(v.Args) == 0 || !v.IsPure() || !isOwn(v.Args[0]) {
		return nil
	}
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	count := int64(bits.TrailingZeros64(uint64(y.Aux)))
	isScaling := v.Op == ssa.Mul && !v.Word && y.Op == ssa.Const && y.Aux == 1<<count && count < 16
	switch {
	case v.Op == ssa.ZeroExt && v.Aux == 4 && x.Op == ssa.Load && x.Access.Size == 4:
		x.Access = new(*x.Access)
		x.Access.Unsigned = true
		return x
	case v.Op == ssa.Xor && isMask(x) && isMask(y) && x.Args[1] == y.Args[1]:
		return b.Op(ssa.And, b.Op(ssa.Xor, x.Args[0], y.Args[0]), x.Args[1])
	case isScaling && x.Op == ssa.ZeroExt && x.Aux == 4:
		return b.With(ssa.ShrU, b.With(ssa.Shl, x.Args[0], 32), 32-count)
	case isScaling && isMask(x) && uint64(x.Args[1].Aux) < 1<<(16-count):
		// A field of bits is shifted once, to where it is wanted.
		shift := x.Args[0]
		isRight := (shift.Op == ssa.Shr || shift.Op == ssa.ShrU) && shift.Args[1].Op == ssa.Const
		if isRight && isOwn(shift) && count <= shift.Args[1].Aux && shift.Args[1].Aux <= 16 {
			moved := sized{b, shift.Word}.shift(shift.Op, shift.Args[0], int(shift.Args[1].Aux-count))
			return b.With(ssa.And, moved, x.Args[1].Aux<<count)
		}
	}
	return nil
}

// sized emits operations as wide as one value's.
type sized struct {
	*ssa.Builder
	word bool
}

func (b sized) op(op ssa.Op, x, y *ssa.Value) *ssa.Value {
	return b.New(ssa.Value{Op: op, Type: ssa.Int, Word: b.word, Args: []*ssa.Value{x, y}})
}

func (b sized) shift(op ssa.Op, x *ssa.Value, count int) *ssa.Value {
	return b.op(op, x, b.Int(int64(count)))
}

func cheaperInteger(builder *ssa.Builder, v *ssa.Value) *ssa.Value {
	b, x, n := sized{builder, v.Word}, v.Args[0], v.Args[1].Aux
	switch {
	case v.Op == ssa.Mul:
		return b.product(x, n)
	case n <= 1:
		return nil
	case v.Op == ssa.RemU && n&(n-1) == 0:
		return b.With(ssa.And, x, n-1)
	}
	quotient := b.quotient(x, n, v.Op == ssa.DivU || v.Op == ssa.RemU)
	if quotient == nil || v.Op == ssa.Div || v.Op == ssa.DivU {
		return quotient
	}
	product := b.product(quotient, n)
	if product == nil {
		product = b.op(ssa.Mul, quotient, b.Int(n))
	}
	return b.op(ssa.Sub, x, product)
}

// product multiplies by a sum or a difference of two powers of two, and returns nil for any other.
func (b sized) product(x *ssa.Value, n int64) *ssa.Value {
	low := bits.TrailingZeros64(uint64(n))
	switch odd := uint64(n >> low); {
	case n < 0 && int64(odd) == -1 && low < 31:
		return b.op(ssa.Sub, b.Int(0), b.shift(ssa.Shl, x, low))
	case n <= 0:
	case odd == 1:
		return b.shift(ssa.Shl, x, low)
	case bits.OnesCount64(odd-1) == 1:
		return b.shift(ssa.Shl, b.op(ssa.Add, b.shift(ssa.Shl, x, bits.Len64(odd)-1), x), low)
	case bits.OnesCount64(odd+1) == 1:
		return b.shift(ssa.Shl, b.op(ssa.Sub, b.shift(ssa.Shl, x, bits.Len64(odd)), x), low)
	}
	return nil
}

// quotient divides by n > 1, or returns nil (Granlund and Montgomery, "Division by
// invariant integers using multiplication", 1994).
func (b sized) quotient(x *ssa.Value, n int64, unsigned bool) *ssa.Value {
	width, log := 64>>truth(b.word), bits.Len64(uint64(n-1))
	switch isPower := n&(n-1) == 0; {
	case isPower && unsigned:
		return b.shift(ssa.ShrU, x, log)
	case isPower:
		sign := x
		if log > 1 {
			sign = b.shift(ssa.Shr, x, width-1)
		}
		return b.shift(ssa.Shr, b.op(ssa.Add, x, b.shift(ssa.ShrU, sign, width-log)), log)
	case unsigned || !b.word:
		return nil
	}
	magic := int64(uint64(1)<<(31+log)/uint64(n) + 1)
	floor := b.With(ssa.Shr, b.With(ssa.Mul, x, magic), int64(31+log))
	return b.op(ssa.Sub, floor, b.shift(ssa.Shr, x, 31))
}
