package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// Separation sorts the references of a loop by the storage that they reach. While
// Test and Rows hold, a store through one class is never seen through another.
type Separation struct {
	// Class numbers the references. It leaves out the loop's index and its locals.
	Class map[ir.Expr]int
	// Test and Rows are as Condition and Rows of a [Loop].
	Test ir.Expr
	Rows *RowCheck
}

// Separate returns nil if no test tells the loop's storage apart.
func (l *Loop) Separate() (separation *Separation) {
	l.ask(func(p *prover) {
		groups := p.groupsOf(p.asMatrices())
		tests := &Loop{Stmt: l.Stmt, p: p}
		tests.separateRows(groups)
		if tests.separate(groups); len(tests.Carried) > 0 {
			return
		}
		class := map[ir.Expr]int{}
		for i, group := range groups {
			base := group[0].base()
			moves := base == nil || base != p.later.of(group[0]).base()
			if moves && isWritten(group) || slices.ContainsFunc(group, func(a *access) bool { return a.call != nil }) {
				return
			}
			for _, a := range group {
				class[ir.Bare(a.expr)] = i
			}
		}
		separation = &Separation{class, ir.Join(ir.AndThen, tests.apart...), tests.Rows}
	})
	return separation
}
