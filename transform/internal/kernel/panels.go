package kernel

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file copies the operands into panels, which a register block reads contiguously:
//
//	A(i,k)   =>   AP(i - first i of the panel, k - first k, panel)

func (w *writer) declarePanels(declared func(*ir.Type) *ir.Type) {
	arrayOf := func(m *Matrix, lengths ...int64) *ir.Type {
		t := &ir.Type{Kind: ir.Array, Elem: declared(m.Value.Type)}
		for _, length := range lengths {
			t.Dims = append(t.Dims, ir.Dim{Lower: w.number(0), Upper: w.number(length - 1)})
		}
		return t
	}
	for _, m := range w.side(Rows) {
		t := arrayOf(m, w.Block[Rows], w.Block[Sum])
		t.Dims = append(t.Dims, ir.Dim{Lower: w.number(0), Upper: w.lastPanel()})
		w.panels[m] = w.local(m.Value.Name+"p", t)
		w.panels[m].OnHeap = true
	}
	for _, m := range w.side(Columns) {
		w.panels[m] = w.local(m.Value.Name+"p", arrayOf(m, w.Block[Columns], w.Block[Sum]))
	}
	w.block = w.local("cb", arrayOf(w.Target, w.Block[Rows], w.Block[Columns]))
}

func (w *writer) lastPanel() ir.Expr {
	return ir.NewBinary(ir.Div, w.write(w.trips(Rows).Offset(-1)), w.number(w.Block[Rows]))
}

// clearLastPanel is needed since a block also computes in the lanes that lie beyond an edge.
func (w *writer) clearLastPanel() ir.Stmt {
	row, step := w.index[Rows], w.index[Sum]
	var clear []ir.Stmt
	for _, m := range w.side(Rows) {
		place := ir.NewIndex(w.panels[m], ir.NewRef(row), ir.NewRef(step), w.lastPanel())
		clear = append(clear, ir.NewAssign(place, w.number(0)))
	}
	last := build.Smaller(w.write(w.trips(Sum).Offset(-1)), w.number(w.Block[Sum]-1))
	return build.Count(step, w.number(0), last, build.Count(row, w.number(0), w.number(w.Block[Rows]-1), clear...))
}

// packRows fills all panels of the rows, in an order that reads the first operand contiguously.
func (w *writer) packRows() ir.Stmt {
	at, first := w.presentBlock(), w.side(Rows)[0]
	copying := func(order ...Loop) *ir.Loop {
		return w.nest(at, func(s *Slope) bool { return s.isWithin(Rows, Sum) }, order, w.copyOperands(Rows, at)...)
	}
	byRows, bySteps := w.eachPanel(copying(Rows, Sum)), copying(Sum, Rows)
	bySteps.Body = []ir.Stmt{w.eachPanel(bySteps.Body...)}
	switch {
	case first.isAtTimesContiguous:
		isContiguous := build.Compare(ir.Eq, ir.NewRef(w.params[&first.Strides[0]]), 1)
		return &ir.If{Cond: isContiguous, Then: []ir.Stmt{bySteps}, Else: []ir.Stmt{byRows}}
	case first.Layout == Strided && first.Strides[0] != nil, first.Loops[0] == Sum:
		return byRows
	}
	return bySteps
}

// packColumns fills one panel. It reads all its columns at once, so that their cache misses overlap.
func (w *writer) packColumns() ir.Stmt {
	at := w.presentBlock()
	eachElement := func(body []ir.Stmt) []ir.Stmt {
		return []ir.Stmt{build.Count(w.index[Sum], w.number(0), w.write(at[Sum].last), w.acrossBlock(Columns, body...))}
	}
	var atEdge []ir.Stmt
	for _, m := range w.side(Columns) {
		atEdge = append(atEdge, ir.NewAssign(w.inPanel(m, ir.NewRef(w.index[Columns])), w.number(0)))
	}
	atEdge = append(atEdge, build.When(w.isInside(at, Columns, Sum), w.copyOperands(Columns, at))...)
	whole := eachElement(w.copyOperands(Columns, at))
	return &ir.If{Cond: w.isWhole(at, Columns, Sum), Then: whole, Else: eachElement(atEdge)}
}

func (w *writer) copyOperands(side Loop, at box) (code []ir.Stmt) {
	for _, m := range w.side(side) {
		code = append(code, ir.NewAssign(w.inPanel(m, ir.NewRef(w.index[side])), w.valueOf(m, at)))
	}
	return code
}

// inPanel returns the copy of an operand, for one lane and the present k.
func (w *writer) inPanel(m *Matrix, lane ir.Expr) ir.Expr {
	subs := []ir.Expr{lane, ir.NewRef(w.index[Sum])}
	if m.movesWith(Rows) {
		subs = append(subs, ir.NewRef(w.panel))
	}
	return ir.NewIndex(w.panels[m], subs...)
}
