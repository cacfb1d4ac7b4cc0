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
//	for each few values of j, and each few of k
//	    keep that block of B in registers
//	    for each i: load those elements of C, update each for each k, store them
//
// Nothing is packed, since the R8000 reads its floating-point data from a large cache at any stride.
// Every element gets its updates in the original order, so no bit changes.

// jamShape gives half of the registers to the block, and leaves the rest to the pipeline.
func (n *scheduler) jamShape(k *contraction) (columns, depth int64) {
	room := n.Machine.Registers / 2 / int64(len(k.columns.operands))
	if k.update.target.expr.Type().Kind == ir.Complex {
		room /= 4
	}
	for columns = 1; (columns+1)*(columns+1) <= room; {
		columns++
	}
	return columns, max(room/columns, 1)
}

func (n *scheduler) jam(g group, c context, k *contraction) []ir.Stmt {
	if !n.Enabled(Tile) || k.down || k.tested < len(k.tests) || k.touches(func(a *access) bool { return a.array.scratch != nil }) ||
		slices.ContainsFunc(k.domain, func(bound constraint) bool { return bound.Equality }) {
		return nil
	}
	columns, depth := n.jamShape(k)
	n.jams = true
	n.did(Tile, k.loops[k.unrolled])
	n.did(Tile, k.loops[k.sum])
	across := tiling{size: columns, threads: n.isWorthThreads(k.piece, c)}
	n.accountBlock(k, c.inRegion || across.threads)
	return n.tilesBetween(g, c, row{column(k.unrolled)}, across, func(g group, c context, firstColumn, _ affine) []ir.Stmt {
		return n.tilesBetween(g, c, row{column(k.sum)}, tiling{size: depth}, func(g group, c context, first, _ affine) []ir.Stmt {
			return n.jamTile(g, c, k, [2]affine{firstColumn, first}, [2]int64{columns, depth})
		})
	})
}

// jamTile runs in the jammed loop each i that has the whole block, and the rest as it was written.
func (n *scheduler) jamTile(g group, c context, k *contraction, starts [2]affine, sizes [2]int64) []ir.Stmt {
	asWritten := func(g group, c context) (code []ir.Stmt) {
		for i := range g.pieces {
			code = append(code, n.scan(g.subset(i), c, []int{k.unrolled, k.sum, k.vector}, n.leaf)...)
		}
		return code
	}
	if len(g.pieces) == 0 {
		return nil
	}
	var whole, cuts []constraint
	for _, bound := range g.pieces[0].domain {
		worst := bound.Form()
		for i, d := range []int{k.unrolled, k.sum} {
			worst = worst.Substitute(d, starts[i].Offset((sizes[i]-1)*int64(btoi(worst.Coef(d) < 0))))
		}
		if !usesLoops(worst) {
			whole = append(whole, worst.AtLeast(affine{}))
		} else if !worst.Equal(bound.Form()) {
			cuts = append(cuts, worst.AtLeast(affine{}))
		}
	}
	shared := n.divide(g, slices.Concat(c.facts, whole), func(int) [][]constraint { return [][]constraint{cuts} })
	if len(shared.pieces) == 0 {
		return asWritten(g, c)
	}
	corner := n.fix(n.fix(shared, c.facts, row{column(k.unrolled)}, starts[0]), c.facts, row{column(k.sum)}, starts[1])
	// The block is loaded only if some i needs it.
	whole = n.irredundant(append(whole, n.project(corner.pieces[0].domain)...), c.facts)
	inner := c.knowing(whole...)
	fringe := n.divide(g, inner.facts, func(int) (parts [][]constraint) {
		for i, cut := range cuts {
			parts = append(parts, append(slices.Clone(cuts[:i]), constant(-1).AtLeast(cut.Form())))
		}
		return parts
	})
	code := append(n.jammed(corner, inner, k, sizes[0], sizes[1]), asWritten(fringe, inner)...)
	if len(whole) == 0 {
		return code
	}
	return []ir.Stmt{&ir.If{Cond: n.writeTest(whole), Then: code, Else: asWritten(g, c)}}
}

// jammed writes a whole block, given the piece at its first column and first k.
func (n *scheduler) jammed(corner group, c context, k *contraction, columns, depth int64) []ir.Stmt {
	at := func(g group, column, step int64) *piece {
		p := *g.pieces[0]
		p.values[k.unrolled], p.values[k.sum] = p.values[k.unrolled].Offset(column), p.values[k.sum].Offset(step)
		return &p
	}
	var blocks []*ir.Var
	var code []ir.Stmt
	for i, operand := range k.columns.operands {
		blocks = append(blocks, ir.NewTemporary(k.nameOf(operand)+"block", n.arrayOf(operand.Type(), depth, columns)))
		for cell := range columns * depth {
			held := ir.NewIndex(blocks[i], n.number(cell%depth), n.number(cell/depth))
			code = append(code, ir.NewAssign(held, n.writeExpr(at(corner, cell/depth, cell%depth), operand, c)))
		}
	}
	target := k.update.target.expr
	loop := n.scan(corner, c, []int{k.vector}, func(g group, c context) []ir.Stmt {
		var sums []*ir.Var
		var loads, updates, stores []ir.Stmt
		for column := range columns {
			element := func() ir.Expr { return n.writeExpr(at(g, column, 0), target, c) }
			sums = append(sums, ir.NewTemporary(k.nameOf(target)+"sum", target.Type().Unqualified()))
			loads, stores = append(loads, build.Assign(sums[column], element())), append(stores, ir.NewAssign(element(), ir.NewRef(sums[column])))
		}
		for cell := range columns * depth {
			column, step := cell%columns, cell/columns
			fixed := n.substitution(at(g, column, step), c, true)
			update, ok := ir.Rewrite([]ir.Stmt{k.assignment}, func(e ir.Expr) ir.Expr {
				if i := slices.IndexFunc(k.columns.operands, func(operand ir.Expr) bool { return ir.Same(operand, e) }); i >= 0 {
					return ir.NewIndex(blocks[i], n.number(step), n.number(column))
				} else if k.isTarget(e) {
					return ir.NewRef(sums[column])
				}
				return fixed(e)
			})
			if updates = append(updates, update...); !ok {
				giveUp("a macro would have to be rewritten")
			}
		}
		return scoped(slices.Concat(loads, updates, stores), sums...)
	})
	if inner, ok := loop[0].(*ir.Loop); ok && n.Enabled(Simd) { // tells the pipeliner that iterations are independent
		loop[0] = &ir.OpenMP{Construct: "simd", Clauses: n.clauses(inner, c), Body: []ir.Stmt{inner}}
	}
	return scoped(append(code, loop...), blocks...)
}
