package build

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// ReplaceStmts rebuilds list, with each statement for which replace says so
// exchanged for others. It does not look inside those.
func ReplaceStmts(list []ir.Stmt, replace func(ir.Stmt) ([]ir.Stmt, bool)) []ir.Stmt {
	inside := func(body []ir.Stmt) []ir.Stmt { return ReplaceStmts(body, replace) }
	var result []ir.Stmt
	for _, s := range list {
		if others, ok := replace(s); ok {
			result = append(result, others...)
		} else {
			result = append(result, WithBodies(s, inside))
		}
	}
	return result
}

// WithBodies returns s, or a copy of it if change alters a list inside it.
func WithBodies(s ir.Stmt, change func([]ir.Stmt) []ir.Stmt) ir.Stmt {
	changed := false
	apply := func(body *[]ir.Stmt) {
		result := change(*body)
		changed, *body = changed || !slices.Equal(result, *body), result
	}
	rebuilt := s
	switch s := s.(type) {
	case *ir.If:
		c := ir.Rebuild(s)
		apply(&c.Then)
		apply(&c.Else)
		c.Short, rebuilt = c.Short && len(c.Then) == 1 && len(c.Else) <= 1 && ir.IsSimple(c.Then[0]), c
	case *ir.Loop:
		c := ir.Rebuild(s)
		apply(&c.Body)
		rebuilt = c
	case *ir.While:
		c := ir.Rebuild(s)
		apply(&c.Body)
		rebuilt = c
	case *ir.Cycle:
		c := ir.Rebuild(s)
		apply(&c.Body)
		rebuilt = c
	case *ir.Switch:
		c := ir.Rebuild(s)
		apply(&c.Body)
		rebuilt = c
	case *ir.Block:
		c := ir.Rebuild(s)
		apply(&c.Body)
		rebuilt = c
	case *ir.Opaque:
		if s.GivesNames() {
			c := ir.Rebuild(s)
			c.Bodies = slices.Clone(s.Bodies)
			for i := range c.Bodies {
				apply(&c.Bodies[i])
			}
			rebuilt = c
		}
	}
	if changed {
		return rebuilt
	}
	return s
}

// Unchained returns the arm of an IF as statements that can stand alone.
func Unchained(arm []ir.Stmt) []ir.Stmt {
	if test, ok := ir.Only[*ir.If](arm); ok && test.Chained {
		alone := ir.Rebuild(test)
		alone.Chained = false
		return []ir.Stmt{alone}
	}
	return arm
}

func RenamedIn(s ir.Stmt, from, to *ir.Var) []ir.Stmt {
	if code, ok := ir.Rewrite([]ir.Stmt{s}, Renaming(from, to)); ok {
		return code
	}
	return nil
}

// Substituted rebuilds list, with each statement that is a key of others exchanged for its value.
func Substituted(list []ir.Stmt, others map[ir.Stmt][]ir.Stmt) []ir.Stmt {
	return ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) { return others[s], others[s] != nil })
}
