package transform

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file drops the barriers of a region that order nothing (Tseng, "Compiler optimizations for eliminating barrier
// synchronization", 1995).
//
//	DO I = 1, N: A(I) = ...                  DO SCHEDULE(STATIC) ... NOWAIT
//	DO I = 1, N: B(I) = A(I)         =>      DO SCHEDULE(STATIC)
//	DO I = 2, N: C(I) = B(I-1)               DO ... NOWAIT

// worksharing returns each member's directive, without its loop.
func (r *region) worksharing() (directives []*ir.OpenMP) {
	nowait, static := ir.Clause{Name: "nowait"}, ir.Clause{Name: "schedule", Modifier: "static"}
	needsStatic := map[*member]bool{}
	// running are the loops since the last barrier, which some thread may still be in.
	var running []*member
	for i, m := range r.members {
		construct := strings.TrimPrefix(m.directive.Construct, "parallel ")
		directives = append(directives, &ir.OpenMP{Construct: construct, Clauses: slices.Clone(m.directive.Clauses)})

		inStep, needsBarrier := r.orderAfter(running, m)
		if needsBarrier {
			running = nil
		} else if i > 0 {
			directives[i-1].Clauses = append(directives[i-1].Clauses, nowait)
		}
		for _, earlier := range inStep {
			needsStatic[earlier] = true
			needsStatic[m] = true
		}
		running = append(running, m)
	}

	last := directives[len(directives)-1]
	last.Clauses = append(last.Clauses, nowait) // the region's end is a barrier
	for i, m := range r.members {
		if needsStatic[m] {
			directives[i].Clauses = slices.Insert(directives[i].Clauses, 0, static)
		}
	}
	return directives
}

// orderAfter says what it takes for a loop to follow others: a barrier, or the same iterations on each thread as some.
func (r *region) orderAfter(running []*member, m *member) (inStep []*member, needsBarrier bool) {
	trustsCallers := r.AssumeNoAliasing || r.program.SeesAllCallers(r.routine)
	for _, earlier := range running {
		switch {
		case !trustsCallers && earlier.nest.Facts.MayShareArguments(m.nest.Facts):
			return nil, true
		case !earlier.nest.Facts.Conflicts(m.nest.Facts):
		case len(r.preludeBetween(earlier, m)) == 0 && earlier.meetsOnlyInStep(m):
			inStep = append(inStep, earlier)
		default:
			return nil, true
		}
	}
	return inStep, false
}

// preludeBetween returns the statements between two members that set variables. The later member is then analysed
// with other values than are known where the earlier one stands.
func (r *region) preludeBetween(earlier, later *member) []ir.Stmt {
	run := statementsOf(r.parts)
	between := run[slices.Index(run, earlier.stmt):slices.Index(run, later.stmt)]
	return slices.DeleteFunc(between, func(s ir.Stmt) bool { return !ir.Is[*ir.Assign](s) && !ir.Is[*ir.Declare](s) })
}

// meetsOnlyInStep reports whether each iteration of a later loop needs only the same iteration of m, which a static
// schedule gives to the same thread. That is so if the two, fused, would be parallel.
func (m *member) meetsOnlyInStep(later *member) bool {
	a, b := m.nest.Loop, later.nest.Loop
	if !m.hasOnlyPrivates() || !later.hasOnlyPrivates() || !haveSameRange(a, b) || a.Next != nil || b.Next != nil {
		return false
	}
	body := b.Body
	if a.Index != b.Index {
		if ir.CountUses(b.Body, a.Index) > 0 || ir.CountUses(a.Body, b.Index) > 0 {
			return false
		}
		var ok bool
		if body, ok = ir.Rewrite(body, build.Renaming(b.Index, a.Index)); !ok {
			return false
		}
	}

	fused := build.WithBody(a, slices.Concat(a.Body, body))
	facts := m.nest.Site.Replace([]ir.Stmt{fused}).Site(fused).Analyze()
	isShared := func(p deps.Private) bool {
		return p.Hidden || m.shares(p.Var) || later.shares(p.Var)
	}
	return facts.NeedsOnlyPrivates() && !slices.ContainsFunc(facts.Private, isShared)
}

// hasOnlyPrivates reports whether the loop's directive leaves its schedule open, and combines no results.
func (m *member) hasOnlyPrivates() bool {
	isOther := func(c ir.Clause) bool { return c.Name != "private" }
	return !m.isVector() && !slices.ContainsFunc(m.directive.Clauses, isOther)
}

// shares reports whether the loop uses a variable of which its threads have no copies.
func (m *member) shares(v *ir.Var) bool { return !m.owns(v) && ir.CountUses(m.nest.Loop.Body, v) > 0 }

func haveSameRange(a, b *ir.Loop) bool {
	sameStep := a.Step == nil && b.Step == nil || a.Step != nil && b.Step != nil && ir.Same(a.Step, b.Step)
	return sameStep && ir.Same(a.Lo, b.Lo) && ir.Same(a.Hi, b.Hi) && ir.SameScalar(a.Index.Type, b.Index.Type)
}
