package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file lets array data flow match the accesses to a whole struct with those to its members.
//
//	z = in[i];                 writes z.re and z.im,
//	out[i] = z.re;      =>     so the read is covered, and z is private

// maxMembers bounds the parts into which one access is taken apart.
const maxMembers = 32

// byMembers returns a group with an access to each member in place of one to a struct, if the group has both kinds.
func byMembers(group []*access) []*access {
	isWhole := func(a *access) bool { return a.size > 0 && a.t != nil && a.t.Kind == ir.Struct && a.t.Size == a.size }
	i := slices.IndexFunc(group, isWhole)
	if i < 0 || !slices.ContainsFunc(group, func(a *access) bool { return a.size != group[i].size }) {
		return group
	}
	var parts []*access
	for _, a := range group {
		var members []ir.Field
		if isWhole(a) {
			members = membersOf(a.t, 0, nil)
		}
		if len(members) == 0 || len(members) > maxMembers {
			parts = append(parts, a)
			continue
		}
		for _, member := range members {
			part := *a
			part.origin = a.origin.Plus(member.Offset)
			part.size = member.Type.Size
			part.t = member.Type
			parts = append(parts, &part)
		}
	}
	return parts
}

// membersOf adds to a list the scalars and unions that make up a value at an offset. It stops once there are too many.
func membersOf(t *ir.Type, offset int64, list []ir.Field) []ir.Field {
	isIrregular := func(f *ir.Field) bool { return f.Bits > 0 || f.Type.Size <= 0 || f.Pointer || f.Allocatable }
	switch {
	case t.Kind == ir.Array && t.Elem.Size > 0:
		for at := int64(0); at < t.Size && len(list) <= maxMembers; at += t.Elem.Size {
			list = membersOf(t.Elem, offset+at, list)
		}
	case t.Kind == ir.Struct && !t.Union && len(t.Fields) > 0 && !slices.ContainsFunc(t.Fields, isIrregular):
		for _, f := range t.Fields {
			list = membersOf(f.Type, offset+f.Offset, list)
		}
	default:
		list = append(list, ir.Field{Type: t, Offset: offset})
	}
	return list
}

// containing returns the condition that a write, at one address whatever its loops do, stores all of a smaller target.
func (p *prover) containing(write, target *access) *sym.Cond {
	t := p.table
	if write.frame != nil || target.size <= 0 {
		return sym.False
	}
	offset := target.address(t).Sub(write.address(t))
	return t.And(write.guard, t.Between(sym.Int(0), offset, sym.Int(write.size-target.size)))
}

// meetInElement compares two members of the elements of one array. It is decided if they can meet only where their
// subscripts are equal, and then says whether they do.
func meetInElement(a, b location) (meet, decided bool) {
	apart := a.origin.Sub(b.origin)
	if len(a.dims) == 0 || !apart.IsConst() || !a.dims[0].stride.IsConst() {
		return false, false
	}
	// Neither may reach the other in a neighbouring element.
	if element := a.dims[0].stride.Const; apart.Const+a.size > element || b.size-apart.Const > element {
		return false, false
	}
	meet = -a.size < apart.Const && apart.Const < b.size
	b.origin, b.size = a.origin, a.size
	return meet, sameShape(a, b)
}
