package regalloc

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
)

// home is where a spilled register's value is found: by a recipe, or else in the frame.
type home struct {
	recipe []mir.Inst
	access *ssa.Access
}

func (a *allocator) homeOf(r mir.Reg) *home {
	if a.homes[r] == nil {
		a.homes[r] = &home{a.Recipes[r], &ssa.Access{Size: 8, Object: &ssa.Object{Name: "spill", Size: 8, Align: 8}}}
	}
	return a.homes[r]
}

// fetch returns what brings a spilled value into dst.
func (a *allocator) fetch(dst mir.Reg, h *home) []mir.Inst {
	if h.recipe == nil {
		op := [...]*mir.Opcode{mir.Load, mir.LoadFloat}[a.FileOf(dst)]
		return []mir.Inst{{Op: op, Dst: dst, Src: [3]mir.Reg{mir.SP}, Object: h.access.Object, Access: h.access}}
	}
	list, old := slices.Clone(h.recipe), h.recipe[len(h.recipe)-1].Dst
	for i := range list {
		replaceIn(&list[i], old, dst)
	}
	return list
}

func (a *allocator) save(src mir.Reg, h *home) mir.Inst {
	op := [...]*mir.Opcode{mir.Store, mir.StoreFloat}[a.FileOf(src)]
	return mir.Inst{Op: op, Src: [3]mir.Reg{mir.SP, src}, Object: h.access.Object, Access: h.access}
}

func replaceIn(in *mir.Inst, old, with mir.Reg) {
	if in.Dst == old {
		in.Dst = with
	}
	for i, r := range in.Src {
		if r == old {
			in.Src[i] = with
		}
	}
}

func (a *allocator) newRanked(like mir.Reg, r rank) mir.Reg {
	made := a.NewReg(a.FileOf(like))
	a.rank[made] = r
	return made
}

type loopReg struct {
	loop *mir.Loop
	reg  mir.Reg
}

// spiller rewrites a function without some of its registers.
type spiller struct {
	*graph
	isSpilled []bool
	// copies stand for spilled registers in the inner loops that only read them.
	copies  map[loopReg]mir.Reg
	written map[loopReg]bool
	// preheaders collects the code that sets those.
	preheaders map[*mir.Block][]mir.Inst
}

func (a *allocator) spill(spilled []mir.Reg, g *graph) {
	s := &spiller{graph: g, isSpilled: make([]bool, len(a.Files)), copies: map[loopReg]mir.Reg{}, written: map[loopReg]bool{},
		preheaders: map[*mir.Block][]mir.Inst{}}
	for _, r := range spilled {
		s.isSpilled[idOf(r)] = true
	}
	for _, b := range a.Blocks {
		for _, in := range b.Insts {
			if s.spills(in.Dst) {
				s.written[loopReg{b.Loop, in.Dst}] = true
			}
		}
	}
	for _, b := range a.Blocks {
		list := make([]mir.Inst, 0, len(b.Insts))
		for _, in := range b.Insts {
			list = s.rewrite(list, in, b.Loop)
		}
		b.Insts = list
	}
	for _, b := range a.Blocks {
		b.Insts = append(b.Insts, s.preheaders[b]...)
	}
}

func (s *spiller) spills(r mir.Reg) bool {
	return r.IsVirtual() && int(idOf(r)) < len(s.isSpilled) && s.isSpilled[idOf(r)]
}

func (s *spiller) rewrite(list []mir.Inst, in mir.Inst, loop *mir.Loop) []mir.Inst {
	dst := in.Dst
	if s.spills(dst) && (s.homeOf(dst).recipe != nil || s.rank[dst] == loopCopy) {
		return list // its home has the value already
	}
	for i := range in.Src {
		if r := in.Src[i]; !s.spills(r) {
			continue
		} else if stand := s.copyIn(loop, r); stand != mir.Zero {
			replaceIn(&in, r, stand)
		} else if in.IsMove() && !s.spills(dst) {
			return append(list, s.fetch(dst, s.homeOf(r))...)
		} else {
			temp := s.newRanked(r, momentary)
			list = append(list, s.fetch(temp, s.homeOf(r))...)
			replaceIn(&in, r, temp)
		}
	}
	switch {
	case !s.spills(dst):
		return append(list, in)
	case in.IsMove():
		return append(list, s.save(in.Src[0], s.homeOf(dst)))
	case in.Dst == dst:
		in.Dst = s.newRanked(dst, momentary)
	}
	return append(list, in, s.save(in.Dst, s.homeOf(dst)))
}

// copyIn returns a register that has r throughout an inner loop, or [mir.Zero].
func (s *spiller) copyIn(loop *mir.Loop, r mir.Reg) mir.Reg {
	key := loopReg{loop, r}
	if loop == nil || !loop.Innermost || loop.HasCalls || s.written[key] || s.rank[r] != original {
		return mir.Zero
	}
	if s.copies[key] == mir.Zero {
		stand := s.newRanked(r, loopCopy)
		s.copies[key], s.homes[stand] = stand, s.homeOf(r)
		s.preheaders[loop.Preheader] = append(s.preheaders[loop.Preheader], s.fetch(stand, s.homeOf(r))...)
	}
	return s.copies[key]
}
