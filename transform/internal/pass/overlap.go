package pass

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file shortens the tests that many arrays do not overlap. Their number grows with the square of the arrays', so
// each end gets a name, or a loop compares the entries of a table.

// isOverlapTest reports whether each alternative of a test compares addresses, and the last two are their order.
func isOverlapTest(test ir.Expr) bool {
	terms := termsOf(ir.OrElse, test)
	lacksAddress := func(term ir.Expr) bool { return !ir.Contains(term, isAddress) }
	orders := slices.DeleteFunc(slices.Clone(terms), func(term ir.Expr) bool { return asOrder(term) == nil })
	return len(orders) == 2 && !slices.ContainsFunc(terms, lacksAddress)
}

func isAddress(e ir.Expr) bool {
	conversion, ok := e.(*ir.Convert)
	return ok && conversion.T == deps.AddressType || isLoc(e)
}

func isLoc(e ir.Expr) bool { return ir.Is[*ir.AddressOf](e) && e.Type().Kind == ir.Integer }

// asOrder returns a test that one address comes before another, or nil.
func asOrder(test ir.Expr) *ir.Binary {
	order, ok := test.(*ir.Binary)
	if !ok || !isNew(order) || order.Op != ir.Le && order.Op != ir.Lt || !isPlace(order.X) || !isPlace(order.Y) {
		return nil
	}
	return order
}

// isPlace reports whether e is an address, perhaps with offsets.
func isPlace(e ir.Expr) bool {
	if sum, ok := e.(*ir.Binary); ok && (sum.Op == ir.Add || sum.Op == ir.Sub) {
		return isPlace(sum.X) && !ir.Contains(sum.Y, isAddress)
	}
	return isAddress(e) && canName(e)
}

// overlapSteps returns the steps that make some tests of overlap.
func (g *guardParts) overlapSteps(tests []ir.Expr) (steps [][]ir.Stmt) {
	table, tests := tabulated(tests)
	if len(tests) > 0 {
		code, tests := g.withNamedEnds(tests)
		var chunks [][]ir.Stmt
		for len(tests) > 0 {
			// Fortran may evaluate both sides of .AND., so what may trap starts a statement.
			next := 1 + slices.IndexFunc(tests[1:], ir.MayTrap)
			if next == 0 {
				next = len(tests)
			}
			chunks = append(chunks, g.chunks(ir.AndThen, tests[:next])...)
			tests = tests[next:]
		}
		steps = chunks
		if len(code) > 0 { // in one block, so that compilers see that the names are set
			steps = [][]ir.Stmt{append(code, g.chain(ir.AndThen, chunks)...)}
		}
	}
	if table != nil {
		steps = append(steps, CheckDisjoint(table, g.ok))
	}
	return steps
}

// withNamedEnds returns code that names the long addresses of some tests, and the tests in terms of those names.
func (g *guardParts) withNamedEnds(tests []ir.Expr) (code []ir.Stmt, named []ir.Expr) {
	var places []ir.Expr
	var hints []string
	for _, test := range tests {
		for _, term := range termsOf(ir.OrElse, test) {
			if order := asOrder(term); order != nil {
				places = append(places, order.X, order.Y)
				end := "_end"
				if order.Op == ir.Lt { // which compares two first bytes
					end = "_start"
				}
				hints = append(hints, arrayName(order.X)+end, arrayName(order.Y)+"_start")
			}
		}
	}
	names := make([]ir.Expr, len(places))
	for i, place := range places {
		isSame := func(other ir.Expr) bool { return ir.Same(place, other) }
		length := g.lengthOf(place)
		if !ir.Contains(place, ir.IsExpr[*ir.Binary]) {
			length = 0 // a name would say no more
		}
		// Tests can share a statement only if they do not call LOC.
		needsName := length > longAddress || len(tests) > 1 && ir.Contains(place, isLoc)
		switch first := slices.IndexFunc(places, isSame); {
		case first < i:
			names[i] = names[first]
		case needsName || length > shortAddress && slices.ContainsFunc(places[i+1:], isSame):
			parts, value := g.shortened(place)
			name := g.name(hints[i], place)
			code = append(code, parts...)
			code = append(code, build.Assign(name, value))
			names[i] = ir.NewRef(name)
		default:
			names[i] = place
		}
	}
	withNames := func(term ir.Expr) ir.Expr {
		if order := asOrder(term); order != nil {
			nameOf := func(place ir.Expr) ir.Expr { return names[slices.Index(places, place)] }
			return ir.NewBinary(order.Op, nameOf(order.X), nameOf(order.Y))
		}
		for i, place := range places {
			if name := ir.VarOf(names[i]); name != nil && isLoc(place) {
				term = replaced(term, place, name)
			}
		}
		return term
	}
	for _, test := range tests {
		terms := termsOf(ir.OrElse, test)
		for i, term := range terms {
			terms[i] = withNames(term)
		}
		named = append(named, ir.Join(ir.OrElse, terms...))
	}
	return code, named
}

// arrayName returns what the source calls the array that an address is in.
func arrayName(place ir.Expr) string {
	switch e := place.(type) {
	case *ir.Ref:
		return e.Var.Name
	case *ir.Member:
		return e.Field.Name
	}
	name := ""
	ir.Operands(place, func(operand ir.Expr) {
		if name == "" {
			name = arrayName(operand)
		}
	})
	return name
}

// overlapGraph has an edge between two blocks if a test says no more than that they are apart.
type overlapGraph struct {
	blocks []deps.Block
	// isPoint marks the blocks of which only the first byte is tested.
	isPoint []bool
	edges   map[[2]int]bool
}

// block returns the number of the block that ends where one test begins, and starts where another ends.
func (g *overlapGraph) block(before, after *ir.Binary) int {
	b := deps.Block{Start: after.Y, End: before.X}
	if before.Op == ir.Lt {
		b.End = ir.Offset(b.End, 1)
	}
	isSame := func(a deps.Block) bool { return ir.Same(a.Start, b.Start) && ir.Same(a.End, b.End) }
	if i := slices.IndexFunc(g.blocks, isSame); i >= 0 {
		return i
	}
	g.blocks = append(g.blocks, b)
	g.isPoint = append(g.isPoint, before.Op == ir.Lt)
	return len(g.blocks) - 1
}

// meetsAll reports whether a block is to be apart from each of some others.
func (g *overlapGraph) meetsAll(block int, others []int) bool {
	lacksEdge := func(other int) bool { return other != block && !g.edges[[2]int{block, other}] }
	return !slices.ContainsFunc(others, lacksEdge)
}

// tabulated returns a table that makes exactly some of the tests, and the other tests; or nil and all of them, if a
// table would be no shorter.
func tabulated(tests []ir.Expr) (table []deps.Block, rest []ir.Expr) {
	g := &overlapGraph{edges: map[[2]int]bool{}}
	pairs := map[ir.Expr][2]int{}
	for _, test := range tests {
		if terms := termsOf(ir.OrElse, test); len(terms) == 2 {
			x, y := asOrder(terms[0]), asOrder(terms[1])
			a, b := g.block(x, y), g.block(y, x)
			pairs[test], g.edges[[2]int{a, b}], g.edges[[2]int{b, a}] = [2]int{a, b}, true, true
		}
	}
	var arrays []int
	for i, isPoint := range g.isPoint {
		if !isPoint {
			arrays = append(arrays, i)
		}
	}
	hubs := slices.DeleteFunc(slices.Clone(arrays), func(i int) bool { return !g.meetsAll(i, arrays) })
	members := slices.Clone(hubs)
	for i := range g.blocks {
		if g.meetsAll(i, hubs) {
			members = ir.AppendNew(members, i)
		}
	}
	rest = slices.DeleteFunc(slices.Clone(tests), func(test ir.Expr) bool {
		pair, ok := pairs[test]
		covers := func(a, b int) bool { return a != b && slices.Contains(hubs, a) && slices.Contains(members, b) }
		return ok && (covers(pair[0], pair[1]) || covers(pair[1], pair[0]))
	})
	// A table takes a line more for each block than names do, and some for its loops.
	const loopLines = 6
	if len(tests)-len(rest) <= len(members)+loopLines {
		return nil, tests
	}
	for _, i := range members {
		g.blocks[i].Written = slices.Contains(hubs, i)
		table = append(table, g.blocks[i])
	}
	return table, rest
}

// CheckDisjoint returns code that clears a flag if a block that is written overlaps another. Those come first.
//
//	LFROM(0) = LOC(A); LTO(0) = LOC(A) + 8*N; and so on
//	DO IARRAY = 0, those written - 1
//	   DO JARRAY = IARRAY + 1, all - 1
//	      IF (LFROM(IARRAY) .LT. LTO(JARRAY) .AND. LFROM(JARRAY) .LT. LTO(IARRAY)) OK = .FALSE.
func CheckDisjoint(blocks []deps.Block, ok *ir.Var) []ir.Stmt {
	table := build.TableOf(blocks[0].Start.Type(), int64(len(blocks)))
	from, to := ir.NewTemporary("lfrom", table), ir.NewTemporary("lto", table)
	i, j := ir.NewTemporary("iarray", ir.Int32), ir.NewTemporary("jarray", ir.Int32)
	number := func(k int) ir.Expr { return ir.NewInt(int64(k), ir.Int32) }
	var code []ir.Stmt
	lastWritten := 0
	for k, b := range blocks {
		code = append(code, ir.NewAssign(ir.NewIndex(from, number(k)), b.Start))
		code = append(code, ir.NewAssign(ir.NewIndex(to, number(k)), b.End))
		if b.Written {
			lastWritten = k
		}
	}
	startsBeforeEnd := func(a, b *ir.Var) ir.Expr {
		return ir.NewBinary(ir.Lt, ir.NewIndex(from, ir.NewRef(a)), ir.NewIndex(to, ir.NewRef(b)))
	}
	overlaps := ir.Join(ir.AndThen, startsBeforeEnd(i, j), startsBeforeEnd(j, i))
	fail := build.When(overlaps, []ir.Stmt{build.Flag(ok, false)})
	others := build.Count(j, ir.Offset(ir.NewRef(i), 1), number(len(blocks)-1), fail...)
	code = append(code, build.Count(i, number(0), number(lastWritten), others))
	return build.Scoped([]*ir.Var{from, to, i, j}, code)
}
