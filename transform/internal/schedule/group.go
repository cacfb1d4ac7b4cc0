package schedule

import "slices"

// piece is the instances of a statement that one place in the new code runs.
type piece struct {
	*statement
	// domain is over the loops that are still free, and symbols.
	domain []constraint
	free   []int
	// fixed lists the other loops, in the new order.
	fixed []int
	// values gives each loop's index in terms of the free loops and symbols.
	values [maxDepth]affine
	// tested counts the statement's tests that code around the piece has made.
	tested int
}

// wholePiece returns all instances of a statement.
func wholePiece(s *statement) *piece {
	p := &piece{statement: s, domain: s.domain, free: positions(len(s.loops))}
	for d := range s.loops {
		p.values[d] = column(d)
	}
	return p
}

func (p *piece) isFree(loop int) bool { return slices.Contains(p.free, loop) }

// isTested reports whether code around the piece has made all its tests.
func (p *piece) isTested() bool { return p.tested == len(p.tests) }

// resolve returns a form over the statement's loops in terms of the free ones.
func (p *piece) resolve(a affine) affine {
	resolved := a
	for d := range p.loops {
		resolved = resolved.Plus(a.Coef(d), minus(p.values[d], column(d)))
	}
	return resolved
}

// shifted returns the piece with the index of a fixed loop moved on.
func (p *piece) shifted(loop int, by int64) *piece {
	moved := *p
	moved.values[loop] = p.values[loop].Offset(by)
	return &moved
}

// pivot returns the innermost free loop that a form can be solved for, or -1.
func (p *piece) pivot(form affine) int {
	for _, d := range slices.Backward(p.free) {
		if abs(form.Coef(d)) == 1 {
			return d
		}
	}
	return -1
}

// group is pieces and the dependences among them that no loop around them carries.
type group struct {
	pieces []*piece
	edges  []edge
}

func (n *scheduler) wholeGroup() group {
	g := group{edges: n.dependences()}
	n.findRecurrences(g.edges)
	for _, s := range n.statements {
		s.spellOut()
		g.pieces = append(g.pieces, wholePiece(s))
	}
	return n.coalesce(g)
}

func (g group) touches(test func(*access) bool) bool {
	return slices.ContainsFunc(g.pieces, func(p *piece) bool { return p.touches(test) })
}

// onlyUpdates reports whether all dependences are between the updates of one element.
func (g group) onlyUpdates() bool {
	return !slices.ContainsFunc(g.edges, func(e edge) bool { return !e.updates })
}

// passingTest returns the group inside the next test of its pieces.
func (g group) passingTest() group {
	passed := group{edges: g.edges}
	for _, p := range g.pieces {
		heir := *p
		heir.tested++
		passed.pieces = append(passed.pieces, &heir)
	}
	return passed
}

// subset keeps the pieces at the given positions.
func (g group) subset(positions ...int) (sub group) {
	for _, i := range positions {
		sub.pieces = append(sub.pieces, g.pieces[i])
	}
	for _, e := range g.edges {
		e.Source, e.Sink = slices.Index(positions, e.Source), slices.Index(positions, e.Sink)
		if e.Source >= 0 && e.Sink >= 0 {
			sub.edges = append(sub.edges, e)
		}
	}
	return sub
}

// divide replaces each piece by its parts, each of which is given by further
// constraints, and drops the parts and the edges that are then empty.
func (n *scheduler) divide(g group, facts []constraint, parts func(i int) [][]constraint) (divided group) {
	var added [][]constraint
	heirs := make([][]int, len(g.pieces))
	for i, p := range g.pieces {
		for _, part := range parts(i) {
			heir := *p
			heir.domain = slices.Concat(p.domain, part)
			if n.feasible(heir.domain, facts) {
				heirs[i] = append(heirs[i], len(divided.pieces))
				added = append(added, part)
				divided.pieces = append(divided.pieces, &heir)
			}
		}
	}
	for _, e := range g.edges {
		for _, source := range heirs[e.Source] {
			for _, sink := range heirs[e.Sink] {
				pairs := slices.Concat(e.Constraints, added[source], mapped(added[sink], atSink))
				if n.feasible(pairs, facts) {
					heir := e.with(pairs)
					heir.Source, heir.Sink = source, sink
					divided.edges = append(divided.edges, heir)
				}
			}
		}
	}
	return divided
}

// restrict keeps the instances that meet some constraints.
func (n *scheduler) restrict(g group, facts []constraint, bounds ...constraint) group {
	return n.divide(g, facts, func(int) [][]constraint { return [][]constraint{bounds} })
}

// confine keeps the instances at which a row lies between two values.
func (n *scheduler) confine(g group, facts []constraint, r row, lo, hi affine) group {
	return n.divide(g, facts, func(i int) [][]constraint { return [][]constraint{within(r[i], lo, hi)} })
}

// solution is the value of a loop in terms of others. The loop is -1 if there was none to solve for.
type solution struct {
	loop  int
	value affine
}

// solve returns what makes a form over the free loops equal to a value.
func (p *piece) solve(form, value affine) solution {
	d := p.pivot(form)
	if d < 0 {
		return solution{loop: -1}
	}
	return solution{d, column(d).Plus(form.Coef(d), minus(value, form))}
}

func (s solution) apply(a affine) affine {
	if s.loop < 0 {
		return a
	}
	return a.Substitute(s.loop, s.value)
}

// atSink moves a solution to the second statement of a dependence.
func (s solution) atSink() solution {
	if s.loop < 0 {
		return s
	}
	return solution{maxDepth + s.loop, atSink(s.value)}
}

// fix keeps the instances at which a row has a value, and solves for one loop of each piece.
func (n *scheduler) fix(g group, facts []constraint, r row, value affine) group {
	var fixed group
	var solutions []solution
	for i, p := range g.pieces {
		s, heir := p.solve(r[i], value), *p
		if s.loop >= 0 {
			heir.free = without(p.free, s.loop)
			heir.fixed = append(slices.Clip(p.fixed), s.loop)
		}
		heir.domain = mapped(p.domain, s.apply)
		for d := range p.loops {
			heir.values[d] = s.apply(p.values[d])
		}
		solutions = append(solutions, s)
		fixed.pieces = append(fixed.pieces, &heir)
	}
	for _, e := range g.edges {
		pairs := mapped(e.Constraints, solutions[e.Source].apply)
		fixed.edges = append(fixed.edges, e.with(mapped(pairs, solutions[e.Sink].atSink().apply)))
	}
	// A piece that the row does not move runs at one value only.
	return n.divide(fixed, facts, func(i int) [][]constraint {
		if rest := solutions[i].apply(r[i]); !rest.Equal(value) {
			return [][]constraint{within(rest, value, value)}
		}
		return [][]constraint{nil}
	})
}

// components returns the strongly connected components of the dependence graph in
// an order that keeps every edge and, where it can, the order of the source.
func (g group) components() (components [][]int) {
	reaches := g.reachability()
	left := positions(len(g.pieces))
	isReady := func(i int) bool {
		return !slices.ContainsFunc(left, func(j int) bool { return reaches[j][i] && !reaches[i][j] })
	}
	for len(left) > 0 {
		first := left[slices.IndexFunc(left, isReady)]
		component := slices.DeleteFunc(slices.Clone(left), func(i int) bool { return !reaches[i][first] })
		components = append(components, component)
		left = without(left, component...)
	}
	return components
}

// reachability tells which pieces must wait for which, by Warshall's algorithm.
func (g group) reachability() [][]bool {
	size := len(g.pieces)
	reaches := make([][]bool, size)
	for i := range reaches {
		reaches[i] = make([]bool, size)
		reaches[i][i] = true
	}
	for _, e := range g.edges {
		if !e.soft {
			reaches[e.Source][e.Sink] = true
		}
	}
	for via := range size {
		for from := range size {
			for to := range size {
				if reaches[from][via] && reaches[via][to] {
					reaches[from][to] = true
				}
			}
		}
	}
	return reaches
}

// positions returns 0, 1, ..., size-1.
func positions(size int) []int {
	all := make([]int, size)
	for i := range all {
		all[i] = i
	}
	return all
}

// without returns a copy of a list, less some of its members.
func without(list []int, dropped ...int) []int {
	return slices.DeleteFunc(slices.Clone(list), func(i int) bool { return slices.Contains(dropped, i) })
}

func abs(x int64) int64 { return max(x, -x) }
