// Package build makes the statements that passes generate, and reshapes lists of them.
package build

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

func Assign(v *ir.Var, value ir.Expr) ir.Stmt { return ir.NewAssign(ir.NewRef(v), value) }

func Number(value int64, like ir.Expr) ir.Expr { return ir.NewInt(value, like.Type()) }

func Compare(op ir.Op, x ir.Expr, value int64) ir.Expr { return ir.NewBinary(op, x, Number(value, x)) }

func Plus(x, y ir.Expr) ir.Expr  { return ir.NewBinary(ir.Add, x, y) }
func Minus(x, y ir.Expr) ir.Expr { return ir.NewBinary(ir.Sub, x, y) }
func Times(x, y ir.Expr) ir.Expr { return ir.NewBinary(ir.Mul, x, y) }

// When runs body if cond, which may be nil, holds.
func When(cond ir.Expr, body []ir.Stmt) []ir.Stmt {
	if cond == nil {
		return body
	}
	_, short := body[0].(*ir.Assign)
	return []ir.Stmt{&ir.If{Cond: cond, Then: body, Short: short && len(body) == 1}}
}

func Scoped(locals []*ir.Var, body []ir.Stmt) []ir.Stmt {
	if len(locals) == 0 {
		return body
	}
	isPlain := func(v *ir.Var) bool { return v.Temporary && !v.OnHeap && v.Type.Size > 0 }
	if inner, ok := ir.Only[*ir.Block](body); ok && inner.Span.Source == nil && inner.Status == nil &&
		inner.Array == nil && !slices.ContainsFunc(inner.Locals, func(v *ir.Var) bool { return !isPlain(v) }) {
		locals, body = slices.Concat(locals, inner.Locals), inner.Body
	}
	return []ir.Stmt{&ir.Block{Locals: locals, Body: body}}
}

func Count(index *ir.Var, lo, hi ir.Expr, body ...ir.Stmt) *ir.Loop {
	return &ir.Loop{Index: index, Lo: ir.NewConvert(lo, index.Type), Hi: ir.NewConvert(hi, index.Type), Body: body}
}

func CopyLoop(loop *ir.Loop) *ir.Loop { return ir.Copy([]ir.Stmt{loop})[0].(*ir.Loop) }

// WithBody returns a copy of loop that runs body, which may jump to the loop's labels.
func WithBody(loop *ir.Loop, body []ir.Stmt) *ir.Loop {
	changed := ir.Rebuild(loop)
	changed.Body = body
	return CopyLoop(changed)
}

func WithRange(loop *ir.Loop, lo, hi ir.Expr) *ir.Loop {
	changed := CopyLoop(loop)
	changed.Lo, changed.Hi = lo, hi
	return changed
}

// Unrolled returns a loop that runs exactly once as its body, and any other as it
// is. The index is not stepped past the end.
func Unrolled(loop *ir.Loop) []ir.Stmt {
	jumps := ir.CountJumps(loop.Body)
	if !ir.Same(loop.Lo, loop.Hi) || jumps[loop.Next]+jumps[loop.Done] > 0 {
		return []ir.Stmt{loop}
	}
	body := ir.Statements(loop)
	if block, ok := ir.Only[*ir.Block](body); ok && len(block.Locals) == 0 {
		body = block.Body
	}
	return append([]ir.Stmt{Assign(loop.Index, loop.Lo)}, body...)
}

func RewriteLoop(loop *ir.Loop, replace func(ir.Expr) ir.Expr) (*ir.Loop, bool) {
	list, ok := ir.Rewrite([]ir.Stmt{loop}, replace)
	return list[0].(*ir.Loop), ok
}

// Advanced returns an index value moved on by a number of iterations.
func Advanced(loop *ir.Loop, index ir.Expr, iterations int64) ir.Expr {
	if step, literal := ir.LiteralStep(loop); literal {
		return ir.Offset(index, iterations*step)
	}
	if iterations < 0 {
		return Minus(index, Times(Number(-iterations, index), loop.Step))
	}
	return Plus(index, Times(Number(iterations, index), loop.Step))
}

// Position returns how many iterations come before the one with the given index.
func Position(loop *ir.Loop, index ir.Expr) ir.Expr {
	step, literal := ir.LiteralStep(loop)
	switch {
	case !literal:
		return ir.NewBinary(ir.Div, Minus(index, loop.Lo), loop.Step)
	case step < 0:
		return ir.NewBinary(ir.Div, Minus(loop.Lo, index), Number(-step, index))
	}
	return ir.NewBinary(ir.Div, Minus(index, loop.Lo), Number(step, index))
}

// IndexAt is the inverse of position.
func IndexAt(loop *ir.Loop, position ir.Expr) ir.Expr {
	step, literal := ir.LiteralStep(loop)
	switch {
	case !literal:
		return Plus(loop.Lo, Times(position, loop.Step))
	case step < 0:
		return Minus(loop.Lo, Times(Number(-step, position), position))
	}
	return Plus(loop.Lo, Times(Number(step, position), position))
}

// TripCount is negative or zero for a loop that does not run.
func TripCount(loop *ir.Loop) ir.Expr { return Position(loop, Advanced(loop, loop.Hi, 1)) }

// LastIndex is the index in the last iteration of a loop that runs.
func LastIndex(loop *ir.Loop) ir.Expr {
	if step, _ := ir.LiteralStep(loop); step == 1 || step == -1 {
		return loop.Hi
	}
	return IndexAt(loop, Position(loop, loop.Hi))
}

// ArrayOf returns the type of an array indexed from 0 to last.
func ArrayOf(element *ir.Type, last ir.Expr) *ir.Type {
	t := &ir.Type{Kind: ir.Array, Elem: element.Unqualified(), Dims: []ir.Dim{{Lower: Number(0, last), Upper: last}}}
	if n, ok := ir.Literal(last); ok {
		t.Size = (n + 1) * element.Size
	}
	return t
}

// Constant returns a whole number, or for a logical type a truth value, in type t.
func Constant(value int64, t *ir.Type) ir.Expr {
	if t.Kind == ir.Logical {
		return ir.NewBool(value != 0)
	}
	return ir.NewInt(value, ir.Int32)
}

// Renaming returns the replacement, for [ir.Rewrite], of one variable by another.
func Renaming(from, to *ir.Var) func(ir.Expr) ir.Expr {
	return func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) == from {
			return ir.NewRef(to)
		}
		return nil
	}
}

// Arithmetic spells integer arithmetic anew in 64 bits, with valueOf in place of each variable. It returns nil if
// valueOf does, or if e, which may be nil, is anything else or could trap.
func Arithmetic(e ir.Expr, valueOf func(*ir.Var) ir.Expr) ir.Expr {
	if value, ok := ir.IntValue(e); ok {
		return ir.NewInt(value, ir.Int64)
	}
	if e == nil || e.Type().Kind != ir.Integer {
		return nil
	}
	switch e := ir.Bare(e).(type) {
	case *ir.Ref:
		if value := valueOf(e.Var); value != nil {
			return ir.NewConvert(value, ir.Int64)
		}
	case *ir.Convert:
		return Arithmetic(e.X, valueOf)
	case *ir.Binary:
		x, y := Arithmetic(e.X, valueOf), Arithmetic(e.Y, valueOf)
		if x != nil && y != nil && e.Op <= ir.Div && !ir.MayDivideByZero(e) {
			return ir.NewBinary(e.Op, x, y)
		}
	}
	return nil
}
