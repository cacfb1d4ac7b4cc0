package transform

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file turns the version that the planner has chosen into an edit.

const (
	whyUncopyable = "its text cannot be copied, because of a macro, an included file or a static declaration inside it"
	whyUndeclared = "it needs new variables, and the routine has no place to declare them"
)

// apply returns the edit that puts a version in place of a loop, or says why there is none.
func (p *planner) apply(c *candidate, v *version, size []ir.Expr,
	planInside func() outcome) (o outcome, whyNot string) {
	n, form, premises := c.nest, c.counted, p.premisesOf(c)
	if neverRuns(n.loop) {
		return o, "its range is empty"
	}
	if spansTooFar(n.loop) {
		return o, "its bounds are too far apart for the type of its index"
	}
	if premises.untestable != "" {
		return o, premises.untestable
	}
	if v.succeeds != nil && form.keepsText && !form.isAsWritten(c.stmt) {
		v = v.withOwnFallback(n.loop) // the loop as written would go on from where the counted one ended
	}
	guardedVersion := *v
	guardedVersion.tests = slices.Concat(v.tests, premises.apart)
	guardedVersion.presumed = ir.Join(ir.AndThen, n.kindTests(&guardedVersion), v.presumed)
	if slices.ContainsFunc(premises.apart, ir.MayFault) {
		guardedVersion.trips = max(v.trips, 1)
	}
	if form.requires != nil {
		size = append([]ir.Expr{form.requires}, size...)
	}
	var verbatim *ir.Verbatim
	fallback := []ir.Stmt{build.CopyLoop(n.loop)}
	if form.keepsText && v.resume == nil {
		verbatim = &ir.Verbatim{Stmt: c.stmt}
		fallback = []ir.Stmt{verbatim}
		if v.directive == nil || !form.takesDirective {
			guardedVersion.body = form.statements(v.body)
		}
	} else if premises.needsOriginal {
		return o, whyWraps
	} else if form.requires != nil {
		return o, whyUncopyable
	}
	if v.directive != nil && form.takesDirective && verbatim != nil {
		guardedVersion.body = []ir.Stmt{p.directiveOn(v.directive, c, p.withVectors(ir.Copy([]ir.Stmt{c.stmt}), c)[0])}
	}
	if tier := n.vectorTier(v); tier != nil && len(size) > 0 && verbatim != nil {
		fallback = tier(fallback)
	}
	countsThreads := v.extraWork && p.MinWork > 0 && !(v.reordered && p.Reproducible)
	code, guard := n.guarded(&guardedVersion, size, countsThreads, fallback)
	edit := ir.Edit{Old: c.stmt, New: code, Note: note(c, v), Assumes: premises.assumed}
	switch {
	case verbatim == nil:
		edit.New = form.statements(code)
	case !ir.HoldsStmt(code, verbatim) && v.directive != nil && form.takesDirective:
		verbatim.Edits = p.vectorEdits(c)
		edit.New, edit.Note = []ir.Stmt{p.directiveOn(v.directive, c, verbatim)}, ""
	case ir.HoldsStmt(code, verbatim) && (len(v.conditions) > 0 || form.requires != nil) && planInside().threads:
		// The test may fail on big inputs too, and inner loops may not need it.
		o = planInside()
		verbatim.Edits = o.edits
	}
	if edit.Note != "" {
		if whyNot = p.whyUnwritable(c, edit.New); whyNot != "" {
			return outcome{}, whyNot
		}
	}
	o.edits, o.threads = []ir.Edit{edit}, v.hasThreads()
	o.commits = append(slices.Concat(o.commits, v.commits), func() { p.reportApplied(c, v, guard) })
	return o, ""
}

func (p *planner) reportApplied(c *candidate, v *version, guard ir.Expr) {
	p.noteChoice(c, v)
	r := c.report
	r.Guard, r.Reordered = guard, v.reordered
	r.Private, r.Reduced = declaredOnly(v.private), declaredOnly(v.reduced)
	r.Actions = ir.AppendNew(r.Actions, v.actions...)
	if c.counted.hoisted {
		r.Actions = ir.AppendNew(r.Actions, hoistStep)
	} else if !c.counted.takesDirective && !ir.Is[*ir.Loop](c.stmt) {
		r.Actions = ir.AppendNew(r.Actions, countedStep)
	}
	if len(c.premises.assumed) > 0 && p.file.Language == ir.Fortran {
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
			return v.Temporary || v == c.counted.index && clause.Name == "private"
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
	frackStep: "partial sums", inspectStep: "indexes checked", cloneStep: "callee cloned", pipelineStep: "pipelined",
}

// note describes a version for the comment above it.
func note(c *candidate, v *version) string {
	if v.note != "" {
		return v.note
	}
	parts := []string{"threads on " + c.counted.index.Name}
	if !slices.Contains(v.actions, "threads") {
		parts[0] = "vectors on " + c.counted.index.Name
	}
	if slices.Contains(v.actions, stripStep) {
		parts[0] = "threads on strips of the inner loops"
	}
	for _, action := range v.actions {
		if text := actionNotes[action]; text != "" {
			parts = append(parts, text)
		}
	}
	if v.reordered {
		parts = append(parts, "reduction reordered")
	}
	return strings.Join(parts, ", ")
}
