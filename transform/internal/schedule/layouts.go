package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/kernel"
)

// This file tells a routine where the elements of a matrix are:
//
//	A(K,I)           =>   A(first k, first i), and the strides SIZE(A,1) and 1
//	a[i*n + k]       =>   &a[first i*n + first k], and the strides n and 1
//	rows[i][k]       =>   &rows[first i], and the first k
//	SHAPED(K,I)      =>   SHAPED(first k:last k, first i:last i)

// probe is an element of a matrix, with a variable of its own for the index of each loop.
type probe struct {
	*packer
	element ir.Expr
	indexes [3]*ir.Var
	// at returns the element for other values of the indexes.
	at func(value func(l int) affine) ir.Expr
}

func (w *packer) probeOf(s *source, c context) probe {
	p := probe{packer: w}
	p.at = func(value func(l int) affine) ir.Expr {
		instance := *w.k.piece
		for l, loop := range w.loops {
			instance.values[loop] = value(l)
		}
		return ir.Bare(s.at(&instance, c))
	}
	for l := range p.indexes {
		p.indexes[l] = ir.NewTemporary("index", w.indexType)
	}
	p.element = p.at(func(l int) affine { return w.newSymbol(ir.NewRef(p.indexes[l])) })
	return p
}

// canReach reports whether a routine can find the elements of a source where they are.
func (w *packer) canReach(s *source, c context) bool {
	a := w.k.accessAt(ir.Bare(s.expr))
	if a == nil || s.expr.Type().Volatile {
		return false
	}
	// Where two indexes must add up to something, the first of each may select no element at all.
	lacksCorner := func(bound constraint) bool {
		isPositive := func(d int) bool { return bound.Form().Coef(d) > 0 && a.uses(d) }
		return bound.Equality || len(slices.DeleteFunc(slices.Clone(w.k.free), isPositive)) < 2
	}
	isInexact := func(sub subscript) bool { return !sub.exact && len(w.usedLoops(sub.affine)) > 0 }
	if slices.ContainsFunc(w.k.domain, lacksCorner) || slices.ContainsFunc(a.subs, isInexact) {
		return false
	}
	m := *s.Matrix
	return w.probeOf(s, c).describe(&m, [3]interval{})
}

// locate gives a matrix the arguments that lead to its elements in a box.
func (w *packer) locate(s *source, c context, box [3]interval) {
	if !w.probeOf(s, c).describe(s.Matrix, box) {
		giveUp("the elements of an operand cannot be passed")
	}
	if s.Offset != nil {
		s.Offset = w.passed("offset", s.Offset, w.countType())
	}
	for i, stride := range s.Strides {
		if stride != nil && ir.SameScalar(w.indexType, ir.Int64) {
			s.Strides[i] = w.passed("stride", stride, ir.Int64)
		}
	}
}

func (p probe) describe(m *kernel.Matrix, box [3]interval) bool {
	element, ok := asIndex(p.element)
	return ok && (p.asStrided(m, element, box) || p.asRowPointers(m, element, box) || p.asSection(m, element, box))
}

// asIndex spells *(a + i) as a[i].
func asIndex(e ir.Expr) (*ir.Index, bool) {
	if deref, ok := ir.Bare(e).(*ir.Deref); ok {
		if sum, ok := ir.Bare(deref.X).(*ir.Binary); ok && sum.Op == ir.Add && sum.X.Type().Kind == ir.Pointer {
			return &ir.Index{Typed: ir.Typed{T: deref.T}, Base: sum.X, Subs: []ir.Expr{sum.Y}}, true
		}
	}
	index, ok := ir.Bare(e).(*ir.Index)
	return index, ok
}

// atFirst returns a part of the element for the first instance of a box, and atLast for the last.
func (p probe) atFirst(e ir.Expr, box [3]interval) ir.Expr {
	return p.with(e, func(l int) affine { return box[l].first })
}

func (p probe) atLast(e ir.Expr, box [3]interval) ir.Expr {
	return p.with(e, func(l int) affine { return box[l].last })
}

func (p probe) with(e ir.Expr, value func(l int) affine) ir.Expr {
	e, _ = ir.RewriteExpr(e, func(x ir.Expr) ir.Expr {
		if l := slices.Index(p.indexes[:], ir.VarOf(x)); l >= 0 {
			return p.write(value(l))
		}
		return nil
	})
	return folded(e)
}

// folded drops the terms of a subscript that a first index of zero has left.
func folded(e ir.Expr) ir.Expr {
	isNought := func(x ir.Expr) bool {
		for ir.Is[*ir.Convert](ir.Bare(x)) {
			x = ir.Bare(x).(*ir.Convert).X
		}
		value, ok := ir.Literal(x)
		return ok && value == 0
	}
	e, _ = ir.RewriteExpr(e, func(x ir.Expr) ir.Expr {
		operation, ok := x.(*ir.Binary)
		if !ok || x.At().HasText() || x.Type().Kind != ir.Integer || operation.Op > ir.Mul {
			return nil
		}
		left, right := folded(operation.X), folded(operation.Y)
		switch {
		case operation.Op == ir.Mul && (isNought(left) || isNought(right)):
			return ir.NewInt(0, x.Type())
		case operation.Op != ir.Mul && isNought(right):
			return left
		case operation.Op == ir.Add && isNought(left):
			return right
		}
		return ir.NewBinary(operation.Op, left, right)
	})
	return e
}

func (p probe) moves(e ir.Expr) bool { return ir.MentionsAny(e, p.indexes[:]) }

func (p probe) asStrided(m *kernel.Matrix, element *ir.Index, box [3]interval) bool {
	var strides []ir.Expr
	for _, l := range m.Loops {
		stride := p.strideOf(element, p.indexes[l])
		if stride == nil || !ir.IsWritable(stride) {
			return false
		}
		if stride = p.atFirst(stride, box); isNumber(stride, 1) {
			stride = nil
		}
		strides = append(strides, stride)
	}
	m.Layout, m.Strides = kernel.Strided, strides
	m.Start = folded(p.at(func(l int) affine { return box[l].first }))
	return true
}

func isNumber(e ir.Expr, want int64) bool {
	value, ok := ir.Literal(e)
	return ok && value == want
}

// strideOf returns by how many numbers an element moves with an index, or nil unless that is fixed.
func (p probe) strideOf(element *ir.Index, index *ir.Var) ir.Expr {
	base := decayed(element.Base)
	stride := ir.NewInt(0, ir.Int64)
	if outer, ok := asIndex(base); ok && ir.IsArray(base) {
		stride = p.strideOf(outer, index)
	} else if p.moves(base) || !isContiguous(base) {
		return nil
	}
	for dim, sub := range element.Subs {
		rate := p.rateOf(sub, index)
		if rate == nil || stride == nil {
			return nil
		}
		if !isNumber(rate, 0) {
			pitch := p.pitchOf(element, dim)
			if pitch == nil {
				return nil
			}
			stride = build.Plus(stride, build.Times(rate, pitch))
		}
	}
	return stride
}

// decayed returns the array that has become a pointer.
func decayed(e ir.Expr) ir.Expr {
	if pointer, ok := ir.Bare(e).(*ir.Convert); ok && pointer.Implicit && ir.IsArray(pointer.X) {
		return ir.Bare(pointer.X)
	}
	return ir.Bare(e)
}

// isContiguous reports whether an element of an array may stand for those after it.
func isContiguous(array ir.Expr) bool {
	if !ir.IsArray(array) {
		return true
	}
	if v := ir.VarOf(array); v != nil && v.Selector != nil || ir.IsPointer(array) {
		return false
	}
	return ir.IsAllocatable(array) || array.Type().Dims[0].Lower != nil
}

// rateOf returns by how much a subscript grows with an index. It returns nil if it falls, is not linear, or may wrap.
func (p probe) rateOf(sub ir.Expr, index *ir.Var) ir.Expr {
	t := sub.Type()
	switch sub = ir.Bare(sub); {
	case !ir.Mentions(sub, index):
		return ir.NewInt(0, ir.Int64)
	case ir.VarOf(sub) == index:
		return ir.NewInt(1, ir.Int64)
	case t.Kind != ir.Integer || t.Size < ir.Int64.Size && (t.Unsigned || t.Wraps):
		return nil
	}
	if conversion, ok := sub.(*ir.Convert); ok && conversion.X.Type().Size <= t.Size {
		return p.rateOf(conversion.X, index)
	}
	operation, ok := sub.(*ir.Binary)
	if !ok {
		return nil
	}
	x, y := p.rateOf(operation.X, index), p.rateOf(operation.Y, index)
	switch {
	case x == nil || y == nil:
	case operation.Op == ir.Add || operation.Op == ir.Sub && isNumber(y, 0):
		return build.Plus(x, y)
	case operation.Op == ir.Mul && !p.moves(operation.X):
		return build.Times(y, wide(operation.X))
	case operation.Op == ir.Mul && !p.moves(operation.Y):
		return build.Times(x, wide(operation.Y))
	}
	return nil
}

func wide(e ir.Expr) ir.Expr { return ir.NewConvert(ir.Bare(e), ir.Int64) }

// pitchOf returns how many numbers lie between neighbours along one subscript of an element, or nil.
// It asks the array, since the variables in a declaration may have changed.
func (p probe) pitchOf(element *ir.Index, dim int) ir.Expr {
	base, pitch := decayed(element.Base), ir.NewInt(1, ir.Int64)
	if ir.IsArray(element) {
		firstNumber := func(row int64) (e ir.Expr) {
			e = &ir.Index{Typed: ir.Typed{T: element.T}, Base: base, Subs: []ir.Expr{ir.NewInt(row, ir.Int32)}}
			for e.Type().Elem.Kind == ir.Array {
				e = &ir.Index{Typed: ir.Typed{T: e.Type().Elem}, Base: e, Subs: []ir.Expr{ir.NewInt(0, ir.Int32)}}
			}
			return e
		}
		return &ir.Binary{Typed: ir.Typed{T: ir.Int64}, Op: ir.Sub, X: firstNumber(1), Y: firstNumber(0)}
	}
	for d := range dim {
		length := p.lengthOf(base, d)
		if length == nil {
			return nil
		}
		pitch = build.Times(pitch, length)
	}
	return pitch
}

func (p probe) lengthOf(array ir.Expr, dim int) ir.Expr {
	if v := ir.VarOf(array); v != nil && v.Temporary && v.Type.Dims[dim].Upper != nil {
		if p.isOnHeap(v) {
			v.Type = p.heap[v] // as it may when its allocation moves
		}
		return wide(build.ExtentOf(v.Type.Dims[dim]))
	}
	if !p.Kernels.AsksSizes() {
		return nil
	}
	args := []ir.Expr{array, ir.NewInt(int64(dim+1), ir.Int32), ir.NewInt(ir.Int64.Size, ir.Int32)}
	return &ir.Intrinsic{Typed: ir.Typed{T: ir.Int64}, Name: "size", Args: args}
}

// loopAlong returns the one loop of a matrix that a subscript moves with, if it does so in steps of one.
func (p probe) loopAlong(m *kernel.Matrix, sub ir.Expr) (kernel.Loop, bool) {
	moving := slices.DeleteFunc(slices.Clone(m.Loops), func(l kernel.Loop) bool {
		return !ir.Mentions(sub, p.indexes[l])
	})
	if len(moving) != 1 {
		return 0, false
	}
	return moving[0], isNumber(p.rateOf(sub, p.indexes[moving[0]]), 1)
}

// loopsAlong returns the loops of a matrix in the order of some subscripts, or nil unless each has its own.
func (p probe) loopsAlong(m *kernel.Matrix, subs ...ir.Expr) (loops []kernel.Loop) {
	for _, sub := range subs {
		l, ok := p.loopAlong(m, sub)
		if !ok || slices.Contains(loops, l) {
			return nil
		}
		loops = append(loops, l)
	}
	if len(loops) != len(m.Loops) {
		return nil
	}
	return loops
}

func (p probe) asRowPointers(m *kernel.Matrix, element *ir.Index, box [3]interval) bool {
	row, ok := asIndex(element.Base)
	if !ok || row.T.Kind != ir.Pointer || row.T.Volatile || p.moves(row.Base) {
		return false
	}
	loops := p.loopsAlong(m, element.Subs[0], row.Subs[0])
	if loops == nil || element.Subs[0].Type().Size > p.indexType.Size && !ir.Is[*ir.Convert](element.Subs[0]) {
		return false
	}
	m.Layout, m.Loops = kernel.RowPointers, loops
	m.Start, m.Offset = p.atFirst(ir.Bare(element.Base), box), p.atFirst(element.Subs[0], box)
	return true
}

func (p probe) asSection(m *kernel.Matrix, element *ir.Index, box [3]interval) bool {
	isFixed := func(sub ir.Expr) bool { return !p.moves(sub) }
	loops := p.loopsAlong(m, slices.DeleteFunc(slices.Clone(element.Subs), isFixed)...)
	if loops == nil || len(element.Subs) < 2 || p.moves(element.Base) || !p.Kernels.TakesSections() {
		return false
	}
	shape := &ir.Type{Kind: ir.Array, Elem: element.T, Dims: make([]ir.Dim, len(loops))}
	section := &ir.Index{Typed: ir.Typed{T: shape}, Base: element.Base}
	for _, sub := range element.Subs {
		if p.moves(sub) {
			sub = &ir.Triplet{Typed: ir.Typed{T: sub.Type()}, Lo: p.atFirst(sub, box), Hi: p.atLast(sub, box)}
		}
		section.Subs = append(section.Subs, sub)
	}
	m.Layout, m.Loops, m.Start = kernel.Section, loops, section
	return true
}
