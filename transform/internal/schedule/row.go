package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/polyhedral"
)

// row gives each piece of a group an affine function of its free loops. It is one row of a schedule's
// matrix, or a hyperplane: a new loop runs the instances in the order of their values.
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

// restrictedTo returns the row for what is left of the group that it was found for.
func (r row) restrictedTo(left, whole group) (restricted row) {
	for _, p := range left.pieces {
		i := slices.IndexFunc(whole.pieces, func(q *piece) bool { return q.statement == p.statement })
		restricted = append(restricted, r[i])
	}
	return restricted
}

// isPlain reports whether a row has at most one loop of each piece, unscaled.
func isPlain(r row) bool {
	for _, form := range r {
		var slope int64
		for _, coef := range form.Coefs {
			slope += abs(coef)
		}
		if slope > 1 {
			return false
		}
	}
	return r != nil
}

// ownRow returns the row of a lone piece that runs a loop in its own direction.
func (p *piece) ownRow(loop int) row {
	if p.runsDown(loop) {
		return row{negated(column(loop))}
	}
	return row{column(loop)}
}

// upright returns a row as the values that its loop takes, and whether it counts down.
func (n *scheduler) upright(g group, r row) (values row, down bool) {
	if slices.ContainsFunc(r[n.lead(g)].Coefs, func(coef int64) bool { return coef > 0 }) {
		return r, false
	}
	return r.negated(), true
}

// reverses reports whether a loop over a row could run an edge's sink before its source.
func (n *scheduler) reverses(r row, e edge, c context) bool {
	return n.feasible(e.Constraints, c.facts, []constraint{constant(-1).AtLeast(r.distance(e))})
}

// carried returns the edges that a loop over a row may carry. It is the check on
// every row: it gives up if one is reversed, or carried by threads.
func (n *scheduler) carried(g group, c context, r row, threads bool) (carried []edge) {
	for _, e := range g.edges {
		reversed := n.reverses(r, e, c)
		if reversed && !e.soft {
			giveUp("a loop would break a dependence")
		}
		if reversed || n.reverses(r.negated(), e, c) {
			carried = append(carried, e)
		}
	}
	if threads && carried != nil {
		giveUp("a loop would break a dependence")
	}
	return carried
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
	if want.everyPiece && slices.ContainsFunc(g.pieces, func(p *piece) bool { return len(p.free) == 0 }) {
		return nil
	}
	// The lead is branched on first, so that the others follow its choice.
	order := append([]int{want.lead}, without(positions(len(g.pieces)), want.lead)...)
	var statements []polyhedral.Statement
	for _, i := range order {
		statements = append(statements, n.describeForRow(g, i, want))
	}
	var edges []polyhedral.Edge
	for _, e := range g.subset(order...).edges {
		if want.parallel || !e.soft {
			edges = append(edges, e.Edge)
		}
	}
	forms := must(polyhedral.Hyperplane(statements, edges, want.parallel, n.budget))
	if forms == nil {
		return nil
	}
	r := make(row, len(forms))
	for k, i := range order {
		r[i] = forms[k]
	}
	return r
}

// describeForRow lists the loops of a piece, and those of which a row must use one.
func (n *scheduler) describeForRow(g group, position int, want demand) (s polyhedral.Statement) {
	p, lead := g.pieces[position], g.pieces[want.lead]
	inner := n.innerLoop(p)
	for _, d := range p.free {
		s.Loops = append(s.Loops, polyhedral.Loop{Column: d, Down: p.runsDown(d), Inner: d == inner && len(p.free) > 1})
	}
	if position == want.lead {
		s.Advance = []int{want.loop}
	} else if want.everyPiece || len(p.free) == len(lead.free) {
		s.Advance = p.counterparts(lead.loops[want.loop], inner)
	}
	return s
}

// counterparts orders the free loops by how well they would go with a loop of
// another piece: the same loop, one with its index, and the inner loop last.
func (p *piece) counterparts(loop *ir.Loop, inner int) []int {
	rank := func(d int) (rank int) {
		if p.loops[d] != loop {
			rank += 4
		}
		if p.loops[d].Index.Name != loop.Index.Name {
			rank += 2
		}
		if d == inner {
			rank++
		}
		return rank
	}
	return slices.SortedStableFunc(slices.Values(p.free), func(a, b int) int { return rank(a) - rank(b) })
}
