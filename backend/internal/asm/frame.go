package asm

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
)

// frame is the layout of a function's part of the stack. From the top down it holds the
// argument registers of a variadic function, the saved registers, the objects from the
// largest to the smallest, and the arguments of calls.
type frame struct {
	*mir.Func
	offsets map[*ssa.Object]int64
	saved   []mir.Reg
	// size is the whole, and first the part that is taken before the registers are saved.
	size, first int64
	// gp is the register that the prologue points at the global data, or else [mir.Zero].
	gp mir.Reg
}

const variadicBytes, stackAlignment = 64, 16

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) &^ (multiple - 1) }

func isFrameOffset(in *mir.Inst) bool { return in.Object != nil && in.Relocation == "" }

func newFrame(f *mir.Func, gp mir.Reg) *frame {
	fr := &frame{Func: f, offsets: map[*ssa.Object]int64{}, gp: gp}
	var written mir.Set
	var objects []*ssa.Object
	for _, b := range f.Blocks {
		for i := range b.Insts {
			in := &b.Insts[i]
			if written = written.With(in.Dst); isFrameOffset(in) {
				if _, seen := fr.offsets[in.Object]; !seen {
					fr.offsets[in.Object], objects = 0, append(objects, in.Object)
				}
			}
		}
	}
	written &^= mir.CallerSaved.With(mir.SP)
	if f.HasCalls {
		written = written.With(mir.ReturnAddress)
	}
	if gp == mir.GP {
		written = written.With(mir.GP)
	}
	if f.MovesStack {
		written = written.With(mir.FramePointer)
	}
	fr.saved = slices.Collect(written.All())
	fr.place(objects)
	return fr
}

func (fr *frame) place(objects []*ssa.Object) {
	slices.SortStableFunc(objects, func(a, b *ssa.Object) int { return cmp.Compare(a.Size, b.Size) })
	outgoing := roundUp(fr.OutgoingBytes, stackAlignment)
	end := outgoing
	for _, o := range objects {
		if o.Home == ssa.Frame && o != mir.Outgoing {
			fr.offsets[o] = roundUp(end, min(o.Alignment(), stackAlignment))
			end = fr.offsets[o] + o.Size
		}
	}
	top := roundUp(fr.unnamedBytes()+8*int64(len(fr.saved)), stackAlignment)
	if fr.size, fr.first = roundUp(end, stackAlignment)+top, top; mir.FitsImmediate(fr.size) {
		fr.first = fr.size
	}
	for _, o := range objects {
		if o.Home == ssa.Arguments {
			fr.offsets[o] = fr.size
		}
	}
	fr.offsets[mir.Outgoing] = outgoing
}

func (fr *frame) unnamedBytes() int64 {
	if fr.Variadic {
		return variadicBytes
	}
	return 0
}

// replaceGP makes a function that calls nothing use $25 for $gp, which then need not be saved, if it has $25 to spare.
func replaceGP(f *mir.Func) (replaced bool) {
	usesIt := func(in mir.Inst) bool { return in.Dst == mir.CallTarget || reads(&in, mir.CallTarget) }
	hasUse := func(b *mir.Block) bool { return slices.ContainsFunc(b.Insts, usesIt) }
	if f.HasCalls || slices.ContainsFunc(f.Blocks, hasUse) {
		return false
	}
	for _, b := range f.Blocks {
		for i := range b.Insts {
			if at := slices.Index(b.Insts[i].Src[:], mir.GP); at >= 0 {
				b.Insts[i].Src[at] = mir.CallTarget
			}
		}
	}
	return true
}

// below returns how far under the caller's stack pointer a saved register is.
func (fr *frame) below(i int) int64 { return fr.unnamedBytes() + 8*int64(i+1) }

// addTo returns what sets dst to src+n.
func addTo(dst, src mir.Reg, n int64) []mir.Inst {
	switch {
	case n == 0 && dst == src:
		return nil
	case mir.FitsImmediate(n):
		return []mir.Inst{{Op: mir.AddImmediate, Dst: dst, Src: [3]mir.Reg{src}, Imm: n}}
	}
	return append(mir.Constant(mir.Scratch, n), mir.Inst{Op: mir.Add, Dst: dst, Src: [3]mir.Reg{src, mir.Scratch}})
}

func (fr *frame) prologue() []mir.Inst {
	list := addTo(mir.SP, mir.SP, -fr.first)
	for i, r := range fr.saved {
		op := [...]*mir.Opcode{mir.Store, mir.StoreFloat}[r.File()]
		list = append(list, mir.Inst{Op: op, Src: [3]mir.Reg{mir.SP, r}, Imm: fr.first - fr.below(i)})
	}
	if list = append(list, addTo(mir.SP, mir.SP, fr.first-fr.size)...); fr.MovesStack {
		list = append(list, fr.Move(mir.FramePointer, mir.SP))
	}
	if gp := fr.gp; gp != mir.Zero {
		const high, low = "hi(%neg(%gp_rel", "lo(%neg(%gp_rel"
		list = append(list,
			mir.Inst{Op: mir.LoadUpper, Dst: mir.Scratch, Object: fr.Object, Relocation: high},
			mir.Inst{Op: mir.Add, Dst: gp, Src: [3]mir.Reg{mir.Scratch, mir.CallTarget}},
			mir.Inst{Op: mir.AddImmediate, Dst: gp, Src: [3]mir.Reg{gp}, Object: fr.Object, Relocation: low})
	}
	return list
}

func (fr *frame) base() mir.Reg {
	if fr.MovesStack {
		return mir.FramePointer
	}
	return mir.SP
}

func (fr *frame) epilogue() []mir.Inst {
	list := addTo(mir.SP, fr.base(), fr.size-fr.first)
	for i, r := range slices.Backward(fr.saved) {
		op := [...]*mir.Opcode{mir.Load, mir.LoadFloat}[r.File()]
		list = append(list, mir.Inst{Op: op, Dst: r, Src: [3]mir.Reg{mir.SP}, Imm: fr.first - fr.below(i)})
	}
	return append(list, addTo(mir.SP, mir.SP, fr.first)...)
}

func isReturn(in *mir.Inst) bool { return in.Op == mir.JumpIndirect && in.Src[0] == mir.ReturnAddress }

// apply gives the objects of the frame their offsets, and puts the epilogue before each return.
func (fr *frame) apply() {
	for _, b := range fr.Blocks {
		list := make([]mir.Inst, 0, len(b.Insts))
		for _, in := range b.Insts {
			if isReturn(&in) {
				list = append(list, fr.epilogue()...)
			}
			if isFrameOffset(&in) {
				if in.Object != mir.Outgoing {
					in.Src[0] = fr.base()
				}
				if in.Imm, in.Object = in.Imm+fr.offsets[in.Object], nil; !mir.FitsImmediate(in.Imm) {
					far := (in.Imm + 1<<15) &^ 0xffff
					list = append(list, addTo(mir.Scratch, in.Src[0], far)...)
					in.Src[0], in.Imm = mir.Scratch, in.Imm-far
				}
			}
			list = append(list, in)
		}
		b.Insts = list
	}
}
