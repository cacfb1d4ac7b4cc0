package alias

import (
	"cmp"
	"math"
	"slices"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// Object is a stretch of storage that overlaps no other: one variable, or the
// variables that COMMON and EQUIVALENCE lay over each other.
//
//	COMMON /C/ A(4), B(4), N             two objects: {A, B, W} and {N}
//	EQUIVALENCE (W(1), A(3))
//	REAL W(4)
type Object struct {
	Vars []*ir.Var
	// Start is the offset in the storage; negative if the layout is unknown.
	Start int64
	// Reachable is set if a pointer may point into it.
	Reachable bool
	// Uniform is set if all the variables have the same place and kind of element.
	Uniform bool
	// Extent is its place in a block, as all files know it.
	Extent calls.Extent
	// Address is a symbol with the tag [AddressOf].
	Address *sym.Atom
	// Owner is set for a descriptor and for an allocatable component; see parts.go.
	Owner *Object

	component  Component
	descriptor *Object
	components map[Component]*Object
}

// AddressOf tags the symbol for where an object starts.
type AddressOf struct{ Object *Object }

// ObjectAt returns the object that a base is the address of, or nil.
func ObjectAt(base *sym.Atom) *Object {
	if base == nil {
		return nil
	}
	at, _ := base.Tag.(AddressOf)
	return at.Object
}

// Class returns the class of the object's storage.
func (o *Object) Class() ir.Class { return o.Vars[0].Storage.Class }

// ValueType returns the type of the object's first variable.
func (o *Object) ValueType() *ir.Type { return o.Vars[0].Type }

// IsScalar reports whether the object is one value under all its names. Only
// such objects have their values followed from statement to statement.
func (o *Object) IsScalar() bool {
	t := o.ValueType()
	return o.Uniform && t.IsScalar() && !t.Volatile && o.Class() != ir.Indirect
}

// OutlivesCalls reports whether the object keeps its value after its routine returns.
func (o *Object) OutlivesCalls() bool {
	return o.Class() == ir.Static || o.Class() == ir.Global || o.Class() == ir.Indirect
}

// ObjectOf returns the object that holds a variable.
func (f *File) ObjectOf(v *ir.Var) *Object {
	if o := f.objects[v]; o != nil {
		return o
	}
	vars := f.calls.VarsBeside(v)
	if !slices.Contains(vars, v) {
		vars = []*ir.Var{v}
	}
	for _, group := range overlapping(vars) {
		o := newObject(group)
		o.Extent = f.calls.ExtentOf(group...)
		o.Address = f.table.Symbol(AddressOf{o})
		for _, member := range group {
			f.objects[member] = o
		}
	}
	return f.objects[v]
}

func newObject(vars []*ir.Var) *Object {
	first := vars[0]
	o := &Object{Vars: vars, Start: first.Offset, Uniform: true}
	for _, v := range vars {
		o.Start = min(o.Start, v.Offset)
		o.Reachable = o.Reachable || v.Reachable
		o.Uniform = o.Uniform && (v == first || coincides(v, first))
	}
	return o
}

// coincides reports whether v is just another name for first.
func coincides(v, first *ir.Var) bool {
	samePlace := v.Offset == first.Offset && v.Offset >= 0
	sameType := ir.SameScalar(v.Type, first.Type) && ir.SameScalar(v.Type.Element(), first.Type.Element())
	return samePlace && sameType && !v.Type.Volatile
}

// overlapping groups the variables of one block whose bytes meet.
func overlapping(vars []*ir.Var) [][]*ir.Var {
	if len(vars) == 1 || slices.ContainsFunc(vars, func(v *ir.Var) bool { return v.Offset < 0 }) {
		return [][]*ir.Var{vars}
	}
	vars = slices.Clone(vars)
	slices.SortStableFunc(vars, func(a, b *ir.Var) int { return cmp.Compare(a.Offset, b.Offset) })
	var groups [][]*ir.Var
	var end int64
	for _, v := range vars {
		if len(groups) == 0 || v.Offset >= end {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], v)
		end = max(end, v.Offset+v.Type.Size)
		if syntax.IsOpenEnded(v) {
			end = math.MaxInt64
		}
	}
	return groups
}
