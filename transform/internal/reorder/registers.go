package reorder

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// registerBlock writes the updates of the block of C that rows and columns span.
// Where the range of k depends on the element, as in a triangular product, the block
// takes the part that all its elements share, and the statement itself the rest.
func (w *packer) registerBlock(g group, c context, rows, columns [2]affine) []ir.Stmt {
	if len(g.pieces) == 0 {
		return nil
	}
	n, k := w.nest, w.k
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
		code = append(code, assign(locals[i], value))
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
	n, k := w.nest, w.k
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
			p := g.pieces[0]
			held := ir.NewIndex(block, n.write(minus(p.values[k.vector], firstRow)), n.write(minus(p.values[k.unrolled], firstColumn)))
			if load {
				return []ir.Stmt{ir.NewAssign(held, n.writeExpr(p, target, c))}
			}
			return []ir.Stmt{ir.NewAssign(n.writeExpr(p, target, c), held)}
		})
	}
	index, locals := n.indexFor(k.loops[k.sum], true, c)
	updates := n.counting(index, steps, k.down, w.oneStep(block, n.newSymbol(ir.NewRef(index)), c))
	code := slices.Concat(n.clear(block), copying(true), scoped([]ir.Stmt{updates}, locals...), copying(false))
	return when(n.writeTest(exists), scoped(code, block))
}

// oneStep updates a whole block for one value of k: unroll-and-jam with scalar
// replacement (Callahan, Carr and Kennedy, "Improving register allocation for
// subscripted variables", 1990), with the unrolling left to the compiler.
func (w *packer) oneStep(block *ir.Var, step affine, c context) []ir.Stmt {
	n, k := w.nest, w.k
	lanes := map[*side]*ir.Var{&k.rows: n.temporary(k.loops[k.vector], ""), &k.columns: n.temporary(k.loops[k.unrolled], "")}
	held := ir.NewIndex(block, ir.NewRef(lanes[&k.rows]), ir.NewRef(lanes[&k.columns]))
	fixed := n.substitution(k.piece, c, true)
	update, ok := ir.Rewrite([]ir.Stmt{k.assignment}, func(e ir.Expr) ir.Expr {
		if k.isTarget(e) {
			return held
		}
		for _, s := range []*side{&k.rows, &k.columns} {
			if i := slices.IndexFunc(s.operands, func(operand ir.Expr) bool { return ir.Same(operand, e) }); i >= 0 {
				return w.packed(s, i, ir.NewRef(lanes[s]), step)
			}
		}
		return fixed(e)
	})
	if !ok {
		giveUp("a macro would have to be rewritten")
	}
	over := func(s *side, body ...ir.Stmt) *ir.Loop {
		return &ir.Loop{Index: lanes[s], Lo: n.number(0), Hi: n.number(s.width - 1), Body: body}
	}
	var vectors ir.Stmt = over(&k.rows, update...)
	if n.lanes(k) > 1 && n.Enabled(Simd) {
		vectors = &ir.OpenMP{Construct: "simd", Clauses: []ir.Clause{{Name: "simdlen", Arg: n.number(n.lanes(k))}}, Body: []ir.Stmt{vectors}}
	}
	return scoped([]ir.Stmt{over(&k.columns, scoped([]ir.Stmt{vectors}, lanes[&k.rows])...)}, lanes[&k.columns])
}
