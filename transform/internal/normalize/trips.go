package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// maxUnrolledTrips is the longest loop that compilers unroll in full.
const maxUnrolledTrips = 16

// FixTrips gives short inner loops the constant bounds that every call passes, under a test. A compiler that sees
// those calls unrolls the loops, but it does not follow the constants into a parallel region (Cooper, Hall and Kennedy,
// "Procedure cloning", 1992).
//
//	CALL BLUR(2, A, B)                      IF (R .EQ. 2) THEN
//	DO I = 1, N                    =>          DO I = 1, N
//	   DO K = -R, R                               DO K = -2, 2
func FixTrips(f *Form) bool {
	constants := f.constantArguments()
	if len(constants) == 0 {
		return false
	}
	changes := func(param *ir.Var) bool { return !f.survey().IsInvariant(ir.NewRef(param)) }
	var tested []*ir.Var
	body := build.ReplaceStmts(f.Loop.Body, func(s ir.Stmt) ([]ir.Stmt, bool) {
		loop, ok := s.(*ir.Loop)
		if !ok || ir.ContainsStmt(loop.Body, ir.IsLoop) {
			return nil, false
		}
		fixed, used := withConstants(loop, constants)
		trips, isKnown := ir.IntValue(build.TripCount(fixed))
		if !isKnown || trips > maxUnrolledTrips || len(used) == 0 || slices.ContainsFunc(used, changes) {
			return nil, false
		}
		tested = ir.AppendNew(tested, used...)
		return []ir.Stmt{fixed}, true
	})
	body = f.withConstantArguments(body, tested, constants)
	for _, param := range tested {
		f.require(ir.NewBinary(ir.Eq, ir.NewRef(param), constants[param]))
	}
	return len(tested) > 0 && f.setLoop(build.WithBody(f.Loop, body))
}

// withConstantArguments passes the values of some parameters to the callees in sight, whose loops they may bound too.
func (f *Form) withConstantArguments(body []ir.Stmt, params []*ir.Var, constants map[*ir.Var]ir.Expr) []ir.Stmt {
	arguments := map[ir.Expr]ir.Expr{}
	for _, call := range ir.CallsIn(body) {
		for _, arg := range call.Args {
			if v := ir.VarOf(arg); slices.Contains(params, v) && f.Program.Callee(call) != nil {
				arguments[arg] = constants[v]
			}
		}
	}
	if passed, ok := ir.Rewrite(body, func(e ir.Expr) ir.Expr { return arguments[e] }); ok && len(arguments) > 0 {
		return passed
	}
	return body
}

// constantArguments returns the integer parameters that all calls give one value. Those calls must be in the routine's
// file, and there must be no reason to expect others, for which the test would fail.
func (f *Form) constantArguments() map[*ir.Var]ir.Expr {
	calls, constants := f.Program.CallersInSight(f.Routine), map[*ir.Var]ir.Expr{}
	isLibrary := !f.Program.IsClosed() && (!f.Routine.Private || f.Routine.Escapes)
	for _, call := range calls {
		isOdd := f.Program.FileOf(call.Caller) != f.File || len(call.Expr.Args) != len(f.Routine.Params)
		if isOdd || isLibrary && call.Caller.Kind != ir.MainProgram {
			return nil
		}
	}
	for i, param := range f.Routine.Params {
		if len(calls) == 0 || param == nil || param.Type.Kind != ir.Integer || param.Optional || param.Pointer {
			continue
		}
		value, agrees := ir.IntValue(calls[0].Expr.Args[i])
		for _, call := range calls[1:] {
			other, ok := ir.IntValue(call.Expr.Args[i])
			agrees = agrees && ok && other == value
		}
		if agrees && param.Type.Holds(value) && !slices.Contains(ir.AssignedVars(f.Routine.Body), param) {
			constants[param] = ir.NewInt(value, param.Type.Unqualified())
		}
	}
	return constants
}

// withConstants returns a loop with values for the variables in its bounds, and lists those.
func withConstants(loop *ir.Loop, constants map[*ir.Var]ir.Expr) (fixed *ir.Loop, used []*ir.Var) {
	fixed = ir.Rebuild(loop)
	for _, bound := range []*ir.Expr{&fixed.Lo, &fixed.Hi} {
		rewritten, ok := ir.RewriteExpr(*bound, func(e ir.Expr) ir.Expr {
			value := constants[ir.VarOf(e)]
			if value != nil {
				used = ir.AppendNew(used, ir.VarOf(e))
			}
			return value
		})
		if !ok {
			return loop, nil
		}
		*bound = rewritten
	}
	return fixed, used
}
