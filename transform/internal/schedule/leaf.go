package schedule

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/partial"
)

// leaf writes the statement of a piece that has no free loop left.
func (n *scheduler) leaf(g group, c context) []ir.Stmt {
	p := g.pieces[0]
	if len(g.pieces) > 1 || len(p.free) > 0 {
		return nil
	}
	if len(g.edges) > 0 || p.tested < len(p.tests) {
		giveUp("an instance depends on itself")
	}
	return n.withStorage(g, c, nil, func(c context) []ir.Stmt {
		if code, ok := ir.Rewrite(p.body, n.substitution(p, c, true)); ok {
			return code
		}
		// The inside of a macro cannot be rewritten, so its indexes get their values.
		code, ok := ir.Rewrite(p.body, n.substitution(p, c, false))
		var settings []ir.Stmt
		for d, loop := range p.loops {
			if countUses(&ir.Block{Body: p.body}, loop.Index) > 0 && !n.isInPlace(p, d) {
				ok = ok && !slices.Contains(c.busy, n.canonical(loop.Index))
				settings = append(settings, build.Assign(loop.Index, n.write(p.values[d])))
			}
		}
		if !ok {
			giveUp("a macro would have to be rewritten")
		}
		return append(settings, code...)
	})
}

// isInPlace reports whether the index of a loop has the right value as it stands.
func (n *scheduler) isInPlace(p *piece, loop int) bool {
	v := ir.VarOf(n.write(p.values[loop]))
	return v != nil && n.canonical(v) == n.canonical(p.loops[loop].Index)
}

// substitution returns what a statement's expressions become in a piece: its scratch
// goes where that is kept and, if asked, its indexes get their values.
func (n *scheduler) substitution(p *piece, c context, indexes bool) func(ir.Expr) ir.Expr {
	var moved []*ir.Var
	for d, loop := range p.loops {
		if indexes && !usesLoops(p.values[d]) && !n.isInPlace(p, d) {
			moved = append(moved, loop.Index)
		}
	}
	return func(e ir.Expr) ir.Expr {
		if a := p.accessAt(e); a != nil {
			if b := c.bufferOf(a); b != nil {
				return n.element(b, p, a)
			}
		}
		if !ir.SameScalar(e.Type(), n.indexType) || !ir.Contains(e, func(x ir.Expr) bool { return ir.VarOf(x) != nil && slices.Contains(moved, ir.VarOf(x)) }) {
			return nil
		}
		if form, ok := n.affineOf(e, p.loops); ok && !ir.Is[*ir.Paren](e) {
			return n.write(p.resolve(form))
		}
		return nil
	}
}

// writeExpr returns an expression of a piece's statement, for where its loops are fixed.
func (n *scheduler) writeExpr(p *piece, e ir.Expr, c context) ir.Expr {
	written, ok := ir.RewriteExpr(e, n.substitution(p, c, true))
	if !ok || !ir.IsWritable(written) {
		giveUp("a macro would have to be rewritten")
	}
	return written
}

func (n *scheduler) writeCondition(p *piece, t test, c context) ir.Expr {
	for _, read := range t.reads {
		if read.array.scratch != nil && c.bufferOf(read) == nil {
			giveUp("a test reads scratch that has no storage")
		}
	}
	cond := n.writeExpr(p, t.cond, c)
	if t.negated {
		return ir.NewNot(cond)
	}
	return cond
}

// sumsInVectors reports whether the innermost loop of a lone piece adds up in vector lanes.
func (n *scheduler) sumsInVectors(g group, c context, loop int) bool {
	p := g.pieces[0]
	return len(g.pieces) == 1 && n.Enabled(Simd) && n.mayCommute(p.statement) && p.update.op == "+" && !p.update.target.uses(loop) &&
		p.tested == len(p.tests) && n.IsVectorCode(p.body) && p.isRewritable() &&
		!slices.ContainsFunc(g.edges, func(e edge) bool { return !e.updates }) &&
		!p.touches(func(a *access) bool { return a.isStrided(loop) }) && n.isLong(p.loops[loop])
}

// vectorSum keeps the target of a loop in a scalar, and makes that a vector reduction.
func (n *scheduler) vectorSum(g group, c context, makeLoop func(context) *ir.Loop) []ir.Stmt {
	p := g.pieces[0]
	sum := ir.NewTemporary("total", p.update.target.expr.Type().Unqualified())
	target := n.writeExpr(p, p.update.target.expr, c)
	inner := c
	inner.buffers = append(slices.Clip(c.buffers), &buffer{target: p.update.target, v: sum})
	loop := makeLoop(inner)
	n.did(Simd, p.loops[p.free[0]])
	n.reordered = true
	code := n.addInLanes(loop, sum)
	runs := slices.DeleteFunc(n.project(slices.Concat(p.domain, c.facts)), func(bound constraint) bool { return n.implies(bound, c.facts) })
	code = slices.Concat([]ir.Stmt{build.Assign(sum, target)}, code, []ir.Stmt{ir.NewAssign(target, ir.NewRef(sum))})
	return when(n.writeTest(runs), scoped(code, sum))
}

// addInLanes returns a loop that only adds to total as a vector reduction, with room for its partial sums.
func (n *scheduler) addInLanes(loop *ir.Loop, total *ir.Var) []ir.Stmt {
	inLanes := func(v *ir.Var) ir.Stmt {
		clause := ir.Clause{Name: "reduction", Modifier: "+", Vars: []*ir.Var{v}}
		return &ir.OpenMP{Construct: "simd", Clauses: []ir.Clause{clause}, Body: []ir.Stmt{loop}}
	}
	r, isSum := deps.FindReduction(loop.Body, total, nil)
	if n.Roundoff > 2 || isSum && partial.IsMonotonic(r) && !partial.IsSingle(total.Type) {
		return []ir.Stmt{inLanes(total)}
	}
	sum := partial.Roomy(total)
	running, body := ir.NewRef(sum.Var), slices.Clone(loop.Body)
	for _, u := range r.Updates {
		i := slices.Index(body, u.Stmt)
		update, ok := sum.Add(u, running, running)
		if isSum = isSum && ok && i >= 0; isSum {
			body[i] = update
		}
	}
	if !isSum {
		return []ir.Stmt{loop}
	}
	loop.Body = body
	return scoped([]ir.Stmt{build.Assign(sum.Var, sum.Start()), inLanes(sum.Var), build.Assign(total, sum.Result())}, sum.Var)
}

// isRewritable reports whether no reference of the statement is inside a macro.
func (s *statement) isRewritable() bool {
	_, ok := ir.Rewrite(s.body, func(e ir.Expr) ir.Expr {
		if s.accessAt(e) != nil {
			return ir.NewInt(0, e.Type())
		}
		return nil
	})
	return ok
}
