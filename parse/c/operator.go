package c

import (
	"strings"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

func operatorOf(text string) ir.Op {
	switch text {
	case "+":
		return ir.Add
	case "-":
		return ir.Sub
	case "*":
		return ir.Mul
	case "/":
		return ir.Div
	case "%":
		return ir.Rem
	case "<<":
		return ir.Shl
	case ">>":
		return ir.Shr
	case "&":
		return ir.BitAnd
	case "|":
		return ir.BitOr
	case "^":
		return ir.BitXor
	case "==":
		return ir.Eq
	case "!=":
		return ir.Ne
	case "<":
		return ir.Lt
	case "<=":
		return ir.Le
	case ">":
		return ir.Gt
	case ">=":
		return ir.Ge
	case "&&":
		return ir.AndThen
	}
	return ir.OrElse
}

// split takes apart any of cc's ten kinds of binary expression.
func split(n cc.ExpressionNode) (left cc.ExpressionNode, op cc.Token, right cc.ExpressionNode) {
	switch n := n.(type) {
	case *cc.MultiplicativeExpression:
		return n.MultiplicativeExpression, n.Token, n.CastExpression
	case *cc.AdditiveExpression:
		return n.AdditiveExpression, n.Token, n.MultiplicativeExpression
	case *cc.ShiftExpression:
		return n.ShiftExpression, n.Token, n.AdditiveExpression
	case *cc.RelationalExpression:
		return n.RelationalExpression, n.Token, n.ShiftExpression
	case *cc.EqualityExpression:
		return n.EqualityExpression, n.Token, n.RelationalExpression
	case *cc.AndExpression:
		return n.AndExpression, n.Token, n.EqualityExpression
	case *cc.ExclusiveOrExpression:
		return n.ExclusiveOrExpression, n.Token, n.AndExpression
	case *cc.InclusiveOrExpression:
		return n.InclusiveOrExpression, n.Token, n.ExclusiveOrExpression
	case *cc.LogicalAndExpression:
		return n.LogicalAndExpression, n.Token, n.InclusiveOrExpression
	}
	or := n.(*cc.LogicalOrExpression)
	return or.LogicalOrExpression, or.Token, or.LogicalAndExpression
}

func (l *lowerer) binary(n cc.ExpressionNode) (ir.Expr, extent) {
	left, op, right := split(n)
	x, e := l.chained(left)
	y, last := l.chained(right)
	e.last = last.last
	result := l.arithmetic(l.node(e), operatorOf(op.SrcStr()), l.decay(x), l.decay(y))
	return l.withTornMacro(result, e, l.at(op)), e
}

// arithmetic applies a binary operator, with the conversions that C implies.
func (l *lowerer) arithmetic(node ir.Node, op ir.Op, x, y ir.Expr) ir.Expr {
	a, b, t := x.Type(), y.Type(), l.intType
	integral := isIntegral(a) && isIntegral(b)
	switch {
	case op == ir.AndThen || op == ir.OrElse:
		x, y = l.tested(x), l.tested(y)
	case isUnknown(x) || isUnknown(y):
		return unmodelledOperation(node, x, y)
	case a.Kind == ir.Pointer || b.Kind == ir.Pointer:
		return l.pointerArithmetic(node, op, x, y)
	case !isNumber(a) || !isNumber(b), !integral && !op.IsComparison() && op > ir.Div:
		rejectOperands(node, x, y)
	case op == ir.Shl || op == ir.Shr:
		x, y, t = l.promote(x), l.promote(y), l.promotedType(x)
	case op.IsComparison():
		x, y, _ = l.balance(x, y)
	default:
		x, y, t = l.balance(x, y)
	}
	return &ir.Binary{Typed: typed(node, t), Op: op, X: x, Y: y}
}

// pointerArithmetic puts the pointer first in a sum.
func (l *lowerer) pointerArithmetic(node ir.Node, op ir.Op, x, y ir.Expr) ir.Expr {
	if op == ir.Add && isIntegral(x.Type()) {
		x, y = y, x
	}
	a, b, t := x.Type(), y.Type(), l.intType
	switch {
	case op.IsComparison() && a.Kind == ir.Pointer:
		y = l.assigned(y, a)
	case op.IsComparison():
		x = l.assigned(x, b)
	case op == ir.Sub && a.Kind == b.Kind:
		t = l.basic(cc.Long)
	case (op == ir.Add || op == ir.Sub) && isIntegral(b):
		y, t = l.promote(y), l.unqualified(a)
	default:
		rejectOperands(node, x, y)
	}
	if t.Kind == ir.Pointer && (t.Elem.Kind == ir.Void || t.Elem.Kind == ir.Function) {
		// GNU C counts in bytes here.
		bytes := l.pointerTo(l.basic(cc.Char))
		sum := &ir.Binary{Typed: typed(implied(node), bytes), Op: op, X: &ir.Convert{Typed: typed(implied(*x.At()), bytes), X: x}, Y: y}
		return &ir.Convert{Typed: typed(node, t), X: sum}
	}
	return &ir.Binary{Typed: typed(node, t), Op: op, X: x, Y: y}
}

func rejectOperands(node ir.Node, x, y ir.Expr) {
	reject(node, "this operator cannot take %s and %s", describe(x.Type()), describe(y.Type()))
}

func (l *lowerer) prefix(node ir.Node, operator cc.UnaryExpressionCase, x ir.Expr) ir.Expr {
	op := ir.Plus
	switch operator {
	case cc.UnaryExpressionInc, cc.UnaryExpressionDec:
		return l.step(node, x, operator == cc.UnaryExpressionInc, false)
	case cc.UnaryExpressionDeref:
		return l.dereference(node, x)
	case cc.UnaryExpressionAddrof:
		return l.address(node, ir.Bare(x))
	case cc.UnaryExpressionNot:
		return &ir.Unary{Typed: typed(node, l.intType), Op: ir.Not, X: l.tested(l.decay(x))}
	case cc.UnaryExpressionReal, cc.UnaryExpressionImag:
		return l.complexPart(node, ir.Bare(x), operator == cc.UnaryExpressionImag)
	case cc.UnaryExpressionMinus:
		op = ir.Neg
	case cc.UnaryExpressionCpl:
		op = ir.BitNot
	}
	switch t := x.Type(); {
	case isUnknown(x), op == ir.BitNot && t.Kind == ir.Complex:
		return unmodelledOperation(node, x)
	case !isNumber(t), op == ir.BitNot && t.IsFloat():
		reject(node, "this operator cannot take %s", describe(t))
	}
	return &ir.Unary{Typed: typed(node, l.promotedType(x)), Op: op, X: l.promote(x)}
}

// complexPart lowers __real__ and __imag__, which of a variable are variables.
func (l *lowerer) complexPart(node ir.Node, x ir.Expr, imaginary bool) ir.Expr {
	t := x.Type()
	if t.Kind != ir.Complex {
		return opaque(node, ir.UnknownType, "a part of a complex number", x)
	}
	part := l.basic(map[int64]cc.Kind{8: cc.Float, 16: cc.Double, 32: cc.LongDouble}[t.Size])
	whole, half := opaque(node, part, "a part of a complex number", x), &ir.Field{Type: part}
	if imaginary {
		half.Offset = part.Size
	}
	return meaning(whole, &ir.Member{Typed: whole.Typed, Base: x, Field: half})
}

func (l *lowerer) address(node ir.Node, x ir.Expr) ir.Expr {
	l.expose(x)
	t := l.pointerTo(x.Type())
	switch x.(type) {
	case *ir.OpaqueExpr:
		return opaque(node, t, "an address that is not modelled", x)
	case *ir.RoutineRef, *ir.StringConst:
	default:
		if !isPlace(x) || bitFieldWidth(x) > 0 {
			reject(node, "this expression has no address")
		}
	}
	return &ir.AddressOf{Typed: typed(node, t), X: x}
}

func isPlace(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Ref:
		return e.Var.Storage != nil
	case *ir.Member:
		return isPlace(e.Base)
	case *ir.Index, *ir.Deref, *ir.Aggregate, *ir.OpaqueExpr:
		return true
	}
	return false
}

func (l *lowerer) assignment(n *cc.AssignmentExpression) (ir.Expr, extent) {
	target, e := l.operand(n.UnaryExpression)
	value, last := l.operand(n.AssignmentExpression)
	e.last = last.last
	node, target, value := l.node(e), ir.Bare(target), l.decay(value)
	op := strings.TrimSuffix(n.Token.SrcStr(), "=")
	if op != "" {
		value = l.arithmetic(implied(node), operatorOf(op), target, value)
	}
	return l.store(&ir.Update{Typed: ir.Typed{Node: node}, Target: target, Value: value, Compound: op != ""}), e
}

// step lowers ++ and --.
func (l *lowerer) step(node ir.Node, target ir.Expr, up, postfix bool) ir.Expr {
	op := ir.Sub
	if target = ir.Bare(target); up {
		op = ir.Add
	}
	value := l.arithmetic(implied(node), op, target, l.integer(node, 1))
	return l.store(&ir.Update{Typed: ir.Typed{Node: node}, Target: target, Value: value, Compound: true, Postfix: postfix})
}

// store checks an update and gives it its types.
func (l *lowerer) store(u *ir.Update) ir.Expr {
	t := u.Target.Type()
	switch {
	case !isPlace(u.Target) || t.Kind == ir.Array || t.Kind == ir.Function || t.Kind == ir.Void:
		reject(*u.Target.At(), "this expression cannot be assigned to")
	case t.Const:
		reject(*u.Target.At(), "this is const, and cannot be assigned to")
	}
	if ref, ok := u.Target.(*ir.Ref); ok && l.function != nil {
		l.written[ref.Var] = true
	}
	u.T = l.unqualified(t)
	if isUnknown(u.Target) || u.Compound && isUnknown(u.Value) {
		return opaque(u.Node, u.T, "an assignment that is not modelled", u.Target, u.Value)
	}
	u.Value = l.assigned(u.Value, t)
	if _, isOpaque := u.Target.(*ir.OpaqueExpr); isOpaque {
		return meaning(opaque(u.Node, u.T, "an assignment that is not modelled", u.Target, u.Value), u)
	}
	return u
}
