package c

import (
	"slices"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

// expr lowers an expression, and leaves an array or a function as it is.
func (l *lowerer) expr(n cc.ExpressionNode) ir.Expr {
	x, _ := l.operand(n)
	return x
}

// operand is like expr, and also returns the expression's tokens.
func (l *lowerer) operand(n cc.ExpressionNode) (ir.Expr, extent) {
	l.descend(n)
	defer func() { l.depth-- }()
	return l.chained(n)
}

// chained lowers the left operand of a chain such as a+b+c, which is long rather than nested.
func (l *lowerer) chained(n cc.ExpressionNode) (x ir.Expr, e extent) {
	switch n := n.(type) {
	case *cc.ConstantExpression:
		return l.chained(n.ConditionalExpression)
	case *cc.PrimaryExpression:
		x, e = l.primary(n)
	case *cc.PostfixExpression:
		x, e = l.postfix(n)
	case *cc.UnaryExpression:
		x, e = l.unary(n)
	case *cc.CastExpression:
		x, e = l.cast(n)
	case *cc.ConditionalExpression:
		x, e = l.choice(n)
	case *cc.AssignmentExpression:
		x, e = l.assignment(n)
	case *cc.ExpressionList:
		x, e = l.sequence(n)
	default:
		x, e = l.binary(n)
	}
	if l.repairs[e.last+1] == complexStep {
		x, e.last = l.named(x, e), e.last+1
		x = l.step(l.node(e), x, l.word(e.last) == "++", true)
	}
	return l.named(x, e), e
}

func (l *lowerer) primary(n *cc.PrimaryExpression) (ir.Expr, extent) {
	first := l.at(n)
	switch n.Case {
	case cc.PrimaryExpressionIdent:
		return l.identifier(first), extent{first, first}
	case cc.PrimaryExpressionExpr:
		e := extent{first, l.at(n.Token2)}
		return l.parenthesized(n.ExpressionList, e), e
	case cc.PrimaryExpressionStmt:
		e := extent{first, l.at(n.Token2)}
		return l.blockExpr(n.CompoundStatement, l.node(e)), e
	case cc.PrimaryExpressionGeneric:
		e := extent{first, l.partner(first + 1)}
		return l.genericSelection(n.GenericSelection, e), e
	}
	return l.literal(n)
}

// genericSelection takes cc's choice, unless cc has another idea of the type that decides it.
func (l *lowerer) genericSelection(n *cc.GenericSelection, e extent) ir.Expr {
	chosen := l.parenthesized(n.Associated().AssignmentExpression, e)
	ours, theirs := l.unevaluatedExpr(n.AssignmentExpression).Type().Element(), innermost(n.AssignmentExpression.Type())
	if ours.Kind == ir.Integer && !ours.Enumeration && !ir.SameScalar(ours, l.basic(theirs.Kind())) {
		return opaque(l.node(e), ir.UnknownType, "a selection by the type of this constant", chosen)
	}
	return chosen
}

func (l *lowerer) parenthesized(n cc.ExpressionNode, e extent) ir.Expr {
	x := l.expr(n)
	return &ir.Paren{Typed: typed(l.node(e), x.Type()), X: x}
}

func (l *lowerer) identifier(at int) ir.Expr {
	name, node := l.word(at), l.node(extent{at, at})
	switch e := l.lookup(name); {
	case e == nil && name == "__func__" && l.function != nil:
		t := l.arrayOf(l.qualified(l.basic(cc.Char), isConst), nil, int64(len(l.routine.Name))+1)
		return &ir.StringConst{Typed: typed(node, t), Value: l.routine.Name}
	case e == nil:
		l.fail(at, "'%s' is not declared", name)
	case e.variable != nil:
		l.use(e.variable)
		return &ir.Ref{Typed: typed(node, e.variable.Type), Var: e.variable}
	case e.symbol != "":
		return &ir.RoutineRef{Typed: typed(node, e.t), Name: name, Symbol: e.symbol, IsSystem: e.isSystem}
	}
	l.fail(at, "expected an expression, but '%s' is a type", name)
	return nil
}

func (l *lowerer) postfix(n *cc.PostfixExpression) (ir.Expr, extent) {
	switch n.Case {
	case cc.PostfixExpressionCall:
		return l.call(n)
	case cc.PostfixExpressionComplit:
		e := extent{l.at(n.Token), l.at(n.Token5)}
		l.requires(1999, e.first)
		list := &cc.Initializer{Case: cc.InitializerInitList, Token: n.Token3, InitializerList: n.InitializerList}
		values, t := l.initializer(l.typeName(n.TypeName), list)
		return aggregate(l.node(e), t, values), e
	}
	base, e := l.operand(n.PostfixExpression)
	switch n.Case {
	case cc.PostfixExpressionIndex:
		e.last = l.at(n.Token2)
		return l.element(l.node(e), base, l.expr(n.ExpressionList)), e
	case cc.PostfixExpressionPSelect:
		base = l.dereference(implied(*base.At()), base)
		fallthrough
	case cc.PostfixExpressionSelect:
		e.last = l.at(n.Token2)
		return l.member(l.node(e), ir.Bare(base), l.word(e.last)), e
	}
	e.last = l.at(n.Token)
	return l.step(l.node(e), base, n.Case == cc.PostfixExpressionInc, true), e
}

func (l *lowerer) element(node ir.Node, base, subscript ir.Expr) ir.Expr {
	if isIntegral(base.Type()) {
		base, subscript = subscript, base
	}
	t := base.Type()
	switch {
	case isUnknown(base):
		return unmodelledOperation(node, base, subscript)
	case isUnknown(subscript):
		subscript = l.convert(subscript, l.basic(cc.Long))
	}
	if t.Kind != ir.Array && t.Kind != ir.Pointer || !isIntegral(subscript.Type()) {
		reject(node, "a subscript needs an array or a pointer, and an integer")
	}
	return &ir.Index{Typed: typed(node, t.Elem), Base: ir.Bare(base), Subs: []ir.Expr{l.promote(subscript)}}
}

func (l *lowerer) dereference(node ir.Node, pointer ir.Expr) ir.Expr {
	switch pointer = l.decay(pointer); pointer.Type().Kind {
	case ir.Unknown:
		return unmodelledOperation(node, pointer)
	case ir.Pointer:
		return &ir.Deref{Typed: typed(node, pointer.Type().Elem), X: pointer}
	}
	reject(node, "%s is not a pointer", describe(pointer.Type()))
	return nil
}

// fieldHolding finds the field with a name, or the anonymous member that has one.
func fieldHolding(t *ir.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f *ir.Field) bool {
		return f.Name == name || f.Name == "" && fieldHolding(f.Type, name) >= 0
	})
}

func (l *lowerer) member(node ir.Node, base ir.Expr, name string) ir.Expr {
	if isUnknown(base) {
		return unmodelledOperation(node, base)
	}
	t := base.Type()
	i := fieldHolding(t, name)
	if i < 0 {
		reject(node, "%s has no member '%s'", describe(t), name)
	}
	field := t.Fields[i]
	selected := &ir.Member{Typed: typed(node, l.qualified(field.Type, qualifiersOf(t))), Base: base, Field: field}
	if field.Name == name {
		return selected
	}
	selected.Node = implied(node)
	return l.member(node, selected, name)
}

func (l *lowerer) unary(n *cc.UnaryExpression) (ir.Expr, extent) {
	first := l.at(n.Token)
	switch n.Case {
	case cc.UnaryExpressionSizeofExpr, cc.UnaryExpressionSizeofType, cc.UnaryExpressionAlignofExpr, cc.UnaryExpressionAlignofType:
		return l.measure(n, first)
	case cc.UnaryExpressionLabelAddr:
		e := extent{first, l.at(n.Token2)}
		label := l.label(l.word(e.last))
		if !slices.Contains(l.addressed, label) {
			l.addressed = append(l.addressed, label)
		}
		return &ir.LabelRef{Typed: typed(l.node(e), l.pointerTo(l.voidType)), Label: label}, e
	}
	inner := n.CastExpression
	if inner == nil {
		inner = n.UnaryExpression
	}
	x, e := l.operand(inner)
	e.first = first
	if l.repairs[first] == complexPrefix {
		return l.step(l.node(e), x, l.word(first) == "++", false), e
	}
	return l.prefix(l.node(e), n.Case, x), e
}

// measure lowers sizeof and _Alignof.
func (l *lowerer) measure(n *cc.UnaryExpression, first int) (ir.Expr, extent) {
	var t *ir.Type
	var e extent
	if n.TypeName != nil {
		t, e = l.typeName(n.TypeName), extent{first, l.at(n.Token3)}
	} else {
		l.unevaluated++
		x, inner := l.operand(n.UnaryExpression)
		l.unevaluated--
		t, e = x.Type(), extent{first, inner.last}
	}
	if n.Case == cc.UnaryExpressionSizeofExpr || n.Case == cc.UnaryExpressionSizeofType {
		return l.measured(l.sizeOf(n, t, l.node(e)), e, t), e
	}
	if t.Element().Kind == ir.Unknown {
		return opaque(l.node(e), l.sizeType, "the alignment of a type that is not modelled"), e
	}
	return l.measured(l.folded(n, l.node(e), l.sizeType), e, nil), e
}

func (l *lowerer) cast(n *cc.CastExpression) (ir.Expr, extent) {
	sizes := len(l.sizes)
	t := l.unqualified(l.typeName(n.TypeName))
	lengths := slices.Clone(l.sizes[sizes:])
	x, e := l.operand(n.CastExpression)
	e.first = l.at(n.Token)
	node := l.node(e)
	switch x = l.decay(x); {
	case !l.isConvertible(x.Type(), t):
		reject(node, "%s cannot be converted to %s", describe(x.Type()), describe(t))
	case t.Kind == ir.Unknown || isUnknown(x) && t.Kind != ir.Void || t.Kind == ir.Struct || slices.ContainsFunc(lengths, hasEffects):
		return meaning(opaque(node, t, "a conversion that is not modelled", append(lengths, x)...), l.specialCast(node, x, t)), e
	case t.Kind == ir.Integer && isOffset(x):
		if offset, ok := l.folded(n, node, t).(*ir.IntConst); ok {
			return l.measured(offset, e, nil), e
		}
	}
	return &ir.Convert{Typed: typed(node, t), X: x}, e
}

// specialCast spells out va_arg and a cast to a struct or a union, and returns nil for anything else.
func (l *lowerer) specialCast(node ir.Node, x ir.Expr, t *ir.Type) ir.Expr {
	switch call, _ := x.(*ir.OpaqueExpr); {
	case call != nil && call.What == "__builtin_va_arg_impl" && len(call.Operands) == 1:
		return &ir.Intrinsic{Typed: typed(node, t), Name: "va_arg", Args: []ir.Expr{ir.Bare(call.Operands[0])}}
	case t.Kind == ir.Struct && !isUnknown(x):
		return aggregate(node, t, []ir.Initializer{{Count: 1, Value: x}})
	}
	return nil
}

// isOffset recognizes the address of a member of a constant pointer, which is how offsetof is defined.
func isOffset(e ir.Expr) bool {
	_, isAddress := ir.Bare(e).(*ir.AddressOf)
	return isAddress && !hasEffects(e) && !contains(e, func(x ir.Expr) bool {
		_, isString := x.(*ir.StringConst)
		return isString || x.Type().Kind == ir.Function || isRef(x) && !isConstant(x)
	})
}

func (l *lowerer) choice(n *cc.ConditionalExpression) (ir.Expr, extent) {
	cond, e := l.operand(n.LogicalOrExpression)
	cond = l.decay(cond)
	then := cond // GNU C may leave the middle out
	if n.ExpressionList != nil {
		then = l.value(n.ExpressionList)
	}
	otherwise, last := l.chained(n.ConditionalExpression)
	otherwise = l.decay(otherwise)
	e.last = last.last
	node, t := l.node(e), l.choiceType(then, otherwise)
	whole := opaque(node, t, "a conditional expression that is not modelled", cond, then, otherwise)
	if t.Kind == ir.Unknown {
		return whole, e
	}
	choice := &ir.Choice{Typed: typed(node, t), Cond: l.tested(cond), Then: l.assigned(then, t), Else: l.assigned(otherwise, t)}
	if then == cond && hasEffects(cond) {
		return meaning(whole, choice), e
	}
	return l.withTornMacro(choice, e, l.at(n.Token)), e
}

func (l *lowerer) choiceType(then, otherwise ir.Expr) *ir.Type {
	a, b := l.promotedType(then), l.promotedType(otherwise)
	switch {
	case a.Kind == ir.Unknown || b.Kind == ir.Unknown:
		return ir.UnknownType
	case a.Kind == ir.Void || b.Kind == ir.Void:
		return l.voidType
	case a.IsArithmetic() && b.IsArithmetic():
		return l.common(a, b)
	case b.Kind != ir.Pointer || isNull(otherwise) && a.Kind == ir.Pointer:
		return a
	case a.Kind != ir.Pointer || isNull(then):
		return b
	case b.Elem.Kind == ir.Void:
		a, b = b, a
	}
	return l.pointerTo(l.qualified(a.Elem, qualifiersOf(b.Elem)))
}

func isNull(e ir.Expr) bool {
	cast, ok := ir.Bare(e).(*ir.Convert)
	if !ok || cast.T.Kind != ir.Pointer || cast.T.Elem.Kind != ir.Void {
		return false
	}
	value, constant := ir.IntValue(cast.X)
	return constant && value == 0
}

func (l *lowerer) sequence(n *cc.ExpressionList) (ir.Expr, extent) {
	x, e := l.operand(n.AssignmentExpression)
	for count := 0; n.ExpressionList != nil; count++ {
		if n = n.ExpressionList; count > maxChain {
			l.fail(e.last, "this statement exceeds the nesting limit: it chains over %d operators", maxChain)
		}
		y, last := l.operand(n.AssignmentExpression)
		y, e.last = l.decay(y), last.last
		x = &ir.Binary{Typed: typed(l.node(e), l.unqualified(y.Type())), Op: ir.Comma, X: l.decay(x), Y: y}
	}
	return x, e
}
