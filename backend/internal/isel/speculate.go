package isel

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/transform/machine"
)

// This file gives the processor work while a branch waits for a comparison of reals, by starting on what follows
// (Bernstein and Rodeh, "Global instruction scheduling for superscalar machines", 1991).
//
//	c.lt.d a; bc1t a,L; c.lt.d b; bc1t b,L        c.lt.d a; c.lt.d b; bc1t a,L; bc1t b,L

// From a successor with at least leastChance, up to maxSpeculated instructions move.
const leastChance, maxSpeculated = 0.25, 6

// Speculate moves harmless instructions ahead of the branches on reals in loops. f must still have its phis.
func Speculate(f *mir.Func) {
	if f.Exceptions != ssa.Unheeded {
		return
	}
	for _, b := range f.Blocks {
		end := b.End()
		if b.Loop == nil || len(b.Chances) != 2 || end == len(b.Insts) || f.FileOf(b.Insts[end].Src[0]) != mir.Flags {
			continue
		}
		for i, succ := range b.Succs {
			if len(succ.Preds) == 1 && len(succ.Phis) == 0 && succ.Loop == b.Loop && b.Chances[i] >= leastChance {
				b.Insts = slices.Insert(b.Insts, b.End(), takeHarmless(f, succ)...)
			}
		}
	}
}

// takeHarmless removes from b the first instructions that need nothing else of it. Flags are few, so it takes one.
func takeHarmless(f *mir.Func, b *mir.Block) (taken []mir.Inst) {
	var kept []mir.Inst
	hasFlag, isAfterCall := false, false
	for _, in := range b.Insts {
		waits := slices.ContainsFunc(kept, func(other mir.Inst) bool {
			return other.Dst != mir.Zero && slices.Contains(in.Src[:], other.Dst)
		})
		isFlag := f.FileOf(in.Dst) == mir.Flags
		isAfterCall = isAfterCall || in.Op == mir.Call
		if len(taken) < maxSpeculated && !isAfterCall && !waits && !(isFlag && hasFlag) && isHarmless(f, &in) {
			taken = append(taken, in)
			hasFlag = hasFlag || isFlag
		} else {
			kept = append(kept, in)
		}
	}
	b.Insts = kept
	return taken
}

func isHarmless(f *mir.Func, in *mir.Inst) bool {
	isFixed := func(r mir.Reg) bool { return !r.IsVirtual() && r != mir.Zero && r != mir.GP }
	if !in.Dst.IsVirtual() || len(f.Recipes[in.Dst]) > 1 || slices.ContainsFunc(in.Src[:], isFixed) {
		return false
	}
	switch in.Op.Class {
	case machine.ALU, machine.Shift, machine.ToFloat, machine.FloatMove, machine.FloatCompare, machine.FloatMultiply,
		machine.Madd:
		return true
	case machine.FloatAdd:
		return in.Src[1] != mir.Zero // and so no conversion, which is often guarded by its range
	}
	return in.IsLoad() && in.Src[0] == mir.GP && in.Access == nil
}
