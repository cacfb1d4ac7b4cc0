package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file takes a programmer's word that an array is work space. Each thread's copy starts with the array's values.
//
//	C*$* ASSERT PRIVATE (WSAVE(2*N+15))
//	      DO J = 1, M
//	         CALL RFFTF(N, A(1,J), WSAVE)

// vouchedPrivate makes a group private if a hint says so. It returns the accesses that then stand for it, or nil.
func (c *assertionChecker) vouchedPrivate(group []*access) []*access {
	hints := c.site.hints(ir.Private)
	if len(hints) == 0 || !isWritten(group) {
		return nil
	}
	w := c.offeredWorkArray(group)
	if w == nil {
		return nil
	}
	for _, h := range hints {
		i := slices.Index(h.Vars, w.Var)
		if i < 0 {
			continue
		}
		if h.Lengths[i] != nil {
			group = w.takeLength(h.Lengths[i])
		} else if !w.measureCopiedIn() {
			return nil
		}
		if group == nil {
			return nil
		}
		w.CopyIn = true
		if o := objectAt(group[0].base()); o == nil || c.site.isLive(o) {
			w.Last = Rewritten
		}
		c.adoptWorkArray(w)
		c.trust(h)
		return group
	}
	return nil
}

// offeredWorkArray returns nil for a group that no hint can make private: one that cannot be copied, or in which an
// iteration plainly reads what the one before has written.
func (l *Loop) offeredWorkArray(group []*access) *workArray {
	p, first := l.p, group[0]
	overwrites := func(a *access) bool {
		return a.write && a.isExact() && a.guard == first.guard && p.placeOf(a.location) == p.placeOf(first.location)
	}
	staysPut := !sym.Uses(p.summary.counter).Atom(p.placeOf(first.location))
	isUpdate := !first.write && staysPut && !first.guard.Any(p.onData) && slices.ContainsFunc(group, overwrites)
	if isScalarGroup(group) || isUpdate {
		return nil
	}
	return l.nameWorkArray(group)
}

// measureCopiedIn finds the shape of a copy that starts with the array's values, and reports whether there is one.
func (w *workArray) measureCopiedIn() bool {
	isUsable := func(c Copy) bool { return c.Bounds != nil && !c.Spills }
	w.Copy = w.sizer.copyOf(w.Var, true, isUsable)
	return isUsable(w.Copy)
}

// takeLength gives the copy a length in its slowest dimension. It returns an access to all of that, or nil.
func (w *workArray) takeLength(length ir.Expr) []*access {
	s, t := w.sizer, w.sizer.table
	dims := s.currentDims(w.Var)
	if len(dims) == 0 || !s.isInvariant(length) {
		return nil
	}
	slowest := &dims[len(dims)-1]
	first, literal := ir.Literal(slowest.Lower)
	stride, isSized := s.slowestStride(w.Var)
	if !literal || !isSized {
		return nil
	}
	slowest.Upper = ir.Offset(length, first-1)
	w.Copy = Copy{Bounds: dims}
	ir.Inspect(length, func(e ir.Expr) bool {
		if v := ir.VarOf(e); v != nil {
			s.exprBuilder().learn(v)
		}
		return true
	})

	all := *where(s.group, (*access).isWrite)[0]
	all.size = w.Var.Type.Elem.Element().Size
	elements, _ := t.Mul(s.known.Poly(s.newWalker().value(length)), stride).DivExact(all.size)
	all.frame = &frame{stmt: closedRange, counter: t.NewCounter(), last: elements.Plus(-1), counted: true}
	all.frame.inRange = t.GE(all.frame.last, all.frame.counter.Poly())
	all.origin = s.startOfGroup(w.Var)
	all.dims = []dimension{{sub: all.frame.counter.Poly(), stride: sym.Int(all.size)}}
	all.guard = all.frame.inRange
	all.partial = true
	return []*access{&all}
}

// isPrivate reports whether an array has been given copies already.
func (l *Loop) isPrivate(group []*access) bool {
	return slices.ContainsFunc(l.Private, func(x Private) bool {
		return x.Bounds != nil && l.p.leadsToBase(x.Var, group[0].base())
	})
}

// MayAssertPrivate reports whether a hint could make private the array of a dependence, and if so whether the hint
// must give its length.
func (l *Loop) MayAssertPrivate(d *Dependence) (may, needsLength bool) {
	if d.p == nil || d.Aliased {
		return false, false
	}
	group := d.p.groupOf(d.source)
	if len(group) == 0 { // it is a matrix of row pointers
		return false, false
	}
	attempt(func() {
		probe := &Loop{Stmt: l.Stmt, p: d.p, test: sym.True}
		if w := probe.offeredWorkArray(group); w != nil && w.Var == d.Var {
			needsLength = !w.measureCopiedIn()
			may = len(d.p.currentDims(w.Var)) > 0
		}
	})
	return may, needsLength
}
