package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

const (
	// vectorTrips is the least number of iterations worth a SIMD directive.
	vectorTrips = 16
	// setUpTrips is where vectors have paid for a reduction's final sum, or for a second loop.
	setUpTrips = 48
	// vectorDistance is the least dependence distance that leaves room for a vector.
	vectorDistance = 4
)

var vectorIntrinsics = []string{"abs", "max", "min", "sqrt", "sign", "iand", "ior", "ieor", "conjg", "aimag", "real", "cmplx", "merge"}

// isVectorCode reports whether every statement and operation of body has a vector form.
func isVectorCode(body []ir.Stmt) bool {
	return !ir.ContainsStmt(body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			return !s.Target.Type().IsScalar()
		case *ir.Block:
			return slices.ContainsFunc(s.Locals, func(v *ir.Var) bool { return !v.Type.IsScalar() })
		}
		return ir.IsLoop(s) || ir.Is[*ir.Branch](s) || ir.Is[*ir.Switch](s)
	}) && !ir.ContainsExpr(body, func(e ir.Expr) bool {
		intrinsic, ok := e.(*ir.Intrinsic)
		power, _ := e.(*ir.Binary)
		return ir.Is[*ir.Call](e) || ok && !slices.Contains(vectorIntrinsics, intrinsic.Name) || e.Type().Kind == ir.Character ||
			e.Type().Kind == ir.Complex || e.Type().Kind == ir.Real && e.Type().Size > 8 || power != nil && power.Op == ir.Pow && power.Y.Type().IsFloat()
	})
}

// setsErrno reports whether body has a C square root, which compilers keep out of vector lanes for errno's sake.
func (u *unit) setsErrno(body []ir.Stmt) bool {
	return u.file.Language == ir.C && ir.ContainsExpr(body, func(e ir.Expr) bool {
		call, ok := e.(*ir.Intrinsic)
		return ok && call.Name == "sqrt"
	})
}

// suitsVectors reports whether the loop is innermost, and a compiler can be
// expected to gain by running it in vector lanes. The directive overrides the
// compiler's own cost model, so this one is strict.
func (n *nest) suitsVectors() bool {
	if !n.suitsVectorCode() {
		return false
	}
	strides := n.facts.Strides()
	return strides.Other == 0 && strides.Unit+len(n.facts.Reductions) > 0 || strides.Other == strides.Regular && n.waitsOnSums()
}

// suitsVectorCode is suitsVectors without regard to the references, which a rewrite may change.
func (n *nest) suitsVectorCode() bool {
	if !n.enabled(simdStep) || len(n.facts.Obstacles) > 0 || !isVectorCode(n.loop.Body) || n.setsErrno(n.loop.Body) {
		return false
	}
	level := n.levels()[0]
	return (level.Known < 0 || level.Known >= vectorTrips) && (level.Limit == 0 || level.Limit >= vectorTrips)
}

// waitsOnSums reports whether the loop only accumulates real numbers. Each step then
// waits for the one before, and lanes pay even if they are loaded one by one.
func (n *nest) waitsOnSums() bool {
	return !n.facts.Strides().UnitStores && slices.ContainsFunc(n.facts.Reductions, func(r deps.Reduction) bool {
		return r.Roundoff > 0 && (r.Op == "+" || r.Op == "*")
	})
}

// isVectorLoop reports whether clauses alone make the loop fit for vector lanes.
func (n *nest) isVectorLoop() bool {
	f := n.facts
	return len(f.Carried)+len(f.Elements)+f.Inspections()+len(f.Inductions) == 0 && n.hasVectorClauses()
}

func (n *nest) hasVectorClauses() bool {
	f := n.facts
	return !slices.ContainsFunc(f.Private, func(p deps.Private) bool {
		return !p.Var.Type.IsScalar() || p.CopyIn || p.Last != deps.Unused || p.Var.Unlistable || p.Var.Optional
	}) && !slices.ContainsFunc(f.Reductions, func(r deps.Reduction) bool {
		return r.Bounds != nil || r.Var.Unlistable || r.Var.Optional || !n.mayReorder(r)
	}) && n.suitsVectors() && !n.site.LiveAfter(n.loop.Index) && !n.loop.Index.Unlistable && n.hasFixedBounds()
}

// vectors returns the version that runs the loop as it is in vector lanes, or nil.
func (n *nest) vectors() *version {
	f := n.facts
	if len(f.Elements)+f.Inspections()+len(f.Inductions) > 0 || len(n.unprotected()) > 0 && !n.suitsVectors() {
		return nil
	}
	return n.withProtection((*nest).vectorDirective)
}

// vectorDirective returns the version that only puts a SIMD directive on the loop, or nil.
func (n *nest) vectorDirective() *version {
	f := n.facts
	if len(f.Elements)+f.Inspections()+len(f.Inductions) > 0 || !n.hasVectorClauses() {
		return nil
	}
	t := &team{version: newVersion(simdStep), n: n}
	switch lanes := f.SafeLanes(); {
	case lanes >= vectorDistance:
		t.clauses = append(t.clauses, ir.Clause{Name: "safelen", Arg: ir.NewInt(min(lanes, 64), ir.Int32)})
	case lanes > 0 && len(f.Carried) > 0:
		return nil
	case lanes > 0:
		t.require(f.Condition)
	}
	for _, private := range f.Private {
		t.privatize(private)
	}
	for _, reduction := range f.Reductions {
		t.reduce(reduction)
	}
	t.presumed = f.Presumed
	t.directive = &ir.OpenMP{Construct: "simd", Clauses: t.clauses, Body: []ir.Stmt{build.CopyLoop(n.loop)}}
	t.body = []ir.Stmt{t.directive}
	return t.version
}

// lanePasses are the rewrites that free a loop for vector lanes as they do for threads.
var lanePasses = []string{"pin", "promote", "structure", "wraparound", "split", "distribute"}

// isForLanes reports whether the loop is a rewrite that was made for vectors alone.
func (n *nest) isForLanes() bool { return slices.Contains(n.tried, simdStep) }

// solve returns a version of a rewritten loop, of the kind that the rewrite is for.
func (n *nest) solve() *version {
	if n.isForLanes() {
		if v := n.vectors(); v != nil {
			return v
		}
	}
	return n.best()
}

// rewrittenVectors returns a version in which SIMD directives stand on rewrites of
// the loop that a compiler does not make for itself, or nil.
func (n *nest) rewrittenVectors() *version {
	// What the same passes could not free for threads, they seldom free for lanes.
	threaded := n.source.version
	if threaded == nil || threaded.verdict == Partial && threaded.poor != "" && n.MinWork > 0 {
		return nil
	}
	return n.freedForLanes()
}

func (n *nest) freedForLanes() *version {
	if len(n.facts.Carried)+len(n.facts.Elements) == 0 || !n.suitsVectorCode() {
		return nil
	}
	forLanes := *n
	forLanes.effort = &effort{nests: maxNests, deadline: n.program.Steps() + maxSteps}
	forLanes.tried = slices.DeleteFunc(PassNames(), func(name string) bool { return slices.Contains(lanePasses, name) })
	v := forLanes.best()
	if v == nil || v.poor != "" && n.MinWork > 0 || !v.isBeyondCompiler() {
		return nil
	}
	v.extraWork = false
	return v
}

// isBeyondCompiler reports whether the version has vectors that a compiler would not make of the original.
func (v *version) isBeyondCompiler() bool {
	return v.reordered || v.isCut() || slices.Contains(v.actions, protectPass)
}

// isCut reports whether the version runs several loops in place of one.
func (v *version) isCut() bool {
	return slices.ContainsFunc(v.actions, func(action string) bool { return action == "wraparound" || action == "split" || action == "distribute" })
}

// vectorVersion returns what to do with a loop that gets no threads, and the size
// at which to do it. Without a reduction to reorder, a compiler makes its own
// run-time tests, so a second copy of the loop would buy nothing.
func (n *nest) vectorVersion() (*version, []ir.Expr) {
	v := n.vectors()
	if v == nil {
		v = n.rewrittenVectors()
	}
	if v == nil || n.MinWork == 0 {
		return v, nil
	}
	switch known := n.levels()[0].Known; {
	case n.machine().Pipelines(): // which makes no tests, and needs no help but those
		if len(v.tests) > 0 && !v.isCut() && !slices.Contains(v.actions, protectPass) {
			return v, nil
		}
	case !v.isBeyondCompiler() && len(v.tests) > 0:
		return nil, nil
	case !v.isBeyondCompiler() || known >= setUpTrips:
		return v, nil
	case known < 0:
		if size := n.atLeast(setUpTrips); n.facts.MayHold(append(slices.Clip(v.tests), size)...) {
			return v, []ir.Expr{size}
		}
	}
	return nil, nil
}

// vectorTier returns a way to give vectors to the sizes between small and threaded,
// or nil if a compiler will do as well with the loop as it is written.
func (n *nest) vectorTier(threaded *version) func(fallback []ir.Stmt) []ir.Stmt {
	form := n.source.counted
	if !slices.Contains(threaded.actions, "threads") || !threaded.reordered && len(n.facts.Carried) == 0 || form.requires != nil {
		return nil
	}
	v, size := n.vectorVersion()
	if v == nil || len(size) == 0 || len(v.tests) > 0 || v.presumed != nil {
		return nil
	}
	if v.directive != nil && form.takesDirective {
		v.body = []ir.Stmt{n.directiveOn(v.directive, n.source, ir.Copy([]ir.Stmt{n.source.stmt})[0])}
	} else {
		v.body = form.statements(v.body)
	}
	return func(fallback []ir.Stmt) []ir.Stmt {
		threaded.actions, threaded.reordered = ir.AppendNew(threaded.actions, v.actions...), threaded.reordered || v.reordered
		if len(v.prelude) == 0 {
			v.body, v.locals = build.Scoped(v.locals, v.body), nil
		}
		v.tests = n.premisesOf(n.source).apart
		v.presumed = n.kindTests(v)
		code, _ := n.guarded(v, size, false, fallback)
		if test, ok := ir.Only[*ir.If](code); ok {
			test.Chained = true
		}
		return code
	}
}

// innerDirective returns the unguarded SIMD version of a loop inside a threaded one, or nil.
func innerDirective(inner *nest) *version {
	v := inner.vectors()
	if v == nil || v.directive != nil && len(v.tests) > 0 || v.presumed != nil {
		return nil
	}
	// Strided loads, and a check afterwards, need some length to pay.
	known := inner.levels()[0].Known
	if inner.facts.Strides().Other > 0 && known < setUpTrips || v.directive == nil && 0 <= known && known < setUpTrips {
		return nil
	}
	return v
}

// inside returns a nest for a loop inside n's, which shares the protection of n's own reductions.
func (n *nest) inside(inner *nest) *nest {
	shared := *inner
	shared.protected = slices.Clone(n.protected)
	for _, r := range n.facts.Reductions {
		shared.protected = append(shared.protected, r.Var)
	}
	return &shared
}

// vectorized returns body, which holds the nest's own inner loops, with SIMD
// directives on those that suit it, and whether any had to be rewritten for that.
func (n *nest) vectorized(body []ir.Stmt, outer *version) (result []ir.Stmt, rewritten bool) {
	result = build.ReplaceStmts(body, func(s ir.Stmt) ([]ir.Stmt, bool) {
		loop, ok := s.(*ir.Loop)
		if !ok || !isVectorCode(loop.Body) || loop.Origin == ir.Expanded {
			return nil, false
		}
		inner := n.inside(n.newNest(n.scope, loop, &effort{}))
		v := innerDirective(inner)
		if v != nil && v.directive != nil {
			outer.commits = append(outer.commits, n.credit(loop, v.record))
			outer.reordered = outer.reordered || v.reordered
			return v.body, true
		}
		// The test that lets the nest have threads may also tell this loop's arrays apart.
		if site := n.facts.SiteInside(loop); site != nil {
			inner = n.inside(n.nestAt(n.scope, site, loop, &effort{}))
			v = innerDirective(inner)
		}
		if v == nil || !v.isBeyondCompiler() {
			v = inner.freedForLanes()
		}
		if v == nil || v.verdict == Conditional || len(v.inspectors) > 0 || v.presumed != nil || v.resume != nil {
			return []ir.Stmt{s}, true
		}
		var fallback []ir.Stmt
		if v.trips > 1 || v.succeeds != nil || len(v.tests) > 0 || inner.rangeTest() != nil ||
			inner.site.LiveAfter(loop.Index) {
			fallback = []ir.Stmt{build.CopyLoop(loop)}
		}
		code, _ := inner.guarded(v, nil, false, fallback)
		outer.commits, outer.reordered, rewritten = append(outer.commits, n.credit(loop, v.record)), outer.reordered || v.reordered, true
		return code, true
	})
	return result, rewritten
}

// credit returns the step that reports what was done to a copy of an inner loop.
func (p *planner) credit(loop ir.Stmt, done record) func() {
	return func() {
		if c := p.byPosition[loop.At().Span]; c != nil {
			r := c.report
			r.Actions, r.Reordered = ir.AppendNew(r.Actions, done.actions...), r.Reordered || done.reordered
			r.Reduced = ir.AppendNew(r.Reduced, declaredOnly(done.reduced)...)
		}
	}
}

// writtenDirective returns the SIMD directive for an inner loop of the input as it
// is written, wrapped around body, or nil.
func (p *planner) writtenDirective(s ir.Stmt, outer *candidate, body ir.Stmt) ir.Stmt {
	c := p.byPosition[s.At().Span]
	if !ir.IsLoop(s) || c == nil || c == outer || ir.ContainsStmt(ir.BodyOf(s), ir.IsLoop) {
		return nil
	}
	if p.analyse(c); c.nest == nil || !c.counted.takesDirective || c.counted.requires != nil || p.whyUneditable(c) != "" {
		return nil
	}
	if v := innerDirective(outer.nest.inside(c.nest)); v != nil && v.directive != nil {
		return p.directiveOn(v.directive, c, body)
	}
	return nil
}

// withVectors puts SIMD directives into a copy of a loop of the input.
func (p *planner) withVectors(copied []ir.Stmt, outer *candidate) []ir.Stmt {
	return build.ReplaceStmts(copied, func(s ir.Stmt) ([]ir.Stmt, bool) {
		directive := p.writtenDirective(s, outer, s)
		return []ir.Stmt{directive}, directive != nil
	})
}

// vectorEdits is withVectors for the loop's own text.
func (p *planner) vectorEdits(outer *candidate) (edits []ir.Edit) {
	ir.Walk([]ir.Stmt{outer.stmt}, func(s ir.Stmt) bool {
		directive := p.writtenDirective(s, outer, &ir.Verbatim{Stmt: s})
		if directive != nil {
			edits = append(edits, ir.Edit{Old: s, New: []ir.Stmt{directive}})
		}
		return directive == nil
	})
	return edits
}
