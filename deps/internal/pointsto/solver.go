package pointsto

import "slices"

// This file propagates sets of places along constraints until nothing changes. Each place
// crosses each constraint once (Pearce, Kelly and Hankin, "Online cycle detection and difference
// propagation for pointer analysis", 2003), and a set has a limit, so the work is linear.

// node is the set of places that a value may point to. A nil node is a value that is no pointer.
type node struct {
	places []*place
	// done counts the places that the uses have seen.
	done int
	uses []use
}

// use is a constraint: what follows from each place that a node may point to.
type use func(*place)

type solver struct {
	// unknown stands for all the exposed blocks, and fromOutside is a node that holds just that.
	unknown     *place
	fromOutside *node
	interned    map[place]*place
	waiting     []*node
	// maxPlaces is the size past which a set lets its further places escape, and has unknown in their stead.
	maxPlaces int
	steps     int
	// onEscape is told of each block that escapes.
	onEscape func(*block)
}

// maxCells is the number of ranges that one block tells apart.
const maxCells = 200

func newSolver(maxPlaces int, onEscape func(*block)) *solver {
	s := &solver{interned: map[place]*place{}, maxPlaces: maxPlaces, onEscape: onEscape}
	s.unknown = &place{block: &block{isExposed: true, hasEscaped: true}}
	s.fromOutside = &node{}
	s.add(s.fromOutside, s.unknown)
	return s
}

func (s *solver) intern(p place) *place {
	if p.block == s.unknown.block {
		return s.unknown
	}
	known := s.interned[p]
	if known == nil {
		known = new(p)
		s.interned[p] = known
	}
	return known
}

// pointerTo returns a node for the start of a block.
func (s *solver) pointerTo(b *block) *node {
	n := &node{}
	s.add(n, s.intern(place{block: b}))
	return n
}

func (s *solver) add(n *node, p *place) {
	s.steps++
	switch {
	case slices.Contains(n.places, p):
	case len(n.places) >= s.maxPlaces && p != s.unknown:
		s.escapeBlock(p.block)
		s.add(n, s.unknown)
	default:
		if n.done == len(n.places) {
			s.waiting = append(s.waiting, n)
		}
		n.places = append(n.places, p)
	}
}

// forEach applies a use to all the places that a node has or will have.
func (s *solver) forEach(n *node, u use) {
	if n == nil {
		return
	}
	n.uses = append(n.uses, u)
	for _, p := range n.places[:n.done] {
		u(p)
	}
}

// propagate passes on the new places of one node. It reports whether there was any.
func (s *solver) propagate() bool {
	if len(s.waiting) == 0 {
		return false
	}
	n := s.waiting[0]
	s.waiting = s.waiting[1:]
	for n.done < len(n.places) {
		p := n.places[n.done]
		n.done++
		for _, u := range n.uses {
			u(p)
		}
	}
	return true
}

func (s *solver) flow(from, to *node) {
	if from != nil && from != to {
		s.forEach(from, func(p *place) { s.add(to, p) })
	}
}

// either returns a node for a value that is one of two.
func (s *solver) either(a, b *node) *node {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	}
	both := &node{}
	s.flow(a, both)
	s.flow(b, both)
	return both
}

func (s *solver) moved(from *node, m move) *node {
	if from == nil || m == (move{}) {
		return from
	}
	to := &node{}
	s.forEach(from, func(p *place) {
		p.block.isRecast = p.block.isRecast || m.leavesArray && p.width > 0
		s.add(to, s.intern(m.applied(*p)))
	})
	return to
}

// load returns what an access of some size may find at an address.
func (s *solver) load(address *node, size int64) *node {
	if address == nil {
		return nil
	}
	value := &node{}
	s.forEach(address, func(p *place) {
		if p == s.unknown {
			s.add(value, p)
		} else {
			s.flow(s.readCell(p.block, p.covering(size)), value)
		}
	})
	return value
}

func (s *solver) store(address *node, size int64, value *node) {
	s.storeAs(false, address, size, value)
}

func (s *solver) storeAs(isFresh bool, address *node, size int64, value *node) {
	if value == nil {
		return
	}
	s.forEach(value, func(p *place) { p.block.isStored = true })
	s.forEach(address, func(p *place) {
		if p == s.unknown {
			s.escape(value)
		} else {
			s.flow(value, s.writtenCell(p.block, cell{bytes: p.covering(size), isFresh: isFresh}))
		}
	})
}

func (s *solver) readCell(b *block, at bytes) *node {
	return s.cellIn(&b.read, cell{bytes: at}, b.written, func(own, written *node) { s.flow(written, own) })
}

func (s *solver) writtenCell(b *block, at cell) *node {
	return s.cellIn(&b.written, at, b.read, s.flow)
}

// cellIn returns the node of a cell in a list. A new one is connected to each of others that it meets.
func (s *solver) cellIn(cells *[]cell, at cell, others []cell, connect func(own, other *node)) *node {
	find := func() int {
		return slices.IndexFunc(*cells, func(c cell) bool { return c.bytes == at.bytes && c.isFresh == at.isFresh })
	}
	i := find()
	if i < 0 && len(*cells) >= maxCells {
		at = cell{bytes: allBytes}
		i = find()
	}
	if i >= 0 {
		return (*cells)[i].node
	}
	at.node = &node{}
	*cells = append(*cells, at)
	for _, other := range others {
		if other.meets(at.bytes) {
			connect(at.node, other.node)
		}
	}
	return at.node
}

// escape hands a value to code out of sight.
func (s *solver) escape(value *node) {
	s.forEach(value, func(p *place) { s.escapeBlock(p.block) })
}

// expose lets such code keep a pointer through which it touches numbers only.
func (s *solver) expose(value *node) {
	s.forEach(value, func(p *place) { p.block.isExposed = true })
}

func (s *solver) escapeBlock(b *block) {
	if b.hasEscaped {
		return
	}
	b.hasEscaped = true
	b.isExposed = true
	s.add(s.writtenCell(b, cell{bytes: allBytes}), s.unknown)
	s.escape(s.readCell(b, allBytes))
	s.onEscape(b)
}
