// Package omp lowers a loop to OpenMP: it adds the directives, gives each thread its copies, and merges their results.
// A [team] does that for any loop that is free of dependences; the other files share out the loops that are not.
package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// Threads shares out the iterations of a loop that has no dependence left.
func Threads(n *pass.Nest) *version.Version {
	if n.Facts.IsBlocked() {
		return speculate(n)
	}
	t := newTeam(n, "", n.Loop.Body)
	if t == nil {
		return nil
	}
	t.leaveLastIteration()
	loop := t.gatheredStrips()
	if t.plain && keepsEveryThreadBusy(n) && isVectorLoop(inRegion(n)) {
		t.construct += " simd"
		t.Did(version.Simd)
	}
	if n.Schedule != nil && t.takesAnySchedule() {
		t.clauses = append(t.clauses, *n.Schedule)
	} else if schedule, uneven := unevenSchedule(n); uneven {
		t.clauses = append(t.clauses, schedule)
	}
	if t.pairwise != nil {
		t.own(loop.Index, n.Site.LiveAfter(loop.Index))
		t.Body = t.runPairwise(loop, leafTrips, func(leaf *ir.Loop) []ir.Stmt { return []ir.Stmt{leaf} })
		return t.Version
	}
	t.Body = t.run(loop)
	if t.plain {
		t.Directive = t.Body[0].(*ir.OpenMP)
	}
	return t.Version
}

// leaveLastIteration takes that from the team, if it must run on the real variables.
func (t *team) leaveLastIteration() {
	if t.Resume != nil {
		t.loop.Hi = build.Advanced(t.loop, t.loop.Hi, -1)
		t.after = append(t.after, build.Assign(t.Resume, build.LastIndex(t.n.Loop)))
	}
}

// keepsEveryThreadBusy reports whether the size test leaves no thread without an
// iteration. In GCC's combined SIMD construct, such threads race on the index.
func keepsEveryThreadBusy(n *pass.Nest) bool {
	const manyThreads = 256
	return !n.IsPart && float64(n.MinWork) >= manyThreads*n.Shape().IterationCost(n.Levels()[0])
}

// takesAnySchedule reports whether a thread may run any of the iterations, or none, and in any order.
func (t *team) takesAnySchedule() bool {
	keepsLastValue := slices.ContainsFunc(t.clauses, func(c ir.Clause) bool { return c.Name == "lastprivate" })
	return t.construct == "parallel for" && !keepsLastValue && t.latest == nil && t.pairwise == nil
}

// unevenSchedule deals out the rows of a triangular nest in turn.
func unevenSchedule(n *pass.Nest) (ir.Clause, bool) {
	levels := n.Levels()
	chunk := int64(1)
	if n.Facts.Strides().UnitStores && !slices.ContainsFunc(n.Facts.Private, needsStamps) {
		// Neighbouring iterations write the same cache line, unless that is in their own copies.
		chunk = 16
	}
	uneven := slices.ContainsFunc(levels, func(l deps.Level) bool { return l.Varies && l.Trips != nil })
	// So it is with rows whose every element iterates, or searches, until its data say stop.
	runsOnData := func(l deps.Level) bool {
		return l.Outer > 0 && ir.Is[*ir.While](l.Stmt) && l.Known < 0 && l.Trips == nil
	}
	uneven = uneven || slices.ContainsFunc(levels, runsOnData)
	return ir.Clause{Name: "schedule", Modifier: "static", Arg: ir.NewInt(chunk, ir.Int32)}, uneven
}
