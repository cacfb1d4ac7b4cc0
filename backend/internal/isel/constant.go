package isel

import (
	"strings"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
)

// constant is a number or an address plus an offset, loaded in some block.
type constant struct {
	value  *ssa.Value
	offset int64
	// block and call say where: call is the number of calls that came before in it.
	block *mir.Block
	call  int
}

// maxHoisted bounds the constants loaded before one loop. More would find no registers, and slow the allocator down.
const maxHoisted = 64

// constant returns a register with a constant. One that is often needed is loaded outside the loops that make no calls.
func (s *selector) constant(v *ssa.Value, offset int64) mir.Reg {
	if v.IsInt(0) && offset == 0 {
		return mir.Zero
	}
	c := constant{value: v, offset: offset, block: s.block, call: s.calls}
	for l := s.source.Loop; l != nil && !s.loops[l].HasCalls; l = l.Outer {
		outside := constant{v, offset, s.loops[l].Preheader, -1}
		gains := outside.block.Frequency <= c.block.Frequency && s.hoisted[outside.block] < maxHoisted
		if gains || s.held[outside] != mir.Zero {
			c = outside
		}
	}
	if s.held[c] == mir.Zero {
		s.held[c] = s.make(c.block, c)
		if c.block != s.block {
			s.hoisted[c.block]++
		}
	}
	return s.held[c]
}

// make loads a constant into a new register, at the end of a block.
func (s *selector) make(block *mir.Block, c constant) mir.Reg {
	r := s.f.NewReg(fileOf(c.value.Type))
	s.f.Recipes[r] = s.recipe(r, c.value, c.offset)
	block.Insts = append(block.Insts, s.f.Recipes[r]...)
	return r
}

// moveTo puts v in a register of the machine.
func (s *selector) moveTo(dst mir.Reg, v *ssa.Value) {
	if v.Block != nil {
		s.add(s.f.Move(dst, s.reg(v)))
		return
	}
	for _, in := range s.recipe(dst, v, 0) {
		s.add(in)
	}
}

func (s *selector) recipe(dst mir.Reg, v *ssa.Value, offset int64) []mir.Inst {
	switch {
	case v.Op == ssa.Addr:
		return s.addressOf(dst, v.Object, offset)
	case v.Type == ssa.Int:
		return mir.Constant(dst, v.Aux+offset)
	case v.Aux == 0:
		return []mir.Inst{{Op: mir.Named("dmtc1"), Dst: dst}}
	}
	load := mir.Inst{Op: mir.Named(loadName(v.Type, nil)), Dst: dst, Src: [3]mir.Reg{mir.GP}, Object: s.literal(v), Relocation: "gp_rel"}
	if s.IsSmall(load.Object) {
		return []mir.Inst{load}
	}
	load.Src[0], load.Relocation = mir.Scratch, "got_ofst"
	return []mir.Inst{fromTable(mir.Scratch, load.Object, "got_page"), load}
}

// fromTable loads an entry of the global offset table.
func fromTable(dst mir.Reg, o *ssa.Object, relocation string) mir.Inst {
	return mir.Inst{Op: mir.Load, Dst: dst, Src: [3]mir.Reg{mir.GP}, Object: o, Relocation: relocation}
}

func isInFrame(o *ssa.Object) bool { return o.Home == ssa.Frame || o.Home == ssa.Arguments }

func (s *selector) addressOf(dst mir.Reg, o *ssa.Object, offset int64) []mir.Inst {
	sum := mir.Inst{Op: mir.AddImmediate, Dst: dst, Src: [3]mir.Reg{dst}, Imm: offset, Object: o}
	switch isInside := 0 <= offset && offset < o.Size; {
	case isInFrame(o):
		sum.Src[0] = mir.SP
		return []mir.Inst{sum}
	case s.IsSmall(o) && isInside:
		sum.Src[0], sum.Relocation = mir.GP, "gp_rel"
		return []mir.Inst{sum}
	case strings.HasPrefix(o.Name, ".L") && isInside: // strings are many, and share an entry for each 64 KB
		page := fromTable(dst, o, "got_page")
		page.Imm, sum.Relocation = offset, "got_ofst"
		return []mir.Inst{page, sum}
	}
	list := []mir.Inst{fromTable(dst, o, "got_disp")}
	switch sum.Object = nil; {
	case offset == 0:
		return list
	case mir.FitsImmediate(offset):
		return append(list, sum)
	}
	return append(append(list, mir.Constant(mir.Scratch, offset)...), mir.Inst{Op: mir.Add, Dst: dst, Src: [3]mir.Reg{dst, mir.Scratch}})
}
