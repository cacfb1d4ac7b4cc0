package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file makes the memory that a version adds optional, and keeps it within a cap.
// Where an allocation fails the version gives up before it has changed anything, and the original loop runs.

const (
	// teamBytes is what the copies of all threads may take together, unless two copies are more.
	teamBytes = 32 << 20
	// largestTeam is more threads than any machine is expected to have.
	largestTeam = 1024
)

// onHeap returns a temporary array that a block allocates.
func onHeap(hint string, t *ir.Type) *ir.Var {
	v := ir.NewTemporary(hint, t)
	v.OnHeap = true
	return v
}

func isOnHeap(v *ir.Var) bool { return v.OnHeap }

// allocating returns a block that allocates those of locals that are on the heap, and body for it given the test that
// it could.
func allocating(locals []*ir.Var, body func(succeeded ir.Expr) []ir.Stmt) []ir.Stmt {
	status := ir.NewTemporary("istat", ir.Int32)
	code := body(build.Compare(ir.Eq, ir.NewRef(status), 0))
	return []ir.Stmt{&ir.Block{Locals: append(slices.Clip(locals), status), Status: status, Body: code}}
}

// withArrays runs body with arrays from the heap, or else clears ok.
func withArrays(ok *ir.Var, arrays []*ir.Var, body []ir.Stmt) []ir.Stmt {
	return allocating(arrays, func(succeeded ir.Expr) []ir.Stmt {
		return append([]ir.Stmt{build.Assign(ok, succeeded)}, build.When(ir.NewRef(ok), body)...)
	})
}

// withCopies returns what each thread of a team runs: body, with its own locals, if all the threads could get theirs.
func (t *team) withCopies(locals []*ir.Var, body []ir.Stmt) []ir.Stmt {
	if !slices.ContainsFunc(locals, isOnHeap) {
		return build.Scoped(locals, body)
	}
	ok := t.mayFail()
	return allocating(locals, func(succeeded ir.Expr) []ir.Stmt {
		giveUp := &ir.OpenMP{Construct: "atomic write", Body: []ir.Stmt{build.Assign(ok, ir.NewBool(false))}}
		agree := append(build.When(ir.NewNot(succeeded), []ir.Stmt{giveUp}), &ir.OpenMP{Construct: "barrier"})
		return append(agree, build.When(ir.NewRef(ok), body)...)
	})
}

// affordable returns how many of the given threads may have the team's copies, or nil if any number may.
func (t *team) affordable(threads ir.Expr) ir.Expr {
	var bytes ir.Expr
	for _, v := range t.copies {
		if v.OnHeap {
			bytes = sumOf(bytes, bytesOf(v.Type))
		}
	}
	if fixed, ok := ir.Literal(bytes); bytes == nil || ok && fixed*largestTeam <= teamBytes {
		return nil
	}
	two := ir.NewInt(2, ir.Int32)
	if fixed, ok := ir.Literal(bytes); ok {
		return ir.NewIntrinsic("min", threads, ir.NewInt(max(teamBytes/fixed, 2), ir.Int32))
	}
	fit := ir.NewBinary(ir.Div, ir.NewInt(teamBytes, ir.Int64), ir.NewIntrinsic("max", bytes, ir.NewInt(1, ir.Int64)))
	return ir.NewIntrinsic("min", threads, ir.NewIntrinsic("max", ir.NewConvert(fit, ir.Int32), two))
}

func sumOf(sum, term ir.Expr) ir.Expr {
	if sum == nil {
		return term
	}
	return build.Plus(sum, term)
}

// bytesOf returns the size of a type, as a 64-bit integer.
func bytesOf(t *ir.Type) ir.Expr {
	fixed, varying := t.Element().Size, []ir.Expr(nil)
	for ; t.Kind == ir.Array; t = t.Elem {
		for _, d := range t.Dims {
			length := extentOf(d)
			if value, ok := ir.Literal(length); ok {
				fixed *= max(value, 0)
			} else {
				varying = append(varying, ir.NewConvert(length, ir.Int64))
			}
		}
	}
	bytes := ir.NewInt(fixed, ir.Int64)
	for _, length := range varying {
		bytes = build.Times(bytes, length)
	}
	return bytes
}

func extentOf(d ir.Dim) ir.Expr {
	t := d.Upper.Type()
	return ir.Offset(build.Minus(ir.NewConvert(d.Upper, t), ir.NewConvert(d.Lower, t)), 1)
}

// probeHeap returns the check that a nest which allocates as it goes will find the memory: that of
// the arrays in shared, and for each thread that of the arrays in own.
func probeHeap(shared, own []*ir.Type) func(ok *ir.Var) []ir.Stmt {
	return func(ok *ir.Var) (code []ir.Stmt) {
		var bytes, each ir.Expr
		for _, t := range shared {
			bytes = sumOf(bytes, bytesOf(t))
		}
		for _, t := range own {
			each = sumOf(each, bytesOf(t))
		}
		var locals []*ir.Var
		if each != nil {
			threads := ir.NewTemporary("nthreads", ir.Int32)
			locals, code = []*ir.Var{threads}, []ir.Stmt{&ir.CountThreads{Var: threads}}
			bytes = sumOf(bytes, build.Times(each, ir.NewConvert(ir.NewRef(threads), ir.Int64)))
		}
		room := onHeap("room", build.ArrayOf(&ir.Type{Kind: ir.Integer, Size: 1, Align: 1}, bytes))
		probe := allocating([]*ir.Var{room}, func(succeeded ir.Expr) []ir.Stmt {
			return []ir.Stmt{build.Assign(ok, succeeded)}
		})
		return build.Scoped(locals, append(code, probe...))
	}
}
