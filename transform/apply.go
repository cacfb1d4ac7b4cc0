package transform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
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
	form, premises := c.counted, p.premisesFor(c, v)
	// Where such a guard fails, only the loop as written is right.
	needsOriginal := c.isSettled || v.Has(version.Protect) && (premises.needsOriginal || form.Requires != nil)
	if needsOriginal && v.Resume != nil {
		v = v.WithOwnRest(c.nest.Loop)
	}
	if whyNot = cmp.Or(whyInapplicable(c, v, premises), p.whyNeverRuns(c)); whyNot != "" {
		return outcome{}, whyNot
	}
	if p.suitsIfClause(c, v, size, premises) {
		return p.applyWithIfClause(c, v, size, planInside)
	}
	if v.Succeeds != nil && form.KeepsText && !startsAfresh(c) && c.arrayOf() == nil {
		v = v.WithOwnFallback(c.nest.Loop) // the loop as written would go on from where the counted one ended
	}
	edit := ir.Edit{Old: c.stmt, Note: note(c, v), Assumes: premises.assumed, Borrows: v.Borrows}
	var guard ir.Expr
	if !keepsText(c, v) {
		fallback := []ir.Stmt{build.CopyLoop(c.nest.Loop)}
		edit.New, guard = p.guarded(c, v, v.Body, size, premises, fallback)
		edit.New = form.Statements(p.resumingInPlace(c, v, edit.New))
	} else {
		original := &ir.Verbatim{Stmt: c.stmt}
		edit.New, guard = p.guarded(c, v, p.besideText(c, v), size, premises, p.smallSizes(c, v, size, original))
		edit.New = slices.Concat(c.allocation(), edit.New)
		isGuarded := ir.HoldsStmt(edit.New, original)
		switch {
		case !isGuarded && isOnlyDirective(c, v):
			original.Edits = p.vectorEdits(c)
			edit.New = []ir.Stmt{p.directiveOn(v.Directive, c, original)}
			if v.HasThreads() && mayMiscount(c) {
				edit.New = unlessMiscounted(c, edit.New[0])
			} else {
				edit.Note = ""
			}
		case isGuarded && mayFailWhenBig(v, c) && planInside().threads:
			// The inner loops may not need the test.
			o = planInside()
			original.Edits = o.edits
		case isGuarded && p.suitsGuardInClause(c, v, premises):
			if edit.New = p.withGuardInClause(c, v, edit.New, original); ir.Is[*ir.OpenMP](edit.New[0]) {
				edit.Note = ""
			}
		}
	}
	if edit.Note != "" {
		whyNot = p.whyUnwritable(c, edit.New)
	} else {
		whyNot = p.whyUnnameable(c.stmt.At().Span, edit.New)
	}
	switch {
	case whyNot == "" && !p.keepsLibraryCalls(c, v, edit.New):
		return outcome{}, "it would spell out as loops what the compiler's library does better"
	case whyNot == "" && v.IsTooEarlyFor(guard, computedInside(c, v)...):
		return outcome{}, "its guard needs a value that the new code computes"
	case whyNot == whyUncopyable && len(size) > 0 && v.Directive != nil && v.Has(version.Threads):
		return p.applyWithIfClause(c, v, size, planInside)
	case whyNot != "":
		return outcome{}, whyNot
	case hasEmptyLoop(v.Body):
		return outcome{}, "it has a loop that does nothing"
	case edit.Note != "" && isOnlyLanes(c, v):
		return outcome{}, "a second version would only do what the compiler does unasked"
	case !p.isSound(strings.Join(v.Actions, "+"), c.check(edit)):
		return outcome{}, "its new code failed an internal check"
	}
	if whyNot = p.whyNotWorthLines(c, v, edit, guard); whyNot != "" {
		return outcome{}, whyNot
	}
	o.edits = []ir.Edit{edit}
	o.threads, o.leavesMuch = v.HasThreads(), v.LeavesMuch
	o.commits = append(slices.Concat(o.commits, v.Commits), func() { p.reportApplied(c, v, guard, premises) })
	return o, ""
}

// whyInapplicable says why no guard can make a version stand for a loop, if that is so.
func whyInapplicable(c *candidate, v *version.Version, premises *premises) string {
	switch {
	case pass.NeverRuns(c.nest.Loop):
		return "its range is empty"
	case pass.SpansTooFar(c.nest.Loop):
		return "its bounds are too far apart for the type of its index"
	case premises.untestable != "":
		return premises.untestable
	case premises.needsOriginal && !keepsText(c, v):
		return whyWraps
	case c.counted.Requires != nil && !keepsText(c, v):
		return whyUncopyable
	}
	return ""
}

// hasEmptyLoop reports whether threads or vector lanes would share a loop with no statements.
func hasEmptyLoop(code []ir.Stmt) bool {
	works := func(s ir.Stmt) bool {
		return !ir.Is[*ir.Loop](s) && !ir.Is[*ir.Block](s) && !ir.Is[*ir.OpenMP](s) && !ir.Is[*ir.Continue](s) &&
			!ir.Is[*ir.LabelDef](s)
	}
	return ir.ContainsStmt(code, func(s ir.Stmt) bool {
		directive, ok := s.(*ir.OpenMP)
		return ok && ir.ContainsStmt(directive.Body, ir.IsLoop) && !ir.ContainsStmt(directive.Body, works)
	})
}

// isOnlyLanes reports whether a version is a SIMD directive that tells the compiler nothing that it cannot find out.
func isOnlyLanes(c *candidate, v *version.Version) bool {
	n := c.nest
	isPlain := isOnlyDirective(c, v) && !v.HasThreads() && !v.IsBeyondCompiler() && len(n.Effort.Trusts) == 0
	return isPlain && n.MinWork > 0 && !n.Machine.Pipelines()
}

// keepsText reports whether the loop as written is what runs where the version's guard fails.
func keepsText(c *candidate, v *version.Version) bool { return c.counted.KeepsText && v.Resume == nil }

// startsAfresh reports whether the loop as written sets its own index, whatever a version has done before it.
func startsAfresh(c *candidate) bool {
	form := c.counted
	declaresIndex := form.TakesDirective && slices.Contains(form.Locals, form.Index) &&
		len(form.Before) == 0 && len(form.After) == 0
	return form.IsAsWritten(c.stmt) || declaresIndex || onlySetsIndex(c.stmt, form)
}

// onlySetsIndex reports whether a for loop starts by giving its index a value that can be computed twice.
func onlySetsIndex(s ir.Stmt, form *counted.Form) bool {
	loop, ok := s.(*ir.While)
	if !ok || len(loop.Init) != 1 || len(form.Before) > 0 {
		return false
	}
	v, value := ir.ScalarAssignment(loop.Init[0])
	return v == form.Index && !ir.HasEffects(value) && !ir.Mentions(value, v)
}

// resumingInPlace lets the loop as written, with another start, run the iterations that a version leaves. Those end
// its code.
func (p *planner) resumingInPlace(c *candidate, v *version.Version, code []ir.Stmt) []ir.Stmt {
	written, isCounted := c.stmt.(*ir.Loop)
	if !isCounted || v.Resume == nil || written != c.nest.Loop || !c.counted.KeepsText {
		return code
	}
	if start := written.Lo.At(); !start.HasText() || start.Origin != ir.Written || !written.Span.Encloses(start.Span) {
		return code
	}
	block := *code[0].(*ir.Block) // it declares where to resume
	rest := *written
	rest.Lo = ir.NewRef(v.Resume)
	block.Body = append(slices.Clone(block.Body[:len(block.Body)-1]), &ir.Verbatim{Stmt: &rest})
	return []ir.Stmt{&block}
}

// isOnlyDirective reports whether the version is a directive that can stand on the loop as written.
func isOnlyDirective(c *candidate, v *version.Version) bool {
	return v.Directive != nil && c.counted.TakesDirective
}

// besideText returns the version's code as it stands beside the loop as written.
func (p *planner) besideText(c *candidate, v *version.Version) []ir.Stmt {
	if isOnlyDirective(c, v) {
		return []ir.Stmt{p.directiveOn(v.Directive, c, p.withVectors(ir.Copy([]ir.Stmt{c.stmt}), c)[0])}
	}
	return surrounded(c.counted, v)
}

// surrounded returns a version's code with what its form has around it. Nothing follows where the version gives up.
func surrounded(form *counted.Form, v *version.Version) []ir.Stmt {
	if v.Succeeds == nil || len(form.After) == 0 {
		return form.Statements(v.Body)
	}
	unless := *form
	unless.After = build.When(ir.NewRef(v.Succeeds), form.After)
	return unless.Statements(v.Body)
}

// smallSizes returns what runs where the version does not: the original, perhaps after a tier with vectors alone.
func (p *planner) smallSizes(c *candidate, v *version.Version, size []ir.Expr, original ir.Stmt) []ir.Stmt {
	if tier := p.vectorTier(c, v); tier != nil && len(size) > 0 {
		return tier([]ir.Stmt{original})
	}
	return []ir.Stmt{original}
}

// guarded returns code that runs body, which stands for the version's, if all tests hold, and otherwise fallback.
func (p *planner) guarded(c *candidate, v *version.Version, body []ir.Stmt, size []ir.Expr, premises *premises,
	fallback []ir.Stmt) (code []ir.Stmt, guard ir.Expr) {
	whole := *v
	whole.Tests = slices.Concat(v.Tests, notImpliedBy(slices.Concat(size, v.Tests), premises.apart))
	whole.Inspectors = slices.Concat(premises.inspectors, v.Inspectors)
	whole.Presumed = ir.Join(ir.AndThen, kindTests(c.nest, &whole), v.Presumed)
	p.requireOptimization(&whole)
	whole.Body = body
	if slices.ContainsFunc(premises.apart, ir.MayFault) {
		whole.NeedTrips(1)
	}
	if requires := c.counted.Requires; requires != nil {
		size = slices.Concat(ir.Conjuncts(requires), size)
	}
	// Under --reproducible the bits must not depend on the number of threads.
	mayChoose := p.MinWork > 0 && !(v.Reordered && p.Reproducible)
	return c.nest.Guarded(&whole, size, mayChoose && needsTeam(v), fallback)
}

// mayFailWhenBig reports whether a version's guard may send big inputs to the original loop.
func mayFailWhenBig(v *version.Version, c *candidate) bool {
	if v.Has(version.Delay) {
		return false // its test is that the matrix fits its array
	}
	// Arrays that overlap do so in the loops inside too.
	isOther := func(d *deps.Dependence) bool { return !d.Aliased }
	onlyOverlap := len(v.Avoided) > 0 && !slices.ContainsFunc(v.Avoided, isOther)
	return len(v.Conditions) > 0 && !onlyOverlap || c.counted.Requires != nil && !c.isSettled || v.LeavesMuch
}

func (p *planner) reportApplied(c *candidate, v *version.Version, guard ir.Expr, premises *premises) {
	p.noteChoice(c, v)
	r := c.report
	r.Guard = guard
	r.Reordered = v.Reordered
	r.Private = declaredOnly(v.Private)
	r.Reduced = declaredOnly(v.Reduced)
	r.Actions = ir.AppendNew(r.Actions, v.Actions...)
	if c.counted.Hoisted {
		r.Actions = ir.AppendNew(r.Actions, version.Hoist)
	} else if !c.counted.TakesDirective && !ir.Is[*ir.Loop](c.stmt) && !c.isOfArrays() {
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
	return p.whyUnnameable(c.stmt.At().Span, code)
}

// computedInside returns the values that the loops of an array statement need, if the guard stands before them.
func computedInside(c *candidate, v *version.Version) []*ir.Var {
	if c.arrayOf() != nil && keepsText(c, v) {
		return c.counted.Locals
	}
	return nil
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
	writable := ir.IsInScope(code, ir.LocalsOf(ir.BodyOf(c.stmt)))
	ir.WalkWritten(code, func(s ir.Stmt) bool {
		writable = writable && p.canWrite(s)
		return writable && !ir.Is[*ir.Verbatim](s)
	})
	return writable
}

// canWrite reports whether the writer can spell a statement, those inside it aside.
func (p *planner) canWrite(s ir.Stmt) bool {
	if source := s.At().Span.Source; source != nil && source != p.file.Source {
		return false
	}
	switch s := s.(type) {
	case *ir.Opaque:
		if s.Span.Source != nil {
			isCopyable := s.Action != ir.Unmodelled || s.Masked != nil && !s.Masked.HasNames
			return isCopyable && s.HasText() || s.GivesNames() && s.Origin == ir.Rebuilt
		}
	case *ir.Block:
		isStatic := func(v *ir.Var) bool { return v.Storage == nil || v.Storage.Class != ir.Automatic }
		return !slices.ContainsFunc(s.Locals, isStatic)
	case *ir.IO, *ir.Eval:
		if len(ir.CountJumps([]ir.Stmt{s})) > 0 {
			return false // the labels are in its text
		}
	}
	writable := true
	if !s.At().HasText() && !isCompound(s) {
		ir.Exprs(s, func(e ir.Expr) { writable = writable && ir.IsWritable(e) })
	}
	loop, isLoop := s.(*ir.Loop)
	return writable || isLoop && p.routine.KeepsHeader(loop)
}

func isCompound(s ir.Stmt) bool {
	assignment, ok := s.(*ir.Assign)
	return ok && assignment.Compound
}

// actionNotes words the actions that a marker comment and the report mention.
var actionNotes = map[string]string{
	version.Unswitch:    "unswitched",
	version.Exits:       "error exits kept in order",
	version.FirstCall:   "first iteration run alone",
	version.Select:      "results of blocks merged",
	version.WrapAround:  "first iterations peeled",
	version.Scan:        "prefix sum in two passes",
	version.Search:      "exit found first",
	version.Split:       "index range split",
	version.Lookahead:   "block edges saved",
	version.Distribute:  "distributed",
	version.NodeSplit:   "old values copied",
	version.PartialSums: "partial sums",
	version.Inspect:     "indexes checked",
	version.Speculate:   "work arrays checked",
	version.Clone:       "callee cloned",
	version.Pipeline:    "pipelined",
}

// note describes a version for the comment above it.
func note(c *candidate, v *version.Version) string {
	if v.Note != "" {
		return v.Note
	}
	index := c.counted.Index.Name
	if c.isOfArrays() && c.counted.Index.Temporary {
		index = "the elements"
	}
	parts := []string{"threads on " + index}
	if !v.Has(version.Threads) {
		parts[0] = "vectors on " + index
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
