package kernel

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file writes the innermost part of a product: unroll-and-jam with scalar replacement (Callahan, Carr and Kennedy,
// "Improving register allocation for subscripted variables", 1990). A compiler gives each vector of CB a register.
//
//	for j, i in the block              CB(:,:) = C(block)
//	    for k                     =>   for k
//	        C(i,j) += A(i,k)*B(k,j)        CB(:,0) += AP(:,k)*BP(0,k)
//	                                       CB(:,1) += AP(:,k)*BP(1,k) ...
//	                                   C(block) = CB(:,:)

// acrossBlock returns a loop of fixed length over the rows or the columns of a block, which compilers unroll.
// That over rows asks for the machine's widest vectors, which they do not use unasked.
func (w *writer) acrossBlock(l Loop, body ...ir.Stmt) ir.Stmt {
	loop := build.Count(w.index[l], w.number(0), w.number(w.Block[l]-1), body...)
	if l != Rows || w.Lanes == 1 {
		return loop
	}
	return build.Directive("simd", loop, ir.Clause{Name: "simdlen", Arg: w.number(w.Lanes)})
}

// updateBlock loads a block, updates it and stores it. One that meets no edge is moved in whole vectors.
func (w *writer) updateBlock() []ir.Stmt {
	at := w.presentBlock()
	held := ir.NewIndex(w.block, ir.NewRef(w.index[Rows]), ir.NewRef(w.index[Columns]))
	element := w.element(w.Target, at)
	load, store := ir.NewAssign(held, element), ir.NewAssign(element, held)
	eachElement := func(body ...ir.Stmt) []ir.Stmt {
		return []ir.Stmt{w.acrossBlock(Columns, w.acrossBlock(Rows, body...))}
	}
	loadInside := build.When(w.isInside(at, Rows, Columns), []ir.Stmt{load})[0]
	loadEdge := eachElement(ir.NewAssign(held, w.number(0)), loadInside)
	storeEdge := w.nest(at, func(s *Slope) bool { return s.isWithin(Rows, Columns) }, []Loop{Columns, Rows}, store)

	isWhole := w.isWhole(at, Rows, Columns)
	code := []ir.Stmt{&ir.If{Cond: isWhole, Then: eachElement(load), Else: loadEdge}}
	code = append(code, w.eachStep(at)...)
	code = append(code, &ir.If{Cond: isWhole, Then: eachElement(store), Else: []ir.Stmt{storeEdge}})
	return build.When(w.holdAt(at, best, func(s *Slope) bool { return !s.isWithin(Columns, Sum) }), code)
}

// eachStep updates the block for each k. Where the range of k depends on the element, as in a triangular product,
// the registers take the part that all elements share, and plain loops the fringes before and after it.
func (w *writer) eachStep(at box) []ir.Stmt {
	first, last := w.stepsAt(at, worst)
	least, greatest := w.stepsAt(at, best)
	var settings, before, after []ir.Stmt
	if ir.Is[*ir.Intrinsic](first) {
		lo := w.local("klo", w.integer)
		settings = append(settings, build.Assign(lo, first))
		first = ir.NewRef(lo)
		before = w.fringe(at, least, build.Smaller(ir.Offset(first, -1), w.write(at[Sum].last)))
	}
	if ir.Is[*ir.Intrinsic](last) {
		hi := w.local("khi", w.integer)
		settings = append(settings, build.Assign(hi, last))
		last = ir.NewRef(hi)
		after = w.fringe(at, build.Greater(ir.Offset(last, 1), first), greatest)
	}
	return slices.Concat(settings, before, []ir.Stmt{build.Count(w.index[Sum], first, last, w.oneStep()...)}, after)
}

// fringe updates, for some values of k, the elements that have them.
func (w *writer) fringe(at box, from, to ir.Expr) []ir.Stmt {
	hasSum := func(s *Slope) bool { return s.Coefs[Sum] != 0 }
	at[Rows].end, at[Columns].end = nil, nil // what lies beyond is not stored
	loops := w.nest(at, hasSum, []Loop{Sum, Columns, Rows}, w.updateHeld(ir.NewRef(w.index[Columns])))
	loops.Lo, loops.Hi = from, to
	return []ir.Stmt{loops}
}

// oneStep updates the whole block for one value of k. The columns are written out, since a
// compiler's limits on unrolling may leave a loop over them, and with it the block in memory.
func (w *writer) oneStep() (code []ir.Stmt) {
	var updates []ir.Stmt
	for column := range w.Block[Columns] {
		updates = append(updates, w.updateHeld(w.number(column)))
	}
	for body := range slices.Chunk(updates, w.ColumnsAtOnce) {
		code = append(code, w.acrossBlock(Rows, body...))
	}
	return code
}

// updateHeld updates one element of the block from the panels.
func (w *writer) updateHeld(column ir.Expr) ir.Stmt {
	row := ir.NewRef(w.index[Rows])
	return w.update(ir.NewIndex(w.block, row, column), func(m *Matrix) ir.Expr {
		if m.movesWith(Rows) {
			return w.inPanel(m, row)
		}
		return w.inPanel(m, column)
	})
}
