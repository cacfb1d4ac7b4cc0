package normalize

import (
	"github.com/restructure/restructure/parse/ir"
)

// SplitEffects gives each effect a statement of its own, and spells out statement functions.
//
//	double s = *p++;      =>      s = *p;
//	                              p = p + 1;
func SplitEffects(f *Form) bool { return f.setBody(bottomUp(f.Loop.Body, splitStatement)) }

func splitStatement(s ir.Stmt) []ir.Stmt {
	switch s := s.(type) {
	case *ir.Declare:
		return initializations(s)
	case *ir.Eval:
		if !ir.Is[*ir.Call](s.X) {
			return splitEvaluation(s)
		}
	case *ir.While:
		return []ir.Stmt{s}
	case *ir.Assign:
		if s.Origin == ir.Expanded && ir.IsWritable(s.Target) && ir.IsWritable(s.Value) {
			// It is a part of a header, as in for (s = 0, k = 1; ...), and so has no text as a statement.
			return splitUpdates(&ir.Assign{Target: s.Target, Value: s.Value, Compound: s.Compound})
		}
	}
	if expanded := respelledHead(s, expandStatementFunction); expanded != nil {
		s = expanded
	}
	return splitUpdates(s)
}

func initializations(s *ir.Declare) (list []ir.Stmt) {
	for i, v := range s.Vars {
		isBareArray := isWorkArray(v.Type) && (i >= len(s.Inits) || s.Inits[i] == nil)
		if !v.Type.IsScalar() && !isRecord(v.Type) && !isBareArray || hasVariableSize(v.Type) {
			return []ir.Stmt{s}
		}
	}
	for i, value := range s.Inits {
		if value == nil {
			continue
		}
		assignment := &ir.Assign{Target: ir.NewRef(s.Vars[i]), Value: value}
		if i == 0 {
			assignment.Node = s.Node
		}
		list = append(list, splitUpdates(ir.Rebuild(assignment))...)
	}
	return list
}

func hasVariableSize(t *ir.Type) bool {
	return t.Kind == ir.Array && t.Size == 0 || t.Elem != nil && hasVariableSize(t.Elem)
}

func expandStatementFunction(e ir.Expr) ir.Expr {
	use, ok := e.(*ir.Inline)
	if !ok {
		return nil
	}
	if expansion := spelledOut(use.Expansion, expandStatementFunction); expansion != nil {
		return grouped(expansion)
	}
	return nil
}

// splitEvaluation takes apart an expression whose value is not used, such as that of assert.
func splitEvaluation(s *ir.Eval) []ir.Stmt {
	evaluate := func(e ir.Expr) []ir.Stmt { return splitStatement(&ir.Eval{X: e}) }
	if !ir.HasEffects(s.X) {
		return nil
	}
	switch e := s.X.(type) {
	case *ir.Paren:
		return evaluate(e.X)
	case *ir.Convert:
		return evaluate(e.X)
	case *ir.Update:
		return splitUpdates(&ir.Assign{Target: e.Target, Value: e.Value, Compound: e.Compound})
	case *ir.Choice:
		return []ir.Stmt{&ir.If{Cond: e.Cond, Then: evaluate(e.Then), Else: evaluate(e.Else)}}
	case *ir.Binary:
		if e.Op == ir.Comma {
			return append(evaluate(e.X), evaluate(e.Y)...)
		}
	case *ir.BlockExpr:
		if e.Value == nil {
			return bottomUp(e.Body, splitStatement)
		}
	}
	return []ir.Stmt{s}
}

// splitUpdates moves the assignments inside an expression to before or after its statement.
func splitUpdates(s ir.Stmt) []ir.Stmt {
	update := firstUpdate(s)
	if update == nil {
		return []ir.Stmt{s}
	}
	target, value := spelledOut(update.Target, keep), spelledOut(update.Value, keep)
	if target == nil || value == nil || ir.HasEffects(target) || !isSeparable(update, s) {
		return []ir.Stmt{s}
	}
	rest := respelledHead(s, func(e ir.Expr) ir.Expr {
		if e == ir.Expr(update) {
			return spelledOut(target, keep)
		}
		return nil
	})
	if rest == nil {
		return []ir.Stmt{s}
	}
	own := []ir.Stmt{&ir.Assign{Target: target, Value: value}}
	if update.Postfix {
		return append(splitUpdates(rest), own...)
	}
	return append(own, splitUpdates(rest)...)
}

// firstUpdate returns an innermost assignment that a statement is sure to evaluate, or nil.
func firstUpdate(s ir.Stmt) (first *ir.Update) {
	var search func(ir.Expr)
	search = func(e ir.Expr) {
		binary, _ := e.(*ir.Binary)
		isSequenced := binary != nil && (binary.Op == ir.AndThen || binary.Op == ir.OrElse || binary.Op == ir.Comma)
		if first != nil || isSequenced || ir.Is[*ir.Choice](e) || ir.Is[*ir.BlockExpr](e) {
			return
		}
		ir.Operands(e, search)
		if update, ok := e.(*ir.Update); ok && first == nil {
			first = update
		}
	}
	if ir.Is[*ir.Assign](s) || ir.Is[*ir.Eval](s) {
		ir.Exprs(s, search)
	}
	return first
}

// isSeparable reports whether the rest of a statement cannot tell when an update is made.
func isSeparable(update *ir.Update, s ir.Stmt) bool {
	v := ir.VarOf(update.Target)
	if v == nil {
		// In x = y[i] = 0 the inner store comes first.
		outer, ok := s.(*ir.Assign)
		return ok && !outer.Compound && !update.Postfix && ir.Bare(outer.Value) == ir.Expr(update) &&
			!ir.Contains(outer.Target, isInteger(isElement)) && !ir.HasEffects(outer.Target)
	}
	isUsedBeside := false
	ir.Exprs(s, func(e ir.Expr) {
		ir.Inspect(e, func(x ir.Expr) bool {
			isUsedBeside = isUsedBeside || ir.VarOf(x) == v
			return x != ir.Expr(update)
		})
	})
	return !isUsedBeside && v.Storage.Class == ir.Automatic && !v.Reachable
}

func isElement(e ir.Expr) bool {
	return ir.Is[*ir.Index](e) || ir.Is[*ir.Deref](e) || ir.Is[*ir.Member](e)
}

func isInteger(test func(ir.Expr) bool) func(ir.Expr) bool {
	return func(e ir.Expr) bool { return e.Type().Kind == ir.Integer && test(e) }
}
