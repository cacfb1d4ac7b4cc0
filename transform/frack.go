package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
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
type fracker struct {
	*nest
	width int64
	// chunk is the first index of a chunk.
	chunk *ir.Var
	// parts holds the partial sums of each of the loop's reductions.
	parts []*ir.Var
	// round is the loop over one chunk.
	round ir.Stmt
}

// fracked returns the version of a short summing loop that keeps interleaved partial
// sums, or nil.
func (n *nest) fracked(threaded *version) *version {
	if n.machine().Pipelines() || !n.suitsFracking() {
		return nil
	}
	return n.withProtection(func(n *nest) *version { return n.partialSums(threaded) })
}

func (n *nest) partialSums(threaded *version) *version {
	v := n.vectorDirective()
	if v == nil {
		return nil
	}
	f := &fracker{nest: n, width: frackBytes / n.facts.Reductions[0].Var.Type.Size}
	least := f.width
	if n.MinWork > 0 {
		least *= frackChunks
	}
	if level := n.levels()[0]; 0 <= level.Known && level.Known < least || 0 < level.Limit && level.Limit < least || !f.writeRound(v) {
		return nil
	}
	v.did(frackStep)
	v.directive, v.trips = nil, least
	chunks := ir.NewBinary(ir.Div, build.TripCount(n.loop), build.Number(f.width, n.loop.Hi))
	all := build.Count(f.chunk, n.loop.Lo, build.Advanced(n.loop, n.loop.Hi, 1-f.width))
	all.Step = build.Advanced(n.loop, build.Number(0, chunks), f.width)
	if v.body = f.sum(all, nil); threaded != nil && n.enabled("threads") {
		f.addThreads(v, threaded, all)
	}
	if block, ok := ir.Only[*ir.Block](v.body); ok {
		v.locals, v.body = append(v.locals, block.Locals...), block.Body
	}
	rest := build.WithRange(n.loop, build.IndexAt(n.loop, build.Times(build.Number(f.width, chunks), chunks)), n.loop.Hi)
	if !neverRuns(rest) {
		v.body = append(v.body, rest)
	}
	v.body, v.locals = build.Scoped(v.locals, v.body), nil
	return v
}

func (n *nest) suitsFracking() bool {
	f := n.facts
	step, literal := ir.LiteralStep(n.loop)
	isRealSum := func(r deps.Reduction) bool { return r.Op == "+" && r.Var.Type.Kind == ir.Real }
	jumps := ir.CountJumps(n.loop.Body)
	return n.enabled(frackStep) && len(f.Reductions) > 0 && len(f.Carried)+len(f.Avoided) == 0 && literal && step*step == 1 && len(jumps) == 0 &&
		!slices.ContainsFunc(f.Reductions, func(r deps.Reduction) bool { return !isRealSum(r) }) &&
		n.operations(n.loop.Body) <= frackOperations && n.suitsVectors() && f.Strides().Other == 0 && !f.Strides().UnitStores &&
		!ir.ContainsStmt(n.loop.Body, func(s ir.Stmt) bool { return ir.Is[*ir.If](s) }) && n.loop.Index.Type.Size >= 4 && !n.loop.Index.Type.Unsigned
}

func (f *fracker) writeRound(v *version) bool {
	index := f.loop.Index
	f.chunk = v.temporary(index.Name+"0", index.Type)
	for _, r := range f.facts.Reductions {
		f.parts = append(f.parts, ir.NewTemporary(r.Var.Name+"_part", build.ArrayOf(r.Var.Type, ir.NewInt(f.width-1, index.Type))))
	}
	round := build.WithRange(f.loop, ir.NewRef(f.chunk), build.Advanced(f.loop, ir.NewRef(f.chunk), f.width-1))
	lane := build.Position(round, ir.NewRef(index))
	round, ok := build.RewriteLoop(round, func(e ir.Expr) ir.Expr {
		if i := slices.IndexFunc(f.facts.Reductions, func(r deps.Reduction) bool { return r.Var == ir.VarOf(e) }); i >= 0 {
			return ir.NewIndex(f.parts[i], lane)
		}
		return nil
	})
	f.round = &ir.OpenMP{Construct: "simd", Clauses: f.privateClause(), Body: []ir.Stmt{round}}
	return ok
}

// privateClause lists the loop's private scalars after the given ones.
func (f *fracker) privateClause(private ...*ir.Var) []ir.Clause {
	for _, p := range f.facts.Private {
		private = ir.AppendNew(private, p.Var)
	}
	if private == nil {
		return nil
	}
	return []ir.Clause{{Name: "private", Vars: private}}
}

// sum returns code that adds a range of chunks to the reductions. If isBig is given,
// threads share the chunks where it holds.
func (f *fracker) sum(chunks *ir.Loop, isBig []ir.Expr) []ir.Stmt {
	loop := func() []ir.Stmt { return []ir.Stmt{build.WithBody(chunks, ir.Copy([]ir.Stmt{f.round}))} }
	work := loop()
	if isBig != nil {
		clauses := append(f.privateClause(f.loop.Index), ir.Clause{Name: "reduction", Modifier: "+", Vars: f.parts})
		work = []ir.Stmt{&ir.OpenMP{Construct: "parallel for", Clauses: clauses, Body: loop()}}
		if test := ir.Join(ir.AndThen, isBig...); test != nil {
			work = []ir.Stmt{&ir.If{Cond: test, Then: work, Else: loop()}}
		}
	}
	lane := ir.NewTemporary("lane", f.chunk.Type)
	var clear, add []ir.Stmt
	var sums []*ir.Var
	for i, r := range f.facts.Reductions {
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
func (f *fracker) addThreads(v, threaded *version, all *ir.Loop) {
	// A leaf of the tree is as long as leaves its final sum a small part of the work.
	const leafChunks = 128
	isBig, idle := f.sizeTests(threaded)
	if idle != "" || f.NoParallel || f.whyNoThreads() != "" {
		return
	}
	if v.did("threads"); !f.Reproducible {
		v.body = f.sum(all, append(isBig, nil))
		return
	}
	t := &team{version: v, n: f.nest, construct: "parallel for", clauses: f.privateClause(f.loop.Index, f.chunk), pairwise: f.facts.Reductions}
	tree := t.runPairwise(all, leafChunks, func(leaf *ir.Loop) []ir.Stmt { return f.sum(leaf, nil) })
	if test := ir.Join(ir.AndThen, isBig...); test != nil {
		tree = []ir.Stmt{&ir.If{Cond: test, Then: tree, Else: v.body}}
	}
	v.body = tree
}
