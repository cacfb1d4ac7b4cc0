package transform

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file keeps a loop off threads whose stacks its iterations would overflow.

// workerStack is the most that an iteration may put on the stack. However much the main
// thread has, a worker gets only 2 MB under ulimit -s unlimited.
const workerStack = 1 << 20

// frames is the stack that some code takes: a number of bytes, and sizes that only the run tells.
type frames struct {
	fixed   int64
	varying []ir.Expr
	// unknown is an array whose size cannot be told from outside, if there is one.
	unknown *ir.Var
	// static lists the big variables of callees that stay off the stack.
	static []*ir.Var
}

// fitsStack adds the test that an iteration fits a worker's stack. It fails if no test can show that.
func (t *team) fitsStack() bool {
	n := t.n
	need := n.framesOf(n.loop.Body, ir.LocalsOf(n.loop.Body), n.routine, func(v *ir.Var) ir.Expr {
		if size := ir.NewRef(v); n.facts.IsInvariant(size) {
			return size
		}
		return nil
	})
	shared := slices.DeleteFunc(slices.Clone(need.static), func(v *ir.Var) bool {
		return slices.ContainsFunc(n.facts.Private, func(p deps.Private) bool {
			return n.program.SameStorage(p.Var, v)
		})
	})
	switch {
	case len(shared) > 0:
		const why = " is too big for a thread's stack, so the calls of its routine may have to take turns"
		n.refuse(shared[0], shared[0].Name+why, "SAVE it")
		return false
	case need.unknown != nil:
		message := need.unknown.Name +
			" is on the stack with a size that cannot be told before the loop, and a thread's stack is small"
		n.refuse(need.unknown, message, "allocate it, or give it a size that the loop does not change")
		return false
	case need.fixed > workerStack:
		message := fmt.Sprintf("an iteration puts %d KB on the stack, and a thread's stack may be smaller",
			need.fixed>>10)
		n.refuse(nil, message, "allocate the big local arrays")
		return false
	}
	var bytes ir.Expr
	for _, size := range need.varying {
		bytes = sumOf(bytes, size)
	}
	if bytes != nil {
		t.tests = append(t.tests, build.Compare(ir.Le, bytes, workerStack-need.fixed))
	}
	return true
}

// framesOf adds up the locals of some code of a routine and the frames of its deepest call.
// valueOf spells a variable of the routine for use before the loop, or returns nil.
func (u *unit) framesOf(body []ir.Stmt, locals []*ir.Var, r *ir.Routine, valueOf func(*ir.Var) ir.Expr) (need frames) {
	for _, v := range locals {
		if v.Storage == nil || v.Storage.Class != ir.Automatic || v.OnHeap || v.Optional {
			continue
		}
		if u.program.StaticBySize(r, v) {
			if ir.CountUses(body, v) > 0 {
				need.static = append(need.static, v)
			}
			continue
		}
		need.fixed += v.Type.Size
		if v.Type.Kind != ir.Array || v.Type.Size > 0 {
			continue
		}
		if size := sizeOutside(v.Type, valueOf); size != nil {
			need.varying = append(need.varying, size)
		} else if u.program.FileOf(r).Language == ir.C { // gfortran puts such an array on the heap, short of -Ofast
			need.unknown = v
		}
	}
	var deepest int64
	ir.WalkExprs(body, func(e ir.Expr) bool {
		if call, ok := e.(*ir.Call); ok {
			for _, callee := range u.program.Callees(call) {
				inner := u.framesOfCall(call, callee, valueOf)
				deepest = max(deepest, inner.fixed)
				need.addUnfixed(inner)
			}
		}
		return true
	})
	need.fixed += deepest
	return need
}

func (f *frames) addUnfixed(other frames) {
	for _, size := range other.varying {
		if !slices.ContainsFunc(f.varying, func(known ir.Expr) bool { return ir.Same(known, size) }) {
			f.varying = append(f.varying, size)
		}
	}
	f.static = ir.AppendNew(f.static, other.static...)
	if other.unknown != nil {
		f.unknown = other.unknown
	}
}

func (u *unit) framesOfCall(call *ir.Call, callee *ir.Routine, valueOf func(*ir.Var) ir.Expr) frames {
	if known, ok := u.fixedFrames[callee]; ok {
		return known
	}
	u.fixedFrames[callee] = frames{} // for a recursive call
	assigned, asked := ir.AssignedVars(callee.Body), false
	need := u.framesOf(callee.Body, callee.Vars, callee, func(v *ir.Var) ir.Expr {
		asked = true
		i := slices.Index(callee.Params, v)
		if i < 0 || v.Reachable || slices.Contains(assigned, v) {
			return nil
		}
		return valueOutside(call.Args[i], valueOf)
	})
	if u.fixedFrames[callee] = need; asked {
		delete(u.fixedFrames, callee)
	}
	return need
}

// sizeOutside returns the bytes of an array in the terms of valueOf, or nil.
func sizeOutside(t *ir.Type, valueOf func(*ir.Var) ir.Expr) ir.Expr {
	flat := &ir.Type{Kind: ir.Array, Elem: t.Element()}
	for ; t.Kind == ir.Array; t = t.Elem {
		for _, d := range t.Dims {
			d = ir.Dim{Lower: valueOutside(d.Lower, valueOf), Upper: valueOutside(d.Upper, valueOf)}
			if d.Lower == nil || d.Upper == nil {
				return nil
			}
			flat.Dims = append(flat.Dims, d)
		}
	}
	return bytesOf(flat)
}

// valueOutside returns integer arithmetic on variables in the terms of valueOf, or nil.
func valueOutside(e ir.Expr, valueOf func(*ir.Var) ir.Expr) ir.Expr {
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
		return valueOutside(e.X, valueOf)
	case *ir.Binary:
		x, y := valueOutside(e.X, valueOf), valueOutside(e.Y, valueOf)
		if x != nil && y != nil && e.Op <= ir.Div && !ir.MayDivideByZero(e) {
			return ir.NewBinary(e.Op, x, y)
		}
	}
	return nil
}
