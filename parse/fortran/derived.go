package fortran

import (
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file turns the definition of a derived type into an [ir.Struct], laid out as gfortran does.

// The sizes of what stands for an allocatable or a pointer component.
const (
	addressBytes = 8
	// An array's descriptor has a header, and three numbers for each dimension.
	descriptorBytes, dimensionBytes = 40, 24
)

// derivedType is a definition, which is read when it is first needed.
type derivedType struct {
	name, symbol string
	home         *scope
	opening      *syntax.Statement
	body         *typeBody

	isTried, isOpen bool
	// t is nil for a type that is not modelled.
	t      *ir.Type
	parent *derivedType
	// bytes is the true size, which may be 0, and size the estimate that places local variables.
	bytes int64
	size  bulk
	// isSequence marks SEQUENCE and BIND(C), under which two definitions may be of one type.
	isSequence bool
	// components holds the type's own and its parent component, by key.
	components map[string]*component
	bindingTable
}

type component struct {
	field *ir.Field
	sym   *symbol
	// isPending is set until the type behind a pointer is needed, which may be this one, or lead to more modules.
	isPending bool
	// passing is that of a procedure pointer.
	passing
}

func (s *scope) declareType(m *syntax.Members) {
	name := m.Members[0].Name
	d := &derivedType{name: name.Key, home: s, opening: s.stmt, body: s.unit.types[s.stmt]}
	d.symbol = "__" + s.owner.link + "_TYPE_" + strings.ToLower(name.Key)
	if s.derived[d.symbol] != nil {
		d.symbol += "." + strconv.Itoa(len(s.derived))
	}
	s.derived[d.symbol] = d
	s.declareGeneric(name).derived = d
	for _, attribute := range m.Attributes {
		if attribute.Name == "PUBLIC" || attribute.Name == "PRIVATE" {
			s.owner.access[name.Key] = attribute.Name == "PUBLIC"
		}
	}
	if s.reader == s.main {
		s.postpone(d.markEscaping)
	}
}

// typeNamed returns the definition that a name stands for, or nil.
func (s *scope) typeNamed(key string) *derivedType {
	for ; s != nil; s = s.parent {
		// The search for all of a generic name's meanings would read every module that is used.
		for _, name := range s.byName[key] {
			if sym, _ := s.exportOf(name.use, name.remote); sym != nil && sym.derived != nil {
				return sym.derived
			}
		}
		// A generic name may hide a host's type, and still extend its constructor.
		if sym, d := s.own(key); sym != nil && sym.derived != nil {
			return sym.derived
		} else if d == fullDoubt || sym != nil && sym.is(foreign|partial) {
			return nil
		}
	}
	return nil
}

// defined returns the type, or nil if it is not modelled or is still being defined.
func (d *derivedType) defined() *ir.Type {
	if d == nil {
		return nil
	}
	if !d.isTried {
		d.isTried, d.isOpen = true, true
		d.home.attempt(d.opening, d.define)
		d.isOpen = false
	}
	return d.t
}

func (d *derivedType) define() {
	s, t := d.home, &ir.Type{Kind: ir.Struct, Align: 1, Symbol: d.symbol}
	m := d.opening.Shape.(*syntax.Members)
	if m.Members[0].Dims != nil {
		return // it has parameters
	}
	d.components = map[string]*component{}
	for _, attribute := range m.Attributes {
		d.isSequence = d.isSequence || attribute.Name == "BIND"
		if attribute.Name == "EXTENDS" && !d.extend(t, itemsOf(attribute.List)) {
			return
		}
	}
	t.Definition = &ir.Definition{}
	privateTo, lengths := "", []*ir.Field{}
	for _, stmt := range d.body.components {
		s.stmt = stmt
		switch stmt.Keyword {
		case "SEQUENCE":
			d.isSequence = true
		case "PRIVATE":
			privateTo = s.owner.moduleName
		case syntax.DeclarationKeyword:
			for _, c := range d.declareComponents(stmt.Shape.(*syntax.Declaration), privateTo) {
				d.place(t, c)
				if c.sym.hasDeferredLength() {
					lengths = append(lengths, c.field)
				}
			}
		}
	}
	for _, f := range lengths {
		f.LengthOffset = d.reserve(t, addressBytes, addressBytes)
	}
	d.bytes = roundUp(d.bytes, t.Align)
	t.Size = max(d.bytes, 1)
	t.RunsCode = d.declareBindings() || t.RunsCode
	d.size.isActive = t.RunsCode || t.Deep || t.Initialized
	d.t = t
}

// extend starts t with the components of its parent, and reports whether those are known.
func (d *derivedType) extend(t *ir.Type, parents []syntax.Expr) bool {
	if len(parents) != 1 {
		return false
	}
	key := syntax.Key(parents[0])
	d.parent = d.home.typeNamed(key)
	parent := d.parent.defined()
	if parent == nil {
		return false
	}
	*t = *parent
	t.Symbol, t.Fields = d.symbol, slices.Clone(parent.Fields)
	t.Ancestors = append([]string{parent.Symbol}, parent.Ancestors...)
	d.bytes, d.size = d.parent.bytes, d.parent.size
	d.components[key] = &component{field: &ir.Field{Name: d.home.text(parents[0]), Type: parent}}
	return true
}

// declareComponents keeps the names out of the scope, where they may mean something else.
func (d *derivedType) declareComponents(declaration *syntax.Declaration, privateTo string) (list []*component) {
	s := d.home
	declared := s.declaredType(declaration.Type)
	for _, entity := range declaration.Entities {
		sym := &symbol{key: entity.Name.Key, name: s.text(entity.Name), decl: s.node(entity.Name).Span, home: s}
		sym.declared = s.resize(declared, entity.Length)
		c := &component{sym: sym, field: &ir.Field{Name: sym.name, PrivateTo: privateTo}}
		for _, attribute := range declaration.Attributes {
			switch attribute.Name {
			case "PUBLIC":
				c.field.PrivateTo = ""
			case "PRIVATE":
				c.field.PrivateTo = s.owner.moduleName
			case "PASS", "NOPASS":
				c.passing = passingOf(attribute)
			default:
				s.attribute(sym, attribute.Name, attribute.List)
			}
		}
		s.setDims(sym, entity.Dims)
		if entity.Codims != nil {
			sym.attrs |= coarray
		}
		if declaration.Type.Name == "PROCEDURE" {
			s.procedureLike(sym, itemsOf(declaration.Type.Params))
		}
		d.typeComponent(c)
		c.field.Init = s.defaultValue(c.field, entity)
		d.components[sym.key] = c
		list = append(list, c)
	}
	return list
}

func (d *derivedType) typeComponent(c *component) {
	f, sym := c.field, c.sym
	f.Allocatable, f.Pointer, f.Contiguous = sym.is(allocatable), sym.is(pointer), sym.is(contiguous)
	if rule := sym.declared; rule != nil && rule.derived != "" && !sym.is(procedure) {
		c.isPending = f.Pointer || f.Allocatable && d.home.typeNamed(rule.derived).isBeingDefined()
	}
	if !c.isPending {
		f.Type = d.home.portable(sym.fullType())
	} else if f.Type = ir.UnknownType; sym.dims != nil {
		f.Type = shaped(ir.UnknownType, len(sym.dims.items))
	}
}

func (d *derivedType) isBeingDefined() bool { return d != nil && d.isOpen }

// resolved returns the field with its whole type.
func (c *component) resolved() *ir.Field {
	if s := c.sym; c.isPending {
		c.isPending = false
		s.home.attempt(s.declared.stmt, func() { c.field.Type = s.home.portable(s.fullType()) })
	}
	return c.field
}

func (s *scope) defaultValue(f *ir.Field, entity *syntax.Entity) ir.Expr {
	switch {
	case entity.Data != nil:
		return s.opaque(entity.Name, f.Type, "a default value between slashes")
	case entity.Value == nil:
		return nil
	case isNull(entity.Value):
		return &ir.Intrinsic{Typed: s.typed(entity.Value, f.Type), Name: "null", Spelling: "NULL"}
	case isBOZ(entity.Value) && f.Type.Element().IsFloat():
		return fromBits(s.expr(entity.Value), f.Type.Element(), s.node(entity.Value))
	}
	return convert(s.expr(entity.Value), f.Type.Element())
}

func isNull(e syntax.Expr) bool {
	call, ok := e.(*syntax.Apply)
	return ok && syntax.Key(call.Base) == "NULL"
}

// place adds a component to t, with what it makes of the whole.
func (d *derivedType) place(t *ir.Type, c *component) {
	f, sym := c.field, c.sym
	elem, size := f.Type.Element(), sym.componentBulk(f.Type)
	bytes, align := f.Type.Size, f.Type.Align
	switch {
	case f.Allocatable || f.Pointer:
		bytes, align = sym.descriptorSize(), addressBytes
	case bytes == 0 && size.bytes > 0:
		// Any size keeps the components apart.
		bytes, align = int64(min(size.bytes, 1<<40)), addressBytes
		t.KindUnseen = true
	}
	f.Offset = d.reserve(t, bytes, align)
	t.Fields = append(t.Fields, f)
	d.size.bytes += size.bytes
	d.size.unseen = d.size.unseen || size.unseen
	t.Initialized = t.Initialized || f.Init != nil
	if t.KindUnseen || !f.Allocatable && !f.Pointer && mayBeResized(f.Type) {
		t.Setting = "TYPE=" + d.symbol
	}
	if f.Pointer {
		return
	}
	isItself := c.isPending && !sym.declared.isClass && d.home.typeNamed(sym.declared.derived) == d
	isUnseen := elem.Kind == ir.Unknown && sym.declared.derived != "" && !isItself
	t.RunsCode = t.RunsCode || elem.RunsCode || isUnseen || sym.is(coarray)
	t.Deep = t.Deep || elem.Deep || f.Allocatable
	t.Initialized = t.Initialized || elem.Initialized
	t.KindUnseen = t.KindUnseen || elem.KindUnseen
}

// mayBeResized reports whether an edit to another file, or a macro, may give t another size.
func mayBeResized(t *ir.Type) bool {
	isConfigurable := func(e ir.Expr) bool { return ir.Contains(e, ir.IsConfigurable) }
	varies := func(d ir.Dim) bool { return isConfigurable(d.Lower) || isConfigurable(d.Upper) }
	return t.Element().Setting != "" || isConfigurable(t.Element().Len) || slices.ContainsFunc(t.Dims, varies)
}

// reserve returns the offset of that many more bytes.
func (d *derivedType) reserve(t *ir.Type, bytes, align int64) int64 {
	offset := roundUp(d.bytes, max(align, 1))
	d.bytes, t.Align = min(offset+bytes, 1<<60), max(t.Align, align)
	return offset
}

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }

func (sym *symbol) descriptorSize() int64 {
	bytes := int64(addressBytes)
	if sym.dims != nil {
		bytes = descriptorBytes + dimensionBytes*int64(len(sym.dims.items))
	}
	if rule := sym.declared; rule != nil && rule.isClass {
		bytes += addressBytes // the table of its dynamic type
		if rule.derived == "" {
			bytes += addressBytes // the length, if it is a string
		}
	}
	return bytes
}

// hasDeferredLength holds for CHARACTER(:).
func (sym *symbol) hasDeferredLength() bool {
	if sym.declared == nil || sym.declared.length == nil {
		return false
	}
	_, isColon := sym.declared.length.items[0].(*syntax.Range)
	return isColon
}

// component finds a component of the type or of an ancestor, that a module may name.
func (d *derivedType) component(key, module string) *component {
	for ; d != nil; d = d.parent {
		if c := d.components[key]; c != nil && (c.field.PrivateTo == "" || c.field.PrivateTo == module) {
			return c
		}
	}
	return nil
}

// definitionOf returns the definition of a record's type, or nil.
func (r *reader) definitionOf(t *ir.Type) *derivedType {
	if t.Kind != ir.Struct {
		return nil
	}
	return r.derived[t.Symbol]
}
