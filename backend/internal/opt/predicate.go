package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file turns branches into conditional moves (Allen, Kennedy, Porterfield and
// Warren, "Conversion of control dependence to data dependence", 1983).

// Bounds on what is worth converting: outside loops that will be pipelined, and in them.
const (
	maxSpeculated, maxSelects = 2, 1
	maxLoopBlocks             = 24
)

// joinSignTests makes one branch of the two that an arithmetic IF has, if both lead to one place.
//
//	if d < 0 goto L; if d <= 0 goto L        if d <= 0 goto L
func (o *optimizer) joinSignTests() {
	o.tidy()
	for _, b := range o.Blocks {
		if len(b.Succs) != 2 || b.Table != nil || b.Control.Op != ssa.Lt {
			continue
		}
		target, next := b.Succs[0], b.Succs[1]
		if len(next.Succs) != 2 || next.Table != nil || next.Succs[0] != target || len(next.Values) > 1 {
			continue
		}
		atMost, differs := next.Control, func(phi *ssa.Value) bool { return phi.From(b) != phi.From(next) }
		isAlone := len(next.Values) == 0 || next.Values[0] == atMost
		isWider := atMost.Op == ssa.Le && slices.Equal(atMost.Args, b.Control.Args)
		if isAlone && isWider && !slices.ContainsFunc(target.Phis(), differs) {
			b.KeepOnly(next)
		}
	}
	o.tidy()
}

// convertSmallBranches removes the branches that do no more than choose a value.
func (o *optimizer) convertSmallBranches() {
	o.FindDominators()
	for _, head := range slices.Backward(o.Blocks) {
		if len(head.Succs) != 2 || head.Table != nil {
			continue
		}
		blocks, joins, cost := []*ssa.Block{head}, slices.Clone(head.Succs), 0
		for i, arm := range head.Succs {
			isStraight := len(arm.Preds) == 1 && len(arm.Succs) == 1 && arm.Control == nil
			if isStraight && !slices.ContainsFunc(arm.Values, o.isCostly) {
				blocks, joins[i], cost = append(blocks, arm), arm.Succs[0], cost+len(arm.Values)
			}
		}
		if join := joins[0]; join == joins[1] && len(join.Preds) == 2 && join != head && cost <= maxSpeculated && len(join.Phis()) <= maxSelects {
			o.flatten(append(blocks, join))
		}
	}
	o.Resolve()
	o.tidy()
}

func (o *optimizer) isCostly(v *ssa.Value) bool {
	return !v.IsPure() || o.MustWait(v) || v.Op == ssa.Call || v.Op == ssa.Sqrt || ssa.Div <= v.Op && v.Op <= ssa.RemU
}

// predicateLoops makes one block of each inner loop that has branches but no calls.
func (o *optimizer) predicateLoops() {
	if !o.Pipeline || !o.Predicate {
		return
	}
	// A short loop that has become one block is written out, and then the loop around it is an inner one.
	for again := true; again; again = o.unrollInnerLoops() {
		o.FindLoops()
		for _, l := range o.Loops {
			if !l.Innermost || len(l.Blocks) == 1 || len(l.Blocks) > maxLoopBlocks || l.IsCold() {
				continue
			}
			s := surveyOf(l)
			if !s.endsAtLatch() || s.hasCalls || o.tripCount(s) == nil || !s.canPredicate() {
				continue
			}
			if s.gainsByPredication() {
				o.flatten(l.Blocks)
			} else {
				s.markRareArms()
				o.loadBeforeTests(s)
			}
		}
		o.Resolve()
		o.number()
	}
}

func (s *survey) canPredicate() bool {
	for i, b := range s.Blocks {
		isUnsafe := func(v *ssa.Value) bool {
			return v.MayTrap() && !s.alwaysRuns(b) || v.Access != nil && v.Access.Volatile
		}
		goesBack := func(succ *ssa.Block) bool {
			return b != s.Latch && slices.Contains(s.Blocks[:i+1], succ)
		}
		if b.Table != nil || slices.ContainsFunc(b.Values, isUnsafe) || slices.ContainsFunc(b.Succs, goesBack) {
			return false
		}
	}
	return true
}

// flattener joins the blocks of a region that has no cycle, one entry and one end.
type flattener struct {
	*ssa.Builder
	// blocks are in the order of their edges.
	blocks []*ssa.Block
	// scratch takes the loads and stores of the paths that are not taken.
	scratch *ssa.Value
	// rename returns what stands for a value of the blocks in the joined code.
	rename func(*ssa.Value) *ssa.Value
}

func (o *optimizer) newScratch() *ssa.Value {
	return o.Addr(&ssa.Object{Name: "scratch", Size: 8, Align: 8})
}

func (o *optimizer) flatten(blocks []*ssa.Block) {
	head, last := blocks[0], blocks[len(blocks)-1]
	x := &flattener{Builder: o.at(head), blocks: blocks, scratch: o.newScratch(), rename: (*ssa.Value).Current}
	x.Known = map[ssa.Key]*ssa.Value{}
	// The first sweep gives equal addresses one value; the second can then compare them.
	var accesses []*ssa.Value
	homes, start := map[*ssa.Value]*ssa.Block{}, len(head.Values)
	for _, b := range blocks[1:] {
		for _, v := range b.Values {
			if v.ResolveArgs(); v.Op == ssa.Phi {
				v.ReplaceBy(x.merge(v))
				continue
			}
			x.Span = v.Span
			if !b.Dominates(last) {
				x.disarm(v, b)
			}
			if v.ReplaceBy(x.Emit(v)); v.Access != nil && !b.Dominates(last) {
				homes[v] = b
			}
		}
	}
	for _, v := range head.Values {
		if v.Access != nil {
			accesses = append(accesses, o.NewValue(*v))
			homes[accesses[len(accesses)-1]] = homes[v]
		}
	}
	moved := slices.Clone(head.Values[start:])
	head.Values, x.Known = head.Values[:start], nil
	for _, v := range moved {
		if x.Span = v.Span; homes[v] != nil {
			x.guard(v, homes, accesses)
		}
		head.Append(v)
	}
	for _, b := range blocks[1:] {
		b.Values = nil
	}
	head.Succs, head.Control, last.Preds = []*ssa.Block{last}, nil, []*ssa.Block{head}
	absorb(head, last)
}

// decide returns the value that outcome gives to the path taken from b. For an edge that settles nothing, outcome gives nil.
// A path that reaches the end, or leaves the blocks, with no outcome is one that does not matter.
func (x *flattener) decide(b *ssa.Block, outcome func(from, to *ssa.Block) *ssa.Value) *ssa.Value {
	known := map[*ssa.Block]*ssa.Value{x.blocks[len(x.blocks)-1]: nil}
	var from func(b *ssa.Block) *ssa.Value
	from = func(b *ssa.Block) *ssa.Value {
		if v, ok := known[b]; ok || !slices.Contains(x.blocks, b) {
			return v
		}
		var ends []*ssa.Value
		for _, succ := range b.Succs {
			end := outcome(b, succ)
			if end == nil {
				end = from(succ)
			}
			if end != nil {
				ends = append(ends, end)
			}
		}
		switch known[b] = nil; len(ends) {
		case 1:
			known[b] = ends[0]
		case 2:
			known[b] = x.Op(ssa.Select, x.rename(b.Control), ends[0], ends[1])
		}
		return known[b]
	}
	return from(b)
}

func (x *flattener) merge(phi *ssa.Value) *ssa.Value {
	return x.decide(x.dominatorOf(phi.Block), func(from, to *ssa.Block) *ssa.Value {
		if to != phi.Block {
			return nil
		}
		return x.rename(phi.From(from))
	})
}

func (x *flattener) dominatorOf(b *ssa.Block) *ssa.Block {
	if slices.Contains(x.blocks, b.Idom) {
		return b.Idom
	}
	return x.blocks[0]
}

// ifRuns returns yes on the paths through b, and no on the others.
func (x *flattener) ifRuns(b *ssa.Block, yes, no *ssa.Value) *ssa.Value {
	return x.decide(x.blocks[0], func(_, to *ssa.Block) *ssa.Value {
		if to == b {
			return yes
		} else if i := slices.Index(x.blocks, to); i < 0 || i > slices.Index(x.blocks, b) {
			return no
		}
		return nil
	})
}

// disarm gives an operation of b the operand 1 on the paths that did not have it, so that it raises no exception.
func (x *flattener) disarm(v *ssa.Value, b *ssa.Block) {
	for i, arg := range v.Args {
		if !x.MustWait(v) && !(i == len(v.Args)-1 && isKeptFromZero(v)) {
			continue
		}
		one := x.Int(1)
		if arg.Type.IsFloat() {
			one = x.Float(arg.Type, 1)
		}
		v.Args[i] = x.ifRuns(b, arg, one)
	}
}

// guard makes a load or a store harmless on the paths that did not have it.
func (x *flattener) guard(v *ssa.Value, homes map[*ssa.Value]*ssa.Block, accesses []*ssa.Value) {
	touching := map[*ssa.Block]bool{}
	for _, other := range accesses {
		if other.SameCell(v) && (v.Op == ssa.Load || other.Op == ssa.Store) {
			touching[homes[other]] = true
		}
	}
	switch everyPath := touching[nil] || !canAvoid(x.blocks, touching); {
	case v.Op == ssa.Load && (everyPath || cannotFault(v)):
	case everyPath:
		v.Args[1] = x.ifRuns(homes[v], v.Args[1], x.Load(v.Args[1].Type, v.Args[0], v.Aux, v.Access))
		v.Access = v.Access.Merged(v.Access)
	default:
		v.Args[0], v.Aux = x.ifRuns(homes[v], x.With(ssa.Add, v.Args[0], v.Aux), x.scratch), 0
	}
}

// canAvoid reports whether some path from the first block of a region to its last meets none of the others.
func canAvoid(region []*ssa.Block, others map[*ssa.Block]bool) bool {
	reached := map[*ssa.Block]bool{region[0]: true}
	for _, b := range region[:len(region)-1] {
		for _, succ := range b.Succs {
			reached[succ] = reached[succ] || reached[b] && !others[b]
		}
	}
	return reached[region[len(region)-1]]
}
