package pointsto

import "github.com/restructure/restructure/parse/ir"

// This file is the model of memory: blocks, places in them, and what arithmetic does to a place.

const (
	pointerSize = 8
	// endless is a width that reaches the end of any block.
	endless = 1 << 40
)

// block is a variable, a routine, or all that one call of an allocator returns.
type block struct {
	routine *ir.Routine
	// written holds what the stores into each range of bytes may put there, and read what each load may find.
	written, read []cell
	// isExposed is set if a pointer from code out of sight may point into the block. If it has
	// escaped, that code may also read and write the pointers in it.
	isExposed, hasEscaped bool
	// isStored is set if a pointer into it may be kept in memory.
	isStored bool
	// isRecast is set if a pointer into one of its member arrays is cast to lead out of that.
	isRecast bool
}

// cell is a range of a block's bytes and the pointers in it.
type cell struct {
	bytes
	// isFresh is set for what fresh stores put there.
	isFresh bool
	*node
}

// bytes stands for the offsets start + k*period + [0, width), for every integer k.
type bytes struct{ start, width, period int64 }

var allBytes = bytes{width: 1, period: 1}

func (a bytes) meets(b bytes) bool {
	period := gcd(a.period, b.period)
	if period == 0 {
		return a.start < b.start+b.width && b.start < a.start+a.width
	}
	ahead := modulo(b.start-a.start, period)
	return ahead < a.width || period-ahead < b.width
}

// place is where a pointer may point. It has a width if it is somewhere in an array that is a
// member of a struct, which arithmetic does not leave.
//
//	&s[i].mass                 the offset of mass, with the size of the struct for its period
//	s->velocity + k            the offset of velocity, with its size for the width
type place struct {
	block *block
	bytes
}

// covering returns the bytes that an access of some size at the place may touch.
func (p place) covering(size int64) bytes {
	if p.width == 0 {
		p.width = size
	}
	return p.bytes
}

// move is what an expression does to a pointer. The zero move copies it.
type move struct {
	// offset is added, and any multiple of stride.
	offset, stride int64
	// array, if not 0, is the size of the member array that the pointer now stays in.
	array int64
	// leavesArray is set for a cast, which may lead from a member back to its struct.
	leavesArray bool
}

// anywhere leads to any byte of the block, or of the member array.
var anywhere = move{stride: 1}

func (m move) applied(p place) place {
	switch {
	case p.width > 0 && m.leavesArray:
		return place{p.block, bytes{period: 1}}
	case p.width > 0:
		return p
	}
	p.start += m.offset
	p.period = gcd(p.period, m.stride)
	p.width = m.array
	if p.period > 0 {
		p.start = modulo(p.start, p.period)
	}
	return p
}

// toField returns the move from a struct to one of its fields.
func toField(whole *ir.Type, field *ir.Field) move {
	m := move{offset: field.Offset}
	if field.Type.Kind != ir.Array || whole.Union {
		return m
	}
	m.array = field.Type.Size
	if isLast := len(whole.Fields) == 0 || whole.Fields[len(whole.Fields)-1] == field; isLast || m.array == 0 {
		m.array = endless // the array may run on past the struct
	}
	return m
}

// overElements returns the move by any number of elements of a type.
func overElements(t *ir.Type) move { return move{stride: max(t.Element().Size, 1)} }

// carries reports whether a value of a type may be a pointer, or a byte of one.
func carries(t *ir.Type) bool {
	switch t.Kind {
	case ir.Pointer, ir.Function, ir.Unknown:
		return true
	case ir.Integer:
		return t.Size == 1 || t.Size >= pointerSize
	}
	return false
}

// carryingParts returns the ranges of a value's bytes that may hold pointers. An array or a union is one range.
func carryingParts(t *ir.Type) (parts []bytes) {
	whole := []bytes{{width: sizeOf(t)}}
	switch {
	case carries(t), t.Kind == ir.Struct && (t.Union || t.Size == 0):
		return whole
	case t.Kind == ir.Array && len(carryingParts(t.Elem)) > 0:
		return whole
	}
	for _, field := range t.Fields {
		for _, part := range carryingParts(field.Type) {
			part.start += field.Offset
			parts = append(parts, part)
		}
	}
	return parts
}

func sizeOf(t *ir.Type) int64 {
	if t.Size == 0 {
		return endless
	}
	return t.Size
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func modulo(a, b int64) int64 { return (a%b + b) % b }
