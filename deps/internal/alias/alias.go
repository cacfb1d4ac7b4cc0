// Package alias divides storage into objects, and says which references may lie in the same one.
// [Routine.MayAlias] is the question that it answers.
package alias

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// File holds the objects of a program as one of its files sees them. It is not safe for concurrent use.
type File struct {
	// World stands for files and devices, and Constants for literal storage.
	World, Constants *Object

	file  *ir.File
	calls *calls.View
	table *sym.Table
	// assumeAliasing is set if dummy arguments may overlap each other and global storage.
	assumeAliasing bool

	objects  map[*ir.Var]*Object
	routines map[*ir.Routine]*Routine
	// bound remembers which objects a dummy argument may be, since a member of COMMON has a name in every routine.
	bound map[[2]*Object]bool
	// callerDepth counts the callers that are being asked about their arguments.
	callerDepth int
}

// NewFile starts the analysis of a file, whose addresses are symbols in table.
func NewFile(file *ir.File, view *calls.View, table *sym.Table, assumeAliasing bool) *File {
	f := &File{
		file: file, calls: view, table: table, assumeAliasing: assumeAliasing,
		objects: map[*ir.Var]*Object{}, routines: map[*ir.Routine]*Routine{}, bound: map[[2]*Object]bool{},
	}
	f.World = f.ObjectOf(ir.NewVar("", ir.UnknownType, ir.Automatic))
	f.Constants = f.ObjectOf(ir.NewVar("", ir.UnknownType, ir.Automatic))
	return f
}

// Routine answers for the references in one routine.
type Routine struct {
	*File
	code *ir.Routine
	// Assigned holds the objects that a statement here may define by name.
	Assigned map[*Object]bool
	// roots is nil until needed.
	roots *pointerRoots
}

// Routine returns the analysis of a routine, in any of the program's files.
func (f *File) Routine(code *ir.Routine) *Routine {
	if f.routines[code] == nil {
		f.routines[code] = &Routine{File: f, code: code, Assigned: f.AssignedIn(code.Body)}
	}
	return f.routines[code]
}

// AssignedIn returns the objects that list may define by name.
func (f *File) AssignedIn(list []ir.Stmt) map[*Object]bool {
	assigned := map[*Object]bool{}
	note := func(target ir.Expr) {
		if v := syntax.RootVar(target); syntax.HasStorage(v) {
			assigned[f.ObjectOf(v)] = true
		}
	}
	syntax.VisitTargets(list, note, f.calls.MayDefineArg)
	return assigned
}

// IsConstant reports whether nothing in the program can change a static object.
func (f *File) IsConstant(o *Object) bool {
	o = o.Root()
	return o.Class() == ir.Static && !o.Reachable && !slices.ContainsFunc(o.Vars, f.calls.IsTouched)
}

// ArgumentsMayAlias reports whether a flag or a directive withdraws Fortran's promise about dummy arguments.
func (r *Routine) ArgumentsMayAlias() bool {
	return r.assumeAliasing || r.code.Admits(ir.ArgumentAliasing)
}

// HasAliases reports whether a write to o by name may change another object.
func (r *Routine) HasAliases(o *Object) bool {
	switch class := o.Class(); class {
	case ir.Indirect:
		return true
	case ir.Reference, ir.Global:
		return r.ArgumentsMayAlias() || o.Reachable && class == ir.Reference || r.calls.GetsAliases(r.code)
	}
	return false
}

// Reference is a piece of memory, as far as aliasing goes.
type Reference struct {
	// Base is the pointer that its address is an offset from. Without
	// one it is anywhere that an unknown routine or pointer can reach.
	Base *sym.Atom
	// Type is nil if it proves nothing, as for a member of a union.
	Type *ir.Type
	// IsTarget is set if Base comes from a pointer of Fortran.
	IsTarget bool
}

// MayAlias reports whether two references may lie in the same object.
func (r *Routine) MayAlias(a, b Reference) bool {
	if a.Base == b.Base {
		return true
	}
	first, named := ObjectAt(a.Base), ObjectAt(b.Base)
	if first != nil && named != nil {
		return r.ObjectsMayAlias(first, named)
	}
	pointer, other := a.Base, b.Base
	if first != nil {
		pointer, other = other, pointer
		named = first
	}
	switch {
	case named == r.World:
		return pointer == nil
	case named == r.Constants:
		return false
	case pointer == nil && named != nil:
		return r.isOpenToUnknownCode(named)
	case pointer == nil || other == nil:
		return true
	case a.IsTarget && (b.IsTarget || named != nil):
		return r.targetMayBe(a, b)
	case b.IsTarget && named != nil:
		return r.targetMayBe(b, a)
	case named != nil && !named.Reachable && named.Class() != ir.Global && named.Class() != ir.Indirect:
		return false
	}
	typesAllow := r.assumeAliasing || r.file.AnyTypeAliases || TypesMayAlias(a.Type, b.Type)
	return typesAllow && r.pointerRoots().basesMayMeet(pointer, other)
}

func (r *Routine) isOpenToUnknownCode(o *Object) bool {
	return o.Reachable || o.OutlivesCalls() && !r.IsConstant(o) || o.Class() == ir.Reference && r.HasAliases(o)
}

// ObjectsMayAlias reports whether a dummy argument or a Cray pointee may make two objects one.
func (r *Routine) ObjectsMayAlias(p, q *Object) bool {
	if p == r.World || q == r.World || p == r.Constants || q == r.Constants {
		return false
	}
	if p.Owner != nil || q.Owner != nil {
		return r.partsMayAlias(p, q)
	}
	// Let p be the one whose place is less fixed.
	if q.Class() == ir.Indirect || q.Class() == ir.Reference && p.Class() != ir.Indirect {
		p, q = q, p
	}
	switch p.Class() {
	case ir.Indirect:
		return q.Reachable || q.Class() != ir.Automatic && !r.IsConstant(q)
	case ir.Reference:
		return r.dummyMayBe(p, q)
	}
	return false
}

func (r *Routine) dummyMayBe(dummy, other *Object) bool {
	if other.Class() != ir.Reference && !other.OutlivesCalls() {
		isOfHost := other.Reachable && r.code.Host != nil
		return isOfHost && r.isBound(dummy, other)
	}
	sameKind := dummy.ValueType().Element().Kind == other.ValueType().Element().Kind
	assumed := r.ArgumentsMayAlias() && other.Class() != ir.Static && sameKind
	areTargets := dummy.isTarget() && other.isTarget() && TypesMayAlias(dummy.ValueType(), other.ValueType())
	return assumed || areTargets || r.isBound(dummy, other)
}

// isBound reports whether some call makes a dummy argument share storage with another object.
func (f *File) isBound(dummy, other *Object) bool {
	binds := func(v *ir.Var) bool { return f.calls.Binds(dummy.Vars[0], v) }
	if len(other.Vars) == 1 {
		return binds(other.Vars[0])
	}
	pair := [2]*Object{dummy, other}
	bound, asked := f.bound[pair]
	if !asked {
		bound = slices.ContainsFunc(other.Vars, binds)
		f.bound[pair] = bound
	}
	return bound
}

// TypesMayAlias applies C's rule that an object is accessed only through its own
// type, a character type, or a struct or union that holds it.
func TypesMayAlias(a, b *ir.Type) bool {
	if a == nil || b == nil {
		return true
	}
	s, t := a.Element(), b.Element()
	if (s.Kind == ir.Character && t.IsScalar()) || (t.Kind == ir.Character && s.IsScalar()) {
		return false
	}
	if !s.IsScalar() || !t.IsScalar() || s.Size == 1 || t.Size == 1 {
		return true
	}
	isPartOfComplex := s.IsFloat() && t.IsFloat() && s.Kind != t.Kind
	return s.Kind == t.Kind && s.Size == t.Size || isPartOfComplex
}
