package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file gives a path its own copy of a block whose branch it has already decided (Mueller and Whalley,
// "Avoiding conditional branches by code replication", 1995).
//
//	ok = p ? (x = *p, 1) : 0; if (ok) f(x);        if (p) f(*p);
//
// In a state machine the copies go on, round the loop, until each new state jumps straight to its case.

const (
	// Bounds on the values of a block that is copied, and of one in a loop that may be pipelined.
	maxThreaded, maxThreadedInLoop = 8, 4
	// maxStateBlocks bounds the path from a new state to its switch.
	maxStateBlocks = 6
	// Bounds on the rounds, each of which copies no two neighbours, and on the values that they add.
	maxThreadRounds, maxThreadGrowth = 10, 1500
)

// thread is some predecessors of a block that agree on its successor, or else on the value of a phi.
type thread struct {
	preds      []*ssa.Block
	taken      *ssa.Block
	phi, state *ssa.Value
}

func (o *optimizer) threadJumps() {
	o.FindLoops()
	mayPipeline := map[*ssa.Block]bool{}
	for _, l := range o.Loops {
		if l.Innermost && !surveyOf(l).hasCalls {
			for _, b := range l.Blocks {
				mayPipeline[b] = true
			}
		}
	}
	o.tidy()
	for round, room := 0, maxThreadGrowth; round < maxThreadRounds && room > 0; round++ {
		o.FindDominators()
		chosen := map[*ssa.Block][]thread{}
		isChosen := func(b *ssa.Block) bool { return chosen[b] != nil }
		for _, b := range o.Blocks {
			if room <= 0 || slices.ContainsFunc(b.Preds, isChosen) || slices.ContainsFunc(b.Succs, isChosen) {
				continue
			}
			if threads := o.threadsThrough(b, mayPipeline[b]); threads != nil {
				chosen[b] = threads
				room -= len(threads) * (1 + len(b.Values) - len(b.Phis()))
			}
		}
		if len(chosen) == 0 {
			return
		}
		o.demote(isChosen)
		for _, b := range o.Blocks {
			for _, t := range chosen[b] {
				o.copyFor(t, b)
			}
		}
		o.promote()
		o.number()
	}
}

func isCopyable(b *ssa.Block) bool {
	body := b.Values[len(b.Phis()):]
	isBarred := func(v *ssa.Value) bool { return !v.IsPure() && v.Access == nil || v.Op == ssa.Call }
	return len(body) <= maxThreaded && !slices.ContainsFunc(body, isBarred) && !slices.Contains(b.Succs, b)
}

func (o *optimizer) threadsThrough(b *ssa.Block, mayPipeline bool) (threads []thread) {
	if len(b.Preds) < 2 || !isCopyable(b) {
		return nil
	}
	var state *ssa.Value
	if i := slices.IndexFunc(b.Phis(), func(phi *ssa.Value) bool { return isState(phi, b, maxStateBlocks) }); i >= 0 {
		state = b.Values[i]
	}
	// Conditional moves would run both copies, and a header's copy would give its loop a second way in.
	body := b.Values[len(b.Phis()):]
	isAccess := func(v *ssa.Value) bool { return v.Access != nil }
	isHeavy := len(body) > maxThreadedInLoop || slices.ContainsFunc(body, isAccess)
	if state == nil && (b.Control == nil || mayPipeline && isHeavy || slices.ContainsFunc(b.Preds, b.Dominates)) {
		return nil
	}
	for _, pred := range b.Preds {
		e := edge{o, pred, b}
		t := thread{taken: e.taken()}
		if state != nil {
			t.phi, t.state = state, e.valueOf(state)
		}
		if t.taken == nil && t.state == nil {
			continue
		}
		agrees := func(other thread) bool { return other.taken == t.taken && other.state == t.state }
		i := slices.IndexFunc(threads, agrees)
		if i < 0 {
			i = len(threads)
			threads = append(threads, t)
		}
		threads[i].preds = append(threads[i].preds, pred)
	}
	return threads
}

// isState reports whether v, as it is in b, soon chooses in a jump table.
func isState(v *ssa.Value, b *ssa.Block, blocks int) bool {
	if v.Type != ssa.Int || blocks == 0 || !isCopyable(b) {
		return false
	}
	if b.Table != nil {
		index, _ := b.Control.SplitOffset()
		return index == v
	}
	return slices.ContainsFunc(b.Succs, func(succ *ssa.Block) bool {
		next := v
		if i := slices.IndexFunc(succ.Phis(), func(phi *ssa.Value) bool { return phi.From(b) == v }); i >= 0 {
			next = succ.Values[i]
		} else if v.Block == succ {
			return false
		}
		return isState(next, succ, blocks-1)
	})
}

// edge is a way into a block, on which more is known than in the block.
type edge struct {
	*optimizer
	from, to *ssa.Block
}

// incoming returns what a value of the block stands for at the end of the edge's source, or nil if it is not yet made.
func (e edge) incoming(v *ssa.Value) *ssa.Value {
	switch {
	case v == nil || v.Block != e.to:
		return v
	case v.Op == ssa.Phi:
		return v.From(e.from)
	}
	return nil
}

// valueOf returns the constant that v is on this edge, or nil.
func (e edge) valueOf(v *ssa.Value) *ssa.Value {
	incoming := e.incoming(v)
	switch {
	case incoming == nil:
		return e.fold(v, e.valueOf)
	case incoming.Op == ssa.Const:
		return incoming
	}
	// Below a case of a switch, the value that was switched on is known.
	for from, to, n := e.from, e.to, 0; from != nil && n < maxGuards; from, to, n = from.Idom, from, n+1 {
		if from.Table == nil || n > 0 && len(to.Preds) > 1 {
			continue
		}
		index, offset := from.Control.SplitOffset()
		succ := slices.Index(from.Succs, to)
		at := slices.Index(from.Table, succ)
		if index == incoming && at >= 0 && !slices.Contains(from.Table[at+1:], succ) {
			return e.Int(int64(at) - offset)
		}
	}
	return nil
}

// taken returns the successor that the block is sure to go to after this edge, or nil.
func (e edge) taken() (taken *ssa.Block) {
	b := e.to
	if b.Control == nil {
		return nil
	}
	if control := e.valueOf(b.Control); control != nil {
		return successorFor(b, control)
	}
	if b.Table != nil {
		return nil
	}
	var asked fact
	if control := e.incoming(b.Control); control != nil {
		asked = factOf(control, true)
	} else {
		asked = factOf(b.Control, true)
		hasTwo := asked.y != nil
		asked.x, asked.y = e.incoming(asked.x), e.incoming(asked.y)
		if asked.x == nil || hasTwo && asked.y == nil {
			return nil
		}
	}
	learn := func(cond *ssa.Value, holds bool) {
		if answer, isKnown := factOf(cond, holds).decides(asked); isKnown {
			taken = b.Succs[1-truth(answer)]
		}
	}
	if e.from.Control != nil && e.from.Table == nil {
		learn(e.from.Control, e.from.Succs[0] == b)
	}
	guards(e.from, learn)
	return taken
}

// demote passes through the frame each value of the chosen blocks that another block uses.
// The blocks can then be copied, and promote makes the phis that join the copies.
func (o *optimizer) demote(isChosen func(*ssa.Block) bool) {
	cells := map[*ssa.Value]*ssa.Access{}
	var demoted []*ssa.Value
	reload := func(b *ssa.Builder, use **ssa.Value) {
		v := *use
		if v == nil || v.Block == nil || v.Block == b.Block || !isChosen(v.Block) {
			return
		}
		if cells[v] == nil {
			cells[v] = &ssa.Access{Size: 8, Object: &ssa.Object{Name: "copied", Size: 8, Align: 8}}
			demoted = append(demoted, v)
		}
		*use = b.Load(v.Type, o.Addr(cells[v].Object), 0, cells[v])
	}
	for _, block := range o.Blocks {
		b := o.at(block)
		rebuild(b, func(v *ssa.Value) *ssa.Value {
			for i := 0; i < len(v.Args) && v.Op != ssa.Phi; i++ {
				reload(b, &v.Args[i])
			}
			block.Append(v)
			return v
		})
		reload(b, &block.Control)
		for _, succ := range block.Succs {
			i := slices.Index(succ.Preds, block)
			for _, phi := range succ.Phis() {
				reload(b, &phi.Args[i])
			}
		}
	}
	for _, v := range demoted {
		o.at(v.Block).Store(o.Addr(cells[v].Object), 0, v, cells[v])
	}
}

// copyFor leads the predecessors of a thread to their own copy of b.
func (o *optimizer) copyFor(t thread, b *ssa.Block) {
	made, copied := o.Funnel(t.preds, b), map[*ssa.Value]*ssa.Value{}
	copyOf := func(v *ssa.Value) *ssa.Value {
		if copied[v] != nil {
			return copied[v]
		}
		return v
	}
	for _, v := range b.Values {
		switch {
		case v == t.phi && t.state != nil:
			copied[v] = t.state
		case v.Op == ssa.Phi:
			copied[v] = v.From(made)
		default:
			copied[v] = o.NewValue(*v)
			for i, arg := range v.Args {
				copied[v].Args[i] = copyOf(arg)
			}
			made.Append(copied[v])
		}
	}
	b.DropPred(made)
	made.Succs = nil
	made.Source = b.Source
	succs := []*ssa.Block{t.taken}
	if t.taken == nil {
		succs, made.Control, made.Table = b.Succs, copyOf(b.Control), b.Table
	}
	for _, succ := range succs {
		made.Link(succ)
		for _, phi := range succ.Phis() {
			phi.Args = append(phi.Args, copyOf(phi.From(b)))
		}
	}
}
