// Package panel blocks the factorizations whose steps choose pivots or make calls, which the scheduler cannot take.
package panel

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/enable"
	"github.com/restructure/restructure/transform/internal/normalize"
	"github.com/restructure/restructure/transform/internal/omp"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/schedule"
	"github.com/restructure/restructure/transform/internal/version"
)

const (
	// panelWidth is the number of steps whose updates wait together. Under --min-work=0 it is smallPanel.
	panelWidth = 32
	smallPanel = 5
	// leastPanels is the size from which a matrix no longer fits the first two caches.
	leastPanels = 6
	// leastPipelinedPanels is for a processor that gains only by sharing loads, which must pay for the row exchanges.
	leastPipelinedPanels = 16
)

// DelayUpdates runs a factorization in panels, whatever its steps do to choose a pivot (Carr and Kennedy, "Compiler
// blockability of numerical algorithms", 1992). A column beyond the panel then gets all the panel's updates while it is
// in the cache. Each element sees the same operations in the same order.
// simplify returns the normal form of a nest, or nil.
//
//	DO K = 1, N                          DO KLO = 1, N, 32
//	   L = pivot of column K                DO K = KLO, KHI
//	   DO J = K+1, N               =>          L = pivot of column K, which is kept in L_ALL
//	      update(J, K, L)                      DO J = K+1, KHI
//	                                              update(J, K, L)
//	                                        DO J = KHI+1, N
//	                                           DO K = KLO, KHI
//	                                              update(J, K, L_ALL(K-KLO))
func DelayUpdates(n *pass.Nest, simplify func(*pass.Nest) *normalize.Form) *version.Version {
	if !looksLikeFactorization(n) {
		return nil
	}
	v := version.New(version.Delay)
	steps := enable.Flattened(n, v)
	if steps == nil {
		return nil
	}
	flat := n.Propose(build.Scoped(v.Locals, []ir.Stmt{steps}), steps)
	loops := loopsUnderIfs(steps.Body)
	for _, main := range slices.Backward(loops) {
		if !hasWorkInside(main) {
			continue
		}
		if delay := flat.Facts.Delay(main, loops); delay != nil && delay.Rows == nil {
			p := &panels{Nest: flat, Delay: delay, v: v, width: panelWidth, end: main.Hi, simplify: simplify}
			return p.version()
		}
	}
	return nil
}

// looksLikeFactorization reports whether a serial loop holds a long nest that shrinks as the loop goes on.
func looksLikeFactorization(n *pass.Nest) bool {
	step, _ := ir.LiteralStep(n.Loop)
	if step != 1 || len(n.Facts.Obstacles) > 0 || !n.CarriesThroughMemory() || !n.HasFixedBounds() {
		return false
	}
	levels := n.Levels()
	isLong := func(l deps.Level) bool { return n.MinWork == 0 || !l.IsShorterThan(leastSteps(n)) }
	isUpdate := func(l deps.Level) bool {
		return l.Outer > 0 && levels[l.Outer].Outer == 0 && levels[l.Outer].Varies && isLong(l)
	}
	index := n.Loop.Index
	isPlainIndex := !index.Type.Unsigned && !n.Site.LiveAfter(index)
	return isPlainIndex && isLong(levels[0]) && slices.ContainsFunc(levels, isUpdate)
}

// ChoosesPivots reports whether a loop subscripts arrays with an integer that it sets under a test, or by a call.
func ChoosesPivots(n *pass.Nest) bool {
	var chosen []*ir.Var
	ir.Walk(n.Loop.Body, func(s ir.Stmt) bool {
		if ir.Is[*ir.If](s) || ir.Is[*ir.Assign](s) && ir.HasHiddenStores([]ir.Stmt{s}) {
			chosen = append(chosen, ir.AssignedVars([]ir.Stmt{s})...)
		}
		return true
	})
	chosen = slices.DeleteFunc(chosen, func(v *ir.Var) bool { return ir.IsIndexIn(n.Loop.Body, v) })
	return ir.ContainsExpr(n.Loop.Body, func(e ir.Expr) bool {
		element, ok := e.(*ir.Index)
		return ok && slices.ContainsFunc(element.Subs, func(sub ir.Expr) bool { return ir.MentionsAny(sub, chosen) })
	})
}

// loopsUnderIfs lists the outermost loops that step by 1.
func loopsUnderIfs(list []ir.Stmt) (loops []*ir.Loop) {
	ir.Walk(list, func(s ir.Stmt) bool {
		if loop, ok := s.(*ir.Loop); ok {
			if step, _ := ir.LiteralStep(loop); step == 1 {
				loops = append(loops, loop)
			}
		}
		return !ir.IsLoop(s)
	})
	return loops
}

// leastSteps returns the size from which panels pay.
func leastSteps(n *pass.Nest) int64 {
	if n.Machine.Pipelines() {
		return leastPipelinedPanels * panelWidth
	}
	return leastPanels * panelWidth
}

func hasWorkInside(loop *ir.Loop) bool {
	return ir.ContainsStmt(loop.Body, ir.IsLoop) || len(ir.CallsIn(loop.Body)) > 0
}

// panels writes the new loops. Its nest is the loop over the steps.
type panels struct {
	*pass.Nest
	*deps.Delay
	simplify func(*pass.Nest) *normalize.Form
	v        *version.Version
	width    int64
	// end is the last column. first and last are the steps of the present panel, and column the index beyond it.
	end                 ir.Expr
	first, last, column *ir.Var
	// clears start a step, and missed is what a column beyond the panel does for that step.
	clears, missed []ir.Stmt
}

func (p *panels) version() *version.Version {
	v, index := p.v, p.Loop.Index
	if p.MinWork == 0 {
		p.width = smallPanel
	} else {
		v.ExtraSizeTests = []ir.Expr{p.AtLeast(leastSteps(p.Nest))}
	}
	p.first = v.Temporary(index.Name+"lo", index.Type)
	p.last = v.Temporary(index.Name+"hi", index.Type)
	p.column = p.Loops[len(p.Loops)-1].Index
	if slices.Contains(ir.LocalsOf(p.Loop.Body), p.column) {
		p.column = v.Temporary(p.column.Name, p.column.Type)
	}
	inPanel := map[ir.Stmt][]ir.Stmt{}
	for _, loop := range p.Loops {
		if inPanel[loop] = p.split(loop); inPanel[loop] == nil {
			return nil
		}
	}
	first, last := ir.NewRef(p.first), ir.NewRef(p.last)
	steps := slices.Concat(p.clears, build.Substituted(p.Loop.Body, inPanel))
	panel := build.WithRange(build.WithBody(p.Loop, steps), first, last)
	beyond := build.Count(p.column, ir.Offset(last, p.Ahead), p.end, build.Count(index, first, last, p.missed...))
	outside := slices.DeleteFunc(ir.LocalsOf(p.Loop.Body), func(local *ir.Var) bool {
		return slices.Contains(ir.LocalsOf(p.missed), local)
	})
	if slices.ContainsFunc(outside, func(local *ir.Var) bool { return ir.IsNamedIn(p.missed, local) }) {
		return nil
	}
	each := func(rest ...ir.Stmt) []ir.Stmt {
		body := append([]ir.Stmt{build.Assign(p.last, endOfGroup(first, p.width, p.Loop.Hi)), panel}, rest...)
		loop := build.Count(p.first, p.Loop.Lo, p.Loop.Hi, body...)
		loop.Step = build.Number(p.width, first)
		return []ir.Stmt{loop}
	}
	v.Require(p.Delay.Test)
	v.Require(p.Separation.Test)
	v.Presumed = p.Facts.Presumed
	v.NeedTrips(1)
	scope := p.Site.Replace(build.When(p.Delay.Test, each(beyond)))
	v.Note = "updates delayed in panels of " + index.Name
	v.Body = each(p.lowered(p.Derived(scope, beyond))...)
	v.Cost = cost.OfPanels(v.Has(schedule.Jam), v.ThreadsInside)
	return v
}

// endOfGroup returns the last of up to size steps. A whole group past the first might be past the greatest integer.
func endOfGroup(first ir.Expr, size int64, end ir.Expr) ir.Expr {
	return build.Plus(first, build.Smaller(build.Number(size-1, first), build.Minus(end, first)))
}

// lowered returns the loop over the columns beyond a panel, with its steps jammed and on threads if it can have that.
func (p *panels) lowered(beyond *pass.Nest) []ir.Stmt {
	// The proof of the delay stands for any test of a team's own, so it is enough that one step could have a team.
	lacksTeam := func(loop *ir.Loop) bool {
		threads := omp.Threads(p.Derived(p.Scope, loop))
		return threads == nil || threads.Directive == nil
	}
	p.v.ThreadsInside = !p.NoParallel && p.Enabled(version.Threads) && !p.Loop.Index.Unlistable &&
		!slices.ContainsFunc(p.Inputs, func(v *ir.Var) bool { return v.Unlistable || v.Optional }) &&
		!slices.ContainsFunc(p.Loops, lacksTeam)
	code := []ir.Stmt{p.shared(beyond.Loop, nil)}
	if form := p.normalForm(beyond); form != nil {
		known := len(p.v.Locals)
		if loop := jammed(form, p.v); loop != nil {
			code = p.behindTests(form, p.shared(loop, p.v.Locals[known:]), code)
		} else {
			p.v.Locals = p.v.Locals[:known]
		}
	}
	if p.v.ThreadsInside {
		p.v.Did(version.Threads)
		p.v.Note += ", threads on " + p.column.Name
		for _, loop := range p.Loops {
			p.v.Commits = append(p.v.Commits, p.Driver.Credit(loop, version.Record{Actions: []string{version.Threads}}))
		}
	}
	return code
}

// shared gives a loop over columns its directive. Each thread has its own scalars, and its own of the given tables.
func (p *panels) shared(loop *ir.Loop, tables []*ir.Var) ir.Stmt {
	if !p.v.ThreadsInside {
		return loop
	}
	own := ir.AppendNew(ir.AssignedVars(loop.Body), tables...)
	for _, private := range p.Facts.Private {
		if private.Var.Type.IsScalar() && ir.IsNamedIn(loop.Body, private.Var) {
			own = ir.AppendNew(own, private.Var)
		}
	}
	locals := ir.LocalsOf(loop.Body)
	own = slices.DeleteFunc(own, func(v *ir.Var) bool { return v == loop.Index || slices.Contains(locals, v) })
	return build.Directive("parallel for", loop, ir.Clause{Name: "private", Vars: own})
}

// normalForm returns that of the loop over the columns, if it can be written and leaves nothing to be done after it.
func (p *panels) normalForm(beyond *pass.Nest) *normalize.Form {
	if !p.Enabled(schedule.Jam) || p.File.WatchesExceptions {
		return nil
	}
	form := p.simplify(beyond)
	if form == nil || len(form.Before) > 0 || len(form.Borrowed) > 0 {
		return nil
	}
	if after, resume := form.Finish(false); len(after) > 0 || resume != nil {
		return nil
	}
	isCopiedPointer := func(e ir.Expr) bool {
		return ir.VarOf(e) != nil && ir.VarOf(e).Temporary && e.Type().Kind == ir.Pointer
	}
	if ir.ContainsExpr(form.Loop.Body, isCopiedPointer) || slices.ContainsFunc(form.Tests, ir.MayFault) {
		return nil
	}
	return form
}

// behindTests returns code that runs the jammed loop where its normal form is right, and otherwise plain.
func (p *panels) behindTests(form *normalize.Form, loop ir.Stmt, plain []ir.Stmt) []ir.Stmt {
	v := p.v
	v.Did(schedule.Jam)
	v.Note += ", steps jammed"
	v.Inlined = form.Inlined
	if len(form.Inlined) > 0 {
		v.Facts = p.Facts
		v.Did(version.Inline)
	}
	for _, local := range form.Locals {
		if ir.IsNamedIn([]ir.Stmt{loop}, local) {
			v.Locals = append(v.Locals, local)
		}
	}
	if len(form.Tests) == 0 {
		return []ir.Stmt{loop}
	}
	return []ir.Stmt{&ir.If{Cond: ir.Join(ir.AndThen, form.Tests...), Then: []ir.Stmt{loop}, Else: plain}}
}

// split returns the part of an inner loop that is within the panel, and adds the rest to what is missed; or else nil.
func (p *panels) split(loop *ir.Loop) (inPanel []ir.Stmt) {
	update, ok := ir.Rewrite(ir.Copy(ir.Statements(loop)), build.Renaming(loop.Index, p.column))
	if !ok || !ir.SameScalar(loop.Index.Type, p.Loop.Index.Type) {
		return nil
	}
	var restores []ir.Stmt
	for _, input := range p.Inputs {
		if !ir.IsNamedIn(update, input) {
			continue
		}
		value := p.formulaFor(input)
		if value == nil && !input.Type.IsArithmetic() {
			return nil
		}
		if value == nil {
			value = p.kept(input.Name+"_all", input.Type)
			inPanel = append(inPanel, ir.NewAssign(value, ir.NewRef(input)))
			if !p.runsInEveryStep(loop) && input.Type.Kind == ir.Integer { // the jam lists the rows of all steps
				p.clears = append(p.clears, ir.NewAssign(value, ir.NewInt(0, ir.Int32)))
			}
		}
		restores = append(restores, build.Assign(input, value))
	}
	update = slices.Concat(restores, update)
	if !p.runsInEveryStep(loop) {
		ran := p.kept("due", ir.Bool)
		p.clears = append(p.clears, ir.NewAssign(ran, ir.NewBool(false)))
		inPanel = append(inPanel, ir.NewAssign(ran, ir.NewBool(true)))
		update = build.When(ran, update)
	}
	p.missed = append(p.missed, update...)
	edge := build.Smaller(ir.Offset(ir.NewRef(p.last), p.Ahead-1), p.end)
	return append(inPanel, build.WithRange(loop, loop.Lo, edge))
}

func (p *panels) runsInEveryStep(loop *ir.Loop) bool {
	return !ir.ContainsStmt(p.Loop.Body, func(s ir.Stmt) bool {
		return s != loop && !ir.Is[*ir.Block](s) && ir.HoldsStmt([]ir.Stmt{s}, loop)
	})
}

// kept returns the present step's element of a new table.
func (p *panels) kept(hint string, t *ir.Type) ir.Expr {
	table := p.v.Temporary(hint, build.TableOf(t.Unqualified(), p.width))
	return ir.NewIndex(table, build.Minus(ir.NewRef(p.Loop.Index), ir.NewRef(p.first)))
}

// formulaFor returns the value of a scalar that one statement computes from the step's index, or nil.
func (p *panels) formulaFor(v *ir.Var) ir.Expr {
	formula := soleValue(p.Loop.Body, v)
	if formula == nil || ir.MayTrap(formula) || !p.Facts.IsUnwritten(formula) {
		return nil
	}
	return formula
}

// soleValue returns what a scalar, which may be nil, gets from the only statement of list that can define it; or nil.
func soleValue(list []ir.Stmt, v *ir.Var) (value ir.Expr) {
	stores := 0
	deps.VisitTargets(list, func(target ir.Expr) {
		if ir.VarOf(target) == v {
			stores++
		}
	})
	ir.Walk(list, func(s ir.Stmt) bool {
		if target, assigned := ir.ScalarAssignment(s); target == v {
			value = assigned
		}
		return true
	})
	if stores != 1 || value == nil || v.Reachable || ir.HasEffects(value) {
		return nil
	}
	return value
}
