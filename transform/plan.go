package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/version"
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
		if m := next.member; m != nil && (i == 0 || !ir.Is[*ir.Place](list[i-1])) {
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
		c.whyNotThreaded = why
		return planInside()
	}
	if o, ok := p.planReordered(c); ok {
		return o
	}
	if v := p.accept(version.PartialSums, omp.PartialSums(c.nest, c.version)); v != nil {
		if o, whyNot := p.apply(c, v, nil, planInside); whyNot == "" {
			return o
		}
	}
	for _, v := range p.choices(c) {
		size, idle := omp.SizeTests(c.nest, v)
		known := c.nest.Levels()[0].Known
		if idle == "" {
			idle = p.WhyNoThreads()
		}
		if idle == "" && p.MinWork > 0 && 0 <= known && known < fewTrips && !v.Has(version.Strips) && planInside().threads {
			idle = "it has few iterations, so a loop inside it gets the threads"
		}
		if idle == "" {
			var o outcome
			if o, idle = p.apply(c, v, size, planInside); idle == "" {
				o.member = p.asMember(c, v, size)
				return o
			}
		}
		if v == c.version {
			c.whyNotThreaded = idle
		}
	}
	if v, size := p.vectorVersion(c); v != nil && !p.leavesToCompiler(c, v) {
		if o, whyNot := p.apply(c, v, size, planInside); whyNot == "" {
			return o
		}
	}
	if v := p.accept(version.Simd, assertedVectors(c.nest)); v != nil {
		if o, whyNot := p.apply(c, v, nil, planInside); whyNot == "" {
			return o
		}
	}
	return planInside()
}

// leavesToCompiler reports whether a version in vector lanes would need tests for overlap, and
// so a second copy of the loop, only to do what a compiler does unasked.
func (p *planner) leavesToCompiler(c *candidate, v *version.Version) bool {
	return p.MinWork > 0 && !v.IsBeyondCompiler() && len(p.premisesOf(c).apart) > 0
}

// choices orders the ways to give a nest threads: its own version, or strips of
// its inner loops where that version is weak.
func (p *planner) choices(c *candidate) []*version.Version {
	n, own := c.nest, c.version
	if n.NoParallel {
		c.whyNotThreaded = "threads are switched off"
		return nil
	}
	reducesArrays := own != nil && slices.ContainsFunc(own.Reduced, func(v *ir.Var) bool { return !v.Type.IsScalar() })
	choices := []*version.Version{own}
	if own == nil || own.Verdict == Partial || own.WhyUnprofitable != "" || reducesArrays {
		if strips := p.accept(version.Strips, omp.Strips(n)); n.MinWork > 0 {
			choices = []*version.Version{strips, own}
		} else {
			choices = []*version.Version{own, strips}
		}
	}
	if own == nil || own.Verdict == Partial || own.WhyUnprofitable != "" {
		choices = append(choices, p.accept(version.Pipeline, omp.Pipeline(n)))
	}
	return slices.DeleteFunc(choices, func(v *version.Version) bool { return v == nil })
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
		return "its text cannot be changed here: it is in an included file or a macro, or under a pragma"
	case closesOuterLoop(c):
		return "its first statement is the last of the DO loop around it"
	case p.results[p.routine].Repairs.Touches(at.Span):
		return "it holds a statement that is changed to keep a big array off the stack"
	case len(p.file.DormantLines) > 0 &&
		slices.ContainsFunc(p.file.Includes, func(i ir.Include) bool { return i.Line.Overlaps(at.Span) }):
		return "it includes a file, and this one has comments that -fopenmp would compile"
	case slices.ContainsFunc(p.file.Conditionals, crosses):
		return "an #if group starts or ends inside it"
	}
	return ""
}

func closesOuterLoop(c *candidate) bool {
	cycle, ok := c.stmt.(*ir.Cycle)
	if !ok || c.outer == nil {
		return false
	}
	outer, ok := c.outer.stmt.(*ir.Loop)
	return ok && outer.Terminal != nil && outer.Terminal.Number == cycle.Head.Number
}
