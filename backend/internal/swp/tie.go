package swp

import "slices"

// This file deals with conditional moves, which have their old value and their result in one register.

// tie makes the old value of each conditional move one that nothing reads after it.
// The loop will be unrolled no more than mostUnroll times.
func (b *body) tie(mostUnroll int) {
	for _, isCarried := range []bool{false, true} {
		uses := b.uses()
		for _, n := range slices.Clone(b.nodes) {
			old := n.args[2]
			if !n.Op.IsTied || old.distance > 0 != isCarried {
				continue
			}
			if !b.overwrite(n, uses[old.node]) && !(old.distance <= mostUnroll && b.keepInPlace(n, uses[old.node])) {
				b.copyFor(use{n, 2})
				uses = b.uses()
			}
		}
	}
}

// overwrite lets n have the register of a value of its own iteration, if it can come after the other readers.
func (b *body) overwrite(n *node, readers []use) bool {
	old := n.args[2]
	isNeededLater := func(u use) bool {
		return u.user.index > n.index || u.user != n && u.user.Op.IsTied && u.user.args[2] == old
	}
	if old.node == nil || len(old.before) > 0 || slices.ContainsFunc(readers, isNeededLater) {
		return false
	}
	for _, u := range readers {
		if u.user != n {
			b.orders = append(b.orders, edge{from: u.user, to: n})
		}
	}
	return true
}

// keepInPlace lets a value that only conditional moves change, the first of which is n, stay in one
// register throughout. It fails if the wait for the value's readers would slow the loop.
func (b *body) keepInPlace(n *node, readers []use) bool {
	old := n.args[2]
	ways, first := old.distance, old.node
	if ways == 0 || ways&(ways-1) != 0 || ways != len(old.before) {
		return false
	}
	for first.Op.IsTied && first.args[2].node != nil && first.args[2].distance == 0 {
		first = first.args[2].node
	}
	isNeededLater := func(u use) bool { return u.distance() == ways && u.user.index > n.index }
	if first != n || slices.ContainsFunc(readers, isNeededLater) {
		return false
	}
	pace, count := b.pace(), len(b.orders)
	for _, u := range readers {
		if u.user != n {
			b.orders = append(b.orders, edge{from: u.user, to: n, distance: ways - u.distance()})
		}
	}
	if b.pace() > pace {
		b.orders = b.orders[:count]
		return false
	}
	n.isInPlace = true
	b.leastUnroll = max(b.leastUnroll, ways)
	return true
}

// rootOf returns the node whose register n must have.
func rootOf(n *node) *node {
	for n.Op.IsTied && !n.isInPlace {
		n = n.args[2].node
	}
	return n
}
