package normalize

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file rewrites expressions as [ir.Rewrite] does, and spells out any macro or statement function in the way.

// replacer returns what an expression becomes, or nil to have its operands asked.
type replacer = func(ir.Expr) ir.Expr

// withOperands returns a node like e that has no text, with each operand mapped; or nil for a kind that has no copy.
func withOperands(e ir.Expr, mapped func(ir.Expr) ir.Expr) ir.Expr {
	var operands []ir.Expr
	ir.Operands(e, func(x ir.Expr) { operands = append(operands, mapped(x)) })
	if slices.Contains(operands, nil) {
		return nil
	}
	typed := ir.Typed{T: e.Type()}
	switch e := e.(type) {
	case *ir.IntConst:
		return &ir.IntConst{Typed: typed, Value: e.Value}
	case *ir.RealConst:
		return &ir.RealConst{Typed: typed, Digits: e.Digits}
	case *ir.Ref:
		return ir.NewRef(e.Var)
	case *ir.Index:
		return &ir.Index{Typed: typed, Base: operands[0], Subs: operands[1:]}
	case *ir.Triplet:
		copied := &ir.Triplet{Typed: typed, Lo: e.Lo, Hi: e.Hi, Step: e.Step}
		for _, part := range []*ir.Expr{&copied.Lo, &copied.Hi, &copied.Step} {
			if *part != nil {
				*part, operands = operands[0], operands[1:]
			}
		}
		return copied
	case *ir.Absent:
		return &ir.Absent{Typed: typed}
	case *ir.Member:
		return &ir.Member{Typed: typed, Base: operands[0], Field: e.Field}
	case *ir.Deref:
		return &ir.Deref{Typed: typed, X: operands[0]}
	case *ir.AddressOf:
		return &ir.AddressOf{Typed: typed, X: operands[0]}
	case *ir.Paren, *ir.Inline:
		return &ir.Paren{Typed: typed, X: explicit(operands[0])}
	case *ir.Unary:
		return &ir.Unary{Typed: typed, Op: e.Op, X: operands[0]}
	case *ir.Binary:
		return &ir.Binary{Typed: typed, Op: e.Op, X: operands[0], Y: operands[1]}
	case *ir.Choice:
		return &ir.Choice{Typed: typed, Cond: operands[0], Then: operands[1], Else: operands[2]}
	case *ir.Convert:
		return &ir.Convert{Typed: typed, X: operands[0], Implicit: e.Implicit}
	case *ir.Intrinsic:
		copied := *e
		copied.Typed, copied.Args = typed, operands
		return &copied
	}
	return nil
}

// explicit returns a value that is leaving the context which implied its conversion.
func explicit(e ir.Expr) ir.Expr {
	isBoolean := e.Type().Kind == ir.Logical && e.Type().Size == 1
	if !e.Type().IsArithmetic() && !isBoolean {
		return e
	}
	return ir.NewConvert(e, e.Type())
}

// grouped returns a value in a form that keeps its own order of evaluation as an operand.
func grouped(e ir.Expr) ir.Expr {
	e = explicit(e)
	if e.Type().IsFloat() && (ir.Is[*ir.Binary](e) || ir.Is[*ir.Unary](e)) {
		return &ir.Paren{Typed: ir.Typed{T: e.Type()}, X: e}
	}
	return e
}

// respelled returns e with the replacements made, or nil if that cannot be written.
func respelled(e ir.Expr, replace replacer) ir.Expr {
	// Each node is asked once, and one that is shared stays shared.
	answers := map[ir.Expr]ir.Expr{}
	once := func(x ir.Expr) ir.Expr {
		if _, asked := answers[x]; !asked {
			answers[x] = replace(x)
		}
		return answers[x]
	}
	if rewritten, ok := ir.RewriteExpr(e, once); ok {
		return rewritten
	}
	return spelledOut(e, once)
}

func spelledOut(e ir.Expr, replace replacer) ir.Expr {
	if replacement := replace(e); replacement != nil {
		return replacement
	}
	if rewritten, ok := ir.RewriteExpr(e, replace); ok && ir.IsWritable(rewritten) {
		return rewritten
	}
	return withOperands(e, func(x ir.Expr) ir.Expr { return spelledOut(x, replace) })
}

// substituted returns an expression of our own making with a value in place of a variable.
func substituted(e ir.Expr, v *ir.Var, value ir.Expr) ir.Expr {
	if e == nil {
		return nil
	}
	return respelled(e, replacing(v, ir.NewConvert(value, v.Type)))
}

func replacing(v *ir.Var, value ir.Expr) replacer {
	return func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) == v {
			return value
		}
		return nil
	}
}

// respelledHead rewrites the expressions of a statement itself, and not of those inside it. It returns nil on failure.
func respelledHead(s ir.Stmt, replace replacer) ir.Stmt {
	failed, changed := false, false
	apply := func(e *ir.Expr) {
		if *e != nil {
			rewritten := respelled(*e, replace)
			failed = failed || rewritten == nil
			changed = changed || rewritten != *e
			*e = rewritten
		}
	}
	var result ir.Stmt
	switch s := s.(type) {
	case *ir.Assign:
		return respelledAssignment(s, replace)
	case *ir.Eval:
		copied := ir.Rebuild(s)
		apply(&copied.X)
		result = copied
	case *ir.If:
		copied := ir.Rebuild(s)
		apply(&copied.Cond)
		result = copied
	case *ir.While:
		copied := ir.Rebuild(s)
		apply(&copied.Cond)
		result = copied
	case *ir.Loop:
		copied := ir.Rebuild(s)
		apply(&copied.Lo)
		apply(&copied.Hi)
		apply(&copied.Step)
		result = copied
	}
	switch {
	case failed:
		return nil
	case !changed:
		return s
	}
	return result
}

func respelledAssignment(s *ir.Assign, replace replacer) ir.Stmt {
	target := respelled(s.Target, replace)
	if target == nil {
		return nil
	}
	// A compound assignment reads its target through the very same node.
	value := respelled(s.Value, func(e ir.Expr) ir.Expr {
		if e == s.Target {
			return target
		}
		return replace(e)
	})
	switch {
	case value == nil:
		return nil
	case target == s.Target && value == s.Value:
		return s
	}
	copied := ir.Rebuild(s)
	if copied.Origin == ir.Expanded {
		copied.Node = ir.Node{}
		target, value = spelledOut(target, keep), spelledOut(value, keep)
	}
	copied.Target, copied.Value = target, value
	copied.Compound = s.Compound && ir.Contains(value, func(e ir.Expr) bool { return e == target })
	if target == nil || value == nil {
		return nil
	}
	return copied
}

func keep(ir.Expr) ir.Expr { return nil }

// respelledAll is respelledHead for whole statements.
func respelledAll(list []ir.Stmt, replace replacer) (result []ir.Stmt, ok bool) {
	ok = true
	for _, s := range list {
		head := respelledHead(s, replace)
		if head == nil {
			return nil, false
		}
		result = append(result, build.WithBodies(head, func(body []ir.Stmt) []ir.Stmt {
			rewritten, done := respelledAll(body, replace)
			ok = ok && done
			return rewritten
		}))
	}
	return result, ok
}

// withPoints returns s, which has the shape of the point's statement, with each of its lists made by change.
func withPoints(s ir.Stmt, pt *deps.Point, change func([]*deps.Point) []ir.Stmt) ir.Stmt {
	if pt.Bodies == nil {
		return s
	}
	bodies := pt.Bodies
	return build.WithBodies(s, func([]ir.Stmt) []ir.Stmt {
		points := bodies[0]
		bodies = bodies[1:]
		return change(points)
	})
}

// bottomUp rebuilds a list with each statement, once those inside it are done, exchanged for what change returns.
func bottomUp(list []ir.Stmt, change func(ir.Stmt) []ir.Stmt) (result []ir.Stmt) {
	for _, s := range list {
		s = build.WithBodies(s, func(body []ir.Stmt) []ir.Stmt { return bottomUp(body, change) })
		result = append(result, change(s)...)
	}
	return result
}
