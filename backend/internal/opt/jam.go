package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file unrolls an outer loop and jams the copies of its inner loop, which then share their loads and stores
// (Carr and Kennedy, "Improving the ratio of memory operations to floating-point operations in loops", 1994).
//
//	for j                               for j in steps of 3
//	    for i                    =>         for i
//	        A(i) += B(i,j)*C(j)                 A(i) = A(i) + B(i,j)*C(j) + B(i,j+1)*C(j+1) + B(i,j+2)*C(j+2)
//	                                    the original nest, for what is left of j
//
// Every cell gets its values in the original order, so no bit changes. nest.go has the tests that show it.

const (
	// The copies together may have this many pointers, reals that outlive an iteration, and operations.
	jammedPointers, jammedReals, jammedOperations = 12, 13, 48
	// usualJam is for an outer loop whose count is not known.
	usualJam = 4
)

// jamming is a nest that is to be jammed, by copies of its outer loop or through a queue.
type jamming struct {
	*nest
	trips    *ssa.Value
	factor   int64
	isQueued bool
}

func (o *optimizer) jamLoops() {
	if !o.Pipeline {
		return
	}
	// Where a whole outer loop has gone, the one around it may be jammed in turn.
	if whole := o.jamEach(func(*ssa.Loop) bool { return true }); whole != nil {
		o.jamEach(func(l *ssa.Loop) bool { return slices.Contains(whole, l.Header.Source) })
	}
}

// jamEach returns the new loops that do all the work of an outer loop.
func (o *optimizer) jamEach(isWanted func(*ssa.Loop) bool) (whole []*ssa.SourceLoop) {
	o.FindLoops()
	var plans []jamming
	for _, l := range o.Loops {
		if !isWanted(l) {
			continue
		}
		p := o.planJam(l)
		if p.factor < 2 {
			continue
		}
		if i := slices.IndexFunc(plans, func(other jamming) bool { return other.outer.Loop == l.Outer }); i < 0 {
			plans = append(plans, p)
		} else if isMainLoop(l, plans[i].inner.Loop) {
			plans[i] = p
		}
	}
	for _, p := range plans {
		if p.isQueued {
			o.queue(p.nest, p.trips, p.factor)
		} else {
			o.jam(p.nest, p.trips, p.factor)
		}
		if !p.isQueued && p.trips.IsInt(p.factor) {
			whole = append(whole, p.jammed)
		}
	}
	if plans != nil {
		o.promote()
		o.number()
		o.forward()
		o.hoist()
		o.removeIdleLoops() // what is left of a nest that runs only when its inner loop does not
	}
	return whole
}

// isMainLoop guesses whether l does more of the work than another inner loop of its nest:
// it is the one that has been unrolled, or else the one whose iterations are independent.
func isMainLoop(l, other *ssa.Loop) bool {
	if more := len(surveyOf(l).writes) - len(surveyOf(other).writes); more != 0 {
		return more > 0
	}
	return l.Header.Source.Lanes() == 0 && other.Header.Source.Lanes() != 0
}

// planJam gives no factor to a loop that cannot be jammed.
func (o *optimizer) planJam(l *ssa.Loop) jamming {
	if len(l.Blocks) > 1 || l.Header.Source == nil || l.IsCold() || l.Header.IsFallback || l.Outer == nil {
		return jamming{}
	}
	n := o.nestAround(l)
	if n == nil {
		return jamming{}
	}
	trips := o.tripCount(surveyOf(l.Outer))
	if trips == nil {
		return jamming{}
	}
	factor, everything := n.factor(trips), func(*ssa.Value) bool { return true }
	switch {
	case factor < 2:
	case isAloneInOuter(l) && n.findPath() && n.keepsDependences(everything) && !o.isReadAfter(n.outer):
		return jamming{n, trips, factor, false}
	case o.canQueue(n):
		return jamming{n, trips, min(factor, usualJam), true}
	}
	return jamming{}
}

// findPath fails unless the outer loop only counts, and all its iterations take the same path.
func (n *nest) findPath() bool {
	for _, phi := range n.outer.Header.Phis() {
		step, isInduction := n.outer.stepOf(phi)
		if presumed, _ := step.partition(n.outer.computes); !isInduction || presumed != nil {
			return false
		}
	}
	for b := n.outer.Header; !slices.Contains(n.path, b); {
		n.path = append(n.path, b)
		if b == n.outer.Latch {
			return slices.Contains(n.path, n.inner.Header)
		}
		next := 0
		switch {
		case b == n.inner.Header:
			next = 1 - slices.Index(b.Succs, b)
		case b.Control != nil:
			next = slices.IndexFunc(b.Succs, func(succ *ssa.Block) bool { return succ.Dominates(n.inner.Header) })
			if next < 0 || b.Table != nil || n.outer.varies(b.Control) {
				return false
			}
			n.tests = append(n.tests, test{b.Control, next == 0})
		}
		b = b.Succs[next]
	}
	return false
}

// factor returns how many copies to jam, given the outer loop's count.
func (n *nest) factor(trips *ssa.Value) int64 {
	var shared, references, operations, sums int64
	reals, streams := map[*ssa.Value]bool{}, []poly(nil)
	for _, v := range n.inner.Header.Values {
		switch _, occupancy := cyclesOf(v); {
		case n.inner.steady[v]:
			continue
		case occupancy > 1:
			return 1 // it does not wait for memory
		case v.Access != nil && n.isShared(v):
			shared++
		case v.Access != nil:
			references++
			sums += truth(slices.ContainsFunc(n.inner.writes, func(w *ssa.Value) bool {
				return n.inner.feedsNextIteration(w, v)
			}))
			address, _ := n.outer.addressOf(v).split()
			if !slices.ContainsFunc(streams, func(other poly) bool { return slices.Equal(other, address) }) {
				streams = append(streams, address)
			}
		case v.Op == ssa.Phi && v.Type.IsFloat():
			sums++
		case v.Type.IsFloat():
			operations++
		}
		for _, arg := range v.Args {
			isOwn := arg.Op != ssa.Load || n.outer.varies(arg.Args[0])
			if v.Op != ssa.Phi && arg.Type.IsFloat() && n.outer.varies(arg) && !n.inner.varies(arg) && isOwn {
				reals[arg] = true
			}
		}
	}
	if shared+sums == 0 || sums == 0 && operations > 2*(shared+references) {
		return 1
	}
	most := min(jammedPointers/max(int64(len(streams)), 1), jammedReals/max(int64(len(reals))+sums, 1))
	most = min(most, jammedOperations/max(operations+references, 1))
	if trips.Op == ssa.Const {
		for factor := min(most, trips.Aux); factor > 1 && (factor == trips.Aux || 2*factor >= most); factor-- {
			if trips.Aux%factor == 0 {
				return factor
			}
		}
		return min(most, trips.Aux)
	}
	if bound := n.outer.mostOf(n.outer.expand(trips, 0), maxChoices); 0 < bound && bound <= usualJam {
		return 1 // these are the edges of tiles
	}
	return min(most, usualJam)
}

// isShared reports whether an access of the inner loop is the same in each outer iteration.
func (n *nest) isShared(v *ssa.Value) bool {
	w, ok := n.walkOf(v)
	return ok && w.across == nil
}

// isReadAfter reports whether anything outside a loop uses a value of it.
func (o *optimizer) isReadAfter(s *survey) bool {
	return slices.ContainsFunc(o.Blocks, func(b *ssa.Block) bool {
		reads := func(v *ssa.Value) bool { return slices.ContainsFunc(v.Args, s.computes) }
		return !s.Holds(b) && (b.Control != nil && s.computes(b.Control) || slices.ContainsFunc(b.Values, reads))
	})
}

// jam puts the jammed nest before the original, which starts where that has stopped.
func (o *optimizer) jam(n *nest, trips *ssa.Value, factor int64) {
	outer := n.outer
	b, rest := o.openPreheader(outer.Loop)
	entry := slices.Index(outer.Header.Preds, rest)
	groups := b.With(ssa.DivU, trips, factor)
	(&tester{Builder: b, otherwise: rest}).require(test{groups, true})
	n.emitTests(b, trips, rest)
	mayRun := len(b.Block.Preds) > 0
	done := b.With(ssa.Mul, groups, factor)
	if groups.IsInt(1) {
		n.emitCopies(b, b.Int(0), factor)
	} else {
		top, end := o.NewBlock(), o.NewBlock()
		b.Jump(top)
		b.Block = top
		first := o.NewPhi(top, ssa.Int)
		n.emitCopies(b, first, factor)
		next := b.With(ssa.Add, first, factor)
		b.Branch(b.Op(ssa.Ne, next, done), top, end)
		fillPhi(first, b.Block, next, b.Int(0))
		b.Block = end
	}
	finished, starts := o.NewBlock(), map[*ssa.Value]*ssa.Value{}
	for _, phi := range outer.Header.Phis() {
		starts[phi] = outer.after(b, phi, phi.Args[entry], done)
	}
	b.Branch(b.Op(ssa.Ne, trips, done), rest, finished)
	for _, phi := range outer.Header.Phis() {
		phi.Args[entry] = fillPhi(o.NewPhi(rest, ssa.Int), b.Block, starts[phi], phi.Args[entry])
	}
	exit := exitAtLatch(outer.Loop)
	for _, phi := range exit.Phis() {
		phi.Args = append(phi.Args, phi.From(outer.Latch))
	}
	finished.Link(exit)
	if mayRun && trips.Op == ssa.Const && trips.Aux%factor == 0 {
		n.inner.Header.Source, outer.Header.Source = nil, nil // the jammed loop is the one to report on
	}
}

// emitCopies writes some iterations of the outer loop, from the one numbered first, with one inner loop for all.
func (n *nest) emitCopies(b *ssa.Builder, first *ssa.Value, factor int64) {
	all := make([]copies, factor)
	for i := range all {
		all[i] = copies{}
		for _, phi := range n.outer.Header.Phis() {
			all[i][phi] = n.outer.after(b, phi, phi.From(n.outer.Preheader), b.With(ssa.Add, first, int64(i)))
		}
	}
	for k, block := range n.path {
		if block == n.inner.Header {
			n.emitInner(b, all)
			continue
		}
		for _, c := range all {
			for _, v := range block.Values {
				if v.Op != ssa.Phi {
					c.emit(b, v)
				} else if k > 0 {
					c[v] = c.of(v.From(n.path[k-1]))
				}
			}
		}
	}
}

// emitInner writes one loop that does the work of the inner loop for some outer iterations, given the values of each.
func (n *nest) emitInner(b *ssa.Builder, all []copies) {
	header, body, next := n.inner.Header, b.NewBlock(), b.NewBlock()
	var values []*ssa.Value
	for _, v := range header.Values[len(header.Phis()):] {
		if !n.inner.steady[v] {
			values = append(values, v)
			continue
		}
		for _, c := range all {
			c.emit(b, v)
		}
	}
	b.Jump(body)
	b.Block = body
	for _, phi := range header.Phis() {
		step, isInduction := n.inner.stepOf(phi)
		varying, _ := step.partition(n.outer.varies)
		isShared := isInduction && varying == nil && !n.outer.varies(phi.From(n.inner.Preheader))
		for i, c := range all {
			c[phi] = all[0][phi]
			if i == 0 || !isShared {
				c[phi] = b.NewPhi(body, phi.Type)
			}
		}
	}
	n.emitBodies(b, all, values)
	if header.Succs[0] == header {
		b.Branch(all[0].of(header.Control), body, next)
	} else {
		b.Branch(all[0].of(header.Control), next, body)
	}
	for _, c := range slices.Backward(all) {
		for _, phi := range header.Phis() {
			fillPhi(c[phi], body, c.of(phi.From(header)), c.of(phi.From(n.inner.Preheader)))
		}
	}
	declareIndependent(body, header.Source)
	if n.jammed = body.Source; n.hasRecurrence {
		n.jammed.Lanes = func() int64 { return 1 }
	}
	b.Block = next
}

// emitBodies copies the values of one inner iteration. A shared cell is loaded once, and stored once.
func (n *nest) emitBodies(b *ssa.Builder, all []copies, values []*ssa.Value) {
	held := map[*ssa.Value]*ssa.Value{}
	emit := func(i int, v *ssa.Value) {
		cell := n.sharedCell(v)
		switch c := all[i]; {
		case v.Op == ssa.Load && held[cell] != nil:
			c[v] = held[cell]
		case cell == nil || v.Op == ssa.Load || i == len(all)-1:
			if made := c.emit(b, v); v.Access != nil {
				made.Access.Part, made.Access.Scope = n.regions[v].part(i), n.inner.Header.Source
			}
		}
		if cell != nil {
			held[cell] = all[i].of(v.Held())
		}
	}
	// Copies that are independent go side by side, so that no load follows another's store.
	together := len(all)
	if n.updatesVector {
		together = 1
	}
	for first := 0; first < len(all); first += together {
		for _, v := range values {
			for i := range together {
				emit(first+i, v)
			}
		}
	}
}

// sharedCell returns the first access to the cell of v if all outer iterations have that cell, and otherwise nil.
func (n *nest) sharedCell(v *ssa.Value) *ssa.Value {
	if v.Access == nil || !n.isShared(v) {
		return nil
	}
	own, _ := n.walkOf(v)
	return n.inner.accesses[slices.IndexFunc(n.inner.accesses, func(other *ssa.Value) bool {
		w, ok := n.walkOf(other)
		return ok && w.across == nil && other.SameForm(v) && slices.Equal(w.start, own.start) &&
			slices.Equal(w.along, own.along)
	})]
}
