package ssa

import "github.com/restructure/restructure/parse/ir"

// Builder appends values to a block, and simplifies them as they come.
type Builder struct {
	*Func
	Block *Block
	Span  *ir.Span
	// Known, if set, holds the pure values made so far. One that dominates Block
	// is used again, so blocks must be built in the order of [Func.Preorder].
	Known map[Key]*Value
}

// Key is equal for two pure values only if their results are.
type Key struct {
	op           Op
	t            Type
	word, noWrap bool
	args         [3]int32
	aux          int64
	object       *Object
}

// Emit returns the value that stands for v: a simpler one, an earlier one, or v itself, appended.
func (b *Builder) Emit(v *Value) *Value {
	if !v.IsPure() {
		if v.Access != nil {
			foldOffset(v)
		}
		b.Block.Append(v)
		return v
	}
	if simpler := b.simplify(v); simpler != nil {
		return simpler
	}
	if b.Known != nil && len(v.Args) <= len(Key{}.args) && !b.isWatched(v) {
		key := Key{op: v.Op, t: v.Type, word: v.Word, noWrap: v.NoWrap, aux: v.Aux, object: v.Object}
		for i, arg := range v.Args {
			key.args[i] = int32(arg.ID)
		}
		if earlier := b.Known[key]; earlier != nil && earlier.Block.Dominates(b.Block) {
			return earlier
		}
		b.Known[key] = v
	}
	b.Block.Append(v)
	return v
}

// New emits a value like v.
func (b *Builder) New(v Value) *Value {
	v.Span = b.Span
	return b.Emit(b.NewValue(v))
}

// Op emits an operation on whole registers, with the type of its last operand or of a truth value.
func (b *Builder) Op(op Op, args ...*Value) *Value {
	t := args[len(args)-1].Type
	if op.IsComparison() {
		t = Int
	}
	return b.New(Value{Op: op, Type: t, Args: args})
}

// With emits an operation whose second operand is the integer n.
func (b *Builder) With(op Op, x *Value, n int64) *Value { return b.Op(op, x, b.Int(n)) }

// Extend keeps the low bytes of x.
func (b *Builder) Extend(x *Value, bytes int64, unsigned bool) *Value {
	op := SignExt
	if unsigned {
		op = ZeroExt
	}
	return b.New(Value{Op: op, Type: Int, Aux: bytes, Args: []*Value{x}})
}

// To emits a Convert or a Reinterpret.
func (b *Builder) To(op Op, t Type, x *Value) *Value {
	return b.New(Value{Op: op, Type: t, Args: []*Value{x}})
}

// Max and Min order two numbers, and give x if either is a NaN.
func (b *Builder) Max(x, y *Value) *Value { return b.Op(Select, b.Op(Lt, x, y), y, x) }
func (b *Builder) Min(x, y *Value) *Value { return b.Op(Select, b.Op(Lt, y, x), y, x) }

// Load emits a load.
func (b *Builder) Load(t Type, base *Value, offset int64, a *Access) *Value {
	return b.New(Value{Op: Load, Type: t, Aux: offset, Access: a, Args: []*Value{base}})
}

// Store emits a store.
func (b *Builder) Store(base *Value, offset int64, x *Value, a *Access) *Value {
	return b.New(Value{Op: Store, Aux: offset, Access: a, Args: []*Value{base, x}})
}

// Jump ends the block.
func (b *Builder) Jump(to *Block) { b.Block.Link(to) }

// Branch ends the block with a choice of two, which have no phis yet.
func (b *Builder) Branch(cond *Value, yes, no *Block) {
	switch {
	case cond.IsInt(0):
		b.Jump(no)
	case cond.Op == Const || yes == no:
		b.Jump(yes)
	default:
		b.Block.Control = cond
		b.Block.Link(yes)
		b.Block.Link(no)
	}
}

// SplitOffset takes the constant off a sum of whole registers.
func (v *Value) SplitOffset() (*Value, int64) {
	if v.Op == Add && v.Type == Int && !v.Word && v.Args[1].Op == Const {
		return v.Args[0], v.Args[1].Aux
	}
	return v, 0
}

// foldOffset moves a constant from the address of a load or a store into its offset.
func foldOffset(v *Value) {
	base, offset := v.Args[0].SplitOffset()
	if sum := v.Aux + offset; sum == int64(int16(sum)) || base.Op == Addr {
		v.Args[0], v.Aux = base, sum
	}
}
