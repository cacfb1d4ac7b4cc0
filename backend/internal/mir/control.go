package mir

import "github.com/restructure/restructure/transform/machine"

// ReadStatus and WriteStatus move the floating-point status register. No operand shows that other
// instructions use it, so they belong in a block of their own that is marked as scheduled.
var (
	ReadStatus  = &Opcode{Name: "cfc1", Operands: "D,$31", Class: machine.FromFloat}
	WriteStatus = &Opcode{Name: "ctc1", Operands: "A,$31", Class: machine.ToFloat}
)

// InvalidFlag is the bit of that register which an ordering of a NaN sets.
const InvalidFlag = 0x40
