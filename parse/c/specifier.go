package c

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

// specifiers is what a declaration says before its first declarator.
type specifiers struct {
	t                                            *ir.Type
	typedef, extern, static, threadLocal, inline bool
	// align is what _Alignas asks for.
	align int64
}

func (l *lowerer) declarationSpecifiers(n *cc.DeclarationSpecifiers) (s specifiers) {
	var parts []*cc.TypeSpecifier
	var q qualifiers
	for ; n != nil; n = n.DeclarationSpecifiers {
		switch {
		case n.TypeSpecifier != nil:
			parts = append(parts, n.TypeSpecifier)
		case n.TypeQualifier != nil:
			q |= qualifier(n.TypeQualifier)
		case n.FunctionSpecifier != nil:
			s.inline = s.inline || n.FunctionSpecifier.Case == cc.FunctionSpecifierInline
		case n.AlignmentSpecifier != nil:
			s.align = max(s.align, l.alignment(n.AlignmentSpecifier))
		case n.StorageClassSpecifier != nil:
			s.addStorageClass(n.StorageClassSpecifier.Case)
		}
	}
	s.t = l.qualified(l.baseType(parts), q)
	return s
}

func (l *lowerer) alignment(n *cc.AlignmentSpecifier) int64 {
	if n.TypeName != nil {
		return l.typeName(n.TypeName).Align
	}
	bytes, _ := constantValue(n.ConstantExpression, l.value(n.ConstantExpression))
	return bytes
}

func (s *specifiers) addStorageClass(class cc.StorageClassSpecifierCase) {
	switch class {
	case cc.StorageClassSpecifierTypedef:
		s.typedef = true
	case cc.StorageClassSpecifierExtern:
		s.extern = true
	case cc.StorageClassSpecifierStatic:
		s.static = true
	case cc.StorageClassSpecifierThreadLocal:
		s.threadLocal = true
	}
}

func (l *lowerer) specifierQualifiers(n *cc.SpecifierQualifierList) *ir.Type {
	var parts []*cc.TypeSpecifier
	var q qualifiers
	for ; n != nil; n = n.SpecifierQualifierList {
		if n.TypeSpecifier != nil {
			parts = append(parts, n.TypeSpecifier)
		} else if n.TypeQualifier != nil {
			q |= qualifier(n.TypeQualifier)
		}
	}
	return l.qualified(l.baseType(parts), q)
}

func qualifier(n *cc.TypeQualifier) qualifiers {
	switch n.Case {
	case cc.TypeQualifierConst:
		return isConst
	case cc.TypeQualifierVolatile:
		return isVolatile
	case cc.TypeQualifierRestrict:
		return isRestrict
	case cc.TypeQualifierAtomic:
		return isAtomic
	}
	return 0
}

func qualifierList(n *cc.TypeQualifiers) (q qualifiers) {
	for ; n != nil; n = n.TypeQualifiers {
		q |= qualifier(n.TypeQualifier)
	}
	return q
}

func (l *lowerer) baseType(parts []*cc.TypeSpecifier) *ir.Type {
	if len(parts) == 0 {
		return l.intType
	}
	switch n := parts[0]; n.Case {
	case cc.TypeSpecifierStructOrUnion:
		return l.structType(n.StructOrUnionSpecifier)
	case cc.TypeSpecifierEnum:
		return l.enumType(n.EnumSpecifier)
	case cc.TypeSpecifierTypeName:
		e := l.lookup(l.word(l.at(n)))
		if e.local {
			return e.t
		}
		return l.spelled(e.t, l.spelling(parts))
	case cc.TypeSpecifierTypeofExpr:
		return l.unevaluatedExpr(n.ExpressionList).Type()
	case cc.TypeSpecifierTypeofType:
		return l.typeName(n.TypeName)
	case cc.TypeSpecifierAtomic:
		return l.qualified(l.typeName(n.AtomicTypeSpecifier.TypeName), isAtomic)
	}
	return l.spelled(l.keywordType(parts), l.spelling(parts))
}

func (l *lowerer) keywordType(parts []*cc.TypeSpecifier) *ir.Type {
	var count [cc.TypeSpecifierFloat64x + 1]int
	for _, n := range parts {
		count[n.Case]++
	}
	has := func(keywords ...cc.TypeSpecifierCase) bool {
		return slices.ContainsFunc(keywords, func(k cc.TypeSpecifierCase) bool { return count[k] > 0 })
	}
	kind, unsignedKind := cc.Int, cc.UInt
	switch {
	case has(cc.TypeSpecifierVoid):
		kind = cc.Void
	case has(cc.TypeSpecifierBool):
		kind = cc.Bool
	case has(cc.TypeSpecifierFloat, cc.TypeSpecifierFloat32):
		kind = cc.Float
	case slices.ContainsFunc(parts, func(n *cc.TypeSpecifier) bool { return l.word(l.at(n)) == "_Float128" }):
		kind = cc.Float128 // cc may have been shown long double
	case has(cc.TypeSpecifierDouble) && has(cc.TypeSpecifierLong), has(cc.TypeSpecifierFloat64x):
		kind = cc.LongDouble
	case has(cc.TypeSpecifierDouble, cc.TypeSpecifierFloat64, cc.TypeSpecifierFloat32x), len(parts) == 1 && has(cc.TypeSpecifierComplex):
		kind = cc.Double
	case has(cc.TypeSpecifierFloat16, cc.TypeSpecifierBFloat16):
		kind = cc.Float16
	case has(cc.TypeSpecifierFloat128, cc.TypeSpecifierFloat128x, cc.TypeSpecifierDecimal128):
		kind = cc.Float128
	case has(cc.TypeSpecifierDecimal32):
		kind = cc.Decimal32
	case has(cc.TypeSpecifierDecimal64):
		kind = cc.Decimal64
	case has(cc.TypeSpecifierChar) && has(cc.TypeSpecifierSigned):
		kind = cc.SChar
	case has(cc.TypeSpecifierChar):
		kind, unsignedKind = cc.Char, cc.UChar
	case has(cc.TypeSpecifierShort):
		kind, unsignedKind = cc.Short, cc.UShort
	case count[cc.TypeSpecifierLong] > 1:
		kind, unsignedKind = cc.LongLong, cc.ULongLong
		l.requires(1999, l.at(parts[0]))
	case has(cc.TypeSpecifierLong):
		kind, unsignedKind = cc.Long, cc.ULong
	case has(cc.TypeSpecifierInt128, cc.TypeSpecifierUint128):
		kind, unsignedKind = cc.Int128, cc.UInt128
	}
	if has(cc.TypeSpecifierUnsigned, cc.TypeSpecifierUint128) {
		kind = unsignedKind
	}
	if has(cc.TypeSpecifierComplex) {
		return l.complexOf(l.basic(kind))
	}
	return l.basic(kind)
}

// spelling joins one-word type specifiers, and restores each macro that stood for nothing else.
func (l *lowerer) spelling(parts []*cc.TypeSpecifier) string {
	places := make([]int, len(parts))
	for i, n := range parts {
		places[i] = l.at(n)
	}
	places = slices.Compact(places)
	var words []string
	for i := 0; i < len(places); i++ {
		first := i
		word := l.word(places[i])
		for last := first; last < len(places) && places[last]-places[first] == last-first; last++ {
			if macros := l.macrosSpanning(extent{places[first], places[last]}); len(macros) > 0 {
				word, i = macros[len(macros)-1].Name, last
			}
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (l *lowerer) lookupTag(tag string) *ir.Type {
	for s := l.scope; s != nil; s = s.outer {
		if t := s.tags[tag]; t != nil {
			return t
		}
	}
	return nil
}

func (l *lowerer) structType(n *cc.StructOrUnionSpecifier) *ir.Type {
	tag, defines := n.Token.SrcStr(), n.Case == cc.StructOrUnionSpecifierDef
	t := l.scope.tags[tag]
	if !defines {
		t = l.lookupTag(tag)
	}
	if t == nil {
		t = &ir.Type{Kind: ir.Struct, Union: n.StructOrUnion.Case == cc.StructOrUnionUnion}
		l.records[t] = &record{}
		if tag != "" {
			t.Spelling = l.word(l.at(n)) + " " + tag
			l.scope.hidesStruct = l.scope.hidesStruct || l.lookupTag(tag) != nil
			put(&l.scope.tags, tag, t)
		}
	}
	if r := l.records[t]; r == nil || defines && r.complete {
		l.fail(l.at(n), "the tag '%s' is already defined", tag)
	}
	if defines {
		l.defineStruct(t, n)
	}
	return t
}

// fields lists the members that can be named or initialized: all but padding bit-fields.
func (l *lowerer) fields(list *cc.StructDeclarationList) (fields []*ir.Field) {
	for ; list != nil; list = list.StructDeclarationList {
		n := list.StructDeclaration
		if n == nil || n.SpecifierQualifierList == nil {
			continue
		}
		base := l.specifierQualifiers(n.SpecifierQualifierList)
		isRecord := l.records[l.plain(base)] != nil
		if n.StructDeclaratorList == nil && isRecord && base.Spelling == "" {
			fields = append(fields, &ir.Field{Type: base})
		}
		for members := n.StructDeclaratorList; members != nil; members = members.StructDeclaratorList {
			if member := members.StructDeclarator.Declarator; member != nil {
				d, _ := l.attributed(base, member, extent{l.start(n), l.at(n.StructDeclaratorList) - 1})
				if l.hasOverlookedAlignment(members.StructDeclarator, d.at) {
					d.t = unmodelled(0, 1)
				}
				fields = append(fields, &ir.Field{Name: d.name, Type: d.t})
			}
		}
	}
	return fields
}
