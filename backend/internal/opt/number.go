package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// number propagates constants, simplifies, and computes each value once along
// each path (Briggs, Cooper and Simpson, "Value numbering", 1997).
func (o *optimizer) number() {
	const maxRounds = 4
	for round, again := 0, true; again && round < maxRounds; round++ {
		again = false
		o.FindDominators()
		builder := &ssa.Builder{Func: o.Func, Known: map[ssa.Key]*ssa.Value{}}
		for _, b := range o.Preorder() {
			builder.Block = b
			rebuild(builder, func(v *ssa.Value) *ssa.Value {
				// A block that has just been cut off may define a phi by itself.
				if only := onlyArgument(v); only != nil && only.Block != b && only.Block.Dominates(b) {
					return only
				}
				return builder.Emit(v)
			})
			again = foldBranch(b) || again
		}
		o.Resolve()
		again = o.removeTrivialPhis() || again
	}
	o.tidy()
}

// onlyArgument returns the one value that a phi can have, or nil.
func onlyArgument(phi *ssa.Value) (only *ssa.Value) {
	if phi.Op != ssa.Phi {
		return nil
	}
	for _, arg := range phi.Args {
		if arg = arg.Current(); arg != phi && only != nil && arg != only {
			return nil
		} else if arg != phi {
			only = arg
		}
	}
	return only
}

func (o *optimizer) removeTrivialPhis() (removed bool) {
	o.Order(nil)
	for _, b := range o.Blocks {
		for _, phi := range b.Phis() {
			if only := onlyArgument(phi); only != nil {
				phi.ReplaceBy(only)
				removed = true
			}
		}
	}
	o.Resolve()
	return removed
}

// maxGuards bounds the search up the dominator tree for what is known in a block.
const maxGuards = 12

// guards calls visit on the conditions that are known in b, nearest first.
func guards(b *ssa.Block, visit func(cond *ssa.Value, holds bool)) {
	for n := 0; b.Idom != nil && n < maxGuards; b, n = b.Idom, n+1 {
		if p := b.Idom; len(b.Preds) == 1 && b.Preds[0] == p && p.Control != nil && p.Table == nil {
			visit(p.Control.Current(), p.Succs[0] == b)
		}
	}
}

// foldBranch drops the edges that b is sure not to take.
func foldBranch(b *ssa.Block) (folded bool) {
	if b.Control == nil {
		return false
	}
	b.Control = b.Control.Current()
	var taken *ssa.Block
	switch n := b.Control.Aux; {
	case b.Table == nil && b.Control.Op == ssa.Const:
		taken = b.Succs[min(uint64(n), 1)^1]
	case b.Table == nil:
		guards(b, func(cond *ssa.Value, holds bool) {
			if cond == b.Control && holds {
				taken = b.Succs[0]
			} else if cond == b.Control {
				taken = b.Succs[1]
			}
		})
	case b.Control.Op == ssa.Const && uint64(n) < uint64(len(b.Table)):
		taken = b.Succs[b.Table[n]]
	}
	if taken != nil {
		b.KeepOnly(taken)
	}
	return taken != nil
}

func (o *optimizer) removeDeadCode() {
	live, work := make([]bool, o.NumValues()), []*ssa.Value(nil)
	mark := func(v *ssa.Value) {
		if v != nil && !live[v.ID] {
			live[v.ID], work = true, append(work, v)
		}
	}
	for _, b := range o.Blocks {
		for _, v := range b.Values {
			if v.HasEffect() {
				mark(v)
			}
		}
		mark(b.Control)
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for _, arg := range v.Args {
			mark(arg)
		}
	}
	for _, b := range o.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool { return !live[v.ID] })
	}
}

// tidy removes dead code and empty blocks, and joins the blocks of straight code.
func (o *optimizer) tidy() {
	o.Order(nil)
	o.removeDeadCode()
	for _, b := range slices.Backward(o.Blocks[1:]) {
		if len(b.Values) == 0 && b.Control == nil && len(b.Succs) == 1 && b.Succs[0] != b && b.Source == nil {
			bypass(b)
		}
	}
	o.Order(nil)
	for _, b := range o.Blocks {
		for b.Control == nil && len(b.Succs) == 1 && len(b.Succs[0].Preds) == 1 {
			absorb(b, b.Succs[0])
		}
	}
	o.Order(nil)
	o.Resolve()
	o.removeDeadCode()
}

// bypass leads the predecessors of an empty block straight to its successor, where the phis there allow.
func bypass(empty *ssa.Block) {
	succ := empty.Succs[0]
	for _, p := range slices.Clone(empty.Preds) {
		switch {
		case !slices.Contains(succ.Preds, p):
			for _, phi := range succ.Phis() {
				phi.Args = append(phi.Args, phi.From(empty))
			}
			empty.DropPred(p)
			p.Succs[slices.Index(p.Succs, empty)], succ.Preds = succ, append(succ.Preds, p)
		case p.Table == nil && !slices.ContainsFunc(succ.Phis(), func(phi *ssa.Value) bool { return phi.From(p) != phi.From(empty) }):
			p.KeepOnly(succ)
		}
	}
}

// absorb appends to b its only successor, which has no other predecessor.
func absorb(b, next *ssa.Block) {
	for _, v := range next.Values {
		if v.Op == ssa.Phi {
			v.ReplaceBy(v.Args[0])
		} else {
			b.Append(v)
		}
	}
	b.Control, b.Table, b.Succs = next.Control, next.Table, next.Succs
	for _, succ := range b.Succs {
		succ.Preds[slices.Index(succ.Preds, next)] = b
	}
	next.Values, next.Control, next.Succs, next.Preds = nil, nil, nil, nil
}
