package mir

import (
	"fmt"
	"iter"
	"math/bits"
)

// Reg is a register of the machine or, from [FirstVirtual] on, one that is yet to be given one.
type Reg int32

const (
	Zero Reg = 0
	// Scratch is kept from the allocator, for sequences that are made after it.
	Scratch       Reg = 1
	CallTarget    Reg = 25
	GP            Reg = 28
	SP            Reg = 29
	FramePointer  Reg = 30
	ReturnAddress Reg = 31
	F0            Reg = 32
	FirstFlag     Reg = 64
	HiLo          Reg = 72
	FirstVirtual  Reg = 73
)

// File is a kind of register.
type File uint8

const (
	Integers File = iota
	Floats
	Flags
	Products
	NumFiles
)

// First returns the lowest register of a file.
func (file File) First() Reg { return [...]Reg{Zero, F0, FirstFlag, HiLo}[file] }

// Allocatable returns the registers of a file that values may have, as bits from its first.
func (file File) Allocatable() uint32 { return [...]uint32{0x43fffffc, 0xffffffff, 0xff, 1}[file] }

// Preserved returns those that a call leaves as they were.
func (file File) Preserved() uint32 { return [...]uint32{0x40ff0000, 0xff000000, 0, 0}[file] }

// IsVirtual reports whether r is not a register of the machine.
func (r Reg) IsVirtual() bool { return r >= FirstVirtual }

// File returns the file of a register of the machine.
func (r Reg) File() File {
	switch {
	case r < F0:
		return Integers
	case r < FirstFlag:
		return Floats
	case r < HiLo:
		return Flags
	}
	return Products
}

func (r Reg) String() string {
	if r.IsVirtual() {
		return fmt.Sprintf("v%d", r-FirstVirtual)
	}
	return machineNames[r]
}

var machineNames = func() (names [FirstVirtual]string) {
	for r := range FirstVirtual {
		names[r] = fmt.Sprintf("$%s%d", [...]string{"", "f", "fcc", "hilo"}[r.File()], r-r.File().First())
	}
	return names
}()

// Set holds integer and floating-point registers of the machine.
type Set uint64

// CallerSaved holds the registers that a call may change.
const CallerSaved Set = 0x00ffffff_8300fffe

// With adds a register, if it is one that a set can hold.
func (s Set) With(r Reg) Set {
	if r <= Zero || r >= FirstFlag {
		return s
	}
	return s | 1<<r
}

// Has reports whether r is in s.
func (s Set) Has(r Reg) bool { return r < FirstFlag && s>>r&1 != 0 }

// In returns the part of s in a file, as bits from its first.
func (s Set) In(file File) uint32 { return uint32(s >> file.First()) }

// All yields the registers from the lowest up.
func (s Set) All() iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for s != 0 && yield(Reg(bits.TrailingZeros64(uint64(s)))) {
			s &= s - 1
		}
	}
}
