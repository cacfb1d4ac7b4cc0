package enable

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file takes addresses apart, for the passes that turn references through a pointer into subscripts.

// address is a pointer's value: &a[i] - k starts from a, and moves by +i and -k.
type address struct {
	start ir.Expr
	moves []move
	// steps is set if working it out changes the start, as p++ does.
	steps bool
}

type move struct {
	op ir.Op
	by ir.Expr
}

func addressOf(value ir.Expr) address {
	switch e := ir.Bare(value).(type) {
	case *ir.Binary:
		if (e.Op == ir.Add || e.Op == ir.Sub) && e.X.Type().Kind == ir.Pointer {
			return addressOf(e.X).moved(move{e.Op, e.Y})
		}
	case *ir.Update:
		a := addressOf(e.Target)
		a.steps = true
		return a
	case *ir.AddressOf:
		if element, ok := ir.Bare(e.X).(*ir.Index); ok {
			return addressOf(element.Base).moved(move{ir.Add, element.Subs[0]})
		}
	case *ir.Convert:
		if e.Implicit && isSameElement(e.T.Elem, e.X.Type().Elem) {
			return addressOf(e.X)
		}
	}
	return address{start: ir.Bare(value)}
}

func (a address) moved(moves ...move) address {
	a.moves = slices.Concat(a.moves, moves)
	return a
}

// variable returns the one that the address starts from, or nil.
func (a address) variable() *ir.Var { return ir.VarOf(a.start) }

// offset adds up the moves, in the 64 bits in which a pointer would.
func (a address) offset() ir.Expr {
	offset := ir.NewInt(0, ir.Int32)
	for _, m := range a.moves {
		soFar, isNumber := ir.Literal(offset)
		by, isLiteral := ir.Literal(m.by)
		switch wide := ir.NewConvert(offset, ir.Int64); {
		case isNumber && soFar == 0 && m.op == ir.Add:
			offset = m.by
		case isLiteral && m.op == ir.Add:
			offset = ir.Offset(wide, by)
		case m.by.Type().Unsigned:
			offset = ir.NewBinary(m.op, wide, ir.NewConvert(m.by, ir.Int64))
		default:
			offset = ir.NewBinary(m.op, wide, build.Promoted(m.by, ir.Int64))
		}
	}
	return offset
}

// referenced returns the address of what *p or p[i] refers to, if e is one of those.
func referenced(e ir.Expr) (a address, ok bool) {
	switch e := e.(type) {
	case *ir.Deref:
		return addressOf(e.X), true
	case *ir.Index:
		return addressOf(e.Base).moved(move{ir.Add, e.Subs[0]}), e.Base.Type().Kind == ir.Pointer
	}
	return address{}, false
}

// asElement spells *p, p[i] or p->x as an element of an array. rebased says where an address leads, in terms of that
// array. The result is nil for any other expression, and where rebased does not know.
func asElement(e ir.Expr, rebased func(address) (address, bool)) ir.Expr {
	if member, ok := e.(*ir.Member); ok {
		if element := asElement(member.Base, rebased); element != nil {
			return &ir.Member{Typed: ir.Typed{T: member.T}, Base: element, Field: member.Field}
		}
	}
	a, ok := referenced(e)
	if ok {
		a, ok = rebased(a)
	}
	if !ok {
		return nil
	}
	return &ir.Index{Typed: ir.Typed{T: e.Type()}, Base: a.start, Subs: []ir.Expr{a.offset()}}
}

// Rebased spells a reference through a pointer as an element of the array that the pointer's value leads into.
// It returns nil unless e is such a reference, and values has that value.
func Rebased(e ir.Expr, values map[*ir.Var]ir.Expr) ir.Expr {
	return asElement(e, func(a address) (address, bool) {
		value := values[a.variable()]
		if value == nil {
			return a, false
		}
		own := addressOf(value)
		isTable := ir.Is[*ir.Ref](own.start) || ir.Is[*ir.Index](own.start) || ir.Is[*ir.Member](own.start)
		return own.moved(a.moves...), isTable && !a.steps && isSameElement(own.start.Type().Elem, a.start.Type().Elem)
	})
}

// followedPointer returns the variable p of *p++, p[i].x and the like, or nil.
func followedPointer(e ir.Expr) *ir.Var {
	if a, ok := referenced(ir.Bare(e)); ok {
		return a.variable()
	}
	switch e := ir.Bare(e).(type) {
	case *ir.Member:
		return followedPointer(e.Base)
	case *ir.Index:
		return followedPointer(e.Base)
	}
	return nil
}

// isSameElement reports whether arrays of two types, which may be nil, are laid out alike.
func isSameElement(a, b *ir.Type) bool {
	if a == nil || b == nil || !ir.SameScalar(a, b) || a.Size <= 0 || a.Volatile != b.Volatile {
		return false
	}
	return a.IsArithmetic() || a.Kind == ir.Struct && slices.Equal(a.Fields, b.Fields) || isSameElement(a.Elem, b.Elem)
}
