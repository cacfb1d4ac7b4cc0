package transform

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file explains the loops whose iterations cannot be counted beforehand.

// isDoWhileZero reports whether s is the do { ... } while (0) of a macro, which is no loop.
func isDoWhileZero(s ir.Stmt) bool {
	loop, ok := s.(*ir.While)
	if !ok || !loop.TestLast || loop.Cond == nil {
		return false
	}
	value, isConstant := ir.IntValue(loop.Cond)
	return isConstant && value == 0
}

const (
	uncounted = "the number of iterations is not known when the loop starts: "
	useCount  = "if that number can be found beforehand, count up to it with an integer"
)

// whyUncounted names what keeps a loop from having a counted form.
func (p *planner) whyUncounted(loop ir.Stmt) Reason {
	if p.forms.OnlyDoLoops {
		return plainReason("only DO loops are counted, since the pass "+version.Counted+" is switched off", "")
	}
	d := p.forms.Diagnose(loop)
	switch d.Flaw {
	case counted.Entered:
		return plainReason("a jump goes into the loop, or it is nested too deeply", "enter it only at its top")
	case counted.NoTest:
		reason := plainReason(uncounted+"only jumps end it", useCount)
		reason.Lines = lines(exitsOf(loop)...)
		return reason
	case counted.NoCounter:
		return noCounter(loop, d.Test)
	case counted.MayWrap:
		const hint = "count with a signed integer that is as wide as the bound, and test it with < or <="
		return Reason{
			Message:  version.Phrasef(uncounted+"%s may wrap around, or miss its bound", ir.NewRef(d.Index)),
			Variable: d.Index.Name, Hint: Phrase{Format: hint},
		}
	}
	return changedControl(d)
}

// asIfCounted returns the nest that a loop would have if its number of iterations were known, or nil.
func (p *planner) asIfCounted(stmt ir.Stmt) *pass.Nest {
	loop := &ir.Loop{
		Node: *stmt.At(), Index: ir.NewTemporary("i", ir.Int32),
		Lo: ir.NewInt(1, ir.Int32), Hi: ir.NewRef(ir.NewTemporary("n", ir.Int32)),
	}
	switch stmt := stmt.(type) {
	case *ir.While:
		// The steps go first, where no continue skips them.
		loop.Body = slices.Concat(stmt.Post, stmt.Body)
		loop.Next, loop.Done = stmt.Next, stmt.Done
		if stmt.Cond != nil && ir.HasEffects(stmt.Cond) {
			loop.Body = slices.Insert(loop.Body, 0, ir.Stmt(&ir.Eval{Node: stmt.Node, X: stmt.Cond}))
		}
	case *ir.Cycle:
		loop.Body = stmt.Body[1:]
		loop.Next = stmt.Head
	}
	if len(loop.Body) == 0 || p.forms.OnlyDoLoops || p.forms.Diagnose(stmt).Flaw == counted.Entered {
		return nil
	}
	return p.context.NewNest(p.scope.Site(stmt).Replace([]ir.Stmt{loop}), loop, &pass.Effort{})
}

// exitsOf returns the statements of a loop that jump out of it, or that decide whether to.
func exitsOf(loop ir.Stmt) (exits []ir.Stmt) {
	body := ir.BodyOf(loop)
	outside := map[*ir.Label]bool{}
	for _, label := range ir.Escapes(body) {
		outside[label] = true
	}
	switch loop := loop.(type) {
	case *ir.While:
		delete(outside, loop.Next)
	case *ir.Cycle:
		outside[loop.Head] = true
	}
	ir.Walk(body, func(s ir.Stmt) bool {
		leaves := ir.Is[*ir.Return](s)
		ir.Targets(s, func(to *ir.Label) { leaves = leaves || outside[to] })
		if leaves {
			exits = append(exits, s)
		}
		return true
	})
	return exits
}

func noCounter(loop ir.Stmt, test ir.Expr) Reason {
	var walker *ir.Var
	ir.Walk([]ir.Stmt{loop}, func(s ir.Stmt) bool {
		v, value := ir.ScalarAssignment(s)
		if v != nil && v.Type.Kind == ir.Pointer && ir.Mentions(test, v) && ir.Is[*ir.Member](ir.Bare(value)) {
			walker = v
		}
		return walker == nil
	})
	if walker != nil {
		return Reason{
			Message:  version.Phrasef(uncounted+"%s follows the links of a list", ir.NewRef(walker)),
			Variable: walker.Name,
			Hint:     Phrase{Format: "keep the items in an array, and count over that"},
		}
	}
	message := Phrase{Format: uncounted + "its test has no integer that steps once in each iteration"}
	if ir.IsWritable(test) {
		message = version.Phrasef(uncounted+"it runs while %s, and no integer there steps once in each iteration", test)
	}
	return Reason{Message: message, Hint: Phrase{Format: useCount}}
}

// changedControl names the store that may change a loop's index, step or bound.
func changedControl(d counted.Diagnosis) Reason {
	reason := Reason{Lines: lines(d.By.Stmt)}
	if v := ir.LeadingVar(d.Changed); v != nil {
		reason.Variable = v.Name
	}
	call, _ := d.By.Expr.(*ir.Call)
	call = cmp.Or(d.By.Call, call)
	switch by := d.By; {
	case call != nil:
		reason.Message = version.Phrasef(uncounted+"the call of %s may change %s", call.Callee, d.Changed)
	case by.Expr != nil && !ir.Same(by.Expr, d.Changed):
		reason.Message = version.Phrasef(uncounted+"the store into %s may change %s", by.Expr, d.Changed)
	case by.Stmt != nil:
		reason.Message = version.Phrasef(uncounted+"the body changes %s", d.Changed)
	default:
		reason.Message = version.Phrasef(uncounted+"%s may change while it runs", d.Changed)
	}
	switch {
	case d.By.Expr != nil && ir.Same(d.By.Expr, d.Changed) && d.By.Call == nil:
		reason.Hint = Phrase{Format: useCount}
	case ir.VarOf(d.Changed) == d.Index:
		reason.Hint = version.Phrasef("if nothing but the step changes %s, count with a new local variable", d.Changed)
	default:
		const hint = "if %s keeps its value, copy it to a local variable before the loop, and use that"
		reason.Hint = version.Phrasef(hint, d.Changed)
	}
	return reason
}
