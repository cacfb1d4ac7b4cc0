package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file jams an inner loop whose outer loop has branches or other loops too. The inner loop is put off:
// its operands join a queue, and a full queue runs as one loop.
//
//	for j                                   for j
//	    T = A(L,J); ...                         T = A(L,J); ...
//	    if T /= 0                    =>         if T /= 0
//	        for i                                   queue T and the address of column j
//	            A(I,J) += T*X(I)                    if there are 4: for i: load X(I), and update all 4 columns
//	                                        update each column that is left in the queue
//
// The original inner loop stays in its place, and runs if the tests of nest.go fail.

const (
	// maxOperands bounds the values of one entry.
	maxOperands = 6
	// An inner loop of under fewestQueuedTrips gains less than the queue costs.
	fewestQueuedTrips = 4
)

// queue is a list in the frame.
type queue struct {
	*nest
	operands []*ssa.Value
	entries  *ssa.Value
	// end is the address of the next entry, or 0 if the tests have failed.
	end variable
}

// operands returns what the inner loop takes from each outer iteration.
func (n *nest) operands() (list []*ssa.Value) {
	for _, v := range n.inner.Header.Values {
		for _, arg := range v.Args {
			if n.outer.varies(arg) && !n.isInner(arg) && !slices.Contains(list, arg) {
				list = append(list, arg)
			}
		}
	}
	return list
}

func (o *optimizer) canQueue(n *nest) bool {
	most := n.inner.mostOf(n.inner.expand(n.loops[n.inner.Loop].trips, 0), maxChoices)
	isShort := 0 < most && most < fewestQueuedTrips
	return !isShort && len(n.operands()) <= maxOperands && n.keepsDependences(n.isInner) && n.isLastInColumn() &&
		!o.isReadAfter(n.inner)
}

// isLastInColumn reports whether the inner loop may wait for the rest of its outer iteration.
// The tests keep it from other regions and other iterations, but not from its own column.
func (n *nest) isLastInColumn() bool {
	later := []*ssa.Block{exitAtLatch(n.inner.Loop)}
	for i := 0; i < len(later); i++ {
		for _, succ := range later[i].Succs {
			if later[i] != n.outer.Latch && !slices.Contains(later, succ) {
				later = append(later, succ)
			}
		}
	}
	for _, v := range n.outer.accesses {
		conflicts := func(w *ssa.Value) bool {
			return (v.Writes() || w.Writes()) && !v.Access.InOtherObject(w.Access) && n.regions[v] == n.regions[w]
		}
		// A jump may lead back to the inner loop itself.
		if slices.Contains(later, v.Block) && slices.ContainsFunc(n.inner.accesses, conflicts) {
			return false
		}
	}
	return true
}

func (q *queue) entrySize() int64 { return 8 * int64(max(len(q.operands), 1)) }

func (q *queue) slotFor(v *ssa.Value) *ssa.Access {
	if v.Type == ssa.Single {
		return &ssa.Access{Size: 4, Object: q.entries.Object}
	}
	return &ssa.Access{Size: 8, Object: q.entries.Object}
}

// take returns the operands of the entry at an address.
func (q *queue) take(b *ssa.Builder, entry *ssa.Value) copies {
	c := copies{}
	for i, v := range q.operands {
		c[v] = b.Load(v.Type, entry, 8*int64(i), q.slotFor(v))
	}
	return c
}

func (o *optimizer) queue(n *nest, trips *ssa.Value, factor int64) {
	q := &queue{nest: n, operands: n.operands(), end: o.newVariable()}
	q.entries = o.Addr(&ssa.Object{Name: "queue", Size: factor * q.entrySize(), Align: 8})
	n.tests = nil

	b, start := o.openPreheader(n.outer.Loop)
	q.end.set(b, b.Int(0))
	t := &tester{Builder: b, otherwise: start}
	t.require(test{b.Op(ssa.Le, b.Int(factor), trips), true})
	innerTrips := copies{}.recompute(b, n.outer, n.loops[n.inner.Loop].trips)
	t.require(test{b.Op(ssa.Le, b.Int(fewestQueuedTrips), innerTrips), true})
	n.emitTests(b, trips, start)
	q.end.set(b, q.entries)
	b.Jump(start)

	b, original := o.openPreheader(n.inner.Loop)
	q.emitEntry(b, original, o.Funnel([]*ssa.Block{n.inner.Header}, exitAtLatch(n.inner.Loop)), factor)
	q.emitRest(o.detach(o.Funnel([]*ssa.Block{n.outer.Latch}, exitAtLatch(n.outer.Loop))))
}

// emitEntry adds an entry in place of the inner loop, and runs the queue if that fills it.
func (q *queue) emitEntry(b *ssa.Builder, original, done *ssa.Block, factor int64) {
	entry, adding, full := q.end.get(b), b.NewBlock(), b.NewBlock()
	b.Branch(entry, adding, original)
	b.Block = adding
	for i, v := range q.operands {
		b.Store(entry, 8*int64(i), v, q.slotFor(v))
	}
	next := b.With(ssa.Add, entry, q.entrySize())
	q.end.set(b, next)
	b.Branch(b.Op(ssa.Eq, next, b.With(ssa.Add, q.entries, factor*q.entrySize())), full, done)
	b.Block = full
	all := make([]copies, factor)
	for i := range all {
		all[i] = q.take(b, b.With(ssa.Add, q.entries, int64(i)*q.entrySize()))
	}
	q.emitInner(b, all)
	q.end.set(b, q.entries)
	b.Jump(done)
}

// emitRest runs the entries that are left, one by one.
func (q *queue) emitRest(b *ssa.Builder, done *ssa.Block) {
	end, top := q.end.get(b), b.NewBlock()
	b.Branch(b.Op(ssa.LtU, q.entries, end), top, done)
	b.Block = top
	entry := b.NewPhi(top, ssa.Int)
	c := q.take(b, entry)
	for _, v := range q.inner.Header.Values {
		for _, arg := range v.Args {
			if !q.isInner(arg) {
				c.recompute(b, q.outer, arg)
			}
		}
	}
	q.emitInner(b, []copies{c})
	next := b.With(ssa.Add, entry, q.entrySize())
	b.Branch(b.Op(ssa.Ne, next, end), top, done)
	fillPhi(entry, b.Block, next, q.entries)
}
