package deps

import (
	"slices"
	"strconv"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds latches: the IFs that a routine enters on its first call only.
// Once a loop's first iteration has made that
// call, the others can be analysed without it.
//
//	IF (FIRST) THEN
//	   fill a table
//	   FIRST = .FALSE.
//	END IF

// Settle returns what turns the site of the loop's later iterations into one that leaves out the callees'
// initializations. It returns nil if there are none that the first iteration is sure to run if any does.
func (l *Loop) Settle() (settle func(rest *Site) *Site) {
	l.ask(func(p *prover) {
		latches := map[ir.Expr]bool{}
		for _, group := range p.groups() {
			if found := p.latchOn(group); found != nil && p.isReachedFirst(group) {
				latches[found.Cond] = true
			}
		}
		if len(latches) == 0 {
			return
		}
		settle = func(rest *Site) *Site { return rest.seenThrough(func(r *routineFacts) { r.skip(latches, false) }) }
	})
	return settle
}

// latchOn returns the latch whose flag a group accesses, if that is all that the loop uses the variable for.
func (p *prover) latchOn(group []*access) *ir.If {
	o := objectAt(group[0].base())
	isOwnAccess := func(a *access) bool { return !a.hidden }
	if o == nil || !o.IsScalar() || o.Class() != ir.Static || o.Reachable || len(o.Vars) > 1 {
		return nil
	}
	if !isWritten(group) || slices.ContainsFunc(group, isOwnAccess) {
		return nil
	}
	flag := o.Vars[0]
	var users []*ir.Routine
	for _, file := range p.Files() {
		for _, r := range file.Routines {
			if slices.Contains(p.OutlineOf(r).LastingVars, flag) {
				users = append(users, r)
			}
		}
	}
	if len(users) != 1 || syntax.HasEntry(users[0]) {
		return nil
	}
	return p.latchIn(users[0].Body, flag)
}

// latchIn returns the latch that is a routine's first use of a flag, and holds the only assignment to it.
func (p *Program) latchIn(body []ir.Stmt, flag *ir.Var) *ir.If {
	i := slices.IndexFunc(body, func(s ir.Stmt) bool { return ir.CountUses([]ir.Stmt{s}, flag) > 0 })
	if i < 0 || len(ir.Escapes(body[:i])) > 0 {
		return nil
	}
	test, ok := body[i].(*ir.If)
	if !ok || len(ir.Escapes(test.Then)) > 0 || ir.ContainsStmt(test.Then, ir.IsStmt[*ir.Return]) {
		return nil
	}
	stores := 0
	count := func(target ir.Expr) {
		if syntax.RootVar(target) == flag {
			stores++
		}
	}
	syntax.VisitTargets(body, count, p.MayDefineArg)
	arm := test.Then
	if block, ok := ir.Only[*ir.Block](arm); ok {
		arm = block.Body
	}
	closes := func(s ir.Stmt) bool {
		v, value := ir.ScalarAssignment(s)
		return v == flag && p.failsWith(test.Cond, flag, value)
	}
	isStraight := len(ir.CountJumps(arm)) == 0 || !slices.ContainsFunc(arm, ir.IsStmt[*ir.LabelDef])
	isSealed := ir.IsSealed(test.Then, ir.CountJumps(body))
	if stores > 1 || !isStraight || !isSealed || !slices.ContainsFunc(arm, closes) {
		return nil
	}
	return test
}

// failsWith reports whether a test of a flag is false once the flag has been given a value.
func (p *Program) failsWith(test ir.Expr, flag *ir.Var, value ir.Expr) bool {
	isFlag := func(e ir.Expr) bool { return ir.VarOf(ir.Bare(unconverted(e))) == flag }
	switch e := ir.Bare(unconverted(test)).(type) {
	case *ir.Unary:
		return e.Op == ir.Not && isFlag(e.X) && p.isNonZero(value)
	case *ir.Binary:
		if !isFlag(e.X) {
			return false
		}
		limit, isLimit := constantOf(e.Y)
		set, isSet := constantOf(value)
		switch {
		case e.Op == ir.Eq && isLimit && limit == 0:
			return p.isNonZero(value)
		case !isLimit || !isSet || flag.Type.Kind != ir.Integer || flag.Type.Unsigned || flag.Type.Size < 4:
			return false
		}
		return e.Op == ir.Eq && set != limit || e.Op == ir.Ne && set == limit
	}
	set, isSet := constantOf(value)
	return isFlag(test) && isSet && set == 0
}

// constantOf returns the value of a number or a truth value that is written out, and that any type can hold.
func constantOf(e ir.Expr) (value float64, ok bool) {
	for ir.Is[*ir.Convert](ir.Bare(e)) {
		e = ir.Bare(e).(*ir.Convert).X
	}
	switch e := ir.Bare(e).(type) {
	case *ir.IntConst:
		value, ok = float64(e.Value), true
	case *ir.RealConst:
		parsed, err := strconv.ParseFloat(e.Digits, 64)
		value, ok = parsed, err == nil
	}
	return value, ok && value == float64(int8(value))
}

// isNonZero reports whether a value is a block of memory, or a constant other than zero, perhaps over an integer.
func (p *Program) isNonZero(e ir.Expr) bool {
	if value, ok := constantOf(e); ok {
		return value != 0
	}
	switch e := withoutPointerCasts(e).(type) {
	case *ir.Call:
		return p.Allocates(e)
	case *ir.Binary:
		dividend, isReal := ir.Bare(e.X).(*ir.RealConst)
		divisor, isConverted := ir.Bare(e.Y).(*ir.Convert)
		if e.Op != ir.Div || !isReal || !isConverted || divisor.X.Type().Kind != ir.Integer {
			return false
		}
		const safelyAboveZero = 1e-10
		size, err := strconv.ParseFloat(dividend.Digits, 64)
		return err == nil && size > safelyAboveZero
	}
	return false
}

// isReachedFirst reports whether the first iteration reads a flag if any iteration does.
func (p *prover) isReachedFirst(group []*access) bool {
	varies := sym.Uses(p.summary.counter)
	reads := where(group, func(a *access) bool { return !a.write })
	steady := where(reads, func(a *access) bool { return !a.guard.Any(varies) && a.size > 0 })
	return len(steady) > 0 && !slices.ContainsFunc(reads, func(a *access) bool {
		return !slices.ContainsFunc(steady, func(other *access) bool {
			return !slices.ContainsFunc(other.guard.Conjuncts(), func(c *sym.Cond) bool {
				return c != sym.True && !a.guard.Includes(c)
			})
		})
	})
}
