package omp

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// A compiler loads s->atoms->r once for a whole loop, but not if an atomic update stands in it, however rarely that
// runs. So the team copies such members itself, before the first inner loop at which their struct is known to exist.
//
//	id = s->atoms->id[i];                    id = s->atoms->id[i];
//	for (j = 0; j < n; j++)          =>      r = s->atoms->r;
//	    d = s->atoms->r[j]; ...              for (j = 0; j < n; j++)
//	                                             d = r[j]; ...

// copyMembers does that for the team's loop.
func (t *team) copyMembers() {
	t.loop = build.WithBody(t.loop, t.withMemberCopies(t.loop.Body, nil))
}

// withMemberCopies rewrites a list, before which the structs in existing have been read.
func (t *team) withMemberCopies(list []ir.Stmt, existing []ir.Expr) (result []ir.Stmt) {
	outer := slices.Clip(existing)
	existing = outer
	for _, s := range list {
		var copies []*ir.Var
		var loads []ir.Stmt
		switch s.(type) {
		case *ir.LabelDef:
			existing = outer
		case *ir.OpenMP:
			result = append(result, s)
			continue
		case *ir.Loop:
			s, copies, loads = t.usingCopies(s, existing)
		case *ir.Assign, *ir.Declare, *ir.If:
			ir.Exprs(s, func(e ir.Expr) { existing = append(existing, structsReadBy(e)...) })
		}
		s = build.WithBodies(s, func(body []ir.Stmt) []ir.Stmt { return t.withMemberCopies(body, existing) })
		result = append(result, build.Scoped(copies, append(loads, s))...)
	}
	return result
}

// structsReadBy returns those of which e surely loads a scalar member.
func structsReadBy(e ir.Expr) (structs []ir.Expr) {
	ir.Inspect(e, func(x ir.Expr) bool {
		switch x := x.(type) {
		case *ir.Member:
			if x.T.IsScalar() {
				structs = append(structs, x.Base)
			}
		case *ir.Binary:
			return x.Op != ir.AndThen && x.Op != ir.OrElse
		case *ir.Choice, *ir.AddressOf, *ir.BlockExpr, *ir.OpaqueExpr:
			return false
		}
		return true
	})
	return structs
}

// usingCopies returns a loop that reads copies of the members of existing structs, and the loads of those.
func (t *team) usingCopies(loop ir.Stmt, existing []ir.Expr) (rewritten ir.Stmt, copies []*ir.Var, loads []ir.Stmt) {
	var members []ir.Expr
	note := func(e ir.Expr) bool {
		member, ok := e.(*ir.Member)
		isSame := func(other ir.Expr) bool { return ir.Same(other, e) }
		if ok && !slices.ContainsFunc(members, isSame) && t.mayCopy(member, existing) {
			members = append(members, e)
			copies = append(copies, ir.NewTemporary(member.Field.Name, member.T.Unqualified()))
			loads = append(loads, build.Assign(copies[len(copies)-1], e))
		}
		return true
	}
	ir.Walk(ir.BodyOf(loop), func(s ir.Stmt) bool {
		ir.Exprs(s, func(e ir.Expr) { ir.Inspect(e, note) })
		directive, ok := s.(*ir.OpenMP)
		return !ok || directive.Construct == "simd"
	})
	using, ok := ir.Rewrite([]ir.Stmt{loop}, func(e ir.Expr) ir.Expr {
		if i := slices.IndexFunc(members, func(member ir.Expr) bool { return ir.Same(member, e) }); i >= 0 {
			return ir.NewRef(copies[i])
		}
		return nil
	})
	if len(members) == 0 || !ok {
		return loop, nil, nil
	}
	return using[0], copies, loads
}

// mayCopy reports whether a member is a size or an array that the whole nest leaves alone, in a struct that exists.
func (t *team) mayCopy(member *ir.Member, existing []ir.Expr) bool {
	kind := member.T
	isSize := kind.Kind == ir.Integer && !kind.Enumeration && member.Field.Bits == 0
	isArray := kind.Kind == ir.Pointer && kind.Elem.Element().IsArithmetic()
	exists := slices.ContainsFunc(existing, func(other ir.Expr) bool { return ir.Same(other, member.Base) })
	exists = exists && !member.Field.Pointer && !member.Field.Allocatable
	return (isSize || isArray) && exists && ir.MayFault(member) && ir.IsWritable(member) &&
		!ir.Mentions(member, t.loop.Index) && !ir.Contains(member, isTemporary) && t.n.Facts.IsInvariant(member)
}

func isTemporary(e ir.Expr) bool { return ir.VarOf(e) != nil && ir.VarOf(e).Temporary }
