package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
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

// sweep is an update that streams through a matrix, and uses one vector again for each row.
type sweep struct {
	*statement
	// across counts the rows, and along is contiguous within one.
	across, along int
	// rows is how many are jammed.
	rows int64
	// first is the least value of across in the strip that is being written.
	first affine
}

// sums reports whether each row adds up into an element of its own.
func (s *sweep) sums() bool { return !s.update.target.uses(s.along) }

// sweepOf returns a piece as a sweep, whatever its dependences, or nil.
func (n *scheduler) sweepOf(p *piece) *sweep {
	// More operations than these hide the loads, and their copies would crowd the registers.
	const mostOperations = 12
	if p.update == nil || !p.isTested() || len(p.body) != 1 || !ir.Is[*ir.Assign](p.body[0]) {
		return nil
	}
	if n.Operations(p.body) > mostOperations || !n.IsVectorCode(p.body) || !p.hasRewritableIndexes() {
		return nil
	}
	if p.isSkewed() {
		return nil
	}
	for _, along := range slices.Backward(p.free) {
		for _, across := range p.free {
			if across == along || !n.sweepsRows(p.statement, across, along) {
				continue
			}
			// A sum's rows must fill the adder's pipeline. Other rows run in vectors, which do.
			s := &sweep{statement: p.statement, across: across, along: along, rows: max(2, n.Machine.Jam/4)}
			if s.sums() {
				s.rows = max(2, n.Machine.Jam/2)
			}
			return s
		}
	}
	return nil
}

func (n *scheduler) sweepsRows(s *statement, across, along int) bool {
	if n.trips(s.loops[across]) < fewestRows || n.trips(s.loops[along]) <= cost.VectorTrips {
		return false
	}
	hasMatrix := s.touches(func(a *access) bool { return a.uses(along) && a.uses(across) })
	hasVector := s.touches(func(a *access) bool { return a.uses(along) && !a.uses(across) })
	isStrided := s.touches(func(a *access) bool { return a.isStrided(along) })
	isTotal := !s.update.target.uses(along) && !s.update.target.uses(across)
	return hasMatrix && hasVector && !isStrided && !isTotal
}

// fewestRows makes enough strips to share out, and to outweigh the last, which may not be whole.
const fewestRows = 32

// jam cuts the rows of a sweep into strips, and inside one writes the jammed loop.
func (n *scheduler) jam(g group, c context) []ir.Stmt {
	if c.sweep != nil {
		return n.jammedLoop(g, c)
	}
	if c.plain || c.tiled || !n.Enabled(Jam) || n.Machine.Pipelines() {
		return nil
	}
	lead := n.lead(g)
	p := g.pieces[lead]
	s := n.sweepOf(p)
	if s == nil {
		return nil
	}
	if updatesMatrix := !s.sums() && s.update.target.uses(s.across); updatesMatrix && !c.confined {
		return nil // it gains too little to be rewritten for this alone
	}
	r, threads := n.rowToJam(g, c, s)
	if r == nil || !n.freesSweep(g, c, r, *s) {
		return nil
	}

	n.did(Jam, p.loops[s.across])
	if n.MinWork > 0 {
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
	if !isSweep || len(p.free) != 2 || !g.onlyUpdates() {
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

// jammedLoop writes a strip of a sweep, if that is all of the group.
func (n *scheduler) jammedLoop(g group, c context) []ir.Stmt {
	s := c.sweep
	whole, needed, order := n.jammable(g, c, s)
	if whole.pieces == nil || !c.storesScratchOf(s.statement) {
		return nil
	}
	n.accountSweep(g.pieces[0], s, c)

	inner := c.knowing(needed...)
	code := n.jamRows(whole, inner, order[0])
	if len(needed) == 0 {
		return code
	}
	// A ragged strip keeps the loop inside that has no recurrence.
	outer := order[1]
	if s.sums() {
		outer = order[0]
	}
	return n.either(needed, code, n.loop(g, c, outer, false, n.arrange))
}

// jamRows writes the loop along a whole strip, with the statement once for each row.
func (n *scheduler) jamRows(whole group, c context, along row) []ir.Stmt {
	s, target := c.sweep, c.sweep.update.target
	first := n.fix(group{pieces: whole.pieces}, c.facts, row{column(s.across)}, s.first)
	if len(first.pieces) == 0 {
		return nil
	}
	// The target is read and written once for all rows, or for all columns.
	exists := n.testsForInstances(first.pieces[0], c)
	c = c.knowing(exists...)
	var held *ir.Var
	switch name := s.nameOf(target.expr) + "sum"; {
	case s.sums():
		held = ir.NewTemporary(name, n.arrayOf(target.expr.Type(), s.rows))
	case !target.uses(s.across):
		held = ir.NewTemporary(name, target.expr.Type().Unqualified())
	}

	values, down := n.upright(first, along)
	index, locals := n.indexFor(s.loops[s.along], true, c)
	l := n.limitsOf(first, c, values)
	p := *first.pieces[0]
	p.values[s.along] = n.newSymbol(ir.NewRef(index))
	loop := n.counting(index, l, down, n.updateRows(&p, c, held))

	if s.sums() {
		code := build.Scoped(locals, []ir.Stmt{loop})
		code = slices.Concat(n.copySums(whole, c, held, load), code, n.copySums(whole, c, held, store))
		return n.onlyIf(exists, build.Scoped([]*ir.Var{held}, code))
	}
	if held != nil {
		loading := build.Assign(held, n.writeExpr(&p, target.expr, c))
		storing := ir.NewAssign(n.writeExpr(&p, target.expr, c), ir.NewRef(held))
		loop.Body = build.Scoped([]*ir.Var{held}, slices.Concat([]ir.Stmt{loading}, loop.Body, []ir.Stmt{storing}))
	}
	var code ir.Stmt = loop
	if n.Enabled(Simd) && n.carried(whole, c, along, false) == nil {
		n.did(Simd, s.loops[s.along])
		code = simd(loop, n.clauses(loop, c)...)
	}
	return n.onlyIf(exists, build.Scoped(locals, []ir.Stmt{code}))
}

// updateRows repeats the statement of a piece that is fixed at the first row. Its target is in held, if there is one.
func (n *scheduler) updateRows(p *piece, c context, held *ir.Var) (code []ir.Stmt) {
	s := c.sweep
	rows := positions(int(s.rows))
	if s.runsDown(s.across) {
		slices.Reverse(rows)
	}
	for _, row := range rows {
		fixed := n.substitution(p.shifted(s.across, int64(row)), c, true)
		code = append(code, rewrite(s.body, func(e ir.Expr) ir.Expr {
			switch {
			case held == nil || !s.isTarget(e):
				return fixed(e)
			case s.sums():
				return ir.NewIndex(held, n.number(int64(row)))
			}
			return ir.NewRef(held)
		})...)
	}
	return code
}

// copySums moves the sums of a whole strip between their elements and an array that stays in registers.
func (n *scheduler) copySums(whole group, c context, held *ir.Var, way direction) []ir.Stmt {
	s := c.sweep
	return n.scan(n.shadow(whole, c, s.across), c, []int{s.across}, func(g group, c context) []ir.Stmt {
		p := g.pieces[0]
		sum := ir.NewIndex(held, n.write(minus(p.values[s.across], s.first)))
		return copied(n.writeExpr(p, s.update.target.expr, c), sum, way)
	})
}
