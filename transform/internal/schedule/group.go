package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/polyhedral"
)

// piece is the instances of a statement that one place in the new code runs.
type piece struct {
	*statement
	// domain is over the loops that are still free, and symbols.
	domain []constraint
	free   []int
	// fixed lists the other loops, in the new order.
	fixed []int
	// values gives each loop's index in the same terms.
	values [maxDepth]affine
	// tested counts the statement's tests that code around the piece has made.
	tested int
}

func (p *piece) isFree(loop int) bool { return slices.Contains(p.free, loop) }

// resolve returns a form over the statement's loops in terms of the free ones.
func (p *piece) resolve(a affine) affine {
	resolved := a
	for d := range p.loops {
		resolved = resolved.Plus(a.Coef(d), minus(p.values[d], column(d)))
	}
	return resolved
}

// group is pieces and the dependences among them that no loop around them carries.
type group struct {
	pieces []*piece
	edges  []edge
}

// row gives each piece of a group an affine function of its free loops.
type row []affine

// distance is what a row adds from an edge's source to its sink.
func (r row) distance(e edge) affine { return minus(atSink(r[e.Sink]), r[e.Source]) }

func (r row) plus(scale int64, other row) row {
	sum := make(row, len(r))
	for i := range r {
		sum[i] = r[i].Plus(scale, other[i])
	}
	return sum
}

func (r row) negated() row { return r.plus(-2, r) }

func (n *scheduler) wholeGroup() group {
	g := group{edges: n.dependences()}
	n.findRecurrences(g.edges)
	for _, s := range n.statements {
		p := &piece{statement: s, domain: s.domain}
		for d := range s.loops {
			p.free, p.values[d] = append(p.free, d), column(d)
		}
		g.pieces = append(g.pieces, p)
	}
	return n.coalesce(g)
}

// subset keeps the pieces at the given positions.
func (g group) subset(positions ...int) (sub group) {
	for _, i := range positions {
		sub.pieces = append(sub.pieces, g.pieces[i])
	}
	for _, e := range g.edges {
		if e.Source, e.Sink = slices.Index(positions, e.Source), slices.Index(positions, e.Sink); e.Source >= 0 && e.Sink >= 0 {
			sub.edges = append(sub.edges, e)
		}
	}
	return sub
}

// divide replaces each piece by its parts, each of which is given by further
// constraints, and drops the parts and the edges that are then empty.
func (n *scheduler) divide(g group, facts []constraint, parts func(i int) [][]constraint) (divided group) {
	var added [][]constraint
	heirs := make([][]int, len(g.pieces))
	for i, p := range g.pieces {
		for _, part := range parts(i) {
			heir := *p
			if heir.domain = slices.Concat(p.domain, part); n.feasible(heir.domain, facts) {
				heirs[i], added = append(heirs[i], len(added)), append(added, part)
				divided.pieces = append(divided.pieces, &heir)
			}
		}
	}
	for _, e := range g.edges {
		for _, source := range heirs[e.Source] {
			for _, sink := range heirs[e.Sink] {
				if pairs := slices.Concat(e.Constraints, added[source], mapped(added[sink], atSink)); n.feasible(pairs, facts) {
					heir := e.with(pairs)
					heir.Source, heir.Sink = source, sink
					divided.edges = append(divided.edges, heir)
				}
			}
		}
	}
	return divided
}

// confine keeps the instances at which a row lies between two values.
func (n *scheduler) confine(g group, facts []constraint, r row, lo, hi affine) group {
	return n.divide(g, facts, func(i int) [][]constraint { return [][]constraint{within(r[i], lo, hi)} })
}

// fix keeps the instances at which a row has a value, and solves for one loop of each piece.
func (n *scheduler) fix(g group, facts []constraint, r row, value affine) group {
	fixed := group{edges: slices.Clone(g.edges)}
	solved := make([]func(affine) affine, len(g.pieces))
	solvedAtSink := slices.Clone(solved)
	for i, p := range g.pieces {
		heir := *p
		solved[i], solvedAtSink[i] = func(a affine) affine { return a }, func(a affine) affine { return a }
		if d := p.pivot(r[i]); d >= 0 {
			solution := column(d).Plus(r[i].Coef(d), minus(value, r[i]))
			solved[i] = func(a affine) affine { return a.Substitute(d, solution) }
			solvedAtSink[i] = func(a affine) affine { return a.Substitute(maxDepth+d, atSink(solution)) }
			heir.fixed = append(slices.Clip(p.fixed), d)
			heir.free = slices.DeleteFunc(slices.Clone(p.free), func(other int) bool { return other == d })
		}
		heir.domain = mapped(p.domain, solved[i])
		for d := range p.loops {
			heir.values[d] = solved[i](p.values[d])
		}
		fixed.pieces = append(fixed.pieces, &heir)
	}
	for i, e := range g.edges {
		fixed.edges[i] = e.with(mapped(mapped(e.Constraints, solved[e.Source]), solvedAtSink[e.Sink]))
	}
	return n.divide(fixed, facts, func(i int) [][]constraint {
		if rest := solved[i](r[i]); !rest.Equal(value) {
			return [][]constraint{within(rest, value, value)}
		}
		return [][]constraint{nil}
	})
}

// pivot returns the innermost free loop that a form can be solved for, or -1.
func (p *piece) pivot(form affine) int {
	for _, d := range slices.Backward(p.free) {
		if coef := form.Coef(d); coef*coef == 1 {
			return d
		}
	}
	return -1
}

// components returns the strongly connected components of the dependence graph in
// an order that keeps every edge and, where it can, the order of the source.
func (g group) components() (components [][]int) {
	size := len(g.pieces)
	reaches := make([][]bool, size)
	for i := range reaches {
		reaches[i] = make([]bool, size)
		reaches[i][i] = true
	}
	for _, e := range g.edges {
		reaches[e.Source][e.Sink] = reaches[e.Source][e.Sink] || !e.soft
	}
	for via := range size {
		for from := range size {
			for to := range size {
				reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
			}
		}
	}
	left := positions(size)
	for len(left) > 0 {
		first := left[slices.IndexFunc(left, func(i int) bool {
			return !slices.ContainsFunc(left, func(j int) bool { return reaches[j][i] && !reaches[i][j] })
		})]
		components = append(components, slices.DeleteFunc(slices.Clone(left), func(i int) bool { return !reaches[i][first] }))
		left = slices.DeleteFunc(left, func(i int) bool { return reaches[i][first] })
	}
	return components
}

func positions(size int) []int {
	all := make([]int, size)
	for i := range all {
		all[i] = i
	}
	return all
}

// demand is what a row must do.
type demand struct {
	// loop is a loop of the piece at position lead, which the row must use.
	lead, loop int
	parallel   bool
	// everyPiece asks that no piece stand still, not just none of the deepest.
	everyPiece bool
}

// findRow returns a row that keeps the group's dependences, or nil.
func (n *scheduler) findRow(g group, want demand) row {
	var statements []polyhedral.Statement
	for i, p := range g.pieces {
		var s polyhedral.Statement
		inner := n.innerLoop(p)
		for _, d := range p.free {
			s.Loops = append(s.Loops, polyhedral.Loop{Column: d, Down: p.runsDown(d), Inner: d == inner && len(p.free) > 1})
		}
		switch {
		case i == want.lead:
			s.Advance = []int{want.loop}
		case want.everyPiece && len(p.free) == 0:
			return nil
		case want.everyPiece || len(p.free) == len(g.pieces[want.lead].free):
			s.Advance = p.counterparts(g.pieces[want.lead].loops[want.loop], inner)
		}
		statements = append(statements, s)
	}
	var edges []polyhedral.Edge
	for _, e := range g.edges {
		if want.parallel || !e.soft {
			edges = append(edges, e.Edge)
		}
	}
	// The lead is branched on first, so that the others follow its choice.
	order := append([]int{want.lead}, slices.Delete(positions(len(statements)), want.lead, want.lead+1)...)
	var reordered []polyhedral.Statement
	for _, i := range order {
		reordered = append(reordered, statements[i])
	}
	for i, e := range edges {
		edges[i].Source, edges[i].Sink = slices.Index(order, e.Source), slices.Index(order, e.Sink)
	}
	forms := must(polyhedral.Hyperplane(reordered, edges, want.parallel, n.budget))
	if forms == nil {
		return nil
	}
	r := make(row, len(forms))
	for k, i := range order {
		r[i] = forms[k]
	}
	return r
}

// counterparts orders the free loops by how well they would go with a loop of
// another piece: the same loop, one with its index, and the inner loop last.
func (p *piece) counterparts(loop *ir.Loop, inner int) []int {
	rank := func(d int) int {
		return -4*btoi(p.loops[d] == loop) - 2*btoi(p.loops[d].Index.Name == loop.Index.Name) + btoi(d == inner)
	}
	return slices.SortedStableFunc(slices.Values(p.free), func(a, b int) int { return rank(a) - rank(b) })
}
