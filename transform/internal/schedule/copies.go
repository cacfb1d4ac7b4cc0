package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/kernel"
)

// This file copies, tile by tile, the matrices of a product that a routine cannot reach by itself:
//
//	for i, j, k                                for each tile of k
//	    C(i,j) += A(i,P(k))*B(k,j)        =>       for k, i: ATILE(i,k) = A(i,P(k))
//	                                               product(ATILE, B, C)

// withCopies returns the tiles and the copies around a call.
func (w *packer) withCopies(g group, c context, call inside) []ir.Stmt {
	target := w.sources[0]
	operands := slices.DeleteFunc(slices.Clone(w.sources[1:]), func(s *source) bool { return !s.isCopied })
	hasColumns := func(s *source) bool { return slices.Contains(s.Loops, kernel.Columns) }

	for _, s := range operands {
		call = w.copying(s, call)
	}
	if len(operands) > 0 {
		call = w.inTiles(kernel.Sum, w.panelDepth(w.k), call)
	}
	if target.isCopied {
		call = w.copying(target, call)
	}
	if target.isCopied || slices.ContainsFunc(operands, hasColumns) {
		call = w.inTiles(kernel.Columns, 2*w.residentSize(w.k, &w.k.columns), call)
	}
	return call(g, c)
}

func (w *packer) inTiles(l kernel.Loop, size int64, body inside) inside {
	return func(g group, c context) []ir.Stmt {
		r := row{column(w.loops[l])}
		if l == kernel.Sum && w.k.down {
			r = r.negated()
		}
		if len(g.pieces) == 0 || w.extent(g.pieces[0], w.loops[l], c) <= size {
			return body(g, c)
		}
		return w.tileLoop(g, c, r, tiling{size: size}, body)
	}
}

// copying returns what runs body with a copy in place of a source.
func (w *packer) copying(s *source, body inside) inside {
	return func(g group, c context) []ir.Stmt {
		if len(g.pieces) == 0 {
			return nil
		}
		order := w.copyingOrder(s)
		var origins []affine
		var lengths []int64
		for _, loop := range slices.Backward(order) {
			first, _ := w.span(g.pieces[0], loop, c)
			origins = append(origins, first)
			lengths = append(lengths, max(w.extent(g.pieces[0], loop, c), 1))
		}
		tile := build.OnHeap(w.k.nameOf(s.expr)+"tile", w.arrayOf(s.Value.Type, lengths...))
		w.heap[tile] = tile.Type

		original := s.at
		s.at = func(p *piece, _ context) ir.Expr {
			var subs []ir.Expr
			for i, origin := range origins {
				subs = append(subs, w.write(minus(p.values[order[len(order)-1-i]], origin)))
			}
			return ir.NewIndex(tile, subs...)
		}
		copyAll := func(way direction) []ir.Stmt {
			return w.scan(w.shadow(g, c, order...), c, order, func(g group, c context) []ir.Stmt {
				return w.copyOne(s, original, g.pieces[0], c, way)
			})
		}
		code := append(copyAll(load), body(g, c)...)
		if s == w.sources[0] {
			code = append(code, copyAll(store)...)
		}
		return build.Scoped([]*ir.Var{tile}, code)
	}
}

// copyingOrder lists the loops of a source so that it is read contiguously, and so that a target's rows are.
func (w *packer) copyingOrder(s *source) (order []int) {
	for _, l := range slices.Backward(s.Loops) {
		order = append(order, w.loops[l])
	}
	isStrided := func(e ir.Expr) bool {
		a := w.k.accessAt(e)
		return a != nil && a.isStrided(order[len(order)-1]) && a.isUnitStride(order[0])
	}
	if s != w.sources[0] && ir.Contains(s.expr, isStrided) {
		slices.Reverse(order)
	}
	return order
}

// copyOne moves one element. It makes the statement's test if it can, since the element may not exist where that fails.
func (w *packer) copyOne(s *source, original func(*piece, context) ir.Expr, p *piece, c context,
	way direction) []ir.Stmt {
	held := s.at(p, c)
	if w.mask == nil {
		return copied(original(p, c), held, way)
	}
	t := p.tests[p.tested]
	if s == w.mask {
		passes := build.When(w.writeCondition(p, t, c), copied(ir.NewInt(1, ir.Int32), held, load))
		return append(copied(ir.NewInt(0, ir.Int32), held, load), passes...)
	}
	for l, loop := range w.loops {
		if p.loopsOf(t.cond)[loop] && !slices.Contains(s.Loops, kernel.Loop(l)) {
			return copied(original(p, c), held, way)
		}
	}
	return build.When(w.writeCondition(p, t, c), copied(original(p, c), held, way))
}
