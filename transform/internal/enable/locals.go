package enable

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// flatBody returns the statements of a loop whose body may be one block of scalar
// declarations, which then become temporaries of v. It fails on other blocks.
func flatBody(loop *ir.Loop, v *version.Version) ([]ir.Stmt, bool) {
	body := ir.Statements(loop)
	i := slices.IndexFunc(body, ir.IsStmt[*ir.Block])
	if i < 0 {
		return body, true
	}
	block := body[i].(*ir.Block)
	renamed := map[*ir.Var]ir.Expr{}
	mustStay := func(local *ir.Var) bool {
		isAutomatic := local.Storage != nil && local.Storage.Class == ir.Automatic
		isPlain := isAutomatic && local.Type.IsScalar() && !local.Reachable
		return !isPlain || ir.CountUses(block.Body, local) == 0 || ir.HidesName(block.Body, local)
	}
	if slices.ContainsFunc(block.Locals, mustStay) || ir.ContainsStmt(block.Body, ir.IsStmt[*ir.Declaration]) {
		return body, true
	}
	for _, local := range block.Locals {
		renamed[local] = ir.NewRef(v.Temporary(local.Name, local.Type))
	}
	inner := build.ReplaceStmts(block.Body, func(s ir.Stmt) (assignments []ir.Stmt, ok bool) {
		declare, ok := s.(*ir.Declare)
		if !ok || renamed[declare.Vars[0]] == nil {
			return nil, false
		}
		for i, init := range declare.Inits {
			if init != nil {
				assignments = append(assignments, build.Assign(declare.Vars[i], init))
			}
		}
		return assignments, true
	})
	inner, ok := ir.Rewrite(inner, func(e ir.Expr) ir.Expr { return renamed[ir.VarOf(e)] })
	usedAsIndex := ir.ContainsStmt(inner, func(s ir.Stmt) bool {
		loop, ok := s.(*ir.Loop)
		return ok && renamed[loop.Index] != nil
	})
	return slices.Concat(body[:i], inner, body[i+1:]), ok && !usedAsIndex
}

// WithoutUnused drops the declarations that a rewrite has left without a use.
func WithoutUnused(n *pass.Nest, loop *ir.Loop) *ir.Loop {
	block, ok := ir.Only[*ir.Block](ir.Statements(loop))
	if !ok {
		return loop
	}
	pruned := ir.Rebuild(block)
	for i, s := range slices.Backward(block.Body) {
		v, value := ir.ScalarAssignment(s)
		isPlainDeclaration := ir.Is[*ir.Declare](s) && v != nil && !ir.HasEffects(value)
		if isPlainDeclaration && ir.CountUses(pruned.Body, v) == 0 && !ir.HidesName(n.Loop.Body, v) {
			pruned.Body = slices.Delete(slices.Clone(pruned.Body), i, i+1)
			pruned.Locals = slices.DeleteFunc(slices.Clone(pruned.Locals), func(x *ir.Var) bool { return x == v })
		}
	}
	if len(pruned.Body) == len(block.Body) {
		return loop
	}
	return build.WithBody(loop, []ir.Stmt{pruned})
}
