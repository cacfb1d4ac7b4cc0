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
	var store, restore []ir.Stmt
	for _, r := range t.pairwise {
		v := r.Var
		t.list("private", "", v)
		incoming := t.Temporary(v.Name+"0", v.Type)
		table := b.Table(t.Version, v.Name+"_block", v.Type)
		tables = append(tables, table)
		stacks = append(stacks, ir.NewTemporary(v.Name+"_stack", build.TableOf(v.Type, 8*indexType.Size)))
		t.before = append(t.before, build.Assign(incoming, ir.NewRef(v)))
		store = append(store, ir.NewAssign(b.At(table), ir.NewRef(v)))
		root := ir.NewIndex(table, ir.NewInt(0, indexType))
		restore = append(restore, build.Assign(v, combined(r, ir.NewRef(incoming), root)))
	}
	name := t.n.Loop.Index.Name
	first, last := ir.NewTemporary(name+"lo", indexType), ir.NewTemporary(name+"hi", indexType)
	lo, hi := b.Bounds()
	block := build.WithRange(loop, ir.NewRef(first), ir.NewRef(last))
	bounds := []ir.Stmt{build.Assign(first, lo), build.Assign(last, hi)}
	body := slices.Concat(bounds, t.eachLeaf(block, trips, stacks, runLeaf), store)
	t.before = append(t.before, b.Setup)
	t.after = slices.Concat(t.joinBlocks(b, tables), restore, t.after)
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
	leaf, carry := ir.NewTemporary("leaf", indexType), ir.NewTemporary("ncarry", indexType)
	depth := ir.NewTemporary("ndepth", ir.Int32)
	var start, push []ir.Stmt
	pop := []ir.Stmt{build.Step(depth, -1)}
	for i, r := range t.pairwise {
		top := ir.NewIndex(stacks[i], ir.NewRef(depth))
		start = append(start, build.Assign(r.Var, build.Constant(reducers[r.Op].neutral, r.Var.Type)))
		push = append(push, ir.NewAssign(top, ir.NewRef(r.Var)))
		pop = append(pop, build.Assign(r.Var, combined(r, top, ir.NewRef(r.Var))))
	}
	push = append(push, build.Step(depth, 1))

	size, two := ir.NewInt(trips, indexType), ir.NewInt(2, indexType)
	end := build.Position(block, block.Hi)
	from := build.Times(size, ir.NewRef(leaf))
	to := build.Plus(from, build.Smaller(build.Minus(end, from), ir.Offset(size, -1)))
	sum := runLeaf(build.WithRange(block, build.IndexAt(block, from), build.IndexAt(block, to)))

	half := build.Quotient(ir.NewRef(carry), two)
	isOdd := ir.NewBinary(ir.Ne, ir.NewRef(carry), build.Times(two, half))
	merge := []ir.Stmt{
		build.Assign(carry, ir.NewRef(leaf)),
		&ir.While{Cond: isOdd, Body: append(slices.Clip(pop), build.Assign(carry, half))},
	}
	each := slices.Concat(start, sum, merge, push)
	return build.Scoped([]*ir.Var{leaf, carry, depth}, []ir.Stmt{
		build.Assign(depth, ir.NewInt(0, ir.Int32)),
		build.Count(leaf, ir.NewInt(0, indexType), build.Quotient(end, size), each...),
		build.Step(depth, -1),
		&ir.While{Cond: build.Compare(ir.Gt, ir.NewRef(depth), 0), Body: ir.Copy(pop)},
	})
}

// joinBlocks combines the entries of each table, two by two, into the first.
func (t *team) joinBlocks(b *version.Blocks, tables []*ir.Var) []ir.Stmt {
	apart := t.Temporary("napart", b.Index.Type)
	twice := build.Times(ir.NewInt(2, apart.Type), ir.NewRef(apart))
	pairs := b.Each()
	last := pairs.Hi
	pairs.Hi = build.Minus(last, ir.NewRef(apart))
	pairs.Step = twice
	for i, r := range t.pairwise {
		other := ir.NewIndex(tables[i], build.Plus(ir.NewRef(b.Index), ir.NewRef(apart)))
		pairs.Body = append(pairs.Body, ir.NewAssign(b.At(tables[i]), combined(r, b.At(tables[i]), other)))
	}
	hasPairs := ir.NewBinary(ir.Le, ir.NewRef(apart), last)
	levels := &ir.While{Cond: hasPairs, Body: []ir.Stmt{pairs, build.Assign(apart, twice)}}
	return []ir.Stmt{build.Assign(apart, ir.NewInt(1, apart.Type)), levels}
}
