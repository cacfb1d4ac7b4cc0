package asm

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/transform/machine"
)

// This file orders the instructions of a block by list scheduling, longest path
// first (Gibbons and Muchnick, "Efficient instruction scheduling for a pipelined architecture", 1986).

// window bounds the instructions that are scheduled together.
const window = 96

func isBarrier(in *mir.Inst) bool {
	return in.Op.Class == machine.Branch || in.Op == mir.Sync || in.Dst == mir.SP || in.Op.Name == "teq"
}

func reads(in *mir.Inst, r mir.Reg) bool { return r != mir.Zero && slices.Contains(in.Src[:], r) }

// mustFollow reports whether later has to stay after earlier.
func mustFollow(earlier, later *mir.Inst) bool {
	return reads(later, earlier.Dst) || reads(earlier, later.Dst) || earlier.Dst == later.Dst && later.Dst != mir.Zero || mayConflict(earlier, later)
}

// mayConflict compares offsets from one register. If that changes in between, its writer orders the two.
func mayConflict(a, b *mir.Inst) bool {
	x, y := a.Access, b.Access
	switch {
	case x == nil || y == nil:
		return false
	case x.Volatile && y.Volatile:
		return true
	case !a.IsStore() && !b.IsStore():
		return false
	case a.Op.AddressOperands == 1 && b.Op.AddressOperands == 1 && a.Src[0] == b.Src[0] && a.Object == b.Object:
		return a.Imm < b.Imm+y.Size && b.Imm < a.Imm+x.Size
	case b.IsStore():
		return !x.InOtherObject(y)
	}
	return !x.Apart(y)
}

// isStep reports whether in adds a number to a pointer or a counter.
func isStep(in *mir.Inst) bool {
	return in.Op == mir.AddImmediate && in.Dst == in.Src[0] && in.Dst != mir.SP && in.Object == nil
}

// advanceEarly lets the step of a pointer pass a store of a real through it, which is likely to wait for its value.
//
//	sdc1 f,0(p); daddiu p,p,8        daddiu p,p,8; sdc1 f,-8(p)
func advanceEarly(list []mir.Inst, p *machine.Pipeline) {
	for i, step := range list {
		if !isStep(&step) {
			continue
		}
		k := i - 1
		for k >= 0 && !isBarrier(&list[k]) && !mustFollow(&list[k], &step) {
			k--
		}
		if k < 0 || !waitsForValue(list[:k+1], p) {
			continue
		}
		store := list[k]
		if store.Imm -= step.Imm; store.Op.AddressOperands == 1 && store.Object == nil && mir.FitsImmediate(store.Imm) {
			copy(list[k+2:], list[k+1:i])
			list[k], list[k+1] = step, store
		}
	}
}

// waitsForValue reports whether the last of a list stores a real that a slow operation in the list has made.
func waitsForValue(list []mir.Inst, p *machine.Pipeline) bool {
	store := &list[len(list)-1]
	return store.Op.Class == machine.FloatStore && slices.ContainsFunc(list, func(in mir.Inst) bool {
		return in.Dst == store.Src[1] && p.Timings[in.Op.Class].Latency > 1+p.AddressDelay
	})
}

func scheduleBlock(b *mir.Block, p *machine.Pipeline) {
	if b.Loop != nil && b.Loop.Innermost {
		advanceEarly(b.Insts, p)
	}
	for start := 0; start < len(b.Insts); {
		end := start
		for end < len(b.Insts) && end-start < window && !isBarrier(&b.Insts[end]) {
			end++
		}
		if end-start > 1 {
			scheduleRun(b.Insts[start:end], b.Insts[end:], p)
		}
		start = max(end, start+1)
	}
}

type task struct {
	followers []edge
	// waits counts the unscheduled tasks that it follows; height is the longest path from it.
	waits, earliest, height int
}

type edge struct{ to, latency int }

// dependences allows for the first of the instructions that come after the list.
func dependences(list, after []mir.Inst, p *machine.Pipeline) []task {
	tasks := make([]task, len(list))
	for i := range slices.Backward(list) {
		tasks[i].height = p.Timings[list[i].Op.Class].Latency
		if len(after) > 0 && reads(&after[0], list[i].Dst) {
			tasks[i].height = list[i].Latency(p, &after[0], slices.Index(after[0].Src[:], list[i].Dst))
		}
		for k := i + 1; k < len(list); k++ {
			if !mustFollow(&list[i], &list[k]) {
				continue
			}
			latency := 0
			if operand := slices.Index(list[k].Src[:], list[i].Dst); operand >= 0 && list[i].Dst != mir.Zero {
				latency = list[i].Latency(p, &list[k], operand)
			}
			tasks[i].followers, tasks[i].height = append(tasks[i].followers, edge{k, latency}), max(tasks[i].height, latency+tasks[k].height)
			tasks[k].waits++
		}
	}
	return tasks
}

func scheduleRun(list, after []mir.Inst, p *machine.Pipeline) {
	tasks, order := dependences(list, after, p), make([]mir.Inst, 0, len(list))
	// freeAt holds, for each unit, the cycle at which each of its copies is next free.
	var freeAt [machine.NumUnits][4]int
	earliestFor := func(i int) int {
		cycle := tasks[i].earliest
		for _, use := range p.Timings[list[i].Op.Class].Uses {
			cycle = max(cycle, slices.Min(freeAt[use.Unit][:p.Capacity[use.Unit]]))
		}
		return cycle
	}
	for now := 0; len(order) < len(list); {
		best, bestCycle := -1, 0
		for i := range tasks {
			if tasks[i].waits != 0 {
				continue
			}
			if cycle := max(earliestFor(i), now); best < 0 || cycle < bestCycle || cycle == bestCycle && tasks[i].height > tasks[best].height {
				best, bestCycle = i, cycle
			}
		}
		now, order, tasks[best].waits = bestCycle, append(order, list[best]), -1
		for _, use := range p.Timings[list[best].Op.Class].Uses {
			copies := freeAt[use.Unit][:p.Capacity[use.Unit]]
			copies[slices.Index(copies, slices.Min(copies))] = now + use.Cycles
		}
		for _, e := range tasks[best].followers {
			tasks[e.to].waits--
			tasks[e.to].earliest = max(tasks[e.to].earliest, now+e.latency)
		}
	}
	copy(list, order)
}
