package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file tells a routine's own Fortran pointers apart by all that they are ever given, in whatever order.
//
//	ALLOCATE (P(N))
//	Q => A(:,1)             =>        P and Q are apart, and so are P and A
//	R => Q

// origin is a variable that a pointer may lead into, or else the pointer whose ALLOCATE has made its target.
type origin struct {
	target    *object
	allocated *ir.Var
}

// haveOtherOrigins reports whether two bases, of which one is such a pointer, are sure to be apart.
func (r *routineFacts) haveOtherOrigins(a, b *sym.Atom) bool {
	if a == b || !isTarget(a) && !isTarget(b) {
		return false
	}
	some, others := r.originsOfBase(a), r.originsOfBase(b)
	return some != nil && others != nil && !slices.ContainsFunc(some, func(x origin) bool {
		return slices.ContainsFunc(others, func(y origin) bool {
			return x == y || x.target != nil && y.target != nil && r.aliases.ObjectsMayAlias(x.target, y.target)
		})
	})
}

// originsOfBase returns nil if a base may be anywhere.
func (r *routineFacts) originsOfBase(base *sym.Atom) []origin {
	if o := objectAt(base).Root(); o != nil && o.Class() != ir.Indirect {
		return []origin{{target: o}}
	}
	if _, holder := alias.ComponentAt(base); holder != nil {
		return r.originsOfBase(holder)
	}
	if base == nil || !isTarget(base) || !ir.Is[entry](base.Tag) {
		return nil
	}
	pointer := base.Tag.(entry).Owner.Vars[0]
	if _, asked := r.origins[pointer]; !asked {
		r.origins[pointer], _ = r.addOrigins(nil, pointer, map[*ir.Var]bool{})
	}
	return r.origins[pointer]
}

// addOrigins adds those of a pointer to a list. It fails if the routine's text does not show them all.
func (r *routineFacts) addOrigins(list []origin, pointer *ir.Var, seen map[*ir.Var]bool) (_ []origin, ok bool) {
	if seen[pointer] {
		return list, true
	}
	seen[pointer] = true
	isOwn := pointer.PointerClass == ir.Automatic || pointer.PointerClass == ir.Static && r.code.Kind == ir.MainProgram
	ok = isOwn && !pointer.Reachable && len(pointer.Init) == 0 && slices.Contains(r.code.Vars, pointer) &&
		!ir.ContainsExpr(r.code.Body, func(e ir.Expr) bool { return mayRebind(e, pointer) })
	ir.Walk(r.code.Body, func(s ir.Stmt) bool {
		statement, isOpaque := s.(*ir.Opaque)
		if !ok || !isOpaque {
			return ok
		}
		isPointer := func(e ir.Expr) bool { return ir.VarOf(e) == pointer }
		ok = syntax.IsModelled(statement) || !slices.ContainsFunc(statement.Operands, isPointer)
		for _, b := range statement.Bindings {
			switch {
			case !ok || !isPointer(b.Object):
			case statement.Action == ir.Allocates:
				list = append(list, origin{allocated: pointer})
			case b.Source != nil:
				list, ok = r.addTarget(list, b.Source, seen)
			}
		}
		return ok
	})
	if !ok {
		return nil, false
	}
	return list, true
}

// mayBeMoved reports whether e is an allocatable whose storage MOVE_ALLOC may give to another, pointers and all.
func (r *routineFacts) mayBeMoved(e ir.Expr) bool {
	if !ir.IsAllocatable(e) {
		return false
	}
	v := ir.VarOf(e)
	isContained := func(other *ir.Routine) bool { return other.Host == r.code }
	isOwn := v != nil && !r.code.Inherits(v) && (v.Storage.Class == ir.Automatic || r.code.Kind == ir.MainProgram) &&
		!slices.ContainsFunc(r.FileOf(r.code).Routines, isContained)
	return ir.ContainsExpr(r.code.Body, func(x ir.Expr) bool {
		if isOwn {
			return mayRebind(x, v)
		}
		return ir.Is[*ir.Call](x) || ir.Is[*ir.OpaqueExpr](x)
	})
}

func (r *routineFacts) addTarget(list []origin, target ir.Expr, seen map[*ir.Var]bool) (_ []origin, ok bool) {
	v := syntax.RootVar(target)
	switch {
	case !syntax.IsDesignator(target) || slices.ContainsFunc(ir.Path(target)[1:], ir.IsPointer):
		return nil, false
	case slices.ContainsFunc(ir.Path(target), r.mayBeMoved):
		return nil, false
	case v.Pointer:
		return r.addOrigins(list, v, seen)
	}
	return append(list, origin{target: r.objectOf(v)}), v.Storage.Class != ir.Indirect
}

// pointsInto reports whether some statements may make a pointer lead into a target: by themselves, or in a callee.
// Asking whether one leads there counts too.
func pointsInto(list []ir.Stmt, target *ir.Var) bool {
	return target.Target && takesAddress(list, target)
}

// NeedsAttributes reports whether some statements use a variable as only a target, a pointer or an allocatable can be
// used, so that a plain variable cannot stand for it.
func NeedsAttributes(list []ir.Stmt, v *ir.Var) bool {
	passes := func(e ir.Expr) bool { return passesDescriptor(e, ir.NewRef(v)) }
	return (v.Target || v.Pointer) && takesAddress(list, v) ||
		(v.Allocatable || v.Pointer) && ir.ContainsExpr(list, passes)
}

func takesAddress(list []ir.Stmt, target *ir.Var) bool {
	isPart := func(e ir.Expr) bool {
		v := syntax.RootVar(e)
		for v != nil && v != target && v.Selector != nil {
			v = syntax.RootVar(v.Selector)
		}
		return v == target
	}
	assigns := func(s ir.Stmt) bool {
		pointing, ok := s.(*ir.Opaque)
		return ok && pointing.Action == ir.Points && isPart(pointing.Bindings[0].Source)
	}
	lends := func(e ir.Expr) bool {
		if test, ok := e.(*ir.Intrinsic); ok && test.Name == "associated" && len(test.Args) > 1 {
			return isPart(test.Args[1])
		}
		call, ok := e.(*ir.Call)
		if !ok || call.Interface == nil {
			return false
		}
		for i, param := range call.Interface.Params {
			if param != nil && (param.Target || param.Pointer) && isPart(call.Args[i]) {
				return true
			}
		}
		return false
	}
	return ir.ContainsStmt(list, assigns) || ir.ContainsExpr(list, lends)
}
