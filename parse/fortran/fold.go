package fortran

import (
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file works out the integers that declarations take from constant arrays and records.
//
//	INTEGER, PARAMETER :: RUN(3) = [1, 2, 4]        REAL T(SIZE(RUN), RUN(3))    is    REAL T(3, 4)

// size lowers a bound or a length, as a number if that can be worked out and nothing may change it.
func (s *scope) size(e syntax.Expr) ir.Expr {
	value := s.optionalInteger(e)
	if _, isKnown := ir.IntValue(value); isKnown || value == nil || !isConstant(value, true) {
		return value
	}
	outer := s.context
	s.folding, s.configurable = true, s.stmt.HasMacro(e.Where().From, e.Where().To)
	folded, isConfigurable := s.integer(e), s.configurable
	s.context = outer
	switch _, isKnown := ir.IntValue(folded); {
	case isKnown && !isConfigurable:
		return folded
	case isKnown && s.isModule():
		// Every file must lay a module out alike. No scope can spell this name, so each will find another.
		return ir.NewRef(&ir.Var{Name: "(" + s.text(e) + ")", Type: folded.Type(), Value: folded, Configurable: true})
	}
	return value
}

// foldPart returns e as a number if it is a part of a named constant, or asks about a fixed shape.
func (s *scope) foldPart(e ir.Expr) ir.Expr {
	if e.Type().Kind != ir.Integer {
		return e
	}
	value, ok := int64(0), false
	switch e := e.(type) {
	case *ir.Index, *ir.Member:
		value, ok = ir.IntValue(s.constantPart(e))
	case *ir.Intrinsic:
		value, ok = s.foldArrayFunction(e)
	}
	if !ok || !e.Type().Holds(value) {
		return e
	}
	return &ir.IntConst{Typed: ir.Typed{Node: *e.At(), T: plain(e.Type())}, Value: value}
}

// constantPart returns what defines a named constant or a part of one, or nil.
func (s *scope) constantPart(e ir.Expr) ir.Expr {
	switch e := e.(type) {
	case *ir.Ref:
		return e.Var.Value
	case *ir.Member:
		record, ok := s.constantPart(e.Base).(*ir.Aggregate)
		if !ok || record.T.Kind != ir.Struct {
			return nil
		}
		if i := slices.Index(record.Fields, e.Field); i >= 0 {
			return record.Items[i]
		}
	case *ir.Index:
		items, dims := s.constantItems(e.Base), e.Base.Type().Dims
		at, isKnown := ir.IntValue(e.Subs[0])
		first, hasFirst := ir.IntValue(dims[0].Lower)
		if isKnown && hasFirst && len(dims) == 1 && 0 <= at-first && at-first < int64(len(items)) {
			s.noteShape(e.Base.Type())
			return items[at-first]
		}
	}
	return nil
}

// constantItems returns the elements of a constant array that is defined by a plain list.
func (s *scope) constantItems(e ir.Expr) []ir.Expr {
	list, ok := s.constantPart(e).(*ir.Aggregate)
	if !ok || list.T.Kind != ir.Array || rankOf(list.Items...) > 0 {
		return nil
	}
	return list.Items
}

func (s *scope) noteShape(t *ir.Type) { s.configurable = s.configurable || mayBeResized(t) }

func (s *scope) foldArrayFunction(e *ir.Intrinsic) (int64, bool) {
	if len(e.Args) == 0 || ir.VarOf(e.Args[0]) == nil || e.Args[0].Type().Kind != ir.Array {
		return 0, false
	}
	array := e.Args[0].Type()
	switch e.Name {
	case "size", "lbound", "ubound":
		s.noteShape(array)
		return foldShape(e, array.Dims)
	case "sum", "product", "maxval", "minval":
		items := s.constantItems(e.Args[0])
		if len(e.Args) > 1 || len(items) == 0 || len(items) > maxWeight {
			return 0, false
		}
		return ir.IntValue(reduction(e.Name, items))
	}
	return 0, false
}

func foldShape(e *ir.Intrinsic, dims []ir.Dim) (int64, bool) {
	if dim := e.Arg("dim"); dim != nil {
		i, ok := ir.IntValue(dim)
		if !ok || i < 1 || i > int64(len(dims)) {
			return 0, false
		}
		dims = dims[i-1 : i]
	}
	var extents []ir.Expr
	for _, d := range dims {
		extent, ok := extentOf(d)
		if !ok || extent == 0 {
			return 0, false
		}
		extents = append(extents, ir.NewInt(extent, ir.Int64))
	}
	switch e.Name {
	case "lbound":
		return ir.IntValue(dims[0].Lower)
	case "ubound":
		return ir.IntValue(dims[0].Upper)
	}
	return ir.IntValue(reduction("product", extents))
}

// reduction spells out SUM, PRODUCT, MAXVAL or MINVAL of some items.
func reduction(name string, items []ir.Expr) ir.Expr {
	total := items[0]
	for _, item := range items[1:] {
		typed := ir.Typed{T: total.Type()}
		switch name {
		case "sum":
			total = &ir.Binary{Typed: typed, Op: ir.Add, X: total, Y: item}
		case "product":
			total = &ir.Binary{Typed: typed, Op: ir.Mul, X: total, Y: item}
		default:
			total = ir.NewIntrinsic(name[:len("max")], total, item)
		}
	}
	return total
}
