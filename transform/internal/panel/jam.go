package panel

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/normalize"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file lets one sweep down a column do the work of several steps (Carr and Kennedy's unroll-and-jam). The rows
// that the steps touch between their sweeps, such as those of the pivots, would forbid that. So those few rows are
// updated step by step, and are put back after the joint sweep has run over them.
//
//	DO K = KLO, KHI                      DO K0 = KLO, KHI, 4
//	   swap A(L,J), A(K,J)                  ROW = the rows L and K of four steps
//	   DO I = K+1, N              =>        DO K = K0, K0+3
//	      update(I, K)                         swap A(L,J), A(K,J), and update(I, K) for each I in ROW
//	                                        HELD = A(ROW,J)
//	                                        DO I = K0+4, N
//	                                           update(I, K0), and so on to update(I, K0+3)
//	                                        A(ROW,J) = HELD

// jammedSteps is enough for loads, and no longer stores, to limit the sweep.
const jammedSteps = 4

// jam writes the steps of one column.
type jam struct {
	*version.Version
	steps, sweep *ir.Loop
	update       *ir.Assign
	// rows are those of one step, and operands are what the update reads and a later step may change.
	rows, operands []ir.Expr

	// first and last are the steps of a group. Its sweeps that are due fill the tables from 0 to count - 1.
	first, last, count *ir.Var
	stepsDue           *ir.Var
	operandsDue        []*ir.Var
	// slot runs over the tables of the group's rows and of their values.
	slot, rowTable, held *ir.Var
}

// jammed returns the loop over the columns in normal form, with its steps in groups; or nil. v gets the new variables.
func jammed(form *normalize.Form, v *version.Version) *ir.Loop {
	steps, ok := ir.Only[*ir.Loop](ir.Statements(form.Loop))
	if !ok || len(ir.CountJumps(steps.Body)) > 0 {
		return nil
	}
	// The joint sweep stands outside the blocks around the sweep, so their variables become the version's.
	locals := ir.LocalsOf(steps.Body)
	isDeclaration := func(s ir.Stmt) bool { return ir.Is[*ir.Declare](s) || ir.Is[*ir.Declaration](s) }
	isArray := func(local *ir.Var) bool { return !local.Type.IsScalar() }
	if ir.ContainsStmt(steps.Body, isDeclaration) || slices.ContainsFunc(locals, isArray) {
		return nil
	}
	v.Locals = append(v.Locals, locals...)
	j := &jam{Version: v, steps: steps}
	if !j.findSweep() || !j.findRows(form) {
		return nil
	}
	j.declare()
	code := j.groups()
	if code == nil {
		return nil
	}
	return build.WithBody(form.Loop, code)
}

// findSweep reports whether the steps hold one loop, which updates a column in place from its K'th row or its first.
func (j *jam) findSweep() bool {
	loops := loopsUnderIfs(j.steps.Body)
	if len(loops) != 1 {
		return false
	}
	j.sweep = loops[0]
	update, ok := ir.Only[*ir.Assign](ir.Statements(j.sweep))
	if !ok || !update.Target.Type().IsFloat() || ir.HasEffects(update.Value) || ir.MayDivideByZero(update.Value) {
		return false
	}
	j.update = update
	start, _ := ir.SplitOffset(j.sweep.Lo)
	hasPlainStart := start == nil || ir.VarOf(start) == j.steps.Index
	return hasPlainStart && ir.SameScalar(j.sweep.Index.Type, j.steps.Index.Type) && j.isFixed(j.sweep.Hi)
}

// isFixed reports whether e is arithmetic on scalars that no step changes.
func (j *jam) isFixed(e ir.Expr) bool {
	return !ir.MayFault(e) && !ir.HasEffects(e) && !ir.MentionsAny(e, ir.AssignedVars([]ir.Stmt{j.steps}))
}

// findRows fills in the rows and the operands.
func (j *jam) findRows(form *normalize.Form) bool {
	target, ok := j.update.Target.(*ir.Index)
	if !ok || ir.VarOf(j.rowOf(target, target)) != j.sweep.Index {
		return false
	}
	crossings, ok := form.Here().Scope().Site(j.steps).Survey().Crossings(j.sweep, target)
	// The row before each sweep is one that the sweep of the step before has not shared.
	j.rows = []ir.Expr{ir.Offset(j.sweep.Lo, -1)}
	for _, e := range crossings {
		element, isElement := e.(*ir.Index)
		if !isElement {
			return false
		}
		row := j.knownAhead(j.rowOf(element, target))
		if row == nil {
			return false
		}
		j.rows = appendUnlike(j.rows, row)
	}
	changed := ir.AssignedVars(j.steps.Body)
	ir.Inspect(j.update.Value, func(e ir.Expr) bool {
		isChanged := ir.VarOf(e) != j.sweep.Index && slices.Contains(changed, ir.VarOf(e))
		isOperand := isChanged || slices.Contains(crossings, e)
		if isOperand {
			j.operands = appendUnlike(j.operands, e)
		}
		return !isOperand
	})
	return ok
}

func appendUnlike(list []ir.Expr, e ir.Expr) []ir.Expr {
	if slices.ContainsFunc(list, func(other ir.Expr) bool { return ir.Same(e, other) }) {
		return list
	}
	return append(list, e)
}

// rowOf returns the value of the sweep's index at which target is an element, or nil.
func (j *jam) rowOf(element, target *ir.Index) (row ir.Expr) {
	if !ir.Same(element.Base, target.Base) || ir.MentionsAny(target.Base, ir.AssignedVars([]ir.Stmt{j.steps})) {
		return nil
	}
	for i, sub := range target.Subs {
		if ir.VarOf(sub) == j.sweep.Index && row == nil {
			row = element.Subs[i]
		} else if !ir.Same(sub, element.Subs[i]) || !j.isFixed(sub) {
			return nil
		}
	}
	return row
}

// knownAhead returns a row, which may be nil, in terms of the step's index and of the panel's tables; or nil.
func (j *jam) knownAhead(row ir.Expr) ir.Expr {
	if row == nil {
		return nil
	}
	changed := ir.AssignedVars(j.steps.Body)
	row, ok := ir.RewriteExpr(row, func(e ir.Expr) ir.Expr { return soleValue(j.steps.Body, ir.VarOf(e)) })
	isUnsafe := func(e ir.Expr) bool {
		element, isElement := e.(*ir.Index)
		return isElement && !slices.Contains(j.Locals, ir.VarOf(element.Base)) || ir.Is[*ir.Deref](e)
	}
	if !ok || ir.MentionsAny(row, changed) || ir.Contains(row, isUnsafe) || ir.MayDivideByZero(row) {
		return nil
	}
	return row
}

func (j *jam) declare() {
	step := j.steps.Index
	j.first = j.Temporary(step.Name+"0", step.Type)
	j.last = j.Temporary(step.Name+"1", step.Type)
	j.count = j.Temporary("ndue", step.Type)
	j.stepsDue = j.Temporary(step.Name+"_due", build.TableOf(step.Type, jammedSteps))
	for _, operand := range j.operands {
		table := build.TableOf(operand.Type().Unqualified(), jammedSteps)
		j.operandsDue = append(j.operandsDue, j.Temporary(ir.FirstName(operand)+"_due", table))
	}
	slots := jammedSteps * int64(len(j.rows))
	j.slot = j.Temporary("islot", step.Type)
	j.rowTable = j.Temporary("irow", build.TableOf(step.Type, slots))
	j.held = j.Temporary("held", build.TableOf(j.update.Target.Type().Unqualified(), slots))
}

// groups returns the loop over the groups of steps, or nil.
func (j *jam) groups() []ir.Stmt {
	first, last := ir.NewRef(j.first), ir.NewRef(j.last)
	flush := j.jointSweep()
	if flush == nil {
		return nil
	}
	var noteRows []ir.Stmt
	for i, row := range j.rows {
		place := build.Times(build.Number(int64(len(j.rows)), first), build.Minus(ir.NewRef(j.steps.Index), first))
		noteRows = append(noteRows, ir.NewAssign(ir.NewIndex(j.rowTable, ir.Offset(place, int64(i))), row))
	}
	body := withoutBlocks(build.Substituted(j.steps.Body, map[ir.Stmt][]ir.Stmt{j.sweep: j.sweepOfRows()}))
	loop := build.Count(j.first, j.steps.Lo, j.steps.Hi,
		build.Assign(j.last, endOfGroup(first, jammedSteps, j.steps.Hi)),
		build.Count(j.steps.Index, first, last, noteRows...),
		build.Assign(j.count, build.Number(0, first)),
		build.Count(j.steps.Index, first, last, body...),
		&ir.If{Cond: build.Compare(ir.Gt, ir.NewRef(j.count), 0), Then: flush})
	loop.Step = build.Number(jammedSteps, first)
	return []ir.Stmt{loop}
}

func withoutBlocks(list []ir.Stmt) []ir.Stmt {
	return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if block, ok := s.(*ir.Block); ok {
			return withoutBlocks(block.Body), true
		}
		return nil, false
	})
}

// sweepOfRows stands for a step's sweep. It computes before it stores, since a row may be listed twice.
func (j *jam) sweepOfRows() []ir.Stmt {
	due := func(table *ir.Var) ir.Expr { return ir.NewIndex(table, ir.NewRef(j.count)) }
	code := []ir.Stmt{ir.NewAssign(due(j.stepsDue), ir.NewRef(j.steps.Index))}
	for i, operand := range j.operands {
		code = append(code, ir.NewAssign(due(j.operandsDue[i]), operand))
	}
	return append(code, build.Step(j.count, 1),
		j.eachRow(j.sweep.Lo, ir.NewAssign(j.heldValue(), j.update.Value)),
		j.eachRow(j.sweep.Lo, ir.NewAssign(j.update.Target, j.heldValue())))
}

func (j *jam) heldValue() ir.Expr { return ir.NewIndex(j.held, ir.NewRef(j.slot)) }

// eachRow runs a statement for those of the group's rows that lie between from and the end of the sweep.
func (j *jam) eachRow(from ir.Expr, s ir.Stmt) ir.Stmt {
	row, first := ir.NewRef(j.sweep.Index), ir.NewRef(j.first)
	perStep := int64(len(j.rows))
	lastSlot := ir.Offset(build.Times(build.Number(perStep, first), build.Minus(ir.NewRef(j.last), first)), perStep-1)
	isSwept := ir.Join(ir.AndThen, ir.NewBinary(ir.Ge, row, from), ir.NewBinary(ir.Le, row, j.sweep.Hi))
	return build.Count(j.slot, build.Number(0, first), lastSlot,
		build.Assign(j.sweep.Index, ir.NewIndex(j.rowTable, ir.NewRef(j.slot))),
		&ir.If{Cond: isSwept, Then: []ir.Stmt{s}, Short: true})
}

// jointSweep runs the sweeps that are due over the rows that they share, or returns nil.
func (j *jam) jointSweep() []ir.Stmt {
	target, zero := j.update.Target, ir.NewInt(0, j.count.Type)
	from, ok := ir.RewriteExpr(j.sweep.Lo, build.Renaming(j.steps.Index, j.last))
	running := j.Temporary(ir.FirstName(target)+"_new", target.Type())
	var together []ir.Stmt
	for i, old := int64(0), target; i < jammedSteps; i++ {
		value := j.valueDue(build.Number(i, zero), old)
		if value == nil || !ok {
			return nil
		}
		if old = ir.NewRef(running); i == jammedSteps-1 {
			old = target
		}
		together = append(together, ir.NewAssign(old, value))
	}
	down := func(body ...ir.Stmt) ir.Stmt { return build.Count(j.sweep.Index, from, j.sweep.Hi, body...) }
	alone := build.Directive("simd", down(ir.NewAssign(target, j.valueDue(ir.NewRef(j.slot), target))))
	joint := build.Directive("simd", down(together...), ir.Clause{Name: "private", Vars: []*ir.Var{running}})
	return []ir.Stmt{
		j.eachRow(from, ir.NewAssign(j.heldValue(), target)),
		&ir.If{
			Cond: build.Compare(ir.Eq, ir.NewRef(j.count), jammedSteps),
			Then: []ir.Stmt{joint},
			Else: []ir.Stmt{build.Count(j.slot, zero, ir.Offset(ir.NewRef(j.count), -1), alone)},
		},
		j.eachRow(from, ir.NewAssign(target, j.heldValue())),
	}
}

// valueDue returns what one of the sweeps that are due makes of an element's old value, or nil.
func (j *jam) valueDue(position, old ir.Expr) ir.Expr {
	value, ok := ir.RewriteExpr(j.update.Value, func(e ir.Expr) ir.Expr {
		i := slices.IndexFunc(j.operands, func(operand ir.Expr) bool { return ir.Same(e, operand) })
		switch {
		case ir.Same(e, j.update.Target):
			return old
		case i >= 0:
			return ir.NewIndex(j.operandsDue[i], position)
		case ir.VarOf(e) == j.steps.Index:
			return ir.NewIndex(j.stepsDue, position)
		}
		return nil
	})
	if !ok || !ir.IsWritable(value) {
		return nil
	}
	return value
}
