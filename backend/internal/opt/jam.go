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
// Every cell gets its values in the original order, so no bit changes.

const (
	// The copies together may have this many pointers, reals that outlive an iteration, and operations.
	jammedPointers, jammedReals, jammedOperations = 12, 13, 40
	// usualJam is for an outer loop whose count is not known.
	usualJam = 4
)

// nest is a loop around a loop of one block.
type nest struct {
	outer, inner *survey
	// path is the blocks of an outer iteration that runs the inner loop, which it does if the tests hold.
	path  []*ssa.Block
	tests []test
	// trips counts the inner loop's iterations. They must not reach across any of the strides between two columns.
	trips   *ssa.Value
	columns []walk
	// updatesVector is set if each copy stores to the same cells.
	updatesVector bool
}

type test struct {
	cond  *ssa.Value
	holds bool
}

// walk is an address in a nest, with its steps in the two loops.
type walk struct{ address, across, along poly }

func (o *optimizer) jamLoops() {
	if !o.Pipeline {
		return
	}
	o.FindLoops()
	type plan struct {
		*nest
		trips  *ssa.Value
		factor int64
	}
	var plans []plan
	for _, l := range o.Loops {
		if len(l.Blocks) > 1 || l.Header.Source == nil || l.IsCold() || !isAloneInOuter(l) {
			continue
		}
		n := &nest{outer: surveyOf(l.Outer), inner: surveyOf(l)}
		if !n.inner.endsAtLatch() || !n.findPath() || !n.keepsDependences() {
			continue
		}
		trips := o.tripCount(n.outer)
		n.trips = o.tripCount(n.inner)
		if trips == nil || n.trips == nil || !n.isFixed(n.trips) {
			continue
		}
		if factor := n.factor(trips); factor > 1 && !o.isReadAfter(n.outer) {
			plans = append(plans, plan{n, trips, factor})
		}
	}
	for _, p := range plans {
		o.jam(p.nest, p.trips, p.factor)
	}
	if plans != nil {
		o.number()
		o.forward()
		o.hoist()
		o.removeIdleLoops() // what is left of a nest that runs only when its inner loop does not
	}
}

// isFixed reports whether v could be computed before the nest.
func (n *nest) isFixed(v *ssa.Value) bool {
	var within func(v *ssa.Value, depth int) bool
	within = func(v *ssa.Value, depth int) bool {
		return !n.outer.varies(v) || depth < maxExpansion && v.IsPure() && !v.MayTrap() && !v.MayRaise() &&
			!slices.ContainsFunc(v.Args, func(arg *ssa.Value) bool { return !within(arg, depth+1) })
	}
	return within(v, 0)
}

// findPath fails unless the outer loop only counts, and all its iterations take the same path.
func (n *nest) findPath() bool {
	for _, phi := range n.outer.Header.Phis() {
		if _, isInduction := n.outer.stepOf(phi); !isInduction {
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
			if next < 0 || b.Table != nil || !n.isFixed(b.Control) {
				return false
			}
			n.tests = append(n.tests, test{b.Control, next == 0})
		}
		b = b.Succs[next]
	}
	return false
}

func (n *nest) walkOf(v *ssa.Value) (w walk, ok bool) {
	w.address = n.outer.addressOf(v)
	start := w.address
	if n.inner.varies(v) {
		if start, w.along, ok = n.inner.linear(start); !ok {
			return w, false
		}
	}
	_, w.across, ok = n.outer.linear(start)
	varying, _ := w.along.partition(n.outer.varies)
	return w, ok && varying == nil
}

// clears reports whether a step is a constant that leaves one element behind.
func clears(step poly, v *ssa.Value) bool {
	n, isConstant := step.value()
	return isConstant && max(n, -n) >= v.Access.Size
}

// keepsDependences reports whether all that touches a stored cell does so in one iteration of either loop.
func (n *nest) keepsDependences() bool {
	if slices.ContainsFunc(n.outer.accesses, func(v *ssa.Value) bool { return v.Access.Volatile }) {
		return false
	}
	for _, store := range n.outer.writes {
		w, ok := n.walkOf(store)
		isInside := n.inner.varies(store)
		for _, v := range n.outer.accesses {
			ok = ok && (v.Access.InOtherObject(store.Access) ||
				v.SameForm(store) && n.inner.varies(v) == isInside && slices.Equal(n.outer.addressOf(v), w.address))
		}
		switch {
		case !ok || isInside && !clears(w.along, store) || !isInside && !clears(w.across, store):
			return false
		case isInside && w.across == nil:
			n.updatesVector = true
		case isInside:
			n.columns = append(n.columns, w)
		}
	}
	return true
}

// factor returns how many copies to jam, given the outer loop's count.
func (n *nest) factor(trips *ssa.Value) int64 {
	var shared, pointers, operations, sums int64
	reals := map[*ssa.Value]bool{}
	for _, v := range n.inner.Header.Values {
		switch _, occupancy := cyclesOf(v); {
		case occupancy > 1:
			return 1 // it does not wait for memory
		case v.Access != nil:
			if w, ok := n.walkOf(v); ok && w.across == nil {
				shared++
			} else {
				pointers++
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
	if shared+sums == 0 || sums == 0 && operations > 2*(shared+pointers) {
		return 1
	}
	most := min(jammedPointers/max(pointers, 1), jammedReals/max(int64(len(reals))+sums, 1))
	most = min(most, jammedOperations/max(operations+pointers, 1))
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

// isReadAfter reports whether anything outside a loop uses a value of it.
func (o *optimizer) isReadAfter(s *survey) bool {
	return slices.ContainsFunc(o.Blocks, func(b *ssa.Block) bool {
		reads := func(v *ssa.Value) bool { return slices.ContainsFunc(v.Args, s.varies) }
		return !s.Holds(b) && (b.Control != nil && s.varies(b.Control) || slices.ContainsFunc(b.Values, reads))
	})
}

// jam puts the jammed nest before the original, which starts where that has stopped.
func (o *optimizer) jam(n *nest, trips *ssa.Value, factor int64) {
	outer, b, rest := n.outer, o.at(n.outer.Preheader), o.NewBlock()
	entry := slices.Index(outer.Header.Preds, outer.Preheader)
	b.Block.Succs = nil
	outer.Header.Preds[entry] = rest
	rest.Succs = []*ssa.Block{outer.Header}
	outer.Preheader = rest
	groups := b.With(ssa.DivU, trips, factor)
	for _, t := range append(n.conditions(b), test{groups, true}) {
		next := o.NewBlock()
		if t.holds {
			b.Branch(t.cond, next, rest)
		} else {
			b.Branch(t.cond, rest, next)
		}
		b.Block = next
	}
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
	if trips.Op == ssa.Const && trips.Aux%factor == 0 {
		n.inner.Header.Source, outer.Header.Source = nil, nil // the jammed loop is the one to report on
	}
}

// conditions computes, before the nest, what must hold for the jammed one to run.
func (n *nest) conditions(b *ssa.Builder) (tests []test) {
	c := copies{}
	for _, t := range n.tests {
		tests = append(tests, test{c.recompute(b, n.outer, t.cond), t.holds})
	}
	for _, w := range n.columns {
		along, _ := w.along.value()
		across, length := compute(b, w.across), b.With(ssa.Mul, c.recompute(b, n.outer, n.trips), max(along, -along))
		tests = append(tests, test{b.Op(ssa.Le, length, b.Max(across, b.Op(ssa.Sub, b.Int(0), across))), true})
	}
	return tests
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

func (n *nest) emitInner(b *ssa.Builder, all []copies) {
	header, body, next := n.inner.Header, b.NewBlock(), b.NewBlock()
	b.Jump(body)
	b.Block = body
	for _, phi := range header.Phis() {
		step, isInduction := n.inner.stepOf(phi)
		varying, _ := step.partition(n.outer.varies)
		isShared := isInduction && varying == nil && n.isFixed(phi.From(n.inner.Preheader))
		for i, c := range all {
			c[phi] = all[0][phi]
			if i == 0 || !isShared {
				c[phi] = b.NewPhi(body, phi.Type)
			}
		}
	}
	// Copies that are independent go side by side, so that no load follows another's store.
	values := header.Values[len(header.Phis()):]
	together := len(all)
	if n.updatesVector {
		together = 1
	}
	for group := range slices.Chunk(all, together) {
		for _, v := range values {
			for _, c := range group {
				c.emit(b, v)
			}
		}
	}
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
	b.Block = next
}
