package omp

import (
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/partial"
	"github.com/restructure/restructure/transform/internal/rounding"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file gives the threads of a team their own partial results, and merges them.

// mergeLock names the critical section of a merge. An unnamed one could be the lock that the caller holds.
const mergeLock = "restructured_total"

// mergeShare is the most of a loop's time that [outweighs] leaves for clearing and merging an array.
const mergeShare = 0.05

func critical(body []ir.Stmt) ir.Stmt {
	return &ir.OpenMP{Construct: "critical", Clauses: []ir.Clause{{Name: "critical", Modifier: mergeLock}}, Body: body}
}

func (t *team) reduce(r deps.Reduction) bool {
	if !rounding.MayReorder(t.n, r) {
		return false
	}
	t.Reduced = append(t.Reduced, r.Var)
	t.Reordered = t.Reordered || rounding.DependsOnOrder(r)
	switch fixed := t.n.Reproducible && rounding.DependsOnOrder(r) && t.construct != ""; {
	case fixed && r.Bounds != nil:
		t.n.Refuse(r.Var, r.Var.Name+" is an array of sums, whose bits would depend on the number of threads",
			"allow that by leaving out --reproducible")
		return false
	case fixed:
		t.pairwise = append(t.pairwise, r)
		t.plain = false
	case r.Bounds != nil:
		return t.reduceArray(r)
	case t.loop != nil && rounding.MayBeLeftAlone(t.n, r.Var):
		return t.reduceAside(r)
	default:
		t.list("reduction", r.Op, r.Var)
	}
	return isListable(t.n, r.Var)
}

// reducers gives the operation behind each reduction that has a neutral value.
var reducers = map[string]struct {
	op      ir.Op
	neutral int64
}{
	"+": {ir.Add, 0}, "*": {ir.Mul, 1}, "&&": {ir.AndThen, 1}, "||": {ir.OrElse, 0},
	"eqv": {ir.Eqv, 1}, "neqv": {ir.Neqv, 0},
	"&": {ir.BitAnd, -1}, "|": {ir.BitOr, 0}, "^": {ir.BitXor, 0},
}

func differs(x, y ir.Expr) ir.Expr {
	if x.Type().Kind == ir.Logical {
		return ir.Join(ir.Neqv, x, y)
	}
	return ir.NewBinary(ir.Ne, x, y)
}

// reduceAside reduces into a copy of a scalar, and stores that only if it has changed.
func (t *team) reduceAside(r deps.Reduction) bool {
	v, own := r.Var, t.Temporary(r.Var.Name+"_val", r.Var.Type)
	ok := t.replace(build.Renaming(v, own))
	t.before = append(t.before, build.Assign(own, ir.NewRef(v)))
	store := []ir.Stmt{build.Assign(v, ir.NewRef(own))}
	t.after = append(t.after, build.When(differs(ir.NewRef(own), ir.NewRef(v)), store)...)
	t.list("reduction", r.Op, own)
	return ok && !v.Optional
}

// reduceArray gives each thread an array of partial results, and merges them.
func (t *team) reduceArray(r deps.Reduction) bool {
	n, v := t.n, r.Var
	t.ExtraSizeTests = append(t.ExtraSizeTests, outweighs(n, r.Bounds))
	t.Cost = t.Cost.Plus(cost.Overhead(mergeShare, 0, "merging its arrays would cost what threads gain"))
	t.Did(version.Privatize)
	if !n.Enabled(version.Privatize) {
		return false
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
	update, known := reducers[r.Op]
	if surely, _ := n.Facts.SurelyStores(v); r.IsExtreme() && !surely && v.Storage.Class == ir.Reference ||
		!r.IsExtreme() && !known {
		return false
	}
	own, ok := t.rename(v, r.Bounds, widens)
	if !ok || r.Spills && !t.spill(r, own) {
		return false
	}
	kind := own.Type.Element()
	neutral := build.Constant(update.neutral, kind)
	if kind.Kind == ir.Integer && update.op >= ir.BitAnd {
		neutral = ir.NewConvert(neutral, kind)
	}
	t.enter = append(t.enter, build.EachElement(own, func(at func(*ir.Var) ir.Expr) []ir.Stmt {
		if r.IsExtreme() {
			return []ir.Stmt{ir.NewAssign(at(own), at(v))}
		}
		return []ir.Stmt{ir.NewAssign(at(own), neutral)}
	})...)
	// An element that no iteration updated may not exist in the original, or may be another thread's.
	merge := build.EachElement(own, func(at func(*ir.Var) ir.Expr) []ir.Stmt {
		if r.IsExtreme() {
			return build.When(ir.NewBinary(beats[r.Op], at(own), at(v)), []ir.Stmt{ir.NewAssign(at(v), at(own))})
		}
		merged := ir.NewBinary(update.op, partial.As(at(v), kind), at(own))
		return build.When(differs(at(own), neutral),
			[]ir.Stmt{ir.NewAssign(at(v), ir.NewConvert(merged, element.Unqualified()))})
	})
	t.leave = append(t.leave, critical(merge))
	return true
}

var beats = map[string]ir.Op{"max": ir.Gt, "min": ir.Lt}

// spill sends the updates that lie past the end of a thread's copy to the array itself, one at a time.
// Old code declares a dummy argument shorter than it is.
//
//	IF (KEY(I) .LE. 10) THEN
//	   KOUNT_OWN(KEY(I)) = KOUNT_OWN(KEY(I)) + 1
//	ELSE
//	   CRITICAL: KOUNT(KEY(I)) = KOUNT(KEY(I)) + 1
func (t *team) spill(r deps.Reduction, own *ir.Var) bool {
	renamed, ok := deps.FindReduction(t.loop.Body, own, nil)
	if !ok {
		return false
	}
	last := len(r.Bounds) - 1
	guarded := map[ir.Stmt][]ir.Stmt{}
	for _, u := range renamed.Updates {
		shared := build.RenamedIn(u.Stmt, own, r.Var)
		// A call could come back for the lock, and a vector lane cannot take one.
		if shared == nil || ir.HasHiddenStores(shared) {
			return false
		}
		subscript := u.Target.(*ir.Index).Subs[last]
		fits := ir.NewBinary(ir.Le, subscript, r.Bounds[last].Upper)
		guarded[u.Stmt] = []ir.Stmt{&ir.If{Cond: fits, Then: build.Unchained([]ir.Stmt{u.Stmt}),
			Else: []ir.Stmt{critical(build.Unchained(shared))}}}
	}
	body := build.ReplaceStmts(t.loop.Body, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if lanes, ok := s.(*ir.OpenMP); ok && ir.CountUses(lanes.Body, own) > 0 {
			return build.Substituted(lanes.Body, guarded), true
		}
		return guarded[s], guarded[s] != nil
	})
	t.loop = build.WithBody(t.loop, body)
	return true
}
