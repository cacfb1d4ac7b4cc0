package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds Fortran designators for what only a callee names, so that a guard can use them.
//
//	CALL RELAX(M, J), where RELAX reads THIS%NX       =>       the load from &M + 8 is M%NX

// spellBase returns the whole variable, component or target that starts at a base, or nil.
func (p *prover) spellBase(base *sym.Atom) ir.Expr {
	if base == nil {
		return nil
	}
	if c, holder := alias.ComponentAt(base); holder != nil {
		return p.spellMember(holder.Poly().Plus(c.Offset), func(f *ir.Field) bool { return f.Name == c.Name })
	}
	switch tag := base.Tag.(type) {
	case alias.AddressOf:
		return p.spellVar(tag.Object)
	case entry:
		return p.spellVar(tag.Root())
	case loaded:
		return p.spellMember(base.Args[0], func(f *ir.Field) bool { return f.Pointer })
	}
	return nil
}

func (p *prover) spellVar(o *object) ir.Expr {
	v := p.nameOf(o)
	isVisible := slices.Contains(p.code.Vars, v) || v.Symbol != "" && p.code.Scope.NameOf(v.Symbol) != ""
	if !isVisible || !o.Uniform || o.Owner != nil || !p.standsAlone(ir.NewRef(v)) {
		return nil
	}
	return ir.NewRef(v)
}

// spellMember returns the component of one record that lies at an address and passes a test, or nil.
func (p *prover) spellMember(address sym.Poly, isWanted func(*ir.Field) bool) ir.Expr {
	base := baseOf(address)
	record := p.spellBase(base)
	if record == nil || !address.Sub(base.Poly()).IsConst() {
		return nil
	}
	for offset := address.Const; syntax.IsDerived(record.Type()); {
		holds := func(f *ir.Field) bool {
			isInside := !f.Pointer && !f.Allocatable && f.Offset <= offset && offset < f.Offset+f.Type.Size
			return isInside || f.Offset == offset && isWanted(f)
		}
		i := slices.IndexFunc(record.Type().Fields, holds)
		if i < 0 || !p.code.CanName(record.Type().Fields[i]) {
			return nil
		}
		field := record.Type().Fields[i]
		record, offset = &ir.Member{Typed: ir.Typed{T: field.Type}, Base: record, Field: field}, offset-field.Offset
		if offset == 0 && isWanted(field) {
			return record
		}
	}
	return nil
}

// learnFromCallee finds a spelling for an integer component that a callee reads, or for the bounds of an array that
// it reaches by a name of its own.
func (d *exprBuilder) learnFromCallee(a *access) {
	p := d.p
	if a.inRecord && !a.write && a.isExact() && a.t.Kind == ir.Integer {
		isInteger := func(f *ir.Field) bool { return ir.SameScalar(f.Type, a.t) && !f.Pointer && !f.Allocatable }
		e := p.spellMember(a.address(p.table), isInteger)
		if e != nil && alwaysExists(e) && d.exprOf[p.valueReadBy(a)] == nil {
			d.exprOf[p.valueReadBy(a)] = e
		}
	}
	if len(a.dims) == 0 || !a.dims[0].isOfDescriptor() || d.exprOf[a.dims[0].extent.Atom()] != nil {
		return
	}
	if array := p.spellBase(a.base()); array != nil && ir.IsArray(array) {
		d.learnBounds(array)
	}
}

// alwaysExists reports whether a designator is a plain component of a plain variable, which can be read at any time.
func alwaysExists(e ir.Expr) bool {
	path := ir.Path(e)
	v := ir.VarOf(path[0])
	isPlain := func(part ir.Expr) bool { return ir.Is[*ir.Member](part) && !ir.IsDeferred(part) }
	return len(path) > 1 && v != nil && syntax.IsDerived(v.Type) && !v.Optional && !v.Pointer &&
		!slices.ContainsFunc(path[1:], func(part ir.Expr) bool { return !isPlain(part) })
}
