package fortran

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

func (s *scope) expr(e syntax.Expr) ir.Expr {
	if value := s.lowered[e]; value != nil {
		delete(s.lowered, e)
		return value
	}
	value := s.unnamedExpr(e)
	if s.folding {
		value = s.foldPart(value)
	}
	return s.macroConstant(e, value)
}

func (s *scope) unnamedExpr(e syntax.Expr) ir.Expr {
	switch e := e.(type) {
	case *syntax.Literal:
		return s.literal(e)
	case *syntax.Name:
		return s.reference(e)
	case *syntax.Apply:
		return s.apply(e)
	case *syntax.Component:
		return s.member(e, s.expr(e.Base))
	case *syntax.Coindexed:
		operands := s.operands(append([]syntax.Expr{e.Base}, e.Args...)...)
		return s.opaque(e, ir.UnknownType, "a reference to another image's coarray", operands...)
	case *syntax.Operation:
		if e.X == nil {
			return s.unary(e)
		}
		return s.binary(e)
	case *syntax.List:
		return s.parenthesized(e)
	case *syntax.Constructor:
		return s.constructor(e)
	case *syntax.Passing:
		if e.How == "LOC" {
			return s.location(e, e.X)
		}
	}
	s.fail(e, "syntax error: an expression is needed here")
	return nil
}

// integer lowers a subscript, a bound or a length. Old code may give a real one.
func (s *scope) integer(e syntax.Expr) ir.Expr {
	value := s.expr(e)
	if elementOf(value).Kind == ir.Integer {
		return value
	}
	return convert(value, s.types.integer)
}

func (s *scope) optionalInteger(e syntax.Expr) ir.Expr {
	if e == nil {
		return nil
	}
	return s.integer(e)
}

func (s *scope) opaque(e syntax.Expr, t *ir.Type, what string, operands ...ir.Expr) ir.Expr {
	return &ir.OpaqueExpr{Typed: s.typed(e, t), What: what, Operands: operands}
}

// operands lowers whatever expressions there are in a list that is not modelled.
func (s *scope) operands(list ...syntax.Expr) (operands []ir.Expr) {
	for _, item := range list {
		switch item := item.(type) {
		case nil, *syntax.Star:
		case *syntax.Named:
			operands = append(operands, s.operands(item.Value)...)
		case *syntax.Range:
			operands = append(operands, s.operands(item.Lo, item.Hi, item.Step)...)
		case *syntax.Passing:
			operands = append(operands, s.location(item, item.X))
		default:
			operands = append(operands, s.expr(item))
		}
	}
	return operands
}

// convert gives e the element type t, if that is a number or a truth value.
func convert(e ir.Expr, t *ir.Type) ir.Expr {
	if from := elementOf(e); !t.IsScalar() || from.Kind == ir.Unknown || ir.SameScalar(from, t) {
		return e
	}
	return &ir.Convert{Typed: ir.Typed{Node: implied(e.At().Span), T: shaped(plain(t), rankOf(e))}, X: e, Implicit: true}
}

func (s *scope) reference(name *syntax.Name) ir.Expr {
	sym := s.lookup(name)
	switch {
	case sym.bound != nil:
		sym.attrs |= used
		return sym.bound
	case sym.function != nil || sym.is(namelist):
		s.fail(name, "%s is not a variable", s.text(name))
	case !sym.isVariable():
		ref := s.routineRef(name, sym)
		s.escaping[ref.Symbol] = true
		return ref
	case sym.typeRule() == nil && !sym.is(procedure):
		if !strings.HasPrefix(name.Key, "OMP_") {
			s.fail(name, "%s has no type, and IMPLICIT NONE gives it none", s.text(name))
		}
		sym.attrs |= foreign
	}
	v := s.use(sym)
	return &ir.Ref{Typed: s.typed(name, v.Type), Var: v}
}

func (s *scope) apply(e *syntax.Apply) ir.Expr {
	if name, ok := e.Base.(*syntax.Name); ok {
		if sym := s.lookup(name); !sym.isArray() && !(isSubstring(e) && sym.isVariable() && !sym.is(procedure)) {
			defer func(outer bool) { s.comparing = outer }(s.comparing)
			s.comparing = s.comparing && slices.Contains([]string{"LOC", "ABS", "MIN", "MAX"}, name.Key)
			return s.functionCall(e, name, sym)
		}
	}
	var base ir.Expr
	if part, ok := e.Base.(*syntax.Component); ok {
		object := s.expr(part.Base)
		if call := s.boundCall(&invocation{whole: e, isFunction: true}, part, object, e.Args); call != nil {
			return call
		}
		base = s.member(part, object)
	} else {
		base = s.expr(e.Base)
	}
	_, isWhole := e.Base.(*syntax.Name)
	if member, ok := base.(*ir.Member); ok {
		isWhole = member.Field.Type.Kind == ir.Array
	}
	switch t := base.Type(); {
	case t.Kind == ir.Array && isWhole:
		return s.index(e, base)
	case t.Element().Kind == ir.Unknown:
		return s.opaque(e, t, s.whyUnknown(base), append([]ir.Expr{base}, s.operands(e.Args...)...)...)
	case t.Element().Kind == ir.Character && isSubstring(e):
		return s.substring(e, base)
	}
	s.fail(e, "%s is neither an array nor a string", s.text(e.Base))
	return nil
}

func isSubstring(e *syntax.Apply) bool {
	if len(e.Args) != 1 {
		return false
	}
	bounds, ok := e.Args[0].(*syntax.Range)
	return ok && bounds.Step == nil
}

func (s *scope) index(e *syntax.Apply, base ir.Expr) ir.Expr {
	array := base.Type()
	if len(e.Args) != len(array.Dims) {
		s.fail(e, "%s has rank %d, but the number of subscripts is %d", s.text(e.Base), len(array.Dims), len(e.Args))
	}
	subs, rank := make([]ir.Expr, len(e.Args)), 0
	for i, arg := range e.Args {
		if r, ok := arg.(*syntax.Range); ok {
			subs[i] = &ir.Triplet{Typed: s.typed(r, shaped(s.types.integer, 1)),
				Lo: s.optionalInteger(r.Lo), Hi: s.optionalInteger(r.Hi), Step: s.optionalInteger(r.Step)}
		} else {
			subs[i] = s.integer(arg)
		}
		rank += min(rankOf(subs[i]), 1)
	}
	if member, ok := base.(*ir.Member); ok {
		rank += rankOf(member.Base)
	}
	return &ir.Index{Typed: s.typed(e, shaped(array.Elem, rank)), Base: base, Subs: subs}
}

func (s *scope) substring(e *syntax.Apply, base ir.Expr) ir.Expr {
	bounds := e.Args[0].(*syntax.Range)
	lo, hi := s.optionalInteger(bounds.Lo), s.optionalInteger(bounds.Hi)
	t := someCharacter
	if length, ok := extentOf(ir.Dim{Lower: cmp.Or[ir.Expr](lo, s.impliedInt(1, ir.Span{})), Upper: cmp.Or(hi, elementOf(base).Len)}); ok {
		t = s.characterOf(length)
	}
	return &ir.Substring{Typed: s.typed(e, shaped(t, rankOf(base))), Base: base, Lo: lo, Hi: hi}
}

func (s *scope) unary(e *syntax.Operation) ir.Expr {
	x := s.expr(e.Y)
	t := elementOf(x)
	if fits := e.Op == ir.Not && t.Kind == ir.Logical || e.Op != ir.Not && t.IsArithmetic(); e.Defined || !fits {
		return s.operation(e, x)
	}
	return &ir.Unary{Typed: s.typed(e, shaped(plain(t), rankOf(x))), Op: e.Op, X: x}
}

// binary leaves an integer exponent as it is: X**2 multiplies, and X**2.0 need not.
func (s *scope) binary(e *syntax.Operation) ir.Expr {
	outer := s.comparing
	s.comparing = !e.Defined && (outer || e.Op.IsComparison())
	x, y := s.expr(e.X), s.expr(e.Y)
	s.comparing = outer
	x, y = adaptHollerith(x, y), adaptHollerith(y, x)
	a, b := elementOf(x), elementOf(y)
	var t *ir.Type
	switch isLogic := ir.And <= e.Op && e.Op <= ir.Neqv; {
	case e.Defined || rankOf(x) > 0 && rankOf(y) > 0 && rankOf(x) != rankOf(y):
	case ir.Lt <= e.Op && e.Op <= ir.Ge && (a.Kind == ir.Complex || b.Kind == ir.Complex):
	case a.Kind == ir.Character && b.Kind == ir.Character && (e.Op == ir.Concat || e.Op.IsComparison()):
		if t = someCharacter; a.Size > 0 && b.Size > 0 {
			t = s.characterOf(a.Size + b.Size)
		}
	case isLogic && a.Kind == ir.Logical && b.Kind == ir.Logical,
		!isLogic && e.Op != ir.Concat && a.IsArithmetic() && b.IsArithmetic():
		t = commonType(a, b)
		if x = convert(x, t); e.Op != ir.Pow || b.Kind != ir.Integer || a.Kind == ir.Integer {
			y = convert(y, t)
		}
	}
	if t == nil {
		return s.operation(e, x, y)
	}
	if e.Op.IsComparison() {
		t = s.types.logical
	}
	return &ir.Binary{Typed: s.typed(e, shaped(t, rankOf(x, y))), Op: e.Op, X: x, Y: y}
}

// operation lowers an operator that is not built in for its operands.
func (s *scope) operation(e *syntax.Operation, operands ...ir.Expr) ir.Expr {
	what := "an operator that is not built in"
	if i := slices.IndexFunc(operands, func(x ir.Expr) bool { return elementOf(x).Kind == ir.Unknown }); i >= 0 {
		what = s.whyUnknown(operands[i])
	} else {
		symbol := syntax.Extent{From: e.From, To: e.Y.Where().From}
		if e.X != nil {
			symbol.From = e.X.Where().To
		}
		c := &invocation{whole: e, name: symbol, isFunction: true, operator: s.text(symbol)}
		if call := s.definedOperation(c, e.Key(), operands...); call != nil {
			return call
		}
	}
	return &ir.OpaqueExpr{Typed: s.typed(e, ir.UnknownType), What: what, Function: "operator", Operands: operands}
}

// whyUnknown names, for a report, what leaves e without a type.
func (s *scope) whyUnknown(e ir.Expr) string {
	if unknown, ok := ir.Bare(e).(*ir.OpaqueExpr); ok {
		return unknown.What
	}
	v := ir.LeadingVar(ir.Bare(e))
	if v == nil || v.Type.Element().Kind != ir.Unknown {
		return "a value whose type is not in sight or not modelled"
	}
	if sym, _ := s.find(strings.ToUpper(v.Name)); sym != nil && sym.is(foreign) {
		return sym.describeForeign()
	}
	return v.Name + ", whose type is not in sight or not modelled"
}

func adaptHollerith(e, other ir.Expr) ir.Expr {
	if text, ok := e.(*ir.StringConst); ok && text.Hollerith {
		return convert(e, elementOf(other))
	}
	return e
}

// commonType prefers a type that has a spelling, for temporaries to copy.
func commonType(a, b *ir.Type) *ir.Type {
	isBetterNamed := b.KindUnseen || !a.KindUnseen && a.Spelling == "" && (a.KindSymbol == "" || b.Spelling != "")
	if b.Kind > a.Kind || b.Kind == a.Kind && (b.Size > a.Size || b.Size == a.Size && isBetterNamed) {
		a, b = b, a
	}
	if a.Kind == ir.Complex && b.Kind == ir.Real && b.Align > a.Align {
		return complexOf(b)
	}
	return plain(a)
}

func (s *scope) parenthesized(e *syntax.List) ir.Expr {
	if len(e.Items) == 1 {
		x := s.expr(e.Items[0])
		return &ir.Paren{Typed: s.typed(e, x.Type()), X: x}
	}
	if len(e.Items) != 2 {
		s.fail(e, "syntax error: parentheses must hold an expression or a complex constant")
	}
	re, im := s.expr(e.Items[0]), s.expr(e.Items[1])
	if !re.Type().IsArithmetic() || !im.Type().IsArithmetic() {
		return s.opaque(e, ir.UnknownType, "a constant of unknown kind", re, im)
	}
	part := commonType(re.Type(), im.Type())
	if part.Kind == ir.Integer {
		part = s.types.real
	}
	return &ir.Intrinsic{Typed: s.typed(e, complexOf(part)), Name: "cmplx", Args: []ir.Expr{convert(re, part), convert(im, part)}}
}

// location lowers LOC(x), which lets x be reached without its name.
func (s *scope) location(e, x syntax.Expr) ir.Expr {
	object := s.expr(x)
	// An overlap test leaves the arguments as private to the routine as they were.
	if name, ok := x.(*syntax.Name); !ok || !s.comparing || !s.lookup(name).is(dummy) {
		expose(object)
	}
	address := &ir.Type{Kind: ir.Pointer, Size: 8, Align: 8, Elem: object.Type()}
	return &ir.Convert{Typed: s.typed(e, ir.Int64), X: &ir.AddressOf{Typed: ir.Typed{Node: implied(object.At().Span), T: address}, X: object}}
}

// expose marks as reachable, and returns, the variable that e is a part of.
func expose(e ir.Expr) *ir.Var {
	if part, ok := e.(*ir.OpaqueExpr); ok && len(part.Operands) > 0 {
		return expose(part.Operands[0])
	}
	v := ir.LeadingVar(e)
	if v != nil && v.Storage != nil {
		v.Reachable = true
	}
	return v
}
