package c

import (
	"strings"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

func (l *lowerer) call(n *cc.PostfixExpression) (ir.Expr, extent) {
	var args []cc.ExpressionNode
	for list := n.ArgumentExpressionList; list != nil; list = list.ArgumentExpressionList {
		args = append(args, list.AssignmentExpression)
	}
	if name, ok := n.PostfixExpression.(*cc.PrimaryExpression); ok && name.Case == cc.PrimaryExpressionIdent {
		e := extent{l.at(name), l.at(n.Token2)}
		if x := l.builtinCall(n, e, args); x != nil {
			return x, e
		}
		l.declareImplicitly(e.first)
	}
	callee, e := l.operand(n.PostfixExpression)
	e.last = l.at(n.Token2)
	return l.ordinaryCall(l.node(e), ir.Bare(callee), l.values(args)), e
}

func (l *lowerer) values(list []cc.ExpressionNode) []ir.Expr {
	values := make([]ir.Expr, len(list))
	for i, n := range list {
		values[i] = l.value(n)
	}
	return values
}

// declareImplicitly gives an undeclared function the type that gcc would: that
// of its built-in if it has one, and otherwise int with no prototype.
func (l *lowerer) declareImplicitly(at int) {
	name := l.word(at)
	if l.lookup(name) != nil {
		return
	}
	t := &ir.Type{Kind: ir.Function, Elem: l.intType}
	if builtin := l.linked["__builtin_"+name]; builtin != nil && builtin.variable == nil {
		t.Elem = builtin.t.Elem
	}
	if _, signature := l.libraryFunction(name); signature != nil && !l.defined[name] {
		t = signature
	}
	l.declareFunction(declared{name: name, at: at, t: t}, nil, false)
}

func (l *lowerer) ordinaryCall(node ir.Node, callee ir.Expr, args []ir.Expr) ir.Expr {
	t := callee.Type()
	if t.Kind == ir.Pointer {
		t = t.Elem
	}
	switch {
	case t.Kind == ir.Unknown:
		return unmodelledOperation(node, append(args, callee)...)
	case t.Kind != ir.Function:
		reject(node, "%s cannot be called", describe(callee.Type()))
	case t.Params != nil && (len(args) < len(t.Params) || len(args) > len(t.Params) && !t.Variadic):
		reject(node, "the function takes %d arguments, not %d", len(t.Params), len(args))
	}
	l.pass(args, t.Params)
	switch c := callee.(type) {
	case *ir.RoutineRef:
		if e := l.linked[c.Name]; returnsTwice(c.Name) || e != nil && e.returnsTwice {
			l.leaveAlone("a call of " + c.Name)
		}
	case *ir.Deref: // (*f)(x) is f(x)
		callee = c.X
	}
	return &ir.Call{Typed: typed(node, t.Elem), Callee: callee, Args: args}
}

// pass converts arguments to their parameters, and promotes any beyond those.
func (l *lowerer) pass(args []ir.Expr, params []*ir.Type) {
	for i, arg := range args {
		switch t := arg.Type(); {
		case i < len(params):
			args[i] = l.assigned(arg, params[i])
		case t.Kind == ir.Real && t.Size < 8:
			args[i] = l.convert(arg, l.basic(cc.Double))
		default:
			args[i] = l.promote(arg)
		}
	}
}

func returnsTwice(name string) bool {
	switch strings.TrimLeft(strings.TrimPrefix(name, "__builtin"), "_") {
	case "setjmp", "sigsetjmp", "sigsetjmp_cancel", "savectx", "vfork", "getcontext", "swapcontext":
		return true
	}
	return false
}

// builtinCall lowers a call that the compiler itself gives a meaning, and returns nil for any other.
func (l *lowerer) builtinCall(n *cc.PostfixExpression, e extent, args []cc.ExpressionNode) ir.Expr {
	name, node := l.word(e.first), l.node(e)
	switch name {
	case "__ccgo__types_compatible_p":
		return l.folded(n, node, l.intType)
	case "__builtin_constant_p":
		return meaning(opaque(node, l.intType, name), l.integer(node, map[bool]int64{true: 1}[isConstant(l.unevaluatedExpr(args[0]))]))
	case "__builtin_choose_expr":
		chooser, known := evaluate(l.unevaluatedExpr(args[0]))
		if !known {
			chooser, _ = integerValue(args[0].Value())
		}
		if chooser != 0 {
			return l.parenthesized(args[1], e)
		}
		return l.parenthesized(args[2], e)
	}
	if x := l.intrinsic(node, name, args); x != nil {
		return x
	}
	isBuiltin := strings.HasPrefix(name, "__builtin_") || strings.HasPrefix(name, "__sync_") ||
		strings.HasPrefix(name, "__atomic_") || strings.HasPrefix(name, "__c11_atomic_")
	if known := l.lookup(name); !isBuiltin || known != nil && (known.t == nil || known.t.Params != nil) {
		return nil
	}
	if returnsTwice(name) {
		l.leaveAlone("a call of " + name)
	}
	return opaque(node, ir.UnknownType, name, l.values(args)...)
}

// intrinsic lowers a call of a pure library function, and returns nil for any other.
func (l *lowerer) intrinsic(node ir.Node, name string, args []cc.ExpressionNode) ir.Expr {
	generic, signature := l.libraryFunction(strings.TrimPrefix(name, "__builtin_"))
	if bare, ok := strings.CutPrefix(name, "__builtin_"); ok && signature == nil {
		return l.pureBuiltin(node, bare, args)
	}
	if signature == nil || l.observesLibm || l.defined[name] || len(args) != len(signature.Params) {
		return nil
	}
	if own := l.lookup(name); own != nil && (own.symbol != name || own.private || !l.agrees(own.t, signature)) {
		return nil
	}
	values := l.values(args)
	l.pass(values, signature.Params)
	return &ir.Intrinsic{Typed: typed(node, signature.Elem), Name: generic, Spelling: name, Args: values}
}

// agrees reports whether a declaration is of the library's function, and not a namesake.
func (l *lowerer) agrees(declared, library *ir.Type) bool {
	if declared.Params != nil && len(declared.Params) != len(library.Params) {
		return false
	}
	for i, t := range declared.Params {
		if !l.sameType(t, library.Params[i]) {
			return false
		}
	}
	return l.sameType(declared.Elem, library.Elem)
}

// pureBuiltin lowers the built-ins behind isnan, INFINITY, likely and their kin.
func (l *lowerer) pureBuiltin(node ir.Node, name string, args []cc.ExpressionNode) ir.Expr {
	t, params := l.intType, []*ir.Type(nil)
	switch name {
	case "isnan", "isinf", "isinf_sign", "isfinite", "isnormal", "signbit", "fpclassify",
		"isgreater", "isgreaterequal", "isless", "islessequal", "islessgreater", "isunordered":
	case "popcount", "parity", "clz", "ctz":
		params = []*ir.Type{l.basic(cc.UInt)}
	case "popcountl", "parityl", "clzl", "ctzl", "popcountll", "parityll", "clzll", "ctzll":
		params = []*ir.Type{l.basic(cc.ULong)}
	case "expect":
		t = l.basic(cc.Long)
		params = []*ir.Type{t, t}
	case "inf", "huge_val", "nan":
		t = l.basic(cc.Double)
	case "inff", "huge_valf", "nanf":
		t = l.basic(cc.Float)
	case "infl", "huge_vall", "nanl":
		t = l.basic(cc.LongDouble)
	case "complex":
	default:
		return nil
	}
	x := &ir.Intrinsic{Typed: typed(node, t), Name: name, Spelling: "__builtin_" + name, Args: l.values(args)}
	if params != nil {
		l.pass(x.Args, params)
	}
	if name == "complex" && len(args) == 2 {
		x.Name, x.T = "cmplx", l.complexOf(x.Args[0].Type())
	}
	return x
}
