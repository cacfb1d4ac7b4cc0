package stack

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file keeps a loop off threads whose stacks its iterations would overflow.

// WorkerBytes is the most that an iteration may put on the stack. However much the main
// thread has, a worker gets only 2 MB under ulimit -s unlimited.
const WorkerBytes = 1 << 20

// Meter measures the stack that code takes, with the routines that it calls.
type Meter struct {
	program *deps.Program
	// fixedFrames holds the stack that a call takes, for the routines whose arguments have no say in it.
	fixedFrames map[*ir.Routine]Frames
	// depth counts the calls that are being measured.
	depth int
}

// NewMeter returns a meter for the routines of a program.
func NewMeter(program *deps.Program) *Meter {
	return &Meter{program: program, fixedFrames: map[*ir.Routine]Frames{}}
}

// Frames is the stack that some code takes: a number of bytes, and sizes that only the run tells.
type Frames struct {
	Fixed   int64
	Varying []ir.Expr
	// Unknown is an array whose size cannot be told from outside, if there is one.
	Unknown *ir.Var
	// Unbounded is a recursive routine whose depth cannot be told, if there is one.
	Unbounded *ir.Routine
	// Static lists the big variables of callees that stay off the stack.
	Static []*ir.Var
}

// FramesOf adds up the locals of some code of a routine and the frames of its deepest call.
// valueOf spells a variable of the routine for use before the loop, or returns nil.
func (u *Meter) FramesOf(body []ir.Stmt, locals []*ir.Var, r *ir.Routine, valueOf func(*ir.Var) ir.Expr) (need Frames) {
	for _, v := range locals {
		if v.Storage == nil || v.Storage.Class != ir.Automatic || v.OnHeap || v.Optional || v.Allocatable ||
			u.depth > 0 && r.Inherits(v) || u.depth == 0 && build.IsAutomaticInBlock(v) {
			continue
		}
		if u.program.StaticBySize(r, v) {
			if ir.CountUses(body, v) > 0 {
				need.Static = append(need.Static, v)
			}
			continue
		}
		need.Fixed += v.Type.Size
		if t := v.Type; t.Kind == ir.Character && t.Size == 0 && t.Len != nil && u.depth > 0 && v != r.Result {
			// Unlike an automatic array, an automatic string is on the stack.
			if length := build.Arithmetic(t.Len, valueOf); length != nil {
				need.Varying = append(need.Varying, length)
			}
		}
		if v.Type.Kind != ir.Array || v.Type.Size > 0 {
			continue
		}
		if size := sizeOutside(v.Type, valueOf); size != nil {
			need.Varying = append(need.Varying, size)
		} else if u.program.FileOf(r).Language == ir.C { // gfortran puts such an array on the heap, short of -Ofast
			need.Unknown = v
		}
	}
	var deepest int64
	ir.WalkExprs(body, func(e ir.Expr) bool {
		if call, ok := e.(*ir.Call); ok {
			for _, callee := range u.program.Entered(call) {
				inner := u.framesOfCall(call, callee, valueOf)
				isInside := slices.Contains(u.program.CycleOf(callee), r) && u.depth > 0
				if u.program.CallsItself(callee) && !isInside {
					u.addRecursion(&inner, call, callee, valueOf)
				}
				deepest = max(deepest, inner.Fixed)
				need.addUnfixed(inner)
			}
		}
		return true
	})
	need.Fixed += deepest
	return need
}

func (f *Frames) addUnfixed(other Frames) {
	for _, size := range other.Varying {
		if !slices.ContainsFunc(f.Varying, func(known ir.Expr) bool { return ir.Same(known, size) }) {
			f.Varying = append(f.Varying, size)
		}
	}
	f.Static = ir.AppendNew(f.Static, other.Static...)
	if other.Unbounded != nil {
		f.Unbounded = other.Unbounded
	}
	if other.Unknown != nil {
		f.Unknown = other.Unknown
	}
}

func (u *Meter) framesOfCall(call *ir.Call, callee *ir.Routine, valueOf func(*ir.Var) ir.Expr) Frames {
	if known, ok := u.fixedFrames[callee]; ok {
		return known
	}
	u.fixedFrames[callee] = Frames{} // for a recursive call
	u.depth++
	defer func() { u.depth-- }()
	assigned, asked := ir.AssignedVars(callee.Body), false
	need := u.FramesOf(callee.Body, callee.Vars, callee, func(v *ir.Var) ir.Expr {
		asked = true
		i := slices.Index(callee.Params, v)
		if i < 0 || u.program.Callees(call) == nil || v.Reachable || slices.Contains(assigned, v) {
			return nil
		}
		return build.Arithmetic(call.Args[i], valueOf)
	})
	u.fixedFrames[callee] = need
	if asked {
		delete(u.fixedFrames, callee)
	}
	return need
}

// sizeOutside returns the bytes of an array in the terms of valueOf, or nil.
func sizeOutside(t *ir.Type, valueOf func(*ir.Var) ir.Expr) ir.Expr {
	flat := &ir.Type{Kind: ir.Array, Elem: t.Element()}
	for ; t.Kind == ir.Array; t = t.Elem {
		for _, d := range t.Dims {
			d = ir.Dim{Lower: build.Arithmetic(d.Lower, valueOf), Upper: build.Arithmetic(d.Upper, valueOf)}
			if d.Lower == nil || d.Upper == nil {
				return nil
			}
			flat.Dims = append(flat.Dims, d)
		}
	}
	return build.BytesOf(flat)
}
