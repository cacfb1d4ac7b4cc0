package counted

import (
	"bytes"
	"math"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// counter describes a loop that runs while "index op bound", and adds step to the
// index once in each iteration.
type counter struct {
	whileForm
	index *ir.Var
	op    ir.Op
	bound ir.Expr
	// step has no sign of its own; down says that it is subtracted.
	step ir.Expr
	down bool
	// all is the body and then the Post statements; increment is a position in it.
	all       []ir.Stmt
	increment int
	// inTest is set for a loop like while (i-- > 0).
	inTest bool
	// finalValue gives the index its value after a loop that counts with another variable.
	finalValue []ir.Stmt
}

func findCounter(w whileForm, mirrored bool) (*counter, bool) {
	if w.Cond == nil {
		return nil, false
	}
	test, ok := ir.Bare(w.Cond).(*ir.Binary)
	if !ok || !test.Op.IsComparison() || test.Op == ir.Eq {
		return nil, false
	}
	k := &counter{whileForm: w, op: test.Op, bound: test.Y, increment: -1}
	tested := test.X
	if mirrored {
		tested, k.op, k.bound = test.Y, test.Op.Mirrored(), test.X
	}
	k.all = slices.Clone(w.Body)
	if block, ok := ir.Only[*ir.Block](w.Body); ok && len(w.Post) == 0 && len(block.Body) > 1 {
		// An increment at the end of a block does not need its declarations.
		if v, value := ir.ScalarAssignment(block.Body[len(block.Body)-1]); v != nil && !ir.MentionsAny(value, block.Locals) && !slices.Contains(block.Locals, v) {
			shorter := ir.Rebuild(block)
			shorter.Body = block.Body[:len(block.Body)-1]
			k.all = []ir.Stmt{shorter, block.Body[len(block.Body)-1]}
		}
	}
	if w.Next != nil && len(w.Post) > 1 {
		k.all = append(k.all, &ir.Place{Label: w.Next})
	}
	k.all = append(k.all, w.Post...)
	if update, ok := ir.Bare(tested).(*ir.Update); ok && update.Postfix && !w.TestLast && ir.VarOf(update.Target) != nil {
		step := &ir.Assign{Target: update.Target, Value: update.Value, Compound: true}
		tested, k.inTest, k.all = update.Target, true, slices.Insert(k.all, 0, ir.Stmt(step))
	}
	if k.index = ir.VarOf(widened(tested)); k.index == nil || k.index.Storage == nil || ir.HasEffects(k.bound) {
		return nil, false
	}
	// Clang takes sizeof i in a header for a use of the index.
	measuresIndex := func(e ir.Expr) bool { return ir.Is[*ir.IntConst](e) && ir.WordCount(e.At().Span, k.index.Name) > 0 }
	return k, k.findIncrement() && ir.IsWritable(k.bound) && !ir.Contains(k.bound, measuresIndex) && !ir.ContainsExpr(w.Init, measuresIndex)
}

// widened strips the implied conversions that lose no bits.
func widened(e ir.Expr) ir.Expr {
	for {
		convert, ok := ir.Bare(e).(*ir.Convert)
		if !ok || !convert.Implicit || convert.T.Kind != convert.X.Type().Kind || convert.T.Size < convert.X.Type().Size {
			return ir.Bare(e)
		}
		e = convert.X
	}
}

func (k *counter) findIncrement() bool {
	t := k.index.Type
	k.increment = slices.IndexFunc(k.all, func(s ir.Stmt) bool { v, _ := ir.ScalarAssignment(s); return v == k.index })
	if k.increment < 0 || t.Volatile || t.Kind != ir.Pointer && (t.Kind != ir.Integer || t.Size < 4 || t.Size > 8) {
		return false
	}
	_, value := ir.ScalarAssignment(k.all[k.increment])
	sum, ok := ir.Bare(value).(*ir.Binary)
	switch {
	case !ok || sum.Op != ir.Add && sum.Op != ir.Sub:
		return false
	case ir.VarOf(ir.Bare(sum.X)) == k.index:
		k.step, k.down = sum.Y, sum.Op == ir.Sub
	case ir.VarOf(ir.Bare(sum.Y)) == k.index && sum.Op == ir.Add:
		k.step = sum.X
	default:
		return false
	}
	if size, literal := ir.Literal(k.step); literal && size < 0 {
		k.step, k.down = build.Number(-size, k.step), !k.down
	}
	skipped := slices.ContainsFunc(k.all[k.increment:], func(s ir.Stmt) bool { return ir.Is[*ir.Place](s) }) && !k.inTest ||
		k.Next != nil && k.increment < len(k.all)-len(k.Post) && !k.inTest && ir.CountJumps(k.all)[k.Next] > 0
	size, literal := ir.Literal(k.step)
	return !skipped && (literal && size > 0 || !literal && ir.IsWritable(k.step) && !ir.HasEffects(k.step)) &&
		!ir.Mentions(k.step, k.index) && (k.rotated == nil || k.rotated == k.all[k.increment])
}

func (k *counter) withoutIncrement() []ir.Stmt {
	return slices.Delete(slices.Clone(k.all), k.increment, k.increment+1)
}

// form builds the counted loop, or returns nil if it might not run the same iterations.
func (k *counter) form() *Form {
	t := k.index.Type
	form := &Form{Index: k.index, Locals: slices.Clone(k.Locals), KeepsText: true}
	if k.exit != nil {
		form.After = []ir.Stmt{k.exit}
	}
	first := k.firstValue(form)
	if _, literal := ir.Literal(first); k.TestLast && !literal {
		// The first value becomes a part of the bound, which the loop must not change.
		start := ir.NewTemporary(k.index.Name+"first", t.Unqualified())
		form.Locals, form.Before = append(form.Locals, start), append(form.Before, build.Assign(start, first))
		first = ir.NewRef(start)
	}
	loop := &ir.Loop{Node: ir.Node{Span: k.Span, Origin: ir.Rebuilt}, Index: k.index, Body: k.withoutIncrement(), Done: k.Done}
	if len(k.Post) <= 1 {
		loop.Next = k.Next
	}
	counting, bound := t, k.bound
	isLast := k.increment == len(k.all)-1
	if t.Kind == ir.Pointer || t.Unsigned || t.Enumeration || !isLast {
		if t.Kind == ir.Pointer || t.Unsigned || t.Enumeration {
			counting = ir.Int64
		}
		first, bound = k.countApart(form, loop, counting, first, isLast)
	}
	form.Loop = loop
	if first == nil || !k.setRange(form, counting, first, bound) {
		return nil
	}
	_, fromWhile := ir.Only[ir.Stmt](k.Post)
	form.TakesDirective = fromWhile && isLast && !k.inTest && k.op != ir.Ne && len(k.Init) == 1 && len(form.Before) == 0 &&
		form.Requires == nil && !ir.Mentions(first, k.index) && !ir.Is[*ir.Paren](k.Cond) && k.hasPlainHeader() && k.hasPlainStart() && !k.testMayFold()
	form.KeepsText = len(form.Before) == 0
	return form
}

// hasPlainHeader reports whether the test and the increment name the index as OpenMP wants.
func (k *counter) hasPlainHeader() bool {
	test := k.Cond.(*ir.Binary)
	isIndex := func(e ir.Expr) bool {
		if convert, ok := e.(*ir.Convert); ok && convert.T.Unsigned == k.index.Type.Unsigned {
			e = convert.X
		}
		return ir.VarOf(e) == k.index
	}
	return (isIndex(test.X) || isIndex(test.Y)) && !k.index.Type.Enumeration
}

// hasPlainStart reports whether the header sets the index as OpenMP wants, with nothing around its name.
func (k *counter) hasPlainStart() bool {
	target, _, _ := bytes.Cut(k.Span.Text(), []byte("="))
	return bytes.Count(target, []byte("(")) == 1 && !bytes.Contains(target, []byte("__extension__"))
}

// testMayFold reports whether the test may come to be that an unsigned index is
// below zero, which GCC folds and then refuses under a directive.
func (k *counter) testMayFold() bool {
	bound := widened(k.bound)
	for ir.Is[*ir.Convert](bound) {
		bound = ir.Bare(bound.(*ir.Convert).X)
	}
	value, constant := ir.IntValue(bound)
	return k.bound.Type().Unsigned && constant && (value == 0 && k.op == ir.Lt || ir.IsConfigurable(bound) && !ir.Is[*ir.Ref](bound))
}

// firstValue returns the index at the first test, adding to the form what must run before.
func (k *counter) firstValue(form *Form) ir.Expr {
	if s, ok := ir.Only[ir.Stmt](k.Init); ok {
		if v, value := ir.ScalarAssignment(s); v == k.index && !ir.HasEffects(value) && ir.IsWritable(value) {
			return value
		}
	}
	for _, s := range k.Init {
		if declare, ok := s.(*ir.Declare); ok {
			form.Locals = slices.DeleteFunc(form.Locals, func(v *ir.Var) bool { return slices.Contains(declare.Vars, v) })
			form.Locals = append(form.Locals, declare.Vars...)
		}
	}
	form.Before = slices.Clone(k.Init)
	if k.rotated != nil {
		_, value := ir.ScalarAssignment(k.rotated)
		return value
	}
	return ir.NewRef(k.index)
}

// countApart makes the loop count with a new variable, from which each iteration
// sets the index. It returns the first value and the bound in that variable's terms.
func (k *counter) countApart(form *Form, loop *ir.Loop, counting *ir.Type, first ir.Expr, isLast bool) (newFirst, bound ir.Expr) {
	loop.Index = ir.NewTemporary(k.index.Name+"_at", counting)
	form.Locals = append(form.Locals, loop.Index)
	value, newFirst, bound := ir.NewConvert(ir.NewRef(loop.Index), k.index.Type), first, k.bound
	if k.index.Type.Kind == ir.Pointer {
		if first = widened(first); first.Type().Kind != ir.Pointer || !ir.SameScalar(first.Type().Elem, k.index.Type.Elem) || first.Type().Elem.Size == 0 {
			first = &ir.Convert{Typed: ir.Typed{T: k.index.Type}, X: first, Implicit: true}
		}
		start := ir.NewTemporary(k.index.Name+"0", k.index.Type.Unqualified())
		form.Locals, form.Before = append(form.Locals, start), append(form.Before, build.Assign(start, first))
		if bound = widened(bound); bound.Type().Kind != ir.Pointer || bound.Type().Elem.Size != k.index.Type.Elem.Size || bound.Type().Elem.Size == 0 {
			return nil, nil
		}
		value, newFirst = build.Plus(ir.NewRef(start), ir.NewRef(loop.Index)), ir.NewInt(0, counting)
		bound = &ir.Binary{Typed: ir.Typed{T: counting}, Op: ir.Sub, X: bound, Y: ir.NewRef(start)}
	}
	k.finalValue = []ir.Stmt{build.Assign(k.index, value)}
	if !isLast {
		loop.Body = k.all
	}
	if k.inTest {
		step := build.Assign(k.index, ir.NewBinary(map[bool]ir.Op{false: ir.Add, true: ir.Sub}[k.down], ir.NewRef(k.index), k.step))
		loop.Body, k.finalValue = append([]ir.Stmt{step}, k.all[1:]...), append(k.finalValue, step)
	}
	loop.Body = append([]ir.Stmt{build.Assign(k.index, value)}, loop.Body...)
	if len(deps.Exits(loop)) > 0 {
		// After a break the index must not be set again.
		return nil, nil
	}
	return newFirst, bound
}

// setRange fills in the loop's bounds, unless wrap-around could make them wrong.
func (k *counter) setRange(form *Form, counting *ir.Type, first, bound ir.Expr) bool {
	loop, compared := form.Loop, k.bound.Type()
	size, literal := ir.Literal(k.step)
	leaves := len(deps.Exits(loop)) > 0 || ir.ContainsExpr(loop.Body, func(e ir.Expr) bool { return ir.Is[*ir.Call](e) }) && k.op == ir.Ne
	if own := widened(bound); own.Type().Kind == ir.Integer && !own.Type().Unsigned && !compared.Unsigned {
		bound = own
	}
	direction := int64(1)
	if k.down {
		direction = -1
	}
	loop.Lo, loop.Hi = ir.NewConvert(first, counting), ir.NewConvert(bound, counting)
	if _, known := ir.Literal(loop.Hi); bound.Type().Size > counting.Size && !bound.Type().Unsigned && !known && bound.Type().Kind == ir.Integer {
		// A bound far behind the start ends the loop at once, but could wrap around when narrowed.
		behind := -direction * math.MaxInt32
		if start, literal := ir.Literal(first); literal {
			behind = start - direction
		}
		loop.Hi = ir.NewConvert(ir.NewIntrinsic(map[bool]string{false: "max", true: "min"}[k.down], bound, build.Number(behind, bound)), counting)
	}
	if loop.Step = ir.NewConvert(k.step, counting); literal {
		loop.Step = ir.NewInt(direction*size, counting)
	} else if form.Requires = build.Compare(ir.Gt, loop.Step, 0); k.down {
		loop.Step = &ir.Unary{Typed: ir.Typed{T: counting}, Op: ir.Neg, X: loop.Step}
	}
	if value, known := ir.IntValue(k.step); known && value > 0 && !ir.IsConfigurable(k.step) {
		form.Requires = nil
	}
	if literal && size == 1 && !k.down {
		loop.Step = nil
	}
	towards := k.op == ir.Ne && size == 1 && !leaves && !k.TestLast || k.op != ir.Ne && k.down == (k.op == ir.Gt || k.op == ir.Ge)
	if !towards || compared.Size > 8 || compared.Kind != counting.Kind && compared.Kind != ir.Pointer || bound.Type().Size > counting.Size && leaves {
		return false
	}
	if compared.Unsigned && !k.unsignedRange(form, size, leaves) {
		return false
	}
	if _, sum := ir.ScalarAssignment(k.all[k.increment]); k.op == ir.Ne && ir.Bare(sum).Type().Wraps {
		// From beyond its end, the index would wrap around to reach it.
		towards := map[bool]ir.Op{false: ir.Le, true: ir.Ge}[k.down]
		form.Requires = ir.Join(ir.AndThen, form.Requires, ir.NewBinary(towards, loop.Lo, loop.Hi))
	}
	if k.op != ir.Le && k.op != ir.Ge {
		loop.Hi = ir.Offset(loop.Hi, -direction)
	}
	if k.TestLast {
		loop.Hi = ir.NewIntrinsic(map[bool]string{false: "max", true: "min"}[k.down], loop.Lo, loop.Hi)
	}
	return true
}

// unsignedRange reports whether an unsigned test ends the loop where signed
// arithmetic would, adding to the form's requirement where that needs a test.
func (k *counter) unsignedRange(form *Form, size int64, leaves bool) bool {
	loop := form.Loop
	start, literalStart := ir.Literal(loop.Lo)
	end, literalEnd := ir.Literal(loop.Hi)
	require := func(test ir.Expr) { form.Requires = ir.Join(ir.AndThen, form.Requires, test) }
	wide := k.bound.Type().Size >= 8
	switch {
	case leaves || k.TestLast || size == 0 || !k.index.Type.Unsigned && k.down:
		return false
	case k.down && (size > 1 || k.op == ir.Ge) && !(literalEnd && end >= size):
		// The index could step past zero.
		return false
	case k.op == ir.Ne && k.down:
		if !literalEnd || end != 0 {
			require(ir.NewBinary(ir.Ge, loop.Lo, loop.Hi))
		}
	case k.op == ir.Ne && !(literalStart && start == 0):
		require(ir.NewBinary(ir.Le, loop.Lo, loop.Hi))
	case !k.down && !wide && size > 1 && !literalEnd && k.index.Type.Unsigned:
		require(build.Compare(ir.Lt, loop.Hi, 1<<32-size))
	}
	// A value past the signed range would start a loop that the original skips.
	if !k.down && !(literalStart && start >= 0) && (wide || !k.index.Type.Unsigned) {
		if require(build.Compare(ir.Ge, loop.Lo, 0)); wide && !literalEnd {
			require(build.Compare(ir.Ge, loop.Hi, 0))
		}
	} else if k.down && wide && !literalEnd {
		require(build.Compare(ir.Ge, loop.Hi, 0))
	}
	return true
}

// ApparentTrips returns about the number of trips that the header of a for loop promises, or nil. It proves nothing.
func ApparentTrips(loop *ir.While) ir.Expr {
	for _, mirrored := range []bool{false, true} {
		k, ok := findCounter(whileForm{While: loop}, mirrored)
		if !ok || k.index.Type.Kind != ir.Integer || k.bound.Type().Kind != ir.Integer {
			continue
		}
		from, to := ir.NewConvert(k.firstValue(&Form{}), ir.Int64), ir.NewConvert(k.bound, ir.Int64)
		if k.down {
			from, to = to, from
		}
		return ir.NewBinary(ir.Div, build.Minus(to, from), ir.NewConvert(k.step, ir.Int64))
	}
	return nil
}
