package fortran

import (
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file reads type-bound procedures, and lowers the calls that go through an object.

// bindingTable holds a type's own bindings. Its ancestors have the inherited ones.
type bindingTable struct {
	bindings map[string]*binding
	// generics gives the keys of the specific bindings behind each generic one.
	generics map[string][]string
	finals   []string
}

type binding struct {
	home *scope
	// procedure is the key of the routine, or of the interface of a deferred binding.
	procedure           string
	isDeferred, isFinal bool
	// field stands for the binding where the object's dynamic type selects it.
	field *ir.Field
	passing
}

// passing says which dummy argument gets the object: none, the one with a key, or else the first.
type passing struct {
	noPass bool
	passed string
}

func passingOf(attribute *syntax.Attribute) passing {
	p := passing{noPass: attribute.Name == "NOPASS"}
	if items := itemsOf(attribute.List); len(items) > 0 {
		p.passed = syntax.Key(items[0])
	}
	return p
}

// position returns the index of the passed object among the dummies, or -1.
func (p passing) position(x *explicitInterface) int {
	switch {
	case p.noPass:
		return -1
	case p.passed == "" || x == nil:
		return 0
	}
	return x.position(p.passed)
}

// declareBindings reports whether the type has a final procedure or an assignment of its own.
func (d *derivedType) declareBindings() (runsCode bool) {
	d.bindings, d.generics = map[string]*binding{}, map[string][]string{}
	for _, stmt := range d.body.bindings {
		d.home.stmt = stmt
		switch shape := stmt.Shape.(type) {
		case *syntax.Declaration:
			d.declareSpecifics(shape)
		case *syntax.Generic:
			for _, name := range shape.Specifics {
				d.generics[shape.Name.Key] = append(d.generics[shape.Name.Key], name.Key)
			}
		case *syntax.Members:
			for _, member := range shape.Members {
				if member.Name != nil {
					d.finals = append(d.finals, member.Name.Key)
				}
			}
		}
	}
	return len(d.finals) > 0 || d.generics[assignmentKey] != nil
}

func (d *derivedType) declareSpecifics(declaration *syntax.Declaration) {
	for _, entity := range declaration.Entities {
		b := &binding{home: d.home, procedure: entity.Name.Key}
		b.field = &ir.Field{Name: d.home.text(entity.Name), Binding: true}
		b.field.Type = &ir.Type{Kind: ir.Function, Elem: ir.UnknownType}
		if model := itemsOf(declaration.Type.Params); len(model) > 0 {
			b.procedure, b.isDeferred = syntax.Key(model[0]), true
		} else if entity.Value != nil {
			b.procedure = syntax.Key(entity.Value)
		}
		for _, attribute := range declaration.Attributes {
			switch attribute.Name {
			case "PASS", "NOPASS":
				b.passing = passingOf(attribute)
			case "NON_OVERRIDABLE":
				b.isFinal = true
			}
		}
		d.bindings[entity.Name.Key] = b
	}
}

// markEscaping notes that the type's procedures have callers that do not name them.
func (d *derivedType) markEscaping() {
	if d.defined() == nil {
		d.declareBindings()
	}
	keys := slices.Clone(d.finals)
	for _, b := range d.bindings {
		keys = append(keys, b.procedure)
	}
	slices.Sort(keys)
	for _, key := range keys {
		if sym, _ := d.home.find(key); sym != nil {
			d.home.escaping[sym.home.symbolOf(sym)] = true
		}
	}
}

func (d *derivedType) binding(key string) *binding {
	for ; d != nil; d = d.parent {
		if b := d.bindings[key]; b != nil {
			return b
		}
	}
	return nil
}

// boundSpecifics returns what a binding's name, generic or not, may call through an object.
func (r *reader) boundSpecifics(object ir.Expr, key string) (list []*specific, isGeneric bool) {
	t := elementOf(object)
	d := r.definitionOf(t)
	if b := d.binding(key); b != nil {
		return []*specific{b.specific(object)}, false
	}
	var keys []string
	for level := d; level != nil; level = level.parent {
		keys = ir.AppendNew(keys, level.generics[key]...)
	}
	for _, key := range keys {
		if b := d.binding(key); b != nil {
			list = append(list, b.specific(object))
		} else {
			list = append(list, &specific{})
		}
	}
	return list, true
}

func (b *binding) specific(object ir.Expr) *specific {
	sp := specificNamed(b.home, b.procedure)
	sp.object, sp.passed = object, b.position(sp.explicitInterface)
	if b.isDeferred || elementOf(object).Polymorphic && !b.isFinal {
		sp.through = b.field
	}
	return sp
}

// boundCall lowers a call through a binding or a procedure pointer of an object, or returns nil if part is neither.
func (s *scope) boundCall(c *invocation, part *syntax.Component, object ir.Expr, list []syntax.Expr) ir.Expr {
	var specifics []*specific
	isGeneric := false
	switch pointer := s.definitionOf(elementOf(object)).component(part.Name.Key, s.owner.moduleName); {
	case pointer == nil:
		specifics, isGeneric = s.boundSpecifics(object, part.Name.Key)
	case pointer.sym != nil && pointer.sym.is(procedure):
		x := pointer.sym.subprogram().explicit()
		sp := &specific{explicitInterface: x, object: object, passed: pointer.position(x), through: pointer.field}
		specifics = []*specific{sp}
	}
	if len(specifics) == 0 {
		return nil
	}
	c.name, c.binding, c.args = part, s.text(part.Name), s.actuals(list, c.isFunction)
	chosen := specifics[0]
	if isGeneric {
		chosen, _ = s.choose(c, [][]*specific{specifics}, true)
	}
	if chosen != nil && chosen.explicitInterface != nil {
		if call := s.callOf(c, chosen); call != nil {
			return call
		}
	}
	what := "a call of " + s.text(part) + ", whose interface is not in sight or not certain"
	return s.opaqueCall(c.whole, c.unknownResult(), what, append([]actual{{value: object}}, c.args...))
}

// boundCallee returns the Callee of a call through an object.
func (s *scope) boundCallee(c *invocation, sp *specific, t *ir.Type) ir.Expr {
	typed := ir.Typed{Node: s.node(c.name), T: t}
	if c.operator != "" {
		typed.Node = unwritten(typed.Node)
	}
	switch {
	case sp.through != nil:
		return &ir.Member{Typed: typed, Base: sp.object, Field: sp.through}
	case sp.passed >= 0:
		typed.Node = unwritten(typed.Node) // the text holds the object too
		return &ir.RoutineRef{Typed: typed, Name: sp.sym.name, Symbol: sp.sym.home.symbolOf(sp.sym)}
	case !ir.HasEffects(sp.object):
		// Only the declared type of the object matters, and not its value or its subscripts.
		return &ir.RoutineRef{Typed: typed, Name: s.text(c.name), Symbol: sp.sym.home.symbolOf(sp.sym)}
	}
	// The calls in the object's subscripts must stay in the tree.
	return &ir.Member{Typed: typed, Base: sp.object, Field: &ir.Field{Name: c.binding, Type: t, Binding: true}}
}
