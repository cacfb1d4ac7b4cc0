package sgi

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// operatorOf returns the one operator with which body updates a variable, or "".
// SGI's REDUCTION names none.
func operatorOf(body []ir.Stmt, isVar func(ir.Expr) bool) string {
	var found []string
	explained := map[ir.Stmt]bool{}
	ir.Walk(body, func(s ir.Stmt) bool {
		if test, ok := s.(*ir.If); ok && len(test.Then) == 1 && len(test.Else) == 0 && ir.Contains(test.Cond, isVar) {
			if update, ok := test.Then[0].(*ir.Assign); ok && isVar(update.Target) {
				found, explained[update] = append(found, extreme(test.Cond, update.Value, isVar)), true
			}
		}
		if update, ok := s.(*ir.Assign); ok && isVar(update.Target) && !explained[s] {
			found = append(found, combining(update.Value, isVar))
		}
		return true
	})
	if found = slices.Compact(found); len(found) != 1 {
		return ""
	}
	return found[0]
}

var operators = map[ir.Op]string{
	ir.Add: "+", ir.Sub: "+", ir.Mul: "*", ir.And: "&&", ir.AndThen: "&&", ir.Or: "||", ir.OrElse: "||",
	ir.BitAnd: "&", ir.BitOr: "|", ir.BitXor: "^",
}

func unconverted(e ir.Expr) ir.Expr {
	if convert, ok := ir.Bare(e).(*ir.Convert); ok {
		return unconverted(convert.X)
	}
	return ir.Bare(e)
}

// combining returns the operator that leads from the variable to all of e.
func combining(e ir.Expr, isVar func(ir.Expr) bool) (op string) {
	var operands []ir.Expr
	switch e := unconverted(e).(type) {
	case *ir.Binary:
		if op, operands = operators[e.Op], []ir.Expr{e.X, e.Y}; e.Op == ir.Sub && ir.Contains(e.Y, isVar) {
			return ""
		}
	case *ir.Intrinsic:
		op, operands = map[string]string{"max": "max", "min": "min"}[e.Name], e.Args
	case *ir.Choice:
		if isVar(unconverted(e.Else)) {
			return extreme(e.Cond, e.Then, isVar)
		} else if isVar(unconverted(e.Then)) {
			return opposite[extreme(e.Cond, e.Else, isVar)]
		}
	}
	operands = slices.DeleteFunc(slices.Clone(operands), func(x ir.Expr) bool { return !ir.Contains(x, isVar) })
	if len(operands) == 1 && (isVar(unconverted(operands[0])) || combining(operands[0], isVar) == op) {
		return op
	}
	return ""
}

var opposite = map[string]string{"max": "min", "min": "max"}

// extreme says which extreme is kept by taking candidate when cond holds.
func extreme(cond, candidate ir.Expr, isVar func(ir.Expr) bool) string {
	test, ok := ir.Bare(cond).(*ir.Binary)
	if !ok {
		return ""
	}
	kept := map[ir.Op]string{ir.Gt: "max", ir.Ge: "max", ir.Lt: "min", ir.Le: "min"}[test.Op]
	switch x, y := unconverted(test.X), unconverted(test.Y); {
	case isVar(y) && ir.Same(x, unconverted(candidate)):
		return kept
	case isVar(x) && ir.Same(y, unconverted(candidate)):
		return opposite[kept]
	}
	return ""
}
