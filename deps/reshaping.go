package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file follows the allocatables that get their storage anew, whatever they had before.
//
//	DO J = 1, N
//	   W = 2*A(:,J)            =>        W is private, bounds and all
//	   B(J) = W(1) + SUM(W)

// reallocates reports whether an assignment may give its target other storage.
func reallocates(target, value ir.Expr) bool {
	t := target.Type()
	if !ir.IsAllocatable(target) || t.Kind == ir.Array && !ir.IsArray(value) && t.Elem.Size > 0 {
		return false
	}
	var conforms func(ir.Expr) bool
	conforms = func(e ir.Expr) (found bool) {
		switch e.(type) {
		case *ir.Binary, *ir.Unary, *ir.Paren, *ir.Convert:
			ir.Operands(e, func(operand ir.Expr) { found = found || conforms(operand) })
			return found
		}
		return ir.Same(e, target)
	}
	return t.Element().Size == 0 || !conforms(value)
}

// assignAnew walks the store of an assignment that may reallocate.
func (w *walker) assignAnew(target, value ir.Expr) {
	w.forgetShape(target, value)
	w.overwrite(target)
	w.mayWrite(w.locateDescriptor(target), target)
}

// enterArrayStatement is called before the loops that stand for a statement.
func (w *walker) enterArrayStatement(s *ir.Block) {
	w.visit(s)
	if assignment, ok := s.Array.Stmt.(*ir.Assign); ok && reallocates(assignment.Target, assignment.Value) {
		w.forgetShape(assignment.Target, assignment.Value)
	}
}

// forgetShape notes that an assignment which may reallocate owes nothing to the bounds that its target had.
func (w *walker) forgetShape(target, value ir.Expr) {
	if v := ir.VarOf(target); v != nil && w.sites == nil && !ir.Mentions(value, v) && w.alwaysStartsAtOne(v) {
		w.store(w.locateDescriptor(target), w.fresh(alias.Descriptor), target)
	}
}

// alwaysStartsAtOne reports whether a local allocatable never has another lower bound.
// An assignment keeps the old ones if the shapes agree.
func (r *routineFacts) alwaysStartsAtOne(v *ir.Var) bool {
	if v.Storage.Class != ir.Automatic || v.Reachable {
		return false
	}
	hasOwnBounds := func(e ir.Expr) bool {
		isNotOne := func(d ir.Dim) bool { return !isOne(d.Lower) && !isOne(d.Start) }
		return e != nil && isWholeName(e) && slices.ContainsFunc(e.Type().Dims, isNotOne)
	}
	setsBounds := func(b ir.Binding) bool {
		isNotOne := func(d ir.Dim) bool { return d.Lower != nil && !isOne(d.Lower) }
		takesOthers := b.Bounds == nil && hasOwnBounds(b.Source)
		return ir.VarOf(b.Object) == v && (takesOthers || slices.ContainsFunc(b.Bounds, isNotOne))
	}
	return !ir.ContainsStmt(r.code.Body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			return ir.VarOf(s.Target) == v && hasOwnBounds(s.Value)
		case *ir.Opaque:
			isNamed := slices.ContainsFunc(s.Operands, func(e ir.Expr) bool { return ir.Mentions(e, v) })
			return isNamed && (!syntax.IsModelled(s) || slices.ContainsFunc(s.Bindings, setsBounds))
		}
		return false
	}) && !ir.ContainsExpr(r.code.Body, func(e ir.Expr) bool { return mayRebind(e, v) })
}

// mayRebind reports whether e is a call that may give an allocatable other storage, or a pointer another target.
func mayRebind(e ir.Expr, v *ir.Var) bool {
	call, ok := e.(*ir.Call)
	if !ok {
		return ir.Is[*ir.OpaqueExpr](e) && ir.Mentions(e, v)
	}
	for i, arg := range call.Args {
		if ir.VarOf(arg) == v && (call.Interface == nil || ir.IsDeferred(ir.NewRef(call.Interface.Params[i]))) {
			return true
		}
	}
	return false
}

func isOne(e ir.Expr) bool {
	value, ok := ir.IntValue(e)
	return ok && value == 1 && !ir.IsConfigurable(e)
}

// isWholeName reports whether e is a name, or a component of one record.
func isWholeName(e ir.Expr) bool {
	return ir.VarOf(e) != nil || ir.Is[*ir.Member](e) && !ir.IsArray(ir.Parent(e))
}

// discards steps over IF (ALLOCATED(W)) DEALLOCATE(W), which ends alike either way. It reports whether s is that.
func (w *walker) discards(s *ir.If) bool {
	release, ok := ir.Only[*ir.Opaque](s.Then)
	if !ok || len(s.Else) > 0 || release.Action != ir.Deallocates || len(release.Operands) != 1 {
		return false
	}
	object := release.Operands[0]
	if ir.VarOf(object) == nil || !syntax.IsModelled(release) || !ir.Same(s.Cond, askWhether("allocated", object)) {
		return false
	}
	at := w.locateDescriptor(object)
	w.store(at, w.freed(w.load(at)), object)
	w.overwrite(object)
	return true
}

// privatizeDescriptor treats an allocatable that each iteration allocates, and a pointer that each sets.
func (p *prover) privatizeDescriptor(group []*access) (Private, bool) {
	o := objectAt(group[0].base())
	v, hidden := p.soleName(group)
	if v == nil || hidden || v.Omittable || v.Type.Element().RunsCode || v.Type.Element().Size == 0 {
		return Private{}, false
	}
	if private, copyIn := p.privacy(group); !private || copyIn {
		return Private{}, false
	}
	isLive := v.Pointer && p.site.isLive(o)
	if v.Allocatable && !p.summary.restored[o] {
		if mayFindAllocated(p.summary.stmt, v) {
			return Private{}, false
		}
		// Even DEALLOCATE needs to know what the loop has left.
		isLive = p.isSeenOutside(o) || p.site.isNamedOutside(v)
	}
	if !isLive {
		return Private{Var: v}, true
	}
	start := find(p.summary.start, o)
	return Private{Var: v, Last: Assigned}, start != nil && start.defined
}

// mayFindAllocated reports whether a loop has an ALLOCATE of v that goes on if v is allocated already.
func mayFindAllocated(loop ir.Stmt, v *ir.Var) bool {
	binds := func(b ir.Binding) bool { return ir.VarOf(b.Object) == v }
	return ir.ContainsStmt([]ir.Stmt{loop}, func(s ir.Stmt) bool {
		allocate, ok := s.(*ir.Opaque)
		return ok && allocate.Action == ir.Allocates && allocate.Status != nil &&
			slices.ContainsFunc(allocate.Bindings, binds)
	})
}

// isNamedOutside reports whether the routine uses a variable anywhere but in the site's loop.
func (s *Site) isNamedOutside(v *ir.Var) bool {
	for ; s != nil; s = s.scope.replaces {
		if ir.CountUses(s.scope.list, v) != ir.CountUses([]ir.Stmt{s.stmt}, v) {
			return true
		}
	}
	return false
}

// isAllocatedAnew reports whether a group lies in an allocatable whose descriptor is private.
func (l *Loop) isAllocatedAnew(group []*access) bool {
	o := objectAt(group[0].base()).Root()
	return o != nil && slices.ContainsFunc(l.Private, func(private Private) bool {
		return private.Var.Allocatable && private.Bounds == nil && l.p.objectOf(private.Var) == o
	})
}
