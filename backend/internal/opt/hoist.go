package opt

import (
	"math"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// survey is what the passes on a loop ask of it.
type survey struct {
	*ssa.Loop
	// Blocks are those of the loop, or else those that the survey is limited to.
	Blocks []*ssa.Block
	// writes holds the stores, calls and fences; accesses, the loads and stores.
	writes, accesses []*ssa.Value
	// leaving holds the blocks that can end an iteration: the latch, and those with an exit.
	leaving  []*ssa.Block
	hasCalls bool
	// steady holds values of the loop that a test before it is to show fixed.
	steady map[*ssa.Value]bool
}

func surveyOf(l *ssa.Loop) *survey { return surveyOfBlocks(l, l.Blocks) }

func surveyOfBlocks(l *ssa.Loop, blocks []*ssa.Block) *survey {
	s := &survey{Loop: l, Blocks: blocks, leaving: []*ssa.Block{l.Latch}}
	for _, b := range blocks {
		for _, v := range b.Values {
			if v.Writes() {
				s.writes = append(s.writes, v)
			}
			if v.Access != nil {
				s.accesses = append(s.accesses, v)
			}
			s.hasCalls = s.hasCalls || v.Op == ssa.Call || v.Op == ssa.Fence || v.Op == ssa.SetStack
		}
	}
	l.Exits(func(from, _ *ssa.Block) {
		if from != l.Latch {
			s.leaving = append(s.leaving, from)
		}
	})
	return s
}

func (s *survey) computes(v *ssa.Value) bool { return s.Holds(v.Block) }

func (s *survey) varies(v *ssa.Value) bool { return s.computes(v) && !s.steady[v] }

// mayOverlap is for a load or a store w of the loop, and any v there that touches memory.
func (s *survey) mayOverlap(v, w *ssa.Value) bool { return v.MayOverlapIn(s.Header.Source, w) }

// areApart reports whether two loads or stores never overlap, in whatever iterations they run.
func (s *survey) areApart(v, w *ssa.Value) bool {
	return v.Access.Apart(w.Access) || v.Access.InOtherPart(w.Access, s.Header.Source)
}

// alwaysRuns reports whether every iteration reaches b, unless a call never returns.
func (s *survey) alwaysRuns(b *ssa.Block) bool {
	return !slices.ContainsFunc(s.leaving, func(end *ssa.Block) bool { return !b.Dominates(end) })
}

// endsAtLatch reports whether the loop has one exit, which is at its bottom.
func (s *survey) endsAtLatch() bool {
	return len(s.leaving) == 1 && len(s.Latch.Succs) == 2 && s.Latch.Table == nil && s.Holds(s.Latch.Succs[0]) != s.Holds(s.Latch.Succs[1])
}

// cannotFault reports whether a load or a store is inside an object that is sure to exist.
func cannotFault(v *ssa.Value) bool {
	base := v.Args[0]
	return base.Op == ssa.Addr && !base.Object.Weak && 0 <= v.Aux && v.Aux+v.Access.Size <= base.Object.Size
}

// hoist moves what a loop does not change to before it.
func (o *optimizer) hoist() {
	o.FindLoops()
	for _, l := range o.Loops {
		s := surveyOf(l)
		mayStop := slices.ContainsFunc(s.writes, func(v *ssa.Value) bool { return v.Op == ssa.Call })
		room := s.roomForReals()
		for _, b := range l.Blocks {
			if b.Loop != l {
				continue
			}
			certain := s.alwaysRuns(b)
			b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool {
				waits := o.MustWait(v) && (mayStop || !certain) || !certain && isKeptFromZero(v)
				isBound := o.Pipeline && !certain && s.mayBeBound(v)
				if waits || slices.ContainsFunc(v.Args, s.varies) || !s.canHoist(v, certain || isBound, mayStop) {
					return false
				}
				if v.Op == ssa.Load && v.Type.IsFloat() {
					if room--; room < 0 {
						return false
					}
				}
				if isBound {
					v.Args[0] = o.unlessNull(o.at(l.Preheader), v.Args[0])
				}
				l.Preheader.Append(v)
				return true
			})
		}
	}
}

// mayBeBound reports whether v reads an integer dummy argument for an inner loop, whose count may then be fixed.
func (s *survey) mayBeBound(v *ssa.Value) bool {
	isEntered := func(b *ssa.Block) bool { return b.Loop != s.Loop && b.Loop.Preheader.Idom == v.Block }
	return v.Op == ssa.Load && v.Type == ssa.Int && v.Aux == 0 && isScalarDummy(v.Access) && !s.Innermost &&
		!s.hasCalls && slices.ContainsFunc(s.Blocks, isEntered)
}

// roomForReals returns how many loads of reals may leave the loop. One that would fill the registers with them
// does better to repeat some loads, and keep the registers for its pipeline.
func (s *survey) roomForReals() int {
	const crowded = 20
	held, loads := map[*ssa.Value]bool{}, 0
	for _, b := range s.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				if v.Op != ssa.Phi && arg.Type.IsFloat() && !s.varies(arg) {
					held[arg] = true
				}
			}
			if v.Op == ssa.Load && v.Type.IsFloat() && !s.varies(v.Args[0]) {
				loads++
			}
		}
	}
	if !s.Innermost || len(held)+loads <= crowded {
		return math.MaxInt
	}
	return ssa.RealsHeldInCrowd - len(held)
}

func (s *survey) canHoist(v *ssa.Value, certain, mayStop bool) bool {
	switch {
	case v.Op == ssa.Load:
		return !v.Access.Volatile && (certain && !mayStop || cannotFault(v)) &&
			!slices.ContainsFunc(s.writes, func(w *ssa.Value) bool { return s.mayOverlap(w, v) })
	case !v.IsPure():
		return false
	}
	// Code that may not run is moved only out of a loop that has registers to spare.
	return certain || v.Op != ssa.Call && !s.hasCalls
}

// sinkStores keeps in a register a cell that an inner loop stores to in every iteration.
func (o *optimizer) sinkStores() {
	o.FindLoops()
	var surveys []*survey
	for _, l := range o.Loops {
		if l.Innermost {
			surveys = append(surveys, surveyOf(l))
		}
	}
	sunk := false
	for _, s := range surveys {
		var exits []*ssa.Block
		for _, store := range s.writes {
			if !s.canSink(store) {
				continue
			}
			if exits == nil {
				s.Exits(func(from, to *ssa.Block) { exits = append(exits, o.Funnel([]*ssa.Block{from}, to)) })
			}
			o.sink(s, store, exits)
			sunk = true
		}
	}
	if sunk {
		o.promote()
		o.forward()
		o.number()
	}
}

func (s *survey) canSink(store *ssa.Value) bool {
	if store.Op != ssa.Store || s.varies(store.Args[0]) || store.Access.Object == sinking || !s.alwaysRuns(store.Block) {
		return false
	}
	conflicts := func(v *ssa.Value) bool { return s.mayOverlap(v, store) && (v.Access == nil || !v.SameCell(store)) }
	return !slices.ContainsFunc(s.writes, conflicts) && !slices.ContainsFunc(s.accesses, conflicts)
}

// sinking stands for the cells that [optimizer.sink] makes, which nothing else reaches.
var sinking = &ssa.Object{Name: "sinking"}

// sink moves a cell to the frame for the length of the loop, from where promote takes it.
func (o *optimizer) sink(s *survey, store *ssa.Value, exits []*ssa.Block) {
	base, offset, t, original := store.Args[0], store.Aux, store.Args[1].Type, store.Access
	temp := o.Addr(&ssa.Object{Name: "cell", Size: original.Size, Align: original.Size})
	inFrame := &ssa.Access{Size: original.Size, Unsigned: original.Unsigned, Object: sinking}
	for _, v := range s.accesses {
		if v.Args[0] == base && v.Aux == offset {
			original = original.Merged(v.Access)
			v.Args[0], v.Aux, v.Access = temp, 0, inFrame
		}
	}
	before := o.at(s.Preheader)
	before.Store(temp, 0, before.Load(t, base, offset, original), inFrame)
	for _, exit := range exits {
		after := o.at(exit)
		after.Span = store.Span
		after.Store(base, offset, after.Load(t, temp, 0, inFrame), original)
	}
}
