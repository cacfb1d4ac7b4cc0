package c

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

// cc lays out structs. This file finds those that it may get wrong, and makes them
// types that are not modelled: loops that use one stay, and the back end refuses it.

// modeSizes gives the bytes of the scalar modes of the attribute mode.
var modeSizes = map[string]int64{
	"QI": 1, "byte": 1, "HI": 2, "SI": 4, "SF": 4, "DI": 8, "DF": 8, "word": 8, "pointer": 8, "TI": 16,
}

// retyped applies the attributes that make of base a type that is not modelled.
// Declared is cc's type for the whole declarator.
func retyped(base *ir.Type, found attributes, declared cc.Type) *ir.Type {
	switch {
	case found.has("vector_size"):
		size := innermost(declared).Size()
		return unmodelled(size, size)
	case found.changeType():
		size := modeSizes[strings.Trim(found["mode"], "_")]
		return unmodelled(size, max(size, 1))
	case found.has("may_alias"):
		return unmodelled(base.Size, base.Align)
	}
	return base
}

func innermost(t cc.Type) cc.Type {
	switch t := t.(type) {
	case *cc.ArrayType:
		return innermost(t.Elem())
	case *cc.PointerType:
		return innermost(t.Elem())
	case *cc.FunctionType:
		return innermost(t.Result())
	}
	return t
}

// noteLayoutPragma follows the pragmas, other than pack, that change the structs below them.
func (s *stream) noteLayoutPragma(first int) {
	if slices.Contains([]string{"scalar_storage_order", "ms_struct", "options", "align"}, s.word(first+1)) {
		s.layoutPragmas = append(s.layoutPragmas, first)
	}
}

// hasForeignLayout reports whether an attribute or a pragma asks for rules that cc lacks.
func (s *stream) hasForeignLayout(keyword, open int) bool {
	active := map[string]bool{}
	for _, first := range s.layoutPragmas {
		if first < s.partner(open) {
			setting := s.word(s.partner(first) - 1)
			active[s.word(first+1)] = setting != "default" && setting != "off"
		}
	}
	for _, isActive := range active {
		if isActive {
			return true
		}
	}
	return s.tagAttributes(keyword, open).has("ms_struct", "scalar_storage_order", "copy")
}

// hasOverlookedAlignment reports whether a member is aligned where cc does not look: after a *, or as a bit-field.
func (s *stream) hasOverlookedAlignment(member *cc.StructDeclarator, name int) bool {
	looked := extent{s.at(member), name}
	if member.ConstantExpression != nil {
		looked.last = s.seek(name, ",;")
	}
	return s.attributesIn(looked).has("aligned")
}

// place gives our fields the places that cc has worked out. It fails if cc took one for another size or alignment.
func place(fields []*ir.Field, checked cc.Type) (agrees bool) {
	layout := checked.(interface{ FieldByIndex(int) *cc.Field })
	next := 0
	for i := 0; next < len(fields); i++ {
		placed, field := layout.FieldByIndex(i), fields[next]
		if placed.Name() != field.Name || placed.IsBitfield() && field.Name == "" {
			continue
		}
		isMisaligned := field.Type.Element().Kind == ir.Unknown && field.Type.Align > int64(placed.Type().Align())
		if isMisaligned || field.Type.Size != max(placed.Type().Size(), 0) {
			return false
		}
		field.Offset = placed.Offset()
		if placed.IsBitfield() {
			field.Bits, field.BitOffset = int(placed.ValueBits()), placed.OffsetBits()
		}
		next++
	}
	return true
}

func (l *lowerer) defineStruct(t *ir.Type, n *cc.StructOrUnionSpecifier) {
	l.descend(n)
	fields := l.fields(n.StructDeclarationList)
	l.depth--
	r := l.records[t]
	r.complete = true
	r.local = l.function != nil
	isKnown := place(fields, n.Type()) && !l.hasForeignLayout(l.at(n), l.at(n.Token2))
	if isKnown && t.Spelling != "" {
		l.nameMembers(t, fields)
	}
	for _, t := range append(r.copies, t) {
		if isKnown {
			t.Fields, t.Size, t.Align = fields, max(n.Type().Size(), 0), int64(n.Type().Align())
		} else {
			t.Kind, t.Volatile, t.Align = ir.Unknown, true, 1
		}
	}
}
