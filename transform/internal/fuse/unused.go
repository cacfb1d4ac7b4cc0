package fuse

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// withoutUnused drops, from a rewrite of the stage's body, the assignments to its scratch scalars that nothing there
// reads any more. Compilers would warn of them.
func (s *stage) withoutUnused(body []ir.Stmt) []ir.Stmt {
	isShared := func(v *ir.Var) bool {
		return slices.ContainsFunc(s.touches, func(t *deps.Touch) bool { return t.Scalar && t.Var == v })
	}
	// A loop whose index is read afterwards must run even if it has nothing left to do.
	isSharedIndex := func(v *ir.Var) bool { return isShared(v) && ir.IsIndexIn(body, v) }
	if slices.ContainsFunc(ir.AssignedVars(body), isSharedIndex) {
		return body
	}
	for dropped := true; dropped; {
		dropped = false
		for _, v := range ir.AssignedVars(s.body) {
			sets := func(stmt ir.Stmt) bool { target, _ := ir.ScalarAssignment(stmt); return target == v }
			if isShared(v) || !ir.ContainsStmt(body, sets) || isMeasured(body, v) {
				continue
			}
			if rest := without(body, sets); !ir.IsNamedIn(rest, v) {
				body = rest
				dropped = true
			}
		}
	}
	return body
}

// isMeasured reports whether list may take the size of a variable, which the tree shows as a number.
func isMeasured(list []ir.Stmt, v *ir.Var) bool {
	return ir.ContainsExpr(list, func(e ir.Expr) bool {
		return ir.Is[*ir.IntConst](e) && ir.WordCount(e.At().Span, v.Name) > 0
	})
}

// without drops some statements at any depth, and the tests, loops and declarations that this leaves idle.
func without(list []ir.Stmt, drops func(ir.Stmt) bool) (kept []ir.Stmt) {
	for _, s := range list {
		if drops(s) {
			continue
		}
		rest := build.WithBodies(s, func(body []ir.Stmt) []ir.Stmt { return without(body, drops) })
		if rest != s && len(ir.WithoutNoOps(ir.BodyOf(rest), nil)) == 0 && len(ir.CountJumps(list)) == 0 {
			continue
		}
		if block, ok := rest.(*ir.Block); ok && rest != s {
			block.Locals = usedOf(block.Locals, block.Body)
		}
		kept = append(kept, rest)
	}
	return kept
}

// declaring puts a block around body, for those of locals that it uses.
func declaring(locals []*ir.Var, body []ir.Stmt) []ir.Stmt {
	if locals = usedOf(locals, body); len(locals) == 0 {
		return body
	}
	return []ir.Stmt{&ir.Block{Locals: locals, Body: body}}
}

// usedOf returns those of locals that body names or declares.
func usedOf(locals []*ir.Var, body []ir.Stmt) []*ir.Var {
	return slices.DeleteFunc(slices.Clone(locals), func(v *ir.Var) bool {
		declares := func(s ir.Stmt) bool { d, ok := s.(*ir.Declare); return ok && slices.Contains(d.Vars, v) }
		return !ir.IsNamedIn(body, v) && !slices.ContainsFunc(body, declares)
	})
}
