package ssa

import "math/bits"

// This file knows how many bits an integer needs.

// Bounds on the operations that are looked through, and on the arguments of a phi among them.
const maxWidthDepth, maxWidthArgs = 4, 4

// IsTruth reports whether v is sure to be 0 or 1.
func (v *Value) IsTruth() bool { return v.unsignedWidth(maxWidthDepth) <= 1 }

// width returns a number of bits from which an integer is sure to be extended, and how.
func (v *Value) width() (n int64, unsigned bool) {
	switch n := v.unsignedWidth(maxWidthDepth); {
	case n < 64:
		return n, true
	case v.Op == SignExt:
		return 8 * v.Aux, false
	case v.Op == Load:
		return 8 * v.Access.Size, false
	case v.Word:
		return 32, false
	}
	return 64, false
}

// unsignedWidth returns a number of low bits above which all are sure to be zero.
func (v *Value) unsignedWidth(depth int) int64 {
	if v == nil { // an argument of a phi that is being made
		return 64
	}
	switch v = v.Current(); {
	case v.Op == Const:
		return int64(bits.Len64(uint64(v.Aux)))
	case v.Op.IsComparison():
		return 1
	case v.Op == ZeroExt:
		return 8 * v.Aux
	case v.Op == Load && v.Access.Unsigned:
		return 8 * v.Access.Size
	case v.Op == And && depth >= 0:
		return min(v.Args[0].unsignedWidth(depth-1), v.Args[1].unsignedWidth(depth-1))
	case depth <= 0:
	case v.Op == Or, v.Op == Xor, v.Op == Phi && len(v.Args) <= maxWidthArgs:
		return widest(v.Args, depth-1)
	case v.Op == Select:
		return widest(v.Args[1:], depth-1)
	case (v.Op == Shr || v.Op == ShrU) && v.Args[1].Op == Const:
		return v.shiftedWidth(depth)
	}
	return 64
}

func widest(values []*Value, depth int) (n int64) {
	for _, v := range values {
		if n = max(n, v.unsignedWidth(depth)); n == 64 {
			break
		}
	}
	return n
}

func (v *Value) shiftedWidth(depth int) int64 {
	whole := int64(64) >> truth(v.Word)
	n, count := v.Args[0].unsignedWidth(depth-1), v.Args[1].Aux&(whole-1)
	if n >= whole && (v.Op == Shr || count == 0) {
		return 64
	}
	return max(min(n, whole)-count, 0)
}
