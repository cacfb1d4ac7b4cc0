package transform

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file plans the array statements, which the reader has spelled as loops. One that is a single nest is a loop like
// any other, with its text as the fallback. One that has several is planned part by part (parts.go).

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
	isLoop := ir.IsLoop(s) && !isDoWhileZero(s)
	return isLoop || ir.ArrayBlock(s) != nil || ir.IsArrayStatement(s) && !ir.Is[*ir.If](s)
}

// wholeIntrinsics make all of their result at once.
var wholeIntrinsics = strings.Fields("reshape pack unpack transfer findloc shape")

// whyNoLoops says why the reader has left a statement in array form.
func whyNoLoops(s ir.Stmt) (why string) {
	ir.WalkExprs([]ir.Stmt{s}, func(e ir.Expr) bool {
		intrinsic, _ := e.(*ir.Intrinsic)
		call, _ := e.(*ir.Call)
		switch t := e.Type(); {
		case why != "":
		case t.Element().Kind == ir.Unknown && !ir.Is[*ir.Absent](e):
			why = "the type or the shape of a part of it is not in sight"
		case t.Kind != ir.Array:
		case intrinsic != nil && slices.Contains(wholeIntrinsics, intrinsic.Name):
			why = strings.ToUpper(intrinsic.Name) + " makes all of its result at once"
		case call != nil && !call.Elemental:
			why = "a function in it returns a whole array"
		}
		return why == ""
	})
	if assignment, ok := s.(*ir.Assign); ok && why == "" && !assignment.Target.Type().Element().IsScalar() {
		return "it assigns strings, or whole records that are not plain numbers or would need a temporary"
	}
	return cmp.Or(why, "its elements cannot be computed one by one, or not with the names in sight")
}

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
	case c.whole == nil && p.isOneOfManyMoves(c):
		return "it is one of many statements that only fill or copy a work array or a row"
	case c.whole == nil && onlyMoves(array) && !p.mayBeHot(c):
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

// storingAssignment returns the assignment to an array that a statement is, or holds on its line; or nil.
func storingAssignment(array *ir.ArrayStatement) *ir.Assign {
	if array == nil {
		return nil
	}
	s := array.Stmt
	if test, ok := s.(*ir.If); ok && test.Short && !ir.IsArrayStatement(s) {
		s = test.Then[0]
	}
	if assignment, ok := s.(*ir.Assign); ok && assignment.Target.Type().Kind == ir.Array {
		return assignment
	}
	return nil
}

func onlyFills(array *ir.ArrayStatement) bool {
	s := storingAssignment(array)
	return s != nil && s.Value.Type().Kind != ir.Array && !ir.IsArrayStatement(&ir.If{Cond: s.Value})
}

// onlyMoves reports whether a statement computes nothing for each element. A compiler makes it one call of its library.
func onlyMoves(array *ir.ArrayStatement) bool {
	s := storingAssignment(array)
	isCopy := s != nil && (ir.Is[*ir.Ref](s.Value) || ir.Is[*ir.Index](s.Value) || ir.Is[*ir.Member](s.Value))
	return isCopy || onlyFills(array)
}

// isOneOfManyMoves finds the statements that set up a routine's work arrays, which are a small part of its work.
func (p *planner) isOneOfManyMoves(c *candidate) bool {
	if p.MinWork == 0 || p.moves <= kernelLoops || !onlyMoves(c.arrayOf()) {
		return false
	}
	target := storingAssignment(c.arrayOf()).Target
	v := ir.VarOf(rootOf(target))
	return len(target.Type().Dims) == 1 || v != nil && v.Storage.Class == ir.Automatic && !v.Allocatable
}

// kernelLoops is the most loops in a routine that is taken for a kernel, and so to run often.
const kernelLoops = 8

// mayBeHot reports whether a statement stands in a loop, in a routine that a loop calls, or in a kernel. A routine
// that fills arrays is more likely to prepare for one.
func (p *planner) mayBeHot(c *candidate) bool {
	isKernel := len(p.all) <= kernelLoops && p.routine.Kind != ir.MainProgram && !onlyFills(c.arrayOf())
	return c.outer != nil || isKernel || p.isCalledInLoop(p.routine)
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
	if onlyMoves(array) && c.version != nil {
		c.version.NeedsTwoThreads = true
	}
	k := &contest{planner: p, c: c, time: math.Inf(1), inside: func() outcome { return outcome{} }}
	switch {
	case array != nil && array.Multiplies:
		k.enterProduct(array)
	case c.inPlace != nil:
		k.enterOnly(c.version, 1)
	case c.isSearch():
		if c.version != nil {
			k.enterOnly(c.version, firstStretch/2)
		}
	default:
		k.enterNewOrders()
		if p.MinWork == 0 || p.mayBeHot(c) {
			k.enterPartialSums()
		}
		k.enterThreads()
		k.enterLanes()
	}
	if !k.best.threads && c.parts != nil && c.inPlace == nil && p.MinWork == 0 {
		return p.planParts(c) // a temporary seldom pays, where the order of the loops can spare it
	}
	return k.best
}

// dropHints takes away the advice on dependences, which is for DO loops.
func dropHints(reasons []Reason) {
	for i := range reasons {
		if reasons[i].References != nil {
			reasons[i].Hint = Phrase{}
		}
	}
}
