package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/enable"
	"github.com/restructure/restructure/transform/internal/partial"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/rounding"
	"github.com/restructure/restructure/transform/internal/version"
)

// Scan computes running totals in two passes: the total of each block, and then
// each block from the sum of those before it (Blelloch, "Prefix sums and their
// applications", 1990).
//
//	DO I = 1, N                 PARALLEL DO over blocks B: S_BLOCK(B) = the sum of X over block B
//	   S = S + X(I)     =>      turn S_BLOCK(B) into the total before block B
//	   C(I) = S                 PARALLEL DO over blocks B: S = S_BLOCK(B), then the loop over block B
func Scan(n *pass.Nest) *version.Version {
	d := enable.SoleDependence(n)
	if d == nil || !n.Facts.IsNamedOnly(d.Var) {
		return nil
	}
	total := d.Var
	t := newTeam(n, version.Scan, n.Loop.Body, total)
	if t == nil {
		return nil
	}
	slice, scratch := totalSlice(n, t.loop, total)
	sum, ok := deps.FindReduction(slice, total, nil)
	op, neutral := ir.Add, build.Constant(0, total.Type)
	if sum.Op == "*" {
		op = ir.Mul
		neutral = build.Constant(1, total.Type)
	}
	if sum.Op == "*" && total.Type.IsFloat() {
		// A block's product can overflow where the running one does not.
		sum.Roundoff = 3
	}
	checked := *n
	checked.Protected = append(slices.Clip(n.Protected), total)
	if !ok || sum.Op != "+" && sum.Op != "*" || total.Type.Kind == ir.Pointer || !rounding.MayReorder(&checked, sum) ||
		!isListable(n, total) {
		return nil
	}
	if rounding.DecidesInside(n, total) {
		n.Refuse(total, total.Name+" is a running total whose last bits may decide an integer or a branch in the loop",
			"")
		return nil
	}
	t.own(total, n.Site.LiveAfter(total))
	t.Reduced = append(t.Reduced, total)
	t.Reordered = t.Reordered || sum.Roundoff > 0
	t.NeedsTwoThreads = true
	const readTwice = 4.0 / 3 // the second pass finds its data gone from the cache
	n.Charge(t.Version, 0, readTwice*n.Cost.TotalOperations(slice), "a first pass over the running total")
	s := &scanner{team: t, blocks: version.NewBlocks(n.Loop, t.Version), total: total, slice: slice, scratch: scratch}
	if sum.Roundoff == 0 || n.Roundoff > 2 {
		s.exact(op, neutral)
	} else if !s.rounded(sum) {
		return nil
	}
	return t.Version
}

// scanner writes the two passes of a scan.
type scanner struct {
	*team
	blocks *version.Blocks
	total  *ir.Var
	// slice is the statements that the total depends on, and scratch the scalars that they assign.
	slice   []ir.Stmt
	scratch []*ir.Var
}

// findStarts adds the first pass, in which slice combines the terms of each block into part. It returns
// a table of the totals before each block, given the one before the loop, and a variable with the last.
func (s *scanner) findStarts(part *ir.Var, slice []ir.Stmt, op ir.Op, neutral, initial ir.Expr) (starts, last *ir.Var) {
	b, name := s.blocks, s.total.Name
	starts = b.Table(s.Version, name+"_block", part.Type)
	last = s.Temporary(name+"0", part.Type)
	held := s.Temporary(name+"_part", part.Type)
	private := ir.Clause{Name: "private", Vars: ir.AppendNew(append(s.scratch, s.loop.Index), part)}
	each := b.Each(build.Assign(part, neutral), b.Within(build.WithBody(s.loop, slice)),
		ir.NewAssign(b.At(starts), ir.NewRef(part)))
	firstPass := &ir.OpenMP{Construct: "parallel for", Clauses: []ir.Clause{private}, Body: []ir.Stmt{each}}
	s.before = append(s.before, b.Setup, build.Assign(last, initial), firstPass, b.Each(
		build.Assign(held, b.At(starts)),
		ir.NewAssign(b.At(starts), ir.NewRef(last)),
		build.Assign(last, ir.NewBinary(op, ir.NewRef(last), ir.NewRef(held))),
	))
	return starts, last
}

// exact scans a total that no order changes, or that may change in any way.
func (s *scanner) exact(op ir.Op, neutral ir.Expr) {
	starts, _ := s.findStarts(s.total, s.slice, op, neutral, ir.NewRef(s.total))
	s.Body = s.runBlocks(s.blocks, build.Assign(s.total, s.blocks.At(starts)), s.blocks.Within(s.loop))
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
	s.Locals = append(s.Locals, sum.Var)
	s.scratch = slices.DeleteFunc(s.scratch, func(v *ir.Var) bool { return v == s.total })
	starts, last := s.findStarts(sum.Var, withUpdates(s.slice), ir.Add, zero, sum.Start())
	ok := s.MayFail()
	firstPass := append(s.before, build.Assign(ok, partial.IsFinite(ir.NewRef(last))))
	s.before = nil
	s.own(sum.Var, false)
	setTotal := func(value ir.Expr) ir.Stmt { return build.Assign(s.total, sum.Value(value)) }
	loop := build.WithBody(s.loop, withUpdates(s.loop.Body, setTotal(build.Plus(b.At(starts), part))))
	secondPass := s.runBlocks(b, build.Assign(sum.Var, zero), setTotal(b.At(starts)), b.Within(loop))
	s.Body = append(firstPass, build.When(ir.NewRef(ok), secondPass)...)
	return true
}

// totalSlice returns the statements of loop that the total depends on, and the
// scalars that they assign. It returns nothing if they cannot be run alone first.
func totalSlice(n *pass.Nest, loop *ir.Loop, total *ir.Var) (slice []ir.Stmt, assigned []*ir.Var) {
	body := ir.Statements(loop)
	if !ir.IsStraight(body) || !isOnlyAssigned(body, total) {
		return nil, nil
	}
	needed := []*ir.Var{total}
	slice = backwardSlice(body, &needed)
	assigned = ir.AssignedVars(slice)
	storesElsewhere := ir.ContainsStmt(slice, func(s ir.Stmt) bool {
		v, _ := ir.ScalarAssignment(s)
		return ir.Is[*ir.Assign](s) && v == nil || ir.Is[*ir.Block](s) || ir.Is[*ir.OpenMP](s)
	})
	// The first pass must leave no trace that the second could see.
	leaves := slices.ContainsFunc(n.Facts.Private, func(p deps.Private) bool {
		if !slices.Contains(needed, p.Var) {
			return false
		}
		return p.CopyIn || p.Last > deps.Assigned || !n.Facts.IsNamedOnly(p.Var) || !isOnlyAssigned(body, p.Var)
	})
	sees := ir.ContainsExpr(slice, func(e ir.Expr) bool {
		return (ir.Is[*ir.Ref](e) || ir.Is[*ir.Index](e) || ir.Is[*ir.Deref](e)) && !isUnwrittenPlace(n, e, assigned)
	})
	if storesElsewhere || leaves || sees || ir.HasHiddenStores(slice) {
		return nil, nil
	}
	return slice, assigned
}

// backwardSlice keeps the statements that set a needed scalar, with the tests around them, and adds what those read.
func backwardSlice(list []ir.Stmt, needed *[]*ir.Var) (slice []ir.Stmt) {
	for _, s := range slices.Backward(list) {
		isNeeded := func(v *ir.Var) bool { return slices.Contains(*needed, v) }
		if !slices.ContainsFunc(ir.AssignedVars([]ir.Stmt{s}), isNeeded) {
			continue
		}
		if ir.Is[*ir.If](s) && len(ir.CountJumps([]ir.Stmt{s})) == 0 {
			s = build.WithBodies(s, func(arm []ir.Stmt) []ir.Stmt { return backwardSlice(arm, needed) })
		}
		slice = append([]ir.Stmt{s}, slice...)
		ir.Vars(slice[:1], func(v *ir.Var) { *needed = ir.AppendNew(*needed, v) })
	}
	return slice
}

func isUnwrittenPlace(n *pass.Nest, e ir.Expr, allowed []*ir.Var) bool {
	return e.Type().Kind == ir.Array || n.Facts.IsUnwritten(e, allowed...)
}
