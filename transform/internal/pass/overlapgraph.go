package pass

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// This file gathers the tests that pairs of arrays do not overlap into few tables. A table compares each of its first
// ranges with all the others, so it may make more tests than were asked for, but only such as should hold anyway.
//
//	A with B, A with C, B with C, A with D, B with D       =>       A and B, then C and D

// overlapGraph has an edge between two blocks if a test says no more than that they are apart.
type overlapGraph struct {
	facts  *deps.Loop
	blocks []deps.Block
	edges  map[[2]int]bool
	// exempt holds the pairs whose tests have further alternatives.
	exempt map[[2]int]bool
}

// block returns the number of the block that ends where one test begins, and starts where another ends.
func (g *overlapGraph) block(before, after *ir.Binary) int {
	b := deps.Block{Start: after.Y, End: before.X}
	if before.Op == ir.Lt { // the test has the address of the last element
		b.End = ir.Offset(b.End, max(elementIn(b).Size, 1))
	}
	isSame := func(a deps.Block) bool { return ir.Same(a.Start, b.Start) && ir.Same(a.End, b.End) }
	if i := slices.IndexFunc(g.blocks, isSame); i >= 0 {
		return i
	}
	g.blocks = append(g.blocks, b)
	return len(g.blocks) - 1
}

// designatorIn returns the array, the element or the pointer from which an address is reckoned.
func designatorIn(place ir.Expr) ir.Expr {
	switch e := place.(type) {
	case *ir.Binary:
		return designatorIn(e.X)
	case *ir.Convert:
		if isNew(e) {
			return designatorIn(e.X)
		}
	case *ir.AddressOf:
		return e.X
	}
	return place
}

func elementIn(b deps.Block) *ir.Type {
	t := designatorIn(b.Start).Type()
	if t.Kind == ir.Pointer {
		t = t.Elem
	}
	return t.Element()
}

// mayCompare reports whether a table may find two blocks apart: if a test asks for that, or they are apart anyway.
// Any others may well overlap, as two that are only read do.
func (g *overlapGraph) mayCompare(i, j int) bool {
	if pair := [2]int{i, j}; i == j || g.edges[pair] || g.exempt[pair] {
		return i == j || g.edges[pair]
	}
	a, b := g.blocks[i], g.blocks[j]
	if s, t := elementIn(a), elementIn(b); s.IsScalar() && t.IsScalar() && s.Kind != t.Kind {
		return s.Size > 1 && t.Size > 1 && s.Kind != ir.Complex && t.Kind != ir.Complex
	}
	return g.facts.KeepsApart(ir.VarOf(designatorIn(a.Start)), ir.VarOf(designatorIn(b.Start)))
}

// table returns blocks of which the first so many, the hubs, are to be compared with all. It takes in as many of
// some pairs as it can, and starts from the block that has the most.
func (g *overlapGraph) table(pairs [][2]int) (members []int, hubs int) {
	partners := make([][]int, len(g.blocks))
	for _, pair := range pairs {
		partners[pair[0]] = ir.AppendNew(partners[pair[0]], pair[1])
		partners[pair[1]] = ir.AppendNew(partners[pair[1]], pair[0])
	}
	var candidates, others []int
	for i := range partners {
		candidates = append(candidates, i)
	}
	slices.SortStableFunc(candidates, func(i, j int) int { return len(partners[j]) - len(partners[i]) })
	mayMeetAll := func(i int, list []int) bool {
		return !slices.ContainsFunc(list, func(j int) bool { return !g.mayCompare(i, j) })
	}
	for _, candidate := range candidates {
		open := slices.DeleteFunc(slices.Clone(partners[candidate]), func(partner int) bool {
			return slices.Contains(members, partner) || !mayMeetAll(partner, members)
		})
		if len(open) > 0 && mayMeetAll(candidate, slices.Concat(members, others)) {
			members = append(members, candidate)
			others = ir.AppendNew(others, open...)
			others = slices.DeleteFunc(others, func(other int) bool { return other == candidate })
		}
	}
	return append(members, others...), len(members)
}

// pairTest is a test of overlap, and the two blocks that it is about.
type pairTest struct {
	test ir.Expr
	pair [2]int
	// others are its alternatives other than the two orders.
	others []ir.Expr
}

func (g *overlapGraph) read(test ir.Expr) pairTest {
	read := pairTest{test: test}
	var orders []*ir.Binary
	for _, term := range termsOf(ir.OrElse, test) {
		if order := asOrder(term); order != nil {
			orders = append(orders, order)
		} else {
			read.others = append(read.others, term)
		}
	}
	read.pair = [2]int{g.block(orders[0], orders[1]), g.block(orders[1], orders[0])}
	return read
}

// takeColumns moves into the blocks the alternatives that let columns interleave. It does nothing unless each block
// has one shape in all tests, and each test of two such blocks has that alternative.
func (g *overlapGraph) takeColumns(program *deps.Program, tests []pairTest) {
	blocks, taken := slices.Clone(g.blocks), slices.Clone(tests)
	var plain [][2]int
	for i, t := range tests {
		var columns [2]deps.Columns
		ok := len(t.others) == 1
		if ok {
			columns, ok = program.ColumnsOf(t.others[0])
		}
		if !ok {
			plain = append(plain, t.pair)
			continue
		}
		for side, c := range columns {
			own := &blocks[t.pair[side]].Columns
			if own.Used != nil && !(ir.Same(own.Used, c.Used) && ir.Same(own.Pitch, c.Pitch)) {
				return
			}
			*own = c
		}
		taken[i].others = nil
	}
	haveColumns := func(pair [2]int) bool { return hasColumns(blocks[pair[0]]) && hasColumns(blocks[pair[1]]) }
	if !slices.ContainsFunc(plain, haveColumns) {
		g.blocks = blocks
		copy(tests, taken)
	}
}

func hasColumns(b deps.Block) bool { return b.Columns.Used != nil }

// tabulated returns tables that make some of the tests, and the other tests. The hubs of a table count as written.
func (g *guardParts) tabulated(tests []ir.Expr) (tables [][]deps.Block, rest []ir.Expr) {
	if len(tests) == 0 || !g.mayCallHelper() {
		return nil, tests
	}
	graph := &overlapGraph{facts: g.Facts, edges: map[[2]int]bool{}, exempt: map[[2]int]bool{}}
	var read []pairTest
	for _, test := range tests {
		read = append(read, graph.read(test))
	}
	graph.takeColumns(g.Program, read)
	var pairs [][2]int
	length := 0
	for _, t := range read {
		kind := graph.edges
		if len(t.others) > 0 || t.pair[0] == t.pair[1] {
			kind = graph.exempt
			rest = append(rest, t.test)
		} else {
			pairs = append(pairs, t.pair)
			length += g.lengthOf(t.test)
		}
		kind[t.pair] = true
		kind[[2]int{t.pair[1], t.pair[0]}] = true
	}
	// One pair is worth the function only if its test is long.
	if len(pairs) == 1 && length <= g.room() && !hasColumns(graph.blocks[pairs[0][0]]) {
		return nil, tests
	}
	return graph.tables(pairs), rest
}

// tables returns some that between them compare all of the pairs.
func (g *overlapGraph) tables(pairs [][2]int) (tables [][]deps.Block) {
	for len(pairs) > 0 {
		members, hubs := g.table(pairs)
		pairs = slices.DeleteFunc(pairs, func(pair [2]int) bool {
			first := min(slices.Index(members, pair[0]), slices.Index(members, pair[1]))
			return 0 <= first && first < hubs
		})
		var table []deps.Block
		for k, i := range members {
			table = append(table, g.blocks[i])
			table[k].Written = k < hubs
		}
		tables = append(tables, table)
	}
	return tables
}
