package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// maxStatements keeps the integer programs small.
const maxStatements = 24

// position is where a statement stands in the input.
type position struct {
	loops  []*ir.Loop
	domain []constraint
	tests  []test
}

// extract lists the statements of the nest with their domains. Their accesses come later.
func (n *scheduler) extract(list []ir.Stmt, at position) {
	var run *statement
	for _, s := range list {
		if !holdsLoop(s) {
			// A statement that might be a contraction stands alone.
			alone := len(at.loops) >= 3 && isAccumulation(s)
			if run == nil || alone {
				run = &statement{loops: at.loops, domain: at.domain, tests: at.tests}
				n.statements = append(n.statements, run)
			}
			if run.body = append(run.body, s); alone {
				run = nil
			}
			continue
		}
		switch run = nil; s := s.(type) {
		case *ir.Loop:
			n.extract(s.Body, n.enter(s, at))
		case *ir.If:
			n.extractIf(s, at)
		}
	}
	if len(n.statements) > maxStatements {
		giveUp("it has too many statements")
	}
}

func holdsLoop(s ir.Stmt) (found bool) {
	ir.Walk([]ir.Stmt{s}, func(s ir.Stmt) bool { found = found || ir.IsLoop(s); return !found })
	return found
}

// isAccumulation reports whether s assigns to what it also reads.
func isAccumulation(s ir.Stmt) bool {
	a, ok := s.(*ir.Assign)
	return ok && ir.Contains(a.Value, func(x ir.Expr) bool { return ir.Same(x, a.Target) })
}

func (n *scheduler) enter(loop *ir.Loop, at position) position {
	lo, hi := loop.Lo, loop.Hi
	if step, _ := ir.Literal(loop.Step); step < 0 {
		lo, hi = hi, lo
	}
	index, domain := column(len(at.loops)), slices.Clip(at.domain)
	for _, bound := range n.sides(lo, "max", at.loops) {
		domain = append(domain, index.AtLeast(bound))
	}
	for _, bound := range n.sides(hi, "min", at.loops) {
		domain = append(domain, bound.AtLeast(index))
	}
	return position{append(slices.Clip(at.loops), loop), domain, at.tests}
}

// sides returns the forms of which a bound is the "max" or the "min".
func (n *scheduler) sides(bound ir.Expr, name string, loops []*ir.Loop) (forms []affine) {
	if form, ok := n.affineOf(bound, loops); ok {
		return []affine{form}
	}
	rest, offset := ir.SplitOffset(bound)
	var args []ir.Expr
	if rest != nil {
		args = extremumOf(rest, name)
	}
	for _, arg := range args {
		for _, form := range n.sides(arg, name, loops) {
			forms = append(forms, form.Offset(offset))
		}
	}
	if forms == nil {
		giveUp("a bound is not affine")
	}
	return forms
}

// extremumOf returns the values of which e is the "max" or the "min", or nil.
func extremumOf(e ir.Expr, name string) []ir.Expr {
	switch e := ir.Bare(e).(type) {
	case *ir.Intrinsic:
		if e.Name == name {
			return e.Args
		}
	case *ir.Choice:
		test, ok := ir.Bare(e.Cond).(*ir.Binary)
		if !ok || test.Op < ir.Lt || test.Op > ir.Ge {
			return nil
		}
		greater, lesser := test.X, test.Y
		if (test.Op <= ir.Le) == (name == "max") {
			greater, lesser = lesser, greater
		}
		if ir.Same(e.Then, greater) && ir.Same(e.Else, lesser) {
			return []ir.Expr{e.Then, e.Else}
		}
	}
	return nil
}

func (n *scheduler) extractIf(s *ir.If, at position) {
	then, otherwise := at, at
	tests, ok := n.constraintsOf(s.Cond, at.loops)
	switch {
	case ok && len(s.Else) == 0:
		then.domain = slices.Concat(at.domain, tests)
	case ok && len(tests) == 1:
		then.domain = slices.Concat(at.domain, tests)
		otherwise.domain = append(slices.Clip(at.domain), constant(-1).AtLeast(tests[0].Form()))
	default:
		then.tests = append(slices.Clip(at.tests), test{cond: s.Cond, depth: len(at.loops)})
		otherwise.tests = append(slices.Clip(at.tests), test{cond: s.Cond, depth: len(at.loops), negated: true})
	}
	n.extract(s.Then, then)
	n.extract(s.Else, otherwise)
}

// constraintsOf reads a conjunction of comparisons that involve the loops.
func (n *scheduler) constraintsOf(cond ir.Expr, loops []*ir.Loop) ([]constraint, bool) {
	test, ok := ir.Bare(cond).(*ir.Binary)
	if !ok {
		return nil, false
	}
	if test.Op == ir.And || test.Op == ir.AndThen {
		left, okLeft := n.constraintsOf(test.X, loops)
		right, okRight := n.constraintsOf(test.Y, loops)
		return append(left, right...), okLeft && okRight
	}
	if !test.Op.IsComparison() || test.Op == ir.Ne || test.X.Type().Unsigned {
		return nil, false
	}
	x, okX := n.affineOf(test.X, loops)
	y, okY := n.affineOf(test.Y, loops)
	return map[ir.Op][]constraint{
		ir.Eq: within(x, y, y), ir.Lt: {y.AtLeast(x.Offset(1))}, ir.Le: {y.AtLeast(x)}, ir.Gt: {x.AtLeast(y.Offset(1))}, ir.Ge: {x.AtLeast(y)},
	}[test.Op], okX && okY && usesLoops(minus(x, y))
}
