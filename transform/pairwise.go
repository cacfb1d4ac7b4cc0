package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// leafTrips is the most iterations whose results are combined one after another.
const leafTrips = 128

// dependsOnOrder reports whether the bits of a reduction change with its order.
func dependsOnOrder(r deps.Reduction) bool { return r.Roundoff > 0 && r.Op != "max" && r.Op != "min" }

// runPairwise is run for a team whose reductions must not depend on the number of
// threads. The loop is cut into blocks and those into leaves, by its length alone,
// and the results are combined as a balanced tree, whose error grows as its depth
// (Higham, "The accuracy of floating point summation", 1993).
func (t *team) runPairwise(loop *ir.Loop, trips int64, runLeaf func(*ir.Loop) []ir.Stmt) []ir.Stmt {
	b, indexType := newBlocks(loop, t.version), loop.Index.Type.Unqualified()
	var tables, stacks []*ir.Var
	var restore []ir.Stmt
	for _, r := range t.pairwise {
		t.list("private", "", r.Var)
		incoming, table := t.temporary(r.Var.Name+"0", r.Var.Type), b.table(t.version, r.Var.Name+"_block", r.Var.Type)
		stacks = append(stacks, ir.NewTemporary(r.Var.Name+"_stack", arrayOf(r.Var.Type, ir.NewInt(8*indexType.Size-1, ir.Int32))))
		t.before, tables = append(t.before, assign(incoming, ir.NewRef(r.Var))), append(tables, table)
		restore = append(restore, assign(r.Var, combined(r, ir.NewRef(incoming), ir.NewIndex(table, ir.NewInt(0, indexType)))))
	}
	first, last := ir.NewTemporary(t.n.loop.Index.Name+"lo", indexType), ir.NewTemporary(t.n.loop.Index.Name+"hi", indexType)
	lo, hi := b.bounds()
	body := append([]ir.Stmt{assign(first, lo), assign(last, hi)}, t.eachLeaf(withRange(loop, ir.NewRef(first), ir.NewRef(last)), trips, stacks, runLeaf)...)
	for i, r := range t.pairwise {
		body = append(body, ir.NewAssign(b.at(tables[i]), ir.NewRef(r.Var)))
	}
	t.before, t.after = append(t.before, b.setup), slices.Concat(t.joinBlocks(b, tables), restore, t.after)
	return t.run(b.each(scoped(append(stacks, first, last), body)...))
}

func combined(r deps.Reduction, x, y ir.Expr) ir.Expr {
	if r.Op == "*" {
		return times(x, y)
	}
	return plus(x, y)
}

// eachLeaf leaves the result of a block in the reductions' own variables. The stack
// holds a finished subtree for each one bit in the count of leaves so far.
func (t *team) eachLeaf(block *ir.Loop, trips int64, stacks []*ir.Var, runLeaf func(*ir.Loop) []ir.Stmt) []ir.Stmt {
	indexType := block.Index.Type.Unqualified()
	leaf, carry, depth := ir.NewTemporary("leaf", indexType), ir.NewTemporary("ncarry", indexType), ir.NewTemporary("ndepth", ir.Int32)
	var start, push []ir.Stmt
	pop := []ir.Stmt{assign(depth, ir.Offset(ir.NewRef(depth), -1))}
	for i, r := range t.pairwise {
		top, neutral := ir.NewIndex(stacks[i], ir.NewRef(depth)), map[string]int64{"*": 1}[r.Op]
		start, push = append(start, assign(r.Var, constant(neutral, r.Var.Type))), append(push, ir.NewAssign(top, ir.NewRef(r.Var)))
		pop = append(pop, assign(r.Var, combined(r, top, ir.NewRef(r.Var))))
	}
	size, two, end := ir.NewInt(trips, indexType), ir.NewInt(2, indexType), position(block, block.Hi)
	from := times(size, ir.NewRef(leaf))
	to := plus(from, ir.NewIntrinsic("min", minus(end, from), ir.Offset(size, -1)))
	half := ir.NewBinary(ir.Div, ir.NewRef(carry), two)
	merge := &ir.While{Cond: ir.NewBinary(ir.Ne, ir.NewRef(carry), times(two, half)), Body: append(slices.Clip(pop), assign(carry, half))}
	leaves := count(leaf, ir.NewInt(0, indexType), ir.NewBinary(ir.Div, end, size), slices.Concat(
		start, runLeaf(withRange(block, indexAt(block, from), indexAt(block, to))),
		[]ir.Stmt{assign(carry, ir.NewRef(leaf)), merge}, push, []ir.Stmt{assign(depth, ir.Offset(ir.NewRef(depth), 1))})...)
	rest := &ir.While{Cond: compare(ir.Gt, ir.NewRef(depth), 0), Body: ir.Copy(pop)}
	return scoped([]*ir.Var{leaf, carry, depth}, []ir.Stmt{assign(depth, ir.NewInt(0, ir.Int32)), leaves, ir.Copy(pop)[0], rest})
}

// joinBlocks combines the entries of each table, two by two, into the first.
func (t *team) joinBlocks(b *blocks, tables []*ir.Var) []ir.Stmt {
	apart := t.temporary("napart", b.index.Type)
	twice := times(ir.NewInt(2, apart.Type), ir.NewRef(apart))
	pairs := b.each()
	last := pairs.Hi
	pairs.Hi, pairs.Step = minus(last, ir.NewRef(apart)), twice
	for i, r := range t.pairwise {
		other := ir.NewIndex(tables[i], plus(ir.NewRef(b.index), ir.NewRef(apart)))
		pairs.Body = append(pairs.Body, ir.NewAssign(b.at(tables[i]), combined(r, b.at(tables[i]), other)))
	}
	levels := &ir.While{Cond: ir.NewBinary(ir.Le, ir.NewRef(apart), last), Body: []ir.Stmt{pairs, assign(apart, twice)}}
	return []ir.Stmt{assign(apart, ir.NewInt(1, apart.Type)), levels}
}
