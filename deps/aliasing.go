package deps

import (
	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file puts the questions of package alias in the terms of the walk.

type object = alias.Object

func (p *Program) objectOf(v *ir.Var) *object { return p.objects.ObjectOf(v) }

// objectAt returns the object that a base is the address of, or nil.
func objectAt(base *sym.Atom) *object { return alias.ObjectAt(base) }

// mayAlias reports whether two locations may lie in the same object. A location
// with no base is anywhere that an unknown routine or pointer can reach.
func (r *routineFacts) mayAlias(a, b location) bool {
	return r.mayAliasHere(a, b) && !r.inOtherBlocks(a.base(), b.base()) && !r.haveOtherOrigins(a.base(), b.base())
}

// mayAliasHere is mayAlias without following pointers through memory and calls.
func (r *routineFacts) mayAliasHere(a, b location) bool {
	return r.aliases.MayAlias(a.reference(), b.reference())
}

func (l location) reference() alias.Reference {
	r := alias.Reference{Base: l.base(), IsTarget: isTarget(l.base())}
	if !l.punned {
		r.Type = l.t
	}
	return r
}

// isTarget reports whether a base, which may be nil, comes from a pointer of Fortran.
func isTarget(base *sym.Atom) bool {
	if base == nil {
		return false
	}
	switch tag := base.Tag.(type) {
	case entry:
		return tag.IsDescriptor()
	case loaded:
		return tag.kind == kindOf(alias.Descriptor)
	case *unknown:
		return kindOf(tag.t) == kindOf(alias.Descriptor)
	case alias.Component:
		return isTarget(base.Args[0].Atom())
	}
	return ir.Is[*association](base.Tag)
}

// SameStorage reports whether two variables may share a byte by their declarations.
func (p *Program) SameStorage(a, b *ir.Var) bool {
	return a.Storage != nil && b.Storage != nil && a.Storage.Class == b.Storage.Class && p.objectOf(a) == p.objectOf(b)
}

// MayHaveAlias reports whether a variable may share storage with another that its routine names,
// because one is a dummy argument.
func (p *Program) MayHaveAlias(r *ir.Routine, v *ir.Var) bool {
	found := p.assumeAliasing || r.Admits(ir.ArgumentAliasing)
	if !found && p.GetsAliases(r) {
		ir.Vars(r.Body, func(other *ir.Var) { found = found || p.areBound(v, other) })
	}
	return found
}

// VisitBounds calls visit on the variables that size a type.
func VisitBounds(t *ir.Type, visit func(*ir.Var)) { syntax.VisitBounds(t, visit) }
