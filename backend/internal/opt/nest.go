package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file finds what must hold for the iterations of an outer loop to overlap, and writes the tests of it.
// The accesses that move together form a region. A region that is stored to must stay within its own column in
// each iteration, or else be one vector that all of them update. Two regions must never meet.
//
//	for j
//	    T = A(L,J)                          A(L,J) and A(K+1:N,J) span no more than a column
//	    for i from K+1 to N          =>     A(K+1:N,K) lies outside all those columns
//	        A(I,J) += T*A(I,K)

// maxRegionPairs bounds the tests before one nest.
const maxRegionPairs = 8

// nest is a loop around a loop of one block, and perhaps around other inner loops.
type nest struct {
	outer, inner *survey
	// loops holds the inner loops whose counts are the same in each outer iteration.
	loops map[*ssa.Loop]counted
	// path is the blocks of an outer iteration that runs the inner loop, which it does if the tests hold.
	path  []*ssa.Block
	tests []test

	regions map[*ssa.Value]*region
	ordered []*region
	// pairs must never meet. Each of cells is a load that the inner loop repeats, and a store that must miss it.
	pairs [][2]*region
	cells [][2]walk
	// updatesVector is set if each outer iteration stores to the same cells.
	updatesVector bool
	// hasRecurrence is set if the inner loop passes values down a column.
	hasRecurrence bool
	// jammed is the new inner loop, once it has been made.
	jammed *ssa.SourceLoop
}

type counted struct {
	*survey
	trips *ssa.Value
}

type test struct {
	cond  *ssa.Value
	holds bool
}

// walk is an access in a nest: its first address, its steps in the two loops, and its inner loop's count or nil.
type walk struct {
	start, across, along poly
	trips                *ssa.Value
	size                 int64
}

// region is walks through one array with one step in the outer loop.
type region struct {
	walks    []walk
	isColumn bool
	parts    []*ssa.Object
}

// part returns what stands for the memory of the region in the i-th of some outer iterations. r may be nil.
func (r *region) part(i int) *ssa.Object {
	if r == nil {
		return nil
	}
	if !r.isColumn {
		i = 0
	}
	for len(r.parts) <= i {
		r.parts = append(r.parts, &ssa.Object{Name: "region"})
	}
	return r.parts[i]
}

// nestAround returns nil unless the outer loop has no calls, and holds only inner loops.
func (o *optimizer) nestAround(l *ssa.Loop) *nest {
	n := &nest{outer: surveyOf(l.Outer), loops: map[*ssa.Loop]counted{}}
	isDeep := func(b *ssa.Block) bool { return b.Loop.Depth > l.Depth }
	isVolatile := func(v *ssa.Value) bool { return v.Access.Volatile }
	if n.outer.hasCalls || !n.outer.endsAtLatch() || slices.ContainsFunc(n.outer.Blocks, isDeep) ||
		slices.ContainsFunc(n.outer.accesses, isVolatile) {
		return nil
	}
	for _, b := range n.outer.Blocks {
		if b.Loop != l.Outer && b.Loop.Header == b {
			if s := surveyOf(b.Loop); s.endsAtLatch() {
				n.loops[b.Loop] = counted{s, o.tripCount(s)}
			}
		}
	}
	n.outer.presumeSteady(n.outer.canRunEarly)
	for loop, c := range n.loops {
		if c.trips == nil || n.outer.varies(c.trips) {
			delete(n.loops, loop)
		}
	}
	if n.inner = n.loops[l].survey; n.inner == nil {
		return nil
	}
	n.inner.presumeSteady(func(*ssa.Value) bool { return true })
	return n
}

// presumeSteady takes for fixed the admitted values that are so unless a store hits a load of a fixed address.
func (s *survey) presumeSteady(admits func(*ssa.Value) bool) {
	s.steady = map[*ssa.Value]bool{}
	for _, b := range s.Blocks {
		for _, v := range b.Values {
			isUnwritten := v.Op == ssa.Load && !slices.ContainsFunc(s.writes, v.SameCell)
			if (isUnwritten || v.IsPure()) && !slices.ContainsFunc(v.Args, s.varies) && admits(v) {
				s.steady[v] = true
			}
		}
	}
}

// canRunEarly reports whether v is harmless before the loop, and is no load of a real, which no test would need.
func (s *survey) canRunEarly(v *ssa.Value) bool {
	isSafe := v.Op != ssa.Load || v.Type == ssa.Int && (cannotFault(v) || s.alwaysRuns(v.Block) && !s.mayGoAstray(v))
	return isSafe && !v.MayTrap() && !v.MayRaise()
}

// mayGoAstray reports whether the address of a load may come from a cell that the iteration has just stored to.
// Before the loop, that cell may hold anything.
func (s *survey) mayGoAstray(load *ssa.Value) bool {
	for i, v := range s.accesses[:slices.Index(s.accesses, load)] {
		changes := func(w *ssa.Value) bool { return w.Writes() && w.MayOverlap(v) }
		if s.computes(load.Args[0]) && s.steady[v] && slices.ContainsFunc(s.accesses[:i], changes) {
			return true
		}
	}
	return false
}

func (n *nest) isInner(v *ssa.Value) bool { return v.Block == n.inner.Header }

func (n *nest) walkOf(v *ssa.Value) (w walk, ok bool) {
	w.start, w.size = n.outer.addressOf(v), v.Access.Size
	if v.Block.Loop != n.outer.Loop {
		loop := n.loops[v.Block.Loop]
		if w.trips = loop.trips; w.trips == nil {
			return w, false
		}
		if w.start, w.along, ok = loop.linear(w.start); !ok {
			return w, false
		}
	}
	w.start, w.across, ok = n.outer.linear(n.outer.expandFactors(w.start))
	varying, _ := w.along.partition(n.outer.varies)
	return w, ok && varying == nil
}

// keepsDependences reports whether tests can show that the accesses which move pass none that they conflict with.
func (n *nest) keepsDependences(moves func(*ssa.Value) bool) bool {
	n.regions, n.ordered, n.pairs, n.cells = map[*ssa.Value]*region{}, nil, nil, nil
	n.updatesVector, n.hasRecurrence = false, false
	for _, store := range n.outer.writes {
		for _, v := range n.outer.accesses {
			if v.Access.InOtherObject(store.Access) || !moves(v) && !moves(store) && !n.outer.steady[v] {
				continue
			}
			a, b := n.regionOf(store), n.regionOf(v)
			if a == nil || b == nil || a == b && !n.mayShare(a, store, v) {
				return false
			}
			n.keepApart(a, b)
		}
	}
	return len(n.pairs)+len(n.cells) <= maxRegionPairs
}

// keepApart asks for a test of two regions, if they are two.
func (n *nest) keepApart(a, b *region) {
	if a != b && !slices.Contains(n.pairs, [2]*region{a, b}) && !slices.Contains(n.pairs, [2]*region{b, a}) {
		n.pairs = append(n.pairs, [2]*region{a, b})
	}
}

// regionOf returns nil for an access that has no regular walk.
func (n *nest) regionOf(v *ssa.Value) *region {
	if known := n.regions[v]; known != nil {
		return known
	}
	w, ok := n.walkOf(v)
	if !ok {
		return nil
	}
	i := slices.IndexFunc(n.ordered, func(r *region) bool { return r.walks[0].isBeside(w) })
	if i < 0 {
		i = len(n.ordered)
		n.ordered = append(n.ordered, &region{})
	}
	n.regions[v] = n.ordered[i]
	n.ordered[i].include(w)
	return n.ordered[i]
}

// sharesArrayWith reports whether two walks differ in subscripts alone, which are scaled.
func (w walk) sharesArrayWith(other walk) bool {
	isPointer := func(t term) bool { return t.factors[0] != nil && max(t.scale, -t.scale) == 1 }
	return !slices.ContainsFunc(w.start.plus(-1, other.start), isPointer)
}

// isBeside guesses whether two walks go through one array in step. A wrong guess makes a test fail.
func (w walk) isBeside(other walk) bool {
	const fewColumns, fewElements = 4, 128
	distance := w.start.plus(-1, other.start)
	if !slices.Equal(w.across, other.across) || !w.sharesArrayWith(other) {
		return false
	}
	bytes, isConstant := distance.value()
	step, isFixed := w.across.value()
	return !isConstant || !isFixed || max(bytes, -bytes) <= max(fewColumns*max(step, -step), fewElements)
}

// include widens a walk of the region to hold w, or else adds that.
func (r *region) include(w walk) {
	for i, old := range r.walks {
		gap, isConstant := w.start.plus(-1, old.start).value()
		if isConstant && old.trips == w.trips && slices.Equal(old.along, w.along) {
			r.walks[i].start = old.start.plus(1, constant(min(gap, 0)))
			r.walks[i].size = max(old.size, gap+w.size) - min(gap, 0)
			return
		}
	}
	r.walks = append(r.walks, w)
}

// mayShare reports whether a store and another access can be in one region.
// In a shared vector, they must touch a cell in one inner iteration or never.
func (n *nest) mayShare(r *region, store, v *ssa.Value) bool {
	stored, _ := n.walkOf(store)
	w, _ := n.walkOf(v)
	distance, isInside := w.start.plus(-1, stored.start), n.isInner(store) && n.isInner(v)
	if w.across == nil && !isInside || w.across != nil && isNextColumn(distance, w.across) {
		return false
	}
	r.isColumn = w.across != nil
	if !isInside {
		return true
	}
	n.updatesVector = n.updatesVector || !r.isColumn
	if n.inner.steady[v] {
		n.cells = append(n.cells, [2]walk{w, stored})
		return true
	}
	gap, isConstant := distance.value()
	step, isFixed := stored.along.value()
	if across, ok := w.across.value(); ok && r.isColumn && max(across, -across) <= max(step, -step) {
		return false // the inner loop runs along a row
	}
	isSameOrApart := gap == 0 && v.SameForm(store) || gap >= stored.size || gap <= -w.size
	isCarried := max(stored.size, gap+w.size)-min(gap, 0) > max(step, -step)
	n.hasRecurrence = n.hasRecurrence || isCarried
	isInStep := isConstant && isFixed && step != 0 && slices.Equal(w.along, stored.along)
	return isInStep && isSameOrApart && (!isCarried || r.isColumn)
}

// isNextColumn reports whether a distance is seen to lead into another outer iteration's column.
func isNextColumn(distance, across poly) bool {
	bytes, isConstant := distance.value()
	if step, isFixed := across.value(); isFixed {
		return isConstant && max(bytes, -bytes) >= max(step, -step)
	}
	_, isAfter := distance.plus(-1, across).value()
	_, isBefore := distance.plus(1, across).value()
	return isAfter || isBefore
}

// interval is the addresses from low up to, but not including, high.
type interval struct{ low, high *ssa.Value }

// tester writes tests before a nest. Each goes on in a new block if it holds.
type tester struct {
	*nest
	*ssa.Builder
	known     copies
	otherwise *ssa.Block
	// factors gathers the bits of what is multiplied, to show that no product overflows.
	factors *ssa.Value
}

// emitTests leaves the builder in the block that runs if the outer loop's trips iterations may overlap.
func (n *nest) emitTests(b *ssa.Builder, trips *ssa.Value, otherwise *ssa.Block) {
	t := &tester{nest: n, Builder: b, known: copies{}, otherwise: otherwise, factors: b.Int(0)}
	for _, decided := range n.tests {
		t.require(test{t.known.recompute(b, n.outer, decided.cond), decided.holds})
	}
	all, first, whole := b.Int(1), map[*region]interval{}, map[*region]interval{}
	for _, r := range n.ordered {
		first[r] = t.intervalOf(r.walks...)
		whole[r] = t.swept(first[r], r.walks[0].across, trips)
		if r.isColumn {
			all = t.both(all, b.Op(ssa.LeU, b.Op(ssa.Sub, first[r].high, first[r].low), t.magnitude(r.walks[0].across)))
		}
	}
	for _, pair := range n.pairs {
		all = t.both(all, t.areApart(whole[pair[0]], whole[pair[1]]))
	}
	for _, pair := range n.cells {
		all = t.both(all, t.areApart(t.intervalOf(pair[0]), t.intervalOf(pair[1])))
	}
	if !all.IsInt(1) {
		t.require(test{t.both(all, b.With(ssa.Eq, b.With(ssa.ShrU, t.factors, 31), 0)), true})
	}
}

func (t *tester) require(wanted test) {
	next := t.NewBlock()
	if wanted.holds {
		t.Branch(wanted.cond, next, t.otherwise)
	} else {
		t.Branch(wanted.cond, t.otherwise, next)
	}
	t.Block = next
}

func (t *tester) both(x, y *ssa.Value) *ssa.Value {
	if x.IsInt(1) {
		return y
	}
	return t.Op(ssa.And, x, y)
}

func (t *tester) areApart(x, y interval) *ssa.Value {
	return t.Op(ssa.Or, t.Op(ssa.Le, x.high, y.low), t.Op(ssa.Le, y.high, x.low))
}

// value computes a sum whose factors the outer loop may hold.
func (t *tester) value(p poly) *ssa.Value {
	p = slices.Clone(p)
	for i := range p {
		for k, v := range p[i].factors {
			if v != nil {
				p[i].factors[k] = t.known.recompute(t.Builder, t.outer, v)
			}
		}
	}
	return compute(t.Builder, p)
}

func (t *tester) magnitude(p poly) *ssa.Value {
	v := t.value(p)
	return t.Max(v, t.Op(ssa.Sub, t.Int(0), v))
}

// intervalOf returns what some walks cover in the first outer iteration.
func (t *tester) intervalOf(walks ...walk) (all interval) {
	for i, w := range walks {
		one := interval{t.value(w.start), t.value(w.start.plus(1, constant(w.size)))}
		if w.along != nil {
			one = t.swept(one, w.along, t.known.recompute(t.Builder, t.outer, w.trips))
		}
		if i > 0 {
			one = interval{t.Min(all.low, one.low), t.Max(all.high, one.high)}
		}
		all = one
	}
	return all
}

// swept returns what an interval covers as it takes a step in each of some iterations.
func (t *tester) swept(first interval, step poly, trips *ssa.Value) interval {
	if step == nil {
		return first
	}
	t.factors = t.Op(ssa.Or, t.Op(ssa.Or, t.factors, trips), t.magnitude(step))
	length := t.Op(ssa.Mul, t.With(ssa.Sub, trips, 1), t.value(step))
	back, forth := t.Min(length, t.Int(0)), t.Max(length, t.Int(0))
	if n, isFixed := step.value(); isFixed && n > 0 {
		back, forth = t.Int(0), length
	} else if isFixed {
		back, forth = length, t.Int(0)
	}
	return interval{t.Op(ssa.Add, first.low, back), t.Op(ssa.Add, first.high, forth)}
}
