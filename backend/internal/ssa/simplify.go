package ssa

import (
	"math"
	"math/bits"
)

// simplify returns a cheaper value equal to the pure value v, or nil. It may put
// the arguments of v in their usual order: a constant comes last.
func (b *Builder) simplify(v *Value) *Value {
	if result := b.Evaluate(v); result != nil || v.Op == Call || len(v.Args) == 0 {
		return result
	}
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	if v.Op.IsCommutative() && y.Op != Const && (x.Op == Const || x.ID > y.ID) {
		x, y, v.Args[0], v.Args[1] = y, x, y, x
	}
	switch {
	case v.Op == Select:
		return b.simplifySelect(x, v.Args[1], y)
	case v.Op == Reinterpret && x.Op == Reinterpret && x.Args[0].Type == v.Type, v.Op == Neg && x.Op == Neg:
		return x.Args[0]
	case v.Op == Convert && v.Type == x.Type:
		return x
	case x.Type.IsFloat() || v.Type.IsFloat():
		return b.simplifyFloat(v, x, y)
	case v.Op == SignExt || v.Op == ZeroExt:
		return b.simplifyExtension(v, x)
	case y.Op == Const:
		return b.simplifyWithConstant(v, x, y.Aux)
	case v.Op == And && x.Op.IsComparison() && y.Op.IsComparison() && x != y:
		return b.simplifyRange(x, y)
	case x == y:
		return b.simplifyOnItself(v, x)
	case (v.Op == Add || v.Op == Sub) && !v.Word:
		// Constants move outwards, towards the offset of a load or a store.
		x, m := x.SplitOffset()
		if y, n := y.SplitOffset(); m != 0 || n != 0 {
			if v.Op == Sub {
				n = -n
			}
			return b.With(Add, b.Op(v.Op, x, y), m+n)
		}
	}
	return nil
}

func (b *Builder) simplifySelect(cond, yes, no *Value) *Value {
	switch {
	case cond.IsInt(0):
		return no
	case cond.Op == Const || yes == no:
		return yes
	case cond.Op == Eq && cond.Args[1].IsInt(0):
		return b.Op(Select, cond.Args[0], no, yes)
	case yes.Op == Select && yes.Args[0] == cond:
		return b.Op(Select, cond, yes.Args[1], no)
	case no.Op == Select && no.Args[0] == cond:
		return b.Op(Select, cond, yes, no.Args[2])
	case yes.IsInt(1) && no.IsInt(0):
		return b.With(Ne, cond, 0)
	}
	return nil
}

func (b *Builder) simplifyFloat(v, x, y *Value) *Value {
	if y.Op != Const || !y.Type.IsFloat() {
		return nil
	}
	fraction, exponent := math.Frexp(y.Float())
	switch {
	case (v.Op == Mul || v.Op == Div) && y.Float() == 1, v.Op == Sub && y.Aux == 0:
		return x
	case v.Op == Div && math.Abs(fraction) == 0.5 && -100 < exponent && exponent < 100:
		return b.Op(Mul, x, b.Float(v.Type, 1/y.Float()))
	}
	return nil
}

func (b *Builder) simplifyOnItself(v, x *Value) *Value {
	switch v.Op {
	case Sub, Xor, Ne, Lt, LtU:
		return b.Int(0)
	case Eq, Le, LeU:
		return b.Int(1)
	case And, Or:
		return x
	}
	return nil
}

func (b *Builder) simplifyExtension(v, x *Value) *Value {
	width, unsigned := x.width()
	switch {
	case v.Aux >= 8, v.Op == ZeroExt && unsigned && width <= 8*v.Aux, v.Op == SignExt && width+truth(unsigned) <= 8*v.Aux:
		return x
	case (x.Op == SignExt || x.Op == ZeroExt) && x.Aux >= v.Aux:
		return b.Extend(x.Args[0], v.Aux, v.Op == ZeroExt)
	case v.Op == ZeroExt && x.Op == And && x.Args[1].Op == Const && v.Aux < 4:
		return b.With(And, x.Args[0], x.Args[1].Aux&(1<<(8*v.Aux)-1))
	}
	return nil
}

// simplifyRange makes one test of two that hold an integer between constants, or returns nil.
func (b *Builder) simplifyRange(lower, upper *Value) *Value {
	if lower.Args[0].Op != Const {
		lower, upper = upper, lower
	}
	least, x, most := lower.Args[0], lower.Args[1], upper.Args[1]
	isSigned := func(test *Value) bool { return test.Op == Lt || test.Op == Le }
	isSmall := func(c *Value) bool { return c.Op == Const && c.Type == Int && isWord(c.Aux) }
	if !isSigned(lower) || !isSigned(upper) || x != upper.Args[0] || !isSmall(least) || !isSmall(most) {
		return nil
	}
	first, end := least.Aux+truth(lower.Op == Lt), most.Aux+truth(upper.Op == Le)
	return b.With(LtU, b.With(Add, x, -first), max(end-first, 0))
}

// like emits an operation with the width and the promises of v.
func (b *Builder) like(v *Value, op Op, x *Value, n int64) *Value {
	if v.Word {
		n = int64(int32(n))
	}
	return b.New(Value{Op: op, Type: Int, Word: v.Word, NoWrap: v.NoWrap, Args: []*Value{x, b.Int(n)}})
}

func (b *Builder) simplifyWithConstant(v, x *Value, n int64) *Value {
	nested := x.Op == v.Op && x.Word == v.Word && x.Args[1].Op == Const
	switch op := v.Op; {
	case n == 0 && (op == Add || op == Sub || op == Or || op == Xor || op == Shl || op == Shr || op == ShrU),
		n == 1 && (op == Mul || op == Div || op == DivU), n == -1 && op == And:
		return x
	case n == 0 && (op == Mul || op == And || op == LtU), n == 1 && (op == Rem || op == RemU):
		return b.Int(0)
	case op == Sub && n != math.MinInt32:
		return b.like(v, Add, x, -n)
	case op == Add && nested && x.NoWrap == v.NoWrap && (!v.NoWrap || isWord(n+x.Args[1].Aux)):
		return b.like(v, Add, x.Args[0], n+x.Args[1].Aux)
	case op == Mul && nested && !v.Word:
		return b.With(Mul, x.Args[0], n*x.Args[1].Aux)
	case op == And && nested:
		return b.With(And, x.Args[0], n&x.Args[1].Aux)
	case op == And && (x.Op == ZeroExt || x.Op == SignExt) && n>>(8*x.Aux) == 0:
		return b.With(And, x.Args[0], n)
	case op == And && int64(bits.TrailingZeros64(^uint64(n))) >= x.unsignedWidth(maxWidthDepth):
		return x
	case op == Mul && !v.Word:
		if x, offset := x.SplitOffset(); offset != 0 {
			return b.With(Add, b.With(Mul, x, n), offset*n)
		}
	case op == Ne && n == 0 && x.IsTruth(), op == Eq && n == 1 && x.IsTruth():
		return x
	case op == Eq && n == 0 && x.Op.IsComparison(), op == Xor && n == 1 && x.Op.IsComparison():
		return b.negated(x)
	case (op == Eq || op == Ne) && n == 0 && x.Op == Addr && !x.Object.Weak:
		return b.Int(truth(op == Ne))
	}
	return nil
}

func isWord(n int64) bool { return n == int64(int32(n)) }

// negated returns the opposite of a comparison, or nil for an ordering of reals, which has none.
func (b *Builder) negated(c *Value) *Value {
	x, y := c.Args[0], c.Args[1]
	switch {
	case c.Op == Eq || c.Op == Ne:
		return b.Op(Eq+Ne-c.Op, x, y)
	case x.Type.IsFloat():
		return nil
	case c.Op == Lt || c.Op == Le:
		return b.Op(Lt+Le-c.Op, y, x)
	}
	return b.Op(LtU+LeU-c.Op, y, x)
}
