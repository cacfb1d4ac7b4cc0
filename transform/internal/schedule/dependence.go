package schedule

import (
	"slices"

	"github.com/restructure/restructure/polyhedral"
)

// edge is a dependence between two pieces, by their positions in a group.
type edge struct {
	polyhedral.Edge
	array *array
	// updates is set if both ends are the element that their statement updates.
	updates bool
	// anti is set if the source only reads, and overTemporary if the sink sets the element before it reads it.
	// The sink then waits for no value.
	anti, overTemporary bool
	// pinned marks the loops that only one end moves with.
	pinned [maxDepth]bool
	// soft edges join updates that commute: they may run in either order, but not at once.
	soft bool
}

func (e edge) with(constraints []constraint) edge {
	e.Dependence = &polyhedral.Dependence{Depth: maxDepth, Constraints: constraints}
	return e
}

// dependences returns the memory-based dependences among all statements, one for
// each pair of accesses and each loop that may carry it.
func (n *scheduler) dependences() (edges []edge) {
	for i, source := range n.statements {
		for j, sink := range n.statements {
			for _, a := range source.distinctAccesses() {
				for _, b := range sink.distinctAccesses() {
					if a.array == b.array && a.fields == b.fields && (a.write || b.write) {
						edges = append(edges, n.edgesBetween(i, j, a, b)...)
					}
				}
			}
		}
	}
	return edges
}

// edgesBetween returns the dependences from an access of statement i to one of statement j.
func (n *scheduler) edgesBetween(i, j int, a, b *access) (edges []edge) {
	source, sink := n.statements[i], n.statements[j]
	e := edge{Edge: polyhedral.Edge{Source: i, Sink: j}, array: a.array, anti: !a.write}
	e.overTemporary = sink.holdsTemporaryIn(b)
	e.updates = source.isTarget(a.expr) && sink.isTarget(b.expr)
	for d := range e.pinned {
		e.pinned[d] = a.uses(d) != b.uses(d)
	}
	for _, order := range precedes(source, sink, i < j) {
		pairs := slices.Concat(meet(a, b), order, source.domain, mapped(sink.domain, atSink))
		if n.feasible(pairs, n.assumed) {
			edges = append(edges, e.with(pairs))
		}
	}
	return edges
}

// holdsTemporaryIn reports whether a statement reads an element, but only after it has written it.
func (s *statement) holdsTemporaryIn(element *access) bool {
	isRead := func(a *access) bool { return !a.write && a.sameElement(element) }
	return s.touches(isRead) && !s.touches(func(a *access) bool { return isRead(a) && a.exposed })
}

// distinctAccesses keeps one access to each element that is written somewhere,
// a write if there is one.
func (s *statement) distinctAccesses() (list []*access) {
	for _, a := range s.accesses {
		if i := slices.IndexFunc(list, a.sameElement); i >= 0 && a.write {
			list[i] = a
		} else if i < 0 && a.array.written {
			list = append(list, a)
		}
	}
	return list
}

// meet returns what is known to hold where two accesses touch one element.
func meet(a, b *access) (equal []constraint) {
	for k := range min(len(a.subs), len(b.subs)) {
		if a.subs[k].exact && b.subs[k].exact && len(a.subs) == len(b.subs) {
			equal = append(equal, a.subs[k].Equals(atSink(b.subs[k].affine)))
		}
	}
	return equal
}

// precedes lists the ways in which an instance of source runs before one of sink.
func precedes(source, sink *statement, writtenFirst bool) (ways [][]constraint) {
	var same []constraint
	for d := 0; d < min(len(source.loops), len(sink.loops)) && source.loops[d] == sink.loops[d]; d++ {
		from, to := column(d), column(maxDepth+d)
		if source.runsDown(d) {
			from, to = to, from
		}
		ways = append(ways, append(slices.Clip(same), to.AtLeast(from.Offset(1))))
		same = append(same, to.Equals(from))
	}
	if writtenFirst {
		ways = append(ways, same)
	}
	return ways
}

// findRecurrences marks the loops along which a statement depends on itself.
func (n *scheduler) findRecurrences(edges []edge) {
	for _, e := range edges {
		s := n.statements[e.Source]
		for d := range s.loops {
			if e.Source != e.Sink || s.recurs[d] {
				continue
			}
			var others []constraint
			for other := range s.loops {
				if other != d {
					others = append(others, column(other).Equals(column(maxDepth+other)))
				}
			}
			if !n.feasible(e.Constraints, others) {
				continue
			}
			s.ordered[d] = s.ordered[d] || !e.pinned[d]
			// Vector lanes load all the operands of an assignment before they store.
			if !e.anti || len(s.body) > 1 {
				s.carries[d] = true
				s.recurs[d] = !e.overTemporary && !e.pinned[d]
			}
		}
	}
}

// softened returns the edges with those marked that join commuting updates, or nil
// if there are none.
func (n *scheduler) softened(g group) []edge {
	edges := slices.Clone(g.edges)
	for i, e := range edges {
		source, sink := g.pieces[e.Source].statement, g.pieces[e.Sink].statement
		edges[i].soft = e.updates && n.mayShuffle(source) && n.mayShuffle(sink) && source.update.op == sink.update.op
	}
	if !slices.ContainsFunc(edges, func(e edge) bool { return e.soft }) {
		return nil
	}
	return edges
}
