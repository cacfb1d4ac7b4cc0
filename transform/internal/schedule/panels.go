package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file copies the operands of a contraction into panels, which a register block reads contiguously:
//
//	A(i,k)   =>   APACK(i - first i of the panel, k - first k, panel)

// declarePanels returns the buffers of both sides, and statements that clear them:
// a register block also computes in the lanes that lie beyond an edge. length bounds the resident side.
func (w *packer) declarePanels(depth, length int64) (clearing []ir.Stmt, locals []*ir.Var) {
	for _, s := range []*side{w.resident, w.streamed} {
		for _, operand := range s.operands {
			t := w.arrayOf(operand.Type(), s.width, depth)
			widest := t
			if s == w.resident {
				widest = w.arrayOf(operand.Type(), s.width, depth, length/s.width+1)
				t.Dims = append(t.Dims, ir.Dim{Lower: w.number(0), Upper: w.lastPanel()})
				t.Size = 0
			}
			v := ir.NewTemporary(w.k.nameOf(operand)+"pack", t)
			// GCC keeps the block in memory if the vectors that update it come from the stack too.
			v.OnHeap = t.Size == 0 || t.Size > smallBuffer || s == &w.k.rows
			w.heap[v] = widest
			w.panels[s] = append(w.panels[s], v)
			locals = append(locals, v)
			clearing = append(clearing, w.clear(v)...)
		}
	}
	return clearing, locals
}

// arrayOf returns the type of an array whose subscripts start at zero.
func (n *scheduler) arrayOf(element *ir.Type, lengths ...int64) *ir.Type {
	t := &ir.Type{Kind: ir.Array, Elem: element.Unqualified(), Size: element.Size}
	for _, length := range lengths {
		t.Dims = append(t.Dims, ir.Dim{Lower: n.number(0), Upper: n.number(length - 1)})
		t.Size *= length
	}
	return t
}

var clearingIndexes = []string{"lane", "line", "layer"}

// clear sets an array to zero.
func (n *scheduler) clear(v *ir.Var) []ir.Stmt {
	var subs []ir.Expr
	for i := range v.Type.Dims {
		subs = append(subs, ir.NewRef(n.reusable(clearingIndexes[i])))
	}
	code := []ir.Stmt{ir.NewAssign(ir.NewIndex(v, subs...), ir.NewInt(0, ir.Int32))}
	for i, dim := range v.Type.Dims {
		index := ir.VarOf(subs[i])
		code = build.Scoped([]*ir.Var{index}, []ir.Stmt{build.Count(index, dim.Lower, dim.Upper, code...)})
	}
	return code
}

// packingOrder lists the two loops of a side so that its operands are read contiguously,
// or else in so few streams that their misses overlap.
func (w *packer) packingOrder(s *side) []int {
	const fewStreams = 8
	strided := ir.Contains(s.operands[0], func(x ir.Expr) bool {
		a := w.k.accessAt(x)
		return a != nil && a.isStrided(s.loop)
	})
	if strided && (s == w.resident || s.width > fewStreams) {
		return []int{s.loop, w.k.sum}
	}
	return []int{w.k.sum, s.loop}
}

// packResident copies all panels of the resident side.
func (w *packer) packResident(g group, c context) []ir.Stmt {
	order := w.packingOrder(w.resident)
	panels := func(g group, c context) []ir.Stmt {
		return w.eachPanel(g, c, func(g group, c context, first, _ affine) []ir.Stmt {
			return w.pack(g, c, w.resident, first, order)
		})
	}
	if order[0] != w.k.sum {
		return panels(g, c)
	}
	// The loop over k goes around the panels, so that each row of an operand is read at one go.
	order = order[1:]
	return w.scan(w.shadow(g, c, w.k.sum, w.resident.loop), c, []int{w.k.sum}, panels)
}

// pack copies the operands of the panel that starts at first. A whole panel gets an inner loop of fixed length,
// which compilers unroll. They turn any other into calls of memmove, or read its rows one after another.
func (w *packer) pack(g group, c context, s *side, first affine, order []int) []ir.Stmt {
	g = w.shadow(g, c, order...)
	ragged := w.copyOperands(g, c, s, first, order)
	if order[len(order)-1] != s.loop {
		return ragged
	}
	whole, needed := w.wholeStrip(g, c, s.loop, first, s.width)
	if len(whole.pieces) == 0 {
		return ragged
	}
	return w.either(needed, w.copyOperands(whole, c.knowing(needed...), s, first, order), ragged)
}

func (w *packer) copyOperands(g group, c context, s *side, first affine, order []int) []ir.Stmt {
	return w.scan(g, c, order, func(g group, c context) (code []ir.Stmt) {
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

// operandAt returns the position of an expression among the operands of a side, or -1.
func (s *side) operandAt(e ir.Expr) int {
	return slices.IndexFunc(s.operands, func(operand ir.Expr) bool { return ir.Same(operand, e) })
}

// nameOf returns the name of the first array in an expression of the statement.
func (s *statement) nameOf(e ir.Expr) (name string) {
	ir.Contains(e, func(x ir.Expr) bool {
		if a := s.accessAt(x); a != nil && len(a.subs) > 0 {
			name = ir.FirstName(x)
		}
		return name != ""
	})
	return name
}
