package counted

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file brings a loop's test to its top, and leaves in it one comparison of the index.
//
//	for (;;) {                              for (; i < n; i++)
//	    if (i >= n || a[i] < 0) break;  =>      if (a[i] < 0) break;
//	    i++;

// whileForm is a loop taken apart.
type whileForm struct {
	*ir.While
	// rotated is an increment that comes before the first test as well.
	rotated ir.Stmt
	// exit is the jump taken when the test fails, if control does not just go on.
	exit ir.Stmt
	// preceding is a statement that always runs just before the loop, or nil.
	preceding ir.Stmt
	// isRespelled is set if the header is not that of the text.
	isRespelled bool
}

// shapes lists the ways to read a loop, the plainest first.
func (w whileForm) shapes() []whileForm {
	all := []whileForm{w}
	moved := w.withTestInHeader().withStepOutOfTest()
	if moved.While != w.While {
		all = append(all, moved)
	}
	return append(all, moved.withOneTest()...)
}

// changed returns a copy of the loop, to be edited. No directive can stand on the text that it came from.
func (w whileForm) changed() whileForm {
	w.While = ir.Rebuild(w.While)
	w.isRespelled = true
	return w
}

// withTestInHeader takes the test of an endless loop from its first statement or its last.
func (w whileForm) withTestInHeader() whileForm {
	if value, isFixed := ir.Literal(w.Cond); w.Cond != nil && (!isFixed || value == 0) || w.Done == nil {
		return w
	}
	body := w.Body
	if block, ok := ir.Only[*ir.Block](body); ok && len(block.Locals) == 0 {
		body = block.Body
	}
	body = ir.WithoutNoOps(body, ir.CountJumps(body))
	at := slices.IndexFunc(body, func(s ir.Stmt) bool {
		test, ok := s.(*ir.If)
		return ok && len(test.Then) == 1 && len(test.Else) == 0 && ir.JumpAtEnd(test) == w.Done
	})
	if at < 0 {
		return w
	}
	moved := w.changed()
	moved.Cond = ir.NewNot(body[at].(*ir.If).Cond)
	moved.Body = body[at+1:]
	moved.TestLast = false
	stepped, _ := ir.ScalarAssignment(body[0])
	switch {
	case at == 0:
	case at == 1 && stepped != nil && ir.Mentions(moved.Cond, stepped) && len(w.Init)+len(w.Post) == 0:
		moved.rotated = body[0]
		moved.Post = body[:1]
	case at == len(body)-1 && len(w.Post) == 0 && ir.CountJumps(body)[w.Next] == 0:
		moved.Body = body[:at]
		moved.TestLast = true
	default:
		return w
	}
	return moved
}

// withStepOutOfTest makes a statement of the step in a test such as --i >= 0, where that is needed to count.
func (w whileForm) withStepOutOfTest() whileForm {
	step, isOnlyStep := ir.Only[*ir.Assign](w.Body)
	if isOnlyStep && ir.VarOf(step.Target) != nil && w.TestLast && len(w.Init)+len(w.Post) == 0 {
		moved := w.changed()
		moved.rotated = step
		moved.TestLast = false
		return moved
	}
	if w.Cond == nil || w.rotated != nil || len(w.Post) > 0 {
		return w
	}
	parts := partsOf(w.Cond)
	test := comparisonIn(parts[0])
	if test == nil {
		return w
	}
	update, ok := ir.Bare(test.X).(*ir.Update)
	if !ok || ir.HasEffects(test.Y) || !ir.IsWritable(test.Y) {
		return w
	}
	size := stepOf(update)
	if size == 0 {
		return w
	}
	index := ir.VarOf(update.Target)
	now := ir.NewRef(index)
	if update.Postfix {
		now = ir.Offset(now, -size)
	}
	moved := w.changed()
	moved.Cond = ir.Join(ir.AndThen, append([]ir.Expr{ir.NewBinary(test.Op, now, test.Y)}, parts[1:]...)...)
	moved.Post = []ir.Stmt{build.Step(index, size)}
	if !w.TestLast && len(w.Init) > 0 {
		moved.Init = slices.Concat(w.Init, moved.Post)
	} else if !w.TestLast {
		moved.rotated = moved.Post[0]
	}
	return moved
}

// stepOf returns the number that an update adds to a signed variable, or 0.
func stepOf(update *ir.Update) int64 {
	sum, ok := ir.Bare(update.Value).(*ir.Binary)
	if !ok || !isSigned(sum) || ir.VarOf(update.Target) == nil || ir.VarOf(sum.X) != ir.VarOf(update.Target) {
		return 0
	}
	size, isLiteral := ir.Literal(sum.Y)
	switch {
	case isLiteral && sum.Op == ir.Add:
		return size
	case isLiteral && sum.Op == ir.Sub:
		return -size
	}
	return 0
}

// withOneTest returns, for each part of a conjunction, the loop that has it for its test and the others for exits.
func (w whileForm) withOneTest() (all []whileForm) {
	if w.Cond == nil || w.TestLast {
		return nil
	}
	parts := partsOf(w.Cond)
	if len(parts) < 2 || slices.ContainsFunc(parts, ir.HasEffects) || !ir.IsWritable(w.Cond) {
		return nil
	}
	if both := tighter(parts[0], parts[1]); both != nil && len(parts) == 2 {
		one := w.changed()
		one.Cond = both
		all = append(all, one)
	}
	for i, part := range parts {
		if i > 0 && ir.MayFault(part) {
			continue // the parts before it may be what makes it safe
		}
		one := w.changed()
		if one.Done == nil {
			one.Done = &ir.Label{}
		}
		others := ir.Join(ir.AndThen, slices.Delete(slices.Clone(parts), i, i+1)...)
		one.Cond = part
		one.Body = append([]ir.Stmt{exitUnless(others, one.Done)}, w.Body...)
		all = append(all, one)
	}
	return all
}

func exitUnless(cond ir.Expr, done *ir.Label) ir.Stmt {
	return &ir.If{Cond: ir.NewNot(cond), Then: []ir.Stmt{&ir.Goto{Target: done}}, Short: true}
}

// partsOf returns the conditions that must all hold for one to.
func partsOf(cond ir.Expr) []ir.Expr {
	switch e := ir.Bare(cond).(type) {
	case *ir.Binary:
		if e.Op == ir.And || e.Op == ir.AndThen {
			return slices.Concat(partsOf(e.X), partsOf(e.Y))
		}
	case *ir.Unary:
		either, ok := ir.Bare(e.X).(*ir.Binary)
		if ok && e.Op == ir.Not && (either.Op == ir.Or || either.Op == ir.OrElse) {
			return slices.Concat(partsOf(ir.NewNot(either.X)), partsOf(ir.NewNot(either.Y)))
		}
	}
	return []ir.Expr{cond}
}

// tighter returns i < min(m, n) for i < m and i < n, or nil.
func tighter(first, second ir.Expr) ir.Expr {
	a, b := comparisonIn(first), comparisonIn(second)
	if a == nil || b == nil || a.Op != b.Op || !ir.Same(a.X, b.X) || !isSigned(a.Y) || ir.MayFault(b.Y) {
		return nil
	}
	switch a.Op {
	case ir.Lt, ir.Le:
		return ir.NewBinary(a.Op, a.X, build.Smaller(a.Y, b.Y))
	case ir.Gt, ir.Ge:
		return ir.NewBinary(a.Op, a.X, build.Greater(a.Y, b.Y))
	}
	return nil
}

// isSigned reports whether e is integer arithmetic that may be taken not to overflow.
func isSigned(e ir.Expr) bool {
	t := e.Type()
	return t.Kind == ir.Integer && !t.Unsigned && !t.Wraps && t.Size >= 4
}

// comparisonIn returns a loop's test as a comparison, which for while (n--) is with zero; or nil.
func comparisonIn(cond ir.Expr) *ir.Binary {
	cond = ir.Bare(cond)
	if truth, ok := cond.(*ir.Convert); ok && truth.Implicit {
		return comparisonIn(truth.X)
	}
	if not, ok := cond.(*ir.Unary); ok && not.Op == ir.Not {
		test := comparisonIn(not.X)
		if test == nil || test.X.Type().IsFloat() {
			return nil
		}
		return &ir.Binary{Typed: ir.Typed{T: ir.Bool}, Op: test.Op.Negated(), X: test.X, Y: test.Y}
	}
	if test, ok := cond.(*ir.Binary); ok && test.Op.IsComparison() {
		return test
	}
	if t := cond.Type(); t.Kind == ir.Integer && (ir.Is[*ir.Update](cond) || ir.Is[*ir.Ref](cond)) {
		return &ir.Binary{Typed: ir.Typed{T: ir.Bool}, Op: ir.Ne, X: cond, Y: ir.NewInt(0, t.Unqualified())}
	}
	return nil
}

// isolate takes i + 4 <= n for i <= n - 4, and n - i > 0 for i < n. It returns the side that is left with the index.
func (k *counter) isolate(tested ir.Expr) ir.Expr {
	const mostOffset = 1024
	sum, ok := ir.Bare(tested).(*ir.Binary)
	if !ok || !isSigned(sum) || !ir.IsWritable(sum) || !ir.IsWritable(k.bound) || ir.HasEffects(k.bound) {
		return tested
	}
	if rest, offset := ir.SplitOffset(sum); ir.VarOf(rest) != nil && max(offset, -offset) <= mostOffset {
		k.bound = ir.Offset(k.bound, -offset)
		return rest
	}
	if limit, isFixed := ir.Literal(k.bound); isFixed && sum.Op == ir.Sub && max(limit, -limit) <= mostOffset {
		k.op = k.op.Mirrored()
		k.bound = ir.Offset(sum.X, -limit)
		return sum.Y
	}
	return tested
}

// leavesEarly reports whether a loop has an exit other than its test.
func leavesEarly(loop *ir.Loop) bool { return len(deps.Exits(loop)) > 0 }
