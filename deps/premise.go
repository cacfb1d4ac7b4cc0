package deps

import (
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// premises returns the tests of type on which the subscripts of the loop rest, or nil. A variable
// that the loop computes and indexes with would wrap around if its type became narrower.
//
//	index_t k = 2*i;       =>       sizeof(index_t) is what it is today
//	a[k] = 0;
func (s *Site) premises() (all ir.Expr) {
	body := s.stmt.(*ir.Loop).Body
	computed := map[*ir.Var]bool{}
	note := func(target, value ir.Expr) {
		isLoaded := ir.Contains(value, func(e ir.Expr) bool { return syntax.IsDesignator(e) && ir.VarOf(e) == nil })
		if v := ir.VarOf(target); v != nil && v.Premise != nil && !isLoaded {
			computed[v] = true
		}
	}
	ir.Walk(body, func(stmt ir.Stmt) bool {
		switch stmt := stmt.(type) {
		case *ir.Assign:
			note(stmt.Target, stmt.Value)
		case *ir.While:
			ir.Walk(stmt.Body, func(inner ir.Stmt) bool {
				if a, ok := inner.(*ir.Assign); ok {
					note(a.Target, a.Value)
				}
				return true
			})
			return false // its header only counts
		}
		return true
	})
	var places []ir.Expr
	ir.WalkExprs(body, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Update:
			note(e.Target, e.Value)
		case *ir.Index:
			places = append(places, e.Subs...)
		case *ir.Deref:
			places = append(places, e.X)
		}
		return true
	})
	tested := map[string]bool{}
	for _, place := range places {
		ir.Inspect(place, func(e ir.Expr) bool {
			if v := ir.VarOf(e); computed[v] && !tested[v.Type.Spelling] {
				tested[v.Type.Spelling] = true
				all = ir.Join(ir.AndThen, all, v.Premise)
			}
			return true
		})
	}
	return all
}
