package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file writes the innermost part of a packed contraction: unroll-and-jam with scalar replacement
// (Callahan, Carr and Kennedy, "Improving register allocation for subscripted variables", 1990).
//
//	for j, i in the block              CBLOCK(:,:) = C(block)
//	    for k                     =>   for k
//	        C(i,j) += A(i,k)*B(k,j)        CBLOCK(:,0) += APACK(:,k)*BPACK(0,k)
//	                                       CBLOCK(:,1) += APACK(:,k)*BPACK(1,k) ...
//	                                   C(block) = CBLOCK(:,:)

// registerBlock writes the updates of the block of C that rows and columns span.
// Where the range of k depends on the element, as in a triangular product, the block
// takes the part that all its elements share, and the statement itself the rest.
func (w *packer) registerBlock(g group, c context, rows, columns interval) []ir.Stmt {
	if len(g.pieces) == 0 {
		return nil
	}
	k := w.k
	shared, sloped := w.sharedRange(g.pieces[0], c, rows, columns)
	if !sloped {
		return w.updateBlock(g, c, corner{rows.first, columns.first}, shared)
	}

	loVar, hiVar := w.temporary(k.loops[k.sum], "lo"), w.temporary(k.loops[k.sum], "hi")
	lo, hi := w.newSymbol(ir.NewRef(loVar)), w.newSymbol(ir.NewRef(hiVar))
	settings := []ir.Stmt{
		build.Assign(loVar, w.first(shared)),
		build.Assign(hiVar, extremum("max", w.last(shared), w.write(lo.Offset(-1)))),
	}
	c = c.knowing(about(lo, shared.lower)...).knowing(hi.AtLeast(lo.Offset(-1)))

	before := w.fringe(g, c, shared.lower, lo.Offset(-1).AtLeast(column(k.sum)))
	after := w.fringe(g, c, shared.upper, column(k.sum).AtLeast(hi.Offset(1)))
	if k.down {
		before, after = after, before
	}

	runs := []constraint{hi.AtLeast(lo)}
	inner := c.knowing(runs...).knowing(about(hi, shared.upper)...)
	steps := limits{[]constraint{column(spare).AtLeast(lo)}, []constraint{hi.AtLeast(column(spare))}, inner.facts}
	between := w.confine(g, inner.facts, row{column(k.sum)}, lo, hi)
	middle := w.onlyIf(runs, w.updateBlock(between, inner, corner{rows.first, columns.first}, steps))
	return build.Scoped([]*ir.Var{loVar, hiVar}, slices.Concat(settings, before, middle, after))
}

// fringe runs the instances that lie beyond one side of the shared range of k.
func (w *packer) fringe(g group, c context, side []constraint, beyond constraint) []ir.Stmt {
	if len(w.unproved(about(column(w.k.sum), side), g.pieces[0].domain, c.facts)) == 0 {
		return nil // this side has no slope
	}
	return w.asWritten(w.restrict(g, c.facts, beyond), c)
}

// sharedRange returns the values of k that every element of a block has, and
// whether some element has more.
func (w *packer) sharedRange(p *piece, c context, rows, columns interval) (shared limits, sloped bool) {
	var bounds []constraint
	for _, bound := range p.domain {
		if bound.Form().Coef(w.k.sum) == 0 {
			continue
		}
		form := leastOver(leastOver(bound.Form(), w.k.vector, rows), w.k.unrolled, columns)
		sloped = sloped || !w.implies(form.AtLeast(affine{}), p.domain, c.facts)
		bounds = append(bounds, form.Substitute(w.k.sum, column(spare)).AtLeast(affine{}))
	}
	for i := len(bounds) - 1; i >= 0; i-- {
		others := slices.Delete(slices.Clone(bounds), i, i+1)
		sameSide := slices.DeleteFunc(others, func(other constraint) bool {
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

// corner is the first element of a block.
type corner struct{ row, column affine }

// heldBlock is a block of C in a small array, whose loops have so few
// iterations that a compiler unrolls them and gives each vector a register.
type heldBlock struct {
	*packer
	corner
	v *ir.Var
	// elements are those of the block that the statement updates.
	elements group
}

// direction is the way in which a copy goes.
type direction bool

const load, store direction = true, false

// copied returns the assignment between an element and the place where it is held.
func copied(element, held ir.Expr, way direction) []ir.Stmt {
	if way == load {
		return []ir.Stmt{ir.NewAssign(held, element)}
	}
	return []ir.Stmt{ir.NewAssign(element, held)}
}

// updateBlock loads a block, updates it for each k within steps, and stores it.
func (w *packer) updateBlock(g group, c context, at corner, steps limits) []ir.Stmt {
	k, target := w.k, w.k.update.target.expr
	b := heldBlock{packer: w, corner: at, elements: w.shadow(g, c, k.vector, k.unrolled)}
	if len(b.elements.pieces) == 0 {
		return nil
	}
	b.v = ir.NewTemporary(k.nameOf(target)+"block", w.arrayOf(target.Type(), k.rows.width, k.columns.width))
	exists := w.testsForInstances(b.elements.pieces[0], c)
	c = c.knowing(exists...)

	index, locals := w.indexFor(k.loops[k.sum], true, c)
	updates := w.counting(index, steps, k.down, b.oneStep(w.newSymbol(ir.NewRef(index)), c))
	loading := append(w.clear(b.v), b.copyElements(c, load)...)
	storing := b.copyElements(c, store)
	if whole := b.testsForWhole(c); w.feasible(whole, c.facts) {
		loading = w.either(whole, b.copyWhole(c, load), loading)
		storing = w.either(whole, b.copyWhole(c, store), storing)
	}
	code := slices.Concat(loading, build.Scoped(locals, []ir.Stmt{updates}), storing)
	return w.onlyIf(exists, build.Scoped([]*ir.Var{b.v}, code))
}

// testsForWhole returns what it takes for the statement to update all elements of the block.
func (b heldBlock) testsForWhole(c context) (needed []constraint) {
	rows, columns := strip(b.row, b.k.rows.width), strip(b.column, b.k.columns.width)
	for _, bound := range b.elements.pieces[0].domain {
		form := leastOver(leastOver(bound.Form(), b.k.vector, rows), b.k.unrolled, columns)
		if bound.Equality {
			form = constant(-1)
		}
		needed = append(needed, form.AtLeast(affine{}))
	}
	return b.irredundant(needed, c.facts)
}

// copyElements moves a block that may meet an edge.
func (b heldBlock) copyElements(c context, way direction) []ir.Stmt {
	return b.scan(b.elements, c, []int{b.k.unrolled, b.k.vector}, func(g group, c context) []ir.Stmt {
		return b.copyElement(g.pieces[0], c, way)
	})
}

// copyWhole moves a block that meets no edge, in loops of fixed length.
func (b heldBlock) copyWhole(c context, way direction) []ir.Stmt {
	p := *b.elements.pieces[0]
	over := func(s side, first affine) (*ir.Loop, []*ir.Var) {
		index, locals := b.indexFor(p.loops[s.loop], true, c)
		p.values[s.loop] = b.newSymbol(ir.NewRef(index))
		c = c.using(b.canonical(index))
		return &ir.Loop{Index: index, Lo: b.write(first), Hi: b.write(first.Offset(s.width - 1))}, locals
	}
	columns, outerLocals := over(b.k.columns, b.column)
	rows, innerLocals := over(b.k.rows, b.row)
	rows.Body = b.copyElement(&p, c, way)
	columns.Body = build.Scoped(innerLocals, []ir.Stmt{b.inLanes(rows)})
	return build.Scoped(outerLocals, []ir.Stmt{columns})
}

func (b heldBlock) copyElement(p *piece, c context, way direction) []ir.Stmt {
	row, column := minus(p.values[b.k.vector], b.row), minus(p.values[b.k.unrolled], b.column)
	held := ir.NewIndex(b.v, b.write(row), b.write(column))
	return copied(b.writeExpr(p, b.k.update.target.expr, c), held, way)
}

// oneStep updates the whole block for one value of k. The columns are written out, since a
// compiler's limits on unrolling may leave a loop over them, and with it the block in memory.
func (b heldBlock) oneStep(step affine, c context) (code []ir.Stmt) {
	lane := b.reusable("lane")
	var updates []ir.Stmt
	for column := range b.k.columns.width {
		updates = append(updates, b.updateElement(ir.NewRef(lane), b.number(column), step, c)...)
	}
	for body := range slices.Chunk(updates, b.columnsAtOnce()) {
		loop := &ir.Loop{Index: lane, Lo: b.number(0), Hi: b.number(b.k.rows.width - 1), Body: body}
		code = append(code, b.inLanes(loop))
	}
	return build.Scoped([]*ir.Var{lane}, code)
}

// columnsAtOnce is how many columns one loop over lanes updates. Their operands stay in
// the registers that the block and the vectors of its rows leave free.
func (w *packer) columnsAtOnce() int {
	k := w.k
	vectors := k.rows.width / w.lanes(k)
	free := w.Machine.Registers - vectors*(k.columns.width+int64(len(k.rows.operands)))
	if len(k.rows.operands) > 1 {
		free-- // for a sum of products
	}
	// With only one loop, GCC would jam the loop over k into it.
	half := (k.columns.width + 1) / 2
	return int(max(1, min(free/int64(len(k.columns.operands)), half)))
}

// updateElement returns the statement as an update of one element of the block, from the panels.
func (b heldBlock) updateElement(row, column ir.Expr, step affine, c context) []ir.Stmt {
	k := b.k
	fixed := b.substitution(k.piece, c, true)
	return rewrite([]ir.Stmt{k.spelled}, func(e ir.Expr) ir.Expr {
		if k.isTarget(e) {
			return ir.NewIndex(b.v, row, column)
		}
		if i := k.rows.operandAt(e); i >= 0 {
			return b.packed(&k.rows, i, row, step)
		}
		if i := k.columns.operandAt(e); i >= 0 {
			return b.packed(&k.columns, i, column, step)
		}
		return fixed(e)
	})
}

// inLanes asks for the machine's widest vectors, which compilers do not use unasked.
func (w *packer) inLanes(loop *ir.Loop) ir.Stmt {
	if w.lanes(w.k) == 1 || !w.Enabled(Simd) {
		return loop
	}
	return simd(loop, ir.Clause{Name: "simdlen", Arg: w.number(w.lanes(w.k))})
}
