package enable

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file prepares the IF statements and jumps of a loop for distribution.

// testHandling says what distribution does with an IF around several statements.
type testHandling int

const (
	wholeTests testHandling = iota
	// repeatedTests are made once for each statement, so that no outcome need be stored.
	repeatedTests
	sharedTests
)

// isSplittable reports whether s is an IF whose statements could go to different loops.
func isSplittable(s ir.Stmt) bool {
	test, ok := s.(*ir.If)
	if !ok || ir.HasEffects(test.Cond) {
		return false
	}
	arms := slices.Concat(test.Then, test.Else)
	return len(arms) > 1 && ir.IsStraight(arms) && !slices.ContainsFunc(arms, ir.IsStmt[*ir.LabelDef])
}

// mayRepeatTests reports whether the IFs of body are cheap to repeat, and one of
// them reads what the loop writes, so that a shared outcome would need an array.
func mayRepeatTests(n *pass.Nest, body []ir.Stmt) (worthwhile bool) {
	for _, s := range body {
		if test, _ := s.(*ir.If); isSplittable(s) {
			if len(test.Then)+len(test.Else) > cheap || n.Cost.Of(test.Cond) > cheap {
				return false
			}
			worthwhile = worthwhile || !n.Facts.IsUnwritten(test.Cond)
		}
	}
	return worthwhile
}

// withTestsSplit keeps the outcome of each IF in a variable and tests that for each
// statement, which turns control dependences into ordinary ones (Kennedy and
// McKinley, "Loop distribution with arbitrary control flow", 1990).
func withTestsSplit(body []ir.Stmt, v *version.Version, tests testHandling) (split []ir.Stmt) {
	for _, s := range body {
		if !isSplittable(s) {
			split = append(split, s)
			continue
		}
		test := s.(*ir.If)
		cond := test.Cond
		if cond.Type().Kind != ir.Logical {
			cond = ir.NewBinary(ir.Ne, cond, ir.NewInt(0, ir.Int32))
		}
		var taken *ir.Var
		var guarded []ir.Stmt
		for i, inner := range slices.Concat(test.Then, build.Unchained(test.Else)) {
			if taken == nil || tests == repeatedTests {
				taken = v.Temporary("taken", ir.Bool)
				split = append(split, build.Assign(taken, cond))
			}
			outcome := ir.NewRef(taken)
			if i >= len(test.Then) {
				outcome = ir.NewNot(outcome)
			}
			guarded = append(guarded, build.When(outcome, []ir.Stmt{inner})...)
		}
		split = append(split, guarded...)
	}
	return split
}

// gluedAtJumps makes one block of the statements from a jump to its label.
func gluedAtJumps(body []ir.Stmt) (glued []ir.Stmt) {
	for len(body) > 0 {
		end := 1
		for end < len(body) && len(ir.Escapes(body[:end])) > 0 {
			end++
		}
		if end == 1 {
			glued = append(glued, body[0])
		} else {
			glued = append(glued, &ir.Block{Body: body[:end]})
		}
		body = body[end:]
	}
	return glued
}
