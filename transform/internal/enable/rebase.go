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
	table, first := splitAddress(value)
	if table == nil || !ir.SameScalar(table.Type().Elem, r.pointer.Type.Elem) || !r.keeps(list, value, beside) {
		return nil, false
	}
	element := func(sub ir.Expr) ir.Expr {
		return &ir.Index{Typed: ir.Typed{T: table.Type().Elem}, Base: table, Subs: []ir.Expr{wideSum(first, sub)}}
	}
	replace := func(e ir.Expr) ir.Expr {
		switch e := e.(type) {
		case *ir.Member:
			if arrow, ok := e.Base.(*ir.Deref); ok && ir.VarOf(ir.Bare(arrow.X)) == r.pointer {
				return &ir.Member{Typed: ir.Typed{T: e.T}, Base: element(nil), Field: e.Field}
			}
		case *ir.Deref:
			if ir.VarOf(ir.Bare(e.X)) == r.pointer {
				return element(nil)
			}
		case *ir.Index:
			if ir.VarOf(ir.Bare(e.Base)) == r.pointer {
				return element(e.Subs[0])
			}
		}
		return nil
	}
	return ir.Rewrite(list, replace)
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

// splitAddress returns the array or pointer, and the subscript, of the element that a pointer leads to.
// The subscript is nil for the first element.
func splitAddress(value ir.Expr) (table, first ir.Expr) {
	switch e := ir.Bare(value).(type) {
	case *ir.Convert:
		if e.Implicit && e.X.Type().Kind == ir.Array {
			return e.X, nil
		}
		if e.Implicit && e.X.Type().Kind == ir.Pointer && e.X.Type().Elem.Size == e.T.Elem.Size {
			return splitAddress(e.X)
		}
	case *ir.AddressOf:
		if element, ok := ir.Bare(e.X).(*ir.Index); ok {
			return element.Base, element.Subs[0]
		}
	case *ir.Binary:
		if table, first = splitAddress(e.X); table != nil && e.Op == ir.Add && e.X.Type().Kind == ir.Pointer {
			return table, wideSum(first, e.Y)
		}
	case *ir.Ref, *ir.Index, *ir.Member:
		if e.Type().Kind == ir.Pointer {
			return e, nil
		}
	}
	return nil, nil
}

// wideSum adds two subscripts, either of which may be nil, in the 64 bits in which a pointer would.
func wideSum(x, y ir.Expr) ir.Expr {
	switch {
	case x == nil && y == nil:
		return ir.NewInt(0, ir.Int32)
	case x == nil:
		return y
	case y == nil:
		return x
	}
	if n, isLiteral := ir.Literal(y); isLiteral {
		return ir.Offset(ir.NewConvert(x, ir.Int64), n)
	}
	return build.Plus(ir.NewConvert(x, ir.Int64), build.Promoted(y, ir.Int64))
}
