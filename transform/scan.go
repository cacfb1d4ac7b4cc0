package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/partial"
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
	op, neutral := ir.Add, build.Constant(0, total.Type)
	if sum.Op == "*" {
		op, neutral = ir.Mul, build.Constant(1, total.Type)
	}
	if sum.Op == "*" && total.Type.IsFloat() {
		// A block's product can overflow where the running one does not.
		sum.Roundoff = 3
	}
	checked := *n
	checked.protected = append(slices.Clip(n.protected), total)
	if !ok || sum.Op != "+" && sum.Op != "*" || total.Type.Kind == ir.Pointer || !checked.mayReorder(sum) ||
		!n.isListable(total) {
		return nil
	}
	if n.decidesInside(total) {
		n.refuse(total, total.Name+" is a running total whose last bits may decide an integer or a branch in the loop",
			"")
		return nil
	}
	t.own(total, n.site.LiveAfter(total))
	t.reduced = append(t.reduced, total)
	t.reordered = t.reordered || sum.Roundoff > 0
	t.extraWork = true
	if all := n.totalOperations(n.loop.Body); n.totalOperations(slice) > all/2 {
		t.poor = "a first pass over the running total would cost what threads gain"
	}
	s := &scanner{team: t, blocks: newBlocks(n.loop, t.version), total: total, slice: slice, scratch: scratch}
	if sum.Roundoff == 0 || n.Roundoff > 2 {
		s.exact(op, neutral)
	} else if !s.rounded(sum) {
		return nil
	}
	return t.version
}

// scanner writes the two passes of a scan.
type scanner struct {
	*team
	blocks *blocks
	total  *ir.Var
	// slice is the statements that the total depends on, and scratch the scalars that they assign.
	slice   []ir.Stmt
	scratch []*ir.Var
}

// findStarts adds the first pass, in which slice combines the terms of each block into part. It returns
// a table of the totals before each block, given the one before the loop, and a variable with the last.
func (s *scanner) findStarts(part *ir.Var, slice []ir.Stmt, op ir.Op, neutral, initial ir.Expr) (starts, last *ir.Var) {
	b, name := s.blocks, s.total.Name
	starts = b.table(s.version, name+"_block", part.Type)
	last = s.temporary(name+"0", part.Type)
	held := s.temporary(name+"_part", part.Type)
	private := ir.Clause{Name: "private", Vars: ir.AppendNew(append(s.scratch, s.loop.Index), part)}
	each := b.each(build.Assign(part, neutral), b.within(build.WithBody(s.loop, slice)),
		ir.NewAssign(b.at(starts), ir.NewRef(part)))
	firstPass := &ir.OpenMP{Construct: "parallel for", Clauses: []ir.Clause{private}, Body: []ir.Stmt{each}}
	s.before = append(s.before, b.setup, build.Assign(last, initial), firstPass, b.each(
		build.Assign(held, b.at(starts)),
		ir.NewAssign(b.at(starts), ir.NewRef(last)),
		build.Assign(last, ir.NewBinary(op, ir.NewRef(last), ir.NewRef(held))),
	))
	return starts, last
}

// exact scans a total that no order changes, or that may change in any way.
func (s *scanner) exact(op ir.Op, neutral ir.Expr) {
	starts, _ := s.findStarts(s.total, s.slice, op, neutral, ir.NewRef(s.total))
	s.body = s.runBlocks(s.blocks, build.Assign(s.total, s.blocks.at(starts)), s.blocks.within(s.loop))
}

// rounded scans a floating-point sum. Each value is the block's start plus the sum within the block,
// so that the last one of a block is the very start of the next, and positive terms never make it fall.
// The original loop runs if the first pass comes near an overflow.
func (s *scanner) rounded(r deps.Reduction) bool {
	b, sum := s.blocks, partial.Watched(s.total)
	part, zero := ir.NewRef(sum.Var), build.Constant(0, sum.Var.Type)
	added := map[ir.Stmt]ir.Stmt{}
	for _, u := range r.Updates {
		update, ok := sum.Add(u, part, part)
		if !ok {
			return false
		}
		added[u.Stmt] = update
	}
	withUpdates := func(list []ir.Stmt, then ...ir.Stmt) []ir.Stmt {
		return build.ReplaceStmts(list, func(old ir.Stmt) ([]ir.Stmt, bool) {
			return append([]ir.Stmt{added[old]}, then...), added[old] != nil
		})
	}
	s.locals = append(s.locals, sum.Var)
	s.scratch = slices.DeleteFunc(s.scratch, func(v *ir.Var) bool { return v == s.total })
	starts, last := s.findStarts(sum.Var, withUpdates(s.slice), ir.Add, zero, sum.Start())
	ok := s.mayFail()
	firstPass := append(s.before, build.Assign(ok, partial.IsFinite(ir.NewRef(last))))
	s.before = nil
	s.own(sum.Var, false)
	loop := build.WithBody(s.loop, withUpdates(s.loop.Body, build.Assign(s.total, sum.Value(build.Plus(b.at(starts), part)))))
	secondPass := s.runBlocks(b, build.Assign(sum.Var, zero), build.Assign(s.total, sum.Value(b.at(starts))), b.within(loop))
	s.body = append(firstPass, build.When(ir.NewRef(ok), secondPass)...)
	return true
}

// totalSlice returns the statements of loop that the total depends on, and the
// scalars that they assign. It returns nothing if they cannot be run alone first.
func (n *nest) totalSlice(loop *ir.Loop, total *ir.Var) (slice []ir.Stmt, assigned []*ir.Var) {
	body := ir.Statements(loop)
	if !ir.IsStraight(body) || !isOnlyAssigned(body, total) {
		return nil, nil
	}
	needed := []*ir.Var{total}
	for _, s := range slices.Backward(body) {
		one := []ir.Stmt{s}
		isNeeded := func(v *ir.Var) bool { return slices.Contains(needed, v) }
		if slices.ContainsFunc(ir.AssignedVars(one), isNeeded) {
			slice, assigned = append(one, slice...), ir.AppendNew(assigned, ir.AssignedVars(one)...)
			ir.Vars(one, func(v *ir.Var) { needed = ir.AppendNew(needed, v) })
		}
	}
	storesElsewhere := ir.ContainsStmt(slice, func(s ir.Stmt) bool {
		v, _ := ir.ScalarAssignment(s)
		return ir.Is[*ir.Assign](s) && v == nil || ir.Is[*ir.Block](s) || ir.Is[*ir.OpenMP](s)
	})
	// The first pass must leave no trace that the second could see.
	leaves := slices.ContainsFunc(n.facts.Private, func(p deps.Private) bool {
		return slices.Contains(needed, p.Var) && (p.CopyIn || p.Last > deps.Assigned || !n.facts.IsNamedOnly(p.Var) || !isOnlyAssigned(body, p.Var))
	})
	sees := ir.ContainsExpr(slice, func(e ir.Expr) bool {
		return (ir.Is[*ir.Ref](e) || ir.Is[*ir.Index](e) || ir.Is[*ir.Deref](e)) && !n.isUnwrittenPlace(e, assigned)
	})
	if storesElsewhere || leaves || sees || ir.HasHiddenStores(slice) {
		return nil, nil
	}
	return slice, assigned
}

func (n *nest) isUnwrittenPlace(e ir.Expr, allowed []*ir.Var) bool {
	return e.Type().Kind == ir.Array || n.facts.IsUnwritten(e, allowed...)
}

// carryInScalar turns C(I) = C(I-1) + X(I) into a running total in a scalar.
func (n *nest) carryInScalar(d *deps.Dependence) *version {
	store, ok := d.Source.Stmt.(*ir.Assign)
	body := ir.Statements(n.loop)
	step, literal := ir.LiteralStep(n.loop)
	if !ok || !literal || !d.Source.Write || store != d.Sink.Stmt || !slices.Contains(body, d.Source.Stmt) || !ir.IsStraight(body) ||
		!ir.Is[*ir.Index](store.Target) || !store.Target.Type().IsArithmetic() || n.facts.Condition != nil || n.facts.Rows != nil || n.facts.Presumed != nil {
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
	update := build.Assign(total, sum)
	if _, sums := deps.FindReduction([]ir.Stmt{update}, total, nil); !ok || !okFirst || !sums || !ir.IsWritable(sum) {
		return nil
	}
	i := slices.Index(body, d.Source.Stmt)
	v.trips, n.tried = 1, n.tried[:len(n.tried)-1]
	loop := build.WithBody(n.loop, slices.Replace(body, i, i+1, update, ir.NewAssign(target, ir.NewRef(total))))
	if v = n.retry(v, []ir.Stmt{build.Assign(total, first)}, loop, nil); v == nil || !slices.Contains(v.actions, "scan") {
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
	changed := ir.AssignedVars(n.loop.Body)
	for i, sub := range target.Subs {
		rest, offset := ir.SplitOffset(sub)
		otherRest, otherOffset := ir.SplitOffset(element.Subs[i])
		moves := ir.VarOf(rest) == n.loop.Index && ir.VarOf(otherRest) == n.loop.Index && otherOffset == offset-step
		if !moves && !(ir.Same(sub, element.Subs[i]) && n.facts.IsInvariant(sub)) {
			return false
		}
	}
	return !ir.MentionsAny(target.Base, changed)
}
