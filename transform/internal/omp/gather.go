package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/normalize"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file gives vectors to heavy arithmetic on records, or under a mask, which compilers leave in scalars. The
// iterations that pass the mask copy their operands into short tables, and only those run in lanes (compress and
// expand; Smith, Faanes and Sugumar, "Vector instruction set support for conditional operations", 2000).
// Each value gets the same operations as before, and nothing runs that the source would have skipped.
//
//	for (i = 0; i < n; i++)                    for each strip of i
//	    if (live[i])                    =>         for i in the strip
//	        p[i].z = f(p[i].x);                        if (live[i]) at[count] = i, x[count] = p[i].x, count++;
//	                                               simd for (k = 0; k < count; k++)
//	                                                   z[k] = f(x[k]);
//	                                               for (k = 0; k < count; k++)
//	                                                   p[at[k]].z = z[k];

const (
	// stripLength and mostColumns keep the tables in the first cache.
	stripLength, mostColumns = 64, 48
	// mostStatements bounds the arithmetic once its short loops are unrolled.
	mostStatements = 96
)

// gathering takes the body of a loop apart.
type gathering struct {
	*pass.Nest
	v *version.Version
	// lane counts through the tables.
	lane    *ir.Var
	columns []*column
	// stored lists the columns that are written, in the order of their last stores.
	stored []*column
	// values holds what the scalars that only serve subscripts stand for, and the indexes of unrolled loops.
	values map[*ir.Var]ir.Expr
	// scratch holds a scalar for each element of a work array.
	scratch []*column
	failed  bool
}

// column is a place that each iteration has for itself, and the table that holds it for a strip.
type column struct {
	place ir.Expr
	// refs are the loop's own spellings of it.
	refs     []ir.Expr
	table    *ir.Var
	isLoaded bool
	// follows lists the other columns that are stored before a read of this one.
	follows []*column
}

// gathered returns the version of a loop whose body is one loop over strips, or nil. Its guard is the loop's Condition.
func gathered(n *pass.Nest) *version.Version {
	if !suitsGathering(n) {
		return nil
	}
	g := &gathering{Nest: n, v: version.New(version.Simd), values: map[*ir.Var]ir.Expr{}}
	g.lane = ir.NewTemporary("lane", ir.Int32)
	body := ir.Statements(n.Loop)
	if structured, changed := normalize.Structured(n.Loop, 1); changed {
		body = ir.WithoutNoOps(structured, ir.CountJumps(structured))
	}
	mask, core := g.unmasked(body)
	work := g.list(core)
	isStillUsed := func(v *ir.Var) bool { return ir.CountUses(work, v) > 0 }
	if g.failed || slices.ContainsFunc(g.replaced(), isStillUsed) || !g.pays(mask, work) ||
		slices.ContainsFunc(g.columns, g.mayMissStore) {
		return nil
	}
	g.v.Did(version.Distribute)
	g.v.Presume(n.Facts.Presumed)
	g.v.Require(n.Facts.Condition)
	g.v.Body = []ir.Stmt{g.strips(mask, work)}
	return g.v
}

// mayGainByGathering is a glance at a loop, which spares most the cost of an analysis.
func mayGainByGathering(n *pass.Nest, loop *ir.Loop) bool {
	step, _ := ir.LiteralStep(loop)
	isLong := func(s ir.Stmt) bool { return ir.IsLoop(s) && rangeOf(s) == nil }
	isSwitchedOn := n.Enabled(version.Simd) && n.Enabled(version.Distribute) && !n.Machine.Pipelines()
	return isSwitchedOn && step == 1 && !ir.ContainsStmt(loop.Body, isLong) && cost.DividesReals(loop.Body)
}

func suitsGathering(n *pass.Nest) bool {
	f, index := n.Facts, n.Loop.Index
	if !mayGainByGathering(n, n.Loop) || f.IsBlocked() || f.NeedsRewriting() || f.NeedsNewCode() {
		return false
	}
	isScratch := func(p deps.Private) bool {
		return p.Last == deps.Unused && !p.CopyIn && !p.Tested && !p.Hidden && !p.Var.Unlistable && !p.Var.Optional
	}
	isPlainIndex := index.Type.Kind == ir.Integer && !index.Type.Unsigned && !n.Site.LiveAfter(index)
	return isPlainIndex && f.AllPrivate(isScratch) && f.Strides().Other > 0 && n.HasFixedBounds() &&
		!n.Levels()[0].IsShorterThan(cost.VectorTrips)
}

// rangeOf lists the values of a loop that is short enough to be unrolled, and is nil for any other statement.
func rangeOf(s ir.Stmt) (values []int64) {
	loop, ok := s.(*ir.Loop)
	if !ok || !hasUnitStep(loop) {
		return nil
	}
	step, _ := ir.LiteralStep(loop)
	lo, hasLo := ir.IntValue(loop.Lo)
	hi, hasHi := ir.IntValue(loop.Hi)
	const longest = 2 * cost.VectorTrips
	if !hasLo || !hasHi || min(lo, hi) < -longest || max(lo, hi) > longest {
		return nil
	}
	for value := lo; (hi-value)*step >= 0; value += step {
		values = append(values, value)
	}
	return values
}

// unmasked returns the test that stands around all the work of an iteration, or nil; and that work.
func (g *gathering) unmasked(body []ir.Stmt) (mask ir.Expr, core []ir.Stmt) {
	for len(body) > 1 && g.takeSubscript(body[0]) {
		body = body[1:]
	}
	if block, ok := ir.Only[*ir.Block](body); ok && block.Array == nil {
		mask, core = g.unmasked(block.Body)
		return mask, build.Scoped(block.Locals, core)
	}
	test, ok := ir.Only[*ir.If](body)
	if !ok || len(test.Else) > 0 {
		return nil, body
	}
	mask = g.spelled(test.Cond)
	g.failed = g.failed || ir.HasEffects(mask)
	return mask, test.Then
}

// pays reports whether the work outweighs the copies, and a compiler would not find lanes for it anyway.
func (g *gathering) pays(mask ir.Expr, work []ir.Stmt) bool {
	isConditional := func(e ir.Expr) bool { return ir.Is[*ir.Choice](e) || ir.HasEffects(e) }
	if !cost.IsVectorCode(work) || setsErrno(g.Nest, work) || ir.ContainsExpr(work, isConditional) {
		return false
	}
	isBeyondCompiler := mask != nil || g.Facts.Strides().OtherStores
	if !isBeyondCompiler || len(g.stored) == 0 {
		return false
	}
	return cost.GatheringPays(g.Cost.Operations(work), len(g.loaded())+len(g.stored))
}

// strips returns the new loop.
func (g *gathering) strips(mask ir.Expr, work []ir.Stmt) *ir.Loop {
	index, ref := g.Loop.Index, ir.NewRef
	first := g.v.Temporary(index.Name+"0", ir.Int64)
	count := ir.NewTemporary("count", ir.Int32)
	at := ir.NewTemporary(index.Name+"_at", build.TableOf(index.Type, stripLength))
	locals := []*ir.Var{count, g.lane, at}
	for _, c := range g.columns {
		locals = append(locals, c.table)
	}

	gather := []ir.Stmt{ir.NewAssign(ir.NewIndex(at, ref(count)), ref(index))}
	for _, c := range g.loaded() {
		gather = append(gather, ir.NewAssign(ir.NewIndex(c.table, ref(count)), c.place))
	}
	gather = append(gather, build.Step(count, 1))
	scatter := []ir.Stmt{build.Assign(index, ir.NewIndex(at, ref(g.lane)))}
	for _, c := range g.stored {
		scatter = append(scatter, ir.NewAssign(c.place, ir.NewIndex(c.table, ref(g.lane))))
	}
	eachLane := func(body []ir.Stmt) *ir.Loop {
		return build.Count(g.lane, ir.NewInt(0, ir.Int32), ir.Offset(ref(count), -1), body...)
	}

	last := build.Smaller(ir.Offset(ref(first), stripLength-1), ir.NewConvert(g.Loop.Hi, ir.Int64))
	loop := build.Count(first, g.Loop.Lo, g.Loop.Hi, build.Scoped(append(locals, g.scalars()...), []ir.Stmt{
		build.Assign(count, ir.NewInt(0, ir.Int32)),
		build.Count(index, ref(first), last, build.When(mask, gather)...),
		build.Directive("simd", eachLane(work), g.privateIn(work)...),
		eachLane(scatter),
	})...)
	loop.Step = ir.NewInt(stripLength, ir.Int64)
	return loop
}

// privateIn returns the clause for the scalars that the work sets and does not declare.
func (g *gathering) privateIn(work []ir.Stmt) []ir.Clause {
	locals := ir.LocalsOf(work)
	private := slices.DeleteFunc(ir.AssignedVars(work), func(v *ir.Var) bool { return slices.Contains(locals, v) })
	if len(private) == 0 {
		return nil
	}
	return []ir.Clause{{Name: "private", Vars: private}}
}

// gatheredInside returns an inner loop of the team's with its work gathered into lanes, or nil.
func (t *team) gatheredInside(loop *ir.Loop) []ir.Stmt {
	if !mayGainByGathering(t.n, loop) {
		return nil
	}
	inner := t.guardedInside(loop)
	if v := gathered(inner); v != nil && standsInside(v) {
		return t.embed(inner, v)
	}
	return nil
}

// guardedInside returns the nest of an inner loop, which knows the arrays that the team's test keeps apart.
func (t *team) guardedInside(loop *ir.Loop) *pass.Nest {
	n := t.n
	site := n.Facts.SiteInside(loop)
	if site == nil {
		site = n.Scope.Site(loop)
	}
	return Inside(n, n.NestAt(n.Scope, site, loop, &pass.Effort{}))
}

// gatheredStrips returns the team's loop as one over strips whose work is gathered into lanes, or as it is.
func (t *team) gatheredStrips() *ir.Loop {
	if !t.plain {
		return t.loop
	}
	v := gathered(t.n)
	if v == nil {
		return t.loop
	}
	t.plain = false
	t.Did(version.Simd)
	t.Presume(v.Presumed)
	t.Locals = append(t.Locals, v.Locals...)
	t.own(t.loop.Index, false)
	return v.Body[0].(*ir.Loop)
}
