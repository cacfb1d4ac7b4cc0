// Package mir holds MIPS IV instructions, from their selection until they are printed.
package mir

import (
	"math"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/machine"
)

// Inst is one instruction. A register that it does not have is [Zero].
type Inst struct {
	Op  *Opcode
	Dst Reg
	Src [3]Reg
	Imm int64
	// Object is what Imm is an offset in: under Relocation if that is set, or else in the frame.
	Object     *ssa.Object
	Relocation string
	// Passed holds the registers that a call or a return reads.
	Passed Set
	// Access is nil for a load of something that never changes.
	Access *ssa.Access
	Span   *ir.Span
	// Cycle is the instruction's place in a pipelined loop, from 1.
	Cycle int
}

// Phi chooses among registers by the predecessor that ran.
type Phi struct {
	Dst  Reg
	Args []Reg
}

// Block ends in a branch if it has several successors, and in a return if it ever
// does. A conditional branch is taken to the first.
type Block struct {
	Phis         []Phi
	Insts        []Inst
	Preds, Succs []*Block
	// Table maps the index of an indirect jump to a successor, and has the name of TableObject.
	Table       []int
	TableObject *ssa.Object
	// Loop is the innermost around the block, or nil.
	Loop *Loop
	// Frequency is how often the block runs in a call, and Chances holds that of each successor.
	// [Func.FillFrequencies] serves a block that was made without them.
	Frequency float64
	Chances   []float64
	// Notes are comments. IsScheduled is set if the order of Insts must stay.
	Notes       []string
	IsScheduled bool
	// Index is the position in the function, as of the last [Func.Number].
	Index int
}

// Loop is a natural loop.
type Loop struct {
	Header, Preheader   *Block
	Depth               int
	Innermost, HasCalls bool
	Source              *ssa.SourceLoop
	// MostTrips, if not 0, bounds the iterations.
	MostTrips int64
	// IsFallback is set if it runs only where the tests for a faster version have failed.
	IsFallback bool
}

// Func is a function. Its blocks are in the order in which they will be printed.
type Func struct {
	*ssa.Func
	Blocks []*Block
	Loops  []*Loop
	// Files gives the file of each virtual register.
	Files []File
	// Recipes say how to make a constant again, using no other register but [Scratch].
	Recipes map[Reg][]Inst
	// Pinned holds the registers of pipelined loops, which must be neither merged nor spilled.
	Pinned map[Reg]bool
	// OutgoingBytes is the room that calls need for their arguments.
	OutgoingBytes        int64
	MovesStack, HasCalls bool
}

// Outgoing stands, as the Object of an instruction, for the end of the room for arguments.
var Outgoing = &ssa.Object{Name: "outgoing"}

// NewReg returns a new virtual register.
func (f *Func) NewReg(file File) Reg {
	f.Files = append(f.Files, file)
	return FirstVirtual + Reg(len(f.Files)-1)
}

// FileOf returns the file of any register.
func (f *Func) FileOf(r Reg) File {
	if r.IsVirtual() {
		return f.Files[r-FirstVirtual]
	}
	return r.File()
}

// Move returns a copy from one register to another of its file.
func (f *Func) Move(dst, src Reg) Inst {
	if f.FileOf(dst) == Floats {
		return Inst{Op: MoveFloat, Dst: dst, Src: [3]Reg{src}}
	}
	return Inst{Op: Move, Dst: dst, Src: [3]Reg{src}}
}

// Number sets the index of each block.
func (f *Func) Number() {
	for i, b := range f.Blocks {
		b.Index = i
	}
}

// FillFrequencies gives each block that has none that of the block before it, allowing for their loops.
func (f *Func) FillFrequencies() {
	const trips = 8
	outsideLoops := 1.0
	for _, b := range f.Blocks {
		repeats := 1.0
		if b.Loop != nil {
			repeats = math.Pow(trips, float64(b.Loop.Depth))
		}
		if b.Frequency == 0 {
			b.Frequency = outsideLoops * repeats
		}
		outsideLoops = b.Frequency / repeats
	}
}

// Link adds an edge.
func (b *Block) Link(to *Block) { b.Succs, to.Preds = append(b.Succs, to), append(to.Preds, b) }

// End returns the index of the branch or the return that ends b, or else the number of its instructions.
func (b *Block) End() int {
	if n := len(b.Insts); n > 0 && b.Insts[n-1].Op.Class == machine.Branch && b.Insts[n-1].Op != Call {
		return n - 1
	}
	return len(b.Insts)
}

// IsMove reports whether the instruction only copies a register.
func (in *Inst) IsMove() bool { return in.Op == Move || in.Op == MoveFloat }

// IsLoad and IsStore report whether the instruction reads or writes memory.
func (in *Inst) IsLoad() bool { return in.Op.Class == machine.Load || in.Op.Class == machine.FloatLoad }
func (in *Inst) IsStore() bool {
	return in.Op.Class == machine.Store || in.Op.Class == machine.FloatStore
}

// Latency returns the cycles from the issue of in until user can take its result as its operand i.
func (in *Inst) Latency(p *machine.Pipeline, user *Inst, i int) int {
	latency := p.Timings[in.Op.Class].Latency
	switch {
	case i < user.Op.AddressOperands:
		return latency + p.AddressDelay
	case in.Op.Class == machine.FloatCompare && user.Op.Class < machine.FloatMove:
		return p.FlagDelay
	}
	return latency
}

// FitsImmediate reports whether n fits the signed 16 bits of an instruction.
func FitsImmediate(n int64) bool { return n == int64(int16(n)) }

// Constant returns instructions that put n in an integer register.
func Constant(dst Reg, n int64) []Inst {
	step := func(op *Opcode, imm int64) Inst { return Inst{Op: op, Dst: dst, Src: [3]Reg{dst}, Imm: imm} }
	var list []Inst
	switch {
	case FitsImmediate(n):
		return []Inst{{Op: AddImmediate, Dst: dst, Imm: n}}
	case n == int64(uint16(n)):
		return []Inst{{Op: OrImmediate, Dst: dst, Imm: n}}
	case n == int64(int32(n)):
		list = []Inst{{Op: LoadUpper, Dst: dst, Imm: n >> 16 & 0xffff}}
	case n == int64(uint32(n)) && n&0xffff == 0xffff:
		return append(Constant(dst, int64(int32(n))), step(ShiftLeft, 32), step(ShiftRight, 32))
	default:
		count := int64(16)
		for (n&^0xffff)>>count&1 == 0 {
			count++
		}
		list = append(Constant(dst, n>>count), step(ShiftLeft, count))
	}
	if n&0xffff != 0 {
		list = append(list, step(OrImmediate, n&0xffff))
	}
	return list
}
