package pass

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file spares a rewrite a fallback of its own, where the loop as written will do.
//
//	S_SUM = 0                                 IF (OK) THEN
//	IF (OK) threads add to S_SUM       =>        S_SUM = 0; threads add to S_SUM; S = S + S_SUM
//	ELSE a copy of the loop adds to S_SUM     ELSE
//	S = S + S_SUM                                the loop as written

// canHandOver reports whether the guard of a version of the rewritten loop can stand before the rewrite.
func (r *Rewrite) canHandOver(inner *version.Version) bool {
	if !r.OnlyAccumulates || !inner.Has(version.Threads) || len(inner.Prelude) > 0 {
		return false
	}
	if inner.Resume != nil && r.Succeeds != nil {
		return false // after a failed check, all the iterations must run again
	}
	var guard []ir.Stmt
	for _, inspect := range inner.Inspectors {
		guard = append(guard, inspect(ir.NewTemporary("ok", ir.Bool))...)
	}
	for _, test := range slices.Concat(inner.Tests, inner.ExtraSizeTests, []ir.Expr{inner.Presumed}) {
		if test != nil {
			guard = append(guard, &ir.Eval{X: test})
		}
	}
	return !slices.ContainsFunc(ir.AssignedVars(r.Before), func(v *ir.Var) bool { return ir.IsNamedIn(guard, v) })
}

// handOver completes the rewrite with a version whose guard, failure and last iterations become its own.
func (r *Rewrite) handOver(inner *version.Version) {
	before, after := r.Before, r.After
	switch ok := inner.Succeeds; {
	case ok == nil:
	case r.Succeeds == nil:
		after = build.When(ir.NewRef(ok), after)
	default:
		r.Locals = append(r.Locals, ok)
		before = append(slices.Clip(before), build.Flag(ok, true))
		after = []ir.Stmt{&ir.If{Cond: ir.NewRef(ok), Then: after, Else: []ir.Stmt{build.Flag(r.Succeeds, false)}}}
	}
	r.Inherit(inner)
	r.JoinGuard(inner)
	r.Body = slices.Concat(before, inner.Body, after)
}
