package transform

import (
	"slices"
	"strings"
	"unicode"

	"github.com/restructure/restructure/parse/ir"
)

// This file looks at and reshapes statement lists.

func containsStmt(list []ir.Stmt, test func(ir.Stmt) bool) (found bool) {
	ir.Walk(list, func(s ir.Stmt) bool {
		found = found || test(s)
		return !found
	})
	return found
}

func holds(list []ir.Stmt, s ir.Stmt) bool {
	return containsStmt(list, func(other ir.Stmt) bool { return other == s })
}

func bodyOf(s ir.Stmt) (body []ir.Stmt) {
	ir.Bodies(s, func(list []ir.Stmt) { body = append(body, list...) })
	return body
}

func isIndexIn(list []ir.Stmt, v *ir.Var) bool {
	return containsStmt(list, func(s ir.Stmt) bool { loop, ok := s.(*ir.Loop); return ok && loop.Index == v })
}

func containsExpr(list []ir.Stmt, test func(ir.Expr) bool) (found bool) {
	ir.WalkExprs(list, func(e ir.Expr) bool {
		found = found || test(e)
		return !found
	})
	return found
}

func is[T any](node any) bool {
	_, ok := node.(T)
	return ok
}

func uses(list []ir.Stmt, v *ir.Var) (count int) {
	ir.Vars(list, func(other *ir.Var) {
		if other == v {
			count++
		}
	})
	return count
}

func mentionsAny(e ir.Expr, vars []*ir.Var) bool {
	return ir.Contains(e, func(x ir.Expr) bool { return slices.Contains(vars, ir.VarOf(x)) && ir.VarOf(x) != nil })
}

// isConstant reports whether e names no variable.
func isConstant(e ir.Expr) bool {
	return !ir.Contains(e, func(x ir.Expr) bool { return ir.VarOf(x) != nil && ir.VarOf(x).Storage != nil })
}

// assignedVars returns the variables that assignments and loops in list name as a whole.
func assignedVars(list []ir.Stmt) (vars []*ir.Var) {
	ir.Walk(list, func(s ir.Stmt) bool {
		if v, _ := scalarAssignment(s); v != nil {
			vars = appendNew(vars, v)
		} else if loop, ok := s.(*ir.Loop); ok {
			vars = appendNew(vars, loop.Index)
		}
		return true
	})
	return vars
}

// scalarAssignment returns the two sides of s if it assigns to a scalar variable.
func scalarAssignment(s ir.Stmt) (*ir.Var, ir.Expr) {
	switch s := s.(type) {
	case *ir.Assign:
		if s.Target.Type().IsScalar() && ir.VarOf(s.Target) != nil {
			return ir.VarOf(s.Target), s.Value
		}
	case *ir.Declare:
		if len(s.Vars) == 1 && len(s.Inits) == 1 && s.Inits[0] != nil && s.Vars[0].Type.IsScalar() {
			return s.Vars[0], s.Inits[0]
		}
	}
	return nil, nil
}

// hasHiddenStores reports whether list may define variables other than by assignment.
func hasHiddenStores(list []ir.Stmt) bool {
	return containsStmt(list, func(s ir.Stmt) bool { return is[*ir.IO](s) || is[*ir.Opaque](s) }) ||
		containsExpr(list, func(e ir.Expr) bool {
			return is[*ir.Call](e) || is[*ir.Update](e) || is[*ir.AddressOf](e) || is[*ir.BlockExpr](e) || is[*ir.OpaqueExpr](e)
		})
}

// mayTrap reports whether e may read an element that does not exist or divide by zero.
func mayTrap(e ir.Expr) bool {
	return mayDivideByZero(e) || ir.Contains(e, func(x ir.Expr) bool { return is[*ir.Index](x) })
}

func mayDivideByZero(e ir.Expr) bool {
	return ir.Contains(e, func(x ir.Expr) bool {
		var divisor ir.Expr
		if binary, ok := x.(*ir.Binary); ok && (binary.Op == ir.Div || binary.Op == ir.Rem || binary.Op == ir.Pow) {
			divisor = binary.Y
		} else if call, ok := x.(*ir.Intrinsic); ok && (call.Name == "mod" || call.Name == "modulo") {
			divisor = call.Args[1]
		}
		value, _ := ir.IntValue(divisor)
		return divisor != nil && x.Type().Kind == ir.Integer && (value <= 0 || ir.IsConfigurable(divisor))
	})
}

// essential drops the statements that do nothing: CONTINUE, and labels that are
// not among jumps.
func essential(list []ir.Stmt, jumps map[*ir.Label]int) []ir.Stmt {
	return slices.DeleteFunc(slices.Clone(list), func(s ir.Stmt) bool {
		place, ok := s.(*ir.Place)
		return is[*ir.Continue](s) || ok && jumps[place.Label] == 0
	})
}

// statements returns a loop's body without what does nothing.
func statements(loop *ir.Loop) []ir.Stmt { return essential(loop.Body, ir.CountJumps(loop.Body)) }

// sealed reports whether only list's own jumps, of those counted in jumps, go to its labels.
func sealed(list []ir.Stmt, jumps map[*ir.Label]int) bool {
	inside := ir.CountJumps(list)
	return !containsStmt(list, func(s ir.Stmt) bool {
		place, ok := s.(*ir.Place)
		return ok && inside[place.Label] < jumps[place.Label]
	})
}

// isStraight reports whether control passes through each statement of list in turn.
func isStraight(list []ir.Stmt) bool {
	return !slices.ContainsFunc(list, func(s ir.Stmt) bool { return len(ir.Escapes([]ir.Stmt{s})) > 0 })
}

// replaceStmts rebuilds list, with each statement for which replace says so
// exchanged for others. It does not look inside those.
func replaceStmts(list []ir.Stmt, replace func(ir.Stmt) ([]ir.Stmt, bool)) []ir.Stmt {
	var result []ir.Stmt
	for _, s := range list {
		if others, ok := replace(s); ok {
			result = append(result, others...)
		} else {
			result = append(result, withBodies(s, func(body []ir.Stmt) []ir.Stmt { return replaceStmts(body, replace) }))
		}
	}
	return result
}

// withBodies returns s, or a copy of it if change alters a list inside it.
func withBodies(s ir.Stmt, change func([]ir.Stmt) []ir.Stmt) ir.Stmt {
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
		c.Short, rebuilt = c.Short && len(c.Then) == 1 && len(c.Else) <= 1 && isSimple(c.Then[0]), c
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
	}
	if changed {
		return rebuilt
	}
	return s
}

func isSimple(s ir.Stmt) bool {
	simple := true
	ir.Bodies(s, func([]ir.Stmt) { simple = false })
	return simple
}

// flatBody returns the statements of a loop whose body may be one block of scalar
// declarations, which then become temporaries of v. It fails on other blocks.
func flatBody(loop *ir.Loop, v *version) ([]ir.Stmt, bool) {
	body := statements(loop)
	i := slices.IndexFunc(body, func(s ir.Stmt) bool { return is[*ir.Block](s) })
	if i < 0 {
		return body, true
	}
	block := body[i].(*ir.Block)
	renamed := map[*ir.Var]ir.Expr{}
	if slices.ContainsFunc(block.Locals, func(local *ir.Var) bool {
		return !local.Type.IsScalar() || local.Reachable || local.Storage == nil || local.Storage.Class != ir.Automatic ||
			uses(block.Body, local) == 0 || hidesName(block.Body, local)
	}) || containsStmt(block.Body, func(s ir.Stmt) bool { return is[*ir.Declaration](s) }) {
		return body, true
	}
	for _, local := range block.Locals {
		renamed[local] = ir.NewRef(v.temporary(local.Name, local.Type))
	}
	inner := replaceStmts(block.Body, func(s ir.Stmt) (assignments []ir.Stmt, ok bool) {
		declare, ok := s.(*ir.Declare)
		if !ok || renamed[declare.Vars[0]] == nil {
			return nil, false
		}
		for i, init := range declare.Inits {
			if init != nil {
				assignments = append(assignments, assign(declare.Vars[i], init))
			}
		}
		return assignments, true
	})
	inner, ok := ir.Rewrite(inner, func(e ir.Expr) ir.Expr { return renamed[ir.VarOf(e)] })
	usedAsIndex := containsStmt(inner, func(s ir.Stmt) bool { loop, ok := s.(*ir.Loop); return ok && renamed[loop.Index] != nil })
	return slices.Concat(body[:i], inner, body[i+1:]), ok && !usedAsIndex
}

// hidesName reports whether the text of list names v where the tree does not, as sizeof does.
func hidesName(list []ir.Stmt, v *ir.Var) bool {
	written, known := 0, map[ir.Span]bool{v.Decl: true}
	ir.Walk(list, func(s ir.Stmt) bool {
		if isSimple(s) {
			written += wordCount(s.At().Span, v.Name)
		} else {
			ir.Exprs(s, func(e ir.Expr) { written += wordCount(e.At().Span, v.Name) })
		}
		return true
	})
	ir.WalkExprs(list, func(e ir.Expr) bool {
		if ir.VarOf(e) == v && e.At().HasText() {
			known[e.At().Span] = true
		}
		return true
	})
	return written > len(known)
}

func wordCount(text ir.Span, word string) (count int) {
	for found := range strings.FieldsFuncSeq(string(text.Text()), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if found == word {
			count++
		}
	}
	return count
}

// withoutUnused drops the declarations that a rewrite has left without a use.
func (n *nest) withoutUnused(loop *ir.Loop) *ir.Loop {
	block, ok := only[*ir.Block](statements(loop))
	if !ok {
		return loop
	}
	pruned := ir.Rebuild(block)
	for i, s := range slices.Backward(block.Body) {
		if v, value := scalarAssignment(s); is[*ir.Declare](s) && v != nil && !ir.HasEffects(value) && uses(pruned.Body, v) == 0 && !hidesName(n.loop.Body, v) {
			pruned.Body = slices.Delete(slices.Clone(pruned.Body), i, i+1)
			pruned.Locals = slices.DeleteFunc(slices.Clone(pruned.Locals), func(local *ir.Var) bool { return local == v })
		}
	}
	if len(pruned.Body) == len(block.Body) {
		return loop
	}
	return withBody(loop, []ir.Stmt{pruned})
}

// isNamedIn reports whether a statement or a clause in list names v.
func isNamedIn(list []ir.Stmt, v *ir.Var) (named bool) {
	ir.Vars(list, func(other *ir.Var) { named = named || other == v })
	return named || containsStmt(list, func(s ir.Stmt) bool {
		directive, ok := s.(*ir.OpenMP)
		return ok && slices.ContainsFunc(directive.Clauses, func(c ir.Clause) bool { return slices.Contains(c.Vars, v) })
	})
}

// localsOf lists the variables that blocks and loops in list declare.
func localsOf(list []ir.Stmt) (locals []*ir.Var) {
	ir.Walk(list, func(s ir.Stmt) bool {
		locals = append(locals, declaredBy(s)...)
		return true
	})
	return locals
}

func declaredBy(s ir.Stmt) []*ir.Var {
	switch s := s.(type) {
	case *ir.Block:
		return s.Locals
	case *ir.While:
		return s.Locals
	}
	return nil
}

// isInScope reports whether list mentions the given locals only where it declares their names.
func isInScope(list []ir.Stmt, locals []*ir.Var) bool {
	inScope := true
	for _, s := range list {
		undeclared := slices.DeleteFunc(slices.Clone(locals), func(v *ir.Var) bool {
			return slices.ContainsFunc(declaredBy(s), func(other *ir.Var) bool { return other.Name == v.Name })
		})
		if len(undeclared) > 0 && !is[*ir.Verbatim](s) {
			ir.Exprs(s, func(e ir.Expr) { inScope = inScope && !mentionsAny(e, undeclared) })
			ir.Bodies(s, func(body []ir.Stmt) { inScope = inScope && isInScope(body, undeclared) })
		}
	}
	return inScope
}
