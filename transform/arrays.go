package transform

import (
	"cmp"
	"math"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file plans the array statements, which the reader has spelled as loops. One that is a single nest is a loop like
// any other, with its text as the fallback. One that has several is planned part by part.

// fewElements is the size below which a statement of constant shape gets no code, and no analysis but the report's.
const fewElements = 256

// arrayOf returns what is known of a candidate that is an array statement, or nil.
func (c *candidate) arrayOf() *ir.ArrayStatement {
	if block := ir.ArrayBlock(c.stmt); block != nil {
		return block.Array
	}
	return nil
}

// isOfArrays reports whether the candidate's loops are not the source's own.
func (c *candidate) isOfArrays() bool { return c.arrayOf() != nil || c.whole != nil }

// allocation returns what lets the new code of an assignment run where its target is not yet allocated.
func (c *candidate) allocation() []ir.Stmt {
	if array := c.arrayOf(); array != nil && array.Allocation != nil {
		return []ir.Stmt{array.Allocation}
	}
	return nil
}

// check is [ir.CheckEdit], but a part leaves it to its statement to declare the temporaries.
func (c *candidate) check(edit ir.Edit) error {
	if c.whole != nil {
		return ir.Check(edit.New)
	}
	return ir.CheckEdit(edit)
}

// ownStatements returns the statements inside s that the source has written there.
func ownStatements(s ir.Stmt) (list []ir.Stmt) {
	block := ir.ArrayBlock(s)
	if block == nil {
		return ir.BodyOf(s)
	}
	if !hasOwnBody(block) {
		return nil
	}
	list = counted.PartsOf(block)
	list = list[len(list)-1:]
	for range block.Array.Stmt.(*ir.Opaque).Masked.Ranges {
		list = list[0].(*ir.Loop).Body
	}
	return list
}

func hasOwnBody(block *ir.Block) bool {
	opaque, ok := block.Array.Stmt.(*ir.Opaque)
	return ok && len(opaque.Bodies) > 0
}

// isListed reports whether a statement counts as a loop of the input.
func isListed(s ir.Stmt) bool {
	return ir.IsLoop(s) || ir.ArrayBlock(s) != nil || ir.IsArrayStatement(s) && !ir.Is[*ir.If](s)
}

const whyNoLoops = "its elements cannot be computed one by one, or not with the names and the types in sight"

// analyseArrays gives an array statement, or a part of one, its nest or its parts.
func (p *planner) analyseArrays(c *candidate) {
	block := ir.ArrayBlock(c.stmt)
	if block == nil {
		loop := c.stmt.(*ir.Loop)
		p.setForm(c, &counted.Form{Loop: loop, Index: loop.Index, KeepsText: true}, p.scopeOf(c))
		return
	}
	if c.parts != nil {
		return
	}
	form := counted.ArrayForm(block)
	if form != nil {
		p.setForm(c, form, p.scopeOf(c))
	}
	if buffered := block.Array.Buffered; buffered != nil {
		c.divide(buffered, p.scope.Site(block).Replace([]ir.Stmt{buffered}))
	} else if form == nil {
		c.divide(block, p.scopeOf(c))
		p.tryInPlace(c, block)
	}
}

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

// setForm analyses the form of an array statement, whose loop is in scope.
func (p *planner) setForm(c *candidate, form *counted.Form, scope *deps.Scope) {
	if scope == p.scope {
		// The loops inside a DO CONCURRENT may have to be counted.
		if loop := p.forms.FormOf(form.Loop).Loop; loop != form.Loop {
			scope, form.Loop = scope.Site(form.Loop).Replace([]ir.Stmt{loop}), loop
		}
	}
	c.counted, c.nest = form, p.context.NewNest(scope, form.Loop, &pass.Effort{})
	if opaque, ok := ir.AsWritten(c.stmt).(*ir.Opaque); ok && len(opaque.Masked.Ranges) > 0 {
		c.report.Index = form.Index
	}
}

// tryInPlace frees a statement of its temporary, if the analysis can tell what the reader could not.
func (p *planner) tryInPlace(c *candidate, block *ir.Block) {
	direct := block.Array.InPlace
	if direct == nil || counted.ArrayForm(direct) == nil {
		return
	}
	trial := &candidate{stmt: c.stmt, report: c.report}
	p.setForm(trial, counted.ArrayForm(direct), p.scope.Site(block).Replace([]ir.Stmt{direct}))
	if !isIndependent(trial.nest) {
		return
	}
	trial.nest.StartBudget()
	if v := p.accept(version.Threads, omp.Threads(trial.nest)); v != nil && !v.Has(version.Speculate) {
		c.counted, c.nest, c.version, c.considered, c.inPlace = trial.counted, trial.nest, v, true, direct.Array
	}
}

// isIndependent reports whether no loop of a nest carries a value in the program's own variables, given the condition
// of the outermost.
func isIndependent(n *pass.Nest) bool {
	isFree := func(f *deps.Loop) bool {
		isOwn := func(r deps.Reduction) bool { return !r.Var.Temporary }
		return len(f.Carried)+len(f.Obstacles)+len(f.Elements) == 0 && !slices.ContainsFunc(f.Reductions, isOwn) &&
			f.AllPrivate(func(p deps.Private) bool { return p.Var.Temporary })
	}
	return isFree(n.Facts) && !ir.ContainsStmt(n.Loop.Body, func(s ir.Stmt) bool {
		if !ir.IsLoop(s) || !storesElements(s) {
			return false
		}
		inner := cmp.Or(n.Facts.SiteInside(s), n.Scope.Site(s)).Analyze()
		return !isFree(inner) || inner.Condition != nil || inner.Presumed != nil || inner.NeedsNewCode()
	})
}

func storesElements(loop ir.Stmt) bool {
	return ir.ContainsStmt([]ir.Stmt{loop}, func(s ir.Stmt) bool {
		assignment, ok := s.(*ir.Assign)
		return ok && ir.VarOf(assignment.Target) == nil
	})
}

// whyIdle says why an array statement gets no code whatever the analysis finds, if that is so.
func (p *planner) whyIdle(c *candidate) string {
	array := c.arrayOf()
	switch {
	case array == nil:
	case array.Rounds && p.OptionsAt(c.stmt).Roundoff < 2:
		return "the library may round in another way than loops would; --roundoff=2 allows that"
	case p.MinWork == 0:
	case p.isTiny(c):
		return "its few elements are too little work"
	case c.whole == nil && onlyMoves(array) && !p.isRepeated(c):
		return "it only fills or copies, and no loop in sight repeats it"
	}
	return ""
}

func (p *planner) isTiny(c *candidate) bool {
	elements := c.arrayOf().Elements
	return p.MinWork > 0 && 0 <= elements && elements < fewElements && len(ir.CallsIn([]ir.Stmt{c.stmt})) == 0
}

// isReduction reports whether a statement assigns just the result of one reduction.
func isReduction(array *ir.ArrayStatement) bool {
	assignment, ok := array.Stmt.(*ir.Assign)
	return ok && assignment.Target.Type().IsScalar() && ir.Is[*ir.Intrinsic](assignment.Value)
}

// onlyMoves reports whether a statement computes nothing for each element. A compiler makes it one call of its library.
func onlyMoves(array *ir.ArrayStatement) bool {
	s := array.Stmt
	if test, ok := s.(*ir.If); ok && test.Short && !ir.IsArrayStatement(s) {
		s = test.Then[0]
	}
	assignment, ok := s.(*ir.Assign)
	if !ok || assignment.Target.Type().Kind != ir.Array {
		return false
	}
	value := ir.Bare(assignment.Value)
	return value.Type().Kind != ir.Array && !ir.IsArrayStatement(&ir.If{Cond: value}) ||
		ir.Is[*ir.Ref](value) || ir.Is[*ir.Index](value) || ir.Is[*ir.Member](value)
}

// isRepeated reports whether a statement stands in a loop, or in a routine that a loop calls. A routine that does
// nothing else is taken for a kernel.
func (p *planner) isRepeated(c *candidate) bool {
	if c.outer != nil || len(p.routine.Body) == 1 && p.routine.Kind != ir.MainProgram {
		return true
	}
	return p.isCalledInLoop(p.routine)
}

func (u *filePlanner) isCalledInLoop(r *ir.Routine) bool {
	if known, asked := u.repeated[r]; asked {
		return known
	}
	u.repeated[r] = false // for a recursive call
	u.repeated[r] = slices.ContainsFunc(u.program.CallersInSight(r), func(call deps.Call) bool {
		return slices.ContainsFunc(statementsAround(call), ir.IsLoop) || u.isCalledInLoop(call.Caller)
	})
	return u.repeated[r]
}

// planArrays is planLoop for an array statement, or a part of one.
func (p *planner) planArrays(c *candidate) outcome {
	if c.whyNotThreaded = p.whyIdle(c); c.whyNotThreaded == "" && c.whole == nil {
		c.whyNotThreaded = p.whyUneditable(c)
	}
	if c.whyNotThreaded != "" {
		return outcome{}
	}
	if p.consider(c); c.nest == nil {
		return p.planParts(c)
	}
	array := cmp.Or(c.inPlace, c.arrayOf())
	if array != nil && onlyMoves(array) && c.version != nil {
		c.version.NeedsTwoThreads = true
	}
	k := &contest{planner: p, c: c, time: math.Inf(1), inside: func() outcome { return outcome{} }}
	switch {
	case array != nil && array.Multiplies:
		k.enterStrips(array)
	case c.inPlace != nil:
		k.enterOnly(c.version, 1)
	case c.isSearch():
		if c.version != nil {
			k.enterOnly(c.version, firstStretch/2)
		}
	default:
		k.enterNewOrders()
		k.enterPartialSums()
		k.enterThreads()
		k.enterLanes()
	}
	if !k.best.threads && c.parts != nil && c.inPlace == nil && p.MinWork == 0 {
		return p.planParts(c) // a temporary seldom pays, where the order of the loops can spare it
	}
	return k.best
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
	if why := p.whyUnwritable(c, edit.New); why != "" || !p.isSound("arrays", ir.CheckEdit(edit)) {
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
	return []ir.Stmt{&ir.If{Cond: ir.Join(ir.AndThen, size...), Then: code, Else: []ir.Stmt{&ir.Verbatim{Stmt: c.stmt}}}}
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
	r.Verdict, r.Condition, r.Reasons = max(r.Verdict, worst.report.Verdict), worst.report.Condition, worst.report.Reasons
	if array := c.arrayOf(); array.InPlace != nil || array.Buffered != nil {
		r.Reasons = append(r.Reasons, plainReason("its right side may overlap its left, so it needs a temporary", ""))
	}
}

// dropHints takes away the advice on dependences, which is for DO loops.
func dropHints(reasons []Reason) {
	for i := range reasons {
		if reasons[i].References != nil {
			reasons[i].Hint = Phrase{}
		}
	}
}

// keepsLibraryCalls reports whether new code has left as written the statements whose loops would be slower than the
// compiler's library, or would round in a way that is not allowed.
func (p *planner) keepsLibraryCalls(c *candidate, v *version.Version, code []ir.Stmt) bool {
	var spans []ir.Span
	ir.Walk([]ir.Stmt{c.stmt}, func(s ir.Stmt) bool {
		if p.needsLibrary(s) {
			spans = append(spans, s.At().Span)
		}
		return true
	})
	keeps := !slices.ContainsFunc(v.Inlined, func(r *ir.Routine) bool { return ir.ContainsStmt(r.Body, p.needsLibrary) })
	ir.WalkWritten(code, func(s ir.Stmt) bool {
		keeps = keeps && !(ir.IsLoop(s) && slices.Contains(spans, s.At().Span) && c.stmt.At().Span != s.At().Span)
		return !ir.Is[*ir.Verbatim](s)
	})
	return keeps
}

func (p *planner) needsLibrary(s ir.Stmt) bool {
	block := ir.ArrayBlock(s)
	if block == nil {
		return false
	}
	isBig := block.Array.Elements < 0 || block.Array.Elements >= fewElements
	return block.Array.Multiplies && isBig || block.Array.Rounds && p.OptionsAt(s).Roundoff < 2
}
