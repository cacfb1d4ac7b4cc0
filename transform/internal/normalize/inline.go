package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// MaxSize is the most statements in a nest that is normalized, those of its callees included.
const MaxSize = 240

// maxCallDepth bounds the calls within calls that are followed.
const maxCallDepth = 4

// Inline puts the statements of routines in place of their calls (Scheifler, "An analysis of inline substitution for
// a structured programming language", 1977). A dummy array becomes a pointer, which [Substitute] then turns back into
// subscripts of the caller's array. A function of its arguments alone stays a call, and is marked as such.
//
//	DO J = 1, N                              DO J = 1, N
//	   CALL CLEAR(M, A(1,J))         =>         X = address of A(1,J)
//	                                            DO I = 1, M
//	                                               X[I-1] = 0
func Inline(f *Form) bool {
	if f.isAlwaysOpaque() {
		f.IsHopeless = true
	}
	if f.IsHopeless || !ir.ContainsExpr(f.Loop.Body, isCall) {
		return false
	}
	in := &inliner{Form: f, room: MaxSize - Size(f.Loop.Body)}
	body := in.list(f.Loop.Body, 0)
	f.IsHopeless = f.IsHopeless || in.room < 0
	return !f.IsHopeless && f.setBody(body)
}

func isCall(e ir.Expr) bool { return ir.Is[*ir.Call](e) }

// isAlwaysOpaque reports whether some input, output or unknown call stands under no test. Such a nest is left alone.
func (f *Form) isAlwaysOpaque() (found bool) {
	isUnknown := func(e ir.Expr) bool { return isCall(e) && f.Program.Callee(e.(*ir.Call)) == nil && !f.isCopy(e) }
	ir.Walk(f.Loop.Body, func(s ir.Stmt) bool {
		found = found || ir.Is[*ir.IO](s) || ir.Is[*ir.Eval](s) && isUnknown(s.(*ir.Eval).X)
		return !ir.Is[*ir.If](s) && !ir.Is[*ir.Switch](s)
	})
	return found && len(ir.CountJumps(f.Loop.Body)) == 0
}

type inliner struct {
	*Form
	// room is the number of statements that may still be added.
	room int
}

// list inlines the calls in some statements, which have themselves come through depth calls.
func (in *inliner) list(list []ir.Stmt, depth int) []ir.Stmt {
	return bottomUp(list, func(s ir.Stmt) []ir.Stmt { return in.statement(s, depth) })
}

func (in *inliner) statement(s ir.Stmt, depth int) []ir.Stmt {
	hasCall := false
	ir.Exprs(s, func(e ir.Expr) { hasCall = hasCall || ir.Contains(e, isCall) })
	if !hasCall || depth >= maxCallDepth || in.room < 0 {
		return []ir.Stmt{s}
	}
	if simpler := respelledHead(s, in.asExpression(depth)); simpler != nil {
		s = simpler
	}
	call := firstCall(s)
	if call == nil {
		return []ir.Stmt{s}
	}
	c := in.newCopier(call)
	if c == nil || !isWhole(call, s) && !in.storesNothing(c.callee, 0) {
		return []ir.Stmt{s}
	}
	in.room -= Size(c.callee.Body)
	code, ok := c.body()
	if !ok {
		return []ir.Stmt{s}
	}
	code = in.list(bottomUp(code, splitStatement), depth+1)
	if evaluation, ok := s.(*ir.Eval); !ok || evaluation.X != ir.Expr(call) {
		rest := c.withResult(s, call)
		if rest == nil {
			return []ir.Stmt{s}
		}
		code = append(code, in.statement(rest, depth)...)
	}
	c.commit()
	return build.Scoped(c.locals, code)
}

// firstCall returns an innermost call that a statement is sure to make, once and before all else; or nil.
func firstCall(s ir.Stmt) (first *ir.Call) {
	var search func(ir.Expr)
	search = func(e ir.Expr) {
		if binary, ok := e.(*ir.Binary); ok && (binary.Op == ir.AndThen || binary.Op == ir.OrElse) {
			search(binary.X)
		} else if choice, ok := e.(*ir.Choice); ok {
			search(choice.Cond)
		} else if !ir.Is[*ir.BlockExpr](e) {
			ir.Operands(e, search)
		}
		if call, ok := e.(*ir.Call); ok && first == nil {
			first = call
		}
	}
	switch s := s.(type) {
	case *ir.Assign, *ir.Eval, *ir.Loop:
		ir.Exprs(s, search)
	case *ir.If:
		search(s.Cond)
	}
	hasOtherEffects := false
	ir.Exprs(s, func(e ir.Expr) {
		hasOtherEffects = hasOtherEffects || ir.Contains(e, func(x ir.Expr) bool { return ir.Is[*ir.Update](x) })
	})
	if hasOtherEffects {
		return nil
	}
	return first
}

// isWhole reports whether nothing else in a statement can see what a call stores.
func isWhole(call *ir.Call, s ir.Stmt) bool {
	if evaluation, ok := s.(*ir.Eval); ok {
		return evaluation.X == ir.Expr(call)
	}
	v, value := ir.ScalarAssignment(s)
	return v != nil && value == ir.Expr(call)
}

// asExpression returns the rewrite of the calls that need no statements.
func (in *inliner) asExpression(depth int) replacer {
	var replace replacer
	replace = func(e ir.Expr) ir.Expr {
		call, ok := e.(*ir.Call)
		if !ok || depth >= maxCallDepth || in.Program.Callee(call) == nil {
			return nil
		}
		simpler := ir.Rebuild(call)
		simpler.Args = slices.Clone(call.Args)
		for i, arg := range call.Args {
			simpler.Args[i] = respelled(arg, replace)
			if simpler.Args[i] == nil || ir.HasEffects(simpler.Args[i]) {
				return nil
			}
		}
		if value := in.valueOf(simpler, depth); value != nil {
			return value
		}
		// Only the routine's own text is sure to have the function declared.
		callee := in.Program.Callee(call)
		if depth == 0 && in.fitsCall(simpler, callee) && in.isMathematical(callee, 0) {
			in.Program.RelyOnCallees(call)
			return ir.NewUserFunction(simpler, ir.Bare(unconverted(call.Callee)).(*ir.RoutineRef).Name)
		}
		return nil
	}
	return replace
}

// valueOf returns the value of a call of a function that is one expression, or nil.
func (in *inliner) valueOf(call *ir.Call, depth int) ir.Expr {
	c := in.newCopier(call)
	if c == nil {
		return nil
	}
	value := c.expression()
	if value != nil {
		value = respelled(value, in.asExpression(depth+1))
	}
	if value == nil || ir.HasEffects(value) {
		return nil
	}
	c.commit()
	return grouped(value)
}
