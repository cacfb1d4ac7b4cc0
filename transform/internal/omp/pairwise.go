package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/version"
)

// leafTrips is the most iterations whose results are combined one after another.
const leafTrips = 128

// runPairwise is run for a team whose reductions must not depend on the number of
// Threads. The loop is cut into blocks and those into leaves, by its length alone,
// and the results are combined as a balanced tree, whose error grows as its depth
// (Higham, "The accuracy of floating point summation", 1993).
func (t *team) runPairwise(loop *ir.Loop, trips int64, runLeaf func(*ir.Loop) []ir.Stmt) []ir.Stmt {
	b, indexType := version.NewBlocks(loop, t.Version), loop.Index.Type.Unqualified()
	var tables, stacks []*ir.Var
	var restore []ir.Stmt
	for _, r := range t.pairwise {
		t.list("private", "", r.Var)
		incoming, table := t.Temporary(r.Var.Name+"0", r.Var.Type), b.Table(t.Version, r.Var.Name+"_block", r.Var.Type)
		stacks = append(stacks, ir.NewTemporary(r.Var.Name+"_stack", build.ArrayOf(r.Var.Type, ir.NewInt(8*indexType.Size-1, ir.Int32))))
		t.before, tables = append(t.before, build.Assign(incoming, ir.NewRef(r.Var))), append(tables, table)
		restore = append(restore, build.Assign(r.Var, combined(r, ir.NewRef(incoming), ir.NewIndex(table, ir.NewInt(0, indexType)))))
	}
	first, last := ir.NewTemporary(t.n.Loop.Index.Name+"lo", indexType), ir.NewTemporary(t.n.Loop.Index.Name+"hi", indexType)
	lo, hi := b.Bounds()
	body := append([]ir.Stmt{build.Assign(first, lo), build.Assign(last, hi)}, t.eachLeaf(build.WithRange(loop, ir.NewRef(first), ir.NewRef(last)), trips, stacks, runLeaf)...)
	for i, r := range t.pairwise {
		body = append(body, ir.NewAssign(b.At(tables[i]), ir.NewRef(r.Var)))
	}
	t.before, t.after = append(t.before, b.Setup), slices.Concat(t.joinBlocks(b, tables), restore, t.after)
	return t.run(b.Each(build.Scoped(append(stacks, first, last), body)...))
}

func combined(r deps.Reduction, x, y ir.Expr) ir.Expr {
	if r.Op == "*" {
		return build.Times(x, y)
	}
	return build.Plus(x, y)
}

// eachLeaf leaves the result of a block in the reductions' own variables. The stack
// holds a finished subtree for each one bit in the count of leaves so far.
func (t *team) eachLeaf(block *ir.Loop, trips int64, stacks []*ir.Var, runLeaf func(*ir.Loop) []ir.Stmt) []ir.Stmt {
	indexType := block.Index.Type.Unqualified()
	leaf, carry, depth := ir.NewTemporary("leaf", indexType), ir.NewTemporary("ncarry", indexType), ir.NewTemporary("ndepth", ir.Int32)
	var start, push []ir.Stmt
	pop := []ir.Stmt{build.Assign(depth, ir.Offset(ir.NewRef(depth), -1))}
	for i, r := range t.pairwise {
		top, neutral := ir.NewIndex(stacks[i], ir.NewRef(depth)), map[string]int64{"*": 1}[r.Op]
		start, push = append(start, build.Assign(r.Var, build.Constant(neutral, r.Var.Type))), append(push, ir.NewAssign(top, ir.NewRef(r.Var)))
		pop = append(pop, build.Assign(r.Var, combined(r, top, ir.NewRef(r.Var))))
	}
	size, two, end := ir.NewInt(trips, indexType), ir.NewInt(2, indexType), build.Position(block, block.Hi)
	from := build.Times(size, ir.NewRef(leaf))
	to := build.Plus(from, ir.NewIntrinsic("min", build.Minus(end, from), ir.Offset(size, -1)))
	half := ir.NewBinary(ir.Div, ir.NewRef(carry), two)
	merge := &ir.While{Cond: ir.NewBinary(ir.Ne, ir.NewRef(carry), build.Times(two, half)), Body: append(slices.Clip(pop), build.Assign(carry, half))}
	leaves := build.Count(leaf, ir.NewInt(0, indexType), ir.NewBinary(ir.Div, end, size), slices.Concat(
		start, runLeaf(build.WithRange(block, build.IndexAt(block, from), build.IndexAt(block, to))),
		[]ir.Stmt{build.Assign(carry, ir.NewRef(leaf)), merge}, push, []ir.Stmt{build.Assign(depth, ir.Offset(ir.NewRef(depth), 1))})...)
	rest := &ir.While{Cond: build.Compare(ir.Gt, ir.NewRef(depth), 0), Body: ir.Copy(pop)}
	return build.Scoped([]*ir.Var{leaf, carry, depth}, []ir.Stmt{build.Assign(depth, ir.NewInt(0, ir.Int32)), leaves, ir.Copy(pop)[0], rest})
}

// joinBlocks combines the entries of each table, two by two, into the first.
func (t *team) joinBlocks(b *version.Blocks, tables []*ir.Var) []ir.Stmt {
	apart := t.Temporary("napart", b.Index.Type)
	twice := build.Times(ir.NewInt(2, apart.Type), ir.NewRef(apart))
	pairs := b.Each()
	last := pairs.Hi
	pairs.Hi, pairs.Step = build.Minus(last, ir.NewRef(apart)), twice
	for i, r := range t.pairwise {
		other := ir.NewIndex(tables[i], build.Plus(ir.NewRef(b.Index), ir.NewRef(apart)))
		pairs.Body = append(pairs.Body, ir.NewAssign(b.At(tables[i]), combined(r, b.At(tables[i]), other)))
	}
	levels := &ir.While{Cond: ir.NewBinary(ir.Le, ir.NewRef(apart), last), Body: []ir.Stmt{pairs, build.Assign(apart, twice)}}
	return []ir.Stmt{build.Assign(apart, ir.NewInt(1, apart.Type)), levels}
}
