package deps

import (
	"cmp"
	"math"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// object is a stretch of storage that overlaps no other: one variable, or the
// variables that COMMON and EQUIVALENCE lay over each other.
type object struct {
	vars []*ir.Var
	// start is the offset in the storage; negative if the layout is unknown.
	start     int64
	reachable bool
	// uniform is set if all the variables have the same place and kind of element.
	uniform bool
	address *sym.Atom
}

func (o *object) class() ir.Class     { return o.vars[0].Storage.Class }
func (o *object) valueType() *ir.Type { return o.vars[0].Type }

// isScalar reports whether the object is one value under all its names.
func (o *object) isScalar() bool {
	t := o.valueType()
	return o.uniform && t.IsScalar() && !t.Volatile && o.class() != ir.Indirect
}

// outlivesCalls reports whether the object keeps its value after its routine returns.
func (o *object) outlivesCalls() bool {
	return o.class() == ir.Static || o.class() == ir.Global || o.class() == ir.Indirect
}

func (p *Program) objectOf(v *ir.Var) *object {
	if p.objects[v] == nil {
		vars := p.varsOf(v)
		if !slices.Contains(vars, v) {
			vars = []*ir.Var{v}
		}
		for _, group := range overlapping(vars) {
			o := newObject(group)
			o.address = p.table.Symbol(addressOf{o})
			for _, member := range group {
				p.objects[member] = o
			}
		}
	}
	return p.objects[v]
}

func newObject(vars []*ir.Var) *object {
	first := vars[0]
	o := &object{vars: vars, start: first.Offset, uniform: true}
	for _, v := range vars {
		o.start = min(o.start, v.Offset)
		o.reachable = o.reachable || v.Reachable
		o.uniform = o.uniform && (v == first || v.Offset == first.Offset && v.Offset >= 0 &&
			ir.SameScalar(v.Type, first.Type) && ir.SameScalar(v.Type.Element(), first.Type.Element()) && !v.Type.Volatile)
	}
	return o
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
		if v.Type.Size == 0 || v.Type.Kind == ir.Array && !HasDeclaredSize(v.Type) {
			end = math.MaxInt64
		}
		end = max(end, v.Offset+v.Type.Size)
	}
	return groups
}

// HasDeclaredSize reports whether an array's bounds can be believed. Old code
// declares a last dimension of 1 for an array of any length.
func HasDeclaredSize(array *ir.Type) bool {
	if array.Kind != ir.Array || len(array.Dims) == 0 {
		return false
	}
	last := array.Dims[len(array.Dims)-1]
	if last.Lower == nil || last.Upper == nil {
		return false
	}
	lower, _ := ir.IntValue(last.Lower)
	upper, known := ir.IntValue(last.Upper)
	return !known || upper != lower
}

// statesItsSize reports whether all the declared elements of an array can be taken to exist.
// Of a dummy argument that is so only if the caller gives the last bound.
func statesItsSize(v *ir.Var) bool {
	if !HasDeclaredSize(v.Type) {
		return false
	}
	_, constant := ir.IntValue(v.Type.Dims[len(v.Type.Dims)-1].Upper)
	return !isDummy(v) || !constant
}

// SameStorage reports whether two variables may share a byte by their declarations.
func (p *Program) SameStorage(a, b *ir.Var) bool {
	return a.Storage != nil && b.Storage != nil && a.Storage.Class == b.Storage.Class && p.objectOf(a) == p.objectOf(b)
}
