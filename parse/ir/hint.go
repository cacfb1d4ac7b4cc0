package ir

import "slices"

// HintKind is what a [Hint] says.
type HintKind uint8

// The hints about one loop.
const (
	// Concurrent loops have no dependence but those that can be proved.
	Concurrent HintKind = iota
	// ConcurrentCalls may run in any order.
	ConcurrentCalls
	// NoRecurrence is Concurrent for the arrays in Vars alone.
	NoRecurrence
	// Private arrays, in Vars, are work space: no iteration reads what another has stored in them.
	Private
	// KeepSerial keeps threads from a loop and from those around it.
	KeepSerial
	// PreferSerial keeps threads from one loop.
	PreferSerial
	// PreferConcurrent gives a loop the threads that one around it could have.
	PreferConcurrent
)

// The hints about every loop in a stretch of code.
const (
	// Permutation arrays, in Vars, repeat no value.
	Permutation HintKind = PreferConcurrent + 1 + iota
	// Relation says that Cond holds before each loop.
	Relation
	// Distinct pointers and arrays never overlap: those in Vars, or with no Vars, all.
	Distinct
	// NoSideEffects routines, in Symbols, change only their own variables.
	NoSideEffects

	// The rest are settings. Value is the level, or 1 for yes and 0 for no.

	ArgumentAliasing
	BoundsViolations
	Concurrentize
	Optimize
	Roundoff
	MinConcurrent
)

// IsAboutOneLoop reports whether a hint of this kind says nothing of the loops inside its own.
func (k HintKind) IsAboutOneLoop() bool { return k <= PreferConcurrent }

// Hint is what a directive such as C*$* ASSERT tells a parallelizer. Nothing checks it.
type Hint struct {
	Kind HintKind
	// Span locates the directive, and is zero if a flag gave the hint. Text names
	// either for a reader.
	Span Span
	Text string
	// Scope is the loop or the stretch of code concerned; zero for the whole routine.
	Scope Span

	Vars []*Var
	// Lengths holds, for Private, the length of each array's slowest dimension, or nil.
	Lengths []Expr
	Symbols []string
	Cond    Expr
	Value   int64
	// OnlyLowers is set if a flag caps the level that the hint would set.
	OnlyLowers bool
	// OnlyVectors is set if the hint vouches for vectors, and not for threads.
	OnlyVectors bool
}

// HintsOn returns the hints of a kind that apply to a loop, or to a copy of it, in order.
func (r *Routine) HintsOn(loop Stmt, kind HintKind) (hints []*Hint) {
	at := loop.At().Span
	for _, h := range r.Hints {
		inside := h.Scope.Source == nil || h.Scope.Source == at.Source && h.Scope.Start <= at.Start && at.Start < h.Scope.End
		if h.Kind == kind && inside && (!kind.IsAboutOneLoop() || h.Scope.Start == at.Start) {
			hints = append(hints, h)
		}
	}
	return hints
}

// Setting returns the last hint of a kind that applies to a loop, or nil.
func (r *Routine) Setting(loop Stmt, kind HintKind) *Hint {
	if hints := r.HintsOn(loop, kind); len(hints) > 0 {
		return hints[len(hints)-1]
	}
	return nil
}

// Admits reports whether a hint turns a setting on anywhere in the routine.
func (r *Routine) Admits(kind HintKind) bool {
	return slices.ContainsFunc(r.Hints, func(h *Hint) bool { return h.Kind == kind && h.Value != 0 })
}
