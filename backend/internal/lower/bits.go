package lower

import (
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// shift moves the bits of x as Fortran does, for which a count of 64 leaves none.
func (f *function) shift(op ssa.Op, x, count *ssa.Value) *ssa.Value {
	return f.Op(ssa.Select, f.With(ssa.LtU, count, 64), f.Op(op, x, count), f.Int(0))
}

func (f *function) lowBits(count *ssa.Value) *ssa.Value {
	return f.With(ssa.Sub, f.shift(ssa.Shl, f.Int(1), count), 1)
}

// bitwise lowers the intrinsics on the bits of an integer, and returns nil for any other.
func (f *function) bitwise(name string, t *ir.Type, args []operand) value {
	if args[0].t.IsFloat() {
		return nil
	}
	x, y, width := args[0].value[0], args[min(1, len(args)-1)].value[0], 8*args[0].t.Size
	bits, bit := f.Extend(x, args[0].t.Size, true), f.Op(ssa.Shl, f.Int(1), y)
	switch strings.TrimRight(name, "l") { // popcountll and the like
	case "iand":
		return value{f.Op(ssa.And, x, y)}
	case "ior":
		return value{f.Op(ssa.Or, x, y)}
	case "ieor":
		return value{f.Op(ssa.Xor, x, y)}
	case "not":
		return value{f.With(ssa.Xor, x, -1)}
	case "btest":
		return value{f.With(ssa.And, f.Op(ssa.ShrU, x, y), 1)}
	case "ibset":
		x = f.Op(ssa.Or, x, bit)
	case "ibclr":
		x = f.Op(ssa.And, x, f.With(ssa.Xor, bit, -1))
	case "ibits":
		x = f.Op(ssa.And, f.Op(ssa.ShrU, bits, y), f.lowBits(args[2].value[0]))
	case "shift":
		x = f.shift(ssa.Shl, x, y)
	case "shiftr":
		x = f.shift(ssa.ShrU, bits, y)
	case "shifta":
		x = f.Op(ssa.Shr, x, f.Min(y, f.Int(63)))
	case "ishft":
		x = f.Op(ssa.Select, f.With(ssa.Lt, y, 0), f.shift(ssa.ShrU, bits, f.Op(ssa.Sub, f.Int(0), y)), f.shift(ssa.Shl, x, y))
	case "ishftc":
		size := f.Int(width)
		if len(args) > 2 {
			size = args[2].value[0]
		}
		x = f.rotate(x, y, size)
	case "mask": // MASKL
		x = f.shift(ssa.Shl, f.lowBits(x), f.Op(ssa.Sub, f.Int(8*t.Size), x))
	case "maskr":
		x = f.lowBits(x)
	case "merge_bits":
		x = f.mergeBits(x, y, args[2].value[0])
	case "dshift", "dshiftr":
		count := args[2].value[0]
		if name == "dshiftr" {
			count = f.Op(ssa.Sub, f.Int(width), count)
		}
		right := f.shift(ssa.ShrU, f.Extend(y, t.Size, true), f.Op(ssa.Sub, f.Int(width), count))
		x = f.Op(ssa.Or, f.shift(ssa.Shl, x, count), right)
	case "bge", "bgt", "ble", "blt":
		orders := map[string]ir.Op{"bge": ir.Ge, "bgt": ir.Gt, "ble": ir.Le, "blt": ir.Lt}
		return value{f.compare(orders[name], value{bits}, value{f.Extend(y, args[1].t.Size, true)}, addressType)}
	case "popcount", "popcnt":
		x = f.pure("__popcountdi2", ssa.Int, bits)
	case "parity", "poppar":
		x = f.pure("__paritydi2", ssa.Int, bits)
	case "clz", "leadz":
		x = f.Op(ssa.Select, bits, f.With(ssa.Sub, f.pure("__clzdi2", ssa.Int, bits), 64-width), f.Int(width))
	case "ctz", "trailz":
		x = f.Op(ssa.Select, bits, f.pure("__ctzdi2", ssa.Int, bits), f.Int(width))
	default:
		return nil
	}
	return value{f.narrow(x, t)}
}

// rotate turns the low size bits of x to the left.
func (f *function) rotate(x, count, size *ssa.Value) *ssa.Value {
	mask := f.lowBits(size)
	low, left := f.Op(ssa.And, x, mask), f.Op(ssa.Select, f.With(ssa.Lt, count, 0), f.Op(ssa.Add, count, size), count)
	turned := f.Op(ssa.Or, f.shift(ssa.Shl, low, left), f.shift(ssa.ShrU, low, f.Op(ssa.Sub, size, left)))
	return f.mergeBits(turned, x, mask)
}

// mergeBits takes the bits of x where mask is set, and the others from y.
func (f *function) mergeBits(x, y, mask *ssa.Value) *ssa.Value {
	return f.Op(ssa.Xor, y, f.Op(ssa.And, f.Op(ssa.Xor, x, y), mask))
}

// moveBits lowers MVBITS.
func (f *function) moveBits(args []ir.Expr) {
	bits, to, position := f.Op(ssa.Shr, f.integer(args[0]), f.integer(args[1])), f.place(args[3]), f.integer(args[4])
	mask := f.Op(ssa.Shl, f.lowBits(f.integer(args[2])), position)
	f.store(to, value{f.narrow(f.mergeBits(f.Op(ssa.Shl, bits, position), f.load(to)[0], mask), to.t)})
}
