package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/enable"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// team builds a parallel region: it gives each variable the treatment that the
// analysis asks for.
type team struct {
	*version.Version
	n *pass.Nest
	// loop is a copy of the nest's, ready to run in any order.
	loop      *ir.Loop
	construct string
	clauses   []ir.Clause
	// before and after stand around the region.
	before, after []ir.Stmt
	// copies are arrays that each thread allocates, fills in enter and uses in leave.
	copies       []*ir.Var
	enter, leave []ir.Stmt
	// size, if set, holds the number of threads already.
	size *ir.Var
	// owns holds the copy of each variable that has been renamed.
	owns map[*ir.Var]*ir.Var
	// growing are those of the copies whose length only the run can tell.
	growing growing
	// latest holds, for each array whose stores are stamped, the stamps of the values that it has been given back.
	latest []*ir.Var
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
	t.plain = false
	t.renames = true
	return ok
}

// newTeam prepares to run body, which is the loop's own or has more statements in
// it, leaving the variables in except to the caller. It returns nil if it cannot.
func newTeam(n *pass.Nest, action string, body []ir.Stmt, except ...*ir.Var) *team {
	f := n.Facts
	blocks := func(d *deps.Dependence) bool { return d.Aliased || d.Var == nil || !slices.Contains(except, d.Var) }
	if slices.ContainsFunc(f.Carried, blocks) || len(f.Obstacles) > 0 || len(f.Elements) > 0 || !n.HasFixedBounds() {
		return nil
	}
	t := &team{Version: version.New(version.Threads), n: n, construct: "parallel for", plain: action == ""}
	if action != "" {
		t.Did(action)
	}
	t.Presumed = f.Presumed
	t.Avoided = f.Avoided
	condition, isWritten := f.FullCondition()
	if !isWritten || !t.fitsStack() {
		return nil
	}
	t.Require(condition)
	if condition != nil && ir.MayFault(condition) {
		t.NeedTrips(1)
	}
	body = t.vectorized(body)
	t.loop = build.WithBody(n.Loop, append(t.inductions(), body...))
	t.plain = t.plain && len(f.Inductions) == 0
	if !t.shareIndex() || !t.inspect() || !t.cloneCallees() || !t.treatVariables(except) {
		return nil
	}
	if action != "" && (t.Resume != nil && action != version.Pipeline || t.pairwise != nil || t.latest != nil) {
		return nil // only [Threads] knows how to run those
	}
	isUnfit := func(i deps.Induction) bool { return !n.Enabled(version.Induction) || !isListable(n, i.Var) }
	if slices.ContainsFunc(f.Inductions, isUnfit) {
		return nil
	}
	if t.growing.rows != nil {
		t.copyMembers()
	}
	return t
}

// treatVariables gives the threads their copies of private variables and reductions, but for those in except.
func (t *team) treatVariables(except []*ir.Var) bool {
	for _, private := range t.n.Facts.Private {
		if !slices.Contains(except, private.Var) && !t.privatize(private) {
			return false
		}
	}
	for _, reduction := range t.n.Facts.Reductions {
		if !slices.Contains(except, reduction.Var) && !t.reduce(reduction) {
			return false
		}
	}
	return true
}

// list adds variables to a clause.
func (t *team) list(name, modifier string, vars ...*ir.Var) {
	i := slices.IndexFunc(t.clauses, func(c ir.Clause) bool { return c.Name == name && c.Modifier == modifier })
	if i < 0 {
		i = len(t.clauses)
		t.clauses = append(t.clauses, ir.Clause{Name: name, Modifier: modifier})
	}
	t.clauses[i].Vars = ir.AppendNew(t.clauses[i].Vars, vars...)
}

// own lists a variable that each iteration sets before it uses it.
func (t *team) own(v *ir.Var, needsLastValue bool) {
	if needsLastValue {
		t.list("lastprivate", "", v)
		t.NeedTrips(1)
		if v.Type.IsScalar() && v.Storage.Class != ir.Automatic && !ir.IsIndexIn([]ir.Stmt{t.n.Loop}, v) {
			t.list("firstprivate", "", v) // or else GCC warns that the last value may be undefined
		}
	} else {
		t.list("private", "", v)
	}
}

// inductions returns the statements that set each induction variable from the index.
func (t *team) inductions() []ir.Stmt {
	for _, induction := range t.n.Facts.Inductions {
		t.own(induction.Var, t.n.Site.LiveAfter(induction.Var) || needsLastIteration(t.n))
		t.Private = append(t.Private, induction.Var)
	}
	if _, literal := ir.LiteralStep(t.n.Loop); !literal && len(t.n.Facts.Inductions) > 0 {
		const latency = 4.0 / 3 // the whole body waits for the division
		what := "computing " + t.n.Facts.Inductions[0].Var.Name + " from " + t.n.Loop.Index.Name
		t.n.Charge(t.Version, 0, latency*cost.Division, what)
	}
	var starts []ir.Stmt
	t.before, starts = enable.ClosedForms(t.n, t.Version)
	return starts
}

func (t *team) shareIndex() bool {
	index := t.loop.Index
	live := t.n.Site.LiveAfter(index)
	if (live || ir.ContainsExpr(t.loop.Body, ir.IsExpr[*ir.Inline])) && !isListable(t.n, index) {
		return false
	}
	if live {
		t.own(index, true)
	}
	return true
}

func isListable(n *pass.Nest, v *ir.Var) bool {
	mayList := !v.Unlistable && !v.Omittable && (!v.Optional || v.Allocatable)
	if !mayList {
		refuseCopy(n, v, "which OpenMP does not allow it",
			"use a variable that is not OPTIONAL, in a NAMELIST or EQUIVALENCE, or read by a statement function")
	}
	return mayList
}

// run returns the whole region around loop, which is the team's or holds it.
func (t *team) run(loop *ir.Loop) []ir.Stmt {
	return t.runWithin(loop, func(shared ir.Stmt) []ir.Stmt { return []ir.Stmt{shared} })
}

// runWithin is run for a team with copies whose threads do more. around is given the loop that they share.
func (t *team) runWithin(loop *ir.Loop, around func(shared ir.Stmt) []ir.Stmt) []ir.Stmt {
	region := &ir.OpenMP{Construct: t.construct, Clauses: t.clauses, Body: []ir.Stmt{loop}}
	if len(t.copies) == 0 {
		return slices.Concat(t.before, []ir.Stmt{region}, t.after)
	}
	region.Construct = "for"
	inside := slices.Concat(t.enter, around(region), t.leave)
	region = &ir.OpenMP{Construct: "parallel", Body: t.withCopies(t.copies, inside)}
	if indexes := t.lastIndexes(loop); len(indexes) > 0 {
		region.Clauses = []ir.Clause{{Name: "shared", Vars: indexes}}
	}
	before := slices.Concat(t.before, t.shareOutRows())
	threads := ir.NewTemporary("nthreads", ir.Int32)
	if t.size != nil {
		region.Clauses = append(region.Clauses, ir.Clause{Name: "num_threads", Arg: ir.NewRef(t.size)})
	} else if most := t.affordable(ir.NewRef(threads)); most != nil {
		t.Locals = append(t.Locals, threads)
		before = append(slices.Clip(before), &ir.CountThreads{Var: threads}, build.Assign(threads, most))
		region.Clauses = append(region.Clauses, ir.Clause{Name: "num_threads", Arg: ir.NewRef(threads)})
	}
	return slices.Concat(before, t.withLatest(region), t.ifSucceeded(t.after))
}

// ifSucceeded runs code unless the threads have lacked memory.
func (t *team) ifSucceeded(code []ir.Stmt) []ir.Stmt {
	if t.Succeeds == nil || len(code) == 0 {
		return code
	}
	return build.When(ir.NewRef(t.Succeeds), code)
}

// runBlocks is run for a team that shares out blocks instead of iterations.
func (t *team) runBlocks(b *version.Blocks, body ...ir.Stmt) []ir.Stmt {
	if !t.n.Site.LiveAfter(t.loop.Index) {
		t.own(t.loop.Index, false)
	}
	return t.run(b.Each(body...))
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
