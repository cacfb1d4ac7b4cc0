package swp

import (
	"sort"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/transform/machine"
)

// This file finds the least interval between the starts of two passes through a kernel.

// minInterval leaves the counter a cycle of its own before the branch.
const minInterval = 2

// demand returns the cycles for which some iterations, with one step of each pointer and one branch, hold each unit.
func (b *body) demand(iterations int) (cycles [machine.NumUnits]int) {
	add := func(op *mir.Opcode, count int) {
		for _, use := range b.Timings[op.Class].Uses {
			cycles[use.Unit] += count * use.Cycles
		}
	}
	for _, n := range b.nodes {
		add(n.Op, iterations)
	}
	add(mir.AddImmediate, len(b.pointers))
	add(mir.BranchUnequal, 1)
	return cycles
}

func (b *body) resourceBound(iterations int) (bound int, busiest machine.Unit) {
	for unit, cycles := range b.demand(iterations) {
		// Of equals, a particular unit says more than the issue of all instructions does.
		if need := (cycles + b.Capacity[unit] - 1) / max(b.Capacity[unit], 1); cycles > 0 && (need > bound || need == bound && busiest == machine.Issue) {
			bound, busiest = need, machine.Unit(unit)
		}
	}
	return max(bound, minInterval), busiest
}

// pace returns the least interval for the greatest unrolling.
func (b *body) pace() int {
	edges := b.edges()
	markRecurrences(b.nodes, edges)
	resources, _ := b.resourceBound(maxUnroll)
	return recurrenceBound(edges, len(b.nodes), maxUnroll, resources)
}

// recurrenceBound returns the least interval for some iterations, from floor up, that leaves no cycle of dependences too short.
func recurrenceBound(edges []edge, nodes, iterations, floor int) int {
	var cyclic []edge
	total, carried := 0, 0
	for _, e := range edges {
		if e.from.isRecurrent && e.to.isRecurrent {
			cyclic, total, carried = append(cyclic, e), total+e.latency, carried+min(e.distance, 1)
		}
	}
	sort.SliceStable(cyclic, func(i, k int) bool { return cyclic[i].to.index < cyclic[k].to.index })
	times := make([]int, nodes)
	fits := func(extra int) bool {
		clear(times)
		for range min(carried, nodes) + 2 {
			changed := false
			for _, e := range cyclic {
				if t := times[e.from.index] + e.latency*iterations - e.distance*(floor+extra); t > times[e.to.index] {
					times[e.to.index], changed = t, true
				}
			}
			if !changed {
				return true
			}
		}
		return false
	}
	if fits(0) {
		return floor
	}
	return floor + sort.Search(total*iterations, fits)
}

// reachable marks, by index, the nodes that one edge or more lead to from start, or lead from to it.
func reachable(start *node, edges []edge, nodes int, backwards bool) []bool {
	marks := make([]bool, nodes)
	for changed := true; changed; {
		changed = false
		for i := range edges {
			from, to := edges[i].from, edges[i].to
			if backwards {
				from, to = edges[len(edges)-1-i].to, edges[len(edges)-1-i].from
			}
			if (from == start || marks[from.index]) && !marks[to.index] && (from != to || edges[i].latency > 0 || backwards) {
				marks[to.index], changed = true, true
			}
		}
	}
	return marks
}

func markRecurrences(nodes []*node, edges []edge) {
	for _, n := range nodes {
		n.isRecurrent = false
	}
	seen := make([]bool, len(nodes))
	for _, e := range edges {
		if e.distance == 0 || seen[e.to.index] || e.to.isRecurrent {
			continue
		}
		seen[e.to.index] = true
		after, before := reachable(e.to, edges, len(nodes), false), reachable(e.to, edges, len(nodes), true)
		for i, n := range nodes {
			n.isRecurrent = n.isRecurrent || after[i] && before[i]
		}
	}
}
