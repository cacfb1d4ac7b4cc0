package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/cost"
)

// This file takes several rows of a matrix through one inner loop: unroll-and-jam (Callahan, Cocke and
// Kennedy, "Estimating interlock and improving balance for pipelined architectures", 1988). The rows
// share each element of a vector, their sums do not wait for each other, and their cache misses overlap.
//
//	for i                            for i0 in steps of 4
//	    for j                   =>       for j
//	        Y(j) += A(j,i)*X(i)              Y(j) += A(j,i0)*X(i0)  ...  Y(j) += A(j,i0+3)*X(i0+3)
//
// In a triangle, such as a substitution's, the jammed loop takes the columns that all its rows share.
// Every element gets its updates in the original order, so no bit changes.

// sweep is a statement of updates that streams through a matrix, and uses one vector again for each row.
type sweep struct {
	*statement
	// targets are the elements that it updates. All move with the same loops.
	targets []*access
	// across counts the rows, and along is contiguous within one.
	across, along int
	// rows is how many are jammed.
	rows int64
	// first is the least value of across in the strip that is being written.
	first affine
}

// sums reports whether each row adds up into elements of its own.
func (s *sweep) sums() bool { return !s.targets[0].uses(s.along) }

// updatesMatrix reports whether each instance has targets of its own.
func (s *sweep) updatesMatrix() bool { return !s.sums() && s.targets[0].uses(s.across) }

// sweepOf returns a piece as a sweep, whatever its dependences, or nil.
func (n *scheduler) sweepOf(p *piece) *sweep {
	// More operations than these hide the loads, and their copies would crowd the registers.
	const mostOperations = 16
	targets := p.updatedElements()
	if targets == nil || !p.isTested() || p.isSkewed() {
		return nil
	}
	if n.Operations(p.body) > mostOperations || !n.IsVectorCode(p.body) || !p.hasRewritableIndexes() {
		return nil
	}
	for _, along := range slices.Backward(p.free) {
		for _, across := range without(p.free, along) {
			s := &sweep{statement: p.statement, targets: targets, across: across, along: along}
			if !n.sweepsRows(s) {
				continue
			}
			// Sums must fill the adder's pipeline. Other rows run in vectors, which do.
			s.rows = max(2, n.Machine.Jam/4)
			if s.sums() {
				s.rows = max(2, n.Machine.Jam/2/int64(len(targets)))
			}
			return s
		}
	}
	return nil
}

// updatedElements returns the targets of a statement that is nothing but updates, or nil.
// If there are several, the statement touches no other element of their arrays.
func (s *statement) updatedElements() (targets []*access) {
	for _, stmt := range s.body {
		if !isAccumulation(stmt) {
			return nil
		}
	}
	if s.update != nil {
		return []*access{s.update.target}
	}
	for _, target := range s.accesses {
		if !target.write || slices.ContainsFunc(targets, target.sameElement) {
			continue
		}
		if s.touches(func(a *access) bool { return a.array == target.array && !a.sameElement(target) }) {
			return nil
		}
		targets = append(targets, target)
	}
	return targets
}

func (n *scheduler) sweepsRows(s *sweep) bool {
	if n.trips(s.loops[s.across]) < fewestRows || n.trips(s.loops[s.along]) <= cost.VectorTrips {
		return false
	}
	first := s.targets[0]
	for _, target := range s.targets {
		if target.uses(s.along) != first.uses(s.along) || target.uses(s.across) != first.uses(s.across) {
			return false
		}
	}
	hasMatrix := s.touches(func(a *access) bool { return a.uses(s.along) && a.uses(s.across) })
	hasVector := s.touches(func(a *access) bool { return a.uses(s.along) && !a.uses(s.across) })
	isStrided := s.touches(func(a *access) bool { return a.isStrided(s.along) })
	isTotal := !first.uses(s.along) && !first.uses(s.across)
	return hasMatrix && hasVector && !isStrided && !isTotal
}

// fewestRows makes enough strips to share out, and to outweigh the last, which may not be whole.
const fewestRows = 32

// jam cuts the rows of a sweep into strips, and inside one writes the jammed loop.
func (n *scheduler) jam(g group, c context) []ir.Stmt {
	if c.sweep != nil {
		return n.jammedLoop(g, c)
	}
	if c.tiled || !n.Enabled(Jam) || n.Machine.Pipelines() {
		return nil
	}
	lead := n.lead(g)
	p := g.pieces[lead]
	s := n.sweepOf(p)
	if s == nil {
		return nil
	}
	if s.updatesMatrix() && !c.confined {
		return nil // it gains too little to be rewritten for this alone
	}
	if !c.confined && n.prefersLanes(g, s) {
		return nil
	}
	r, threads := n.rowToJam(g, c, s)
	if r == nil || !n.freesSweep(g, c, r, *s) {
		return nil
	}

	n.did(Jam, p.loops[s.across])
	if hasThreadsOutside := c.threaded && n.Enabled(Threads); !hasThreadsOutside {
		n.skipsNarrow = true
	}
	if n.MinWork > 0 && n.skipsNarrow {
		n.needs = append(n.needs, need{p.statement, []int{s.across}, fewestRows})
	}
	strips := tiling{size: s.rows, threads: threads}
	return n.tilesBetween(g, c, r, strips, func(g group, c context, first, last affine) []ir.Stmt {
		c.sweep = s
		s.first = first
		return n.arrange(n.splitAt(g, c, s.along, first, last), c)
	})
}

// rowToJam returns the row for the strips of the lead's sweep, and whether threads share them.
// It returns nil if another loop should come first.
func (n *scheduler) rowToJam(g group, c context, s *sweep) (r row, threads bool) {
	lead := n.lead(g)
	p := g.pieces[lead]
	// Only in the panel of a factorization does a loop come between the strip and the sweep.
	isPanel := c.blocked && len(p.free) == 3 && p.free[0] == s.across && n.contractionIn(g, c) < 0
	if len(p.free) != 2 && !isPanel {
		return nil, false
	}
	r = n.findRow(g, demand{lead: lead, loop: s.across, parallel: true, everyPiece: true})
	if isPlain(r) {
		threads = n.isWorthThreads(p, c)
	} else if isPanel || len(g.components()) > 1 || n.parallelStep(g, c).hasThreads() {
		return nil, false
	} else {
		r = n.findRow(g, demand{lead: lead, loop: s.across, everyPiece: true})
	}
	if !isPlain(r) {
		return nil, false
	}
	if values, _ := n.upright(g, r); !values[lead].Equal(column(s.across)) {
		return nil, false
	}
	return r, threads
}

// freesSweep tries a row on a strip that is never written.
func (n *scheduler) freesSweep(g group, c context, r row, s sweep) bool {
	if len(g.pieces[n.lead(g)].free) > 2 {
		return true // the rows are independent, which is a gain even if none are jammed
	}
	g, c, values := n.trialTile(g, c, r, s.rows)
	s.first = values.first
	split := n.splitAt(g, c, s.along, values.first, values.last)
	return slices.ContainsFunc(split.components(), func(component []int) bool {
		whole, _, _ := n.jammable(split.subset(component...), c, &s)
		return whole.pieces != nil
	})
}

// jammable returns a group with all rows of the strip, if it is a part of the sweep that can be jammed.
// The tests for that come with it, and the rows of its loops, along and then across.
func (n *scheduler) jammable(g group, c context, s *sweep) (whole group, needed []constraint, order [2]row) {
	p := g.pieces[0]
	isSweep := len(g.pieces) == 1 && p.statement == s.statement && len(without(p.free, s.along, s.across)) == 0
	readsOtherRows := s.update != nil && !g.onlyUpdates()
	if !isSweep || len(p.free) != 2 || readsOtherRows {
		return group{}, nil, order
	}
	for i, d := range []int{s.along, s.across} {
		order[i] = p.ownRow(d)
		if slices.ContainsFunc(g.edges, func(e edge) bool { return n.reverses(order[i], e, c) }) {
			return group{}, nil, order
		}
	}
	whole, needed = n.wholeStrip(g, c, s.across, s.first, s.rows)
	return whole, needed, order
}
