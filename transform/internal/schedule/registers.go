package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// registerBlock writes the updates of the block of C that rows and columns span.
// Where the range of k depends on the element, as in a triangular product, the block
// takes the part that all its elements share, and the statement itself the rest.
func (w *packer) registerBlock(g group, c context, rows, columns [2]affine) []ir.Stmt {
	if len(g.pieces) == 0 {
		return nil
	}
	n, k := w.scheduler, w.k
	shared, sloped := w.sharedRange(g.pieces[0], c, rows, columns)
	if !sloped {
		return w.updateBlock(g, c, rows[0], columns[0], shared)
	}
	var locals []*ir.Var
	var code []ir.Stmt
	ends := []affine{{}, {}}
	for i, value := range []ir.Expr{n.first(shared), n.last(shared)} {
		locals = append(locals, n.temporary(k.loops[k.sum], []string{"lo", "hi"}[i]))
		if ends[i] = n.newSymbol(ir.NewRef(locals[i])); i == 1 {
			value = extremum("max", append([]ir.Expr{value}, n.write(ends[0].Offset(-1)))...)
		}
		code = append(code, build.Assign(locals[i], value))
	}
	c = c.knowing(append(about(ends[0], shared.lower), ends[1].AtLeast(ends[0].Offset(-1)))...)
	part := func(bound constraint, isThere bool) []ir.Stmt {
		if !isThere {
			return nil
		}
		return w.asWritten(n.divide(g, c.facts, func(int) [][]constraint { return [][]constraint{{bound}} }), c)
	}
	isSloped := func(side []constraint) bool {
		return slices.ContainsFunc(side, func(bound constraint) bool {
			return !n.implies(about(column(k.sum), []constraint{bound})[0], g.pieces[0].domain, c.facts)
		})
	}
	// With no slope on one side, what lies before the shared range there is empty.
	before := part(ends[0].Offset(-1).AtLeast(column(k.sum)), isSloped(shared.lower))
	after := part(column(k.sum).AtLeast(ends[1].Offset(1)), isSloped(shared.upper))
	if k.down {
		before, after = after, before
	}
	runs := []constraint{ends[1].AtLeast(ends[0])}
	inner := c.knowing(slices.Concat(runs, about(ends[1], shared.upper))...)
	between := limits{[]constraint{column(spare).AtLeast(ends[0])}, []constraint{ends[1].AtLeast(column(spare))}, inner.facts}
	middle := when(n.writeTest(runs), w.updateBlock(n.confine(g, inner.facts, row{column(k.sum)}, ends[0], ends[1]), inner, rows[0], columns[0], between))
	return scoped(slices.Concat(code, before, middle, after), locals...)
}

// sharedRange returns the values of k that every element of a block has, and
// whether some element has more.
func (w *packer) sharedRange(p *piece, c context, rows, columns [2]affine) (shared limits, sloped bool) {
	var bounds []constraint
	for _, bound := range p.domain {
		form := bound.Form()
		if form.Coef(w.k.sum) == 0 {
			continue
		}
		for i, ends := range [][2]affine{rows, columns} {
			d := []int{w.k.vector, w.k.unrolled}[i]
			form = form.Substitute(d, ends[btoi(form.Coef(d) < 0)])
		}
		sloped = sloped || !w.implies(form.AtLeast(affine{}), p.domain, c.facts)
		bounds = append(bounds, form.Substitute(w.k.sum, column(spare)).AtLeast(affine{}))
	}
	for i := len(bounds) - 1; i >= 0; i-- {
		sameSide := slices.DeleteFunc(slices.Delete(slices.Clone(bounds), i, i+1), func(other constraint) bool {
			return other.Form().Coef(spare) != bounds[i].Form().Coef(spare)
		})
		switch {
		case len(sameSide) > 0 && w.implies(bounds[i], sameSide, c.facts):
			bounds = slices.Delete(bounds, i, i+1)
		case bounds[i].Form().Coef(spare) > 0:
			shared.lower = append(shared.lower, bounds[i])
		default:
			shared.upper = append(shared.upper, bounds[i])
		}
	}
	shared.facts = c.facts
	return shared, sloped
}

// updateBlock keeps a block of C in a small array, whose loops have so few
// iterations that a compiler unrolls them and gives each vector a register.
func (w *packer) updateBlock(g group, c context, firstRow, firstColumn affine, steps limits) []ir.Stmt {
	n, k := w.scheduler, w.k
	target := k.update.target.expr
	block := ir.NewTemporary(k.nameOf(target)+"block", n.arrayOf(target.Type(), k.rows.width, k.columns.width))
	elements := n.shadow(g, c, k.vector, k.unrolled)
	if len(elements.pieces) == 0 {
		return nil
	}
	exists := slices.DeleteFunc(n.project(slices.Concat(elements.pieces[0].domain, c.facts)), func(bound constraint) bool { return n.implies(bound, c.facts) })
	c = c.knowing(exists...)
	copying := func(load bool) []ir.Stmt {
		return n.scan(elements, c, []int{k.unrolled, k.vector}, func(g group, c context) []ir.Stmt {
			return w.copyElement(g.pieces[0], c, block, firstRow, firstColumn, load)
		})
	}
	index, locals := n.indexFor(k.loops[k.sum], true, c)
	updates := n.counting(index, steps, k.down, w.oneStep(block, n.newSymbol(ir.NewRef(index)), c))
	load, store := append(n.clear(block), copying(true)...), copying(false)
	if whole := w.wholeBlock(elements.pieces[0], c, firstRow, firstColumn); n.feasible(whole, c.facts) {
		choose := func(isLoad bool, edge []ir.Stmt) []ir.Stmt {
			all := w.copyWhole(elements.pieces[0], c, block, firstRow, firstColumn, isLoad)
			if whole == nil {
				return all
			}
			return []ir.Stmt{&ir.If{Cond: n.writeTest(whole), Then: all, Else: edge}}
		}
		load, store = choose(true, load), choose(false, store)
	}
	return when(n.writeTest(exists), scoped(slices.Concat(load, scoped([]ir.Stmt{updates}, locals...), store), block))
}

// wholeBlock returns what it takes for all elements of a block to be in a piece.
func (w *packer) wholeBlock(elements *piece, c context, firstRow, firstColumn affine) (needed []constraint) {
	for _, bound := range elements.domain {
		form := bound.Form()
		for s, first := range [2]affine{firstRow, firstColumn} {
			side := [2]side{w.k.rows, w.k.columns}[s]
			form = form.Substitute(side.loop, first.Offset((side.width-1)*int64(btoi(form.Coef(side.loop) < 0))))
		}
		if bound.Equality {
			form = constant(-1)
		}
		needed = append(needed, form.AtLeast(affine{}))
	}
	return w.irredundant(needed, c.facts)
}

// copyWhole moves a block that meets no edge, in loops of fixed length.
func (w *packer) copyWhole(elements *piece, c context, block *ir.Var, firstRow, firstColumn affine, load bool) []ir.Stmt {
	k, p := w.k, *elements
	over := func(s side, first affine) (*ir.Loop, []*ir.Var) {
		index, locals := w.indexFor(k.loops[s.loop], true, c)
		p.values[s.loop], c.busy = w.newSymbol(ir.NewRef(index)), append(slices.Clip(c.busy), w.canonical(index))
		return &ir.Loop{Index: index, Lo: w.write(first), Hi: w.write(first.Offset(s.width - 1))}, locals
	}
	columns, outerLocals := over(k.columns, firstColumn)
	rows, innerLocals := over(k.rows, firstRow)
	rows.Body = w.copyElement(&p, c, block, firstRow, firstColumn, load)
	columns.Body = scoped([]ir.Stmt{w.inLanes(rows)}, innerLocals...)
	return scoped([]ir.Stmt{columns}, outerLocals...)
}

func (w *packer) copyElement(p *piece, c context, block *ir.Var, firstRow, firstColumn affine, load bool) []ir.Stmt {
	held := ir.NewIndex(block, w.write(minus(p.values[w.k.vector], firstRow)), w.write(minus(p.values[w.k.unrolled], firstColumn)))
	element := w.writeExpr(p, w.k.update.target.expr, c)
	if load {
		return []ir.Stmt{ir.NewAssign(held, element)}
	}
	return []ir.Stmt{ir.NewAssign(element, held)}
}

// oneStep updates a whole block for one value of k: unroll-and-jam with scalar
// replacement (Callahan, Carr and Kennedy, "Improving register allocation for
// subscripted variables", 1990). The columns are written out, since a compiler's
// limits on unrolling may leave a loop over them, and with it the block in memory.
func (w *packer) oneStep(block *ir.Var, step affine, c context) []ir.Stmt {
	n, k := w.scheduler, w.k
	lane := n.reusable("lane")
	fixed := n.substitution(k.piece, c, true)
	var halves [2][]ir.Stmt
	for column := range k.columns.width {
		lanes := map[*side]ir.Expr{&k.rows: ir.NewRef(lane), &k.columns: n.number(column)}
		update, ok := ir.Rewrite([]ir.Stmt{k.assignment}, func(e ir.Expr) ir.Expr {
			if k.isTarget(e) {
				return ir.NewIndex(block, lanes[&k.rows], lanes[&k.columns])
			}
			for _, s := range []*side{&k.rows, &k.columns} {
				if i := slices.IndexFunc(s.operands, func(operand ir.Expr) bool { return ir.Same(operand, e) }); i >= 0 {
					return w.packed(s, i, lanes[s], step)
				}
			}
			return fixed(e)
		})
		if !ok {
			giveUp("a macro would have to be rewritten")
		}
		half := 2 * column / k.columns.width
		halves[half] = append(halves[half], update...)
	}
	// One loop would need too many operands at once, and GCC would jam the loop over k into it.
	var code []ir.Stmt
	for _, body := range halves {
		if body != nil {
			code = append(code, w.inLanes(&ir.Loop{Index: lane, Lo: n.number(0), Hi: n.number(k.rows.width - 1), Body: body}))
		}
	}
	return scoped(code, lane)
}

// inLanes asks for the machine's widest vectors, which compilers do not use unasked.
func (w *packer) inLanes(loop *ir.Loop) ir.Stmt {
	if w.lanes(w.k) == 1 || !w.Enabled(Simd) {
		return loop
	}
	return &ir.OpenMP{Construct: "simd", Clauses: []ir.Clause{{Name: "simdlen", Arg: w.number(w.lanes(w.k))}}, Body: []ir.Stmt{loop}}
}
