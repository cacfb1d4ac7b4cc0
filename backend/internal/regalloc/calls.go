package regalloc

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
)

// This file lets a value that meets only rare calls keep a register that they do not preserve, by saving it around
// them (Chow and Hennessy, "The priority-based coloring approach to register allocation", 1990).
//
//	if (full) grow();        if (full) { save p; grow(); restore p; }

// preservingCost is that of the store and the load which the first use of a preserved register adds to a function.
const preservingCost = 2

// savingCost is that of saving a register around all the calls that it is live across.
func (g *graph) savingCost(n id) float64 {
	if recipe := g.Recipes[regOf(n)]; recipe != nil {
		return float64(len(recipe)) * g.nodes[n].calls
	}
	return 2 * g.nodes[n].calls
}

// needsPreserved reports whether a register had better live in the frame than be saved around calls.
func (g *graph) needsPreserved(n id) bool {
	isBarred := g.Files[n] > mir.Floats || g.ReturnsTwice
	return g.nodes[n].calls > 0 && (isBarred || g.savingCost(n) >= g.nodes[n].weight)
}

// saveAroundCalls adds the stores and the loads that a colouring needs.
func (g *graph) saveAroundCalls(colours []mir.Reg) {
	for _, b := range g.Blocks {
		if !slices.ContainsFunc(b.Insts, func(in mir.Inst) bool { return in.Op == mir.Call }) {
			continue
		}
		s := &saver{graph: g, isHome: map[mir.Reg]bool{}}
		for i := range b.Insts {
			in := &b.Insts[i]
			s.restore(func(r mir.Reg) bool { return i == b.End() || slices.Contains(in.Src[:], r) })
			for _, n := range g.across[in] {
				if mir.CallerSaved.Has(colours[n]) {
					s.evict(regOf(n))
				}
			}
			s.list = append(s.list, *in)
			delete(s.isHome, in.Dst)
		}
		s.restore(func(mir.Reg) bool { return true })
		b.Insts = s.list
	}
}

// saver rewrites one block. It stores a value once, and loads it when it is next needed.
type saver struct {
	*graph
	list    []mir.Inst
	evicted []mir.Reg
	// isHome holds the registers whose values are in the frame.
	isHome map[mir.Reg]bool
}

func (s *saver) evict(r mir.Reg) {
	if h := s.homeOf(r); h.recipe == nil && !s.isHome[r] {
		s.list = append(s.list, s.save(r, h))
	}
	s.isHome[r] = true
	if !slices.Contains(s.evicted, r) {
		s.evicted = append(s.evicted, r)
	}
}

func (s *saver) restore(isNeeded func(mir.Reg) bool) {
	s.evicted = slices.DeleteFunc(s.evicted, func(r mir.Reg) bool {
		if isNeeded(r) {
			s.list = append(s.list, s.fetch(r, s.homeOf(r))...)
		}
		return isNeeded(r)
	})
}
