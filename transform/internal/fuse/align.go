package fuse

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// This file lines up the outer loops of the stages. Each is shifted by the distance of its dependences on the later
// ones, as in Manjikian and Abdelrahman ("Fusion of loops for parallelism and locality", 1997). A stage that only fills
// buffers may need several distances at once. It then runs ahead, and starts early in each strip of rows, so that
// strips overlap and need nothing from each other.
//
//	stage 1:  W(J) = ...                    window -1..1
//	stage 2:  B(J) = W(J-1) + W(J+1)        window  0..0

// window says that a stage runs its rows from J+first to J+last on behalf of row J of the fused loop.
type window struct{ first, last int64 }

func (w window) isWide() bool { return w.first < w.last }

// align gives each stage its window, or reports that the fused loop would carry a dependence.
func (f *fusion) align() bool {
	for i, s := range slices.Backward(f.stages) {
		var needed []window
		isExact := f.isOutput(s)
		for _, later := range f.stages[i+1:] {
			for a, b := range conflicts(f.facts, s, later) {
				distance := f.facts.Distance(a, b, s.levels[0], later.levels[0])
				if !distance.Bounded {
					return false
				}
				needed = append(needed, window{later.window.first + distance.Least, later.window.last + distance.Most})
				isExact = isExact || f.bufferOf(a) == nil
			}
		}
		s.window = window{}
		if len(needed) > 0 {
			s.window = needed[0]
		}
		for _, w := range needed {
			s.window = window{min(s.window.first, w.first), max(s.window.last, w.last)}
		}
		if isExact && s.window.isWide() {
			return false
		}
	}
	return slices.ContainsFunc(f.stages, f.isOutput)
}

// isOutput reports whether a stage stores something that outlasts the run, and so must run each row just once.
func (f *fusion) isOutput(s *stage) bool {
	return slices.ContainsFunc(s.touches, func(t *deps.Touch) bool { return t.Write && f.bufferOf(t) == nil })
}

// maxStreams is the most arrays that one inner loop can walk before it runs out of registers and prefetchers.
const maxStreams = 12

// group puts neighbouring stages in one loop at a level, and at the levels inside, where their iterations match.
func (f *fusion) group(stages []*stage, level int) {
	for len(stages) > 0 {
		n := 1
		for n < len(stages) && f.mayJoin(stages[:n], stages[n], level) {
			n++
		}
		f.loops++
		for _, s := range stages[:n] {
			s.groups = append(s.groups, f.loops)
		}
		if n > 1 || level+1 < len(stages[0].levels) {
			f.group(stages[:n], level+1)
		}
		stages = stages[n:]
	}
}

func (f *fusion) mayJoin(group []*stage, s *stage, level int) bool {
	first := group[0]
	if level >= len(s.levels) || level >= len(first.levels) || first.window != s.window {
		return false
	}
	if !f.equal(first.levels[level].Lo, s.levels[level].Lo) || !f.equal(first.levels[level].Hi, s.levels[level].Hi) ||
		!ir.SameScalar(first.levels[level].Index.Type, s.levels[level].Index.Type) {
		return false
	}
	var streams []int
	for _, member := range append(slices.Clip(group), s) {
		for _, touch := range member.touches {
			if touch.Rank == f.rank && f.bufferOf(touch) == nil {
				streams = ir.AppendNew(streams, touch.Storage)
			}
		}
	}
	isInnermost := func(s *stage) bool { return level == len(s.levels)-1 }
	if isInnermost(first) || isInnermost(s) {
		losesVectors := f.IsVectorCode(first.body) != f.IsVectorCode(s.body) || isInnermost(first) != isInnermost(s)
		if losesVectors || len(streams) > maxStreams {
			return false
		}
	}
	for _, member := range group {
		for a, b := range conflicts(f.facts, member, s) {
			if !f.facts.Distance(a, b, member.levels[level], s.levels[level]).Is(0) {
				return false
			}
		}
	}
	return true
}

func (f *fusion) equal(x, y ir.Expr) bool {
	difference, constant := f.facts.Difference(x, y)
	return constant && difference == 0
}

// isAtLeast reports whether x is known to be no less than y.
func (f *fusion) isAtLeast(x, y ir.Expr) bool {
	difference, constant := f.facts.Difference(x, y)
	return constant && difference >= 0
}

// interval is an inclusive range.
type interval struct{ lo, hi ir.Expr }

func (i interval) shifted(by int64) interval {
	return interval{ir.Offset(i.lo, by), ir.Offset(i.hi, by)}
}

// hull returns an interval that holds a, which is not empty, and b. It fails unless they are near at one end.
func (f *fusion) hull(a, b interval) (_ interval, ok bool) {
	const near = 64
	isNear := func(x, y ir.Expr) bool {
		difference, constant := f.facts.Difference(x, y)
		return constant && max(difference, -difference) <= near
	}
	b = interval{ir.NewConvert(b.lo, a.lo.Type()), ir.NewConvert(b.hi, a.lo.Type())}
	both := a
	switch {
	case f.isAtLeast(b.lo, a.lo) || f.isAtLeast(b.lo, a.hi):
	case f.isAtLeast(a.lo, b.lo):
		both.lo = b.lo
	default:
		both.lo = ir.NewIntrinsic("min", a.lo, b.lo)
	}
	switch {
	case f.isAtLeast(a.hi, b.hi) || f.isAtLeast(a.lo, b.hi):
	case f.isAtLeast(b.hi, a.hi):
		both.hi = b.hi
	default:
		both.hi = ir.NewIntrinsic("max", a.hi, b.hi)
	}
	return both, isNear(a.lo, b.lo) || isNear(a.hi, b.hi)
}
