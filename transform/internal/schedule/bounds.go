package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// spellBounds works out each minimum or maximum of three values or more in steps
// before the statement that needs it. C would spell it with every value repeated.
func (n *scheduler) spellBounds(list []ir.Stmt) (result []ir.Stmt) {
	for _, s := range list {
		if s.At().Span.Source != nil {
			result = append(result, s)
			continue
		}
		var steps []ir.Stmt
		var locals []*ir.Var
		switch s := s.(type) {
		case *ir.Assign:
			if v := ir.VarOf(s.Target); v != nil && v.Temporary && isLongExtremum(s.Value) {
				result = append(result, inSteps(v, s.Value)...)
				continue
			}
		case *ir.If:
			s.Then, s.Else = n.spellBounds(s.Then), n.spellBounds(s.Else)
		case *ir.Block:
			result = append(result, scoped(n.spellBounds(s.Body), s.Locals...)...)
			continue
		case *ir.OpenMP:
			steps, locals = n.nameBounds(s.Body[0].(*ir.Loop))
		case *ir.Loop:
			steps, locals = n.nameBounds(s)
		}
		result = append(result, scoped(append(steps, s), locals...)...)
	}
	return result
}

func (n *scheduler) nameBounds(loop *ir.Loop) (steps []ir.Stmt, locals []*ir.Var) {
	loop.Body = n.spellBounds(loop.Body)
	for i, bound := range []*ir.Expr{&loop.Lo, &loop.Hi} {
		if isLongExtremum(*bound) {
			v := n.temporary(loop, []string{"first", "last"}[i])
			steps, locals, *bound = append(steps, inSteps(v, *bound)...), append(locals, v), ir.NewRef(v)
		}
	}
	return steps, locals
}

func isLongExtremum(e ir.Expr) bool {
	extreme, ok := e.(*ir.Intrinsic)
	return ok && len(extreme.Args) > 2
}

func inSteps(v *ir.Var, e ir.Expr) []ir.Stmt {
	extreme := e.(*ir.Intrinsic)
	steps := []ir.Stmt{build.Assign(v, extremum(extreme.Name, slices.Clone(extreme.Args[:2])...))}
	for _, arg := range extreme.Args[2:] {
		steps = append(steps, build.Assign(v, extremum(extreme.Name, ir.NewRef(v), arg)))
	}
	return steps
}
