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

// Strips gives each thread one strip of the inner loops' range and lets it run the whole nest on that: strip-mining,
// with the strip loop moved outermost. It suits a nest whose outer loop is serial but whose rows never meet.
//
//	DO J = 2, N                        PARALLEL DO ISTRIP = 1, M, LSTRIP
//	   DO I = 1, M             =>         DO J = 2, N
//	      A(I,J) = A(I,J-1)                  DO I = ISTRIP, MIN(ISTRIP + LSTRIP - 1, M)
func Strips(n *pass.Nest) *version.Version {
	const maxRanges = 3
	if !n.Enabled(version.Strips) || len(n.Facts.Obstacles) > 0 || n.IsCostlySerial() || !n.HasFixedBounds() {
		return nil
	}
	var tried []*ir.Loop
	var found *version.Version
	ir.Walk(n.Loop.Body, func(s ir.Stmt) bool {
		inner, ok := s.(*ir.Loop)
		if !ok || found != nil || len(tried) == maxRanges || inner.Step != nil {
			return found == nil
		}
		isTried := slices.ContainsFunc(tried, func(other *ir.Loop) bool { return sameRange(inner, other) })
		if !isTried && hasRectangularRange(n, inner) {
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

// stripsOf cuts the loops that have the range of rows.
func stripsOf(n *pass.Nest, rows *ir.Loop) *version.Version {
	isShort := func(l deps.Level) bool { return l.Stmt == rows && l.IsShorterThan(leastRows) }
	if n.MinWork > 0 && slices.ContainsFunc(n.Levels(), isShort) {
		return nil
	}
	scratch, t := version.New(""), rows.Index.Type
	first, length := scratch.Temporary(rows.Index.Name+"strip", t), scratch.Temporary("lstrip", t)
	threads := scratch.Temporary("nthreads", ir.Int32)
	nest, cut := withinStrip(n, rows, first, length)
	passesValuesOn := func(inner *ir.Loop) bool { return !passesNoScalars(n, inner) || n.Facts.FillsOwnArray(inner) }
	if slices.ContainsFunc(cut, passesValuesOn) {
		return nil
	}
	loop := &ir.Loop{Index: first, Lo: rows.Lo, Hi: rows.Hi, Step: ir.NewRef(length), Body: ir.Copy(nest)}
	// The analysis needs to know only that the strips are not empty.
	anyLength := build.Assign(length, build.Greater(ir.NewRef(length), build.Number(1, rows.Hi)))
	striped := n.Propose([]ir.Stmt{anyLength, loop}, loop)
	isPlainScalar := func(p deps.Private) bool { return p.Var.Type.IsScalar() && !p.Hidden }
	if f := striped.Facts; f.Accumulates() || f.Inspections() > 0 || !f.AllPrivate(isPlainScalar) {
		return nil
	}
	team := newTeam(striped, version.Strips, loop.Body)
	if team == nil {
		return nil
	}
	alignment := build.Number(stripAlignment, rows.Hi)
	share := build.Times(alignment, ir.NewConvert(ir.NewRef(threads), t))
	aligned := build.Times(alignment, ir.Offset(build.Quotient(build.Position(rows, rows.Hi), share), 1))
	team.Body = append([]ir.Stmt{&ir.CountThreads{Var: threads}, build.Assign(length, aligned)}, team.run(team.loop)...)
	team.Locals = append(team.Locals, scratch.Locals...)
	if team.IsTooEarlyFor(ir.Join(ir.AndThen, team.Presumed, ir.Join(ir.AndThen, team.Tests...))) {
		return nil
	}
	team.Trips = 0
	team.Tests = append(stripTests(n, rows), team.Tests...)
	team.Actions = []string{version.Strips}
	for _, inner := range cut {
		team.Commits = append(team.Commits, n.Driver.Credit(inner, version.Record{Actions: []string{version.Threads}}))
	}
	return team.Version
}

// withinStrip returns the nest with each loop over the range of rows limited to one strip, and lists those loops.
func withinStrip(n *pass.Nest, rows *ir.Loop, first, length *ir.Var) (nest []ir.Stmt, cut []*ir.Loop) {
	nest = build.ReplaceStmts([]ir.Stmt{n.Loop}, func(s ir.Stmt) ([]ir.Stmt, bool) {
		inner, ok := s.(*ir.Loop)
		if !ok || inner == n.Loop || !sameRange(inner, rows) {
			return nil, false
		}
		cut = append(cut, inner)
		end := build.Smaller(ir.Offset(build.Plus(ir.NewRef(first), ir.NewRef(length)), -1), rows.Hi)
		return []ir.Stmt{build.WithRange(inner, ir.NewRef(first), end)}, true
	})
	return nest, cut
}

// stripTests returns the tests that a range is neither too far out nor too short for strips.
func stripTests(n *pass.Nest, rows *ir.Loop) (tests []ir.Expr) {
	if test := pass.ReachTest(rows, stripReach); test != nil {
		tests = append(tests, test)
	}
	if n.MinWork == 0 {
		return append(tests, pass.TripTest(rows, 1))
	}
	return append(tests, pass.TripTest(rows, leastRows))
}

// passesNoScalars reports whether a loop's scalars all live and die in one iteration.
func passesNoScalars(n *pass.Nest, loop *ir.Loop) bool {
	site := n.Scope.Site(loop)
	f := site.Analyze()
	if f.IsBlocked() || f.Accumulates() || f.Presumed != nil || site.LiveAfter(loop.Index) {
		return false
	}
	return f.AllPrivate(func(p deps.Private) bool { return p.Last == deps.Unused })
}
