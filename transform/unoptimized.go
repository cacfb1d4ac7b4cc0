package transform

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/stack"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file keeps a build without optimization out of the parallel regions whose stacks it would overflow. No clause
// avoids that; see [stack.NamesBigBlocks]. The compiler folds the test.
//
//	COMMON A(3000000)              IF (OPTIMIZED) THEN
//	DO I = 1, N             =>        PARALLEL DO I = 1, N
//	   A(I) = 0                    ELSE the original

// overflowsUnoptimized reports whether a region around code is safe only if the compiler optimizes, which it may not.
func (p *planner) overflowsUnoptimized(code ...ir.Stmt) bool {
	return !p.Optimized && p.file.Language == ir.Fortran && stack.NamesBigBlocks(code)
}

// canTestOptimization reports whether the routine can use INDEX and Fortran 2008's COMPILER_OPTIONS.
func (p *planner) canTestOptimization() bool {
	return p.routine.CanDeclare && !p.file.StandardOnly && !p.routine.Hidden["index"]
}

// requireOptimization adds the test to a version's guard, if one of its regions needs it.
func (p *planner) requireOptimization(v *version.Version) {
	overflows := func(s ir.Stmt) bool {
		region, ok := s.(*ir.OpenMP)
		return ok && region.StartsTeam() && p.overflowsUnoptimized(region.Body...)
	}
	if ir.ContainsStmt(v.Body, overflows) {
		isOptimized := &ir.Intrinsic{Typed: ir.Typed{T: ir.Bool}, Name: "optimized"}
		v.Presumed = ir.Join(ir.AndThen, isOptimized, v.Presumed)
	}
}
