package fortran

import (
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers the lists that may hold implied DO loops: array constructors, and those of input and output.

func (s *scope) constructor(e *syntax.Constructor) ir.Expr {
	items := s.listItems(e.Items, true)
	elem := ir.UnknownType
	if e.Type != nil {
		elem = s.typeOf(e.Type)
		convertItems(items, elem)
	} else if len(items) > 0 {
		elem = plain(elementOf(items[0]))
	}
	t := shaped(elem, 1)
	if rankOf(items...) == 0 {
		count := int64(len(items))
		t.Size = count * t.Elem.Size
		t.Dims[0] = ir.Dim{Lower: s.impliedInt(1, ir.Span{}), Upper: s.impliedInt(count, ir.Span{})}
	}
	value := &ir.Aggregate{Typed: s.typed(e, t), Items: items}
	if elem.Kind == ir.Unknown || elem.Deep || elem.RunsCode {
		what := "an array constructor of a type that is not in sight, or whose copies allocate or finalize"
		return meaning(s.opaque(e, shaped(elem, 1), what, items...), value)
	}
	return value
}

// convertItems gives the items of a constructor the type that it names.
func convertItems(items []ir.Expr, t *ir.Type) {
	for i, item := range items {
		if loop, ok := item.(*ir.ImpliedDo); ok {
			convertItems(loop.Items, t)
			loop.T = shaped(t, 1)
		} else if t.Kind == ir.Character && elementOf(item).Size != t.Size {
			padded := ir.Typed{Node: implied(item.At().Span), T: shaped(t, rankOf(item))}
			items[i] = &ir.Convert{Typed: padded, X: item, Implicit: true}
		} else {
			items[i] = convert(item, t)
		}
	}
}

// listItems lowers a list that may hold implied DO loops. In a constructor
// their indexes are variables of their own.
func (s *scope) listItems(list []syntax.Expr, ownIndexes bool) (items []ir.Expr) {
	for _, item := range list {
		group, ok := item.(*syntax.List)
		if !ok {
			items = append(items, s.expr(item))
			continue
		}
		body, control := splitImpliedDo(group.Items)
		if len(control) == 0 {
			items = append(items, s.expr(item))
			continue
		}
		inner, name := s, control[0].(*syntax.Named).Name
		if ownIndexes && s.owner.isModule() && s.implicit[name.Key[0]-'A'] != nil {
			s.owner.lookup(name) // gfortran makes it a variable of the module all the same
		}
		if ownIndexes {
			inner = s.nested()
			inner.bindIndex(name)
		}
		loop := s.impliedDoControl(group, inner.loopIndex(name), control)
		loop.Items = inner.listItems(body, ownIndexes)
		loop.T = shaped(plain(elementOf(loop.Items[0])), 1)
		items = append(items, loop)
	}
	return items
}

// splitImpliedDo returns no control for a list that is not an implied DO.
func splitImpliedDo(list []syntax.Expr) (items, control []syntax.Expr) {
	for i := max(len(list)-3, 1); i < len(list)-1; i++ {
		if _, ok := list[i].(*syntax.Named); ok {
			return list[:i], list[i:]
		}
	}
	return list, nil
}

func (s *scope) impliedDoControl(e syntax.Expr, index *ir.Var, control []syntax.Expr) *ir.ImpliedDo {
	loop := &ir.ImpliedDo{Typed: s.typed(e, ir.UnknownType), Index: index,
		Lo: convert(s.expr(control[0].(*syntax.Named).Value), index.Type), Hi: convert(s.expr(control[1]), index.Type)}
	if len(control) > 2 {
		loop.Step = convert(s.expr(control[2]), index.Type)
	}
	return loop
}

func (s *scope) loopIndex(name *syntax.Name) *ir.Var {
	ref, ok := s.reference(name).(*ir.Ref)
	if !ok || ref.Var.Storage == nil || !ref.T.IsArithmetic() && ref.T.Kind != ir.Unknown {
		s.fail(name, "%s cannot be the index of a loop", s.text(name))
	}
	return ref.Var
}
