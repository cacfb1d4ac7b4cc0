package swp

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/transform/machine"
)

// This file gives a schedule its registers. A value that outlives a pass needs several, and the kernel is
// repeated to name them in turn (Lam, "Software pipelining: an effective scheduling technique for VLIW machines", 1988).

// schedule is a kernel whose nodes have their times.
type schedule struct {
	*kernel
	interval, stages, risky int
	// sequence is one pass, in the order of issue; places gives each node's index in it.
	sequence []*node
	places   []int
	// colours gives, by node and by iteration modulo the replications, a register of the node's file, from 0.
	replications int
	colours      [][]int
	// needs counts the registers of each file that change, and fixed those that do not.
	needs, fixed [mir.NumFiles]int
}

func (s *schedule) stageOf(n *node) int { return n.time / s.interval }

// schedule reads the times off a full board.
func (b *board) schedule() *schedule {
	s := &schedule{kernel: b.kernel, interval: b.interval, risky: b.risky, places: make([]int, len(b.nodes))}
	earliest := unbounded
	for _, n := range b.nodes {
		if n.time = b.owners[n.index].time + b.of[n.index].offset; n.index < len(b.work()) {
			earliest = min(earliest, n.time)
		}
	}
	for _, n := range b.work() {
		n.time -= floorDiv(earliest, s.interval) * s.interval
	}
	for _, n := range b.nodes {
		s.stages = max(s.stages, s.stageOf(n)+1)
	}
	// Within a cycle, the order of the original loop keeps every dependence.
	s.sequence = slices.SortedFunc(slices.Values(b.nodes), func(x, y *node) int {
		return cmp.Or(x.time%s.interval-y.time%s.interval, y.time-x.time, x.index-y.index)
	})
	for i, n := range s.sequence {
		s.places[n.index] = i
	}
	return s
}

// version returns the latest step of its pointer that n can have without a wait.
func (s *schedule) version(n *node) operand {
	advance := s.advances[n.pointer]
	return operand{advance, -floorDiv(n.time-advance.time-advance.Latency(s.Pipeline, &n.Inst, 0), s.interval)}
}

// offset returns the Imm of n in an iteration, if it reads the pointer as another left it.
func (s *schedule) offset(n *node, iteration, version int) int64 {
	return n.Imm + int64(iteration-1-version)*s.advances[n.pointer].Imm
}

// life runs from one instruction to another, counted from the start of an iteration.
type life struct {
	root       *node
	start, end int
}

func (s *schedule) position(n *node) int { return s.stageOf(n)*len(s.sequence) + s.places[n.index] }

func (s *schedule) lives() (lives [mir.NumFiles][]life) {
	ends := make([]int, len(s.nodes))
	extend := func(arg operand, position int) {
		if arg.node != nil {
			root := rootOf(arg.node)
			ends[root.index] = max(ends[root.index], position+arg.distance*len(s.sequence), s.position(arg.node)+1)
		}
	}
	for _, n := range s.nodes {
		for _, arg := range n.args {
			extend(arg, s.position(n))
		}
		if n.pointer != nil {
			extend(s.version(n), s.position(n))
		}
	}
	for _, c := range s.carried {
		for _, term := range c.terms {
			extend(term, 0)
		}
	}
	for _, n := range s.nodes {
		if file := s.FileOf(n.Dst); n.Dst != mir.Zero && !n.Op.IsTied && file != mir.Products {
			start := s.position(n)
			// A load would stall if it overwrote what an operation of its own cycle reads.
			for i := s.places[n.index] - 1; n.Op.Class == machine.FloatLoad && i >= 0 && s.sequence[i].time%s.interval == n.time%s.interval; i-- {
				if start--; s.sequence[i].Op.Class >= machine.FloatMove {
					start = min(start, s.position(n)-(s.places[n.index]-i)-1)
				}
			}
			lives[file] = append(lives[file], life{n, start, max(ends[n.index], s.position(n)+1)})
		}
	}
	return lives
}

// invariants counts, by file, the registers that the loop reads and does not set, with the counter's limit.
func (b *body) invariants() (counts [mir.NumFiles]int) {
	seen := map[mir.Reg]bool{}
	for _, n := range b.nodes {
		for i, r := range n.Src {
			if r.IsVirtual() && n.args[i].node == nil && (i > 0 || n.pointer == nil) && !seen[r] {
				seen[r] = true
				counts[b.FileOf(r)]++
			}
		}
	}
	counts[mir.Integers]++
	return counts
}

// room returns the registers of a file that a loop may have.
func (b *body) room(file mir.File) int {
	if file == mir.Integers {
		return bits.OnesCount32(file.Allocatable()) - 1 // one may hold the frame
	}
	return bits.OnesCount32(file.Allocatable())
}

// Bounds on the growth of code.
const maxReplications, maxKernelSize = 12, 1200

// allocate reports whether the schedule fits the registers, and its offsets their instructions.
func (s *schedule) allocate() bool {
	for _, n := range s.work() {
		if n.pointer != nil && !(mir.FitsImmediate(s.offset(n, 1, -1)) && mir.FitsImmediate(s.offset(n, -s.stages, 0))) {
			return false
		}
	}
	lives, length, least := s.lives(), len(s.sequence), 1
	s.fixed = s.invariants()
	inPlace := slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return !n.isInPlace })
	for file, list := range lives {
		total := 0
		for _, l := range list {
			total, least = total+l.end-l.start, max(least, (l.end-l.start+length-1)/length)
		}
		if total > length*(s.room(mir.File(file))-s.fixed[file]) {
			return false
		}
	}
	for s.replications = least; s.replications <= min(least+2, maxReplications, max(maxKernelSize/length, 2)); s.replications++ {
		fits := true
		s.colours = make([][]int, len(s.nodes))
		for file, list := range lives {
			s.needs[file] = s.colour(list)
			for _, n := range inPlace {
				if s.FileOf(n.Dst) == mir.File(file) {
					s.colours[n.index] = slices.Repeat([]int{s.needs[file]}, s.replications)
					s.needs[file]++
				}
			}
			fits = fits && s.needs[file]+s.fixed[file] <= s.room(mir.File(file))
		}
		if fits {
			return true
		}
	}
	return false
}

// colour packs the lives, as arcs of a circle, into as few registers as it can, and returns how many
// (Hendren, Gao, Altman and Mukerji, "A register allocation framework based on hierarchical cyclic interval graphs", 1992).
func (s *schedule) colour(lives []life) int {
	type arc struct {
		start, end int
		colour     *int
	}
	length := len(s.sequence)
	circle := s.replications * length
	var arcs []arc
	for _, l := range lives {
		s.colours[l.root.index] = make([]int, s.replications)
		for i := range s.replications {
			start := mod(l.start+i*length, circle)
			arcs = append(arcs, arc{start, start + l.end - l.start, &s.colours[l.root.index][i]})
		}
	}
	slices.SortFunc(arcs, func(x, y arc) int { return x.start - y.start })
	// Each register is free from one position up to another. The arcs that wrap round come first.
	var free []struct{ from, to int }
	for _, wraps := range []bool{true, false} {
		for _, a := range arcs {
			if a.end > circle != wraps {
				continue
			}
			best := -1
			for i, gap := range free {
				if !wraps && gap.from <= a.start && a.end <= gap.to && (best < 0 || gap.to < free[best].to) {
					best = i
				}
			}
			if best < 0 {
				best, free = len(free), append(free, struct{ from, to int }{0, circle})
			}
			if *a.colour, free[best].from = best, a.end; wraps {
				free[best].from, free[best].to = a.end-circle, a.start
			}
		}
	}
	return len(free)
}
