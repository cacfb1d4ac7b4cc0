package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// contraction is a piece of the form C(i,j) = f(C(i,j), A(i,k), B(k,j)), for any f
// and any number of operands on each side.
type contraction struct {
	*piece
	assignment *ir.Assign
	// vector is i, along which C is contiguous; unrolled is j; sum is k.
	vector, unrolled, sum int
	rows, columns         side
	// down is set if the updates run from the greatest k to the least.
	down bool
}

// side is one direction of the register block.
type side struct {
	loop int
	// operands are the greatest subexpressions that vary with no other loop but k.
	operands []ir.Expr
	// width is the length of the register block.
	width int64
}

// maxOperands keeps the operands of a step in registers.
const maxOperands = 3

// shapeOf returns a piece as a contraction, whatever its dependences, or nil.
func (n *scheduler) shapeOf(p *piece, c context) *contraction {
	if len(p.free) < 3 || c.plain || p.update == nil || len(p.body) != 1 || !ir.Is[*ir.Assign](p.body[0]) || !n.Enabled(Pack) {
		return nil
	}
	k := &contraction{piece: p, assignment: p.body[0].(*ir.Assign), vector: -1, sum: -1}
	target, value := p.update.target, k.assignment.Value
	traps := ir.Contains(value, func(x ir.Expr) bool { return mayTrap(x) && p.accessAt(x) == nil && x.Type().IsArithmetic() })
	if !target.expr.Type().IsArithmetic() || traps || len(p.tests)-p.tested > 1 || slices.ContainsFunc(p.values[:], isSkewed) {
		return nil
	}
	for _, d := range p.free {
		switch {
		case !n.isLong(p.loops[d]):
		case !target.uses(d):
			k.sum = d
		case k.vector < 0 || !target.isUnitStride(k.vector):
			k.vector = d
		}
	}
	for _, d := range slices.Backward(p.free) {
		if k.unrolled = d; k.sum >= 0 && k.vector >= 0 && d != k.vector && target.uses(d) && n.isLong(p.loops[d]) && k.separate() {
			n.chooseBlock(k)
			return k
		}
	}
	return nil
}

func isSkewed(value affine) bool {
	return usesLoops(value) && !slices.ContainsFunc(positions(maxDepth), func(d int) bool { return value.Equal(column(d)) })
}

// separate sorts the operands into the two sides, and reports whether each has one.
func (k *contraction) separate() bool {
	k.rows, k.columns = side{loop: k.vector}, side{loop: k.unrolled}
	separable := true
	var visit func(e ir.Expr, isSure bool)
	visit = func(e ir.Expr, isSure bool) {
		loops := k.loopsOf(e)
		s := &k.columns
		if loops[k.vector] {
			s = &k.rows
		}
		switch {
		case k.isTarget(e):
		case k.readsTarget(e) || loops[k.vector] && loops[k.unrolled]:
			separable = separable && k.accessAt(e) == nil && !ir.Is[*ir.Inline](e)
			lazy := ir.Is[*ir.Choice](e) || ir.Is[*ir.Binary](e) && (e.(*ir.Binary).Op == ir.AndThen || e.(*ir.Binary).Op == ir.OrElse)
			ir.Operands(e, func(x ir.Expr) { visit(x, isSure); isSure = isSure && !lazy })
		case !loops[k.vector] && !loops[k.unrolled] && !loops[k.sum] && !ir.Contains(e, mayTrap):
		case !slices.ContainsFunc(s.operands, func(other ir.Expr) bool { return ir.Same(other, e) }):
			// Packing evaluates an operand whether or not the statement would.
			separable = separable && isSure && e.Type().IsArithmetic() && ir.IsWritable(e)
			s.operands = append(s.operands, e)
		}
	}
	visit(k.assignment.Value, true)
	for _, t := range k.tests[k.tested:] {
		loops := k.loopsOf(t.cond)
		separable = separable && !(loops[k.vector] && loops[k.unrolled]) && !k.readsTarget(t.cond)
	}
	return separable && k.isRewritable() && min(len(k.rows.operands), len(k.columns.operands)) > 0 && max(len(k.rows.operands), len(k.columns.operands)) <= maxOperands
}

// chooseBlock finds the register block that does the most work for each load.
func (n *scheduler) chooseBlock(k *contraction) {
	const maxVectors, maxColumns = 3, 8
	registers := n.Machine.Registers - 1
	if k.update.target.expr.Type().Kind == ir.Complex {
		registers /= 2
	}
	k.rows.width, k.columns.width = n.lanes(k), 1
	best := 0.0
	for vectors := int64(1); vectors <= maxVectors; vectors++ {
		loads := vectors * int64(len(k.rows.operands))
		columns := min((registers-loads-int64(len(k.columns.operands)))/vectors, maxColumns)
		if merit := float64(vectors*columns) / float64(loads+columns*int64(len(k.columns.operands))); columns > 0 && merit > best {
			k.rows.width, k.columns.width, best = vectors*n.lanes(k), columns, merit
		}
	}
}

func (n *scheduler) lanes(k *contraction) int64 { return max(1, n.Machine.Vector/k.elementSize()) }

// panelDepth is the range of k for which a panel of columns fills half of the first-level cache.
func (n *scheduler) panelDepth(k *contraction) int64 {
	const mostColumns = 8
	return max(2, n.Machine.L1/2/(mostColumns*max(k.elementSize(), 8)*int64(len(k.columns.operands))))
}

// residentSize is the range of one side whose panels fill most of the second-level cache.
func (n *scheduler) residentSize(k *contraction, s *side) int64 {
	size := n.Machine.L2 * 3 / 4 / (n.panelDepth(k) * k.elementSize() * int64(len(s.operands)))
	return max(1, (size+s.width/2)/s.width) * s.width
}

// contractionOf returns a group as a contraction if it is one piece whose only
// dependences are between the updates of one element, and otherwise nil.
func (n *scheduler) contractionOf(g group, c context) *contraction {
	if len(g.pieces) != 1 || slices.ContainsFunc(g.edges, func(e edge) bool { return !e.updates }) {
		return nil
	}
	k := n.shapeOf(g.pieces[0], c)
	if k == nil {
		return nil
	}
	for _, bound := range k.domain {
		if slices.ContainsFunc(k.free, func(d int) bool { return bound.Form().Coef(d)*bound.Form().Coef(d) > 1 }) {
			return nil
		}
	}
	moves := func(loop int, sign int64) bool {
		forward := []constraint{affine{}.Plus(sign, minus(column(maxDepth+loop), column(loop))).AtLeast(constant(1))}
		return slices.ContainsFunc(g.edges, func(e edge) bool { return (!e.soft || loop != k.sum) && n.feasible(e.Constraints, c.facts, forward) })
	}
	k.down = moves(k.sum, -1)
	if moves(k.vector, 1) || moves(k.vector, -1) || moves(k.unrolled, 1) || moves(k.unrolled, -1) || len(k.free) == 3 && k.down && moves(k.sum, 1) {
		return nil
	}
	if c.blocked && n.extent(k.piece, k.vector, c) <= n.Machine.Block && n.extent(k.piece, k.unrolled, c) <= n.Machine.Block && n.MinWork > 0 {
		return nil
	}
	return k
}
