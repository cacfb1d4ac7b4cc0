// Package ssa is the back end's form of a program: functions in static single
// assignment form, and the data that they name.
//
// There is one integer type, as wide as a register. A narrower value is always
// kept extended as the n64 ABI has it: by its own sign if it is under 32 bits,
// and by bit 31 otherwise, even if it is unsigned.
package ssa

import (
	"math"

	"github.com/restructure/restructure/parse/ir"
)

// Type is the kind of register that holds a value.
type Type uint8

const (
	Void Type = iota
	Int
	Single
	Double
)

// IsFloat reports whether t lives in a floating-point register.
func (t Type) IsFloat() bool { return t >= Single }

// Op is an operation. Arithmetic and comparisons serve every type.
type Op uint8

const (
	// Const and Addr stand in no block, and are available everywhere.
	Const Op = iota // Aux holds the bits
	Addr            // of Object
	Phi

	Add
	Sub
	Mul
	Div
	DivU
	Rem
	RemU
	And
	Or
	Xor
	Shl
	Shr
	ShrU
	SignExt // of the low Aux bytes
	ZeroExt
	Eq // comparisons give 0 or 1
	Ne
	Lt
	Le
	LtU
	LeU
	Neg
	Abs
	Sqrt
	Recip
	Rsqrt
	Madd        // Args[0]*Args[1] + Args[2]
	Msub        // Args[0]*Args[1] - Args[2]
	Nmsub       // the negation of Msub
	Convert     // to Type, from a signed integer or towards zero
	Reinterpret // the same bits in another register
	Select      // Args[1] if Args[0] is not zero, else Args[2]
	ThreadKey   // what __tls_get_addr needs to find Object

	Param    // the register Aux on entry
	Load     // from Args[0]+Aux
	Store    // Args[1] at Args[0]+Aux
	Call     // of Object, or else of the last argument; the value is the first result
	Result   // the register Aux after the Call just before
	Return   // ends a block that has no successor
	Stack    // the stack pointer
	SetStack // moves the stack pointer to Args[0]; the value is the lowest free address
	Fence
)

// Register numbers the integer registers from 0 and the floating-point ones from [F0].
type Register = int64

// F0 is the number of the first floating-point register.
const F0 Register = 32

// Value is an operation and its result.
type Value struct {
	ID   int
	Op   Op
	Type Type
	// Word makes an integer operation one on 32 bits. Of a comparison it only says that the operands have no more.
	Word bool
	// NoWrap lets analysis assume that the signed result is exact.
	NoWrap bool
	Aux    int64
	Args   []*Value
	Block  *Block
	Object *Object
	Access *Access
	// Pointee is set on the address of a dummy argument as it is received, if that is an object of its own.
	Pointee *Object
	// Passing places the arguments of a Call or a Return.
	Passing *Passing
	Span    *ir.Span

	replacement *Value
}

// Passing says where values go.
type Passing struct {
	Places []Place
	// Result is the register of a call's first result.
	Result Register
	// Pure calls depend on their arguments alone, and have one result.
	Pure bool
}

// Place is a register or, if Size is set, that many bytes at Offset from the stack pointer.
type Place struct {
	Register     Register
	Offset, Size int64
}

// IsComparison reports whether op gives a truth value.
func (op Op) IsComparison() bool { return Eq <= op && op <= LeU }

// IsCommutative reports whether the two operands may be exchanged.
func (op Op) IsCommutative() bool {
	return op == Add || op == Mul || op == And || op == Or || op == Xor || op == Eq || op == Ne
}

// IsPure reports whether v depends on its arguments alone.
func (v *Value) IsPure() bool {
	return Add <= v.Op && v.Op <= ThreadKey || v.Op == Call && v.Passing.Pure
}

// MayTrap reports whether v is an integer division that may be by zero.
func (v *Value) MayTrap() bool {
	return v.Type == Int && Div <= v.Op && v.Op <= RemU && (v.Args[1].Op != Const || v.Args[1].Aux == 0)
}

// HasEffect reports whether v must run even if nothing uses it.
func (v *Value) HasEffect() bool {
	return v.Writes() || v.Op == Return || v.Op == SetStack || v.Op == Load && v.Access.Volatile
}

// Writes reports whether v may change memory.
func (v *Value) Writes() bool {
	return v.Op == Store || v.Op == Fence || v.Op == Call && !v.Passing.Pure
}

// IsInt reports whether v is the integer constant n.
func (v *Value) IsInt(n int64) bool { return v.Op == Const && v.Type == Int && v.Aux == n }

// Float returns the value of a floating-point constant.
func (v *Value) Float() float64 {
	if v.Type == Single {
		return float64(math.Float32frombits(uint32(v.Aux)))
	}
	return math.Float64frombits(uint64(v.Aux))
}

// ReplaceBy makes w stand for v. Uses change at the next [Func.Resolve].
func (v *Value) ReplaceBy(w *Value) {
	if w = w.Current(); w != v {
		v.replacement = w
	}
}

// Current returns what now stands for v.
func (v *Value) Current() *Value {
	for v.replacement != nil {
		v = v.replacement
	}
	return v
}

// ResolveArgs applies pending replacements to the arguments of v.
func (v *Value) ResolveArgs() {
	for i, arg := range v.Args {
		v.Args[i] = arg.Current()
	}
}
