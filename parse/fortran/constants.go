package fortran

import (
	"errors"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// maxWeight limits the nodes that folding a constant visits. Constants defined
// from each other twice over would otherwise take exponential time to fold.
const maxWeight = 200

func (s *scope) parameters(list []syntax.Expr) {
	for _, item := range list {
		named, ok := item.(*syntax.Named)
		if !ok {
			s.fail(item, "PARAMETER needs a list of NAME = value")
		}
		s.define(s.local(named.Name), named.Name, named.Value)
	}
}

// define makes sym a named constant. Only an enumerator may lack a definition.
func (s *scope) define(sym *symbol, name *syntax.Name, definition syntax.Expr) {
	if sym.is(constant | dummy | result | inCommon | procedure | pointee) {
		s.fail(name, "%s cannot be made a PARAMETER", sym.name)
	}
	var value ir.Expr = s.impliedInt(s.enumerator, s.node(name).Span)
	s.folding, s.configurable = true, s.stmt.Source != s.file.Source || s.stmt.HasMacro(name.From, name.To)
	if definition != nil {
		value = s.expr(definition)
		s.configurable = s.configurable || s.stmt.HasMacro(definition.Where().From, definition.Where().To)
	} else if !strings.HasPrefix(s.stmt.Code, "ENUMERATOR") {
		s.fail(name, "PARAMETER %s needs a value", sym.name)
	}
	s.folding = false
	if sym.is(used) && ir.Mentions(value, sym.v) && isOnlyInquiredOf(sym.v, value) {
		value = s.opaque(definition, value.Type(), "an inquiry about the constant itself") // as in TINY(X)
	}
	if !isConstant(value, true) || sym.is(used) && ir.Mentions(value, sym.v) {
		s.fail(name, "the value of PARAMETER %s is not constant", sym.name)
	}
	sym.attrs |= constant
	v := sym.variable()
	if v.Type.Kind == ir.Character && v.Type.Len == nil {
		v.Type = spelled(s.characterOf(value.Type().Size), v.Type.Spelling)
	}
	if len(v.Type.Dims) == 1 && v.Type.Dims[0].Upper == nil && value.Type().Size > 0 && v.Type.Elem.Size > 0 {
		v.Type = withImpliedShape(v.Type, value.Type())
	}
	v.Storage, v.Value, v.Configurable = nil, s.lighten(v, convert(value, v.Type.Element())), s.configurable
	if number, ok := ir.IntValue(v.Value); ok {
		s.enumerator = number + 1
	}
}

// isOnlyInquiredOf reports whether e uses v only in the arguments of intrinsics.
func isOnlyInquiredOf(v *ir.Var, e ir.Expr) bool {
	only := true
	ir.Inspect(e, func(x ir.Expr) bool {
		only = only && ir.VarOf(x) != v
		return !ir.Is[*ir.Intrinsic](x) && !ir.Is[*ir.OpaqueExpr](x)
	})
	return only
}

// withImpliedShape gives the constant X(*) the extent of its value.
func withImpliedShape(t, value *ir.Type) *ir.Type {
	if value.Kind != ir.Array || t.Dims[0].Lower == nil {
		return t
	}
	count, sized := value.Size/max(value.Elem.Size, 1), *t
	sized.Size = count * t.Elem.Size
	sized.Dims = []ir.Dim{{Lower: t.Dims[0].Lower, Upper: ir.Offset(t.Dims[0].Lower, count-1)}}
	return &sized
}

// lighten returns the definition of v, folded or made opaque if it is too heavy.
func (s *scope) lighten(v *ir.Var, value ir.Expr) ir.Expr {
	weight := 0
	ir.Inspect(value, func(e ir.Expr) bool {
		if ref, ok := e.(*ir.Ref); ok {
			weight += s.weights[ref.Var]
		}
		weight++
		return true
	})
	if weight <= maxWeight || value.Type().Kind == ir.Array {
		s.weights[v] = min(weight, maxWeight)
		return value
	}
	typed := ir.Typed{Node: implied(value.At().Span), T: value.Type()}
	if number, ok := ir.IntValue(value); ok {
		return &ir.IntConst{Typed: typed, Value: number}
	}
	if typed.T.Kind == ir.Integer {
		return &ir.OpaqueExpr{Typed: typed, What: "a long constant expression"}
	}
	return value
}

// isConstant reports whether e reads no variable. A lenient check lets pass
// what is not modelled, and intrinsics, which may be inquiries.
func isConstant(e ir.Expr, lenient bool) bool {
	constant := true
	ir.Inspect(e, func(x ir.Expr) bool {
		switch x := x.(type) {
		case *ir.Ref:
			constant = constant && (x.Var.Storage == nil || lenient && x.T.Kind == ir.Unknown)
		case *ir.Call:
			constant = constant && lenient
			return false
		case *ir.OpaqueExpr:
			constant = constant && lenient
			return false
		case *ir.Intrinsic, *ir.ImpliedDo:
			return !lenient
		}
		return constant
	})
	return constant
}

// macroConstant turns value, if it is the whole of a macro, into a named constant.
func (s *scope) macroConstant(e syntax.Expr, value ir.Expr) ir.Expr {
	macro := s.stmt.Macro(e.Where().From, e.Where().To)
	if macro == nil || value.Type().Kind == ir.Array || !isConstant(value, false) {
		return value
	}
	owner, node := s.owner, s.node(e)
	v := owner.macros[macro]
	if v == nil || !sameValue(v.Value, value) {
		value.At().Origin = ir.Expanded
		v = &ir.Var{Name: macro.Name, Type: value.Type(), Decl: node.Span, Configurable: true}
		v.Value = s.lighten(v, value)
		owner.macros[macro], owner.macroOrder = v, append(owner.macroOrder, v)
	}
	s.configurable = true
	ref := &ir.Ref{Typed: ir.Typed{Node: node, T: v.Type}, Var: v}
	if _, isBare := e.(*syntax.Operation); isBare {
		// The name of a macro such as 2+3 needs parentheses wherever it is moved.
		return &ir.Paren{Typed: ir.Typed{Node: implied(node.Span), T: v.Type}, X: ref}
	}
	return ref
}

// sameValue guards against a macro whose body uses one that has been redefined.
func sameValue(a, b ir.Expr) bool {
	x, _ := ir.IntValue(a)
	y, _ := ir.IntValue(b)
	if a, ok := a.(*ir.RealConst); ok {
		b, ok := b.(*ir.RealConst)
		return ok && a.Digits == b.Digits && ir.SameScalar(a.T, b.T)
	}
	return x == y && ir.SameScalar(a.Type(), b.Type())
}

func (s *scope) literal(e *syntax.Literal) ir.Expr {
	code, text := s.code(e), s.text(e)
	switch e.Token {
	case syntax.StringToken:
		opening := strings.IndexAny(text, `'"`)
		if opening > 0 && s.suffixType(e.From, e.From+opening-1, ir.Character).Kind == ir.Unknown {
			return s.opaque(e, ir.UnknownType, "a string of wide characters")
		}
		text = text[opening:]
		quote := text[:1]
		value := strings.ReplaceAll(text[1:len(text)-1], quote+quote, quote)
		return &ir.StringConst{Typed: s.typed(e, s.characterOf(int64(len(value)))), Value: value}
	case syntax.HollerithToken:
		value := strings.TrimLeft(text, "0123456789")[1:]
		return &ir.StringConst{Typed: s.typed(e, s.characterOf(int64(len(value)))), Value: value, Hollerith: true}
	case syntax.BOZToken:
		return s.boz(e, strings.ToUpper(text))
	case syntax.RealToken:
		return s.realLiteral(e, code)
	case syntax.LogicalToken:
		t := s.literalType(e, s.types.logical)
		if strings.HasPrefix(code, ".T") {
			return s.known(e, t, &ir.IntConst{Typed: s.typed(e, t), Value: 1})
		}
		return s.known(e, t, &ir.IntConst{Typed: s.typed(e, t)})
	}
	digits, _, hasKind := strings.Cut(code, "_")
	t := s.literalType(e, s.types.integer)
	value, err := strconv.ParseInt(digits, 10, 64)
	switch {
	case err != nil && !hasKind:
		s.fail(e, "this integer is too big")
	case err != nil:
		return s.opaque(e, t, "a 128-bit constant")
	case t.Kind == ir.Integer && !t.Holds(value):
		t = ir.Int64
	}
	return s.known(e, t, &ir.IntConst{Typed: s.typed(e, t), Value: value})
}

// known returns value, unless its type could not be found.
func (s *scope) known(e syntax.Expr, t *ir.Type, value ir.Expr) ir.Expr {
	if t.Kind == ir.Unknown {
		return s.opaque(e, t, "a constant of unknown kind")
	}
	return value
}

// literalType applies a suffix such as _8 or _WP.
func (s *scope) literalType(e *syntax.Literal, usual *ir.Type) *ir.Type {
	_, kind, found := strings.Cut(s.code(e), "_")
	if !found {
		return usual
	}
	return s.suffixType(e.To-len(kind), e.To, usual.Kind)
}

// suffixType returns the type whose kind a part of a literal gives, as a number or a name.
func (s *scope) suffixType(from, to int, family ir.Kind) *ir.Type {
	extent := syntax.Extent{From: from, To: to}
	kind := s.code(extent)
	if number, err := strconv.ParseInt(kind, 10, 64); err == nil || kind == "" || kind[0] <= '9' {
		return scalar(family, number)
	}
	return s.kindType(family, &syntax.Name{Extent: extent, Key: kind})
}

func (s *scope) realLiteral(e *syntax.Literal, code string) ir.Expr {
	digits, _, _ := strings.Cut(code, "_")
	t := s.types.real
	if i := strings.IndexAny(digits, "EDQ"); i >= 0 {
		switch digits[i] {
		case 'D':
			t = s.types.double
		case 'Q':
			t = scalar(ir.Real, 16)
		}
		digits = digits[:i] + "e" + digits[i+1:]
	}
	t = s.literalType(e, t)
	return s.known(e, t, &ir.RealConst{Typed: s.typed(e, t), Digits: digits})
}

// boz reads Z'FF' or 'FF'Z as an integer with those bits.
func (s *scope) boz(e *syntax.Literal, text string) ir.Expr {
	letter, quoted := text[0], text[1:]
	if letter == '\'' || letter == '"' {
		letter, quoted = text[len(text)-1], text[:len(text)-1]
	}
	base := map[byte]int{'B': 2, 'O': 8, 'Z': 16, 'X': 16}[letter]
	bits, err := strconv.ParseUint(strings.ReplaceAll(quoted[1:len(quoted)-1], " ", ""), base, 64)
	if errors.Is(err, strconv.ErrRange) {
		return s.opaque(e, ir.UnknownType, "a 128-bit constant")
	} else if err != nil {
		s.fail(e, "this constant has a digit that is not of base %d", base)
	}
	value := s.impliedInt(int64(bits), ir.Span{})
	value.Node = s.node(e)
	return value
}

func isBOZ(e syntax.Expr) bool {
	literal, ok := e.(*syntax.Literal)
	return ok && literal.Token == syntax.BOZToken
}

// fromBits gives the bits of a BOZ constant a floating-point type.
func fromBits(bits ir.Expr, t *ir.Type, node ir.Node) ir.Expr {
	return &ir.OpaqueExpr{Typed: ir.Typed{Node: node, T: t}, What: "a bit pattern", Operands: []ir.Expr{bits},
		Meaning: &ir.Intrinsic{Typed: ir.Typed{Node: node, T: t}, Name: "transfer", Spelling: "TRANSFER", Args: []ir.Expr{convert(bits, scalar(ir.Integer, min(t.Size, 8)))}}}
}
