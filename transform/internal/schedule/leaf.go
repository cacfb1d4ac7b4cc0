package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// leaf writes the statement of a piece that has no free loop left.
func (n *scheduler) leaf(g group, c context) []ir.Stmt {
	p := g.pieces[0]
	if len(g.pieces) > 1 || len(p.free) > 0 {
		return nil
	}
	if len(g.edges) > 0 || !p.isTested() {
		giveUp("an instance depends on itself")
	}
	return n.withStorage(g, c, nil, func(c context) []ir.Stmt {
		if code, ok := ir.Rewrite(p.body, n.substitution(p, c, true)); ok {
			return code
		}
		// The inside of a macro cannot be rewritten, so its indexes get their values.
		return append(n.setIndexes(p, c), rewrite(p.body, n.substitution(p, c, false))...)
	})
}

const whyMacro = "a macro would have to be rewritten"

// rewrite is [ir.Rewrite] for a change that the order cannot do without.
func rewrite(body []ir.Stmt, replace func(ir.Expr) ir.Expr) []ir.Stmt {
	code, ok := ir.Rewrite(body, replace)
	if !ok {
		giveUp(whyMacro)
	}
	return code
}

// setIndexes assigns the indexes that a statement uses, where no loop around it has.
func (n *scheduler) setIndexes(p *piece, c context) (settings []ir.Stmt) {
	for d, loop := range p.loops {
		if countUses(&ir.Block{Body: p.body}, loop.Index) == 0 || n.isInPlace(p, d) {
			continue
		}
		if slices.Contains(c.busy, n.canonical(loop.Index)) {
			giveUp(whyMacro)
		}
		settings = append(settings, build.Assign(loop.Index, n.write(p.values[d])))
	}
	return settings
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
	isMoved := func(e ir.Expr) bool { return ir.VarOf(e) != nil && slices.Contains(moved, ir.VarOf(e)) }
	return func(e ir.Expr) ir.Expr {
		if a := p.accessAt(e); a != nil {
			if b := c.bufferOf(a); b != nil {
				return n.element(b, p, a)
			}
		}
		if !ir.SameScalar(e.Type(), n.indexType) || !ir.Contains(e, isMoved) {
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
		giveUp(whyMacro)
	}
	return written
}

func (n *scheduler) writeCondition(p *piece, t test, c context) ir.Expr {
	if slices.ContainsFunc(t.reads, c.lacksStorage) {
		giveUp("a test reads scratch that has no storage")
	}
	cond := n.writeExpr(p, t.cond, c)
	if t.negated {
		return ir.NewNot(cond)
	}
	return cond
}
