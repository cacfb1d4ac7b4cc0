package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file gives a name to the arrays that C reaches through fields and row pointers, so that they can have copies.
//
//	s->atom[i].force[k] += x;       =>       force[i][k] += x;

// View is a variable that stands for the references of one form. It has no place in the program.
type View struct {
	Var *ir.Var
	// sample is one of the references, and root the part of it that is the same in all.
	sample, root ir.Expr
	// depth is the number of subscripts between the two.
	depth int
}

// Enter returns a reference of the view's form as an element of Var, and nil for anything else.
func (v *View) Enter(e ir.Expr) ir.Expr {
	if v.Var.Type.Kind == ir.Array {
		return v.enterComponent(e)
	}
	subscripts, ok := v.subscriptsOf(e)
	if !ok {
		return nil
	}
	element := ir.NewRef(v.Var)
	for _, sub := range slices.Backward(subscripts) {
		element = &ir.Index{Typed: ir.Typed{T: element.Type().Elem}, Base: element, Subs: []ir.Expr{sub}}
	}
	return element
}

// Leave is the inverse of Enter.
func (v *View) Leave(element ir.Expr) ir.Expr { return v.rebuilt(v.sample, element) }

func (v *View) rebuilt(part, element ir.Expr) ir.Expr {
	if part == v.root {
		return part
	}
	switch part := part.(type) {
	case *ir.Paren:
		return v.rebuilt(part.X, element)
	case *ir.Member:
		return &ir.Member{Typed: ir.Typed{T: part.T}, Base: v.rebuilt(part.Base, element), Field: part.Field}
	}
	old, own := part.(*ir.Index), element.(*ir.Index)
	if n := len(old.Subs); n < len(own.Subs) {
		slower := v.rebuilt(old.Base, &ir.Index{Subs: own.Subs[n:]})
		return &ir.Index{Typed: ir.Typed{T: old.T}, Base: slower, Subs: own.Subs[:n]}
	}
	return &ir.Index{Typed: ir.Typed{T: old.T}, Base: v.rebuilt(old.Base, own.Base), Subs: own.Subs}
}

// subscriptsOf returns those of a reference of the view's form, the fastest first.
func (v *View) subscriptsOf(e ir.Expr) (subscripts []ir.Expr, ok bool) {
	if !ir.Is[*ir.Index](e) && !ir.Is[*ir.Member](e) {
		return nil, false
	}
	for like := v.sample; len(subscripts) < v.depth; {
		switch part := ir.Bare(like).(type) {
		case *ir.Member:
			own, ok := ir.Bare(e).(*ir.Member)
			if !ok || own.Field != part.Field {
				return nil, false
			}
			like, e = part.Base, own.Base
		case *ir.Index:
			own, ok := ir.Bare(e).(*ir.Index)
			if !ok || len(own.Subs) != len(part.Subs) {
				return nil, false
			}
			subscripts = append(subscripts, own.Subs...)
			like, e = part.Base, own.Base
		}
	}
	return subscripts, ir.Same(e, v.root)
}

// viewOf returns the view of the references that have the form of a, without its variable; or nil.
func (p *prover) viewOf(a *access) *View {
	if p.file.Language != ir.C || a.isInCall() || !a.isExact() || a.punned || len(a.dims) == 0 || !a.t.IsArithmetic() {
		return nil
	}
	v := &View{sample: a.expr, root: a.expr}
	for v.depth < len(a.dims) {
		switch part := ir.Bare(v.root).(type) {
		case *ir.Member:
			v.root = part.Base
		case *ir.Index:
			v.root = part.Base
			v.depth++
		default:
			return nil
		}
	}
	if !p.standsAlone(v.root) || a.origin.Any(p.counted) {
		return nil
	}
	return v
}

// holds reports whether an access is one of the view's.
func (v *View) holds(a *access) bool {
	subscripts, ok := v.subscriptsOf(a.expr)
	isNested := func(sub ir.Expr) bool {
		return ir.Contains(sub, func(e ir.Expr) bool {
			_, ok := v.subscriptsOf(e)
			return ok
		})
	}
	return ok && !a.isInCall() && len(a.dims) == v.depth && !slices.ContainsFunc(subscripts, isNested)
}

// name returns the last name in the view's references: that of a field, or else of the variable.
func (v *View) name() string {
	for e := ir.Bare(v.sample); ; {
		switch part := e.(type) {
		case *ir.Member:
			return part.Field.Name
		case *ir.Index:
			e = ir.Bare(part.Base)
		default:
			return ir.FirstName(e)
		}
	}
}

// declare gives a view of the sizer's group its variable, and returns the shape of a copy or none.
func (s *sizer) declare(v *View) Copy {
	zero := ir.NewInt(0, ir.Int32)
	t := s.group[0].t.Unqualified()
	for k := range v.depth - 1 {
		last, ok := s.lastInRow(k)
		if !ok {
			return Copy{}
		}
		row := &ir.Type{Kind: ir.Array, Elem: t, Dims: []ir.Dim{{Lower: zero, Upper: s.writeLasting(last)}}}
		if last.IsConst() {
			row.Size = (last.Const + 1) * t.Size
		}
		t = row
	}
	v.Var = ir.NewTemporary(v.name(), ir.PointerTo(t))
	c := s.growingCopy(v.Var)
	before := *s
	if last, ok := s.measure(lastSubscript); ok {
		c = s.copyUpTo(s.currentDims(v.Var), last)
	} else {
		*s = before
	}
	c.View = v
	return c
}

// lastInRow returns the greatest value of a subscript that is not the slowest.
func (s *sizer) lastInRow(k int) (last sym.Poly, ok bool) {
	d := s.group[0].dims[k]
	isDeclared := func(a *access) bool { return a.dims[k].declared && a.dims[k].bounded }
	if d.extent.IsConst() && len(where(s.group, isDeclared)) == len(s.group) {
		return d.extent.Plus(-1), true
	}
	last, ok = s.measure(func(a *access) (span, bool) { return span{a.dims[k].sub, a.dims[k].sub}, true })
	return last, ok && s.require(s.table.GE(last, sym.Int(0))) // C has no empty rows
}
