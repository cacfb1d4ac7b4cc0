package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// Graph is the dependence graph over the statements of a loop's body, by position.
//
//	0   T = A(I)                 0 is before 1, through the flow of T
//	1   B(I) = T + C(I-1)        2 is before 1, and that is carried
//	2   C(I) = 0
type Graph struct {
	// Before[i][j] is set if an instance of statement i must stay before one of j.
	Before [][]bool
	// Carried[i][j] is set if those instances may be in different iterations.
	Carried [][]bool
	// Flows are the only ties that private scalars make; they too are in Before.
	Flows []Flow
}

// Flow says that statement To needs the value that From left in a private scalar,
// in the same iteration.
type Flow struct {
	Var      *ir.Var
	From, To int
}

// These bound the size of a graph, and the linear systems past which every edge is taken to exist.
const (
	maxStatements = 60
	stepsPerGraph = 5000
)

// Graph returns nil if the loop is too big or its references may be aliased.
func (l *Loop) Graph() (graph *Graph) {
	l.ask(func(p *prover) {
		n := len(l.Stmt.Body)
		if n > maxStatements {
			return
		}
		defer func(deadline int) { p.deadline = deadline }(p.deadline)
		p.deadline = min(p.deadline, p.table.Steps+stepsPerGraph)
		g := &Graph{Before: make([][]bool, n), Carried: make([][]bool, n)}
		for i := range n {
			g.Before[i] = make([]bool, n)
			g.Carried[i] = make([]bool, n)
		}
		groups := p.groups()
		for i, group := range groups {
			if isWritten(group) && !p.addFlows(g, group) {
				p.addEdges(g, group, group)
			}
			for _, other := range groups[:i] {
				if p.mayConflict(group, other) {
					p.addEdges(g, group, other)
					p.addEdges(g, other, group)
				}
			}
		}
		graph = g
	})
	return graph
}

func (p *prover) addEdges(g *Graph, sources, sinks []*access) {
	for _, a := range sources {
		for _, b := range sinks {
			if !a.write && !b.write || g.Carried[a.top][b.top] {
				continue
			}
			if p.possible(p.carries(a, b)) {
				g.Before[a.top][b.top] = true
				g.Carried[a.top][b.top] = true
			} else if a.top < b.top && !g.Before[a.top][b.top] && p.possible(p.coincides(a, b)) {
				g.Before[a.top][b.top] = true
			}
		}
	}
}

// addFlows handles a scalar that each iteration assigns before it reads it.
func (p *prover) addFlows(g *Graph, group []*access) bool {
	o := objectAt(group[0].base())
	if o == nil || !o.IsScalar() || o.Reachable || o.IsDescriptor() || o.Vars[0].Allocatable {
		return false
	}
	private, ok := p.privatizeScalar(group)
	if !ok || private.CopyIn || private.Hidden || private.Last > Assigned {
		return false
	}
	needs := map[int]bool{}
	for i, a := range group {
		isInSameStatement := func(write *access) bool { return write.top == a.top }
		if !a.write && !needs[a.top] && p.exposure(group, i, isInSameStatement) != sym.False {
			needs[a.top] = true
		}
	}
	var writers []int
	for _, a := range group {
		if a.write && !slices.Contains(writers, a.top) {
			writers = append(writers, a.top)
		}
	}
	// Going backwards, a statement that may not assign the scalar passes on the need for it.
	var waiting []int
	if private.Last == Assigned {
		last := writers[len(writers)-1]
		for _, a := range group {
			g.Before[a.top][last] = g.Before[a.top][last] || a.top < last
		}
		needs[last] = needs[last] || !p.alwaysAssigns(group, last)
	}
	for top := len(g.Before) - 1; top >= 0; top-- {
		if slices.Contains(writers, top) {
			for _, user := range waiting {
				g.Flows = append(g.Flows, Flow{private.Var, top, user})
				g.Before[top][user] = true
			}
			needs[top] = needs[top] || len(waiting) > 0 && !p.alwaysAssigns(group, top)
			waiting = nil
		}
		if needs[top] {
			waiting = append(waiting, top)
		}
	}
	return true
}

func (p *prover) alwaysAssigns(group []*access, top int) bool {
	assigns := sym.False
	for _, a := range group {
		if a.write && !a.partial && a.top == top && a.frame == nil {
			assigns = p.table.Or(assigns, a.guard)
		}
	}
	return p.proves(p.inRange, assigns)
}
