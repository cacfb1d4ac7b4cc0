package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file chooses a loop that carries no dependence. One that is wanted further in, for
// vectors or to interleave recurrences, is cut into strips, and comes again inside them:
//
//	for i                               parallel for each strip of i
//	    for j                      =>       for j
//	        A(i,j) = f(A(i,j-1))                simd for i in the strip
//	                                                A(i,j) = f(A(i,j-1))

// step is a loop that could run a whole group and carry no dependence.
type step struct {
	row     row
	threads bool
	// strip is set if the loop counts strips, so that the row can come again further in.
	strip tiling
}

func (s *step) hasThreads() bool { return s != nil && s.threads }

func (n *scheduler) alongParallel(g group, c context) []ir.Stmt {
	s := n.parallelStep(g, c)
	switch {
	case s == nil:
		return nil
	case s.strip.size == 0:
		return n.loop(g, c, s.row, s.threads, n.arrange)
	}
	c.stripped = true
	s.strip.threads = s.threads
	return n.tileLoop(g, c, s.row, s.strip, n.arrange)
}

// stepAlong returns the step over a loop of the lead, whole or in strips, or nil if that loop is not parallel.
type stepAlong func(loop int, strip tiling) *step

// parallelStep chooses among the parallel loops of a group.
func (n *scheduler) parallelStep(g group, c context) *step {
	lead, kernel := n.lead(g), n.contractionIn(g, c)
	if kernel >= 0 {
		lead = kernel
	}
	p := g.pieces[lead]
	threads := len(p.free) > 0 && n.isWorthThreads(p, c)
	along := func(loop int, strip tiling) *step {
		r := n.findRow(g, demand{lead: lead, loop: loop, parallel: true, everyPiece: true})
		if isPlain(r) && (threads || strip.size > 0 || n.coincide(g, c, r)) {
			return &step{r, threads, strip}
		}
		return nil
	}

	if c.jams(p.statement) && len(p.free) > 1 && p.isFree(c.sweep.across) {
		return nil // the rows are to stay together
	}
	mayBeBlocked := !c.blocked && !c.tiled
	if k := n.shapeOf(p); k != nil && (kernel >= 0 || mayBeBlocked) {
		return n.stepAround(k, c, along)
	}
	carriesScratch := slices.ContainsFunc(g.edges, func(e edge) bool { return e.array.scratch != nil })
	return n.stepFor(p, c, along, threads || carriesScratch)
}

// contractionIn returns the position of a piece that would be a contraction on its own, or -1.
func (n *scheduler) contractionIn(g group, c context) int {
	isContraction := func(i int) bool { return n.contractionOf(g.subset(i), c) != nil }
	return slices.IndexFunc(positions(len(g.pieces)), isContraction)
}

// stepFor prefers a loop that leaves the best inner loop inside, and else takes strips of that one.
// Contiguous strips are of use only if needed for threads, or to keep expanded scratch small.
func (n *scheduler) stepFor(p *piece, c context, along stepAlong, needsStrips bool) *step {
	inner := n.innerLoop(p)
	mayStrip := len(p.free) > 1 && n.extent(p, inner, c) == unbounded && n.Enabled(Interchange)
	isStrided := mayStrip && n.instance(p.statement, inner).Far > 0
	if isStrided && len(p.free) == 2 {
		if s := along(inner, n.stridedStrips(p, inner, c)); s != nil {
			return s
		}
	}
	for _, d := range p.free {
		if d == inner && len(p.free) > 1 {
			continue
		}
		if s := along(d, tiling{}); s != nil {
			return s
		}
	}
	switch {
	case isStrided:
		return along(inner, n.stridedStrips(p, inner, c))
	case mayStrip && needsStrips:
		line := max(1, n.Machine.Line/p.elementSize())
		return along(inner, tiling{size: n.Machine.L1 / 4 / n.Machine.Line * line, multiple: line})
	}
	return nil
}

// stepAround chooses a parallel loop around a contraction: first the loops that it
// has no use for, then strips of one side of its register block.
func (n *scheduler) stepAround(k *contraction, c context, along stepAlong) *step {
	for _, d := range without(k.free, k.vector, k.unrolled) {
		if k.update.target.uses(d) {
			return along(d, tiling{})
		}
	}
	if c.stripped || len(k.free) > 3 && c.threaded {
		return nil
	}
	for _, side := range []*side{&k.rows, &k.columns} {
		if n.extent(k.piece, side.loop, c) < unbounded {
			continue
		}
		if s := along(side.loop, tiling{size: n.residentSize(k, side), multiple: side.width}); s != nil {
			return s
		}
	}
	return nil
}

// coincide reports whether one loop can run all pieces with no test inside it.
func (n *scheduler) coincide(g group, c context, r row) bool {
	if len(g.pieces) == 1 {
		return true
	}
	first, holdsLoops := g.pieces[0], len(g.pieces[n.lead(g)].free) > 1
	var ranges [][]constraint
	for i, p := range g.pieces {
		sameTests := slices.EqualFunc(p.tests[p.tested:], first.tests[first.tested:], test.same)
		if len(p.free) == 1 && (holdsLoops || !sameTests) {
			return false // the piece would lose its vectors
		}
		ranges = append(ranges, n.project(withSpare(slices.Concat(p.domain, c.facts), r[i]), spare))
	}
	for _, other := range ranges[1:] {
		for _, bound := range slices.Concat(other, ranges[0]) {
			if bound.Form().Coef(spare) != 0 && !(n.implies(bound, other) && n.implies(bound, ranges[0])) {
				return false
			}
		}
	}
	return true
}

// elementSize is that of what the statement stores.
func (s *statement) elementSize() int64 {
	size := int64(1)
	for _, a := range s.accesses {
		if a.write {
			size = max(size, a.expr.Type().Size)
		}
	}
	return size
}

// onThreads puts a directive on a loop over a row.
func (n *scheduler) onThreads(loop *ir.Loop, g group, c context, r row) ir.Stmt {
	for i, p := range g.pieces {
		if d := p.pivot(r[i]); d >= 0 {
			n.did(Threads, p.loops[d])
		}
	}
	n.noteRegion(g.pieces[n.lead(g)])
	return n.parallelFor(loop, c, isUneven(g, r))
}

// noteRegion keeps the piece by whose size the guard decides whether threads pay.
func (n *scheduler) noteRegion(lead *piece) {
	if n.region == nil || len(lead.free) > len(n.region.free) {
		n.region = lead
	}
}

func (n *scheduler) parallelFor(loop *ir.Loop, c context, uneven bool) ir.Stmt {
	clauses := n.clauses(loop, c)
	if uneven {
		clauses = append(clauses, ir.Clause{Name: "schedule", Modifier: "dynamic"})
	}
	return &ir.OpenMP{Construct: "parallel for", Clauses: clauses, Body: []ir.Stmt{loop}}
}

// isUneven reports whether a row is tied to another loop, as in a triangle.
func isUneven(g group, r row) bool {
	for i, p := range g.pieces {
		d := p.pivot(r[i])
		tied := func(c constraint) bool { return c.Form().Coef(d) != 0 && usesLoops(c.Form().Substitute(d, affine{})) }
		if d >= 0 && slices.ContainsFunc(p.domain, tied) {
			return true
		}
	}
	return false
}

// clauses lists the variables of the input that only the inside of a loop uses, and
// those that it accumulates into.
func (n *scheduler) clauses(loop *ir.Loop, c context) (clauses []ir.Clause) {
	var private []*ir.Var
	c = c.using(n.canonical(loop.Index))
	ir.Vars(loop.Body, func(used *ir.Var) {
		v := n.canonical(used)
		if n.assigned[used] && !n.shared[v] && !slices.Contains(c.busy, v) {
			private = ir.AppendNew(private, v)
		}
	})
	if private != nil {
		clauses = []ir.Clause{{Name: "private", Vars: private}}
	}
	for _, r := range n.reductions {
		if countUses(loop, r.Var) > 0 {
			clauses = append(clauses, ir.Clause{Name: "reduction", Modifier: r.Op, Vars: []*ir.Var{r.Var}})
		}
	}
	return clauses
}
