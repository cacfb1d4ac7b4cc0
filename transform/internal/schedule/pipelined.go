package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file writes a contraction for a processor that has no vectors, and whose compiler
// pipelines long inner loops. The two outer loops are unrolled and jammed (Carr and Kennedy,
// "Improving the ratio of memory operations to floating-point operations in loops", 1994):
//
//	for j, k, i                        for each few values of j, and each few of k
//	    C(i,j) += A(i,k)*B(k,j)   =>       keep that block of B in registers
//	                                       for each i: load those elements of C, update each for each k, store them
//
// Nothing is packed, since the R8000 reads its floating-point data from a large cache at any stride.
// Every element gets its updates in the original order, so no bit changes.

// jammedBlock is the values of j and k that one loop over i takes together.
type jammedBlock struct {
	*scheduler
	k *contraction
	// columns and depth count the values of j and of k.
	columns, depth         int64
	firstColumn, firstStep affine
}

// jamShape gives half of the registers to the block, and leaves the rest to the pipeline.
func (n *scheduler) jamShape(k *contraction) (columns, depth int64) {
	room := n.Machine.Registers / 2 / int64(len(k.columns.operands))
	if k.update.target.expr.Type().Kind == ir.Complex {
		room /= 4
	}
	for columns = 1; (columns+1)*(columns+1) <= room; {
		columns++
	}
	depth = max(room/columns, 1)
	depth = n.dividing(k.loops[k.sum], depth, min(2*depth, max(room, 1)))
	columns = max(min(columns, room/depth), 1)
	return n.dividing(k.loops[k.unrolled], columns, columns), depth
}

// dividing returns a length of up to most that leaves a short loop no remainder, and by default the usual one.
func (n *scheduler) dividing(loop *ir.Loop, usual, most int64) int64 {
	const shortLoop = 24
	trips := n.trips(loop)
	for length := most; trips <= shortLoop && trips%usual != 0 && length > 1 && 2*length >= usual; length-- {
		if trips%length == 0 {
			return length
		}
	}
	return usual
}

func (n *scheduler) jamContraction(g group, c context, k *contraction) []ir.Stmt {
	hasEquality := slices.ContainsFunc(k.domain, func(bound constraint) bool { return bound.Equality })
	if !n.Enabled(Tile) || k.down || !k.isTested() || k.touches((*access).isScratch) || hasEquality {
		return nil
	}
	b := jammedBlock{scheduler: n, k: k}
	b.columns, b.depth = n.jamShape(k)
	across := tiling{size: b.columns, threads: n.isWorthThreads(k.piece, c)}

	n.jams = true
	n.did(Tile, k.loops[k.unrolled])
	n.did(Tile, k.loops[k.sum])
	n.accountBlock(k, c.inRegion || across.threads)

	eachBlock := func(g group, c context, first, _ affine) []ir.Stmt {
		b.firstStep = first
		return b.code(g, c)
	}
	return n.tilesBetween(g, c, row{column(k.unrolled)}, across, func(g group, c context, first, _ affine) []ir.Stmt {
		b.firstColumn = first
		return n.tilesBetween(g, c, row{column(k.sum)}, tiling{size: b.depth}, eachBlock)
	})
}

// code runs in the jammed loop each i that has the whole block, and the rest as it was written.
func (b jammedBlock) code(g group, c context) []ir.Stmt {
	if len(g.pieces) == 0 {
		return nil
	}
	whole, cuts := b.testsForWhole(g.pieces[0])
	shared := b.restrict(g, slices.Concat(c.facts, whole), cuts...)
	if len(shared.pieces) == 0 {
		return b.asWritten(g, c)
	}
	first := b.fix(shared, c.facts, row{column(b.k.unrolled)}, b.firstColumn)
	first = b.fix(first, c.facts, row{column(b.k.sum)}, b.firstStep)

	// The block is loaded only if some i needs it.
	whole = b.irredundant(append(whole, b.project(first.pieces[0].domain)...), c.facts)
	inner := c.knowing(whole...)
	fringe := b.divide(g, inner.facts, func(int) [][]constraint { return complement(cuts) })
	code := append(b.jammed(first, inner), b.asWritten(fringe, inner)...)
	if len(whole) == 0 {
		return code
	}
	return b.either(whole, code, b.asWritten(g, c))
}

// testsForWhole returns what it takes for an i to have the whole block: of the symbols, and of i.
func (b jammedBlock) testsForWhole(p *piece) (whole, cuts []constraint) {
	for _, bound := range p.domain {
		least := leastOver(bound.Form(), b.k.unrolled, strip(b.firstColumn, b.columns))
		least = leastOver(least, b.k.sum, strip(b.firstStep, b.depth))
		if !usesLoops(least) {
			whole = append(whole, least.AtLeast(affine{}))
		} else if !least.Equal(bound.Form()) {
			cuts = append(cuts, least.AtLeast(affine{}))
		}
	}
	return whole, cuts
}

func (b jammedBlock) asWritten(g group, c context) (code []ir.Stmt) {
	for i := range g.pieces {
		code = append(code, b.scan(g.subset(i), c, []int{b.k.unrolled, b.k.sum, b.k.vector}, b.leaf)...)
	}
	return code
}

// at returns a piece that is fixed at the block's first column and first k, moved on from there.
func (b jammedBlock) at(p *piece, column, step int64) *piece {
	return p.shifted(b.k.unrolled, column).shifted(b.k.sum, step)
}

// jammed writes a whole block, given the piece at its first column and first k.
func (b jammedBlock) jammed(first group, c context) []ir.Stmt {
	var blocks []*ir.Var
	var code []ir.Stmt
	for _, operand := range b.k.columns.operands {
		block := ir.NewTemporary(b.k.nameOf(operand)+"block", b.arrayOf(operand.Type(), b.depth, b.columns))
		blocks = append(blocks, block)
		for column := range b.columns {
			for step := range b.depth {
				held := ir.NewIndex(block, b.number(step), b.number(column))
				code = append(code, ir.NewAssign(held, b.writeExpr(b.at(first.pieces[0], column, step), operand, c)))
			}
		}
	}
	loop := b.scan(first, c, []int{b.k.vector}, func(g group, c context) []ir.Stmt {
		return b.updateRow(g.pieces[0], c, blocks)
	})
	if inner, ok := loop[0].(*ir.Loop); ok && b.Enabled(Simd) {
		loop[0] = simd(inner, b.clauses(inner, c)...) // tells the pipeliner that iterations are independent
	}
	return build.Scoped(blocks, append(code, loop...))
}

// updateRow gives the elements of C at one i all the updates of the block.
func (b jammedBlock) updateRow(p *piece, c context, blocks []*ir.Var) []ir.Stmt {
	k, target := b.k, b.k.update.target.expr
	var sums []*ir.Var
	var loads, updates, stores []ir.Stmt
	for column := range b.columns {
		sum := ir.NewTemporary(k.nameOf(target)+"sum", target.Type().Unqualified())
		sums = append(sums, sum)
		loads = append(loads, build.Assign(sum, b.writeExpr(b.at(p, column, 0), target, c)))
		stores = append(stores, ir.NewAssign(b.writeExpr(b.at(p, column, 0), target, c), ir.NewRef(sum)))
	}
	for step := range b.depth {
		for column := range b.columns {
			fixed := b.substitution(b.at(p, column, step), c, true)
			updates = append(updates, rewrite([]ir.Stmt{k.spelled}, func(e ir.Expr) ir.Expr {
				if i := k.columns.operandAt(e); i >= 0 {
					return ir.NewIndex(blocks[i], b.number(step), b.number(column))
				}
				if k.isTarget(e) {
					return ir.NewRef(sums[column])
				}
				return fixed(e)
			})...)
		}
	}
	return build.Scoped(sums, slices.Concat(loads, updates, stores))
}
