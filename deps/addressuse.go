package deps

import (
	"github.com/restructure/restructure/parse/ir"
)

// This file asks whether a loop could tell a copy from the array that a pointer leads to, by its address.
//
//	if (use) work[i] = ...;
//	out[j] = work != NULL;        a copy is never null

// addressUse follows a pointer into the variables and the parameters that are derived from it.
type addressUse struct {
	*routineFacts
	derived  []*ir.Var
	routines []*ir.Routine
	isShown  bool
}

// showsAddress reports whether a loop or its callees may do more with a pointer than follow it.
func (r *routineFacts) showsAddress(loop ir.Stmt, pointer *ir.Var) bool {
	u := &addressUse{routineFacts: r, derived: []*ir.Var{pointer}}
	for known := 0; known < len(u.derived) && !u.isShown; {
		known = len(u.derived)
		ir.Walk([]ir.Stmt{loop}, u.statement)
		for i := 0; i < len(u.routines); i++ {
			ir.Walk(u.routines[i].Body, u.statement)
		}
	}
	return u.isShown
}

func (u *addressUse) isDerived(e ir.Expr) bool {
	return e != nil && e.Type().Kind == ir.Pointer && ir.MentionsAny(e, u.derived)
}

func (u *addressUse) show(e ir.Expr) { u.isShown = u.isShown || u.isDerived(e) }

func (u *addressUse) copy(to *ir.Var, value ir.Expr) {
	if to == nil {
		u.show(value)
	} else if u.isDerived(value) {
		u.derived = ir.AppendNew(u.derived, to)
	}
}

func (u *addressUse) statement(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Assign:
		u.copy(ir.VarOf(s.Target), s.Value)
	case *ir.Declare:
		for i, init := range s.Inits {
			u.copy(s.Vars[i], init)
		}
	case *ir.If, *ir.While, *ir.Return:
		ir.Exprs(s, u.show)
	}
	ir.Exprs(s, func(e ir.Expr) { ir.Inspect(e, u.expression) })
	return !u.isShown
}

func (u *addressUse) expression(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Update:
		u.copy(ir.VarOf(e.Target), e.Value)
	case *ir.Choice:
		u.show(e.Cond)
	case *ir.AddressOf:
		if ir.VarOf(ir.Bare(e.X)) != nil {
			u.show(e.X)
		}
	case *ir.Aggregate:
		ir.Operands(e, u.show)
	case *ir.Call:
		u.call(e)
	case *ir.Unary, *ir.Convert, *ir.Binary:
		// Two places in the array compare as they do in its copy.
		pair, isBinary := e.(*ir.Binary)
		compares := isBinary && (pair.Op.IsComparison() || pair.Op == ir.Sub)
		isWithin := compares && u.isDerived(pair.X) && u.isDerived(pair.Y)
		if e.Type().Kind != ir.Pointer && !isWithin {
			ir.Operands(e, u.show)
		}
	}
	return true
}

func (u *addressUse) call(call *ir.Call) {
	for _, callee := range u.Entered(call) {
		u.routines = ir.AppendNew(u.routines, callee)
		for i, arg := range call.Args[:min(len(call.Args), len(callee.Params))] {
			u.copy(callee.Params[i], arg)
		}
	}
}
