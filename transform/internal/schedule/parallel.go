package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// step is a loop that could run a whole group and carry no dependence.
type step struct {
	row     row
	threads bool
	// strip is set if the loop counts strips, so that the row can come again further in.
	strip tiling
}

func (n *scheduler) alongParallel(g group, c context) []ir.Stmt {
	s := n.parallelStep(g, c)
	switch {
	case s == nil:
		return nil
	case s.strip.size == 0:
		return n.loop(g, c, s.row, s.threads, n.arrange)
	}
	c.stripped, s.strip.threads = true, s.threads
	return n.tileLoop(g, c, s.row, s.strip, n.arrange)
}

// parallelStep chooses among the parallel loops of a group. A loop that is wanted
// further in, for vectors or for a register block, is cut into strips.
func (n *scheduler) parallelStep(g group, c context) *step {
	lead := n.lead(g)
	kernel := slices.IndexFunc(positions(len(g.pieces)), func(i int) bool { return n.contractionOf(g.subset(i), c) != nil })
	if kernel >= 0 {
		lead = kernel
	}
	p := g.pieces[lead]
	threads := len(p.free) > 0 && n.isWorthThreads(p, c)
	along := func(loop int, strip tiling) *step {
		if r := n.findRow(g, demand{lead: lead, loop: loop, parallel: true, everyPiece: true}); isPlain(r) && (threads || strip.size > 0 || n.coincide(g, c, r)) {
			return &step{r, threads, strip}
		}
		return nil
	}
	if k := n.shapeOf(p, c); k != nil && (kernel >= 0 || !c.blocked && !c.tiled) {
		return n.stepAround(k, c, along)
	}
	inner := n.innerLoop(p)
	strips := len(p.free) > 1 && n.extent(p, inner, c) == unbounded && n.Enabled(Interchange)
	strided := strips && n.cycles(p.statement, inner, 0) != n.cycles(p.statement, inner, nearCost)
	if strided && len(p.free) == 2 {
		if s := along(inner, tiling{size: n.Machine.Jam}); s != nil {
			return s
		}
	}
	for _, d := range p.free {
		if d != inner || len(p.free) == 1 {
			if s := along(d, tiling{}); s != nil {
				return s
			}
		}
	}
	switch {
	case strided:
		return along(inner, tiling{size: n.Machine.Jam})
	case strips && (threads || slices.ContainsFunc(g.edges, func(e edge) bool { return e.array.scratch != nil })):
		line := max(1, n.Machine.Line/p.elementSize())
		return along(inner, tiling{size: n.Machine.L1 / 4 / n.Machine.Line * line, multiple: line})
	}
	return nil
}

// stepAround chooses a parallel loop around a contraction: first the loops that it
// has no use for, then strips of one side of its register block.
func (n *scheduler) stepAround(k *contraction, c context, along func(int, tiling) *step) *step {
	for _, d := range k.free {
		if d != k.vector && d != k.unrolled && k.update.target.uses(d) {
			return along(d, tiling{})
		}
	}
	if c.stripped || len(k.free) > 3 && c.threaded {
		return nil
	}
	for _, side := range []*side{&k.rows, &k.columns} {
		if n.extent(k.piece, side.loop, c) == unbounded {
			if s := along(side.loop, tiling{size: n.residentSize(k, side), multiple: side.width}); s != nil {
				return s
			}
		}
	}
	return nil
}

// coincide reports whether one loop can run all pieces with no test inside it.
func (n *scheduler) coincide(g group, c context, r row) bool {
	if len(g.pieces) == 1 {
		return true
	}
	var shadows [][]constraint
	for i, p := range g.pieces {
		shadows = append(shadows, n.project(append(slices.Concat(p.domain, c.facts), r[i].Equals(column(spare))), spare))
		innermost := len(p.free) == 1
		if innermost && (len(g.pieces[n.lead(g)].free) > 1 || !slices.EqualFunc(p.tests[p.tested:], g.pieces[0].tests[g.pieces[0].tested:], test.same)) {
			return false
		}
	}
	for _, shadow := range shadows[1:] {
		for _, bound := range slices.Concat(shadow, shadows[0]) {
			if bound.Form().Coef(spare) != 0 && !(n.implies(bound, shadow) && n.implies(bound, shadows[0])) {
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
	directive := &ir.OpenMP{Construct: "parallel for", Clauses: n.clauses(loop, c), Body: []ir.Stmt{loop}}
	for i, p := range g.pieces {
		if d := p.pivot(r[i]); d >= 0 {
			n.did(Threads, p.loops[d])
		}
	}
	lead := g.pieces[n.lead(g)]
	if n.region == nil || len(lead.free) > len(n.region.free) {
		n.region = lead
	}
	if isUneven(g, r) {
		directive.Clauses = append(directive.Clauses, ir.Clause{Name: "schedule", Modifier: "dynamic"})
	}
	return directive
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
	ir.Vars(loop.Body, func(v *ir.Var) {
		isOurs := n.assigned[v]
		if v = n.canonical(v); isOurs && !n.shared[v] && v != n.canonical(loop.Index) && !slices.Contains(c.busy, v) && !slices.Contains(private, v) {
			private = append(private, v)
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
