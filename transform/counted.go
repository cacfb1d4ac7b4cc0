package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// countedForm is a loop of the input as a counted loop, with the loops inside it
// counted too where they can be.
type countedForm struct {
	loop *ir.Loop
	// index is the variable that the input counts with; the loop may have another.
	index         *ir.Var
	before, after []ir.Stmt
	locals        []*ir.Var
	// requires, if not nil, must hold for the form to be right.
	requires ir.Expr
	// keepsText is set if a guard can stand before the loop as written and choose it.
	keepsText bool
	// takesDirective is set if OpenMP accepts the loop as written.
	takesDirective bool
	// hoisted is set if before copies values that the loop reads.
	hoisted bool
}

// isAsWritten reports whether the input's loop sets its own index, and needs nothing around it.
func (f *countedForm) isAsWritten(s ir.Stmt) bool {
	return ir.Is[*ir.Loop](s) && len(f.before)+len(f.after) == 0
}

// statements returns what stands for the loop of the input, given code for the counted loop.
func (f *countedForm) statements(code []ir.Stmt) []ir.Stmt {
	before := f.before
	var label []ir.Stmt
	if len(before) > 0 && ir.Is[*ir.Place](before[0]) {
		label, before = before[:1], before[1:]
	}
	body := slices.Concat(before, code, f.after)
	// A reordered nest may have no use for the input's index.
	unused := func(v *ir.Var) bool { return v == f.index && !ir.IsNamedIn(body, v) }
	return slices.Concat(label, build.Scoped(slices.DeleteFunc(slices.Clone(f.locals), unused), body))
}

func (p *planner) countedForm(c *candidate) *countedForm {
	if !c.normalized {
		c.normalized = true
		s := build.WithBodies(c.stmt, p.withCountedLoops)
		if loop, ok := s.(*ir.Loop); ok {
			c.counted = p.formOfLoop(loop)
		} else if p.enabled(countedStep) && p.nestingOf(c) {
			c.counted = p.recognize(c, ir.Copy([]ir.Stmt{s})[0])
		}
	}
	return c.counted
}

// nestingOf reports whether a loop is shallow enough to be worth recognizing, and
// is entered only at its top.
func (p *planner) nestingOf(c *candidate) bool {
	const maxDepth = 20
	inside := []ir.Stmt{c.stmt}
	if cycle, ok := c.stmt.(*ir.Cycle); ok {
		inside = cycle.Body[1:]
	}
	return c.report.Depth <= maxDepth && ir.IsSealed(inside, p.jumps)
}

func (p *planner) formOfLoop(loop *ir.Loop) *countedForm {
	form := &countedForm{loop: loop, index: loop.Index, keepsText: true, takesDirective: true}
	converted := func(e ir.Expr) bool { return ir.Is[*ir.Convert](e) && e.(*ir.Convert).Implicit }
	if loop.Index.Type.Kind == ir.Integer && slices.ContainsFunc([]ir.Expr{loop.Lo, loop.Hi, loop.Step}, converted) {
		// New code computes with the bounds, so their conversions must show.
		form.loop, form.takesDirective = ir.Rebuild(loop), false
		for _, bound := range []*ir.Expr{&form.loop.Lo, &form.loop.Hi, &form.loop.Step} {
			if *bound != nil {
				*bound = ir.NewConvert(*bound, loop.Index.Type)
			}
		}
	}
	return form
}

func (p *planner) withCountedLoops(list []ir.Stmt) []ir.Stmt {
	return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
		c := p.candidates[s]
		if c == nil {
			return nil, false
		}
		if form := p.countedForm(c); form != nil && form.requires == nil && c.leftAlone == "" {
			return form.statements([]ir.Stmt{form.loop}), true
		}
		return []ir.Stmt{build.WithBodies(s, p.withCountedLoops)}, true
	})
}

// whileForm is a loop taken apart.
type whileForm struct {
	*ir.While
	// rotated is an increment that comes before the first test as well.
	rotated ir.Stmt
	// exit is the jump taken when the test fails, if control does not just go on.
	exit ir.Stmt
}

// asWhile recognizes the three usual shapes of a loop made of IF and GOTO.
func asWhile(cycle *ir.Cycle, following ir.Stmt) (whileForm, bool) {
	jumps := ir.CountJumps(cycle.Body)
	body := ir.WithoutNoOps(cycle.Body[1:], jumps)
	loop := &ir.While{Node: ir.Node{Span: cycle.Span, Origin: ir.Rebuilt}}
	if len(body) == 0 || jumps[cycle.Head] != 1 {
		return whileForm{}, false
	}
	last, rest := body[len(body)-1], body[:len(body)-1]
	if test, ok := last.(*ir.If); ok && jumpAtEnd(test) == cycle.Head {
		inner := test.Then[:len(test.Then)-1]
		loop.Cond, loop.Body, loop.TestLast = test.Cond, slices.Concat(rest, ir.WithoutNoOps(inner, jumps)), len(rest) > 0
		return whileForm{While: loop}, len(rest) == 0 || len(inner) == 0
	}
	form := whileForm{While: loop}
	if len(rest) > 1 && ir.Is[*ir.Assign](rest[0]) {
		form.rotated, rest = rest[0], append(slices.Clone(rest[1:]), rest[0])
	}
	if len(rest) == 0 || !ir.Is[*ir.Goto](last) {
		return whileForm{}, false
	}
	test, ok := rest[0].(*ir.If)
	if !ok || len(test.Then) != 1 || len(test.Else) > 0 {
		return whileForm{}, false
	}
	target := jumpAtEnd(test)
	if place, ok := following.(*ir.Place); !ok || place.Label != target {
		form.exit = test.Then[0]
	}
	loop.Cond, loop.Body = ir.NewNot(test.Cond), rest[1:]
	return form, ir.Is[*ir.Return](test.Then[0]) || slices.Contains(ir.Escapes([]ir.Stmt{cycle}), target)
}

// jumpAtEnd returns where an IF without ELSE jumps as its last act, or nil.
func jumpAtEnd(s *ir.If) *ir.Label {
	if len(s.Then) > 0 && len(s.Else) == 0 {
		if jump, ok := s.Then[len(s.Then)-1].(*ir.Goto); ok {
			return jump.Target
		}
	}
	return nil
}

func (p *planner) recognize(c *candidate, s ir.Stmt) *countedForm {
	var w whileForm
	if cycle, ok := s.(*ir.Cycle); !ok {
		w.While = s.(*ir.While)
	} else if w, ok = asWhile(cycle, c.following); !ok {
		return nil
	}
	for _, mirrored := range []bool{false, true} {
		counter, ok := findCounter(w, mirrored)
		if !ok {
			continue
		}
		if form := counter.form(); form != nil && p.isFaithful(c, counter, form) {
			if cycle, ok := c.stmt.(*ir.Cycle); ok && p.jumps[cycle.Head] > 1 {
				form.before, form.keepsText = slices.Insert(form.before, 0, cycle.Body[0]), false
			}
			return form
		}
	}
	return nil
}

// isFaithful checks what the shape of a loop cannot show: that nothing but the
// increment changes the index, and nothing at all the bound and the step. It then
// drops the assignment of a final value that nobody uses.
func (p *planner) isFaithful(c *candidate, k *counter, form *countedForm) bool {
	site := p.scope.Site(c.stmt)
	survey := func(loop *ir.Loop) *deps.Loop {
		return site.Replace(append(slices.Clone(form.before), loop)).Site(loop).Survey()
	}
	probe := build.WithBody(form.loop, k.withoutIncrement())
	probe.Index, probe.Lo, probe.Hi, probe.Step = ir.NewTemporary("k", ir.Int32), ir.NewInt(0, ir.Int32), ir.NewRef(ir.NewTemporary("n", ir.Int32)), nil
	if !survey(probe).IsInvariant(ir.NewRef(k.index)) {
		return false
	}
	if facts := survey(form.loop); !facts.IsInvariant(k.bound) || !facts.IsInvariant(k.step) || ir.Mentions(k.bound, k.index) {
		return false
	}
	if form.loop.Index != k.index && !slices.Contains(form.locals, k.index) && (site.LiveAfter(k.index) || len(form.after) > 0) {
		form.after, form.takesDirective = slices.Concat(k.finalValue, form.after), false
	}
	return true
}
