package omp

import (
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/version"
)

// inspectBlocks adds the check that no array which the loop writes overlaps another.
func (t *team) inspectBlocks(check deps.Check) {
	t.Inspectors = append(t.Inspectors, func(ok *ir.Var) []ir.Stmt { return t.n.CheckDisjoint(check.Blocks, ok) })
	t.Conditions = append(t.Conditions, version.Phrase{Format: "no array that is written overlaps another"})
	t.Verdict = min(t.Verdict, version.Conditional)
	t.NeedTrips(1)
}
