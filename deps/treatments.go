package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file says what a loop's facts add up to, so that no pass need list their kinds itself.

// NeedsNewCode reports whether running the iterations in another order takes more than clauses and a test.
func (l *Loop) NeedsNewCode() bool {
	return len(l.Elements) > 0 || len(l.Inductions) > 0 || l.Inspections() > 0
}

// Accumulates reports whether the loop has reductions or induction variables.
func (l *Loop) Accumulates() bool { return len(l.Reductions) > 0 || len(l.Inductions) > 0 }

// AllPrivate reports whether a test holds for each of the loop's private variables.
func (l *Loop) AllPrivate(holds func(Private) bool) bool {
	return !slices.ContainsFunc(l.Private, func(p Private) bool { return !holds(p) })
}

// IsShorterThan reports whether a loop is known, or its arrays allow it, to have fewer than the given trips.
func (l Level) IsShorterThan(trips int64) bool {
	return 0 <= l.Known && l.Known < trips || 0 < l.Limit && l.Limit < trips
}

// VisitTargets calls visit on each expression that list may store into, taking every call to define its arguments.
func VisitTargets(list []ir.Stmt, visit func(ir.Expr)) {
	syntax.VisitTargets(list, visit, func(*ir.Call, int) bool { return true })
}
