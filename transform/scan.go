package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// scan computes running totals in two passes: the total of each block, and then
// each block from the sum of those before it (Blelloch, "Prefix sums and their
// applications", 1990).
func (n *nest) scan() *version {
	if len(n.facts.Obstacles) > 0 || len(n.facts.Carried) != 1 || n.facts.Carried[0].Var == nil || n.facts.Carried[0].Aliased {
		return nil
	}
	total := n.facts.Carried[0].Var
	if !n.facts.IsNamedOnly(total) {
		return n.carryInScalar(n.facts.Carried[0])
	}
	t := n.newTeam("scan", n.loop.Body, total)
	if t == nil {
		return nil
	}
	slice, scratch := n.totalSlice(t.loop, total)
	sum, ok := deps.FindReduction(slice, total, nil)
	op, neutral := ir.Add, constant(0, total.Type)
	if sum.Op == "*" {
		op, neutral = ir.Mul, constant(1, total.Type)
	}
	if sum.Op == "*" && total.Type.IsFloat() {
		// A block's product can overflow where the running one does not.
		sum.Roundoff = 3
	}
	if !ok || sum.Op != "+" && sum.Op != "*" || total.Type.Kind == ir.Pointer || !n.mayReorder(sum) || !n.isListable(total) || n.decidesByRounding(total) {
		return nil
	}
	b := newBlocks(n.loop, t.version)
	starts, part := b.table(t.version, total.Name+"_block", total.Type), t.temporary(total.Name+"_part", total.Type)

	first := b.within(withBody(t.loop, slice))
	firstPass := &ir.OpenMP{
		Construct: "parallel for", Clauses: []ir.Clause{{Name: "private", Vars: append(scratch, t.loop.Index)}},
		Body: []ir.Stmt{b.each(assign(total, neutral), first, ir.NewAssign(b.at(starts), ir.NewRef(total)))},
	}
	incoming := t.temporary(total.Name+"0", total.Type)
	t.before = append(t.before, b.setup, assign(incoming, ir.NewRef(total)), firstPass, b.each(
		assign(part, b.at(starts)),
		ir.NewAssign(b.at(starts), ir.NewRef(incoming)),
		assign(incoming, ir.NewBinary(op, ir.NewRef(incoming), ir.NewRef(part))),
	))
	t.own(total, n.site.LiveAfter(total))
	t.reduced, t.reordered, t.extraWork = append(t.reduced, total), t.reordered || sum.Roundoff > 0, true
	if all := n.totalOperations(n.loop.Body); n.totalOperations(slice) > all/2 {
		t.poor = "a first pass over the running total would cost what threads gain"
	}
	t.body = t.runBlocks(b, assign(total, b.at(starts)), b.within(t.loop))
	return t.version
}

// totalSlice returns the statements of loop that the total depends on, and the
// scalars that they assign. It returns nothing if they cannot be run alone first.
func (n *nest) totalSlice(loop *ir.Loop, total *ir.Var) (slice []ir.Stmt, assigned []*ir.Var) {
	body := statements(loop)
	if !isStraight(body) || !isOnlyAssigned(body, total) {
		return nil, nil
	}
	needed := []*ir.Var{total}
	for _, s := range slices.Backward(body) {
		one := []ir.Stmt{s}
		isNeeded := func(v *ir.Var) bool { return slices.Contains(needed, v) }
		if slices.ContainsFunc(assignedVars(one), isNeeded) {
			slice, assigned = append(one, slice...), appendNew(assigned, assignedVars(one)...)
			ir.Vars(one, func(v *ir.Var) { needed = appendNew(needed, v) })
		}
	}
	storesElsewhere := containsStmt(slice, func(s ir.Stmt) bool {
		v, _ := scalarAssignment(s)
		return is[*ir.Assign](s) && v == nil || is[*ir.Block](s) || is[*ir.OpenMP](s)
	})
	// The first pass must leave no trace that the second could see.
	leaves := slices.ContainsFunc(n.facts.Private, func(p deps.Private) bool {
		return slices.Contains(needed, p.Var) && (p.CopyIn || p.Last > deps.Assigned || !n.facts.IsNamedOnly(p.Var) || !isOnlyAssigned(body, p.Var))
	})
	sees := containsExpr(slice, func(e ir.Expr) bool {
		return (is[*ir.Ref](e) || is[*ir.Index](e) || is[*ir.Deref](e)) && !n.isUnwrittenPlace(e, assigned)
	})
	if storesElsewhere || leaves || sees || hasHiddenStores(slice) {
		return nil, nil
	}
	return slice, assigned
}

func (n *nest) isUnwrittenPlace(e ir.Expr, allowed []*ir.Var) bool {
	return e.Type().Kind == ir.Array || n.facts.IsUnwritten(e, allowed...)
}

// decidesByRounding reports whether the last bits of a real total could steer the
// loop, which would turn a rounding difference into another result.
func (n *nest) decidesByRounding(total *ir.Var) bool {
	if !total.Type.IsFloat() {
		return false
	}
	return containsExpr(n.loop.Body, func(e ir.Expr) bool {
		decides := false
		if !e.Type().IsFloat() && e.Type().Kind != ir.Array || is[*ir.Call](e) {
			ir.Operands(e, func(x ir.Expr) { decides = decides || x.Type().IsFloat() && !n.facts.IsUnwritten(x) })
		}
		return decides
	}) || containsStmt(n.loop.Body, func(s ir.Stmt) bool { return is[*ir.Branch](s) })
}

// carryInScalar turns C(I) = C(I-1) + X(I) into a running total in a scalar.
func (n *nest) carryInScalar(d *deps.Dependence) *version {
	store, ok := d.Source.Stmt.(*ir.Assign)
	body := statements(n.loop)
	step, literal := literalStep(n.loop)
	if !ok || !literal || !d.Source.Write || store != d.Sink.Stmt || !slices.Contains(body, d.Source.Stmt) || !isStraight(body) ||
		!is[*ir.Index](store.Target) || !store.Target.Type().IsArithmetic() || n.facts.Condition != nil || n.facts.Rows != nil || n.facts.Presumed != nil {
		return nil
	}
	target, previous := store.Target.(*ir.Index), d.Sink.Expr
	if !n.isPrevious(previous, target, step) || !n.facts.IsSoleStore(target) {
		return nil
	}
	v := newVersion("")
	total := v.temporary(d.Var.Name+"_sum", target.T)
	sum, ok := ir.RewriteExpr(store.Value, func(e ir.Expr) ir.Expr {
		if e == previous {
			return ir.NewRef(total)
		}
		return nil
	})
	first, okFirst := ir.RewriteExpr(previous, func(e ir.Expr) ir.Expr {
		if rest, offset := ir.SplitOffset(e); ir.VarOf(rest) == n.loop.Index {
			return ir.Offset(n.loop.Lo, offset)
		}
		return nil
	})
	update := assign(total, sum)
	if _, sums := deps.FindReduction([]ir.Stmt{update}, total, nil); !ok || !okFirst || !sums || !ir.IsWritable(sum) {
		return nil
	}
	i := slices.Index(body, d.Source.Stmt)
	v.trips, n.tried = 1, n.tried[:len(n.tried)-1]
	loop := withBody(n.loop, slices.Replace(body, i, i+1, update, ir.NewAssign(target, ir.NewRef(total))))
	if v = n.retry(v, []ir.Stmt{assign(total, first)}, loop, nil); v == nil || !slices.Contains(v.actions, "scan") {
		return nil
	}
	return v
}

// isPrevious reports whether e is the element that target was one iteration earlier.
func (n *nest) isPrevious(e ir.Expr, target *ir.Index, step int64) bool {
	element, ok := e.(*ir.Index)
	if !ok || !ir.Same(element.Base, target.Base) || ir.Mentions(target.Base, n.loop.Index) || !n.hasFixedBounds() {
		return false
	}
	changed := assignedVars(n.loop.Body)
	for i, sub := range target.Subs {
		rest, offset := ir.SplitOffset(sub)
		otherRest, otherOffset := ir.SplitOffset(element.Subs[i])
		moves := ir.VarOf(rest) == n.loop.Index && ir.VarOf(otherRest) == n.loop.Index && otherOffset == offset-step
		if !moves && !(ir.Same(sub, element.Subs[i]) && n.facts.IsInvariant(sub)) {
			return false
		}
	}
	return !mentionsAny(target.Base, changed)
}
