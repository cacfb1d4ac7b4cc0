package ssa

import (
	"math/bits"

	"github.com/restructure/restructure/parse/ir"
)

// Home says where an [Object] is.
type Home uint8

const (
	// Frame objects belong to one call of a function.
	Frame Home = iota
	// Arguments is the area of the caller's stack that holds the ninth argument and those after it.
	Arguments
	// External objects are defined elsewhere.
	External
	Data
	// Common objects are merged by the linker, which takes the largest.
	Common
	Code
	// Borrowed objects are reached through a pointer that has no alias.
	Borrowed
)

// Object is a block of memory, or a function as the target of calls.
type Object struct {
	Name        string
	Home        Home
	Size, Align int64
	// Escapes is set if a pointer of unknown origin, or a call, may reach the object.
	Escapes bool

	Exported, Weak, ReadOnly, PerThread bool
	// NoInline is set for a function whose calls must stay calls.
	NoInline bool
	// Contents lists the initial bytes by rising offset; the rest are zero.
	Contents []Chunk
	Func     *Func
}

// Alignment is that of an object which this module lays out.
// It is GCC's, on which programs rely that point into packed structs.
func (o *Object) Alignment() int64 {
	return max(o.Align, 1<<min(bits.Len64(uint64(max(o.Size, 1)))-1, 3))
}

// Chunk is Count copies of some bytes or, with Target set, of the address Addend bytes into that.
type Chunk struct {
	Offset, Count int64
	Bytes         string
	Target        *Object
	Addend        int64
}

// Size returns the bytes of one copy.
func (c Chunk) Size() int64 {
	if c.Target != nil {
		return 8
	}
	return int64(len(c.Bytes))
}

// Module is what becomes one file of assembly.
type Module struct {
	Funcs []*Func
	// Objects holds all but those of a function's own.
	Objects []*Object
	// Aliases gives further names to objects.
	Aliases                   []Alias
	Constructors, Destructors []*Object
	// RunsStack is set if some function puts code in its frame.
	RunsStack bool
}

// Alias makes Name another symbol for the Target.
type Alias struct {
	Name   *Object
	Target string
}

// Access describes a load or a store.
type Access struct {
	Size int64
	// Unsigned values of under 32 bits are extended with zeros.
	Unsigned, Volatile bool
	// IsPlaceholder marks a store that only says where a variable's old value ends. It need not be made.
	IsPlaceholder bool
	// Object is nil if the address is of unknown origin.
	Object *Object
	// Class, if not 0, stands for a type: of C if it is positive, and of Fortran if negative.
	// A load never reads what was stored with another class of its language.
	Class int
	// Loop is the innermost loop of the source around a reference to an array
	// element, and Order the reference's position in it.
	Loop  *SourceLoop
	Order int
	// Part, if set, stands for memory that no other Part overlaps within one run of the loop Scope.
	Part  *Object
	Scope *SourceLoop
}

// SourceLoop is what is known of a loop from its source.
type SourceLoop struct {
	Span    ir.Span
	Routine string
	// IsCold is set if a plan has seen next to no time spent in the loop. So it is for a copy
	// that runs a few iterations at one end, and IsEdge too.
	IsCold, IsEdge bool
	// Lanes, if set, returns the least number of iterations between two
	// references that conflict against the order of the text; 0 if none do.
	Lanes func() int64
}

// Apart reports whether two accesses never overlap, whatever their addresses.
func (a *Access) Apart(b *Access) bool {
	return a.InOtherObject(b) || a.Class*b.Class > 0 && a.Class != b.Class
}

// InOtherObject is Apart without regard to types. It is the test for a store
// that follows a, since a store may give allocated memory a new type.
func (a *Access) InOtherObject(b *Access) bool {
	x, y := a.Object, b.Object
	switch {
	case x != nil && y != nil:
		return x != y
	case x != nil && (!x.Escapes || x.ReadOnly), y != nil && (!y.Escapes || y.ReadOnly):
		return true
	}
	return false
}

// InOtherPart reports whether two accesses are known never to overlap within one run of a loop.
func (a *Access) InOtherPart(b *Access, loop *SourceLoop) bool {
	return loop != nil && a.Scope == loop && b.Scope == loop && a.Part != nil && b.Part != nil && a.Part != b.Part
}

// IsHidden reports whether no call can change what a reads.
func (a *Access) IsHidden() bool { return a.Object != nil && (!a.Object.Escapes || a.Object.ReadOnly) }

// MayOverlap reports whether v, which is a load, a store, a call or a fence, may
// touch what the load or store w touches. Both take their addresses at the same time.
func (v *Value) MayOverlap(w *Value) bool {
	switch {
	case v.Access == nil:
		return !w.Access.IsHidden()
	case v.Args[0] == w.Args[0]:
		return v.Aux < w.Aux+w.Access.Size && w.Aux < v.Aux+v.Access.Size
	}
	return !v.Access.Apart(w.Access)
}

// MayOverlapIn is MayOverlap for two that are in one run of a loop, which may be nil.
func (v *Value) MayOverlapIn(loop *SourceLoop, w *Value) bool {
	return v.MayOverlap(w) && (v.Access == nil || !v.Access.InOtherPart(w.Access, loop))
}

// Held returns the value that a load or a store leaves at its address.
func (v *Value) Held() *Value {
	if v.Op == Store {
		return v.Args[1]
	}
	return v
}

// SameForm reports whether two loads or stores hold their values in the same way.
func (v *Value) SameForm(w *Value) bool {
	return v.Held().Type == w.Held().Type && v.Access.Size == w.Access.Size && v.Access.Unsigned == w.Access.Unsigned &&
		!v.Access.Volatile && !w.Access.Volatile
}

// SameCell reports whether two loads or stores have one address and one form.
func (v *Value) SameCell(w *Value) bool {
	return v.Args[0] == w.Args[0] && v.Aux == w.Aux && v.SameForm(w)
}

// Merged describes an access that stands for both a and b.
func (a *Access) Merged(b *Access) *Access {
	both := &Access{Size: a.Size, Unsigned: a.Unsigned}
	if a.Object == b.Object {
		both.Object = a.Object
	}
	if a.Class == b.Class {
		both.Class = a.Class
	}
	if a.Part == b.Part && a.Scope == b.Scope {
		both.Part, both.Scope = a.Part, a.Scope
	}
	return both
}
