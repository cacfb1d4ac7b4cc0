package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file writes a contraction in the manner of Goto and van de Geijn, "Anatomy of
// high-performance matrix multiplication", 2008:
//
//	for each range of k
//	    pack the resident side, which a strip limits to the second-level cache
//	    for each panel of the other side
//	        pack it, for the first-level cache
//	        for each resident panel
//	            load a block of C; update it for each k; store it
//
// Every element gets its updates in the original order, so no bit changes.

// kernel packs a group that is one contraction.
func (n *scheduler) kernel(g group, c context) []ir.Stmt {
	k := n.contractionOf(g, c)
	if k == nil {
		return nil
	}
	if len(k.free) > 3 {
		return n.outerSum(g, c, k)
	}
	if n.Machine.Pipelines() {
		return n.jam(g, c, k)
	}
	resident, streamed := &k.rows, &k.columns
	fits := func(s *side) bool { return n.extent(k.piece, s.loop, c) <= 2*n.residentSize(k, s) }
	if !fits(resident) && fits(streamed) {
		resident, streamed = streamed, resident
	}
	if !fits(resident) {
		strip := tiling{size: n.residentSize(k, resident), multiple: resident.width, threads: n.isWorthThreads(k.piece, c)}
		c.stripped = true
		return n.tileLoop(g, c, row{column(resident.loop)}, strip, n.arrange)
	}
	n.packs = true
	n.accountBlock(k, c.inRegion)
	for _, d := range k.free {
		n.did(Pack, k.loops[d])
	}
	n.did(Simd, k.loops[k.vector])
	for _, a := range k.accesses {
		if a.array.scratch != nil && c.bufferOf(a) == nil {
			giveUp("a contraction uses scratch that has no storage")
		}
	}
	w := &packer{scheduler: n, k: k, resident: resident, streamed: streamed, panels: map[*side][]*ir.Var{}}
	return w.code(g, c)
}

// outerSum runs the first of a contraction's several sums, once no loop is left
// that could have threads around it.
func (n *scheduler) outerSum(g group, c context, k *contraction) []ir.Stmt {
	others := slices.DeleteFunc(slices.Clone(k.free), func(d int) bool { return d == k.vector || d == k.unrolled || d == k.sum })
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
	panels             map[*side][]*ir.Var
	// from and to are the range of the resident side, and start the first k of a range.
	from, to, start affine
	// panel counts the resident panels.
	panel *ir.Var
}

func (w *packer) code(g group, c context) []ir.Stmt {
	k := w.k
	w.from, w.to = w.span(k.piece, w.resident.loop, c)
	w.panel = w.temporary(k.loops[w.resident.loop], "panel")
	depth := min(w.panelDepth(k), w.extent(k.piece, k.sum, c))
	setup, locals := w.declarePanels(depth, w.extent(k.piece, w.resident.loop, c))
	var work []ir.Stmt
	if w.extent(k.piece, k.sum, c) <= depth {
		w.start, _ = w.span(k.piece, k.sum, c)
		work = w.overRange(g, c)
	} else {
		work = w.tilesBetween(g, c, w.sumRow(), tiling{size: depth}, func(g group, c context, first, _ affine) []ir.Stmt {
			w.start = first
			return w.overRange(g, c)
		})
	}
	exists := slices.DeleteFunc([]constraint{w.to.AtLeast(w.from)}, func(bound constraint) bool { return w.implies(bound, c.facts) })
	return when(w.writeTest(exists), scoped(append(setup, work...), locals...))
}

func (w *packer) sumRow() row {
	if w.k.down {
		return row{negated(column(w.k.sum))}
	}
	return row{column(w.k.sum)}
}

func (w *packer) lastPanel() ir.Expr {
	return ir.NewBinary(ir.Div, w.write(minus(w.to, w.from)), w.number(w.resident.width))
}

// declarePanels returns the buffers of both sides, and statements that clear them:
// a register block also computes in the lanes that lie beyond an edge. length bounds the resident side.
func (w *packer) declarePanels(depth, length int64) (clear []ir.Stmt, locals []*ir.Var) {
	for _, s := range []*side{w.resident, w.streamed} {
		for _, operand := range s.operands {
			t := w.arrayOf(operand.Type(), s.width, depth)
			widest := t
			if s == w.resident {
				widest = w.arrayOf(operand.Type(), s.width, depth, length/s.width+1)
				t.Dims, t.Size = append(t.Dims, ir.Dim{Lower: w.number(0), Upper: w.lastPanel()}), 0
			}
			v := ir.NewTemporary(w.k.nameOf(operand)+"pack", t)
			v.OnHeap = t.Size == 0 || t.Size > smallBuffer
			w.heap[v] = widest
			w.panels[s], locals, clear = append(w.panels[s], v), append(locals, v), append(clear, w.clear(v)...)
		}
	}
	return clear, locals
}

func (n *scheduler) arrayOf(element *ir.Type, lengths ...int64) *ir.Type {
	t := &ir.Type{Kind: ir.Array, Elem: element.Unqualified(), Size: element.Size}
	for _, length := range lengths {
		t.Dims, t.Size = append(t.Dims, ir.Dim{Lower: n.number(0), Upper: n.number(length - 1)}), t.Size*length
	}
	return t
}

func (n *scheduler) clear(v *ir.Var) []ir.Stmt {
	var indexes []*ir.Var
	var subs []ir.Expr
	for i := range v.Type.Dims {
		indexes = append(indexes, n.reusable([]string{"lane", "line", "layer"}[i]))
		subs = append(subs, ir.NewRef(indexes[i]))
	}
	code := []ir.Stmt{ir.NewAssign(ir.NewIndex(v, subs...), ir.NewInt(0, ir.Int32))}
	for i, dim := range v.Type.Dims {
		code = scoped([]ir.Stmt{&ir.Loop{Index: indexes[i], Lo: dim.Lower, Hi: dim.Upper, Body: code}}, indexes[i])
	}
	return code
}

// nameOf returns the name of the first array in an operand.
func (k *contraction) nameOf(operand ir.Expr) (name string) {
	ir.Contains(operand, func(x ir.Expr) bool {
		a := k.accessAt(x)
		if a != nil && len(a.subs) > 0 {
			p, _ := pathOf(x)
			name = p.root.Name
		}
		return name != ""
	})
	return name
}

// overRange writes the work for one range of k.
func (w *packer) overRange(g group, c context) []ir.Stmt {
	return w.ifDense(g, c, w.resident, func(g group) []ir.Stmt {
		streaming := w.tilesBetween(g, c, row{column(w.streamed.loop)}, tiling{size: w.streamed.width}, func(g group, c context, first, last affine) []ir.Stmt {
			return w.ifDense(g, c, w.streamed, func(g group) []ir.Stmt {
				blocks := w.eachPanel(g, c, func(g group, c context, from, to affine) []ir.Stmt {
					box := map[*side][2]affine{w.resident: {from, to}, w.streamed: {first, last}}
					return w.registerBlock(g, c, box[&w.k.rows], box[&w.k.columns])
				})
				return append(w.pack(g, c, w.streamed, first, w.packingOrder(w.streamed)), blocks...)
			})
		})
		return append(w.packResident(g, c), streaming...)
	})
}

// eachPanel returns a loop over the panels of the resident side.
func (w *packer) eachPanel(g group, c context, body func(g group, c context, first, last affine) []ir.Stmt) []ir.Stmt {
	n, named := w.scheduler, w.k.loops[w.resident.loop]
	start, end := n.reusable(named.Index.Name+"p0"), n.reusable(named.Index.Name+"p1")
	first, last := n.newSymbol(ir.NewRef(start)), n.newSymbol(ir.NewRef(end))
	c = c.knowing(slices.Concat(within(last, first, first.Offset(w.resident.width-1)), within(last, w.from, w.to), within(first, w.from, w.to))...)
	c.confined = true
	code := append([]ir.Stmt{
		build.Assign(start, ir.NewBinary(ir.Add, n.write(w.from), ir.NewBinary(ir.Mul, n.number(w.resident.width), ir.NewRef(w.panel)))),
		build.Assign(end, extremum("min", n.write(first.Offset(w.resident.width-1)), n.write(w.to))),
	}, body(n.confine(g, c.facts, row{column(w.resident.loop)}, first, last), c, first, last)...)
	return scoped([]ir.Stmt{&ir.Loop{Index: w.panel, Lo: n.number(0), Hi: w.lastPanel(), Body: scoped(code, start, end)}}, w.panel)
}

// packingOrder lists the two loops of a side so that its operands are read contiguously,
// or else in so few streams that their misses overlap.
func (w *packer) packingOrder(s *side) []int {
	const fewStreams = 8
	if (s == w.resident || s.width > fewStreams) && ir.Contains(s.operands[0], func(x ir.Expr) bool { a := w.k.accessAt(x); return a != nil && a.isStrided(s.loop) }) {
		return []int{s.loop, w.k.sum}
	}
	return []int{w.k.sum, s.loop}
}

func (w *packer) packResident(g group, c context) []ir.Stmt {
	order := w.packingOrder(w.resident)
	panels := func(g group, c context) []ir.Stmt {
		return w.eachPanel(g, c, func(g group, c context, first, _ affine) []ir.Stmt { return w.pack(g, c, w.resident, first, order) })
	}
	if order[0] != w.k.sum {
		return panels(g, c)
	}
	order = order[1:]
	return w.scan(w.shadow(g, c, w.k.sum, w.resident.loop), c, []int{w.k.sum}, panels)
}

// pack copies the operands of one panel, which starts at first.
func (w *packer) pack(g group, c context, s *side, first affine, order []int) []ir.Stmt {
	return w.scan(w.shadow(g, c, order...), c, order, func(g group, c context) (code []ir.Stmt) {
		p := g.pieces[0]
		for i, operand := range s.operands {
			place := w.packed(s, i, w.write(minus(p.values[s.loop], first)), p.values[w.k.sum])
			code = append(code, ir.NewAssign(place, ir.Bare(w.writeExpr(p, operand, c))))
		}
		return code
	})
}

// packed returns the place of an operand for a lane of the panel and a value of k.
func (w *packer) packed(s *side, operand int, lane ir.Expr, k affine) ir.Expr {
	subs := []ir.Expr{lane, w.write(minus(k, w.start))}
	if s == w.resident {
		subs = append(subs, ir.NewRef(w.panel))
	}
	return ir.NewIndex(w.panels[s][operand], subs...)
}

// ifDense versions the contraction's test on data, such as one for zero, if it
// depends on the given side: packed code runs where it holds throughout.
func (w *packer) ifDense(g group, c context, s *side, packed func(group) []ir.Stmt) []ir.Stmt {
	if len(g.pieces) == 0 {
		return nil
	}
	p := g.pieces[0]
	if p.tested == len(p.tests) || s == w.resident && p.loopsOf(p.tests[p.tested].cond)[w.streamed.loop] {
		return packed(g)
	}
	t, order := p.tests[p.tested], w.packingOrder(s)
	dense := ir.NewTemporary("dense", ir.Bool)
	check := w.scan(w.shadow(g, c, order...), c, order, func(g group, c context) []ir.Stmt {
		return when(ir.NewNot(w.writeCondition(g.pieces[0], t, c)), []ir.Stmt{build.Assign(dense, ir.NewBool(false))})
	})
	passed := *p
	passed.tested++
	choice := &ir.If{Cond: ir.NewRef(dense), Then: packed(group{[]*piece{&passed}, g.edges}), Else: w.asWritten(g, c)}
	return scoped(slices.Concat([]ir.Stmt{build.Assign(dense, ir.NewBool(true))}, check, []ir.Stmt{choice}), dense)
}

// asWritten runs some instances by the statement itself.
func (w *packer) asWritten(g group, c context) []ir.Stmt {
	c.plain, c.threaded, c.blocked, c.tiled, c.stripped = true, true, true, true, true
	return w.arrange(g, c)
}

// shadow returns the values that some loops of a lone piece take. The projection is
// exact, since one loop goes and all its coefficients are 1 or -1.
func (n *scheduler) shadow(g group, c context, loops ...int) group {
	if len(g.pieces) == 0 {
		return g
	}
	p := *g.pieces[0]
	exact := slices.DeleteFunc(slices.Clone(p.domain), func(bound constraint) bool {
		return slices.ContainsFunc(p.free, func(d int) bool { return !slices.Contains(loops, d) && bound.Form().Coef(d) != 0 })
	})
	for _, bound := range n.project(slices.Concat(p.domain, c.facts), loops...) {
		if !n.implies(bound, exact, c.facts) {
			exact = append(exact, bound)
		}
	}
	p.domain, p.free = exact, slices.Sorted(slices.Values(loops))
	return group{pieces: []*piece{&p}}
}

// scan returns plain loops over a lone piece, in the given order.
func (n *scheduler) scan(g group, c context, order []int, body inside) []ir.Stmt {
	if len(g.pieces) == 0 {
		return nil
	}
	p := g.pieces[0]
	var open []constraint
	for _, bound := range p.domain {
		if !usesLoops(bound.Form()) && !n.implies(bound, c.facts, open) {
			open = append(open, bound)
		}
	}
	if c = c.knowing(open...); len(order) == 0 {
		return when(n.writeTest(open), body(g, c))
	}
	values := row{column(order[0])}
	index, locals := n.indexFor(p.loops[order[0]], true, c)
	l, symbol := n.limitsOf(g, c, values), n.newSymbol(ir.NewRef(index))
	c = c.knowing(about(symbol, l.lower, l.upper)...)
	c.busy = append(slices.Clip(c.busy), n.canonical(index))
	loop := n.counting(index, l, false, n.scan(n.fix(g, c.facts, values, symbol), c, order[1:], body))
	return when(n.writeTest(open), scoped([]ir.Stmt{loop}, locals...))
}
