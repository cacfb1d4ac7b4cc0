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
	// bystanderShare is the most of a loop's work that may be left to one thread, beside its sweep.
	bystanderShare = 1.0 / 16
)

// Pipeline shares out a sweep in which both of two nested loops carry dependences. Each thread takes a band of the
// outer loop's range, and runs it in tiles of the inner loop's, one tile behind the thread before it.
//
//	DO J = 2, N                                 DO ISTAGE = 0, NTILES + NBANDS - 2
//	   DO I = 2, N                      =>         threads share IBAND = 0, NBANDS - 1
//	      A(I,J) = A(I-1,J) + A(I,J-1)                run tile ISTAGE - IBAND of band IBAND
func Pipeline(n *pass.Nest) *version.Version {
	others, core := withoutBystanders(n)
	if core == nil {
		return pipeline(n)
	}
	apart := n.Propose([]ir.Stmt{others, core}, core)
	inner := pipeline(apart)
	if inner == nil {
		return nil
	}
	v := version.New(version.Distribute)
	v.Facts = n.Facts
	v.Body = append([]ir.Stmt{others}, apart.Embed(v, inner, nil)...)
	return v
}

// withoutBystanders splits a loop around a sweep that shares nothing with the small statements beside it.
func withoutBystanders(n *pass.Nest) (others, core *ir.Loop) {
	body := n.Loop.Body
	at := slices.IndexFunc(body, ir.IsLoop)
	if at < 0 || len(ir.Statements(n.Loop)) < 2 || !n.Enabled(version.Distribute) || !n.Enabled(version.Pipeline) {
		return nil, nil
	}
	rest := slices.Delete(slices.Clone(body), at, at+1)
	isCall := func(s ir.Stmt) bool { return ir.Is[*ir.Eval](s) || ir.Is[*ir.Continue](s) }
	f := n.Facts
	if slices.ContainsFunc(rest, func(s ir.Stmt) bool { return !isCall(s) }) || len(ir.CountJumps(rest)) > 0 ||
		len(f.Obstacles) > 0 || len(f.Carried) == 0 || !n.HasFixedBounds() || n.Loop.Next != nil {
		return nil, nil
	}
	graph := f.Graph()
	if graph == nil || n.Cost.TotalOperations(rest) > bystanderShare*n.Cost.TotalOperations(body) {
		return nil, nil
	}
	for i := range body {
		if i != at && (graph.Before[i][at] || graph.Before[at][i]) {
			return nil, nil
		}
	}
	return build.WithBody(n.Loop, rest), build.WithBody(n.Loop, body[at:at+1])
}

func pipeline(n *pass.Nest) *version.Version {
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
	t.leaveLastIteration()
	columns, ok := ir.Only[*ir.Loop](ir.Statements(t.loop))
	if !ok {
		return nil
	}
	s, kind := &sweep{team: t, columns: columns}, t.loop.Index.Type
	s.bands = t.Temporary("nbands", ir.Int32)
	s.height = t.Temporary(t.loop.Index.Name+"size", kind)
	s.width = t.Temporary(columns.Index.Name+"size", kind)
	s.tiles = t.Temporary("ntiles", kind)
	t.Body = slices.Concat(t.before, s.setup(), []ir.Stmt{s.region()}, t.ifSucceeded(t.after))
	t.NeedTrips(1)
	t.NeedsTwoThreads = true
	t.Cost = t.Cost.Plus(cost.Overhead(0, 1.0/tilesPerBand, "filling the pipeline would cost what threads gain"))
	within := n.Scope.Site(inner).Analyze()
	t.Presume(within.Presumed)
	if !within.RunsAtLeast(1) {
		t.Tests = append(t.Tests, pass.TripTest(inner, 1))
	}
	return t.Version
}

// sweep writes a pipeline. The team's loop runs over the rows.
type sweep struct {
	*team
	columns *ir.Loop
	// There are so many bands of height rows, each with so many tiles of width columns.
	bands, height, tiles, width *ir.Var
}

func (s *sweep) bandCount() ir.Expr { return ir.NewConvert(ir.NewRef(s.bands), s.loop.Index.Type) }

// setup returns the code that chooses the sizes.
func (s *sweep) setup() []ir.Stmt {
	pieces := func(loop *ir.Loop, by ir.Expr) ir.Expr {
		return ir.Offset(build.Quotient(build.Position(loop, loop.Hi), by), 1)
	}
	code := []ir.Stmt{&ir.CountThreads{Var: s.bands}, build.Assign(s.bands, usefulBands(s.n, ir.NewRef(s.bands)))}
	if most := s.affordable(ir.NewRef(s.bands)); most != nil {
		code = append(code, build.Assign(s.bands, most))
	}
	wanted := build.Times(ir.NewInt(tilesPerBand, s.loop.Index.Type), s.bandCount())
	return append(code,
		build.Assign(s.height, pieces(s.loop, s.bandCount())),
		build.Assign(s.width, pieces(s.columns, wanted)),
		build.Assign(s.tiles, pieces(s.columns, ir.NewRef(s.width))))
}

// region returns the parallel region. The barrier after each stage keeps the bands one tile apart.
func (s *sweep) region() ir.Stmt {
	kind := s.loop.Index.Type
	stage, band, tile := ir.NewTemporary("istage", kind), ir.NewTemporary("iband", kind), ir.NewTemporary("itile", kind)
	ref, zero := ir.NewRef, ir.NewInt(0, kind)
	part := func(loop *ir.Loop, index, size *ir.Var) *ir.Loop {
		return (&version.Blocks{Loop: loop, Index: index, Size: size}).Within(loop)
	}
	oneTile := part(build.WithBody(s.loop, []ir.Stmt{part(s.columns, tile, s.width)}), band, s.height)
	exists := ir.Join(ir.AndThen, ir.NewBinary(ir.Ge, ref(tile), zero), ir.NewBinary(ir.Lt, ref(tile), ref(s.tiles)))
	each := build.Count(band, zero, ir.Offset(s.bandCount(), -1),
		build.Assign(tile, build.Minus(ref(stage), ref(band))),
		&ir.If{Cond: exists, Then: []ir.Stmt{oneTile}})
	if step, _ := ir.LiteralStep(s.loop); step < 0 {
		// The first thread keeps the low rows, which the loops that count up have left in its cache.
		each.Lo, each.Hi = each.Hi, each.Lo
		each.Step = ir.NewInt(-1, kind)
	}
	s.own(s.loop.Index, false)
	shared := build.Directive("for", each, append(s.clauses, ir.Clause{Name: "schedule", Modifier: "static"})...)
	stages := build.Count(stage, zero, ir.Offset(build.Plus(ref(s.tiles), s.bandCount()), -2), shared)
	return &ir.OpenMP{
		Construct: "parallel", Clauses: []ir.Clause{{Name: "num_threads", Arg: ref(s.bands)}},
		Body: s.withCopies(append(s.copies, stage, band, tile), []ir.Stmt{stages}),
	}
}

// sweptLoop returns the loop that is all of the nest's body, if the two make a wavefront.
func sweptLoop(n *pass.Nest) *ir.Loop {
	f, index := n.Facts, n.Loop.Index
	inner, ok := ir.Only[*ir.Loop](ir.Statements(n.Loop))
	if !ok || !n.Enabled(version.Pipeline) || !isPlainSweep(f) || n.Site.LiveAfter(index) || index.Unlistable {
		return nil
	}
	countAlike := ir.SameScalar(inner.Index.Type, index.Type) && hasUnitStep(n.Loop) && hasUnitStep(inner)
	if !countAlike || n.Loop.Next != nil || inner.Done != nil || !hasRectangularRange(n, inner) {
		return nil
	}
	within := n.Scope.Site(inner).Analyze()
	// A thread's copies must not pass values from one tile of a row to the next.
	livesInOnePoint := func(p deps.Private) bool {
		isFreshInside := func(q deps.Private) bool { return q.Var == p.Var && !q.CopyIn && !q.Tested }
		isFresh := !p.CopyIn && !p.Tested && p.Last != deps.Sporadic
		return isFresh && (p.Var == inner.Index || slices.ContainsFunc(within.Private, isFreshInside))
	}
	if !isPlainSweep(within) || !f.AllPrivate(livesInOnePoint) || !f.IsWavefront(inner) {
		return nil
	}
	return inner
}

// hasRectangularRange reports whether the bounds of an inner loop can be evaluated before the nest.
func hasRectangularRange(n *pass.Nest, inner *ir.Loop) bool {
	isFixed := func(bound ir.Expr) bool { return n.Facts.IsInvariant(bound) && !ir.MayFault(bound) }
	return isFixed(inner.Lo) && isFixed(inner.Hi)
}

// isPlainSweep reports whether dependences on arrays, and nothing else, keep a loop serial.
func isPlainSweep(f *deps.Loop) bool {
	onScalar := func(d *deps.Dependence) bool { return d.Var == nil || d.Var.Type.IsArithmetic() }
	if len(f.Carried) == 0 || len(f.Obstacles) > 0 || slices.ContainsFunc(f.Carried, onScalar) {
		return false
	}
	return !f.Accumulates() && !f.NeedsNewCode() && len(f.Avoided) == 0 && ir.IsConstant(f.Presumed)
}

// usefulBands returns how many of the threads the sweep has tiles of enough work for.
func usefulBands(n *pass.Nest, threads ir.Expr) ir.Expr {
	two := ir.NewInt(2, ir.Int32)
	if n.MinWork == 0 {
		return ir.NewIntrinsic("max", threads, two)
	}
	// With b bands there are tilesPerBand*b*b tiles, and the nest has about as many rows as columns.
	leading, _ := n.Shape().Work()
	rows := ir.NewConvert(build.TripCount(n.Loop), ir.Int32)
	perRow := leading.Constant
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
	bands := build.Quotient(rows, ir.NewInt(height, ir.Int32))
	if count, isNumber := ir.Literal(bands); isNumber {
		return build.Smaller(threads, ir.NewInt(max(count, 2), ir.Int32))
	}
	return build.Smaller(threads, build.Greater(bands, two))
}
