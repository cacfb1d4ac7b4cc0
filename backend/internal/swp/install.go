package swp

import (
	"math/bits"
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
)

// This file puts pipelined code before the original loop, with the tests that choose between the two.

// install links the code into the function.
func (x *expander) install(notes []string) {
	header, before := x.loop.Header, x.loop.Preheader
	entry := slices.Index(header.Preds, before)
	results, mayFinish := x.results(1 - entry)
	x.mayFinish = mayFinish
	test, rest := x.newBlock("short trip count test"), &mir.Block{Loop: before.Loop}
	before.Succs = nil
	header.Preds[entry] = rest
	x.loop.Preheader = rest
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
	if x.holdsFlag() || x.hasShortDrain() {
		sharing = 1
	}
	onward, closing := rest, []*mir.Block(nil)
	if mayFinish {
		closing = x.close(joined, results, rest)
		onward = closing[0]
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
		last.Link(onward)
	}
	x.passes[0].Notes = append(notes, x.passes[0].Notes...)
	header.Notes = append(header.Notes, "#<swp> short trips and last iterations")
	blocks = slices.Concat(blocks, closing, []*mir.Block{rest})
	x.Blocks = slices.Insert(x.Blocks, slices.Index(x.Blocks, header), blocks...)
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
		branch := mir.Inst{Op: mir.Named("bc1f"), Src: [3]mir.Reg{premise.Dst}, Span: x.branch.Span}
		block.Insts = append(setup, premise, branch)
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

// results returns, by phi, the register of its next value if the code after the loop reads that.
// It fails if that code reads anything else of the loop, which only the original then has.
func (x *expander) results(back int) (results []mir.Reg, ok bool) {
	header, isSet := x.loop.Header, map[mir.Reg]bool{}
	for _, in := range header.Insts {
		isSet[in.Dst] = in.Dst != mir.Zero
	}
	for _, phi := range header.Phis {
		isSet[phi.Dst] = true
	}
	results, ok = make([]mir.Reg, len(header.Phis)), true
	note := func(sources []mir.Reg) {
		for _, r := range sources {
			if !isSet[r] {
				continue
			}
			i := slices.IndexFunc(header.Phis, func(phi mir.Phi) bool { return phi.Args[back] == r })
			ok = ok && i >= 0
			if ok {
				results[i] = r
			}
		}
	}
	for _, b := range x.Blocks {
		if b == header {
			continue
		}
		for _, phi := range b.Phis {
			note(phi.Args)
		}
		for i := range b.Insts {
			note(b.Insts[i].Src[:])
		}
	}
	return results, ok
}

// close returns blocks that leave the loop if no iteration remains, and otherwise go on to the original.
func (x *expander) close(values, results []mir.Reg, original *mir.Block) []*mir.Block {
	header := x.loop.Header
	leave := x.newBlock("no iterations remain")
	for i, r := range results {
		if r != mir.Zero {
			leave.Insts = append(leave.Insts, x.Move(r, values[i]))
		}
	}
	exit := header.Succs[1-slices.Index(header.Succs, header)]
	for i, phi := range exit.Phis {
		exit.Phis[i].Args = append(phi.Args, phi.Args[slices.Index(exit.Preds, header)])
	}
	leave.Link(exit)
	if x.unroll == 1 {
		return []*mir.Block{leave}
	}
	test := x.newBlock("test for remaining iterations")
	test.Insts = []mir.Inst{{Op: mir.BranchUnequal, Src: [3]mir.Reg{x.stop, x.end}, Span: x.branch.Span}}
	test.Link(original)
	test.Link(leave)
	return []*mir.Block{test, leave}
}

// hasShortDrain reports whether to finish the iterations under way takes little more code than to move their values.
func (s *schedule) hasShortDrain() bool {
	size := 0
	for _, n := range s.nodes {
		size += s.stageOf(n)
	}
	isMerged := slices.ContainsFunc(s.carried, func(c carried) bool { return len(c.terms) > 1 })
	return !isMerged && size <= s.needs[mir.Integers]+s.needs[mir.Floats]
}

// holdsFlag reports whether one pass tests a flag that an earlier one set.
func (s *schedule) holdsFlag() bool {
	return slices.ContainsFunc(s.nodes, func(n *node) bool {
		flag := n.args[1].node
		return flag != nil && s.FileOf(flag.Dst) == mir.Flags && s.stageOf(flag) != s.stageOf(n)
	})
}

// finish ends the last of some blocks with the merging of partial results. If those leave a doubt, a jump follows
// to the original loop, whose phis still have their first values.
// It returns all the blocks, and what the phis get otherwise.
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

// guard ends the block with the tests for a short trip and for overlaps,
// and returns the code that sets [expander.stop].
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

	// What is left for the original loop is the last iteration, if it must have that, and the remainder of the others.
	w.block = &mir.Block{}
	last := step
	if x.mayFinish {
		last = 0
	}
	left, mask, zeros := w.plus(span, -last), int64(x.unroll-1), bits.TrailingZeros64(uint64(step))
	if odd := step >> zeros; odd == 1 || mask == 0 {
		left = w.with("andi", left, mask<<zeros)
	} else {
		inverse := int64(1) // of the odd part of the step, modulo the unrolling
		for inverse*odd&mask != 1 {
			inverse++
		}
		left = w.times(w.with("andi", w.times(left, inverse), mask<<zeros), odd)
	}
	w.integer(back, x.end, w.plus(left, last))
	w.block.Insts[len(w.block.Insts)-1].Dst = x.stop
	return w.block.Insts
}
