package fortran

import (
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers the uses of derived types in expressions: A%B, and structure constructors.

// member lowers the component e of an object.
func (s *scope) member(e *syntax.Component, object ir.Expr) ir.Expr {
	t, key := elementOf(object), e.Name.Key
	var f *ir.Field
	if c := s.definitionOf(t).component(key, s.owner.moduleName); c != nil {
		f = c.resolved()
	} else if t.Kind == ir.Complex && (key == "RE" || key == "IM") {
		f = s.complexPart(t, key)
	}
	switch {
	case f != nil:
		return &ir.Member{Typed: s.typed(e, s.memberType(f, object)), Base: object, Field: f}
	case key == "KIND" && t.IsScalar() || key == "LEN" && t.Kind == ir.Character:
		return &ir.Intrinsic{Typed: s.typed(e, s.types.integer), Name: strings.ToLower(key), Args: []ir.Expr{object}}
	}
	what := s.text(e) + ", which is no known component"
	if t.Kind == ir.Unknown {
		what = s.whyUnknown(object)
	}
	return &ir.OpaqueExpr{Typed: s.typed(e, ir.UnknownType), What: what, Function: "%", Operands: []ir.Expr{object}}
}

func (s *scope) memberType(f *ir.Field, object ir.Expr) *ir.Type {
	t := s.spellable(f.Type)
	if object.Type().Volatile || elementOf(object).Volatile {
		t = asVolatile(t)
	}
	if t.Kind == ir.Array {
		return t
	}
	return shaped(t, rankOf(object))
}

func asVolatile(t *ir.Type) *ir.Type {
	qualified := *t
	qualified.Volatile = true
	if t.Kind == ir.Array {
		qualified.Elem = asVolatile(t.Elem)
	}
	return &qualified
}

// partKey identifies the field for a part of the complex numbers of one kind.
type partKey struct {
	name, setting string
	size          int64
}

func (r *reader) complexPart(t *ir.Type, name string) *ir.Field {
	key := partKey{name, t.Setting, t.Size}
	if r.parts[key] == nil {
		r.parts[key] = &ir.Field{Name: strings.ToLower(name), Type: partOf(t)}
		if name == "IM" {
			r.parts[key].Offset = t.Size / 2
		}
	}
	return r.parts[key]
}

// structureConstructor lowers T(...), which names components by their order or by keywords.
func (s *scope) structureConstructor(e syntax.Expr, name *syntax.Name, d *derivedType, args []actual) ir.Expr {
	t := d.defined()
	if t == nil {
		return s.opaqueCall(e, ir.UnknownType, "a constructor of type "+s.text(name)+", which is not modelled", args)
	}
	t = spelled(t, inCaseOf(s.text(name), "TYPE")+"("+s.text(name)+")")
	value := &ir.Aggregate{Typed: s.typed(e, t), Offsets: []int64{}}
	what, isPlain := "a constructor of type "+s.text(name)+" that allocates, points or finalizes", true
	for i, arg := range args {
		var f *ir.Field
		if arg.keyword == "" && i < len(t.Fields) {
			f = t.Fields[i]
		} else if c := d.component(strings.ToUpper(arg.keyword), s.owner.moduleName); c != nil {
			f = c.field
		}
		if f == nil {
			return s.opaqueCall(e, t, what, args)
		}
		isPlain = isPlain && !f.Pointer && !f.Allocatable && !f.Type.Element().Deep && !t.RunsCode
		value.Items = append(value.Items, convert(arg.value, f.Type.Element()))
		value.Fields, value.Offsets = append(value.Fields, f), append(value.Offsets, f.Offset)
	}
	if !isPlain {
		return meaning(s.opaqueCall(e, t, what, args), value)
	}
	return value
}

// inCaseOf writes a keyword in lower case, unless a name of the source is in upper case.
func inCaseOf(name, keyword string) string {
	if name == strings.ToUpper(name) {
		return keyword
	}
	return strings.ToLower(keyword)
}
