package c

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/ir"
)

func integerValue(v cc.Value) (int64, bool) {
	switch v := v.(type) {
	case cc.Int64Value:
		return int64(v), true
	case cc.UInt64Value:
		return int64(v), true
	}
	return 0, false
}

// constantValue evaluates n, which was lowered to e, if it is an integer constant expression.
func constantValue(n cc.ExpressionNode, e ir.Expr) (int64, bool) {
	if !isConstant(e) {
		return 0, false
	}
	if value, ok := evaluate(e); ok {
		return value, true
	}
	return integerValue(n.Value())
}

// isConstant reports whether e is an arithmetic constant expression.
func isConstant(e ir.Expr) bool {
	return !contains(e, func(x ir.Expr) bool {
		switch x := x.(type) {
		case *ir.Ref:
			return x.Var.Storage != nil
		case *ir.Intrinsic:
			return x.Name != "cmplx"
		case *ir.IntConst, *ir.RealConst, *ir.Paren, *ir.Unary, *ir.Binary, *ir.Choice, *ir.Convert:
			return !isNumber(x.Type())
		}
		return true
	})
}

// folded stands for something that cc has evaluated and the tree has no form for.
func (l *lowerer) folded(n cc.ExpressionNode, node ir.Node, t *ir.Type) ir.Expr {
	if value, ok := integerValue(n.Value()); ok {
		return &ir.IntConst{Typed: typed(node, t), Value: value}
	}
	return opaque(node, t, "a value that only the compiler knows")
}

func (l *lowerer) literal(n *cc.PrimaryExpression) (ir.Expr, extent) {
	at := l.at(n.Token)
	e := extent{at, at}
	switch n.Case {
	case cc.PrimaryExpressionFloat:
		return l.realLiteral(l.word(at), l.node(e)), e
	case cc.PrimaryExpressionString, cc.PrimaryExpressionLString:
		return l.stringLiteral(at)
	}
	if l.tokens[at].Kind == cpp.Character {
		return l.character(at), e
	}
	return l.folded(n, l.node(e), l.basic(n.Type().Kind())), e
}

func (l *lowerer) realLiteral(text string, node ir.Node) ir.Expr {
	text = strings.ToLower(text)
	exponent := max(strings.IndexByte(text, 'p'), 0)
	digits, suffix := text, ""
	if i := strings.IndexAny(text[exponent:], "dfijlqw"); i >= 0 {
		digits, suffix = text[:exponent+i], text[exponent+i:]
	}
	var t *ir.Type
	switch strings.Trim(suffix, "ij") {
	case "", "d", "f64", "f32x":
		t = l.basic(cc.Double)
	case "f", "f32":
		t = l.basic(cc.Float)
	case "l", "f64x":
		t = l.basic(cc.LongDouble)
	default:
		return opaque(node, ir.UnknownType, "a constant of a type that is not modelled")
	}
	if !strings.ContainsAny(suffix, "ij") {
		return &ir.RealConst{Typed: typed(node, t), Digits: digits}
	}
	part := typed(implied(node), t)
	return &ir.Intrinsic{Typed: typed(node, l.complexOf(t)), Name: "cmplx", Spelling: "__builtin_complex",
		Args: []ir.Expr{&ir.RealConst{Typed: part, Digits: "0.0"}, &ir.RealConst{Typed: part, Digits: digits}}}
}

// sizeOf is a product wherever a length is not known for good: at run time, or from a macro.
func (l *lowerer) sizeOf(n cc.ExpressionNode, t *ir.Type, node ir.Node) ir.Expr {
	var lengths []ir.Expr
	elem := t
	for ; elem.Kind == ir.Array && elem.Dims[0].Upper != nil; elem = elem.Elem {
		lengths = append(lengths, l.lengthOf(elem))
	}
	varies := slices.ContainsFunc(lengths, func(e ir.Expr) bool { return !isConstant(e) })
	measure := &ir.Intrinsic{Typed: typed(node, l.sizeType), Name: "sizeof", Args: []ir.Expr{&ir.Aggregate{Typed: typed(node, t)}}}
	switch {
	case slices.ContainsFunc(lengths, hasEffects):
		return meaning(opaque(node, l.sizeType, "the size of a variable-length array", lengths...), measure)
	case elem.Kind == ir.Unknown && elem.Size == 0:
		return opaque(node, l.sizeType, "the size of a type that is not modelled")
	case varies || slices.ContainsFunc(lengths, ir.IsConfigurable):
	case t.Size > 0:
		return &ir.IntConst{Typed: typed(node, l.sizeType), Value: t.Size}
	default:
		return l.folded(n, node, l.sizeType)
	}
	var product ir.Expr = &ir.IntConst{Typed: typed(implied(node), l.sizeType), Value: elem.Size}
	if varies && l.hasLastingName(elem) {
		product = l.configurable(product, "sizeof("+elem.Spelling+")", inFile)
	}
	for _, length := range slices.Backward(lengths) {
		product = &ir.Binary{Typed: typed(implied(node), l.sizeType), Op: ir.Mul, X: l.convert(l.relocated(length, node), l.sizeType), Y: product}
	}
	size := &ir.Convert{Typed: typed(node, l.sizeType), X: product}
	if varies && l.function != nil {
		l.runTimeSizes = append(l.runTimeSizes, runTimeSize{size, measure})
	}
	return size
}

// relocated copies the length from a declaration into the place where it is used.
func (l *lowerer) relocated(e ir.Expr, place ir.Node) ir.Expr {
	t := typed(implied(place), e.Type())
	switch e := e.(type) {
	case *ir.IntConst:
		return &ir.IntConst{Typed: t, Value: e.Value}
	case *ir.RealConst:
		return &ir.RealConst{Typed: t, Digits: e.Digits}
	case *ir.Ref:
		l.use(e.Var)
		return &ir.Ref{Typed: t, Var: e.Var}
	case *ir.Paren:
		return l.relocated(e.X, place)
	case *ir.Convert:
		return &ir.Convert{Typed: t, X: l.relocated(e.X, place), Implicit: e.Implicit}
	case *ir.Unary:
		return &ir.Unary{Typed: t, Op: e.Op, X: l.relocated(e.X, place)}
	case *ir.Binary:
		return &ir.Binary{Typed: t, Op: e.Op, X: l.relocated(e.X, place), Y: l.relocated(e.Y, place)}
	case *ir.Choice:
		return &ir.Choice{Typed: t, Cond: l.relocated(e.Cond, place), Then: l.relocated(e.Then, place), Else: l.relocated(e.Else, place)}
	}
	return opaque(t.Node, t.T, "the length of a variable-length array")
}

// macrosSpanning returns the object-like macros that expanded to exactly these tokens, innermost first.
func (s *stream) macrosSpanning(e extent) (macros []*cpp.Macro) {
	for from := s.tokens[e.first].From; from != nil; from = from.Parent {
		if from.Made(&s.tokens[e.first-1]) || e.last+1 < len(s.tokens) && from.Made(&s.tokens[e.last+1]) {
			break
		}
		if !from.Macro.FunctionLike && from.Made(&s.tokens[e.last]) {
			macros = append(macros, from.Macro)
		}
	}
	return macros
}

// constantKey tells apart the uses of a macro whose text means different things in different places.
type constantKey struct {
	macro *cpp.Macro
	value string
}

// named turns x into a reference if it is all of a macro's expansion, and constant.
func (l *lowerer) named(x ir.Expr, e extent) ir.Expr {
	macros := l.macrosSpanning(e)
	if len(macros) == 0 || !isConstant(x) {
		return x
	}
	node := *x.At()
	for _, m := range macros {
		*x.At() = implied(node)
		key := constantKey{m, fingerprint(x)}
		v := l.constants[key]
		if v == nil {
			v = &ir.Var{Name: m.Name, Type: x.Type(), Decl: m.Decl, Value: x, Configurable: !m.System || ir.IsConfigurable(x)}
			if l.constants[key] = v; m.Retired > 0 {
				l.retired[v] = m.Retired
				v.IsRetired = true
			}
		}
		l.use(v)
		x = &ir.Ref{Typed: typed(node, v.Type), Var: v}
	}
	return x
}

// fingerprint is equal for two constant expressions only if their values are.
func fingerprint(e ir.Expr) string {
	var text []byte
	ir.Inspect(e, func(x ir.Expr) bool {
		var detail any
		switch x := x.(type) {
		case *ir.IntConst:
			detail = x.Value
		case *ir.RealConst:
			detail = x.Digits
		case *ir.Ref:
			detail = fmt.Sprintf("%p", x.Var)
		case *ir.Unary:
			detail = x.Op
		case *ir.Binary:
			detail = x.Op
		}
		t := x.Type()
		text = fmt.Appendln(text, detail, t.Kind, t.Size, t.Unsigned)
		return true
	})
	return string(text)
}

// pinPastRetiredMacros pins the loops that come after an #undef of a constant
// that the routine relies on, since new code there could not name it.
func (l *lowerer) pinPastRetiredMacros() {
	if len(l.retired) == 0 {
		return
	}
	earliest, seen := len(l.tokens), map[*ir.Var]bool{}
	var visit func(v *ir.Var)
	visitAll := func(e ir.Expr) {
		if e != nil {
			ir.Inspect(e, func(x ir.Expr) bool {
				if ref, ok := x.(*ir.Ref); ok {
					visit(ref.Var)
				}
				return true
			})
		}
	}
	visit = func(v *ir.Var) {
		if seen[v] {
			return
		}
		seen[v] = true
		if at, ok := l.retired[v]; ok {
			earliest = min(earliest, at)
		}
		visitAll(v.Value)
		for t := v.Type; t.Elem != nil; t = t.Elem {
			if t.Kind == ir.Array {
				visitAll(t.Dims[0].Upper)
			}
		}
	}
	for _, v := range l.routine.Vars {
		visit(v)
	}
	for _, start := range l.loops {
		if start.first >= earliest {
			l.routine.Pin(start.loop, "it follows the #undef of a constant that its function uses")
		}
	}
}
