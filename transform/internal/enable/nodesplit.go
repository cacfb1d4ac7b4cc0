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
	f := n.Facts
	onlyDependences := len(f.Carried) > 0 && len(f.Obstacles) == 0 && f.Condition == nil
	if !onlyDependences || n.HasAliasedDependence() || !n.HasFixedBounds() {
		return nil
	}
	return slices.DeleteFunc(f.EarlyReads(), func(read deps.EarlyRead) bool { return ReadAhead(n, read) == nil })
}

// ReadAhead returns the element of an early read, with subscripts that depend on the index alone, or nil.
func ReadAhead(n *pass.Nest, read deps.EarlyRead) ir.Expr {
	body := ir.Statements(n.Loop)
	if block, ok := ir.Only[*ir.Block](body); ok {
		body = block.Body
	}
	at := slices.IndexFunc(body, func(s ir.Stmt) bool {
		return ir.ContainsExpr([]ir.Stmt{s}, func(x ir.Expr) bool { return x == read.Expr })
	})
	if at < 0 || !ir.IsStraight(body[:at]) || ir.HasHiddenStores(body[at:at+1]) {
		return nil
	}
	if reader, ok := body[at].(*ir.Assign); !ok || reader.Target == read.Expr {
		return nil
	}
	if alone := Forward(n, body[:at]).Apply(read.Expr); hasFixedAddress(n, alone) {
		return alone
	}
	return nil
}

// hasFixedAddress reports whether the loop changes nothing on the way to an element.
func hasFixedAddress(n *pass.Nest, e ir.Expr) bool {
	if element, ok := e.(*ir.Index); ok {
		changes := func(sub ir.Expr) bool { return !n.Facts.IsUnwritten(sub) }
		return !slices.ContainsFunc(element.Subs, changes) && hasFixedAddress(n, element.Base)
	}
	v := ir.VarOf(e)
	return v != nil && (v.Type.Kind == ir.Array || n.Facts.IsUnwritten(e))
}

// SplitNodes copies each early read into a new array, in a loop of its own.
//
//	DO I = 1, N                      DO I = 1, N
//	   A(I) = F(A(I+K))      =>         A_OLD(I) = A(I+K)
//	                                 DO I = 1, N
//	                                    A(I) = F(A_OLD(I))
func SplitNodes(n *pass.Nest) *pass.Rewrite {
	reads := EarlyReads(n)
	if len(reads) == 0 {
		return nil
	}
	v := version.New(version.NodeSplit)
	v.Trips = 1
	v.NeedsTwoThreads = true
	var copies []*ir.Var
	var saves []ir.Stmt
	saved := map[ir.Expr]ir.Expr{}
	for _, read := range reads {
		perIteration := build.ArrayOf(read.Expr.Type(), build.Position(n.Loop, n.Loop.Hi))
		old := build.OnHeap(ir.FirstName(read.Expr)+"_old", perIteration)
		saved[read.Expr] = ir.NewIndex(old, build.Position(n.Loop, ir.NewRef(n.Loop.Index)))
		copies = append(copies, old)
		saves = append(saves, ir.NewAssign(saved[read.Expr], ReadAhead(n, read)))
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
