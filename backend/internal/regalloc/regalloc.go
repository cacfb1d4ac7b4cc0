// Package regalloc gives registers of the machine to virtual ones, by colouring
// the graph of those that are live together (Briggs, Cooper and Torczon,
// "Improvements to graph coloring register allocation", 1994).
//
// Phis become copies, and copies are merged away where their two sides never
// conflict. A register that finds no colour moves to the frame, except inside the
// inner loops that use it, and the colouring starts again. One that meets only rare
// calls is saved around those.
package regalloc

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
)

type allocator struct {
	*mir.Func
	// rank tells the registers that spilling made, which must not lead to more of the same.
	rank map[mir.Reg]rank
	// homes holds the place in the frame of a register that was split from one that lives there.
	homes map[mir.Reg]*home
}

type rank uint8

const (
	original rank = iota
	// loopCopy registers stand for a spilled one through a loop, and momentary ones for an instruction.
	loopCopy
	momentary
)

// mergeRounds bounds how often the graph is built again to merge more copies.
const mergeRounds = 2

// Func replaces every virtual register of f.
func Func(f *mir.Func) {
	a := &allocator{Func: f, rank: map[mir.Reg]rank{}, homes: map[mir.Reg]*home{}}
	f.Number()
	f.FillFrequencies()
	a.leaveSSA()
	for round := 0; ; round++ {
		g := a.interference()
		if round < mergeRounds {
			if merged := g.merge(); merged != nil {
				a.rename(merged)
				continue
			}
			round = mergeRounds
		}
		colours, spilled := g.colour()
		if spilled == nil {
			g.saveAroundCalls(colours)
			a.rename(colours)
			return
		}
		a.spill(spilled, g)
	}
}

// leaveSSA gives each phi a register of its own to arrive in (Sreedhar, Ju, Gillies and Santhanam,
// "Translating out of static single assignment form", 1999), and each conditional move its old value.
func (a *allocator) leaveSSA() {
	for _, b := range a.Blocks {
		var list []mir.Inst
		for _, phi := range b.Phis {
			list = append(list, a.Move(phi.Dst, a.NewReg(a.FileOf(phi.Dst))))
		}
		for _, in := range b.Insts {
			if in.Op.IsTied && in.Src[2] != in.Dst {
				list, in.Src[2] = append(list, a.Move(in.Dst, in.Src[2])), in.Dst
			}
			list = append(list, in)
		}
		b.Insts = list
	}
	for _, b := range a.Blocks {
		for i, p := range b.Preds {
			var copies []mir.Inst
			for k, phi := range b.Phis {
				copies = append(copies, a.Move(b.Insts[k].Src[0], phi.Args[i]))
			}
			p.Insts = slices.Insert(p.Insts, p.End(), copies...)
		}
		b.Phis = nil
	}
}

// rename replaces each virtual register by its entry, and drops the copies that then do nothing.
func (a *allocator) rename(to []mir.Reg) {
	replace := func(r *mir.Reg) {
		if r.IsVirtual() {
			*r = to[*r-mir.FirstVirtual]
		}
	}
	for _, b := range a.Blocks {
		for i := range b.Insts {
			in := &b.Insts[i]
			replace(&in.Dst)
			for k := range in.Src {
				replace(&in.Src[k])
			}
		}
		b.Insts = slices.DeleteFunc(b.Insts, func(in mir.Inst) bool { return in.IsMove() && in.Dst == in.Src[0] })
	}
}
