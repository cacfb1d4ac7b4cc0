package c

import (
	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

// cc does not know packed enums, but it takes C23's "enum e : unsigned char {". So it is
// shown the usual type of one. If the constants need another, the file is read again.

// enumKinds are the types that an enum may have, from the smallest up.
var enumKinds = []struct {
	kind cc.Kind
	name string
}{
	{cc.UChar, "unsigned char"}, {cc.SChar, "signed char"}, {cc.UShort, "unsigned short"}, {cc.Short, "short"},
	{cc.UInt, "unsigned"}, {cc.Int, "int"}, {cc.ULong, "unsigned long"}, {cc.Long, "long"},
}

// noteEnum looks ahead from the keyword enum, before cc is shown the rest.
func (s *stream) noteEnum(keyword int) {
	open := s.pastAttributes(keyword + 1)
	if s.word(open) != "{" && s.word(open) != ":" {
		open = s.pastAttributes(open + 1)
	}
	if s.word(open) != "{" {
		return
	}
	s.enumEnds[s.partner(open)] = true
	if s.shortEnums || s.tagAttributes(keyword, open).has("packed") {
		s.isApproximate = true
		if s.enumBases[open] == "" {
			s.enumBases[open] = enumKinds[0].name
		}
	}
}

// isEnumAttribute reports whether the attribute at i belongs to an enum, rather than to what is declared with it.
func (s *stream) isEnumAttribute(i int) bool {
	for {
		previous, ok := s.attributeStarts[i-1]
		if !ok {
			return s.word(i-1) == "enum" || s.enumEnds[i-1]
		}
		i = previous
	}
}

func (l *lowerer) enumType(n *cc.EnumSpecifier) *ir.Type {
	tag := n.Token2.SrcStr()
	if n.Case == cc.EnumSpecifierTag {
		if t := l.lookupTag(tag); t != nil {
			return t
		}
		return ir.UnknownType // declared ahead of its constants, and so of its size
	}
	open := l.at(n.Token3)
	found := l.tagAttributes(l.at(n), open)
	constants := l.enumerators(n.EnumeratorList, l.isSwitchable(extent{open, l.partner(open)}))
	var t *ir.Type
	switch {
	case found.has("aligned") || found.changeType():
		t = unmodelled(0, 1)
	case n.EnumTypeSpecifier != nil && l.enumBases[open] == "":
		t = l.specifierQualifiers(n.EnumTypeSpecifier.SpecifierQualifierList)
	default:
		t = l.typeHolding(constants, l.shortEnums || found.has("packed"), n)
	}
	for _, v := range constants {
		if v.Type != l.intType && t.Kind == ir.Integer {
			v.Type, v.Value = t, l.convert(v.Value, t)
		}
	}
	t = new(*t)
	t.Enumeration = true
	if tag != "" {
		t = l.spelled(t, "enum "+tag)
		put(&l.scope.tags, tag, t)
	}
	return t
}

// typeHolding returns the first of enumKinds that holds the constants, and sees to it that cc agrees.
func (l *lowerer) typeHolding(constants []*ir.Var, packed bool, n *cc.EnumSpecifier) *ir.Type {
	var least, most int64
	for _, v := range constants {
		value, known := l.enumValues[v]
		if !known {
			return unmodelled(0, 1)
		}
		if value < 0 && v.Type.Unsigned {
			return l.basic(cc.ULong)
		}
		least, most = min(least, value), max(most, value)
	}
	for _, candidate := range enumKinds {
		t := l.basic(candidate.kind)
		if !t.Holds(least) || !t.Holds(most) || t.Size < l.intType.Size && !packed {
			continue
		}
		if n.Type().(*cc.EnumType).UnderlyingType().Kind() != candidate.kind {
			l.enumBases[l.at(n.Token3)] = candidate.name
		}
		return t
	}
	return l.basic(cc.Long)
}

// enumerators binds the constants. They are switchable if another header or macro may renumber them.
func (l *lowerer) enumerators(list *cc.EnumeratorList, switchable bool) (constants []*ir.Var) {
	// origin is the last explicit value, and distance counts the constants since.
	var origin ir.Expr
	start, known := int64(0), true
	for distance := int64(0); list != nil; list, distance = list.EnumeratorList, distance+1 {
		n := list.Enumerator
		if n.ConstantExpression != nil {
			origin, distance = l.value(n.ConstantExpression), 0
			start, known = constantValue(n.ConstantExpression, origin)
		}
		at, value := l.at(n), start+distance
		node := l.node(extent{at, at})
		v := &ir.Var{Name: l.word(at), Type: l.intType, Decl: node.Span, Configurable: switchable}
		if origin != nil && origin.Type().Unsigned && start < 0 {
			v.Type = l.basic(cc.ULong)
		} else if !v.Type.Holds(value) {
			v.Type = l.basic(cc.Long)
		}
		v.Value = &ir.IntConst{Typed: typed(implied(node), v.Type), Value: value}
		if origin != nil && (!known || ir.IsConfigurable(origin)) {
			v.Value, v.Configurable = l.convert(origin, v.Type), true
			if distance > 0 {
				v.Value = l.arithmetic(implied(node), ir.Add, v.Value, l.integer(node, distance))
			}
		}
		if known {
			l.enumValues[v] = value
		}
		l.bind(v.Name, &entity{variable: v})
		constants = append(constants, v)
	}
	return constants
}
