package deps

import (
	"strconv"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file gives expressions their symbolic values.

// fitsCoefficient keeps huge constants, such as hash multipliers, out of the arithmetic.
func fitsCoefficient(value int64) bool { return -1<<32 <= value && value <= 1<<32 }

// read records the accesses and effects of e, when its value is of no interest.
func (w *walker) read(e ir.Expr) {
	if w.target != nil && w.target.expr == e {
		return
	}
	switch {
	case syntax.IsDesignator(e) && w.isArrayValue(e):
		w.sweep(w.section(e), false, e)
		return
	case syntax.IsDesignator(e):
		w.record(w.locate(e), false, e)
		return
	case syntax.Subject(e) != nil || syntax.AsksType(e):
		w.value(e)
		return
	}
	switch e := e.(type) {
	case *ir.Call, *ir.Update, *ir.Choice, *ir.AddressOf, *ir.BlockExpr, *ir.OpaqueExpr, *ir.ImpliedDo:
		w.value(e)
		return
	case *ir.Binary:
		if e.Op == ir.AndThen || e.Op == ir.OrElse {
			w.truth(e)
			return
		}
	case *ir.Convert:
		if e.T.Kind == ir.Pointer {
			w.value(e)
			return
		}
	}
	ir.Operands(e, w.read)
}

func (w *walker) readAll(list ...ir.Expr) {
	for _, e := range list {
		if e != nil {
			w.read(e)
		}
	}
}

// peek returns the value of an expression without effects, and records nothing.
func (w *walker) peek(e ir.Expr) sym.Poly {
	w.peeking++
	defer func() { w.peeking-- }()
	return w.value(e)
}

// value records the accesses and effects of e, and returns its value. A value
// that is not an integer or an address is only good for telling equal ones.
func (w *walker) value(e ir.Expr) sym.Poly {
	if w.target != nil && w.target.expr == e {
		return w.target.value
	}
	if syntax.IsDesignator(e) && w.isArrayValue(e) {
		w.read(e)
		return w.fresh(e.Type())
	}
	if syntax.IsDesignator(e) {
		l := w.locate(e)
		w.record(l, false, e)
		return w.load(l)
	}
	t := w.table
	switch e := e.(type) {
	case *ir.IntConst:
		if fitsCoefficient(e.Value) {
			return sym.Int(e.Value)
		}
		return t.Symbol(operation{name: strconv.FormatInt(e.Value, 10)}).Poly()
	case *ir.RealConst:
		return t.Symbol(operation{name: e.Digits, kind: kindOf(e.T)}).Poly()
	case *ir.Ref:
		w.configurable = w.configurable || e.Var.Configurable
		return t.Symbol(named{e.Var}).Poly()
	case *ir.Paren:
		return w.value(e.X)
	case *ir.Inline:
		return w.value(e.Expansion)
	case *ir.Convert:
		return w.convert(e)
	case *ir.AddressOf:
		return w.addressValue(e.X)
	case *ir.Unary:
		return w.unary(e)
	case *ir.Binary:
		return w.binary(e)
	case *ir.Intrinsic:
		return w.intrinsic(e)
	case *ir.Choice:
		var x, y sym.Poly
		c := w.truth(e.Cond)
		w.branch(c, func() { x = w.value(e.Then) }, func() { y = w.value(e.Else) })
		return w.choose(c, x, y, e.T)
	case *ir.Update:
		old, stored := w.assign(e.Target, e.Value, e.Compound)
		if e.Postfix {
			return old
		}
		return stored
	case *ir.Call:
		return w.call(e)
	case *ir.BlockExpr:
		w.blockExpr(e)
	case *ir.OpaqueExpr:
		w.touchOperands(e.Operands, Unmodelled, e)
	case *ir.ImpliedDo:
		w.constructorLoop(e)
	default:
		ir.Operands(e, w.read)
	}
	return w.fresh(e.Type())
}

// blockExpr follows a statement expression that only tests and calls, as that of assert does.
func (w *walker) blockExpr(e *ir.BlockExpr) {
	isMore := func(s ir.Stmt) bool { return !ir.Is[*ir.If](s) && !ir.Is[*ir.Eval](s) && !ir.Is[*ir.Continue](s) }
	if e.Value != nil || w.peeking > 0 || ir.ContainsStmt(e.Body, isMore) {
		w.unanalysable(e)
		return
	}
	outer := w.stmt
	w.list(e.Body)
	w.stmt = outer
}

func (w *walker) addressValue(e ir.Expr) sym.Poly {
	l := w.locate(e)
	if l.size == 0 {
		return l.origin.Add(w.fresh(ir.Int64))
	}
	return l.address(w.table)
}

// load returns the value stored at a location.
func (w *walker) load(l location) sym.Poly {
	if l.size <= 0 || l.partial || l.t.Volatile || !l.t.IsScalar() {
		return w.fresh(l.t)
	}
	return w.loadAt(l.address(w.table), kindOf(l.t))
}

func (w *walker) loadAt(address sym.Poly, k scalarKind) sym.Poly {
	base := baseOf(address)
	if target, ok := targetOf(base); ok && target.hasOwnLayout() {
		return w.loadAt(address.Sub(base.Poly()).Add(target.address(w.table)), k)
	} else if ok || isAnyComponent(base) {
		return w.fresh(k.asType(), address)
	}
	o := objectAt(base)
	switch {
	case o != nil && o.IsScalar() && address.Atom() == o.Address && kindOf(o.ValueType()) == k:
		return w.valueIn(&w.state, o)
	case w.sites != nil || o == w.constants || o != nil && o.IsScalar():
		return w.fresh(k.asType(), address)
	}
	return w.table.Symbol(loaded{k, w.stores}, address).Poly()
}

func (w *walker) convert(e *ir.Convert) sym.Poly {
	from, to := e.X.Type(), e.T
	switch {
	case to.Kind == ir.Pointer && from.Kind == ir.Array:
		return w.addressValue(e.X)
	case to.Kind == ir.Pointer && from.Kind != ir.Pointer, from.Kind == ir.Pointer && to.Kind != ir.Pointer:
		w.read(e.X)
		return w.fresh(to)
	case to.Kind == ir.Logical && from.Kind == ir.Logical, to.Kind == ir.Pointer:
		return w.value(e.X)
	case to.Kind == ir.Integer && from.Kind == ir.Integer:
		if keepsEveryValue(from, to) {
			return w.value(e.X)
		}
		return w.wrap(w.value(e.X), to)
	}
	return w.table.Symbol(operation{name: "convert", kind: kindOf(to)}, w.value(e.X)).Poly()
}

// keepsEveryValue reports whether a conversion of integers changes nothing. Any 8 bytes are read as signed.
func keepsEveryValue(from, to *ir.Type) bool {
	widens := to.Size > from.Size && (from.Unsigned || !to.Unsigned)
	return widens || to.Size >= 8 && from.Size <= 8 || ir.SameScalar(from, to)
}

func (w *walker) wrap(value sym.Poly, t *ir.Type) sym.Poly {
	if lo, hi, ok := kindOf(t).Range(); ok {
		return w.table.Wrap(value, lo, hi)
	}
	return value
}

// arithmetic gives a result the wrap-around of its type. Signed overflow is
// assumed not to happen, or under -fwrapv is ruled out by the guard of the loop being summarized.
func (w *walker) arithmetic(value sym.Poly, t *ir.Type) sym.Poly {
	wraps := t.Wraps || w.sites != nil && w.code.PresumesNoWrap
	if wraps && !t.Unsigned && t.Size >= 8 && !value.IsConst() {
		return w.table.Symbol(operation{name: "wrap", kind: kindOf(t)}, value).Poly()
	}
	if t.Unsigned || wraps {
		return w.wrap(value, t)
	}
	return value
}

func (w *walker) unary(e *ir.Unary) sym.Poly {
	switch {
	case e.Op == ir.Not && e.T.IsScalar():
		return w.table.Select(w.truth(e), sym.Int(1), sym.Int(0))
	case e.Op == ir.Plus:
		return w.value(e.X)
	case e.Op == ir.Neg && e.T.Kind == ir.Integer:
		return w.arithmetic(w.value(e.X).Neg(), e.T)
	}
	return w.table.Symbol(operation{op: e.Op, kind: kindOf(e.T)}, w.value(e.X)).Poly()
}

func (w *walker) binary(e *ir.Binary) sym.Poly {
	t := w.table
	if isCondition(e) {
		return t.Select(w.truth(e), sym.Int(1), sym.Int(0))
	}
	x, y := w.value(e.X), w.value(e.Y)
	if e.Op == ir.Comma {
		return y
	}
	if e.X.Type().Kind == ir.Pointer || e.Y.Type().Kind == ir.Pointer {
		return w.pointerArithmetic(e, x, y)
	}
	other := func() sym.Poly { return t.Symbol(operation{op: e.Op, kind: kindOf(e.T)}, x, y).Poly() }
	if e.T.Kind != ir.Integer {
		return other()
	}
	switch {
	case e.Op == ir.Add:
		return w.arithmetic(x.Add(y), e.T)
	case e.Op == ir.Sub:
		return w.arithmetic(x.Sub(y), e.T)
	case e.Op == ir.Mul:
		return w.arithmetic(t.Mul(x, y), e.T)
	case e.Op == ir.Shl && y.IsConst() && 0 <= y.Const && y.Const < 16:
		return w.arithmetic(t.Mul(x, sym.Int(1<<y.Const)), e.T)
	case e.Op == ir.BitXor && x.IsConst() && y.IsConst():
		return sym.Int(x.Const ^ y.Const)
	case e.Op == ir.Pow && y.Is(2):
		return w.arithmetic(t.Mul(x, x), e.T)
	case e.Op == ir.Div || e.Op == ir.Rem:
		result := t.Quo(x, y)
		if e.Op == ir.Rem {
			result = x.Sub(t.Mul(result, y))
		}
		if isWideUnsigned(e.T) {
			return t.Select(t.And(t.GE(x, sym.Int(0)), t.GE(y, sym.Int(0))), result, other())
		}
		return result
	case e.Op == ir.Shr && y.IsConst() && 0 <= y.Const && y.Const < 31:
		return t.Select(t.GE(x, sym.Int(0)), t.Quo(x, sym.Int(1<<y.Const)), other())
	}
	return other()
}

func isWideUnsigned(t *ir.Type) bool { return t.Kind == ir.Integer && t.Unsigned && t.Size >= 8 }

func (w *walker) pointerArithmetic(e *ir.Binary, x, y sym.Poly) sym.Poly {
	pointer := e.X.Type()
	if pointer.Kind != ir.Pointer {
		pointer = e.Y.Type()
		x, y = y, x
	}
	size, ok := w.sizeOf(pointer.Elem)
	switch {
	case !ok:
	case e.T.Kind != ir.Pointer:
		if size.IsConst() && size.Const > 0 {
			return w.table.ExactQuo(x.Sub(y), size.Const)
		}
	case e.Op == ir.Add:
		return x.Add(w.table.Mul(y, size))
	case e.Op == ir.Sub:
		return x.Sub(w.table.Mul(y, size))
	}
	return w.fresh(e.T)
}

func (w *walker) intrinsic(e *ir.Intrinsic) sym.Poly {
	if syntax.Subject(e) != nil {
		return w.inquire(e)
	}
	t := w.table
	if syntax.AsksType(e) {
		return t.Symbol(operation{name: e.Name, kind: kindOf(e.Args[0].Type().Element())}).Poly()
	}
	args := make([]sym.Poly, len(e.Args))
	integers := e.T.Kind == ir.Integer && !e.T.Unsigned
	for i, arg := range e.Args {
		args[i] = w.value(arg)
		integers = integers && arg.Type().Kind == ir.Integer && !arg.Type().Unsigned
	}
	switch {
	case integers && e.Name == "abs":
		return w.arithmetic(t.Max(args[0], args[0].Neg()), e.T)
	case integers && e.Name == "mod":
		return args[0].Sub(t.Mul(t.Quo(args[0], args[1]), args[1]))
	case integers && (e.Name == "max" || e.Name == "min"):
		pick, result := t.Max, args[0]
		if e.Name == "min" {
			pick = t.Min
		}
		for _, arg := range args[1:] {
			result = pick(result, arg)
		}
		return result
	}
	return t.Symbol(operation{name: e.Name, kind: kindOf(e.T)}, args...).Poly()
}

func isCondition(e *ir.Binary) bool {
	isLogical := e.Op == ir.And || e.Op == ir.Or || e.Op == ir.AndThen || e.Op == ir.OrElse
	return e.T.IsScalar() && (e.Op.IsComparison() || isLogical)
}

// truth is value for a condition.
func (w *walker) truth(e ir.Expr) *sym.Cond {
	t := w.table
	switch e := ir.Bare(e).(type) {
	case *ir.Unary:
		if e.Op == ir.Not {
			return t.Not(w.truth(e.X))
		}
	case *ir.Binary:
		if isCondition(e) {
			return w.condition(e)
		}
	}
	switch value := w.value(e); e.Type().Kind {
	case ir.Integer:
		return t.NE(value, sym.Int(0))
	case ir.Logical:
		return t.GE(value, sym.Int(1))
	default:
		return t.GE(t.Symbol(operation{name: "nonzero"}, value).Poly(), sym.Int(1))
	}
}

func (w *walker) condition(e *ir.Binary) *sym.Cond {
	t := w.table
	if e.Op.IsComparison() {
		return w.compare(e.Op, w.value(e.X), w.value(e.Y), e.X.Type())
	}
	x, y := w.truth(e.X), sym.False
	right := func() { y = w.truth(e.Y) }
	switch e.Op {
	case ir.AndThen:
		w.branch(x, right, nil)
	case ir.OrElse:
		w.branch(x, nil, right)
	default:
		if ir.HasEffects(e.Y) {
			// The compiler may skip the operand.
			w.branch(w.maybe(), right, nil)
		} else {
			right()
		}
	}
	if e.Op == ir.And || e.Op == ir.AndThen {
		return t.And(x, y)
	}
	return t.Or(x, y)
}

func (w *walker) compare(op ir.Op, x, y sym.Poly, operands *ir.Type) *sym.Cond {
	t := w.table
	switch op {
	case ir.Ne:
		return t.Not(w.compare(ir.Eq, x, y, operands))
	case ir.Lt, ir.Le:
		return w.compare(op.Mirrored(), y, x, operands)
	}
	if operands.Kind != ir.Integer || isWideUnsigned(operands) && max(x.Degree(), y.Degree()) > 1 {
		return t.GE(t.Symbol(operation{op: op}, x, y).Poly(), sym.Int(1))
	}
	if op == ir.Eq {
		return t.EQ(x, y)
	}
	signed := t.GE(x, y)
	if op == ir.Gt {
		signed = t.GT(x, y)
	}
	if !isWideUnsigned(operands) {
		return signed
	}
	xSmall, ySmall := t.GE(x, sym.Int(0)), t.GE(y, sym.Int(0))
	return t.Or(t.And(signed, ySmall), t.And(signed, t.Not(xSmall)), t.And(t.Not(xSmall), ySmall))
}
