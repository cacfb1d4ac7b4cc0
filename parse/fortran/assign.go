package fortran

import (
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// recordAssignment lowers an assignment that the program defines, or may, or that copies a record.
// It returns nil for any other.
func (b *builder) recordAssignment(node ir.Node, a *syntax.Assignment, target, value ir.Expr) ir.Stmt {
	to, from := elementOf(target), elementOf(value)
	conforms := rankOf(value) == 0 || rankOf(value) == rankOf(target)
	isAlike := to.IsArithmetic() && from.IsArithmetic() || to.Kind == from.Kind && to.Kind != ir.Struct
	opaque := &ir.Opaque{Node: node, Operands: []ir.Expr{target, value}}
	switch {
	case to.Kind == ir.Unknown:
		opaque.What = b.whyUnknown(target)
		return opaque
	case from.Kind == ir.Unknown:
		opaque.What = b.whyUnknown(value)
		return opaque
	case isAlike && conforms:
		return nil
	}
	c := &invocation{whole: b.stmt, name: b.stmt, operator: "="}
	switch call := b.definedOperation(c, assignmentKey, target, value).(type) {
	case *ir.Call:
		if ir.LeadingVar(value) != ir.LeadingVar(target) {
			return &ir.Eval{Node: node, X: call}
		}
		// The procedure gets a copy of the right side, which no argument of a call would show.
		opaque.What = "a defined assignment within " + b.text(b.rootName(a.Target))
		b.escaping[calleeSymbol(call)], opaque.Meaning = true, withCopiedSource(node, call)
		return opaque
	case *ir.OpaqueExpr:
		opaque.What = call.What
		return opaque
	}
	opaque.Meaning = &ir.Assign{Node: node, Target: target, Value: value}
	switch {
	case to.Kind != ir.Struct:
		return nil
	case to.Polymorphic:
		opaque.What = "an assignment to a polymorphic variable"
	case to.RunsCode:
		opaque.What = "an assignment that may run a final procedure or a component's own assignment"
	case to.Deep:
		opaque.What = "an assignment that copies allocatable components"
	case rankOf(target) > 0 && b.isDefinedForElements(c):
		opaque.What = "a built-in assignment of arrays whose elements have a defined one"
	case to.Symbol != from.Symbol || !conforms || ir.LeadingVar(target) == nil:
		return nil
	default:
		return &ir.Assign{Node: node, Target: target, Value: value}
	}
	return opaque
}

// isDefinedForElements reports whether an assignment of arrays, written as a loop, might call a procedure.
func (s *scope) isDefinedForElements(c *invocation) bool {
	mayTakeElements := func(sp *specific) bool { return s.fitOf(c, sp, true) != misfits }
	return slices.ContainsFunc(slices.Concat(s.genericLevels(assignmentKey)...), mayTakeElements)
}

func calleeSymbol(call *ir.Call) string {
	if name, ok := call.Callee.(*ir.RoutineRef); ok {
		return name.Symbol
	}
	return ""
}
