package enable

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file removes anti-dependences by reading, ahead of the loop, the values
// that it is going to overwrite (Padua and Wolfe, "Advanced compiler optimizations
// for supercomputers", 1986).

// EarlyReads returns the loop's early reads that can be written in another loop.
func EarlyReads(n *pass.Nest) []deps.EarlyRead {
	if len(n.Facts.Obstacles) > 0 || len(n.Facts.Carried) == 0 || !n.HasFixedBounds() || n.Facts.Condition != nil ||
		slices.ContainsFunc(n.Facts.Carried, func(d *deps.Dependence) bool { return d.Aliased }) {
		return nil
	}
	body := ir.Statements(n.Loop)
	if block, ok := ir.Only[*ir.Block](body); ok {
		body = block.Body
	}
	var reads []deps.EarlyRead
	for _, read := range n.Facts.EarlyReads() {
		if outOfContext(n, read.Expr, body) != nil {
			reads = append(reads, read)
		}
	}
	return reads
}

// outOfContext returns an element that body reads, with subscripts that depend on the index alone, or nil.
func outOfContext(n *pass.Nest, e ir.Expr, body []ir.Stmt) ir.Expr {
	at := slices.IndexFunc(body, func(s ir.Stmt) bool { return ir.ContainsExpr([]ir.Stmt{s}, func(x ir.Expr) bool { return x == e }) })
	if at < 0 || !ir.IsStraight(body[:at]) || !ir.Is[*ir.Assign](body[at]) || body[at].(*ir.Assign).Target == e || ir.HasHiddenStores(body[at:at+1]) {
		return nil
	}
	alone := Forward(n, body[:at]).Apply(e)
	for part := alone; ; {
		element, ok := part.(*ir.Index)
		if !ok {
			if v := ir.VarOf(part); v == nil || v.Type.Kind != ir.Array && !n.Facts.IsUnwritten(part) {
				return nil
			}
			return alone
		}
		if slices.ContainsFunc(element.Subs, func(sub ir.Expr) bool { return !n.Facts.IsUnwritten(sub) }) {
			return nil
		}
		part = element.Base
	}
}

func ReadAhead(n *pass.Nest, read deps.EarlyRead) ir.Expr {
	body := ir.Statements(n.Loop)
	if block, ok := ir.Only[*ir.Block](body); ok {
		body = block.Body
	}
	return outOfContext(n, read.Expr, body)
}

// SplitNodes copies each early read into a new array, in a loop of its own.
func SplitNodes(n *pass.Nest) *pass.Rewrite {
	reads := EarlyReads(n)
	if len(reads) == 0 {
		return nil
	}
	v := version.New(version.NodeSplit)
	v.Trips, v.NeedsTwoThreads = 1, true
	var copies []*ir.Var
	var saves []ir.Stmt
	saved := map[ir.Expr]ir.Expr{}
	for _, read := range reads {
		old := build.OnHeap(ir.FirstName(read.Expr)+"_old", build.ArrayOf(read.Expr.Type(), build.Position(n.Loop, n.Loop.Hi)))
		saved[read.Expr] = ir.NewIndex(old, build.Position(n.Loop, ir.NewRef(n.Loop.Index)))
		copies, saves = append(copies, old), append(saves, ir.NewAssign(saved[read.Expr], ReadAhead(n, read)))
	}
	loop, ok := build.RewriteLoop(n.Loop, func(e ir.Expr) ir.Expr { return saved[e] })
	if !ok {
		return nil
	}
	n.Charge(v, 0, cost.Copy*float64(len(reads)), "copying the values that it overwrites")
	return &pass.Rewrite{
		Version: v,
		Pieces:  []pass.Piece{{Loop: build.WithBody(n.Loop, saves)}, {Loop: WithoutUnused(n, loop)}},
		Finish: func([]bool) bool {
			v.Body = build.WithArrays(v.MayFail(), copies, v.Body)
			return true
		},
	}
}
