package worth

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file finds the calls whose constant arguments fail a guard.
//
//	CALL SOLVE(N, A, B, 1)          SUBROUTINE SOLVE(N, A, B, NRHS)
//	                                IF (N .GE. 8 .AND. NRHS .GE. 8) THEN

// floors holds the least value that a guard allows each of a routine's first parameters, or 0.
type floors [16]int64

func (r *reading) floorsOf(guard ir.Expr) (least floors) {
	for _, part := range ir.Conjuncts(guard) {
		if test, ok := part.(*ir.Binary); ok && test.Op == ir.Ge {
			value, _ := ir.IntValue(test.Y)
			r.raise(&least, test.X, value)
		}
	}
	return least
}

// raise notes that an expression must have some value at least, if it is a parameter that keeps its own.
func (r *reading) raise(least *floors, e ir.Expr, value int64) {
	v := ir.VarOf(unconverted(e))
	if i := slices.Index(r.routine.Params, v); v != nil && 0 <= i && i < len(least) && len(r.values[v]) == 0 {
		least[i] = max(least[i], value)
	}
}

// floorsAtCall returns a callee's floors in terms of the routine's own parameters, unless an argument is below one.
func (r *reading) floorsAtCall(callee floors, call *ir.Call) (least floors, mayPass bool) {
	for i, arg := range call.Args[:min(len(call.Args), len(callee))] {
		if callee[i] == 0 || arg == nil {
			continue
		}
		if value, isFixed := ir.IntValue(arg); isFixed && value < callee[i] {
			return least, false
		}
		r.raise(&least, arg, callee[i])
	}
	return least, true
}
