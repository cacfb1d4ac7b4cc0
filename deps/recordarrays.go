package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file makes a [View] of the arrays that Fortran reaches through components and pointers, so that they can
// have copies.
//
//	THIS%WORK(I)          =>        WORK(I)
//	B(J)%PULL(K)          =>        PULL(K,J)

// isIndirectName reports whether e is a record, a pointer or a name of ASSOCIATE, by which no array can be copied.
func isIndirectName(e ir.Expr) bool {
	v := ir.VarOf(e)
	return v != nil && (syntax.IsDerived(v.Type.Element()) || v.Pointer || v.Selector != nil)
}

// componentView returns the view of the references that have the form of a, and the bounds of a copy; or nil.
func (p *prover) componentView(a *access) (*View, []ir.Dim) {
	if !syntax.IsDesignator(a.expr) || a.hidden || !a.expr.Type().Element().IsScalar() {
		return nil, nil
	}
	v := &View{sample: a.expr}
	var bounds []ir.Dim
	for _, part := range slices.Backward(ir.Path(a.expr)) {
		if !ir.IsArray(part) || !isWholeName(part) {
			continue
		}
		v.depth += len(part.Type().Dims)
		if p.isFixedArray(part) {
			v.root, bounds = part, append(bounds, p.askedBounds(part)...)
			break
		}
		if bounds = append(bounds, literalBounds(part)...); len(bounds) != v.depth {
			return nil, nil
		}
	}
	if v.root == nil || len(bounds) != v.depth {
		return nil, nil
	}
	if a.expr == v.root || ir.Parent(a.expr) == v.root {
		v.sample = &ir.Index{Typed: ir.Typed{T: v.root.Type().Elem}, Base: v.root, Subs: make([]ir.Expr, v.depth)}
	} else if ir.IsArray(a.expr) {
		return nil, nil
	}
	element := v.sample.Type().Unqualified()
	v.Var = ir.NewTemporary(v.name(), &ir.Type{Kind: ir.Array, Elem: element, Dims: bounds})
	return v, bounds
}

// isFixedArray reports whether a whole array is the same before and throughout the loop, and can be named there.
func (p *prover) isFixedArray(e ir.Expr) bool {
	if !p.standsAlone(e) || !p.mayName(e) {
		return false
	}
	w := p.newWalker()
	w.section(e)
	return !slices.ContainsFunc(w.accesses, p.mayChange)
}

// literalBounds returns those of a component, in numbers; or nil if they may change.
func literalBounds(component ir.Expr) (bounds []ir.Dim) {
	for _, d := range component.Type().Dims {
		lower, hasLower := ir.IntValue(d.Lower)
		upper, hasUpper := ir.IntValue(d.Upper)
		if !hasLower || !hasUpper || ir.IsConfigurable(d.Lower) || ir.IsConfigurable(d.Upper) {
			return nil
		}
		bounds = append(bounds, ir.Dim{Lower: ir.NewInt(lower, ir.Int32), Upper: ir.NewInt(upper, ir.Int32)})
	}
	return bounds
}

// isOfWholeArray reports whether a view stands for all of its root.
func (v *View) isOfWholeArray() bool { return ir.Parent(v.sample) == v.root }

// enterComponent is [View.Enter] for such a view.
func (v *View) enterComponent(e ir.Expr) ir.Expr {
	if subject := syntax.Subject(e); subject != nil && ir.Same(subject, v.root) {
		return e // the array itself can say
	}
	if v.isOfWholeArray() && ir.Same(e, v.root) {
		return ir.NewRef(v.Var)
	}
	if subscripts, ok := v.subscriptsOf(e); ok && e.Type().IsScalar() {
		return ir.NewIndex(v.Var, subscripts...)
	}
	return nil
}

// holdsComponent is [View.holds] for such a view. A callee may be given any part of a whole array.
func (v *View) holdsComponent(a *access) bool {
	if !syntax.IsDesignator(a.expr) || a.hidden || isDescriptorAccess(a) {
		return false
	}
	isNested := false
	syntax.VisitSubscripts(a.expr, func(sub ir.Expr) { isNested = isNested || ir.Contains(sub, v.isElement) })
	if v.isOfWholeArray() {
		return !isNested && slices.ContainsFunc(ir.Path(a.expr), sameAs(v.root))
	}
	return !isNested && !a.isInCall() && v.isElement(a.expr)
}

func (v *View) isElement(e ir.Expr) bool {
	_, ok := v.subscriptsOf(e)
	return ok && e.Type().IsScalar()
}

// copyComponent makes the references that have the form of a write private, or a reduction, and returns the others.
func (l *Loop) copyComponent(write *access, group []*access) (rest []*access, ok bool) {
	p := l.p
	view, bounds := p.componentView(write)
	if view == nil {
		return nil, false
	}
	own := where(group, view.holdsComponent)
	rest = where(group, func(a *access) bool { return !view.holdsComponent(a) })
	// A callee that takes the descriptor too would not accept a copy.
	takesDescriptor := func(e ir.Expr) bool { return passesDescriptor(e, view.root) }
	if len(own) == 0 || p.anyMeet(own, rest) || ir.ContainsExpr(l.Stmt.Body, takesDescriptor) {
		return nil, false
	}
	shape := Copy{Bounds: bounds, Whole: true, View: view}
	if reduction, ok := p.reduceThrough(view); ok && !slices.ContainsFunc(own, (*access).isInCall) {
		reduction.Copy = shape
		l.Reductions = append(l.Reductions, reduction)
		return rest, true
	}
	private, copyIn := p.privacy(own)
	if !private || !p.lastIterationRewrites(own) {
		return nil, false
	}
	l.Private = append(l.Private, Private{Var: view.Var, CopyIn: copyIn, Last: Rewritten, Copy: shape})
	return rest, true
}

// passesDescriptor reports whether e is a call that gives an array to an allocatable or a pointer.
func passesDescriptor(e, array ir.Expr) bool {
	call, ok := e.(*ir.Call)
	if !ok || call.Interface == nil {
		return false
	}
	for i, param := range call.Interface.Params {
		if param != nil && (param.Allocatable || param.Pointer) && ir.Contains(call.Args[i], sameAs(array)) {
			return true
		}
	}
	return false
}

// viewedArraysExist returns the test that the arrays behind the loop's views have storage, or nil.
func (l *Loop) viewedArraysExist() (test ir.Expr) {
	require := func(c Copy) {
		if c.View != nil {
			test = ir.Join(ir.AndThen, append([]ir.Expr{test}, Prerequisites(c.View.root)...)...)
		}
	}
	for _, private := range l.Private {
		require(private.Copy)
	}
	for _, reduction := range l.Reductions {
		require(reduction.Copy)
	}
	return test
}
