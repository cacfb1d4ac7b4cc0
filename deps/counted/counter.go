package counted

import (
	"math"
	"slices"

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
	// called is the bound as written if it has calls. Then bound is a variable that gets its value.
	called ir.Expr
	// step has no sign of its own; down says that it is subtracted.
	step ir.Expr
	down bool
	// all is the body and then the Post statements; increment is a position in it.
	all       []ir.Stmt
	increment int
	// inTest is set for a loop like while (i-- > 0).
	inTest bool
	// ifCallsStop is what the form requires if some call in the loop may end the program.
	ifCallsStop ir.Expr
	// finalValue gives the index its value after a loop that counts with another variable.
	finalValue []ir.Stmt
}

func findCounter(w whileForm, mirrored bool) (*counter, bool) {
	if w.Cond == nil {
		return nil, false
	}
	test := comparisonIn(w.Cond)
	if test == nil || test.Op == ir.Eq {
		return nil, false
	}
	k := &counter{whileForm: w, op: test.Op, bound: test.Y, all: iterationOf(w.While), increment: -1}
	tested := test.X
	if mirrored {
		tested = test.Y
		k.op = test.Op.Mirrored()
		k.bound = test.X
	}
	tested = k.isolate(tested)
	update, _ := ir.Bare(tested).(*ir.Update)
	if update != nil && !w.TestLast && ir.VarOf(update.Target) != nil {
		step := &ir.Assign{Target: update.Target, Value: update.Value, Compound: true}
		tested = update.Target
		k.inTest = true
		k.all = slices.Insert(k.all, 0, ir.Stmt(step))
	}
	k.index = ir.VarOf(widened(tested))
	if k.index == nil || k.index.Storage == nil || !ir.IsWritable(k.bound) || !k.findIncrement() {
		return nil, false
	}
	if k.inTest && !update.Postfix && !k.testBeforeStep() || ir.HasEffects(k.bound) && !k.saveBound() {
		return nil, false
	}
	k.sinkIncrement()
	// Clang takes sizeof i in a header for a use of the index.
	measuresIndex := func(e ir.Expr) bool {
		return ir.Is[*ir.IntConst](e) && ir.WordCount(e.At().Span, k.index.Name) > 0
	}
	return k, !ir.Contains(k.bound, measuresIndex) && !ir.ContainsExpr(w.Init, measuresIndex)
}

// iterationOf returns the statements of one iteration, with what may be the increment outside any block.
func iterationOf(w *ir.While) []ir.Stmt {
	all := slices.Clone(w.Body)
	if block, ok := ir.Only[*ir.Block](w.Body); ok && len(w.Post) == 0 && len(block.Body) > 1 {
		last := len(block.Body) - 1
		v, value := ir.ScalarAssignment(block.Body[last])
		if v != nil && !ir.MentionsAny(value, block.Locals) && !slices.Contains(block.Locals, v) {
			shorter := ir.Rebuild(block)
			shorter.Body = block.Body[:last]
			all = []ir.Stmt{shorter, block.Body[last]}
		}
	}
	if w.Next != nil && len(w.Post) > 1 {
		all = append(all, &ir.LabelDef{Label: w.Next})
	}
	return append(all, w.Post...)
}

// sinkIncrement moves the increment past the steps of other variables, as in i++, p += n, so that the index can count.
func (k *counter) sinkIncrement() {
	staysAfter := func(s ir.Stmt) bool {
		v, value := ir.ScalarAssignment(s)
		isPlain := ir.Is[*ir.Assign](s) && v != nil && v.Storage != k.index.Storage && !ir.HasEffects(value)
		return !isPlain || ir.Mentions(value, k.index) || ir.MayFault(value) || ir.Mentions(k.step, v)
	}
	isAlone := len(k.index.Storage.Vars) == 1 && k.index.Storage.Class == ir.Automatic
	if k.inTest || !isAlone || slices.ContainsFunc(k.all[k.increment+1:], staysAfter) {
		return
	}
	increment := k.all[k.increment]
	k.all = append(k.withoutIncrement(), increment)
	k.increment = len(k.all) - 1
}

// testBeforeStep takes --n >= 0 for n-- >= 1, and reports whether it could.
func (k *counter) testBeforeStep() bool {
	bound, isFixed := ir.Literal(k.bound)
	step, isLiteral := ir.Literal(k.step)
	t := k.bound.Type()
	if !isFixed || !isLiteral || t.Unsigned || t.Kind != ir.Integer || max(bound, -bound, step) > math.MaxInt16 {
		return false
	}
	if !k.down {
		step = -step
	}
	k.bound = ir.NewInt(bound+step, t)
	return !ir.Bare(k.all[0].(*ir.Assign).Value).Type().Wraps
}

// saveBound gives a bound with calls, such as rows(m), a variable, and reports whether it could.
func (k *counter) saveBound() bool {
	isOtherEffect := func(e ir.Expr) bool {
		return ir.Is[*ir.Update](e) || ir.Is[*ir.OpaqueExpr](e) || ir.Is[*ir.BlockExpr](e) || e.Type().Volatile
	}
	t := k.bound.Type()
	if k.TestLast || t.Kind != ir.Integer || ir.Contains(k.bound, isOtherEffect) {
		return false
	}
	k.called = k.bound
	k.bound = ir.NewRef(ir.NewTemporary(k.index.Name+"_end", t.Unqualified()))
	return true
}

// widened strips the implied conversions that lose no bits.
func widened(e ir.Expr) ir.Expr {
	for {
		convert, ok := ir.Bare(e).(*ir.Convert)
		if !ok || !convert.Implicit {
			return ir.Bare(e)
		}
		if from := convert.X.Type(); convert.T.Kind != from.Kind || convert.T.Size < from.Size {
			return convert
		}
		e = convert.X
	}
}

// findIncrement finds the statement that steps the index in every iteration, and its step.
func (k *counter) findIncrement() bool {
	t := k.index.Type
	k.increment = slices.IndexFunc(k.all, func(s ir.Stmt) bool {
		v, _ := ir.ScalarAssignment(s)
		return v == k.index
	})
	canCount := t.Kind == ir.Pointer || t.Kind == ir.Integer && 4 <= t.Size && t.Size <= 8
	if k.increment < 0 || t.Volatile || !canCount || !k.findStep() || k.maySkipIncrement() {
		return false
	}
	return !ir.Mentions(k.step, k.index) && (k.rotated == nil || k.rotated == k.all[k.increment])
}

func (k *counter) findStep() bool {
	_, value := ir.ScalarAssignment(k.all[k.increment])
	sum, ok := ir.Bare(value).(*ir.Binary)
	switch {
	case !ok || sum.Op != ir.Add && sum.Op != ir.Sub:
		return false
	case ir.VarOf(ir.Bare(sum.X)) == k.index:
		k.step = sum.Y
		k.down = sum.Op == ir.Sub
	case ir.VarOf(ir.Bare(sum.Y)) == k.index && sum.Op == ir.Add:
		k.step = sum.X
	default:
		return false
	}
	if size, literal := ir.Literal(k.step); literal && size < 0 {
		k.step = build.Number(-size, k.step)
		k.down = !k.down
	}
	if size, literal := ir.Literal(k.step); literal {
		return size > 0
	}
	return ir.IsWritable(k.step) && !ir.HasEffects(k.step)
}

// maySkipIncrement reports whether a jump may go past the increment.
func (k *counter) maySkipIncrement() bool {
	if k.inTest {
		return false
	}
	isInBody := k.increment < len(k.all)-len(k.Post)
	continues := k.Next != nil && ir.CountJumps(k.all)[k.Next] > 0
	return isInBody && continues || slices.ContainsFunc(k.all[k.increment:], ir.IsStmt[*ir.LabelDef])
}

// further returns whichever of two index values the loop reaches later.
func (k *counter) further(x, y ir.Expr) ir.Expr {
	if k.down {
		return build.Smaller(x, y)
	}
	return build.Greater(x, y)
}

func (k *counter) withoutIncrement() []ir.Stmt {
	return slices.Delete(slices.Clone(k.all), k.increment, k.increment+1)
}

// form builds the counted loop, or returns nil if it might not run the same iterations.
func (k *counter) form() *Form {
	t := k.index.Type
	form := &Form{Index: k.index, Locals: slices.Clone(k.Locals)}
	if k.exit != nil {
		form.After = []ir.Stmt{k.exit}
	}
	first := k.firstValue(form)
	if k.called != nil {
		form.Locals = append(form.Locals, ir.VarOf(k.bound))
		form.Before = append(form.Before, build.Assign(ir.VarOf(k.bound), k.called))
	}
	if _, literal := ir.Literal(first); k.TestLast && !literal {
		// The first value becomes a part of the bound, which the loop must not change.
		first = form.saved(k.index.Name+"first", t, first)
	}
	form.Loop = &ir.Loop{Index: k.index, Body: k.withoutIncrement(), Done: k.Done}
	form.Loop.Node = ir.Node{Span: k.Span, Origin: ir.Rebuilt}
	if len(k.Post) <= 1 {
		form.Loop.Next = k.Next
	}
	counting, bound := t, k.bound
	countsItself := t.Kind != ir.Pointer && !t.Unsigned && !t.Enumeration
	if !countsItself {
		counting = ir.Int64
	}
	if !countsItself || !k.stepsLast() {
		first, bound = k.countApart(form, counting, first)
	}
	if first == nil || !k.setRange(form, counting, first, bound) {
		return nil
	}
	form.KeepsText = len(form.Before) == 0
	form.TakesDirective = form.KeepsText && form.Requires == nil && !ir.Mentions(first, k.index) && k.isCanonical()
	return form
}

// stepsLast reports whether the increment ends the iteration.
func (k *counter) stepsLast() bool { return k.increment == len(k.all)-1 }

// isCanonical reports whether the header has the form that OpenMP wants.
func (k *counter) isCanonical() bool {
	hasThreeParts := len(k.Init) == 1 && len(k.Post) == 1 && k.stepsLast() && !k.inTest
	hasPlainTest := k.op != ir.Ne && !ir.Is[*ir.Paren](k.Cond)
	return !k.isRespelled && hasThreeParts && hasPlainTest && !k.WrapsIndex && k.hasPlainHeader() && !k.testMayFold()
}

// hasPlainHeader reports whether the test and the increment name the index as OpenMP wants.
func (k *counter) hasPlainHeader() bool {
	test, isComparison := k.Cond.(*ir.Binary)
	if !isComparison {
		return false
	}
	isIndex := func(e ir.Expr) bool {
		if convert, ok := e.(*ir.Convert); ok && convert.T.Unsigned == k.index.Type.Unsigned {
			e = convert.X
		}
		return ir.VarOf(e) == k.index
	}
	return (isIndex(test.X) || isIndex(test.Y)) && !k.index.Type.Enumeration
}

// testMayFold reports whether the test may come to be that an unsigned index is
// below zero, which GCC folds and then refuses under a directive.
func (k *counter) testMayFold() bool {
	bound := widened(k.bound)
	for ir.Is[*ir.Convert](bound) {
		bound = ir.Bare(bound.(*ir.Convert).X)
	}
	value, constant := ir.IntValue(bound)
	mayBecomeZero := ir.IsConfigurable(bound) && !ir.Is[*ir.Ref](bound)
	return k.bound.Type().Unsigned && constant && (value == 0 && k.op == ir.Lt || mayBecomeZero)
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
			isDeclared := func(v *ir.Var) bool { return slices.Contains(declare.Vars, v) }
			form.Locals = slices.DeleteFunc(form.Locals, isDeclared)
			form.Locals = append(form.Locals, declare.Vars...)
		}
	}
	form.Before = slices.Clone(k.Init)
	first := ir.NewRef(k.index)
	if v, value := ir.ScalarAssignment(k.preceding); v == k.index && len(k.Init) == 0 && v.Type.Kind == ir.Integer {
		start, isLiteral := ir.Literal(value)
		if isLiteral && max(start, -start) <= math.MaxInt16 && !v.Type.Enumeration {
			first = ir.NewInt(start, v.Type.Unqualified())
		}
	}
	if k.rotated == nil {
		return first
	}
	if step, isLiteral := ir.Literal(k.step); isLiteral && !k.down {
		return ir.Offset(first, step)
	}
	_, value := ir.ScalarAssignment(k.rotated)
	return value
}

// countApart makes the loop count with a new variable, from which each iteration
// sets the index. It returns the first value and the bound in that variable's terms.
func (k *counter) countApart(form *Form, counting *ir.Type, first ir.Expr) (newFirst, bound ir.Expr) {
	loop, t := form.Loop, k.index.Type
	loop.Index = ir.NewTemporary(k.index.Name+"_at", counting)
	form.Locals = append(form.Locals, loop.Index)
	value := ir.NewConvert(ir.NewRef(loop.Index), t)
	newFirst, bound = first, k.bound
	if t.Kind == ir.Pointer {
		first, bound = widened(first), widened(bound)
		if from := first.Type(); from.Kind != ir.Pointer || !ir.SameScalar(from.Elem, t.Elem) || from.Elem.Size == 0 {
			first = build.Promoted(first, t)
		}
		start := form.saved(k.index.Name+"0", t, first)
		if end := bound.Type(); end.Kind != ir.Pointer || end.Elem.Size != t.Elem.Size || end.Elem.Size == 0 {
			return nil, nil
		}
		value = build.Plus(start, ir.NewRef(loop.Index))
		newFirst = ir.NewInt(0, counting)
		bound = &ir.Binary{Typed: ir.Typed{T: counting}, Op: ir.Sub, X: bound, Y: start}
	}
	k.finalValue = []ir.Stmt{build.Assign(k.index, value)}
	if !k.stepsLast() {
		loop.Body = k.all
	}
	if k.inTest {
		advance := build.Plus
		if k.down {
			advance = build.Minus
		}
		step := build.Assign(k.index, advance(ir.NewRef(k.index), k.step))
		loop.Body = append([]ir.Stmt{step}, k.all[1:]...)
		k.finalValue = append(k.finalValue, step)
	}
	loop.Body = append([]ir.Stmt{build.Assign(k.index, value)}, loop.Body...)
	if leavesEarly(loop) {
		return nil, nil // after a break the index must not be set again
	}
	return newFirst, bound
}

// setRange fills in the loop's bounds, unless wrap-around could make them wrong.
func (k *counter) setRange(form *Form, counting *ir.Type, first, bound ir.Expr) bool {
	loop, compared := form.Loop, k.bound.Type()
	size, _ := ir.Literal(k.step)
	leaves := leavesEarly(loop)
	// A call may be what ends a loop whose index never meets its bound.
	mayRunPast := k.op == ir.Ne && ir.ContainsExpr(loop.Body, ir.IsExpr[*ir.Call])
	if own := widened(bound); own.Type().Kind == ir.Integer && !own.Type().Unsigned && !compared.Unsigned {
		bound = own
	}
	loop.Lo = ir.NewConvert(first, counting)
	loop.Hi = k.narrowed(bound, first, counting)
	k.setStep(form, counting)

	reachesBound := k.down == (k.op == ir.Gt || k.op == ir.Ge)
	if k.op == ir.Ne {
		reachesBound = size == 1 && !k.TestLast
	}
	isComparable := compared.Size <= 8 && (compared.Kind == counting.Kind || compared.Kind == ir.Pointer)
	if !reachesBound || !isComparable || bound.Type().Size > counting.Size && (leaves || mayRunPast) {
		return false
	}
	if compared.Unsigned && !k.unsignedRange(form, size, leaves) {
		return false
	}
	_, sum := ir.ScalarAssignment(k.all[k.increment])
	// From beyond its end, the index would wrap around to reach it, unless an exit came first.
	if wraps := k.op == ir.Ne && (ir.Bare(sum).Type().Wraps || leaves); wraps || mayRunPast {
		startsBefore := ir.NewBinary(ir.Le, loop.Lo, loop.Hi)
		if k.down {
			startsBefore = ir.NewBinary(ir.Ge, loop.Lo, loop.Hi)
		}
		if wraps {
			form.Requires = ir.Join(ir.AndThen, form.Requires, startsBefore)
		} else {
			k.ifCallsStop = startsBefore
		}
	}
	if k.op != ir.Le && k.op != ir.Ge {
		loop.Hi = ir.Offset(loop.Hi, -k.direction())
	}
	if k.TestLast {
		loop.Hi = k.further(loop.Lo, loop.Hi) // a loop that tests at the bottom runs at least once
	}
	return true
}

// direction is the sign of the step.
func (k *counter) direction() int64 {
	if k.down {
		return -1
	}
	return 1
}

// narrowed converts the bound. One far behind the start ends the loop at once, but could wrap around when narrowed.
func (k *counter) narrowed(bound, first ir.Expr, counting *ir.Type) ir.Expr {
	t, converted := bound.Type(), ir.NewConvert(bound, counting)
	if _, known := ir.Literal(converted); known || t.Kind != ir.Integer || t.Unsigned || t.Size <= counting.Size {
		return converted
	}
	behind := -k.direction() * math.MaxInt32
	if start, literal := ir.Literal(first); literal {
		behind = start - k.direction()
	}
	return ir.NewConvert(k.further(bound, build.Number(behind, bound)), counting)
}

// setStep gives the loop its step. One that is not a constant must be positive.
func (k *counter) setStep(form *Form, counting *ir.Type) {
	if size, literal := ir.Literal(k.step); literal {
		if step := k.direction() * size; step != 1 {
			form.Loop.Step = ir.NewInt(step, counting)
		}
		return
	}
	step := ir.NewConvert(k.step, counting)
	if value, known := ir.IntValue(k.step); !known || value <= 0 || ir.IsConfigurable(k.step) {
		form.Requires = build.Compare(ir.Gt, step, 0)
	}
	if k.down {
		step = &ir.Unary{Typed: ir.Typed{T: counting}, Op: ir.Neg, X: step}
	}
	form.Loop.Step = step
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
		require(build.Compare(ir.Ge, loop.Lo, 0))
		if wide && !literalEnd {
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
		from := ir.NewConvert(k.firstValue(&Form{}), ir.Int64)
		to := ir.NewConvert(k.bound, ir.Int64)
		if k.down {
			from, to = to, from
		}
		return ir.NewBinary(ir.Div, build.Minus(to, from), ir.NewConvert(k.step, ir.Int64))
	}
	return nil
}
