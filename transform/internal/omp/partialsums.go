package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/rounding"
	"github.com/restructure/restructure/transform/internal/version"
)

const (
	// frackBytes is the size of the partial sums: four vectors, as an addition takes four cycles.
	frackBytes = 128
	// frackOperations is the most work in an iteration for which the adder's latency is the limit.
	frackOperations = 6
	// frackChunks is how many rounds it takes to pay for clearing and adding up the partial sums.
	frackChunks = 6
)

// fracker cuts a loop into chunks, each of which adds once to every partial sum. A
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
func PartialSums(n *pass.Nest, threaded *version.Version) *version.Version {
	if n.Machine.Pipelines() || !suitsFracking(n) {
		return nil
	}
	return rounding.WithProtection(n, func(n *pass.Nest) *version.Version { return withPartialSums(n, threaded) })
}

func withPartialSums(n *pass.Nest, threaded *version.Version) *version.Version {
	v := vectorDirective(n)
	if v == nil {
		return nil
	}
	f := &partialSums{Nest: n, width: frackBytes / n.Facts.Reductions[0].Var.Type.Size}
	least := f.width
	if n.MinWork > 0 {
		least *= frackChunks
	}
	if level := n.Levels()[0]; 0 <= level.Known && level.Known < least || 0 < level.Limit && level.Limit < least || !f.writeRound(v) {
		return nil
	}
	if !n.Facts.MayHold(pass.TripTest(n.Loop, least)) {
		return nil
	}
	v.Did(version.PartialSums)
	v.Directive, v.Trips = nil, least
	chunks := ir.NewBinary(ir.Div, build.TripCount(n.Loop), build.Number(f.width, n.Loop.Hi))
	all := build.Count(f.chunk, n.Loop.Lo, build.Advanced(n.Loop, n.Loop.Hi, 1-f.width))
	all.Step = build.Advanced(n.Loop, build.Number(0, chunks), f.width)
	if v.Body = f.sum(all, nil); threaded != nil && n.Enabled(version.Threads) {
		f.addThreads(v, threaded, all)
	}
	if block, ok := ir.Only[*ir.Block](v.Body); ok {
		v.Locals, v.Body = append(v.Locals, block.Locals...), block.Body
	}
	rest := build.WithRange(n.Loop, build.IndexAt(n.Loop, build.Times(build.Number(f.width, chunks), chunks)), n.Loop.Hi)
	if !pass.NeverRuns(rest) {
		v.Body = append(v.Body, rest)
	}
	v.Body, v.Locals = build.Scoped(v.Locals, v.Body), nil
	return v
}

func suitsFracking(n *pass.Nest) bool {
	f := n.Facts
	step, literal := ir.LiteralStep(n.Loop)
	isRealSum := func(r deps.Reduction) bool { return r.Op == "+" && r.Var.Type.Kind == ir.Real }
	jumps := ir.CountJumps(n.Loop.Body)
	return n.Enabled(version.PartialSums) && len(f.Reductions) > 0 && len(f.Carried)+len(f.Avoided) == 0 && literal && step*step == 1 && len(jumps) == 0 &&
		!slices.ContainsFunc(f.Reductions, func(r deps.Reduction) bool { return !isRealSum(r) }) &&
		n.Cost.Operations(n.Loop.Body) <= frackOperations && suitsVectors(n) && f.Strides().Other == 0 && !f.Strides().UnitStores &&
		!ir.ContainsStmt(n.Loop.Body, func(s ir.Stmt) bool { return ir.Is[*ir.If](s) }) && n.Loop.Index.Type.Size >= 4 && !n.Loop.Index.Type.Unsigned
}

func (f *partialSums) writeRound(v *version.Version) bool {
	index := f.Loop.Index
	f.chunk = v.Temporary(index.Name+"0", index.Type)
	for _, r := range f.Facts.Reductions {
		f.parts = append(f.parts, ir.NewTemporary(r.Var.Name+"_part", build.ArrayOf(r.Var.Type, ir.NewInt(f.width-1, index.Type))))
	}
	round := build.WithRange(f.Loop, ir.NewRef(f.chunk), build.Advanced(f.Loop, ir.NewRef(f.chunk), f.width-1))
	lane := build.Position(round, ir.NewRef(index))
	round, ok := build.RewriteLoop(round, func(e ir.Expr) ir.Expr {
		if i := slices.IndexFunc(f.Facts.Reductions, func(r deps.Reduction) bool { return r.Var == ir.VarOf(e) }); i >= 0 {
			return ir.NewIndex(f.parts[i], lane)
		}
		return nil
	})
	f.round = &ir.OpenMP{Construct: "simd", Clauses: f.privateClause(), Body: []ir.Stmt{round}}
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
		clauses := append(f.privateClause(f.Loop.Index), ir.Clause{Name: "reduction", Modifier: "+", Vars: f.parts})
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
		clear, sums = append(clear, ir.NewAssign(part, build.Constant(0, r.Var.Type))), append(sums, r.Var)
		add = append(add, build.Assign(r.Var, build.Plus(ir.NewRef(r.Var), part)))
	}
	lanes := func(body []ir.Stmt) ir.Stmt {
		return build.Count(lane, ir.NewInt(0, lane.Type), ir.NewInt(f.width-1, lane.Type), body...)
	}
	total := &ir.OpenMP{Construct: "simd", Clauses: []ir.Clause{{Name: "reduction", Modifier: "+", Vars: sums}}, Body: []ir.Stmt{lanes(add)}}
	return build.Scoped(f.parts, slices.Concat(build.Scoped([]*ir.Var{lane}, []ir.Stmt{lanes(clear)}), work, build.Scoped([]*ir.Var{lane}, []ir.Stmt{total})))
}

// addThreads gives the big sizes to threads, if the cost model would.
func (f *partialSums) addThreads(v, threaded *version.Version, all *ir.Loop) {
	// A leaf of the tree is as long as leaves its final sum a small part of the work.
	const leafChunks = 128
	isBig, idle := SizeTests(f.Nest, threaded)
	if idle != "" || f.NoParallel || f.Driver.WhyNoThreads() != "" {
		return
	}
	if v.Did(version.Threads); !f.Reproducible {
		v.Body = f.sum(all, append(isBig, nil))
		return
	}
	t := &team{Version: v, n: f.Nest, construct: "parallel for", clauses: f.privateClause(f.Loop.Index, f.chunk), pairwise: f.Facts.Reductions}
	tree := t.runPairwise(all, leafChunks, func(leaf *ir.Loop) []ir.Stmt { return f.sum(leaf, nil) })
	if test := ir.Join(ir.AndThen, isBig...); test != nil {
		tree = []ir.Stmt{&ir.If{Cond: test, Then: tree, Else: v.Body}}
	}
	v.Body = tree
}
