package schedule

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/partial"
)

// update describes a statement whose only stores are into one element, which it reads too.
type update struct {
	target *access
	// op is "+", "max" or "min" if the statement only combines values into the
	// element with that operator, and otherwise empty.
	op string
}

func (s *statement) findUpdate() {
	i := slices.IndexFunc(s.accesses, func(a *access) bool { return a.write })
	if i < 0 {
		return
	}
	target := s.accesses[i]
	storesElsewhere := s.touches(func(a *access) bool { return a.write && !a.sameElement(target) })
	readsIt := s.touches(func(a *access) bool { return !a.write && a.sameElement(target) })
	if readsIt && !storesElsewhere {
		s.update = &update{target: target}
		s.update.op = s.onlyOperator()
	}
}

// onlyOperator returns the operator of all assignments to the target, if no condition looks at that.
func (s *statement) onlyOperator() string {
	if slices.ContainsFunc(s.tests, func(t test) bool { return s.readsTarget(t.cond) }) {
		return ""
	}
	var ops []string
	ir.Walk(s.body, func(stmt ir.Stmt) bool {
		if a, ok := stmt.(*ir.Assign); ok {
			ops = ir.AppendNew(ops, s.operatorOf(a.Value))
		} else if s.readsTarget(stmt.(*ir.If).Cond) {
			ops = ir.AppendNew(ops, "")
		}
		return true
	})
	if len(ops) != 1 {
		return ""
	}
	return ops[0]
}

func (s *statement) isTarget(e ir.Expr) bool {
	a := s.accessAt(ir.Bare(e))
	return a != nil && s.update != nil && a.sameElement(s.update.target)
}

func (s *statement) readsTarget(e ir.Expr) bool { return ir.Contains(e, s.isTarget) }

// operatorOf returns the operator that combines the target with other values in e.
func (s *statement) operatorOf(e ir.Expr) string {
	isOther := func(arg ir.Expr) bool { return !s.readsTarget(arg) }
	for _, name := range []string{"max", "min"} {
		args := slices.DeleteFunc(slices.Clone(extremumOf(e, name)), isOther)
		if len(args) == 1 && s.isTarget(args[0]) {
			return name
		}
	}
	sum, ok := ir.Bare(e).(*ir.Binary)
	if !ok || sum.Op > ir.Sub {
		return ""
	}
	running, other := sum.X, sum.Y
	if sum.Op == ir.Add && s.readsTarget(other) {
		running, other = other, running
	}
	if !s.readsTarget(other) && (s.isTarget(running) || s.operatorOf(running) == "+") {
		return "+"
	}
	return ""
}

// mayCommute reports whether the statement's updates may be applied in any order.
// A sum of integers may not: a new order could overflow.
func (n *scheduler) mayCommute(s *statement) bool {
	if s.update == nil || s.update.op == "" {
		return false
	}
	if s.update.target.expr.Type().IsFloat() {
		return n.Roundoff >= 2 && s.update.op == "+"
	}
	return s.update.op != "+"
}

// mayShuffle is mayCommute for updates that go straight to memory, in the precision of the element.
func (n *scheduler) mayShuffle(s *statement) bool {
	return n.mayCommute(s) && (n.Roundoff > 2 || !partial.IsSingle(s.update.target.expr.Type()))
}

// findReductions takes the nest's scalar reductions whose every update lies within
// one statement, and so can move with it.
func (n *scheduler) findReductions() {
	for _, r := range n.Facts.Reductions {
		isTorn := func(s *statement) bool { return s.usesOtherwise(r.Var) }
		if n.fitsClause(r) && !slices.ContainsFunc(n.statements, isTorn) {
			n.reductions = append(n.reductions, r)
		}
	}
}

// fitsClause reports whether a reduction may be left to OpenMP.
func (n *scheduler) fitsClause(r deps.Reduction) bool {
	if r.Bounds != nil || !r.Var.Type.IsArithmetic() || !slices.Contains([]string{"+", "*", "max", "min"}, r.Op) {
		return false
	}
	if r.Var.Unlistable || r.Var.Optional {
		return false
	}
	return r.Roundoff <= n.Roundoff && n.MayReorder(r) && n.isOnlyName(r.Var)
}

// usesOtherwise reports whether the statement uses a variable other than in whole updates of a reduction.
func (s *statement) usesOtherwise(v *ir.Var) bool {
	if slices.ContainsFunc(s.tests, func(t test) bool { return ir.Mentions(t.cond, v) }) {
		return true
	}
	_, isReduction := deps.FindReduction(s.body, v, nil)
	return !isReduction && countUses(&ir.Block{Body: s.body}, v) > 0
}

func (n *scheduler) reduced() (vars []*ir.Var) {
	for _, r := range n.reductions {
		vars = append(vars, r.Var)
	}
	return vars
}

func changesBits(r deps.Reduction) bool { return r.Roundoff > 0 && (r.Op == "+" || r.Op == "*") }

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
