package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

const (
	// stripAlignment keeps the strips of two threads off one cache line.
	stripAlignment = 16
	// leastRows is the shortest inner loop worth cutting into strips.
	leastRows = 128
	// stripReach keeps a step of one whole strip past the last row within 32 bits.
	stripReach = 1_000_000_000
)

// Strips gives each thread one strip of the inner loops' range and lets it run the
// whole nest on that: strip-mining, with the strip loop moved outermost. It suits
// a nest whose outer loop is serial but whose rows never meet.
func Strips(n *pass.Nest) *version.Version {
	if !n.Enabled(version.Strips) || len(n.Facts.Obstacles) > 0 || n.IsCostlySerial() || !n.HasFixedBounds() {
		return nil
	}
	var tried []*ir.Loop
	var found *version.Version
	ir.Walk(n.Loop.Body, func(s ir.Stmt) bool {
		inner, ok := s.(*ir.Loop)
		if ok && found == nil && len(tried) < 3 && !slices.ContainsFunc(tried, func(other *ir.Loop) bool { return sameRange(inner, other) }) &&
			inner.Step == nil && n.Facts.IsInvariant(inner.Lo) && n.Facts.IsInvariant(inner.Hi) && !ir.MayFault(inner.Lo) && !ir.MayFault(inner.Hi) {
			tried = append(tried, inner)
			found = stripsOf(n, inner)
		}
		return found == nil
	})
	return found
}

func sameRange(a, b *ir.Loop) bool {
	return b.Step == nil && a.Step == nil && ir.Same(a.Lo, b.Lo) && ir.Same(a.Hi, b.Hi)
}

func stripsOf(n *pass.Nest, rows *ir.Loop) *version.Version {
	v, t := version.New(version.Strips), rows.Index.Type
	first, length, threads := v.Temporary(rows.Index.Name+"strip", t), v.Temporary("lstrip", t), v.Temporary("nthreads", ir.Int32)
	cuttable := true
	var cut []*ir.Loop
	nest := build.ReplaceStmts([]ir.Stmt{n.Loop}, func(s ir.Stmt) ([]ir.Stmt, bool) {
		inner, ok := s.(*ir.Loop)
		if !ok || inner == n.Loop || !sameRange(inner, rows) {
			return nil, false
		}
		cut, cuttable = append(cut, inner), cuttable && passesNoScalars(n, inner)
		end := ir.NewIntrinsic("min", ir.Offset(build.Plus(ir.NewRef(first), ir.NewRef(length)), -1), rows.Hi)
		return []ir.Stmt{build.WithRange(inner, ir.NewRef(first), end)}, true
	})
	if !cuttable {
		return nil
	}
	loop := &ir.Loop{Index: first, Lo: rows.Lo, Hi: rows.Hi, Step: ir.NewRef(length), Body: ir.Copy(nest)}
	share := build.Times(build.Number(stripAlignment, rows.Hi), ir.NewConvert(ir.NewRef(threads), t))
	setup := []ir.Stmt{
		&ir.CountThreads{Var: threads},
		build.Assign(length, build.Times(build.Number(stripAlignment, rows.Hi), ir.Offset(ir.NewBinary(ir.Div, build.Position(rows, rows.Hi), share), 1))),
	}
	striped := n.Propose([]ir.Stmt{build.Assign(length, ir.NewIntrinsic("max", ir.NewRef(length), build.Number(1, rows.Hi))), loop}, loop)
	f := striped.Facts
	if len(f.Reductions)+len(f.Inductions)+f.Inspections() > 0 || slices.ContainsFunc(f.Private, func(p deps.Private) bool { return !p.Var.Type.IsScalar() || p.Hidden }) {
		return nil
	}
	team := newTeam(striped, version.Strips, loop.Body)
	if team == nil || slices.ContainsFunc(team.Tests, func(test ir.Expr) bool { return ir.Mentions(test, length) }) {
		return nil
	}
	team.Body, team.Locals, team.Trips = append(setup, team.run(team.loop)...), append(team.Locals, v.Locals...), 0
	team.Tests = append([]ir.Expr{pass.TripTest(rows, 1)}, team.Tests...)
	if n.MinWork > 0 {
		team.Tests[0] = pass.TripTest(rows, leastRows)
	}
	if test := pass.ReachTest(rows, stripReach); test != nil {
		team.Tests = slices.Insert(team.Tests, 0, test)
	}
	if levels := n.Levels(); n.MinWork > 0 {
		i := slices.IndexFunc(levels, func(l deps.Level) bool { return l.Stmt == rows })
		if i >= 0 && (0 <= levels[i].Known && levels[i].Known < leastRows || 0 < levels[i].Limit && levels[i].Limit < leastRows) {
			return nil
		}
	}
	for _, inner := range cut {
		team.Commits = append(team.Commits, n.Driver.Credit(inner, version.Record{Actions: []string{version.Threads}}))
	}
	team.Actions = []string{version.Strips}
	return team.Version
}

// passesNoScalars reports whether a loop's scalars all live and die in one iteration.
func passesNoScalars(n *pass.Nest, loop *ir.Loop) bool {
	site := n.Scope.Site(loop)
	f := site.Analyze()
	return len(f.Obstacles)+len(f.Carried)+len(f.Reductions)+len(f.Inductions) == 0 && f.Presumed == nil && !site.LiveAfter(loop.Index) &&
		!slices.ContainsFunc(f.Private, func(p deps.Private) bool { return p.Last != deps.Unused })
}
