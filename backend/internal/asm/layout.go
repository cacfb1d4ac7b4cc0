package asm

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
)

// line is an instruction in its final place.
type line struct {
	mir.Inst
	target *piece
	// skips makes a branch land on the second line of its target; isLikely, run its slot only if taken.
	skips, isLikely bool
}

// piece is a block with its jumps and delay slots spelled out.
type piece struct {
	*mir.Block
	label string
	lines []line
	// live holds the registers that are read before they are written, from its start on.
	live                     mir.Set
	isTarget, isSecondTarget bool
}

// reach is the number of instructions that a branch can span, less a margin.
const reach = 32000

// roomFor bounds the instructions that a block can turn into.
func roomFor(b *mir.Block) int {
	const forJumps = 12
	room := len(b.Insts) + forJumps
	for i := range b.Insts {
		if in := &b.Insts[i]; isBranch(in) || in.Dst == mir.HiLo {
			room += fetchDistance
		}
	}
	return room
}

// isHuge is asked before the frame is laid out, which may triple an instruction.
func isHuge(f *mir.Func) bool {
	total := 0
	for _, b := range f.Blocks {
		total += 3*roomFor(b) + 2*32 // an epilogue at most
	}
	return total > reach
}

func endsInJump(b *mir.Block) bool {
	return b.End() < len(b.Insts) && b.Insts[b.End()].Op == mir.JumpIndirect
}

// dropEmptyBlocks makes branches pass over the blocks that only lead on.
func dropEmptyBlocks(f *mir.Func) {
	isEmpty := func(b *mir.Block) bool { return len(b.Insts) == 0 && len(b.Succs) == 1 && b != f.Blocks[0] }
	isKept := map[*mir.Block]bool{f.Blocks[0]: true}
	for _, b := range f.Blocks {
		isKept[b] = isKept[b] || b.TableObject != nil // for the copies of its jump
		for i := range b.Succs {
			for steps := 0; isEmpty(b.Succs[i]) && steps < 8; steps++ { // an endless loop may be empty too
				b.Succs[i] = b.Succs[i].Succs[0]
			}
			isKept[b.Succs[i]] = true
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *mir.Block) bool { return !isKept[b] })
	f.Number()
}

// layOut turns the edges of a function into branches. Labels start with prefix.
func layOut(f *mir.Func, prefix string, mayBeFar bool) []*piece {
	dropEmptyBlocks(f)
	label := func(b *mir.Block) string { return fmt.Sprint(prefix, b.Index) }
	farTargets := map[*mir.Block]bool{}
	if mayBeFar {
		bridgeFarEdges(f, label, farTargets)
	}
	pieces, of := make([]*piece, len(f.Blocks)), map[*mir.Block]*piece{}
	for i, b := range f.Blocks {
		pieces[i] = &piece{Block: b, label: label(b), isTarget: farTargets[b]}
		of[b] = pieces[i]
	}
	for i, p := range pieces {
		var next *piece
		if i+1 < len(pieces) {
			next = pieces[i+1]
		}
		p.spell(of, next)
	}
	findLive(pieces, of)
	return pieces
}

func (p *piece) spell(of map[*mir.Block]*piece, next *piece) {
	p.lines = make([]line, len(p.Insts), len(p.Insts)+3)
	for i, in := range p.Insts {
		p.lines[i].Inst = in
	}
	if endsInJump(p.Block) || len(p.Succs) == 0 {
		for _, succ := range p.Succs {
			of[succ].isTarget = true
		}
		return
	}
	onward := of[p.Succs[len(p.Succs)-1]]
	if len(p.Succs) == 2 {
		branch := &p.lines[len(p.lines)-1]
		if branch.target = of[p.Succs[0]]; branch.target == next {
			branch.Op, branch.target, onward = branch.Op.Opposite(), onward, next
		}
		branch.target.isTarget = true
	}
	if onward != next {
		p.lines, onward.isTarget = append(p.lines, line{Inst: mir.Inst{Op: mir.Jump}, target: onward}), true
	}
}

// bridgeFarEdges sends each edge that a branch might not span through a jump by address.
func bridgeFarEdges(f *mir.Func, label func(*mir.Block) string, targets map[*mir.Block]bool) {
	starts := make([]int, len(f.Blocks)+1)
	for i, b := range f.Blocks {
		starts[i+1] = starts[i] + roomFor(b)
	}
	var blocks []*mir.Block
	bridges := 0
	for i, b := range f.Blocks {
		blocks = append(blocks, b)
		for k, succ := range b.Succs {
			if distance := starts[succ.Index] - starts[i+1]; endsInJump(b) || max(distance, -distance) < reach {
				continue
			}
			address := &ssa.Object{Name: label(succ)}
			targets[succ], b.Succs[k] = true, &mir.Block{Index: len(f.Blocks) + bridges, Succs: []*mir.Block{succ}, Insts: []mir.Inst{
				{Op: mir.Load, Dst: mir.Scratch, Src: [3]mir.Reg{mir.GP}, Object: address, Relocation: "got_page"},
				{Op: mir.AddImmediate, Dst: mir.Scratch, Src: [3]mir.Reg{mir.Scratch}, Object: address, Relocation: "got_ofst"},
				{Op: mir.JumpIndirect, Src: [3]mir.Reg{mir.Scratch}},
			}}
			blocks, bridges = append(blocks, b.Succs[k]), bridges+1
		}
	}
	f.Blocks = blocks
}

// implicit registers are always live: callees read them without naming them, and a signal may use the stack.
const implicit = mir.Set(1<<mir.SP | 1<<mir.GP)

func findLive(pieces []*piece, of map[*mir.Block]*piece) {
	for changed := true; changed; {
		changed = false
		for _, p := range slices.Backward(pieces) {
			var live mir.Set
			for _, succ := range p.Succs {
				live |= of[succ].live
			}
			for i := range slices.Backward(p.Insts) {
				in := &p.Insts[i]
				if in.Op == mir.Call {
					live &^= mir.CallerSaved
				} else if isReturn(in) {
					live = ^mir.CallerSaved
				}
				live = (live&^mir.Set(0).With(in.Dst) | in.Passed).With(in.Src[0]).With(in.Src[1]).With(in.Src[2])
			}
			live |= implicit
			changed, p.live = changed || live != p.live, live
		}
	}
}
