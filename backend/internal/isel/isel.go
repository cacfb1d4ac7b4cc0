// Package isel chooses the instructions for a function in SSA form. The result
// still has phis, and as many registers as it likes.
package isel

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

type selector struct {
	*Linker
	f      *mir.Func
	blocks []*mir.Block
	loops  map[*ssa.Loop]*mir.Loop
	// registers, uses and folded are by ID. Folded uses are those that need no register.
	registers    []mir.Reg
	uses, folded []int32
	// held has the constants that a block or the preheader of a loop has loaded.
	held map[constant]mir.Reg
	// hoisted counts those of each preheader.
	hoisted map[*mir.Block]int

	source *ssa.Block
	block  *mir.Block
	span   *ir.Span
	calls  int
	// lastTest is the last comparison made in this block, while its outcome is still at hand.
	lastTest    *ssa.Value
	lastOutcome outcome
}

// Func selects the instructions of f.
func Func(f *ssa.Func, linker *Linker) *mir.Func {
	layOut(f)
	s := &selector{
		Linker: linker, f: &mir.Func{Func: f, Recipes: map[mir.Reg][]mir.Inst{}, Pinned: map[mir.Reg]bool{}},
		blocks: make([]*mir.Block, f.NumBlocks()), loops: map[*ssa.Loop]*mir.Loop{}, registers: make([]mir.Reg, f.NumValues()),
		uses: f.CountUses(), folded: make([]int32, f.NumValues()), held: map[constant]mir.Reg{}, hoisted: map[*mir.Block]int{},
	}
	s.copyGraph(f)
	s.countFolded(f)
	for _, b := range f.Blocks {
		s.source, s.block, s.lastTest = b, s.blocks[b.ID], nil
		for _, v := range b.Values {
			if v.Span != nil {
				s.span = v.Span
			}
			if v.Op != ssa.Phi && !s.isFolded(v) {
				s.value(v)
			}
		}
		s.phiArguments(b)
		s.branch(b)
	}
	return s.f
}

// layOut gives the copies for phis a block to stand in, and keeps each loop's blocks together.
func layOut(f *ssa.Func) {
	f.FindLoops()
	for _, b := range f.Blocks {
		if len(b.Phis()) == 0 || b.Loop != nil && b.Loop.Header == b {
			continue
		}
		for _, p := range slices.Clone(b.Preds) {
			if p.Control != nil {
				f.Funnel([]*ssa.Block{p}, b)
			}
		}
	}
	f.EstimateFrequencies()
	f.Order(func(b *ssa.Block, visit func(*ssa.Block)) {
		if b.Loop == nil || b.Loop.Header != b {
			return
		}
		// The latch's exit is visited last, and so comes straight after it.
		b.Loop.Exits(func(_, to *ssa.Block) { visit(to) })
	})
}

func (s *selector) copyGraph(f *ssa.Func) {
	for _, b := range f.Blocks {
		s.blocks[b.ID] = &mir.Block{Table: b.Table, Frequency: b.Frequency, Chances: b.Chances}
		s.f.Blocks = append(s.f.Blocks, s.blocks[b.ID])
	}
	for _, l := range f.Loops {
		s.loops[l] = &mir.Loop{
			Header: s.blocks[l.Header.ID], Preheader: s.blocks[l.Preheader.ID], Depth: l.Depth, Innermost: l.Innermost, Source: l.Header.Source,
			MostTrips: l.Header.MostTrips, IsFallback: l.Header.IsFallback,
		}
		s.f.Loops = append(s.f.Loops, s.loops[l])
	}
	for _, b := range f.Blocks {
		block := s.blocks[b.ID]
		block.Loop = s.loops[b.Loop]
		for _, p := range b.Preds {
			block.Preds = append(block.Preds, s.blocks[p.ID])
		}
		for _, succ := range b.Succs {
			block.Succs = append(block.Succs, s.blocks[succ.ID])
		}
		for _, phi := range b.Phis() {
			block.Phis = append(block.Phis, mir.Phi{Dst: s.result(phi), Args: make([]mir.Reg, len(b.Preds))})
		}
		if slices.ContainsFunc(b.Values, func(v *ssa.Value) bool { return v.Op == ssa.Call }) {
			for l := b.Loop; l != nil; l = l.Outer {
				s.loops[l].HasCalls = true
			}
		}
	}
}

// countFolded finds the uses that an instruction takes in: a test by its branch, a sum by an indexed access.
func (s *selector) countFolded(f *ssa.Func) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ssa.Select && foldsTest(v.Args[0], b) || v.Access != nil && isIndexed(v) {
				s.folded[v.Args[0].ID]++
			}
		}
		if b.Control != nil && b.Table == nil && (foldsTest(b.Control, b) || branchFor(b.Control) != "") {
			s.folded[b.Control.ID]++
		}
	}
}

func (s *selector) isFolded(v *ssa.Value) bool {
	return s.uses[v.ID] > 0 && s.folded[v.ID] == s.uses[v.ID]
}

func (s *selector) phiArguments(b *ssa.Block) {
	for _, succ := range b.Succs {
		i := slices.Index(succ.Preds, b)
		for k, phi := range succ.Phis() {
			arg := phi.Args[i]
			if arg.Block == nil && arg.Type == ssa.Int {
				s.blocks[succ.ID].Phis[k].Args[i] = s.make(s.block, constant{value: arg})
			} else {
				s.blocks[succ.ID].Phis[k].Args[i] = s.reg(arg)
			}
		}
	}
}

func fileOf(t ssa.Type) mir.File {
	if t.IsFloat() {
		return mir.Floats
	}
	return mir.Integers
}

// result returns the register that v defines.
func (s *selector) result(v *ssa.Value) mir.Reg {
	if s.registers[v.ID] == mir.Zero {
		s.registers[v.ID] = s.f.NewReg(fileOf(v.Type))
	}
	return s.registers[v.ID]
}

// reg returns a register that holds v here.
func (s *selector) reg(v *ssa.Value) mir.Reg {
	if v.Block == nil {
		return s.constant(v, 0)
	}
	return s.result(v)
}

func (s *selector) add(in mir.Inst) {
	in.Span = s.span
	s.block.Insts = append(s.block.Insts, in)
}

// emit adds an instruction with a result, for which dst may be a new register.
func (s *selector) emit(name string, dst mir.Reg, sources ...mir.Reg) mir.Reg {
	in := mir.Inst{Op: mir.Named(name), Dst: dst}
	copy(in.Src[:], sources)
	s.add(in)
	return dst
}

func (s *selector) emitImmediate(name string, dst, src mir.Reg, imm int64) mir.Reg {
	s.add(mir.Inst{Op: mir.Named(name), Dst: dst, Src: [3]mir.Reg{src}, Imm: imm})
	return dst
}

func (s *selector) temp() mir.Reg { return s.f.NewReg(mir.Integers) }
