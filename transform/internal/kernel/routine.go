package kernel

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file writes a product in the manner of Goto and van de Geijn, "Anatomy of high-performance matrix
// multiplication", 2008. The caller has cut the rows into strips whose panels fit the second-level cache.
//
//	for j, k, i                        for each range of k
//	    C(i,j) += A(i,k)*B(k,j)   =>       copy A into panels of a few rows
//	                                       for each few columns
//	                                           copy B into a panel, for the first-level cache
//	                                           for each panel of A
//	                                               load a block of C; update it for each k; store it
//
// Every element gets its updates in the original order, so no bit changes.

// writer is the work on one routine.
type writer struct {
	*Product
	forms
	// params gives the variable for each place of the product that a call fills.
	params map[*ir.Expr]*ir.Var
	// panels holds the copies of the operands, and block that of a part of the target.
	panels map[*Matrix]*ir.Var
	block  *ir.Var
	// index counts within the present block, panel counts the panels of rows,
	// and firstColumn and firstStep start the block along j and k.
	index                         [3]*ir.Var
	panel, firstColumn, firstStep *ir.Var
	// steps is the length of the present range of k.
	steps  *ir.Var
	locals []*ir.Var
}

// newRoutine returns the routine for a product. declared gives the type to use for one of a caller's.
func newRoutine(p *Product, declared func(*ir.Type) *ir.Type) *Routine {
	w := &writer{Product: p, params: map[*ir.Expr]*ir.Var{}, panels: map[*Matrix]*ir.Var{}}
	w.integer = p.Trips[Rows].Type()
	w.integer = &ir.Type{Kind: ir.Integer, Size: w.integer.Size, Align: w.integer.Align}
	routine := &Routine{Comment: w.comment()}
	for _, param := range p.parameters() {
		v := ir.NewTemporary(param.name, w.typeOf(param, declared))
		w.params[param.arg] = v
		routine.Params = append(routine.Params, v)
	}
	for l := range w.index {
		w.index[l] = w.local(Loop(l).String(), w.integer)
	}
	w.panel, w.firstColumn = w.local("p", w.integer), w.local("j0", w.integer)
	w.firstStep, w.steps = w.local("k0", w.integer), w.local("nk", w.integer)
	w.symbols = slices.Concat([]*ir.Var{w.panel, w.firstColumn, w.firstStep}, w.index[:])
	w.declarePanels(declared)

	status := w.local("istat", ir.Int32)
	lacksMemory := build.Compare(ir.Ne, ir.NewRef(status), 0)
	choice := &ir.If{Cond: lacksMemory, Then: w.unpacked(w.whole()), Else: w.packed()}
	routine.Body = &ir.Block{Locals: w.locals, Status: status, Body: []ir.Stmt{choice}}
	return routine
}

func (w *writer) comment() []string {
	text := []string{
		"Updates c(i,j) from a(i,k) and b(k,j), for m values of i, n of j and depth of k.",
		"The operands are copied to panels, and a block of c stays in registers.",
	}
	if w.Target.Layout == Strided {
		text = append(text, "An argument such as cj is the stride of c along j.")
	}
	if len(w.Slopes) > 0 {
		text = append(text, "One such as dij limits the updates to i - j + dij >= 0.")
	}
	if w.Mask != nil {
		text = append(text, "Updates are skipped where mask is zero.")
	}
	return text
}

func (w *writer) local(name string, t *ir.Type) *ir.Var {
	v := ir.NewTemporary(name, t)
	w.locals = append(w.locals, v)
	return v
}

func (w *writer) typeOf(param parameter, declared func(*ir.Type) *ir.Type) *ir.Type {
	m := param.startOf
	switch {
	case param.isStride:
		return ir.Int64
	case m == nil && param.scalar == w.Trips[Rows].Type():
		return w.integer
	case m == nil:
		return declared(param.scalar)
	}
	zero := ir.NewInt(0, ir.Int32)
	array := &ir.Type{Kind: ir.Array, Elem: declared(m.Value.Type), Dims: []ir.Dim{{Lower: zero}}}
	switch m.Layout {
	case Strided:
		array.Elem.Const = m != w.Target
	case RowPointers:
		row := m.Start.Type()
		array.Elem.Const = row.Elem.Const
		array.Elem = ir.PointerTo(array.Elem)
		array.Elem.Const, array.Elem.Restrict = true, row.Restrict
	case Section:
		array.Dims = slices.Repeat([]ir.Dim{{Start: zero}}, len(m.Loops))
	}
	return array
}

// packed returns the whole product, by blocks.
func (w *writer) packed() []ir.Stmt {
	inSteps := func(l Loop, first *ir.Var, body []ir.Stmt) ir.Stmt {
		loop := build.Count(first, w.number(0), w.write(w.trips(l).Offset(-1)), body...)
		loop.Step = w.number(w.Block[l])
		return loop
	}
	columns := w.ifDense(Columns, w.packColumns(), w.eachPanel(w.updateBlock()...))
	hasWork := w.holdAt(w.presentBlock(), best, func(s *Slope) bool { return s.isWithin(Columns, Sum) })
	columns = build.When(hasWork, columns)
	rows := w.ifDense(Rows, w.packRows(), inSteps(Columns, w.firstColumn, columns))
	left := w.trips(Sum).Plus(-1, w.symbol(w.firstStep))
	setSteps := build.Assign(w.steps, build.Smaller(w.write(left), w.number(w.Block[Sum])))
	return []ir.Stmt{w.clearLastPanel(), inSteps(Sum, w.firstStep, append([]ir.Stmt{setSteps}, rows...))}
}

func (w *writer) eachPanel(body ...ir.Stmt) ir.Stmt {
	return build.Count(w.panel, w.number(0), w.lastPanel(), body...)
}

// update applies the product's function to an element and to the given values of the operands.
func (w *writer) update(element ir.Expr, valueOf func(*Matrix) ir.Expr) ir.Stmt {
	values := map[*ir.Var]ir.Expr{w.Target.Value: element}
	for _, m := range w.Operands {
		values[m.Value] = valueOf(m)
	}
	for _, s := range w.Scalars {
		values[s.Value] = ir.NewRef(w.params[&s.Arg])
	}
	value, _ := ir.RewriteExpr(w.Update, func(e ir.Expr) ir.Expr { return values[ir.VarOf(e)] })
	sum, ok := value.(*ir.Binary)
	return &ir.Assign{Target: element, Value: value, Compound: ok && sum.Op <= ir.Sub && sum.X == element}
}

// ifDense runs packed code if the mask, where it moves with the given side, skips no update of the present panels.
func (w *writer) ifDense(side Loop, packed ...ir.Stmt) []ir.Stmt {
	if w.Mask == nil || w.Mask.movesWith(Columns) != (side == Columns) {
		return packed
	}
	at := w.whole()
	at[Sum] = w.presentBlock()[Sum]
	if side == Columns {
		at[Columns] = w.presentBlock()[Columns]
	}
	dense := w.local("dense", ir.Bool)
	skips := build.When(build.Compare(ir.Eq, w.element(w.Mask, at), 0), []ir.Stmt{build.Flag(dense, false)})
	check := w.nest(at, func(s *Slope) bool { return s.isWithin(w.Mask.Loops...) }, w.Mask.Loops, skips...)
	choice := &ir.If{Cond: ir.NewRef(dense), Then: packed, Else: w.unpacked(at)}
	return []ir.Stmt{build.Flag(dense, true), build.When(w.hasMask(), []ir.Stmt{check})[0], choice}
}

// hasMask returns the test that a call has passed a mask, or nil if all do.
func (w *writer) hasMask() ir.Expr {
	if w.isMasked == nil {
		return nil
	}
	return ir.NewRef(w.params[&w.isMasked])
}

// unpacked runs the updates of a box in plain loops.
func (w *writer) unpacked(at box) []ir.Stmt {
	order := []Loop{Columns, Sum, Rows}
	if w.Mask != nil && !w.Mask.movesWith(Columns) {
		order = []Loop{Sum, Columns, Rows}
		if w.Mask.movesWith(Rows) {
			order = []Loop{Sum, Rows, Columns}
		}
	}
	update := w.update(w.element(w.Target, at), func(m *Matrix) ir.Expr { return w.valueOf(m, at) })
	outer := w.nest(at, func(*Slope) bool { return true }, order, update)
	if middle := outer.Body[0].(*ir.Loop); w.Mask != nil {
		if order[2] == Rows && w.Lanes > 1 {
			middle.Body[0] = build.Directive("simd", middle.Body[0])
		}
		passes := build.Compare(ir.Ne, w.element(w.Mask, at), 0)
		if w.isMasked != nil {
			passes = ir.Join(ir.Or, ir.NewNot(w.hasMask()), passes)
		}
		middle.Body = build.When(passes, middle.Body)
	}
	return []ir.Stmt{outer}
}

func (w *writer) valueOf(m *Matrix, at box) ir.Expr {
	if m.Scale == nil {
		return w.element(m, at)
	}
	return build.Times(ir.NewRef(w.params[&m.Scale]), w.element(m, at))
}

// element returns the place of a matrix that the indexes select in a box.
func (w *writer) element(m *Matrix, at box) ir.Expr {
	var subs []ir.Expr
	for i, l := range m.Loops {
		position := w.position(at, l)
		if l == Sum && w.Down {
			position = w.trips(Sum).Offset(-1).Plus(-1, position)
		}
		if i == 0 && m.Layout == RowPointers {
			position = position.Plus(1, w.symbol(w.params[&m.Offset]))
		}
		subs = append(subs, w.write(position))
	}
	array := w.params[&m.Start]
	switch m.Layout {
	case Section:
		return ir.NewIndex(array, subs...)
	case RowPointers:
		row := ir.NewIndex(array, subs[1])
		return &ir.Index{Typed: ir.Typed{T: row.Type().Elem}, Base: row, Subs: subs[:1]}
	}
	var distance ir.Expr
	for i, term := range subs {
		term = &ir.Convert{Typed: ir.Typed{T: ir.Int64}, X: term, Implicit: true}
		if m.Strides[i] != nil {
			term = &ir.Binary{Typed: ir.Typed{T: ir.Int64}, Op: ir.Mul, X: term, Y: ir.NewRef(w.params[&m.Strides[i]])}
		}
		distance = build.SumOf(distance, term)
	}
	return ir.NewIndex(array, distance)
}
