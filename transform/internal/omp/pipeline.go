package omp

import (
	"math"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

const (
	// tilesPerBand is how many tiles a band of rows has for each thread. Filling
	// and draining the pipeline then idles a thread for at most a fifth of the time.
	tilesPerBand = 4
	// leastTile is the work, in operations, that pays for the barrier after a tile.
	leastTile = 8000
)

// Pipeline shares out a sweep in which both of two nested loops carry dependences.
// Each thread takes a band of the outer loop's range, and runs it in tiles of the
// inner loop's, one tile behind the thread before it.
func Pipeline(n *pass.Nest) *version.Version {
	inner := sweptLoop(n)
	if inner == nil {
		return nil
	}
	var swept []*ir.Var
	for _, d := range n.Facts.Carried {
		swept = append(swept, d.Var)
	}
	t := newTeam(n, version.Pipeline, n.Loop.Body, swept...)
	if t == nil {
		return nil
	}
	rows := t.loop
	columns, ok := ir.Only[*ir.Loop](ir.Statements(rows))
	if !ok {
		return nil
	}
	kind := rows.Index.Type
	bands, height := t.Temporary("nbands", ir.Int32), t.Temporary(rows.Index.Name+"size", kind)
	width, tiles := t.Temporary(columns.Index.Name+"size", kind), t.Temporary("ntiles", kind)
	step, band, tile := ir.NewTemporary("istage", kind), ir.NewTemporary("iband", kind), ir.NewTemporary("itile", kind)
	ref, zero := ir.NewRef, ir.NewInt(0, kind)
	wide := ir.NewConvert(ref(bands), kind)
	pieces := func(loop *ir.Loop, by ir.Expr) ir.Expr {
		return ir.Offset(ir.NewBinary(ir.Div, build.Position(loop, loop.Hi), by), 1)
	}
	setup := []ir.Stmt{
		&ir.CountThreads{Var: bands}, build.Assign(bands, usefulBands(n, ref(bands))),
		build.Assign(height, pieces(rows, wide)), build.Assign(width, pieces(columns, build.Times(ir.NewInt(tilesPerBand, kind), wide))), build.Assign(tiles, pieces(columns, ref(width))),
	}
	if most := t.affordable(ref(bands)); most != nil {
		setup = slices.Insert(setup, 2, build.Assign(bands, most))
	}
	part := func(loop *ir.Loop, index, size *ir.Var) *ir.Loop {
		return (&version.Blocks{Loop: loop, Index: index, Size: size}).Within(loop)
	}
	sweep := part(build.WithBody(rows, []ir.Stmt{part(columns, tile, width)}), band, height)
	inRange := ir.Join(ir.AndThen, ir.NewBinary(ir.Ge, ref(tile), zero), ir.NewBinary(ir.Lt, ref(tile), ref(tiles)))
	each := build.Count(band, zero, ir.Offset(wide, -1), build.Assign(tile, build.Minus(ref(step), ref(band))), &ir.If{Cond: inRange, Then: []ir.Stmt{sweep}})
	if step, _ := ir.LiteralStep(rows); step < 0 {
		// The first thread keeps the low rows, which the loops that count up have left in its cache.
		each.Lo, each.Hi, each.Step = each.Hi, each.Lo, ir.NewInt(-1, kind)
	}
	t.own(rows.Index, false)
	shared := &ir.OpenMP{Construct: "for", Clauses: append(t.clauses, ir.Clause{Name: "schedule", Modifier: "static"}), Body: []ir.Stmt{each}}
	stages := build.Count(step, zero, ir.Offset(build.Plus(ref(tiles), wide), -2), shared)
	team := &ir.OpenMP{Construct: "parallel", Clauses: []ir.Clause{{Name: "num_threads", Arg: ref(bands)}}}
	team.Body = t.withCopies(append(t.copies, step, band, tile), []ir.Stmt{stages})
	t.Body, t.Trips, t.NeedsTwoThreads = append(setup, team), max(t.Trips, 1), true
	t.Cost = t.Cost.Plus(cost.Overhead(0, 1.0/tilesPerBand, "filling the pipeline would cost what threads gain"))
	if !n.Scope.Site(inner).Analyze().RunsAtLeast(1) {
		t.Tests = append(t.Tests, pass.TripTest(inner, 1))
	}
	return t.Version
}

// sweptLoop returns the loop that is all of the nest's body, if the two make a wavefront.
func sweptLoop(n *pass.Nest) *ir.Loop {
	f := n.Facts
	inner, ok := ir.Only[*ir.Loop](ir.Statements(n.Loop))
	if !ok || !n.Enabled(version.Pipeline) || !isPlainSweep(f) || f.Presumed != nil || n.Site.LiveAfter(n.Loop.Index) || n.Loop.Index.Unlistable ||
		!ir.SameScalar(inner.Index.Type, n.Loop.Index.Type) || n.Loop.Next != nil || inner.Done != nil {
		return nil
	}
	for _, bound := range []ir.Expr{inner.Lo, inner.Hi} {
		if !f.IsInvariant(bound) || ir.MayFault(bound) {
			return nil
		}
	}
	for _, loop := range []*ir.Loop{n.Loop, inner} {
		if step, _ := ir.LiteralStep(loop); step != 1 && step != -1 {
			return nil
		}
	}
	within := n.Scope.Site(inner).Analyze()
	// A thread's copies must not pass values from one tile of a row to the next.
	livesInOnePoint := func(p deps.Private) bool {
		return !p.CopyIn && !p.Tested && p.Last == deps.Unused && (p.Var == inner.Index || slices.ContainsFunc(within.Private, func(q deps.Private) bool {
			return q.Var == p.Var && !q.CopyIn && !q.Tested
		}))
	}
	if !isPlainSweep(within) || within.Presumed != nil || slices.ContainsFunc(f.Private, func(p deps.Private) bool { return !livesInOnePoint(p) }) || !f.IsWavefront(inner) {
		return nil
	}
	return inner
}

// isPlainSweep reports whether dependences on arrays, and nothing else, keep a loop serial.
func isPlainSweep(f *deps.Loop) bool {
	return len(f.Carried) > 0 && len(f.Obstacles)+len(f.Reductions)+len(f.Inductions)+len(f.Elements)+len(f.Avoided)+f.Inspections() == 0 &&
		!slices.ContainsFunc(f.Carried, func(d *deps.Dependence) bool { return d.Var == nil || d.Var.Type.IsArithmetic() })
}

// usefulBands returns how many of the threads the sweep has tiles of enough work for.
func usefulBands(n *pass.Nest, threads ir.Expr) ir.Expr {
	two := ir.NewInt(2, ir.Int32)
	if n.MinWork == 0 {
		return ir.NewIntrinsic("max", threads, two)
	}
	// With b bands there are tilesPerBand*b*b tiles, and the nest has about as many rows as columns.
	leading, _ := n.Shape().Work()
	rows, perRow := ir.NewConvert(build.TripCount(n.Loop), ir.Int32), leading.Constant
	if known := n.Levels()[0].Known; known > 0 {
		perRow /= float64(known)
	}
	if known := n.Levels()[1].Known; known > 0 {
		perRow /= float64(known)
	}
	for range max(len(leading.Levels)-2, 0) {
		perRow *= cost.GuessedTrips
	}
	height := max(rounded(math.Sqrt(tilesPerBand*leastTile/perRow)), 1)
	return ir.NewIntrinsic("min", threads, ir.NewIntrinsic("max", ir.NewBinary(ir.Div, rows, ir.NewInt(height, ir.Int32)), two))
}
