package fuse

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// This file takes the statements between the nests that the guard may depend on to the front of the run.
//
//	nest 1                      M = N - 1
//	M = N - 1          =>       IF (guard) THEN fused loop
//	nest 2                      ELSE nest 1; M = N - 1; nest 2

// Prelude returns what must run before some loops so that nothing is left between them, and those of these statements
// that cannot run again in the original. It fails if a part between the loops is anything but a declaration, an
// assignment to a local scalar, or a statement that does nothing.
func Prelude(program *deps.Program, parts []Part) (prelude, moved []ir.Stmt, ok bool) {
	f := &fusion{Request: Request{Program: program}}
	for i, part := range parts {
		if part.Loop != nil || doesNothing(part.Stmt) {
			continue
		}
		v, _ := ir.ScalarAssignment(part.Stmt)
		if v == nil && !ir.Is[*ir.Declare](part.Stmt) || !f.addToPrelude(part.Stmt, parts[:i]) {
			return nil, nil, false
		}
	}
	return f.Prelude, f.Moved, true
}

func doesNothing(s ir.Stmt) bool {
	format, isDeclaration := s.(*ir.Declaration)
	return ir.Is[*ir.Continue](s) || ir.Is[*ir.LabelDef](s) || isDeclaration && format.Label != nil
}

// belongsInPrelude reports whether a statement declares variables, or sets a local one that a bound or an address
// may use.
func belongsInPrelude(s ir.Stmt) bool {
	v, _ := ir.ScalarAssignment(s)
	return ir.Is[*ir.Declare](s) || v != nil && isLocal(v) && (v.Type.Kind == ir.Integer || v.Type.Kind == ir.Pointer)
}

func isLocal(v *ir.Var) bool {
	return v.Storage != nil && v.Storage.Class == ir.Automatic && len(v.Storage.Vars) == 1 && !v.Reachable
}

// addToPrelude takes a statement past the earlier parts of the run, if it does the same there.
func (f *fusion) addToPrelude(s ir.Stmt, earlier []Part) bool {
	var targets []*ir.Var
	var values []ir.Expr
	mayRunTwice := false
	if declare, ok := s.(*ir.Declare); ok {
		targets = declare.Vars
		values = slices.DeleteFunc(slices.Clone(declare.Inits), func(e ir.Expr) bool { return e == nil })
	} else {
		v, value := ir.ScalarAssignment(s)
		targets, values, mayRunTwice = []*ir.Var{v}, []ir.Expr{value}, !ir.HasEffects(value)
	}
	for _, v := range targets {
		isUsed := slices.ContainsFunc(earlier, func(part Part) bool {
			return usesName([]ir.Stmt{part.Stmt}, v) || !mayRunTwice && ir.WordCount(part.Stmt.At().Span, v.Name) > 0
		})
		readsItself := slices.ContainsFunc(values, func(e ir.Expr) bool { return ir.Mentions(e, v) })
		if isUsed || readsItself || !isLocal(v) || v.Type.Volatile {
			return false
		}
		deps.VisitBounds(v.Type, func(bound *ir.Var) { values = append(values, ir.NewRef(bound)) })
	}
	for _, value := range values {
		operands := []ir.Expr{value}
		if call := allocation(f.Program, value); call != nil {
			operands = call.Args
		}
		if slices.ContainsFunc(operands, func(e ir.Expr) bool { return !f.isSettled(e, earlier) }) {
			return false
		}
	}
	f.Prelude = append(f.Prelude, s)
	if !mayRunTwice {
		f.Moved = append(f.Moved, s)
	}
	return true
}

// isSettled reports whether an expression has the same value before some parts as after them, whatever overlaps.
func (f *fusion) isSettled(e ir.Expr, parts []Part) bool {
	for _, part := range parts {
		list := []ir.Stmt{part.Stmt}
		if slices.Contains(f.Prelude, part.Stmt) {
			continue
		}
		if ir.MentionsAny(e, ir.AssignedVars(list)) || part.Facts != nil && !part.Facts.IsInvariant(e) {
			return false
		}
		// The facts take Fortran's word that arguments are apart, and no test before the prelude makes sure.
		exposed := exposedKinds(e, part.Facts == nil)
		mayChange := func(s ir.Stmt) bool {
			assignment, ok := s.(*ir.Assign)
			if !ok || ir.VarOf(assignment.Target) != nil && isLocal(ir.VarOf(assignment.Target)) {
				return false
			}
			stored := assignment.Target.Type()
			return slices.Contains(exposed, stored.Kind) || !stored.IsScalar() || stored.Size == 1
		}
		calls := ir.ContainsExpr(list, func(x ir.Expr) bool { return ir.Is[*ir.Call](x) })
		if len(exposed) > 0 && (calls || ir.ContainsStmt(list, mayChange)) {
			return false
		}
	}
	return !ir.HasEffects(e)
}

// exposedKinds returns the kinds of the arguments and the elements that e reads. With globals, it counts those too.
func exposedKinds(e ir.Expr, globals bool) (kinds []ir.Kind) {
	ir.Inspect(e, func(x ir.Expr) bool {
		v := ir.VarOf(x)
		isMemory := ir.Is[*ir.Index](x) || ir.Is[*ir.Member](x) || ir.Is[*ir.Deref](x)
		isVariable := v != nil && v.Storage != nil
		if isMemory || isVariable && (v.Storage.Class == ir.Reference || globals && !isLocal(v)) {
			kinds = append(kinds, x.Type().Kind)
		}
		return true
	})
	return kinds
}

// allocation returns the call of malloc, or of one like it, that e is; or nil.
func allocation(program *deps.Program, e ir.Expr) *ir.Call {
	if call, ok := unconverted(e).(*ir.Call); ok && program.Allocates(call) {
		return call
	}
	return nil
}

func unconverted(e ir.Expr) ir.Expr {
	for e = ir.Bare(e); ir.Is[*ir.Convert](e); {
		e = ir.Bare(e.(*ir.Convert).X)
	}
	return e
}

// isRelease reports whether a statement is free(p), for a variable p.
func isRelease(program *deps.Program, s ir.Stmt) bool {
	statement, ok := s.(*ir.Eval)
	if !ok {
		return false
	}
	call, ok := statement.X.(*ir.Call)
	if !ok || call.ByReference || len(call.Args) != 1 || ir.VarOf(unconverted(call.Args[0])) == nil {
		return false
	}
	name, ok := unconverted(call.Callee).(*ir.RoutineRef)
	return ok && name.Symbol == "free" && program.Callee(call) == nil
}

// postpone frees memory after the fused loop, if the run leaves the pointers to it alone.
func (f *fusion) postpone(releases []Part) bool {
	var all []ir.Stmt
	for _, part := range f.Parts {
		all = append(all, part.Stmt)
	}
	for _, release := range releases {
		later := all[slices.Index(all, release.Stmt):]
		pointer := ir.VarOf(unconverted(release.Stmt.(*ir.Eval).X.(*ir.Call).Args[0]))
		if !isLocal(pointer) || slices.Contains(ir.AssignedVars(later), pointer) {
			return false
		}
		f.releases = append(f.releases, release.Stmt)
	}
	return true
}
