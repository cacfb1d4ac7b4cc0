package mir

import (
	"strings"

	"github.com/restructure/restructure/transform/machine"
)

// Opcode is a kind of instruction.
type Opcode struct {
	Name string
	// Operands is a template: D is the result, A, B and C are the sources, I is the immediate and L the label.
	Operands string
	Class    machine.Class
	// AddressOperands counts the first sources that make up an address.
	AddressOperands int
	// IsTied is set if the last source is the old value of the result, in the same register.
	IsTied bool
}

// families lists the instructions that we use, all of which MIPS IV has.
var families = []struct {
	class           machine.Class
	operands, names string
}{
	{machine.Nop, "", "nop sync"},
	{machine.ALU, "D,A,B", "addu daddu subu dsubu and or xor nor slt sltu"},
	{machine.ALU, "D,A,I", "addiu daddiu andi ori xori slti sltiu"},
	{machine.ALU, "D,A", "move"},
	{machine.ALU, "D,I", "lui"},
	{machine.ALU, "A,$0,7", "teq"},
	{machine.Shift, "D,A,B", "sllv dsllv srav dsrav srlv dsrlv"},
	{machine.Shift, "D,A,I", "sll dsll sra dsra srl dsrl"},
	{machine.CondMove, "D,A,B", "movn movz movt movf"},
	{machine.Branch, "L", "b"},
	{machine.Branch, "A,B,L", "beq bne"},
	{machine.Branch, "A,L", "bltz bgez blez bgtz bc1t bc1f"},
	{machine.Branch, "A", "jr jalr"},
	{machine.Load, "D,I(A)", "lb lbu lh lhu lw lwu ld"},
	{machine.Store, "B,I(A)", "sb sh sw sd"},
	{machine.Multiply, "A,B", "mult"},
	{machine.MultiplyLong, "A,B", "dmult"},
	{machine.Divide, "$0,A,B", "div divu"},
	{machine.DivideLong, "$0,A,B", "ddiv ddivu"},
	{machine.FromHiLo, "D", "mflo mfhi"},
	{machine.ToFloat, "A,D", "mtc1 dmtc1"},
	{machine.FromFloat, "D,A", "mfc1 dmfc1"},
	{machine.FloatLoad, "D,I(A)", "lwc1 ldc1"},
	{machine.FloatLoad, "D,B(A)", "lwxc1 ldxc1"},
	{machine.FloatStore, "B,I(A)", "swc1 sdc1"},
	{machine.FloatStore, "C,B(A)", "swxc1 sdxc1"},
	{machine.FloatMove, "D,A", "mov.d neg.s neg.d abs.s abs.d"},
	{machine.FloatMove, "D,A,B", "movn.s movn.d movz.s movz.d movt.s movt.d movf.s movf.d"},
	{machine.FloatCompare, "D,A,B", "c.eq.s c.eq.d c.lt.s c.lt.d c.le.s c.le.d"},
	{machine.FloatAdd, "D,A,B", "add.s add.d sub.s sub.d"},
	{machine.FloatAdd, "D,A", "cvt.s.d cvt.d.s cvt.s.l cvt.d.l trunc.w.s trunc.w.d trunc.l.s trunc.l.d"},
	{machine.FloatMultiply, "D,A,B", "mul.s mul.d"},
	{machine.Madd, "D,C,A,B", "madd.s madd.d msub.s msub.d nmsub.s nmsub.d"},
	{machine.DivideSingle, "D,A,B", "div.s"}, {machine.DivideDouble, "D,A,B", "div.d"},
	{machine.SqrtSingle, "D,A", "sqrt.s"}, {machine.SqrtDouble, "D,A", "sqrt.d"},
	{machine.RecipSingle, "D,A", "recip.s"}, {machine.RecipDouble, "D,A", "recip.d"},
	{machine.RsqrtSingle, "D,A", "rsqrt.s"}, {machine.RsqrtDouble, "D,A", "rsqrt.d"},
}

var opcodes = func() map[string]*Opcode {
	table := map[string]*Opcode{}
	for _, family := range families {
		for name := range strings.FieldsSeq(family.names) {
			op := &Opcode{Name: name, Operands: family.operands, Class: family.class}
			op.AddressOperands = strings.Count(op.Operands, "(A)") + strings.Count(op.Operands, "B(A)")
			op.IsTied, table[name] = strings.HasPrefix(name, "mov") && op.Operands == "D,A,B", op
		}
	}
	return table
}()

// Named returns the opcode of a mnemonic.
func Named(name string) *Opcode {
	op := opcodes[name]
	if op == nil {
		panic("no instruction is called " + name)
	}
	return op
}

// The opcodes that several passes make or look for.
var (
	Nop, Sync, Move, MoveFloat              = Named("nop"), Named("sync"), Named("move"), Named("mov.d")
	Add, Subtract, AddImmediate             = Named("daddu"), Named("dsubu"), Named("daddiu")
	OrImmediate, LoadUpper                  = Named("ori"), Named("lui")
	ShiftLeft, ShiftRight                   = Named("dsll"), Named("dsrl")
	Load, Store, LoadFloat, StoreFloat      = Named("ld"), Named("sd"), Named("ldc1"), Named("sdc1")
	Jump, JumpIndirect, Call, BranchUnequal = Named("b"), Named("jr"), Named("jalr"), Named("bne")
)

// Opposite returns the branch that is taken when op is not.
func (op *Opcode) Opposite() *Opcode {
	pairs := [...]string{"beq", "bne", "bltz", "bgez", "blez", "bgtz", "bc1t", "bc1f"}
	for i, name := range pairs {
		if name == op.Name {
			return Named(pairs[i^1])
		}
	}
	return nil
}
