package ssa

import (
	"math"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// Func is a function. Its first block is the entry, which nothing jumps to.
type Func struct {
	Object *Object
	Span   ir.Span
	Blocks []*Block
	// Loops holds inner loops before outer ones, as of the last [Func.FindLoops].
	Loops []*Loop
	// StackArguments counts the bytes of arguments that come on the stack.
	StackArguments int64
	// Variadic functions keep their argument registers just below those.
	Variadic bool
	// ReturnsTwice is set by a call of setjmp, after which only memory can be trusted.
	ReturnsTwice bool
	// Roundoff is the level of the flag of that name.
	Roundoff   int
	Exceptions Exceptions
	// IsCold is set if a plan has seen next to no time spent in the function.
	IsCold bool
	// MayBeDummy, if set, reports whether some call passes a static object for a dummy argument.
	MayBeDummy func(*Object) bool

	values, blocks int
	constants      map[constantKey]*Value
}

type constantKey struct {
	t      Type
	bits   int64
	object *Object
}

// Block is a list of values, phis first. With two successors and no Table it goes
// to the first if Control is not zero. With a Table it goes to Succs[Table[Control]].
// No block is twice among the successors of another.
type Block struct {
	ID           int
	Values       []*Value
	Control      *Value
	Table        []int
	Preds, Succs []*Block
	// Source is set on a block that starts an iteration of a loop in the source.
	Source *SourceLoop
	// MostTrips, if not 0, bounds the iterations of the loop that this block heads.
	MostTrips int64
	// IsFallback is set if that loop runs only where the tests for a faster version have failed.
	IsFallback bool
	// IsRare is set if the source says that the branch to this block is seldom taken.
	IsRare bool
	// Frequency is how often the block runs in a call, and Chances holds that of each successor,
	// as of the last [Func.EstimateFrequencies].
	Frequency float64
	Chances   []float64

	// The rest is found by [Func.FindDominators] and [Func.FindLoops].
	Idom        *Block
	Children    []*Block
	Loop        *Loop
	enter, exit int
}

// NumValues and NumBlocks bound the IDs in use.
func (f *Func) NumValues() int { return f.values }
func (f *Func) NumBlocks() int { return f.blocks }

// NewBlock adds an empty block.
func (f *Func) NewBlock() *Block {
	b := &Block{ID: f.blocks}
	f.blocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue returns a copy of v that has its own ID and arguments, and no block yet.
func (f *Func) NewValue(v Value) *Value {
	v.ID, v.Args, v.Block, v.replacement = f.values, slices.Clone(v.Args), nil, nil
	f.values++
	return &v
}

func (f *Func) constant(op Op, key constantKey) *Value {
	v := f.constants[key]
	if v == nil {
		if f.constants == nil {
			f.constants = map[constantKey]*Value{}
		}
		v = f.NewValue(Value{Op: op, Type: key.t, Aux: key.bits, Object: key.object})
		f.constants[key] = v
	}
	return v
}

// Bits returns the constant of a type with those bits.
func (f *Func) Bits(t Type, bits int64) *Value {
	if t == Single {
		bits = int64(int32(bits))
	}
	return f.constant(Const, constantKey{t: t, bits: bits})
}

// Int returns an integer constant.
func (f *Func) Int(n int64) *Value { return f.Bits(Int, n) }

// Float returns x, rounded to t.
func (f *Func) Float(t Type, x float64) *Value {
	if t == Single {
		return f.Bits(t, int64(math.Float32bits(float32(x))))
	}
	return f.Bits(t, int64(math.Float64bits(x)))
}

// Addr returns the address of an object.
func (f *Func) Addr(o *Object) *Value { return f.constant(Addr, constantKey{t: Int, object: o}) }

// Resolve applies all pending replacements, and drops the values that were replaced.
func (f *Func) Resolve() {
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return v.replacement != nil })
		for _, v := range b.Values {
			v.ResolveArgs()
		}
		if b.Control != nil {
			b.Control = b.Control.Current()
		}
	}
}

// CountUses returns the number of uses of each value, by ID.
func (f *Func) CountUses() []int32 {
	uses := make([]int32, f.values)
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				uses[arg.ID]++
			}
		}
		if b.Control != nil {
			uses[b.Control.ID]++
		}
	}
	return uses
}

// Phis returns the phis of b.
func (b *Block) Phis() []*Value {
	n := 0
	for n < len(b.Values) && b.Values[n].Op == Phi {
		n++
	}
	return b.Values[:n]
}

// NewPhi adds a phi whose arguments are yet to be set.
func (f *Func) NewPhi(b *Block, t Type) *Value {
	phi := f.NewValue(Value{Op: Phi, Type: t})
	phi.Block, phi.Args = b, make([]*Value, len(b.Preds))
	b.Values = slices.Insert(b.Values, 0, phi)
	return phi
}

// From returns the argument of a phi for one predecessor.
func (v *Value) From(pred *Block) *Value { return v.Args[slices.Index(v.Block.Preds, pred)] }

// Append puts v last in b.
func (b *Block) Append(v *Value) {
	v.Block, b.Values = b, append(b.Values, v)
}

// Link adds an edge. The caller completes the phis of to.
func (b *Block) Link(to *Block) {
	b.Succs, to.Preds = append(b.Succs, to), append(to.Preds, b)
}

// DropPred takes a block out of the predecessors and the phis of b.
func (b *Block) DropPred(pred *Block) {
	i := slices.Index(b.Preds, pred)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, phi := range b.Phis() {
		phi.Args = slices.Delete(phi.Args, i, i+1)
	}
}

// KeepOnly turns b's branch into a jump to one of its successors.
func (b *Block) KeepOnly(succ *Block) {
	for _, other := range b.Succs {
		if other != succ {
			other.DropPred(b)
		}
	}
	b.Succs, b.Control, b.Table = []*Block{succ}, nil, nil
}

// Funnel makes some predecessors of b reach it through one new block.
func (f *Func) Funnel(preds []*Block, b *Block) *Block {
	funnel := f.NewBlock()
	funnel.Preds = slices.Clone(preds)
	for _, phi := range b.Phis() {
		joined := phi.From(preds[0])
		if slices.ContainsFunc(preds, func(p *Block) bool { return phi.From(p) != joined }) {
			joined = f.NewPhi(funnel, phi.Type)
			for i, p := range preds {
				joined.Args[i] = phi.From(p)
			}
		}
		phi.Args = append(phi.Args, joined)
	}
	funnel.Link(b)
	for _, p := range funnel.Preds {
		b.DropPred(p)
		p.Succs[slices.Index(p.Succs, b)] = funnel
	}
	return funnel
}
