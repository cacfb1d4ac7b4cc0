package swp

import (
	"fmt"

	"github.com/restructure/restructure/backend/internal/mir"
)

// This file writes a schedule out. The pipelined code stands before the original
// loop, which takes the short trips and the iterations of the others that do not fill a pass.

// instance is a node in one iteration.
type instance struct {
	*node
	iteration int
}

type expander struct {
	*schedule
	registers [mir.NumFiles][]mir.Reg
	// stop is what the counter holds after the last pass.
	stop mir.Reg
	// mayFinish is set if the original loop need not run the last iteration.
	mayFinish bool
	// oldInvalid is the flag that a loop which watches for NaNs has cleared.
	oldInvalid mir.Reg
	// windup and passes hold the code, and steps what each of its instructions stands for.
	windup *mir.Block
	passes []*mir.Block
	steps  map[*mir.Block][]instance
}

func (x *expander) registerOf(at instance) mir.Reg {
	if at.Dst == mir.Zero || x.FileOf(at.Dst) == mir.Products {
		return min(at.Dst, mir.HiLo)
	}
	return x.registers[x.FileOf(at.Dst)][x.colours[rootOf(at.node).index][mod(at.iteration, x.replications)]]
}

// sources returns an instance with its sources named. It reads the pointer of some version, as clamp has it.
func (x *expander) sources(at instance, name func(instance) mir.Reg, clamp func(version int) int) mir.Inst {
	in := at.Inst
	for i, arg := range at.args {
		if arg.node != nil {
			in.Src[i] = name(instance{arg.node, at.iteration - arg.distance})
		}
	}
	if at.pointer != nil {
		version := clamp(at.iteration - x.version(at.node).distance)
		in.Src[0], in.Imm = name(instance{x.advances[at.pointer], version}), x.offset(at.node, at.iteration, version)
	}
	return in
}

// pass appends one pass through the kernel, without the iterations before the first: those only hand on their values.
func (x *expander) pass(block *mir.Block, number int) {
	for _, n := range x.sequence[:len(x.sequence)-1] {
		at := instance{n, number - x.stageOf(n)}
		var in mir.Inst
		switch {
		case at.iteration >= 0:
			in = x.sources(at, x.registerOf, func(version int) int { return max(version, -1) })
			in.Dst, in.Cycle = x.registerOf(at), n.time%x.interval+1
		case -at.iteration <= len(n.before):
			in = x.Move(x.registerOf(at), n.before[-at.iteration-1])
		default:
			continue
		}
		if !block.IsScheduled {
			in.Cycle = 0
		}
		block.Insts, x.steps[block] = append(block.Insts, in), append(x.steps[block], at)
	}
}

func (x *expander) newBlock(note string) *mir.Block {
	return &mir.Block{Loop: x.loop.Preheader.Loop, Notes: []string{"#<swp> " + note}}
}

func (s *schedule) expand() *expander {
	x := &expander{schedule: s, stop: s.NewReg(mir.Integers), steps: map[*mir.Block][]instance{}}
	for file, count := range s.needs {
		for range count {
			r := s.NewReg(mir.File(file))
			x.registers[file], s.Pinned[r] = append(x.registers[file], r), true
		}
	}
	x.windup = x.newBlock("windup (fill)")
	past := 0
	for _, n := range s.nodes {
		past = max(past, len(n.before))
	}
	for number := -past; number < s.stages-1; number++ {
		x.pass(x.windup, number)
	}
	loop := &mir.Loop{Preheader: x.windup, Depth: s.loop.Depth + 1, Innermost: true}
	for r := range s.replications {
		block, number := x.newBlock(fmt.Sprint("replication ", r)), s.stages-1+r
		block.Loop, block.IsScheduled = loop, true
		x.pass(block, number)
		if block.Insts[len(block.Insts)-1].Cycle < s.interval {
			block.Insts = append(block.Insts, mir.Inst{Op: mir.Nop, Cycle: s.interval}) // for the delay slot
		}
		counter := x.registerOf(instance{s.advances[s.counter], number})
		block.Insts = append(block.Insts, mir.Inst{Op: mir.BranchUnequal, Src: [3]mir.Reg{counter, x.stop}, Span: s.branch.Span, Cycle: s.interval})
		x.passes = append(x.passes, block)
	}
	return x
}

// threshold returns the most iterations that the original loop runs by itself.
func (s *schedule) threshold() int { return max(s.stages*s.unroll, maxReuse) }

// winddown finishes the iterations under way after some replications, and returns the terms of what
// the phis then hold. The last iteration is number 0. Each exit first moves its values into place.
func (x *expander) winddown(replications []int) (blocks []*mir.Block, values [][]mir.Reg) {
	block, names := x.newBlock("winddown (drain)"), map[instance]mir.Reg{}
	for i, r := range replications {
		blocks = append(blocks, x.newBlock(fmt.Sprint("exit compensation for replication ", r)))
		x.passes[r].Link(blocks[i])
		blocks[i].Link(block)
	}
	inKernel := func(at instance, exit int) mir.Reg {
		return x.registerOf(instance{at.node, at.iteration + x.stages - 1 + replications[exit]})
	}
	fresh := func(at instance) mir.Reg {
		if at.Dst == mir.Zero || x.FileOf(at.Dst) > mir.Floats {
			return inKernel(at, 0)
		}
		return x.NewReg(x.FileOf(at.Dst))
	}
	name := func(at instance) mir.Reg {
		if names[at] == mir.Zero {
			names[at] = fresh(at)
			for i, exit := range blocks {
				if names[at] != inKernel(at, i) {
					exit.Insts = append(exit.Insts, x.Move(names[at], inKernel(at, i)))
				}
			}
		}
		return names[at]
	}
	for number := 1; number < x.stages; number++ {
		for _, n := range x.sequence {
			if at := (instance{n, number - x.stageOf(n)}); at.iteration <= 0 {
				in := x.sources(at, name, func(int) int { return 0 })
				in.Dst = fresh(at)
				block.Insts, names[at] = append(block.Insts, in), in.Dst
			}
		}
	}
	for _, c := range x.carried {
		if c.pointer != nil {
			c.terms = []operand{{x.advances[c.pointer], 1}}
		}
		var terms []mir.Reg
		for _, term := range c.terms {
			terms = append(terms, name(instance{term.node, 1 - term.distance}))
		}
		values = append(values, terms)
	}
	return append(blocks, block), values
}
