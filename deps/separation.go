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
		tests := &Loop{Stmt: l.Stmt, p: p, isReordered: true}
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

// SiteInside returns the site of an inner loop where Condition is known to hold, or
// nil if that tells no more of its references apart.
func (l *Loop) SiteInside(inner ir.Stmt) *Site {
	if len(l.disjoint) == 0 {
		return nil
	}
	site := *l.p.site.scope.Site(inner)
	site.analysis, site.guardedBy = nil, l
	return &site
}

// areDisjoint reports whether the guard of a loop around the site keeps two groups apart.
func (s *Site) areDisjoint(a, b []*access) bool {
	for s != nil && s.guardedBy == nil {
		s = s.scope.replaces
	}
	return s != nil && slices.ContainsFunc(s.guardedBy.disjoint, func(pair [2][]*access) bool {
		within := s.guardedBy.isWithin
		return within(a, pair[0]) && within(b, pair[1]) || within(a, pair[1]) && within(b, pair[0])
	})
}

// isWithin reports whether each access of an inner loop comes from a reference that,
// in this loop, touches one group and nothing else.
func (l *Loop) isWithin(inner, group []*access) bool {
	return !slices.ContainsFunc(inner, func(a *access) bool {
		isSame := func(other *access) bool { return other.expr == a.expr }
		return a.call != nil || a.expr == nil || !slices.ContainsFunc(group, isSame) ||
			slices.ContainsFunc(l.p.accesses, func(other *access) bool { return isSame(other) && other.base() != group[0].base() })
	})
}
