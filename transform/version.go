package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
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

	// directive is set if the version is only this directive on the loop as it
	// stands, with vectors on its inner loops.
	directive *ir.OpenMP

	// sizeTests are what the cost model asks for besides enough work.
	sizeTests []ir.Expr
	// extraWork is set if the version does more in all, and so needs a second thread.
	extraWork bool
	// poor says why the version is not expected to pay at any size.
	poor string

	record
}

// record is what a version has to report, and to do once it is chosen.
type record struct {
	actions          []string
	private, reduced []*ir.Var
	reordered        bool
	// conditions describe the run-time tests, and avoided what they rule out.
	conditions []Phrase
	avoided    []*deps.Dependence
	commits    []func()
}

func (r *record) did(action string) { r.actions = appendNew(r.actions, action) }

func (r *record) add(other record) {
	r.actions = appendNew(r.actions, other.actions...)
	r.private, r.reduced = appendNew(r.private, other.private...), appendNew(r.reduced, other.reduced...)
	r.reordered = r.reordered || other.reordered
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
	v.presumed = ir.Join(ir.AndThen, v.presumed, inner.presumed)
	if v.poor == "" {
		v.poor = inner.poor
	}
}

// retry completes v, which rewrites n's loop as before, loop and after, over the
// same iterations. It returns nil if that loop has no version.
func (n *nest) retry(v *version, before []ir.Stmt, loop *ir.Loop, after []ir.Stmt) *version {
	rewritten := n.propose(slices.Concat(v.prelude, before, []ir.Stmt{loop}, after), loop)
	inner := rewritten.solve()
	if inner == nil {
		return nil
	}
	assigned := assignedVars(before)
	usesBefore := slices.ContainsFunc(inner.tests, func(test ir.Expr) bool { return mentionsAny(test, assigned) })
	if len(before)+len(after) > 0 && (usesBefore || inner.resume != nil || len(inner.prelude)+len(inner.inspectors) > 0) {
		v.body = slices.Concat(before, rewritten.embed(v, inner, nil), after)
		return v
	}
	if inner.resume != nil && len(v.tests)+len(v.prelude) > 0 {
		// The iterations that are left must run in the rewritten loop.
		v.body = rewritten.embed(v, inner, nil)
		return v
	}
	v.inherit(inner)
	v.prelude, v.locals = append(v.prelude, inner.prelude...), append(v.locals, inner.locals...)
	v.tests, v.inspectors = append(v.tests, inner.tests...), append(v.inspectors, inner.inspectors...)
	v.trips, v.resume, v.sizeTests = max(v.trips, inner.trips), inner.resume, inner.sizeTests
	v.body = slices.Concat(before, inner.body, after)
	return v
}

// embed returns n's version inner as a part of outer, behind a guard of its own.
func (n *nest) embed(outer, inner *version, size []ir.Expr) []ir.Stmt {
	outer.inherit(inner)
	own := *inner
	own.presumed = nil
	code, _ := n.guarded(&own, size, false, []ir.Stmt{copyLoop(n.loop)})
	return code
}

// guarded returns code that runs v when its guard and the size tests hold, and
// otherwise fallback, together with the first stage of that guard.
func (n *nest) guarded(v *version, size []ir.Expr, countThreads bool, fallback []ir.Stmt) (code []ir.Stmt, guard ir.Expr) {
	tests, locals := slices.Clone(size), slices.Clone(v.locals)
	if v.trips > 0 && !n.facts.RunsAtLeast(v.trips) {
		tests = n.ensuring(v.trips, tests)
	}
	tests = append(append([]ir.Expr{v.presumed}, tests...), v.tests...)
	inspectors := v.inspectors
	if countThreads {
		threads := ir.NewTemporary("nthreads", ir.Int32)
		locals = append(locals, threads)
		inspectors = slices.Insert(slices.Clone(inspectors), 0, func(ok *ir.Var) []ir.Stmt {
			return []ir.Stmt{&ir.CountThreads{Var: threads}, assign(ok, compare(ir.Gt, ir.NewRef(threads), 1))}
		})
	}
	code = slices.Clone(v.prelude)
	stages := stagesOf(tests)
	guard = ir.Join(ir.AndThen, tests...)
	cond := guard
	if len(stages) > 1 || len(inspectors) > 0 {
		ok := ir.NewTemporary("ok", ir.Bool)
		locals, cond = append(locals, ok), ir.NewRef(ok)
		code = append(code, runStages(ok, stages, inspectors)...)
	}
	switch {
	case v.resume != nil:
		rest := copyLoop(n.loop)
		rest.Lo = ir.NewRef(v.resume)
		code = slices.Concat(code, []ir.Stmt{assign(v.resume, n.loop.Lo)}, when(cond, v.body), []ir.Stmt{rest})
	case cond == nil:
		code = append(code, v.body...)
	default:
		code = append(code, &ir.If{Cond: cond, Then: v.body, Else: fallback})
	}
	return scoped(locals, code), guard
}

// stagesOf joins tests, but starts anew at one that may trap unless those before
// it hold: Fortran's .AND. may evaluate both sides.
func stagesOf(tests []ir.Expr) []ir.Expr {
	var stages []ir.Expr
	for _, test := range tests {
		if last := len(stages) - 1; test != nil && (last < 0 || mayTrap(test)) {
			stages = append(stages, test)
		} else if test != nil {
			stages[last] = ir.Join(ir.AndThen, stages[last], test)
		}
	}
	return stages
}

func runStages(ok *ir.Var, stages []ir.Expr, inspectors []func(*ir.Var) []ir.Stmt) []ir.Stmt {
	if len(stages) == 0 {
		return append([]ir.Stmt{assign(ok, ir.NewBool(true))}, append(inspectors[0](ok), runLater(ok, nil, inspectors[1:])...)...)
	}
	return append([]ir.Stmt{assign(ok, stages[0])}, runLater(ok, stages[1:], inspectors)...)
}

func runLater(ok *ir.Var, stages []ir.Expr, inspectors []func(*ir.Var) []ir.Stmt) (code []ir.Stmt) {
	for _, stage := range stages {
		code = append(code, when(ir.NewRef(ok), []ir.Stmt{assign(ok, stage)})...)
	}
	for _, inspect := range inspectors {
		code = append(code, when(ir.NewRef(ok), inspect(ok))...)
	}
	return code
}

// ensuring returns tests, with what it takes for them to prove a number of trips.
func (n *nest) ensuring(trips int64, tests []ir.Expr) []ir.Expr {
	if !slices.ContainsFunc(tests, func(test ir.Expr) bool { return n.tripTests[test] >= trips }) {
		tests = append(tests, n.atLeast(trips))
	}
	subtracts := func(test ir.Expr) bool {
		comparison, ok := test.(*ir.Binary)
		return n.tripTests[test] > 1 && ok && is[*ir.Binary](comparison.X)
	}
	_, fixedLo := ir.IntValue(n.loop.Lo)
	_, fixedHi := ir.IntValue(n.loop.Hi)
	if !fixedLo && !fixedHi && slices.ContainsFunc(tests, subtracts) && !n.facts.RunsAtLeast(1) {
		// In an empty range, such as HUGE(I) to -HUGE(I), the difference may overflow.
		return slices.Insert(tests, 0, n.atLeast(1))
	}
	return tests
}

// atLeast returns the test that the loop has the given number of trips or more.
func (n *nest) atLeast(trips int64) ir.Expr {
	test := tripTest(n.loop, trips)
	n.tripTests[test] = trips
	return test
}

func tripTest(loop *ir.Loop, trips int64) ir.Expr {
	lo, hi := loop.Lo, loop.Hi
	step, literal := literalStep(loop)
	switch {
	case !literal && trips == 1:
		up := ir.Join(ir.AndThen, compare(ir.Gt, loop.Step, 0), ir.NewBinary(ir.Ge, hi, lo))
		return ir.Join(ir.OrElse, up, ir.Join(ir.AndThen, compare(ir.Lt, loop.Step, 0), ir.NewBinary(ir.Le, hi, lo)))
	case !literal:
		return compare(ir.Ge, ir.NewBinary(ir.Div, ir.NewBinary(ir.Sub, hi, lo), loop.Step), trips-1)
	case step < 0:
		lo, hi, step = hi, lo, -step
	}
	lo, loOffset := ir.SplitOffset(lo)
	hi, hiOffset := ir.SplitOffset(hi)
	span := (trips-1)*step + loOffset - hiOffset
	switch {
	case lo == nil && hi == nil:
		return ir.NewBool(span <= 0)
	case lo == nil:
		return compare(ir.Ge, hi, span)
	case hi == nil:
		return compare(ir.Le, lo, -span)
	case span == 0:
		return ir.NewBinary(ir.Ge, hi, lo)
	case span == 1:
		return ir.NewBinary(ir.Gt, hi, lo)
	case trips == 1:
		return ir.NewBinary(ir.Ge, ir.Offset(hi, hiOffset), ir.Offset(lo, loOffset))
	}
	return compare(ir.Ge, ir.NewBinary(ir.Sub, hi, lo), span)
}
