package isel

import (
	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
)

// integerNames gives, for each operation, the instruction on registers and the one with an immediate, on 64 bits and then on 32.
var integerNames = map[ssa.Op][4]string{
	ssa.Add: {"daddu", "daddiu", "addu", "addiu"}, ssa.Sub: {"dsubu", "", "subu", ""},
	ssa.And: {"and", "andi", "and", "andi"}, ssa.Or: {"or", "ori", "or", "ori"}, ssa.Xor: {"xor", "xori", "xor", "xori"},
	ssa.Shl: {"dsllv", "dsll", "sllv", "sll"}, ssa.Shr: {"dsrav", "dsra", "srav", "sra"}, ssa.ShrU: {"dsrlv", "dsrl", "srlv", "srl"},
	ssa.Mul: {"dmult", "", "mult", ""}, ssa.Div: {"ddiv", "", "div", ""}, ssa.DivU: {"ddivu", "", "divu", ""},
	ssa.Rem: {"ddiv", "", "div", ""}, ssa.RemU: {"ddivu", "", "divu", ""},
}

var floatNames = map[ssa.Op]string{
	ssa.Add: "add", ssa.Sub: "sub", ssa.Mul: "mul", ssa.Div: "div", ssa.Neg: "neg", ssa.Abs: "abs", ssa.Sqrt: "sqrt",
	ssa.Recip: "recip", ssa.Rsqrt: "rsqrt", ssa.Madd: "madd", ssa.Msub: "msub", ssa.Nmsub: "nmsub",
}

func format(t ssa.Type) string {
	return [...]string{ssa.Int: "", ssa.Single: ".s", ssa.Double: ".d"}[t]
}

func (s *selector) value(v *ssa.Value) {
	switch v.Op {
	case ssa.SignExt, ssa.ZeroExt:
		s.extension(v)
	case ssa.Eq, ssa.Ne, ssa.Lt, ssa.Le, ssa.LtU, ssa.LeU:
		s.truthValue(v)
	case ssa.Convert, ssa.Reinterpret:
		s.conversion(v)
	case ssa.Select:
		s.conditionalMove(v)
	case ssa.ThreadKey:
		s.add(mir.Inst{Op: mir.AddImmediate, Dst: s.result(v), Src: [3]mir.Reg{mir.GP}, Object: v.Object, Relocation: "tlsgd"})
	case ssa.Param, ssa.Result:
		s.add(s.f.Move(s.result(v), mir.Reg(v.Aux)))
	case ssa.Load, ssa.Store:
		s.access(v)
	case ssa.Call:
		s.call(v)
	case ssa.Return:
		s.add(mir.Inst{Op: mir.JumpIndirect, Src: [3]mir.Reg{mir.ReturnAddress}, Passed: s.pass(v)})
	case ssa.Stack:
		s.add(s.f.Move(s.result(v), mir.SP))
	case ssa.SetStack:
		s.f.MovesStack = true
		s.add(s.f.Move(mir.SP, s.reg(v.Args[0])))
		s.add(mir.Inst{Op: mir.AddImmediate, Dst: s.result(v), Src: [3]mir.Reg{mir.SP}, Object: mir.Outgoing})
	case ssa.Fence:
		s.add(mir.Inst{Op: mir.Sync})
	default:
		if v.Type == ssa.Int {
			s.integer(v)
			return
		}
		var sources []mir.Reg
		for _, arg := range v.Args {
			sources = append(sources, s.reg(arg))
		}
		s.emit(floatNames[v.Op]+format(v.Type), s.result(v), sources...)
	}
}

// immediate returns the second operand of v as an instruction can hold it.
func immediate(v *ssa.Value) (n int64, fits bool) {
	switch n = v.Args[1].Aux; v.Op {
	case ssa.Add:
		fits = mir.FitsImmediate(n)
	case ssa.And, ssa.Or, ssa.Xor:
		fits = n == int64(uint16(n))
	case ssa.Shl, ssa.Shr, ssa.ShrU:
		if n, fits = n&63, true; v.Word {
			n &= 31
		}
	}
	return n, fits && v.Args[1].Op == ssa.Const
}

func (s *selector) integer(v *ssa.Value) {
	x, y, dst, all := v.Args[0], v.Args[1], s.result(v), integerNames[v.Op]
	names := all[:2]
	if v.Word {
		names = all[2:]
	}
	switch n, fits := immediate(v); {
	case v.Op == ssa.Add && x.Op == ssa.Addr && y.Op == ssa.Const && !v.Word && s.source.Loop == nil:
		s.f.Recipes[dst] = s.addressOf(dst, x.Object, y.Aux)
		s.block.Insts = append(s.block.Insts, s.f.Recipes[dst]...)
	case fits:
		s.emitImmediate(names[1], dst, s.reg(x), n)
	case v.Op == ssa.Xor && y.IsInt(-1):
		s.emit("nor", dst, s.reg(x), mir.Zero)
	case v.Op < ssa.Mul || v.Op > ssa.RemU:
		s.emit(names[0], dst, s.reg(x), s.reg(y))
	default:
		if v.MayTrap() {
			s.emit("teq", mir.Zero, s.reg(y))
		}
		half := "mflo"
		if v.Op == ssa.Rem || v.Op == ssa.RemU {
			half = "mfhi"
		}
		s.emit(half, dst, s.emit(names[0], s.f.NewReg(mir.Products), s.reg(x), s.reg(y)))
	}
}

func (s *selector) extension(v *ssa.Value) {
	x, dst, unused := s.reg(v.Args[0]), s.result(v), 64-8*v.Aux
	switch {
	case v.Op == ssa.ZeroExt && v.Aux <= 2:
		s.emitImmediate("andi", dst, x, 1<<(8*v.Aux)-1)
	case v.Op == ssa.ZeroExt:
		s.emitImmediate("dsrl", dst, s.emitImmediate("dsll", s.temp(), x, unused), unused)
	case v.Aux == 4:
		s.emitImmediate("sll", dst, x, 0)
	default:
		s.emitImmediate("dsra", dst, s.emitImmediate("dsll", s.temp(), x, unused), unused)
	}
}

func (s *selector) conversion(v *ssa.Value) {
	from, x, dst := v.Args[0].Type, s.reg(v.Args[0]), s.result(v)
	isWord, mover, size := v.Word || v.Op == ssa.Reinterpret && (from == ssa.Single || v.Type == ssa.Single), "d", ".l"
	if isWord {
		mover, size = "", ".w"
	}
	switch {
	case from == v.Type:
		s.add(s.f.Move(dst, x))
	case v.Op == ssa.Reinterpret && from == ssa.Int:
		s.emit(mover+"mtc1", dst, x)
	case v.Op == ssa.Reinterpret:
		s.emit(mover+"mfc1", dst, x)
	case from == ssa.Int:
		s.emit("cvt"+format(v.Type)+".l", dst, s.emit("dmtc1", s.f.NewReg(mir.Floats), x))
	case v.Type == ssa.Int:
		s.emit(mover+"mfc1", dst, s.emit("trunc"+size+format(from), s.f.NewReg(mir.Floats), x))
	default:
		s.emit("cvt"+format(v.Type)+format(from), dst, x)
	}
}

// isIndexed reports whether a load or a store takes its address as the sum of two registers.
func isIndexed(v *ssa.Value) bool {
	sum := v.Args[0]
	isSum := sum.Op == ssa.Add && !sum.Word && sum.Block.Loop == v.Block.Loop
	isStep := isSum && sum.Args[1].Op == ssa.Const && mir.FitsImmediate(sum.Args[1].Aux)
	return v.Held().Type.IsFloat() && v.Aux == 0 && isSum && !isStep
}

func loadName(t ssa.Type, a *ssa.Access) string {
	if t.IsFloat() {
		return [...]string{ssa.Single: "lwc1", ssa.Double: "ldc1"}[t]
	}
	name := [...]string{1: "lb", 2: "lh", 4: "lw", 8: "ld"}[a.Size]
	if a.Unsigned {
		name += "u"
	}
	return name
}

func (s *selector) access(v *ssa.Value) {
	base, name := v.Args[0], loadName(v.Held().Type, v.Access)
	in := mir.Inst{Imm: v.Aux, Access: v.Access}
	if v.Op == ssa.Store {
		if name = "s" + name[1:]; v.Access.Unsigned {
			name = name[:2]
		}
	}
	switch far := (v.Aux + 1<<15) &^ 0xffff; {
	case isIndexed(v):
		name, in.Src[0], in.Src[1] = name[:2]+"x"+name[2:], s.reg(base.Args[0]), s.reg(base.Args[1])
	case base.Op == ssa.Addr && isInFrame(base.Object):
		in.Src[0], in.Object = mir.SP, base.Object
	case base.Op == ssa.Addr && s.IsSmall(base.Object) && 0 <= v.Aux && v.Aux < base.Object.Size:
		in.Src[0], in.Object, in.Relocation = mir.GP, base.Object, "gp_rel"
	case base.Block == nil:
		in.Src[0], in.Imm = s.constant(base, far), v.Aux-far
	case far != 0:
		in.Src[0], in.Imm = s.emit("daddu", s.temp(), s.reg(base), s.constant(s.f.Int(far), 0)), v.Aux-far
	default:
		in.Src[0] = s.reg(base)
	}
	if in.Op = mir.Named(name); v.Op == ssa.Store {
		in.Src[in.Op.AddressOperands] = s.reg(v.Args[1])
	} else {
		in.Dst = s.result(v)
	}
	s.add(in)
}

// pass puts the arguments of a call or a return in their places, and returns the registers among those.
func (s *selector) pass(v *ssa.Value) (registers mir.Set) {
	for i, to := range v.Passing.Places {
		if arg := v.Args[i]; to.Size > 0 {
			access := &ssa.Access{Size: to.Size, Object: mir.Outgoing}
			s.add(mir.Inst{Op: mir.Named("s" + loadName(arg.Type, access)[1:]), Src: [3]mir.Reg{mir.SP, s.reg(arg)}, Imm: to.Offset, Access: access})
			s.f.OutgoingBytes = max(s.f.OutgoingBytes, to.Offset+8)
		}
	}
	for i, to := range v.Passing.Places {
		if to.Size == 0 {
			s.moveTo(mir.Reg(to.Register), v.Args[i])
			registers = registers.With(mir.Reg(to.Register))
		}
	}
	return registers
}

func (s *selector) call(v *ssa.Value) {
	passed := s.pass(v)
	switch o := v.Object; {
	case o == nil:
		s.moveTo(mir.CallTarget, v.Args[len(v.Args)-1])
	case s.Inner[o] != nil:
		s.add(fromTable(mir.CallTarget, s.Inner[o], "got_disp"))
	case o.Exported:
		s.add(fromTable(mir.CallTarget, o, "call16"))
	default:
		s.add(fromTable(mir.CallTarget, o, "got_disp"))
	}
	s.add(mir.Inst{Op: mir.Call, Src: [3]mir.Reg{mir.CallTarget}, Passed: passed})
	if s.f.HasCalls, s.calls, s.lastTest = true, s.calls+1, nil; v.Type != ssa.Void && s.uses[v.ID] > 0 {
		s.add(s.f.Move(s.result(v), mir.Reg(v.Passing.Result)))
	}
}
