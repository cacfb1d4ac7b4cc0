package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file removes anti-dependences by reading, ahead of the loop, the values
// that it is going to overwrite (Padua and Wolfe, "Advanced compiler optimizations
// for supercomputers", 1986).

// earlyReads returns the loop's early reads that can be written in another loop.
func (n *nest) earlyReads() []deps.EarlyRead {
	if len(n.facts.Obstacles) > 0 || len(n.facts.Carried) == 0 || !n.hasFixedBounds() || n.facts.Condition != nil ||
		slices.ContainsFunc(n.facts.Carried, func(d *deps.Dependence) bool { return d.Aliased }) {
		return nil
	}
	body := ir.Statements(n.loop)
	if block, ok := ir.Only[*ir.Block](body); ok {
		body = block.Body
	}
	var reads []deps.EarlyRead
	for _, read := range n.facts.EarlyReads() {
		if n.outOfContext(read.Expr, body) != nil {
			reads = append(reads, read)
		}
	}
	return reads
}

// outOfContext returns an element that body reads, with subscripts that depend on the index alone, or nil.
func (n *nest) outOfContext(e ir.Expr, body []ir.Stmt) ir.Expr {
	at := slices.IndexFunc(body, func(s ir.Stmt) bool { return ir.ContainsExpr([]ir.Stmt{s}, func(x ir.Expr) bool { return x == e }) })
	if at < 0 || !ir.IsStraight(body[:at]) || !ir.Is[*ir.Assign](body[at]) || body[at].(*ir.Assign).Target == e || ir.HasHiddenStores(body[at:at+1]) {
		return nil
	}
	alone := n.forward(body[:at]).apply(e)
	for part := alone; ; {
		element, ok := part.(*ir.Index)
		if !ok {
			if v := ir.VarOf(part); v == nil || v.Type.Kind != ir.Array && !n.facts.IsUnwritten(part) {
				return nil
			}
			return alone
		}
		if slices.ContainsFunc(element.Subs, func(sub ir.Expr) bool { return !n.facts.IsUnwritten(sub) }) {
			return nil
		}
		part = element.Base
	}
}

func (n *nest) hoisted(read deps.EarlyRead) ir.Expr {
	body := ir.Statements(n.loop)
	if block, ok := ir.Only[*ir.Block](body); ok {
		body = block.Body
	}
	return n.outOfContext(read.Expr, body)
}

// splitNodes copies each early read into a new array, in a loop of its own.
func (n *nest) splitNodes() *version {
	reads := n.earlyReads()
	if len(reads) == 0 {
		return nil
	}
	v := newVersion("nodesplit")
	v.trips, v.extraWork = 1, true
	var copies []*ir.Var
	var saves []ir.Stmt
	saved := map[ir.Expr]ir.Expr{}
	for _, read := range reads {
		old := onHeap(ir.FirstName(read.Expr)+"_old", build.ArrayOf(read.Expr.Type(), build.Position(n.loop, n.loop.Hi)))
		saved[read.Expr] = ir.NewIndex(old, build.Position(n.loop, ir.NewRef(n.loop.Index)))
		copies, saves = append(copies, old), append(saves, ir.NewAssign(saved[read.Expr], n.hoisted(read)))
	}
	loop, ok := build.RewriteLoop(n.loop, func(e ir.Expr) ir.Expr { return saved[e] })
	if !ok {
		return nil
	}
	n.tried = slices.DeleteFunc(slices.Clone(n.tried), func(name string) bool { return name == "distribute" })
	if v = n.inPieces(v, []*ir.Loop{build.WithBody(n.loop, saves), n.withoutUnused(loop)}, []bool{false, false}, nil); v == nil {
		return nil
	}
	if n.totalOperations(n.loop.Body) < 2*expansionCost*float64(len(reads)) {
		v.poor = "copying the values that it overwrites would cost what threads gain"
	}
	v.body = withArrays(v.mayFail(), copies, v.body)
	return v
}

// maxReach is the greatest distance for which only the edges of blocks are saved.
const maxReach = 16

// saveBlockEdges is splitNodes for short distances. Inside a block the iterations
// keep their order, so only its last few need values that another block overwrites.
func (n *nest) saveBlockEdges() *version {
	reads := n.earlyReads()
	reach := int64(0)
	for _, read := range reads {
		if reach = max(reach, read.Reach); read.Reach == 0 {
			return nil
		}
	}
	if len(reads) == 0 || reach > maxReach || len(n.facts.Inductions) > 0 {
		return nil
	}
	scratch := newVersion("")
	b := newBlocks(n.loop, scratch)
	lo, hi := b.bounds()
	last := scratch.temporary(n.loop.Index.Name+"last", n.loop.Index.Type)
	// A block's slots are filled from its last iteration backwards.
	fromEnd := ir.Rebuild(n.loop)
	fromEnd.Lo = ir.NewRef(n.loop.Index)
	slot := build.Plus(build.Times(build.Number(reach, lo), ir.NewRef(b.index)), build.Position(fromEnd, ir.NewRef(last)))
	if reach == 1 {
		slot = ir.NewRef(b.index)
	}
	var saves []ir.Stmt
	saved := map[ir.Expr]ir.Expr{}
	for _, read := range reads {
		edge := scratch.temporary(ir.FirstName(read.Expr)+"_edge", build.ArrayOf(read.Expr.Type(), ir.NewInt(blockCount*reach-1, ir.Int32)))
		saved[read.Expr] = ir.NewIndex(edge, slot)
		saves = append(saves, ir.NewAssign(saved[read.Expr], n.hoisted(read)))
	}
	step, literal := ir.LiteralStep(n.loop)
	tail, ok := build.RewriteLoop(n.loop, func(e ir.Expr) ir.Expr { return saved[e] })
	if !ok || !literal {
		return nil
	}
	// With the saved values in place of the early reads, nothing may be carried.
	tail = n.withoutUnused(tail)
	freed := n.propose([]ir.Stmt{tail}, tail)
	t := freed.newTeam("lookahead", tail.Body)
	// Most of a block runs the original body, which has the original names.
	if t == nil || t.renames || len(t.tests)+len(t.inspectors)+len(freed.facts.Inductions) > 0 {
		return nil
	}
	t.locals, t.trips = append(t.locals, scratch.locals...), 1
	t.own(last, false)
	tailStart := ir.NewIntrinsic(map[bool]string{true: "max", false: "min"}[step > 0], lo, build.Advanced(n.loop, ir.NewRef(last), 1-reach))
	if reach == 1 {
		tailStart = ir.NewRef(last)
	}
	findLast, head := build.Assign(last, hi), build.WithRange(n.loop, lo, build.Advanced(n.loop, ir.NewRef(last), -reach))
	saving, ending := build.WithRange(build.WithBody(n.loop, saves), tailStart, ir.NewRef(last)), []ir.Stmt{build.WithRange(t.loop, tailStart, ir.NewRef(last))}
	if !n.site.LiveAfter(n.loop.Index) {
		ending = build.Unrolled(ending[0].(*ir.Loop))
	}
	t.before = append(t.before, b.setup, b.each(append([]ir.Stmt{findLast}, build.Unrolled(saving)...)...))
	t.body = t.runBlocks(b, append([]ir.Stmt{findLast, head}, ending...)...)
	return t.version
}
