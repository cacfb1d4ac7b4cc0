package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file gives a work array its last values when no one iteration sets them all. Each thread notes beside an
// element the iteration that stored it, and the latest wins (Rauchwerger and Padua's dynamic last value assignment,
// "The LRPD test", 1995).
//
//	W(I) = 0       =>       W_WHEN(I) = J                 and at the end, one thread at a time:
//	                        W_OWN(I) = 0                  IF (W_WHEN(K) .GT. W_LAST(K)) W(K) = W_OWN(K)

// stampShare is the part of a loop's time that its stamps are taken to add.
const stampShare = 0.15

// needsStamps reports whether a private variable is such an array.
func needsStamps(private deps.Private) bool {
	return private.Last == deps.Sporadic && private.Bounds != nil
}

func (t *team) stampPrivate(private deps.Private) bool {
	n, v := t.n, private.Var
	if !n.Enabled(version.Privatize) || n.Facts.MayKeepAddress(v) || n.Reproducible && len(n.Facts.Reductions) > 0 {
		return false
	}
	own, ok := t.rename(v, private.Copy, false)
	if !ok {
		return false
	}
	t.Private = append(t.Private, v)
	t.Did(version.Privatize)
	t.NeedTrips(2)
	t.mustOutweigh(own.Type)
	t.Cost = t.Cost.Plus(cost.Overhead(0, stampShare, "noting the stores to "+v.Name+" would cost what threads gain"))

	stamps := &ir.Type{Kind: ir.Array, Elem: t.loop.Index.Type.Unqualified(), Dims: private.Bounds}
	when, last := build.OnHeap(v.Name+"_when", stamps), build.OnHeap(v.Name+"_last", stamps)
	t.copies = append(t.copies, when)
	t.latest = append(t.latest, last)
	now := ir.Offset(build.Position(t.loop, ir.NewRef(t.loop.Index)), 1)
	t.loop = build.WithBody(t.loop, stamped(t.loop.Body, own, when, now))
	t.enter = append(t.enter, cleared(when)...)
	t.leave = append(t.leave, critical(build.EachElement(own, func(at func(*ir.Var) ir.Expr) []ir.Stmt {
		takeOver := []ir.Stmt{ir.NewAssign(at(last), at(when)), ir.NewAssign(at(v), at(own))}
		return build.When(ir.NewBinary(ir.Gt, at(when), at(last)), takeOver)
	})))
	return true
}

// stamped returns statements with a stamp before each store into own. An update needs none, since its
// iteration has stored the element before.
func stamped(list []ir.Stmt, own, when *ir.Var, now ir.Expr) []ir.Stmt {
	return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if lanes, ok := s.(*ir.OpenMP); ok {
			rebuilt := ir.Rebuild(lanes)
			rebuilt.Body = stamped(lanes.Body, own, when, now)
			return []ir.Stmt{rebuilt}, true
		}
		store, ok := s.(*ir.Assign)
		if !ok {
			return nil, false
		}
		element, ok := store.Target.(*ir.Index)
		if !ok || ir.VarOf(element.Base) != own || isUpdate(store) {
			return nil, false
		}
		return []ir.Stmt{ir.NewAssign(ir.NewIndex(when, element.Subs...), now), s}, true
	})
}

// isUpdate reports whether an assignment is sure to read its own target.
func isUpdate(store *ir.Assign) bool {
	isTarget := func(e ir.Expr) bool { return ir.Same(e, store.Target) }
	maySkip := func(e ir.Expr) bool {
		both, ok := e.(*ir.Binary)
		return ir.Is[*ir.Choice](e) || ok && (both.Op == ir.AndThen || both.Op == ir.OrElse)
	}
	return ir.Contains(store.Value, isTarget) && !ir.Contains(store.Value, maySkip)
}

func cleared(stamps *ir.Var) []ir.Stmt {
	return build.EachElement(stamps, func(at func(*ir.Var) ir.Expr) []ir.Stmt {
		return []ir.Stmt{ir.NewAssign(at(stamps), ir.NewInt(0, stamps.Type.Elem))}
	})
}

// withLatest returns a region with the stamps that its threads share.
func (t *team) withLatest(region ir.Stmt) []ir.Stmt {
	if len(t.latest) == 0 {
		return []ir.Stmt{region}
	}
	var clearing []ir.Stmt
	for _, last := range t.latest {
		clearing = append(clearing, cleared(last)...)
	}
	return build.WithArrays(t.MayFail(), t.latest, slices.Concat(clearing, []ir.Stmt{region}))
}
