package counted

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// ArrayForm returns the form of an array statement that is a single nest, or nil. Its text is what runs where a guard
// fails, as it does where the statement would allocate its target anew.
func ArrayForm(block *ir.Block) *Form {
	form, body := &Form{Locals: block.Locals, KeepsText: true}, block.Body
	if choice := Reallocation(block); choice != nil && len(body) == 1 {
		form.Requires, body = choice.Cond, choice.Then
	}
	i := slices.IndexFunc(body, ir.IsLoop)
	if i < 0 || len(PartsOf(block)) != 1 || slices.ContainsFunc(body[:i], maySteerGuard) {
		return nil
	}
	form.Before, form.Loop, form.After = body[:i], body[i].(*ir.Loop), body[i+1:]
	form.Index = form.Loop.Index
	return form
}

// Reallocation returns the IF that ends an array assignment which may allocate its target, or nil. It runs loops if the
// target has its shape already, and otherwise the assignment.
func Reallocation(s ir.Stmt) *ir.If {
	block := ir.ArrayBlock(s)
	if block == nil || !ir.Is[*ir.Assign](ir.AsWritten(s)) {
		return nil
	}
	if choice, ok := block.Body[len(block.Body)-1].(*ir.If); ok && len(choice.Else) == 1 {
		return choice
	}
	return nil
}

// maySteerGuard reports whether a statement sets what a bound or a subscript may use. A guard comes before it.
func maySteerGuard(s ir.Stmt) bool {
	v, value := ir.ScalarAssignment(s)
	if v == nil || ir.HasEffects(value) {
		return true
	}
	isOther := func(e ir.Expr) bool { return ir.VarOf(e) != nil && ir.VarOf(e) != v }
	return !v.Type.IsFloat() && ir.Contains(value, isOther)
}

// PartsOf returns the nests of an array statement, and the statements in it that are such themselves. It leaves out
// those that only unusual data reach, which have no place in the source.
func PartsOf(block *ir.Block) (parts []ir.Stmt) {
	ir.Walk(block.Body, func(s ir.Stmt) bool {
		isPart := ir.IsLoop(s) || ir.Is[*ir.Block](s)
		if isPart && s.At().Span.Source != nil {
			parts = append(parts, s)
		}
		return !isPart
	})
	return parts
}
