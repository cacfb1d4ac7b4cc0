package fuse

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file weighs the memory traffic that fusion saves against the work that there is besides.

const (
	// transferCost is the operations that fit in the time that one element takes to or from memory.
	transferCost = 4
	// vectorGain is how much faster vector code runs than its operations say.
	vectorGain = 4
	// leastSaving is the part of the run's time that is worth a second copy of its text.
	leastSaving = 0.15
)

// estimate returns the time of the stages as separate sweeps, for each element.
func (f *fusion) estimate() (time float64) {
	for _, s := range f.stages {
		time += transferCost*f.transfers(s.touches) + f.arithmetic(s)
	}
	return time
}

// pays reports whether one sweep of all the stages is enough faster than the original.
func (f *fusion) pays(before float64) bool {
	after := transferCost * f.transfers(f.facts.Touches)
	for _, s := range f.stages {
		after += f.arithmetic(s)
	}
	if f.Eager {
		return after < before || len(f.Recomputed) > 0
	}
	return after <= (1-leastSaving)*before
}

// transfers counts the big arrays that some touches load. One that they store counts twice, as its lines come and go.
func (f *fusion) transfers(touches []*deps.Touch) (count float64) {
	var loaded, stored []int
	for _, touch := range touches {
		if touch.Rank == f.rank && f.bufferOf(touch) == nil {
			loaded = ir.AppendNew(loaded, touch.Storage)
			if touch.Write {
				stored = ir.AppendNew(stored, touch.Storage)
			}
		}
	}
	return float64(len(loaded) + len(stored))
}

func (f *fusion) arithmetic(s *stage) float64 {
	switch {
	case !f.isMain(s):
		return 0
	case f.isVectorCode(s.body):
		return f.operations(s.body) / vectorGain
	}
	return f.operations(s.body)
}

// isVectorCode reports whether a body can have vectors, in its own loops or once those are unrolled.
func (f *fusion) isVectorCode(list []ir.Stmt) bool {
	return f.IsVectorCode(withoutLoops(list))
}

func withoutLoops(list []ir.Stmt) []ir.Stmt {
	return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if loop, ok := s.(*ir.Loop); ok {
			return withoutLoops(loop.Body), true
		}
		return nil, false
	})
}

// operations estimates the work for one element.
func (f *fusion) operations(list []ir.Stmt) float64 {
	count := f.Operations(withoutLoops(list))
	// A compiler takes the products in subscripts out of the inner loop.
	ir.WalkExprs(list, func(e ir.Expr) bool {
		if product, ok := e.(*ir.Binary); ok && product.Op == ir.Mul && product.T.Kind == ir.Integer {
			count--
		}
		return true
	})
	ir.Walk(list, func(s ir.Stmt) bool {
		if ir.IsLoop(s) {
			count += float64(repeats(s)-1) * f.operations(ir.BodyOf(s))
		}
		return true
	})
	return max(count, 1)
}

// repeats returns the trips of a loop over the points of a stencil, or a guess.
func repeats(s ir.Stmt) int64 {
	const guess, most = 4, 32
	if loop, ok := s.(*ir.Loop); ok {
		lo, fixedLo := ir.IntValue(loop.Lo)
		hi, fixedHi := ir.IntValue(loop.Hi)
		if fixedLo && fixedHi && 0 <= hi-lo && hi-lo < most {
			return hi - lo + 1
		}
	}
	return guess
}

// staysInCache reports whether the declared size of an array that the run sweeps leaves no traffic to save.
func (f *fusion) staysInCache() bool {
	return !f.Eager && slices.ContainsFunc(f.facts.Touches, func(t *deps.Touch) bool {
		if t.Rank != f.rank || !t.Write || t.Var == nil || t.Var.Type.Kind != ir.Array {
			return false
		}
		const arraysInRun = 8
		size := t.Var.Type.Size
		return t.Var.Storage.Class != ir.Reference && 0 < size && size*arraysInRun <= f.Machine.L2
	})
}

// isStreaming reports whether a stage passes over its big arrays once. A matrix product comes back to them many times,
// and has more to gain from a new order of its own.
func (f *fusion) isStreaming(s *stage) bool {
	return !slices.ContainsFunc(s.touches, func(t *deps.Touch) bool { return t.Rank == f.rank && t.Repeats })
}
