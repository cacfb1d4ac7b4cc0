package swp

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
)

// This file writes a schedule out. The pipelined code stands before the original
// loop, which takes the short trips and finishes the last iteration or few of the others.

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

// install links the code into the function.
func (x *expander) install(notes []string) {
	header, before := x.loop.Header, x.loop.Preheader
	entry := slices.Index(header.Preds, before)
	test, rest := x.newBlock("short trip count test"), &mir.Block{Loop: before.Loop}
	before.Succs, header.Preds[entry], x.loop.Preheader = nil, rest, rest
	before.Link(test)
	rest.Succs = []*mir.Block{header}
	test.Link(rest)
	x.windup.Link(x.passes[0])

	var joined []mir.Reg
	for i := range header.Phis {
		first := &header.Phis[i].Args[entry]
		joined = append(joined, x.NewReg(x.FileOf(*first)))
		test.Insts = append(test.Insts, x.Move(joined[i], *first))
		*first = joined[i]
	}
	blocks := x.begin(test, rest)
	var replications []int
	for r, pass := range x.passes {
		pass.Link(x.passes[(r+1)%len(x.passes)])
		replications = slices.Insert(replications, 0, r) // the last falls through to its exit
	}
	// No instruction copies a flag, so exits that hold one cannot share their code.
	sharing := len(x.passes)
	if x.holdsFlag() {
		sharing = 1
	}
	blocks = append(append(blocks, x.windup), x.passes...)
	for exits := range slices.Chunk(replications, sharing) {
		drain, terms := x.winddown(exits)
		drain, values := x.finish(drain, terms, rest)
		blocks = append(blocks, drain...)
		last := blocks[len(blocks)-1]
		for i, value := range values {
			last.Insts = append(last.Insts, x.Move(joined[i], value))
		}
		last.Link(rest)
	}
	x.passes[0].Notes = append(notes, x.passes[0].Notes...)
	header.Notes = append(header.Notes, "#<swp> short trips and last iterations")
	x.Blocks = slices.Insert(x.Blocks, slices.Index(x.Blocks, header), append(blocks, rest)...)
}

// begin returns the blocks from the test for a short trip up to the windup.
func (x *expander) begin(test, original *mir.Block) []*mir.Block {
	blocks, setup := []*mir.Block{test}, slices.Concat(x.guard(test), x.setup)
	next := func(block *mir.Block) *mir.Block {
		blocks[len(blocks)-1].Link(block)
		blocks = append(blocks, block)
		return block
	}
	for _, premise := range x.premises {
		block := next(x.newBlock("test that a scaling is exact"))
		premise.Dst = x.NewReg(mir.Flags)
		block.Insts = append(setup, premise, mir.Inst{Op: mir.Named("bc1f"), Src: [3]mir.Reg{premise.Dst}, Span: x.branch.Span})
		block.Link(original)
		setup = nil
	}
	if x.watchesNaNs() {
		x.oldInvalid = (&writer{body: x.body, block: next(x.newBlock("watch for NaNs"))}).clearInvalid()
	}
	x.windup.Insts = append(setup, x.windup.Insts...)
	blocks[len(blocks)-1].Link(x.windup)
	return blocks
}

// holdsFlag reports whether one pass tests a flag that an earlier one set.
func (s *schedule) holdsFlag() bool {
	return slices.ContainsFunc(s.nodes, func(n *node) bool {
		flag := n.args[1].node
		return flag != nil && s.FileOf(flag.Dst) == mir.Flags && s.stageOf(flag) != s.stageOf(n)
	})
}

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

// finish ends the last of some blocks with the merging of partial results. If those leave a doubt, a jump follows
// to the original loop, whose phis still have their first values. It returns all the blocks, and what the phis get otherwise.
func (x *expander) finish(blocks []*mir.Block, terms [][]mir.Reg, original *mir.Block) ([]*mir.Block, []mir.Reg) {
	w := &writer{body: x.body, block: blocks[len(blocks)-1]}
	next := func(note string) {
		blocks = append(blocks, x.newBlock(note))
		w.block.Link(blocks[len(blocks)-1])
		w.block = blocks[len(blocks)-1]
	}
	values := w.merge(terms)
	if x.watchesNaNs() {
		next("test for NaNs")
		w.doubtIfInvalid(x.oldInvalid)
	}
	if w.doubt != mir.Zero {
		test := mir.Inst{Op: mir.BranchUnequal, Src: [3]mir.Reg{w.doubt}, Span: x.branch.Span}
		w.block.Insts = append(w.block.Insts, test)
		w.block.Link(original)
		next("the partial results are sound")
	}
	return blocks, values
}

// guard ends the block with the tests for a short trip and for overlaps, and returns the code that sets [expander.stop].
func (x *expander) guard(test *mir.Block) []mir.Inst {
	w := &writer{body: x.body, block: test}
	step, low, high, back := x.counter.step, x.counter.first, x.end, "dsubu"
	if step < 0 {
		step, low, high, back = -step, high, low, "daddu"
	}
	span := w.integer("dsubu", high, low)
	w.doubtIf(w.withAny("slti", "slt", span, step*int64(x.threshold())+1))
	for _, h := range x.hazards {
		w.doubtIfOverlap(h, span, int64(x.stages*x.unroll))
	}
	test.Insts = append(test.Insts, mir.Inst{Op: mir.BranchUnequal, Src: [3]mir.Reg{w.doubt}, Span: x.branch.Span})

	// What is left for the original loop is one iteration, and the remainder of the others.
	w.block = &mir.Block{}
	left, mask, zeros := w.with("daddiu", span, -step), int64(x.unroll-1), bits.TrailingZeros64(uint64(step))
	if odd := step >> zeros; odd == 1 || mask == 0 {
		left = w.with("andi", left, mask<<zeros)
	} else {
		inverse := int64(1) // of the odd part of the step, modulo the unrolling
		for inverse*odd&mask != 1 {
			inverse++
		}
		left = w.times(w.with("andi", w.times(left, inverse), mask<<zeros), odd)
	}
	w.integer(back, x.end, w.with("daddiu", left, step))
	w.block.Insts[len(w.block.Insts)-1].Dst = x.stop
	return w.block.Insts
}
