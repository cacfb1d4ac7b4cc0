package enable

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// Rebase spells out the references that a loop accumulates into through a pointer of its own.
// They then name their array, of which each thread can have a copy.
//
//	struct atom *b = &atoms[j];        =>        atoms[j].force -= f;
//	b->force -= f;
func Rebase(n *pass.Nest) *pass.Rewrite {
	if len(n.Facts.Obstacles) > 0 || !slices.ContainsFunc(n.Facts.Carried, isOfUpdate) {
		return nil
	}
	body, hasChanged := n.Loop.Body, false
	for _, v := range updatedThrough(body) {
		if n.Site.LiveAfter(v) && !slices.Contains(ir.LocalsOf(body), v) || v.Reachable {
			continue
		}
		r := &rebasing{n: n, pointer: v}
		if rebased := r.list(body); r.isDone && ir.CountUses(rebased, v) == 0 && !ir.HidesName(n.Loop.Body, v) {
			body = rebased
			hasChanged = true
		}
	}
	if !hasChanged {
		return nil
	}
	return &pass.Rewrite{Version: version.New(version.Rebase), Loop: build.WithBody(n.Loop, body)}
}

func isOfUpdate(d *deps.Dependence) bool {
	update, ok := d.Source.Stmt.(*ir.Assign)
	return ok && isUpdate(update)
}

func isUpdate(s *ir.Assign) bool {
	return s.Target.Type().IsArithmetic() && ir.Contains(s.Value, func(e ir.Expr) bool { return ir.Same(e, s.Target) })
}

// updatedThrough lists the pointer variables that the targets of updates start from.
func updatedThrough(list []ir.Stmt) (pointers []*ir.Var) {
	ir.Walk(list, func(s ir.Stmt) bool {
		if update, ok := s.(*ir.Assign); ok && isUpdate(update) {
			ir.Contains(update.Target, func(e ir.Expr) bool {
				v := ir.VarOf(e)
				if v != nil && v.Type.Kind == ir.Pointer && v.Storage != nil && v.Storage.Class == ir.Automatic {
					pointers = ir.AppendNew(pointers, v)
				}
				return v != nil
			})
		}
		return true
	})
	return pointers
}

// rebasing removes the first assignment of one pointer, and the uses that follow it in its list.
type rebasing struct {
	n       *pass.Nest
	pointer *ir.Var
	isDone  bool
}

func (r *rebasing) list(list []ir.Stmt) []ir.Stmt {
	for i, s := range list {
		value, others := r.definition(s)
		if value == nil || r.isDone {
			continue
		}
		if rest, ok := r.substituted(list[i+1:], value, others); ok {
			r.isDone = true
			return slices.Concat(list[:i], others, rest)
		}
	}
	return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if r.isDone || ir.CountUses([]ir.Stmt{s}, r.pointer) == 0 {
			return []ir.Stmt{s}, true
		}
		rebased := build.WithBodies(s, r.list)
		if block, ok := rebased.(*ir.Block); ok && r.isDone && !r.isDeclaredIn(block.Body) {
			block = ir.Rebuild(block)
			block.Locals = slices.DeleteFunc(slices.Clone(block.Locals), func(v *ir.Var) bool { return v == r.pointer })
			rebased = block
		}
		return []ir.Stmt{rebased}, true
	})
}

func (r *rebasing) isDeclaredIn(list []ir.Stmt) bool {
	return slices.ContainsFunc(list, func(s ir.Stmt) bool {
		declare, ok := s.(*ir.Declare)
		return ok && slices.Contains(declare.Vars, r.pointer)
	})
}

// definition returns the value that a statement gives the pointer, or nil; and the statement without that.
func (r *rebasing) definition(s ir.Stmt) (value ir.Expr, others []ir.Stmt) {
	if v, value := ir.ScalarAssignment(s); v == r.pointer {
		return value, nil
	}
	declare, ok := s.(*ir.Declare)
	if !ok {
		return nil, nil
	}
	i := slices.Index(declare.Vars, r.pointer)
	if i < 0 || len(declare.Inits) != len(declare.Vars) {
		return nil, nil
	}
	rest := ir.Rebuild(declare)
	rest.Vars = slices.Delete(slices.Clone(declare.Vars), i, i+1)
	rest.Inits = slices.Delete(slices.Clone(declare.Inits), i, i+1)
	return declare.Inits[i], []ir.Stmt{rest}
}

// substituted returns statements with value in place of the pointer, if it is the same throughout them.
func (r *rebasing) substituted(list []ir.Stmt, value ir.Expr, beside []ir.Stmt) ([]ir.Stmt, bool) {
	if !r.keeps(list, value, beside) {
		return nil, false
	}
	values := map[*ir.Var]ir.Expr{r.pointer: value}
	return ir.Rewrite(list, func(e ir.Expr) ir.Expr { return Rebased(e, values) })
}

// keeps reports whether an expression means the same at every point of some statements as before them.
func (r *rebasing) keeps(list []ir.Stmt, value ir.Expr, beside []ir.Stmt) bool {
	if ir.HasEffects(value) || !ir.IsWritable(value) || ir.ContainsStmt(list, ir.IsStmt[*ir.LabelDef]) {
		return false
	}
	var scalars []*ir.Var
	changed, locals := ir.AssignedVars(list), ir.LocalsOf(r.n.Loop.Body)
	ir.WalkExprs(slices.Concat(beside, list), func(e ir.Expr) bool {
		if update, ok := e.(*ir.Update); ok {
			changed = append(changed, ir.VarOf(ir.Bare(update.Target)))
		}
		return true
	})
	mayDiffer := ir.Contains(value, func(e ir.Expr) bool {
		v := ir.VarOf(e)
		if v == nil {
			return false
		}
		if v.Storage != nil && v.Type.IsScalar() && !v.Reachable && v.Storage.Class == ir.Automatic {
			scalars = append(scalars, v)
		}
		isNamesake := func(other *ir.Var) bool { return other != v && other.Name == v.Name }
		return slices.Contains(changed, v) || slices.ContainsFunc(locals, isNamesake)
	})
	isSet := slices.Contains(changed, r.pointer) || ir.CountUses(beside, r.pointer) > 0
	return !mayDiffer && !isSet && r.n.Facts.IsUnwritten(value, scalars...)
}
