package c

import (
	"strings"

	"fmt"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

func typed(node ir.Node, t *ir.Type) ir.Typed { return ir.Typed{Node: node, T: t} }

// implied locates something that has no text of its own.
func implied(near ir.Node) ir.Node { return ir.Node{Span: near.Span, Origin: ir.Expanded} }

func opaque(node ir.Node, t *ir.Type, what string, operands ...ir.Expr) *ir.OpaqueExpr {
	return &ir.OpaqueExpr{Typed: typed(node, t), What: what, Operands: operands}
}

// meaning spells an opaque expression out, for a code generator.
func meaning(e *ir.OpaqueExpr, is ir.Expr) *ir.OpaqueExpr {
	e.Meaning = is
	return e
}

// unmodelledOperation stands for any operation with an operand of Unknown type.
func unmodelledOperation(node ir.Node, operands ...ir.Expr) ir.Expr {
	return opaque(node, ir.UnknownType, "an operation on a type that is not modelled", operands...)
}

func isUnknown(e ir.Expr) bool { return e.Type().Kind == ir.Unknown }

func isRef(e ir.Expr) bool {
	_, ok := e.(*ir.Ref)
	return ok
}

func contains(e ir.Expr, matches func(ir.Expr) bool) (found bool) {
	ir.Inspect(e, func(x ir.Expr) bool {
		found = found || matches(x)
		return !found
	})
	return found
}

func hasEffects(e ir.Expr) bool {
	return contains(e, func(x ir.Expr) bool {
		switch x.(type) {
		case *ir.Update, *ir.Call, *ir.BlockExpr, *ir.OpaqueExpr:
			return true
		}
		return x.Type().Volatile
	})
}

func reject(node ir.Node, format string, args ...any) {
	panic(&ir.Diagnostic{Span: node.Span, Message: fmt.Sprintf(format, args...)})
}

// value lowers an expression whose value is used.
func (l *lowerer) value(n cc.ExpressionNode) ir.Expr { return l.decay(l.expr(n)) }

func (l *lowerer) unevaluatedExpr(n cc.ExpressionNode) ir.Expr {
	l.unevaluated++
	defer func() { l.unevaluated-- }()
	return l.expr(n)
}

// decay turns an array or a function into a pointer.
func (l *lowerer) decay(e ir.Expr) ir.Expr {
	target := e.Type()
	switch target.Kind {
	case ir.Array:
		target = target.Elem
	case ir.Function:
	default:
		return e
	}
	l.expose(e)
	return &ir.Convert{Typed: typed(implied(*e.At()), l.pointerTo(target)), X: e, Implicit: true}
}

// expose notes that the address of what e designates has been taken.
func (l *lowerer) expose(e ir.Expr) {
	if l.unevaluated > 0 {
		return
	}
	switch e := ir.Bare(e).(type) {
	case *ir.Ref:
		e.Var.Reachable = true
	case *ir.RoutineRef:
		l.escaping[e.Name] = true
	case *ir.Member:
		l.expose(e.Base)
	case *ir.Index:
		if e.Base.Type().Kind == ir.Array {
			l.expose(e.Base)
		}
	case *ir.OpaqueExpr:
		for _, operand := range e.Operands {
			l.expose(operand)
		}
	}
}

// convert makes an implicit conversion explicit, if there is one.
func (l *lowerer) convert(e ir.Expr, t *ir.Type) ir.Expr {
	node := implied(*e.At())
	switch from := e.Type(); {
	case l.sameType(from, t):
		return e
	case from.Kind == ir.Unknown || t.Kind == ir.Unknown || t.Kind == ir.Struct:
		return opaque(node, l.unqualified(t), "a conversion that is not modelled", e)
	}
	return &ir.Convert{Typed: typed(node, l.unqualified(t)), X: e, Implicit: true}
}

// assigned converts as assignment, argument passing and return do.
func (l *lowerer) assigned(e ir.Expr, t *ir.Type) ir.Expr {
	if !l.isConvertible(e.Type(), t) {
		reject(*e.At(), "%s cannot be converted to %s", describe(e.Type()), describe(t))
	}
	return l.convert(e, t)
}

func (l *lowerer) isConvertible(from, to *ir.Type) bool {
	switch {
	case from.Kind == ir.Unknown || to.Kind == ir.Unknown || to.Kind == ir.Void:
		return true
	case to.Kind == ir.Struct: // GNU C converts a member's type to its union
		return l.sameType(from, to) || to.Union
	case from.Kind == ir.Pointer || to.Kind == ir.Pointer:
		return from.IsScalar() && to.IsScalar() && !from.IsFloat() && !to.IsFloat()
	}
	return from.IsScalar() && to.IsScalar()
}

func describe(t *ir.Type) string {
	switch {
	case t.Spelling != "" && !strings.HasPrefix(t.Spelling, "__typeof__"):
		return "'" + t.Spelling + "'"
	case isIntegral(t):
		return "an integer"
	case t.IsFloat():
		return "a floating-point number"
	case t.Kind == ir.Pointer:
		return "a pointer"
	case t.Kind == ir.Array:
		return "an array"
	case t.Kind == ir.Struct:
		return "a struct"
	case t.Kind == ir.Function:
		return "a function"
	}
	return "'void'"
}

// promote applies the integer promotions.
func (l *lowerer) promote(e ir.Expr) ir.Expr { return l.convert(e, l.promotedType(e)) }

func (l *lowerer) promotedType(e ir.Expr) *ir.Type {
	t := e.Type()
	if !isIntegral(t) {
		return l.unqualified(t)
	}
	switch bits := bitFieldWidth(e); {
	case t.Size < l.intType.Size, 0 < bits && bits < 32, bits == 32 && !t.Unsigned:
		return l.intType
	case bits == 32:
		return l.basic(cc.UInt)
	}
	return l.unqualified(t)
}

func bitFieldWidth(e ir.Expr) int {
	switch e := ir.Bare(e).(type) {
	case *ir.Member:
		return e.Field.Bits
	case *ir.Update:
		return bitFieldWidth(e.Target)
	case *ir.Binary:
		if e.Op == ir.Comma {
			return bitFieldWidth(e.Y)
		}
	}
	return 0
}

// balance applies the usual arithmetic conversions.
func (l *lowerer) balance(x, y ir.Expr) (ir.Expr, ir.Expr, *ir.Type) {
	t := l.common(l.promotedType(x), l.promotedType(y))
	return l.convert(x, t), l.convert(y, t), t
}

// condition lowers an expression that is compared with zero.
func (l *lowerer) condition(n cc.ExpressionNode) ir.Expr { return l.tested(l.value(n)) }

func (l *lowerer) tested(e ir.Expr) ir.Expr {
	if isUnknown(e) {
		return l.convert(e, l.basic(cc.Bool))
	}
	if !e.Type().IsScalar() {
		reject(*e.At(), "%s cannot be tested for zero", describe(e.Type()))
	}
	return e
}
