package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file builds the statements that passes generate.

func assign(v *ir.Var, value ir.Expr) ir.Stmt { return ir.NewAssign(ir.NewRef(v), value) }

func number(value int64, like ir.Expr) ir.Expr { return ir.NewInt(value, like.Type()) }

func compare(op ir.Op, x ir.Expr, value int64) ir.Expr { return ir.NewBinary(op, x, number(value, x)) }

func plus(x, y ir.Expr) ir.Expr  { return ir.NewBinary(ir.Add, x, y) }
func minus(x, y ir.Expr) ir.Expr { return ir.NewBinary(ir.Sub, x, y) }
func times(x, y ir.Expr) ir.Expr { return ir.NewBinary(ir.Mul, x, y) }

// when runs body if cond, which may be nil, holds.
func when(cond ir.Expr, body []ir.Stmt) []ir.Stmt {
	if cond == nil {
		return body
	}
	_, short := body[0].(*ir.Assign)
	return []ir.Stmt{&ir.If{Cond: cond, Then: body, Short: short && len(body) == 1}}
}

func scoped(locals []*ir.Var, body []ir.Stmt) []ir.Stmt {
	if len(locals) == 0 {
		return body
	}
	isPlain := func(v *ir.Var) bool { return v.Temporary && !v.OnHeap && v.Type.Size > 0 }
	if inner, ok := only[*ir.Block](body); ok && inner.Span.Source == nil && inner.Status == nil &&
		!slices.ContainsFunc(inner.Locals, func(v *ir.Var) bool { return !isPlain(v) }) {
		locals, body = slices.Concat(locals, inner.Locals), inner.Body
	}
	return []ir.Stmt{&ir.Block{Locals: locals, Body: body}}
}

func count(index *ir.Var, lo, hi ir.Expr, body ...ir.Stmt) *ir.Loop {
	return &ir.Loop{Index: index, Lo: ir.NewConvert(lo, index.Type), Hi: ir.NewConvert(hi, index.Type), Body: body}
}

func copyLoop(loop *ir.Loop) *ir.Loop { return ir.Copy([]ir.Stmt{loop})[0].(*ir.Loop) }

// withBody returns a copy of loop that runs body, which may jump to the loop's labels.
func withBody(loop *ir.Loop, body []ir.Stmt) *ir.Loop {
	changed := ir.Rebuild(loop)
	changed.Body = body
	return copyLoop(changed)
}

func withRange(loop *ir.Loop, lo, hi ir.Expr) *ir.Loop {
	changed := copyLoop(loop)
	changed.Lo, changed.Hi = lo, hi
	return changed
}

// unrolled returns a loop that runs exactly once as its body, and any other as it
// is. The index is not stepped past the end.
func unrolled(loop *ir.Loop) []ir.Stmt {
	jumps := ir.CountJumps(loop.Body)
	if !ir.Same(loop.Lo, loop.Hi) || jumps[loop.Next]+jumps[loop.Done] > 0 {
		return []ir.Stmt{loop}
	}
	body := statements(loop)
	if block, ok := only[*ir.Block](body); ok && len(block.Locals) == 0 {
		body = block.Body
	}
	return append([]ir.Stmt{assign(loop.Index, loop.Lo)}, body...)
}

func rewriteLoop(loop *ir.Loop, replace func(ir.Expr) ir.Expr) (*ir.Loop, bool) {
	list, ok := ir.Rewrite([]ir.Stmt{loop}, replace)
	return list[0].(*ir.Loop), ok
}

func literalStep(loop *ir.Loop) (int64, bool) {
	if loop.Step == nil {
		return 1, true
	}
	return ir.Literal(loop.Step)
}

// advanced returns an index value moved on by a number of iterations.
func advanced(loop *ir.Loop, index ir.Expr, iterations int64) ir.Expr {
	if step, literal := literalStep(loop); literal {
		return ir.Offset(index, iterations*step)
	}
	if iterations < 0 {
		return minus(index, times(number(-iterations, index), loop.Step))
	}
	return plus(index, times(number(iterations, index), loop.Step))
}

// position returns how many iterations come before the one with the given index.
func position(loop *ir.Loop, index ir.Expr) ir.Expr {
	step, literal := literalStep(loop)
	switch {
	case !literal:
		return ir.NewBinary(ir.Div, minus(index, loop.Lo), loop.Step)
	case step < 0:
		return ir.NewBinary(ir.Div, minus(loop.Lo, index), number(-step, index))
	}
	return ir.NewBinary(ir.Div, minus(index, loop.Lo), number(step, index))
}

// indexAt is the inverse of position.
func indexAt(loop *ir.Loop, position ir.Expr) ir.Expr {
	step, literal := literalStep(loop)
	switch {
	case !literal:
		return plus(loop.Lo, times(position, loop.Step))
	case step < 0:
		return minus(loop.Lo, times(number(-step, position), position))
	}
	return plus(loop.Lo, times(number(step, position), position))
}

// tripCount is negative or zero for a loop that does not run.
func tripCount(loop *ir.Loop) ir.Expr { return position(loop, advanced(loop, loop.Hi, 1)) }

// lastIndex is the index in the last iteration of a loop that runs.
func lastIndex(loop *ir.Loop) ir.Expr {
	if step, _ := literalStep(loop); step == 1 || step == -1 {
		return loop.Hi
	}
	return indexAt(loop, position(loop, loop.Hi))
}

// arrayOf returns the type of an array indexed from 0 to last.
func arrayOf(element *ir.Type, last ir.Expr) *ir.Type {
	t := &ir.Type{Kind: ir.Array, Elem: element.Unqualified(), Dims: []ir.Dim{{Lower: number(0, last), Upper: last}}}
	if n, ok := ir.Literal(last); ok {
		t.Size = (n + 1) * element.Size
	}
	return t
}

// constant returns a whole number, or for a logical type a truth value, in type t.
func constant(value int64, t *ir.Type) ir.Expr {
	if t.Kind == ir.Logical {
		return ir.NewBool(value != 0)
	}
	return ir.NewInt(value, ir.Int32)
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// renaming returns the replacement, for [ir.Rewrite], of one variable by another.
func renaming(from, to *ir.Var) func(ir.Expr) ir.Expr {
	return func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) == from {
			return ir.NewRef(to)
		}
		return nil
	}
}
