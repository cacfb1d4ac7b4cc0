package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file decides on vectors for the loops of the input.

// vectorVersion returns what to do with a loop that gets no threads, and the size
// at which to do it. Without a reduction to reorder, a compiler makes its own
// run-time tests, so a second copy of the loop would buy nothing.
func (p *planner) vectorVersion(c *candidate) (*version.Version, []ir.Expr) {
	n := c.nest
	v := p.accept(version.Simd, omp.VectorsBetweenEdges(n))
	if v == nil {
		v = p.accept(version.Simd, omp.Vectors(n))
	}
	if v == nil {
		v = p.accept(version.Simd, rewrittenVectors(c))
	}
	if v == nil || n.MinWork == 0 {
		return v, nil
	}
	least := int64(omp.SetUpTrips)
	if v.Reordered && !v.IsCut() && n.Facts.Strides().Other == 0 {
		least = cost.SumTrips
	}
	switch known := n.Levels()[0].Known; {
	case n.Machine.Pipelines(): // which tests for overlaps itself, and needs no help but other tests
		isOfOneArray := func(d *deps.Dependence) bool { return !d.Aliased }
		needsHelp := v.Directive == nil || slices.ContainsFunc(n.Facts.Avoided, isOfOneArray)
		if needsHelp && len(v.Tests) > 0 && !v.IsCut() && !v.Has(version.Protect) {
			return v, nil
		}
	case !v.IsBeyondCompiler() && len(v.Tests) > 0:
		return nil, nil
	case !v.IsBeyondCompiler() || known >= least:
		return v, nil
	case known < 0:
		if size := n.AtLeast(least); n.Facts.MayHold(append(slices.Clip(v.Tests), size)...) {
			return v, []ir.Expr{size}
		}
	}
	return nil, nil
}

// vectorTier returns a way to give vectors to the sizes between small and threaded,
// or nil if a compiler will do as well with the loop as it is written.
func (p *planner) vectorTier(c *candidate, threaded *version.Version) func(fallback []ir.Stmt) []ir.Stmt {
	n, form := c.nest, c.counted
	if !threaded.Has(version.Threads) || !threaded.Reordered && len(n.Facts.Carried) == 0 || form.Requires != nil {
		return nil
	}
	if len(p.premisesOf(c).inspectors) > 0 {
		return nil
	}
	if c.inPlace != nil || c.arrayOf() != nil && c.arrayOf().Multiplies {
		return nil
	}
	v, size := p.vectorVersion(c)
	if v == nil || len(size) == 0 || len(v.Tests) > 0 || v.Presumed != nil {
		return nil
	}
	if v.Directive != nil && form.TakesDirective {
		v.Body = []ir.Stmt{p.directiveOn(v.Directive, c, ir.Copy([]ir.Stmt{c.stmt})[0])}
	} else {
		v.Body = surrounded(form, v)
	}
	return func(fallback []ir.Stmt) []ir.Stmt {
		threaded.Actions = ir.AppendNew(threaded.Actions, v.Actions...)
		threaded.Reordered = threaded.Reordered || v.Reordered
		if len(v.Prelude) == 0 {
			v.Body = build.Scoped(v.Locals, v.Body)
			v.Locals = nil
		}
		v.Tests = p.premisesOf(c).apart
		v.Presumed = kindTests(n, v)
		code, _ := n.Guarded(v, size, false, fallback)
		if test, ok := ir.Only[*ir.If](code); ok {
			test.Chained = true
		}
		return code
	}
}

// rewrittenVectors returns a version in which SIMD directives stand on rewrites of
// the loop that a compiler does not make for itself, or nil.
func rewrittenVectors(c *candidate) *version.Version {
	n := c.nest
	// What the same passes could not free for threads, they seldom free for lanes.
	threaded := c.version
	if threaded == nil || threaded.Verdict == Partial && !n.IsProfitable(threaded) {
		return nil
	}
	return omp.FreedForLanes(n)
}

// writtenDirective returns the SIMD directive for an inner loop of the input as it
// is written, wrapped around body, or nil.
func (p *planner) writtenDirective(s ir.Stmt, outer *candidate, body ir.Stmt) ir.Stmt {
	c := p.byPosition[s.At().Span]
	if !ir.IsLoop(s) || c == nil || c == outer || ir.ContainsStmt(ir.BodyOf(s), ir.IsLoop) {
		return nil
	}
	p.analyse(c)
	if c.nest == nil || !c.counted.TakesDirective || c.counted.Requires != nil || p.whyUneditable(c) != "" {
		return nil
	}
	if v := omp.InnerDirective(omp.Inside(outer.nest, c.nest)); v != nil && v.Directive != nil && v.Presumed == nil {
		p.dump(version.Simd, v.Body)
		return p.directiveOn(v.Directive, c, body)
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

// leavesToCompiler reports whether a version in vector lanes would need a second copy of the loop, for tests of overlap
// or in place of an array statement, only to do what a compiler does unasked.
func (p *planner) leavesToCompiler(c *candidate, v *version.Version) bool {
	if c.isOfArrays() {
		return !v.IsBeyondCompiler()
	}
	return p.MinWork > 0 && !v.IsBeyondCompiler() && len(p.premisesOf(c).apart) > 0
}
