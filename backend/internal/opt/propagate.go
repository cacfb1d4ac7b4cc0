package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file finds the constants that go round a loop, by taking each phi for constant until it is seen to
// vary (Wegman and Zadeck, "Constant propagation with conditional branches", 1991).
//
//	k = 1; for (...) { a[i] = k; k = 2 - k; }        for (...) a[i] = 1;

// maxSweeps bounds the passes over a function. If they do not settle, nothing is learnt.
const maxSweeps = 8

type propagator struct {
	*optimizer
	// known holds, by ID: nil for a value not yet reached, a constant, or the value itself if it varies.
	known     []*ssa.Value
	isReached []bool
}

// propagate reports whether it has found a constant.
func (o *optimizer) propagate() (found bool) {
	o.Order(nil)
	p := &propagator{optimizer: o, known: make([]*ssa.Value, o.NumValues()), isReached: make([]bool, o.NumBlocks())}
	p.isReached[o.Blocks[0].ID] = true
	for sweeps := 0; p.sweep(); sweeps++ {
		if sweeps == maxSweeps {
			return false
		}
	}
	for _, b := range o.Blocks {
		for _, phi := range b.Phis() {
			if c := p.known[phi.ID]; c != nil && c != phi {
				phi.ReplaceBy(c)
				found = true
			}
		}
	}
	if found {
		o.Resolve()
		o.number()
	}
	return found
}

// propagateAndSink goes on where new constants have fixed the addresses of stores.
func (o *optimizer) propagateAndSink() {
	if o.propagate() {
		o.hoist()
		o.sinkStores()
	}
}

func (p *propagator) sweep() (changed bool) {
	for _, b := range p.Blocks {
		if !p.isReached[b.ID] {
			continue
		}
		for _, v := range b.Values {
			old := p.known[v.ID]
			if old == v {
				continue
			}
			now := p.evaluate(v)
			if old != nil && now != old {
				now = v
			}
			p.known[v.ID] = now
			changed = changed || now != old
		}
		for _, succ := range b.Succs {
			if !p.isReached[succ.ID] && p.mayGo(b, succ) {
				p.isReached[succ.ID] = true
				changed = true
			}
		}
	}
	return changed
}

func (p *propagator) valueOf(v *ssa.Value) *ssa.Value {
	if v.Block == nil {
		return v
	}
	return p.known[v.ID]
}

func (p *propagator) mayGo(from, to *ssa.Block) bool {
	if !p.isReached[from.ID] || from.Control == nil {
		return p.isReached[from.ID]
	}
	control := p.valueOf(from.Control)
	if control == nil {
		return false
	}
	taken := successorFor(from, control)
	return taken == nil || taken == to
}

func (p *propagator) evaluate(v *ssa.Value) (constant *ssa.Value) {
	if v.Op != ssa.Phi {
		if constant = p.fold(v, p.valueOf); constant == nil {
			return v
		}
		return constant
	}
	for i, pred := range v.Block.Preds {
		arg := p.valueOf(v.Args[i])
		switch {
		case arg == nil || !p.mayGo(pred, v.Block):
		case arg.Op != ssa.Const || constant != nil && arg != constant:
			return v
		default:
			constant = arg
		}
	}
	return constant
}

// fold returns the result of v if it is pure, and valueOf gives constants for its arguments. Otherwise it returns nil.
func (o *optimizer) fold(v *ssa.Value, valueOf func(*ssa.Value) *ssa.Value) *ssa.Value {
	if !v.IsPure() {
		return nil
	}
	var args []*ssa.Value
	for _, arg := range v.Args {
		constant := valueOf(arg)
		if constant == nil || constant.Op != ssa.Const {
			return nil
		}
		args = append(args, constant)
	}
	if v.Op == ssa.Select {
		return args[1+truth(args[0].Aux == 0)]
	}
	copied := *v
	copied.Args = args
	return o.Evaluate(&copied)
}

// removeIdleLoops ends after one iteration each counted loop that has no effect and no result.
func (o *optimizer) removeIdleLoops() {
	o.removeDeadCode()
	o.FindLoops()
	isNeeded := map[*ssa.Loop]bool{}
	for _, b := range o.Blocks {
		use := func(v *ssa.Value) {
			if v != nil && v.Block != nil && v.Block.Loop != nil && v.Block.Loop != b.Loop {
				isNeeded[v.Block.Loop] = true
			}
		}
		use(b.Control)
		for _, v := range b.Values {
			if v.HasEffect() || o.Exceptions == ssa.Watched && v.MayRaise() {
				isNeeded[b.Loop] = true
			}
			for _, arg := range v.Args {
				use(arg)
			}
		}
	}
	removed := false
	for _, l := range o.Loops {
		if !l.Innermost || isNeeded[l] {
			continue
		}
		if s := surveyOf(l); s.endsAtLatch() && s.isAcyclic() && o.tripCount(s) != nil {
			l.Latch.KeepOnly(exitAtLatch(l))
			l.Header.Source = nil
			removed = true
		}
	}
	if removed {
		o.number()
		o.removeIdleLoops()
	}
}

// isAcyclic reports whether only the latch leads back.
func (s *survey) isAcyclic() bool {
	for i, b := range s.Blocks {
		isBack := func(to *ssa.Block) bool { return slices.Index(s.Blocks, to) <= i }
		if b != s.Latch && slices.ContainsFunc(b.Succs, isBack) {
			return false
		}
	}
	return true
}
