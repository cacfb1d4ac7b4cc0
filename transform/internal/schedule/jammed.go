package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file writes the loops of a strip that jam.go has chosen.

// jammedLoop writes a strip of a sweep, if that is all of the group.
func (n *scheduler) jammedLoop(g group, c context) []ir.Stmt {
	s := c.sweep
	whole, needed, order := n.jammable(g, c, s)
	if whole.pieces == nil || !c.storesScratchOf(s.statement) {
		return nil
	}
	n.accountSweep(g.pieces[0], s, c)

	inner := c.knowing(needed...)
	code := n.jamRows(whole, inner, order[0])
	if len(needed) == 0 {
		return code
	}
	// A ragged strip keeps the loop inside that has no recurrence.
	outer := order[1]
	if s.sums() {
		outer = order[0]
	}
	return n.either(needed, code, n.loop(g, c, outer, false, n.arrange))
}

// jamRows writes the loop along a whole strip, with the statement once for each row.
func (n *scheduler) jamRows(whole group, c context, along row) []ir.Stmt {
	s := c.sweep
	first := n.fix(group{pieces: whole.pieces}, c.facts, row{column(s.across)}, s.first)
	if len(first.pieces) == 0 {
		return nil
	}
	exists := n.testsForInstances(first.pieces[0], c)
	c = c.knowing(exists...)

	values, down := n.upright(first, along)
	index, locals := n.indexFor(s.loops[s.along], true, c)
	l := n.limitsOf(first, c, values)
	p, held := *first.pieces[0], n.holders(s)
	p.values[s.along] = n.newSymbol(ir.NewRef(index))
	var factors hoisted
	loop := n.counting(index, l, down, n.updateRows(&p, c, held, &factors))
	locals = append(locals, factors.vars...)

	if s.sums() {
		code := build.Scoped(locals, append(factors.settings, loop))
		code = slices.Concat(n.copySums(whole, c, held, load), code, n.copySums(whole, c, held, store))
		return n.onlyIf(exists, build.Scoped(held, code))
	}
	body := slices.Concat(n.copyTargets(&p, c, held, load), loop.Body, n.copyTargets(&p, c, held, store))
	if len(held) == 1 && len(s.body) == 1 {
		body = withoutCopies(body, held[0])
	}
	loop.Body = build.Scoped(held, body)
	var code ir.Stmt = loop
	if n.Enabled(Simd) && n.carried(whole, c, along, false) == nil {
		n.did(Simd, s.loops[s.along])
		code = simd(loop, n.clauses(loop, c)...)
	}
	return n.onlyIf(exists, build.Scoped(locals, append(factors.settings, code)))
}

// withoutCopies lets the first update of a holder read the element, and the last one store it.
//
//	SUM = Y(i); SUM += a; SUM += b; SUM += c; Y(i) = SUM   =>   SUM = Y(i) + a; SUM += b; Y(i) = SUM + c
func withoutCopies(code []ir.Stmt, holder *ir.Var) []ir.Stmt {
	last := len(code) - 1
	element := code[last].(*ir.Assign).Target
	start, ok := ir.RewriteExpr(valueOf(code[1]), func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) == holder {
			return element
		}
		return nil
	})
	end := valueOf(code[last-1])
	if !ok || !ir.IsWritable(start) || !ir.IsWritable(end) {
		return code
	}
	return slices.Concat([]ir.Stmt{build.Assign(holder, start)}, code[2:last-1], []ir.Stmt{ir.NewAssign(element, end)})
}

// valueOf returns what an assignment stores, spelled out if it is a compound one.
func valueOf(s ir.Stmt) ir.Expr {
	assignment := s.(*ir.Assign)
	if sum, ok := assignment.Value.(*ir.Binary); ok && assignment.Compound {
		return &ir.Binary{Typed: ir.Typed{T: sum.T}, Op: sum.Op, X: sum.X, Y: sum.Y}
	}
	return assignment.Value
}

// hoisted is values that are computed beforehand. In a jammed loop a compiler would not, for fear of its stores.
type hoisted struct {
	vars     []*ir.Var
	settings []ir.Stmt
}

func (h *hoisted) add(name string, value ir.Expr) ir.Expr {
	return h.addOfType(name, value, value.Type().Unqualified())
}

func (h *hoisted) addOfType(name string, value ir.Expr, t *ir.Type) ir.Expr {
	v := ir.NewTemporary(name, t)
	h.vars = append(h.vars, v)
	h.settings = append(h.settings, build.Assign(v, ir.Bare(value)))
	return ir.NewRef(v)
}

// isFactor reports whether e is a floating-point operand that each row works out for itself, and for all its columns.
func (s *sweep) isFactor(e ir.Expr) bool {
	loops := s.loopsOf(e)
	isTarget := func(x ir.Expr) bool {
		a := s.accessAt(x)
		return a != nil && slices.ContainsFunc(s.targets, a.sameElement)
	}
	isComputed := e.Type().IsFloat() && ir.Is[*ir.Binary](ir.Bare(e))
	if !isComputed || !loops[s.across] || loops[s.along] || ir.Contains(e, isTarget) {
		return false
	}
	return !ir.ContainsExpr(s.body, isLazy) // or else the statement might skip it
}

// holders returns, for each target, a variable that stays in registers: an array for the sums
// of the rows, or a scalar for an element that all rows update. A matrix is updated in place.
func (n *scheduler) holders(s *sweep) (held []*ir.Var) {
	if s.updatesMatrix() {
		return nil
	}
	for _, target := range s.targets {
		t := target.expr.Type().Unqualified()
		if s.sums() {
			t = n.arrayOf(t, s.rows)
		}
		held = append(held, ir.NewTemporary(s.nameOf(target.expr)+"sum", t))
	}
	return held
}

// placeOf returns where a holder has the target of a row, which is counted from the first.
func (n *scheduler) placeOf(holder *ir.Var, row affine) ir.Expr {
	if isArray(holder) {
		return ir.NewIndex(holder, n.write(row))
	}
	return ir.NewRef(holder)
}

// updateRows repeats the statement of a piece that is fixed at the first row.
func (n *scheduler) updateRows(p *piece, c context, held []*ir.Var, factors *hoisted) (code []ir.Stmt) {
	s := c.sweep
	rows := positions(int(s.rows))
	if s.runsDown(s.across) {
		slices.Reverse(rows)
	}
	for _, row := range rows {
		inRow := p.shifted(s.across, int64(row))
		fixed := n.substitution(inRow, c, true)
		code = append(code, rewrite(s.body, func(e ir.Expr) ir.Expr {
			if s.isFactor(e) {
				return factors.add(s.nameOf(e)+"factor", n.writeExpr(inRow, e, c))
			}
			if a := s.accessAt(e); a != nil && held != nil {
				if i := slices.IndexFunc(s.targets, a.sameElement); i >= 0 {
					return n.placeOf(held[i], constant(int64(row)))
				}
			}
			return fixed(e)
		})...)
	}
	return code
}

// copySums moves the sums of a whole strip between their elements and their holders.
func (n *scheduler) copySums(whole group, c context, held []*ir.Var, way direction) []ir.Stmt {
	across := c.sweep.across
	return n.scan(n.shadow(whole, c, across), c, []int{across}, func(g group, c context) []ir.Stmt {
		return n.copyTargets(g.pieces[0], c, held, way)
	})
}

// copyTargets moves the targets of one instance between their elements and their holders.
func (n *scheduler) copyTargets(p *piece, c context, held []*ir.Var, way direction) (code []ir.Stmt) {
	s := c.sweep
	for i, holder := range held {
		place := n.placeOf(holder, minus(p.values[s.across], s.first))
		code = append(code, copied(n.writeExpr(p, s.targets[i].expr, c), place, way)...)
	}
	return code
}

// direction is the way in which a copy goes.
type direction bool

const load, store direction = true, false

// copied returns the assignment between an element and the place where it is held.
func copied(element, held ir.Expr, way direction) []ir.Stmt {
	if way == load {
		return []ir.Stmt{ir.NewAssign(held, element)}
	}
	return []ir.Stmt{ir.NewAssign(element, held)}
}
