package schedule

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/partial"
)

// This file makes a vector reduction of an innermost loop that adds to one element:
//
//	for k                     TOTAL = C(i)
//	    C(i) += A(k,i)   =>   simd reduction(+:TOTAL) for k
//	                              TOTAL += A(k,i)
//	                          C(i) = TOTAL

// sumsInVectors reports whether the innermost loop of a lone piece adds up in vector lanes.
func (n *scheduler) sumsInVectors(g group, c context, loop int) bool {
	p := g.pieces[0]
	if len(g.pieces) > 1 || !n.Enabled(Simd) || !p.isTested() || !g.onlyUpdates() {
		return false
	}
	if !n.mayCommute(p.statement) || p.update.op != "+" || p.update.target.uses(loop) {
		return false
	}
	if !n.IsVectorCode(p.body) || !p.isRewritable() || p.touches(func(a *access) bool { return a.isStrided(loop) }) {
		return false
	}
	// What a jammed loop leaves is too short to be worth another rounding.
	return n.isLong(p.loops[loop]) && !c.jams(p.statement)
}

// vectorSum keeps the target of a loop in a scalar, and makes that a vector reduction.
func (n *scheduler) vectorSum(g group, c context, writeLoop func(context) *ir.Loop) []ir.Stmt {
	p := g.pieces[0]
	total := ir.NewTemporary("total", p.update.target.expr.Type().Unqualified())
	target := n.writeExpr(p, p.update.target.expr, c)
	loop := writeLoop(c.storing(&buffer{target: p.update.target, v: total}))
	n.did(Simd, p.loops[p.free[0]])
	n.reordered = true
	code := slices.Concat(
		[]ir.Stmt{build.Assign(total, target)},
		n.addInLanes(loop, total),
		[]ir.Stmt{ir.NewAssign(target, ir.NewRef(total))},
	)
	return n.onlyIf(n.testsForInstances(p, c), build.Scoped([]*ir.Var{total}, code))
}

// addInLanes returns a loop that only adds to total as a vector reduction, with room for its partial sums.
func (n *scheduler) addInLanes(loop *ir.Loop, total *ir.Var) []ir.Stmt {
	inLanes := func(v *ir.Var) ir.Stmt {
		return simd(loop, ir.Clause{Name: "reduction", Modifier: "+", Vars: []*ir.Var{v}})
	}
	r, isSum := deps.FindReduction(loop.Body, total, nil)
	hasRoom := isSum && partial.IsMonotonic(r) && !partial.IsSingle(total.Type)
	if n.Roundoff > 2 || hasRoom {
		return []ir.Stmt{inLanes(total)}
	}
	if !isSum {
		return []ir.Stmt{loop}
	}

	sum := partial.Roomy(total)
	running, body := ir.NewRef(sum.Var), slices.Clone(loop.Body)
	for _, u := range r.Updates {
		i := slices.Index(body, u.Stmt)
		update, ok := sum.Add(u, running, running)
		if !ok || i < 0 {
			return []ir.Stmt{loop}
		}
		body[i] = update
	}
	loop.Body = body
	code := []ir.Stmt{build.Assign(sum.Var, sum.Start()), inLanes(sum.Var), build.Assign(total, sum.Result())}
	return build.Scoped([]*ir.Var{sum.Var}, code)
}
