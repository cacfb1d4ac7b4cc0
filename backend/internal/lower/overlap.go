package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file decides whether an array assignment needs a temporary.

// read is an operand of an array expression, and the object that it is in if that is known.
// One with neither stands for whatever a function may read.
type read struct {
	e      ir.Expr
	object *ssa.Object
}

// mayDisturb reports whether storing an element of the target may change a later one that is read.
func (f *function) mayDisturb(target read, reads []read) bool {
	if len(reads) > 0 && ownsMemory(target.e.Type()) {
		return true // what is read may be behind a component that the assignment frees
	}
	return slices.ContainsFunc(reads, func(r read) bool { return !f.areApart(target, r) && !isInStep(target.e, r.e) })
}

// areApart does not ask whether an object escapes, since a later statement may yet make it do so.
func (f *function) areApart(a, b read) bool {
	if a.object != nil && b.object != nil {
		return a.object != b.object
	}
	return f.isOutOfReach(a) || f.isOutOfReach(b)
}

// isOutOfReach reports whether an operand is a constant, or is in a local variable that has no other name.
func (f *function) isOutOfReach(r read) bool {
	v := rootOf(r.e)
	if v == nil || r.object == nil || isBehindPointer(r.e) {
		return false
	}
	isLocal := v.Storage != nil && v.Storage.Class == ir.Automatic && f.inherited[v.Storage] == nil
	return v.Storage == nil || isLocal && !v.Reachable && !v.Target && v.Selector == nil
}

// isBehindPointer reports whether a designator passes through a pointer component.
func isBehindPointer(e ir.Expr) bool {
	for ; e != nil; e = ir.Parent(e) {
		if member, ok := e.(*ir.Member); ok && member.Field.Pointer {
			return true
		}
	}
	return false
}

// isInStep reports whether two designators share no element, unless at the same position.
//
//	A(2:N,J) and A(2:N,K)      B(I)%X and B(J)%Y
func isInStep(a, b ir.Expr) bool {
	switch a := a.(type) {
	case *ir.Ref:
		return a.Var == ir.VarOf(b)
	case *ir.Member:
		b, ok := b.(*ir.Member)
		if !ok || a.Field.Pointer || b.Field.Pointer {
			return ok && isSame(a, b)
		}
		// An array that is reallocated could hold the record that the other is a part of.
		return isInStep(a.Base, b.Base) && !ownsMemory(a.T) && a.T.Kind == b.T.Kind
	case *ir.Index:
		b, ok := b.(*ir.Index)
		return ok && isInStep(a.Base, b.Base) && slices.EqualFunc(a.Subs, b.Subs, func(x, y ir.Expr) bool {
			return x.Type().Kind != ir.Array && y.Type().Kind != ir.Array || !isVector(x) && isSame(x, y)
		})
	}
	return false
}

// isSame is [ir.Same] for expressions that may hold ranges.
func isSame(a, b ir.Expr) bool {
	if a == nil || b == nil {
		return a == b
	}
	return ir.SameExcept(a, b, func(x, y ir.Expr) (same, decided bool) {
		s, isRange := x.(*ir.Triplet)
		t, isOtherRange := y.(*ir.Triplet)
		if !isRange || !isOtherRange {
			return false, isRange || isOtherRange
		}
		return isSame(s.Lo, t.Lo) && isSame(s.Hi, t.Hi) && isSame(s.Step, t.Step), true
	})
}
