package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/partial"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file gives each thread an array of partial results, and merges them.

// mergeShare is the most of a loop's time that [outweighs] leaves for clearing and merging an array.
const mergeShare = 0.05

// arraySum is an array reduction, and a thread's copy for it.
type arraySum struct {
	deps.Reduction
	own *ir.Var
	// last is the greatest slowest subscript of the elements of own that are in use.
	last ir.Expr
}

func (t *team) reduceArray(r deps.Reduction) bool {
	n, v := t.n, r.Var
	t.Cost = t.Cost.Plus(cost.Overhead(mergeShare, 0, "merging its arrays would cost what threads gain"))
	t.Did(version.Privatize)
	if !n.Enabled(version.Privatize) || r.View != nil && !t.replace(r.View.Enter) {
		return false
	}
	if r.Tested {
		t.NeedTrips(2)
	}
	if !r.Grows {
		t.mustOutweigh(&ir.Type{Kind: ir.Array, Elem: v.Type.Elem, Dims: r.Bounds})
	}
	element := v.Type.Elem.Element()
	isCareful := n.Roundoff < 3 && element.IsFloat()
	widens := isCareful && r.Op == "+" && partial.IsSingle(element)
	// OpenMP's merge of an extreme would drop a NaN.
	if !widens && !(isCareful && r.IsExtreme()) &&
		fitsClause(n, deps.Private{Var: v, Copy: r.Copy, Last: deps.Assigned}) {
		t.list("reduction", r.Op, v)
		return true
	}
	_, hasNeutral := reducers[r.Op]
	if surely, _ := n.Facts.SurelyStores(v); r.IsExtreme() && !surely && v.Storage.Class == ir.Reference ||
		!r.IsExtreme() && !hasNeutral {
		return false
	}
	if r.Grows {
		return t.reduceGrowing(r, widens)
	}
	own, ok := t.rename(v, r.Copy, widens)
	sum := &arraySum{Reduction: r, own: own, last: r.Bounds[len(r.Bounds)-1].Upper}
	if !ok || r.Spills && !t.rewriteUpdates(sum, sum.spilled) {
		return false
	}
	t.enter = append(t.enter, build.EachElement(own, sum.start)...)
	t.leave = append(t.leave, critical(build.EachElement(own, sum.merge)))
	return true
}

// shared returns the element of the array itself for one of the copy.
func (s *arraySum) shared(at func(*ir.Var) ir.Expr) ir.Expr {
	if s.View != nil {
		return s.View.Leave(at(s.Var))
	}
	return at(s.Var)
}

func (s *arraySum) neutral() ir.Expr {
	kind, update := s.own.Type.Element(), reducers[s.Op]
	neutral := build.Constant(update.neutral, kind)
	if kind.Kind == ir.Integer && update.op >= ir.BitAnd {
		return ir.NewConvert(neutral, kind)
	}
	return neutral
}

// start gives an element of the copy its first value.
func (s *arraySum) start(at func(*ir.Var) ir.Expr) []ir.Stmt {
	if s.IsExtreme() {
		return []ir.Stmt{ir.NewAssign(at(s.own), s.shared(at))}
	}
	return []ir.Stmt{ir.NewAssign(at(s.own), s.neutral())}
}

// merge leaves alone an element that no iteration updated. It may not exist, or may be another thread's.
func (s *arraySum) merge(at func(*ir.Var) ir.Expr) []ir.Stmt {
	own, shared := at(s.own), s.shared(at)
	if s.IsExtreme() {
		return build.When(ir.NewBinary(beats[s.Op], own, shared), []ir.Stmt{ir.NewAssign(shared, own)})
	}
	merged := ir.NewBinary(reducers[s.Op].op, partial.As(shared, own.Type()), own)
	store := ir.NewAssign(shared, ir.NewConvert(merged, shared.Type().Unqualified()))
	return build.When(differs(own, s.neutral()), []ir.Stmt{store})
}

var beats = map[string]ir.Op{"max": ir.Gt, "min": ir.Lt}

// rewriteUpdates replaces each update of a thread's copy by what rewrite makes of it, unless that is nil.
func (t *team) rewriteUpdates(sum *arraySum, rewrite func(*deps.Update) []ir.Stmt) bool {
	renamed, ok := deps.FindReduction(t.loop.Body, sum.own, nil)
	if !ok {
		return false
	}
	rewritten := map[ir.Stmt][]ir.Stmt{}
	for _, u := range renamed.Updates {
		rewritten[u.Stmt] = rewrite(u)
		if rewritten[u.Stmt] == nil {
			return false
		}
	}
	body := build.ReplaceStmts(t.loop.Body, func(s ir.Stmt) ([]ir.Stmt, bool) {
		// A vector lane cannot take a lock.
		if lanes, ok := s.(*ir.OpenMP); ok && ir.CountUses(lanes.Body, sum.own) > 0 {
			return build.Substituted(lanes.Body, rewritten), true
		}
		return rewritten[s], rewritten[s] != nil
	})
	t.loop = build.WithBody(t.loop, body)
	return true
}

// spilled sends an update that lies past the end of a thread's copy to the array itself, one at a time.
// Old code declares a dummy argument shorter than it is.
//
//	IF (KEY(I) .LE. 10) THEN
//	   KOUNT_OWN(KEY(I)) = KOUNT_OWN(KEY(I)) + 1
//	ELSE
//	   CRITICAL: KOUNT(KEY(I)) = KOUNT(KEY(I)) + 1
func (s *arraySum) spilled(u *deps.Update) []ir.Stmt {
	shared := s.onShared(u.Stmt)
	if shared == nil {
		return nil
	}
	fits := ir.NewBinary(ir.Le, slowestSubscript(u.Target), s.last)
	return []ir.Stmt{&ir.If{Cond: fits, Then: build.Unchained([]ir.Stmt{u.Stmt}), Else: []ir.Stmt{critical(shared)}}}
}

// onShared returns an update of the copy as one of the array itself, which may stand under a lock; or nil.
func (s *arraySum) onShared(update ir.Stmt) []ir.Stmt {
	shared, ok := ir.Rewrite([]ir.Stmt{update}, func(e ir.Expr) ir.Expr {
		isElement := ir.Is[*ir.Index](e) && e.Type().IsScalar()
		if !isElement || ir.VarOf(arrayOf(e)) != s.own {
			return nil
		}
		return s.shared(func(v *ir.Var) ir.Expr {
			renamed, _ := ir.RewriteExpr(e, build.Renaming(s.own, v))
			return renamed
		})
	})
	if !ok || ir.HasHiddenStores(shared) { // a call could come back for the lock
		return nil
	}
	return build.Unchained(shared)
}

// arrayOf returns what is left of an element without its subscripts.
func arrayOf(e ir.Expr) ir.Expr {
	if element, ok := ir.Bare(e).(*ir.Index); ok {
		return arrayOf(element.Base)
	}
	return ir.Bare(e)
}

func slowestSubscript(e ir.Expr) ir.Expr {
	element := ir.Bare(e).(*ir.Index)
	if ir.Is[*ir.Index](ir.Bare(element.Base)) {
		return slowestSubscript(element.Base)
	}
	return element.Subs[len(element.Subs)-1]
}

// withSlowest returns a variable that has the name of an array, and other bounds in its slowest dimension.
// It serves [build.EachElement] as a shape.
func withSlowest(array *ir.Var, lower, upper ir.Expr) *ir.Var {
	t := *array.Type
	t.Dims = slices.Clone(t.Dims)
	t.Dims[len(t.Dims)-1] = ir.Dim{Lower: lower, Upper: upper}
	return ir.NewTemporary(array.Name, &t)
}
