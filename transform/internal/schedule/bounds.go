package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// limits are the bounds of a loop, on the spare column.
type limits struct {
	lower, upper []constraint
	facts        []constraint
}

// limitsOf returns the bounds on the values that a row takes in a group.
func (n *scheduler) limitsOf(g group, c context, values row) limits {
	return n.limitsIn(g.domainsWith(values), c)
}

func (n *scheduler) limitsIn(domains [][]constraint, c context) limits {
	lower, upper := n.bounds(domains, c.facts)
	return limits{lower, upper, c.facts}
}

// domainsWith returns the domains of the pieces, each with its value of a row in the spare column.
func (g group) domainsWith(values row) (domains [][]constraint) {
	for i, p := range g.pieces {
		domains = append(domains, withSpare(p.domain, values[i]))
	}
	return domains
}

// about returns the bounds as facts about a symbol.
func about(symbol affine, bounds ...[]constraint) []constraint {
	return mapped(slices.Concat(bounds...), func(a affine) affine { return a.Substitute(spare, symbol) })
}

// writeBounds returns one expression for each of the bounds on one side.
func (n *scheduler) writeBounds(l limits, side []constraint) (values []ir.Expr) {
	for _, bound := range side {
		values = append(values, n.writeBound(l, bound))
	}
	return values
}

// writeBound solves a bound for the loop's index, with a division that rounds down.
func (n *scheduler) writeBound(l limits, bound constraint) ir.Expr {
	coef := bound.Form().Coef(spare)
	dividend, divisor := bound.Form().Substitute(spare, affine{}), abs(coef)
	if coef > 0 {
		dividend = negated(dividend).Offset(coef - 1)
	}
	if divisor == 1 {
		return n.write(dividend)
	}

	// The languages round towards zero. That errs only below zero, where another bound may take over.
	exact := slices.DeleteFunc(slices.Clone(l.lower), func(c constraint) bool { return c.Form().Coef(spare) != 1 })
	startsFrom := func(least int64) bool { return n.implies(column(spare).AtLeast(constant(least)), l.facts, exact) }
	isUpper := coef < 0
	switch {
	case n.implies(dividend.AtLeast(affine{}), l.facts), isUpper && startsFrom(1), !isUpper && startsFrom(0):
		return ir.NewBinary(ir.Div, n.write(dividend), n.number(divisor))
	case startsFrom(0):
		return ir.Offset(ir.NewBinary(ir.Div, n.write(dividend.Offset(divisor)), n.number(divisor)), -1)
	}
	return n.floorDiv(dividend, divisor)
}

func (n *scheduler) first(l limits) ir.Expr { return extremum("max", n.writeBounds(l, l.lower)...) }
func (n *scheduler) last(l limits) ir.Expr  { return extremum("min", n.writeBounds(l, l.upper)...) }

// counting returns a loop between limits.
func (n *scheduler) counting(index *ir.Var, l limits, down bool, body []ir.Stmt) *ir.Loop {
	if down {
		return &ir.Loop{Index: index, Lo: n.last(l), Hi: n.first(l), Step: n.number(-1), Body: body}
	}
	return &ir.Loop{Index: index, Lo: n.first(l), Hi: n.last(l), Body: body}
}

// spellBounds works out each minimum or maximum of three values or more in steps
// before the statement that needs it. C would spell it with every value repeated.
//
//	DO I = 1, MIN(A, B, C)   =>   ILAST = MIN(A, B)
//	                              ILAST = MIN(ILAST, C)
//	                              DO I = 1, ILAST
func (n *scheduler) spellBounds(list []ir.Stmt) (result []ir.Stmt) {
	for _, s := range list {
		if s.At().Span.Source != nil {
			result = append(result, s)
			continue
		}
		var steps []ir.Stmt
		var locals []*ir.Var
		switch s := s.(type) {
		case *ir.Assign:
			if v := ir.VarOf(s.Target); v != nil && v.Temporary && isLongExtremum(s.Value) {
				result = append(result, inSteps(v, s.Value)...)
				continue
			}
		case *ir.If:
			s.Then, s.Else = n.spellBounds(s.Then), n.spellBounds(s.Else)
		case *ir.Block:
			result = append(result, build.Scoped(s.Locals, n.spellBounds(s.Body))...)
			continue
		case *ir.OpenMP:
			steps, locals = n.nameBounds(s.Body[0].(*ir.Loop))
		case *ir.Loop:
			steps, locals = n.nameBounds(s)
		}
		result = append(result, build.Scoped(locals, append(steps, s))...)
	}
	return result
}

func (n *scheduler) nameBounds(loop *ir.Loop) (steps []ir.Stmt, locals []*ir.Var) {
	named := func(bound ir.Expr, suffix string) ir.Expr {
		if !isLongExtremum(bound) {
			return bound
		}
		v := n.temporary(loop, suffix)
		steps = append(steps, inSteps(v, bound)...)
		locals = append(locals, v)
		return ir.NewRef(v)
	}
	loop.Body = n.spellBounds(loop.Body)
	loop.Lo = named(loop.Lo, "first")
	loop.Hi = named(loop.Hi, "last")
	return steps, locals
}

func isLongExtremum(e ir.Expr) bool {
	extreme, ok := e.(*ir.Intrinsic)
	return ok && len(extreme.Args) > 2 && (extreme.Name == "min" || extreme.Name == "max")
}

func inSteps(v *ir.Var, e ir.Expr) []ir.Stmt {
	extreme := e.(*ir.Intrinsic)
	steps := []ir.Stmt{build.Assign(v, extremum(extreme.Name, slices.Clone(extreme.Args[:2])...))}
	for _, arg := range extreme.Args[2:] {
		steps = append(steps, build.Assign(v, extremum(extreme.Name, ir.NewRef(v), arg)))
	}
	return steps
}
