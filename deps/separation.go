package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file lets the test that keeps a loop's arrays apart speak for the loops inside it.

// Separation is a test of addresses. While it holds, a store through one array is never seen through another.
type Separation struct {
	// Test and Rows are as Condition and Rows of a [Loop].
	Test ir.Expr
	Rows *RowCheck
}

// Separate returns nil if the loop has a call, or if no test tells its storage apart.
func (l *Loop) Separate() (separation *Separation) {
	l.ask(func(p *prover) {
		if !slices.ContainsFunc(p.accesses, func(a *access) bool { return a.call != nil }) {
			separation = p.separation(l.Stmt)
		}
	})
	return separation
}

func (p *prover) separation(loop *ir.Loop) *Separation {
	groups := p.groupsOf(p.asMatrices(p.accesses))
	tests := &Loop{Stmt: loop, p: p, isReordered: true}
	tests.separateRows(groups)
	tests.separate(groups)
	moves := func(group []*access) bool {
		return isWritten(group) && (group[0].base() == nil || group[0].base() != p.later.of(group[0]).base())
	}
	if len(tests.Carried) > 0 || slices.ContainsFunc(groups, moves) {
		return nil
	}
	return &Separation{ir.Join(ir.AndThen, tests.apart...), tests.Rows}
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
		isElsewhere := func(other *access) bool { return isSame(other) && other.base() != group[0].base() }
		if a.call != nil || a.expr == nil {
			return true
		}
		return !slices.ContainsFunc(group, isSame) || slices.ContainsFunc(l.p.accesses, isElsewhere)
	})
}

// InvariantIf returns a test under which a loop of at least one trip leaves alone what e reads through pointers.
// It returns nil if there is none.
//
//	for (i = 0; i < *n; i++)        =>       flag + *n <= n || n + 1 <= flag
//	    flag[i] = 0;
func (l *Loop) InvariantIf(e ir.Expr) (test ir.Expr) {
	l.ask(func(p *prover) {
		w := p.newWalker()
		w.value(e)
		if p.summary.failure != nil || p.file.Language != ir.C || p.usesInnerName(e) || isWritten(w.accesses) {
			return
		}
		var tests []ir.Expr
		for _, read := range p.groupsOf(translate(p.known, nil).all(w.accesses)) {
			apart, ok := p.testsToSpare(read)
			if !ok {
				return
			}
			tests = append(tests, apart...)
		}
		if len(tests) <= maxOverlapTests {
			test = ir.Join(ir.AndThen, tests...)
		}
	})
	return test
}

// testsToSpare returns tests that no store of the loop touches what some reads before it do.
func (p *prover) testsToSpare(reads []*access) (tests []ir.Expr, ok bool) {
	if !slices.ContainsFunc(reads, p.mayChange) {
		return nil, true
	}
	if objectAt(reads[0].base()) != nil {
		return nil, false
	}
	for _, group := range p.groups() {
		if !p.mayConflict(group, reads) {
			continue
		}
		apart := p.apart(group, reads)
		if apart == nil || group[0].base() == reads[0].base() {
			return nil, false
		}
		tests = append(tests, apart)
	}
	return tests, true
}
