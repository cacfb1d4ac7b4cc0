package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file tells what a routine may store into, and whether it is a function of its arguments alone.

// storesNothing reports whether a routine assigns only variables of its own.
func (in *inliner) storesNothing(r *ir.Routine, depth int) bool {
	isOwn := func(target ir.Expr) bool {
		if member, ok := target.(*ir.Member); ok {
			target = member.Base
		}
		v := ir.VarOf(target)
		return v != nil && v.Storage.Class == ir.Automatic && !isFromHost(r, v)
	}
	storesElsewhere := func(s ir.Stmt) bool {
		store, assigns := s.(*ir.Assign)
		loop, counts := s.(*ir.Loop)
		return assigns && !isOwn(store.Target) || counts && !isOwn(ir.NewRef(loop.Index))
	}
	mayStore := func(e ir.Expr) bool {
		if update, ok := e.(*ir.Update); ok {
			return !isOwn(update.Target)
		}
		// A call that cannot be followed stays cold, and so never runs.
		call, ok := e.(*ir.Call)
		if in.isCopy(e) {
			return true
		}
		return ok && in.Program.Callee(call) != nil && !in.storesNothing(in.Program.Callee(call), depth+1)
	}
	return depth < maxCallDepth && !ir.ContainsStmt(r.Body, storesElsewhere) && !ir.ContainsExpr(r.Body, mayStore)
}

// isMathematical reports whether a function takes numbers, touches nothing but them and its own
// scalars and tables, and does nothing but yield a number.
func (in *inliner) isMathematical(r *ir.Routine, depth int) bool {
	if depth >= maxCallDepth || r.Result == nil || !r.Result.Type.IsArithmetic() || actsUnseen(r) || len(r.Hints) > 0 {
		return false
	}
	isPure := true
	ir.Vars(r.Body, func(v *ir.Var) {
		isNumber := v.Type.IsArithmetic() || v.Type.Kind == ir.Logical
		isOwn := v.Storage == nil || isNumber && (v.Storage.Class == ir.Automatic || v.Storage.Class == ir.Reference)
		isPure = isPure && (v.Storage == nil || !isFromHost(r, v))
		isPure = isPure && !v.Type.Volatile && !v.Reachable && (isOwn || isConstantData(in.Program.FileOf(r), r, v))
	})
	hasOtherEffects := ir.ContainsExpr(r.Body, func(e ir.Expr) bool {
		if call, ok := e.(*ir.Call); ok {
			callee := in.Program.Callee(call)
			return callee == nil || !in.fitsCall(call, callee) || !in.isMathematical(callee, depth+1)
		}
		return ir.Is[*ir.OpaqueExpr](e) || ir.Is[*ir.BlockExpr](e) || ir.Is[*ir.Deref](e)
	})
	return isPure && !hasOtherEffects && in.storesNothing(r, 0) && !ir.ContainsStmt(r.Body, func(s ir.Stmt) bool {
		switch s.(type) {
		case *ir.IO, *ir.Stop, *ir.Opaque, *ir.OpenMP, *ir.Entry:
			return true
		}
		return false
	})
}

// fitsCall reports whether a call gives a function the numbers that it expects.
func (in *inliner) fitsCall(call *ir.Call, callee *ir.Routine) bool {
	fits := func(arg ir.Expr, param *ir.Var) bool {
		return param != nil && !param.Optional && param.Type.IsScalar() && ir.SameScalar(arg.Type(), param.Type)
	}
	name, isNamed := ir.Bare(unconverted(call.Callee)).(*ir.RoutineRef)
	// A name that is not the routine's own is Fortran's generic or local one, which means the same wherever it stands.
	if !isNamed || name.Name != callee.Name && call.Interface == nil || call.ByValue != nil || call.Form != nil {
		return false
	}
	hasResult := callee.Result != nil
	return slices.EqualFunc(call.Args, callee.Params, fits) && hasResult && ir.SameScalar(call.T, callee.Result.Type)
}

func unconverted(e ir.Expr) ir.Expr {
	if convert, ok := e.(*ir.Convert); ok && convert.Implicit {
		return unconverted(convert.X)
	}
	return e
}

// isConstantData reports whether a variable always has its initial value.
func isConstantData(file *ir.File, r *ir.Routine, v *ir.Var) bool {
	if len(v.Init) == 0 || !v.Type.Element().IsArithmetic() {
		return false
	}
	if file.Language == ir.C {
		return v.Type.Element().Const
	}
	return v.Storage.Class == ir.Static && len(v.Storage.Vars) == 1 && !mayAssign(r, v)
}

// mayAssign reports whether a routine may store into a variable, or lets another.
func mayAssign(r *ir.Routine, v *ir.Var) bool {
	isTarget := func(e ir.Expr) bool {
		for {
			switch part := ir.Bare(e).(type) {
			case *ir.Member:
				e = part.Base
			case *ir.Index:
				if part.Base.Type().Kind == ir.Pointer {
					return false
				}
				e = part.Base
			default:
				return ir.VarOf(part) == v
			}
		}
	}
	inStatement := func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			return isTarget(s.Target)
		case *ir.Loop:
			return s.Index == v
		case *ir.IO:
			return s.Verb == "read"
		}
		return ir.Is[*ir.Opaque](s) || ir.Is[*ir.Entry](s)
	}
	return v.Reachable || ir.ContainsStmt(r.Body, inStatement) || ir.ContainsExpr(r.Body, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Update:
			return isTarget(e.Target)
		case *ir.Call:
			return e.ByReference && slices.ContainsFunc(e.Args, isTarget)
		}
		return false
	})
}
