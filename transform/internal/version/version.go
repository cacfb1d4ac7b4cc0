// Package version defines what the passes make: code that may run in place of a loop, with the guard that it needs.
package version

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
)

// Version is code that may run in place of a loop when its guard holds.
type Version struct {
	Verdict Verdict
	Body    []ir.Stmt
	Locals  []*ir.Var

	// Prelude runs before the guard, whatever its outcome.
	Prelude []ir.Stmt
	// The guard is that the loop has at least Trips iterations, that Tests and
	// Presumed hold, and that no inspector clears the flag that it is given.
	Trips      int64
	Tests      []ir.Expr
	Presumed   ir.Expr
	Inspectors []func(ok *ir.Var) []ir.Stmt
	// Resume, if set, is where Body leaves the index for the plain loop to go on from.
	Resume *ir.Var
	// Succeeds, if set, is a flag that Body clears when it gives up, having changed nothing
	// that matters. The original loop then runs after all.
	Succeeds *ir.Var

	// Directive is set if the version is only this directive on the loop as it
	// stands, with vectors on its inner loops.
	Directive *ir.OpenMP

	// ExtraSizeTests are run-time size tests, besides the test for enough work.
	ExtraSizeTests []ir.Expr
	// NeedsTwoThreads is set if the version does more work than the original
	// loop, as a two-pass scan does, and so loses on one thread.
	NeedsTwoThreads bool
	// Cost compares the version with the loop that it stands for.
	Cost cost.Estimate

	// Facts, if set, are those of the normalized loop that Body was made from. Its premises stand for the input's.
	Facts *deps.Loop
	// Borrows is as for an [ir.Edit].
	Borrows []*ir.Var

	// Note, if set, describes the version in place of its actions.
	Note string

	Record
}

// Record is what a version has to report, and to do once it is chosen.
type Record struct {
	Actions          []string
	Private, Reduced []*ir.Var
	// Scratch lists further variables whose values after the loop may be lost.
	Scratch []*ir.Var
	// Inlined lists the routines whose statements the code holds.
	Inlined []*ir.Routine
	// Reordered is set if floating-point operations run in another order.
	Reordered bool
	// ThreadsInside is set if a new order gives threads to some loop of the nest.
	ThreadsInside bool
	// LeavesMuch is set if the size tests may send a big nest to the original.
	LeavesMuch bool
	// Conditions describe the run-time tests, and Avoided what they rule out.
	Conditions []Phrase
	Avoided    []*deps.Dependence
	// Commits run once the version is chosen.
	Commits []func()
	// Dumped lists the actions that --dump has been shown.
	Dumped []string
}

// Did records an action.
func (r *Record) Did(action string) { r.Actions = ir.AppendNew(r.Actions, action) }

// Has reports whether any of the actions was done.
func (r *Record) Has(actions ...string) bool {
	return slices.ContainsFunc(actions, func(action string) bool { return slices.Contains(r.Actions, action) })
}

// HasThreads reports whether any part of the code runs on threads.
func (r *Record) HasThreads() bool { return r.ThreadsInside || r.Has(Threads, Strips) }

// IsCut reports whether the version runs several loops in place of one.
func (r *Record) IsCut() bool { return r.Has(WrapAround, Split, Distribute) }

// IsBeyondCompiler reports whether the version has vectors that a compiler would not make of the original.
func (r *Record) IsBeyondCompiler() bool { return r.Reordered || r.IsCut() || r.Has(Protect) }

// Add takes on all of another record.
func (r *Record) Add(other Record) {
	r.Actions = ir.AppendNew(r.Actions, other.Actions...)
	r.Private = ir.AppendNew(r.Private, other.Private...)
	r.Reduced = ir.AppendNew(r.Reduced, other.Reduced...)
	r.Scratch = ir.AppendNew(r.Scratch, other.Scratch...)
	r.Inlined = ir.AppendNew(r.Inlined, other.Inlined...)
	r.Reordered = r.Reordered || other.Reordered
	r.LeavesMuch = r.LeavesMuch || other.LeavesMuch
	r.ThreadsInside = r.ThreadsInside || other.ThreadsInside
	r.Conditions = append(r.Conditions, other.Conditions...)
	r.Avoided = append(r.Avoided, other.Avoided...)
	r.Commits = append(r.Commits, other.Commits...)
	r.Dumped = ir.AppendNew(r.Dumped, other.Dumped...)
}

// New returns a version with no code and no guard. action may be empty.
func New(action string) *Version {
	v := &Version{Verdict: Parallel}
	if action != "" {
		v.Did(action)
	}
	return v
}

// Temporary returns a new variable that the version declares.
func (v *Version) Temporary(hint string, t *ir.Type) *ir.Var {
	temporary := ir.NewTemporary(hint, t.Unqualified())
	v.Locals = append(v.Locals, temporary)
	return temporary
}

// MayFail returns the flag by which the version's body gives up.
func (v *Version) MayFail() *ir.Var {
	if v.Succeeds == nil {
		v.Succeeds = ir.NewTemporary("ok", ir.Bool)
	}
	return v.Succeeds
}

// Require makes the version conditional on a test, which may be nil.
func (v *Version) Require(test ir.Expr) {
	if test == nil {
		return
	}
	v.Tests = append(v.Tests, test)
	v.Verdict = min(v.Verdict, Conditional)
	v.Conditions = append(v.Conditions, Phrasef("%s", test))
}

// IsTooEarlyFor reports whether a guard, which may be nil, names a variable that only the code behind it sets: a
// temporary of the version's, or one of others.
func (v *Version) IsTooEarlyFor(guard ir.Expr, others ...*ir.Var) bool {
	isSet := func(local *ir.Var) bool { return !local.Temporary || ir.IsNamedIn(v.Prelude, local) }
	return guard != nil && ir.MentionsAny(guard, append(slices.DeleteFunc(slices.Clone(v.Locals), isSet), others...))
}

// NeedTrips makes the guard ensure a number of iterations.
func (v *Version) NeedTrips(trips int64) { v.Trips = max(v.Trips, trips) }

// Inherit takes on all of an inner version but its code and its guard.
func (v *Version) Inherit(inner *Version) {
	v.Add(inner.Record)
	v.Verdict = min(v.Verdict, inner.Verdict)
	v.NeedsTwoThreads = v.NeedsTwoThreads || inner.NeedsTwoThreads
	v.Cost = v.Cost.Plus(inner.Cost)
	v.Note = cmp.Or(v.Note, inner.Note)
}

// JoinGuard takes on the guard of an inner version over the same iterations, and its temporaries.
// v has no body yet, and so neither a place to resume from nor size tests of its own.
func (v *Version) JoinGuard(inner *Version) {
	v.Presumed = ir.Join(ir.AndThen, v.Presumed, inner.Presumed)
	v.Prelude = append(v.Prelude, inner.Prelude...)
	v.Locals = append(v.Locals, inner.Locals...)
	v.Tests = append(v.Tests, inner.Tests...)
	v.Inspectors = append(v.Inspectors, inner.Inspectors...)
	v.NeedTrips(inner.Trips)
	v.Resume = inner.Resume
	v.ExtraSizeTests = inner.ExtraSizeTests
	v.Succeeds = cmp.Or(v.Succeeds, inner.Succeeds)
}

// WithOwnFallback returns a version that never gives up, since it runs loop where v would.
func (v *Version) WithOwnFallback(loop *ir.Loop) *Version {
	own, ok := *v, v.Succeeds
	again := build.When(ir.NewNot(ir.NewRef(ok)), []ir.Stmt{build.CopyLoop(loop)})
	own.Body = slices.Concat([]ir.Stmt{build.Assign(ok, ir.NewBool(true))}, v.Body, again)
	own.Locals = append(slices.Clip(v.Locals), ok)
	own.Succeeds = nil
	return &own
}

// WithOwnRest returns a version that leaves no iterations, since it goes on with loop where v would stop.
func (v *Version) WithOwnRest(loop *ir.Loop) *Version {
	own, rest := *v, build.CopyLoop(loop)
	rest.Lo = ir.NewRef(v.Resume)
	start := []ir.Stmt{build.Assign(v.Resume, loop.Lo)}
	if ok := v.Succeeds; ok != nil {
		start, own.Locals = append(start, build.Assign(ok, ir.NewBool(true))), append(slices.Clip(v.Locals), ok)
	}
	own.Body, own.Resume, own.Succeeds = slices.Concat(start, v.Body, []ir.Stmt{rest}), nil, nil
	return &own
}

// Presume adds to Presumed those parts of a test, which may be nil, that it lacks.
func (v *Version) Presume(test ir.Expr) {
	if both, ok := test.(*ir.Binary); ok && both.Op == ir.AndThen {
		v.Presume(both.X)
		v.Presume(both.Y)
	} else if test != nil && !implies(v.Presumed, test) {
		v.Presumed = ir.Join(ir.AndThen, v.Presumed, test)
	}
}

// implies reports whether test is one of the parts of a conjunction.
func implies(conjunction, test ir.Expr) bool {
	if both, ok := conjunction.(*ir.Binary); ok && both.Op == ir.AndThen {
		return implies(both.X, test) || implies(both.Y, test)
	}
	return conjunction != nil && ir.Same(conjunction, test)
}
