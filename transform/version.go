package transform

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// version is code that may run in place of a loop when its guard holds.
type version struct {
	verdict Verdict
	body    []ir.Stmt
	locals  []*ir.Var

	// prelude runs before the guard, whatever its outcome.
	prelude []ir.Stmt
	// The guard is that the loop has at least trips iterations, that tests and
	// presumed hold, and that no inspector clears the flag that it is given.
	trips      int64
	tests      []ir.Expr
	presumed   ir.Expr
	inspectors []func(ok *ir.Var) []ir.Stmt
	// resume, if set, is where body leaves the index for the plain loop to go on from.
	resume *ir.Var

	// succeeds, if set, is a flag that body clears when it gives up, having changed nothing
	// that matters. The original loop then runs after all.
	succeeds *ir.Var

	// directive is set if the version is only this directive on the loop as it
	// stands, with vectors on its inner loops.
	directive *ir.OpenMP

	// sizeTests are what the cost model asks for besides enough work.
	sizeTests []ir.Expr
	// extraWork is set if the version does more in all, and so needs a second thread.
	extraWork bool
	// poor says why the version is not expected to pay at any size.
	poor string

	// note, if set, describes the version in place of its actions.
	note string

	record
}

// record is what a version has to report, and to do once it is chosen.
type record struct {
	actions          []string
	private, reduced []*ir.Var
	reordered        bool
	// threadsInside is set if a new order gives threads to some loop of the nest.
	threadsInside bool
	// conditions describe the run-time tests, and avoided what they rule out.
	conditions []Phrase
	avoided    []*deps.Dependence
	commits    []func()
}

func (r *record) did(action string) { r.actions = ir.AppendNew(r.actions, action) }

func (r *record) hasThreads() bool {
	return r.threadsInside || slices.Contains(r.actions, "threads") || slices.Contains(r.actions, stripStep)
}

func (r *record) add(other record) {
	r.actions = ir.AppendNew(r.actions, other.actions...)
	r.private, r.reduced = ir.AppendNew(r.private, other.private...), ir.AppendNew(r.reduced, other.reduced...)
	r.reordered = r.reordered || other.reordered
	r.threadsInside = r.threadsInside || other.threadsInside
	r.conditions, r.avoided = append(r.conditions, other.conditions...), append(r.avoided, other.avoided...)
	r.commits = append(r.commits, other.commits...)
}

func newVersion(action string) *version {
	v := &version{verdict: Parallel}
	if action != "" {
		v.did(action)
	}
	return v
}

func (v *version) temporary(hint string, t *ir.Type) *ir.Var {
	temporary := ir.NewTemporary(hint, t.Unqualified())
	v.locals = append(v.locals, temporary)
	return temporary
}

// mayFail returns the flag by which the version's body gives up.
func (v *version) mayFail() *ir.Var {
	if v.succeeds == nil {
		v.succeeds = ir.NewTemporary("ok", ir.Bool)
	}
	return v.succeeds
}

// require makes the version conditional on a test.
func (v *version) require(test ir.Expr) {
	if test != nil {
		v.tests, v.verdict = append(v.tests, test), min(v.verdict, Conditional)
		v.conditions = append(v.conditions, Phrase{"%s", []ir.Expr{test}})
	}
}

// inherit takes on all of an inner version but its code and its guard.
func (v *version) inherit(inner *version) {
	v.add(inner.record)
	v.verdict, v.extraWork = min(v.verdict, inner.verdict), v.extraWork || inner.extraWork
	v.poor = cmp.Or(v.poor, inner.poor)
	v.note = cmp.Or(v.note, inner.note)
}

// retry completes v, which rewrites n's loop as before, loop and after, over the
// same iterations. It returns nil if that loop has no version.
func (n *nest) retry(v *version, before []ir.Stmt, loop *ir.Loop, after []ir.Stmt) *version {
	return n.retryBy((*nest).solve, v, before, loop, after)
}

// retryBy is retry with a given way to find the version of the rewritten loop.
func (n *nest) retryBy(solve func(*nest) *version, v *version, before []ir.Stmt, loop *ir.Loop,
	after []ir.Stmt) *version {
	rewritten := n.propose(slices.Concat(v.prelude, before, []ir.Stmt{loop}, after), loop)
	inner := solve(rewritten)
	if inner == nil {
		return nil
	}
	assigned := ir.AssignedVars(before)
	usesBefore := func(test ir.Expr) bool { return ir.MentionsAny(test, assigned) }
	hasStages := inner.resume != nil || inner.succeeds != nil || len(inner.prelude)+len(inner.inspectors) > 0
	if len(before)+len(after) > 0 &&
		(hasStages || usesBefore(inner.presumed) || slices.ContainsFunc(inner.tests, usesBefore)) {
		v.body = slices.Concat(before, rewritten.embed(v, inner, nil), after)
		v.sizeTests = slices.DeleteFunc(slices.Clone(inner.sizeTests), usesBefore)
		return v
	}
	if inner.resume != nil && len(v.tests) > 0 || (inner.resume != nil || inner.succeeds != nil) && len(v.prelude) > 0 {
		// The iterations that are left, or that run again, must run in the rewritten loop.
		v.body = rewritten.embed(v, inner, nil)
		return v
	}
	v.inherit(inner)
	v.presumed = ir.Join(ir.AndThen, v.presumed, inner.presumed)
	v.prelude, v.locals = append(v.prelude, inner.prelude...), append(v.locals, inner.locals...)
	v.tests, v.inspectors = append(v.tests, inner.tests...), append(v.inspectors, inner.inspectors...)
	v.trips, v.resume, v.sizeTests = max(v.trips, inner.trips), inner.resume, inner.sizeTests
	v.succeeds = cmp.Or(v.succeeds, inner.succeeds)
	v.body = slices.Concat(before, inner.body, after)
	return v
}

// withOwnFallback returns a version that never gives up, since it runs loop where v would.
func (v *version) withOwnFallback(loop *ir.Loop) *version {
	own, ok := *v, v.succeeds
	again := build.When(ir.NewNot(ir.NewRef(ok)), []ir.Stmt{build.CopyLoop(loop)})
	own.body = slices.Concat([]ir.Stmt{build.Assign(ok, ir.NewBool(true))}, v.body, again)
	own.locals, own.succeeds = append(slices.Clip(v.locals), ok), nil
	return &own
}

// embed returns n's version inner as a part of outer, behind a guard of its own.
func (n *nest) embed(outer, inner *version, size []ir.Expr) []ir.Stmt {
	outer.inherit(inner)
	own := *inner
	if ir.IsConstant(inner.presumed) {
		outer.presumed, own.presumed = ir.Join(ir.AndThen, outer.presumed, inner.presumed), nil
	}
	code, _ := n.guarded(&own, size, false, []ir.Stmt{build.CopyLoop(n.loop)})
	return code
}
