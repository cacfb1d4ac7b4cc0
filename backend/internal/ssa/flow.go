package ssa

import "slices"

// Loop is a natural loop. Its header has two predecessors: the Preheader, which
// has no other successor, and the Latch.
type Loop struct {
	Header, Preheader, Latch *Block
	// Blocks includes those of inner loops, in reverse postorder.
	Blocks    []*Block
	Outer     *Loop
	Depth     int
	Innermost bool
}

// MaxCounterStep bounds the step of the variable that ends a counted loop, so that unrolling can fold it into offsets.
const MaxCounterStep = 1024

// RealsHeldInCrowd is how many fixed reals an inner loop keeps in registers, if it has too many to keep them all.
const RealsHeldInCrowd = 12

// Holds reports whether b, which may be nil, is inside the loop.
func (l *Loop) Holds(b *Block) bool {
	if b == nil {
		return false
	}
	inner := b.Loop
	for inner != nil && inner.Depth > l.Depth {
		inner = inner.Outer
	}
	return inner == l
}

// Exits calls visit on each edge that leaves the loop.
func (l *Loop) Exits(visit func(from, to *Block)) {
	for _, b := range l.Blocks {
		for _, succ := range b.Succs {
			if !l.Holds(succ) {
				visit(b, succ)
			}
		}
	}
}

// Depth returns the number of loops around b, which may be nil.
func (b *Block) Depth() int {
	if b == nil || b.Loop == nil {
		return 0
	}
	return b.Loop.Depth
}

// Order puts the blocks in reverse postorder, and drops those that cannot be
// reached. Blocks that first visits come late in the order.
func (f *Func) Order(first func(b *Block, visit func(*Block))) {
	seen, order := make([]bool, f.blocks), make([]*Block, 0, len(f.Blocks))
	var visit func(*Block)
	visit = func(b *Block) {
		if seen[b.ID] {
			return
		}
		if seen[b.ID] = true; first != nil {
			first(b, visit)
		}
		for _, succ := range slices.Backward(b.Succs) {
			visit(succ)
		}
		order = append(order, b)
	}
	visit(f.Blocks[0])
	for _, b := range f.Blocks {
		for _, succ := range b.Succs {
			if !seen[b.ID] && seen[succ.ID] {
				succ.DropPred(b)
			}
		}
	}
	slices.Reverse(order)
	f.Blocks = order
}

// FindDominators orders the blocks and builds their dominator tree (Cooper,
// Harvey and Kennedy, "A simple, fast dominance algorithm", 2001).
func (f *Func) FindDominators() {
	f.Order(nil)
	for i, b := range f.Blocks {
		b.Idom, b.Children, b.enter = nil, b.Children[:0], i
	}
	entry := f.Blocks[0]
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks[1:] {
			var idom *Block
			for _, p := range b.Preds {
				if p.Idom != nil || p == entry {
					idom = meet(idom, p)
				}
			}
			b.Idom, changed = idom, changed || idom != b.Idom
		}
	}
	for _, b := range f.Blocks[1:] {
		b.Idom.Children = append(b.Idom.Children, b)
	}
	entry.number(0)
}

func meet(a, b *Block) *Block {
	for a != nil && a != b {
		if a.enter > b.enter {
			a = a.Idom
		} else {
			b = b.Idom
		}
	}
	return b
}

func (b *Block) number(next int) int {
	b.enter, next = next, next+1
	for _, child := range b.Children {
		next = child.number(next)
	}
	b.exit = next
	return next
}

// Dominates reports whether every path to other passes b. A nil b dominates all.
func (b *Block) Dominates(other *Block) bool {
	return b == nil || b.enter <= other.enter && other.enter < b.exit
}

// Preorder returns the blocks with each before those that it dominates.
func (f *Func) Preorder() []*Block {
	order := make([]*Block, len(f.Blocks))
	for _, b := range f.Blocks {
		order[b.enter] = b
	}
	return order
}

// FindLoops gives each loop a preheader and one latch, and finds the dominators too.
func (f *Func) FindLoops() {
	if f.FindDominators(); f.shapeLoops() {
		f.FindDominators()
	}
	f.Loops = nil
	for _, b := range f.Blocks {
		b.Loop = nil
	}
	for _, header := range slices.Backward(f.Blocks) {
		if i := slices.IndexFunc(header.Preds, header.Dominates); i >= 0 {
			l := &Loop{Header: header, Latch: header.Preds[i], Preheader: header.Preds[1-i], Innermost: true}
			header.Loop, f.Loops = l, append(f.Loops, l)
			l.claim(l.Latch)
		}
	}
	for _, l := range slices.Backward(f.Loops) {
		l.Depth = 1
		if l.Outer != nil {
			l.Depth = l.Outer.Depth + 1
		}
	}
	for _, b := range f.Blocks {
		for l := b.Loop; l != nil; l = l.Outer {
			l.Blocks = append(l.Blocks, b)
		}
	}
}

func (f *Func) shapeLoops() (changed bool) {
	// The edges are sorted first, since new blocks have no place in the dominator tree.
	type edges struct {
		header         *Block
		entering, back []*Block
	}
	var loops []edges
	for _, b := range f.Blocks {
		if slices.ContainsFunc(b.Preds, b.Dominates) {
			back := slices.DeleteFunc(slices.Clone(b.Preds), func(p *Block) bool { return !b.Dominates(p) })
			loops = append(loops, edges{b, slices.DeleteFunc(slices.Clone(b.Preds), b.Dominates), back})
		}
	}
	for _, l := range loops {
		if len(l.entering) > 1 || len(l.entering[0].Succs) > 1 {
			f.Funnel(l.entering, l.header)
			changed = true
		}
		if len(l.back) > 1 {
			f.Funnel(l.back, l.header)
			changed = true
		}
	}
	return changed
}

// claim adds b to the loop, and all that leads to b from the header.
func (l *Loop) claim(b *Block) {
	if b.Loop == nil {
		b.Loop = l
		for _, p := range b.Preds {
			l.claim(p)
		}
		return
	}
	inner := b.Loop
	for inner.Outer != nil {
		inner = inner.Outer
	}
	if inner != l {
		inner.Outer, l.Innermost = l, false
		l.claim(inner.Preheader)
	}
}

// IsCold reports whether a loop is to be kept small.
func (l *Loop) IsCold() bool { return l.Header.Source != nil && l.Header.Source.IsCold }
