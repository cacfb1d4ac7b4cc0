package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

const (
	// stripAlignment keeps the strips of two threads off one cache line.
	stripAlignment = 16
	// leastRows is the shortest inner loop worth cutting into strips.
	leastRows = 128
	// stripReach keeps a step of one whole strip past the last row within 32 bits.
	stripReach = 1_000_000_000
)

// strips gives each thread one strip of the inner loops' range and lets it run the
// whole nest on that: strip-mining, with the strip loop moved outermost. It suits
// a nest whose outer loop is serial but whose rows never meet.
func (n *nest) strips() *version {
	if !n.enabled(stripStep) || len(n.facts.Obstacles) > 0 || n.isCostlySerial() || !n.hasFixedBounds() {
		return nil
	}
	var tried []*ir.Loop
	var found *version
	ir.Walk(n.loop.Body, func(s ir.Stmt) bool {
		inner, ok := s.(*ir.Loop)
		if ok && found == nil && len(tried) < 3 && !slices.ContainsFunc(tried, func(other *ir.Loop) bool { return sameRange(inner, other) }) &&
			inner.Step == nil && n.facts.IsInvariant(inner.Lo) && n.facts.IsInvariant(inner.Hi) && !ir.MayFault(inner.Lo) && !ir.MayFault(inner.Hi) {
			tried = append(tried, inner)
			found = n.stripsOf(inner)
		}
		return found == nil
	})
	return found
}

func sameRange(a, b *ir.Loop) bool {
	return b.Step == nil && a.Step == nil && ir.Same(a.Lo, b.Lo) && ir.Same(a.Hi, b.Hi)
}

func (n *nest) stripsOf(rows *ir.Loop) *version {
	v, t := newVersion(stripStep), rows.Index.Type
	first, length, threads := v.temporary(rows.Index.Name+"strip", t), v.temporary("lstrip", t), v.temporary("nthreads", ir.Int32)
	cuttable := true
	var cut []*ir.Loop
	nest := build.ReplaceStmts([]ir.Stmt{n.loop}, func(s ir.Stmt) ([]ir.Stmt, bool) {
		inner, ok := s.(*ir.Loop)
		if !ok || inner == n.loop || !sameRange(inner, rows) {
			return nil, false
		}
		cut, cuttable = append(cut, inner), cuttable && n.passesNoScalars(inner)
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
	striped := n.propose([]ir.Stmt{build.Assign(length, ir.NewIntrinsic("max", ir.NewRef(length), build.Number(1, rows.Hi))), loop}, loop)
	f := striped.facts
	if len(f.Reductions)+len(f.Inductions)+f.Inspections() > 0 || slices.ContainsFunc(f.Private, func(p deps.Private) bool { return !p.Var.Type.IsScalar() || p.Hidden }) {
		return nil
	}
	team := striped.newTeam(stripStep, loop.Body)
	if team == nil || slices.ContainsFunc(team.tests, func(test ir.Expr) bool { return ir.Mentions(test, length) }) {
		return nil
	}
	team.body, team.locals, team.trips = append(setup, team.run(team.loop)...), append(team.locals, v.locals...), 0
	team.tests = append([]ir.Expr{tripTest(rows, 1)}, team.tests...)
	if n.MinWork > 0 {
		team.tests[0] = tripTest(rows, leastRows)
	}
	if test := reachTest(rows, stripReach); test != nil {
		team.tests = slices.Insert(team.tests, 0, test)
	}
	if levels := n.levels(); n.MinWork > 0 {
		i := slices.IndexFunc(levels, func(l deps.Level) bool { return l.Stmt == rows })
		if i >= 0 && (0 <= levels[i].Known && levels[i].Known < leastRows || 0 < levels[i].Limit && levels[i].Limit < leastRows) {
			return nil
		}
	}
	for _, inner := range cut {
		team.commits = append(team.commits, n.credit(inner, record{actions: []string{"threads"}}))
	}
	team.actions = []string{stripStep}
	return team.version
}

// passesNoScalars reports whether a loop's scalars all live and die in one iteration.
func (n *nest) passesNoScalars(loop *ir.Loop) bool {
	site := n.scope.Site(loop)
	f := site.Analyze()
	return len(f.Obstacles)+len(f.Carried)+len(f.Reductions)+len(f.Inductions) == 0 && f.Presumed == nil && !site.LiveAfter(loop.Index) &&
		!slices.ContainsFunc(f.Private, func(p deps.Private) bool { return p.Last != deps.Unused })
}
