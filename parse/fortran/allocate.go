package fortran

import (
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

var actions = map[string]ir.Action{"ALLOCATE": ir.Allocates, "DEALLOCATE": ir.Deallocates, "NULLIFY": ir.Points}

// allocate lowers ALLOCATE, DEALLOCATE and NULLIFY.
func (b *builder) allocate(node ir.Node, items []syntax.Expr) ir.Stmt {
	s := &ir.Opaque{Node: node, What: b.stmt.Keyword, Action: actions[b.stmt.Keyword]}
	var source ir.Expr
	for _, item := range items {
		named, isOption := item.(*syntax.Named)
		if !isOption {
			b.addObject(s, item)
			continue
		}
		switch value := b.expr(named.Value); named.Name.Key {
		case "STAT":
			s.Status = value
		case "ERRMSG":
			s.Message, s.Operands = value, append(s.Operands, value)
		default:
			source, s.Copies, s.Operands = value, named.Name.Key == "SOURCE", append(s.Operands, value)
		}
	}
	if s.Status != nil {
		s.Operands = append(s.Operands, s.Status)
	}
	named := b.allocatedType(s)
	for i := range s.Bindings {
		s.Bindings[i].Source, s.Bindings[i].Type = source, named
	}
	return s
}

// allocatedType returns the type that stands before the objects, or nil. The length of a string is an operand.
func (b *builder) allocatedType(s *ir.Opaque) *ir.Type {
	spec := b.stmt.Shape.(*syntax.Header).List.Type
	if spec == nil {
		return nil
	}
	t := b.typeOf(spec)
	if t.Len != nil {
		s.Operands = slices.Insert(s.Operands, 0, t.Len)
	}
	return t
}

// addObject lists an allocatable or a pointer as a whole, beside the bounds that follow it.
func (b *builder) addObject(s *ir.Opaque, item syntax.Expr) {
	var bounds []syntax.Expr
	if coarray, ok := item.(*syntax.Coindexed); ok {
		item, s.Action = coarray.Base, ir.Unmodelled // all images wait for each other
		s.Operands = append(s.Operands, b.operands(coarray.Args...)...)
	}
	if apply, ok := item.(*syntax.Apply); ok {
		item, bounds = apply.Base, apply.Args
	}
	binding := ir.Binding{Object: b.expr(item)}
	s.Operands = append(s.Operands, binding.Object)
	if !ir.IsDeferred(binding.Object) {
		s.Action = ir.Unmodelled
	}
	for _, bound := range bounds {
		var dim ir.Dim
		if r, ok := bound.(*syntax.Range); ok {
			dim.Lower, dim.Upper = b.optionalInteger(r.Lo), b.optionalInteger(r.Hi)
			both := &ir.Triplet{Typed: b.typed(r, shaped(b.types.integer, 1)), Lo: dim.Lower, Hi: dim.Upper}
			s.Operands = append(s.Operands, both)
		} else {
			dim.Upper = b.integer(bound)
			s.Operands = append(s.Operands, dim.Upper)
		}
		binding.Bounds = append(binding.Bounds, dim)
	}
	s.Bindings = append(s.Bindings, binding)
}

// pointerAssignment lowers P => T.
func (b *builder) pointerAssignment(node ir.Node, a *syntax.Assignment) ir.Stmt {
	s := &ir.Opaque{Node: node, What: "a pointer assignment", Action: ir.Points}
	b.addObject(s, a.Target)
	target := b.expr(a.Value)
	if !isNoTarget(target) {
		s.Operands, s.Bindings[0].Source = append(s.Operands, target), target
	}
	if s.Action == ir.Unmodelled {
		expose(target)
	}
	return s
}

func isNoTarget(e ir.Expr) bool {
	if opaque, ok := e.(*ir.OpaqueExpr); ok {
		return opaque.Function == "null"
	}
	if call, ok := e.(*ir.Call); ok {
		name, isNamed := call.Callee.(*ir.RoutineRef)
		return isNamed && name.Symbol == "_gfortran_null"
	}
	return false
}
