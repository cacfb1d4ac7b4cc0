package asm

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/transform/machine"
)

// This file fills delay slots (Gross and Hennessy, "Optimizing delayed branches", 1982):
// from before the branch, or else from where it leads.

// lookBack bounds the search for an instruction before the branch.
const lookBack = 8

func isBranch(in *mir.Inst) bool { return in.Op.Class == machine.Branch }

// fitsSlot leaves out the multiplier's instructions, whose spacing is checked in the order of the text.
func fitsSlot(in *mir.Inst) bool {
	return !isBranch(in) && in.Dst != mir.HiLo && in.Op.Class != machine.FromHiLo && in.Op != mir.Sync && in.Op.Name != "teq"
}

// isHarmless reports whether in may run although its path is not taken, and other is.
func isHarmless(in *mir.Inst, other *piece) bool {
	switch class := in.Op.Class; {
	case !fitsSlot(in) || in.Dst == mir.Zero || in.Dst >= mir.FirstFlag || other.live.Has(in.Dst):
		return false
	case in.IsLoad():
		isLinked := in.Relocation != "" && in.Relocation != "got_ofst"
		isSafe := in.Op.AddressOperands == 1 && (isLinked || in.Src[0] == mir.SP)
		return isSafe && (in.Access == nil || !in.Access.Volatile)
	default:
		return class == machine.ALU || class == machine.Shift || in.Op == mir.MoveFloat
	}
}

func fillSlots(pieces []*piece, search bool) {
	for _, p := range pieces {
		p.fillFromBefore(search)
	}
	for i, p := range pieces {
		for k := 0; search && !p.IsScheduled && k+1 < len(p.lines); k++ {
			if p.lines[k].target == nil || p.lines[k+1].Op != mir.Nop {
				continue
			}
			if k+2 < len(p.lines) {
				p.fillFromAfter(k, p.lines[k+2].target, false)
			} else if i+1 < len(pieces) {
				p.fillFromAfter(k, pieces[i+1], true)
			} else {
				p.fillFromAfter(k, nil, false)
			}
		}
	}
}

func (p *piece) fillFromBefore(search bool) {
	filled, free := make([]line, 0, len(p.lines)+2), 0
	for _, l := range p.lines {
		if filled = append(filled, l); !isBranch(&l.Inst) {
			continue
		}
		slot := line{Inst: mir.Inst{Op: mir.Nop}}
		if i := movable(filled[free:], p.IsScheduled); search && i >= 0 {
			slot = filled[free+i]
			filled = slices.Delete(filled, free+i, free+i+1)
		}
		filled = append(filled, slot)
		free = len(filled)
	}
	p.lines = filled
}

// movable returns the index of a line that may follow the branch which ends the list, or -1.
func movable(lines []line, onlyLast bool) int {
	last := len(lines) - 1
	for i := last - 1; i >= max(last-lookBack, 0); i-- {
		in := &lines[i].Inst
		touchesLink := lines[last].Op == mir.Call && (in.Dst == mir.ReturnAddress || reads(in, mir.ReturnAddress))
		isHeld := slices.ContainsFunc(lines[i+1:], func(later line) bool { return mustFollow(in, &later.Inst) })
		// Arithmetic and the steps of pointers do better to start while the branch waits for a comparison of reals.
		isSlow := in.Op.Class >= machine.FloatCompare || isStep(in)
		isHeld = isHeld || isSlow && lines[last].Src[0].File() == mir.Flags
		if fitsSlot(in) && !touchesLink && !isHeld && (i == last-1 || !isBarrier(in)) {
			return i
		}
		if isBarrier(in) || onlyLast {
			break
		}
	}
	return -1
}

// fillFromAfter fills the slot of the branch at k. If that is not taken, other comes next.
func (p *piece) fillFromAfter(k int, other *piece, isAdjacent bool) {
	branch := &p.lines[k]
	target, isConditional := branch.target, branch.Op != mir.Jump
	canCopy := len(target.lines) > 0 && fitsSlot(&target.lines[0].Inst) && !target.IsScheduled
	isSeldom := !canCopy || chanceOf(p.Block, target.Block) <= 0.5 && target != p
	canShare := isConditional && isAdjacent && len(other.lines) > 0 && !other.IsScheduled
	switch {
	case isSeldom && canShare && isHarmless(&other.lines[0].Inst, target):
		p.lines = p.lines[:k+1] // the slot is the first line of the next piece
		return
	case !canCopy:
		return
	case isSeldom && isConditional && target.lines[0].Op.Class >= machine.FloatAdd:
		return // it would hold up the usual path
	case isConditional && !isHarmless(&target.lines[0].Inst, other):
		branch.isLikely = true
	}
	p.lines[k+1], branch.skips, target.isSecondTarget = target.lines[0], true, true
}
