package omp

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/stack"
)

// This file makes the memory that a version adds optional, and keeps it within a cap.
// Where an allocation fails the version gives up before it has changed anything, and the original loop runs.

const (
	// teamBytes is what the copies of all threads may take together, unless two copies are more.
	teamBytes = 32 << 20
	// largestTeam is more threads than any machine is expected to have.
	largestTeam = 1024
)

func isOnHeap(v *ir.Var) bool { return v.OnHeap }

// withCopies returns what each thread of a team runs: body, with its own locals, if all the threads could get theirs.
func (t *team) withCopies(locals []*ir.Var, body []ir.Stmt) []ir.Stmt {
	if !slices.ContainsFunc(locals, isOnHeap) {
		return build.Scoped(locals, body)
	}
	ok := t.MayFail()
	return build.Allocating(locals, func(succeeded ir.Expr) []ir.Stmt {
		giveUp := &ir.OpenMP{Construct: "atomic write", Body: []ir.Stmt{build.Assign(ok, ir.NewBool(false))}}
		agree := append(build.When(ir.NewNot(succeeded), []ir.Stmt{giveUp}), &ir.OpenMP{Construct: "barrier"})
		return append(agree, build.When(ir.NewRef(ok), body)...)
	})
}

// affordable returns how many of the given threads may have the team's copies, or nil if any number may.
func (t *team) affordable(threads ir.Expr) ir.Expr {
	var bytes ir.Expr
	for _, v := range t.copies {
		if v.OnHeap && !slices.Contains(t.growing.copies, v) {
			bytes = build.SumOf(bytes, build.BytesOf(v.Type))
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

// ProbeHeap returns the check that a nest which allocates as it goes will find the memory: that of
// the arrays in shared, and for each thread that of the arrays in own.
func ProbeHeap(shared, own []*ir.Type) func(ok *ir.Var) []ir.Stmt {
	return func(ok *ir.Var) (code []ir.Stmt) {
		var bytes, each ir.Expr
		for _, t := range shared {
			bytes = build.SumOf(bytes, build.BytesOf(t))
		}
		for _, t := range own {
			each = build.SumOf(each, build.BytesOf(t))
		}
		var locals []*ir.Var
		if each != nil {
			threads := ir.NewTemporary("nthreads", ir.Int32)
			locals = []*ir.Var{threads}
			code = []ir.Stmt{&ir.CountThreads{Var: threads}}
			bytes = build.SumOf(bytes, build.Times(each, ir.NewConvert(ir.NewRef(threads), ir.Int64)))
		}
		room := build.OnHeap("room", build.ArrayOf(&ir.Type{Kind: ir.Integer, Size: 1, Align: 1}, bytes))
		probe := build.Allocating([]*ir.Var{room}, func(succeeded ir.Expr) []ir.Stmt {
			return []ir.Stmt{build.Assign(ok, succeeded)}
		})
		return build.Scoped(locals, append(code, probe...))
	}
}

// fitsStack adds the test that an iteration fits a worker's stack. It fails if no test can show that.
func (t *team) fitsStack() bool {
	n := t.n
	need := n.Stack.FramesOf(n.Loop.Body, ir.LocalsOf(n.Loop.Body), n.Routine, func(v *ir.Var) ir.Expr {
		if size := ir.NewRef(v); n.Facts.IsInvariant(size) {
			return size
		}
		return nil
	})
	shared := slices.DeleteFunc(slices.Clone(need.Static), func(v *ir.Var) bool {
		return slices.ContainsFunc(n.Facts.Private, func(p deps.Private) bool {
			return n.Program.SameStorage(p.Var, v)
		})
	})
	switch {
	case len(shared) > 0:
		const why = " is too big for a thread's stack, so the calls of its routine may have to take turns"
		n.Refuse(shared[0], shared[0].Name+why, "SAVE it")
		return false
	case need.Unknown != nil:
		message := need.Unknown.Name +
			" is on the stack with a size that cannot be told before the loop, and a thread's stack is small"
		n.Refuse(need.Unknown, message, "allocate it, or give it a size that the loop does not change")
		return false
	case need.Unbounded != nil && n.Routine.Setting(n.Loop, ir.ConcurrentCalls) == nil:
		name := need.Unbounded.Name
		n.Refuse(nil, "nothing bounds the depth of the recursion in "+name+", and a thread's stack is small",
			"give "+name+" a depth argument that it counts to a constant; or, if it never takes 1 MB of stack, "+
				"assert that the loop's calls are concurrent")
		return false
	case need.Fixed > stack.WorkerBytes:
		message := fmt.Sprintf("an iteration puts %d KB on the stack, and a thread's stack may be smaller",
			need.Fixed>>10)
		n.Refuse(nil, message, "allocate the big local arrays")
		return false
	}
	var bytes ir.Expr
	for _, size := range need.Varying {
		bytes = build.SumOf(bytes, size)
	}
	if bytes != nil {
		t.Tests = append(t.Tests, build.Compare(ir.Le, bytes, stack.WorkerBytes-need.Fixed))
	}
	return true
}
