package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/version"
)

// needsTeam reports whether a single thread is to run the loop as written, and not a version.
func needsTeam(v *version.Version) bool {
	// Allocated copies cost a call and a merge, and the compiler no longer knows their sizes or that they are apart.
	// Only sums in vectors, which it could not have had, make up for that.
	hasCopies := v.Has(version.Threads) && slices.ContainsFunc(ir.LocalsOf(v.Body), isOnHeap)
	return v.NeedsTwoThreads || v.Cost.LosesAlone() ||
		hasCopies && v.Succeeds != nil && !ir.ContainsStmt(v.Body, sumsInVectors)
}

func isOnHeap(v *ir.Var) bool { return v.OnHeap }

func sumsInVectors(s ir.Stmt) bool {
	directive, ok := s.(*ir.OpenMP)
	isReduction := func(clause ir.Clause) bool { return clause.Name == "reduction" }
	return ok && directive.Construct == "simd" && slices.ContainsFunc(directive.Clauses, isReduction)
}
