package transform

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/schedule"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file turns the version that the planner has chosen into an edit.

const (
	whyUncopyable = "its text cannot be copied, because of a macro, an included file or a static declaration inside it"
	whyUndeclared = "it needs new variables, and the routine has no place to declare them"
)

// apply returns the edit that puts a version in place of a loop, or says why there is none.
func (p *planner) apply(c *candidate, v *version.Version, size []ir.Expr,
	planInside func() outcome) (o outcome, whyNot string) {
	n, form, premises := c.nest, c.counted, p.premisesFor(c, v)
	if pass.NeverRuns(n.Loop) {
		return o, "its range is empty"
	}
	if pass.SpansTooFar(n.Loop) {
		return o, "its bounds are too far apart for the type of its index"
	}
	if premises.untestable != "" {
		return o, premises.untestable
	}
	if v.Succeeds != nil && form.KeepsText && !form.IsAsWritten(c.stmt) {
		v = v.WithOwnFallback(n.Loop) // the loop as written would go on from where the counted one ended
	}
	guardedVersion := *v
	guardedVersion.Tests = slices.Concat(v.Tests, notImpliedBy(size, premises.apart))
	guardedVersion.Inspectors = slices.Concat(premises.inspectors, v.Inspectors)
	guardedVersion.Presumed = ir.Join(ir.AndThen, kindTests(n, &guardedVersion), v.Presumed)
	if slices.ContainsFunc(premises.apart, ir.MayFault) {
		guardedVersion.Trips = max(v.Trips, 1)
	}
	if form.Requires != nil {
		size = append([]ir.Expr{form.Requires}, size...)
	}
	var verbatim *ir.Verbatim
	fallback := []ir.Stmt{build.CopyLoop(n.Loop)}
	if form.KeepsText && v.Resume == nil {
		verbatim = &ir.Verbatim{Stmt: c.stmt}
		fallback = []ir.Stmt{verbatim}
		if v.Directive == nil || !form.TakesDirective {
			guardedVersion.Body = form.Statements(v.Body)
		}
	} else if premises.needsOriginal {
		return o, whyWraps
	} else if form.Requires != nil {
		return o, whyUncopyable
	}
	if v.Directive != nil && form.TakesDirective && verbatim != nil {
		guardedVersion.Body = []ir.Stmt{p.directiveOn(v.Directive, c, p.withVectors(ir.Copy([]ir.Stmt{c.stmt}), c)[0])}
	}
	if tier := p.vectorTier(c, v); tier != nil && len(size) > 0 && verbatim != nil {
		fallback = tier(fallback)
	}
	countsThreads := (v.NeedsTwoThreads || v.Cost.LosesAlone()) && p.MinWork > 0 && !(v.Reordered && p.Reproducible)
	code, guard := n.Guarded(&guardedVersion, size, countsThreads, fallback)
	edit := ir.Edit{Old: c.stmt, New: code, Note: note(c, v), Assumes: premises.assumed, Borrows: v.Borrows}
	switch {
	case verbatim == nil:
		edit.New = form.Statements(code)
	case !ir.HoldsStmt(code, verbatim) && v.Directive != nil && form.TakesDirective:
		verbatim.Edits = p.vectorEdits(c)
		edit.New, edit.Note = []ir.Stmt{p.directiveOn(v.Directive, c, verbatim)}, ""
	case ir.HoldsStmt(code, verbatim) && mayFailWhenBig(v, form) && planInside().threads:
		// The test may fail on big inputs too, and inner loops may not need it.
		o = planInside()
		verbatim.Edits = o.edits
	}
	if edit.Note != "" {
		whyNot = p.whyUnwritable(c, edit.New)
		if whyNot == whyUncopyable && len(size) > 0 && v.Directive != nil && v.Has(version.Threads) {
			return p.applyWithIfClause(c, v, size, planInside)
		}
		if whyNot != "" {
			return outcome{}, whyNot
		}
	}
	if !p.isSound(strings.Join(v.Actions, "+"), ir.CheckEdit(edit)) {
		return outcome{}, "its new code failed an internal check"
	}
	o.edits, o.threads = []ir.Edit{edit}, v.HasThreads()
	o.commits = append(slices.Concat(o.commits, v.Commits), func() { p.reportApplied(c, v, guard, premises) })
	return o, ""
}

// mayFailWhenBig reports whether a version's guard may send big inputs to the original loop.
func mayFailWhenBig(v *version.Version, form *counted.Form) bool {
	return len(v.Conditions) > 0 || form.Requires != nil || v.Has(schedule.Tile)
}

// applyWithIfClause leaves the size tests to the directive, which needs no second copy of the loop.
// Small sizes then still pay for a call of the run-time library.
func (p *planner) applyWithIfClause(c *candidate, v *version.Version, size []ir.Expr,
	planInside func() outcome) (outcome, string) {
	tested := *v
	tested.Directive = ir.Rebuild(v.Directive)
	isBig := ir.Clause{Name: "if", Arg: ir.Join(ir.AndThen, size...)}
	tested.Directive.Clauses = append(slices.Clip(v.Directive.Clauses), isBig)
	o, whyNot := p.apply(c, &tested, nil, planInside)
	o.commits = append(o.commits, func() { c.report.Guard = isBig.Arg })
	return o, whyNot
}

func (p *planner) reportApplied(c *candidate, v *version.Version, guard ir.Expr, premises *premises) {
	p.noteChoice(c, v)
	r := c.report
	r.Guard, r.Reordered = guard, v.Reordered
	r.Private, r.Reduced = declaredOnly(v.Private), declaredOnly(v.Reduced)
	r.Actions = ir.AppendNew(r.Actions, v.Actions...)
	if c.counted.Hoisted {
		r.Actions = ir.AppendNew(r.Actions, version.Hoist)
	} else if !c.counted.TakesDirective && !ir.Is[*ir.Loop](c.stmt) {
		r.Actions = ir.AppendNew(r.Actions, version.Counted)
	}
	if len(premises.assumed) > 0 && p.file.Language == ir.Fortran {
		p.program.RelyOnCallers()
	}
}

// whyUnwritable says why the writer cannot spell new code for a loop, if that is so.
func (p *planner) whyUnwritable(c *candidate, code []ir.Stmt) string {
	if !p.canCopy(c, code) {
		return whyUncopyable
	}
	if p.file.Language == ir.Fortran && !p.routine.CanDeclare && slices.ContainsFunc(ir.LocalsOf(code), isTemporary) {
		return whyUndeclared
	}
	return ""
}

func isTemporary(v *ir.Var) bool { return v.Temporary }

func declaredOnly(vars []*ir.Var) []*ir.Var {
	return slices.DeleteFunc(slices.Clone(vars), isTemporary)
}

// directiveOn puts a directive, made for a loop's counted form, on the loop as written.
func (p *planner) directiveOn(directive *ir.OpenMP, c *candidate, loop ir.Stmt) ir.Stmt {
	placed := &ir.OpenMP{Construct: directive.Construct, Body: []ir.Stmt{loop}}
	for _, clause := range directive.Clauses {
		listed := len(clause.Vars)
		clause.Vars = slices.DeleteFunc(slices.Clone(clause.Vars), func(v *ir.Var) bool {
			return v.Temporary || v == c.counted.Index && clause.Name == "private"
		})
		if listed == 0 || len(clause.Vars) > 0 {
			placed.Clauses = append(placed.Clauses, clause)
		}
	}
	return placed
}

// canCopy reports whether the text that new code takes from a loop can stand a second time.
func (p *planner) canCopy(c *candidate, code []ir.Stmt) bool {
	if _, copies := ir.Rewrite([]ir.Stmt{c.stmt}, nil); !copies {
		return false
	}
	isStatic := func(v *ir.Var) bool { return v.Storage == nil || v.Storage.Class != ir.Automatic }
	writable := ir.IsInScope(code, ir.LocalsOf(ir.BodyOf(c.stmt)))
	ir.Walk(code, func(s ir.Stmt) bool {
		at := s.At()
		if block, ok := s.(*ir.Block); ok {
			writable = writable && !slices.ContainsFunc(block.Locals, isStatic)
		}
		if !at.HasText() {
			ir.Exprs(s, func(e ir.Expr) { writable = writable && (ir.IsWritable(e) || isCompound(s)) })
		}
		jumpsFromText := (ir.Is[*ir.IO](s) || ir.Is[*ir.Eval](s) || ir.Is[*ir.Opaque](s)) && len(ir.CountJumps([]ir.Stmt{s})) > 0
		writable = writable && (at.Span.Source == nil || at.Span.Source == p.file.Source) && !jumpsFromText &&
			!ir.Is[*ir.Opaque](s)
		return writable && !ir.Is[*ir.Verbatim](s)
	})
	return writable
}

func isCompound(s ir.Stmt) bool {
	assignment, ok := s.(*ir.Assign)
	return ok && assignment.Compound
}

var actionNotes = map[string]string{
	"unswitch": "unswitched", "select": "results of blocks merged", "wraparound": "first iterations peeled",
	"scan": "prefix sum in two passes", "search": "exit found first", "split": "index range split",
	"lookahead": "block edges saved", "distribute": "distributed", "nodesplit": "old values copied",
	version.PartialSums: "partial sums", version.Inspect: "indexes checked", version.Clone: "callee cloned", version.Pipeline: "pipelined",
}

// note describes a version for the comment above it.
func note(c *candidate, v *version.Version) string {
	if v.Note != "" {
		return v.Note
	}
	parts := []string{"threads on " + c.counted.Index.Name}
	if !v.Has(version.Threads) {
		parts[0] = "vectors on " + c.counted.Index.Name
	}
	if v.Has(version.Strips) {
		parts[0] = "threads on strips of the inner loops"
	}
	for _, action := range v.Actions {
		if text := actionNotes[action]; text != "" {
			parts = append(parts, text)
		}
	}
	if v.Reordered {
		parts = append(parts, "reduction reordered")
	}
	return strings.Join(parts, ", ")
}
