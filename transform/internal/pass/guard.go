package pass

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file puts a version behind its guard.
//
//	IF (tests) THEN              OK = tests
//	   version                   IF (OK) version, which may clear OK
//	ELSE                 or      IF (.NOT. OK) original
//	   original

// Guarded returns code that runs v when its guard and the size tests hold, and
// otherwise fallback, together with the first stage of that guard.
func (n *Nest) Guarded(v *version.Version, size []ir.Expr, countThreads bool,
	fallback []ir.Stmt) (code []ir.Stmt, guard ir.Expr) {
	tests := slices.Clone(size)
	if v.Trips > 0 && !n.Facts.RunsAtLeast(v.Trips) {
		tests = n.ensuring(v.Trips, tests)
	}
	return n.Behind(v, n.WithinRange(v, tests), countThreads, fallback)
}

// Behind is guarded, given all the tests that concern the loop's range.
func (n *Nest) Behind(v *version.Version, size []ir.Expr, countThreads bool,
	fallback []ir.Stmt) (code []ir.Stmt, guard ir.Expr) {
	tests := slices.Concat([]ir.Expr{v.Presumed}, size, v.Tests)
	// It may divide by a step, which the tests of the range show not to be 0.
	if v.Presumed != nil && ir.MayFault(v.Presumed) {
		tests = slices.Concat(size, []ir.Expr{v.Presumed}, v.Tests)
	}
	for i, test := range tests {
		tests[i] = withoutTautologies(test)
	}
	tests = n.withoutRepeats(n.withPrerequisites(tests))
	guard = ir.Join(ir.AndThen, tests...)
	parts := &guardParts{Nest: n, ok: cmp.Or(v.Succeeds, ir.NewTemporary("ok", ir.Bool))}
	steps := parts.steps(stagesOf(tests), countThreads, v.Inspectors)
	if len(parts.summary) > 0 {
		guard = ir.Join(ir.AndThen, slices.Concat(parts.given, parts.summary)...)
	}
	locals, code, ok := v.Locals, slices.Clone(v.Prelude), parts.ok
	cond, isOneTest := parts.asCondition(steps)
	// A routine that can declare no flag takes a long test as it is.
	if !n.canDeclare() && !countThreads && len(v.Inspectors) == 0 && len(stagesOf(tests)) == 1 {
		cond = guard
		isOneTest = !n.hidesAddresses(guard)
	}
	if !isOneTest || v.Succeeds != nil {
		code = append(code, parts.run(steps)...)
		locals = slices.Concat(locals, []*ir.Var{ok}, parts.names)
		if len(steps) > 0 {
			cond = ir.NewRef(ok)
		}
	}
	switch {
	case v.Resume != nil:
		rest := build.CopyLoop(n.Loop)
		rest.Lo = ir.NewRef(v.Resume)
		code = append(code, build.Assign(v.Resume, n.Loop.Lo))
		code = slices.Concat(code, build.When(cond, v.Body), []ir.Stmt{rest})
	case v.Succeeds != nil:
		code = slices.Concat(code, build.When(cond, v.Body), build.When(ir.NewNot(ir.NewRef(ok)), fallback))
	case cond == nil:
		code = append(code, v.Body...)
	default:
		code = append(code, &ir.If{Cond: cond, Then: v.Body, Else: fallback})
	}
	return build.Scoped(slices.Clone(locals), code), guard
}

// withoutRepeats makes each test once, and none that follows from those before it. Of two floors under one value, the
// higher takes the place of the first, so that it protects all that either did.
func (n *Nest) withoutRepeats(tests []ir.Expr) []ir.Expr {
	var all []ir.Expr
	for _, test := range tests {
		for _, part := range ir.Conjuncts(test) {
			isRelated := func(e ir.Expr) bool { return e != nil && (Implies(e, part) || Implies(part, e)) }
			if k := slices.IndexFunc(all, isRelated); k >= 0 {
				if !Implies(all[k], part) {
					all[k] = part
				}
				part = nil
			}
			all = append(all, part)
		}
	}
	all = n.Facts.WithoutImplied(all)
	kept := slices.Clone(tests)
	for i, test := range tests {
		parts := ir.Conjuncts(test)
		if left := all[:len(parts)]; !slices.Equal(left, parts) {
			kept[i] = ir.Join(ir.AndThen, left...)
		}
		all = all[len(parts):]
	}
	return kept
}

// Implies reports whether two tests are the same, or the first puts a higher floor under one value.
func Implies(stronger, weaker ir.Expr) bool {
	x, okX := stronger.(*ir.Binary)
	y, okY := weaker.(*ir.Binary)
	if !okX || !okY || x.Op != ir.Ge || y.Op != ir.Ge || !ir.Same(x.X, y.X) {
		return ir.Same(stronger, weaker)
	}
	high, okHigh := ir.Literal(x.Y)
	low, okLow := ir.Literal(y.Y)
	return okHigh && okLow && high >= low || ir.Same(x.Y, y.Y)
}

// hidesAddresses reports whether a test needs a statement of its own, around which the writer can name the function
// LOC.
func (n *Nest) hidesAddresses(test ir.Expr) bool {
	return n.Routine.Hidden["loc"] && ir.Contains(test, func(e ir.Expr) bool { return ir.Is[*ir.AddressOf](e) })
}

// stagesOf joins tests, but starts anew at one that may trap unless those before
// it hold: Fortran's .AND. may evaluate both sides.
func stagesOf(tests []ir.Expr) []ir.Expr {
	var stages []ir.Expr
	for _, test := range tests {
		if test == nil {
			continue
		}
		if last := len(stages) - 1; last < 0 || ir.MayTrap(test) || mayOverflow(test) || rests(test, stages[last]) {
			stages = append(stages, test)
		} else {
			stages[last] = ir.Join(ir.AndThen, stages[last], test)
		}
	}
	return stages
}

// mayOverflow reports whether a test takes the distance between two bounds that have no wider type.
func mayOverflow(test ir.Expr) bool {
	comparison, _ := test.(*ir.Binary)
	if comparison == nil || comparison.Op != ir.Ge {
		return false
	}
	difference, _ := comparison.X.(*ir.Binary)
	return difference != nil && difference.Op == ir.Sub && difference.T.Size == 8 && ir.VarOf(difference.Y) != nil &&
		!ir.Is[*ir.Convert](difference.X)
}

// Embed returns n's version inner as a part of outer, behind a guard of its own.
func (n *Nest) Embed(outer, inner *version.Version, size []ir.Expr) []ir.Stmt {
	outer.Inherit(inner)
	own := *inner
	if ir.IsConstant(inner.Presumed) {
		outer.Presumed = ir.Join(ir.AndThen, outer.Presumed, inner.Presumed)
		own.Presumed = nil
	}
	code, _ := n.Guarded(&own, size, false, []ir.Stmt{build.CopyLoop(n.Loop)})
	return code
}

// HoldsByType reports whether a test bounds an integer by a number beyond its type, which compilers warn of.
func HoldsByType(test ir.Expr) bool {
	comparison, ok := test.(*ir.Binary)
	if !ok || comparison.Op != ir.Ge && comparison.Op != ir.Le {
		return false
	}
	value := comparison.X
	if conversion, ok := value.(*ir.Convert); ok && conversion.X.Type().Size < conversion.T.Size {
		value = conversion.X
	}
	limit, isFixed := ir.IntValue(comparison.Y)
	isBeyond := isFixed && value.Type().Kind == ir.Integer && value.Type().Size <= 4 && !value.Type().Holds(limit)
	return isBeyond && !ir.Contains(comparison.Y, ir.IsConfigurable) && (limit < 0) == (comparison.Op == ir.Ge)
}

// withoutTautologies drops the parts of a test that hold by their types. Nil stands for a test that always holds.
func withoutTautologies(test ir.Expr) ir.Expr {
	if test == nil || HoldsByType(test) {
		return nil
	}
	both, ok := ir.Bare(test).(*ir.Binary)
	if !ok || both.Op < ir.And || both.Op > ir.OrElse || !ir.Contains(test, HoldsByType) {
		return test
	}
	x, y := withoutTautologies(both.X), withoutTautologies(both.Y)
	if isEither := both.Op == ir.Or || both.Op == ir.OrElse; isEither && (x == nil || y == nil) {
		return nil
	}
	return ir.Join(both.Op, x, y)
}
