package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file finds the work arrays of which the iterations use parts of different lengths, and which may be read after
// the loop. No one iteration leaves all their last values, so each store must say when it was made.
//
//	DO J = 1, N
//	   DO I = J, N
//	      W(I) = A(I,J)**2        =>       W is private; W(I) gets its last value from iteration I
//	   DO I = J, N
//	      B(I,J) = W(I) + W(N+J-I)

// privatizeWithStamps makes a work array private if the loop's own assignments are all that store into it.
func (l *Loop) privatizeWithStamps(group []*access) bool {
	p := l.p
	if len(l.Carried) > 0 || !slices.ContainsFunc(group, isRead) {
		return false
	}
	w := l.nameWorkArray(group)
	isOtherStore := func(a *access) bool { return a.write && !isElementAssignment(a, w.Var) }
	if w == nil || w.Hidden || slices.ContainsFunc(group, isOtherStore) || !p.readsOnlyOwnWrites(group) {
		return false
	}
	if w.complete(false) || w.Last != Sporadic || w.Bounds == nil {
		return false
	}
	l.adoptWorkArray(w)
	return true
}

// isElementAssignment reports whether a store is an assignment, in an inner loop, to a plain element of v.
func isElementAssignment(a *access, v *ir.Var) bool {
	assignment, ok := a.stmt.(*ir.Assign)
	if !ok || a.call != nil || a.frame == nil || !a.isExact() || assignment.Target != a.expr {
		return false
	}
	element, ok := a.expr.(*ir.Index)
	return ok && ir.VarOf(element.Base) == v && element.T.IsScalar() && !ir.HasEffects(element) &&
		!ir.HasEffects(assignment.Value)
}
