package transform

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// outcome is a choice of edits. Nothing is reported until its commits are run.
type outcome struct {
	edits   []ir.Edit
	commits []func()
	threads bool
	// member is set if the outcome is one loop that could share a region.
	member *member
}

func (o *outcome) add(other outcome) {
	o.edits, o.commits = append(o.edits, other.edits...), append(o.commits, other.commits...)
	o.threads = o.threads || other.threads
}

// plan chooses edits for the loops in list, from the outside in.
func (p *planner) plan(list []ir.Stmt) (o outcome) {
	shared := &region{planner: p}
	for i, s := range list {
		var next outcome
		if c := p.candidates[s]; c != nil {
			next = p.planLoop(c)
		} else {
			next = p.planInside(s)
		}
		if m := next.member; m != nil && (i == 0 || !is[*ir.Place](list[i-1])) {
			if m.alone = next; !shared.admit(m) {
				o.add(shared.close())
				shared.admit(m)
			}
			continue
		}
		o.add(shared.close())
		o.add(next)
	}
	o.add(shared.close())
	return o
}

func (p *planner) planInside(s ir.Stmt) (o outcome) {
	ir.Bodies(s, func(body []ir.Stmt) { o.add(p.plan(body)) })
	return o
}

// fewTrips is too few iterations to keep a team busy, if an inner loop can.
const fewTrips = 8

func (p *planner) planLoop(c *candidate) outcome {
	var inside *outcome
	planInside := func() outcome {
		if inside == nil {
			o := p.planInside(c.stmt)
			inside = &o
		}
		return *inside
	}
	if p.consider(c); c.nest == nil {
		return planInside()
	}
	if why := p.whyUneditable(c); why != "" {
		c.idle = plainReason(why, "")
		return planInside()
	}
	if o, ok := p.planReorderedSafely(c, planInside); ok {
		return o
	}
	if v := c.nest.fracked(c.version); v != nil {
		if o, ok := p.apply(c, v, nil, planInside); ok {
			return o
		}
	}
	for _, v := range c.nest.choices(c.version) {
		size, idle := c.nest.sizeTests(v)
		known := c.nest.levels()[0].Known
		if idle == "" {
			idle = p.whyNoThreads()
		}
		if idle == "" && p.MinWork > 0 && 0 <= known && known < fewTrips && !slices.Contains(v.actions, stripStep) && planInside().threads {
			idle = "it has few iterations, so a loop inside it gets the threads"
		}
		if idle == "" {
			if o, ok := p.apply(c, v, size, planInside); ok {
				o.member = p.asMember(c, v, size)
				return o
			}
			idle = "its text cannot be copied, because of a macro, an included file or a static declaration inside it"
		}
		if v == c.version {
			c.idle = plainReason(idle, "")
		}
	}
	if v, size := c.nest.vectorVersion(); v != nil {
		if o, ok := p.apply(c, v, size, planInside); ok {
			return o
		}
	}
	if v := c.nest.assertedVectors(); v != nil {
		if o, ok := p.apply(c, v, nil, planInside); ok {
			return o
		}
	}
	return planInside()
}

// choices orders the ways to give a nest threads: its own version, or strips of
// its inner loops where that version is weak.
func (n *nest) choices(own *version) []*version {
	if n.NoParallel {
		n.source.idle = plainReason("threads are switched off", "")
		return nil
	}
	reducesArrays := own != nil && slices.ContainsFunc(own.reduced, func(v *ir.Var) bool { return !v.Type.IsScalar() })
	choices := []*version{own}
	if own == nil || own.verdict == Partial || own.poor != "" || reducesArrays {
		if strips := n.strips(); n.MinWork > 0 {
			choices = []*version{strips, own}
		} else {
			choices = []*version{own, strips}
		}
	}
	if own == nil || own.verdict == Partial || own.poor != "" {
		choices = append(choices, n.pipeline())
	}
	return slices.DeleteFunc(choices, func(v *version) bool { return v == nil })
}

func (p *planner) whyUneditable(c *candidate) string {
	at := c.stmt.At()
	crosses := func(group ir.Conditional) bool {
		inside := at.Span.Start <= group.Span.Start && group.Span.End <= at.Span.End
		around := group.Span.Start <= at.Span.Start && at.Span.End <= group.Span.End
		return group.Span.Overlaps(at.Span) && !inside && !around
	}
	switch {
	case p.routine.Pure:
		return "a PURE routine may hold no directives"
	case at.Pinned || at.Origin != ir.Written || at.Span.Source != p.file.Source:
		return "its text cannot be changed here: it is in an included file or a macro, under a pragma, or shares a line"
	case slices.ContainsFunc(p.file.Conditionals, crosses):
		return "an #if group starts or ends inside it"
	}
	return ""
}

// apply returns the edit that puts a version in place of a loop.
func (p *planner) apply(c *candidate, v *version, size []ir.Expr, planInside func() outcome) (o outcome, ok bool) {
	n, form := c.nest, c.counted
	guardedVersion := *v
	if form.requires != nil {
		size = append([]ir.Expr{form.requires}, size...)
	}
	var verbatim *ir.Verbatim
	fallback := []ir.Stmt{copyLoop(n.loop)}
	if form.keepsText && v.resume == nil {
		verbatim = &ir.Verbatim{Stmt: c.stmt}
		fallback = []ir.Stmt{verbatim}
		if v.directive == nil || !form.takesDirective {
			guardedVersion.body = form.statements(v.body)
		}
	} else if form.requires != nil {
		return o, false
	}
	if v.directive != nil && form.takesDirective && verbatim != nil {
		guardedVersion.body = []ir.Stmt{p.directiveOn(v.directive, c, p.withVectors(ir.Copy([]ir.Stmt{c.stmt}), c)[0])}
	}
	if tier := n.vectorTier(v); tier != nil && len(size) > 0 && verbatim != nil {
		fallback = tier(fallback)
	}
	code, guard := n.guarded(&guardedVersion, size, v.extraWork && p.MinWork > 0 && !(v.reordered && p.Reproducible), fallback)
	edit := ir.Edit{Old: c.stmt, New: code, Note: note(c, v)}
	switch {
	case verbatim == nil:
		edit.New = form.statements(code)
	case !holds(code, verbatim) && v.directive != nil && form.takesDirective:
		verbatim.Edits = p.vectorEdits(c)
		edit.New, edit.Note = []ir.Stmt{p.directiveOn(v.directive, c, verbatim)}, ""
	case holds(code, verbatim) && (len(v.tests)+len(v.inspectors) > 0 || form.requires != nil) && planInside().threads:
		// The test may fail on big inputs too, and inner loops may not need it.
		o = planInside()
		verbatim.Edits = o.edits
	}
	if edit.Note != "" && !p.canWrite(c, edit.New) {
		return outcome{}, false
	}
	o.edits, o.threads = []ir.Edit{edit}, slices.Contains(v.actions, "threads") || slices.Contains(v.actions, stripStep)
	o.commits = append(slices.Concat(o.commits, v.commits), func() {
		r := c.report
		r.Guard, r.Private, r.Reduced, r.Reordered = guard, declaredOnly(v.private), declaredOnly(v.reduced), v.reordered
		if r.Actions = appendNew(r.Actions, v.actions...); form.hoisted {
			r.Actions = appendNew(r.Actions, hoistStep)
		} else if !form.takesDirective && !is[*ir.Loop](c.stmt) {
			r.Actions = appendNew(r.Actions, countedStep)
		}
	})
	return o, true
}

func declaredOnly(vars []*ir.Var) []*ir.Var {
	return slices.DeleteFunc(slices.Clone(vars), func(v *ir.Var) bool { return v.Temporary })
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

// canWrite reports whether the writer can spell new code for a loop.
func (p *planner) canWrite(c *candidate, code []ir.Stmt) bool {
	if _, copies := ir.Rewrite([]ir.Stmt{c.stmt}, nil); !copies {
		return false
	}
	isStatic := func(v *ir.Var) bool { return v.Storage == nil || v.Storage.Class != ir.Automatic }
	writable := isInScope(code, localsOf(bodyOf(c.stmt)))
	ir.Walk(code, func(s ir.Stmt) bool {
		at := s.At()
		if block, ok := s.(*ir.Block); ok {
			needsDeclaring := !p.routine.CanDeclare && p.file.Language == ir.Fortran
			writable = writable && !slices.ContainsFunc(block.Locals, isStatic) && !needsDeclaring
		}
		if !at.HasText() {
			ir.Exprs(s, func(e ir.Expr) { writable = writable && (ir.IsWritable(e) || isCompound(s)) })
		}
		jumpsFromText := (is[*ir.IO](s) || is[*ir.Eval](s) || is[*ir.Opaque](s)) && len(ir.CountJumps([]ir.Stmt{s})) > 0
		writable = writable && (at.Span.Source == nil || at.Span.Source == p.file.Source) && !jumpsFromText && !is[*ir.Opaque](s)
		return writable && !is[*ir.Verbatim](s)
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
