package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// SplitStructs gives each member of a small local struct a scalar of its own
// (scalar replacement of aggregates; Muchnick, "Advanced compiler design and implementation", 12.2).
//
//	struct view v = {a + i*n, n};             v_p = a + i*n;
//	s += v.p[k];                      =>      v_n = n;
//	                                          s += v_p[k];
func SplitStructs(f *Form) bool {
	for _, v := range ir.LocalsOf(f.Loop.Body) {
		if !isRecord(v.Type) || v.Reachable || v.Allocatable || v.Storage == nil || v.Storage.Class != ir.Automatic {
			continue
		}
		if body, ok := withMembersApart(f.Loop.Body, v); ok {
			return f.setBody(body)
		}
	}
	return false
}

// LiftArrays declares the work arrays of blocks and of inlined routines once, around the nest.
func LiftArrays(f *Form) bool {
	for _, v := range ir.LocalsOf(f.Loop.Body) {
		if !isWorkArray(v.Type) || v.Storage == nil || v.Storage.Class != ir.Automatic || v.OnHeap {
			continue
		}
		lifted := ir.NewTemporary(v.Name, v.Type)
		lifted.Reachable = v.Reachable
		body, ok := respelledAll(f.Loop.Body, replacing(v, ir.NewRef(lifted)))
		isDeclaration := func(s ir.Stmt) bool { return ir.Is[*ir.Declare](s) || ir.Is[*ir.Declaration](s) }
		if ok && ir.CountUses(body, v) == 0 && !ir.ContainsStmt(body, isDeclaration) && f.setBody(body) {
			f.Locals = append(f.Locals, lifted)
			return true
		}
	}
	return false
}

// isWorkArray reports whether a type is an array of numbers that any stack has room for.
func isWorkArray(t *ir.Type) bool {
	const maxBytes = 64 << 10
	return t.Kind == ir.Array && t.Element().IsArithmetic() && !t.Element().Volatile && 0 < t.Size && t.Size <= maxBytes
}

// isRecord reports whether a type is a struct of a few plain scalars.
func isRecord(t *ir.Type) bool {
	const maxMembers = 12
	isOdd := func(field *ir.Field) bool {
		return !field.Type.IsScalar() || field.Type.Volatile || field.Bits > 0 ||
			field.Allocatable || field.Pointer || field.PrivateTo != ""
	}
	isPlainStruct := t.Kind == ir.Struct && !t.Union && !t.Volatile && !t.Polymorphic && !t.RunsCode && !t.Initialized
	return isPlainStruct && len(t.Fields) <= maxMembers && !slices.ContainsFunc(t.Fields, isOdd)
}

// withMembersApart replaces a struct by scalars, unless it is used as a whole by anything but an assignment.
func withMembersApart(list []ir.Stmt, v *ir.Var) (result []ir.Stmt, ok bool) {
	scalars := map[int64]*ir.Var{}
	var locals []*ir.Var
	for _, field := range v.Type.Fields {
		scalars[field.Offset] = ir.NewTemporary(v.Name+"_"+field.Name, field.Type.Unqualified())
		locals = append(locals, scalars[field.Offset])
	}
	list = bottomUp(list, func(s ir.Stmt) []ir.Stmt {
		assignment, isAssignment := s.(*ir.Assign)
		if isAssignment && (ir.VarOf(assignment.Target) == v || ir.VarOf(ir.Bare(assignment.Value)) == v) {
			return memberByMember(assignment)
		}
		return []ir.Stmt{s}
	})
	list, ok = respelledAll(list, func(e ir.Expr) ir.Expr {
		if member, isMember := e.(*ir.Member); isMember && ir.VarOf(ir.Bare(member.Base)) == v {
			return ir.NewRef(scalars[member.Field.Offset])
		}
		return nil
	})
	if !ok || ir.CountUses(list, v) > 0 {
		return nil, false
	}
	return withLocals(list, v, locals...), true
}

// memberByMember takes the assignment of a struct apart, if it can. All members are read before any is stored.
func memberByMember(s *ir.Assign) []ir.Stmt {
	var reads, stores []ir.Stmt
	var values []*ir.Var
	for _, field := range s.Target.Type().Fields {
		target, value := memberOf(s.Target, field), memberOf(ir.Bare(s.Value), field)
		if target == nil || value == nil || ir.Contains(s.Target, isInteger(isElement)) {
			return []ir.Stmt{s}
		}
		saved := ir.NewTemporary(field.Name, field.Type.Unqualified())
		values = append(values, saved)
		reads = append(reads, build.Assign(saved, explicit(value)))
		stores = append(stores, &ir.Assign{Target: target, Value: ir.NewRef(saved)})
	}
	return build.Scoped(values, append(reads, stores...))
}

// memberOf returns the part of a struct, or of a list of initial values, that lies where a field does; or nil.
func memberOf(whole ir.Expr, field *ir.Field) ir.Expr {
	if ir.HasEffects(whole) {
		return nil
	}
	if list, ok := whole.(*ir.Aggregate); ok {
		i := slices.Index(list.Offsets, field.Offset)
		if i < 0 {
			return ir.NewConvert(ir.NewInt(0, ir.Int32), field.Type.Unqualified())
		}
		if !ir.SameScalar(list.Items[i].Type(), field.Type) || slices.Contains(list.Offsets[i+1:], field.Offset) {
			return nil
		}
		return spelledOut(list.Items[i], keep)
	}
	own := slices.IndexFunc(whole.Type().Fields, func(other *ir.Field) bool {
		return other.Offset == field.Offset && other.Name == field.Name && ir.SameScalar(other.Type, field.Type)
	})
	base := ownCopy(whole)
	if own < 0 || base == nil || ir.VarOf(whole) == nil && !isElement(whole) {
		return nil
	}
	field = whole.Type().Fields[own]
	return &ir.Member{Typed: ir.Typed{T: field.Type}, Base: base, Field: field}
}
