package omp

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/rounding"
	"github.com/restructure/restructure/transform/internal/version"
)

const (
	// sumBytes is the size of the partial sums: four vectors, as an addition takes four cycles.
	sumBytes = 128
	// shortBody is the most work in an iteration for which the adder's latency is the limit.
	shortBody = 6
	// leastChunks is how many rounds it takes to pay for clearing and adding up the partial sums.
	leastChunks = 6
)

// partialSums cuts a loop into chunks, each of which adds once to every partial sum. A
// SIMD reduction has one vector of sums, and waits for the adder in each step.
type partialSums struct {
	*pass.Nest
	width int64
	// chunk is the first index of a chunk.
	chunk *ir.Var
	// parts holds the partial sums of each of the loop's reductions.
	parts []*ir.Var
	// round is the loop over one chunk.
	round ir.Stmt
}

// PartialSums returns the version of a short summing loop that keeps interleaved partial
// sums, or nil.
//
//	DO I = 1, N                  DO I0 = 1, N - 15, 16
//	   S = S + X(I)      =>         SIMD DO I = I0, I0 + 15
//	                                   S_PART(I-I0) = S_PART(I-I0) + X(I)
//	                             add S_PART to S, and run the iterations that are left
func PartialSums(n *pass.Nest, threaded *version.Version) *version.Version {
	if n.Machine.Pipelines() || !suitsPartialSums(n) {
		return nil
	}
	return rounding.WithProtection(n, func(n *pass.Nest) *version.Version { return withPartialSums(n, threaded) })
}

func withPartialSums(n *pass.Nest, threaded *version.Version) *version.Version {
	v := vectorDirective(n)
	if v == nil {
		return nil
	}
	f := &partialSums{Nest: n, width: sumBytes / n.Facts.Reductions[0].Var.Type.Size}
	least := f.width
	if n.MinWork > 0 {
		least *= leastChunks
	}
	if n.Levels()[0].IsShorterThan(least) || !f.writeRound(v) || !n.Facts.MayHold(pass.TripTest(n.Loop, least)) {
		return nil
	}
	v.Did(version.PartialSums)
	v.Directive = nil
	v.Trips = least
	chunks := build.Quotient(build.TripCount(n.Loop), build.Number(f.width, n.Loop.Hi))
	all := build.Count(f.chunk, n.Loop.Lo, build.Advanced(n.Loop, n.Loop.Hi, 1-f.width))
	all.Step = build.Advanced(n.Loop, build.Number(0, chunks), f.width)
	v.Body = f.sum(all, nil)
	if threaded != nil && n.Enabled(version.Threads) {
		f.addThreads(v, threaded, all)
	}
	if block, ok := ir.Only[*ir.Block](v.Body); ok {
		v.Locals = append(v.Locals, block.Locals...)
		v.Body = block.Body
	}
	afterChunks := build.IndexAt(n.Loop, build.Times(build.Number(f.width, chunks), chunks))
	if rest := build.WithRange(n.Loop, afterChunks, n.Loop.Hi); !pass.NeverRuns(rest) {
		v.Body = append(v.Body, rest)
	}
	v.Body = build.Scoped(v.Locals, v.Body)
	v.Locals = nil
	return v
}

// suitsPartialSums reports whether the loop is a short floating-point sum, whose
// speed is limited by the latency of the adder.
func suitsPartialSums(n *pass.Nest) bool {
	facts, body, index := n.Facts, n.Loop.Body, n.Loop.Index.Type
	if !n.Enabled(version.PartialSums) || len(facts.Reductions) == 0 {
		return false
	}
	for _, r := range facts.Reductions {
		if r.Op != "+" || r.Var.Type.Kind != ir.Real {
			return false
		}
	}
	if facts.HasDependences() {
		return false // the lanes would reorder a dependence
	}
	if !hasUnitStep(n.Loop) || index.Size < 4 || index.Unsigned {
		return false // the bounds of a chunk could wrap around
	}
	if len(ir.CountJumps(body)) > 0 || ir.ContainsStmt(body, ir.IsStmt[*ir.If]) {
		return false
	}
	if n.Cost.Operations(body) > shortBody || !suitsVectors(n) {
		return false // other work already hides the latency, or there are no vectors
	}
	strides := facts.Strides()
	return strides.Other == 0 && !strides.UnitStores
}

// hasUnitStep reports whether a loop counts by ones, up or down.
func hasUnitStep(loop *ir.Loop) bool {
	step, _ := ir.LiteralStep(loop)
	return step == 1 || step == -1
}

// writeRound makes the loop over one chunk.
func (f *partialSums) writeRound(v *version.Version) bool {
	index := f.Loop.Index
	f.chunk = v.Temporary(index.Name+"0", index.Type)
	partsOf := map[*ir.Var]*ir.Var{}
	for _, r := range f.Facts.Reductions {
		lanes := build.ArrayOf(r.Var.Type, ir.NewInt(f.width-1, index.Type))
		partsOf[r.Var] = ir.NewTemporary(r.Var.Name+"_part", lanes)
		f.parts = append(f.parts, partsOf[r.Var])
	}
	round := build.WithRange(f.Loop, ir.NewRef(f.chunk), build.Advanced(f.Loop, ir.NewRef(f.chunk), f.width-1))
	lane := build.Position(round, ir.NewRef(index))
	round, ok := build.RewriteLoop(round, func(e ir.Expr) ir.Expr {
		if parts := partsOf[ir.VarOf(e)]; parts != nil {
			return ir.NewIndex(parts, lane)
		}
		return nil
	})
	f.round = build.Directive("simd", round, f.privateClause()...)
	return ok
}

// privateClause lists the loop's private scalars after the given ones.
func (f *partialSums) privateClause(private ...*ir.Var) []ir.Clause {
	for _, p := range f.Facts.Private {
		private = ir.AppendNew(private, p.Var)
	}
	if private == nil {
		return nil
	}
	return []ir.Clause{{Name: "private", Vars: private}}
}

// sum returns code that adds a range of chunks to the reductions. If isBig is given,
// Threads share the chunks where it holds.
func (f *partialSums) sum(chunks *ir.Loop, isBig []ir.Expr) []ir.Stmt {
	loop := func() []ir.Stmt { return []ir.Stmt{build.WithBody(chunks, ir.Copy([]ir.Stmt{f.round}))} }
	work := loop()
	if isBig != nil {
		clauses := append(f.privateClause(f.Loop.Index), build.Reduction("+", f.parts...))
		work = []ir.Stmt{&ir.OpenMP{Construct: "parallel for", Clauses: clauses, Body: loop()}}
		if test := ir.Join(ir.AndThen, isBig...); test != nil {
			work = []ir.Stmt{&ir.If{Cond: test, Then: work, Else: loop()}}
		}
	}
	lane := ir.NewTemporary("lane", f.chunk.Type)
	var clear, add []ir.Stmt
	var sums []*ir.Var
	for i, r := range f.Facts.Reductions {
		part := ir.NewIndex(f.parts[i], ir.NewRef(lane))
		clear = append(clear, ir.NewAssign(part, build.Constant(0, r.Var.Type)))
		sums = append(sums, r.Var)
		add = append(add, build.Assign(r.Var, build.Plus(ir.NewRef(r.Var), part)))
	}
	lanes := func(body []ir.Stmt) ir.Stmt {
		return build.Count(lane, ir.NewInt(0, lane.Type), ir.NewInt(f.width-1, lane.Type), body...)
	}
	withLane := func(s ir.Stmt) []ir.Stmt { return build.Scoped([]*ir.Var{lane}, []ir.Stmt{s}) }
	total := build.Directive("simd", lanes(add), build.Reduction("+", sums...))
	return build.Scoped(f.parts, slices.Concat(withLane(lanes(clear)), work, withLane(total)))
}

// addThreads gives the big sizes to threads, if the cost model would.
func (f *partialSums) addThreads(v, threaded *version.Version, all *ir.Loop) {
	// A leaf of the tree is as long as leaves its final sum a small part of the work.
	const leafChunks = 128
	isBig, whyNot := SizeTests(f.Nest, threaded)
	if whyNot != "" || f.NoParallel || f.Driver.WhyNoThreads() != "" {
		return
	}
	v.Did(version.Threads)
	if !f.Reproducible {
		v.Body = f.sum(all, append(isBig, nil))
		return
	}
	t := &team{Version: v, n: f.Nest, construct: "parallel for", pairwise: f.Facts.Reductions}
	t.clauses = f.privateClause(f.Loop.Index, f.chunk)
	tree := t.runPairwise(all, leafChunks, func(leaf *ir.Loop) []ir.Stmt { return f.sum(leaf, nil) })
	if test := ir.Join(ir.AndThen, isBig...); test != nil {
		tree = []ir.Stmt{&ir.If{Cond: test, Then: tree, Else: v.Body}}
	}
	v.Body = tree
}
