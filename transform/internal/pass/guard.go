package pass

import (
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
	tests = withoutRepeats(n.withPrerequisites(tests))
	locals, inspectors := slices.Clone(v.Locals), v.Inspectors
	if countThreads {
		threads := ir.NewTemporary("nthreads", ir.Int32)
		locals = append(locals, threads)
		inspectors = slices.Insert(slices.Clone(inspectors), 0, func(ok *ir.Var) []ir.Stmt {
			hasTeam := build.Compare(ir.Gt, ir.NewRef(threads), 1)
			return []ir.Stmt{&ir.CountThreads{Var: threads}, build.Assign(ok, hasTeam)}
		})
	}
	code = slices.Clone(v.Prelude)
	stages := stagesOf(tests)
	guard = ir.Join(ir.AndThen, tests...)
	cond, ok := guard, v.Succeeds
	isLong := n.hasLong(stages)
	if ok == nil && (len(stages) > 1 || isLong || len(inspectors) > 0 || n.hidesAddresses(guard)) {
		ok = ir.NewTemporary("ok", ir.Bool)
	}
	if isLong {
		parts := &guardParts{Nest: n, ok: ok}
		code = slices.Concat(code, parts.stages(stages), runLater(ok, nil, inspectors))
		locals = slices.Concat(locals, []*ir.Var{ok}, parts.names)
	} else if ok != nil {
		locals = append(locals, ok)
		code = append(code, runStages(ok, stages, inspectors)...)
	}
	if ok != nil && (len(stages) > 0 || len(inspectors) > 0) {
		cond = ir.NewRef(ok)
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
	return build.Scoped(locals, code), guard
}

// withoutRepeats makes each test once. Of two floors under one value, the higher takes the place of the first, so
// that it protects all that either did.
func withoutRepeats(tests []ir.Expr) []ir.Expr {
	var made []*ir.Expr
	parts := make([][]ir.Expr, len(tests))
	for i, test := range tests {
		parts[i] = ir.Conjuncts(test)
		for j, part := range parts[i] {
			k := slices.IndexFunc(made, func(e *ir.Expr) bool { return Implies(*e, part) || Implies(part, *e) })
			if k < 0 {
				made = append(made, &parts[i][j])
				continue
			}
			if !Implies(*made[k], part) {
				*made[k] = part
			}
			parts[i][j] = nil
		}
	}
	kept := slices.Clone(tests)
	for i, test := range tests {
		if !slices.Equal(parts[i], ir.Conjuncts(test)) {
			kept[i] = ir.Join(ir.AndThen, parts[i]...)
		}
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

func runStages(ok *ir.Var, stages []ir.Expr, inspectors []func(*ir.Var) []ir.Stmt) []ir.Stmt {
	if len(stages) > 0 {
		return append([]ir.Stmt{build.Assign(ok, stages[0])}, runLater(ok, stages[1:], inspectors)...)
	}
	code := []ir.Stmt{build.Assign(ok, ir.NewBool(true))}
	if len(inspectors) > 0 {
		code = slices.Concat(code, inspectors[0](ok), runLater(ok, nil, inspectors[1:]))
	}
	return code
}

func runLater(ok *ir.Var, stages []ir.Expr, inspectors []func(*ir.Var) []ir.Stmt) (code []ir.Stmt) {
	for _, stage := range stages {
		code = append(code, build.When(ir.NewRef(ok), []ir.Stmt{build.Assign(ok, stage)})...)
	}
	for _, inspect := range inspectors {
		code = append(code, build.When(ir.NewRef(ok), inspect(ok))...)
	}
	return code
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
