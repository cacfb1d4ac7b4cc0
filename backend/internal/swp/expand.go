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
	test.Link(x.windup)
	x.windup.Link(x.passes[0])

	var joined []mir.Reg
	for i := range header.Phis {
		first := &header.Phis[i].Args[entry]
		joined = append(joined, x.NewReg(x.FileOf(*first)))
		test.Insts = append(test.Insts, x.Move(joined[i], *first))
		*first = joined[i]
	}
	x.windup.Insts = slices.Concat(x.guard(test), x.setup, x.windup.Insts)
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
	blocks := append([]*mir.Block{test, x.windup}, x.passes...)
	for exits := range slices.Chunk(replications, sharing) {
		drain, values := x.winddown(exits)
		blocks = append(blocks, drain...)
		if x.checksSums() {
			blocks = append(blocks, x.restartUnlessFinite(drain[len(drain)-1], values, rest))
		}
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

// holdsFlag reports whether one pass tests a flag that an earlier one set.
func (s *schedule) holdsFlag() bool {
	return slices.ContainsFunc(s.nodes, func(n *node) bool {
		flag := n.args[1].node
		return flag != nil && s.FileOf(flag.Dst) == mir.Flags && s.stageOf(flag) != s.stageOf(n)
	})
}

// winddown finishes the iterations under way after some replications, and returns what the phis
// then hold. The last iteration is number 0. Each exit first moves its values into place.
func (x *expander) winddown(replications []int) (blocks []*mir.Block, values []mir.Reg) {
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
		for len(terms) > 1 {
			sum := mir.Inst{Op: c.add, Dst: x.NewReg(mir.Floats), Src: [3]mir.Reg{terms[0], terms[1]}}
			block.Insts, terms = append(block.Insts, sum), append(terms[2:], sum.Dst)
		}
		values = append(values, terms[0])
	}
	return append(blocks, block), values
}

// checksSums reports whether the loop has partial sums that may not overflow where the source's sum does not.
func (x *expander) checksSums() bool {
	return x.Roundoff < 3 && slices.ContainsFunc(x.carried, func(c carried) bool { return c.add != nil })
}

// restartUnlessFinite ends a block with a jump to the original loop, whose phis still have their first
// values, if an interleaved sum is infinite or a NaN. It returns the block that comes next otherwise.
func (x *expander) restartUnlessFinite(block *mir.Block, values []mir.Reg, original *mir.Block) *mir.Block {
	emit := func(name string, a, b mir.Reg, n int64) mir.Reg {
		in := mir.Inst{Op: mir.Named(name), Dst: x.NewReg(mir.Integers), Src: [3]mir.Reg{a, b}, Imm: n}
		block.Insts = append(block.Insts, in)
		return in.Dst
	}
	const fractionBits, greatestExponent = 52, 0x7ff
	failed := mir.Zero
	for i, c := range x.carried {
		if c.add == nil {
			continue
		}
		top := emit("dsrl", emit("dmfc1", values[i], mir.Zero, 0), mir.Zero, fractionBits)
		difference := emit("xori", emit("andi", top, mir.Zero, greatestExponent), mir.Zero, greatestExponent)
		failed = emit("or", failed, emit("sltiu", difference, mir.Zero, 1), 0)
	}
	block.Insts = append(block.Insts, mir.Inst{Op: mir.BranchUnequal, Src: [3]mir.Reg{failed}, Span: x.branch.Span})
	next := x.newBlock("the partial sums are finite")
	block.Link(original)
	block.Link(next)
	return next
}

// guard ends the block with the test for a short trip, and returns the code that sets [expander.stop].
func (x *expander) guard(test *mir.Block) (list []mir.Inst) {
	emit := func(name string, a, b mir.Reg, n int64) mir.Reg {
		list = append(list, mir.Inst{Op: mir.Named(name), Dst: x.NewReg(mir.Integers), Src: [3]mir.Reg{a, b}, Imm: n, Span: x.branch.Span})
		return list[len(list)-1].Dst
	}
	constant := func(n int64) mir.Reg {
		list = append(list, mir.Constant(x.NewReg(mir.Integers), n)...)
		return list[len(list)-1].Dst
	}
	times := func(r mir.Reg, n int64) mir.Reg {
		factor := constant(n)
		list = append(list, mir.Inst{Op: mir.Named("dmult"), Dst: mir.HiLo, Src: [3]mir.Reg{r, factor}})
		return emit("mflo", mir.HiLo, mir.Zero, 0)
	}
	step, low, high, back := x.counter.step, x.counter.first, x.end, "dsubu"
	if step < 0 {
		step, low, high, back = -step, high, low, "daddu"
	}
	span := emit("dsubu", high, low, 0)
	isLong := emit("slt", constant(step*int64(x.threshold())), span, 0)
	test.Insts = append(append(test.Insts, list...), mir.Inst{Op: mir.BranchUnequal.Opposite(), Src: [3]mir.Reg{isLong}, Span: x.branch.Span})

	// What is left for the original loop is one iteration, and the remainder of the others.
	list = nil
	left, mask, zeros := emit("daddiu", span, mir.Zero, -step), int64(x.unroll-1), bits.TrailingZeros64(uint64(step))
	if odd := step >> zeros; odd == 1 || mask == 0 {
		left = emit("andi", left, mir.Zero, mask<<zeros)
	} else {
		inverse := int64(1) // of the odd part of the step, modulo the unrolling
		for inverse*odd&mask != 1 {
			inverse++
		}
		left = times(emit("andi", times(left, inverse), mir.Zero, mask<<zeros), odd)
	}
	emit(back, x.end, emit("daddiu", left, mir.Zero, step), 0)
	list[len(list)-1].Dst = x.stop
	return list
}
