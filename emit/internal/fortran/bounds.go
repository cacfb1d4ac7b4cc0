package fortran

import (
	"slices"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// gfortran saves a call that an expression repeats in a block around its statement, and crashes if that statement is
// the DO of a directive. Such a bound is evaluated beforehand.
//
//	!$OMP DO                                    IHI = SIZE(A) - SIZE(A)/2
//	DO I = 1, SIZE(A) - SIZE(A)/2      =>       !$OMP DO
//	                                            DO I = 1, IHI

// withPlainBounds returns edits in which no loop under a directive has a bound that repeats a call.
func (u *unit) withPlainBounds(edits []ir.Edit) []ir.Edit {
	if !u.routine.CanDeclare {
		return edits
	}
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i].New = u.plainBounds(edits[i].New)
	}
	return edits
}

func (u *unit) plainBounds(list []ir.Stmt) []ir.Stmt {
	return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
		switch s := s.(type) {
		case *ir.Verbatim:
			kept := *s
			kept.Edits = u.withPlainBounds(s.Edits)
			return []ir.Stmt{&kept}, true
		case *ir.OpenMP:
			directive := *s
			directive.Body = u.plainBounds(withSections(s.Body))
			return u.boundsBefore(&directive), true
		}
		return []ir.Stmt{s}, ir.AsWritten(s) != s
	})
}

// boundsBefore returns a directive, which it may change, after the assignments of such bounds.
func (u *unit) boundsBefore(directive *ir.OpenMP) []ir.Stmt {
	code := []ir.Stmt{directive}
	if !splice.IsLoopConstruct(directive) || len(directive.Body) != 1 {
		return code
	}
	governed := directive.Body[0]
	kept, isKept := governed.(*ir.Verbatim)
	if isKept {
		governed = kept.Stmt
	}
	old, ok := governed.(*ir.Loop)
	if !ok || isKept && u.conditions.Test(old) != "" {
		return code
	}
	loop := ir.Rebuild(old)
	var saved []*ir.Var
	for i, bound := range []*ir.Expr{&loop.Lo, &loop.Hi, &loop.Step} {
		if *bound == nil || !u.repeatsCall(*bound) || isKept && !splice.Unconverted(*bound).At().HasText() {
			continue
		}
		v := ir.NewTemporary(loop.Index.Name+[]string{"lo", "hi", "step"}[i], loop.Index.Type)
		if isKept {
			span := splice.Unconverted(*bound).At().Span
			u.headers = append(u.headers, splice.Patch{Start: span.Start, End: span.End, Text: u.reserve(v)})
		}
		code, saved = slices.Insert(code, len(saved), build.Assign(v, *bound)), append(saved, v)
		*bound = ir.NewRef(v)
	}
	if !isKept && len(saved) > 0 {
		directive.Body = []ir.Stmt{loop}
	}
	return build.Scoped(saved, code)
}

// repeatsCall reports whether the text of e would call a function twice with the same arguments.
func (u *unit) repeatsCall(e ir.Expr) bool {
	var calls []ir.Expr
	return ir.Contains(e, func(x ir.Expr) bool {
		if _, isConstant := ir.IntValue(x); isConstant || !isSpelledAsCall(x) {
			return false
		}
		isRepeated := slices.ContainsFunc(calls, func(other ir.Expr) bool {
			return ir.Same(other, x) || x.At().HasText() && other.At().HasText() &&
				squeeze(u.text(x.At().Span)) == squeeze(u.text(other.At().Span))
		})
		calls = append(calls, x)
		return isRepeated
	})
}

func isSpelledAsCall(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Intrinsic, *ir.Call, *ir.Choice:
		return true
	case *ir.Convert:
		return !ir.SameScalar(e.T, e.X.Type())
	case *ir.Binary:
		return operatorIntrinsics[e.Op] != ""
	}
	return false
}
