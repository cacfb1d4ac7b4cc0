package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file writes a contraction in the manner of Goto and van de Geijn, "Anatomy of
// high-performance matrix multiplication", 2008:
//
//	for i, j, k                        for each range of k
//	    C(i,j) += A(i,k)*B(k,j)   =>       pack the resident side, which a strip limits to the second-level cache
//	                                       for each panel of the streamed side
//	                                           pack it, for the first-level cache
//	                                           for each resident panel
//	                                               load a block of C; update it for each k; store it
//
// Every element gets its updates in the original order, so no bit changes.

// kernel packs a group that is one contraction.
func (n *scheduler) kernel(g group, c context) []ir.Stmt {
	k := n.contractionOf(g, c)
	switch {
	case k == nil:
		return nil
	case len(k.free) > 3:
		return n.outerSum(g, c, k)
	case n.Machine.Pipelines():
		return n.jamContraction(g, c, k)
	}

	resident, streamed := &k.rows, &k.columns
	fits := func(s *side) bool { return n.extent(k.piece, s.loop, c) <= 2*n.residentSize(k, s) }
	if !fits(resident) && fits(streamed) {
		resident, streamed = streamed, resident
	}
	if !fits(resident) {
		strip := tiling{size: n.residentSize(k, resident), multiple: resident.width}
		strip.threads = n.isWorthThreads(k.piece, c)
		c.stripped = true
		return n.tileLoop(g, c, row{column(resident.loop)}, strip, n.arrange)
	}
	if !c.storesScratchOf(k.statement) {
		giveUp("a contraction uses scratch that has no storage")
	}

	n.packs = true
	n.accountBlock(k, c.inRegion)
	for _, d := range k.free {
		n.did(Pack, k.loops[d])
	}
	n.did(Simd, k.loops[k.vector])
	w := &packer{scheduler: n, k: k, resident: resident, streamed: streamed, panels: map[*side][]*ir.Var{}}
	return w.code(g, c)
}

// outerSum runs the first of a contraction's several sums, once no loop is left
// that could have threads around it.
func (n *scheduler) outerSum(g group, c context, k *contraction) []ir.Stmt {
	others := without(k.free, k.vector, k.unrolled, k.sum)
	if slices.ContainsFunc(others, k.update.target.uses) || others[0] > k.sum {
		return nil
	}
	r := n.findRow(g, demand{loop: others[0]})
	if !isPlain(r) {
		return nil
	}
	return n.loop(g, c, r, false, n.arrange)
}

// packer is the work on one kernel.
type packer struct {
	*scheduler
	k                  *contraction
	resident, streamed *side
	// panels has a buffer for each operand of a side.
	panels map[*side][]*ir.Var
	// from and to are the range of the resident side, and start the first k of a range.
	from, to, start affine
	// panel counts the resident panels.
	panel *ir.Var
}

func (w *packer) code(g group, c context) []ir.Stmt {
	k := w.k
	w.from, w.to = w.span(k.piece, w.resident.loop, c)
	w.panel = w.temporary(k.loops[w.resident.loop], "panel")
	sumExtent := w.extent(k.piece, k.sum, c)
	depth := min(w.panelDepth(k), sumExtent)
	code, locals := w.declarePanels(depth, w.extent(k.piece, w.resident.loop, c))

	if sumExtent <= depth {
		w.start, _ = w.span(k.piece, k.sum, c)
		code = append(code, w.overRange(g, c)...)
	} else {
		eachRange := func(g group, c context, first, _ affine) []ir.Stmt {
			w.start = first
			return w.overRange(g, c)
		}
		code = append(code, w.tilesBetween(g, c, w.sumRow(), tiling{size: depth}, eachRange)...)
	}
	exists := w.unproved([]constraint{w.to.AtLeast(w.from)}, c.facts)
	return w.onlyIf(exists, build.Scoped(locals, code))
}

func (w *packer) sumRow() row {
	if w.k.down {
		return row{negated(column(w.k.sum))}
	}
	return row{column(w.k.sum)}
}

// overRange writes the work for one range of k.
func (w *packer) overRange(g group, c context) []ir.Stmt {
	return w.ifDense(g, c, w.resident, func(g group) []ir.Stmt {
		panels := tiling{size: w.streamed.width}
		streaming := w.tilesBetween(g, c, row{column(w.streamed.loop)}, panels, w.streamedPanel)
		return append(w.packResident(g, c), streaming...)
	})
}

// streamedPanel packs one panel of the streamed side, and combines it with each resident one.
func (w *packer) streamedPanel(g group, c context, first, last affine) []ir.Stmt {
	return w.ifDense(g, c, w.streamed, func(g group) []ir.Stmt {
		blocks := w.eachPanel(g, c, func(g group, c context, from, to affine) []ir.Stmt {
			rows, columns := interval{from, to}, interval{first, last}
			if w.resident == &w.k.columns {
				rows, columns = columns, rows
			}
			return w.registerBlock(g, c, rows, columns)
		})
		return append(w.pack(g, c, w.streamed, first, w.packingOrder(w.streamed)), blocks...)
	})
}

// eachPanel returns a loop over the panels of the resident side.
func (w *packer) eachPanel(g group, c context, body insideTile) []ir.Stmt {
	name, width := w.k.loops[w.resident.loop].Index.Name, w.resident.width
	start, end := w.reusable(name+"p0"), w.reusable(name+"p1")
	first, last := w.newSymbol(ir.NewRef(start)), w.newSymbol(ir.NewRef(end))
	c = c.knowing(within(last, first, first.Offset(width-1))...)
	c = c.knowing(within(last, w.from, w.to)...)
	c = c.knowing(within(first, w.from, w.to)...)
	c.confined = true

	panel := w.confine(g, c.facts, row{column(w.resident.loop)}, first, last)
	code := body(panel, c, first, last)
	code = let(end, extremum("min", w.write(first.Offset(width-1)), w.write(w.to)), code)
	code = let(start, build.Plus(w.write(w.from), build.Times(w.number(width), ir.NewRef(w.panel))), code)
	loop := &ir.Loop{Index: w.panel, Lo: w.number(0), Hi: w.lastPanel(), Body: code}
	return build.Scoped([]*ir.Var{w.panel}, []ir.Stmt{loop})
}

func (w *packer) lastPanel() ir.Expr {
	span := minus(w.to, w.from)
	if span.IsConst() {
		return w.number(span.Const / w.resident.width)
	}
	return ir.NewBinary(ir.Div, w.write(span), w.number(w.resident.width))
}

// ifDense versions the contraction's test on data, such as one for zero, if it
// depends on the given side: packed code runs where it holds throughout.
func (w *packer) ifDense(g group, c context, s *side, packed func(group) []ir.Stmt) []ir.Stmt {
	if len(g.pieces) == 0 {
		return nil
	}
	p := g.pieces[0]
	if p.isTested() {
		return packed(g)
	}
	t := p.tests[p.tested]
	if s == w.resident && p.loopsOf(t.cond)[w.streamed.loop] {
		return packed(g) // each streamed panel makes the test
	}

	order := w.packingOrder(s)
	dense := ir.NewTemporary("dense", ir.Bool)
	check := w.scan(w.shadow(g, c, order...), c, order, func(g group, c context) []ir.Stmt {
		fails := ir.NewNot(w.writeCondition(g.pieces[0], t, c))
		return build.When(fails, []ir.Stmt{build.Assign(dense, ir.NewBool(false))})
	})
	choice := &ir.If{Cond: ir.NewRef(dense), Then: packed(g.passingTest()), Else: w.asWritten(g, c)}
	code := slices.Concat([]ir.Stmt{build.Assign(dense, ir.NewBool(true))}, check, []ir.Stmt{choice})
	return build.Scoped([]*ir.Var{dense}, code)
}

// asWritten runs some instances by the statement itself.
func (w *packer) asWritten(g group, c context) []ir.Stmt {
	c.plain = true
	c.threaded = true
	c.blocked = true
	c.tiled = true
	c.stripped = true
	return w.arrange(g, c)
}
