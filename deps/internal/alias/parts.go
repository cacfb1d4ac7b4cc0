package alias

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file gives objects to the storage that belongs to a Fortran variable and does not lie in it.
//
//	REAL, ALLOCATABLE :: W(:)        W's elements, and W's descriptor
//	TYPE(CELL) :: C(N)               C's records, and one object for all of C(:)%FLUX, which is allocatable

// Descriptor is the type of the value that says where a pointer's target is, or what bounds an allocatable has.
// No pointer of C is unsigned, so the kind tells them apart.
var Descriptor = &ir.Type{Kind: ir.Pointer, Size: 8, Align: 8, Unsigned: true, Elem: ir.UnknownType}

// Component identifies an allocatable component of the records at one place in an object. It is also the tag of the
// symbol for where that starts, if the records are a pointer's target; the pointer is then the symbol's argument.
type Component struct {
	// Name is empty for all that those records own, at any depth.
	Name string
	// Offset is that of the first record's descriptor. It is negative if the records are not known.
	Offset int64
	// Owners is the number of subscripts that select one record.
	Owners int
}

func (c Component) mayBe(other Component) bool {
	return c.Name == "" || other.Name == "" || c.Name == other.Name
}

// ComponentAt returns the component that starts at a base, and the base of its records. That is nil for any other.
func ComponentAt(base *sym.Atom) (c Component, holder *sym.Atom) {
	if o := ObjectAt(base); o != nil && o.Owner != nil && !o.IsDescriptor() {
		return o.component, o.Owner.Address
	}
	if base != nil && ir.Is[Component](base.Tag) {
		return base.Tag.(Component), base.Args[0].Atom()
	}
	return Component{}, nil
}

// Root returns the object of the variable that o belongs to.
func (o *Object) Root() *Object {
	for o != nil && o.Owner != nil {
		o = o.Owner
	}
	return o
}

// IsDescriptor reports whether o, which may be nil, is the descriptor of its Owner.
func (o *Object) IsDescriptor() bool { return o != nil && o.ValueType() == Descriptor }

// isTarget reports whether a pointer of Fortran may lead into o.
func (o *Object) isTarget() bool {
	isTarget := func(v *ir.Var) bool { return v.Target || v.Storage.Class == ir.Indirect }
	return !o.IsDescriptor() && slices.ContainsFunc(o.Root().Vars, isTarget)
}

// DescriptorOf returns the descriptor of an allocatable or a pointer variable.
func (f *File) DescriptorOf(v *ir.Var) *Object {
	owner := f.ObjectOf(v)
	if owner.descriptor == nil {
		class := owner.Class()
		if v.Pointer {
			class = v.PointerClass
		}
		owner.descriptor = f.newPart(owner, ir.NewVar(v.Name, Descriptor, class))
	}
	return owner.descriptor
}

// ComponentOf returns the object for a component of the records in holder.
func (f *File) ComponentOf(holder *Object, c Component) *Object {
	if holder.components[c] != nil {
		return holder.components[c]
	}
	v := ir.NewVar(holder.Vars[0].Name, &ir.Type{Kind: ir.Array, Elem: ir.UnknownType}, holder.Class())
	if c.Name != "" {
		v.Name += "%" + c.Name
	}
	if holder.components == nil {
		holder.components = map[Component]*Object{}
	}
	part := f.newPart(holder, v)
	part.component, holder.components[c] = c, part
	return part
}

// newPart takes a variable that no code may name.
func (f *File) newPart(owner *Object, v *ir.Var) *Object {
	v.Optional, v.Unlistable = true, true
	v.Storage.ThreadPrivate = owner.Vars[0].Storage.ThreadPrivate
	part := &Object{Vars: []*ir.Var{v}, Owner: owner, Reachable: owner.Reachable, Uniform: true, Extent: owner.Extent}
	part.Address = f.table.Symbol(AddressOf{part})
	f.objects[v] = part
	return part
}

// partsMayAlias is [Routine.ObjectsMayAlias] where one of the two has an Owner.
func (r *Routine) partsMayAlias(p, q *Object) bool {
	areComponents := p.Owner != nil && q.Owner != nil
	switch {
	case p.IsDescriptor() || q.IsDescriptor():
		return false
	case p.Root() == q.Root():
		return areComponents && (p.component.Name == "" || q.component.Name == "")
	}
	return r.ObjectsMayAlias(p.Root(), q.Root()) && (!areComponents || p.component.mayBe(q.component))
}

// targetMayBe reports whether what a pointer of Fortran leads to may lie in a named object, or in another's target.
func (r *Routine) targetMayBe(target, other Reference) bool {
	named := ObjectAt(other.Base)
	if named != nil && !named.isTarget() || !r.assumeAliasing && !TypesMayAlias(target.Type, other.Type) {
		return false
	}
	own, holder := ComponentAt(target.Base)
	theirs, theirHolder := ComponentAt(other.Base)
	switch {
	case holder == nil:
		return true
	case theirHolder != nil:
		return own.mayBe(theirs) || named != nil && named.Class() == ir.Indirect
	}
	// A variable is no component, unless it is only a name for something else.
	return named == nil || named.Class() == ir.Reference || named.Class() == ir.Indirect
}
