package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// contraction is a piece of the form C(i,j) = f(C(i,j), A(i,k), B(k,j)), for any f
// and any number of operands on each side.
type contraction struct {
	*piece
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

// operandAt returns the position of an expression among the operands of a side, or -1.
func (s *side) operandAt(e ir.Expr) int {
	return slices.IndexFunc(s.operands, func(operand ir.Expr) bool { return ir.Same(operand, e) })
}

// maxOperands keeps the operands of a step in registers.
const maxOperands = 3

// shapeOf returns a piece as a contraction, whatever its dependences, or nil.
func (n *scheduler) shapeOf(p *piece) *contraction {
	if len(p.free) < 3 || p.spelled == nil || !n.Enabled(Pack) {
		return nil
	}
	target := p.update.target
	if !target.expr.Type().IsArithmetic() || len(p.tests)-p.tested > 1 || p.isSkewed() {
		return nil
	}
	traps := func(x ir.Expr) bool {
		return mayTrap(x) && p.accessAt(x) == nil && !ir.IsUserFunction(x) && x.Type().IsArithmetic()
	}
	if ir.Contains(p.spelled.Value, traps) {
		return nil // a block also computes in the lanes beyond an edge
	}

	k := &contraction{piece: p, vector: -1, sum: -1}
	long := n.longLoops(p, p.free)
	for _, d := range long {
		if !target.uses(d) {
			k.sum = d
		} else if k.vector < 0 || !target.isUnitStride(k.vector) {
			k.vector = d
		}
	}
	if k.sum < 0 || k.vector < 0 {
		return nil
	}
	for _, d := range slices.Backward(without(long, k.vector)) {
		k.unrolled = d
		if target.uses(d) && k.separate() {
			n.chooseBlock(k)
			return k
		}
	}
	return nil
}

// isSkewed reports whether some index is no longer a free loop or a fixed value.
func (p *piece) isSkewed() bool {
	return slices.ContainsFunc(p.values[:], func(value affine) bool {
		isLoop := func(d int) bool { return value.Equal(column(d)) }
		return usesLoops(value) && !slices.ContainsFunc(positions(maxDepth), isLoop)
	})
}

// separate sorts the operands into the two sides, and reports whether each has one.
func (k *contraction) separate() bool {
	k.rows, k.columns = side{loop: k.vector}, side{loop: k.unrolled}
	if !k.collectOperands(k.spelled.Value, true) {
		return false
	}
	for _, t := range k.tests[k.tested:] {
		if k.needsBothSides(t.cond) {
			return false
		}
	}
	fits := func(s side) bool { return 0 < len(s.operands) && len(s.operands) <= maxOperands }
	return fits(k.rows) && fits(k.columns)
}

func (k *contraction) needsBothSides(e ir.Expr) bool {
	loops := k.loopsOf(e)
	return k.readsTarget(e) || loops[k.vector] && loops[k.unrolled]
}

// collectOperands adds the operands in e to their sides, and reports whether all can be packed.
// isSure is set if the statement always evaluates e.
func (k *contraction) collectOperands(e ir.Expr, isSure bool) bool {
	if k.isTarget(e) {
		return true
	}
	if k.needsBothSides(e) {
		separable := k.accessAt(e) == nil && !ir.IsUserFunction(e)
		ir.Operands(e, func(x ir.Expr) {
			separable = separable && k.collectOperands(x, isSure)
			isSure = isSure && !isLazy(e)
		})
		return separable
	}

	loops := k.loopsOf(e)
	s := &k.columns
	if loops[k.vector] {
		s = &k.rows
	}
	isInvariant := !loops[k.vector] && !loops[k.unrolled] && !loops[k.sum] && !ir.Contains(e, mayTrap)
	if isInvariant || s.operandAt(e) >= 0 {
		return true
	}
	s.operands = append(s.operands, e)
	// Packing evaluates an operand whether or not the statement would.
	return isSure && e.Type().IsArithmetic() && ir.IsWritable(e)
}

// isLazy reports whether e may evaluate its first operand alone.
func isLazy(e ir.Expr) bool {
	binary, ok := e.(*ir.Binary)
	return ir.Is[*ir.Choice](e) || ok && (binary.Op == ir.AndThen || binary.Op == ir.OrElse)
}

// chooseBlock finds the register block that does the most work for each load.
func (n *scheduler) chooseBlock(k *contraction) {
	const maxVectors, maxColumns = 3, 8
	registers := n.Machine.Registers - 1
	if k.update.target.expr.Type().Kind == ir.Complex {
		registers /= 2
	}
	rowOperands, columnOperands := int64(len(k.rows.operands)), int64(len(k.columns.operands))
	k.rows.width = n.lanes(k)
	k.columns.width = 1
	best := 0.0
	for vectors := int64(1); vectors <= maxVectors; vectors++ {
		rowLoads := vectors * rowOperands
		columns := min((registers-rowLoads-columnOperands)/vectors, maxColumns)
		merit := float64(vectors*columns) / float64(rowLoads+columns*columnOperands)
		if columns > 0 && merit > best {
			best = merit
			k.rows.width = vectors * n.lanes(k)
			k.columns.width = columns
		}
	}
}

// columnsAtOnce is how many columns one loop over lanes updates. Their operands stay in
// the registers that the block and the vectors of its rows leave free.
func (n *scheduler) columnsAtOnce(k *contraction) int {
	vectors := k.rows.width / n.lanes(k)
	free := n.Machine.Registers - vectors*(k.columns.width+int64(len(k.rows.operands)))
	if len(k.rows.operands) > 1 {
		free-- // for a sum of products
	}
	// With only one loop, GCC would jam the loop over k into it.
	half := (k.columns.width + 1) / 2
	return int(max(1, min(free/int64(len(k.columns.operands)), half)))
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
	if len(g.pieces) != 1 || !g.onlyUpdates() {
		return nil
	}
	k := n.shapeOf(g.pieces[0])
	if k == nil || !k.hasUnitBounds() {
		return nil
	}
	// runs reports whether some dependence needs a loop to run the given way.
	const up, down = 1, -1
	runs := func(loop int, way int64) bool {
		otherWay := row{affine{}.Plus(-way, column(loop))}
		return slices.ContainsFunc(g.edges, func(e edge) bool {
			return (!e.soft || loop != k.sum) && n.reverses(otherWay, e, c)
		})
	}
	if runs(k.vector, up) || runs(k.vector, down) || runs(k.unrolled, up) || runs(k.unrolled, down) {
		return nil // the elements of a block must differ
	}
	k.down = runs(k.sum, down)
	if len(k.free) == 3 && k.down && runs(k.sum, up) {
		return nil
	}
	isInBlock := func(loop int) bool { return n.extent(k.piece, loop, c) <= n.Machine.Block }
	if c.blocked && n.MinWork > 0 && isInBlock(k.vector) && isInBlock(k.unrolled) {
		return nil // too small to repay packing
	}
	return k
}

// hasUnitBounds reports whether no bound needs a division.
func (p *piece) hasUnitBounds() bool {
	for _, bound := range p.domain {
		if slices.ContainsFunc(p.free, func(d int) bool { return abs(bound.Form().Coef(d)) > 1 }) {
			return false
		}
	}
	return true
}
