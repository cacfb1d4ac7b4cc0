package transform

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file plans an array statement that has several nests. Each is a candidate that no report lists.
//
//	V = V - SUM(V)    =>    IF (big) THEN TOTAL = SUM(V) on threads; V = V - TOTAL on threads
//	                        ELSE V = V - SUM(V)

// divide makes the parts of a candidate from a block that stands for it in a scope.
func (c *candidate) divide(block *ir.Block, scope *deps.Scope) {
	c.division = &division{block: block, scope: scope}
	for _, s := range counted.PartsOf(block) {
		c.parts = append(c.parts, &candidate{stmt: s, outer: c.outer, whole: c, report: &LoopReport{Stmt: s}})
	}
}

// division is the code whose nests are a statement's parts.
type division struct {
	block *ir.Block
	scope *deps.Scope
}

// scopeOf returns the scope that holds a candidate.
func (p *planner) scopeOf(c *candidate) *deps.Scope {
	if c.whole != nil {
		return c.whole.division.scope
	}
	return p.scope
}

// planParts plans the nests of a statement one by one.
func (p *planner) planParts(c *candidate) (o outcome) {
	if c.leftAlone != "" {
		return o
	}
	block := c.division.block
	if block.Array.MayAlias {
		c.whyNotThreaded = "its two sides may be one array by two names, and no test of that can be written"
		return o
	}
	if block.Array.Multiplies && !ir.Is[*ir.If](block.Array.Stmt) {
		c.whyNotThreaded = "its matrix product is best left to the library in one piece"
		return o
	}
	edit := ir.Edit{Old: c.stmt}
	others := map[ir.Stmt][]ir.Stmt{}
	for _, part := range c.parts {
		own := p.planArrays(part)
		c.whyNotThreaded = cmp.Or(c.whyNotThreaded, part.whyNotThreaded)
		for _, e := range own.edits {
			others[part.stmt] = withFallback(e.New, ir.Copy([]ir.Stmt{part.stmt}))
			edit.Note, edit.Borrows = cmp.Or(edit.Note, e.Note), ir.AppendNew(edit.Borrows, e.Borrows...)
			for _, a := range e.Assumes {
				edit.Assumes = withAssumption(edit.Assumes, a)
			}
		}
		o.add(own)
	}
	if len(others) == 0 {
		return outcome{}
	}
	edit.New = slices.Concat(c.allocation(), underFirstGuard(c, others))
	if why := p.whyUnwritable(c, edit.New); why != "" || !p.isSound("arrays", c.check(edit)) {
		c.whyNotThreaded = why
		return outcome{}
	}
	o.edits = []ir.Edit{edit}
	o.commits = append(o.commits, func() {
		for _, part := range c.parts {
			c.report.Actions = ir.AppendNew(c.report.Actions, part.report.Actions...)
			c.report.Reordered = c.report.Reordered || part.report.Reordered
			c.report.Guard = cmp.Or(c.report.Guard, part.report.Guard)
		}
	})
	return o
}

// withFallback puts statements in place of the original text.
func withFallback(code, fallback []ir.Stmt) []ir.Stmt {
	return build.ReplaceStmts(code, func(s ir.Stmt) ([]ir.Stmt, bool) { return fallback, ir.Is[*ir.Verbatim](s) })
}

// underFirstGuard returns a statement's loops with others for some parts. Where the first part is too small for its
// new code, the statement runs as it is written, unless each part can.
func underFirstGuard(c *candidate, others map[ir.Stmt][]ir.Stmt) []ir.Stmt {
	block, first := c.division.block, c.parts[0].stmt
	code := []ir.Stmt{&ir.Block{Locals: block.Locals, Body: build.Substituted(block.Body, others)}}
	guard := leadingTest(others[first])
	if guard == nil || !slices.Contains(block.Body, first) || !slices.ContainsFunc(counted.PartsOf(block), ir.IsLoop) {
		return code
	}
	var size []ir.Expr
	for _, test := range ir.Conjuncts(guard) {
		if ir.Contains(test, func(e ir.Expr) bool { return ir.VarOf(e) != nil && ir.VarOf(e).Temporary }) {
			break
		}
		size = append(size, test)
	}
	if len(size) == 0 {
		return code
	}
	for part, own := range others {
		others[part] = knowing(size, own)
	}
	code[0].(*ir.Block).Body = build.Substituted(block.Body, others)
	original := []ir.Stmt{&ir.Verbatim{Stmt: c.stmt}}
	return []ir.Stmt{&ir.If{Cond: ir.Join(ir.AndThen, size...), Then: code, Else: original}}
}

// leadingTest returns the condition with which guarded code starts, or nil.
func leadingTest(code []ir.Stmt) ir.Expr {
	if len(code) == 0 {
		return nil
	}
	if v, value := ir.ScalarAssignment(code[0]); v != nil && v.Temporary && v.Type == ir.Bool && !ir.IsConstant(value) {
		return value
	}
	switch s := code[0].(type) {
	case *ir.If:
		return s.Cond
	case *ir.Block:
		return leadingTest(s.Body)
	}
	return nil
}

// knowing returns guarded code without the tests that are known to hold, if it is a single choice.
func knowing(known []ir.Expr, code []ir.Stmt) []ir.Stmt {
	if block, ok := ir.Only[*ir.Block](code); ok {
		return []ir.Stmt{build.WithBodies(block, func(body []ir.Stmt) []ir.Stmt { return knowing(known, body) })}
	}
	choice, ok := ir.Only[*ir.If](code)
	if !ok {
		return code
	}
	rest := ir.Join(ir.AndThen, notImpliedBy(known, ir.Conjuncts(choice.Cond))...)
	if rest == nil {
		return choice.Then
	}
	return []ir.Stmt{&ir.If{Cond: rest, Then: choice.Then, Else: choice.Else}}
}

// explainParts gives a statement the verdict of its worst part, and that part's reasons.
func (p *planner) explainParts(c *candidate) {
	var worst *candidate
	for _, part := range c.parts {
		p.consider(part)
		part.report.Actions, part.report.Reordered = c.report.Actions, c.report.Reordered
		part.whyNotThreaded = c.whyNotThreaded
		p.explain(part)
		if worst == nil || part.report.Verdict < worst.report.Verdict {
			worst = part
		}
		c.report.Verdict = max(c.report.Verdict, min(part.report.Verdict, Partial))
	}
	r := c.report
	r.Verdict, r.Reasons = max(r.Verdict, worst.report.Verdict), worst.report.Reasons
	if array := c.arrayOf(); array.InPlace != nil || array.Buffered != nil {
		r.Reasons = append(r.Reasons, plainReason("its right side may overlap its left, so it needs a temporary", ""))
	}
}

// check is [ir.CheckEdit], but a part leaves it to its statement to declare the temporaries.
func (c *candidate) check(edit ir.Edit) error {
	if c.whole != nil {
		return ir.Check(edit.New)
	}
	return ir.CheckEdit(edit)
}
