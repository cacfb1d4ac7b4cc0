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

// fact is the outcome of a comparison, in a form that its opposite shares. A missing y is the integer 0.
type fact struct {
	op    ssa.Op
	x, y  *ssa.Value
	holds bool
}

func factOf(cond *ssa.Value, holds bool) fact {
	if !cond.Op.IsComparison() {
		return fact{ssa.Ne, cond, nil, holds}
	}
	t := fact{cond.Op, cond.Args[0].Current(), cond.Args[1].Current(), holds}
	switch {
	case t.op == ssa.Eq:
		t.op, t.holds = ssa.Ne, !holds
	case t.op == ssa.Le && t.x.Type == ssa.Int:
		t = fact{ssa.Lt, t.y, t.x, !holds}
	case t.op == ssa.LeU:
		t = fact{ssa.LtU, t.y, t.x, !holds}
	}
	if t.op == ssa.Ne && t.y.IsInt(0) {
		t.y = nil
	}
	return t
}

// decides returns whether another fact holds, if this one tells.
func (t fact) decides(other fact) (holds, isKnown bool) {
	return t.holds == other.holds, t.op == other.op && t.x == other.x && t.y == other.y
}

// successorFor returns where b goes if its control has a value, or nil if that is no constant.
func successorFor(b *ssa.Block, control *ssa.Value) *ssa.Block {
	switch n := uint64(control.Aux); {
	case control.Op != ssa.Const:
	case b.Table == nil:
		return b.Succs[truth(n == 0)]
	case n < uint64(len(b.Table)):
		return b.Succs[b.Table[n]]
	}
	return nil
}

// foldBranch drops the edges that b is sure not to take.
func foldBranch(b *ssa.Block) (folded bool) {
	if b.Control == nil {
		return false
	}
	b.Control = b.Control.Current()
	taken := successorFor(b, b.Control)
	if taken == nil && b.Table == nil {
		asked := factOf(b.Control, true)
		guards(b, func(cond *ssa.Value, holds bool) {
			if answer, isKnown := factOf(cond, holds).decides(asked); isKnown {
				taken = b.Succs[1-truth(answer)]
			}
		})
	}
	if taken != nil {
		b.KeepOnly(taken)
	}
	return taken != nil
}

// dropPlaceholders removes those that promote has left.
func (o *optimizer) dropPlaceholders() {
	isPlaceholder := func(v *ssa.Value) bool { return v.Access != nil && v.Access.IsPlaceholder }
	for _, b := range o.Blocks {
		b.Values = slices.DeleteFunc(b.Values, isPlaceholder)
	}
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
		isMarked := b.Source != nil || b.IsRare && len(b.Preds) == 1
		if len(b.Values) == 0 && b.Control == nil && len(b.Succs) == 1 && b.Succs[0] != b && !isMarked {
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
	succ.IsRare = succ.IsRare || empty.IsRare && len(succ.Preds) == 1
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
