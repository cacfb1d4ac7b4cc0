package fortran

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// types holds the default kinds.
type types struct {
	integer, logical, real, double *ir.Type
}

func newTypes(options Options) *types {
	t := &types{ir.Int32, ir.Bool, scalar(ir.Real, 4), ir.Float64}
	if options.DefaultInteger8 {
		t.integer, t.logical = ir.Int64, scalar(ir.Logical, 8)
	}
	if options.DefaultReal8 {
		if t.real = ir.Float64; !options.DefaultDouble8 {
			t.double = scalar(ir.Real, 16)
		}
	}
	return t
}

// scalar returns the type of a kind number, which is the size of a number or
// of half a complex one. The 80-bit reals and wide characters are Unknown.
func scalar(kind ir.Kind, number int64) *ir.Type {
	t := &ir.Type{Kind: kind, Size: number, Align: number}
	switch {
	case kind == ir.Character && number == 1:
	case kind == ir.Character || !slices.Contains([]int64{1, 2, 4, 8, 16}, number):
		return ir.UnknownType
	case kind == ir.Complex:
		t.Size *= 2
	}
	return t
}

func complexOf(t *ir.Type) *ir.Type { return ofSameKind(ir.Complex, t) }
func partOf(t *ir.Type) *ir.Type    { return ofSameKind(ir.Real, t) }

func ofSameKind(family ir.Kind, model *ir.Type) *ir.Type {
	t := scalar(family, model.Align)
	if t.Kind != ir.Unknown && (model.KindSymbol != "" || model.KindUnseen) {
		t.KindSymbol, t.KindUnseen, t.Setting = model.KindSymbol, model.KindUnseen, model.Setting
	}
	return t
}

func (s *scope) characterOf(length int64) *ir.Type {
	length = max(length, 0)
	return &ir.Type{Kind: ir.Character, Size: length, Align: 1, Len: s.impliedInt(length, ir.Span{})}
}

// someCharacter is a string whose length is not known.
var someCharacter = &ir.Type{Kind: ir.Character, Align: 1}

func (s *scope) impliedInt(value int64, at ir.Span) *ir.IntConst {
	t := s.types.integer
	if !t.Holds(value) {
		t = ir.Int64
	}
	return &ir.IntConst{Typed: ir.Typed{Node: implied(at), T: t}, Value: value}
}

// plain strips what a variable has and a value has not.
func plain(t *ir.Type) *ir.Type {
	if !t.Const && !t.Volatile {
		return t
	}
	stripped := *t
	stripped.Const, stripped.Volatile = false, false
	return &stripped
}

func rankOf(list ...ir.Expr) (rank int) {
	for _, e := range list {
		rank = max(rank, len(e.Type().Dims))
	}
	return rank
}

// shaped returns an array of a rank and no known extents, or elem for rank 0.
func shaped(elem *ir.Type, rank int) *ir.Type {
	if rank == 0 {
		return elem
	}
	return &ir.Type{Kind: ir.Array, Align: elem.Align, Elem: elem, Dims: make([]ir.Dim, rank)}
}

func elementOf(e ir.Expr) *ir.Type { return e.Type().Element() }

// declaredType is a type whose character length may not have been lowered yet.
type declaredType struct {
	base *ir.Type
	// family is the word that names the type, in the source's case.
	family string
	length *deferred
	// derived is the key of a derived type's name, which stmt gives in home.
	derived string
	isClass bool
	home    *scope
	stmt    *syntax.Statement
}

// record returns the type of TYPE(T) or CLASS(T), which may be named before it is defined.
func (d *declaredType) record() *ir.Type {
	t := d.home.typeNamed(d.derived).defined()
	if t == nil {
		return d.base
	}
	t = spelled(t, d.base.Spelling)
	// An extension may have any final procedure.
	t.Polymorphic, t.RunsCode = d.isClass, t.RunsCode || d.isClass
	return t
}

func (s *scope) complete(d *declaredType) *ir.Type {
	if d.derived != "" && d.home != nil {
		return d.record()
	}
	if d.length == nil {
		return d.base
	}
	t := *d.base
	t.Size, t.Len = 0, nil
	switch length := d.length.items[0].(type) {
	case *syntax.Star:
	case *syntax.Range:
		t.DeferredLen = true
	default:
		s.within(d.length.stmt, func() { t.Len = s.size(length) })
		if size, ok := ir.IntValue(t.Len); ok {
			t.Size = max(size, 0)
		}
	}
	return &t
}

// spelling returns a part of the current statement as it stands in the source,
// if it stands on one line.
func (s *scope) spelling(e syntax.Expr) string {
	if node := s.node(e); node.HasText() && !bytes.ContainsAny(node.Span.Text(), "\n\t") {
		return string(node.Span.Text())
	}
	return s.text(e)
}

func spelled(t *ir.Type, spelling string) *ir.Type {
	named := *t
	named.Spelling = spelling
	return &named
}

func (s *scope) namedType(name string) *ir.Type {
	switch name {
	case "INTEGER", "ENUMERATOR":
		return s.types.integer
	case "REAL":
		return s.types.real
	case "DOUBLEPRECISION":
		return s.types.double
	case "COMPLEX":
		return complexOf(s.types.real)
	case "DOUBLECOMPLEX":
		return complexOf(s.types.double)
	case "LOGICAL":
		return s.types.logical
	case "BYTE":
		return scalar(ir.Integer, 1)
	case "CHARACTER":
		return s.characterOf(1)
	}
	return ir.UnknownType
}

func (s *scope) declaredType(spec *syntax.TypeSpec) *declaredType {
	whole := syntax.Extent{From: spec.Pos.Offset, To: spec.EndPos.Offset}
	family, params := spec.Name, itemsOf(spec.Params)
	if (family == "TYPE" || family == "CLASS") && len(params) == 1 {
		inner, innerParams := params[0], []syntax.Expr(nil)
		if apply, ok := inner.(*syntax.Apply); ok {
			inner, innerParams = apply.Base, apply.Args
		}
		if key := syntax.Key(inner); key == "BYTE" || key == "ENUMERATOR" || s.namedType(key).Kind == ir.Unknown {
			return s.derivedTypeSpec(family == "CLASS", key, whole)
		}
		family, params = syntax.Key(inner), innerParams // TYPE(REAL(8))
	}
	word := syntax.Extent{From: whole.From, To: min(whole.From+len(spec.Name), whole.To)}
	d := s.resize(&declaredType{base: s.namedType(family), family: s.text(word)}, spec.Length)
	kind, outer := d.base.Kind, s.configurable
	s.configurable = false
	for i, param := range params {
		isLength := kind == ir.Character && i == 0
		if named, ok := param.(*syntax.Named); ok {
			param, isLength = named.Value, named.Name.Key == "LEN"
		}
		switch {
		case kind == ir.Unknown:
		case isLength:
			d.length = &deferred{s.stmt, []syntax.Expr{param}}
		case kind != ir.Character || s.kindType(kind, param).Kind == ir.Unknown:
			d.base = s.kindType(kind, param)
		}
	}
	if d.base.Kind != ir.Character {
		d.length = nil
	}
	if family != "ENUMERATOR" {
		d.base = spelled(d.base, s.spelling(whole))
		if d.base.Setting == "" || d.base.KindSymbol == "" && !d.base.KindUnseen {
			d.base.Setting = s.settingOf(whole, s.configurable)
		}
	}
	s.configurable = outer
	return d
}

// derivedTypeSpec declares TYPE(T) or CLASS(T). Without a key it is TYPE(*) or CLASS(*).
func (s *scope) derivedTypeSpec(isClass bool, key string, whole syntax.Extent) *declaredType {
	base := ir.UnknownType
	if isClass && key == "" {
		base = &ir.Type{Kind: ir.Struct, Size: 1, Align: 1, Polymorphic: true, RunsCode: true}
	}
	spelling := s.spelling(whole)
	if !strings.HasSuffix(spelling, ")") { // a bare name, as in ALLOCATE
		spelling = inCaseOf(spelling, "TYPE") + "(" + spelling + ")"
	}
	s.owner.names[key] = true
	return &declaredType{base: spelled(base, spelling), derived: key, isClass: isClass, home: s, stmt: s.stmt}
}

// typeOf returns the type that a guard, an ALLOCATE or a constructor names.
func (s *scope) typeOf(spec *syntax.TypeSpec) *ir.Type { return s.complete(s.declaredType(spec)) }

// settingOf returns the [ir.Type.Setting] of a type that the current statement spells.
func (s *scope) settingOf(spelling syntax.Extent, hasConfigurableKind bool) string {
	switch {
	case s.reader != s.main:
		return s.owner.link + ": " + s.stmt.Code // commands that reach the module by different paths must agree
	case s.stmt.Source != s.file.Source:
		return s.stmt.Source.Path + ": " + s.stmt.Code
	case hasConfigurableKind || s.stmt.HasMacro(spelling.From, spelling.To):
		return s.spelling(spelling)
	case s.stmt.Group != nil && s.stmt.Group.Span.Start > spanOf(s.unit.first).Start:
		return s.stmt.Code
	}
	return ""
}

// resize applies the length after an asterisk, which may be nil.
func (s *scope) resize(d *declaredType, length *syntax.Length) *declaredType {
	if length == nil || d.home != nil {
		return d
	}
	var size, whole syntax.Expr = length.Digits, length.Digits
	if length.List != nil {
		if whole = length.List; len(length.List.Items) != 1 {
			s.fail(whole, "one length is needed here")
		}
		size = length.List.Items[0]
	}
	resized := &declaredType{base: d.base, family: d.family}
	switch bytes, _ := strconv.ParseInt(s.code(size), 10, 64); d.base.Kind {
	case ir.Character:
		resized.length = &deferred{s.stmt, []syntax.Expr{size}}
	case ir.Complex:
		resized.base = scalar(ir.Complex, bytes/2)
	case ir.Integer, ir.Real, ir.Logical:
		resized.base = scalar(d.base.Kind, bytes)
	}
	resized.base = spelled(resized.base, d.family+"*"+s.spelling(whole))
	resized.base.Setting = s.settingOf(whole.Where(), false)
	return resized
}

// kindType returns the type of a family that a kind selects. Where the kind's value is out of sight, a number gets
// the likeliest, as a setting that new code tests if it depends on it.
func (s *scope) kindType(family ir.Kind, number syntax.Expr) *ir.Type {
	wasFolding, outer := s.folding, s.configurable
	s.folding, s.configurable = true, false
	kind := s.expr(number)
	isConfigurable := s.configurable
	s.folding, s.configurable = wasFolding, outer || isConfigurable
	value, isKnown := ir.IntValue(kind)
	if !isKnown {
		value = likeliestKinds[family]
	}
	t := scalar(family, value)
	if t.Kind == ir.Unknown || t.Kind == ir.Character {
		return t
	}
	if name, ok := number.(*syntax.Name); ok && !s.stmt.HasMacro(name.From, name.To) {
		t.KindSymbol = s.lookup(name).identify()
	}
	if t.KindUnseen = !isKnown; t.KindUnseen || isConfigurable && t.KindSymbol != "" {
		t.Setting = "KIND=" + cmp.Or(t.KindSymbol, s.code(number))
	}
	return t
}

var likeliestKinds = map[ir.Kind]int64{ir.Integer: 4, ir.Logical: 4, ir.Real: 8, ir.Complex: 8}

// arrayType lowers an array declarator.
func (s *scope) arrayType(elem *ir.Type, declarator []syntax.Expr) *ir.Type {
	t := &ir.Type{Kind: ir.Array, Size: elem.Size, Align: elem.Align, Elem: elem, Const: elem.Const, Volatile: elem.Volatile}
	for _, item := range declarator {
		dim := s.dimension(item)
		t.Dims = append(t.Dims, dim)
		extent, ok := extentOf(dim)
		if !ok || extent > 0 && t.Size > math.MaxInt64/4/extent {
			extent = 0
		}
		t.Size *= extent
	}
	return t
}

func (s *scope) dimension(item syntax.Expr) (dim ir.Dim) {
	upper := item
	if bounds, ok := item.(*syntax.Range); ok {
		upper, dim.Lower = bounds.Hi, s.size(bounds.Lo)
	}
	if dim.Lower == nil {
		dim.Lower = s.impliedInt(1, s.node(item).Span)
	}
	if upper == nil {
		return ir.Dim{Start: dim.Lower}
	}
	if _, assumed := upper.(*syntax.Star); !assumed {
		dim.Upper = s.size(upper)
	}
	return dim
}

func extentOf(dim ir.Dim) (int64, bool) {
	lower, okLower := ir.IntValue(dim.Lower)
	upper, okUpper := ir.IntValue(dim.Upper)
	return max(upper-lower+1, 0), okLower && okUpper
}
