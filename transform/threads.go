package transform

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// threads shares out the iterations of a loop that has no dependence left.
func (n *nest) threads() *version {
	t := n.newTeam("", n.loop.Body)
	if t == nil {
		return nil
	}
	loop := t.loop
	if t.resume != nil {
		loop.Hi = build.Advanced(loop, loop.Hi, -1)
		t.after = append(t.after, build.Assign(t.resume, build.LastIndex(n.loop)))
	}
	if schedule, uneven := n.schedule(); uneven {
		t.clauses = append(t.clauses, schedule)
	}
	if t.plain && n.keepsEveryThreadBusy() && n.isVectorLoop() {
		t.construct += " simd"
		t.did(simdStep)
	}
	if t.pairwise != nil {
		t.own(loop.Index, n.site.LiveAfter(loop.Index))
		t.body = t.runPairwise(loop, leafTrips, func(leaf *ir.Loop) []ir.Stmt { return []ir.Stmt{leaf} })
		return t.version
	}
	t.body = t.run(loop)
	if t.plain {
		t.directive = t.body[0].(*ir.OpenMP)
	}
	return t.version
}

// keepsEveryThreadBusy reports whether the size test leaves no thread without an
// iteration. In GCC's combined SIMD construct, such threads race on the index.
func (n *nest) keepsEveryThreadBusy() bool {
	const manyThreads = 256
	return !n.isPart && float64(n.MinWork) >= manyThreads*n.iterationCost(n.levels()[0])
}

// schedule deals out the rows of a triangular nest in turn.
func (n *nest) schedule() (ir.Clause, bool) {
	levels := n.levels()
	chunk := int64(1)
	if n.facts.Strides().UnitStores {
		// Neighbouring iterations write the same cache line.
		chunk = 16
	}
	uneven := slices.ContainsFunc(levels, func(l deps.Level) bool { return l.Varies && l.Trips != nil })
	return ir.Clause{Name: "schedule", Modifier: "static", Arg: ir.NewInt(chunk, ir.Int32)}, uneven
}

// team builds a parallel region: it gives each variable the treatment that the
// analysis asks for.
type team struct {
	*version
	n *nest
	// loop is a copy of the nest's, ready to run in any order.
	loop      *ir.Loop
	construct string
	clauses   []ir.Clause
	// before and after stand around the region.
	before, after []ir.Stmt
	// copies are arrays that each thread allocates, fills in enter and uses in leave.
	copies       []*ir.Var
	enter, leave []ir.Stmt
	// pairwise are the reductions that are combined in a fixed order.
	pairwise []deps.Reduction
	// plain is set while clauses alone have sufficed.
	plain bool
	// renames is set if only loop, and not the nest's own, fits the clauses.
	renames bool
}

// replace rewrites the team's loop to use other variables or routines.
func (t *team) replace(by func(ir.Expr) ir.Expr) (ok bool) {
	t.loop, ok = build.RewriteLoop(t.loop, by)
	t.plain, t.renames = false, true
	return ok
}

// newTeam prepares to run body, which is the loop's own or has more statements in
// it, leaving the variables in except to the caller. It returns nil if it cannot.
func (n *nest) newTeam(action string, body []ir.Stmt, except ...*ir.Var) *team {
	f := n.facts
	blocked := slices.ContainsFunc(f.Carried, func(d *deps.Dependence) bool { return d.Aliased || d.Var == nil || !slices.Contains(except, d.Var) })
	if blocked || len(f.Obstacles)+len(f.Elements) > 0 || !n.hasFixedBounds() {
		return nil
	}
	t := &team{version: newVersion("threads"), n: n, construct: "parallel for", plain: action == ""}
	if action != "" {
		t.did(action)
	}
	t.presumed, t.avoided = f.Presumed, f.Avoided
	if !t.fitsStack() {
		return nil
	}
	if t.require(f.Condition); f.Condition != nil && ir.MayFault(f.Condition) {
		t.trips = 1
	}
	body, rewritten := n.vectorized(body, t.version)
	t.loop, t.plain = build.WithBody(n.loop, append(t.inductions(), body...)), t.plain && !rewritten && len(f.Inductions) == 0
	if !t.shareIndex() || !t.inspect() || !t.cloneCallees() {
		return nil
	}
	for _, private := range f.Private {
		if !slices.Contains(except, private.Var) && !t.privatize(private) {
			return nil
		}
	}
	for _, reduction := range f.Reductions {
		if !slices.Contains(except, reduction.Var) && !t.reduce(reduction) {
			return nil
		}
	}
	if (t.resume != nil || t.pairwise != nil) && action != "" || len(f.Inductions) > 0 && !n.enabled(inductionStep) {
		return nil
	}
	if slices.ContainsFunc(f.Inductions, func(i deps.Induction) bool { return !n.isListable(i.Var) }) {
		return nil
	}
	return t
}

// mayRaise reports whether evaluating e where the original did not could raise an exception that the program watches
// for.
func (u *unit) mayRaise(e ir.Expr) bool {
	return u.file.WatchesExceptions && ir.Contains(e, func(x ir.Expr) (computes bool) {
		ir.Operands(x, func(operand ir.Expr) { computes = computes || operand.Type().IsFloat() })
		return computes
	})
}

// list adds variables to a clause.
func (t *team) list(name, modifier string, vars ...*ir.Var) {
	i := slices.IndexFunc(t.clauses, func(c ir.Clause) bool { return c.Name == name && c.Modifier == modifier })
	if i < 0 {
		i, t.clauses = len(t.clauses), append(t.clauses, ir.Clause{Name: name, Modifier: modifier})
	}
	t.clauses[i].Vars = ir.AppendNew(t.clauses[i].Vars, vars...)
}

// own lists a variable that each iteration sets before it uses it.
func (t *team) own(v *ir.Var, needsLastValue bool) {
	if needsLastValue {
		t.list("lastprivate", "", v)
		t.trips = max(t.trips, 1)
		if v.Type.IsScalar() && v.Storage.Class != ir.Automatic && !ir.IsIndexIn([]ir.Stmt{t.n.loop}, v) {
			t.list("firstprivate", "", v) // or else GCC warns that the last value may be undefined
		}
	} else {
		t.list("private", "", v)
	}
}

// inductions returns the statements that set each induction variable from the index.
func (t *team) inductions() []ir.Stmt {
	for _, induction := range t.n.facts.Inductions {
		t.own(induction.Var, t.n.site.LiveAfter(induction.Var) || t.n.needsLastIteration())
		t.private = append(t.private, induction.Var)
	}
	var starts []ir.Stmt
	t.before, starts = t.n.closedForms(t.version)
	return starts
}

// closedForms returns statements that save the induction variables before the
// loop, and ones that recompute them at the top of its body.
func (n *nest) closedForms(v *version) (saves, starts []ir.Stmt) {
	for _, induction := range n.facts.Inductions {
		v.did(inductionStep)
		v.locals = append(v.locals, induction.Saved)
		saves = append(saves, build.Assign(induction.Saved, ir.NewRef(induction.Var)))
		starts = append(starts, build.Assign(induction.Var, induction.Value))
	}
	return saves, starts
}

func (t *team) shareIndex() bool {
	index := t.loop.Index
	live := t.n.site.LiveAfter(index)
	if (live || ir.ContainsExpr(t.loop.Body, func(e ir.Expr) bool { return ir.Is[*ir.Inline](e) })) && !t.n.isListable(index) {
		return false
	}
	if live {
		t.own(index, true)
	}
	return true
}

func (n *nest) isListable(v *ir.Var) bool {
	if v.Unlistable || v.Optional {
		n.refuse(v, fmt.Sprintf("%s needs a copy for each thread, which OpenMP does not allow it", v.Name),
			"use a variable that is not OPTIONAL, in a NAMELIST or EQUIVALENCE, or read by a statement function")
	}
	return !v.Unlistable && !v.Optional
}

// run returns the whole region around loop, which is the team's or holds it.
func (t *team) run(loop *ir.Loop) []ir.Stmt {
	region := &ir.OpenMP{Construct: t.construct, Clauses: t.clauses, Body: []ir.Stmt{loop}}
	if len(t.copies) == 0 {
		return slices.Concat(t.before, []ir.Stmt{region}, t.after)
	}
	region.Construct = "for"
	inside := slices.Concat(t.enter, []ir.Stmt{region}, t.leave)
	region = &ir.OpenMP{Construct: "parallel", Body: t.withCopies(t.copies, inside)}
	if indexes := t.lastIndexes(loop); len(indexes) > 0 {
		region.Clauses = []ir.Clause{{Name: "shared", Vars: indexes}}
	}
	before, after := t.before, t.after
	threads := ir.NewTemporary("nthreads", ir.Int32)
	if most := t.affordable(ir.NewRef(threads)); most != nil {
		t.locals = append(t.locals, threads)
		before = append(slices.Clip(before), &ir.CountThreads{Var: threads}, build.Assign(threads, most))
		region.Clauses = append(region.Clauses, ir.Clause{Name: "num_threads", Arg: ir.NewRef(threads)})
	}
	if t.succeeds != nil && len(after) > 0 {
		after = build.When(ir.NewRef(t.succeeds), after)
	}
	return slices.Concat(before, []ir.Stmt{region}, after)
}

// lastIndexes returns the loop indexes that get a last value. Fortran would make
// them private to an enclosing region unless told otherwise.
func (t *team) lastIndexes(loop *ir.Loop) (indexes []*ir.Var) {
	for _, clause := range t.clauses {
		for _, v := range clause.Vars {
			if clause.Name != "private" && ir.IsIndexIn([]ir.Stmt{loop}, v) {
				indexes = ir.AppendNew(indexes, v)
			}
		}
	}
	return indexes
}

// pinBounds evaluates, once and for all, the bounds that the loop itself changes.
func (n *nest) pinBounds() *version {
	if !n.isAnalysed() || slices.ContainsFunc(n.facts.Obstacles, func(o deps.Obstacle) bool { return o.Cause == deps.UnknownCall }) || n.hasFixedBounds() {
		return nil
	}
	v, loop := newVersion(""), build.CopyLoop(n.loop)
	for i, bound := range []*ir.Expr{&loop.Lo, &loop.Hi, &loop.Step} {
		if !n.facts.IsInvariant(*bound) {
			pinned := v.temporary(loop.Index.Name+[]string{"lo", "hi", "step"}[i], loop.Index.Type)
			v.prelude, *bound = append(v.prelude, build.Assign(pinned, *bound)), ir.NewRef(pinned)
		}
	}
	return n.retry(v, nil, loop, nil)
}
