package lower

import (
	"math/bits"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// value lowers a scalar expression. One of type void gives nil.
func (f *function) value(e ir.Expr) value {
	if x, ok := f.cachedValues[e]; ok {
		return x
	} else if p, ok := f.cachedPlaces[e]; ok {
		return f.load(f.atPosition(p))
	}
	t := f.typeOf(e)
	switch e := e.(type) {
	case *ir.IntConst:
		f.registersOf(t)
		return value{f.narrow(f.Int(e.Value), t)}
	case *ir.RealConst:
		return f.realConstant(e.Digits, t)
	case *ir.Ref:
		if e.Var.Storage == nil && e.T.Kind != ir.Array {
			return f.valueAs(e.Var.Value, t)
		}
	case *ir.LabelRef:
		return value{f.labelNumber(e.Label)}
	case *ir.AddressOf:
		return value{f.addressOf(e.X)}
	case *ir.Paren:
		return f.value(e.X)
	case *ir.Inline:
		return f.value(e.Expansion)
	case *ir.Unary:
		return f.unary(e, t)
	case *ir.Binary:
		return f.binary(e, t)
	case *ir.Choice:
		return f.choice(e)
	case *ir.Convert:
		return f.conversion(e, t)
	case *ir.Intrinsic:
		return f.intrinsic(e, t)
	case *ir.Call:
		return f.call(e, nil)
	case *ir.Update:
		return f.update(e)
	case *ir.BlockExpr:
		return f.blockValue(e)
	case *ir.OpaqueExpr:
		return f.opaque(e)
	case *ir.Index, *ir.Member, *ir.Deref, *ir.Aggregate:
	default:
		refuse(e.At().Span, "this expression where a number is needed")
	}
	var x value
	f.freeingTemps(func() { x = f.load(f.place(e)) })
	return x
}

// evaluate lowers an expression for its effects.
func (f *function) evaluate(e ir.Expr) {
	_, isOpaque := e.(*ir.OpaqueExpr)
	switch t := e.Type(); {
	case isElemental(e) && t.Kind == ir.Void && f.isFortran():
		f.callEach(e.(*ir.Call))
	case t.Kind == ir.Struct || t.Kind == ir.Array:
		f.place(e)
	case t.Kind == ir.Function:
		f.addressOf(e)
	case t.Kind == ir.Void && !isOpaque && isDereference(e):
		f.addressOf(e)
	default:
		f.value(e)
	}
}

func isDereference(e ir.Expr) bool {
	_, ok := ir.Bare(e).(*ir.Deref)
	return ok
}

func (f *function) addressOf(e ir.Expr) *ssa.Value {
	switch e := ir.Bare(e).(type) {
	case *ir.RoutineRef:
		if f.needsHost(e) {
			return f.trampoline(f.routineObject(e))
		}
		return f.Addr(f.routineObject(e))
	case *ir.Deref:
		return f.value(e.X)[0]
	case *ir.Member:
		if e.Field.Binding {
			return f.boundProcedure(e)
		}
	case *ir.Ref:
		if e.T.Kind == ir.Function && !e.Var.Pointer {
			return f.hidden(e.Var, address)
		}
	}
	return f.address(f.whole(e))
}

func (f *function) labelNumber(label *ir.Label) *ssa.Value {
	if f.labelNumbers[label] == 0 {
		f.labelNumbers[label] = int64(len(f.labelNumbers) + 1)
	}
	return f.Int(f.labelNumbers[label])
}

func (f *function) blockValue(e *ir.BlockExpr) (x value) {
	f.scoped(func() {
		if f.statements(e.Body); e.Value != nil {
			x = f.value(e.Value)
		}
	})
	return x
}

// update lowers an assignment to a scalar.
func (f *function) update(e *ir.Update) value {
	var target place
	var old, x value
	if e.Compound {
		// Like GCC, this runs the right side before it reads the target.
		if operand := rightOperand(e.Value); operand != nil && ir.HasEffects(operand) {
			f.cachedValues[operand] = f.value(operand)
			defer delete(f.cachedValues, operand)
		}
		target = f.place(e.Target)
		old = f.load(target)
		f.cachedValues[e.Target] = old
		x = f.value(e.Value)
		delete(f.cachedValues, e.Target)
	} else {
		x = f.value(e.Value)
		target = f.place(e.Target)
	}
	switch f.store(target, x); {
	case e.Postfix:
		return old
	case target.field != nil:
		return value{f.fitField(x[0], target)}
	}
	return x
}

// rightOperand finds y in the value that the reader makes of x += y.
func rightOperand(e ir.Expr) ir.Expr {
	switch e := e.(type) {
	case *ir.Convert:
		return rightOperand(e.X)
	case *ir.Binary:
		return e.Y
	}
	return nil
}

func (f *function) assignStruct(target, source ir.Expr) place {
	from := f.place(source)
	to := f.place(target)
	f.copy(to, from)
	return to
}

func (f *function) unary(e *ir.Unary, t *ir.Type) value {
	if e.Op == ir.Not {
		return value{f.With(ssa.Eq, f.truth(e.X), 0)}
	}
	switch x := f.value(e.X); e.Op {
	case ir.Neg:
		return f.negate(x, t)
	case ir.BitNot:
		return value{f.With(ssa.Xor, x[0], -1)}
	default:
		return x
	}
}

func (f *function) binary(e *ir.Binary, t *ir.Type) value {
	operands := f.typeOf(e.X)
	switch {
	case e.Op == ir.Comma:
		f.evaluate(e.X)
		return f.value(e.Y)
	case e.Op == ir.AndThen || e.Op == ir.OrElse, (e.Op == ir.And || e.Op == ir.Or) && f.mustSkip(e.Y):
		return f.shortCircuit(e)
	case operands.Kind == ir.Character:
		return value{f.compareText(e.Op, e.X, e.Y)}
	case e.Op == ir.Pow:
		return f.power(f.value(e.X), t, e.Y)
	case operands.Kind == ir.Pointer && !e.Op.IsComparison():
		return value{f.pointerArithmetic(e, operands)}
	}
	x, y := f.value(e.X), f.value(e.Y)
	switch {
	case e.Op.IsComparison():
		return value{f.compare(e.Op, x, y, operands)}
	case e.Op == ir.Eqv:
		return value{f.Op(ssa.Eq, x[0], y[0])}
	case t.Kind == ir.Complex:
		return f.complexArithmetic(e.Op, x, y, t, isPromotedReal(e.X), isPromotedReal(e.Y))
	}
	return f.arithmetic(e.Op, x, y, t)
}

// mustSkip reports whether an operand may trap or raise a flag, where gfortran's code would have skipped it.
func (f *function) mustSkip(operand ir.Expr) bool {
	return !f.foldsLibrary && !ir.HasEffects(operand) && ir.Contains(operand, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Binary:
			return e.Op == ir.Div || e.X.Type().Element().IsFloat() && f.Exceptions >= ssa.Quiet
		case *ir.Intrinsic:
			return true
		}
		return false
	})
}

func (f *function) pointerArithmetic(e *ir.Binary, pointer *ir.Type) *ssa.Value {
	x, size := f.value(e.X)[0], f.sizeOf(pointer.Elem)
	if e.Y.Type().Kind != ir.Pointer {
		return f.Op(arithmeticOps[e.Op], x, f.Op(ssa.Mul, f.subscript(e.Y), size))
	}
	bytes := f.Op(ssa.Sub, x, f.value(e.Y)[0])
	if size.IsInt(0) {
		return bytes
	}
	if n := uint64(size.Aux); size.Op == ssa.Const && n&(n-1) == 0 { // nothing remains
		return f.With(ssa.Shr, bytes, int64(bits.TrailingZeros64(n)))
	}
	return f.Op(ssa.Div, bytes, size)
}

// truth returns an integer that is 0 exactly if e is.
func (f *function) truth(e ir.Expr) *ssa.Value { return f.nonzero(f.value(e), f.typeOf(e)) }

func (f *function) nonzero(x value, t *ir.Type) *ssa.Value {
	if t.IsFloat() {
		return f.compare(ir.Ne, x, f.number(0, t), t)
	}
	return x[0]
}

// branch ends the block with a jump on a condition.
func (f *function) branch(cond ir.Expr, yes, no *ssa.Block) {
	_, cached := f.cachedValues[cond]
	switch e := ir.Bare(cond).(type) {
	case *ir.Unary:
		if e.Op == ir.Not && !cached {
			f.branch(e.X, no, yes)
			return
		}
	case *ir.Convert:
		if from := e.X.Type(); !cached && !f.isFortran() && isWhole(from) && isWhole(e.T) && e.T.Size >= from.Size {
			f.branch(e.X, yes, no)
			return
		}
	case *ir.Intrinsic:
		if e.Name == "expect" && !cached && len(e.Args) == 2 {
			f.branchAsExpected(e, yes, no)
			return
		}
	case *ir.Binary:
		n, isConstant := ir.IntValue(e.Y)
		if e.Op == ir.Ne && isConstant && n == 0 && !cached && !f.isFortran() && isWhole(e.X.Type()) {
			f.branch(e.X, yes, no)
			return
		}
		skippable := !cached && (e.Op == ir.AndThen || e.Op == ir.OrElse || (e.Op == ir.And || e.Op == ir.Or) && !ir.HasEffects(e.Y))
		if !skippable {
			break
		}
		rest := f.NewBlock()
		if e.Op == ir.And || e.Op == ir.AndThen {
			f.branch(e.X, rest, no)
		} else {
			f.branch(e.X, yes, rest)
		}
		f.Block = rest
		f.branch(e.Y, yes, no)
		return
	}
	f.Branch(f.truth(cond), yes, no)
}

func isWhole(t *ir.Type) bool { return t.Kind == ir.Integer || t.Kind == ir.Logical }

// branchAsExpected lowers a test of __builtin_expect.
func (f *function) branchAsExpected(e *ir.Intrinsic, yes, no *ssa.Block) {
	expected, rare := f.truth(e.Args[1]), f.NewBlock()
	rare.IsRare = expected.Op == ssa.Const
	if expected.IsInt(0) {
		rare.Link(yes)
		f.branch(e.Args[0], rare, no)
	} else {
		rare.Link(no)
		f.branch(e.Args[0], yes, rare)
	}
}

// either runs one of two pieces of code. test ends its block with a jump to one of its arguments.
func (f *function) either(test func(yes, no *ssa.Block), then, otherwise func()) {
	yes, no, done := f.NewBlock(), f.NewBlock(), f.NewBlock()
	test(yes, no)
	f.Block = yes
	then()
	f.Jump(done)
	if f.Block = no; otherwise != nil {
		otherwise()
	}
	f.enter(done)
}

func (f *function) when(cond *ssa.Value, then func()) { f.ifElse(cond, then, nil) }

func (f *function) ifElse(cond *ssa.Value, then, otherwise func()) {
	f.either(func(yes, no *ssa.Block) { f.Branch(cond, yes, no) }, then, otherwise)
}

// enter falls through into a block.
func (f *function) enter(b *ssa.Block) {
	f.Jump(b)
	f.Block = b
}

func (f *function) startUnreachable() { f.Block = f.NewBlock() }

// choose lowers the arm of a choice that is taken.
func (f *function) choose(e *ir.Choice, arm func(ir.Expr)) {
	if ir.Contains(e.Then, func(x ir.Expr) bool { return x == e.Cond }) { // a ?: b
		f.cachedValues[e.Cond] = f.value(e.Cond)
		defer delete(f.cachedValues, e.Cond)
	}
	f.either(func(yes, no *ssa.Block) { f.branch(e.Cond, yes, no) }, func() { arm(e.Then) }, func() { arm(e.Else) })
}

func (f *function) choice(e *ir.Choice) value {
	switch {
	case e.T.Kind == ir.Void:
		f.choose(e, f.evaluate)
		return nil
	case !f.foldsLibrary:
		result := f.temporary(e.T)
		f.choose(e, func(arm ir.Expr) { f.store(result, f.value(arm)) })
		return f.load(result)
	case f.constantTruth(e.Cond):
		return f.value(e.Then)
	}
	return f.value(e.Else)
}

func (f *function) constantTruth(e ir.Expr) bool {
	x := f.With(ssa.Ne, f.truth(e), 0)
	if x.Op != ssa.Const {
		refuse(e.At().Span, "this condition, which it cannot reduce to a constant")
	}
	return x.Aux != 0
}

func (f *function) shortCircuit(e *ir.Binary) value {
	if f.foldsLibrary {
		holds := f.constantTruth(e.X)
		if holds == (e.Op == ir.AndThen) {
			holds = f.constantTruth(e.Y)
		}
		return f.value(ir.NewBool(holds))
	}
	result := f.temporary(ir.Int32)
	f.either(func(yes, no *ssa.Block) { f.branch(e, yes, no) },
		func() { f.store(result, value{f.Int(1)}) }, func() { f.store(result, value{f.Int(0)}) })
	return f.load(result)
}

// meaningOf returns what the reader has spelled out for an expression that analysis does not model.
func (f *function) meaningOf(e *ir.OpaqueExpr) ir.Expr {
	if e.Meaning == nil {
		for _, operand := range e.Operands {
			if inner, ok := ir.Bare(operand).(*ir.OpaqueExpr); ok {
				f.meaningOf(inner)
			}
		}
		refuse(e.Span, "%s", e.What)
	}
	return e.Meaning
}

func (f *function) opaque(e *ir.OpaqueExpr) value {
	switch e.What {
	case "__builtin_va_start":
		if f.unnamedArguments == nil {
			refuse(e.Span, "va_start outside a variadic function")
		}
		f.store(f.place(ir.Bare(e.Operands[0])), value{f.unnamedArguments})
	case "__builtin_va_end":
		f.evaluate(e.Operands[0])
	case "__sync_synchronize":
		f.New(ssa.Value{Op: ssa.Fence})
	default:
		return f.value(f.meaningOf(e))
	}
	return nil
}
