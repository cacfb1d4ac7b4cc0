package omp

import (
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/rounding"
)

// This file gives the threads of a team their own partial results, and merges them.

// mergeLock names the critical section of a merge. An unnamed one could be the lock that the caller holds.
const mergeLock = "restructured_total"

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
	case t.loop != nil && (rounding.MayBeLeftAlone(t.n, r.Var) || mayLackStorage(r.Var)):
		return t.reduceAside(r)
	default:
		t.list("reduction", r.Op, r.Var)
	}
	return isListable(t.n, r.Var) && !mayLackStorage(r.Var)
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
	ok := t.replace(renaming(v, own))
	t.requireExistence(v)
	t.before = append(t.before, build.Assign(own, ir.NewRef(v)))
	store := []ir.Stmt{build.Assign(v, ir.NewRef(own))}
	t.after = append(t.after, build.When(differs(ir.NewRef(own), ir.NewRef(v)), store)...)
	t.list("reduction", r.Op, own)
	return ok
}
