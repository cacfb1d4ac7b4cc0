package transform

import (
	"math"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
	"github.com/restructure/restructure/transform/tuning"
)

// This file keeps one copy of a loop where a clause can make its size test.
//
//	IF (N .GE. 100) THEN
//	   PARALLEL DO I = 1, N       =>      PARALLEL DO IF(N .GE. 100)
//	ELSE                                  DO I = 1, N
//	   DO I = 1, N
//
// Small sizes then pay for a call of the run-time library, some 0.4 microseconds. So the loop must run only once, or
// do much more than that even when it is small.

const (
	// callsPerTeam is how many such calls cost as much as the least work that is worth threads, with a margin of ten.
	callsPerTeam = 6
	// tinyTrips is the length of a small loop. One that only a time loop repeats is taken to sweep a grid, of at least
	// smallSide along each loop or smallGrid in all.
	tinyTrips, smallSide, smallGrid = 3, 32, 1024
)

// suitsIfClause reports whether a version is a directive whose only tests are of sizes, and loses little by making
// them in a clause.
func (p *planner) suitsIfClause(c *candidate, v *version.Version, size []ir.Expr, premises *premises) bool {
	if len(size) == 0 || !isOnlyDirective(c, v) || !keepsText(c, v) || !v.Has(version.Threads) || !fitsClause(size) {
		return false
	}
	original := &ir.Verbatim{Stmt: c.stmt}
	code, _ := p.guarded(c, v, v.Body, nil, premises, []ir.Stmt{original})
	return !ir.HoldsStmt(code, original) && p.affordsOutlining(c) && (p.runsOnce(c) || p.vectorTier(c, v) == nil)
}

// needsOneCopy is suitsIfClause for a region with the given tests, if it has any.
func (r *region) needsOneCopy(tests []ir.Expr) bool {
	needsOriginal := func(m *member) bool { return len(m.safety)+len(m.rangeIfSmall) > 0 }
	paysForCall := func(m *member) bool { return r.affordsOutlining(m.candidate) }
	return len(tests) == 0 || fitsClause(tests) && !slices.ContainsFunc(r.members, needsOriginal) &&
		slices.ContainsFunc(r.members, paysForCall)
}

// fitsClause reports whether some tests can be evaluated in any order.
func fitsClause(tests []ir.Expr) bool {
	return !slices.ContainsFunc(tests, func(test ir.Expr) bool {
		return ir.MayTrap(test) || len(deps.Prerequisites(test)) > 0
	})
}

// affordsOutlining reports whether a call of the run-time library each time that a loop starts would go unnoticed.
func (p *planner) affordsOutlining(c *candidate) bool {
	if p.Plan != nil {
		choice, isHot := p.choiceFor(c.stmt)
		return isHot && !choice.Has(tuning.TwoCopies)
	}
	around := p.loopsAround(c)
	if around == 0 {
		return true
	}
	leading, _ := c.nest.Shape().Work()
	depth := float64(len(leading.Levels))
	iterations := math.Pow(tinyTrips, depth)
	if around == 1 {
		iterations = min(math.Pow(smallSide, depth), smallGrid)
	}
	return leading.Constant*iterations*callsPerTeam >= float64(c.nest.MinWork)
}

// applyWithIfClause leaves the size tests to the directive.
func (p *planner) applyWithIfClause(c *candidate, v *version.Version, size []ir.Expr,
	planInside func() outcome) (outcome, string) {
	tested, isBig := *v, ir.Join(ir.AndThen, size...)
	tested.Directive = ir.Rebuild(v.Directive)
	tested.Directive.Clauses = slices.Concat(v.Directive.Clauses, ifClause(isBig))
	o, whyNot := p.apply(c, &tested, nil, planInside)
	o.commits = append(o.commits, func() { c.report.Guard = isBig })
	return o, whyNot
}

// ifClause returns the clauses that make a test, which may be nil.
func ifClause(test ir.Expr) []ir.Clause {
	if test == nil {
		return nil
	}
	return []ir.Clause{{Name: "if", Arg: test}}
}

// mayMiscount reports whether a directive would count the trips of a for loop wrongly if its limit were INT_MIN, which
// the greatest of no values often is.
func mayMiscount(c *candidate) bool {
	loop := c.nest.Loop
	start, isFixed := ir.IntValue(loop.Lo)
	if ir.Is[*ir.Binary](loop.Hi) { // as that of i < n is
		start++
	}
	step, _ := ir.LiteralStep(loop)
	isForLoop := ir.Is[*ir.While](c.stmt) && !loop.Index.Type.Unsigned
	return isForLoop && isFixed && start > 1 && step > 0 && !ir.IsConstant(loop.Hi) && !c.nest.Facts.RunsAtLeast(1)
}

// unlessMiscounted keeps an empty range from the directive on a loop's only copy, where that could count it wrongly.
func unlessMiscounted(c *candidate, directive ir.Stmt) []ir.Stmt {
	if !mayMiscount(c) {
		return []ir.Stmt{directive}
	}
	return build.When(pass.TripTest(c.nest.Loop, 1), []ir.Stmt{directive})
}
